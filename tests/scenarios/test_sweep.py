from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from enose.physics.catalog import load_catalog
from enose.scenarios import load_scenario
from enose.scenarios.parallel import Workers
from enose.scenarios.sweep import sweep
from enose.scenarios.sweep_fields import with_field

JOB = """
rig: {sensors: [{kind: mos, name: S1.a, gases: {CO: {knee: 10 ppm}}, reads_in: uS, baseline: 100 kohm}]}
samples: {air: {}, =CO: {gas: {CO: 30 ppm}}}
repeats: 6
"""


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "job.yaml").write_text(JOB)
    return tmp_path / "job.yaml"


def peak(dataset):
    return {"peak": float(dataset["signal"].max())}


def test_a_grid_follows_the_power_law(job):
    fields = {"samples.=co.gas.CO": "10 ppm..1000 ppm log", "rig.sensors.S1.a.baseline": ["100 kohm", "0.2 Mohm"]}
    fields |= {"protocol.phases.*.duration": "10 min", "repeats": 1}
    table = sweep(job, fields, points=3, measure=peak, workers=Workers(1))
    ppm, kohm = table["samples.=co.gas.CO [ppm]"], table["rig.sensors.S1.a.baseline [kohm]"]
    assert list(zip(ppm, kohm, strict=True)) == [(c, r) for c in (10, 100, 1000) for r in (100, 200)]
    assert table["peak"].values == pytest.approx((1e3 / kohm * np.sqrt(1 + ppm / 10)).values, rel=0.04)
    assert table["response S1.a [uS]"].values == pytest.approx((table["peak"] - 1e3 / kohm).values / 2, rel=0.1)


def test_random_points_fill_every_stratum(job):
    fields = {"ambient.humidity": "0 %RH..80 %RH", "order": "random, cycled", "repeats": [1]}
    table = sweep(job, fields, random=4, seeds=2, workers=Workers(1))
    assert sorted(table["ambient.humidity [%RH]"] // 20) == [0, 0, 1, 1, 2, 2, 3, 3]
    assert table["seed"].tolist() == [0, 1] * 4 and (table["order"] == "cycled").sum() == 4


def test_the_command_writes_a_table_and_a_plot(job, enose):
    vary = "--vary", "rig.sensors.0.gases.CO.knee=10 ppm, 1e9 ppm", "--vary", "name==1+1"
    assert enose("sweep", "job.yaml", *vary, "--jobs", 1, "-o", "t.csv").status == 0
    table = pd.read_csv("t.csv")
    assert table["accuracy"][0] == 1 > 0.9 > table["accuracy"][1] and table["name"][0] == "'=1+1"
    assert Path("t.png").read_bytes().startswith(b"\x89PNG")


def test_a_tripped_interlock_costs_only_its_own_point():
    liquor = load_scenario("liquor", rate="1 Hz").changed(repeats=1)
    table = sweep(liquor, {"rig.evaporator.power": "40 W, 0.1 W"}, workers=Workers(1, cache=False))
    assert table["cycle [s]"].notna().tolist() == [True, False] and "interlock" in table["failure"][1]


def test_another_part_brings_its_own_values():
    liquor = load_scenario("liquor")
    swapped = liquor.parse(with_field(liquor.to_data(), "Rig.sensors.tgs880.part", "MQ-3")).rig.sensors[3]
    assert swapped == load_catalog().sensor("MQ-3")


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("ambient.humidty=20 %", "did you mean humidity"),
        ("samples.iar.gas.CO=1 ppm", "unknown entry of samples 'iar'"),
        ("rig.gas_path.flow=1, 2", "flow"),
        ("rate=1 Hz..5 m", "wrong unit"),
        ("rate", "give values"),
        ("seed.x=1", "single value"),
        ("rate=[1 Hz", "cannot read"),
    ],
)
def test_a_wrong_field_is_refused_before_any_work(job, enose, vary, message):
    done = enose("sweep", job, "--vary", vary, "-o", "t.csv")
    assert done.status == 2 and message in done.err and not Path("t.csv").exists()


def test_a_sweep_in_which_every_point_fails_exits_1_and_keeps_its_table(enose):
    cold = "sweep", "liquor", "--rate", "1 Hz", "--vary", "rig.evaporator.power=0 W, 0.1 W", "--jobs", 1
    for options in ((), ("--json",), ("-o", "t.csv")):
        outcome = enose(*cold, "--cache", "kept", *options)
        assert outcome.status == 1 and "every point failed" in outcome.err
    assert pd.read_csv("t.csv")["failure"].str.contains("interlock").tolist() == [True, True]


def test_a_point_that_cannot_be_simulated_is_refused_before_any_runs(job, enose):
    outcome = enose("sweep", "job.yaml", "--vary", "rig.gas_path.flow=300 mL/min, 0 mL/min", "--cache", "kept")
    assert outcome.status == 2 and "flow = 0 mL/min" in outcome.err and not Path("kept").exists()


def test_a_sweep_replaces_its_own_table_but_not_its_schedule(job, enose):
    Path("steps.csv").write_text(steps := "time [s],CO [ppm]\n0,0\n10,30\n40,0\n")
    Path("steps.yaml").write_text("extends: job.yaml\nrepeats: 1\nsamples: {steps: {schedule: steps.csv}}")
    command = "sweep", "steps.yaml", "--vary", "rig.unit=1", "-o"
    assert enose(*command, "steps.csv").status == 2 and Path("steps.csv").read_text() == steps
    assert [enose(*command, "t.csv").status for _ in range(2)] == [0, 0]


def test_faultless_points_are_ranked_by_margin(job, enose):
    job.write_text(JOB.replace("=CO:", "leak:"))
    done = enose("sweep", job, "--vary", "samples.leak.gas.CO=1 ppm, 30 ppm, 5 ppm", "--jobs", 1, "-o", "t.csv")
    table = pd.read_csv("t.csv")
    assert (table["accuracy"] == 1).all() and (table["accuracy low"] < 1).all()
    assert table["rank"].tolist() == [3, 1, 2] and "All 3 points score 100 %" in done.out
    assert [line.split()[0] for line in done.out.splitlines()[2:5]] == ["30", "5", "1"]
