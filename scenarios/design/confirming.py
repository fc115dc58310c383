"""Scoring arrays with a real model: trained on a new unit, then tested on fresh runs, after drift and on another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from enose.classifiers import create
from enose.classifiers.evaluation.margin import margin
from enose.classifiers.evaluation.marks import Marks
from enose.classifiers.faults.answers import NO_ANSWER, quietly
from enose.controllers.sample import Climate, Schedule
from enose.physics.drift import MONTH
from enose.recordings import Layout, Progress, Run, from_runs
from enose.scenarios.design.candidates import only
from enose.scenarios.design.criterion import Criterion
from enose.scenarios.design.job import Job, with_recipes
from enose.scenarios.design.runs import Campaign, Sensors, criterion_of, examples_in
from enose.scenarios.design.score import Outcome, Score
from enose.scenarios.design.uncertainty import Specimen, sensors_of
from enose.scenarios.parallel import Workers
from enose.scenarios.samples import Recipe
from enose.scenarios.scenario import Ambient, Scenario
from enose.twin.rig import Rig

USUAL_AGE = MONTH
"""The drift that is shown when no service life is given."""
AGEINGS = 3
"""One course of ageing is a single draw, however many runs follow it."""
UNITS_TOGETHER = 2
"""More would save little, and leave too few tasks for the cores."""
SCORE = "score"
"""The purpose of the runs whose errors are reported."""
TRIAL = "trial"
"""That of the runs on which the model is compared with the criterion."""
Array = tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    """Arrays to score under one protocol."""

    scenario: Scenario
    arrays: Sequence[Array]
    every_stage: bool = False
    """Whether the first is also scored in the stages that the job does not ask for."""


@dataclass(frozen=True)
class Trial:
    entry: Entry
    job: Job
    purpose: str
    specimens: Sequence[Specimen]
    """They share a chamber, and so their samples."""


def confirm(
    entries: Sequence[Entry],
    job: Job,
    purpose: str,
    units: Sequence[Specimen],
    workers: Workers,
    progress: Progress | None = None,
) -> list[list[Score]]:
    """A score for each array of each entry. All meet the same units, and the samples that `purpose` decides."""
    trials = []
    for entry in entries:
        rig = only(entry.scenario.rig, list(dict.fromkeys(name for array in entry.arrays for name in array)))
        entry = replace(entry, scenario=entry.scenario.replace(rig=rig))
        for first in range(0, len(units), UNITS_TOGETHER):
            trials.append(Trial(entry, job, purpose, units[first : first + UNITS_TOGETHER]))
    results, scores = [unit for group in workers.map(run_trial, trials, progress) for unit in group], []
    for first in range(0, len(results), len(units)):
        by_array = zip(*results[first : first + len(units)], strict=True)
        scores.append([Score.of(by_unit, units, job, UNITS_TOGETHER) for by_unit in by_array])
    return scores


def run_trial(trial: Trial) -> list[list[dict[str, Outcome]]]:
    """For each unit and each array, the outcome of each stage."""
    scenario, job, names = trial.entry.scenario, trial.job, (trial.purpose, *trial.specimens[0].unit)
    units, age = [specimen.unit for specimen in trial.specimens], job.service_life or USUAL_AGE
    own = None if job.shared_model else units  # a shared model is trained on many units, and tested on many others
    fresh = _backwards(scenario) if job.is_stream else scenario
    short = fresh.replace(repeats=-(-scenario.repeats // AGEINGS))
    ageing = short if job.service_life else short.replace(repeats=-(-short.repeats // 2))

    def campaign(
        scenario: Scenario, *purpose: object, units: Sequence[object] | None = own, **settings: Any
    ) -> Campaign:
        return Campaign(scenario, job, (*names, *purpose), units, truth=names, **settings)

    campaigns = {
        "new": [campaign(fresh, "new")],
        "aged": [campaign(ageing, "aged", course, age=age) for course in range(AGEINGS)],
        "transferred": [campaign(short, "transferred", units=[("beside", unit) for unit in units])],
    }
    training = [campaign(scenario, "training", is_training=True)]
    sensors, is_quoted = [sensors_of(specimen, scenario) for specimen in trial.specimens], trial.purpose == SCORE
    stages = job.stages if trial.entry.every_stage else job.counted_stages
    tests = {stage: _Runs.of_units(campaigns[stage], sensors) for stage in stages}
    in_use = []
    if trial.purpose == TRIAL:
        used = campaign(scenario, "in use", age=None if job.service_life else 0.0)
        is_as_new = not (job.service_life or job.shared_model or job.is_stream)
        in_use = [runs.criterion() for runs in (tests["new"] if is_as_new else _Runs.of_units([used], sensors))]

    def outcomes(place: int, trained_on: _Runs, array: Array, stages: Iterable[str]) -> dict[str, Outcome]:
        with quietly():  # a run with no answer counts as misnamed, and the user never sees these runs
            model = create(job.model).fit(*trained_on.of(array))
            found = {stage: tests[stage][place].score(model, array, is_quoted and stage == "new") for stage in stages}
        if in_use:
            found["new"] = found["new"]._replace(expected=float(in_use[place].errors([trained_on.places(array)])[0]))
        return found

    return [
        [
            outcomes(place, trained_on, array, job.counted_stages if index else tests)
            for index, array in enumerate(trial.entry.arrays)
        ]
        for place, trained_on in enumerate(_Runs.of_units(training, sensors))
    ]


def _backwards(scenario: Scenario) -> Scenario:
    """The same set-points in the opposite order, so that a model meets changes that it was not trained on."""

    def backwards(recipe: Recipe) -> Recipe:
        return recipe.replace(schedule=_reversed(recipe.schedule, scenario.ambient)) if recipe.schedule else recipe

    return with_recipes(scenario, backwards)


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
    def of_units(cls, campaigns: Sequence[Campaign], units: Sequence[Sensors]) -> list["_Runs"]:
        job, rig = campaigns[0].job, campaigns[0].scenario.rig
        recorded = [campaign.record(units) for campaign in campaigns]
        return [cls(job, rig, recordings) for recordings in zip(*recorded, strict=True)]

    def __init__(self, job: Job, rig: Rig, recordings: Sequence[tuple[Layout, list[Run]]]) -> None:
        self.job, self.rig = job, rig
        self._recording = recordings[0][0], [run for _, runs in recordings for run in runs]
        self.is_table = bool(job.targets) and not job.is_stream
        self.data: Any = examples_in(*self._recording, rig, job) if self.is_table else from_runs(*self._recording)

    def criterion(self) -> Criterion:
        return criterion_of(examples_in(*self._recording, self.rig, self.job), self.job)

    def places(self, array: Array) -> list[int]:
        return [[sensor.name for sensor in self.rig.sensors].index(name) for name in array]

    def of(self, array: Array) -> tuple[Any, Any]:
        if self.is_table:
            return self.data.features[:, self.places(array)].reshape(len(self.data.wanted), -1), self.data.wanted
        dataset = self.data.sel(channel=[*only(self.rig, array).channels, *self.job.targets])
        return dataset, None if self.job.targets else np.array([self.job.classes[x] for x in dataset["label"].values])

    def score(self, model: Any, array: Array, with_margin: bool = False) -> Outcome:
        X, y = self.of(array)
        if not self.job.targets:
            marks = Marks.of(model, X, y)
            counts = marks.confusion([*self.job.answers, NO_ANSWER])[1][:-1]
            return Outcome(float(1 - marks.correct.mean()), counts, len(y), margin(X, y) if with_margin else np.nan)
        if self.is_table:
            rms, spread = np.sqrt(np.mean((model.predict(X) - y) ** 2, axis=0)), y.std(axis=0)
        else:
            spread = X["signal"].sel(channel=list(self.job.targets)).std(["run", "time"]).values
            errors = model.errors(X)  # it lacks a target that never got an answer, which is as bad as a guess
            rms = np.array(
                [errors.get(gas, {"rms": x})["rms"] for gas, x in zip(self.job.targets, spread, strict=True)]
            )
        return Outcome(float(np.mean(rms / spread)), rms, len(y) if self.is_table else _changes(X, self.job))


def _changes(dataset: Any, job: Job) -> int:
    """How often the set-points change. The instants between two changes err together, so they count as one."""
    set_points = dataset["signal"].sel(channel=list(job.targets)).values
    return int((np.diff(set_points, axis=2) != 0).any(axis=1).sum()) + 1
