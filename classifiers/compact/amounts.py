"""The model of amounts that fits a small board: ridge regressions that add up to one, and a forest."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from sklearn.tree import ExtraTreeRegressor

from enose.classifiers.amounts.regressor import CurveRegressor
from enose.classifiers.amounts.ridges import PowerScale, held_out_path, ridge_path
from enose.classifiers.compact.base import MOST_SPLITS, CompactEstimator
from enose.classifiers.compact.forest import Forest
from enose.classifiers.compact.linear import STEADIEST, LinearScores
from enose.classifiers.curves.targets import Names, level_codes

POWERS = (1.0, 0.5, 0.0)
LEAF_STEPS = 2**15 - 1
"""A leaf holds a whole number up to this, for the amounts from the lowest to the highest in training."""
FEWEST_AVERAGED = 3
"""Runs in one example, which should give none of them away."""
_PATTERNS = ("pattern", "pattern of extremes")
# Without the roughness, which a recording at another rate would change.
_VIEW_SETS = (("level",), ("change", "extremes"), ("level", "change", "slope", "shape", "extremes", *_PATTERNS))
_FOREST_VIEWS = ("intervals", "change", *_PATTERNS)


@dataclass
class _Fit:
    """Of one target on one scale. The linear estimate on that scale is rows @ weights + bias."""

    scale: PowerScale
    weights: np.ndarray
    bias: float
    forest_share: float
    held_out: np.ndarray


class CompactAmounts(CompactEstimator, CurveRegressor):
    """`enose.deploy` turns it into C. `trees` and `random_state` are those of `Compact`."""

    _inner_folds = 5
    _is_rate_sensitive = False
    _widens_intervals = False  # the C has no room for that, and the two must agree

    def __init__(self, target: Names = None, trees: int = 48, random_state: int = 0):
        self.target = target
        self.trees = trees
        self.random_state = random_state

    def _learn(self, described: np.ndarray, amounts: np.ndarray, fold: np.ndarray) -> np.ndarray:
        values = self._fit_features(described, _example_codes(level_codes(amounts)))
        rows = self._linear_rows(values)
        centre, splits = rows.mean(axis=0), MOST_SPLITS // amounts.shape[1]
        fits, self.forests_ = [], []
        for column in amounts.T:
            steps = np.round((column - column.min()) / (np.ptp(column) or 1) * LEAF_STEPS)
            leaves = np.zeros(len(column))
            for is_tested in (fold == number for number in np.unique(fold)):
                forest = self._forest(values[~is_tested], steps[~is_tested], splits)
                leaves[is_tested] = forest.answers(values[is_tested]).mean(axis=1)
            self.forests_.append(self._forest(values, steps, splits))
            tried = [self._fit_on(power, rows - centre, column, leaves, fold) for power in POWERS]
            fits.append(tried[np.argmin([np.sum((fit.held_out - column) ** 2) for fit in tried])])
        weights, bias = np.transpose([fit.weights for fit in fits]), np.array([fit.bias for fit in fits])
        self.linear_ = LinearScores.of(centre, weights, np.eye(len(fits)), bias)
        self.scales_ = [fit.scale for fit in fits]
        self.forest_shares_ = np.array([fit.forest_share for fit in fits])
        return np.transpose([fit.held_out for fit in fits])

    def _forest(self, values: np.ndarray, steps: np.ndarray, splits: int) -> Forest:
        return self._grow(ExtraTreeRegressor, values, steps, _FOREST_VIEWS, splits)

    def _fit_on(
        self, power: float, rows: np.ndarray, amounts: np.ndarray, leaves: np.ndarray, fold: np.ndarray
    ) -> _Fit:
        scale, spread = PowerScale.fit(amounts, power), rows.std(axis=0)
        scaled, spread = scale.forward(amounts)[:, None], np.where(spread > STEADIEST, spread, np.inf)
        weights, held_out = np.zeros((len(_VIEW_SETS), rows.shape[1])), []
        for number, views in enumerate(_VIEW_SETS):
            columns = self._columns(views, self.linear_count_)
            features = rows[:, columns] / spread[columns]
            path = held_out_path(features, scaled, fold)[..., 0]
            best = ((scale.back(path) - amounts) ** 2).sum(axis=1).argmin()
            weights[number, columns] = ridge_path(features, scaled)[best, :-1, 0] / spread[columns]
            held_out.append(path[best])
        shares = _shares(np.transpose(held_out) - scaled)
        linear = scale.back(shares @ held_out)
        forest = _leaf_amounts(scale, leaves)
        share = _shares(np.c_[linear, forest] - amounts[:, None])[1]
        return _Fit(scale, shares @ weights, scaled.mean(), share, (1 - share) * linear + share * forest)

    def _estimate(self, described: np.ndarray) -> np.ndarray:
        values = self.features_(described)
        scaled = self.linear_(self._linear_rows(values))
        linear = np.transpose([scale.back(column) for scale, column in zip(self.scales_, scaled.T, strict=True)])
        leaves = [forest.answers(values).mean(axis=1) for forest in self.forests_]
        forest = np.transpose([_leaf_amounts(*pair) for pair in zip(self.scales_, leaves, strict=True)])
        return (1 - self.forest_shares_) * linear + self.forest_shares_ * forest


def _example_codes(codes: np.ndarray) -> np.ndarray:
    """The runs of a rare level join the most common one, so that no example is the mean of only a few."""
    counts = np.bincount(codes)
    if counts.max() < FEWEST_AVERAGED:
        return np.zeros_like(codes)
    return np.where(counts[codes] < FEWEST_AVERAGED, counts.argmax(), codes)


def _leaf_amounts(scale: PowerScale, leaves: np.ndarray) -> np.ndarray:
    return scale.ends[0] + np.ptp(scale.ends) * leaves / LEAF_STEPS


def _shares(errors: np.ndarray) -> np.ndarray:
    """Of (run, member) errors: the shares, from zero up and with a sum of one, that make the least squared error."""
    relative = errors / (np.linalg.norm(errors) or 1)
    shares = nnls(np.vstack([relative, np.ones(errors.shape[1])]), np.r_[np.zeros(len(errors)), 1])[0]
    return shares / shares.sum()
