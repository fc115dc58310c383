"""From a job and its limits to the array and protocol to build."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from enose.physics.errors import InputError
from enose.recordings import Progress
from enose.scenarios.design.budget import Budget
from enose.scenarios.design.candidates import only
from enose.scenarios.design.confirming import SCORE, TRIAL, Array, Entry, confirm
from enose.scenarios.design.criterion import Criterion, as_margin
from enose.scenarios.design.detection import detection_limits
from enose.scenarios.design.efficiency import NEGLIGIBLE_ERROR, Efficiency
from enose.scenarios.design.forecast import Forecast
from enose.scenarios.design.heater_result import HeaterDesign
from enose.scenarios.design.heater_study import design_heater, is_heater_job
from enose.scenarios.design.job import Job
from enose.scenarios.design.result import Design, Doubt, Finalist, Option, Role
from enose.scenarios.design.score import Score
from enose.scenarios.design.screening import Problem, loss, read_spec, screen, try_protocols
from enose.scenarios.design.search import Found, every_array, on_front, search
from enose.scenarios.design.tuning import Tuned, tuned
from enose.scenarios.design.uncertainty import assumptions, part_of, specimens_for
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import Scenario, ScenarioSource, load_scenario

SHORTLIST, FINALISTS, TRIAL_UNITS = 16, 8, 4
FIRST_UNITS, FIRST_DRAWS = 2, 4
"""For all candidates. Each draw is one more unit."""
LATER_UNITS, LARGE = (6, 4), 6
"""For the shortlist, as some candidates were only lucky at first. In a large array luck evens out."""
LARGEST_REFERENCE = 32
MOST_RANKED = 2_000_000
_STEPS = 6


@dataclass(frozen=True)
class _Round:
    """Candidates simulated under one protocol, and searched."""

    protocol: Tuned
    budget: Budget
    criterion: Criterion
    found: Found

    @classmethod
    def of(cls, protocol: Tuned, budget: Budget, criterion: Criterion, size: int) -> "_Round":
        return cls(protocol, budget, criterion, search(criterion, budget, size))

    def names(self, indices: Any) -> Array:
        return _names(self.protocol.scenario, indices)

    def leaders(self) -> np.ndarray:
        return self.found.arrays[max(self.found.arrays)][:FINALISTS]

    def fronts(self) -> Iterator[np.ndarray]:
        """For each size, the arrays that no other beats on both error and cost, or on both error and power."""
        for arrays in self.found.arrays.values():
            used = self.budget.used(arrays)
            yield from arrays[on_front(used[:, 0]) | on_front(used[:, 1])]

    def closest(self) -> np.ndarray:
        """The leaders' sensors, and those that came closest to leading."""
        count = max(2 * self.leaders().shape[1], SHORTLIST)
        return np.union1d(np.argsort(self.found.merit, kind="stable")[:count], self.leaders())

    def holding(self, names: Array) -> Scenario:
        return self.protocol.scenario.replace(rig=only(self.protocol.scenario.rig, names))


def design(
    scenario: ScenarioSource,
    size: int | None = None,
    *,
    seed: int | None = None,
    workers: Workers | None = None,
    progress: Progress | None = None,
    **changes: Any,
) -> Design | HeaterDesign:
    """Choose `size` sensors and a protocol. `changes` are fields of the design section, as in `max_power="1 W"`.

    If the rig's sensors are all read at their heater's steps, as on a Bosch board, it designs that heater's profile.
    """
    written, changes = load_scenario(scenario, seed), changes | {"size": size}
    if is_heater_job(written.rig, spec := read_spec(written, changes)):
        with workers or Workers() as workers:
            return design_heater(written, spec, workers, progress)
    problem = Problem.read(written, None, changes)
    size, job, spec = problem.size, problem.job, problem.spec
    problem.budget.feasible(size)

    def step(index: int) -> Progress | None:
        return progress and (lambda done, total: progress(100 * index + 100 * done // max(total, 1), 100 * _STEPS))

    with workers or Workers() as workers:
        start = problem.start()
        first = _Round.of(start, problem.budget, _first_screening(start.scenario, problem, workers, step(0)), size)
        attempts = try_protocols(problem, start, first.leaders()[:4], workers, step(1))
        listed = _shortlist(first, job)
        shortlist = first.names(listed)
        protocol = tuned(first.holding(shortlist), spec, start.setting)
        if attempts and attempts[0].setting != start.setting:
            changed = tuned(first.holding(shortlist), spec, attempts[0].setting)
            if _model_agrees(protocol, changed, list(map(first.names, first.leaders())), job, workers):
                protocol = changed
        specimens = specimens_for("shortlist", LATER_UNITS[size > LARGE], spec.draws)
        criterion = screen(protocol.scenario, job, specimens, workers, step(2))
        best = _Round.of(protocol, problem.budget.among(listed), criterion, size)
        trials = _try(protocol.scenario, list(map(best.names, best.leaders())), job, workers, step(3))
        order = _best_first(best, trials)
        array, efficiency = best.leaders()[order[0]], Efficiency.of([trials[at] for at in order], criterion.guessing)

        chosen, own = best.names(array), tuple(sensor.name for sensor in problem.reference.rig.sensors)
        smaller = [best.names(arrays[0]) for count, arrays in best.found.arrays.items() if count < size]
        swaps = [_best_swap(best, array, place) for place in range(size)]
        front = {best.names(one): best.budget.used(one).tolist() for one in best.fronts()}
        shown = dict.fromkeys(name for one in (chosen, *smaller, *swaps, *front) for name in one)
        forecast = Forecast.of(best.holding(tuple(shown)), job, spec, efficiency, workers, step(4))

        without = [chosen[:at] + chosen[at + 1 :] for at in range(size) if size > 1]
        entries = [Entry(protocol.scenario, [chosen, *smaller, *without], True), Entry(problem.reference, [own], True)]
        entries = entries[: 1 + (len(own) <= LARGEST_REFERENCE)]
        (score, *others), *reference = confirm(
            entries, job, SCORE, forecast.to_confirm(chosen, spec.units), workers, step(5)
        )

    doubt = _doubt(best, array, forecast)
    errors_without = [other.error for other in others[len(smaller) :]] or [math.nan]
    stand_ins = [(swap[-1], forecast.error(swap)) if swap else None for swap in swaps]
    return Design(
        scenario=_as_written(best.holding(chosen), problem.written),
        job=job,
        spec=spec,
        roles=[_role(best, *role, doubt, job) for role in zip(array, errors_without, stand_ins, strict=True)],
        setting=best.protocol.setting,
        cycle=best.protocol.cycle,
        score=replace(score, forecast=forecast.span(chosen)),
        predicted=forecast.error(chosen),
        reference=reference[0][0] if reference else None,
        reference_size=len(own),
        smaller={one: replace(own, forecast=forecast.span(one)) for one, own in zip(smaller, others, strict=False)},
        finalists=[_finalist(best, at, trials[at]) for at in order],
        front=[Option(one, forecast.error(one), *used) for one, used in front.items()],
        attempts=[replace(attempt, error=efficiency.error(attempt.error)) for attempt in attempts],
        likeness=best.criterion.likeness(array),
        detection_limits=detection_limits(best.holding(chosen)),
        doubt=doubt,
        candidates=len(problem.budget.usage),
        left_out=problem.left_out,
        scored=first.found.scored + best.found.scored,
    )


def _first_screening(scenario: Scenario, problem: Problem, workers: Workers, progress: Progress | None) -> Criterion:
    drawn = min(problem.spec.draws, FIRST_DRAWS)
    specimens = specimens_for("screening", max(TRIAL_UNITS - drawn, FIRST_UNITS), drawn)
    return screen(scenario, problem.job, specimens, workers, progress)


def rank_arrays(
    scenario: ScenarioSource, size: int, *, seed: int | None = None, workers: Workers | None = None, **changes: Any
) -> list[tuple[Array, float]]:
    """Every array within the limits with its predicted error over the draws, best first."""
    problem = Problem.read(scenario, seed, changes | {"size": size})
    problem.budget.feasible(size)
    if (count := math.comb(len(problem.budget.free), size - len(problem.budget.keep))) > MOST_RANKED:
        raise InputError(
            f"there are {count:,} arrays of {size}, and at most {MOST_RANKED:,} can be listed; use design()"
        )
    scenario, specimens = problem.start().scenario, specimens_for("ranking", TRIAL_UNITS, problem.spec.draws)
    arrays = every_array(problem.budget, size)
    arrays = arrays[problem.budget.allows(arrays, size)]
    with workers or Workers() as workers:
        criterion = screen(scenario, problem.job, specimens, workers, is_choice=False)
        scores = criterion.log_errors(arrays)
        order = np.argsort(scores, kind="stable")
        ranked = [_names(scenario, array) for array in arrays[order]]
        efficiency = Efficiency.of(_try(scenario, ranked[: FINALISTS // 2], problem.job, workers), criterion.guessing)
    return list(zip(ranked, efficiency.errors(criterion.as_errors(scores[order])).tolist(), strict=True))


def _names(scenario: Scenario, indices: Any) -> Array:
    return tuple(scenario.rig.sensors[index].name for index in indices)


def _shortlist(first: _Round, job: Job) -> list[int]:
    """With the best measured candidates, as a few draws may favour others, and those most often on a front."""
    sensors, by_merit = first.protocol.scenario.rig.sensors, np.argsort(first.found.merit, kind="stable").tolist()
    measured = [index for index in by_merit if not assumptions(sensors[index], job.decisive)]
    listed = {*first.closest().tolist(), *measured[: SHORTLIST // 4]}
    thrifty = Counter(index for array in first.fronts() for index in array.tolist() if index not in listed)
    return sorted([*listed, *(index for index, _ in thrifty.most_common(SHORTLIST // 2))])


def _model_agrees(old: Tuned, new: Tuned, arrays: Sequence[Array], job: Job, workers: Workers) -> bool:
    """To a change of protocol, on the same arrays, units and samples. Where it makes no error, it has no objection."""
    entries = [Entry(protocol.scenario, arrays[:2]) for protocol in (old, new)]
    scores = confirm(entries, job, "protocol trial", specimens_for("protocol trial", 2), workers)
    before, after = (float(np.mean([score.error for score in scored])) + NEGLIGIBLE_ERROR for scored in scores)
    return after == before == NEGLIGIBLE_ERROR or loss(math.log(after), new.cycle) < loss(math.log(before), old.cycle)


def _try(
    scenario: Scenario, arrays: Sequence[Array], job: Job, workers: Workers, progress: Progress | None = None
) -> list[Score]:
    return confirm([Entry(scenario, arrays)], job, TRIAL, specimens_for(TRIAL, TRIAL_UNITS), workers, progress)[0]


def _best_first(best: _Round, trials: Sequence[Score]) -> list[int]:
    """The leaders' order after their trials.

    Only the criterion has seen many units and draws, and only the trials have met the model. So half of what
    surprises in an array's trial counts.
    """
    predicted = np.array([loss(log_error) for log_error in best.criterion.log_errors(best.leaders())])
    surprises = np.log([(one.error + NEGLIGIBLE_ERROR) / (one.expected + NEGLIGIBLE_ERROR) for one in trials])
    return np.argsort(predicted + surprises / 2, kind="stable").tolist()


def _finalist(best: _Round, place: int, trial: Score) -> Finalist:
    array = best.leaders()[place]
    return Finalist(best.names(array), trial.error, as_margin(best.criterion.log_errors(array[None])[0]))


def _doubt(best: _Round, array: np.ndarray, forecast: Forecast) -> Doubt:
    criterion, sensors, size = best.criterion, best.protocol.scenario.rig.sensors, len(array)
    parts, errors = Counter[str](), []
    for unit in range(criterion.as_written, len(criterion.covariance)):
        one = criterion.of_units(unit, 1)
        winner = search(one, best.budget, size, beam=16, enumerated=0).arrays[size][0]
        parts.update(sorted({part_of(sensors[index]) for index in winner}))
        errors.append(forecast.efficiency.errors(one.errors([winner.tolist(), array.tolist()])).tolist())
    shares = {part: times / criterion.drawn for part, times in parts.most_common()}
    as_written = forecast.error_as_written(best.names(array))
    return Doubt(shares, [least for least, _ in errors], [own for _, own in errors], len(sensors), as_written)


def _best_swap(best: _Round, array: np.ndarray, place: int) -> Array:
    """The array with the best other part, listed last, instead of the sensor at `place`. Empty if there is none."""
    sensors = best.protocol.scenario.rig.sensors
    part = part_of(sensors[array[place]])
    others = [other for other, sensor in enumerate(sensors) if other not in array and part_of(sensor) != part]
    swapped = np.array([[*np.delete(array, place), other] for other in others], int).reshape(-1, len(array))
    swapped = swapped[best.budget.allows(swapped, len(array))]
    return best.names(swapped[best.criterion.log_errors(swapped).argmin()]) if len(swapped) else ()


def _role(
    best: _Round, index: int, error_without: float, stand_in: tuple[str, float] | None, doubt: Doubt, job: Job
) -> Role:
    sensors = best.protocol.scenario.rig.sensors
    price, power = best.budget.usage[index].tolist()
    return Role(
        sensors[index],
        price,
        power,
        carry_over=float(best.protocol.carry_over[index]),
        clips=best.protocol.clips(index),
        error_without=error_without,
        stand_in=stand_in,
        chosen_in=doubt.parts.get(part_of(sensors[index]), 0.0) if doubt.best else math.nan,
        assumed=assumptions(sensors[index], job.decisive),
        is_kept=index in best.budget.keep,
    )


def _as_written(built: Scenario, written: Scenario) -> Scenario:
    """The user's scenario with the chosen rig, dose and protocol, and the interferents."""
    names = {sensor.name for sensor in built.rig.sensors}
    faults = [fault for fault in written.faults if fault.channel is None or fault.channel in names]
    samples = {label: sample.replace(share=written.samples[label].share) for label, sample in built.samples.items()}
    return written.replace(rig=built.rig, samples=samples, protocol=built.protocol, faults=faults, design=None)
