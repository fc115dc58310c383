"""What the compact models of classes and of amounts share: everything up to their features."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from enose.classifiers.bases.checked import CheckedEstimator, Summaries
from enose.classifiers.bases.estimator import check_parameters
from enose.classifiers.compact.forest import Forest
from enose.classifiers.compact.linear import LinearScores
from enose.classifiers.curves.digest import Features, as_single, digest

MOST_SPLITS = 1600
"""Of all trees together. Each takes 10 bytes of flash."""


class CompactEstimator(CheckedEstimator):
    """Sees a run as a board does: in 32 bits, and each sample once."""

    trees: int
    random_state: int
    linear_: LinearScores
    _checks_in_one_pass = True

    @property
    def linear_count_(self) -> int:
        """The linear part reads the first so many features of each channel."""
        return sum(recipe.view != "intervals" for recipe in self.features_.recipes)

    def _summarise(self, curves: np.ndarray) -> Summaries:
        return super()._summarise(as_single(curves))

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        return digest(curves, self.inputs_)

    def _fit_features(self, described: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The (run, channel, recipe) features. The mean digest of each code is kept, to make test vectors from."""
        check_parameters(self, trees=(1, 1000), random_state=(0, 2**32 - 1))
        self.features_ = Features.fit(described, self.inputs_)
        self.examples_ = np.array([described[codes == code].mean(axis=0) for code in np.unique(codes)])
        return self.features_(described)

    def _linear_rows(self, values: np.ndarray) -> np.ndarray:
        return values[..., : self.linear_count_].reshape(len(values), -1)

    def _columns(self, views: Collection[str], count: int | None = None) -> np.ndarray:
        """The places of these views in a flat row of each channel's first `count` features."""
        is_wanted = [recipe.view in views for recipe in self.features_.recipes[:count]]
        return np.flatnonzero(np.tile(is_wanted, self.inputs_.shape[0]))

    def _grow(self, kind: type, values: np.ndarray, y: np.ndarray, views: Collection[str], splits: int) -> Forest:
        # The values of a table need not form a curve, so the trees see each one.
        columns = self._columns([*views, "level"] if self.inputs_.is_table else views)
        rows = values.reshape(len(values), -1)[:, columns]
        forest = Forest.fit(kind, rows, y, self.trees, splits, self.random_state)
        return replace(forest, features=columns[forest.features])
