import numpy as np
import pytest

from enose.physics.drift import MONTH
from enose.physics.errors import InputError
from enose.recordings import Channel, Layout, Run, from_runs
from enose.recordings.importers import import_files
from enose.scenarios import Scenario, simulate
from enose.twin.drift import fit_drift, load_profile
from enose.twin.drift.tables import aged_table

TRUTH = {
    "baseline": {"spread": "30 %", "by_part": "80 %"},
    "sensitivity": {"trend": "-40 %", "spread": "20 %"},
    "selectivity": {"scatter": "10 %"},
    "kinetics": {"spread": "15 %"},
}


def dated_table(profile, months=range(0, 37, 3)):
    """Noisy runs of three gases on 16 parts, two of each, at doses that rise with the months."""
    rng, gases, parts = np.random.default_rng(0), np.repeat(list("abc"), 8), [f"P{n // 2}" for n in range(32)]
    runs, profile = [], load_profile(profile)
    for month in months:
        doses = rng.uniform(50, 200, len(gases)) * (1 + month / 10)
        ratio = np.sqrt(1 + doses[:, None] * rng.lognormal(0, 0.1, (len(gases), 32)))
        table = np.dstack([ratio - 1, ratio, (ratio - 1)[..., None] * [1, 2, 3, -1, -2, -3]])
        table = aged_table(table, gases, profile, month * MONTH, 0, parts)
        for run, gas, dose in zip(table, gases, doses, strict=True):
            runs.append(Run(run, str(gas), amounts={gas: (dose, "ppm")}, meta={"month": month}))
    channels = [Channel(part + "_2" * (n % 2), "") for n, part in enumerate(parts)]
    return from_runs(Layout(channels, 1.0, "measured", attrs={"axis": "feature"}), runs)


def test_the_fit_recovers_a_known_profile_from_a_table():
    fit = fit_drift(dated_table(TRUTH))
    assert [fit.baseline.spread, fit.sensitivity.spread, fit.kinetics.spread] == pytest.approx(
        [0.3, 0.2, 0.15], rel=0.2
    )
    assert [fit.baseline.by_part, fit.kinetics.by_part] == pytest.approx([0.8, 0], abs=0.15)
    assert fit.sensitivity.trend == pytest.approx(-0.4, abs=0.08)
    assert fit.selectivity.scatter == pytest.approx(0.1, rel=0.15)


def test_noise_and_changing_doses_are_not_taken_for_drift():
    fit = fit_drift(dated_table("none"))
    assert (
        max(fit.sensitivity.spread, abs(fit.sensitivity.trend), fit.selectivity.spread, fit.selectivity.scatter) < 0.025
    )


def test_the_fit_recovers_the_twins_trends_from_dated_curves(tmp_path):
    trends = {"baseline": 20, "sensitivity": -30, "kinetics": 25, "coating": -15}
    slow = {"rise": "15 s", "slow_share": "0 %"}
    sensors = [
        {"part": "TGS2610", **slow},
        {"part": "TGS2610", "reads_in": "mS", **slow},
        {"part": "sol-gel-1", **slow},
    ]
    scenario = {
        "rig": {"sensors": sensors, "gas_path": {"flow": "5 L/min"}},
        "samples": {"a": {"gas": {"ethanol": "2000 ppm"}}},
        "protocol": [
            {"name": "rest", "duration": "1 h", "set": {"pump": 1, "valve": 0}},
            {"name": "baseline", "duration": "20 s", "record": True},
            {"name": "exposure", "duration": "150 s", "record": True, "set": {"valve": 1}},
        ],
        "drift": {name: {"trend": f"{value} %"} for name, value in trends.items()},
        "age": [f"{month} month" for month in (0, 3, 6, 12, 18, 24)],
        "repeats": 18,
        "variation": {"scatter": "0 %"},
    }
    data = simulate(Scenario.parse(scenario))
    dates = np.datetime64("2024-01-01T01:00") + (data["age"].values * MONTH).astype("timedelta64[s]")
    fit_drift(data.drop_vars("age").assign(date=("run", dates))).save(tmp_path / "fit.yaml")
    fit = load_profile(tmp_path / "fit.yaml")
    assert {name: 100 * getattr(fit, name).trend for name in trends} == pytest.approx(trends, abs=6)
    assert fit.origin_of("baseline.trend")[0] == "fitted" and fit.origin_of("crystal.time")[0] == "assumed"


def test_the_fit_follows_a_gas_that_lowers_the_conductance():
    sensor = {"kind": "mos", "gases": {"ozone": {"knee": "0.01 ppm", "exponent": -0.5}}}
    scenario = {
        "rig": {"sensors": [sensor, sensor], "compounds": {"ozone": {}}},
        "samples": {"a": {"gas": {"ozone": "0.3 ppm"}}},
        "drift": {"sensitivity": {"trend": "-30 %"}},
        "age": [f"{month} month" for month in (0, 3, 6, 12, 18, 24)],
        "repeats": 12,
    }
    assert fit_drift(simulate(Scenario.parse(scenario))).sensitivity.trend == pytest.approx(-0.3, abs=0.04)


def test_runs_of_one_day_or_without_dates_are_refused():
    data = dated_table("none", [0])
    with pytest.raises(InputError, match="two or more days"):
        fit_drift(data)
    with pytest.raises(InputError, match="no dates"):
        fit_drift(data.drop_vars("month"))


def test_the_bundled_profile_is_the_fit_to_batches_1_to_5(real_data):
    fit = fit_drift(import_files([real_data / "uci-drift" / f"batch{n}.dat" for n in range(1, 6)]).dataset)
    bundled = load_profile("uci-drift")
    for cause in bundled.causes({"mos"}):
        assert vars(getattr(fit, cause)) == pytest.approx(vars(getattr(bundled, cause)), abs=2e-4)
