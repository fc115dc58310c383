"""However `enose run` is stopped, the outputs end up off and the samples on disk. These run in real time."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from enose.controllers.device import DeviceError
from enose.controllers.drivers.wire import Fault
from enose.recordings.journal import load_journal
from enose.recordings.signals import Stopped
from enose.twin.emulator import EmulatorServer

from .rigs import bench_on, board_file, needs_posix, ramp_cable

pytestmark = needs_posix
SCENARIO = """
rig: {sensors: [TGS2600]}
samples: {first: {}, second: {}}
order: cycled
protocol:
  - {name: warm, duration: %s, set: {heater: 0.5, pump: 1}}
"""
# Ctrl-C and a hang-up reach only a process whose controlling terminal this is.
COMMAND = """
import fcntl, signal, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
for number in signal.SIGINT, signal.SIGHUP:
    signal.signal(number, signal.SIG_DFL)
from enose.cli.main import main
try:
    main()
finally:
    assert "torch" not in sys.modules
"""


class Session:
    """`enose run` on a terminal, driving an emulator in this process."""

    def __init__(self, folder, duration="10 min"):
        self.cable, self.screen = ramp_cable(), b""
        self.server = EmulatorServer(self.cable).__enter__()
        (folder / "rig.yaml").write_text(board_file(self.server.port).to_yaml())
        (folder / "scenario.yaml").write_text(SCENARIO % duration)
        self.terminal, theirs = os.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-c", COMMAND, "run", "scenario.yaml", "--device", "rig.yaml"],
            **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
            cwd=folder,
            env=os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"},
            start_new_session=True,
        )
        os.close(theirs)

    @property
    def settings(self):
        return self.cable.emulator.device.settings

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, self.screen.decode(errors="replace")
            if select.select([self.terminal] if self.terminal else [], [], [], 0.01)[0]:
                with suppress(OSError):
                    self.screen += os.read(self.terminal, 65536)

    def hang_up(self):
        if self.terminal:
            os.close(self.terminal)
        self.terminal = None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self.hang_up()
        self.server.__exit__()


def mash_ctrl_c(session):
    for _ in range(30):
        with suppress(OSError):
            os.write(session.terminal, b"\x03")
        time.sleep(0.002)


@pytest.mark.parametrize("stop", [mash_ctrl_c, lambda session: session.process.terminate(), Session.hang_up])
def test_the_host_switches_off(stop, tmp_path):
    with Session(tmp_path) as session:
        session.until(lambda: session.settings["pump"])
        assert session.settings["heater"] == 0.5
        stop(session)
        session.until(lambda: session.process.poll() is not None)
        assert not any(session.settings.values())
        assert session.cable.emulator.fault == Fault.NONE  # so it was the host's doing
        assert b"Traceback" not in session.screen


@pytest.mark.slow
def test_after_sigkill_the_board_switches_off_and_the_samples_are_there(tmp_path):
    with Session(tmp_path, "2.5 s") as session:
        emulator = session.cable.emulator
        session.until(lambda: len(emulator.device.loaded) == 2)
        began = emulator.elapsed
        session.until(lambda: emulator.elapsed > began + 1.7e6)
        session.process.kill()
        killed = emulator.elapsed
        session.until(lambda: emulator.fault)
        assert emulator.elapsed - killed < 2e6
        assert not any(session.settings.values())
    dataset = load_journal(tmp_path / "runs.nc")
    assert list(dataset["label"]) == ["first", "second"]
    assert dataset["samples"][0] >= 250
    assert dataset["samples"][1] >= ((killed - began) / 1e6 - 1) * 100
    assert all(text in session.screen.decode(errors="replace") for text in ("run 1/2: first, warm", "25.0 °C", "█"))


def test_an_exception_switches_off_even_without_a_runner_or_a_with_block():
    cable = ramp_cable()
    bench = bench_on(cable)

    def controller():
        bench.write("heater", 1)
        yield bench.env.timeout(1)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        bench.env.run(bench.env.process(controller()))
    assert not any(cable.emulator.device.settings.values())
    bench.close()


def test_a_signal_waits_until_everything_is_off():
    cable = ramp_cable()
    with pytest.raises(Stopped, match="SIGTERM"), bench_on(cable) as bench:
        bench.write("pump", 1)
        cable.write = lambda data, write=cable.write: (signal.raise_signal(signal.SIGTERM), write(data))
    assert not any(cable.emulator.device.settings.values())
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_an_output_that_stays_on_is_reported_and_the_others_still_go_off():
    cable = ramp_cable()
    with pytest.raises(DeviceError, match=r"safe state of heater \(.*by hand"), bench_on(cable) as bench:
        bench.write("heater", 0.5)
        bench.write("pump", 1)
        rig = cable.emulator.device
        rig.apply = lambda name, value: name == "heater" or rig.settings.update({name: value})
    assert rig.settings["pump"] == 0


def test_enter_confirms_a_manual_step_and_no_terminal_is_an_error():
    code = "from enose.controllers.prompt import *; ask_on_terminal('drip'); print('loaded'); ask_on_terminal('drip')"
    result = subprocess.run([sys.executable, "-c", code], input="\n", capture_output=True, text=True)
    assert result.stdout == "loaded\n"
    assert "`operator=None`" in result.stderr
