"""How unlike the training runs a run is. A sensor that died but still follows the humidity shows only in this."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from enose.classifiers.curves.features import block_means
from enose.classifiers.curves.views import levels, positive_floor
from enose.classifiers.learning.discriminant import principal_axes

PIECES = 3
RIDGE = 1e-3
"""Of a channel's variance. A smaller departure from how the channels move together hardly counts."""
USUAL = 0.9
"""The share of held-out training runs that count as familiar."""


@dataclass
class Familiarity:
    """The Mahalanobis distance of each channel's mean change in a few pieces of the run."""

    floor: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    deflation: np.ndarray
    """B, with RIDGE (covariance + RIDGE I)^-1 = I - B B^T."""
    usual: float = 1.0

    @classmethod
    def fit(cls, means: np.ndarray, fold: np.ndarray, is_signed: np.ndarray) -> Self:
        """From `window_means`, and the folds in which the usual distance is measured."""
        floor, tested = positive_floor(means, is_signed), [fold == number for number in np.unique(fold)]
        held_out = [cls._unscaled(means[~is_in], floor).strangeness(means[is_in]) for is_in in tested]
        whole = cls._unscaled(means, floor)
        whole.usual = float(np.quantile(np.concatenate(held_out), USUAL)) or np.inf
        return whole

    @classmethod
    def _unscaled(cls, means: np.ndarray, floor: np.ndarray) -> Self:
        changes = _changes(means, floor)
        centre, spread = changes.mean(axis=0), np.sqrt(changes.var(axis=0).mean(axis=1, keepdims=True))
        scale = np.where(spread > 1e-12 * np.abs(centre).max(axis=1, keepdims=True), spread, np.inf)
        variances, axes = principal_axes(((changes - centre) / scale).reshape(len(means), -1))
        return cls(floor, centre, scale, axes * np.sqrt(variances / (variances + RIDGE * len(means))))

    def strangeness(self, means: np.ndarray) -> np.ndarray:
        """For each run, as a multiple of the usual distance."""
        points = ((_changes(means, self.floor) - self.centre) / self.scale).reshape(len(means), -1)
        squares = (points**2).sum(axis=1) - ((points @ self.deflation) ** 2).sum(axis=1)
        return np.sqrt(np.maximum(squares, 0)) / self.usual


def _changes(means: np.ndarray, floor: np.ndarray) -> np.ndarray:
    level = levels(means, floor)
    return block_means(level[..., 1:] - level[..., :1], PIECES)
