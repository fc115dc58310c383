"""Following a cycle as it runs: its samples into the journal, and its state to whoever is watching."""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np
import simpy

from enose.controllers import Controller, Cycle, Device, layout_of
from enose.controllers.bench import Bench
from enose.controllers.device import EVAPORATOR
from enose.controllers.playback import Playback
from enose.controllers.protocol import Process, Protocol
from enose.controllers.runner import KEPT_SECONDS, started
from enose.recordings import Run
from enose.recordings.journal import Journal
from enose.scenarios.bench.checks import lost_samples

TICK = 0.5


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
    """`control` is the controller, followed."""

    def __init__(
        self, device: Device, journal: Journal, controller: Controller | Protocol, watch: Callable[[Status], None]
    ) -> None:
        self._device, self._journal, self._watch = device, journal, watch
        self._controller = controller.control if isinstance(controller, Protocol) else controller
        self._always_marks = isinstance(controller, Protocol)
        self._names = [channel.name for channel in layout_of(device).channels]
        self._is_live = isinstance(device, Bench) and device.origin == "measured"
        self._clock_zero = time.time() - device.env.now
        # What the campaign had run before this device's clock began, the break included on a real rig.
        self._offset = journal.ends_at
        if self._is_live and journal.finished:
            self._offset = max(self._offset, self._clock_zero - journal.header["campaign"]["began"])
        self._written = range(0)

    def control(self, device: Device, cycle: Cycle) -> Process:
        self._written, self._marks_seen = range(0), -1
        if isinstance(device, Playback):
            device.cycle = cycle
        if not isinstance(device, Bench):  # a run that can be made again needs no saving half-way
            return (yield from started(self._controller, device, cycle))
        process = device.env.process(started(self._controller, device, cycle))
        while True:
            yield simpy.AnyOf(device.env, [process, device.env.timeout(TICK)])
            saved = self._save(cycle)
            if not process.is_alive:
                return (yield process)
            self._watch(self._status(cycle, saved))

    def finish(self, run: Run) -> Run:
        """Returns the run as it is stored."""
        is_same = self._written and self._written.start == round(run.start * self._device.rate)
        kept = len(self._written) if is_same and len(self._written) <= run.signal.shape[1] else 0
        meta = {**run.meta, "lost_samples": lost_samples(run)} if isinstance(self._device, Bench) else dict(run.meta)
        if self._is_live:
            meta["date"] = np.datetime64(datetime.fromtimestamp(self._clock_zero + run.start), "s")
        run = replace(run, start=run.start + self._offset, meta=meta)
        self._journal.outline(run, is_new=not kept)
        self._journal.extend(run.signal[:, kept:])
        self._journal.finish(run)
        return run

    def _save(self, cycle: Cycle) -> np.ndarray | None:
        """Returns the samples that it added to the journal."""
        device, marks = self._device, cycle.marks
        if self._always_marks and not marks:  # the operator may be away for hours
            device.release(device.env.now - KEPT_SECONDS)
            return None
        times = [mark.start for mark in marks] or [cycle.start]
        recorded = [place for place, mark in enumerate(marks) if mark.record] if marks else [0]
        if not recorded:
            return None
        bounds = times[recorded[0]], [*times, device.env.now][recorded[-1] + 1]
        span = range(*map(device.first_sample, bounds))
        is_new = not self._written or span.start != self._written.start
        fresh = span if is_new else span[len(self._written) :]
        if not fresh:
            return None
        if is_new or len(marks) != self._marks_seen:
            run = cycle.to_run()
            self._journal.outline(replace(run, start=run.start + self._offset), is_new)
        self._journal.extend(block := device.samples(self._names, fresh))
        self._written, self._marks_seen = span, len(marks)
        return block

    def _status(self, cycle: Cycle, saved: np.ndarray | None) -> Status:
        device, now = self._device, self._device.env.now
        newest = device.newest_sample()
        block = device.samples(self._names, range(newest, newest + 1)) if saved is None else saved
        values = dict(zip(self._names, block[:, -1].tolist(), strict=True))
        phase, since = (cycle.marks[-1].name, cycle.marks[-1].start) if cycle.marks else ("load", cycle.start)
        temperature = device.read(EVAPORATOR).value if EVAPORATOR in device.channels else np.nan
        return Status(self._journal.finished, cycle.sample.label, phase, now - since, temperature, values)
