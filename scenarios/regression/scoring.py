"""One virtual unit's part of a suite: train, then answer every case."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from enose.classifiers.evaluation.marks import NO_REASON, Marks
from enose.classifiers.faults.answers import quietly
from enose.physics.errors import RunError
from enose.physics.noise import stream_key
from enose.scenarios.parallel import Workers
from enose.scenarios.regression.amounts import Amounts
from enose.scenarios.regression.cells import Cell, record, sharing_a_chamber, signature, with_one_aged
from enose.scenarios.regression.models import Candidate, open_model
from enose.scenarios.scenario import Scenario
from enose.scenarios.sections.regression import Case


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    cases: list[Case]
    """Ages come first, in order. Sensors are put together from their runs."""
    unit: int
    model: Any
    folder: Path
    train: bool
    adapt: bool
    training_seed: int
    cache: Path | str | bool
    amounts: Amounts | None = None


@dataclass
class Scores:
    correct: dict[Case, np.ndarray] = field(default_factory=dict)
    signatures: dict[Case, np.ndarray] = field(default_factory=dict)
    errors: dict[Case, str] = field(default_factory=dict)
    refusals: dict[Case, list[str]] = field(default_factory=dict)
    """The reason for each run that got no answer."""
    reused: int = 0
    misses: dict[Case, np.ndarray] = field(default_factory=dict)
    """For amounts: (run, target) estimates minus the truth."""


def fill_cache(job: Job) -> int:
    """Make the unit's runs, and return how many sets were there already."""
    return sum(is_reused for *_, is_reused in _recordings(job))


def score_unit(job: Job) -> Scores:
    with quietly():  # the scores hold the reasons
        return _score_unit(job)


def _score_unit(job: Job) -> Scores:
    scores = Scores()
    model = open_model(job.model, job.folder, job.amounts.names if job.amounts else None)
    explained = [case for case in job.cases if case.kind == "sensor"]
    channels = {sensor.name: sensor.channels for sensor in job.scenario.rig.sensors}
    before: dict[float, Candidate] = {}
    alone: dict[tuple[str, str], Candidate] = {}
    latest = day_0 = None

    def answer(case: Case, runs: Any) -> Candidate:
        """An adaptive model has followed the earlier ages, of the same cause or sensor if only that one ages."""
        candidate = before[case.age] if case.is_gated else alone.get(case[:2], before[0.0])
        try:
            candidate = candidate.adapted(runs) if job.adapt and hasattr(model, "adapt") else candidate
            _mark(candidate, runs, case, scores)
        except Exception as error:  # the user's code may raise anything
            if case.kind == "age" and not case.age:
                raise RunError(f"the model fails on day 0: {error!r:.300}") from None
            scores.correct[case], scores.errors[case] = np.zeros(runs.sizes["run"], bool), f"{error!r:.200}"
            if job.amounts:
                scores.misses[case] = np.full((runs.sizes["run"], len(job.amounts.names)), np.nan)
        alone[case[:2]] = candidate
        return candidate

    for case, runs, is_reused in _recordings(job):
        scores.reused += is_reused
        seed = stream_key(job.training_seed, job.unit) % 2**31
        latest = latest or Candidate.prepare(model, runs, job.train, seed, job.amounts)
        if case is None:
            continue
        if case.is_gated:
            scores.signatures[case] = signature(runs)
        before.setdefault(case.age, latest)
        follower = answer(case, runs)
        if case.kind == "age":
            latest, day_0 = follower, runs if day_0 is None else day_0
            for each in (each for each in explained if each.age == case.age):
                count = each.repeats * len(job.scenario.samples)
                answer(each, with_one_aged(day_0, runs, channels[each.name], count))
    return scores


def _mark(candidate: Candidate, runs: Any, case: Case, scores: Scores) -> None:
    if not candidate.amounts:
        marks = Marks.of(candidate, runs, runs["label"].values)
        scores.correct[case], scores.refusals[case] = marks.correct, marks.refusals
        return
    scores.misses[case] = misses = candidate.errors(runs)
    scores.correct[case] = (np.abs(misses) <= candidate.amounts.within).all(axis=1)
    if len(refused := np.flatnonzero(np.isnan(misses).any(axis=1))):
        diagnoses = candidate.diagnose(runs)
        scores.refusals[case] = [diagnoses[run].reason or NO_REASON for run in refused]


def _recordings(job: Job) -> Iterator[tuple[Case | None, Any, bool]]:
    """Each case with its runs, and whether they came from the cache."""
    cases = [None] * job.train + [case for case in job.cases if case.kind != "sensor"]
    cells = [Cell(job.scenario, job.unit, case, 0 if case else job.training_seed) for case in cases]
    for group in sharing_a_chamber(cells):
        workers = Workers(1, cache=job.cache)
        for cell, runs in zip(group, workers.map(record, [group])[0], strict=True):
            yield cell.case, runs, bool(workers.reused)
