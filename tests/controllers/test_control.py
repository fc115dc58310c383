import numpy as np
import pytest

from enose.controllers import Baseline, InterlockTripped, Protocol, Sample, drive, hold_temperature, measure
from enose.physics.errors import InputError, RunError
from enose.twin import Fault, Options, Rig, Twin

PUFF = Sample("puff", gas={"ethanol": 1e-3})


def twin_with(*faults, sensors=("TGS2611",), rate="10 Hz"):
    return Twin(Rig.parse({"sensors": sensors}), rate, options=Options(faults=[Fault.parse(f) for f in faults]))


def run_protocol(twin, *phases, **settings):
    protocol = Protocol.parse({"phases": [{"name": f"p{n}", **phase} for n, phase in enumerate(phases)], **settings})
    protocol.check(twin)
    (run,) = measure(twin, protocol.control, [PUFF], protocol.interlock)
    return run


def is_off(twin):
    return not any(twin.setting(name) for name in twin.actuators)


@pytest.mark.parametrize("thermostat", ["device", "host"])
def test_the_pid_leaves_saturation_without_overshoot(thermostat):
    twin = twin_with()
    heat = {"temperature": "65 degC", "until": {"at": "65 degC"}}
    run = run_protocol(twin, heat, {"duration": "3 min", "set": {"pump": 1, "valve": "open"}}, thermostat=thermostat)
    temperature, duty = run.monitor[:2]
    assert (duty[2:30] == 1).all()
    assert 45 < run.phases["p0"][1] < 70
    assert temperature.max() < 66 and np.abs(temperature[-60:] - 65).max() < 0.25
    assert is_off(twin)


@pytest.mark.parametrize("thermostat", ["device", "host"])
@pytest.mark.parametrize(
    "fault",
    [
        {"kind": "stuck-thermometer", "at": "10 s"},
        {"kind": "stuck-thermometer", "at": "200 s"},
        {"kind": "open-thermometer", "at": "200 s"},
        {"kind": "dead-heater"},
    ],
)
def test_the_interlock_catches_a_blind_loop(fault, thermostat):
    twin = twin_with(fault)
    with pytest.raises(InterlockTripped):
        run_protocol(twin, {"temperature": "65 degC", "duration": "1 h"}, thermostat=thermostat)
    assert is_off(twin)
    assert twin.engine.state[0] < 273.15 + 90  # the block itself, which the thermometer no longer shows


def test_the_interlock_stops_a_careless_controller():
    twin = twin_with()

    def careless():
        twin.write("heater", 1)
        yield twin.env.timeout(3600)

    with pytest.raises(InterlockTripped, match="above its limit of 90"):
        drive(twin, careless())
    assert is_off(twin) and twin.read("evaporator").value < 90.5


def test_a_controller_that_fails_leaves_everything_off():
    twin = twin_with()

    def failing():
        twin.env.process(hold_temperature(twin, "65 degC"))
        twin.write("pump", "50 %")
        yield twin.env.timeout(10)
        raise KeyError("a bug")

    with pytest.raises(KeyError):
        drive(twin, failing())
    assert is_off(twin)


@pytest.mark.parametrize("sensors", [["TGS2611"], ["sol-gel-2", "uncoated"]])
def test_cleaning_ends_when_the_baseline_has_recovered(sensors):
    phases = [{"duration": "20 s", "set": {"pump": 1}}, {"duration": "60 s", "set": {"valve": 1}}]
    run = run_protocol(twin_with(sensors=sensors), *phases, {"until": {"recovered": "10 %"}, "set": {"valve": 0}})
    away = np.abs(run.signal[0] - np.median(run.signal[0, :200]))
    assert 0.05 < np.median(away[-20:]) / np.median(away[750:800]) < 0.16
    assert run.exposure == (20, 80)


def test_a_users_process_returns_its_value():
    twin = twin_with()

    def time_to_recover():
        yield twin.env.timeout(10)
        baseline = Baseline(twin)
        yield twin.present(PUFF)
        twin.write("pump", 1)
        twin.write("valve", 1)
        yield twin.env.timeout(30)
        twin.write("valve", 0)
        while not baseline.recovered("5 %"):
            yield twin.env.timeout(1)
        return twin.env.now - 40

    assert 30 < drive(twin, time_to_recover()) < 300


def test_a_condition_that_never_comes_fails_the_run_unless_a_duration_caps_it():
    never = {"until": {"above": "80 degC"}, "timeout": "1 min"}
    with pytest.raises(RunError, match="did not meet"):
        run_protocol(twin_with(), never)
    assert run_protocol(twin_with(), never | {"duration": "7.5 s"}).signal.shape == (1, 75)


@pytest.mark.parametrize(
    ("phase", "complaint"),
    [
        ({"set": {"pumb": 1}}, "did you mean pump"),
        ({"set": {"pump": 20}}, "outside 0 to 1"),
        ({"set": {"valve": 0.5}}, "is a switch"),
        ({"set": {"setpoint": 65}}, "needs a unit"),
        ({"temperature": "120 degC"}, "interlock"),
        ({"until": {"at": "65 s"}}, "wrong unit"),
    ],
)
def test_a_protocol_is_checked_before_anything_moves(phase, complaint):
    twin = twin_with()
    with pytest.raises(InputError, match=complaint):
        run_protocol(twin, {"duration": "1 s"}, {"duration": "1 s", **phase})
    assert twin.env.now == 0
