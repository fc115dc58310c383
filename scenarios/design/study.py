"""From a job and its limits to the array and protocol to build."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from enose.physics.errors import InputError
from enose.scenarios.design.budget import Budget
from enose.scenarios.design.candidates import only
from enose.scenarios.design.confirming import Array, Score, confirm
from enose.scenarios.design.criterion import Criterion
from enose.scenarios.design.detection import detection_limits
from enose.scenarios.design.result import Design, Doubt, Option, Role
from enose.scenarios.design.screening import Problem, loss, screen, try_protocols
from enose.scenarios.design.search import Found, every_array, on_front, search
from enose.scenarios.design.tuning import Tuned, tuned
from enose.scenarios.design.uncertainty import DRAWS_IN_A_RIG, Draws, assumptions, choose_again, part_of
from enose.scenarios.parallel import Progress, Workers
from enose.scenarios.scenario import Scenario, ScenarioSource

FINALISTS, TRIAL_UNITS = 8, 2
LARGEST_REFERENCE = 32
MOST_RANKED = 2_000_000
_STEPS = 6


def design(
    scenario: ScenarioSource,
    size: int | None = None,
    *,
    seed: int | None = None,
    workers: Workers | None = None,
    progress: Progress | None = None,
    **changes: Any,
) -> Design:
    """Choose `size` sensors and a protocol. `changes` are fields of the design section, as in `max_power="1 W"`."""
    problem = Problem.read(scenario, seed, changes | {"size": size})
    size, job, spec = problem.size, problem.job, problem.spec
    problem.budget.feasible(size)

    def step(index: int) -> Progress | None:
        return progress and (lambda done, total: progress(100 * index + 100 * done // max(total, 1), 100 * _STEPS))

    with workers or Workers() as workers:
        start = problem.start()
        criterion = screen(start.scenario, job, workers, step(0))
        found = search(criterion, problem.budget, size)
        attempts = try_protocols(problem, start, found.arrays[size][:FINALISTS], workers, step(1))

        listed = _shortlist(found, size)
        budget, names = problem.budget.among(listed), _names(start.scenario, listed)
        shortlist = start.scenario.replace(rig=only(start.scenario.rig, names))
        rounds = [(start, criterion, found)]
        if attempts and attempts[0].setting != start.setting:
            better = tuned(shortlist, spec, attempts[0].setting)
            again = screen(better.scenario, job, workers, step(2))
            rounds.insert(0, (better, again, search(again, budget, size)))
        (protocol, criterion_then, found_then), array = _best_finalist(problem, rounds, workers, step(3))

        chosen = _names(protocol.scenario, array)
        smaller = [_names(protocol.scenario, arrays[0]) for count, arrays in found_then.arrays.items() if count < size]
        without = [chosen[:at] + chosen[at + 1 :] for at in range(size) if size > 1]
        entries = [(protocol.scenario, [chosen, *smaller, *without])]
        if len(own := problem.reference.rig.sensors) <= LARGEST_REFERENCE:
            entries.append((problem.reference, [_names(problem.reference, range(len(own)))]))
        (score, *others), *reference = confirm(entries, job, "score", spec.units, workers, True, step(4))

        in_doubt = protocol.scenario.replace(rig=only(protocol.scenario.rig, names))
        doubt = _doubt(problem, in_doubt, budget, [names.index(name) for name in chosen], workers, step(5))

    built = protocol.scenario.replace(rig=only(protocol.scenario.rig, chosen))
    usage = dict(zip(_names(start.scenario, range(len(problem.budget.usage))), problem.budget.usage, strict=True))
    roles = [
        Role(
            sensor,
            *usage[sensor.name].tolist(),
            carry_over=float(protocol.carry_over[index]),
            clips=protocol.clips(index),
            error_without=others[len(smaller) + place].error if without else math.nan,
            stand_in=_stand_in(
                protocol.scenario, criterion_then, budget if protocol is not start else problem.budget, array, place
            ),
            chosen_in=doubt.parts.get(part_of(sensor), 0.0) if spec.draws else math.nan,
            assumed=assumptions(sensor, job.decisive),
        )
        for place, (index, sensor) in enumerate(zip(array.tolist(), built.rig.sensors, strict=True))
    ]
    return Design(
        scenario=_as_written(built, problem.written),
        job=job,
        spec=spec,
        roles=roles,
        setting=protocol.setting,
        cycle=protocol.cycle,
        score=score,
        predicted=float(criterion_then.errors([array.tolist()])[0]),
        reference=reference[0][0] if reference else None,
        reference_size=len(own),
        smaller=dict(zip(smaller, others[: len(smaller)], strict=True)),
        front=_front(start.scenario, criterion, found, problem.budget),
        attempts=attempts,
        likeness=criterion_then.likeness(array),
        detection_limits=detection_limits(built),
        doubt=doubt,
        candidates=len(usage),
        scored=sum(searched.scored for *_, searched in rounds),
    )


def rank_arrays(
    scenario: ScenarioSource, size: int, *, seed: int | None = None, workers: Workers | None = None, **changes: Any
) -> list[tuple[Array, float]]:
    """Every array within the limits with its predicted error, best first. None is confirmed."""
    problem = Problem.read(scenario, seed, changes | {"size": size})
    problem.budget.feasible(size)
    if (count := math.comb(len(problem.budget.free), size - len(problem.budget.keep))) > MOST_RANKED:
        raise InputError(
            f"there are {count:,} arrays of {size}, and at most {MOST_RANKED:,} can be listed; use design()"
        )
    with workers or Workers() as workers:
        criterion = screen(problem.start().scenario, problem.job, workers)
    arrays = every_array(problem.budget, size)
    scores = criterion.log_errors(arrays := arrays[problem.budget.allows(arrays, size)])
    order = np.argsort(scores, kind="stable")
    errors = criterion.as_errors(scores[order]).tolist()
    return [(_names(problem.candidates, array), error) for array, error in zip(arrays[order], errors, strict=True)]


def _names(scenario: Scenario, indices: Any) -> Array:
    return tuple(scenario.rig.sensors[index].name for index in indices)


def _shortlist(found: Found, size: int) -> list[int]:
    """The finalists' sensors, and the candidates that came closest to being one."""
    nearest = np.argsort(found.merit, kind="stable")[: max(3 * size, 20)]
    return np.union1d(nearest, found.arrays[size][:FINALISTS]).tolist()


def _best_finalist(
    problem: Problem, rounds: Sequence[tuple[Tuned, Criterion, Found]], workers: Workers, progress: Progress | None
) -> tuple[tuple[Tuned, Criterion, Found], np.ndarray]:
    """The model has the last word, also on whether the changed protocol is better than the written one."""
    finalists = [found.arrays[problem.size][: FINALISTS >> place] for place, (*_, found) in enumerate(rounds)]
    entries = [
        (protocol.scenario, [_names(protocol.scenario, array) for array in arrays])
        for (protocol, *_), arrays in zip(rounds, finalists, strict=True)
    ]
    scores: list[list[Score]] = confirm(entries, problem.job, "trial", TRIAL_UNITS, workers, progress=progress)
    losses = {
        (place, rank): loss(score.error, rounds[place][0].cycle)
        for place, scored in enumerate(scores)
        for rank, score in enumerate(scored)
    }
    place, rank = min(losses, key=losses.__getitem__)
    return rounds[place], finalists[place][rank]


def _doubt(
    problem: Problem, scenario: Scenario, budget: Budget, chosen: list[int], workers: Workers, progress: Progress | None
) -> Doubt:
    count = problem.spec.draws
    groups = [range(first, min(first + DRAWS_IN_A_RIG, count)) for first in range(0, count, DRAWS_IN_A_RIG)]
    tasks = [Draws(scenario, problem.job, budget, chosen, group) for group in groups]
    results = [result for group in workers.map(choose_again, tasks, progress) for result in group]
    parts = Counter(part for array, *_ in results for part in sorted({part_of(scenario.rig.sensors[i]) for i in array}))
    shares = {part: times / count for part, times in parts.most_common()}
    return Doubt(shares, [best for _, best, _ in results], [own for *_, own in results], len(scenario.rig.sensors))


def _stand_in(
    scenario: Scenario, criterion: Criterion, budget: Budget, array: np.ndarray, place: int
) -> tuple[str, float] | None:
    """The other part that best takes this sensor's place, and the error predicted then."""
    sensors = scenario.rig.sensors
    others = [i for i, s in enumerate(sensors) if i not in array and part_of(s) != part_of(sensors[array[place]])]
    swapped = np.array([[*np.delete(array, place), other] for other in others], int).reshape(-1, len(array))
    if not len(swapped := swapped[budget.allows(swapped, len(array))]):
        return None
    best = swapped[criterion.log_errors(swapped).argmin()]
    return sensors[best[-1]].name, float(criterion.errors(best[None])[0])


def _front(scenario: Scenario, criterion: Criterion, found: Found, budget: Budget) -> list[Option]:
    front = []
    for count, arrays in found.arrays.items():
        used, errors = budget.used(arrays), criterion.as_errors(found.log_errors[count])
        rows = np.flatnonzero(on_front(used[:, 0]) | on_front(used[:, 1]))
        front += [Option(_names(scenario, arrays[row]), float(errors[row]), *used[row].tolist()) for row in rows]
    return front


def _as_written(built: Scenario, written: Scenario) -> Scenario:
    """The user's scenario with the chosen rig, dose and protocol, and the interferents."""
    names = {sensor.name for sensor in built.rig.sensors}
    faults = [fault for fault in written.faults if fault.channel is None or fault.channel in names]
    return written.replace(rig=built.rig, samples=built.samples, protocol=built.protocol, faults=faults, design=None)
