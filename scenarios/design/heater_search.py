"""Looking for a heater profile. Each is simulated on one sensor, at its own rate."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from enose.classifiers import create
from enose.classifiers.faults.answers import quietly
from enose.physics.heater import Heater
from enose.physics.noise import stream
from enose.recordings import Layout, Run, from_runs
from enose.scenarios.design.job import Job
from enose.scenarios.design.profiles import Shape, Space, out_of_step, with_heater
from enose.scenarios.design.runs import Campaign, Examples, criterion_of, examples_by_channel
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import Scenario
from enose.twin.rig import Rig

ROUNDS, PARENTS = 5, 4
MOST_TRIES = 20
"""For each new profile that is wanted, as few may fit the limits."""
FOLDS = 3
FEATURES = [0, 3, 4]
"""For amounts, of each step's five: its level and its two slowest. All five would be more than the runs can teach."""


@dataclass(frozen=True)
class Screening:
    """Every profile meets the same samples, so that chance favours none."""

    scenario: Scenario
    """With one sensor."""
    job: Job
    workers: Workers

    def errors(self, heaters: Iterable[Heater]) -> dict[Heater, float]:
        listed = list(dict.fromkeys(heaters))
        tasks = [(out_of_step(with_heater(self.scenario, heater)), self.job) for heater in listed]
        return dict(zip(listed, self.workers.map(_error, tasks), strict=True))


def search_profiles(screening: Screening, space: Space, count: int, done: Callable[[], None]) -> dict[Heater, float]:
    """The stock profiles and up to `count` others, with their errors.

    The first of those are drawn at random, and the later ones from the best so far, stock or not.

    `done` is called after each of the `ROUNDS`.
    """
    rng = stream(screening.scenario.seed, "heater profiles")
    errors = screening.errors(space.stock())
    seen = set(errors)

    def new_heaters(parents: Sequence[Heater], wanted: int) -> Iterable[Heater]:
        for attempt in range(MOST_TRIES * wanted):
            shape = space.changed(Shape.of(parents[attempt % len(parents)]), rng) if parents else space.drawn(rng)
            if (heater := space.heater(shape)) and heater not in seen:
                seen.add(heater)
                yield heater

    for number in range(ROUNDS):
        parents, wanted = sorted(errors, key=errors.__getitem__)[:PARENTS], max(count // ROUNDS, 1)
        errors |= screening.errors(islice(new_heaters(parents if number else [], wanted), wanted))
        done()
        if not errors:
            break
    return errors


def _error(task: tuple[Scenario, Job]) -> float:
    scenario, job = task
    ((layout, runs),) = Campaign.as_used(scenario, job, ["heater"], "heater screening").record([scenario.rig.sensors])
    if job.targets:
        return _linear_error(layout, runs, scenario.rig, job)
    return _expected_error(from_runs(layout, runs), job)


def _linear_error(layout: Layout, runs: Sequence[Run], rig: Rig, job: Job) -> float:
    steps = examples_by_channel(layout, runs, rig, job)
    criterion = criterion_of(Examples(steps.features[..., FEATURES], steps.wanted), job)
    return float(criterion.errors(np.arange(len(rig.channels))[None])[0])


def _expected_error(data: Any, job: Job) -> float:
    """The probability that the model gives to wrong answers, on runs that it was not trained on.

    That tells close profiles apart where a count of errors would not. A linear criterion misleads here, as amount,
    temperature and the time since a sleep act on each other.
    """
    answers, wrong = np.array([job.classes[label] for label in data["label"].values]), []
    for test in np.array_split(np.arange(len(answers)), FOLDS):  # the runs come in rounds of every sample
        train = np.delete(np.arange(len(answers)), test)
        with quietly():
            model = create(job.model).fit(data.isel(run=train), answers[train], groups=train)
            if hasattr(model, "predict_proba"):
                is_right = model.classes_ == answers[test, None]
                wrong += list(1 - np.nansum(model.predict_proba(data.isel(run=test)) * is_right, axis=1))
            else:
                wrong += list(model.predict(data.isel(run=test)) != answers[test])
    return float(np.mean(wrong))
