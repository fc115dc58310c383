import numpy as np
import pytest

from enose.controllers.bench import Bench
from enose.controllers.contract import check_device
from enose.controllers.device import DeviceError
from enose.controllers.device_file import DeviceFile
from enose.controllers.drivers import find_driver
from enose.physics.errors import InputError
from enose.twin.emulator import EmulatorServer

from .rigs import Ramps, Script, assert_contract, board_file, device_file, needs_posix, ramp_cable

BOARD, FIRMATA = {"driver": "enose", "port": "unused"}, {"driver": "firmata", "port": "unused"}
NAN = np.nan


@pytest.mark.parametrize(
    ("channel", "unit", "expected"),
    [
        ({}, "V", [0, 5 / 3, 10 / 3, 5]),
        ({"unit": "mV", "high": "4 V"}, "mV", [0, 5000 / 3, 10000 / 3, NAN]),
        ({"unit": "count"}, "count", [0, 341, 682, 1023]),
        ({"load_resistor": "10 kohm"}, "kohm", [NAN, 20, 5, NAN]),
        ({"load_resistor": "10 kΩ", "supply": "10 V", "unit": "ohm"}, "ohm", [NAN, 5e4, 2e4, NAN]),
        ({"load_resistor": "10 kohm", "unit": "uS"}, "uS", [NAN, 50, 200, NAN]),
        ({"load_resistor": "5 kohm", "thermistor": {"beta": "3950 K"}}, "degC", [NAN, 25, 59.8441, NAN]),
        ({"scale": 100, "offset": -50, "unit": "degC"}, "degC", [-50, 350 / 3, 850 / 3, 450]),
    ],
)
def test_counts_become_the_channels_unit(channel, unit, expected):
    described, convert = device_file(BOARD, {"s": {"input": "A0", **channel}}).channel("s")
    assert described.unit == unit
    np.testing.assert_allclose(convert(np.array([0.0, 341, 682, 1023, 1024])), [*expected, NAN], rtol=1e-5)


@pytest.mark.parametrize(
    ("instrument", "channels", "actuators", "message"),
    [
        (FIRMATA, {"s": "A0"}, {"heater": "PWM5"}, "independent_cutout"),
        (FIRMATA, {"s": "A0"}, {"Heating block": "D5"}, "independent_cutout"),
        (FIRMATA, {"s": "A0"}, {"oven": {"output": "D5", "is_heater": True}}, "independent_cutout"),
        (FIRMATA | {"independent_cutout": "none"}, {"s": "A0"}, {"heater": "D5"}, "independent_cutout"),
        (FIRMATA, {"s": "A0"}, {"pump": "D13"}, "flashes"),
        (BOARD, {"s": "A0"}, {"heater": "pump"}, "cannot cut"),
        (BOARD, {"s": "A0"}, {"Heater": "heater"}, "write its name as heater"),
        (BOARD, {"s": "A0"}, {"heater": "setpoint"}, "other kind"),
        (BOARD, {"s": "A0"}, {"setpoint": {"output": "setpoint", "high": "200 degC"}}, "at most 100 degC"),
        (BOARD, {"s": "A0"}, {"a": "valve1", "b": "Valve1"}, "actuators.b: a is wired to the same place"),
        (BOARD, {"s": "A16"}, {}, "channels.s: there is no input"),
        (BOARD, {"evaporator": "A0"}, {}, "must be in degC"),
        (BOARD, {"s": {"input": "A0", "load_resistor": 10}}, {}, "needs a unit"),
        (BOARD, {"s": {"input": "A0", "unit": "kohm"}}, {}, "load_resistor"),
        (BOARD, {"s": {"input": "A0", "instrument": "bax"}}, {}, "did you mean box"),
        (BOARD | {"driver": "firmta"}, {"s": "A0"}, {}, "did you mean firmata"),
        (BOARD | {"port": "http://localhost"}, {"s": "A0"}, {}, "is not a port"),
        ({"driver": "lines", "port": "p", "columns": ["a"]}, {"s": "a"}, {}, "say what its numbers are"),
    ],
)
def test_mistakes_are_refused_before_a_port_opens(instrument, channels, actuators, message):
    with pytest.raises(InputError, match=message):
        device_file(instrument, channels, actuators)


def test_a_file_reads_back_as_it_was_written(tmp_path):
    file = board_file(limit="80 degC", pid={"gain": "30 %/K"})
    (tmp_path / "rig.yaml").write_text(file.to_yaml(), encoding="utf-8")
    assert DeviceFile.load(tmp_path / "rig.yaml") == file


@needs_posix
def test_a_missing_or_busy_port_says_so(tmp_path):
    with pytest.raises(DeviceError, match="No such file"):
        Bench(board_file(str(tmp_path / "ttyACM9")))
    with (
        EmulatorServer(ramp_cable(), speed=100) as server,
        Bench(board_file(server.port)),
        pytest.raises(DeviceError, match="another program is using it"),
    ):
        Bench(board_file(server.port))


PLUGIN = """
import numpy as np
from enose.controllers.drivers import Input, Instrument, InstrumentSpec, Readings

class Hygrometer(Instrument):
    period = 0.1
    def poll(self):
        return Readings(np.array([[float(byte)] for byte in data])) if (data := self.link.read()) else None

class HygrometerSpec(InstrumentSpec):
    def input(self, name):
        return Input("%")
    def connect(self, wiring, host):
        return Hygrometer(self, host)
"""


def test_a_driver_plugs_in_through_an_entry_point(tmp_path, monkeypatch):
    (tmp_path / "my_hygrometer.py").write_text(PLUGIN)
    (folder := tmp_path / "my_hygrometer-1.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: my-hygrometer\nVersion: 1\n")
    (folder / "entry_points.txt").write_text("[enose.drivers]\nhygrometer = my_hygrometer:HygrometerSpec\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert find_driver("hygrometer").__name__ == "HygrometerSpec"
    file = device_file({"driver": "hygrometer", "port": "script"}, {"humidity": "rh"}, rate="10 Hz")
    with Bench(file, host=Script((k / 10, b"*") for k in range(100))) as bench:
        assert_contract(bench)
        assert bench.read("humidity").value == 42


@pytest.mark.parametrize(
    ("method", "broken", "failing"),
    [
        ("setting", lambda self, name: 0.0, "writes are read back"),
        ("make_safe", lambda self: None, "make_safe switches all off"),
        ("checked", lambda self, name, value: float(str(value).split()[0]), "bad requests are refused"),
        ("read", lambda self, name: (self.env.now + 1, 0.0), "read gives the newest sample"),
        ("samples", lambda self, names, at: np.full((len(names), len(at)), NAN), "clock and samples advance"),
        ("samples", lambda self, names, at: np.full((len(names), len(at)), self.env.now), "the past stays as it was"),
    ],
)
def test_the_contract_catches_a_broken_device(method, broken, failing):
    checks = check_device(type("Broken", (Ramps,), {method: broken})(), move=True)
    assert failing in [check.name for check in checks if not check.passed]


def test_the_contract_moves_nothing_unless_asked():
    assert_contract(type("Fragile", (Ramps,), {"apply": None})(), move=False)
