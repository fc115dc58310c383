"""The classifier that needs no tuning: one discriminant for each view of a run, weighted by leave-one-out loss."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from enose.classifiers.base import CurveClassifier
from enose.classifiers.discriminant import fit_discriminant, sharpen, squared_distances, validation_runs
from enose.classifiers.views import Views, thinned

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
    """Takes any number of channels and samples, in any unit and of either sign."""

    _is_rate_sensitive = True

    def predict_proba(self, X: Any) -> np.ndarray:
        model, described = self._prepare(X)
        return softmax(model._scores(described), axis=1)

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        return thinned(curves, self.inputs_)

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        self.views_ = Views.fit(described, self.inputs_.is_table)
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

    def _scores(self, described: np.ndarray) -> np.ndarray:
        """Logarithms of distances give heavy tails: a view in which a run is far from every class says little."""
        views = self.views_(described)
        views["kernel"] = self.kernel_(views["all"])
        parts = [-self.weights_[name] * np.log(self.discriminants_[name].distances(views[name])) for name in views]
        return np.sum(parts, axis=0)

    def _decide(self, described: np.ndarray) -> np.ndarray:
        return self._scores(described).argmax(axis=1)
