"""A scenario's runs before they are made: their order, samples, climate and luck."""

from dataclasses import dataclass, replace

from enose.controllers import Sample
from enose.physics import drift
from enose.physics.compounds import label_of
from enose.physics.noise import stream
from enose.physics.scatter import DAY, RUN, Draws, Occasion, Owner
from enose.scenarios.groups import group_of
from enose.scenarios.scenario import Scenario
from enose.twin.rig import Conditions

RUNS_IN_A_DAY = 5


@dataclass(frozen=True)
class Planned:
    """One run before it is made. Only the twin can be given its `conditions` and its `occasion`."""

    sample: Sample
    conditions: Conditions
    repeat: int
    age: float = 0.0
    """Of the sensors when its session begins."""
    occasion: Occasion | None = None


def plan(scenario: Scenario) -> list[Planned]:
    """Each run's draws depend on the seed, its label, its repeat and its day, and not on the other runs."""
    return _in_weather(_drawn(scenario), scenario)


def plan_over_many_days(scenario: Scenario, keeps_groups: bool = True) -> list[Planned]:
    """For studies. By the clock a campaign meets one or two days, and so hardly any of the scatter between days.

    With `keeps_groups`, a day that a sample's groups name is kept.
    """
    planned = []
    for run, item in enumerate(_drawn(scenario)):
        assert item.occasion
        groups = {DAY: run // RUNS_IN_A_DAY, **(item.occasion.groups if keeps_groups else {})}
        planned.append(replace(item, occasion=replace(item.occasion, groups=groups)))
    return _in_weather(planned, scenario)


def _drawn(scenario: Scenario) -> list[Planned]:
    ambient, planned = scenario.ambient, []
    for label, repeat in _order(scenario):
        spec, rng = scenario.samples[label], stream(scenario.seed, "run", label, repeat)
        temperature, humidity = rng.uniform(*ambient.temperature), rng.uniform(*ambient.humidity)
        sample = spec.recipe_of(repeat, scenario.repeats).draw(label, scenario.rig, scenario.variation, rng)
        repeats = spec.runs_of(scenario.repeats)
        occasion = Occasion(
            seed=scenario.seed,
            label=label,
            run=repeat,
            groups=group_of(spec.groups, repeat, repeats),
            sizes={RUN: spec.scatter},
            size=scenario.variation.scatter,
            smells_of=label_of(next(iter(sample.gas))) if len(sample.gas) == 1 else None,
            causes=scenario.variation.causes,
            truth=scenario.truth,
        )
        conditions = Conditions().clipped("temperature", temperature).clipped("humidity", humidity)
        age = sorted(scenario.age)[repeat * len(scenario.age) // repeats]
        planned.append(Planned(sample, conditions, repeat, age, occasion))
    return sorted(planned, key=lambda item: item.age)


def _in_weather(planned: list[Planned], scenario: Scenario) -> list[Planned]:
    """Adds `ambient.scatter`. No clock runs yet, so the protocol's durations give the day where no group names it."""
    weather = Draws([Owner("ambient", scenario.ambient.scatter, scenario.ambient.changeable)])
    clock, result = 0.0, []
    for item in planned:
        assert item.occasion
        clock = max(clock, item.age)
        occasion = replace(item.occasion, groups={DAY: int(clock // drift.DAY), **item.occasion.groups})
        changes = {name: float(change[0]) for name, change in weather.changes(occasion).items()}
        temperature = item.conditions.temperature + changes.get("temperature", 0.0)
        humidity = item.conditions.humidity + changes.get("humidity", 0.0) / 100
        conditions = item.conditions.clipped("temperature", temperature).clipped("humidity", humidity)
        result.append(replace(item, conditions=conditions))
        clock += scenario.protocol.timed_length()
    return result


def _order(scenario: Scenario) -> list[tuple[str, int]]:
    """Each run's label and repeat. A label with fewer runs is spread over the whole campaign."""
    labels, rounds = list(scenario.samples), scenario.repeats
    counts = {label: sample.runs_of(rounds) for label, sample in scenario.samples.items()}
    if scenario.order == "blocked":
        return [(label, repeat) for label in labels for repeat in range(counts[label])]
    due = {(label, repeat * rounds // count): repeat for label, count in counts.items() for repeat in range(count)}
    slots = []
    for number in range(rounds):
        # Shuffled within each round, since a free shuffle of a few runs can leave each label in one block.
        shuffled = stream(scenario.seed, "order", number).permutation(len(labels))
        in_turn = [labels[place] for place in shuffled] if scenario.order == "random" else labels
        slots += [(label, due[label, number]) for label in in_turn if (label, number) in due]
    return slots
