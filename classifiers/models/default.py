"""The classifier that needs no tuning: a discriminant for each view of a run and a forest, weighed on held-out runs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from enose.classifiers.bases.classifier import CurveClassifier
from enose.classifiers.curves.inputs import SHORTEST_CURVE
from enose.classifiers.curves.quantiles import interval_quantiles
from enose.classifiers.curves.views import FEWEST_POINTS, Views, blanked, thinned
from enose.classifiers.faults.findings import MOST_DEAD, Findings
from enose.classifiers.faults.suspects import SwingPatterns
from enose.classifiers.learning.discriminant import Scatter, fit_discriminant, squared_distances, validation_runs
from enose.classifiers.learning.folds import group_folds
from enose.classifiers.learning.forest import Forest, runs_for_trees
from enose.classifiers.learning.opinions import (
    FOREST,
    Opinions,
    combined,
    contrast,
    steadied,
    vote_scores,
    weigh_views,
    with_forest,
)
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
    # Models from earlier releases have neither.
    forest_: Forest | None = None
    contrast_: float | None = None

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
        # A model of format 1 fits its companions for slower rates when it needs them, and they must answer as they did.
        is_plain = self._is_of_format_1
        self.views_ = (Views.fit if is_plain else Views.fit_all)(described, self.inputs_)
        self.patterns_ = SwingPatterns.fit(described, codes, self.views_.floor)
        views = self.views_(described)
        fits = {name: fit_discriminant(view, codes) for name, view in views.items()}
        self.kernel_ = KernelMap.fit(views["all"], codes, fits["all"][0].centre, fits["all"][0].scale)
        fits["kernel"] = fit_discriminant(self.kernel_(views["all"]), codes, rescale=False)
        self.discriminants_ = {name: discriminant for name, (discriminant, _) in fits.items()}

        fold = None if is_plain else group_folds(codes, self._groups)
        runs, distances = validation_runs(codes, fold), {name: singly for name, (_, singly) in fits.items()}
        if fold is not None:
            distances = self._across_groups(views, codes, fold)
        held_out = {name: -np.log(each) for name, each in distances.items()}
        self.weights_ = weigh_views(held_out, codes[runs])

        self.forest_, self.contrast_ = None, None
        if len(runs) and not is_plain:
            features, is_seen = self._forest_features(described, views), runs_for_trees(codes, fold)
            self.forest_ = Forest.fit(features, codes, is_seen)
            held_out[FOREST] = vote_scores(self.forest_.shares(features[runs], ~is_seen[:, runs]))
            self.weights_ = with_forest(self.weights_, held_out, codes[runs])
            self.contrast_ = float(np.median(contrast(held_out, self.weights_)))

    def _across_groups(
        self, views: dict[str, np.ndarray], codes: np.ndarray, fold: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Each view's distances for the validation runs, while their folds are left out.

        The features' scales are fitted anew too. They would otherwise show in which features a new group differs.
        """
        runs = validation_runs(codes, fold)
        distances = {name: np.empty((len(runs), len(self.classes_))) for name in self.discriminants_}
        for number in np.unique(fold[runs]):
            known, is_new = fold != number, fold[runs] == number
            scatters = {name: Scatter.of(view[known], codes[known]) for name, view in views.items()}
            new = {name: view[runs[is_new]] for name, view in views.items()}
            kernel = KernelMap.fit(views["all"][known], codes[known], scatters["all"].centre, scatters["all"].scale)
            scatters["kernel"] = Scatter.of(kernel(views["all"][known]), codes[known], rescale=False)
            new["kernel"] = kernel(new["all"])
            for name, scatter in scatters.items():
                distances[name][is_new] = scatter.distances(new[name], self.discriminants_[name].shrinkage)
        return distances

    def _replace_runs(self) -> None:
        landmarks = self.kernel_.landmarks
        landmarks, whitening = re_expanded(landmarks, self.kernel_.whitening, count=max(len(landmarks), 100))
        self.kernel_ = replace(self.kernel_, landmarks=landmarks, whitening=whitening)

    def _forest_features(self, described: np.ndarray, views: dict[str, np.ndarray]) -> np.ndarray:
        """Quantiles of curves, and a table's features. A narrow table may hold heater scans, so it gives both."""
        parts = [views["all"]] if self.views_.is_table else []
        if not self.views_.is_table or FEWEST_POINTS <= described.shape[2] < SHORTEST_CURVE:
            parts.append(interval_quantiles(described, self.views_.floor))
        return np.concatenate(parts, axis=1)

    def _opinions(self, described: np.ndarray) -> Opinions:
        """Logarithms of distances give heavy tails: a view in which a run is far from every class says little."""
        views = self.views_(described)
        views["kernel"] = self.kernel_(views["all"])
        opinions = {name: -np.log(self.discriminants_[name].distances(view)) for name, view in views.items()}
        if self.forest_:
            opinions[FOREST] = vote_scores(self.forest_.shares(self._forest_features(described, views)))
        return opinions

    def _scores(self, described: np.ndarray) -> np.ndarray:
        opinions = self._opinions(described)
        if self.contrast_ is None:
            return combined(opinions, self.weights_)
        return steadied(opinions, self.weights_, self.contrast_)

    def _decide(self, described: np.ndarray) -> np.ndarray:
        return self._scores(described).argmax(axis=1)
