"""An "unknown" answer for odours unlike anything in training."""

from typing import Any

import numpy as np
from sklearn.base import clone

from enose.classifiers.bases.classifier import CurveClassifier
from enose.classifiers.bases.estimator import check_parameters
from enose.classifiers.curves.views import Views, blanked, thinned
from enose.classifiers.faults.answers import no_answer_for
from enose.classifiers.faults.findings import MOST_DEAD, Findings
from enose.classifiers.learning.discriminant import Scatter, fit_discriminant
from enose.classifiers.learning.folds import inner_folds
from enose.classifiers.models.default import Default
from enose.recordings import InputError

UNKNOWN = "unknown"
_OF_SINGLE_CHANNELS = ("log change", "fine log change", "slope", "shape", "extremes", "roughness", "log level")
_ACROSS_CHANNELS = ("pattern", "pattern of extremes", "correlation", "convolutions")
"""One dead sensor spoils much or all of these views."""
SHRINKAGE = 0.1
CONVOLUTIONS_WEIGHT = 8.0
"""In plain views. The convolutions change least from one unit or day to the next."""
DISSENT = 2.0
"""How much it counts that the views place a run nearest to different classes."""


class WithUnknown(CurveClassifier):
    """Answers as `estimator` does, or "unknown" (-1 for numeric labels) for a run far from every class.

    Far means further than all but `false_alarms` of the training runs were while their group was held out.
    """

    _is_rate_sensitive = True
    dissent_ = 0.0
    """Models from earlier releases set their limits without it."""

    def __init__(self, estimator: Any, false_alarms: float = 0.05):
        self.estimator = estimator
        self.false_alarms = false_alarms

    def strangeness(self, X: Any) -> np.ndarray:
        """The distance to the nearest class, where 1 is the limit. It is NaN for a run that gets no answer."""
        return self._per_run(X, lambda model, curves: model._strangeness(curves))

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        return curves

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        check_parameters(self, false_alarms=(0.0, 0.5))
        if not isinstance(self.estimator, CurveClassifier):
            raise InputError(f"only a classifier of this package can answer {UNKNOWN!r}")
        if self._name(np.array([-1]))[0] in self.classes_.tolist():
            raise InputError(f"a class is already labelled {self._name(np.array([-1]))[0]}; rename it or leave it out")
        self.estimator_ = clone(self.estimator)
        self.estimator_.inputs_ = self.inputs_
        self.estimator_._is_of_format_1 = is_plain = self._is_of_format_1
        self.estimator_._fit_described(self.estimator_._describe(described), codes, self._groups)
        self.estimator_._is_of_format_1 = False  # when it is saved, this model replaces the runs of both

        values = thinned(described, self.inputs_)
        self.views_ = (Views.fit if is_plain else Views.fit_all)(values, self.inputs_)
        views, fold = self.views_(values), inner_folds(codes, self._groups)
        names = [name for name in _OF_SINGLE_CHANNELS + _ACROSS_CHANNELS if name in views]
        names = [name for name in names if not (is_plain and name in ("roughness", "correlation"))]
        self.discriminants_ = {name: fit_discriminant(views[name], codes, (SHRINKAGE,))[0] for name in names}
        self.dissent_ = 0.0 if is_plain else DISSENT
        held_out = []
        for number in np.unique(fold):
            test = (fold == number) & np.isin(codes, codes[fold != number])
            if test.any():
                known, present = fold != number, np.unique(codes[fold != number], return_inverse=True)[1]
                scatters = {name: Scatter.of(views[name][known], present) for name in names}
                squares = {name: scatters[name].distances(views[name][test], SHRINKAGE) for name in names}
                held_out.append([self._distance(squares), self._distance(_of_single_channels(squares))])
        if not held_out:
            raise InputError("each class has one run, so there is no telling how far a known odour may stray")
        distances = np.sort(np.concatenate(held_out, axis=1))
        # The conformal rank. With few runs it is the largest distance, which 1 in (runs + 1) new runs exceeds.
        rank = int(np.ceil((distances.shape[1] + 1) * (1 - self.false_alarms)))
        self.limit_, self.limit_with_dead_ = distances[:, min(rank, distances.shape[1]) - 1].tolist()

    def _replace_runs(self) -> None:
        self.estimator_._replace_runs()

    def _without_dead(self, described: np.ndarray, findings: Findings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if not isinstance(self.estimator_, Default) or not hasattr(self, "limit_with_dead_"):
            return super()._without_dead(described, findings)
        # Only a sensor that is surely dead is left out. One that is merely weak may be the sign of a new odour.
        copes = findings.is_dead.mean(axis=1) <= MOST_DEAD
        return blanked(described, findings.is_dead & copes[:, None]), findings.is_dead, copes

    def _strangeness(self, curves: np.ndarray) -> np.ndarray:
        views, alive = self.views_(thinned(curves, self.inputs_)), np.isfinite(curves[..., 0]).mean(axis=1)
        squares = {name: discriminant.distances(views[name]) for name, discriminant in self.discriminants_.items()}
        strangeness = self._distance(squares) / self.limit_
        if (has_dead := alive < 1).any():
            distances = self._distance(_of_single_channels(squares))[has_dead]
            strangeness[has_dead] = distances / np.sqrt(alive[has_dead]) / self.limit_with_dead_
        return strangeness

    def _distance(self, squares: dict[str, np.ndarray]) -> np.ndarray:
        """To the nearest class, as the geometric mean over the views, and more if each view has its own nearest."""
        weights = [CONVOLUTIONS_WEIGHT if name == "convolutions" else 1.0 for name in squares]
        logarithms = np.log(list(squares.values())) / 2
        to_one = np.average(logarithms, axis=0, weights=weights).min(axis=1)
        to_any = np.average(logarithms.min(axis=2), axis=0, weights=weights)
        return np.exp(to_one + self.dissent_ * (to_one - to_any))

    def _decide(self, described: np.ndarray) -> np.ndarray:
        known = self.estimator_._decide(self.estimator_._describe(described))
        return np.where(self._strangeness(described) > 1, -1, known)

    def _name(self, indices: np.ndarray) -> np.ndarray:
        marker: Any = UNKNOWN if isinstance(self.classes_[0], str) else -1
        return np.append(self.classes_, marker)[indices]

    def _no_answer_label(self) -> Any:
        """Among numbers it must differ from the -1 of an unknown odour."""
        return no_answer_for(self._name(np.arange(-1, len(self.classes_))))


def _of_single_channels(squares: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: each for name, each in squares.items() if name in _OF_SINGLE_CHANNELS}
