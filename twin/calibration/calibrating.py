"""Fitting a rig to recordings."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from enose.physics.catalog import load_catalog
from enose.physics.compounds import WATER, Compound
from enose.physics.errors import InputError
from enose.physics.sensors import Mos, Qcm, Sorption
from enose.physics.units import Quantity, to_unit
from enose.recordings import Source, load, sample_rate
from enose.twin.calibration import noise, result
from enose.twin.calibration.least_squares import Problem
from enose.twin.calibration.model import Model
from enose.twin.calibration.observations import ASSUMED_LOAD, Observations, Scale, guess_adc, observe, scale_of
from enose.twin.calibration.result import Calibration
from enose.twin.calibration.stimulus import Stimulus, read_stimulus
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr

MOST_RUNS = 240
MOST_CHANNELS = 128
MOST_CURVES = 1500
DRAWS = 300


def calibrate(
    source: Source,
    inputs: Sequence[str] = (),
    *,
    since: "Quantity | None" = None,
    until: "Quantity | None" = None,
    exposure: "Sequence[Quantity] | None" = None,
    rig: Rig | str | Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Calibration:
    """Fit the gas path and every sensor, from the samples between `since` and `until` of each run.

    `inputs` names the ppm channels or the components that make the stimulus; `exposure` gives its timing if the
    dataset does not. `rig` supplies what is known and not fitted: flow, ADC, load resistors, parts.
    """
    notes: list[str] = []
    data = _chosen_runs(load(source), until, notes)
    given = rig if isinstance(rig, Rig) or rig is None else Rig.load(rig)
    start = given or Rig.model_construct(sensors=[])
    stimulus = read_stimulus(data, start, [inputs] if isinstance(inputs, str) else inputs, exposure)
    start = start.replace(
        compounds=start.compounds | {g: Compound() for g in stimulus.gases if g not in start.names.compounds}
    )
    seen, start = _observed(data, stimulus, inputs, start, given is None, since, notes)
    if stimulus.kind == "odours" and any(gas.endswith("odour") for gas in stimulus.gases):
        notes.append("Each label is an odour of its own; where its strength is unknown it counts as 100 ppm.")
    model = Model(seen, stimulus, start)
    floors = np.where(seen.is_crystal, 1e-3, 1e-5) + 1e-3 * np.nanstd(seen.values, axis=(0, 2))
    problem = Problem(model.terms, model.residuals, floors)
    problem.solve(progress)
    name = Path(source).name if isinstance(source, str | Path) else str(data.attrs.get("title") or "a recording")
    return _calibration(model, problem, f"{name} ({data.attrs.get('origin', 'measured')})", notes)


def _chosen_runs(data: "xr.Dataset", until: "Quantity | None", notes: list[str]) -> "xr.Dataset":
    if data.attrs.get("axis") == "feature":
        raise InputError("this is a table of features; calibration needs curves (for dated tables, add --drift)")
    if until is not None:
        data = data.isel(time=slice(int(np.searchsorted(data["time"].values, to_unit(until, "s", "--until")))))
    if data.sizes["time"] < 20:
        raise InputError("there are fewer than 20 samples a run to fit" + "; raise --until" * (until is not None))
    if data.sizes["run"] > MOST_RUNS:
        by_label = np.argsort(data["label"].values.astype(str), kind="stable")
        notes.append(f"{MOST_RUNS} of the {len(by_label)} runs were fitted, spread evenly over the labels.")
        data = data.isel(run=np.sort(by_label[np.linspace(0, len(by_label) - 1, MOST_RUNS).astype(int)]))
    return data


def _observed(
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
    # The fit describes the sensor at whatever voltage it ran on.
    voltage, power = sensor.heater_voltage or sensor.nominal_voltage, sensor.power
    heater = {"heater_voltage": None, "nominal_voltage": voltage, "heater_power": power}
    return sensor.replace(name=name, unit=None, reads_in=scale.unit, load_resistor=load, memory=0.0, **heater)


def _calibration(model: Model, problem: Problem, source: str, notes: list[str]) -> Calibration:
    seen, best, rng = model.seen, problem.values(problem.unknowns), np.random.default_rng(0)
    draws = [problem.values(draw) for draw in problem.draws(DRAWS, rng)]
    priors = [problem.values(draw) for draw in rng.standard_normal((DRAWS // 3, problem.size))]
    found = result.intervals(
        result.named_values(model, best), *([result.named_values(model, x) for x in xs] for xs in (draws, priors))
    )
    levels, errors = model.level(best)
    margins = 2 * np.hypot(errors, np.std([draw["level"][0] for draw in draws], axis=0))
    fitted = problem.left + seen.values
    sensors, estimates, residuals, noises = [], [], {}, {}
    for channel, (sensor, scale) in enumerate(zip(seen.sensors, seen.scales, strict=True)):
        own = {name: entry for (owner, name), entry in found.items() if owner == sensor.name}
        left = seen.full[:, channel] - _at_every_sample(fitted[:, channel], seen)
        sensor, measured, noises[sensor.name] = _with_noise(sensor, left, seen.full[:, channel], seen.rate)
        margin = np.hypot(margins[channel], np.nan_to_num(measured["flicker_noise"][0]))  # its slowest part
        level = result.level_interval(sensor, scale.sign, levels[channel], margin)
        own = {"offset" if scale.is_crystal else "baseline": (level, bool(scale.is_crystal or margin < 0.5))} | own
        own |= {name: (x, bool(x[2] < 4 * x[1] or x[0] == 0)) for name, x in measured.items() if np.isfinite(x).all()}
        residuals[sensor.name] = float(np.sqrt(np.nanmean(left**2)))
        typical = np.nanmedian(np.abs(problem.left[:, channel]))
        moved = seen.values[:, channel] + model.offsets(-seen.values)[:, channel]
        if (
            typical > 0.3 * np.nanmedian(np.abs(moved - np.nanmedian(moved)))
            and np.nanstd(moved) > 3 * noises[sensor.name]
        ):
            notes.append(f"{sensor.name} is poorly explained: it is faulty, wanders, or responds the other way.")
        if isinstance(sensor, Mos):
            middle = float(np.exp(-np.nanmedian(seen.values[:, channel])))
            sensor = sensor.replace(load_resistor=sensor.load_resistor or float(f"{np.clip(middle, 1e-2, 1e11):.2g}"))
            sensor = sensor if "mixing" in own else sensor.replace(mixing=None)
        sensor, described = result.annotated(sensor, sensor.name, own, source)
        sensors.append(sensor)
        estimates += described
    path = {name: entry for (owner, name), entry in found.items() if not owner}
    rig, described = result.annotated(model.rig_with(best).replace(sensors=[]), "", path, source)
    is_warming = any(estimate.parameter == "warm_up" for estimate in estimates)
    rig = rig.replace(
        sensors=sensors, unit=0, powered_for=0.0 if is_warming else Rig.model_fields["powered_for"].default
    )
    rig = rig.replace(gate=min(max(1 / seen.rate, 1e-3), 100.0), note=f"Calibrated on {source}.")
    return Calibration(Rig.parse(rig.to_data()), described + estimates, residuals, noises, notes)


def _at_every_sample(points: np.ndarray, seen: Observations) -> np.ndarray:
    time = np.arange(seen.full.shape[2]) / seen.rate
    return np.array([np.interp(time, seen.times, run) for run in points])


def _with_noise(
    sensor: Mos | Qcm, left: np.ndarray, values: np.ndarray, rate: float
) -> tuple[Any, dict[str, Any], float]:
    resolution = noise.resolution_of(values) if isinstance(sensor, Qcm) else 0.0
    levels = noise.noise_levels(left, rate, resolution)
    total = float(np.hypot(levels["white_noise"][0], resolution / np.sqrt(6)))
    if isinstance(sensor, Mos):
        return sensor, levels, total
    return sensor.replace(resolution=min(max(resolution, 1e-6), 1e3)), levels | noise.spikes(left, rate, total), total
