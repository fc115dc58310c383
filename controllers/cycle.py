"""One measurement as it unfolds: its phases, and the run they become."""

import math
from dataclasses import dataclass

import numpy as np

from enose.controllers.device import HEATER, SETPOINT, Device
from enose.controllers.sample import Sample
from enose.physics.errors import InputError
from enose.recordings.dataset import MONITOR_RATE, Channel, Layout, Run


@dataclass
class Mark:
    name: str
    start: float
    record: bool
    exposure: bool


class Cycle:
    """What a controller is handed for each sample. It marks phases here, and those it records become the run."""

    def __init__(self, device: Device, sample: Sample) -> None:
        self.device, self.sample = device, sample
        self.start = device.env.now
        self.marks: list[Mark] = []
        self._settings = {name: device.setting(name) for name in device.actuators}
        device.writes.clear()

    def phase(self, name: str, record: bool = True, exposure: bool = False) -> None:
        """Begin a phase, which lasts until the next. The run spans the first recorded phase to the last."""
        repeats = sum(mark.name.split(" #")[0] == name for mark in self.marks)
        self.marks.append(Mark(f"{name} #{repeats + 1}" if repeats else name, self.device.env.now, record, exposure))

    def to_run(self) -> Run:
        """Everything up to now."""
        device, now = self.device, self.device.env.now
        marks = self.marks or [Mark("measure", self.start, True, False)]
        spans = list(zip(marks, [mark.start for mark in marks[1:]] + [now], strict=True))
        recorded = [(mark.start, end) for mark, end in spans if mark.record]
        indices = (
            range(device.first_sample(recorded[0][0]), device.first_sample(recorded[-1][1])) if recorded else range(0)
        )
        if not indices:
            raise InputError(f"no sample was recorded at {device.rate:g} Hz; record a longer phase or raise the rate")
        zero = indices.start / device.rate
        exposed = [(mark.start - zero, end - zero) for mark, end in spans if mark.exposure]
        return Run(
            signal=device.samples([channel.name for channel in _signals(device)], indices),
            label=self.sample.label,
            start=zero,
            exposure=(exposed[0][0], exposed[-1][1]) if exposed else (np.nan, np.nan),
            phases={mark.name: (mark.start - zero, end - zero) for mark, end in spans},
            monitor=self._monitor(marks[0].start, now),
        )

    def _monitor(self, start: float, end: float) -> np.ndarray:
        device = self.device
        ticks = start + np.arange(max(math.ceil((end - start) * MONITOR_RATE - 1e-6), 1)) / MONITOR_RATE
        names = [channel.name for channel in device.channels.values() if channel.role == "ambient"]
        monitor = np.empty((len(names) + len(device.actuators), len(ticks)), np.float32)
        indices = range(device.first_sample(start), device.first_sample(end), max(int(device.rate / MONITOR_RATE), 1))
        nearest = np.rint((ticks * device.rate - indices.start) / indices.step).astype(int).clip(0, len(indices) - 1)
        monitor[: len(names)] = device.samples(names, indices)[:, nearest]
        changes = {name: [(-math.inf, value)] for name, value in self._settings.items()}
        for time, name, value in device.writes:
            changes[name].append((time, value))
            if name == HEATER and SETPOINT in changes:
                changes[SETPOINT].append((time, 0.0))
        for row, history in zip(monitor[len(names) :], changes.values(), strict=True):
            times, values = np.array(history).T
            row[:] = values[np.searchsorted(times, ticks + 1e-6, "right") - 1]
        return monitor


def layout_of(device: Device, **attrs: str | int | float) -> Layout:
    """Sensors and inputs are recorded at the device's rate; ambient channels and settings at 1 Hz."""
    monitors = [channel for channel in device.channels.values() if channel.role == "ambient"]
    monitors += [Channel(actuator.name, actuator.unit, "ambient") for actuator in device.actuators.values()]
    return Layout(_signals(device), device.rate, device.origin, monitors, attrs=attrs)


def _signals(device: Device) -> list[Channel]:
    return [channel for channel in device.channels.values() if channel.role != "ambient"]
