"""Scenarios that are well formed, but from which the twin could make only flat or invented runs.

They still open, and a real rig can run them.
"""

import math
from itertools import dropwhile

import numpy as np

from enose.controllers.device import VALVE
from enose.controllers.protocol import Protocol
from enose.physics.compounds import WATER
from enose.physics.errors import InputError
from enose.physics.readouts import Divider
from enose.scenarios.scenario import Scenario
from enose.twin.resolving import resolved
from enose.twin.rig import Conditions, Rig
from enose.twin.sensing import Sensing
from enose.twin.sources import check_sample, compounds_in


def check_feasible(scenario: Scenario, follows_protocol: bool = True) -> None:
    """Refuse, naming the field, a scenario whose samples could not show in the twin's readings.

    `follows_protocol` is False where a controller of the user's own decides the timing.
    """
    rig = scenario.rig
    if _is_clipped(rig):
        if not any(isinstance(rig.readout(sensor), Divider) for sensor in rig.sensors):
            raise InputError("every sensor is beyond its readout's range even in clean air; check their baselines")
        raise InputError(
            f"every sensor is above rig.adc.reference, {rig.adc.reference:g} V, even in clean air; "
            "raise that, or lower rig.adc.supply or the sensors' load_resistor"
        )
    if follows_protocol:
        _check_heaters_are_set(scenario)
    available = _time_to_arrive(scenario.protocol) if follows_protocol else math.inf
    for label, spec in [(label, recipe) for label, each in scenario.samples.items() for recipe in each.recipes]:
        sample = spec.draw(label, rig, scenario.variation, np.random.default_rng(0))
        check_sample(rig, sample)
        if compounds := compounds_in(sample):
            _check_arrival(rig, label, [] if sample.liquid else compounds, available)


def _check_heaters_are_set(scenario: Scenario) -> None:
    is_set = {actuator for phase in scenario.protocol.phases for actuator in phase.set}
    for sensor in scenario.rig.sensors:
        if sensor.heating and (actuator := sensor.heating.heater.actuator) and actuator not in is_set:
            raise InputError(f"{sensor.name} would stay cold; set {actuator!r} in a phase, or give it a profile")


def _is_clipped(rig: Rig) -> bool:
    """Whether every sensor is beyond its readout's range even in clean air."""
    rig = resolved(rig, ())
    responses = Sensing(rig, [WATER], Conditions()).at_rest
    return all(rig.readout(sensor).clips(response) for sensor, response in zip(rig.sensors, responses, strict=True))


def _time_to_arrive(protocol: Protocol) -> float:
    """The longest time from the valve's first opening to the end of the recording, in seconds."""
    last = protocol.recorded_phases()[-1]
    phases = protocol.phases[: next(index for index, phase in enumerate(protocol.phases) if phase is last) + 1]
    opened = list(dropwhile(lambda phase: not phase.set.get(VALVE), phases))
    # A valve that never opens has its own message, from the campaign.
    return protocol.replace(phases=opened).longest() if opened else math.inf


def _check_arrival(rig: Rig, label: str, fed_gases: list[str], available: float) -> None:
    path = rig.gas_path
    in_line = path.line_volume / path.flow
    delays = {gas: rig.feeds[gas].delay if gas in rig.feeds else 0.0 for gas in fed_gases}
    in_feed = min(delays.values(), default=0.0)
    if in_line + in_feed <= available:
        return
    if in_feed > in_line:
        remedy = f"shorten rig.feeds.{min(delays, key=delays.__getitem__)}.delay"
    else:
        remedy = "raise rig.gas_path.flow, shrink its line_volume"
    raise InputError(
        f"{label} would take {in_line + in_feed:,.0f} s to reach the sensors, and the recording ends "
        f"{available:,.0f} s after the valve opens; {remedy}, or record for longer"
    )
