"""The runs that a scenario asks of a device, once it is sure that the device or its operator can make them."""

from collections.abc import Sequence

import numpy as np

from enose.controllers import Controller, Device, Sample
from enose.physics.errors import InputError
from enose.scenarios.feasibility import check_feasible
from enose.scenarios.planning import Planned, plan
from enose.scenarios.samples import SampleSpec, mass_concentration
from enose.scenarios.scenario import Scenario
from enose.twin.rig import Conditions, Rig


def plan_for(scenario: Scenario, device: Device, controller: Controller | None) -> list[Planned]:
    """Raises `InputError`, before anything moves, for what would otherwise be left out in silence."""
    if controller is None:
        scenario.protocol.check(device)
    if device.recorded_labels is not None:
        return _as_recorded(scenario, device.recorded_labels)
    if device.simulation:
        check_feasible(scenario, follows_protocol=controller is None)
    elif len(set(scenario.age)) > 1:
        raise InputError("age: only the twin can jump from one age to the next; run each session as its own campaign")
    is_by_hand = not device.loads_samples
    if is_by_hand and controller is None:  # a user's controller is handed the whole sample, and may deliver it
        for label, sample in scenario.samples.items():
            if sample.series:
                raise InputError(f"samples.{label}.series: an operator is told only the label; give each its own")
            _check_by_hand(label, sample, scenario.rig)
    return plan(_exact(scenario) if is_by_hand or device.origin == "measured" else scenario)


def _check_by_hand(label: str, sample: SampleSpec, rig: Rig) -> None:
    if sample.schedule is not None and not sample.schedule.gases:
        raise InputError(
            f"samples.{label}.schedule: only the twin can set the climate. "
            "Take the schedule out, or write a controller that delivers it"
        )
    if sample.schedule is not None:
        raise InputError(
            f"samples.{label}.schedule: no instrument of this rig can meter gas, and an operator cannot be asked to. "
            "Make each level a sample of its own, switch the gases with 'set' in the protocol, "
            "or write a controller that delivers the schedule"
        )
    liquid = {name: [mass_concentration(rig, name, end) for end in ends] for name, ends in sample.liquid.items()}
    for source, spans in (("liquid", liquid), ("gas", sample.gas), ("tubes", sample.tubes)):
        for name, (low, high) in spans.items():
            if not np.isclose(low, high, rtol=1e-9, atol=0):
                raise InputError(
                    f"samples.{label}.{source}.{name}: a range draws a new amount for each run, which an operator "
                    "cannot be asked for. Give one value, or make each level a sample of its own"
                )


def _as_recorded(scenario: Scenario, labels: Sequence[str]) -> list[Planned]:
    repeats, variation = dict.fromkeys(labels, -1), _exact(scenario).variation
    planned = []
    for label in labels:
        repeats[label] += 1
        sample = scenario.samples.get(label)
        recipe = sample.recipe_of(repeats[label], scenario.repeats) if sample else None
        drawn = recipe.draw(label, scenario.rig, variation, np.random.default_rng(0)) if recipe else Sample(label)
        planned.append(Planned(drawn, Conditions(), repeats[label]))
    return planned


def _exact(scenario: Scenario) -> Scenario:
    """A real pipette brings its own scatter, so the operator is asked for the nominal dose.

    Nor can a twin beside the rig know a run's luck, so it makes the typical run.
    """
    return scenario.replace(variation=scenario.variation.replace(dose=0.0, composition=0.0, scatter=0.0))
