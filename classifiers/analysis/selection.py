"""Forward selection of sensors, judged on inner folds of whichever runs it is given.

A Mahalanobis distance is a sum over sensors, once each is freed of what the earlier ones explain. So all candidates
are tried in one step of a block Cholesky factorisation, and nothing is fitted anew.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from enose.classifiers.learning.discriminant import principal_axes
from enose.classifiers.learning.folds import inner_folds

LARGEST_SUBSET = 10
MOST_COMPONENTS = 16
"""A sensor with more features, such as a scanned one, is represented by its principal components."""
RIDGE = 0.3
"""Added to each feature's variance within the classes, which is scaled to about one."""
TOLERANCE = 0.01
"""The accuracy that a smaller array may cost."""


@dataclass(frozen=True)
class Selection:
    order: list[int]
    """The sensors as they were added."""
    enough: list[int]
    """The first of them that came within `TOLERANCE` of the best size, which may be all sensors."""

    @classmethod
    def of(cls, order: list[int], size: int, sensors: int) -> "Selection":
        return cls(order, order[:size] if size <= len(order) else list(range(sensors)))


def select_sensors(features: np.ndarray, sensor: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> Selection:
    """`sensor` gives the sensor of each column of `features`."""
    codes = np.unique(codes, return_inverse=True)[1]
    count, fold = sensor.max() + 1, inner_folds(codes, groups)
    blocks = _blocks(features, sensor, codes)
    folds = [_Growing(blocks, codes, fold == number) for number in np.unique(fold)]
    order: list[int] = []
    errors = []
    while len(order) < min(count, LARGEST_SUBSET):
        margins = np.concatenate([each.margins() for each in folds], axis=1)
        # A soft count of errors still ranks sensors that all make none.
        losses = expit(-margins / 4).mean(axis=1)
        losses[order] = np.inf
        order.append(int(losses.argmin()))
        errors.append(np.mean(margins[order[-1]] <= 0))
        for each in folds:
            each.add(order[-1])
    if len(order) < count:
        errors.append(np.mean(np.concatenate([each.margins_of_all() for each in folds]) <= 0))
    size = int(np.argmax(np.array(errors) <= min(errors) + TOLERANCE)) + 1
    return Selection.of(order, size, count)


def _blocks(features: np.ndarray, sensor: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """(sensor, run, component), padded with zeros to one width."""
    centred = features - features.mean(axis=0)
    scale = np.sqrt((centred - _class_means(centred, codes)[codes]).var(axis=0) + 0.1 * centred.var(axis=0))
    scaled = centred / np.where(scale > 1e-9, scale, np.inf)
    width = min(np.bincount(sensor).max(), MOST_COMPONENTS)
    blocks = np.zeros((sensor.max() + 1, len(codes), width))
    for place, block in enumerate(blocks):
        own = scaled[:, sensor == place]
        if own.shape[1] > width:
            own = own @ principal_axes(own)[1][:, -width:]
        block[:, : own.shape[1]] = own
    return blocks


def _class_means(values: np.ndarray, codes: np.ndarray, classes: int = 0) -> np.ndarray:
    """Over the last axis but one. A class with no run gets zeros."""
    members = np.eye(max(codes.max(initial=0) + 1, classes))[codes].T
    return members / np.maximum(members.sum(axis=1, keepdims=True), 1) @ values


class _Growing:
    """One inner fold's discriminant, to which sensors are added. Arrays start with the axis of the candidates."""

    def __init__(self, blocks: np.ndarray, codes: np.ndarray, is_tested: np.ndarray):
        known, classes = codes[~is_tested], codes.max() + 1
        self.truth, self.points = codes[is_tested], blocks[:, is_tested]
        self.means = _class_means(blocks[:, ~is_tested], known, classes)
        freedom = max(len(known) - len(set(known)), 1)
        self.residuals = (blocks[:, ~is_tested] - self.means[:, known]) / np.sqrt(freedom)
        self.scatter = _turned(self.residuals) @ self.residuals + RIDGE * np.eye(blocks.shape[2])
        self.factors = np.zeros((len(blocks), blocks.shape[2], 0))
        self.unknown = np.where(np.isin(np.arange(classes), known), 0.0, 1e12)
        self.distances = np.zeros((len(self.truth), classes)) + self.unknown
        self.whole = self.points, self.means

    def margins(self) -> np.ndarray:
        """(candidate, run): by how much a held-out run would be nearer to its own class than to any other."""
        self.weights = np.linalg.solve(self.scatter, _turned(self.means))
        return self._margins(self.distances + _distances(self.points, self.means, self.weights))

    def add(self, chosen: int) -> None:
        self.distances += _distances(self.points[chosen], self.means[chosen], self.weights[chosen])
        whitening = np.linalg.inv(np.linalg.cholesky(self.scatter[chosen])).T
        shared = _turned(self.residuals) @ self.residuals[chosen] - self.factors @ self.factors[chosen].T
        factor = shared @ whitening
        factor[chosen] = 0  # it is no candidate any more
        self.points = self.points - self.points[chosen] @ whitening @ _turned(factor)
        self.means = self.means - self.means[chosen] @ whitening @ _turned(factor)
        self.scatter = self.scatter - factor @ _turned(factor)
        self.factors = np.concatenate([self.factors, factor], axis=2)

    def margins_of_all(self) -> np.ndarray:
        """With every sensor of the array."""
        points, means, residuals = (np.concatenate(list(each), axis=1) for each in (*self.whole, self.residuals))
        weights = means.T / RIDGE
        if len(residuals):
            variances, axes = principal_axes(residuals)
            weights -= axes * (variances / (variances + RIDGE)) @ (axes.T @ weights)
        return self._margins(self.unknown + _distances(points, means, weights))

    def _margins(self, distances: np.ndarray) -> np.ndarray:
        is_own = np.arange(distances.shape[-1]) == self.truth[:, None]
        return np.where(is_own, np.inf, distances).min(axis=-1) - distances[..., is_own]


def _distances(points: np.ndarray, means: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Squared, and without the part that is the same for all classes."""
    return (_turned(means) * weights).sum(axis=-2, keepdims=True) - 2 * points @ weights


def _turned(matrices: np.ndarray) -> np.ndarray:
    return matrices.swapaxes(-1, -2)
