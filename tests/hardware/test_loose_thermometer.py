"""The firmware and the emulator guard the heater by themselves. The host runs no interlock unless a test says so."""

import math
import socket
import time

import pytest

from enose.controllers import drive
from enose.controllers.bench import Bench
from enose.controllers.device import DeviceError
from enose.controllers.drivers import wire
from enose.controllers.pid import Pid
from enose.controllers.plant import Plant
from enose.scenarios import load_scenario
from enose.scenarios.bench import open_device
from enose.twin.emulator import EmulatorServer

from .rigs import board_file, ramp_cable

pytest.importorskip("tty", reason="needs a pty")
from .mega import Block

PLANT = Plant.parse(dict(Block.PLANT))
GAINS = Pid.parse({"gain": "10 %/K", "integral_time": "5 s", "derivative_time": "0.3 s"})


def bench_for(mega, block, plant=PLANT, **options):
    mega.world = block
    file = board_file(mega.port, width=1, rate="10 Hz", limit="70 degC", pid=GAINS, **options)
    return Bench(file.replace(plant=plant), host=mega)


@pytest.mark.parametrize(
    ("onset", "strength", "output", "value"),
    [(0, 0.0, "heater", 0.8), (0, 0.4, "setpoint", "65 degC"), (6, 0.6, "setpoint", "50 degC")],
)
def test_the_firmware_switches_off(mega, onset, strength, output, value):
    block = Block(onset, strength)
    with pytest.raises(DeviceError, match="does not follow the heat"), bench_for(mega, block) as bench:
        bench.write(output, value)
        bench.env.run(until=30)
    assert block.highest < 80


@pytest.mark.slow
def test_the_firmware_allows_for_the_air(mega):
    block = Block()
    with bench_for(mega, block) as bench:
        for name, value in (("setpoint", "65 degC"), ("pump", 1), ("valve", 1)):
            bench.write(name, value)
        bench.env.run(until=22)
        assert 25 + block.rise == pytest.approx(65, abs=1)


def test_with_no_plant_the_firmware_still_counts_the_heat(mega):
    block = Block(0, 0.0)
    with pytest.raises(DeviceError, match="stuck"), bench_for(mega, block, None, stall_time="1 s") as bench:
        bench.write("heater", 0.8)
        bench.env.run(until=5)
    assert block.highest < 35


def test_with_no_plant_the_firmware_counts_the_heat_across_pauses(mega):
    block = Block(0, 0.0)
    with pytest.raises(DeviceError, match="stuck"), bench_for(mega, block, None, stall_time="1 s") as bench:
        for _ in range(5):
            for duty, seconds in ((1, 0.6), (0, 0.2)):
                bench.write("heater", duty)
                bench.env.run(until=bench.env.now + seconds)
    assert block.highest < 35


@pytest.mark.slow
def test_the_firmware_is_taught_the_plant_that_the_host_learns(mega):
    block = Block(onset=13, strength=0.5)

    def heat(bench):
        bench.write("setpoint", "60 degC")
        yield bench.env.timeout(11)

    with pytest.raises(DeviceError, match="does not follow the heat"), bench_for(mega, block, None) as bench:
        drive(bench, heat(bench))  # under the interlock, though no channel carries the duty
        bench.write("setpoint", "60 degC")
        bench.env.run(until=30)
    assert mega.now() > 13 and block.highest < 80


def test_the_emulator_switches_off():
    loose = {"kind": "detached-thermometer", "strength": "40 %"}
    scenario = load_scenario("gas-steps").changed(rate="1 Hz", faults=[loose], link_faults={})
    with pytest.raises(DeviceError, match="does not follow the heat"), open_device("twin", scenario) as bench:
        bench.write("setpoint", "65 degC")
        bench.env.run(until=60)


def test_junk_does_not_feed_the_emulators_watchdog():
    cable = ramp_cable()
    start = wire.START.pack(7, 10_000, 1, 10, 0, 10_000, 100, 0.2, 20, 1.5)
    commands = wire.HEADER.pack(b"S", 1) + start, wire.HEADER.pack(b"W", 2) + wire.SET.pack(7, 2, 5000)
    with EmulatorServer(cable, math.inf, tcp=0) as server:
        with socket.create_connection(("127.0.0.1", int(server.port.rpartition(":")[2]))) as host:
            host.sendall(b"".join(map(wire.frame, commands)))
            deadline = time.monotonic() + 10
            while not cable.emulator.fault and time.monotonic() < deadline:
                host.sendall(b"noise\xc0")
                time.sleep(0.05)
        assert cable.emulator.fault == wire.Fault.HOST_SILENT
    assert time.monotonic() < deadline
