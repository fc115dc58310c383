"""Judging each run as it ends: by a classifier, and against a calibrated twin."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from enose.controllers import Controller
from enose.physics.errors import InputError
from enose.physics.units import Quantity, to_unit
from enose.recordings import Layout, Run, from_runs, some
from enose.recordings.steps import is_asleep
from enose.scenarios.bench.shadow import Shadow
from enose.scenarios.planning import Planned
from enose.scenarios.scenario import Scenario
from enose.twin.rig import Rig


@dataclass(frozen=True)
class Checks:
    """A failure of either is reported, and never stops the campaign."""

    model: Any = None
    """A fitted estimator, or a model file."""
    rig: Rig | str | Path | None = None
    """A calibrated rig, whose twin runs alongside."""
    tolerance: "Quantity" = "25 %"

    def loaded(self) -> "Checks":
        """With the files read, which is too slow to do while a rig waits."""
        if to_unit(self.tolerance, "%", "tolerance") <= 0:
            raise InputError("tolerance: it must be above 0 %")
        checks = replace(self, rig=Rig.load(self.rig)) if isinstance(self.rig, str | Path) else self
        if isinstance(self.model, str | Path):
            from enose.classifiers import load_model

            checks = replace(checks, model=load_model(self.model))
        if hasattr(checks.model, "targets_"):
            raise InputError("the model gives concentrations, not a label for each run; use 'enose predict' afterwards")
        return checks


@dataclass
class Verdict:
    run: int
    label: str
    lost_samples: int
    predicted: str | None = None
    reason: str = ""
    """Why the model gave no answer."""
    dead: list[str] = field(default_factory=list)
    """The channels that worked when the model was trained and do not now."""
    departing: dict[str, float] = field(default_factory=dict)
    """The channels beyond the tolerance, each with its distance from the twin as a share of the response."""
    problem: str = ""
    """Why the model or the twin could not judge the run."""

    @property
    def is_answered(self) -> bool:
        return self.predicted is not None and not self.reason


class Judge:
    """Takes the runs of `planned`, in order."""

    def __init__(
        self,
        checks: Checks,
        scenario: Scenario,
        layout: Layout,
        planned: Sequence[Planned],
        controller: Controller | None,
    ) -> None:
        self._model, self._layout, self._tolerance = checks.model, layout, to_unit(checks.tolerance, "%") / 100
        self._shadow = (
            Shadow(scenario, checks.rig, layout, planned, controller) if isinstance(checks.rig, Rig) else None
        )
        needed = getattr(getattr(checks.model, "inputs_", None), "channels", ())
        if missing := [name for name in needed if name not in {channel.name for channel in layout.channels}]:
            raise InputError(f"the model needs channel {some(missing, 16)}, which the device lacks")

    def verdict(self, index: int, run: Run) -> Verdict:
        verdict = Verdict(index, run.label, lost_samples(run, [channel.name for channel in self._layout.channels]))
        if self._shadow:
            with _noting(verdict, "twin"):
                verdict.departing = {name: x for name, x in self._shadow.departures(run).items() if x > self._tolerance}
        if self._model is not None:
            from enose.classifiers import NO_ANSWER, diagnose

            with _noting(verdict, "model"):
                dataset = from_runs(self._layout, [run]).assign_coords(run=[index])
                diagnosis = diagnose(self._model, dataset)[0]
                verdict.dead, verdict.reason = list(diagnosis.dead), diagnosis.reason
                verdict.predicted = NO_ANSWER if diagnosis.reason else str(self._model.predict(dataset)[0])
        return verdict

    def as_meta(self, verdict: Verdict) -> dict[str, str]:
        meta = {}
        if self._model is not None:
            meta = {"predicted": verdict.predicted or "", "reason": verdict.reason, "dead": ",".join(verdict.dead)}
        if self._shadow:
            meta["departing"] = ",".join(verdict.departing)
        return meta


def lost_samples(run: Run, channels: Sequence[str]) -> int:
    """The instants at which any channel has a gap, other than while its sensor sleeps."""
    return int((np.isnan(run.signal) & ~is_asleep(run.signal, channels)).any(axis=0).sum())


@contextmanager
def _noting(verdict: Verdict, who: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # samples on the bench are worth more than any verdict
        problem = f"the {who} failed: {str(error) or 'as on an earlier run'}"
        verdict.problem = f"{verdict.problem}; {problem}" if verdict.problem else problem
