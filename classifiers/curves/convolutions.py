"""How often a run's curves match short random patterns, wherever in the run that happens. The idea is MiniRocket's."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from enose.classifiers.curves.features import block_means

PATTERNS, TAPS, THRESHOLDS = 96, 9, 4
LENGTHS = (64, 16)
"""The curves are averaged to each of these lengths, so that one pattern sees quick and slow changes."""
RUNS_AT_ONCE = 32


@dataclass
class Convolutions:
    patterns: np.ndarray
    """(length, pattern, channel, tap). Each reads up to three channels, and sums to zero so that it ignores offsets."""
    thresholds: np.ndarray
    """(length, threshold, pattern): drawn with the mean and spread of the runs' matches at a random moment.

    Single runs' matches would be linear equations, from which a small campaign's curves can be solved.
    """
    lengths: list[int]

    @classmethod
    def fit(cls, curves: np.ndarray) -> Self:
        rng, (runs, channels, samples) = np.random.default_rng(0), curves.shape
        lengths = sorted({min(length, samples) for length in LENGTHS})
        shape = (len(lengths), PATTERNS)
        taps = np.where(_shuffled(rng, shape, TAPS) < TAPS // 3, 2, -1)
        is_read = _shuffled(rng, shape, channels) < rng.choice([1, 1, 2, 3], (*shape, 1))
        patterns = (is_read[..., None] * taps[:, :, None]).astype(np.float32)
        thresholds, some = [], curves[rng.permutation(runs)[:RUNS_AT_ONCE]]
        for length, bank in zip(lengths, patterns, strict=True):
            moments = rng.integers(length, size=(THRESHOLDS, PATTERNS))
            matches = _matches(some, length, bank)[moments, :, np.arange(PATTERNS)]
            thresholds.append(rng.normal(matches.mean(axis=2), matches.std(axis=2)))
        # Coarse readings repeat their values, and rounding must not decide whether such a match passes.
        return cls(patterns, (1.001 * np.array(thresholds) + 1e-4).astype(np.float32), lengths)

    def __call__(self, curves: np.ndarray) -> np.ndarray:
        """(run, feature): the share of the run in which each match passes each threshold. NaN with a dead channel."""
        is_dead = np.isnan(curves[..., 0])
        blocks = np.split(np.where(is_dead[..., None], 0, curves), range(RUNS_AT_ONCE, len(curves), RUNS_AT_ONCE))
        shares = np.concatenate([np.stack(list(self._shares(block)), axis=1) for block in blocks])
        is_spoiled = np.tensordot(is_dead, self.patterns[..., 0] != 0, (1, 2))
        return np.where(is_spoiled[:, :, None], np.nan, shares).reshape(len(curves), -1)

    def _shares(self, curves: np.ndarray) -> Iterator[np.ndarray]:
        """(run, threshold, pattern) for each length."""
        for length, bank, thresholds in zip(self.lengths, self.patterns, self.thresholds, strict=True):
            passes = _matches(curves, length, bank).reshape(length, 1, -1) > np.tile(thresholds, len(curves))
            counts = passes.view(np.uint8).sum(axis=0, dtype=np.uint8)  # no length exceeds 255
            yield counts.reshape(len(thresholds), len(curves), -1).transpose(1, 0, 2) / length


def _shuffled(rng: np.random.Generator, shape: tuple[int, ...], count: int) -> np.ndarray:
    return rng.random((*shape, count)).argsort(axis=-1)


def _matches(curves: np.ndarray, length: int, bank: np.ndarray) -> np.ndarray:
    """(moment, run, pattern)."""
    windows = _windows(curves, length).transpose(1, 3, 2, 0).reshape(-1, length * len(curves))
    return (windows.T @ bank.reshape(len(bank), -1).T).reshape(length, len(curves), -1)


def _windows(curves: np.ndarray, length: int) -> np.ndarray:
    """(run, channel, moment, tap), with the first and the last reading held beyond the ends."""
    held = np.clip(np.arange(length + TAPS - 1) - TAPS // 2, 0, length - 1)
    means = block_means(curves, length)
    return sliding_window_view((means - means[..., :1]).astype(np.float32)[..., held], TAPS, axis=2)
