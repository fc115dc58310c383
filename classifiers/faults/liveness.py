"""What the sensors did in training, and so which of them have failed in a new run. All thresholds are assumed."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from enose.classifiers.curves.views import levels, positive_floor
from enose.classifiers.faults.findings import Findings
from enose.classifiers.faults.outlines import Outlines

NO_SWING = 1e-300
"""Stands for zero as the usual swing of a channel that never moved."""
BLANK = 0.2
"""A run in which the array gives less than this share of its usual response says nothing about a flat channel."""
QUIET = 0.15
"""A channel is quiet if it gives less than this share of what the array gives."""
DEAD = 1 / 3
"""Of a channel's weakest swing in training, beside the other channels'."""
FLAT, FLAT_IF_NOISE = 0.08, 0.5
"""Of the weakest response in training: below the first a run is flat, and below the second if it shows only noise."""
FLAT_TABLE = 0.02
"""The same for a table, whose features may scale with the dose over decades."""
NOISE_SWING = 12.0
"""Noise alone swings less than this many times its scatter."""
OPEN_FACTOR = 30.0
"""A reading this many times beyond those of training comes from a wire, not from a gas."""
OPEN_LEAP = np.log(OPEN_FACTOR) / 2
STEP_MARGIN, JITTER_MARGIN = 3.0, 5.0
"""A step or a jitter is unnatural beyond so many times the largest in training."""
ARRAY_QUANTILE = 0.75
"""The array's swing is this quantile of its channels'."""
SMALLEST_JUMP = 0.4
"""Of a channel's usual swing."""
SMALLEST_JITTER = 0.03
"""Of a channel's swing. Jitter beyond this, and `JITTER_MARGIN`, is that of a floating input."""
SHORTEST_HOLD = 0.15
"""The share of a run for which a reading must stand still to be stuck."""
COARSEST = 0.1
"""Of the reading. A wider gap between resting readings is no step of a converter, but may be its whole range."""


@dataclass
class Liveness:
    """An entry for each channel. Swings and steps are of logarithms where the channel is always positive."""

    floor: np.ndarray
    usual: np.ndarray
    """The mean swing."""
    weakest: np.ndarray
    """The smallest swing in a run that was no blank: as it is, and beside that of the other channels."""
    always_moves: np.ndarray
    limits: np.ndarray
    """(2, channel): the lowest and the highest reading that is not wild."""
    largest_jump: np.ndarray
    largest_step: np.ndarray
    largest_jitter: np.ndarray
    longest_hold: np.ndarray
    longest_stall: float
    """The longest hold of all channels at once, in a run that moved at all."""
    responds: np.ndarray
    """Whether the channel rose above its noise in a good part of the runs."""
    weakest_response: float
    """Of the array, in any run. It is zero if there was a blank among them, and then no run counts as flat."""
    grain: np.ndarray | float = 0.0
    """The converter's step, where the runs show it. Averaging hides it from the noise of a single run."""

    @classmethod
    def fit(cls, runs: Outlines, is_signed: np.ndarray | bool = False) -> Self:
        floor = positive_floor(runs.course, is_signed)
        swing = np.ptp(levels(runs.course, floor), axis=2)
        usual = np.maximum(swing.mean(axis=0), NO_SWING)
        sizes, is_exposed = _sizes(swing / usual)
        weakest = sizes.min(axis=1, where=is_exposed, initial=np.inf) if is_exposed.any() else 0 * sizes[:, 0]
        responds = (~is_noise(runs)).mean(axis=0) > 0.1
        if not responds.any():
            responds = ~responds
        has_blank = is_noise(runs)[:, responds].all(axis=1).any()
        stalls = runs.held.min(axis=1)
        return cls(
            floor=floor,
            usual=usual,
            weakest=weakest,
            always_moves=swing.min(axis=0) > 0,
            limits=_limits(runs, is_signed),
            largest_jump=np.ptp(levels(runs.jump, floor), axis=2).max(axis=0, where=runs.rests, initial=0),
            largest_step=np.ptp(levels(runs.steepest, floor), axis=2).max(axis=0),
            largest_jitter=np.ptp(levels(runs.jitter, floor), axis=2).max(axis=0),
            longest_hold=runs.held.max(axis=0),
            longest_stall=float(stalls.max(where=stalls < 1, initial=0)),
            responds=responds,
            weakest_response=0.0 if has_blank else float(sizes[0][:, responds].max(axis=1).min()),
            grain=_grain(runs),
        )

    def examine(self, runs: Outlines) -> Findings:
        swing = self.swings(runs)
        only_noise = is_noise(runs)[:, self.responds].all(axis=1)
        response = swing[:, self.responds].max(axis=1)
        is_flat = response < np.where(only_noise, FLAT_IF_NOISE, FLAT) * self.weakest_response

        sizes, is_exposed = _sizes(swing)
        is_quiet = self.responds & is_exposed & ~np.expand_dims(only_noise, 1) & (sizes[1] < QUIET)
        is_weaker_than_ever = (sizes[0] < self.weakest[0]) & (sizes[1] < DEAD * self.weakest[1])
        is_dead = (self.always_moves & (runs.held == 1)) | (is_quiet & is_weaker_than_ever)

        freezes = self._freezes(runs, is_exposed) & ~is_dead & ~is_flat[:, None]
        broken_at = np.select(
            [runs.silent > 0, self._jumps(runs), self._is_open(runs, swing) | self._floats(runs, swing), freezes],
            [1 - runs.silent, runs.jump_at, 0.0, 1 - runs.held],
            default=np.nan,
        )
        return Findings(is_flat, broken_at, is_dead, is_quiet)

    def examine_table(self, runs: Outlines) -> Findings:
        """Features scale with the dose over decades, and have no noise to compare with, so only the plainest counts."""
        is_flat = self.swings(runs).max(axis=1) < FLAT_TABLE * self.weakest_response
        sizes = np.abs(runs.extremes)  # noise may take a weak feature below zero
        is_dead = (self.always_moves & (runs.held == 1)) | self.is_absurd(sizes).any(axis=2)
        return Findings(is_flat, np.full(is_dead.shape, np.nan), is_dead, np.zeros_like(is_dead))

    def after_drift(self, batch: Outlines) -> Self:
        """The same, but a channel that clearly responds in this batch is alive, however weak it has become."""
        sizes, is_exposed = _sizes(self.swings(batch))
        weakest = sizes.min(axis=1, where=is_exposed & ~is_noise(batch), initial=np.inf)
        return replace(self, weakest=np.minimum(self.weakest, weakest))

    def swings(self, runs: Outlines) -> np.ndarray:
        """(run, channel), where 1 is usual."""
        return self._size(runs.course) / self.usual

    def is_wild(self, readings: np.ndarray) -> np.ndarray:
        """For (..., channel, time) readings: whether each lies far beyond those of training."""
        return (readings < self.limits[0, :, None]) | (readings > self.limits[1, :, None])

    def is_absurd(self, readings: np.ndarray) -> np.ndarray:
        """As `is_wild`, but beyond `absurd_limits`."""
        limits = self.absurd_limits[..., None]
        return (readings < limits[0]) | (readings > limits[1])

    @property
    def absurd_limits(self) -> np.ndarray:
        """As far again beyond the `limits` of a positive channel."""
        return self.limits * np.where(self.limits[0] > 0, [[1 / OPEN_FACTOR], [OPEN_FACTOR]], 1)

    @property
    def ever_moves(self) -> np.ndarray:
        return self.usual > NO_SWING

    @property
    def hold_limit(self) -> np.ndarray:
        return np.maximum(10 * self.longest_hold, SHORTEST_HOLD)

    @property
    def stall_limit(self) -> float:
        """One or two channels may stand still by chance."""
        return max(3 * self.longest_stall, SHORTEST_HOLD) if self.ever_moves.sum() > 2 else np.inf

    @property
    def blanks_stand_still(self) -> bool:
        """If they did in training, a new one may too."""
        return bool((self.longest_hold == 1).all())

    def _is_open(self, runs: Outlines, swing: np.ndarray) -> np.ndarray:
        """A fresh sensor can lie far from the unrecovered ones of training too, but it responds, and smoothly."""
        leaps = self._size(runs.steepest) > np.maximum(STEP_MARGIN * self.largest_step, OPEN_LEAP)
        is_unnatural = is_noise(runs) | (swing < QUIET) | leaps
        return (self.is_wild(runs.extremes).any(axis=2) & is_unnatural) | self.is_absurd(runs.extremes).any(axis=2)

    def _floats(self, runs: Outlines, swing: np.ndarray) -> np.ndarray:
        """An open input may stay within the readings of training, but it scatters as no sensor does."""
        drowning = SMALLEST_JITTER * self.usual * np.maximum(swing, 1)
        is_large = self._size(runs.jitter) > np.maximum(JITTER_MARGIN * self.largest_jitter, drowning)
        return self.ever_moves & is_large & (np.ptp(runs.jitter, axis=2) > self.grain)

    def _freezes(self, runs: Outlines, is_exposed: np.ndarray) -> np.ndarray:
        """One coarse reading may stand still for long. All of them at once are a logger that repeats itself."""
        stalls = runs.held.min(axis=1, keepdims=True) > self.stall_limit
        if self.blanks_stand_still:
            stalls &= is_exposed
        return (runs.held > self.hold_limit) | stalls

    def _jumps(self, runs: Outlines) -> np.ndarray:
        """(run, channel): whether the reading takes a step on its own, far larger than any in training."""
        known = np.where(runs.rests, self.largest_jump, self.largest_step)
        is_large = self._size(runs.jump) > np.maximum(STEP_MARGIN * known, SMALLEST_JUMP * self.usual)
        stands_out = np.ptp(runs.jump, axis=2) > NOISE_SWING * np.maximum(runs.noise, self.grain / 2)
        # An open wire reads high and scatters widely, so its step shows only as a ratio.
        least_ratio = np.maximum(2 * NOISE_SWING * self._size(runs.jitter), OPEN_LEAP)
        stands_out |= (self.floor[:, 0] > 0) & (self._size(runs.jump) > least_ratio)
        return self.ever_moves & is_large & stands_out

    def _size(self, readings: np.ndarray) -> np.ndarray:
        return np.ptp(levels(readings, self.floor), axis=2)


def is_noise(runs: Outlines) -> np.ndarray:
    """(run, channel): whether the channel shows nothing but noise."""
    return np.ptp(runs.course, axis=2) <= NOISE_SWING * runs.noise


def _grain(runs: Outlines) -> np.ndarray:
    """For each channel, the least gap between readings on which it rests for most of a run. Zero without two such."""
    middle = np.sort(runs.course)[..., runs.course.shape[2] // 2]
    rests = (runs.course == middle[..., None]).mean(axis=2) > 0.5
    resting = np.sort(np.where(rests, middle, np.nan), axis=0)
    gaps = np.diff(resting, axis=0)
    least = gaps.min(axis=0, where=(gaps > 0) & (gaps < COARSEST * np.abs(resting[:-1])), initial=np.inf)
    return np.where(np.isfinite(least), least, 0.0)


def _limits(runs: Outlines, is_signed: np.ndarray | bool) -> np.ndarray:
    lows, highs = runs.extremes[..., 0], runs.extremes[..., 1]
    lowest, highest = lows.min(axis=0), highs.max(axis=0)
    is_positive = (lowest > 3 * runs.noise.min(axis=0)) & np.logical_not(is_signed)
    # Lows that differ much from run to run lie near a true zero, and the next may come nearer still.
    factor = np.maximum(OPEN_FACTOR, lows.max(axis=0) / np.where(is_positive, lowest, 1))
    # A shift has no level of its own, and a quiet channel may drift as far as a lively one swings.
    reach = OPEN_FACTOR * np.abs([lowest, highest]).max(where=~is_positive, initial=0) or np.inf
    return np.where(is_positive, [lowest / factor, OPEN_FACTOR * highest], [[-reach], [reach]])


def _sizes(swing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(2, run, channel) swings as `Liveness.weakest` has them, and (run, 1) whether the array responded."""
    array = np.quantile(swing, ARRAY_QUANTILE, axis=1, keepdims=True, method="higher")
    return np.array([swing, swing / np.maximum(array, BLANK)]), array > BLANK
