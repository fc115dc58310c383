"""Following a cycle as it runs: all that it measures into the journal, and its state to whoever is watching."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np
import simpy

from enose.controllers import Controller, Cycle, Device, layout_of
from enose.controllers.cycle import Mark, recorded_samples
from enose.controllers.device import EVAPORATOR
from enose.controllers.monitor import Monitor
from enose.controllers.protocol import Process, Protocol
from enose.controllers.runner import KEPT_SECONDS, started
from enose.physics.errors import InputError, RunError
from enose.recordings import Run
from enose.recordings.journal import Journal
from enose.recordings.signals import shielded
from enose.scenarios.bench.checks import lost_samples

TICK = 0.5
LOADING = "load"
"""The phase in which the rig waits for its sample."""


class Status(NamedTuple):
    run: int
    """From 0."""
    label: str
    phase: str
    seconds: float
    """In this phase."""
    temperature: float
    values: dict[str, float]
    """The newest sample of each recorded channel."""


class Recorder:
    """`control` is the controller, followed. Call `finish` with each run that it makes, and `stop` if it fails."""

    def __init__(
        self, device: Device, journal: Journal, controller: Controller | Protocol, watch: Callable[[Status], None]
    ) -> None:
        self._device, self._journal, self._watch = device, journal, watch
        self._controller = controller.control if isinstance(controller, Protocol) else controller
        self._always_marks = isinstance(controller, Protocol)
        channels = layout_of(device).channels
        self._names = [channel.name for channel in channels]
        self._sensor_rows = [row for row, channel in enumerate(channels) if channel.role == "sensor"]
        journal.disk.writes_behind = not device.is_repeatable  # a run that can be made again needs no saving half-way
        self._is_live = device.origin == "measured" and not device.is_repeatable
        self._clock_zero = time.time() - device.env.now
        # What the campaign had run before this device's clock began, the break included on a real rig.
        self._offset = journal.ends_at
        if self._is_live and journal.has_samples:
            self._offset = max(self._offset, self._clock_zero - journal.header["campaign"]["began"])
        self._cycle: Cycle | None = None
        self._written: range | None = None
        """The samples of the current run that are in the journal."""

    def control(self, device: Device, cycle: Cycle) -> Process:
        self._cycle, self._written = cycle, None
        device.follow(cycle)
        if device.is_repeatable:
            yield from started(self._controller, device, cycle)
        else:
            process = device.env.process(started(self._controller, device, cycle))
            while True:
                yield simpy.AnyOf(device.env, [process, device.env.timeout(TICK)])
                saved = self._save(cycle)
                if not process.is_alive:
                    break
                self._watch(self._status(cycle, saved))
            yield process
        self._cycle = None

    def finish(self, run: Run) -> Run:
        """Returns the run as it is stored."""
        written = self._written or range(0)
        is_same = written.start == round(run.start * self._device.rate) and len(written) <= run.signal.shape[1]
        kept = len(written) if is_same else 0
        if not self._device.is_repeatable:
            run = replace(run, meta={**run.meta, "lost_samples": lost_samples(run, self._names)})
        run = self._on_campaign_clock(run)
        is_empty = all(np.isnan(run.signal[row]).all() for row in self._sensor_rows or range(len(run.signal)))
        with shielded():
            self._journal.outline(run, is_new=not kept)
            self._journal.extend(run.signal[:, kept:], run.monitor if is_empty and not kept else None)
            if is_empty:
                raise RunError(
                    f"no sensor gave a valid reading in run {self._journal.finished + 1} ({run.label}); "
                    "check the wiring, and the device file's format, units and limits"
                )
            self._journal.finish(run)
        return run

    def stop(self, error: BaseException) -> None:
        """Keep the last moments of the run that `error` cut off, and why it did. The rig is safe by now."""
        if self._cycle and self._device.is_real_time:
            with suppress(RunError):
                self._device.read(next(iter(self._device.channels)))  # brings its clock up to date
        with suppress(RunError, InputError):  # the error that stopped the run matters more
            if self._cycle and self._device.env.now > self._cycle.start:
                self._save(self._cycle)
        with suppress(RunError):
            self._journal.stop(str(error) or type(error).__name__)

    def _save(self, cycle: Cycle) -> np.ndarray | None:
        """Returns the samples that it added to the journal."""
        device, marks = self._device, cycle.marks
        self._journal.disk.check()
        if self._always_marks and not marks:
            self._save_wait(cycle)
            return None
        marks = marks or [Mark("measure", cycle.start, True, False)]
        span = recorded_samples(device, marks)
        if not span:  # until the recording begins, the phases before it stand for the run
            span = range(device.first_sample(marks[0].start), device.first_sample(device.env.now))
        return self._save_phases(cycle, marks, span)

    def _save_wait(self, cycle: Cycle) -> None:
        """The operator may be away for hours, so only the monitors are kept, and only while something is on."""
        device = self._device
        if any(value != device.actuators[name].safe for name, value in cycle.settings.items()):
            first = device.first_sample(cycle.start)
            self._save_phases(cycle, [Mark(LOADING, cycle.start, False, False)], range(first, first))
        device.release(device.env.now - KEPT_SECONDS)

    def _save_phases(self, cycle: Cycle, marks: list[Mark], span: range) -> np.ndarray:
        device, written = self._device, self._written
        run = cycle.outline(marks, span.start)
        ends = {"phase_end": run.phases[marks[-1].name][1]}
        if marks[-1].exposure:
            ends["exposure_end"] = run.exposure[1]
        with shielded():  # a signal must not come between the journal and our note of what is in it
            is_new = written is None or (written.start, self._first_mark) != (span.start, marks[0])
            if written is None or is_new:
                written = span[:0]
                self._first_mark: Mark = marks[0]
                self._monitor = Monitor(device, marks[0].start, cycle.settings)
                self._marks_seen = 0
            block = device.samples(self._names, span[len(written) :])
            if len(marks) != self._marks_seen:
                self._journal.outline(self._on_campaign_clock(run), is_new)
            self._journal.extend(block, self._monitor.take(), **ends)
            self._written, self._marks_seen = span, len(marks)
        return block

    def _on_campaign_clock(self, run: Run) -> Run:
        meta = dict(run.meta)
        if self._is_live:
            meta["date"] = np.datetime64(datetime.fromtimestamp(self._clock_zero + run.start), "s")
        return replace(run, start=run.start + self._offset, meta=meta)

    def _status(self, cycle: Cycle, saved: np.ndarray | None) -> Status:
        device, now = self._device, self._device.env.now
        newest = device.newest_sample()
        block = saved if saved is not None and saved.size else device.samples(self._names, range(newest, newest + 1))
        values = dict(zip(self._names, block[:, -1].tolist(), strict=True))
        phase, since = (cycle.marks[-1].name, cycle.marks[-1].start) if cycle.marks else (LOADING, cycle.start)
        temperature = device.read(EVAPORATOR).value if EVAPORATOR in device.channels else np.nan
        return Status(self._journal.finished, cycle.sample.label, phase, now - since, temperature, values)
