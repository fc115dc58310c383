"""The runs of one virtual unit in one case. They depend on no model, so they are cached."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from enose.physics.caches import user_cache
from enose.physics.errors import InputError, RunError
from enose.physics.noise import stream_key
from enose.recordings import from_runs, sensors
from enose.scenarios.planning import Planned, plan_over_many_days
from enose.scenarios.samples import amounts_as_written
from enose.scenarios.scenario import Scenario
from enose.scenarios.sections.regression import Case, Matrix, Stress
from enose.scenarios.together import can_share, in_season, record_together
from enose.twin.drift import aged
from enose.twin.drift.profile import Climate, Event, Profile
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr

CACHE_BYTES = 2e9
_GROUP_VALUES = 2e7
"""The most samples that cells which share a chamber hold at once."""


@dataclass(frozen=True)
class Cell:
    """The scenario's `drift` and `regression` are filled in. Without a case, these are the training runs."""

    scenario: Scenario
    unit: int
    case: Case | None
    training_seed: int = 0


def sharing_a_chamber(cells: Sequence[Cell]) -> list[tuple[Cell, ...]]:
    """One unit's cells, grouped where they differ only in their sensors. Kinds of case, and ages, keep their order."""
    groups: dict[object, list[Cell]] = {}
    for cell in cells:
        case, stress, climate = _case(cell), _stress(cell), _profile(cell).climate
        weather = None if climate == Climate() else (climate, case.age)
        changes = stress.temperature_change, stress.humidity_change, tuple(stress.faults)
        chamber = case.kind, case.repeats, weather, changes
        groups.setdefault(chamber if can_share(_session(cell)) else len(groups), []).append(cell)
    batches = []
    for group in groups.values():
        size = _at_once(group[0])
        batches += [tuple(group[first : first + size]) for first in range(0, len(group), size)]
    return batches


def record(cells: Sequence[Cell]) -> list["xr.Dataset"]:
    """For cells that share a chamber.

    All cases of a unit measure the same samples with the same noise, so they differ by their cause alone.
    """
    case, stress, profile, session = _case(cells[0]), _stress(cells[0]), _profile(cells[0]), _session(cells[0])
    planned = plan_over_many_days(session)[: case.repeats * len(session.samples)]  # the cases of a unit begin alike
    planned = in_season([_stressed(item, stress) for item in planned], session, profile, case.age)
    rigs = [_aged_rig(cell) for cell in cells]
    try:
        recordings = record_together(session, planned, rigs, same_noise=True, conditions=planned[0].conditions)
    except RunError as error:
        raise InputError(
            f"{case.kind} {case.title}: the protocol cannot finish, so no run is left to score: {error}"
        ) from None
    amounts = [amounts_as_written(item.sample, session.recipes, session.rig) for item in planned]
    return [
        sensors(from_runs(layout, [replace(run, meta={}, amounts=own) for run, own in zip(runs, amounts, strict=True)]))
        for layout, runs in recordings
    ]


def _at_once(cell: Cell) -> int:
    scenario = cell.scenario
    values = scenario.protocol.longest(recorded_only=True) * scenario.rate * len(scenario.rig.channels)
    return max(int(_GROUP_VALUES / (values * _case(cell).repeats * len(scenario.samples))), 1)


def _matrix(cell: Cell) -> Matrix:
    return cell.scenario.regression or Matrix()


def _case(cell: Cell) -> Case:
    return cell.case or Case("training", "", 0.0, cell.scenario.repeats)


def _stress(cell: Cell) -> Stress:
    case, matrix = _case(cell), _matrix(cell)
    return {"condition": matrix.conditions, "fault": matrix.faults}.get(case.kind, {}).get(case.name, Stress())


def _profile(cell: Cell) -> Profile:
    case, stress, rig = _case(cell), _stress(cell), cell.scenario.rig
    profile, events = cell.scenario.drift or Profile(), list(stress.events)
    if case.kind == "cause":
        profile = profile.only(case.name)
    if stress.one_sensor:
        events.append(Event(kind=stress.one_sensor, sensor=rig.sensors[cell.unit % len(rig.sensors)].name))
    return profile.replace(events=[*profile.events, *(event.replace(at=case.age) for event in events)])


def _aged_rig(cell: Cell) -> Rig:
    scenario, copy, future = cell.scenario, None, stream_key(cell.scenario.seed, cell.unit)
    if _matrix(cell).manufactured:
        copy, future = cell.unit + 1, scenario.seed
    return aged(scenario.rig, scenario.compounds, _profile(cell), _case(cell).age, copy, seed=future)


def _session(cell: Cell) -> Scenario:
    """With the rig as it is written."""
    scenario = cell.scenario
    if cell.case:  # every label is tested equally often
        scenario = scenario.replace(samples={label: x.replace(share=1.0) for label, x in scenario.samples.items()})
    return scenario.replace(
        seed=stream_key(scenario.seed, cell.unit, "test" if cell.case else cell.training_seed) % 2**32,
        repeats=_matrix(cell).repeats if cell.case else scenario.repeats,
        order="random",
        faults=[*scenario.faults, *_stress(cell).faults],
        drift=None,
    )


def _stressed(item: Planned, stress: Stress) -> Planned:
    shifted = item.conditions.replace(
        temperature=item.conditions.temperature + stress.temperature_change,
        humidity=item.conditions.humidity + stress.humidity_change,
    )
    sample = item.sample
    if sample.schedule and (climate := sample.climate):  # it takes the conditions' place, so it must move too
        temperatures = climate.temperatures + stress.temperature_change
        humidities = np.clip(climate.humidities + stress.humidity_change, 0.0, 1.0)
        climate = replace(climate, temperatures=temperatures, humidities=humidities)
        sample = replace(sample, schedule=replace(sample.schedule, climate=climate))
    return replace(item, sample=sample, conditions=shifted)


def with_one_aged(new: "xr.Dataset", old: "xr.Dataset", channels: Sequence[str], runs: int) -> "xr.Dataset":
    """Sensors do not act on each other, so a recording with one aged sensor has its `channels` from `old`."""
    new, old = (
        data.isel(run=slice(runs), time=slice(min(new.sizes["time"], old.sizes["time"]))) for data in (new, old)
    )
    signal = new["signal"].values.copy()
    rows = np.isin(new["channel"].values, channels)
    signal[:, rows] = old["signal"].values[:, rows]
    return new.assign(signal=(new["signal"].dims, signal))


def signature(data: "xr.Dataset") -> np.ndarray:
    """(3, channel): the signals' size, swing and roughness, by which a baseline knows its runs again."""
    signal = data["signal"].values[..., :: data.sizes["time"] // 512 + 1]
    parts = np.abs(signal), np.abs(signal - signal[..., :1]), np.abs(np.diff(signal, 2))
    return np.array([np.nansum(part, axis=(0, 2), dtype=float) / max(part[:, 0].size, 1) for part in parts])


def default_cache() -> Path | bool:
    """A folder that is kept under `CACHE_BYTES`, or False where it cannot be written."""
    folder = user_cache("regression")
    with suppress(OSError):  # another suite may be tidying too
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        newest = sorted(folder.glob("*.result"), key=lambda path: -path.stat().st_mtime)
        for path, total in zip(newest, np.cumsum([path.stat().st_size for path in newest]), strict=True):
            if total > CACHE_BYTES:
                path.unlink()
    return os.access(folder, os.W_OK) and folder
