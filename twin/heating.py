"""A heater's level over time, and the steps on which a sensor can follow it."""

from bisect import bisect_right
from typing import NamedTuple, Protocol

import numpy as np

from enose.physics.heater import Heater
from enose.physics.transducer import Heating

_DECIMALS = 7
"""Of a second. Times that differ only by rounding must not make steps of their own."""


class Timeline(Protocol):
    def changes(self, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
        """The times and the new levels, from a change at or before `start` up to `end`. Off is 0."""


class Cycling:
    """A profile with its duty cycle. A scan begins at time 0."""

    def __init__(self, heater: Heater) -> None:
        levels = [step.level for step in heater.cycle] * heater.scans + [0.0] * bool(heater.sleeps)
        starts = np.cumsum([0.0] + [step.duration for step in heater.cycle] * heater.scans)[: len(levels)]
        is_change = np.array(levels) != np.roll(levels, 1)
        is_change[0] |= not is_change.any()
        self._starts, self._levels, self._period = starts[is_change], np.array(levels)[is_change], heater.period

    def changes(self, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
        periods = np.arange(start // self._period - 1, end // self._period + 1)
        times = (periods[:, None] * self._period + self._starts).ravel()
        kept = slice(np.searchsorted(times, start, "right") - 1, np.searchsorted(times, end, "right"))
        return times[kept], np.tile(self._levels, len(periods))[kept]


class Switched:
    """A heater that is set from outside. Before its first setting, it had that level."""

    def __init__(self, times: list[float], levels: list[float]) -> None:
        self._times, self._levels = times, levels

    def set(self, time: float, level: float) -> None:
        self._times.append(time)
        self._levels.append(level)

    def release(self, before: float) -> None:
        count = max(bisect_right(self._times, before) - 1, 0)
        del self._times[:count], self._levels[:count]

    def changes(self, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
        first = max(bisect_right(self._times, start) - 1, 0)
        kept = slice(first, max(bisect_right(self._times, end), first + 1))
        times = np.array(self._times[kept], float)
        times[0] = min(times[0], start)
        return times, np.array(self._levels[kept], float)


class Pace(NamedTuple):
    """After each change of the heater, steps start this short, and each is this many times the one before."""

    first: float
    growth: float

    @classmethod
    def of(cls, heating: Heating) -> "Pace":
        """A quick sensor that is read only where steps end needs no curve within them."""
        return cls(0.05, 2.0) if heating.is_scanned and heating.lag < 0.05 else cls(heating.lag / 4, 1.35)


class Steps(NamedTuple):
    starts: np.ndarray
    lengths: np.ndarray
    levels: np.ndarray
    """The heater's, which is constant within each."""


def heater_steps(timeline: Timeline, pace: Pace, start: float, end: float, cuts: np.ndarray) -> Steps:
    """From `start` to `end`. A step also ends at each of `cuts`."""
    times, levels = timeline.changes(start, end)
    lasting = np.diff(times, append=end)
    counts = np.ceil(np.log1p(lasting * (pace.growth - 1) / pace.first) / np.log(pace.growth)).astype(int)
    numbers = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    paced = np.repeat(times, counts) + pace.first * (pace.growth**numbers - 1) / (pace.growth - 1)
    inner = np.unique(np.round(np.concatenate([paced, cuts]), _DECIMALS))
    margin = 10.0**-_DECIMALS
    bounds = np.concatenate([[start], inner[(inner > start + margin) & (inner < end - margin)], [end]])
    return Steps(bounds[:-1], np.diff(bounds), levels_at(times, levels, (bounds[:-1] + bounds[1:]) / 2))


def levels_at(times: np.ndarray, levels: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return levels[np.searchsorted(times, wanted, "right") - 1]


def reading_times(heater: Heater, numbers: np.ndarray) -> np.ndarray:
    """When a scanned sensor is read. Reading 0 ends the first step of the scan that begins at time 0."""
    ends = np.cumsum([step.duration for step in heater.cycle])
    return numbers // len(ends) * heater.scan_time + ends[numbers % len(ends)]


def is_awake(heater: Heater, scans: np.ndarray) -> np.ndarray:
    return scans % (heater.scans + heater.sleeps) < heater.scans
