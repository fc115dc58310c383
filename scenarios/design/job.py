"""What the array is for: the scenario as a study runs it, and the answers wanted from it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from enose.physics.errors import InputError, unknown_name
from enose.physics.units import is_convertible
from enose.scenarios.samples import Recipe, SampleSpec
from enose.scenarios.scenario import Scenario
from enose.scenarios.sections.design import DesignSpec
from enose.twin.drift.profile import Profile, load_profile

ESTIMATOR = "reservoir-concentration"
FEWEST_REPEATS, SCHEDULE_REPEATS = 8, 1
STUDY_RATE, FEWEST_SAMPLES = 1.0, 64


@dataclass(frozen=True)
class Job:
    classes: Mapping[str, str]
    """The right answer for each sample. Empty if the job is to quantify."""
    targets: tuple[str, ...]
    is_stream: bool
    """The targets follow a schedule, so every instant is an example."""
    decisive: tuple[str, ...]
    """The compounds that carry the answer."""
    service_life: float | None
    shared_model: bool
    own_unit: bool
    model: str
    drift: Profile

    @property
    def answers(self) -> list[str]:
        return list(dict.fromkeys(self.classes.values()))

    @property
    def counted_stages(self) -> tuple[str, ...]:
        """Those whose mean error is the job's."""
        return ("new", "aged") if self.service_life else ("new",)

    @property
    def stages(self) -> tuple[str, ...]:
        return ("new", "aged") if self.shared_model or self.own_unit else ("new", "aged", "transferred")

    @property
    def measure(self) -> str:
        return "RMS error over the target's spread" if self.targets else "share of runs misnamed"


def job_of(scenario: Scenario, spec: DesignSpec) -> tuple[Scenario, Job]:
    """The scenario with its interferents, as many runs of each sample and no faults, and the job."""
    scenario = with_recipes(scenario, lambda recipe: _with_interferents(recipe, scenario, spec))
    samples = {label: sample.replace(share=1.0) for label, sample in scenario.samples.items()}
    scheduled = list(dict.fromkeys(gas for r in scenario.recipes if r.schedule for gas in r.schedule.gases))
    targets = [scenario.rig.names.known_compound(name) for name in spec.quantify]
    if not targets and len(samples) == 1:
        targets = scheduled
    is_stream = bool(set(targets) & set(scheduled))
    for name in targets:
        if is_stream and name not in scheduled:
            raise InputError(f"design.quantify: {name} is not in the schedule, as the other targets are")
        if not is_stream and len({end for recipe in scenario.recipes for end in _amounts(recipe, name)}) < 2:
            raise InputError(f"design.quantify: {name} is the same in every run; give it a range, as [low, high]")
    classes = {} if targets else _classes(spec, list(samples))
    samples = {label: sample for label, sample in samples.items() if targets or label in classes}
    drift = scenario.drift or load_profile("typical")
    drift = drift.replace(events=[event for event in drift.events if event.sensor is None])
    plain = {"faults": [], "link_faults": None, "design": None, "regression": None, "drift": None, "age": [0.0]}
    scenario = scenario.replace(samples=samples, order="random", rate=study_rate(scenario), **plain)
    differing = [name for name in scenario.compounds if len({_all_amounts(s, name) for s in samples.values()}) > 1]
    repeats = SCHEDULE_REPEATS if is_stream else max(math.ceil(spec.runs / len(samples)), FEWEST_REPEATS)
    job = Job(classes, tuple(targets), is_stream, tuple(targets or differing), spec.service_life or None,
              spec.shared_model, spec.own_unit, ESTIMATOR if targets else spec.model, drift)  # fmt: skip
    return scenario.replace(repeats=repeats), job


def study_rate(scenario: Scenario) -> float:
    """The sensors are slow, so faster samples would only average white noise, which makes the study cautious."""
    return min(scenario.rate, STUDY_RATE * math.ceil(FEWEST_SAMPLES / max(scenario.protocol.longest(True), 1e-3)))


def with_recipes(scenario: Scenario, change: Callable[[Recipe], Recipe]) -> Scenario:
    """With every recipe changed, whether it is a sample's own or one of its series."""

    def changed(sample: SampleSpec) -> SampleSpec:
        if sample.series:
            return sample.replace(series=[change(recipe) for recipe in sample.series])
        recipe = change(sample)
        return sample.replace(**{name: getattr(recipe, name) for name in Recipe.model_fields})

    return scenario.replace(samples={label: changed(sample) for label, sample in scenario.samples.items()})


def _all_amounts(sample: SampleSpec, name: str) -> frozenset[tuple[Any, ...]]:
    return frozenset(_amounts(recipe, name) for recipe in sample.recipes)


def _amounts(sample: Recipe, name: str) -> tuple[Any, ...]:
    if sample.schedule and name in sample.schedule.gases:
        column = sample.schedule.fractions[:, sample.schedule.gases.index(name)]
        return column.min(), column.max()
    return sample.liquid.get(name) or sample.gas.get(name) or sample.tubes.get(name) or (0, 0)


def _classes(spec: DesignSpec, labels: list[str]) -> dict[str, str]:
    classes, spelling = {}, {label.casefold(): label for label in labels}
    for answer, members in (spec.classes or {label: [label] for label in labels}).items():
        for member in members:
            label = member if member in labels else spelling.get(member.casefold())
            if label is None:
                raise InputError(f"design.classes: {unknown_name('sample', member, labels)}")
            if label in classes:
                raise InputError(f"design.classes: {label} is listed twice")
            classes[label] = answer
    if len(set(classes.values())) < 2:
        raise InputError("there is nothing to tell apart; give two or more samples, or name design.quantify")
    return classes


def _with_interferents(sample: Recipe, scenario: Scenario, spec: DesignSpec) -> Recipe:
    if not spec.interferents:
        return sample
    data = {name: value for name, value in sample.to_data().items() if name in Recipe.model_fields}
    try:
        for given, span in spec.interferents.items():
            name, unit = scenario.rig.names.known_compound(given), span[1].lstrip("0123456789.,+- ")
            is_liquid = "%" in unit or is_convertible(unit, "g/L")
            source = "tubes" if not unit else "liquid" if is_liquid and sample.liquid else "gas"
            data[source] = {name: list(span)} | data[source]
        return Recipe.parse(data).named_by(scenario.rig)
    except InputError as error:
        raise InputError(f"design.interferents: {error}") from None
