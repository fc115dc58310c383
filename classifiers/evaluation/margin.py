"""How far apart the classes lie. It still tells options apart when a model makes no error with any of them."""

from itertools import combinations
from typing import Any

import numpy as np

from enose.classifiers.curves.features import block_means
from enose.classifiers.curves.inputs import read_training
from enose.classifiers.curves.views import levels, positive_floor
from enose.classifiers.learning.discriminant import fit_discriminant
from enose.classifiers.learning.folds import inner_folds

BLOCKS = 8
SHRINKAGE = 0.01
"""Fixed, so that the margins of two datasets compare."""


def margin(runs: Any, labels: np.ndarray, groups: np.ndarray | None = None) -> float:
    """The distance between the two nearest classes, in standard deviations of their scatter.

    It is taken along a linear discriminant that never saw the run or its group, so noise alone gives none.
    It is NaN unless two classes have two runs each.
    """
    _, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    kept = np.flatnonzero(counts[codes] > 1)
    classes, codes = np.unique(codes[kept], return_inverse=True)
    if len(classes) < 2:
        return np.nan
    places = _places(_features(read_training(runs)[0][kept]), codes, kept if groups is None else groups[kept])
    pairs = combinations(range(len(classes)), 2)
    return min(_apart(places[codes == a, a, b], places[codes == b, a, b]) for a, b in pairs)


def _features(curves: np.ndarray) -> np.ndarray:
    """Each channel's first level, and its changes from that."""
    level = levels(curves.astype(float), positive_floor(curves))
    start = level[..., : max(level.shape[2] // 50, 1)].mean(axis=2, keepdims=True)
    return np.concatenate([start, block_means(level, BLOCKS) - start], axis=2).reshape(len(curves), -1)


def _places(features: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """(run, class a, class b): where a held-out run lies on a line that has a's mean at 1 and b's at -1."""
    classes, fold = codes.max() + 1, inner_folds(codes, groups)
    places = np.zeros((len(codes), classes, classes))
    for number in np.unique(fold):
        known, known_codes = features[fold != number], codes[fold != number]
        discriminant = fit_discriminant(known, known_codes, (SHRINKAGE,))[0]
        between = discriminant.distances(np.array([known[known_codes == code].mean(axis=0) for code in range(classes)]))
        distances = discriminant.distances(features[fold == number])
        places[fold == number] = (distances[:, None, :] - distances[:, :, None]) / between
    return places


def _apart(first: np.ndarray, second: np.ndarray) -> float:
    scatter = np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2)
    return max(float((first.mean() - second.mean()) / max(scatter, 1e-12)), 0.0)
