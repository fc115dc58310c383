"""The model that fits a small board: a linear discriminant and a forest, on features that need no stored run."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.tree import ExtraTreeClassifier

from enose.classifiers.bases.classifier import CurveClassifier, Summaries
from enose.classifiers.bases.estimator import check_parameters
from enose.classifiers.curves.digest import Features, as_single, digest
from enose.classifiers.learning.forest import Forest
from enose.classifiers.learning.linear import LinearScores

MOST_SPLITS = 2000
"""Of all trees together. Each takes 10 bytes of flash."""
FOREST_SHARE = 0.501
"""Of the probabilities. Exactly half would leave it to rounding when both parts are sure and disagree."""
_SINGLE_VIEWS = ("level", "change", "pattern", "pattern of extremes", "roughness")
_FOREST_VIEWS = ("intervals", "pattern", "pattern of extremes", "roughness")


class Compact(CurveClassifier):
    """`deploy` turns it into C. It gives no answer with a dead sensor.

    Parameters
    ----------
    trees : the most trees in the forest. It has fewer if they would take over 20 kB.
    random_state : the seed of the trees.
    """

    _is_rate_sensitive = True

    def __init__(self, trees: int = 128, random_state: int = 0):
        self.trees = trees
        self.random_state = random_state

    def predict_proba(self, X: Any) -> np.ndarray:
        """(run, class) probabilities, which are NaN for a run that gets no answer."""
        return self._per_run(X, lambda model, described: model._probabilities(described))

    def _summarise(self, curves: np.ndarray) -> Summaries:
        runs = super()._summarise(as_single(curves))
        return replace(runs, outlines=runs.outlines and runs.outlines.in_one_pass())

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        return digest(curves, self.inputs_)

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        check_parameters(self, trees=(1, 1000), random_state=(0, 2**32 - 1))
        self.features_ = Features.fit(described, self.inputs_.is_table)
        self.examples_ = np.array([described[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
        values = self.features_(described)
        rows, views = linear_rows(self.features_, values), linear_views(self.features_)
        masks = [views == name for name in _SINGLE_VIEWS if name in views]
        self.linear_ = LinearScores.of_classes(rows, codes, [np.ones(len(views), bool), *masks])
        self.forest_ = grow(self, ExtraTreeClassifier, values, codes, MOST_SPLITS)

    def _probabilities(self, described: np.ndarray) -> np.ndarray:
        values = self.features_(described)
        linear = softmax(self.linear_(linear_rows(self.features_, values)), axis=1)
        answers = self.forest_.answers(values.reshape(len(values), -1))
        votes = np.stack([(answers == code).mean(axis=1) for code in range(linear.shape[1])], axis=1)
        return (1 - FOREST_SHARE) * linear + FOREST_SHARE * votes

    def _decide(self, described: np.ndarray) -> np.ndarray:
        return self._probabilities(described).argmax(axis=1)


def linear_count(features: Features) -> int:
    """The linear part reads the first so many recipes."""
    return sum(recipe.view != "intervals" for recipe in features.recipes)


def linear_rows(features: Features, values: np.ndarray) -> np.ndarray:
    return values[..., : linear_count(features)].reshape(len(values), -1)


def linear_views(features: Features) -> np.ndarray:
    """The view of each column of `linear_rows`."""
    return np.tile([recipe.view for recipe in features.recipes[: linear_count(features)]], len(features.gain))


def grow(model: Any, kind: type, values: np.ndarray, y: np.ndarray, most_splits: int) -> Forest:
    """A forest that numbers its features among all the `values` of a run."""
    # The values of a table need not form a curve, so the trees see each one.
    views = (*_FOREST_VIEWS, "level") if model.features_.is_table else _FOREST_VIEWS
    columns = np.flatnonzero(np.tile([recipe.view in views for recipe in model.features_.recipes], values.shape[1]))
    rows = values.reshape(len(values), -1)[:, columns]
    forest = Forest.fit(kind, rows, y, model.trees, most_splits, model.random_state)
    return replace(forest, features=columns[forest.features])
