"""Validation on synthetic recordings whose answer is known, and what studies then say of the rig."""

from pathlib import Path

import numpy as np
import pytest

from enose.physics.errors import InputError
from enose.recordings import save
from enose.scenarios import Scenario, load_scenario, simulate
from enose.scenarios.trust import extrapolations
from enose.scenarios.validation import validate
from enose.scenarios.validation.measures import told_apart
from enose.scenarios.validation.rig_files import fitted_alike
from enose.twin import Rig
from enose.twin.calibration import calibrate

PROTOCOL = [
    {"name": "air", "duration": "5 s", "set": {"pump": 1, "valve": 0}, "record": True},
    {"name": "gas", "duration": "20 s", "set": {"valve": 1}, "record": True},
    {"name": "purge", "duration": "15 s", "set": {"valve": 0}, "record": True},
    {"name": "rest", "duration": "10 min"},
]


def recording(strong, repeats=16, seed=0):
    scatter = {"between": {"run": {"baseline": "5 %", "sensitivity": "20 %"}}}
    sensors = [{"kind": "mos", "name": "A", "gases": {"ethanol": {"knee": "10 ppm"}}, "scatter": scatter}]
    samples = {"weak": {"gas": {"ethanol": "50 ppm"}}, "strong": {"gas": {"ethanol": strong}}}
    entries = {"rig": {"sensors": sensors}, "samples": samples, "repeats": repeats, "protocol": PROTOCOL}
    return simulate(entries | {"ambient": {"humidity": "7 %"}, "seed": seed}).drop_dims("component")


@pytest.fixture(scope="module")
def easy():
    return recording("300 ppm", repeats=10)


def test_labels_that_do_not_differ_are_not_forecast_to():
    trust = validate(recording("50 ppm")).trust
    assert trust.forecast < 0.7 and trust.told_apart < 0.75


def test_the_forest_sees_a_difference_and_invents_none():
    first, second = recording("50 ppm", seed=1), recording("50 ppm", seed=2)
    assert told_apart(first, second) < 0.7
    assert told_apart(first, second.assign(signal=1.3 * second["signal"])) > 0.9


def test_the_result_is_stored_and_quoted(enose, easy):
    save(easy, "real.nc")
    assert len(enose("calibrate", "real.nc", "-o", "rig.yaml").out.splitlines()) < 10
    assert "has not been validated" in enose("simulate", "rig.scenario.yaml", "-o", "twin.nc").err
    found = enose("validate", "real.nc", "--json").json
    assert min(found["real"], found["transfer"], found["forecast"]) > 0.9 and Path("real-validated.png").exists()
    assert Rig.load("rig.yaml").calibration.validation.transfer == found["transfer"]
    assert "changed since" not in enose("simulate", "rig.scenario.yaml", "-o", "twin.nc").err
    rig = Rig.load("rig.yaml")
    rig.replace(sensors=[rig.sensors[0].scaled(baseline=2.0)]).save("edited.yaml")
    assert "changed since" in enose("simulate", "rig.scenario.yaml", "--rig", "edited.yaml", "-o", "other.nc").err
    heavier = {name: compound.replace(molar_mass=0.146) for name, compound in rig.compounds.items()}
    assert rig.replace(compounds=heavier).digest() != rig.digest()
    slower = enose("sweep", "rig.scenario.yaml", "--vary", "rig.gas_path.flow=300 mL/min,30 mL/min", "--jobs", "1")
    assert "changed since" in slower.out
    assert "validated on held-out runs of real.nc" in enose("evaluate", "twin.nc").out
    swept = enose("sweep", "rig.scenario.yaml", "--vary", "ambient.humidity=7 %,80 %", "--jobs", "1").out
    assert "validated on held-out runs" in swept and "Extrapolation: 80 %RH" in swept and "changed since" not in swept


def test_a_rig_of_other_runs_or_too_few_runs_are_refused(easy):
    with pytest.raises(InputError, match="other runs"):
        validate(easy.isel(run=np.arange(10)), calibrate(easy).rig)
    with pytest.raises(InputError, match="each half needs"):
        validate(easy.isel(run=np.arange(5)))


def test_one_log_is_halved_in_time():
    log = simulate(load_scenario("gas-steps").changed(variation={"scatter": "0 %"}))
    log["signal"].loc[{"channel": "TGS2620", "time": slice(450, None)}] *= np.exp(0.5)  # after the fitted half
    errors = {name: float(text.split()[0]) for name, text in validate(log).trust.errors.items()}
    assert errors.pop("TGS2620") == pytest.approx(50, abs=3) and max(errors.values()) < 10


def test_only_questions_beyond_the_recording_are_extrapolation(easy):
    scenario = Scenario.parse(calibrate(easy).scenario)
    assert extrapolations(scenario) == []
    hurried = [*PROTOCOL[:3], {"name": "rest", "duration": "6 s"}]
    for changes, words in [
        ({"ambient": {"humidity": "80 %"}}, "80 %RH, where the rig was logged at 7 %RH"),
        ({"samples": {"x": {"gas": {"weak odour": "500 ppm"}}}}, "500 ppm of weak odour"),
        ({"protocol": hurried}, "26 s between exposures"),
    ]:
        assert words in " ".join(extrapolations(scenario.changed(**changes)))


def test_one_run_is_no_extrapolation_of_itself(easy):
    assert extrapolations(Scenario.parse(calibrate(easy.isel(run=[0])).scenario)) == []


def test_failed_and_unlabelled_runs_are_not_scored_nor_what_came_before_since(easy):
    data = easy.copy(deep=True)
    data["signal"][:, :, :3] *= 3  # a start that the calibration is told to ignore
    data["signal"][0, :, 20:] = np.nan
    data["signal"][1, :, 10:20] = np.nan
    data["signal"][2, :, 36:] = np.nan
    data["label"][3] = ""
    result = validate(data, calibrate(data, since="3 s").rig)
    assert result.trust.real > 0.9 and result.trust.told_apart < 0.9
    assert "want of a label: 1" in result.notes[0] and result.notes[1].endswith("0, 1")


def test_a_result_is_stored_only_in_rigs_that_were_fitted_alike():
    def rig(**options):
        return Rig.parse({"sensors": ["TGS2600"], "calibration": {"recording": "real.nc", "options": options}})

    rigs = {"a": rig(), "b": rig(inputs=["label"]), "c": rig()}
    assert list(fitted_alike(rigs, [], None)) == ["a", "c"]
    assert list(fitted_alike(rigs, ["label"], None)) == ["b"]
    assert not fitted_alike(rigs, [], ("1 s", "2 s"))
