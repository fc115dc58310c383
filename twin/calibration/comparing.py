"""Predicting a recording from its inputs alone, and measuring the error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from enose.controllers import Schedule
from enose.controllers.device import VALVE
from enose.physics.compounds import odour_name
from enose.physics.display import Shown
from enose.physics.errors import InputError
from enose.physics.names import as_names
from enose.physics.readouts import Counter, divider_output
from enose.physics.spelling import option
from enose.physics.transducer import Transducer
from enose.physics.units import Quantity, conversion, is_convertible, to_unit
from enose.recordings import Progress, Source, load, sample_rate, some
from enose.twin.calibration.heated.predicting import predict_heated
from enose.twin.calibration.heated.recording import Heaters, in_clean_air, stimulus_of, unit_of, without_heaters
from enose.twin.calibration.heated.scans import on_recorded_heaters
from enose.twin.calibration.observations import quiet_median
from enose.twin.calibration.stimulus import LONG_REST, Stimulus, gas_name, read_stimulus
from enose.twin.device import Twin
from enose.twin.rig import Conditions, Rig
from enose.twin.state import State

if TYPE_CHECKING:
    import xarray as xr


class ChannelError(NamedTuple):
    channel: str
    error: float
    """RMS of ln(predicted / measured) over positive samples for a MOS, where `unit` is "ln"; else of the difference."""
    response_error: float
    """The same after each run's own baseline, from before its exposure, is taken out of both; NaN if it has none."""
    unit: str

    @property
    def text(self) -> str:
        return self.shown(self.error)

    def shown(self, value: float) -> str:
        return "" if np.isnan(value) else f"{100 * value:.1f} %" if self.unit == "ln" else f"{value:.3g} {self.unit}"


@dataclass(frozen=True)
class Comparison(Shown):
    measured: "xr.Dataset"
    predicted: "xr.Dataset"
    """With the recording's channels and units. Inputs are copied; channels that the rig lacks are NaN."""
    errors: list[ChannelError]
    scored: tuple[float, float]
    notes: list[str]

    def __repr__(self) -> str:
        return self._one_line("by RMS error", some([f"{error.channel} {error.text}" for error in self.errors]))

    def residuals(self, channel: str) -> np.ndarray:
        """(run, time), on the scale of that channel's error."""
        unit = next(error.unit for error in self.errors if error.channel == channel)
        predicted, measured = (data["signal"].sel(channel=channel) for data in (self.predicted, self.measured))
        return _difference(predicted.values, measured.values, unit, str(measured["unit"].item()))

    def as_dict(self) -> dict[str, Any]:
        return {"errors": [error._asdict() for error in self.errors], "scored": self.scored, "notes": self.notes}


def compare(
    rig: Rig | str | Path,
    source: Source,
    inputs: str | Sequence[str] = (),
    *,
    since: "Quantity | None" = None,
    until: "Quantity | None" = None,
    exposure: "Sequence[Quantity] | None" = None,
    progress: Progress | None = None,
) -> Comparison:
    """Run the noise-free twin through each run's stimulus and climate. Errors count from `since` to `until`."""
    rig, data = rig if isinstance(rig, Rig) else Rig.load(rig), load(source).compute()
    if data.attrs.get("axis") == "feature":
        raise InputError("this is a table of features; a comparison needs curves")
    rig, inputs = on_recorded_heaters(rig, data), as_names(inputs)
    if all(gas_name(rig, str(name)) in rig.feeds for name in data["channel"].values):
        data = _with_blank_sensors(data, rig)
    units = dict(zip(map(str, data["channel"].values), map(str, data["unit"].values), strict=True))
    present = [sensor for sensor in rig.sensors if units.keys() & set(sensor.channels)]
    sensors = [_reading_like(rig, sensor, unit_of(data, sensor.channels)) for sensor in present]
    if not sensors:
        theirs, ours = ", ".join(list(units)[:8]), ", ".join(rig.channels[:8])
        raise InputError(f"the rig's sensors ({ours}) and the recording's channels ({theirs}) share no name")
    time = data["time"].values
    first = to_unit(since, "s", option("since")) if since else None
    last = to_unit(until, "s", option("until")) if until else None
    is_scored = (time >= (first or 0)) & (time < (np.inf if last is None else last))
    if not is_scored.any():
        raise InputError(f"{option('since')} and {option('until')} leave nothing of the recording's {time[-1]:g} s")
    rig = rig.replace(sensors=sorted(sensors, key=lambda sensor: not sensor.heating))
    stimulus, curves = _curves(rig, data, inputs, exposure, progress)
    curves = stimulus.without_gaps(curves)
    is_input = (data["role"].values == "input") | np.isin(list(units), [*inputs, *stimulus.gases])
    signal = np.where(is_input[:, None], data["signal"].values, np.nan).astype(float)
    is_before = time - time[0] < stimulus.windows[:, :1]
    errors, zeroed = [], []
    by_channel = dict(zip(rig.channels, curves.transpose(1, 0, 2), strict=True))
    for sensor, name in [(each, name) for each in sensors for name in each.channels if name in units]:
        index, readout, unit, predicted = list(units).index(name), rig.readout(sensor), units[name], by_channel[name]
        measured = data["signal"].values[:, index]
        signal[:, index] = predicted * conversion(readout.unit, unit or readout.unit)[0]
        if isinstance(readout, Counter) and stimulus.climate.is_logged:
            # It counts from the climate at switch-on, which no log shows.
            shift = _at_the_starts(measured - signal[:, index], is_before)
            if np.isfinite(shift):
                signal[:, index] += shift
                zeroed.append(f"{sensor.name} by {shift:.3g} {unit or readout.unit}")
        scale = "ln" if sensor.is_logarithmic else readout.unit
        left = _difference(signal[:, index], measured, scale, unit)
        from_baseline = left - _baselines(left, is_before)
        errors.append(ChannelError(name, _rms(left[:, is_scored]), _rms(from_baseline[:, is_scored]), scale))
    is_past_the_end = np.arange(len(time)) >= data["samples"].values[:, None]
    signal = np.where(is_past_the_end[:, None], np.nan, signal)
    prediction = data.assign(signal=(data["signal"].dims, signal)).assign_attrs(origin="synthetic")
    covered = (*rig.channels, *inputs, *stimulus.gases)
    recorded = [name for name, role in zip(units, data["role"].values, strict=True) if role == "sensor"]
    notes = [f"The rig has no sensor {name}." for name in recorded if name not in covered]
    notes += stimulus.notes_on_gaps() + stimulus.climate.notes
    if stimulus.is_steady and not stimulus.gases:
        notes.append("The recording counts as clean air.")
    if zeroed:
        notes.append(f"The climate at switch-on is unknown, so zeros were moved to the runs' starts: {some(zeroed)}.")
    return Comparison(data, prediction, errors, (float(time[is_scored][0]), float(time[is_scored][-1])), notes)


def _curves(
    rig: Rig,
    data: "xr.Dataset",
    inputs: Sequence[str],
    exposure: "Sequence[Quantity] | None",
    progress: Progress | None,
) -> tuple[Stimulus, np.ndarray]:
    """As (run, channel, sample). Sensors whose heater changes come first in `rig`."""
    heated, others = ([s for s in rig.sensors if bool(s.heating) == is_heated] for is_heated in (True, False))
    heaters = Heaters.of(data, rig, inputs) if heated else None
    data, inputs = without_heaters(data, inputs)
    inputs = inputs or _fitted_inputs(rig, data)
    stimulus = stimulus_of(data, rig, inputs, exposure) if heated else read_stimulus(data, rig, inputs, exposure)
    if stimulus.is_steady and stimulus.kind == "odours" and _knows_only_air(rig, stimulus.gases):
        stimulus = in_clean_air(stimulus)
    if unknown := [gas for gas in stimulus.gases if gas not in rig.names.compounds]:
        raise InputError(
            f"the rig knows nothing of {unknown[0]!r}; calibrate it on runs with that, or give {option('inputs')}"
        )
    curves = [predict_heated(rig.replace(sensors=heated), data, heaters, stimulus)] if heated else []
    if others:
        curves.append(_predict(rig.replace(sensors=others), stimulus, data.sizes["time"], sample_rate(data), progress))
    return stimulus, np.concatenate(curves, axis=1)


def _knows_only_air(rig: Rig, odours: Sequence[str]) -> bool:
    """As in calibration, one label alone is clean air, unless the rig has a curve for it."""
    if rig.calibration:
        return not rig.calibration.gas
    return len(odours) == 1 and odours[0] not in rig.names.compounds


def _at_the_starts(left: np.ndarray, is_before: np.ndarray) -> float:
    """The median before the exposures, or else in the first tenth of each run."""
    early = left[is_before] if is_before.any() else left[:, : 1 + left.shape[1] // 10]
    return float(quiet_median(early.ravel(), 0))


def _baselines(left: np.ndarray, is_before: np.ndarray) -> np.ndarray:
    """(run, 1): the median before each run's exposure, or NaN."""
    early = is_before.any(axis=0)
    if not early.any():
        return np.full((len(left), 1), np.nan)
    return quiet_median(np.where(is_before[:, early], left[:, early], np.nan), 1)[:, None]


def _with_blank_sensors(inputs: "xr.Dataset", rig: Rig) -> "xr.Dataset":
    """A log of set-points alone has nothing to score, but can still be predicted."""
    count, names = inputs.sizes["channel"], [sensor.name for sensor in rig.sensors]
    units = [*inputs["unit"].values, *(rig.readout(sensor).unit for sensor in rig.sensors)]
    data = inputs.drop_vars(["unit", "role"]).reindex(channel=[*inputs["channel"].values, *names])
    return data.assign_coords(unit=("channel", units), role=("channel", ["input"] * count + ["sensor"] * len(names)))


def _fitted_inputs(rig: Rig, data: "xr.Dataset") -> list[str]:
    """What the rig was calibrated on, as far as it shows."""
    if any(odour_name(label) in rig.compounds for label in data["label"].values) and "amount" not in data:
        return ["label"]
    if "amount" in data and all(gas.endswith("odour") for gas in rig.feeds) and rig.feeds:
        return [] if data.sizes["component"] == 1 and data["component"].item() == "concentration" else ["label"]
    sensors, channels = {sensor.name for sensor in rig.sensors}, data["channel"].values.astype(str).tolist()
    return [name for name in channels if name not in sensors and gas_name(rig, name) in rig.feeds]


def _reading_like(rig: Rig, sensor: Transducer, unit: str) -> Transducer:
    like = sensor.reading_in(unit)
    if unit and not is_convertible(unit, own := rig.readout(like).unit):
        raise InputError(f"{sensor.name} is recorded in {unit}, but the rig's sensor reads {own}")
    if divider_output(unit) in ("V", "count") and sensor.intervals and getattr(sensor, "load_resistor", 0) is None:
        raise InputError(f"{sensor.name} is recorded in {unit}, but the rig has no load_resistor for it; add its value")
    return like


def _predict(rig: Rig, stimulus: Stimulus, count: int, rate: float, progress: Progress | None) -> np.ndarray:
    """The sensors go on from the run before, after clean air for the time between."""
    names, first = [sensor.name for sensor in rig.sensors], stimulus.lead_samples(rate)
    curves, order = np.empty((len(stimulus.samples), len(names), count)), np.argsort(stimulus.starts, kind="stable")
    pauses = replace(stimulus, starts=stimulus.starts[order]).pauses(count / rate + stimulus.lead)
    twin = None
    for done, (run, pause) in enumerate(zip(order, pauses, strict=True)):
        sample, room = stimulus.samples[run], stimulus.climate.at_start(run)
        if climate := stimulus.climate.during(run, first / rate, stimulus.is_slow):
            sample = replace(sample, schedule=replace(sample.schedule or Schedule.of_no_gas(), climate=climate))
        state = _after_a_pause(twin, pause, room) if twin else None
        twin = stimulus.play(rig, room, sample, stimulus.windows[run], count / rate, rate, state)
        curves[run] = twin.samples(names, range(first, first + count))
        if progress:
            progress(done + 1, len(curves))
    return curves


def _after_a_pause(twin: Twin, seconds: float, room: Conditions) -> State:
    """The gas path is flushed, but the sensors may still hold any gas that they have met."""
    twin.write(VALVE, 0)
    twin.set_conditions(room)
    is_known = np.isfinite(seconds)
    twin.env.run(twin.env.now + (seconds + 1e-6 if is_known else LONG_REST))
    held = twin.state()
    powered_for = held.powered_for if is_known else None
    return State(gases={gas: {} for gas in held.gases}, sensors=held.sensors, powered_for=powered_for)


def _difference(predicted: np.ndarray, measured: np.ndarray, scale: str, unit: str) -> np.ndarray:
    if scale != "ln":
        return (predicted - measured) * conversion(unit or scale, scale)[0]
    return np.log(np.where(predicted > 0, predicted, np.nan) / np.where(measured > 0, measured, np.nan))


def _rms(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.sqrt(np.mean(known**2))) if known.size else np.nan
