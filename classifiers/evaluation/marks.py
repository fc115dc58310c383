"""A fitted model's answers to runs that it never saw, against the truth. Every study counts errors this way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from enose.classifiers.faults.answers import NO_ANSWER, diagnose, quietly

NO_REASON = "the model gave no reason"


@dataclass(frozen=True)
class Marks:
    truth: np.ndarray
    named: np.ndarray
    reasons: np.ndarray
    """Why a run got no answer. Empty if it got one."""

    @classmethod
    def of(cls, fitted: Any, runs: Any, truth: np.ndarray) -> Self:
        """For a model whose `predict` takes `runs` and gives their labels as text."""
        with quietly():
            named = np.asarray(fitted.predict(runs)).astype(str)
        reasons = np.full(len(named), "", object)
        if (is_refused := named == NO_ANSWER).any():
            reasons[is_refused] = np.array([each.reason or NO_REASON for each in diagnose(fitted, runs)])[is_refused]
        return cls(np.asarray(truth).astype(str), named, reasons)

    @property
    def correct(self) -> np.ndarray:
        """A run with no answer is not correct."""
        return (self.named == self.truth) & (self.reasons == "")

    @property
    def refusals(self) -> list[str]:
        return [reason for reason in self.reasons.tolist() if reason]

    def confusion(self, classes: Sequence[str]) -> tuple[list[str], np.ndarray]:
        """The classes followed by any other answer, such as "unknown", and the counts of (true, named)."""
        names = [*classes, *np.setdiff1d(self.named, classes).tolist()]
        place = {name: index for index, name in enumerate(names)}
        counts = np.zeros((len(names), len(names)), int)
        np.add.at(counts, ([place[name] for name in self.truth], [place[name] for name in self.named]), 1)
        return names, counts
