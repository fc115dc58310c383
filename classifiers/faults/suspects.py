"""Sensors that may be dead, though their own curves cannot show it because some odours leave them quiet too."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from enose.classifiers.curves.features import block_means
from enose.classifiers.curves.views import levels
from enose.classifiers.faults.outlines import BLOCKS, NARROWEST_TABLE
from enose.classifiers.learning.discriminant import Discriminant, fit_discriminant

WEAK = 0.3
"""Only a channel that gives less than this share of what the array gives can be a suspect."""
MISLEADING = 0.3
"""It is one if, without it, the squared distance to the nearest class falls below this share."""


@dataclass
class SwingPatterns:
    """How far each channel swings in each class, as logarithms of the share of its usual swing."""

    floor: np.ndarray
    usual: np.ndarray
    discriminant: Discriminant
    farthest: float = 0.0
    """The squared distance from the nearest class within which 95 % of sound runs lie. They have no suspect."""

    @classmethod
    def fit(cls, values: np.ndarray, codes: np.ndarray, floor: np.ndarray) -> Self | None:
        """From (run, channel, time) values. With fewer than three channels, none can be the odd one out."""
        if values.shape[1] < 3 or values.shape[2] < NARROWEST_TABLE:
            return None
        swings = _swings(values, floor)
        usual = np.maximum(swings.mean(axis=0), 1e-300)
        discriminant, held_out = fit_discriminant(_logarithms(swings / usual), codes, (0.1,))
        farthest = float(np.quantile(held_out.min(axis=1), 0.95)) if len(held_out) else 0.0
        return cls(floor, usual, discriminant, farthest)

    def suspects(self, values: np.ndarray) -> np.ndarray:
        """(run, channel): the weak channel, if any, that alone sets a run apart from every class."""
        patterns = _logarithms(_swings(values, self.floor) / self.usual)
        array = np.quantile(patterns, 0.75, axis=1, keepdims=True, method="higher")
        is_weak = patterns - array < np.log(WEAK)
        remaining = np.full(patterns.shape, np.inf)
        for channel in np.flatnonzero(is_weak.any(axis=0)):
            others = patterns[is_weak[:, channel]]
            others[:, channel] = np.nan
            remaining[is_weak[:, channel], channel] = self.discriminant.distances(others).min(axis=1)
        nearest = self.discriminant.distances(patterns).min(axis=1, keepdims=True)
        misleads = (remaining < MISLEADING * nearest) & (nearest > self.farthest)
        return (remaining == remaining.min(axis=1, keepdims=True)) & misleads


def _swings(values: np.ndarray, floor: np.ndarray) -> np.ndarray:
    return np.ptp(levels(block_means(values, BLOCKS), floor), axis=2)


def _logarithms(shares: np.ndarray) -> np.ndarray:
    return np.log(shares + 1e-3)
