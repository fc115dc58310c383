"""Which channels of a recording can be fitted, and what kind of sensor each is."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from enose.physics.catalog import load_catalog
from enose.physics.empirical import Empirical
from enose.physics.errors import InputError
from enose.physics.kinds import usable_kinds
from enose.physics.readouts import Divider, divider_output
from enose.physics.spelling import option
from enose.physics.transducer import Transducer
from enose.physics.units import Quantity, is_convertible, to_unit
from enose.recordings import sample_rate, some
from enose.twin.calibration.first_look import Regression
from enose.twin.calibration.observations import Observations, guess_adc, levels, observe
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr

MOST_CHANNELS = 128
MOST_CURVES = 1500
FIRST_VOLUMES = {"line_volume": 2e-6, "chamber_volume": 3e-5}
OPEN_AIR = {"line_volume": 1e-7, "chamber_volume": 5e-7}
"""Where no gas path is fitted, the sensors' lags hold all the delay, and the path must add none."""
GLITCHES = 0.05
NOISY = 0.1
"""A reading that turns back at this share of its samples never stands still for a whole run."""


def read_channels(
    data: "xr.Dataset",
    stimulus: Stimulus,
    inputs: Sequence[str],
    rig: Rig,
    is_blank: bool,
    since: "Quantity | None",
    notes: list[str],
) -> tuple[Observations, Rig]:
    used = {name.casefold() for name in inputs}
    roles = zip(data["channel"].values, data["role"].values, strict=True)
    notes += _about_inputs_with_no_unit(data, used)
    data = data.sel(channel=[name for name, role in roles if role == "sensor" and name.casefold() not in used])
    names, units = ([str(x) for x in data[key].values] for key in ("channel", "unit"))
    units_by_name = dict(zip(names, units, strict=True))
    curves = len(names) * (len(stimulus.gases) if stimulus.kind == "odours" else 1)
    if not 0 < len(names) <= MOST_CHANNELS or curves > MOST_CURVES:
        raise InputError(f"calibration takes 1 to {MOST_CHANNELS} sensors, and {MOST_CURVES} pairs of sensor and label")
    signal, rate = stimulus.without_gaps(np.array(data["signal"].values)), sample_rate(data)
    if since is not None:
        signal[..., data["time"].values < to_unit(since, "s", option("since"))] = np.nan
    if is_blank:
        volumes = OPEN_AIR if stimulus.is_slow else FIRST_VOLUMES
        rig = rig.replace(adc=guess_adc(signal, units), gas_path=rig.gas_path.replace(**volumes))
    sensors, kept, empirical = [], [], []
    is_oxidising = np.array([bool(rig.compound(gas).oxidising) for gas in stimulus.gases])
    rises = _rises(signal, stimulus, rate, is_oxidising)
    is_divider = np.array([_is_read_by_divider(name, unit, rig) for name, unit in units_by_name.items()])
    # One board is wired one way. So are channels with no unit, where an oxidising gas can explain an odd one out.
    for board in (is_divider, (np.array(units) == "") & is_oxidising.any() & ~is_oxidising.all()):
        rises[board] = 2 * rises[board].sum() >= board.sum()
    for index, (name, unit) in enumerate(zip(names, units, strict=True)):
        sensor = _known_sensor(name, unit, bool(rises[index]), rig)
        is_given = any(each.name == name for each in rig.sensors)
        if sensor is None or (sensor.is_logarithmic and not is_given and _passes_zero(signal[:, index])):
            sensor = _empirical(name, unit, signal[:, index])
            empirical.append(name)
        sensor = _after_first_look(sensor, Regression(signal[:, index], stimulus), notes)
        usable = levels(sensor, rig.readout(sensor), signal[:, index], unit)
        if np.isfinite(usable).sum() < 20 or np.nanmin(usable) == np.nanmax(usable):
            notes.append(f"{name} is left out: it is dead, clipped or empty.")
            continue
        if (is_stuck := _is_stuck(usable)).any():
            notes.append(f"{name} is left out of {is_stuck.sum()} of the runs, in which it is stuck at one reading.")
            usable[is_stuck] = np.nan
        sensors.append(sensor)
        kept.append(usable)
    if not kept:
        raise InputError(f"no channel can be fitted. {' '.join(notes[:3])}")
    if unknown := [sensor.name for sensor in sensors if sensor.name in empirical]:
        notes.append(
            f"No known kind of sensor reads as {some(unknown)} does, so it is fitted as linear in each gas; "
            f"{option('rig')} can give their kind."
        )
    unstated = [sensor for sensor in sensors if not units_by_name[sensor.name] and sensor.name not in empirical]
    notes += [
        f"{sensor.name} has no unit, and is taken as {rig.readout(sensor).unit}; import has {option('unit')}."
        for sensor in unstated
        if not sensor.is_logarithmic
    ]
    if any(sensor.is_logarithmic for sensor in unstated):
        notes.append(
            f"A channel with no unit is taken as kohm if exposure lowers it, else as uS; import has {option('unit')}."
        )
    if is_blank and is_divider.any():
        notes.append(
            f"Assumed: 10 kohm loads, {rig.adc.supply:g} V and {rig.adc.bits} bits; {option('rig')} can say otherwise."
        )
    return observe(sensors, np.stack(kept, axis=1), rate), rig


def _about_inputs_with_no_unit(data: "xr.Dataset", used: set[str]) -> list[str]:
    channels = zip(*(data[key].values.astype(str).tolist() for key in ("channel", "unit", "role")), strict=True)
    names = [
        name for name, unit, role in channels if not unit and (name.casefold() in used if used else role == "input")
    ]
    return [f"Inputs with no unit are taken as ppm: {some(names)}."] if names else []


def _is_read_by_divider(name: str, unit: str, rig: Rig) -> bool:
    """Whether the channel is a divider's voltage, and so does not show which way the sensor moves."""
    sensor = _known_sensor(name, unit, True, rig) if divider_output(unit) in ("V", "count") else None
    return sensor is not None and isinstance(rig.readout(sensor), Divider)


def _after_first_look(sensor: Transducer, look: Regression, notes: list[str]) -> Transducer:
    ready = sensor.after_first_look(look)
    if ready.wiring() != sensor.wiring():
        wiring = " and ".join(f"{setting} {value}" for setting, value in ready.wiring().items())
        notes.append(
            f"{sensor.name}: the readings cannot tell the sensor from its board, which is taken to have {wiring}; "
            f"{option('rig')} can say otherwise."
        )
    return ready


def _is_stuck(curves: np.ndarray) -> np.ndarray:
    """(run): whether it holds one value, where the noise of the channel's usual run would have moved it."""
    moves = np.diff(curves)
    is_noisy = np.median((moves[:, 1:] * moves[:, :-1] < 0).mean(axis=1)) > NOISY
    return is_noisy & ((moves == 0).sum(axis=1) >= 20) & ~(np.abs(moves) > 0).any(axis=1)


def _passes_zero(readings: np.ndarray) -> bool:
    """More often than glitches would, and with more than one value, which a logger might use for a gap."""
    return bool(np.mean(readings <= 0) > GLITCHES and np.nanmin(readings) < np.max(readings[readings <= 0]))


def _empirical(name: str, unit: str, readings: np.ndarray) -> Transducer:
    known = readings[np.isfinite(readings)]
    span = float(np.ptp(np.quantile(known, [0.02, 0.98]))) if known.size else 0.0
    return Empirical(name=name, reads_in=unit, span=float(f"{span:.3g}") or 1.0)


def _rises(signal: np.ndarray, stimulus: Stimulus, rate: float, is_oxidising: np.ndarray) -> np.ndarray:
    """Whether each channel rises with a MOS sensor's conductance. Oxidising gases count only if all gases are."""
    time, total = np.arange(signal.shape[2]) / rate, np.zeros(signal.shape[1])
    counts = ~is_oxidising | is_oxidising.all()
    for run, sample, (opens, closes) in zip(signal, stimulus.samples, stimulus.windows, strict=True):
        if schedule := sample.schedule:
            level = (stimulus.asked(schedule, time) / np.maximum(schedule.fractions.max(axis=0), 1e-30)) @ counts
        elif sample.gas and not any(sample.gas.get(gas) for gas in np.array(stimulus.gases)[counts]):
            continue
        else:  # slow recovery can keep a sensor up long after, so only what comes before counts as clean
            level, run = (time[time < closes] > opens + 0.02 * min(closes, time[-1])) * 1.0, run[:, time < closes]
        for channel, values in enumerate(run):
            if (known := np.isfinite(values)).any():
                total[channel] += np.sign(values[known] - np.median(values[known])) @ (
                    level[known] - level[known].mean()
                )
    return total < 0 if is_oxidising.all() else total > 0


def _known_sensor(name: str, unit: str, rises: bool, rig: Rig) -> Transducer | None:
    """The first that can read in `unit`."""
    for sensor in _likely_sensors(name, unit, rig):
        recorded = sensor.as_recorded(unit, rises).replace(name=name, unit=None)
        if not unit or is_convertible(unit, rig.readout(recorded).unit):
            return recorded
    return None


def named_part(channel: str) -> str | None:
    """The catalogue's part that a channel is named after, as in MQ3 or TGS2600_2."""
    catalog = load_catalog()
    return catalog.part_name(channel) or catalog.part_name(re.split(r"[_ .(]\w{1,3}\)?$", channel)[0])


def _likely_sensors(name: str, unit: str, rig: Rig) -> Iterator[Transducer]:
    """The given rig's sensor of that name, what the name suggests or begins with, and a blank of each kind."""
    yield from (sensor for sensor in rig.sensors if sensor.name == name)
    catalog = load_catalog()
    for kind in usable_kinds():
        parts = [part for part, data in catalog.parts.items() if data["kind"] == kind.model_fields["kind"].default]
        if entry := kind.suggested_by(name, unit, parts):
            yield catalog.sensor(entry)
    if part := named_part(name):
        yield catalog.sensor(part)
    yield from (blank for kind in usable_kinds() if (blank := kind.blank(unit)))
