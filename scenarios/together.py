"""Several arrays in one chamber. Sensors only watch it, so one solved gas path serves them all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from enose.controllers import layout_of
from enose.recordings import Layout, Run
from enose.scenarios.campaign import campaign_runs, make_twin
from enose.scenarios.planning import Planned
from enose.scenarios.scenario import Scenario
from enose.twin.drift import Profile, conditions_at
from enose.twin.rig import Rig


def can_share(scenario: Scenario) -> bool:
    """Whether its gas path is the same whichever sensors watch, and no fault names one of them."""
    waits_for_recovery = any(phase.until and phase.until.recovered is not None for phase in scenario.protocol.phases)
    return not (waits_for_recovery or awaited_sensors(scenario) or any(fault.channel for fault in scenario.faults))


def awaited_sensors(scenario: Scenario) -> list[str]:
    """Those that the protocol names, to end a phase on their reading."""
    channels = {phase.until.channel for phase in scenario.protocol.phases if phase.until}
    return [sensor.name for sensor in scenario.rig.sensors if channels & set(sensor.channels)]


def record_together(
    scenario: Scenario,
    planned: Sequence[Planned],
    rigs: Sequence[Rig],
    later_rigs: Callable[[int], Sequence[Rig] | None] = lambda run: None,
    same_noise: bool = False,
    **options: Any,
) -> list[tuple[Layout, list[Run]]]:
    """The planned runs on each rig, for a study. The rigs are resolved, and differ in their sensors alone.

    They share a chamber if they can. `later_rigs(run)` may give others to go on with, such as the same ones at another
    age. With `same_noise`, sensors of one name have one noise and one scatter.
    `options` are those of `enose.twin.Options`.
    """

    def record(places: range) -> list[tuple[Layout, list[Run]]]:
        def change_rigs(run: int) -> None:
            if run and (changed := later_rigs(run)):
                twin.retune(_joined([changed[place] for place in places]))

        present = [rigs[place] for place in places]
        noise_names = _noise_names(present, [0 if same_noise else place for place in places])
        twin = make_twin(scenario.replace(rig=_joined(present)), noise_names=noise_names, **options)
        runs = list(campaign_runs(scenario, twin, planned, before_run=change_rigs, is_study=True))
        return _apart(replace(layout_of(twin), monitors=()), runs, present)

    if can_share(scenario):
        return record(range(len(rigs)))
    return [record(range(place, place + 1))[0] for place in range(len(rigs))]


def in_season(planned: Sequence[Planned], scenario: Scenario, profile: Profile, age: float) -> list[Planned]:
    """The runs in the profile's climate, for a campaign that begins at `age`. Its sensors stay at that age."""
    cycle = scenario.protocol.timed_length()
    return [
        replace(item, conditions=conditions_at(item.conditions, profile, age + index * cycle))
        for index, item in enumerate(planned)
    ]


def _joined(rigs: Sequence[Rig]) -> Rig:
    """The first rig, with the sensors of the others added under new names."""
    sensors = [
        sensor.replace(name=_name(sensor.name, number)) for number, rig in enumerate(rigs) for sensor in rig.sensors
    ]
    return rigs[0].replace(sensors=sensors)


def _noise_names(rigs: Sequence[Rig], noise_numbers: Sequence[int]) -> dict[str, str]:
    """For each sensor of the joined rig, whose noise it has. Sharing a chamber does not change that."""
    return {
        _name(sensor.name, number): _name(sensor.name, noise_numbers[number])
        for number, rig in enumerate(rigs)
        for sensor in rig.sensors
    }


def _first_names(rigs: Sequence[Rig]) -> dict[str, str]:
    """For each channel of the joined rig, the name that it had."""
    pairs = (zip(_channels(rig, number), rig.channels, strict=True) for number, rig in enumerate(rigs))
    return dict(chain.from_iterable(pairs))


def _channels(rig: Rig, number: int) -> list[str]:
    """A rig's channels, as the joined rig names them."""
    return [name for sensor in rig.sensors for name in sensor.replace(name=_name(sensor.name, number)).channels]


def _apart(layout: Layout, runs: Sequence[Run], rigs: Sequence[Rig]) -> list[tuple[Layout, list[Run]]]:
    """Each rig's own recording, with the inputs that all share."""
    rows = {channel.name: row for row, channel in enumerate(layout.channels)}
    inputs = [row for row, channel in enumerate(layout.channels) if channel.role != "sensor"]
    names, recordings = _first_names(rigs), []
    for number, rig in enumerate(rigs):
        own = np.array([rows[name] for name in _channels(rig, number)] + inputs)
        channels = [layout.channels[row] for row in own]
        channels = [replace(channel, name=names.get(channel.name, channel.name)) for channel in channels]
        recordings.append((replace(layout, channels=channels), [replace(run, signal=run.signal[own]) for run in runs]))
    return recordings


def _name(name: str, number: int) -> str:
    return f"{name} (array {number + 1})" if number else name
