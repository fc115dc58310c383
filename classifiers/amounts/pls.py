"""Partial least squares, the field's usual calibration."""

import numpy as np

from enose.classifiers.amounts.regressor import CurveRegressor
from enose.classifiers.bases.estimator import check_parameters
from enose.classifiers.curves.targets import Names
from enose.classifiers.curves.views import levels, positive_floor

MOST_COMPONENTS = 20


class PartialLeastSquares(CurveRegressor):
    """A linear model of each target: `features @ weights_ + intercepts_`.

    The features are the window means of ln(G/G0), or of the change where a channel is not always positive, or a table
    as it is. They are standardised. Without `components`, cross-validation chooses their number for each target.
    """

    def __init__(self, target: Names = None, components: int | None = None):
        self.target = target
        self.components = components

    def _features(self, means: np.ndarray) -> np.ndarray:
        if not self.inputs_.is_table:
            logarithms = levels(means, self.floor_)
            means = logarithms[..., 1:] - logarithms[..., :1]
        return means.reshape(len(means), -1)

    def _learn(self, described: np.ndarray, amounts: np.ndarray, fold: np.ndarray) -> np.ndarray:
        if self.components is not None:
            check_parameters(self, components=(1, 100))
        self.floor_ = positive_floor(described, self.inputs_.is_signed)
        features, most = self._features(described), self.components or MOST_COMPONENTS
        held_out, fits = np.zeros_like(amounts), []
        for target, column in enumerate(amounts.T):
            by_count = np.zeros((len(column), most))
            for is_tested in (fold == number for number in np.unique(fold)):
                weights, intercepts = pls_path(features[~is_tested], column[~is_tested], most)
                by_count[is_tested] = features[is_tested] @ weights + intercepts
            best = most - 1 if self.components else int(((by_count - column[:, None]) ** 2).sum(axis=0).argmin())
            weights, intercepts = pls_path(features, column, best + 1)
            held_out[:, target] = by_count[:, best]
            fits.append((weights[:, -1], intercepts[-1], best + 1))
        self.weights_, self.intercepts_, self.components_ = (np.transpose(part) for part in zip(*fits, strict=True))
        return held_out

    def _estimate(self, described: np.ndarray) -> np.ndarray:
        return self._features(described) @ self.weights_ + self.intercepts_


def pls_path(features: np.ndarray, amounts: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The (feature, count) weights and (count,) intercepts of PLS1 with 1 to `most` components.

    scikit-learn would need a fit for each count, and keeps every training run's scores.
    """
    centre, scale = features.mean(axis=0), features.std(axis=0)
    scale[scale <= 1e-12 * np.abs(centre)] = np.inf
    rest, unexplained = (features - centre) / scale, amounts - amounts.mean()
    negligible = 1e-10 * np.linalg.norm(rest) * np.linalg.norm(unexplained)
    rotations, loadings, steps = np.zeros((3, len(centre), most))
    for count in range(most):
        direction = rest.T @ unexplained
        if np.linalg.norm(direction) <= negligible:
            break
        scores = rest @ direction
        rotations[:, count] = direction - rotations @ (loadings.T @ direction)
        loadings[:, count] = rest.T @ scores / (scores @ scores)
        steps[:, count] = rotations[:, count] * (unexplained @ scores) / (scores @ scores)
        rest = rest - np.outer(scores, loadings[:, count])
    weights = steps.cumsum(axis=1) / scale[:, None]
    return weights, amounts.mean() - centre @ weights
