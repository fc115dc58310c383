"""Outputs go off when the host is really killed or stopped. tests/benchmarks/test_guardian.py times it."""

import os
import signal
import sys
from pathlib import Path

import pytest

from enose.controllers import guardian
from enose.controllers.bench import Bench
from enose.controllers.device import DeviceError
from enose.controllers.device_file import DeviceFile
from enose.controllers.drivers import Host
from enose.recordings.signals import Stopped

from .hosts import duties, firmata_and_oven, host, in_real_time, until
from .rigs import needs_posix

# Another package's driver, which opens no link. Its port is a folder, in which each file is an output or a fault.
RELAYS = """
import os, time
from pathlib import Path
import numpy as np
from enose.controllers.device import Actuator
from enose.controllers.drivers import Input, Instrument, InstrumentSpec, Readings

class Relays(Instrument):
    period = 0.1
    def __init__(self, folder):
        self.folder = Path(folder)
        print("a driver may print")
        (self.folder / "pid").write_text(str(os.getpid()))
    def poll(self):
        if (self.folder / "hang").exists():
            (self.folder / "hanging").touch()
            time.sleep(600)
        return Readings(np.ones((1, 1)))
    def wait(self, seconds, until):
        time.sleep(seconds)
    def write(self, output, value):
        if value == 0.5:
            raise KeyError("a bug")
        if (self.folder / "glitch").exists():
            (self.folder / "glitch").unlink()
            self.folder = self.folder / "gone"
        if (self.folder / "signal").exists():
            (self.folder / "signal").unlink()
            os.kill(int(os.environ["HOST_PID"]), 15)
            time.sleep(0.2)
        (self.folder / "new").write_text(str(value))
        (self.folder / "new").replace(self.folder / output)
    def setting(self, output):
        return float((self.folder / output).read_text())
    def close(self):
        pass

class RelaysSpec(InstrumentSpec):
    def input(self, name):
        return Input("V")
    def output(self, name):
        return Actuator(name, high=2, safe=2)
    def connect(self, wiring, host):
        return Relays(self.port)
"""


@pytest.fixture
def relays(tmp_path, monkeypatch):
    """Makes a device file with one instrument of that driver for each name."""
    (tmp_path / "relays.py").write_text(RELAYS)
    (tmp_path / "relays-1.dist-info").mkdir()
    (tmp_path / "relays-1.dist-info" / "METADATA").write_text("Name: relays\nVersion: 1\n")
    (tmp_path / "relays-1.dist-info" / "entry_points.txt").write_text("[enose.drivers]\nrelays = relays:RelaysSpec\n")
    monkeypatch.syspath_prepend(tmp_path)

    def make(*names):
        for name in names:
            (tmp_path / name).mkdir()
        return DeviceFile.parse(
            {
                "rate": "10 Hz",
                "instruments": {name: {"driver": "relays", "port": str(tmp_path / name)} for name in names},
                "channels": {name: {"instrument": name, "input": "volts"} for name in names},
                "actuators": {name: {"instrument": name, "output": "out"} for name in names},
            }
        )

    yield make
    sys.modules.pop("relays", None)


def is_safe(folder):
    return float((folder / "out").read_text()) == 2


def driver_process(folder):
    return int((folder / "pid").read_text())


@needs_posix
def test_firmata_and_modbus_go_off_when_the_process_group_is_killed_and_a_child_lives_on(firmata, tmp_path):
    from .ovens import RTU, RUN, controller, serial_line

    fork = "if not os.fork(): os.setsid(); os.close(2); sys.stdin.read(); os._exit(0)"
    with controller(RTU) as oven, serial_line(oven.address) as line, in_real_time(firmata):
        file = firmata_and_oven(firmata.port, line.port)
        with host(file, tmp_path, fork) as process:
            assert (duties(firmata), oven.bits[RUN]) == ([1, 1, 1], True)
            os.killpg(process.pid, signal.SIGKILL)
            Host().open(firmata.port, 57600).close()  # as a new run would, at once
            assert (duties(firmata), oven.bits[RUN]) == ([0, 0, 0], False)
            assert "left outputs on; its guardian switched board, oven off" in process.stderr.read()


@needs_posix
def test_a_stopped_host_finds_the_rig_off_and_cannot_go_on(relays, tmp_path):
    with host(relays("a"), tmp_path) as process:
        process.send_signal(signal.SIGSTOP)
        until(lambda: is_safe(tmp_path / "a"))
        process.send_signal(signal.SIGCONT)
        assert "DeviceError: a: the rig was left unattended for 1.5 s" in process.stderr.read()


@pytest.mark.slow
@needs_posix
def test_a_stuck_instrument_holds_up_no_other_and_a_dead_connection_is_made_anew(relays, tmp_path):
    with host(relays("stuck", "sound", "dropped"), tmp_path) as process:
        (tmp_path / "dropped" / "glitch").touch()
        (tmp_path / "stuck" / "hang").touch()
        until((tmp_path / "stuck" / "hanging").exists)
        os.kill(driver_process(tmp_path / "sound"), signal.SIGTERM)  # as a shutdown would
        process.kill()
        until(lambda: is_safe(tmp_path / "sound") and is_safe(tmp_path / "dropped"), seconds=5)
        assert "could not confirm that stuck went off" in process.stderr.read()


@pytest.mark.parametrize("cause", ["the guardian process ended", "a driver hung"])
def test_the_host_switches_off_when_the_guardian_is_lost(cause, relays, tmp_path, monkeypatch):
    with Bench(relays("a")) as bench:
        bench.write("a", 1)
        if cause == "a driver hung":
            monkeypatch.setattr(guardian, "_LONGEST_CALL", 1)
            (tmp_path / "a" / "hang").touch()
        else:
            os.kill(driver_process(tmp_path / "a"), getattr(signal, "SIGKILL", signal.SIGTERM))
        with pytest.raises(DeviceError, match=f"^a: {cause}"):
            bench.env.run(until=60)
        assert is_safe(tmp_path / "a")


@needs_posix
def test_errors_and_interruptions_reach_the_caller_and_a_clean_end_leaves_nothing(relays, tmp_path, monkeypatch):
    monkeypatch.setenv("HOST_PID", str(os.getpid()))
    file = relays("a")
    with Bench(file) as bench:
        with pytest.raises(KeyError, match="a bug"):
            bench.write("a", 0.5)
        (tmp_path / "a" / "signal").touch()
        with pytest.raises(Stopped):
            bench.write("a", 1)
            bench.env.run(until=60)
        assert bench.setting("a") in (1, 2)  # and not the reply to the interrupted write
    assert is_safe(tmp_path / "a")
    until(lambda: has_ended(driver_process(tmp_path / "a")))

    with Bench(file, hands_off=True):
        assert driver_process(tmp_path / "a") == os.getpid()


def has_ended(pid):
    try:
        os.kill(pid, 0)
        return sys.platform == "linux" and ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return True
