"""A recording of sensors whose heater changes, as readings on the stretches that predict them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Self, cast

import numpy as np
from scipy import ndimage

from enose.controllers import Sample
from enose.physics.errors import InputError
from enose.physics.heater import Heater
from enose.physics.spelling import option
from enose.physics.transducer import Heating, Transducer
from enose.physics.units import Quantity
from enose.recordings import sample_rate
from enose.twin.calibration.heated.finding import find_logged_heater, heater_channels
from enose.twin.calibration.heated.logged import LoggedHeater
from enose.twin.calibration.heated.scans import scanned_heaters
from enose.twin.calibration.heated.stretches import Sampled, logged_stretches, scanned_stretch
from enose.twin.calibration.observations import levels
from enose.twin.calibration.stimulus import Stimulus, read_stimulus
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr


class Heaters(NamedTuple):
    """What a recording says of its sensors' heaters. It has one of the two."""

    scanned: dict[str, Heater]
    logged: LoggedHeater | None

    @classmethod
    def of(cls, data: "xr.Dataset", rig: Rig, inputs: Sequence[str]) -> Self | None:
        if scanned := scanned_heaters(data, rig):
            return cls(scanned, None)
        logged = find_logged_heater(data, rig, inputs)
        return cls({}, logged) if logged else None


def refuse_unseen_heaters(data: "xr.Dataset", rig: Rig, inputs: Sequence[str]) -> None:
    """For a recording that shows no changing heater. One that is stated must not be fitted as a constant one."""
    asked = {name.casefold() for name in inputs}
    if named := [name for name in heater_channels(data, inputs) if name.casefold() in asked]:
        raise InputError(
            f"{named[0]} is no concentration, and no sensor follows it as its heater; take it out of {option('inputs')}"
        )
    recorded = set(data["channel"].values)
    if heated := [sensor.name for sensor in rig.sensors if sensor.heating and recorded & set(sensor.channels)]:
        raise unseen_heater(heated[0])


def unseen_heater(sensor: str) -> InputError:
    return InputError(
        f"the heater of {sensor} changes, but no channel shows how; "
        f"log it beside the sensor, and name that channel in {option('inputs')}"
    )


def without_heaters(data: "xr.Dataset", inputs: Sequence[str]) -> tuple["xr.Dataset", list[str]]:
    """With heaters as ambient channels, so that none is taken for a gas or a sensor, and the other inputs."""
    heaters = {*heater_channels(data, inputs), *heater_channels(data, ())}
    roles = np.where(np.isin(data["channel"].values, list(heaters)), "ambient", data["role"].values).astype(object)
    others = [name for name in inputs if name.casefold() not in map(str.casefold, heaters)]
    return data.assign_coords(role=("channel", roles)), others


def stimulus_of(data: "xr.Dataset", rig: Rig, inputs: Sequence[str], exposure: "Sequence[Quantity] | None") -> Stimulus:
    """Each run's air is taken to be steady, unless set-points or an exposure say otherwise."""
    is_timed = bool(exposure) or bool(np.isfinite(data["exposure_start"].values).all())
    whole = ("0 s", f"{data['time'].values[-1] + 1e6} s")
    stimulus = read_stimulus(data, rig, inputs, exposure if is_timed else whole)
    if stimulus.kind == "schedule":
        is_clean = not any(sample.schedule and sample.schedule.fractions.any() for sample in stimulus.samples)
        return in_clean_air(stimulus) if is_clean else stimulus
    if not is_timed and stimulus.kind not in ("gas", "odours"):
        raise InputError(f"say when the sensors were exposed, as in {option('exposure', ('10 s', '90 s'))}")
    return replace(stimulus, is_steady=not is_timed)


def in_clean_air(stimulus: Stimulus) -> Stimulus:
    return replace(
        stimulus, kind="gas", gases=[], samples=[Sample("")] * len(stimulus.samples), gaps={}, is_steady=True
    )


class Part(NamedTuple):
    """One stretch's place among all readings."""

    run: int
    places: list[int]
    points: slice
    sampled: Sampled


@dataclass(frozen=True)
class Recording:
    sensors: list[Transducer]
    parts: list[Part]
    full: list[np.ndarray]
    """For each sensor its levels, as (run, channel, sample)."""

    @classmethod
    def of(
        cls, data: "xr.Dataset", rig: Rig, heaters: Heaters, is_steady: bool, first: int = 0, most_steps: float = np.inf
    ) -> Self:
        """Of the rig's sensors, from the sample `first` on. A long run is cut to about `most_steps`."""
        full = [_levels(data, rig, sensor) for sensor in rig.sensors]
        times, parts = np.arange(data.sizes["time"]) / sample_rate(data), []
        for run in range(data.sizes["run"]):
            has_reading = np.array([np.isfinite(own[run]).any(axis=0) for own in full])
            has_reading[:, :first] = False
            if not has_reading.any():  # there is nothing to score, but it can be predicted
                has_reading[:, first : int(data["samples"][run])] = most_steps == np.inf
            for places in _read_together(rig.sensors, has_reading):
                heating = cast(Heating, rig.sensors[places[0]].heating)
                samples = np.flatnonzero(has_reading[places].any(axis=0))
                if not heaters.logged:
                    found = [scanned_stretch(heating, times, samples, is_steady)]
                else:
                    heating = heating._replace(lag=min(cast(Heating, rig.sensors[at].heating).lag for at in places))
                    changes = heaters.logged.times(run), heaters.logged.runs[run].levels
                    found = logged_stretches(heating, changes, times, samples, is_steady, most_steps)
                ends = np.cumsum([0] + [len(each.stretch.read_at) for each in found]).tolist()
                parts += [Part(run, places, slice(*ends[at : at + 2]), each) for at, each in enumerate(found)]
        if not parts:
            raise InputError(f"there are no readings in the part to be fitted; check {option('since')}")
        return cls(rig.sensors, parts, full)

    @property
    def shape(self) -> tuple[int, int, int]:
        """(run, sensor, point)."""
        return len(self.full[0]), len(self.sensors), max(part.points.stop for part in self.parts)

    def points(self) -> np.ndarray:
        """The measured levels. Samples that show the same reading give their median."""
        seen = np.full(self.shape, np.nan)
        for run, places, points, (_, samples, readings) in self.parts:
            for place in places:
                values = self.full[place][run][:, samples]
                if (known := np.isfinite(values)).any():
                    shown = np.unique(readings[known])
                    seen[run, place, points][shown] = ndimage.median(values[known], readings[known], shown)
        return seen

    def at_samples(self, points: np.ndarray) -> list[np.ndarray]:
        """From (run, sensor, point) to the shape of `full`."""
        curves = [np.full(own.shape, np.nan) for own in self.full]
        for run, places, own_points, (_, samples, readings) in self.parts:
            for place in places:
                curves[place][run][:, samples] = points[run, place, own_points][readings]
        return curves


def _levels(data: "xr.Dataset", rig: Rig, sensor: Transducer) -> np.ndarray:
    """A step whose channel the recording lacks is all gaps."""
    readings = data["signal"].reindex(channel=sensor.channels).values
    return levels(sensor, rig.readout(sensor), readings, unit_of(data, sensor.channels))


def unit_of(data: "xr.Dataset", channels: Sequence[str]) -> str:
    return str(data["unit"].values[np.isin(data["channel"].values, channels)][0])


def _read_together(sensors: Sequence[Transducer], has_reading: np.ndarray) -> list[list[int]]:
    """The places of sensors that have one kind and one heater, and sleep at the same times."""
    groups: dict[object, list[int]] = {}
    for place, sensor in enumerate(sensors):
        if has_reading[place].any():
            heater = cast(Heating, sensor.heating).heater
            awake = has_reading[place].tobytes() if heater.sleeps else None
            groups.setdefault((type(sensor), heater, awake), []).append(place)
    return list(groups.values())
