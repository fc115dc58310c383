"""Deployed models on an emulated ATmega2560, with the twin's synthetic voltages on its pins."""
# ruff: noqa: TID252

import ctypes
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from enose.classifiers import create, deploy
from enose.classifiers.deployment.vectors import python_answers, tolerances
from enose.recordings import sensors
from enose.scenarios import load_scenario, simulate

from ..classifiers.deployed import python_statuses, with_faults

pytest.importorskip("tty", reason="needs a pty")
from ..hardware.mega import SKETCH, Mega, build

pytestmark = [
    pytest.mark.filterwarnings("ignore::enose.classifiers.NoAnswerWarning"),
    pytest.mark.skipif(not shutil.which("avr-gcc"), reason="needs the AVR tools: run .ci/firmware-tools"),
]
START, SAMPLE, THINK = 1, 2, 3
RAM_START, RAM_END, PAINT = 0x200, 0x2200, 0xA5


def build_with_model(folder, sketch):
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["avr-gcc", "-mmcu=atmega2560", "-Os", *strict, "-c", "enose_model.c"], cwd=folder, check=True)
    build(folder, sketch, "enose_model.o")
    return Mega(folder, folder / "enose.hex")


class BesideFirmware:
    """The board takes a sample whenever the pins have been set, so no emulated time passes between samples."""

    def __init__(self, model, folder):
        deploy(model, folder)
        shutil.copy(SKETCH, folder)
        self.board = build_with_model(folder, shutil.copy(Path(__file__).with_name("beside_firmware.ino"), folder))
        names = ("task", "boots", "readings", "answer", "longestSample", "longestThought", "_end")
        self._addresses = {name: self.board.address(name) for name in names}
        self._start = ctypes.addressof(self.board.memory.contents)
        sizes = subprocess.run(["avr-size", folder / "enose.elf"], capture_output=True, text=True).stdout.split()
        self.flash, self.thinking = int(sizes[6]) + int(sizes[7]), 0.0
        ctypes.memset(self._start + self._addresses["_end"], PAINT, RAM_END - self._addresses["_end"])
        self.board.sleep(0.01)

    def read(self, name, dtype, count=1, offset=0):
        size = np.dtype(dtype).itemsize * count
        return np.frombuffer(ctypes.string_at(self._start + self._addresses[name] + offset, size), dtype)

    def ram(self):
        """Bytes of variables, and of the deepest stack so far."""
        free = self.read("_end", "u1", RAM_END - self._addresses["_end"])
        return self._addresses["_end"] - RAM_START, len(free) - int((free != PAINT).argmax())

    def take(self, volts):
        """The (channel, sample) readings that the board made of these. Its answer is then in its memory."""
        self._do(START)
        readings = []
        for sample in volts.T:
            self.board.set_volts(sample.tolist())
            self._do(SAMPLE)
            readings.append(self.read("readings", "<f4", len(sample)))
        began = self.board.now()
        self._do(THINK)
        self.thinking = max(self.thinking, self.board.now() - began)
        return np.transpose(readings)

    def _do(self, task):
        self.board.memory[self._addresses["task"]] = task
        while self.board.memory[self._addresses["task"]]:
            self.board.advance()

    def report(self, figure, kind):
        variables, stack = self.ram()
        figure(f"{kind}: flash with the firmware, bytes", self.flash, "64000")
        figure(f"{kind}: RAM with the firmware, bytes", f"{variables} and {stack} of stack", "4000")
        sample, thought = (self.read(name, "<u4")[0] / 1000 for name in ("longestSample", "longestThought"))
        figure(f"{kind}: longest sample, thought and answer, ms", f"{sample}, {thought}, {1000 * self.thinking:.0f}")
        assert self.flash <= 64_000
        assert variables + stack <= 4000
        assert self.read("boots", "<u2")[0] == 1, "the watchdog reset the board"
        self.board.close()


def liquor(repeats, seed):
    """Ten sensors on a 10-bit converter, read every 12 s, so that a thousand runs take minutes."""
    scenario = load_scenario("liquor").changed(rate="1 Hz", repeats=repeats, rig={"adc": {"bits": 10}})
    return simulate(scenario.replace(rig=scenario.rig.reading_in("V")), seed=seed, jobs=1).isel(time=slice(0, None, 12))


def new_volts(repeats):
    """A fifth of the runs have a planted fault."""
    volts = sensors(liquor(repeats, 1))["signal"].values
    volts[::5] = with_faults(volts[::5], 0, has_gaps=False)
    return volts


def test_classes_agree_with_python(figure, tmp_path):
    model = create("compact").fit(liquor(30, 0))
    nose, read, found = BesideFirmware(model, tmp_path), [], []
    text_size = int(re.search(r"ENOSE_TEXT_SIZE (\d+)", (tmp_path / "enose_model.h").read_text())[1])
    for volts in new_volts(150):
        read.append(nose.take(volts))
        label = nose.read("answer", f"S{text_size}", offset=6)[0].partition(b"\0")[0].decode()
        found.append((nose.read("answer", "<i2")[0], label, nose.read("answer", "<f4", offset=6 + text_size)[0]))
    read, (statuses, labels, confidences) = np.array(read), zip(*found, strict=True)
    agrees = (model.predict(read) == labels) & np.equal(python_statuses(model, read), statuses)
    gaps = np.abs(confidences - model.predict_proba(read).max(axis=1))
    figure("classes: the same label and status", f"{agrees.sum()} of {len(agrees)}", "99.9 %")
    figure("classes: without an answer; largest gap in confidence", f"{np.isnan(gaps).sum()}; {np.nanmax(gaps):.2g}")
    nose.report(figure, "classes")
    assert agrees.mean() >= 0.999


def test_amounts_agree_with_python(figure, tmp_path):
    model = create("compact", target="ethanol").fit(liquor(10, 0))
    nose, read, found = BesideFirmware(model, tmp_path), [], []
    for volts in new_volts(30):
        read.append(nose.take(volts))
        found.append(nose.read("answer", "<f4", 3, offset=4))
    expected = python_answers(model, np.array(read))
    agrees = np.isclose(found, expected, atol=tolerances(model)[0] / 10, equal_nan=True).all(axis=1)
    figure("amounts: within 0.1 % of the range", f"{agrees.sum()} of {len(agrees)}", "99.9 %")
    nose.report(figure, "amounts")
    assert agrees.mean() >= 0.999


def test_the_largest_model_of_ten_sensors_fits(figure, tmp_path):
    """Fifty classes of noise fill the forest and the linear part."""
    runs = np.random.default_rng(0).uniform(1, 4, (200, 10, 40))
    nose = BesideFirmware(create("compact").fit(runs, np.char.mod("class %d", np.arange(200) % 50)), tmp_path)
    nose.take(runs[0])
    assert nose.read("answer", "S7", offset=6)[0] == b"class 0"
    nose.report(figure, "fifty classes")


@pytest.mark.parametrize(("unit", "target"), [("V", None), ("ohm", None), ("V", "ethanol")])
def test_the_example_sketch_at_100_hz(unit, target, figure, tmp_path):
    """The sketch keeps its own time, while a run of the twin plays on its pins."""
    short = load_scenario(Path(__file__).parents[1] / "hardware" / "short.yaml").changed(variation={"scatter": "100 %"})
    training = simulate(short.replace(rig=short.rig.reading_in(unit), repeats=8), jobs=1)
    model = create("compact", **{"target": target} if target else {}).fit(training)
    sketch = deploy(model, tmp_path).files[2]
    loads = (sensor.load_resistor for sensor in short.rig.sensors)
    sketch.write_text(re.sub(r"(?<=\d, )NAN", lambda _: str(next(loads)), sketch.read_text()))
    board = build_with_model(tmp_path, sketch)
    board.sleep(0.01)

    def answer(volts):
        began, printed = board.now(), b""
        board.world = lambda _: board.set_volts(volts[:, min(int(100 * (board.now() - began)), 1099)].tolist())
        board.send(b"s")
        while printed.count(b"\n") < 3:
            printed += board.advance()
        assert board.now() - began < 11 + 1, "it fell behind"
        return printed.decode().splitlines()[-1]

    new = simulate(short.replace(rig=short.rig.reading_in("V")), seed=1, jobs=1)
    volts = sensors(new)["signal"].values
    for run, label in zip(volts, new["label"].values, strict=True):
        figure(f"the sketch in {unit}, on a run of {label}", printed := answer(run))
        if target:
            assert float(printed.split()[1]) == pytest.approx(model.predict(run[None])[0], rel=0.05, abs=1)
        else:
            assert printed.startswith(f"{label}, confidence")
    volts[0, 3, 500:] = 0
    assert answer(volts[0]).startswith("no answer: TGS880 has a broken wire")
    board.close()
