"""Prediction intervals, from the errors that a model made on training runs while they were held out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri, stdtrit

COVERAGE = 0.95


@dataclass
class ErrorBand:
    """The half-width is `constant + share * |estimate|`, since a sensor's error usually grows with the amount."""

    constant: float
    share: float

    @classmethod
    def fit(cls, estimates: np.ndarray, amounts: np.ndarray, groups: int) -> Self:
        """The width is the conformal quantile of the scaled errors, and no less than a normal distribution's.

        It is widened as Student's t is, since a few groups show their scatter only roughly.
        """
        errors, sizes = np.abs(estimates - amounts), np.abs(estimates)
        if not errors.any():
            return cls(0.0, 0.0)
        slope = np.mean((sizes - sizes.mean()) * errors) / max(sizes.var(), 1e-300)
        share = np.clip(slope, 0, 0.75 * errors.mean() / max(sizes.mean(), 1e-300))
        constant = errors.mean() - share * sizes.mean()
        scaled, tail = np.sort(errors / (constant + share * sizes)), (1 + COVERAGE) / 2
        rank = min(int(np.ceil((len(scaled) + 1) * COVERAGE)), len(scaled))
        factor = max(scaled[rank - 1], ndtri(tail) * np.sqrt(np.mean(scaled**2)))
        factor *= stdtrit(max(groups, 2), tail) / ndtri(tail)
        return cls(float(factor * constant), float(factor * share))

    def half_width(self, estimates: np.ndarray) -> np.ndarray:
        return self.constant + self.share * np.abs(estimates)
