"""The stretches of a recording that are simulated, each on the steps that the twin would take."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from enose.physics.heater import Heater
from enose.physics.transducer import Heating
from enose.twin.arrays import NODES
from enose.twin.calibration.heated.scans import scan_numbers
from enose.twin.groups import NODE_SHARES
from enose.twin.heating import Cycling, Pace, Steps, Switched, Timeline, heater_steps, reading_times
from enose.twin.pools import Grid, between_nodes

FEWEST_CYCLES = 3
"""In a window of a long log."""
MOST_WINDOWS = 24
LONGEST_GAS_STEP = 2.0
"""Seconds, while the gas changes."""


@dataclass(frozen=True)
class Stretch:
    """Part of one run, for sensors on one heater. Its times are on the run's clock."""

    steps: Steps
    periodic: int
    """So many first steps count as having repeated for ever."""
    read_at: np.ndarray

    @property
    def grid(self) -> Grid:
        return Grid(self.steps.lengths, np.ones(len(self.steps.lengths)), NODES, np.zeros(1), self.periodic)

    @property
    def node_times(self) -> np.ndarray:
        return (self.steps.starts[:, None] + self.steps.lengths[:, None] * NODE_SHARES).ravel()

    def read(self, curves: np.ndarray, skews: np.ndarray) -> np.ndarray:
        """From (sensor, node) to (sensor, reading). Each sensor is read its (sensor, 1) `skews` later."""
        starts, lengths, _ = self.steps
        times = np.clip(self.read_at + skews, starts[0], starts[-1] + lengths[-1])
        step = np.maximum(np.searchsorted(starts, times - 1e-6) - 1, 0)
        v0, v1, v2, v3 = (np.take_along_axis(curves, step * NODES + node, 1) for node in range(NODES))
        return between_nodes(v0, v1, v2, v3, (times - starts[step]) / lengths[step])


class Sampled(NamedTuple):
    """A stretch with the samples that it predicts."""

    stretch: Stretch
    samples: np.ndarray
    readings: np.ndarray
    """(channel of a sensor, sample): which of the stretch's readings each is."""


def scanned_stretch(heating: Heating, times: np.ndarray, samples: np.ndarray, is_steady: bool) -> Sampled:
    """`samples` are those with a reading. In steady air all periods are alike, so only one is simulated."""
    heater, count = heating.heater, len(heating.heater.cycle)
    scans = scan_numbers(heater, times[samples])
    late = np.median((scans + 1) * heater.scan_time - times[samples])
    scans = scans % (heater.scans + heater.sleeps) if is_steady else scans
    distinct, places = np.unique(scans, return_inverse=True)
    read_at = reading_times(heater, (distinct[:, None] * count + np.arange(count)).ravel())
    start = 0.0 if is_steady else min(late, distinct[0] * heater.scan_time) - heater.period
    end = max(read_at[-1], start + heater.period)
    stretch = _stretch(Cycling(heater), Pace.of(heating), (start, end), heater.period, read_at, read_at, is_steady)
    steps = stretch.steps._replace(starts=stretch.steps.starts - late)
    readings = places * count + np.arange(count)[:, None]
    return Sampled(Stretch(steps, stretch.periodic, read_at - late), samples, readings)


def logged_stretches(
    heating: Heating,
    changes: tuple[np.ndarray, np.ndarray],
    times: np.ndarray,
    samples: np.ndarray,
    is_steady: bool,
    most_steps: float,
) -> list[Sampled]:
    """A run that would take more than `most_steps` is simulated in windows that are spread over it."""
    pace, period = Pace.of(heating), heating.heater.period
    timeline, first, last = _with_a_past(heating.heater, *changes), times[samples[0]], times[samples[-1]]
    windows = [(0.0, last)]
    steps = len(_stretch(timeline, pace, (-period, last), period, np.empty(0), np.empty(0), is_steady).steps.starts)
    if period and steps > most_steps:
        cycles = last / period * most_steps / steps
        count = int(np.clip(cycles // (FEWEST_CYCLES + 1), 1, MOST_WINDOWS))
        length = max(cycles / count - 1, FEWEST_CYCLES) * period
        middles = first + (np.arange(count) + 0.5) / count * (last - first)
        windows = (
            [(max(middle - length / 2, 0.0), middle + length / 2) for middle in middles]
            if count * length < last
            else windows
        )
    found = []
    for start, end in windows:
        if len(own := samples[(times[samples] >= start) & (times[samples] <= end)]):
            span = start - (period or times[1]), times[own[-1]] + times[1]
            stretch = _stretch(timeline, pace, span, period, times[own], np.empty(0), is_steady)
            found.append(Sampled(stretch, own, np.arange(len(own))[None]))
    return found


def _with_a_past(heater: Heater, times: np.ndarray, levels: np.ndarray) -> Switched:
    """A log that repeats a cycle is taken to have done so before it began."""
    is_early = (times < heater.period) & bool(heater.period)
    return Switched([*(times[is_early] - heater.period), *times], [*levels[is_early], *levels])


def _stretch(
    timeline: Timeline,
    pace: Pace,
    span: tuple[float, float],
    period: float,
    read_at: np.ndarray,
    cuts: np.ndarray,
    is_steady: bool,
) -> Stretch:
    start, end = span
    for_the_gas = np.empty(0) if is_steady else np.arange(start, end, LONGEST_GAS_STEP)
    steps = heater_steps(timeline, pace, start, end, np.concatenate([cuts, for_the_gas, [start + period]]))
    return Stretch(steps, int(np.searchsorted(steps.starts, start + period - 1e-6)), read_at)
