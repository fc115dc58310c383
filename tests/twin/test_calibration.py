from pathlib import Path

import numpy as np
import pytest
import xarray as xr

from enose.physics.errors import InputError
from enose.recordings import save
from enose.scenarios import Scenario, load_scenario, simulate
from enose.twin import Rig
from enose.twin.calibration import calibrate, compare


@pytest.fixture(scope="module")
def steps():
    return simulate("gas-steps")


@pytest.fixture(scope="module")
def puffs():
    samples = {"weak": {"gas": {"ethanol": "20 ppm"}}, "strong": {"gas": {"hydrogen": "300 ppm"}}}
    rig, exact = {"sensors": ["TGS2620", "MQ-2"]}, {"scatter": "0 %"}
    data = simulate({"rig": rig, "samples": samples, "repeats": 3, "variation": exact})
    return data.drop_dims("component")


def worst(rig, data, **options):
    return max(error.error for error in compare(rig, data, **options).errors)


@pytest.mark.parametrize("kind", ["schedule", "headspace", "crystals"])
def test_known_parameters_are_recovered(known_rig_trial, kind):
    # One fit's errors go together, so coverage shows only over several.
    pairs = [pair for seed in range(3) for pair in known_rig_trial(kind, seed) if pair[0].determined]
    assert len(pairs) > 75
    assert np.mean([estimate.low <= truth <= estimate.high for estimate, truth in pairs]) > 0.75
    assert np.median([abs(estimate.value / truth - 1) for estimate, truth in pairs if truth]) < 0.04


def test_the_fitted_curves_are_the_twins_own(steps):
    fit = calibrate(steps)
    for error in compare(fit.rig, steps).errors:
        assert error.error == pytest.approx(fit.residuals[error.channel], rel=0.1)
        assert error.error < 1.5 * fit.noise[error.channel] + 0.002


def test_it_says_what_the_data_cannot_determine(steps):
    fit = calibrate(steps, until="290 s")  # before any ethylene flows
    assert "TGS2620.gases.ethylene.knee" in fit.undetermined and "TGS2620.baseline" not in fit.undetermined
    sensor = fit.rig.sensors[3]
    assert (sensor.origin_of("gases.ethylene.knee")[0], sensor.origin_of("baseline")[0]) == ("assumed", "fitted")


def test_glitches_gaps_and_dead_channels_do_not_spoil_it(steps):
    broken, rng = steps.copy(deep=True), np.random.default_rng(0)
    signal = broken["signal"].values[0]
    signal[0, rng.integers(0, 1800, 60)] *= rng.choice([0, -1, 30], 60)
    signal[3, 500:700] = np.nan
    signal[1], signal[2] = 5.0, 20 * np.exp(0.05 * rng.standard_normal(1800).cumsum())
    fit = calibrate(broken)
    assert "TGS2602 is left out" in " ".join(fit.notes) and "TGS2610 is poorly explained" in " ".join(fit.notes)
    assert fit.rig.sensors[1].flicker_noise > 0.1  # the twin's TGS2610 wanders too
    errors = {error.channel: error.error for error in compare(fit.rig, steps).errors}
    assert max(errors["TGS2600"], errors["TGS2620"]) < 0.01


@pytest.mark.parametrize(("unit", "leg"), [("mS", "lower"), ("V", "upper"), ("count", "lower"), ("", "upper")])
def test_any_unit_of_the_channels(unit, leg):
    scenario = load_scenario("gas-steps").changed(
        rig={"sensors": [{"part": "TGS2620", "reads_in": unit or "ohm", "leg": leg}]}
    )
    data = simulate(scenario)
    data["unit"].values[0] = unit
    result = compare(calibrate(data).rig, data)
    assert result.errors[0].error < 0.01 and result.predicted["unit"].values[0] == unit


def test_timing_alone_gives_a_rig_that_a_scenario_can_use(puffs):
    rig = calibrate(puffs).rig
    assert worst(rig, puffs) < 0.03
    again = simulate(Scenario.parse({"rig": rig, "samples": {"x": {"gas": {"weak odour": "100 ppm"}}}}))
    measured = puffs["signal"][puffs["label"] == "weak"].mean("run")
    assert again["signal"][0].values == pytest.approx(measured.values, rel=0.08)


def test_a_misfit_that_every_run_repeats_is_not_taken_for_noise(puffs):
    bent = puffs.copy(deep=True)
    bent["signal"].values[:, 0] *= np.exp(np.sin(puffs["time"].values / 30))
    fit = calibrate(bent)
    assert "TGS2620 is poorly explained" in " ".join(fit.notes)
    assert fit.rig.sensors[0].flicker_noise < 0.1 * fit.residuals["TGS2620"]


def test_regular_pulses_are_not_taken_for_their_mirror_image():
    rows = [{"at": f"{100 * n + 100} s", "ethanol": f"{50 * (n % 2 == 0)} ppm"} for n in range(12)]
    rig = {"sensors": ["TGS2620"], "gas_path": {"line_volume": "0.01 mL", "chamber_volume": "1 mL"}}
    data = simulate(Scenario.parse({"rig": rig, "samples": {"x": {"schedule": rows}}}))
    assert calibrate(data).rig.feeds["ethanol"].delay < 1


def test_a_load_resistor_is_never_invented(steps):
    volts = simulate(load_scenario("gas-steps", rig=load_scenario("gas-steps").rig.reading_in("V")))
    with pytest.raises(InputError, match="no load_resistor"):
        compare(calibrate(steps, until="200 s").rig, volts)


def test_droplets():
    samples = {x: {"liquid": {"ethanol": x}} for x in ("5 %", "15 %", "50 %")}
    data = simulate(Scenario.parse({"rig": {"sensors": ["TGS2611"]}, "samples": samples, "repeats": 2}))
    assert worst(calibrate(data).rig, data) < 0.04


def test_the_prediction_never_sees_the_sensors(steps):
    blind = steps.assign(signal=steps["signal"].where(steps["role"] == "input", 1.0))
    rig = load_scenario("gas-steps").rig
    xr.testing.assert_equal(compare(rig, blind).predicted, compare(rig, steps).predicted)
    alone = compare(rig, steps.sel(channel=["CO", "ethylene"])).predicted["signal"].sel(channel="TGS2620")
    assert (alone.values == compare(rig, steps).predicted["signal"].sel(channel="TGS2620").values).all()


def test_what_is_missing_is_named(puffs, steps):
    untimed = puffs.assign(exposure_start=puffs["exposure_start"] * np.nan, signal=puffs["signal"] * 0 + 1)
    for call, complaint in [
        (lambda: calibrate(untimed), "`exposure="),
        (lambda: calibrate(steps, ["ethylen"]), "did you mean ethylene"),
        (lambda: calibrate(steps, ["TGS2600"]), "not a concentration"),
        (lambda: calibrate(steps, until="3 s"), "`until`"),
        (lambda: calibrate(steps, until=300), "needs a unit"),
        (lambda: calibrate(steps, until="50 s"), "no gas"),
        (lambda: compare(Rig.parse({"sensors": ["MQ-9"]}), steps), "share no name"),
        (lambda: compare(Rig.parse({"sensors": ["MQ-2"]}), puffs), "knows nothing of"),
    ]:
        with pytest.raises(InputError, match=complaint):
            call()


def test_the_commands(enose, steps):
    save(steps, "log.nc")
    assert (
        "not determined" in enose("calibrate", "log.nc", "--inputs", "co,Ethylene", "-o", "rig.yaml", "--details").out
    )
    errors = enose("compare", "rig.yaml", "log.nc", "-o", "predicted.nc", "--since", "500 s", "--json").json["errors"]
    with xr.open_dataset("predicted.nc") as predicted:
        left = np.log(predicted["signal"] / steps["signal"]).sel(channel="TGS2620", time=slice(500, None))
        assert errors[3]["error"] == pytest.approx(float(np.sqrt((left**2).mean())), rel=1e-3)
    assert Path("log-compared.png").exists()
    assert enose("simulate", "gas-steps", "--rig", "rig.yaml", "-o", "again.nc").status == 0
    assert enose("calibrate", "log.nc", "-o", "log.nc").status == 2
