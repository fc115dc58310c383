"""Several arrays in one chamber. Sensors only watch it, so one solved gas path serves them all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from enose.controllers import layout_of
from enose.recordings import Layout, Run
from enose.scenarios.campaign import campaign_runs, make_twin
from enose.scenarios.planning import Planned
from enose.scenarios.scenario import Scenario
from enose.twin.resolving import resolved
from enose.twin.rig import Rig


def can_share(scenario: Scenario) -> bool:
    """Whether its gas path is the same whichever sensors watch, and no fault names one of them."""
    sensors = {sensor.name for sensor in scenario.rig.sensors}
    conditions = [phase.until for phase in scenario.protocol.phases if phase.until]
    waits_for_sensors = any(until.recovered is not None or until.channel in sensors for until in conditions)
    return not waits_for_sensors and not any(fault.channel for fault in scenario.faults)


def record_together(
    scenario: Scenario,
    planned: Sequence[Planned],
    rigs: Sequence[Rig],
    later_rigs: Callable[[int], Sequence[Rig] | None] = lambda run: None,
    same_noise: bool = False,
    **options: Any,
) -> list[tuple[Layout, list[Run]]]:
    """The planned runs on each rig, for a study. The rigs differ in their sensors alone.

    `later_rigs(run)` may give others to go on with, such as the same ones at another age. With `same_noise`, sensors
    of one name have one noise. `options` are those of `enose.twin.Options`.
    """

    def change_rigs(run: int) -> None:
        if run and (changed := later_rigs(run)):
            twin.retune(_joined(changed, scenario.compounds))

    noise_names = _first_names(rigs) if same_noise else {}
    twin = make_twin(scenario.replace(rig=_joined(rigs, scenario.compounds)), noise_names=noise_names, **options)
    runs = list(campaign_runs(scenario, twin, planned, before_run=change_rigs, is_study=True))
    return _apart(replace(layout_of(twin), monitors=()), runs, rigs)


def _joined(rigs: Sequence[Rig], compounds: Sequence[str]) -> Rig:
    """The first rig, with the sensors of the others added under new names. Each is the unit that it was."""
    sensors = [
        sensor.replace(name=_name(sensor.name, number))
        for number, rig in enumerate(rigs)
        for sensor in resolved(rig, compounds).sensors
    ]
    return rigs[0].replace(sensors=sensors)


def _first_names(rigs: Sequence[Rig]) -> dict[str, str]:
    """For each sensor of the joined rig, the name that it had."""
    return {_name(sensor.name, number): sensor.name for number, rig in enumerate(rigs) for sensor in rig.sensors}


def _apart(layout: Layout, runs: Sequence[Run], rigs: Sequence[Rig]) -> list[tuple[Layout, list[Run]]]:
    """Each rig's own recording, with the inputs that all share."""
    rows = {channel.name: row for row, channel in enumerate(layout.channels)}
    inputs = [row for row, channel in enumerate(layout.channels) if channel.role != "sensor"]
    names, recordings = _first_names(rigs), []
    for number, rig in enumerate(rigs):
        own = np.array([rows[_name(sensor.name, number)] for sensor in rig.sensors] + inputs)
        channels = [layout.channels[row] for row in own]
        channels = [replace(channel, name=names.get(channel.name, channel.name)) for channel in channels]
        recordings.append((replace(layout, channels=channels), [replace(run, signal=run.signal[own]) for run in runs]))
    return recordings


def _name(name: str, number: int) -> str:
    return f"{name} (array {number + 1})" if number else name
