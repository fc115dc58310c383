"""An "unknown" answer for odours unlike anything in training."""

from typing import Any

import numpy as np
from sklearn.base import clone

from enose.classifiers.bases.classifier import CurveClassifier
from enose.classifiers.bases.estimator import check_parameters
from enose.classifiers.curves.views import Views, blanked, thinned
from enose.classifiers.faults.answers import no_answer_for
from enose.classifiers.faults.findings import MOST_DEAD, Findings
from enose.classifiers.learning.discriminant import Discriminant, fit_discriminant
from enose.classifiers.learning.folds import inner_folds
from enose.classifiers.models.default import Default
from enose.recordings import InputError

UNKNOWN = "unknown"
_VIEWS = ("log change", "fine log change", "slope", "pattern", "shape", "extremes", "pattern of extremes", "log level")


class WithUnknown(CurveClassifier):
    """Answers as `estimator` does, or "unknown" (-1 for numeric labels) for a run far from every class.

    Far means further than all but `false_alarms` of the training runs were while their group was held out.
    """

    _is_rate_sensitive = True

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
        self.estimator_._fit_described(self.estimator_._describe(described), codes, self._groups)

        values = thinned(described, self.inputs_)
        self.views_ = Views.fit(values, self.inputs_)
        views, fold = self.views_(values), inner_folds(codes, self._groups)
        self.discriminants_ = _discriminants(views, codes, np.ones(len(codes), bool))
        held_out = []
        for number in np.unique(fold):
            test = (fold == number) & np.isin(codes, codes[fold != number])
            if test.any():
                fitted = _discriminants(views, codes, fold != number)
                held_out.append([_distance(each, views, test) for each in (fitted, _of_single_channels(fitted))])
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
        strangeness = _distance(self.discriminants_, views, slice(None)) / self.limit_
        if (has_dead := alive < 1).any():
            distances = _distance(_of_single_channels(self.discriminants_), views, has_dead)
            strangeness[has_dead] = distances / np.sqrt(alive[has_dead]) / self.limit_with_dead_
        return strangeness

    def _decide(self, described: np.ndarray) -> np.ndarray:
        known = self.estimator_._decide(self.estimator_._describe(described))
        return np.where(self._strangeness(described) > 1, -1, known)

    def _name(self, indices: np.ndarray) -> np.ndarray:
        marker: Any = UNKNOWN if isinstance(self.classes_[0], str) else -1
        return np.append(self.classes_, marker)[indices]

    def _no_answer_label(self) -> Any:
        """Among numbers it must differ from the -1 of an unknown odour."""
        return no_answer_for(self._name(np.arange(-1, len(self.classes_))))


def _discriminants(views: dict[str, np.ndarray], codes: np.ndarray, runs: np.ndarray) -> dict[str, Discriminant]:
    present = np.unique(codes[runs], return_inverse=True)[1]
    return {name: fit_discriminant(views[name][runs], present, (0.1,))[0] for name in _VIEWS if name in views}


def _of_single_channels(discriminants: dict[str, Discriminant]) -> dict[str, Discriminant]:
    """Without the patterns across channels, which one dead sensor spoils altogether."""
    return {name: discriminant for name, discriminant in discriminants.items() if "pattern" not in name}


def _distance(discriminants: dict[str, Discriminant], views: dict[str, np.ndarray], runs: Any) -> np.ndarray:
    """To the nearest class, as the geometric mean over the views."""
    squares = [discriminant.distances(views[name][runs]) for name, discriminant in discriminants.items()]
    return np.exp(np.log(squares).mean(axis=0).min(axis=1) / 2)
