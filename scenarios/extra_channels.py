"""Channels that a real recording has beside its sensors, so that the twin's dataset can have the same layout."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from enose.physics.errors import InputError
from enose.physics.heater import PROFILE_CHANNEL
from enose.physics.schema import Spec
from enose.physics.units import conversion, is_convertible
from enose.recordings import Channel, Layout, Run
from enose.recordings.climate_names import CLIMATE_UNITS
from enose.recordings.steps import with_steps


class ExtraChannel(Spec):
    """It holds one value for each run. One that has a sensor's name only gives that sensor's channel its unit."""

    name: str
    unit: str = ""
    role: Literal["sensor", "input", "ambient"] = "ambient"
    shows: Literal["temperature", "humidity", "heater"] | None = None
    """The room's temperature or humidity, or the level of the sensors' heater profile."""
    gas: str | None = None
    """The gas whose set-point it shows, in place of the twin's own channel in ppm."""
    reads: float | None = None
    """A constant, for a channel that the twin does not simulate. With none of these three, it is empty."""

    @model_validator(mode="after")
    def _fitting_unit(self) -> Self:
        units = ["V", "degC"] if self.shows == "heater" else [CLIMATE_UNITS[self.shows]] if self.shows else []
        if units and self.unit and not any(is_convertible(unit, self.unit) for unit in units):
            raise InputError(f"{self.unit} is no unit of {self.shows}")
        if self.gas and self.unit and not is_convertible("ppm", self.unit):
            raise InputError(f"{self.unit} is no unit of a gas's concentration")
        return self

    @property
    def own_name(self) -> str:
        """Of the twin's channel that it stands for, if there is one."""
        return PROFILE_CHANNEL if self.shows == "heater" else self.gas or self.name

    def value_in(self, run: Run) -> float:
        if self.shows not in CLIMATE_UNITS:
            return np.nan if self.reads is None else self.reads
        own_unit = CLIMATE_UNITS[self.shows]
        scale, offset = conversion(own_unit, self.unit or own_unit)
        return run.meta[f"ambient_{self.shows}"] * scale + offset


def with_channels(
    wanted: Sequence[str | ExtraChannel], layout: Layout, runs: Iterable[Run]
) -> tuple[Layout, Iterable[Run]]:
    """The channels in this order, and then the twin's others. A sensor that the rig lacks is skipped."""
    if not wanted:
        return layout, runs
    wanted = _by_channel(wanted, [channel.name for channel in layout.channels])
    layout, scales = _as_recorded(wanted, layout)
    rows = {channel.name: row for row, channel in enumerate(layout.channels)}
    extras = [entry for entry in wanted if isinstance(entry, ExtraChannel) and entry.name not in rows]
    channels = [*layout.channels, *(Channel(extra.name, extra.unit, extra.role) for extra in extras)]
    rows |= {extra.name: len(layout.channels) + number for number, extra in enumerate(extras)}
    names = [entry if isinstance(entry, str) else entry.name for entry in wanted]
    order = [rows[name] for name in dict.fromkeys([*names, *rows]) if name in rows]

    def extended() -> Iterator[Run]:
        for run in runs:
            added = np.empty((len(extras), run.signal.shape[1]), run.signal.dtype)
            added.T[:] = [extra.value_in(run) for extra in extras]
            own = run.signal * scales[:, None].astype(run.signal.dtype)
            yield replace(run, signal=np.vstack([own, added])[order])

    return replace(layout, channels=[channels[row] for row in order]), extended()


def _by_channel(wanted: Sequence[str | ExtraChannel], channels: Sequence[str]) -> list[str | ExtraChannel]:
    """An entry that names a sensor with steps stands for all their channels."""
    return [
        name if isinstance(entry, str) else entry.replace(name=name)
        for entry in wanted
        for name in with_steps([entry if isinstance(entry, str) else entry.name], channels)
    ]


def _as_recorded(wanted: Sequence[str | ExtraChannel], layout: Layout) -> tuple[Layout, np.ndarray]:
    """The twin's own channels under the wanted names and units, and a factor on the values of each."""
    by_own_name = {entry.own_name: entry for entry in wanted if isinstance(entry, ExtraChannel)}
    channels, scales = list(layout.channels), np.ones(len(layout.channels))
    for row, channel in enumerate(layout.channels):
        if entry := by_own_name.get(channel.name):
            unit = entry.unit or (channel.unit if entry.gas else "")  # a recorded sensor may have had none
            role = entry.role if entry.shows == "heater" else channel.role
            channels[row] = replace(channel, name=entry.name, unit=unit, role=role)
            scales[row] = conversion(channel.unit, unit or channel.unit)[0]
    return replace(layout, channels=channels), scales
