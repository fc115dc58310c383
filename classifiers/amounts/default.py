"""The model of amounts that needs no tuning: ridge regressions on several scales, weighted by held-out error."""

import numpy as np

from enose.classifiers.amounts.regressor import CurveRegressor
from enose.classifiers.amounts.ridges import PowerScale, apply_weights, held_out_path, ridge_path
from enose.classifiers.amounts.windows import WindowViews
from enose.classifiers.learning.discriminant import squared_distances
from enose.classifiers.learning.stand_ins import stand_ins

POWERS = (1.0, 0.5, 0.0)
BUMPS = 120
WIDTHS = (4.0, 1.0, 0.25)
"""Of the bumps, squared, as multiples of the mean squared distance between runs."""
ROUNDS = 20
DOUBT = 2.0
"""An interval reaches at least this many standard deviations of the members to each side."""


class DefaultAmounts(CurveRegressor):
    """Takes any number of channels and samples, in any unit and of either sign.

    Each view of the runs is fitted to each power of the amount, as it is and through Gaussian bumps of three widths.
    The bumps stand on random points, so the model never holds a run.
    """

    def _learn(self, described: np.ndarray, amounts: np.ndarray, fold: np.ndarray) -> np.ndarray:
        self.views_ = WindowViews.fit(described, self.inputs_.is_table, self.inputs_.is_signed)
        self.bumps_ = {name: _bumps(view) for name, view in self.views_(described).items()}
        self.scales_ = [PowerScale.fit(column, power) for column in amounts.T for power in POWERS]
        truth = amounts.repeat(len(POWERS), axis=1)
        scaled = np.transpose([scale.forward(column) for scale, column in zip(self.scales_, truth.T, strict=True)])
        columns, held_out, self.weights_ = np.arange(truth.shape[1]), [], []
        for features in self._features(described):
            estimates = self._in_units(held_out_path(features, scaled, fold))
            best = ((estimates - truth) ** 2).sum(axis=1).argmin(axis=0)
            held_out.append(estimates[best, :, columns].T)
            self.weights_.append(ridge_path(features, scaled)[best, :, columns].T)
        members = _by_target(held_out)
        # Shares that were chosen on a run would flatter its error, and so narrow the intervals.
        blended = np.zeros_like(amounts)
        for is_tested in (fold == number for number in np.unique(fold)):
            self._choose_shares(members[:, ~is_tested], amounts[~is_tested])
            blended[is_tested] = self._blend(members[:, is_tested])
        self._choose_shares(members, amounts)
        return blended

    def _choose_shares(self, members: np.ndarray, amounts: np.ndarray) -> None:
        self.shares_ = np.array([_shares(each, column) for each, column in zip(members, amounts.T, strict=True)])

    def _estimate(self, described: np.ndarray) -> np.ndarray:
        return self._estimate_with_doubt(described)[0]

    def _estimate_with_doubt(self, described: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The members agree on runs like those of training, and part ways beyond them."""
        fits = zip(self._features(described), self.weights_, strict=True)
        members = _by_target([self._in_units(apply_weights(*fit)) for fit in fits])
        blend = self._blend(members)
        return blend, DOUBT * np.sqrt(self._blend((members - blend.T[..., None]) ** 2))

    def _features(self, described: np.ndarray) -> list[np.ndarray]:
        sets = []
        for name, view in self.views_(described).items():
            points, width = self.bumps_[name]
            distances = np.maximum(squared_distances(view, points), 0) / width
            sets += [view, *(np.exp(-distances / factor) for factor in WIDTHS)]
        return sets

    def _in_units(self, scaled: np.ndarray) -> np.ndarray:
        return np.stack([scale.back(scaled[..., place]) for place, scale in enumerate(self.scales_)], axis=-1)

    def _blend(self, members: np.ndarray) -> np.ndarray:
        return np.einsum("trm,tm->rt", members, self.shares_)


def _bumps(view: np.ndarray) -> tuple[np.ndarray, float]:
    """Their places, and their squared width: the mean squared distance between runs."""
    return stand_ins(view, BUMPS), max(2 * float(view.var(axis=0).sum()), 1e-9)


def _by_target(estimates: list[np.ndarray]) -> np.ndarray:
    """(target, run, member) from each feature set's (run, target and power) estimates."""
    runs, members = len(estimates[0]), len(POWERS) * len(estimates)
    return np.stack(estimates, axis=2).reshape(runs, -1, members).transpose(1, 0, 2)


def _shares(members: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Half goes to the members that each help the mean most in turn, and half to all by their own errors.

    The first half finds members that cancel each other's errors. The second is steadier on few runs.
    """
    errors, counts = members - amounts[:, None], np.zeros(members.shape[1])
    for _ in range(ROUNDS):
        counts[(((errors @ counts)[:, None] + errors) ** 2).sum(axis=0).argmin()] += 1
    squares = np.maximum((errors**2).mean(axis=0), 1e-100)
    merits = (squares.min() / squares) ** 3
    return (counts / ROUNDS + merits / merits.sum()) / 2
