"""A shrinkage discriminant on the folds of the evaluation. It is quick enough to be fitted hundreds of times."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from enose.classifiers.evaluation.split import Split
from enose.classifiers.learning.discriminant import Discriminant, fit_discriminant
from enose.classifiers.learning.folds import cross_validated_interval

MOST_TRAINING_RUNS = 1500
FURTHEST = 6.0
"""In standard deviations of the training runs. One wild reading must not decide an answer, or a figure's scale."""


@dataclass(frozen=True)
class Fitted:
    discriminant: Discriminant
    known: np.ndarray
    """The codes of the classes that it learnt."""
    reach: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray, codes: np.ndarray) -> "Fitted":
        known, dense = np.unique(codes, return_inverse=True)
        return cls(fit_discriminant(features, dense)[0], known, FURTHEST * features.std(axis=0))

    def tamed(self, features: np.ndarray) -> np.ndarray:
        return np.clip(features, self.discriminant.centre - self.reach, self.discriminant.centre + self.reach)

    def answers(self, features: np.ndarray) -> np.ndarray:
        """Features that are NaN are left out, as if training had not had them."""
        return self.known[self.discriminant.distances(self.tamed(features)).argmin(axis=1)]


@dataclass(frozen=True)
class Probe:
    split: Split
    codes: np.ndarray
    scored: np.ndarray
    """Which runs the evaluation scored."""
    folds: list[tuple[np.ndarray, np.ndarray]]
    """The places of the runs to learn from, and of those to test."""

    @classmethod
    def of(cls, split: Split, codes: np.ndarray, scored: np.ndarray) -> "Probe":
        folds = [
            (at_most(np.flatnonzero(split.training(number)), codes), np.flatnonzero(scored & (split.fold == number)))
            for number in np.unique(split.fold[scored])
        ]
        return cls(split, codes, scored, folds)

    def fits(self, features: np.ndarray) -> Iterator[tuple[Fitted, np.ndarray]]:
        """For each fold, a discriminant and the runs that it never saw."""
        return ((Fitted.of(features[train], self.codes[train]), test) for train, test in self.folds)

    def correct(self, features: np.ndarray) -> np.ndarray:
        """For each run, whether it is named rightly when it is held out."""
        correct = np.zeros(len(self.codes))
        for train, test in self.folds:
            correct[test] = self.hits(features, train, test)
        return correct

    def hits(self, features: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        return Fitted.of(features[train], self.codes[train]).answers(features[test]) == self.codes[test]

    def score(self, correct: np.ndarray) -> dict[str, float]:
        """The accuracy, and the ends of its 95 % interval."""
        correct, scored = correct[self.scored].astype(float), self.scored
        low, high = cross_validated_interval(correct, self.codes[scored], self.split.clusters[scored])
        return {"accuracy": float(correct.mean()), "low": low, "high": high}


def at_most(places: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Of a large dataset, the same number of runs from each class that has them, spread over its runs."""
    if len(places) <= MOST_TRAINING_RUNS:
        return places
    classes = [places[codes[places] == code] for code in np.unique(codes[places])]
    most = max(MOST_TRAINING_RUNS // len(classes), 2)
    return np.concatenate([own[np.linspace(0, len(own) - 1, min(len(own), most)).astype(int)] for own in classes])
