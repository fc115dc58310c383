"""Calibration with a logged heater and with Bosch scans, on synthetic recordings whose truth is known."""

import json

import numpy as np
import pytest

import enose
from enose.physics.errors import InputError
from enose.physics.heater import Heater
from enose.recordings import Channel, Layout, Run, from_runs
from enose.twin import Options, Rig, Twin
from enose.twin.calibration.campaign import run_length
from enose.twin.calibration.heated.finding import find_logged_heater
from enose.twin.calibration.heated.scans import scan_numbers
from enose.twin.calibration.heated.timing import in_step

QUIET = {"variation": {"scatter": "0 %", "dose": "0 %"}}
TIME = np.arange(1200) / 10
IS_HOT = TIME % 20 < 5
FOLLOWER = np.where(IS_HOT, 10.0, 50.0)


def log_of(heater, sensor, unit="V", name="Heater", part="R1"):
    channels = [Channel(part, "kohm"), Channel(name, unit, "ambient")]
    return from_runs(Layout(channels, 10.0, "synthetic"), [Run(np.array([sensor, heater], float), "air")])


def heater_in(log, inputs=(), sensors=()):
    return find_logged_heater(log, Rig.parse({"sensors": sensors or ["MQ-2"]}), inputs)


def test_a_logged_heater_gives_back_its_cycle_and_the_sensor():
    sensor = {"part": "TGS3870", "name": "R1", "plate_time": "0.25 s", "heater": [["0.9 V", "4 s"], ["0.3 V", "8 s"]]}
    protocol = [{"name": "air", "duration": "73 s"}]
    real = enose.simulate(
        {"rig": {"sensors": [sensor]}, "samples": {"air": {}}, "protocol": protocol, **QUIET}, rate="7 Hz"
    )
    fit = enose.calibrate(real)
    (fitted,) = fit.rig.sensors
    assert [(step.voltage, round(step.duration, 1)) for step in fitted.heater.cycle] == [(0.9, 4.0), (0.3, 8.0)]
    assert fitted.plate_time == pytest.approx(0.25, rel=0.3)
    again = enose.simulate(fit.scenario)
    assert again["channel"].values.tolist() == ["R1", "heater profile"]
    levels = (np.quantile(np.log(data["signal"].values[0, 0]), [0.1, 0.5, 0.9]) for data in (again, real))
    np.testing.assert_allclose(*levels, atol=0.1)
    assert np.nanmedian(np.abs(enose.compare(fit.rig, real).residuals("R1"))) < 0.03


def test_scans_give_back_each_odour_and_predict_another_profile():
    def scans(heater, sensor, gas):
        rig = {
            "sensors": [sensor.replace(heater=Heater.parse(heater))],
            "compounds": fit.rig.to_data()["compounds"] if fit else {},
        }
        protocol = [
            {"name": "soak", "duration": "300 s", "set": {"pump": 1, "valve": 1}},
            {"name": "scan", "duration": "220 s", "record": True},
        ]
        return enose.simulate({"rig": rig, "samples": gas, "protocol": protocol, **QUIET})

    fit, truth = None, Rig.parse({"sensors": [{"part": "BME688", "name": "S0", "baseline": "200 kohm"}]}).sensors[0]
    real = scans("HP-354", truth, {"air": {}, "gas": {"gas": {"CO": "20 ppm"}}}).drop_vars(
        ["amount", "component", "amount_unit"]
    )
    fit = enose.calibrate(real.assign(exposure_start=real["exposure_start"] * np.nan))
    assert any("air, which has the least effect" in note for note in fit.notes)
    assert fit.rig.sensors[0].baseline == pytest.approx(2e5, rel=0.2)
    predicted = scans("HP-411", fit.rig.sensors[0], {"gas": {"gas": {"gas odour": "100 ppm"}}})
    expected = scans("HP-411", truth, {"gas": {"gas": {"CO": "20 ppm"}}})
    np.testing.assert_allclose(*(np.log(data["signal"].values[0, :, -1]) for data in (predicted, expected)), atol=0.15)


def test_compare_gives_what_the_twin_gave():
    sensors = [{"part": "BME688", "heater": {"profile": "HP-354", "duty": "RDC-3-2"}}, {"part": "TGS2600"}]
    scenario = {"rig": {"sensors": sensors}, "samples": {"a": {"gas": {"ethanol": "5 ppm"}}}, **QUIET}
    runs = enose.simulate(scenario, rate=f"{1 / 10.78} Hz")
    result = enose.compare(Rig.parse(scenario["rig"]), runs)
    assert len(result.errors) == 11
    assert max(error.error for error in result.errors) < 0.05


def test_the_bosch_importer_keeps_the_heaters(tmp_path):
    steps, keys = [[320, 5], [100, 30]], "sensor_index timestamp_since_poweron real_time_clock temperature pressure"
    keys += " relative_humidity resistance_gassensor heater_profile_step_index label_tag error_code"
    config = {
        "heaterProfiles": [{"id": "own", "timeBase": 140, "temperatureTimeVectors": steps}],
        "dutyCycleProfiles": [{"id": "duty", "numberScanningCycles": 2, "numberSleepingCycles": 1}],
        "sensorConfigurations": [{"sensorIndex": 3, "heaterProfile": "own", "dutyCycleProfile": "duty"}],
    }
    rows = [
        [3, 4900 * scan + end, 0, 25, 1000, 50, 1e5 + 1e6 * step + scan, step, 0, 0]
        for scan in (0, 1, 3, 4)
        for step, end in enumerate((700, 4900))
    ]
    body = {"dataColumns": [{"key": key} for key in keys.split()], "dataBlock": rows}
    (tmp_path / "air.bmerawdata").write_text(json.dumps({"configBody": config, "rawDataBody": body}))
    data = enose.import_files(tmp_path / "air.bmerawdata").dataset
    heater = Heater.parse(json.loads(data.attrs["heaters"])["S3"])
    assert (heater.scan_time, heater.scans, heater.sleeps) == (4.9, 2, 1)
    twin = Twin(Rig.parse({"sensors": [{"part": "BME688", "name": "S3", "heater": heater}]}), options=Options())
    assert twin.rig.channels == data["channel"].values[:2].tolist()
    with pytest.raises(InputError, match="import the Bosch file again"):
        enose.calibrate(data.isel(time=[0, 1, 2, 3, 4] * 4).assign_coords(time=np.arange(20) * 4.9).drop_attrs())


@pytest.mark.parametrize("skipped", range(5))
def test_scans_are_numbered_from_the_last_sleep_wherever_a_run_begins(skipped):
    heater = Heater.parse({"profile": "HP-354", "duty": "RDC-5-10"})
    scans = np.array([scan for scan in range(50) if scan % 15 < 5])[skipped:]
    np.testing.assert_array_equal(scan_numbers(heater, (scans - skipped) * 10.79), scans)


def test_only_a_heater_that_sensors_follow_counts():
    rng, time = np.random.default_rng(0), np.arange(1200) / 10
    square, noise = 0.2 + 0.7 * (time % 20 < 5), 1 + 0.002 * rng.standard_normal((2, 1200))
    assert heater_in(log_of(square * noise[0], 50 * noise[1])) is None
    assert heater_in(log_of(0.9 * noise[0], (50 + time) * noise[1])) is None
    found = heater_in(log_of(1e3 * square * noise[0], noise[1] / square, unit="mV"))
    assert str(found.heater()) == "0.9V for 5 s, 0.2V for 15 s"
    with pytest.raises(InputError, match="too high for volts"):
        heater_in(log_of(255 * square, noise[1] / square, unit=""))


def test_a_wave_is_followed_closely():
    wave = 3 + 2 * np.sin(2 * np.pi * np.arange(2000) / 400)
    found = heater_in(log_of(wave, 100 * np.exp(-wave)), ["Heater"])
    held = found.runs[0].levels[np.searchsorted(found.times(0), np.arange(2000) / 10, "right") - 1]
    assert np.abs(held - wave).max() < 0.1


@pytest.mark.parametrize(
    ("name", "unit", "levels", "part", "expected"),
    [
        ("heater", "", (1, 0), "MQ-7", [5, 0]),
        ("heater", "", (1, 0), "TGS3870", [0.9, 0.2]),
        ("heater", "", (1, 0), "given", [4, 1.5]),
        ("heater_pwm", "", (255, 20), "MQ-7", [5, 1.4]),
        ("heater duty", "", (1, 0.25), "R1", [5, 2.5]),
        ("heater", "%", (100, 25), "SB-500", [0.9, 0.45]),
    ],
)
def test_a_switch_or_a_duty_takes_its_volts_from_the_part(name, unit, levels, part, expected):
    given = [{"part": "MQ-7", "name": "given", "heater": [["4 V", "1 s"], ["1.5 V", "1 s"]]}]
    found = heater_in(log_of(np.where(IS_HOT, *levels), FOLLOWER, unit, name, part), sensors=given)
    assert [step.voltage for step in found.heater().cycle] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("name", "unit", "values"),
    [
        ("heat index", "degC", 25 + 8 * IS_HOT),
        ("Heat_Index", "", 25 + 8 * IS_HOT),
        ("heater", "degC", 30 + 35 * IS_HOT),
        ("VH", "V", 5 + 0.05 * IS_HOT),
        ("pulse", "", IS_HOT),
    ],
)
def test_what_only_moves_with_the_sensors_is_no_heater(name, unit, values):
    assert heater_in(log_of(values, FOLLOWER, unit, name)) is None


def test_a_current_beside_the_voltage_does_no_harm():
    channels = [Channel("R1", "kohm"), Channel("heater I", "mA", "ambient"), Channel("heater U", "V", "ambient")]
    log = from_runs(Layout(channels, 10.0, "synthetic"), [Run(np.array([FOLLOWER, 9 + 90 * IS_HOT, 1 + IS_HOT]), "")])
    assert heater_in(log).name == "heater U"
    with pytest.raises(InputError, match="which is in mA"):
        heater_in(log.drop_sel(channel="heater U"))


def test_a_heater_that_the_log_does_not_show_is_not_taken_for_a_constant_one():
    steady = log_of(5 + 0 * TIME, FOLLOWER, part="TGS3870")
    rig = Rig.parse({"sensors": ["TGS3870"]})
    with pytest.raises(InputError, match="no channel shows how"):
        enose.calibrate(steady, rig=rig)
    with pytest.raises(InputError, match="no sensor follows it"):
        enose.calibrate(steady, "Heater")
    with pytest.raises(InputError, match="by a voltage, but Heater gives a temperature"):
        enose.compare(rig, log_of(100 + 200 * IS_HOT, FOLLOWER, "degC", part="TGS3870"))


def test_a_wave_is_found_behind_a_lag_and_under_a_stronger_gas():
    wave, gas = 3 + 2 * np.sin(2 * np.pi * TIME / 10), 3.0 * (TIME > 60)
    assert heater_in(log_of(wave, np.exp(-0.2 * np.roll(wave, 20) - gas))).jumps["R1"] < 0
    assert heater_in(log_of(wave, np.exp(0.01 * np.random.default_rng(0).standard_normal(1200) - gas))) is None


@pytest.mark.parametrize("fault", ["glitch", "noise", "few rows"])
def test_a_rough_log_gives_the_same_cycle(fault):
    heater = np.where(IS_HOT, 5.0, 1.5) + 0.08 * (fault == "noise") * np.random.default_rng(0).standard_normal(1200)
    heater[333] += 600 * (fault == "glitch")
    log = log_of(heater, FOLLOWER)
    cycle = heater_in(log.isel(time=slice(None, None, 25)) if fault == "few rows" else log).heater().cycle
    np.testing.assert_allclose([(step.voltage, step.duration) for step in cycle], [(5, 5), (1.5, 15)], rtol=0.03)


def test_scans_are_compared_under_their_own_heater_and_a_dead_sensor_is_left_out():
    sensors = [{"part": "BME688", "name": name} for name in ("S0", "S1")]
    recorded = [sensor | {"heater": {"profile": "HP-301", "duty": "RDC-2-2"}} for sensor in sensors]
    protocol = [{"name": "air", "duration": "400 s"}]
    runs = enose.simulate({"rig": {"sensors": recorded}, "samples": {"air": {}}, "protocol": protocol, **QUIET})
    errors = enose.compare(Rig.parse({"sensors": sensors}), runs).errors
    assert len(errors) == 20
    assert max(error.error for error in errors) < 0.05
    runs["signal"][:, 10:] = np.nan
    assert [sensor.name for sensor in enose.calibrate(runs).rig.sensors] == ["S0"]


def test_stubs_do_not_set_the_length_of_a_run():
    runs = [Run(np.ones((1, length)), "air") for length in (1, 2, 1, 300, 2, 280, 290)]
    assert run_length(from_runs(Layout([Channel("R1", "kohm")], 1.0, "synthetic"), runs)) == 290


def test_runs_that_were_in_step_with_their_heater_are_so_on_the_twin():
    def logged(*shifts):
        runs = [Run(np.roll([FOLLOWER, 0.2 + 0.7 * IS_HOT], shift, axis=1), "air") for shift in shifts]
        data = from_runs(Layout([Channel("R1", "kohm"), Channel("VH", "V", "ambient")], 10.0, "synthetic"), runs)
        return data["signal"].values[:, 1], heater_in(data)

    phases = [{"name": "soak", "duration": "13.37 s", "record": False}, {"name": "run", "duration": "33 s"}]
    phases[1]["record"] = True
    assert in_step(phases, logged(0, 70, 140)[1]) == phases
    levels, heater = logged(70, 70, 70)
    scenario = {"rig": {"sensors": ["TGS3870"]}, "samples": {"air": {}}, "protocol": in_step(phases, heater)}
    again = enose.simulate(scenario | {"repeats": 3}, rate="10 Hz")["signal"].values[:, 1]
    assert (np.abs(again - levels[:, :330]) > 0.1).mean() < 0.02
