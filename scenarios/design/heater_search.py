"""Looking for a heater profile. Many watch one chamber, each on the same sensor."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from enose.classifiers import create
from enose.classifiers.faults.answers import quietly
from enose.physics.heater import Heater
from enose.physics.noise import stream
from enose.recordings import Layout, Run, from_runs
from enose.scenarios.design.job import Job
from enose.scenarios.design.profiles import Shape, Space
from enose.scenarios.design.runs import Campaign, Examples, criterion_of, examples_by_channel
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import Scenario
from enose.twin.rig import Rig

ROUNDS, PARENTS = 5, 4
MOST_TRIES = 20
"""For each new profile that is wanted, as few may fit the limits."""
IN_A_CHAMBER = 12
SAMPLES_IN_A_SCAN, FOLDS = 3, 3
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
        groups = [listed[first : first + IN_A_CHAMBER] for first in range(0, len(listed), IN_A_CHAMBER)]
        results = self.workers.map(_errors, [(self.scenario, self.job, group) for group in groups])
        return dict(zip(listed, (value for group in results for value in group), strict=True))


def search_profiles(screening: Screening, space: Space, count: int, done: Callable[[], None]) -> dict[Heater, float]:
    """Up to `count` profiles with their errors. The first are drawn at random, and the others from the best so far.

    `done` is called after each of the `ROUNDS`.
    """
    rng = stream(screening.scenario.seed, "heater profiles")
    shapes: dict[Heater, Shape] = {}
    errors: dict[Heater, float] = {}

    def new_heaters(parents: Sequence[Heater], wanted: int) -> Iterable[Heater]:
        for attempt in range(MOST_TRIES * wanted):
            shape = space.changed(shapes[parents[attempt % len(parents)]], rng) if parents else space.drawn(rng)
            if (heater := space.heater(shape)) and heater not in shapes:
                shapes[heater] = shape
                yield heater

    for _ in range(ROUNDS):
        parents, wanted = sorted(errors, key=errors.__getitem__)[:PARENTS], max(count // ROUNDS, 1)
        errors |= screening.errors(islice(new_heaters(parents, wanted), wanted))
        done()
        if not errors:
            break
    return errors


def _errors(task: tuple[Scenario, Job, Sequence[Heater]]) -> list[float]:
    scenario, job, heaters = task
    scenario = scenario.replace(rate=SAMPLES_IN_A_SCAN / min(heater.scan_time for heater in heaters))
    rigs = [scenario.rig.replace(sensors=[scenario.rig.sensors[0].with_heater(heater)]) for heater in heaters]
    campaign = Campaign.as_used(scenario, job, ["heater"], "heater screening", is_one_array=True)
    recordings = campaign.record([rig.sensors for rig in rigs])
    if job.targets:
        return [_linear_error(*recording, rig, job) for recording, rig in zip(recordings, rigs, strict=True)]
    return [_expected_error(_by_scan(*own, heater), job) for own, heater in zip(recordings, heaters, strict=True)]


def _linear_error(layout: Layout, runs: Sequence[Run], rig: Rig, job: Job) -> float:
    steps = examples_by_channel(layout, runs, rig, job)
    criterion = criterion_of(Examples(steps.features[..., FEATURES], steps.wanted), job)
    return float(criterion.errors(np.arange(len(rig.channels))[None])[0])


def _by_scan(layout: Layout, runs: Sequence[Run], heater: Heater) -> Any:
    """The dataset with a sample for each scan, as the board logs it."""
    scan, thinned = heater.scan_time, []
    count = min(run.signal.shape[1] for run in runs) // (scan * layout.rate)
    for run in runs:
        middles = (scan / 2 - run.start) % scan + scan * np.arange(count)  # of the times for which a scan is shown
        kept = np.minimum(np.rint(middles * layout.rate).astype(int), run.signal.shape[1] - 1)
        thinned.append(replace(run, signal=run.signal[:, kept], meta={}, amounts={}))
    return from_runs(replace(layout, rate=1 / heater.scan_time), thinned)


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
