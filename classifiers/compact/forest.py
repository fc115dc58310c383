"""Extremely randomised trees as a few flat arrays, which fit a board's flash."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import clone

MOST_LEAVES, FEWEST_TREES = 100, 10
TRIED_SHARE = 0.1
"""Of the features, at each split."""
GRID = 1 / 997
"""Thresholds lie halfway between multiples of this. Values that only rounding tells apart then take the same branch."""


@dataclass
class Forest:
    """A place is the number of a split, or -1 - n for a leaf that answers with the whole number n."""

    roots: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray
    branches: np.ndarray
    """(split, 2): the places for a value up to the threshold, and above it."""

    @classmethod
    def fit(cls, kind: Any, rows: np.ndarray, y: np.ndarray, trees: int, most_splits: int, seed: int) -> Self:
        """Up to `trees` of scikit-learn's `kind` of extra tree, for whole numbers `y` from zero up."""
        on_grid = np.asfortranarray(np.round(rows / GRID), np.float32)
        template = kind(max_features=TRIED_SHARE, max_leaf_nodes=min(MOST_LEAVES, max(most_splits // FEWEST_TREES, 2)))
        features: list[int] = []
        roots, thresholds, branches = [], [], []
        for tree_seed in np.random.default_rng(seed).integers(2**31, size=trees):
            fitted = clone(template).set_params(random_state=tree_seed).fit(on_grid, y)
            tree, is_split = fitted.tree_, fitted.tree_.children_left >= 0
            if len(features) + is_split.sum() > most_splits:
                break
            values = tree.value[:, 0]
            answers = fitted.classes_[values.argmax(axis=1)] if hasattr(fitted, "classes_") else values[:, 0].round()
            places = np.array(np.where(is_split, len(features) + np.cumsum(is_split) - 1, -1 - answers), int)
            roots.append(places[0])
            features += tree.feature[is_split].tolist()
            thresholds += ((np.floor(tree.threshold[is_split]) + 0.5) * GRID).tolist()
            branches += places[np.c_[tree.children_left, tree.children_right][is_split]].tolist()
        pairs = np.array(branches, int).reshape(-1, 2)
        return cls(np.array(roots), np.array(features, int), np.array(thresholds, np.float32), pairs)

    def answers(self, values: np.ndarray) -> np.ndarray:
        """(run, tree). Each run's values count as one flat row."""
        rows = values.reshape(len(values), -1)
        places = np.tile(self.roots, (len(rows), 1))
        while (is_split := places >= 0).any():
            runs, splits = np.nonzero(is_split)[0], places[is_split]
            is_above = rows[runs, self.features[splits]] > self.thresholds[splits]
            places[is_split] = self.branches[splits, is_above.astype(int)]
        return -1 - places
