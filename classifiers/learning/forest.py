"""Extremely randomised trees, all grown together a level at a time, so that a small forest costs milliseconds."""

from dataclasses import dataclass
from typing import Self

import numpy as np

TREES = 48
CANDIDATES = 16
MOST_RUNS_A_TREE = 400
DEEPEST = 24


@dataclass
class Forest:
    """One entry a node, with the roots first. Thresholds are random numbers between runs, so no run is held."""

    feature: np.ndarray
    threshold: np.ndarray
    child: np.ndarray
    """The node for values up to the threshold, which the other child follows. 0 marks a leaf."""
    guess: np.ndarray
    """The side for a missing value, drawn as often as the training runs took it."""
    code: np.ndarray
    trees: int
    classes: int

    @classmethod
    def fit(cls, features: np.ndarray, codes: np.ndarray, is_seen: np.ndarray) -> Self:
        """`is_seen` is (tree, run): the runs from which each tree may learn."""
        rng, classes, table = np.random.default_rng(0), codes.max() + 1, features.astype(np.float32)
        order = rng.permuted(np.tile(np.arange(len(codes)), (len(is_seen), 1)), axis=1)
        is_taken = np.take_along_axis(is_seen, order, axis=1)
        is_taken &= is_taken.cumsum(axis=1) <= MOST_RUNS_A_TREE
        node, runs = np.nonzero(is_taken)[0], order[is_taken]
        levels, count, total = [], len(is_seen), 0
        while count:
            total += count
            counts = np.bincount(node * classes + codes[runs], minlength=count * classes).reshape(count, classes)
            sizes = counts.sum(axis=1)
            first = sizes.cumsum() - sizes
            feature, child = np.zeros((2, count), np.int32)
            threshold, guess = np.zeros(count, np.float32), np.zeros(count, bool)
            levels.append((feature, threshold, child, guess, codes[runs[first]].astype(np.int32)))
            is_mixed = (counts.max(axis=1) < sizes) & (len(levels) < DEEPEST)
            if not is_mixed.any():
                break
            runs, mixed = runs[is_mixed[node]], np.flatnonzero(is_mixed)
            node = np.repeat(np.arange(len(mixed)), sizes[mixed])
            feature[mixed], threshold[mixed] = _best_cuts(table, codes, runs, node, counts[mixed], rng)
            is_above = table[runs, feature[mixed][node]] > threshold[mixed][node]
            above = np.bincount(node, is_above)
            guess[mixed] = rng.random(len(mixed)) * sizes[mixed] < above
            is_cut = above > 0
            place = 2 * (is_cut.cumsum() - 1)
            child[mixed[is_cut]] = total + place[is_cut]
            runs, node = runs[is_cut[node]], (place[node] + is_above)[is_cut[node]]
            in_order = np.argsort(node, kind="stable")
            runs, node, count = runs[in_order], node[in_order], 2 * int(is_cut.sum())
        feature, threshold, child, guess, code = map(np.concatenate, zip(*levels, strict=True))
        return cls(feature, threshold, child, guess, code, len(is_seen), int(classes))

    def shares(self, features: np.ndarray, may_vote: np.ndarray | bool = True) -> np.ndarray:
        """(run, class): the share of the trees that vote for each class. `may_vote` is (tree, run)."""
        table = features.astype(np.float32)
        node, runs = np.nonzero(np.broadcast_to(may_vote, (self.trees, len(table))))
        moving = np.flatnonzero(self.child[node])
        while len(moving):
            at = node[moving]
            values = table[runs[moving], self.feature[at]]
            node[moving] = self.child[at] + np.where(np.isnan(values), self.guess[at], values > self.threshold[at])
            moving = moving[self.child[node[moving]] > 0]
        votes = np.bincount(runs * self.classes + self.code[node], minlength=len(table) * self.classes)
        votes = votes.reshape(len(table), self.classes)
        return votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)


def runs_for_trees(codes: np.ndarray, fold: np.ndarray | None) -> np.ndarray:
    """(tree, run): what each tree may learn from. It goes without one fold, on which it can then be scored."""
    if fold is None:
        fold = np.argsort(np.argsort(codes, kind="stable")) % min(6, len(codes))
        return fold != np.resize(np.unique(fold), (TREES, 1))
    # With few groups a fold is much of the data, so every other tree sees it all.
    left_out = np.resize(np.unique(fold[fold >= 0]), (TREES, 1))
    return (fold != left_out) | (np.arange(TREES)[:, None] >= TREES // 2)


def _best_cuts(
    table: np.ndarray,
    codes: np.ndarray,
    runs: np.ndarray,
    node: np.ndarray,
    counts: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's feature and threshold: of a few random ones, those that leave the least Gini impurity."""
    nodes, classes = counts.shape
    sizes = counts.sum(axis=1)
    first = sizes.cumsum() - sizes
    features = rng.integers(table.shape[1], size=(CANDIDATES, nodes))
    values = table.take(features.repeat(sizes, axis=1) + runs * table.shape[1])
    low, high = np.minimum.reduceat(values, first, axis=1), np.maximum.reduceat(values, first, axis=1)
    thresholds = low + (high - low) * rng.random(low.shape, np.float32)
    cells = node * classes + codes[runs] + np.arange(CANDIDATES)[:, None] * counts.size
    is_above = values > thresholds.repeat(sizes, axis=1)
    above = np.bincount(cells.ravel(), is_above.ravel(), CANDIDATES * counts.size).reshape(CANDIDATES, nodes, classes)
    ones = np.ones(classes)
    purity = sum(side**2 @ ones / np.maximum(side @ ones, 1) for side in (above, counts - above))
    best = np.argmax(purity, axis=0), np.arange(nodes)
    return features[best], thresholds[best]
