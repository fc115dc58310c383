"""A heater's level as a channel of a recording: its steps and their cycle."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from enose.physics.heater import MOST_STEPS, SENSOR_HEATER, Heater
from enose.physics.units import ZERO_CELSIUS
from enose.twin.calibration.heated.scales import Scale

SAME_LEVEL = 0.05
"""Of the heater's range. A smaller change is noise, or the supply settling."""
ABOVE_NOISE = 4.0
"""Times the usual second difference, which noise hardly ever jumps by."""
STAIR = 0.025
"""Of that range: the steps in which a smooth change is followed."""
SMOOTHING_ROUNDS = 300
"""They tie a change's time to that of about a dozen cycles on either side."""


class Changes(NamedTuple):
    """Of one run. The first is the level that it starts with."""

    rows: np.ndarray
    """The first sample at each level."""
    levels: np.ndarray
    """In V or K."""


@dataclass(frozen=True)
class LoggedHeater:
    name: str
    scale: Scale
    runs: list[Changes]
    interval: float
    jumps: dict[str, float]
    """For each sensor that follows it, how its reading moves as the heat goes up."""
    skew: float
    """A first guess of how much later than the heater the sensors are read, in seconds."""

    @property
    def is_temperature(self) -> bool:
        return self.scale.unit == "K"

    @property
    def highest(self) -> float:
        return float(f"{max(run.levels.max() for run in self.runs):.4g}")

    def times(self, run: int) -> np.ndarray:
        """A change lies between the rows before and after it. A steady cycle shows where, as it slips past the rows."""
        rows, cycle = self.runs[run].rows, _cycle(self.runs[run], self.interval)
        places = rows - 0.5
        if cycle is not None:
            apart = cycle.shape[1]
            inner = slice(1 + apart, len(rows) - apart)
            for _ in range(SMOOTHING_ROUNDS):
                between = (places[1 : -2 * apart] + 2 * places[inner] + places[1 + 2 * apart :]) / 4
                places[inner] = np.clip(between, rows[inner] - 1, rows[inner])
        return np.maximum(places, 0) * self.interval

    def heater(self) -> Heater:
        """The cycle that all runs repeat, or else an actuator."""
        cycles = [_cycle(run, self.interval) for run in self.runs if len(run.rows) > 1]
        first = cycles[0]
        if first is None or any(cycle is None or not _alike(cycle, first) for cycle in cycles):
            return Heater.parse({"actuator": SENSOR_HEATER})
        zero, unit = (ZERO_CELSIUS, "degC") if self.is_temperature else (0.0, "V")
        return Heater.parse([[f"{level - zero:.3g} {unit}", f"{max(time, 0.01):.4g} s"] for level, time in first.T])


def changes_in(values: np.ndarray, span: float) -> Changes:
    """A gap keeps the level before it."""
    rows = np.flatnonzero(np.isfinite(values))
    if not len(rows):
        return Changes(np.zeros(1, int), np.zeros(1))
    known = values[rows]
    noise = float(np.median(np.abs(np.diff(known, 2)))) if len(known) > 2 else 0.0
    is_jump = np.abs(np.diff(known)) > np.clip(ABOVE_NOISE * noise, SAME_LEVEL * span, span / 4)
    # Two jumps in a row, the same way, have caught the heater on its way to one level.
    is_jump[1:] &= ~(is_jump[:-1] & (np.diff(known)[1:] * np.diff(known)[:-1] > 0)) | (is_jump.mean() > 0.25)
    jumps = np.append(0, np.flatnonzero(is_jump) + 1)
    pieces = zip(jumps, np.split(known, jumps[1:]), strict=True)
    starts = np.array([first + place for first, piece in pieces for place in _stairs(piece, span)])
    levels = np.array([np.median(piece) for piece in np.split(known, starts[1:])])
    return Changes(np.append(0, rows[starts[1:]]), levels)


def _stairs(values: np.ndarray, span: float) -> list[int]:
    """Where a level begins, between two jumps. A ramp or a wave becomes a stair."""
    starts = [0]
    if len(values) > 3 and np.ptp(np.quantile(values[1:], [0.05, 0.95])) > 2 * SAME_LEVEL * span:
        held = round(values[0] / (STAIR * span))
        for place, stairs in enumerate((values / (STAIR * span)).tolist()):
            if abs(stairs - held) > 0.8:  # beyond half a stair, so that noise does not flip it back
                starts.append(place)
                held = round(stairs)
    return starts


def _cycle(changes: Changes, interval: float) -> np.ndarray | None:
    """The (level or duration, step) of the shortest cycle that most steps repeat, from its hottest step."""
    levels, times = changes.levels[1:-1], np.diff(changes.rows)[1:] * interval
    for count in range(2, min(len(levels) // 2, MOST_STEPS) + 1):
        is_same = np.abs(levels[count:] - levels[:-count]) <= SAME_LEVEL * np.ptp(levels)
        is_same &= np.abs(times[count:] - times[:-count]) <= 2.5 * interval
        if is_same.mean() >= 0.9:
            steps = np.array([[np.median(levels[at::count]), _usual(times[at::count])] for at in range(count)]).T
            return np.roll(steps, -np.argmax(steps[0].round(2)), axis=1)
    return None


def _usual(durations: np.ndarray) -> float:
    """Each is a whole number of rows, so a median would be too."""
    return float(np.clip(durations, *np.quantile(durations, [0.1, 0.9])).mean())


def _alike(cycle: np.ndarray, other: np.ndarray) -> bool:
    if cycle.shape != other.shape:
        return False
    margins = np.array([[SAME_LEVEL * np.ptp(other[0])], [0.02 * other[1].sum()]])
    return any((np.abs(np.roll(cycle, turn, axis=1) - other) <= margins).all() for turn in range(cycle.shape[1]))
