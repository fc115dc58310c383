"""Scoring arrays with a real model: trained on a new unit, then tested on fresh runs, after drift and on another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from enose.classifiers import create
from enose.classifiers.evaluation.marks import Marks
from enose.classifiers.faults.answers import NO_ANSWER, quietly
from enose.controllers.sample import Climate, Schedule
from enose.physics.drift import MONTH
from enose.recordings import Layout, Progress, Run, from_runs
from enose.scenarios.design.candidates import only
from enose.scenarios.design.job import Job
from enose.scenarios.design.runs import Campaign, another_unit, examples_in
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import Ambient, Scenario
from enose.twin.rig import Rig

STAGES = ("new", "aged", "transferred")
USUAL_AGE = MONTH
"""The drift that is shown when no service life is given."""
AGEINGS = 3
"""One course of ageing is a single draw, however many runs follow it."""
UNITS_TOGETHER = 2
"""More would save little, and leave too few tasks for the cores."""
SCORE = "score"
"""The purpose of the runs whose errors are reported."""
Array = tuple[str, ...]


@dataclass(frozen=True)
class Trial:
    scenario: Scenario
    job: Job
    arrays: Sequence[Array]
    stages: Sequence[str]
    purpose: str
    units: range
    """They share a chamber, and so their samples."""
    own_samples: Sequence[str]
    """The stages in which they do not, so that their errors are independent."""


@dataclass(frozen=True)
class Score:
    errors: dict[str, np.ndarray]
    """By stage, for each unit."""
    details: dict[str, np.ndarray]
    """By stage: the counts of (true, named or no answer), or each target's RMS error in its own unit."""
    counted: tuple[str, ...]
    """The stages that the job asks for."""

    @property
    def by_unit(self) -> np.ndarray:
        return np.mean([self.errors[stage] for stage in self.counted], axis=0)

    @property
    def error(self) -> float:
        return float(self.by_unit.mean())

    @property
    def standard_error(self) -> float:
        return float(self.by_unit.std(ddof=1) / np.sqrt(len(self.by_unit)))

    @property
    def detail(self) -> np.ndarray:
        return np.mean([self.details[stage] for stage in self.counted], axis=0)


def confirm(
    entries: Sequence[tuple[Scenario, Sequence[Array]]],
    job: Job,
    purpose: str,
    units: int,
    workers: Workers,
    every_stage: bool = False,
    progress: Progress | None = None,
) -> list[list[Score]]:
    """A score for each array of each scenario. All meet the same samples and units, which `purpose` decides."""
    counted = STAGES[: 2 if job.service_life else 1]
    stages = STAGES[: 2 if job.shared_model or job.own_unit else 3] if every_stage else counted
    # A choice between arrays gains from common samples. A quoted interval needs each unit to have its own.
    own_samples = counted if purpose == SCORE else ()
    trials = []
    for scenario, arrays in entries:
        rig = only(scenario.rig, list(dict.fromkeys(name for array in arrays for name in array)))
        groups = [range(first, min(first + UNITS_TOGETHER, units)) for first in range(0, units, UNITS_TOGETHER)]
        trials += [
            Trial(scenario.replace(rig=rig), job, arrays, stages, purpose, group, own_samples) for group in groups
        ]
    results, scores = [unit for group in workers.map(run_trial, trials, progress) for unit in group], []
    for first in range(0, len(results), units):
        by_array = zip(*results[first : first + units], strict=True)
        scores.append([_gathered(by_unit, stages, counted, job) for by_unit in by_array])
    return scores


def run_trial(trial: Trial) -> list[list[dict[str, tuple[float, np.ndarray]]]]:
    """For each unit and each array, the error in each stage."""
    scenario, job, names = trial.scenario, trial.job, (trial.purpose, trial.units.start)
    unit, age = another_unit(scenario.seed, *names), job.service_life or USUAL_AGE
    fresh = _backwards(scenario) if job.is_stream else scenario
    short = fresh.replace(repeats=-(-scenario.repeats // AGEINGS))
    ageing = short if job.service_life else short.replace(repeats=-(-short.repeats // 2))
    campaigns = {
        "new": [Campaign(fresh, job, (*names, "new"), unit)],
        "aged": [Campaign(ageing, job, (*names, "aged", course), unit, age) for course in range(AGEINGS)],
        "transferred": [Campaign(short, job, (*names, "transferred"), another_unit(unit))],
    }
    training = [Campaign(scenario, job, (*names, "training"), None if job.shared_model else unit)]
    tests = {
        stage: _Runs.of_units(campaigns[stage], len(trial.units), stage in trial.own_samples) for stage in trial.stages
    }
    results = []
    for place, trained_on in enumerate(_Runs.of_units(training, len(trial.units))):
        with quietly():  # a run with no answer counts as misnamed, and the user never sees these runs
            models = [(create(job.model).fit(*trained_on.of(array)), array) for array in trial.arrays]
            results.append([{stage: runs[place].score(*model) for stage, runs in tests.items()} for model in models])
    return results


def _backwards(scenario: Scenario) -> Scenario:
    """The same set-points in the opposite order, so that a model meets changes that it was not trained on."""
    samples = dict(scenario.samples)
    for label, sample in samples.items():
        if sample.schedule:
            samples[label] = sample.replace(schedule=_reversed(sample.schedule, scenario.ambient))
    return scenario.replace(samples=samples)


def _reversed(schedule: Schedule, ambient: Ambient) -> Schedule:
    """Each stretch keeps its length, its gases and its climate. The last row, which only marks the end, stays last."""
    first, last = schedule.times[[0, -1]]

    def mirrored(times: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return first + last - times[::-1], np.roll(rows[::-1], -1, axis=0)

    times, fractions = mirrored(schedule.times, schedule.fractions)
    if not (climate := schedule.climate):
        return replace(schedule, times=times, fractions=fractions)
    moments = np.union1d(climate.times, [first, last])
    temperatures = _in_force(moments, climate.times, climate.temperatures, ambient.temperature)
    humidities = _in_force(moments, climate.times, climate.humidities, ambient.humidity)
    moments, rows = mirrored(moments, np.column_stack([temperatures, humidities]))
    return replace(schedule, times=times, fractions=fractions, climate=Climate(moments, *rows.T))


def _in_force(moments: np.ndarray, times: np.ndarray, values: np.ndarray, room: tuple[float, float]) -> np.ndarray:
    """Before its first value a quantity is the room's. One that the schedule never sets stays NaN."""
    is_set = np.isfinite(values)
    before = np.mean(room) if is_set.any() else np.nan
    return np.r_[before, values[is_set]][np.searchsorted(times[is_set], moments, side="right")]


class _Runs:
    """Campaigns in the form that the job's model takes."""

    @classmethod
    def of_units(cls, campaigns: Sequence[Campaign], units: int, apart: bool = False) -> list["_Runs"]:
        if apart:
            own = [
                [replace(c, purpose=(*c.purpose, unit), first_array=unit) for c in campaigns] for unit in range(units)
            ]
            return [cls.of_units(each, 1)[0] for each in own]
        job, rig = campaigns[0].job, campaigns[0].scenario.rig
        recorded = [campaign.record([rig.sensors] * units) for campaign in campaigns]
        return [cls(job, rig, recordings) for recordings in zip(*recorded, strict=True)]

    def __init__(self, job: Job, rig: Rig, recordings: Sequence[tuple[Layout, list[Run]]]) -> None:
        self.job, self.rig = job, rig
        layout, runs = recordings[0][0], [run for _, runs in recordings for run in runs]
        self.is_table = bool(self.job.targets) and not self.job.is_stream
        self.data: Any = examples_in(layout, runs, self.rig, self.job) if self.is_table else from_runs(layout, runs)

    def of(self, array: Array) -> tuple[Any, Any]:
        if self.is_table:
            rows = [[sensor.name for sensor in self.rig.sensors].index(name) for name in array]
            return self.data.features[:, rows].reshape(len(self.data.wanted), -1), self.data.wanted
        dataset = self.data.sel(channel=[*array, *self.job.targets])
        return dataset, None if self.job.targets else np.array([self.job.classes[x] for x in dataset["label"].values])

    def score(self, model: Any, array: Array) -> tuple[float, np.ndarray]:
        X, y = self.of(array)
        if not self.job.targets:
            marks = Marks.of(model, X, y)
            return float(1 - marks.correct.mean()), marks.confusion([*self.job.answers, NO_ANSWER])[1][:-1]
        if self.is_table:
            rms, spread = np.sqrt(np.mean((model.predict(X) - y) ** 2, axis=0)), y.std(axis=0)
        else:
            spread = X["signal"].sel(channel=list(self.job.targets)).std(["run", "time"]).values
            errors = model.errors(X)  # it lacks a target that never got an answer, which is as bad as a guess
            rms = np.array(
                [errors.get(gas, {"rms": x})["rms"] for gas, x in zip(self.job.targets, spread, strict=True)]
            )
        return float(np.mean(rms / spread)), rms


def _gathered(by_unit: Sequence[Any], stages: Sequence[str], counted: tuple[str, ...], job: Job) -> Score:
    errors = {stage: np.array([unit[stage][0] for unit in by_unit]) for stage in stages}
    total = np.mean if job.targets else np.sum
    return Score(errors, {stage: total([unit[stage][1] for unit in by_unit], axis=0) for stage in stages}, counted)
