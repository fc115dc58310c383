"""Kinds of sensor that differ from the manual's: signed, read through a divider, or written with a mistake."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from enose.controllers import Sample
from enose.physics.errors import InputError
from enose.scenarios import Scenario, simulate
from enose.scenarios.reference import scenario_schema
from enose.twin import Options, Rig, Twin
from enose.twin.calibration import calibrate
from enose.twin.drift import fit_drift

CLASSES = ("Cell", "Polymer", "Counted", "Untyped", "Misspelt", "NoComma", "Method", "Flat", "Unread")
CELL = {"kind": "cell", "lag": "12 s", "gases": {"CO": {"slope": "70 nA/ppm"}, "ethanol": {"slope": "-4 nA/ppm"}}}
POLYMER = {"kind": "polymer", "baseline": "22 kohm", "gases": {"CO": {"gain": 200}, "ethanol": {"gain": 3000}}}
SAMPLES = {"fire": {"gas": {"CO": ["20 ppm", "60 ppm"]}}, "drink": {"gas": {"ethanol": ["20 ppm", "100 ppm"]}}}


@pytest.fixture(autouse=True)
def package(install_entry_points, tmp_path):
    shutil.copy(Path(__file__).with_name("own_kinds.py"), tmp_path)
    points = {name.casefold(): f"own_kinds:{name}" for name in CLASSES}
    install_entry_points({"enose.sensors": points | {"volts": "own_kinds:InVolts", "renamed": "own_kinds:Cell"}})


def scenario(*sensors, **fields):
    return Scenario.parse({"rig": {"sensors": list(sensors)}, "samples": SAMPLES, **fields})


def test_a_state_may_follow_a_trace_that_is_steady_and_shared():
    twin = Twin(Rig.parse({"sensors": [CELL, CELL]}), "1 Hz", options=Options(noisy=False))
    twin.env.run(50)
    twin.set_conditions(twin.conditions.replace(temperature=308.15))
    twin.env.run(150)
    assert twin.state().sensors["cell_2"]["body"] == pytest.approx(308.15 - 10 / np.e, abs=0.01)


def test_a_signed_slope_and_a_resistance_are_calibrated_from_the_defaults():
    data = simulate(scenario(CELL, POLYMER, repeats=3))
    cell, polymer = calibrate(data, rig=Rig.parse({"sensors": [{"kind": "cell"}, {"kind": "polymer"}]})).rig.sensors
    assert [cell.gases[gas].slope for gas in ("CO", "ethanol")] == pytest.approx([0.07, -0.004], rel=0.05)
    assert [polymer.baseline, polymer.gases["ethanol"].gain] == pytest.approx([22e3, 3000], rel=0.05)


def test_a_campaign_on_kinds_of_ones_own_is_repeated_with_its_scatter():
    scatter = {"scatter": {"between": {"run": {"baseline": "10 %", "sensitivity": "20 %"}}}}
    real = simulate(scenario(CELL | scatter, POLYMER | scatter, repeats=6, rate="0.5 Hz"))
    given = Rig.parse({"sensors": [{"kind": "cell"}, {"kind": "polymer"}]})
    again = simulate(calibrate(real, rig=given).scenario | {"repeats": 30})
    for statistic in ("mean", "std"):
        twin, wanted = (getattr(data["signal"], statistic)("run").mean("time").values for data in (again, real))
        assert twin == pytest.approx(wanted, rel=0.35)


def test_an_open_resistor_reads_as_a_broken_wire():
    data = simulate(scenario(POLYMER, drift={"events": [{"kind": "open"}]}))
    assert data["signal"].min() > 1000 * 22


def test_a_slow_counter_keeps_its_count_when_samples_are_released():
    twin = Twin(Rig.parse({"sensors": [CELL | {"kind": "counted"}]}), "1 Hz")
    twin.present(Sample("x", gas={"CO": 1e-5}))
    twin.write("pump", 1)
    twin.write("valve", 1)
    twin.env.run(59)
    before = twin.read("counted").value
    twin.release(59)
    assert twin.read("counted").value == before


@pytest.mark.parametrize(("kind", "is_rig_needed"), [("cell", False), ("volts", True)])
def test_the_drift_of_a_linear_sensor_is_fitted_without_a_power_law(kind, is_rig_needed):
    drift = {"baseline": {"trend": "20 %"}, "sensitivity": {"trend": "-30 %"}}
    ages = [f"{month} month" for month in (0, 3, 6, 12, 18, 24)]
    sensor, samples = CELL | {"kind": kind}, {"fire": {"gas": {"CO": "40 ppm"}}}
    ageing = scenario(sensor, sensor, drift=drift, age=ages, repeats=12, samples=samples, variation={"dose": "0 %"})
    fit = fit_drift(simulate(ageing), rig=ageing.rig if is_rig_needed else None)
    assert [fit.baseline.trend, fit.sensitivity.trend] == pytest.approx([0.2, -0.3], abs=0.02)


@pytest.mark.parametrize(
    ("kind", "complaint"),
    [
        ("renamed", r'kind: Literal\["renamed"\]'),
        ("untyped", "must declare gases"),
        ("misspelt", "to_fit 'slope'.*gases.slope"),
        ("nocomma", "as a tuple"),
        ("method", "classmethod"),
        ("flat", r"must return \(sensor, time\)"),
        ("unread", "must return a Meter"),
    ],
)
def test_a_mistake_in_a_kind_is_named(kind, complaint):
    with pytest.raises(InputError, match=complaint):
        simulate(scenario(CELL | {"kind": kind}))


def test_a_kind_with_a_mistake_does_not_spoil_the_schema():
    kinds = scenario_schema()["$defs"]
    assert "Polymer" in kinds and "Misspelt" not in kinds
