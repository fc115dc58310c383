"""Calibration under a changing climate, on gases that lower a response, and on sensors with a past."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from enose.recordings.importers import import_files
from enose.scenarios import Scenario, load_scenario, simulate
from enose.scenarios.sweep import sweep
from enose.twin import Rig
from enose.twin.calibration import calibrate, compare

EXACT = {"dose": "0 %", "scatter": "0 %"}
SEASONS = {"temperature": ["15 degC", "35 degC"], "humidity": ["20 %", "80 %"]}
FILM = {"water": {"partition": 2000}, "ethanol": {"partition": 3000}}


@pytest.fixture
def log(tmp_path):
    """Write columns as a CSV file, with 0.3 % of noise on those in kohm. The twin has no part in their values."""

    def write(columns):
        table, rng = pd.DataFrame(columns), np.random.default_rng(0)
        for name in table.filter(like="kohm"):
            table[name] *= np.exp(0.003 * rng.standard_normal(len(table)))
        table.to_csv(tmp_path / "log.csv", index=False)
        return tmp_path / "log.csv"

    return write


def pulses(seed, highest, count=16, length=40):
    """Random set-points, and what a chamber with a lag of five samples makes of them."""
    rng = np.random.default_rng(seed)
    asked = np.repeat(highest * rng.uniform(0.1, 1, count) * (rng.random(count) < 0.6) * (np.arange(count) > 0), length)
    return asked, lfilter([0, 1 - np.exp(-0.2)], [1, -np.exp(-0.2)], asked)


def test_a_logged_climate_is_fitted_for_each_sensor(enose, log):
    (asked, ppm), time = pulses(1, 200), 2.0 * np.arange(640)
    humidity, temperature = 45 + 20 * np.sin(time / 90), 28 + 5 * np.sin(time / 37)
    columns = {"time [s]": time, "CO [ppm]": asked, "RH [%]": humidity, "temperature [degC]": temperature}
    truth = {"A": (40e3, 30, 1.2, 0.01), "B": (90e3, 120, 0.3, -0.005)}
    for name, (baseline, knee, per_humidity, per_kelvin) in truth.items():
        climate = np.exp(per_humidity * (humidity - 50) / 100 + per_kelvin * (temperature - 25))
        columns[f"{name} [kohm]"] = baseline / 1e3 / climate / (1 + ppm / knee) ** 0.6
    assert enose("import", log(columns), "-o", "log.nc").status == 0
    assert "poorly" not in enose("calibrate", "log.nc", "-o", "rig.yaml").out
    for s in Rig.load("rig.yaml").sensors:
        found = s.baseline, 1e6 * s.gases["CO"].knee, s.humidity_coefficient, s.temperature_coefficient
        assert found == pytest.approx(truth[s.name], rel=0.05)


@pytest.mark.parametrize("ozone_exponent", [-0.8, -0.08])
def test_one_gas_raises_a_sensor_and_another_lowers_it(log, ozone_exponent):
    (co_asked, co), (ozone_asked, ozone) = pulses(2, 200), pulses(3, 1)
    columns = {"time [s]": 2.0 * np.arange(640), "CO [ppm]": co_asked, "ozone [ppm]": ozone_asked}
    columns["both [kohm]"] = 20 / (1 + co / 50) ** 0.6 / (1 + ozone / 0.3) ** ozone_exponent
    columns["ozone only [kohm]"] = 70 * (1 + ozone / 0.3) ** 0.8
    data = import_files(log(columns)).dataset
    rig = calibrate(data).rig
    both, ozone_only = rig.sensors
    assert (both.baseline, ozone_only.baseline) == pytest.approx((20e3, 70e3), rel=0.03)
    assert (both.gases["CO"].exponent, ozone_only.gases["O3"].exponent) == pytest.approx((0.6, -0.8), rel=0.05)
    assert both.gases["O3"].exponent < 0 and rig.feeds["O3"].delay < 2
    assert max(error.error for error in compare(rig, data).errors) < 0.007


def test_a_voltage_that_ozone_lowers_is_not_taken_for_the_other_leg(log):
    asked, ozone = pulses(3, 1)
    volts = 5 * 10 / (10 + 20 * (1 + ozone / 0.3) ** 0.8) + np.random.default_rng(0).normal(0, 1e-3, 640)
    data = import_files(log({"time [s]": 2.0 * np.arange(640), "ozone [ppm]": asked, "A [V]": volts})).dataset
    (sensor,) = calibrate(data).rig.sensors
    assert sensor.leg == "upper"
    assert (sensor.baseline, sensor.gases["O3"].exponent) == pytest.approx((20e3, -0.8), rel=0.05)


def test_channels_with_no_unit_are_alike_where_an_oxidising_gas_explains_the_odd_one(log):
    rng = np.random.default_rng(0)
    traffic, noise = rng.uniform(0.1, 1, 200), np.exp(rng.normal(0, 0.01, (3, 200)))
    co, no2 = traffic * rng.uniform(0.7, 1.3, (2, 200)) * [[8], [0.2]]
    columns = {"time [h]": np.arange(200), "CO [ppm]": co, "NO2 [ppm]": no2, "S3": 900 / (1 + no2 / 0.05) * noise[2]}
    columns |= {"S1": 700 * (1 + co) ** 0.5 * noise[0], "S2": 500 * (1 + co / 3) ** 0.7 * noise[1]}
    odd, *others = calibrate(import_files(log(columns)).dataset).rig.sensors
    assert odd.reads_in == others[0].reads_in and odd.gases["NO2"].exponent == pytest.approx(-1, rel=0.15)


@pytest.mark.parametrize("minutes", [5, 60])
def test_a_slow_log_pairs_each_row_with_its_own_reading(log, minutes):
    rng, rows = np.random.default_rng(0), np.arange(300)
    co, no2, humidity = rng.uniform(0, 10, 300), rng.uniform(0, 0.2, 300), rng.uniform(20, 80, 300)
    drift = np.exp(0.2 * np.exp(-rows / 150) + 0.008 * (humidity - 50))
    columns = {"time [min]": minutes * rows, "CO [ppm]": np.where(rows % 10 == 3, np.nan, co), "NO2 [ppm]": no2}
    columns |= {"humidity [%]": humidity, "A [kohm]": 50 * (1 + no2 / 0.1) ** 0.4 / (1 + co / 2) ** 0.5 / drift}
    data = import_files(log(columns)).dataset
    fit = calibrate(data, until=f"{200 * minutes} min")
    assert "CO in 10 %" in " ".join(fit.notes) and "that row's reading" in " ".join(fit.notes)
    assert all(estimate.sensor and estimate.parameter != "rise" for estimate in fit.estimates)
    assert fit.rig.sensors[0].gases["CO"].knee == pytest.approx(2e-6, rel=0.05)
    assert compare(fit.rig, data).errors[0].error < 0.008


def test_a_thermometers_last_digit_does_not_become_sensor_noise(log):
    (asked, ppm), time = pulses(5, 200), np.arange(640.0)
    temperature = 28 + 4 * np.sin(time / 60)
    shown = np.round(temperature + np.random.default_rng(1).normal(0, 0.4, 640))
    resistance = 40 / (1 + ppm / 30) ** 0.6 / np.exp(0.02 * (temperature - 25))
    columns = {"time [s]": time, "CO [ppm]": asked, "temperature [degC]": shown, "A [kohm]": resistance}
    assert calibrate(import_files(log(columns)).dataset).noise["A"] < 0.004  # the last digit is worth 0.01


@pytest.mark.parametrize(
    ("heading", "value"), [("temperature", 75.0), ("humidity", 0.45), ("hotplate temp [degC]", 70.0)]
)
def test_what_is_not_the_airs_climate_does_not_move_the_baseline(log, heading, value):
    asked, ppm = pulses(5, 200, count=6)
    columns = {"time [s]": np.arange(240.0), "CO [ppm]": asked, heading: value, "air temp [degC]": 25.0}
    fit = calibrate(import_files(log(columns | {"A [kohm]": 40 / (1 + ppm / 30) ** 0.6})).dataset)
    assert fit.rig.sensors[0].baseline == pytest.approx(40e3, rel=0.03)
    assert "temperature is taken from the channel air temp" in " ".join(fit.notes)


def test_the_rig_stands_in_the_climate_that_gives_the_recorded_signals(log):
    asked, ppm = pulses(5, 200, count=6)
    columns = {"time [s]": np.arange(240.0), "CO [ppm]": asked, "temperature [degC]": 45.0, "RH [%]": 80.0}
    rig = calibrate(import_files(log(columns | {"A [kohm]": 40 / (1 + ppm / 30) ** 0.6})).dataset).rig
    entries = {"rig": rig, "samples": {"x": {"gas": {"CO": "50 ppm"}}}}
    assert simulate(Scenario.parse(entries))["signal"].values[0, 0, :10] == pytest.approx(40, rel=0.03)
    damp = Scenario.parse(entries | {"ambient": {"humidity": "60 %"}}).ambient
    assert [*damp.temperature, *damp.humidity] == pytest.approx([318.15, 318.15, 0.6, 0.6])
    assert load_scenario(load_scenario("gas-steps"), rig=rig).ambient.humidity == pytest.approx((0.8, 0.8))
    assert load_scenario(load_scenario("liquor"), rig=rig).ambient.humidity == pytest.approx((0.45, 0.5))


def test_a_log_without_a_climate_is_predicted_in_the_rigs(log):
    asked, ppm = pulses(5, 200, count=6)
    columns = {"time [s]": np.arange(240.0), "CO [ppm]": asked, "A [kohm]": 40 / (1 + ppm / 30) ** 0.6}
    rig = calibrate(import_files(log(columns | {"temperature [degC]": 45.0, "RH [%]": 80.0})).dataset).rig
    predicted = compare(rig, import_files(log(columns)).dataset).predicted
    assert predicted["signal"].sel(channel="A").values[0, :10] == pytest.approx(40, rel=0.03)


def room(runs):
    return {"room": float(runs["ambient_temperature"][0])}


def test_a_changed_rig_brings_its_climate_where_the_scenario_states_none():
    rig = {"sensors": ["MQ-3"], "ambient": {"temperature": "45 degC", "humidity": "8 %"}}
    samples = {"x": {"gas": {"ethanol": "50 ppm"}}}
    scenario = Scenario.parse({"rig": rig, "samples": samples, "ambient": {"humidity": "50 %"}})
    moved = scenario.changed(seed=1).changed(rig={"ambient": {"temperature": "10 degC", "humidity": "90 %"}}).ambient
    assert [*moved.temperature, *moved.humidity] == pytest.approx([283.15, 283.15, 0.5, 0.5])
    assert Scenario.parse(scenario.to_data()).ambient == scenario.ambient
    for field in ("rig.ambient.temperature", "ambient.temperature.*"):
        table = sweep(scenario, {field: ["30 degC"]}, model=None, measure=room)
        assert list(table["room"]) == pytest.approx([30])


def test_a_slow_logs_warm_up_is_replayed_as_it_was_fitted(log):
    time, co = 120.0 * np.arange(200), np.random.default_rng(0).uniform(0, 10, 200)
    resistance = 50 / (1 + co / 2) ** 0.5 / np.exp(0.6 * np.exp(-time / 500))
    data = import_files(log({"time [s]": time, "CO [ppm]": co, "A [kohm]": resistance})).dataset
    assert compare(calibrate(data).rig, data).errors[0].error < 0.015


def test_the_noise_of_a_coarse_converter_is_its_rounding(log):
    asked, ppm = pulses(6, 100, count=6, length=400)
    counts = np.round(100 * (1 + ppm / 500) ** 0.5)
    data = import_files(log({"time [s]": np.arange(2400) / 10, "CO [ppm]": asked, "A [count]": counts})).dataset
    assert calibrate(data).noise["A"] == pytest.approx(0.01 / np.sqrt(12), rel=0.2)


def test_a_climate_that_changes_only_between_runs():
    sensors = ["TGS2620", {"part": "TGS2600", "humidity_coefficient": 1.2, "temperature_coefficient": "-0.8 %/K"}]
    samples = {"x": {"gas": {"ethanol": ["20 ppm", "200 ppm"]}}}
    rest = {"samples": samples, "repeats": 10, "ambient": SEASONS, "variation": EXACT}
    scenario = Scenario.parse({"rig": {"sensors": sensors}, **rest})
    data = simulate(scenario)
    for true, error in zip(scenario.rig.sensors, compare(scenario.rig, data).errors, strict=True):
        assert error.error < 1.3 * np.hypot(true.white_noise, true.flicker_noise)
    for true, fitted in zip(scenario.rig.sensors, calibrate(data).rig.sensors, strict=True):
        for name in ("baseline", "humidity_coefficient", "temperature_coefficient"):
            assert getattr(fitted, name) == pytest.approx(getattr(true, name), rel=0.08)


@pytest.mark.parametrize("are_starts_known", [True, False])
def test_crystals_take_up_water_and_drift_with_temperature(are_starts_known):
    rig = {"sensors": [{"kind": "qcm", "temperature_coefficient": "-1 ppm/K", "gases": FILM}]}
    samples = {"x": {"gas": {"ethanol": ["500 ppm", "5000 ppm"]}}}
    rest = {"samples": samples, "repeats": 10, "ambient": SEASONS, "variation": EXACT}
    data = simulate(Scenario.parse({"rig": rig, **rest}))
    data = data if are_starts_known else data.assign(start=data["start"] * np.nan)
    fitted = calibrate(data).rig
    crystal = fitted.sensors[0]
    assert crystal.temperature_coefficient == pytest.approx(-1e-6, rel=0.05)
    assert crystal.gases["water"].partition / crystal.gases["ethanol"].partition == pytest.approx(2 / 3, rel=0.15)
    assert data["signal"][:, 0, 0].std() > 30 and compare(fitted, data).errors[0].error < 2
    # Neither the true rig nor other runs start in the climate of the fit's first run.
    assert compare(Rig.parse(rig), data).errors[0].error < 2
    assert compare(fitted, data.isel(run=slice(4, None))).errors[0].error < 2
    assert compare(Rig.parse({"sensors": [{"kind": "qcm", "gases": FILM}]}), data).errors[0].error > 15


def test_a_crystal_follows_the_humidity_in_its_log(log):
    (asked, ppm), time = pulses(4, 2000), 2.0 * np.arange(640)
    humidity = 50 + 20 * np.sin(time / 150)
    shift = -0.05 * ppm - 1.5 * (humidity - 50) + np.random.default_rng(0).normal(0, 0.3, 640)
    columns = {"time [s]": time, "ethanol [ppm]": asked, "humidity [%]": humidity, "film [Hz]": shift}
    data = import_files(log(columns)).dataset
    rig = calibrate(data).rig
    assert compare(rig, data).errors[0].error < 0.5
    assert compare(rig, data.drop_sel(channel="humidity")).errors[0].error > 15


def test_each_run_takes_over_from_the_one_before():
    times = {"rise": "5 s", "recovery": "9 s", "slow_rise": "90 s", "slow_recovery": "300 s"}
    sensor = {"part": "TGS2620", "slow_share": "40 %", **times}
    rest = {"samples": {"x": {"gas": {"ethanol": ["10 ppm", "300 ppm"]}}}, "repeats": 6, "variation": EXACT}
    scenario = Scenario.parse({"rig": {"sensors": [sensor]}, **rest})
    data = simulate(scenario)
    assert compare(scenario.rig, data).errors[0].error < 0.006
    assert compare(scenario.rig, data.assign(start=data["start"] * np.nan)).errors[0].error > 0.05
    fit = calibrate(data.isel(run=[3, 0, 5, 1, 4, 2]))
    assert fit.rig.sensors[0].slow_recovery == pytest.approx(300, rel=0.1)
    assert fit.rig.sensors[0].baseline == pytest.approx(scenario.rig.sensors[0].baseline, rel=0.02)

    alone = data.isel(run=[4])
    fit = calibrate(alone)
    assert fit.rig.sensors[0].warm_up > 0.05  # it starts unrecovered
    assert compare(fit.rig, alone).errors[0].error < 0.005
