"""The classifier that needs no tuning: one discriminant for each view of a run, weighted by leave-one-out loss."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from enose.classifiers.bases.classifier import CurveClassifier
from enose.classifiers.curves.views import Views, blanked, thinned
from enose.classifiers.faults.findings import MOST_DEAD, Findings
from enose.classifiers.faults.suspects import SwingPatterns
from enose.classifiers.learning.discriminant import fit_discriminant, sharpen, squared_distances, validation_runs
from enose.classifiers.learning.stand_ins import re_expanded

MOST_LANDMARKS = 400


@dataclass
class KernelMap:
    """Nyström coordinates of a Gaussian kernel, in which a class may be curved or have several clusters."""

    centre: np.ndarray
    scale: np.ndarray
    landmarks: np.ndarray
    whitening: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, codes: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> "KernelMap":
        chosen = np.linspace(0, len(codes) - 1, min(len(codes), MOST_LANDMARKS)).astype(int)
        landmarks = (features[np.argsort(codes, kind="stable")[chosen]] - centre) / scale
        distances = squared_distances(landmarks, landmarks)
        width = max(float(np.median(distances)), 1e-9)
        values, vectors = np.linalg.eigh(np.exp(-distances / width))
        kept = values > 1e-8 * values[-1]
        return cls(centre, scale * width**0.5, landmarks / width**0.5, vectors[:, kept] / np.sqrt(values[kept]))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return np.exp(-squared_distances((features - self.centre) / self.scale, self.landmarks)) @ self.whitening


class Default(CurveClassifier):
    """Takes any number of channels and samples, in any unit and of either sign.

    With a dead sensor it answers from the others: the features that the sensor takes part in are left out.
    """

    _is_rate_sensitive = True

    def predict_proba(self, X: Any) -> np.ndarray:
        """(run, class) probabilities, which are NaN for a run that gets no answer."""
        return self._per_run(X, lambda model, described: softmax(model._scores(described), axis=1))

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        return thinned(curves, self.inputs_)

    def _without_dead(self, described: np.ndarray, findings: Findings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        is_dead = findings.is_dead
        copes = is_dead.mean(axis=1) <= MOST_DEAD
        left_out = is_dead & copes[:, None]
        if patterns := getattr(self, "patterns_", None):
            # A suspect is not named, as a sound one is no rarity on another unit. Doing without it costs little.
            left_out |= patterns.suspects(described) & ~is_dead.any(axis=1, keepdims=True)
        return blanked(described, left_out), is_dead, copes

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        self.views_ = Views.fit(described, self.inputs_)
        self.patterns_ = SwingPatterns.fit(described, codes, self.views_.floor)
        views = self.views_(described)
        fits = {name: fit_discriminant(view, codes) for name, view in views.items()}
        self.kernel_ = KernelMap.fit(views["all"], codes, fits["all"][0].centre, fits["all"][0].scale)
        fits["kernel"] = fit_discriminant(self.kernel_(views["all"]), codes, rescale=False)
        self.discriminants_ = {name: discriminant for name, (discriminant, _) in fits.items()}

        truth = codes[validation_runs(codes)]
        held_out = {name: -np.log(distances) for name, (_, distances) in fits.items()}
        weights = {}
        for name, scores in held_out.items():
            factor, loss = sharpen(scores, truth)
            weights[name] = factor / (loss + 0.05)
        if not len(truth):  # one run a class shows nothing about the views, so only the plainest have a say
            weights = {name: float(name in ("level", "log level", "log change")) for name in weights}
        overall = sharpen(np.sum([weights[name] * scores for name, scores in held_out.items()], axis=0), truth)[0]
        self.weights_ = {name: overall * weight for name, weight in weights.items()}

    def _replace_runs(self) -> None:
        landmarks = self.kernel_.landmarks
        landmarks, whitening = re_expanded(landmarks, self.kernel_.whitening, count=max(len(landmarks), 100))
        self.kernel_ = replace(self.kernel_, landmarks=landmarks, whitening=whitening)

    def _scores(self, described: np.ndarray) -> np.ndarray:
        """Logarithms of distances give heavy tails: a view in which a run is far from every class says little."""
        views = self.views_(described)
        views["kernel"] = self.kernel_(views["all"])
        parts = [-self.weights_[name] * np.log(self.discriminants_[name].distances(views[name])) for name in views]
        return np.sum(parts, axis=0)

    def _decide(self, described: np.ndarray) -> np.ndarray:
        return self._scores(described).argmax(axis=1)
