"""What the models of classes and of amounts share: each run is checked for a failed measurement."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from enose.classifiers.bases.estimator import CurveEstimator
from enose.classifiers.bases.rates import KeptRuns, SlowerModels
from enose.classifiers.curves.inputs import as_dataset, fill_silence
from enose.classifiers.faults.answers import (
    Diagnosis,
    NoAnswerWarning,
    is_refused,
    listed,
    run_numbers,
    warn_of_refusals,
)
from enose.classifiers.faults.findings import Findings
from enose.classifiers.faults.liveness import Liveness
from enose.classifiers.faults.outlines import NARROWEST_TABLE, Outlines
from enose.classifiers.faults.screening import screen
from enose.recordings import sample_rate
from enose.recordings.steps import are_steps


@dataclass(frozen=True)
class Summaries:
    """What a model keeps of each run while it works: its own description, and the outlines that show faults."""

    described: np.ndarray
    outlines: Outlines | None

    def __getitem__(self, runs: Any) -> "Summaries":
        return Summaries(self.described[runs], self.outlines and self.outlines[runs])


class CheckedEstimator(CurveEstimator):
    """Describes each run on its own, and compares it with what the sensors did in training."""

    liveness_: Liveness | None
    left_out_: dict[Any, str]
    _checks_in_one_pass = False
    slower_: SlowerModels | None
    _is_rate_sensitive = False

    def diagnose(self, X: Any) -> list[Diagnosis]:
        """For each run: why it gets no answer, if it gets none, and its failed channels."""
        model, runs = self._prepare(X)
        return model._examine(runs)[1]

    def _prepare(self, X: Any) -> tuple[Self, Summaries]:
        """The model that suits the rate of X, and its summaries of X."""
        dataset, slower, model = as_dataset(X), getattr(self, "slower_", None), self
        has_rate = dataset is not None and dataset.attrs.get("axis") != "feature"
        if slower and has_rate and slower.are_needed_at(sample_rate(dataset)):
            model = slower.model_for(sample_rate(dataset), self._refit)
        return model, model._summarise(model._read(X if dataset is None else dataset, keep_gaps=True))

    def _refit(self, kept: KeptRuns, step: int) -> Self:
        """A companion, fitted to every so many samples of the kept runs."""
        raise NotImplementedError

    def _screen(self, runs: Summaries, codes: np.ndarray) -> np.ndarray:
        """Which training runs are sound, judged among those of the same code. The checks learn from those."""
        self.liveness_, self.left_out_ = None, {}
        has_failed = np.zeros(len(codes), bool)
        if runs.outlines and not self.inputs_.is_table:
            findings, has_failed = screen(runs.outlines, codes, self.inputs_.is_signed)
            if has_failed.any():
                diagnoses = findings.diagnoses(self.inputs_)
                self.left_out_ = {int(run): diagnoses[run].reason for run in np.flatnonzero(has_failed)}
        if runs.outlines:
            self.liveness_ = Liveness.fit(runs.outlines[~has_failed], self.inputs_.is_signed)
        return ~has_failed

    def _warn_of_left_out(self, X: Any) -> None:
        """From here on, `left_out_` knows the runs by their numbers in X."""
        if self.left_out_:
            numbers = run_numbers(X)
            self.left_out_ = {numbers[place]: reason for place, reason in self.left_out_.items()}
            warnings.warn(f"left out of training: {listed(self.left_out_)}", NoAnswerWarning, stacklevel=3)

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

    def _summarise(self, curves: np.ndarray) -> Summaries:
        channels, width = self.inputs_.shape
        if self.inputs_.is_table and (channels == 1 or width < NARROWEST_TABLE):
            return Summaries(self._describe(curves), None)
        curves, silent = fill_silence(curves)
        outlines = Outlines.of(curves, silent, self.inputs_.is_table, self._checks_in_one_pass)
        return Summaries(self._describe(curves), outlines)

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
        findings = examine(runs.outlines.calmed(is_step))
        return findings if self._checks_in_one_pass else findings.with_dead(is_step & (runs.outlines.silent > 0))

    def _without_dead(self, described: np.ndarray, findings: Findings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The descriptions for `_decide`, the (run, channel) dead sensors, and the runs that can do without them."""
        return described, findings.is_dead, findings.is_dead.sum(axis=1) == 0

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        raise NotImplementedError
