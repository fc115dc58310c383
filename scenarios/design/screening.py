"""The first steps of every study: gather the candidates, simulate them together, and try other protocols."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from enose.classifiers.registry import model_names, spelled
from enose.physics.errors import InputError, RunError, unknown_name
from enose.physics.schema import lower_keys
from enose.physics.spelling import option
from enose.recordings import Progress
from enose.scenarios.design.budget import Budget
from enose.scenarios.design.candidates import candidate_rig, only
from enose.scenarios.design.criterion import Criterion, as_margin
from enose.scenarios.design.efficiency import NEGLIGIBLE_ERROR
from enose.scenarios.design.job import ESTIMATOR, Job, job_of
from enose.scenarios.design.runs import Campaign, criterion_of, examples
from enose.scenarios.design.tuning import Setting, Tuned, options, setting_of, tuned
from enose.scenarios.design.uncertainty import Specimen, sensors_of, specimens_for
from enose.scenarios.feasibility import check_feasible
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import Scenario, ScenarioSource, load_scenario
from enose.scenarios.sections.design import DesignSpec
from enose.scenarios.together import awaited_sensors

CAMPAIGNS = 2
"""The fewest for a screening, so that two cores have work."""
MOST_IN_A_CHAMBER = 300
"""Sensors. Beyond that a shared gas path saves little."""
TIME_WEIGHT = 0.15
"""Halving the cycle is worth a tenth more error, or a tenth less margin where the error is negligible."""
CHANGE_WEIGHT = 0.1
"""A setting stays as written unless another is a tenth better, which is about what chance can give."""
TIMES = ("exposure", "cleaning")


def read_spec(written: Scenario, changes: Mapping[str, Any]) -> DesignSpec:
    given = {name: value for name, value in lower_keys(changes).items() if value is not None}
    return DesignSpec.parse((written.design.to_data() if written.design else {}) | given)


def read_job(written: Scenario, spec: DesignSpec) -> tuple[Scenario, Job]:
    """As `job_of`, for a job that can be run."""
    classifiers = [name for name in model_names() if name != ESTIMATOR]
    if spelled(spec.model) not in classifiers:
        raise unknown_name("classifier", spec.model, classifiers)
    reference, job = job_of(written, spec)
    check_feasible(reference)
    return reference, job


def needed_sensors(scenario: Scenario) -> list[str]:
    """The protocol cannot run without them: those that it waits for, and one on each heater that it sets."""
    settings = {name for phase in scenario.protocol.phases for name in phase.set}
    driven = {each.heating.heater.actuator: each.name for each in reversed(scenario.rig.sensors) if each.heating}
    return list(dict.fromkeys([*awaited_sensors(scenario), *(driven[name] for name in driven if name in settings)]))


@dataclass(frozen=True)
class Problem:
    written: Scenario
    spec: DesignSpec
    job: Job
    reference: Scenario
    """The scenario's own rig and protocol, as the study runs them."""
    candidates: Scenario
    budget: Budget
    left_out: list[str]
    """Catalogue parts whose response to one of the compounds is unknown."""

    @classmethod
    def read(cls, source: ScenarioSource, seed: int | None, changes: Mapping[str, Any]) -> "Problem":
        written = load_scenario(source, seed)
        spec = read_spec(written, changes)
        reference, job = read_job(written, spec)
        spec = spec.replace(keep=[*spec.keep, *(name for name in needed_sensors(reference) if name not in spec.keep)])
        rig, budget, left_out = candidate_rig(reference.rig, spec, reference.compounds, job.decisive)
        if not spec.own_unit:
            rig, own = (r.replace(sensors=[s.replace(unit=None) for s in r.sensors]) for r in (rig, reference.rig))
            reference = reference.replace(rig=own)
        return cls(written, spec, job, reference, reference.replace(rig=rig), budget, left_out)

    @property
    def size(self) -> int:
        if self.spec.size is None:
            raise InputError(f"say how many sensors the array has, with {option('size')} or design.size")
        return self.spec.size

    @property
    def flexible_times(self) -> tuple[str, ...]:
        """Those that may shrink to fit the cycle, as they have no list of their own."""
        return tuple(name for name in TIMES if self.spec.tune and not getattr(self.spec, f"{name}s"))

    def start(self) -> Tuned:
        """All candidates under the allowed protocol that is nearest to the written one."""
        written, allowed = setting_of(self.candidates), options(self.candidates, self.spec)
        nearest = {n: min(values, key=lambda v: abs(v - getattr(written, n))) for n, values in allowed.items()}
        quickest = {n: min(values) for n, values in allowed.items() if n != "dose" and n not in self.flexible_times}
        for changes in (nearest, nearest | quickest):
            result = tuned(self.candidates, self.spec, written._replace(**changes), self.flexible_times)
            if result.cycle <= (self.spec.max_cycle or math.inf) + 1e-6:
                return result
        rest = result.cycle - sum(getattr(result.setting, name) or 0 for name in TIMES)
        raise InputError(
            f"max_cycle binds: the shortest cycle takes {result.cycle:.0f} s, and the limit is "
            f"{self.spec.max_cycle:g} s; {rest:.0f} s of it are phases other than exposure and cleaning"
        )


def screen(
    scenario: Scenario,
    job: Job,
    specimens: Sequence[Specimen],
    workers: Workers,
    progress: Progress | None = None,
    is_choice: bool = True,
) -> Criterion:
    """Where parts differ little, their scatter decides. So for a choice, the first unit is the parts without any."""
    needed = math.ceil(len(specimens) * len(scenario.rig.sensors) / MOST_IN_A_CHAMBER)
    count = min(max(needed, CAMPAIGNS), len(specimens))
    # Dealt out in turn, so that each campaign's samples meet both kinds of specimen.
    tasks = [_Screening(scenario, job, specimens[index::count], is_choice and not index) for index in range(count)]
    results = workers.map(_screened, tasks, progress)
    in_order = [results[place % count][place // count] for place in range(len(specimens))]
    return Criterion.over_units(in_order, sum(specimen.draw is not None for specimen in specimens))


@dataclass(frozen=True)
class _Screening:
    scenario: Scenario
    job: Job
    specimens: Sequence[Specimen]
    starts_without_luck: bool = False


def _screened(task: _Screening) -> list[Criterion]:
    job, units = task.job, [specimen.unit for specimen in task.specimens]
    arrays = [sensors_of(specimen, task.scenario) for specimen in task.specimens]
    if task.starts_without_luck and not (job.shared_model or job.own_unit):
        arrays[0] = [sensor.replace(unit=0) for sensor in arrays[0]]
    campaign = Campaign.as_used(task.scenario, job, units, *units[0])
    return [criterion_of(unit, job) for unit in examples(campaign, arrays)]


def loss(log_error: float, cycle: float = 1.0) -> float:
    """The logarithm of the error. Once that is too small to count, the loss goes on falling with the margin."""
    room = max(as_margin(log_error) / as_margin(math.log(NEGLIGIBLE_ERROR)), 1.0)
    return math.log(math.exp(log_error) + NEGLIGIBLE_ERROR) - math.log(room) + TIME_WEIGHT * math.log(cycle)


@dataclass(frozen=True)
class Attempt:
    setting: Setting
    cycle: float
    error: float
    """Predicted, on average over the leading arrays, with the values as written."""
    log_error: float
    """The criterion's, which still orders errors that are too small to show."""


@dataclass(frozen=True)
class _Variant:
    scenario: Scenario
    spec: DesignSpec
    job: Job
    arrays: np.ndarray
    setting: Setting
    may_shorten: tuple[str, ...]


def try_protocols(
    problem: Problem, start: Tuned, leaders: np.ndarray, workers: Workers, progress: Progress | None = None
) -> list[Attempt]:
    """Each setting varied alone, then the best of each together. All meet the same samples. The best comes first."""
    used, arrays = np.unique(leaders, return_inverse=True)
    rig, first = start.scenario.rig, start.setting
    scenario = start.scenario.replace(rig=only(rig, [rig.sensors[index].name for index in used]))

    def attempts(changes: Sequence[dict[str, float]], report: Progress | None = None) -> list[Attempt | None]:
        variants = []
        for change in changes:
            flexible = tuple(name for name in problem.flexible_times if len(change) > 1 or name not in change)
            setting = first._replace(**change)
            variants.append(
                _Variant(scenario, problem.spec, problem.job, arrays.reshape(leaders.shape), setting, flexible)
            )
        return workers.map(_attempt, variants, report)

    def rank(attempt: Attempt) -> float:
        changed = sum(new != old for new, old in zip(attempt.setting[:2], first[:2], strict=True))
        return loss(attempt.log_error, attempt.cycle) + CHANGE_WEIGHT * changed

    allowed = options(start.scenario, problem.spec)
    moves = [{name: x} for name, values in allowed.items() for x in values if not math.isclose(x, getattr(first, name))]
    if not moves:
        return []
    unchanged, *results = attempts([{}, *moves], progress)
    tried = sorted(((a, move) for a, move in zip(results, moves, strict=True) if a), key=lambda pair: -rank(pair[0]))
    gains = {name: x for a, move in tried if not unchanged or rank(a) < rank(unchanged) for name, x in move.items()}
    together = attempts([gains]) if len(gains) > 1 else []
    return sorted(filter(None, [unchanged, *results, *together]), key=rank)


def _attempt(variant: _Variant) -> Attempt | None:
    try:
        result = tuned(variant.scenario, variant.spec, variant.setting, variant.may_shorten)
        if result.cycle > (variant.spec.max_cycle or math.inf) + 1e-6:
            return None
        (criterion,) = _screened(_Screening(result.scenario, variant.job, specimens_for("protocol", 1)))
    except RunError:  # such as a temperature that the evaporator cannot reach
        return None
    log_errors = criterion.log_errors(variant.arrays)
    log_error = float(np.logaddexp.reduce(log_errors)) - math.log(len(log_errors))
    return Attempt(result.setting, result.cycle, float(criterion.as_errors(log_errors).mean()), log_error)
