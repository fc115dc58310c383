"""Each dataset command on a small job and on ten times its runs, channels, duration and rate."""

import subprocess
import sys
import tempfile
from functools import partial

import pandas as pd
import xarray as xr
import yaml

COMMANDS = {
    "simulate": "simulate job.yaml -o runs.nc",
    "run": "run job.yaml --device twin -o bench.nc --overwrite",
    "info": "info runs.nc",
    "plot": "plot runs.nc",
    "export": "export runs.nc -o runs.csv",
    "import": "import runs.csv -o back.nc",
    "calibrate": "calibrate runs.nc -o rig.yaml",
    "compare": "compare rig.yaml runs.nc",
    "audit": "audit runs.nc",
    "evaluate": "evaluate runs.nc",
    "train": "train runs.nc -o nose.model",
    "predict": "predict nose.model runs.nc",
}


def job(runs=1, channels=1, duration=1, rate=1):
    phases = [("rest", 600, 0, False), ("air", 10, 0, True), ("gas", 60, 1, True), ("purge", 130, 0, True)]
    return {
        "rig": {"sensors": ["TGS2600", "TGS2620", "MQ-3", "MQ-4", "MiCS-5524", "WSP2110"] * channels, "unit": 1},
        "samples": {gas: {"gas": {gas: ["20 ppm", "200 ppm"]}} for gas in ("ethanol", "hydrogen", "CO")},
        "repeats": 20 * runs,
        "rate": f"{10 * rate} Hz",
        "protocol": [
            {"name": name, "duration": f"{seconds * duration} s", "set": {"pump": 1, "valve": valve}, "record": record}
            for name, seconds, valve, record in phases
        ],
    }


def test_ten_times_the_job(enose, tmp_path, best_time, figure):
    def in_process(command):
        assert enose(*command.split()).status in (0, int(command.startswith("audit"))), command

    def alone(command):
        subprocess.run([sys.executable, "-m", "enose.cli", *command.split()], capture_output=True)

    times = {name: {} for name in COMMANDS}
    for size in ("small", "runs", "channels", "duration", "rate"):
        (tmp_path / "job.yaml").write_text(yaml.safe_dump(job() if size == "small" else job(**{size: 10})))
        for name, command in COMMANDS.items():
            times[name][size] = best_time(lambda command=command: in_process(command), 2 if size == "small" else 1)
            if size == "small":
                times[name]["whole"] = best_time(lambda command=command: alone(command), 1)
    for name, taken in times.items():
        growth = ", ".join(f"{taken[size] / taken['small']:.1f}" for size in ("runs", "channels", "duration", "rate"))
        figure(f"{name}: command {taken['whole']:.1f} s, call {taken['small']:.2f} s; growth", growth, "<= 10")


def test_export_against_pandas(enose, tmp_path, best_time, figure):
    (tmp_path / "job.yaml").write_text(yaml.safe_dump(job()))
    enose("simulate", "job.yaml", "-o", "runs.nc")

    def plain():
        with xr.open_dataset("runs.nc") as data:
            values = data["signal"].transpose("run", "time", "channel").values
        pd.DataFrame(values.reshape(-1, values.shape[2])).to_csv("plain.csv")

    figure("pandas / export", best_time(plain) / best_time(lambda: enose("export", "runs.nc", "-o", "runs.csv")), "> 1")
    assert len(pd.read_csv("runs.csv")) == len(pd.read_csv("plain.csv"))


def test_ten_times_the_study(enose, tmp_path, best_time, figure):
    (tmp_path / "job.yaml").write_text(yaml.safe_dump(job() | {"rate": "1 Hz", "repeats": 8}))
    for copies in (1, 10):
        parts = [
            f"{{part: {part}, name: {part}-{n}, unit: {n + 1}}}"
            for part in job()["rig"]["sensors"]
            for n in range(copies)
        ]
        (tmp_path / f"parts{copies}.yaml").write_text(f"sensors: [{', '.join(parts)}]")
    studies = {
        "regress, 2 and 20 units": lambda n: f"regress job.yaml --model default --units {2 * n}",
        "sweep, 4 and 40 points": lambda n: f"sweep job.yaml --vary rig.unit=1..100 --random {4 * n} -o sweep.csv",
        "design, 6 and 60 parts": lambda n: f"design job.yaml --size 3 --candidates parts{n}.yaml",
    }

    def run(command):
        assert enose(*command.split(), "--jobs", 1, "--cache", tempfile.mkdtemp(dir=tmp_path)).status == 0, command

    for name, command in studies.items():
        small, large = (best_time(partial(run, command(n)), 2 if n == 1 else 1) for n in (1, 10))
        figure(f"{name}: call {small:.1f} s; growth", large / small, "<= 10")
