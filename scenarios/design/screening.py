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
from enose.scenarios.design.criterion import Criterion
from enose.scenarios.design.job import ESTIMATOR, Job, job_of
from enose.scenarios.design.runs import Campaign, Examples, criterion_of, examples
from enose.scenarios.design.tuning import Setting, Tuned, options, setting_of, tuned
from enose.scenarios.feasibility import check_feasible
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import Scenario, ScenarioSource, load_scenario
from enose.scenarios.sections.design import DesignSpec
from enose.scenarios.together import awaited_sensors

CAMPAIGNS = 4
NEGLIGIBLE_ERROR = 0.002
TIME_WEIGHT = 0.15
"""Halving the cycle is worth a tenth more error."""
CHANGE_WEIGHT = 0.1
"""A setting stays as written unless another is a tenth better, which is about what chance can give."""
TIMES = ("exposure", "cleaning")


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
        given = {name: value for name, value in lower_keys(changes).items() if value is not None}
        spec = DesignSpec.parse((written.design.to_data() if written.design else {}) | given)
        classifiers = [name for name in model_names() if name != ESTIMATOR]
        if spelled(spec.model) not in classifiers:
            raise unknown_name("classifier", spec.model, classifiers)
        reference, job = job_of(written, spec)
        check_feasible(reference)
        # The protocol cannot run without them.
        spec = spec.replace(keep=[*spec.keep, *(name for name in awaited_sensors(reference) if name not in spec.keep)])
        rig, budget, left_out = candidate_rig(reference.rig, spec, reference.compounds)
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
    scenario: Scenario, job: Job, workers: Workers, progress: Progress | None = None, units: int = 1
) -> Criterion:
    """From campaigns on so many `units` each. Where parts differ little, their scatter decides, so one is too few."""
    tasks = [
        (Campaign.as_used(scenario, job, "screening", units, index), units, not index) for index in range(CAMPAIGNS)
    ]
    return criterion_of([part for parts in workers.map(_screened, tasks, progress) for part in parts], job)


def _screened(task: tuple[Campaign, int, bool]) -> list[Examples]:
    campaign, units, is_first = task
    versions = [campaign.scenario.rig.sensors] * units
    if is_first and not (campaign.job.shared_model or campaign.job.own_unit):  # the parts as written have no luck
        versions[0] = [sensor.replace(unit=0) for sensor in versions[0]]
    return examples(campaign, versions)


def loss(error: float, cycle: float) -> float:
    return math.log(error + NEGLIGIBLE_ERROR) + TIME_WEIGHT * math.log(cycle)


@dataclass(frozen=True)
class Attempt:
    setting: Setting
    cycle: float
    error: float
    """Predicted, on average over the leading arrays."""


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
        return loss(attempt.error, attempt.cycle) + CHANGE_WEIGHT * changed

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
        campaign = Campaign.as_used(result.scenario, variant.job, "protocol")
        criterion = criterion_of(examples(campaign, [result.scenario.rig.sensors]), variant.job)
    except RunError:  # such as a temperature that the evaporator cannot reach
        return None
    return Attempt(result.setting, result.cycle, float(criterion.errors(variant.arrays).mean()))
