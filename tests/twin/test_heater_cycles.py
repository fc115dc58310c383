"""Sensors whose heater changes: the law against SciPy and closed forms, and its channels and actuators."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import enose
from enose.controllers import Sample
from enose.physics.constants import GAS_CONSTANT
from enose.physics.errors import InputError
from enose.twin import Fault, Options, Rig, Twin

STEPS = [["320 degC", "2 s"], ["120 degC", "5 s"], ["220 degC", "3 s"]]


def twin_of(*sensors, rate="1 Hz", gas=None, **options):
    """With `gas` flowing from the start, through a path too small to delay it."""
    path = {"line_volume": "0.001 mL", "chamber_volume": "0.001 mL", "wall_capacity": "1e-6 umol"}
    feeds = {name: {"lag": "1 ms"} for name in gas or {}}
    rig = Rig.parse({"sensors": list(sensors), "gas_path": path, "feeds": feeds})
    twin = Twin(rig, rate, options=Options(**{"noisy": False, "compounds": list(gas or {})} | options))
    twin.present(Sample("", gas=gas or {}))
    twin.write("pump", 1)
    twin.write("valve", 1)
    return twin


def record(twin, seconds):
    twin.env.run(seconds)
    return twin.samples(twin.rig.channels, range(twin.newest_sample() + 1))


def by_scipy(sensor, ppm, times):
    """The resistance in kohm from the equations in docs/heater-cycles.md, long after they started."""
    nominal, curve = sensor.surface_temperature, sensor.gases["ethanol"]
    taus = np.array([sensor.recovery, sensor.slow_recovery, sensor.lasting_recovery])
    vacancies = np.array([sensor.vacancy, sensor.slow_vacancy, sensor.lasting_vacancy])
    shares = np.append(
        (1 - sensor.lasting_share) * np.array([1 - sensor.slow_share, sensor.slow_share]), sensor.lasting_share
    )
    left = np.exp(-sensor.cold_depth / sensor.barrier)

    def activated(energy, plate):
        return np.exp(energy / GAS_CONSTANT * (1 / nominal - 1 / plate))

    def slope(_, state, target):
        plate, oxygen = state[0], state[1:]
        gain = np.exp(((nominal - 593.15) ** 2 - (plate - 593.15) ** 2) / (2 * sensor.peak_width**2))
        drive = (1 + gain * ppm * 1e-6 / curve.knee) ** (curve.exponent / sensor.barrier) - 1
        uptake = activated(sensor.adsorption_energy, plate) * (1 - vacancies * left - (1 - vacancies) * oxygen)
        loss = activated(sensor.removal_energy, plate) * (vacancies * (oxygen - left) + drive * oxygen)
        return [(target - plate) / sensor.plate_time, *((uptake - loss) / taus)]

    state, pieces = [nominal, 1, 1, 1], []
    for scan in range(-12, 1):
        for start, end, celsius in ((0, 2, 320), (2, 7, 120), (7, 10, 220)):
            span = 10 * scan + start, 10 * scan + end
            pieces.append(
                solve_ivp(slope, span, state, "LSODA", dense_output=True, args=(celsius + 273.15,), rtol=1e-7)
            )
            state = pieces[-1].y[:, -1]
    plate, *oxygen = np.transpose([pieces[-3 + (time > 2) + (time > 7)].sol(time) for time in map(float, times)])
    mean = (shares @ np.array(oxygen) ** sensor.percolation) ** (1 / sensor.percolation)
    ratio = activated(sensor.conduction_energy, plate) * mean ** (-sensor.barrier * nominal / plate)
    return sensor.baseline / ratio / 1e3


@pytest.mark.parametrize("plate_time", ["8 ms", "0.6 s"])
def test_curves_and_scans_follow_the_equations(plate_time):
    sensor = {"part": "BME688", "heater": STEPS, "plate_time": plate_time, "lasting_recovery": "3 s"}
    twin = twin_of(sensor | {"reads": "always", "name": "curve"}, sensor, rate="10 Hz", gas={"ethanol": 5e-6})
    curve, *steps = record(twin, 130.01)
    times = np.arange(1, 101) / 10
    expected = by_scipy(twin.rig.sensors[0], 5, times)
    assert np.ptp(np.log(expected)) > 3
    np.testing.assert_allclose(curve[-100:], expected, rtol=0.02)
    np.testing.assert_allclose([step[-1] for step in steps], expected[[19, 69, 99]], rtol=0.02)


def test_at_nominal_heating_a_part_keeps_its_steady_curves():
    gas = {"ethanol": 2e-5, "hydrogen": 1e-5, "NO2": 2e-7}
    twin = twin_of("TGS2600", {"part": "TGS2600", "name": "cycled", "heater": [["5 V", "1 s"]]}, gas=gas)
    steady, cycled = record(twin, 1500)
    assert steady[-1] < steady[0] / 2
    assert cycled[[0, -1]] == pytest.approx(steady[[0, -1]], rel=2e-3)


def test_a_sensor_that_has_been_on_starts_in_its_cycle_and_a_cold_one_climbs():
    settled = record(twin_of("BME688", rate=f"{1 / 10.78} Hz"), 110)
    np.testing.assert_allclose(settled, np.broadcast_to(settled[:, :1], settled.shape), rtol=1e-6)
    cold = Twin(
        Rig.parse({"sensors": ["BME688"], "powered_for": "0 s"}), f"{1 / 10.78} Hz", options=Options(noisy=False)
    )
    scans = record(cold, 110)
    assert np.isnan(scans[:, 0]).all()
    assert (np.diff(scans[:, 1:]) > 0).all()


def test_a_reading_depends_on_the_path_and_each_gas_peaks_at_its_own_temperature():
    def response(gas):
        return np.log(record(twin_of("BME688"), 300)[:, -1] / record(twin_of("BME688", gas=gas), 300)[:, -1])

    air = record(twin_of("BME688"), 20)[:, -1]
    assert air[1] > 1.3 * air[3]  # both at 100 °C
    assert air[7] < air[9] / 1.1  # both at 320 °C
    co, methane = response({"CO": 2e-5}), response({"methane": 2e-3})
    assert co[3] / co[0] > 1.2 * methane[3] / methane[0]


def test_sleep_leaves_gaps_and_the_scans_after_it_climb():
    sensor = {"part": "BME688", "name": "S0", "heater": {"profile": "hp354", "duty": "RDC-5-10"}}
    twin = twin_of(sensor, rate=f"{1 / 10.78} Hz")
    scans = record(twin, 31 * 10.78)[:, 1:31]
    assert twin.rig.channels[:2] == ["S0_step0_320C", "S0_step1_100C"]
    assert np.isfinite(scans[0]).tolist() == ([True] * 5 + [False] * 10) * 2
    assert (np.diff(scans[:, 15:20]) > 0).all()
    assert twin.rig.sensors[0].power == pytest.approx(21.6e-3 * (20 * 295 + 42 * 75 + 15 * 175) / (77 * 295) / 3)


def test_an_actuator_gives_what_the_same_profile_gives():
    def switching(twin):
        while True:
            for level, seconds in (("0.9 V", 5), ("0.2 V", 15)):
                twin.write("sensor heater", level)
                yield twin.env.timeout(seconds)

    twin = twin_of("TGS3870", {"part": "TGS3870", "name": "driven", "heater": "driven"}, rate="2 Hz")
    twin.env.process(switching(twin))
    profile, driven = record(twin, 1000)
    np.testing.assert_allclose(driven[-80:], profile[-80:], rtol=0.02)
    logged = twin.samples(["heater profile", "sensor heater"], range(80))
    np.testing.assert_allclose(logged, [([0.9] * 10 + [0.2] * 30) * 2] * 2)
    twin.make_safe()
    assert twin.setting("sensor heater") == 0


def test_polling_releasing_and_the_rate_change_nothing():
    def twin(rate):
        return twin_of("BME688", "SB-500", rate=rate, gas={"CO": 1e-5}, noisy=True)

    at_once, polled, readings = record(twin("1 Hz"), 60), twin("4 Hz"), []
    for second in range(1, 61):
        polled.env.run(second)
        readings.append([polled.read(name).value for name in polled.rig.channels])
        polled.release(second)
    np.testing.assert_allclose(np.transpose(readings), at_once[:, 1:], rtol=0.02)
    assert len(set(at_once[0, 11:21])) == 1  # one scan, so one draw of noise


def test_a_state_carries_over_and_an_open_sensor_spoils_all_its_steps():
    first = twin_of("BME688", gas={"ethanol": 2e-5})
    first.env.run(10 * 10.78)
    second = twin_of("BME688", gas={"ethanol": 2e-5})
    second.restore(first.state())
    np.testing.assert_allclose(record(second, 11)[:, -1], record(first, 119)[:, -1], rtol=0.01)
    broken = record(
        twin_of("BME688", faults=[Fault.parse({"kind": "open-sensor", "channel": "BME688", "at": "20 s"})]), 30
    )
    assert (broken[:, 25] > 1e3 * broken[:, 15].min()).all()


def test_the_sb_500_reads_as_its_sheet_says_in_co():
    at_30, at_100, at_300 = (
        record(twin_of({"part": "SB-500", "reads": "steps"}, gas={"CO": c * 1e-6}), 300)[1, -1] for c in (30, 100, 300)
    )
    assert 4.5 < at_100 < 40
    assert np.log(at_30 / at_300) / np.log(10) == pytest.approx(1.0, abs=0.2)


def test_a_scenario_of_scanned_sensors_has_a_sample_for_each_scan():
    scenario = {"rig": {"sensors": [{"part": "BME688", "heater": "HP-501"}, "BME688"]}, "samples": {"air": {}}}
    assert enose.simulate(scenario).attrs["rate"] == pytest.approx(1 / 10.78)
    assert enose.simulate(scenario, rate="1 Hz").attrs["rate"] == 1


@pytest.mark.parametrize(
    ("sensor", "message"),
    [
        ({"part": "BME688", "heater": "HP-345"}, "HP-354"),
        ({"part": "BME688", "heater": [["5 V", "1 s"]]}, "degC"),
        ({"part": "BME688", "heater": {"profile": "HP-354", "duty": "often"}}, "RDC-5-10"),
        ({"part": "BME688", "heater": {"duty": "RDC-5-10"}}, "one of profile"),
        ({"part": "MQ-7", "heater": [["5 V", "60 s"], ["100 degC", "90 s"]]}, "all as"),
        ({"part": "MQ-7", "heater": [["5", "60 s"]]}, "unit"),
        ({"part": "MQ-7", "heater": [["5 volts", "60 s"], ["off", "90 s"]]}, "'off' needs .* 0 V"),
        ({"part": "MQ-7", "heater": "driven", "heater_voltage": "4 V"}, "not both"),
        ({"part": "MQ-7", "heater": {"actuator": "pump"}}, "own actuator"),
    ],
)
def test_a_bad_heater_is_refused_with_its_cause(sensor, message):
    with pytest.raises(InputError, match=message):
        twin_of(sensor)
