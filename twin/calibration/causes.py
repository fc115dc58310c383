"""The shapes of the shared causes. Real ones are seldom normal: the first run of a day stands out, and to one side."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from enose.physics.scatter import Cause, shaped
from enose.twin.calibration.factors import Factors

FEWEST_RUNS = 15
"""Degrees of freedom that can show a shape."""
PRIOR_RUNS = 5.0
"""A label's size is shrunk as if so many further runs had shown the usual one."""
SKEWS = np.linspace(-1.2, 1.2, 13)
TAILS = (0.7, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0)


def fit_causes(factors: Factors, left: np.ndarray, labels: np.ndarray) -> tuple[Factors, list[Cause]]:
    """The factors, turned so that each cause stands alone, and the causes. `left` is (run, parameter), less all means.

    The causes name the labels by their codes.
    """
    if len(left) - labels.max() - 1 < FEWEST_RUNS or not factors.shared.size:
        return factors, []
    scores = left @ np.linalg.solve(factors.covariance, factors.shared)
    rotation = _varimax(scores)
    causes = [_cause(each, labels) for each in (scores @ rotation).T]
    return replace(factors, shared=factors.shared @ rotation), causes


def _varimax(scores: np.ndarray) -> np.ndarray:
    """Kaiser's rotation, which gathers what few runs show strongly into single causes."""
    rotation = np.eye(scores.shape[1])
    for _ in range(100):
        turned = scores @ rotation
        left, _, right = np.linalg.svd(scores.T @ (turned**3 - turned * (turned**2).mean(axis=0)))
        rotation = left @ right
    return rotation


def _cause(scores: np.ndarray, labels: np.ndarray) -> Cause:
    scores = scores / max(scores.std(), 1e-12)
    counts = np.bincount(labels)
    variances = (np.bincount(labels, scores**2) + PRIOR_RUNS) / (counts + PRIOR_RUNS)
    sizes = np.sqrt(variances / np.mean(variances[labels]))
    ordered = np.sort(scores / sizes[labels])
    normal = ndtri((np.arange(len(scores)) + 0.5) / len(scores))
    shapes = [(float(skew), tails) for skew in SKEWS.round(1) for tails in TAILS]
    skew, tails = max(shapes, key=lambda shape: np.corrcoef(ordered, shaped(normal, *shape))[0, 1])
    by_label = {str(code): size for code, size in enumerate(sizes.round(2).tolist()) if abs(size - 1) > 0.1}
    return Cause().replace(skew=skew, tails=tails, by_label=by_label)
