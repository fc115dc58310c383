"""The base class for a classifier of another package."""

from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if

from enose.classifiers.bases.checked import Summaries
from enose.classifiers.bases.classifier import CurveClassifier
from enose.classifiers.faults.answers import Diagnosis, is_refused
from enose.recordings import InputError


class Classifier(CurveClassifier):
    """Write `describe`, `learn` and `decide`, and get a scikit-learn classifier that works as the bundled ones do.

    It takes datasets and arrays, matches channels, units and rates, and gives no answer for a failed measurement.
    Parameters are keywords of `__init__` with defaults, each stored under its own name.
    A method `chances(features)` that gives (run, class) probabilities adds `predict_proba` and a confidence.
    """

    def describe(self, curves: np.ndarray) -> np.ndarray:
        """(run, feature) numbers from (run, channel, time) readings. `self.inputs_` gives their names, units and rate.

        Treat each run on its own and fit nothing here, because cross-validation describes the runs once for all folds.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method describe(curves)")

    def learn(self, features: np.ndarray, codes: np.ndarray) -> None:
        """Fit to the sound training runs. `codes` are their places in `self.classes_`.

        A model file can hold numbers, text, arrays, lists, dicts, and the scikit-learn estimators that skops trusts.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method learn(features, codes)")

    def decide(self, features: np.ndarray) -> np.ndarray:
        """For each run, a place in `self.classes_`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method decide(features)")

    @available_if(lambda self: hasattr(self, "chances"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """(run, class) probabilities, which are NaN for a run that gets no answer."""
        return self._per_run(X, _chances)

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):  # a failed sensor may read zero
            features = np.asarray(self.describe(curves.copy()), float)
        if features.ndim < 2 or len(features) != len(curves):
            raise InputError(
                f"{type(self).__name__}.describe must give a row for each of {len(curves)} runs, "
                f"not values of shape {features.shape}"
            )
        return features

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        if unusable := int((~_is_finite(described)).sum()):
            raise InputError(f"{type(self).__name__}.describe gives NaN or infinity for {unusable} training runs")
        self.learn(described, codes)

    def _examine(self, runs: Summaries) -> tuple[np.ndarray, list[Diagnosis]]:
        described, diagnoses = super()._examine(runs)
        for run in np.flatnonzero(~_is_finite(described) & ~is_refused(diagnoses)):
            diagnoses[run] = diagnoses[run]._replace(reason="its features are not finite")
        return described, diagnoses

    def _decide(self, described: np.ndarray) -> np.ndarray:
        """-1 for a run that could not be described, which a model around this one calls unknown."""
        codes, usable = np.full(len(described), -1), _is_finite(described)
        if usable.any():
            codes[usable] = self._checked_places(self.decide(described[usable]), usable.sum())
        return codes

    def _checked_places(self, answers: Any, runs: int) -> np.ndarray:
        """NumPy would spread one answer over all runs, round a fraction, and count a negative place from the end."""
        places = np.asarray(answers)
        if places.shape != (runs,) or not np.isin(places, np.arange(len(self.classes_))).all():
            raise InputError(
                f"{type(self).__name__}.decide must give a place in classes_, from 0 to {len(self.classes_) - 1}, "
                f"for each of {runs} runs, not {places!r:.100}"
            )
        return places


def _chances(model: Any, features: np.ndarray) -> np.ndarray:
    chances, usable = np.full((len(features), len(model.classes_)), np.nan), _is_finite(features)
    if usable.any():
        given, shape = np.asarray(model.chances(features[usable])), chances[usable].shape
        if given.shape != shape:
            raise InputError(f"{type(model).__name__}.chances must give (run, class) as {shape}, not {given.shape}")
        chances[usable] = given
    return chances


def _is_finite(features: np.ndarray) -> np.ndarray:
    return np.isfinite(features.reshape(len(features), -1)).all(axis=1)
