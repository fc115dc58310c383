"""Looking for a heater profile. Many watch one chamber, each on the same sensor, and the criterion ranks them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from enose.physics.heater import Heater
from enose.physics.noise import stream
from enose.scenarios.design.job import FEWEST_SAMPLES, Job
from enose.scenarios.design.profiles import Shape, Space
from enose.scenarios.design.runs import Campaign, Examples, criterion_of, examples_by_channel
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import Scenario

ROUNDS, PARENTS = 5, 4
MOST_TRIES = 20
"""For each new profile that is wanted, as few may fit the limits."""
IN_A_CHAMBER = 12
FEATURES = [0, 3, 4]
"""Of each step's five: its level and its two slowest. All five would be more than the runs can teach."""


@dataclass(frozen=True)
class Screening:
    """Every profile meets the same samples, so that chance favours none."""

    scenario: Scenario
    """With one sensor."""
    job: Job
    workers: Workers

    def log_errors(self, heaters: Iterable[Heater]) -> dict[Heater, float]:
        listed = list(dict.fromkeys(heaters))
        groups = [listed[first : first + IN_A_CHAMBER] for first in range(0, len(listed), IN_A_CHAMBER)]
        results = self.workers.map(_log_errors, [(self.scenario, self.job, group) for group in groups])
        return dict(zip(listed, (value for group in results for value in group), strict=True))


def search_profiles(screening: Screening, space: Space, count: int, done: Callable[[], None]) -> dict[Heater, float]:
    """Up to `count` profiles with their log errors. The first are drawn at random, and the others from the best so far.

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
        errors |= screening.log_errors(islice(new_heaters(parents, wanted), wanted))
        done()
        if not errors:
            break
    return errors


def _log_errors(task: tuple[Scenario, Job, Sequence[Heater]]) -> list[float]:
    scenario, job, heaters = task
    scenario = scenario.replace(rate=FEWEST_SAMPLES / scenario.protocol.longest(recorded_only=True))
    rigs = [scenario.rig.replace(sensors=[scenario.rig.sensors[0].with_heater(heater)]) for heater in heaters]
    campaign = Campaign.as_used(scenario, job, ["heater"], "heater screening", is_one_array=True)
    errors = []
    for rig, recording in zip(rigs, campaign.record([rig.sensors for rig in rigs]), strict=True):
        steps = examples_by_channel(*recording, rig, job)
        criterion = criterion_of(Examples(steps.features[..., FEATURES], steps.wanted), job)
        errors.append(float(criterion.log_errors(np.arange(len(rig.channels))[None])[0]))
    return errors
