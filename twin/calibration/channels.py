"""Which channels of a recording can be fitted, and what kind of sensor each is."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from enose.physics.catalog import load_catalog
from enose.physics.compounds import WATER
from enose.physics.errors import InputError
from enose.physics.sensors import Mos, Qcm, Sorption, mos_output
from enose.physics.units import Quantity, to_unit
from enose.recordings import sample_rate
from enose.twin.calibration.observations import ASSUMED_LOAD, Observations, Scale, guess_adc, observe, scale_of
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr

MOST_CHANNELS = 128
MOST_CURVES = 1500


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
    data = data.sel(channel=[name for name, role in roles if role == "sensor" and name.casefold() not in used])
    names, units = ([str(x) for x in data[key].values] for key in ("channel", "unit"))
    curves = len(names) * (len(stimulus.gases) if stimulus.kind == "odours" else 1)
    if not 0 < len(names) <= MOST_CHANNELS or curves > MOST_CURVES:
        raise InputError(f"calibration takes 1 to {MOST_CHANNELS} sensors, and {MOST_CURVES} pairs of sensor and label")
    signal, rate = np.array(data["signal"].values), sample_rate(data)
    if since is not None:
        signal[..., data["time"].values < to_unit(since, "s", "--since")] = np.nan
    if is_blank:
        rig = rig.replace(
            adc=guess_adc(signal, units), gas_path=rig.gas_path.replace(line_volume=2e-6, chamber_volume=3e-5)
        )
    sensors, scales, kept = [], [], []
    rises = _rises(signal, stimulus, rate)
    is_divider = np.array([bool(unit) and mos_output(unit) in ("V", "count") for unit in units])
    rises[is_divider] = 2 * rises[is_divider].sum() >= is_divider.sum()  # one board is wired one way
    for index, (name, unit) in enumerate(zip(names, units, strict=True)):
        scale = scale_of(unit, rises[index], rig.adc)
        if scale is None:
            notes.append(f"{name} is left out: {unit} is the unit of neither a MOS sensor nor a crystal.")
        elif np.isfinite(usable := scale.fitted(signal[:, index])).sum() < 20 or np.nanstd(usable) < 1e-9:
            notes.append(f"{name} is left out: it is dead, clipped or empty.")
        else:
            sensors.append(_known_sensor(name, scale, rig))
            scales.append(scale)
            kept.append(index)
    if not kept:
        raise InputError(f"no channel can be fitted. {' '.join(notes[:3])}")
    if "" in units:
        notes.append("A channel with no unit is taken as kohm if exposure lowers it, else as uS; import has --unit.")
    if is_blank and any(scale.full_scale for scale in scales):
        notes.append(f"Assumed: 10 kohm loads, {rig.adc.supply:g} V and {rig.adc.bits} bits; --rig can say otherwise.")
    return observe(sensors, scales, signal[:, kept], rate), rig


def _rises(signal: np.ndarray, stimulus: Stimulus, rate: float) -> np.ndarray:
    """Whether exposure raises each channel."""
    time, total = np.arange(signal.shape[2]) / rate, np.zeros(signal.shape[1])
    for run, sample, (opens, closes) in zip(signal, stimulus.samples, stimulus.windows, strict=True):
        if schedule := sample.schedule:
            shares = (schedule.fractions / np.maximum(schedule.fractions.max(axis=0), 1e-30)).sum(axis=1)
            level = shares[np.searchsorted(schedule.times, time, "right") - 1]
        else:  # slow recovery can keep a sensor up long after, so only what comes before counts as clean
            level, run = (time[time < closes] > opens + 0.02 * min(closes, time[-1])) * 1.0, run[:, time < closes]
        for channel, values in enumerate(run):
            if (known := np.isfinite(values)).any():
                total[channel] += np.sign(values[known] - np.median(values[known])) @ (
                    level[known] - level[known].mean()
                )
    return total > 0


def _known_sensor(name: str, scale: Scale, rig: Rig) -> Mos | Qcm:
    """The given rig's sensor of that name, else the part that the name begins with, else a blank."""
    catalog, kind = load_catalog(), Qcm if scale.is_crystal else Mos
    part = catalog.part_name(name) or catalog.part_name(re.split(r"[_ .(]\w{1,3}\)?$", name)[0])
    sensor = next((s for s in rig.sensors if s.name == name), None) or (catalog.sensor(part) if part else None)
    if not isinstance(sensor, kind):
        sensor = kind.model_construct(gases={})
    if isinstance(sensor, Qcm):
        # The data show the water that the film holds only if it is one of the inputs.
        reads = "positive" if scale.sign > 0 else "negative"
        water = {WATER: Sorption(partition=0.0)}
        return sensor.replace(name=name, unit=None, uptake_reads=reads, gases=water, thickness=sensor.thickness or 1e-8)
    load = sensor.load_resistor or (ASSUMED_LOAD if scale.full_scale else None)
    leg = ("upper" if scale.sign > 0 else "lower") if scale.full_scale else sensor.leg
    # The fit describes the sensor at whatever voltage it ran on.
    voltage, power = sensor.heater_voltage or sensor.nominal_voltage, sensor.power
    heater = {"heater_voltage": None, "nominal_voltage": voltage, "heater_power": power}
    return sensor.replace(name=name, unit=None, reads_in=scale.unit, load_resistor=load, leg=leg, memory=0.0, **heater)
