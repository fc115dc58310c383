"""Ridge regression with its penalty chosen on held-out runs, and the scales on which amounts are fitted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from enose.classifiers.learning.discriminant import principal_axes

PENALTIES = np.geomspace(1, 1e-7, 15)
"""As shares of the features' whole scatter."""


@dataclass
class PowerScale:
    """Box and Cox's powers of an amount. A metal oxide is nearly linear in a root or in the logarithm."""

    power: float
    offset: float
    """Added to the amounts, so that a blank has a logarithm."""
    ends: np.ndarray
    """The lowest and highest amount in training."""

    @classmethod
    def fit(cls, amounts: np.ndarray, power: float) -> Self:
        lowest, span = amounts.min(), np.ptp(amounts) or 1.0
        return cls(power, float(max(0.03 * span - lowest, 0)), np.array([lowest, amounts.max()]))

    def forward(self, amounts: np.ndarray) -> np.ndarray:
        shifted = amounts + self.offset
        return shifted**self.power / self.power if self.power else np.log(shifted)

    def back(self, values: np.ndarray) -> np.ndarray:
        """Beyond the amounts of training it goes on straight, so that no estimate explodes."""
        inside = np.clip(values, *self.forward(self.ends))
        shifted = (self.power * inside) ** (1 / self.power) if self.power else np.exp(inside)
        return shifted - self.offset + (values - inside) * shifted ** (1 - self.power)


def ridge_path(features: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """(penalty, feature + 1, target) weights for each of `PENALTIES`. The last feature's is the intercept."""
    centre, mean = features.mean(axis=0), targets.mean(axis=0)
    variances, axes = principal_axes(features - centre)
    along = axes.T @ ((features - centre).T @ (targets - mean))
    weights = axes @ (along / (variances + variances.sum() * PENALTIES[:, None])[..., None])
    return np.concatenate([weights, (mean - centre @ weights)[:, None]], axis=1)


def apply_weights(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return features @ weights[..., :-1, :] + weights[..., -1:, :]


def held_out_path(features: np.ndarray, targets: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """(penalty, run, target): each run's estimate from the other folds."""
    estimates = np.zeros((len(PENALTIES), *targets.shape))
    for is_tested in (fold == number for number in np.unique(fold)):
        weights = ridge_path(features[~is_tested], targets[~is_tested])
        estimates[:, is_tested] = apply_weights(features[is_tested], weights)
    return estimates
