"""Stand-ins whose every sample is known, so that a wrong one shows."""

import math
import sys

import numpy as np
import pytest
import simpy

from enose.controllers.bench import Bench
from enose.controllers.contract import check_device
from enose.controllers.device import Actuator, Device, Reading
from enose.controllers.device_file import DeviceFile
from enose.controllers.drivers import Host
from enose.physics.errors import unknown_name
from enose.recordings import Channel
from enose.twin.emulator import Cable, EmulatedHost, Emulator
from enose.twin.link_faults import LinkFaults

needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a pty and POSIX signals")
BOARD_OUTPUTS = {"heater": "heater", "setpoint": "setpoint", "pump": "pump", "valve": "valve1", "vent": "valve2"}


def ramp(channel, indices):
    return (7 * np.asarray(indices) + 100 * channel) % 1021 + 1.0


class Ramps(Device):
    origin = "synthetic"

    def __init__(self, rate=100.0, width=3):
        self.env, self.rate, self.loaded = simpy.Environment(), rate, []
        self.channels = {f"s{k}": Channel(f"s{k}", "count") for k in range(width)}
        self.channels["evaporator"] = Channel("evaporator", "degC", "ambient")
        self.channels["heater duty"] = Channel("heater duty", "", "ambient")
        self.actuators = {name: Actuator(name, is_switch=name in ("valve", "vent")) for name in BOARD_OUTPUTS}
        self.actuators["setpoint"] = Actuator("setpoint", "degC", high=120)
        self.settings = dict.fromkeys(self.actuators, 0.0)

    def read(self, channel):
        if channel not in self.channels:
            raise unknown_name("channel", channel, self.channels)
        index = math.floor(self.env.now * self.rate + 1e-9)
        return Reading(index / self.rate, self.samples([channel], range(index, index + 1))[0, 0])

    def samples(self, channels, indices):
        index = np.arange(indices.start, indices.stop)
        levels = {"evaporator": 25.0, "heater duty": self.settings["heater"]}
        return np.array(
            [index * 0 + levels[name] if name in levels else ramp(int(name[1:]), index) for name in channels]
        )

    def release(self, before):
        pass

    def apply(self, actuator, value):
        self.settings[actuator] = value

    def setting(self, actuator):
        return self.settings[actuator]

    def present(self, sample):
        self.loaded.append(sample)
        return self.env.timeout(0)


def device_file(instrument, channels, actuators=None, rate="100 Hz"):
    data = {"rate": rate, "instruments": {"box": instrument}, "channels": channels, "actuators": actuators}
    return DeviceFile.parse(data)


def board_file(port="emulator", width=3, rate="100 Hz", **options):
    channels = {f"s{k}": {"input": f"A{k}", "unit": "count"} for k in range(width)} | {"evaporator": "thermometer"}
    return device_file({"driver": "enose", "port": port, **options}, channels, BOARD_OUTPUTS, rate)


def ramp_cable(seed=0, width=3, **faults):
    emulator = Emulator(lambda rate, bits: Ramps(rate, width), 100.0, is_lockstep=True)
    return Cable(emulator, LinkFaults.parse(faults), seed)


def bench_on(cable, **options):
    return Bench(board_file(**options), host=EmulatedHost(cable))


def assert_contract(device, move=True):
    assert [check for check in check_device(device, move) if not check.passed] == []


class Script(Host):
    """A port that plays `(seconds, bytes)` on simulated time. `answer(request)` gives `(delay, bytes)` replies."""

    def __init__(self, chunks=(), answer=lambda request: ()):
        self.chunks, self.answer, self.time, self.written = sorted(chunks, key=lambda c: c[0]), answer, 0.0, b""

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds

    def open(self, port, baud):
        return self

    def read(self):
        data = b""
        while self.chunks and self.chunks[0][0] <= self.time:
            if (chunk := self.chunks.pop(0)[1]) is None:
                raise OSError("unplugged")
            data += chunk
        return data

    def write(self, data):
        self.written += data
        self.chunks += [(self.time + delay, reply) for delay, reply in self.answer(data)]
        self.chunks.sort(key=lambda chunk: chunk[0])

    def wait(self, seconds):
        self.time = max(min(self.time + seconds, self.chunks[0][0] if self.chunks else math.inf), self.time + 1e-6)

    def close(self):
        pass
