"""Each run's answer from a model that never saw it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from enose.classifiers.bases.classifier import CurveClassifier
from enose.classifiers.curves.inputs import read_training
from enose.classifiers.evaluation.marks import Marks
from enose.classifiers.evaluation.split import Split
from enose.classifiers.faults.answers import NO_ANSWER, quietly
from enose.classifiers.models.online import ReservoirClassifier
from enose.classifiers.models.unmixing import Unmixer
from enose.recordings import Progress


@dataclass
class HeldOut:
    answers: np.ndarray
    reasons: np.ndarray
    """Why a run got no answer. Empty if it got one."""
    chances: np.ndarray | None = None
    """From a streaming model: (run, class, step) probabilities, which are zero for a run with no answer."""
    seconds: np.ndarray | None = None


def answer_held_out(
    estimator: Any, labels: np.ndarray, split: Split, tested: np.ndarray, progress: Progress | None
) -> HeldOut:
    """Fit and test the folds whose numbers are in `tested`."""
    classes = np.unique(labels)
    result = HeldOut(np.full(len(labels), "", object), np.full(len(labels), "", object))
    with quietly():
        for done, (test, fitted, runs) in enumerate(_fit_folds(estimator, labels, split, tested), 1):
            result.answers[test], result.reasons[test] = _answers(fitted, runs, labels[test])
            if isinstance(fitted, ReservoirClassifier):
                result.seconds = fitted.seconds()
                if result.chances is None:
                    result.chances = np.zeros((len(labels), len(classes), len(result.seconds)))
                cells = np.ix_(test, classes.searchsorted(fitted.classes_))
                result.chances[cells] = fitted._over_time(runs.described).transpose(0, 2, 1)
                result.chances[result.reasons != ""] = 0
            if progress:
                progress(done, len(tested))
    return result


def _fit_folds(
    estimator: Any, labels: np.ndarray, split: Split, tested: np.ndarray
) -> Iterator[tuple[np.ndarray, Any, Any]]:
    """For each fold: which runs it holds, a model that never saw them, and those runs as that model takes them."""
    data = split.survey.data
    is_ours = isinstance(estimator, CurveClassifier)
    runs = estimator._summarise(estimator._read(data, fitting=True)) if is_ours else read_training(data)[0]
    for number in tested:
        train, test = split.training(number), split.fold == number
        fresh = clone(estimator)
        if is_ours:
            fresh.inputs_ = estimator.inputs_
            fresh._fit_runs(runs[train], labels[train], split.clusters[train])
        else:
            fresh.fit(runs[train], labels[train])
        yield test, fresh, runs[test]


def _answers(fitted: Any, runs: Any, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The answers, and the reason for each that is missing. Our models take the summaries that all folds share."""
    if not isinstance(fitted, CurveClassifier):
        marks = Marks.of(fitted, runs, truth)
        return marks.named, marks.reasons
    answers, diagnoses = fitted._answer_runs(runs)
    reasons = np.array([diagnosis.reason for diagnosis in diagnoses])
    if isinstance(fitted, Unmixer):
        answers = np.where(reasons == "", fitted._unmix(runs.described).labels, NO_ANSWER)
    return answers, reasons
