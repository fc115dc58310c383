"""Calibrating on a campaign whose scatter, timing and stimulus are known."""

import numpy as np
import pytest

from enose.physics.scatter import Changeable
from enose.scenarios import Scenario, simulate
from enose.twin.calibration import calibrate
from enose.twin.calibration.exposure import find_exposure
from enose.twin.calibration.population import fit_population

PROTOCOL = [
    {"name": "air", "duration": "10 s", "set": {"pump": 1, "valve": 0}, "record": True},
    {"name": "gas", "duration": "30 s", "set": {"valve": 1}, "record": True},
    {"name": "purge", "duration": "30 s", "set": {"valve": 0}, "record": True},
    {"name": "rest", "duration": "30 min"},
]
TRUE_SCATTER = {
    "between": {"run": {"baseline": "5 %", "sensitivity": "10 %"}, "bottle": {"baseline": "20 %"}},
    "shared": {"run": {"baseline": [0.9]}},
}


def sensor(name, **gases):
    curves = {gas: {"knee": f"{knee} ppm"} for gas, knee in gases.items()}
    return {"kind": "mos", "name": name, "gases": curves, "flicker_noise": "0.05 %", "scatter": TRUE_SCATTER}


def campaign(**changes):
    def bottles(label):
        return [{"bottle": f"{label}{number}", "runs": 3} for number in range(6)]

    entries = {
        "rig": {"sensors": [sensor("A", ethanol=10, hydrogen=40), sensor("B", ethanol=30, hydrogen=15)]},
        "samples": {
            "gin": {"gas": {"ethanol": "50 ppm"}, "groups": bottles("g")},
            "rum": {"gas": {"hydrogen": "50 ppm"}, "groups": bottles("r")[:5], "share": "83.33 %"},
        },
        "repeats": 18,
        "protocol": PROTOCOL,
    }
    return simulate(Scenario.parse(entries).changed(**changes)).drop_dims("component")


@pytest.fixture(scope="module")
def real():
    return campaign()


@pytest.fixture(scope="module")
def fit(real):
    return calibrate(real)


def test_the_scenario_repeats_the_layout(real, fit, tmp_path):
    fit.save(tmp_path / "rig.yaml")
    fit.save(tmp_path / "rig.yaml")  # both files count as generated, so they may be replaced
    again = simulate(tmp_path / "rig.scenario.yaml")
    assert again["signal"].shape == real["signal"].shape and again.attrs["groups"] == "bottle"
    for name in ("channel", "unit", "time", "exposure_start", "exposure_end"):
        assert (again[name].values == real[name].values).all()
    cells = [sorted(zip(data["label"].values, data["bottle"].values, strict=True)) for data in (again, real)]
    assert cells[0] == cells[1]


def test_scatter_is_found_at_its_level_with_its_correlation(real, fit):
    # Against the recorded baselines, since eleven bottles show their own scatter only roughly.
    levels = np.log(real["signal"].sel(time=slice(0, 9)).mean("time")).groupby(real["bottle"]).mean()
    for own, bottles in zip(fit.rig.sensors, levels.values.T, strict=True):
        run, bottle = (Changeable().read(own.scatter.between[level]["baseline"]) for level in ("run", "bottle"))
        assert run == pytest.approx(0.05, rel=0.35) and bottle == pytest.approx(bottles.std(ddof=1), rel=0.35)
        assert own.origin_of("scatter.between.run.baseline")[0] == "fitted"
    first, second = (own.scatter.loadings("run", "baseline")[0] for own in fit.rig.sensors)
    assert first @ second == pytest.approx(0.81, abs=0.2)


def test_simulated_responses_scatter_as_the_recorded_ones_do(real, fit):
    def sizes(data):
        responses = np.log(data["signal"].sel(time=5) / data["signal"].sel(time=39)).groupby("label")
        return responses.mean().values, responses.std().values.mean()

    (means, spread), (wanted_means, wanted_spread) = sizes(simulate(fit.scenario)), sizes(real)
    assert means == pytest.approx(wanted_means, abs=0.04)
    assert spread == pytest.approx(wanted_spread, rel=0.35)


def test_runs_with_their_baseline_taken_off_are_repeated_too(real):
    changes = np.log(real["signal"] / real["signal"].sel(time=slice(0, 9)).mean("time"))
    data = real.assign(signal=changes).assign_coords(unit=("channel", ["", "a.u."]))
    again = simulate(calibrate(data).scenario)
    assert again["unit"].values.tolist() == ["", "a.u."]
    means = [each["signal"].groupby("label").mean().values for each in (again, data)]
    assert means[0] == pytest.approx(means[1], abs=0.08)


def test_a_rig_without_scatter_gets_next_to_none():
    fit = calibrate(campaign(variation={"scatter": "0 %", "dose": "0 %"}, repeats=4))
    again = np.log(simulate(fit.scenario)["signal"]).groupby("label").std()
    assert float(again.mean()) < 0.005


def test_sampling_error_does_not_become_a_difference_between_labels():
    rng, labels, parts = np.random.default_rng(0), np.repeat(np.arange(8), 3), np.repeat(np.arange(6), 5)
    noise = rng.standard_normal((24, 30)) + rng.standard_normal((24, 1))
    signal = 3 * rng.standard_normal((8, 30))
    assert (
        fit_population(noise, parts, labels, {}).means.shrunk().means.std(axis=0).mean() < 0.2
    )  # the raw means have 0.75
    population = fit_population(noise + signal[labels], parts, labels, {})
    shrunk = population.means.shrunk()
    assert shrunk.kept > 0.9
    doubt = np.sqrt(np.diag(population.means.doubt().covariance)).mean()
    assert doubt == pytest.approx((shrunk.means - signal).std(), rel=0.3)


@pytest.mark.parametrize("jitter", [0, 6])
@pytest.mark.parametrize("closes", [70.0, np.inf])
def test_the_exposure_is_found(jitter, closes):
    rng, time = np.random.default_rng(0), np.arange(600) / 5
    shifts = rng.uniform(-jitter, jitter, (8, 1, 1))
    since, lags = time - shifts, np.array([[2.0], [6.0], [15.0]])
    curves = np.expm1(-np.clip(since - closes, 0, None) / lags) - np.expm1(-np.clip(since - 20, 0, None) / lags)
    signal = 100 + np.array([[30], [-20], [10]]) * curves + rng.normal(0, 0.1, curves.shape)
    windows = find_exposure(signal, 5.0) - shifts[:, 0]
    assert windows == pytest.approx(np.tile([20, closes], (8, 1)), abs=1.5)
    assert find_exposure(rng.normal(100, 0.1, curves.shape), 5.0) is None


def test_an_injection_is_fitted_and_not_called_a_fault():
    shape = {"overshoot": "300 %", "overshoot_time": "4 s"}
    path = {"line_volume": "1 mL", "chamber_volume": "5 mL"}
    data = campaign(rig={"delivery": shape, "gas_path": path}, variation={"scatter": "0 %"}, repeats=3)
    fit = calibrate(data.assign(exposure_start=data["exposure_start"] * np.nan))
    assert not any("poorly" in note for note in fit.notes) and max(fit.residuals.values()) < 0.02
    assert fit.rig.delivery.overshoot > 1
