"""What all classifiers share: the scikit-learn contract, and no answer for a failed measurement."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, clone

from enose.classifiers.bases.estimator import CurveEstimator, checked_labels, labelled
from enose.classifiers.bases.rates import KeptRuns, SlowerModels
from enose.classifiers.curves.inputs import as_dataset, fill_silence
from enose.classifiers.faults.answers import (
    Diagnosis,
    NoAnswerWarning,
    is_refused,
    listed,
    no_answer_for,
    run_numbers,
    warn_of_refusals,
)
from enose.classifiers.faults.findings import Findings
from enose.classifiers.faults.liveness import Liveness
from enose.classifiers.faults.outlines import NARROWEST_TABLE, Outlines
from enose.classifiers.faults.screening import screen
from enose.classifiers.learning.folds import dependent_runs
from enose.recordings import InputError, sample_rate
from enose.recordings.steps import are_steps


@dataclass(frozen=True)
class Summaries:
    """What a model keeps of each run while it works: its own description, and the outlines that show faults."""

    described: np.ndarray
    outlines: Outlines | None

    def __getitem__(self, runs: Any) -> "Summaries":
        return Summaries(self.described[runs], self.outlines and self.outlines[runs])


class CurveClassifier(ClassifierMixin, CurveEstimator):
    """Subclasses describe each run on its own, then learn from the descriptions.

    `_summarise` sees no other run and fits nothing, so cross-validation calls it once for all folds.
    While `_learn` runs, `_groups` says which runs depend on each other.
    """

    liveness_: Liveness | None
    left_out_: dict[Any, str]
    slower_: SlowerModels | None
    _is_rate_sensitive = False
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
        if dataset is not None and groups is None:
            groups = dependent_runs(as_dataset(X))[0]
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        curves = self._read(X, fitting=True)
        self._is_of_format_1 = False
        self._fit_runs(self._summarise(curves), y, groups)
        kept = KeptRuns.of(curves, self.inputs_, y, groups) if self._is_rate_sensitive else None
        self.slower_ = SlowerModels.of(kept) if kept else None
        if self.left_out_:
            numbers = run_numbers(X)
            self.left_out_ = {numbers[place]: reason for place, reason in self.left_out_.items()}
            warnings.warn(f"left out of training: {listed(self.left_out_)}", NoAnswerWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A label for each run. A failed measurement gets "no answer" or a negative number, and a warning."""
        model, runs = self._prepare(X)
        labels, diagnoses = model._answer_runs(runs)
        warn_of_refusals(X, diagnoses)
        return labels

    def diagnose(self, X: Any) -> list[Diagnosis]:
        """For each run: why it gets no answer, if it gets none, and its failed channels."""
        model, runs = self._prepare(X)
        return model._examine(runs)[1]

    def _checked(self, X: Any) -> tuple[Self, np.ndarray, np.ndarray]:
        """The model that suits X, its description of X, and which runs get no answer."""
        model, runs = self._prepare(X)
        described, diagnoses = model._examine(runs)
        warn_of_refusals(X, diagnoses)
        return model, described, is_refused(diagnoses)

    def _per_run(self, X: Any, compute: Callable[[Self, np.ndarray], np.ndarray]) -> np.ndarray:
        """`compute(model, described)`, with NaN for the runs that get no answer."""
        model, described, refused = self._checked(X)
        values = compute(model, described)
        values[refused] = np.nan
        return values

    def _prepare(self, X: Any) -> tuple[Self, Summaries]:
        """The model that suits the rate of X, and its summaries of X."""
        dataset, slower, model = as_dataset(X), getattr(self, "slower_", None), self
        has_rate = dataset is not None and dataset.attrs.get("axis") != "feature"
        if slower and has_rate and slower.are_needed_at(sample_rate(dataset)):
            model = slower.model_for(sample_rate(dataset), self._refit)
        return model, model._summarise(model._read(X if dataset is None else dataset, keep_gaps=True))

    def _refit(self, kept: KeptRuns, step: int) -> Self:
        model = clone(self)
        curves, model.inputs_ = kept.thinned(step)
        model._is_of_format_1 = self._is_of_format_1
        return model._fit_runs(model._summarise(curves), kept.labels, kept.groups)

    def _summarise(self, curves: np.ndarray) -> Summaries:
        channels, width = self.inputs_.shape
        if self.inputs_.is_table and (channels == 1 or width < NARROWEST_TABLE):
            return Summaries(self._describe(curves), None)
        curves, silent = fill_silence(curves)
        return Summaries(self._describe(curves), Outlines.of(curves, silent, self.inputs_.is_table))

    def _fit_runs(self, runs: Summaries, y: Any, groups: Any = None) -> Self:
        y = checked_labels(y, len(runs.described))
        self.liveness_, self.left_out_ = None, {}
        if runs.outlines and not self.inputs_.is_table:
            findings, has_failed = screen(runs.outlines, np.unique(y, return_inverse=True)[1])
            if has_failed.any():
                diagnoses = findings.diagnoses(self.inputs_)
                self.left_out_ = {int(run): diagnoses[run].reason for run in np.flatnonzero(has_failed)}
                runs, y = runs[~has_failed], y[~has_failed]
                groups = None if groups is None else np.asarray(groups)[~has_failed]
        if runs.outlines:
            self.liveness_ = Liveness.fit(runs.outlines)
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

    def _examine(self, runs: Summaries) -> tuple[np.ndarray, list[Diagnosis]]:
        """The descriptions to decide on, and a diagnosis of each run."""
        findings = self._findings(runs)
        described, is_dead, copes = self._without_dead(runs.described, findings)
        return described, replace(findings, is_dead=is_dead).diagnoses(self.inputs_, copes)

    def _findings(self, runs: Summaries) -> Findings:
        if runs.outlines is None or self.liveness_ is None:
            return Findings.none(len(runs.described), self.inputs_.shape[0])
        examine = self.liveness_.examine_table if self.inputs_.is_table else self.liveness_.examine
        if not (is_step := are_steps(self.inputs_.channels)).any():
            return examine(runs.outlines)
        # A scanned sensor stands still in its sleep, and leaps as it wakes. If it is silent, the others can answer.
        return examine(runs.outlines.calmed(is_step)).with_dead(is_step & (runs.outlines.silent > 0))

    def _admit(self, batch: Summaries) -> np.ndarray:
        """Which runs of a new batch a model may adapt to. The checks learn from them how weak the sensors now are."""
        is_sound = ~self._findings(batch).has_failed
        if batch.outlines and self.liveness_ and is_sound.any():
            self.liveness_ = self.liveness_.after_drift(batch.outlines[is_sound])
        return is_sound

    def _without_dead(self, described: np.ndarray, findings: Findings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The descriptions for `_decide`, the (run, channel) dead sensors, and the runs that can do without them."""
        return described, findings.is_dead, findings.is_dead.sum(axis=1) == 0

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
        if groups is not None and np.shape(groups) != y.shape:
            raise InputError(f"groups must give one value for each of the {len(y)} runs, not {np.size(groups)}")
        self._groups = np.arange(len(y)) if groups is None else np.asarray(groups)
        try:
            self._learn(described, codes)
        finally:
            del self._groups
        return self

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        raise NotImplementedError

    def _decide(self, described: np.ndarray) -> np.ndarray:
        """Indices into `classes_`."""
        raise NotImplementedError
