"""How far apart the classes lie. It still tells options apart when a model makes no error with any of them."""

from itertools import combinations
from typing import Any

import numpy as np

from enose.classifiers.curves.features import block_means
from enose.classifiers.curves.inputs import read_training
from enose.classifiers.curves.views import levels, positive_floor
from enose.classifiers.learning.discriminant import fit_discriminant, validation_runs

BLOCKS = 8


def margin(runs: Any, labels: np.ndarray) -> float:
    """The distance between the two nearest classes, in standard deviations of their scatter.

    It is taken along a linear discriminant that never saw the run, so sensors that only add noise cannot raise it.
    It is NaN unless two classes have two runs each.
    """
    curves, codes = read_training(runs)[0], np.unique(labels, return_inverse=True)[1]
    present = np.flatnonzero(np.bincount(codes) > 1)
    if len(present) < 2:
        return np.nan
    level = levels(curves.astype(float), positive_floor(curves))
    start = level[..., : max(level.shape[2] // 50, 1)].mean(axis=2, keepdims=True)
    features = np.concatenate([start, block_means(level, BLOCKS) - start], axis=2)
    distances, truth = fit_discriminant(features.reshape(len(codes), -1), codes)[1], codes[validation_runs(codes)]
    return min(_apart(distances[:, b] - distances[:, a], truth == a, truth == b) for a, b in combinations(present, 2))


def _apart(leaning: np.ndarray, is_first: np.ndarray, is_second: np.ndarray) -> float:
    first, second = leaning[is_first], leaning[is_second]
    scatter = np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2)
    return max(float((first.mean() - second.mean()) / max(scatter, 1e-12)), 0.0)
