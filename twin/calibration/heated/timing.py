"""Runs that all began at one place in the heater's cycle, and the pauses that make a scenario's runs do so too."""

import math
from typing import Any

import numpy as np

from enose.physics.heater import Heater
from enose.physics.units import to_unit
from enose.twin.calibration.heated.logged import LoggedHeater
from enose.twin.heating import Cycling, levels_at

SAME_PLACE = 0.05
"""Of the period."""
MOST_PERIODS = 50
"""That a rest is lengthened by, to end both on a sample and on a cycle."""
Phase = dict[str, Any]


def in_step(phases: list[Phase], logged: LoggedHeater) -> list[Phase]:
    """With a pause before and after, if the recorded runs were in step with their heater."""
    heater, interval = logged.heater(), logged.interval
    if (place := _shared_place(logged, heater)) is None:
        return phases
    seconds = [to_unit(phase["duration"], "s") for phase in phases]
    lead = sum(seconds[: [phase["record"] for phase in phases].index(True)])
    first_start = interval * round((lead + (place - lead) % heater.period) / interval)
    before = max(first_start - lead, 0.0)
    after = _whole_cycles(before + sum(seconds), heater.period, interval, len(logged.runs)) - before - sum(seconds)
    first, *others = phases
    last = _pause("heater pause", after) if len(logged.runs) > 1 else []
    return [*_pause("heater wait", before), first | {"present": True}, *others, *last]


def _pause(name: str, seconds: float) -> list[Phase]:
    return [{"name": name, "duration": f"{seconds:.12g} s", "record": False}] if seconds > 1e-3 else []


def _whole_cycles(least: float, period: float, interval: float, runs: int) -> float:
    """A whole number of samples, so near to whole periods that all runs together slip by about one sample."""
    samples = (math.ceil(least / period) + np.arange(MOST_PERIODS)) * period / interval
    slips = np.maximum(np.abs(samples - samples.round()) * runs, 1.0)
    return float(samples.round()[np.argmin(slips)]) * interval


def _shared_place(logged: LoggedHeater, heater: Heater) -> float | None:
    """How far into the cycle the runs begin, in seconds. None if they differ, or there is no cycle."""
    if not heater.period:
        return None
    places = np.array([_place(logged, run, heater) for run, own in enumerate(logged.runs) if len(own.rows) > 1])
    apart = (places - places[0] + heater.period / 2) % heater.period - heater.period / 2
    is_shared = np.quantile(np.abs(apart - np.median(apart)), 0.9) <= SAME_PLACE * heater.period
    return float(places[0] + np.median(apart)) if is_shared else None


def _place(logged: LoggedHeater, run: int, heater: Heater) -> float:
    """The run's first change begins one of the steps: the one after which the log and the cycle agree best."""
    changes, levels = logged.times(run), logged.runs[run].levels
    times = changes[1] + np.linspace(0, heater.period, 500)
    seen, cycle = levels_at(changes, levels, times), Cycling(heater).changes(0.0, 2 * heater.period + 1)
    starts = np.cumsum([0.0] + [step.duration for step in heater.cycle[:-1]])
    misses = [np.abs(levels_at(*cycle, start + times - changes[1]) - seen).mean() for start in starts]
    return float(starts[np.argmin(misses)] - changes[1])
