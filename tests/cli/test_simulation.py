from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from enose.recordings import save
from enose.scenarios import simulate

SMALL = "rig: {sensors: [TGS2620, MQ-3]}\nsamples: {vodka: {liquid: {ethanol: 40 %}}}\n"


def test_from_a_copy_to_a_table(enose):
    assert enose("init", "qcm-mixtures", "mine.yaml").status == 0
    assert enose("init", "liquor", "mine.yaml").status == 2
    Path("mine.yaml").write_text(Path("mine.yaml").read_text("utf-8").replace("repeats: 10", "repeats: 1"), "utf-8")
    assert enose("simulate", "mine.yaml", "-o", "runs.nc", "--seed", 4, "--truth").status == 0
    info = enose("info", "runs.nc", "--json").json
    assert (info["runs"], info["seed"], info["origin"], info["phases"]["exposure"]) == (10, 4, "synthetic", 570)
    assert "sol-gel-7" in enose("info", "runs.nc").out
    assert enose("plot", "runs.nc", "--run", 1).status == 0
    assert Path("runs.png").read_bytes().startswith(b"\x89PNG")
    assert enose("export", "runs.nc").status == 0
    assert enose("export", "runs.nc").status == 0
    with xr.open_dataset("runs.nc") as data:
        assert (pd.read_csv("runs.csv")["sol-gel-2 [Hz]"].values == data["signal"][:, 1].values.ravel()).all()
        enose("export", "runs.nc", "--table", "monitor", "-o", "m.csv")
        peak = pd.read_csv("m.csv").groupby("run")["true ethanol [ppm]"].max()
        assert ((peak > 100) == (data["amount"].sel(component="ethanol") > 0)).sum() >= 7


def test_labels_stay_text(enose):
    labels = ["=1+1", "<b>nan</b>", '$\\frac$ 5 %s, "x"']
    Path("s.yaml").write_text(
        "rig: {sensors: [MQ-3]}\norder: cycled\nsamples:\n" + "".join(f"  '{x}':\n" for x in labels)
    )
    assert enose("simulate", "s.yaml", "-o", "r.nc").status == enose("plot", "r.nc").status == 0
    for table in ("signal", "runs"):
        enose("export", "r.nc", "-o", "r.csv", "--table", table)
        assert pd.read_csv("r.csv")["label"].unique().tolist() == ["'=1+1", *labels[1:]]


def test_catalog(enose):
    assert {"MiCS-5526", "MQ-135"} <= {row["name"] for row in enose("catalog", "--json").json["sensors"]}
    assert "GADEN" in enose("catalog", "tgs2611").out
    assert "did you mean ethanol" in enose("catalog", "ethanl").err


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (SMALL.replace("40 %}", "40 %}, volume: 5 kg"), "samples.vodka.volume: '5 kg' has the wrong unit"),
        (SMALL.replace("40 %}", "40 %}, volume: -5 uL"), "volume: -5 uL cannot be negative"),
        (SMALL.replace("40 %", "40"), "liquid.ethanol: 40 needs a unit"),
        (SMALL.replace("40 %", "140 %"), "add up to 140 %"),
        (SMALL.replace("ethanol", "methane"), "no vapour pressure"),
        (SMALL.replace("ethanol", "ethanl"), "did you mean ethanol"),
        (SMALL.replace("TGS2620", "TGS2629"), "sensors[0]: unknown sensor 'TGS2629'; did you mean TGS2620"),
        (SMALL + "repeat: 3", "did you mean repeats"),
        (SMALL + "rate: 100", "rate: 100 needs a unit"),
        (SMALL + "repeats: 1000000000", "repeats"),
        (SMALL + "rate: 10 kHz\nprotocol: [{name: a, duration: 20 d}]", "the limit is"),
        (SMALL + "rate: 1 Hz\nrate: 2 Hz", "line 4: broken YAML: 'rate' is given twice"),
        (SMALL + "format_version: 2", "upgrade"),
        (SMALL + "extends: s.yaml", "circle"),
        (SMALL + "protocol: 3", "protocol"),
        (SMALL + "faults: [{kind: open-sensor, channel: MQ3}]", "did you mean MQ-3"),
        (SMALL.replace("]}", "}"), "broken YAML"),
        (SMALL.replace("liquid", "gas"), "did you mean a 'liquid'"),
        (SMALL + "protocol: [{name: a, duration: 9 s, set: {valve: open}}]", "never reached the sensors"),
        (SMALL + "ambient: {humidity: 20-80 %}", "[low, high]"),
        ("sensors: [MQ-3]", "is a rig file"),
        ("", "not a scenario"),
        ("[" * 10_000, "nest"),
        ("a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "expands"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_scenario_gets_one_message(enose, text, complaint):
    Path("s.yaml").write_text(text)
    status, out, err = enose("simulate", "s.yaml", "-o", "runs.nc")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert complaint in err
    assert [path.name for path in Path().iterdir()] == ["s.yaml"]


@pytest.mark.parametrize("output", ["missing/runs.nc", ".", "s.yaml", "runs.csv"])
def test_an_unwritable_path(enose, output):
    Path("s.yaml").write_text(SMALL)
    status, _, err = enose("simulate", "s.yaml", "-o", output)
    assert (status, Path("s.yaml").read_text()) == (2, SMALL) and "cannot write" in err


def test_synthetic_runs_never_replace_measured_ones(enose):
    save(simulate("gas-steps").assign_attrs(origin="measured"), "bench.nc")
    assert "holds measured runs" in enose("simulate", "gas-steps", "-o", "bench.nc").err
    assert enose("info", "bench.nc", "--json").json["origin"] == "measured"


@pytest.mark.parametrize("command", ["info", "plot", "export"])
def test_what_is_not_a_dataset(enose, command):
    Path("log.nc").write_text("1,2,3")
    xr.Dataset({"x": ("n", np.arange(3))}).to_netcdf("other.nc")
    assert [enose(command, name).status for name in ("log.nc", "other.nc", "absent.nc")] == [2, 2, 2]


@pytest.mark.slow
def test_demo(enose):
    result = enose("demo", "-o", "out", "--json").json
    page = Path(result["report"]).read_text("utf-8")
    assert 0.8 < result["accuracy"] < 1
    assert page.count('src="data:image/png') == page.count("src=") == 5 and "synthetic" in page
    for name in result["datasets"]:
        Path(name).unlink()
