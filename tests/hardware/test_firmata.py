"""The Firmata driver against the unmodified StandardFirmata under simavr."""

import numpy as np
import pytest

from enose.controllers.bench import Bench
from enose.controllers.device import DeviceError

from .rigs import assert_contract, device_file

OUTPUTS = {"heater": "PWM5", "pump": "PWM6", "valve": "D22", "vent": "D23"}


def test_it_passes_the_contract_and_damage_gives_gaps(firmata):
    volts = np.linspace(0.3, 4.7, 10)
    firmata.set_volts(volts)
    instrument = {"driver": "firmata", "port": firmata.port, "independent_cutout": "thermal fuse"}
    file = device_file(instrument, {f"s{k}": f"A{k}" for k in reversed(range(10))}, OUTPUTS, "50 Hz")
    with Bench(file, host=firmata) as bench:
        assert_contract(bench)
        assert bench.lost == bench.rejected == {"box": 0}

        link, draw = bench._stations["box"].instrument.link, np.random.default_rng(0)
        read, first = link.read, round(bench.env.now * 50)
        link.read = lambda: bytes(byte for byte in read() if draw.random() > 0.01)
        bench.env.run(until=bench.env.now + 1.5)
        link.read = read
        block = bench.samples([f"s{k}" for k in range(10)], range(first, first + 70))
        assert np.nanmax(np.abs(block - volts[:, None])) < 0.01
        assert 5 < np.isnan(block[0]).sum() < 40
        assert bench.rejected["box"] > 5

        for name, value in (("heater", 0.4), ("pump", 1), ("valve", 1), ("vent", 1), ("valve", 0)):
            bench.write(name, value)
        assert [firmata.duty(pin) for pin in (5, 6, 22, 23)] == pytest.approx([0.4, 1, 0, 1], abs=0.005)
    assert [firmata.duty(pin) for pin in (5, 6, 22, 23)] == [0, 0, 0, 0]


def test_a_restart_is_noticed(firmata):
    file = device_file({"driver": "firmata", "port": firmata.port}, {"s": "A0"}, rate="10 Hz")
    with Bench(file, host=firmata) as bench, pytest.raises(DeviceError, match="restarted"):
        firmata.reset()
        bench.env.run(until=10)
