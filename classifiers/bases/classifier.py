"""What all classifiers share: the scikit-learn contract, and no answer for a failed measurement."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, clone

from enose.classifiers.bases.checked import CheckedEstimator, Summaries
from enose.classifiers.bases.estimator import checked_labels, labelled
from enose.classifiers.bases.rates import KeptRuns, SlowerModels
from enose.classifiers.curves.inputs import as_dataset
from enose.classifiers.curves.targets import target_hint
from enose.classifiers.faults.answers import (
    Diagnosis,
    is_refused,
    no_answer_for,
    warn_of_refusals,
)
from enose.classifiers.learning.folds import checked_groups, dependent_runs
from enose.recordings import InputError


class CurveClassifier(ClassifierMixin, CheckedEstimator):
    """Subclasses describe each run on its own, then learn from the descriptions.

    `_summarise` sees no other run and fits nothing, so cross-validation calls it once for all folds.
    While `_learn` runs, `_groups` says which runs depend on each other.
    """

    _is_of_format_1 = False
    """Such a model gives the answers that it gave, and so keeps the runs in its kernels until it is saved again."""

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Labels and groups come from the dataset unless they are given. Groups guide any inner validation.

        Failed measurements are left out, and `left_out_` gives the reason for each by its run's number.
        """
        dataset = as_dataset(X)
        if dataset is not None and y is None:
            X = labelled(dataset)
            y = X["label"].values.astype(str)
            if len(set(y)) == 1 and (hint := target_hint(X)):
                raise InputError(f"all runs have the label {str(y[0])!r}; a classifier needs two or more{hint}")
        if dataset is not None and groups is None:
            groups = dependent_runs(as_dataset(X))[0]
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        curves = self._read(X, fitting=True)
        groups = None if groups is None else checked_groups(groups, len(curves))
        self._is_of_format_1 = False
        self._fit_runs(self._summarise(curves), y, groups)
        kept = KeptRuns.of(curves, self.inputs_, y, groups) if self._is_rate_sensitive else None
        self.slower_ = SlowerModels.of(kept) if kept else None
        self._warn_of_left_out(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A label for each run. A failed measurement gets "no answer" or a negative number, and a warning."""
        model, runs = self._prepare(X)
        labels, diagnoses = model._answer_runs(runs)
        warn_of_refusals(X, diagnoses)
        return labels

    def _refit(self, kept: KeptRuns, step: int) -> Self:
        model = clone(self)
        curves, model.inputs_ = kept.thinned(step)
        model._is_of_format_1 = self._is_of_format_1
        return model._fit_runs(model._summarise(curves), kept.labels, kept.groups)

    def _fit_runs(self, runs: Summaries, y: Any, groups: Any = None) -> Self:
        y = checked_labels(y, len(runs.described))
        is_sound = self._screen(runs, np.unique(y, return_inverse=True)[1])
        if not is_sound.all():
            runs, y = runs[is_sound], y[is_sound]
            groups = None if groups is None else np.asarray(groups)[is_sound]
        self._fit_described(runs.described, y, groups)
        if not self._is_of_format_1:
            self._replace_runs()
        return self

    def _answer_runs(self, runs: Summaries) -> tuple[np.ndarray, list[Diagnosis]]:
        described, diagnoses = self._examine(runs)
        labels, refused = self._name(self._decide(described)), is_refused(diagnoses)
        if refused.any():
            labels = np.append(labels, self._no_answer_label())
            labels = np.where(refused, labels[-1], labels[:-1])
        return labels, diagnoses

    def _admit(self, batch: Summaries) -> np.ndarray:
        """Which runs of a new batch a model may adapt to. The checks learn from them how weak the sensors now are."""
        is_sound = ~self._findings(batch).has_failed
        if batch.outlines and self.liveness_ and is_sound.any():
            self.liveness_ = self.liveness_.after_drift(batch.outlines[is_sound])
        return is_sound

    def _replace_runs(self) -> None:
        """After fitting: put stand-ins wherever the model holds single training runs."""

    def _forget_runs(self) -> None:
        """On a copy that is about to be saved: drop the runs that the model keeps for later fitting."""

    def _name(self, indices: np.ndarray) -> np.ndarray:
        return self.classes_[indices]

    def _no_answer_label(self) -> Any:
        return no_answer_for(self.classes_)

    def _fit_described(self, described: np.ndarray, y: Any, groups: Any = None) -> Self:
        y = checked_labels(y, len(described))
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"all runs belong to one class, {str(y[0])!r}; a classifier needs two or more")
        self._groups = np.arange(len(y)) if groups is None else np.asarray(groups)
        try:
            self._learn(described, codes)
        finally:
            del self._groups
        return self

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        raise NotImplementedError

    def _decide(self, described: np.ndarray) -> np.ndarray:
        """Indices into `classes_`."""
        raise NotImplementedError
