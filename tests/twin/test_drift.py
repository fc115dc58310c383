import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enose.physics.drift import DAY, MONTH, YEAR
from enose.physics.errors import InputError
from enose.scenarios import Scenario, load_scenario, simulate
from enose.twin import Conditions, Rig
from enose.twin.drift import Life, Profile, aged, bundled_profiles, conditions_at, load_profile
from enose.twin.resolving import resolved

GASES = ["ethanol", "hydrogen"]
RIG = Rig.parse({"sensors": ["TGS2600", "TGS2600", "TGS2610", "sol-gel-1"]})


def scenario(gas="100 ppm", rest="60 s", **more):
    phases = [
        {"name": "rest", "duration": rest, "set": {"pump": 1, "valve": 0}},
        {"name": "baseline", "duration": "10 s", "record": True},
        {"name": "exposure", "duration": "60 s", "record": True, "set": {"valve": 1}},
    ]
    samples = {"a": {"gas": {"ethanol": gas}}}
    return Scenario.parse({"rig": {"sensors": ["TGS2600"]}, "samples": samples, "protocol": phases, **more})


def test_day_0_is_the_unit_as_made():
    rig = RIG.replace(sensors=[sensor.replace(scatter=None) for sensor in RIG.sensors])
    assert aged(rig, GASES, "typical", "0 day", 3) == resolved(rig.replace(unit=3), GASES)


@pytest.mark.parametrize(("of_profile", "expected"), [("12 %", 0.2), ("20 %", 0.2), ("30 %", 0.3)])
def test_days_differ_by_the_larger_of_the_sensors_scatter_and_the_profiles(of_profile, expected):
    sensor = {"kind": "mos", "gases": {"ethanol": {"knee": "1 ppm"}}}
    sensor["scatter"] = {"between": {"day": {"baseline": "20 %"}}}
    days = {"age": [f"{day} day" for day in range(12)], "repeats": 12, "rig": {"sensors": [sensor] * 30}}
    data = simulate(scenario("0 ppm", drift={"baseline": {"scatter": of_profile}}, **days))
    levels = np.log(data["signal"].values[..., 0])
    assert np.sqrt(levels.var(axis=0, ddof=1).mean()) == pytest.approx(expected, rel=0.1)


def test_changes_have_the_profiles_mean_variance_and_correlations():
    wander = {"trend": "-20 %", "spread": "30 %", "scatter": "10 %", "shared": "30 %", "by_part": "50 %"}
    profile, sensors = load_profile({"baseline": wander}), [("a", "1"), ("a", "2"), ("b", "3")]
    changes = np.array([[Life(profile, u, *s, 2 * YEAR).change("baseline") for s in sensors] for u in range(1000)])
    assert changes.mean() == pytest.approx(-0.2 * 2**0.5, abs=0.035)
    assert changes.var(axis=0).mean() == pytest.approx(2 * 0.3**2 + 2 * 0.1**2, rel=0.1)
    assert np.corrcoef(changes.T)[0, 1:] == pytest.approx([0.65, 0.3], abs=0.07)


@given(st.floats(0, 20 * YEAR), st.integers(0, 3))
def test_a_sensor_ages_smoothly_and_whatever_its_neighbours(age, unit):
    now, soon = (aged(RIG, GASES, "typical", time, unit).sensors[2] for time in (age, age + 60))
    assert soon.baseline == pytest.approx(now.baseline, rel=2e-3)
    assert aged(RIG.replace(sensors=RIG.sensors[2:3]), GASES, "typical", age, unit).sensors[0] == now


def test_poison_halves_sensitivity_at_its_dose_however_it_came():
    poisoning = {"halved_by": {"siloxane": "24 ppm*h"}, "spread": "0 %"}
    new = resolved(RIG, GASES).sensors[0]
    breathed = aged(RIG, GASES, {"poisoning": poisoning | {"air": {"Siloxane": "0.1 ppm"}}}, "10 day")
    dosed = aged(RIG, GASES, {"poisoning": poisoning}, 0.0, exposure={"siloxane": 1e-6 * DAY})
    for old in (breathed.sensors[0], dosed.sensors[0]):
        assert old.gases["ethanol"].knee == pytest.approx(2 * new.gases["ethanol"].knee)
        assert old.rise == pytest.approx(2**0.5 * new.rise)


def test_a_replaced_sensor_is_another_unit_and_burns_in_again():
    events = [{"kind": "dead", "at": "1 month"}, {"kind": "replaced", "at": "6 months", "sensor": "TGS2610"}]
    profile = {"burn_in": {"baseline": "-40 %", "time": "7 day"}, "events": events}
    new, week, settled = (aged(RIG, GASES, profile, 6 * MONTH + days * DAY).sensors for days in (0, 7, 700))
    logs = [math.log(each[2].baseline / settled[2].baseline) for each in (new, week)]
    assert logs == pytest.approx([-0.4, -0.4 / math.e])
    assert settled[2].baseline != pytest.approx(RIG.sensors[2].baseline, rel=1e-3)
    assert new[2].gases["ethanol"].knee < 1e-3 < new[0].gases["ethanol"].knee and new[3].thickness == 0


def test_lifetimes_are_exponential_and_the_dead_stay_dead():
    profile = load_profile({"mean_life": "2 year"})
    dead = np.array([[Life(profile, u, "", "s", years * YEAR).has_died() for years in (1, 2)] for u in range(2000)])
    assert dead.mean(axis=0) == pytest.approx([1 - math.exp(-0.5), 1 - math.exp(-1)], abs=0.03)
    assert (dead[:, 1] >= dead[:, 0]).all()


def test_a_crystal_follows_its_coatings_mass_and_its_own_ageing():
    crystal, thinning = RIG.sensors[3], {"coating": {"trend": "-10 %"}}
    assert aged(RIG, GASES, thinning, "1 year").sensors[3].offset == 0
    lighter = aged(RIG, GASES, thinning, "1 year", switched_on=0.0).sensors[3]
    grams_per_cm2 = (crystal.thickness - lighter.thickness) * 1100 / 10
    assert lighter.offset == pytest.approx(2.26e-6 * crystal.frequency**2 * grams_per_cm2, rel=0.01)
    profile = load_profile({"crystal": {"first_year": "-3 ppm"}})
    counter = RIG.replace(sensors=[crystal.replace(offset=9e6)])
    shifts = [aged(counter, (), profile, YEAR, seed=seed).sensors[0].offset - 9e6 for seed in range(100)]
    assert np.mean(shifts) == pytest.approx(-3e-6 * crystal.frequency, rel=0.15)


def test_climate_swings_by_day_and_by_season():
    profile = load_profile({"climate": {"daily_temperature": "2 K", "seasonal_humidity": "10 %"}})
    assert conditions_at(Conditions(), profile, DAY / 4).temperature == pytest.approx(300.15)
    assert conditions_at(Conditions(), profile, 0.75 * YEAR).humidity == pytest.approx(0.4)


def test_a_campaign_ages_by_the_calendar_and_not_by_its_runs():
    for repeats in (2, 10):
        aging = {"drift": {"baseline": {"trend": "30 %"}}, "age": ["0 month", "4 years"], "repeats": repeats}
        data = simulate(scenario("0 ppm", variation={"scatter": "0 %"}, **aging))
        level = data["signal"].values[:, 0].mean(axis=1)
        assert np.log(level[-1] / level[0]) == pytest.approx(0.6, abs=0.02)
        assert data["age"].values[[0, -1]] == pytest.approx([0, 48], abs=1e-3)


def test_a_long_run_ages_as_it_goes():
    phases = [{"name": "air", "duration": "2 day", "record": True}]
    drift = {"burn_in": {"baseline": "-50 %", "time": "1 day"}}
    curve = simulate(scenario("0 ppm", drift=drift, protocol=phases, rate="0.001 Hz"))["signal"].values[0, 0]
    assert np.log(curve[-1] / curve[0]) == pytest.approx(0.5 * (1 - math.exp(-2)), abs=0.02)


def test_samples_poison_by_their_dose():
    drift = {"poisoning": {"halved_by": {"Ethanol": "100 ppm*min"}, "spread": "0 %", "slowing": 0}}
    steady = {"rest": "1 h", "variation": {"dose": "0 %"}, "repeats": 4}
    poisoned = simulate(scenario(drift=drift, **steady))["signal"].values[3, 0, -1]
    assert poisoned == pytest.approx(simulate(scenario("25 ppm", **steady))["signal"].values[3, 0, -1], rel=0.02)


@pytest.mark.parametrize("name", bundled_profiles())
def test_profiles_survive_a_file_and_a_scenario(name, tmp_path):
    load_profile(name).save(tmp_path / "mine.yaml")
    (tmp_path / "s.yaml").write_text("extends: gas-steps\ndrift: mine.yaml\nage: 3 months")
    loaded = load_scenario(tmp_path / "s.yaml", seed=1)
    assert loaded.drift.to_data() == load_profile(name).to_data()
    assert loaded.changed(drift={"mean_life": "3 year"}).drift.baseline == loaded.drift.baseline


def test_a_changed_value_is_no_longer_called_fitted():
    profile = Profile.parse({"extends": "uci-drift", "baseline": {"spread": "1 %"}})
    assert [profile.origin_of(f"{name}.spread")[0] for name in ("baseline", "shape")] == ["assumed", "fitted"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: load_profile("typicall"), "did you mean typical"),
        (lambda: load_profile("missing.yaml"), "missing.yaml"),
        (lambda: aged(RIG, (), "typical", "12"), "needs a unit"),
        (lambda: aged(RIG, (), "typical", "-1 day"), "negative"),
        (lambda: aged(RIG, (), {"events": [{"kind": "dead", "sensor": "TGS260"}]}, 0.0), "did you mean"),
        (lambda: load_profile({"poisoning": {"air": {"H2S": "1 ppm"}}}), "unknown poison"),
        (lambda: scenario(age="1 year"), "drift: typical"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
