"""Linear scores of low rank, whose size hardly grows with the number of classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from enose.classifiers.learning.discriminant import fit_discriminant, sharpen, validation_runs

HIGHEST_RANK = 8
STEADIEST = 1e-3
"""A feature that varies less gets no weight, which would blow up the rounding of 32 bits."""


@dataclass
class LinearScores:
    """(rows - centre) @ projection @ outputs + bias, with 32-bit numbers."""

    centre: np.ndarray
    projection: np.ndarray
    outputs: np.ndarray
    bias: np.ndarray

    @classmethod
    def of(cls, *parts: np.ndarray) -> Self:
        return cls(*(part.astype(np.float32) for part in parts))

    @classmethod
    def of_classes(cls, rows: np.ndarray, codes: np.ndarray, views: Sequence[np.ndarray]) -> Self:
        """Logits from one discriminant for each view, which is a list of columns. Leave-one-out loss weighs them."""
        centre = rows.mean(axis=0)
        rows = (rows - centre) * (rows.std(axis=0) > STEADIEST)
        truth = codes[validation_runs(codes)]
        weights, held_out = np.zeros((rows.shape[1], codes.max() + 1)), np.zeros((len(truth), codes.max() + 1))
        for view in views:
            fitted, distances = fit_discriminant(rows[:, view], codes)
            factor, loss = sharpen(-distances, truth)
            share = factor / (loss + 0.05)
            pulls = fitted.means.T - fitted.deflation @ (fitted.means @ fitted.deflation).T
            weights[view] += share * pulls / fitted.scale[:, None]
            held_out -= share * distances
        weights *= sharpen(held_out, truth)[0]

        # Fisher's axes: the directions in which the class means lie furthest apart.
        means = np.array([rows[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
        spreads, axes = np.linalg.eigh(means @ weights)
        rank = min(HIGHEST_RANK, codes.max())
        spreads, axes = spreads[-rank:], axes[:, -rank:]
        return cls.of(centre, 2 * weights @ axes, axes.T, -(axes**2) @ spreads)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.centre) @ self.projection @ self.outputs + self.bias
