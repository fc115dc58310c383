"""The few numbers about each channel of a run from which a failed measurement can be told. Nothing here is fitted."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from enose.classifiers.curves.digest import point_stride

BLOCKS, WIDTH = 32, 5
"""A run's course is seen as medians of a few samples, which ignore spikes."""
NARROWEST_TABLE = 4
"""With fewer values for each channel, a sensor that does not respond looks like any other."""
RESTING, SHORTEST_REST = 0.2, 8
"""A channel rests after a step if it moves by less than this share of it, for at least this many samples."""
ABRUPT, SAME_TIME = 3, 3
"""A jump is so many times the steps around it. Other channels' steps within so many points come at the same time."""


@dataclass(frozen=True)
class Outlines:
    """Each array starts with the axes (run, channel). A moment is a share of the run, from 0 to 1."""

    course: np.ndarray
    """`BLOCKS` readings from the start to the end."""
    extremes: np.ndarray
    """The lowest and the highest reading that is no single spike."""
    noise: np.ndarray
    """The mean size of the scatter between neighbouring samples."""
    jitter: np.ndarray
    """The mean reading, and one above it by the scatter that remains without single spikes."""
    jump: np.ndarray
    """The readings before and after the most abrupt step that the channel takes on its own."""
    jump_at: np.ndarray
    rests: np.ndarray
    """Whether the channel hardly moves after that step, nor the others at about that time."""
    steepest: np.ndarray
    """The readings before and after the largest step of any kind."""
    held: np.ndarray
    """The share of the run, up to its end, in which the reading does not change."""
    silent: np.ndarray
    """The share of the run from its first long gap to its end."""

    @classmethod
    def of(
        cls, curves: np.ndarray, silent: np.ndarray | None = None, is_table: bool = False, in_one_pass: bool = False
    ) -> Self:
        """From gap-free (run, channel, time) values, whose `silent` share was filled in.

        With `in_one_pass`, they are as a board can find them, which sees each sample once.
        """
        points = curves[..., :: point_stride(curves.shape[2])]
        silent = np.zeros(curves.shape[:2]) if silent is None else silent
        differs = points[..., ::-1] != points[..., -1:]
        held = np.where(differs.any(axis=2), differs.argmax(axis=2) / points.shape[2], 1.0)
        if is_table:  # features follow no order in time, so they have no spikes, noise or steps
            extremes, zero = _extremes(curves), np.zeros(curves.shape[:2])
            no_step = extremes[..., [0, 0]]
            return cls(curves.astype(float), extremes, zero, no_step, no_step, zero, zero > 0, no_step, held, silent)
        steady = _without_spikes(points)
        steps = _steps_in_one_pass(steady) if in_one_pass else _steps(steady)
        return cls(_course(curves), _extremes(steady), _noise(points), _jitter(steady), *steps, held, silent)

    def calmed(self, channels: np.ndarray) -> Self:
        """Without the jumps, jitter and holds of the `channels` that are true. One that never moves still shows so."""
        jump, jitter = (np.where(channels[:, None], pair[..., :1], pair) for pair in (self.jump, self.jitter))
        return replace(self, jump=jump, jitter=jitter, held=np.where(channels & (self.held < 1), 0.0, self.held))

    def __getitem__(self, runs: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[runs] for field in fields(self)))


def _course(curves: np.ndarray) -> np.ndarray:
    chosen = np.linspace(0, curves.shape[2] - 1, BLOCKS * WIDTH).round().astype(int).reshape(BLOCKS, WIDTH)
    return np.sort(curves[..., chosen])[..., WIDTH // 2].astype(float)


def _without_spikes(points: np.ndarray) -> np.ndarray:
    """The median of each three neighbours."""
    before, middle, after = points[..., :-2], points[..., 1:-1], points[..., 2:]
    return np.maximum(np.minimum(before, middle), np.minimum(np.maximum(before, middle), after))


def _noise(points: np.ndarray) -> np.ndarray:
    """No less than half a step of the converter, as a quiet reading may change only now and then."""
    steps = np.diff(points, axis=2)
    scatter = np.abs(np.diff(steps, axis=2)).mean(axis=2, dtype=float)
    sizes = np.abs(steps)
    finest = np.where(sizes > 0, sizes, sizes.max(axis=2, keepdims=True)).min(axis=2)
    return np.maximum(scatter, finest) / 2


def _jitter(steady: np.ndarray) -> np.ndarray:
    middle = steady.mean(axis=2, dtype=float)
    return np.stack([middle, middle + np.abs(np.diff(steady, 2)).mean(axis=2)], axis=2)


def _extremes(values: np.ndarray) -> np.ndarray:
    return np.stack([values.min(axis=2), values.max(axis=2)], axis=2, dtype=float)


def _steps(steady: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """`jump`, `jump_at`, `rests` and `steepest`. The jump most exceeds its neighbours in time and in the array."""
    level = steady.copy()
    np.log(steady, out=level, where=steady.min(axis=2, keepdims=True) > 0)
    level /= np.maximum(np.ptp(level, axis=2, keepdims=True), 1e-30)
    steps = np.abs(level[..., 2:] - level[..., :-2])  # over two samples, as a step may fall within one
    others = (steps.sum(axis=1, keepdims=True) - steps) / max(steps.shape[1] - 1, 1)
    around = np.pad(steps, ((0, 0), (0, 0), (2, 2)))
    excess = steps - ABRUPT * np.maximum(np.maximum(around[..., :-4], around[..., 4:]), others)
    first = excess.argmax(axis=2, keepdims=True)
    last = np.where(excess.max(axis=2, keepdims=True) > 0, first + 2, first)

    count = level.shape[2]
    later = np.where(np.arange(count) > last, level, np.take_along_axis(level, last, axis=2))
    size = np.take_along_axis(steps, first, axis=2)[..., 0]
    nearby = np.take_along_axis(
        others, np.clip(first + np.arange(-SAME_TIME, SAME_TIME + 1), 0, count - 3), axis=2
    ).max(axis=2)
    rests = (np.maximum(np.ptp(later, axis=2), nearby) < RESTING * size) & (last[..., 0] < count - SHORTEST_REST)

    jump = np.take_along_axis(steady, np.concatenate([first, last], axis=2), axis=2)
    steepest = np.take_along_axis(steady, steps.argmax(axis=2, keepdims=True) + np.array([0, 2]), axis=2)
    return jump.astype(float), (first[..., 0] + 3) / (count + 2), rests, steepest.astype(float)


def _steps_in_one_pass(steady: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """As `_steps`, but only the steepest step can be a jump: if it is abrupt, and few channels step with it."""
    sizes, lows = np.abs(steady[..., 2:] - steady[..., :-2]), np.minimum(steady[..., 2:], steady[..., :-2])
    with np.errstate(over="ignore"):
        first = (sizes / np.where(steady.min(axis=2, keepdims=True) > 0, lows, 1)).argmax(axis=2, keepdims=True)
    around = np.take_along_axis(np.pad(sizes, ((0, 0), (0, 0), (2, 2))), first + np.array([0, 4]), axis=2)
    is_abrupt = np.take_along_axis(sizes, first, axis=2)[..., 0] > ABRUPT * around.max(axis=2)
    companions = (np.abs(first - first.transpose(0, 2, 1)) <= SAME_TIME).sum(axis=2) - 1
    is_jump = is_abrupt & (2 * companions < max(steady.shape[1] - 1, 1))

    steepest = np.take_along_axis(steady, first + np.array([0, 2]), axis=2).astype(float)
    jump = np.where(is_jump[..., None], steepest, steepest[..., :1])
    return jump, (first[..., 0] + 3) / (steady.shape[2] + 2), np.zeros_like(is_jump), steepest
