"""The classifier that fits a small board: a linear discriminant and a forest, with an equal say."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.tree import ExtraTreeClassifier

from enose.classifiers.bases.classifier import CurveClassifier
from enose.classifiers.compact.base import MOST_SPLITS, CompactEstimator
from enose.classifiers.compact.linear import LinearScores

FOREST_SHARE = 0.501
"""Of the probabilities. Exactly half would leave it to rounding when both parts are sure and disagree."""
_SINGLE_VIEWS = ("level", "change", "pattern", "pattern of extremes", "roughness")
_FOREST_VIEWS = ("intervals", "pattern", "pattern of extremes", "roughness")


class Compact(CompactEstimator, CurveClassifier):
    """`enose.deploy` turns it into C. It gives no answer with a dead sensor.

    Parameters
    ----------
    trees : the most trees in the forest. It has fewer if they would take over 16 kB.
    random_state : the seed of the trees.
    """

    _is_rate_sensitive = True

    def __init__(self, trees: int = 128, random_state: int = 0):
        self.trees = trees
        self.random_state = random_state

    def predict_proba(self, X: Any) -> np.ndarray:
        """(run, class) probabilities, which are NaN for a run that gets no answer."""
        return self._per_run(X, lambda model, described: model._probabilities(described))

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        values = self._fit_features(described, codes)
        rows = self._linear_rows(values)
        views = [self._columns([name], self.linear_count_) for name in _SINGLE_VIEWS]
        self.linear_ = LinearScores.of_classes(rows, codes, [np.arange(rows.shape[1]), *views])
        self.forest_ = self._grow(ExtraTreeClassifier, values, codes, _FOREST_VIEWS, MOST_SPLITS)

    def _probabilities(self, described: np.ndarray) -> np.ndarray:
        values = self.features_(described)
        linear = softmax(self.linear_(self._linear_rows(values)), axis=1)
        answers = self.forest_.answers(values)
        votes = np.stack([(answers == code).mean(axis=1) for code in range(linear.shape[1])], axis=1)
        return (1 - FOREST_SHARE) * linear + FOREST_SHARE * votes

    def _decide(self, described: np.ndarray) -> np.ndarray:
        return self._probabilities(described).argmax(axis=1)
