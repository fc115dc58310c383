"""From a solved fit to the rig: its sensors with their noise and scatter, and its gas path."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from enose.physics.transducer import Transducer
from enose.twin.calibration import noise, result
from enose.twin.calibration.each_run import RunChanges
from enose.twin.calibration.least_squares import Problem, Values
from enose.twin.calibration.model import Model
from enose.twin.calibration.observations import Observations
from enose.twin.calibration.result import Calibration, Estimate, Interval
from enose.twin.calibration.scatter import FittedScatter
from enose.twin.calibration.terms import with_path
from enose.twin.calibration.uncertainty import plausible_unknowns
from enose.twin.rig import Feed, Rig

DRAWS = 300
UNEXPLAINED, UNEXPLAINED_BY_SCATTER = 0.3, 0.1
"""Of a channel's usual move. With a larger usual residual, it is named as poorly explained."""
Found = dict[str, tuple[Interval, bool]]
"""By name, a parameter's interval and whether the data determine it."""


@dataclass(frozen=True)
class Fit:
    model: Model
    problem: Problem
    best: Values
    changes: RunChanges | None
    """For a campaign."""
    scatter: FittedScatter | None


class _Channel(NamedTuple):
    sensor: Transducer
    found: Found
    """Of its noise."""
    residual: float
    own_residual: float
    noise: float
    is_poorly_explained: bool


def calibration_of(fit: Fit, source: str, notes: list[str]) -> Calibration:
    model, problem, rng = fit.model, fit.problem, np.random.default_rng(0)
    draws = [problem.values(draw) for draw in plausible_unknowns(problem, DRAWS, rng)]
    priors = [problem.values(draw) for draw in rng.standard_normal((DRAWS // 3, problem.size))]
    found = result.intervals(model, fit.best, draws, priors)
    level_errors = np.std([draw["level"][0] for draw in draws], axis=0)
    curves = model.curves(fit.best) - np.nan_to_num(problem.left[..., :1])
    channels = [_channel(fit, place, curves[:, place]) for place in range(len(model.seen.sensors))]

    sensors: list[Transducer] = []
    estimates: list[Estimate] = []
    for place, channel in enumerate(channels):
        sensor = channel.sensor
        # The slowest part of the flicker is the same throughout, so the residuals cannot show it.
        flicker = channel.found["flicker_noise"][0][0] if "flicker_noise" in channel.found else 0.0
        own = baseline_found(sensor, fit.best["level"][0, place], np.hypot(2 * level_errors[place], flicker))
        own |= {name: entry for (owner, name), entry in found.items() if owner == sensor.name} | channel.found
        sensor, described = result.annotated(sensor, sensor.name, own, source)
        if fit.scatter:
            sensor = sensor.replace(scatter=fit.scatter.sensors[place], fitted=credited(sensor, "scatter", source))
        sensors.append(sensor)
        estimates += described
    rig, described = _gas_path(fit, {name: entry for (owner, name), entry in found.items() if not owner}, source)

    poor = [channel.sensor.name for channel in channels if channel.is_poorly_explained]
    notes += [f"{name} is poorly explained: it is faulty, wanders, or responds to something else." for name in poor]
    return Calibration(
        rig=Rig.parse(rig.replace(sensors=sensors).to_data()),
        estimates=described + estimates,
        residuals={channel.sensor.name: channel.residual for channel in channels},
        noise={channel.sensor.name: channel.noise for channel in channels},
        notes=notes,
        own_residuals={channel.sensor.name: channel.own_residual for channel in channels if fit.changes},
        supported=fit.scatter.kept if fit.scatter and len(fit.scatter.sizes) > 1 else None,
    )


def on_the_counters_steps(levels: np.ndarray, seen: Observations) -> np.ndarray:
    """A counter's zero is one of its readings. The scatter takes up the rest."""
    moved = levels.copy()
    for channel, sensor in enumerate(seen.sensors):
        if sensor.has("resolution") and (step := noise.resolution_of(seen.full[:, channel])):
            reading = np.nanmin(seen.full[:, channel])
            moved[0, channel] = reading + step * np.round((levels[0, channel] - reading) / step)
    return moved


def _gas_path(fit: Fit, found: Found, source: str) -> tuple[Rig, list[Estimate]]:
    model, stimulus = fit.model, fit.model.stimulus
    rig = with_path(model.rig, stimulus.gases, model.path(fit.best)).replace(sensors=[])
    rig, estimates = result.annotated(rig, "", found, source)
    if stimulus.is_slow:  # `compare` knows a rig's inputs by its feeds
        rig = rig.replace(feeds=dict.fromkeys(stimulus.gases, Feed()) | rig.feeds)
    if fit.scatter:
        delivery = rig.delivery.replace(scatter=fit.scatter.delivery)
        rig = rig.replace(delivery=delivery, fitted=credited(rig, "delivery.scatter", source))
    rig = rig.replace(ambient=stimulus.climate.ambient(), note=f"Calibrated on {source}.")
    gate = min(max(1 / model.seen.rate, 1e-3), 100.0)
    return rig.replace(unit=0, powered_for=model.powered_for, gate=gate), estimates


def _channel(fit: Fit, place: int, curves: np.ndarray) -> _Channel:
    """`curves` are the rig's, from each run's own baseline."""
    seen, model = fit.model.seen, fit.model
    sensor, values = seen.sensors[place], seen.full[:, place]
    resolution = noise.resolution_of(values) if sensor.has("resolution") else 0.0
    left = values - _at_every_sample(curves, seen)
    residual = own_residual = _rms(left)
    if fit.changes:
        curves = fit.changes.curves[:, place]
        at_samples = _at_every_sample(curves, seen)
        own_residual = _rms(values - at_samples)
        left = noise.without_misfit(values - at_samples, at_samples)
    # An instrument that holds its reading shows its noise only from one update to the next.
    stride = max(round(getattr(model.rig.readout(sensor), "hold", 0.0) * seen.rate), 1)
    left, values, rate = left[:, ::stride], values[:, ::stride], seen.rate / stride
    if fit.changes:
        levels = noise.noise_in_a_campaign(left, values, rate, resolution)
    else:
        levels = noise.noise_levels(left, rate, resolution)
    total = noise.noise_between_samples(left, values, levels["white_noise"][0], resolution)
    levels |= noise.spikes(left, rate, total)

    moves = seen.values[:, place] + np.nan_to_num(fit.problem.left[:, place, :1])
    is_poor = _is_poorly_explained(
        curves - seen.values[:, place], moves, total, UNEXPLAINED_BY_SCATTER if fit.changes else UNEXPLAINED
    )
    # In one run its fitted response may be chance, so it must not look like a good sensor in the twin.
    if is_poor and model.is_one_run and not model.stimulus.is_slow:
        levels["flicker_noise"] = residual, 0.0, residual
    found = {
        name: ((value, low, high), bool(high < 4 * low or value == 0))
        for name, (value, low, high) in levels.items()
        if sensor.has(name) and np.isfinite([value, low, high]).all()
    }
    if sensor.has("resolution"):
        sensor = sensor.clipped("resolution", resolution)
    return _Channel(sensor, found, residual, own_residual, total, is_poor)


def _is_poorly_explained(left: np.ndarray, levels: np.ndarray, noise: float, share: float) -> bool:
    usual_move = np.nanmedian(np.abs(levels - np.nanmedian(levels)))
    return bool(np.nanmedian(np.abs(left)) > max(share * usual_move, noise) and np.nanstd(levels) > 3 * noise)


def baseline_found(sensor: Transducer, shift: float, margin: float) -> Found:
    is_determined = bool(not sensor.is_logarithmic or margin < 0.5)
    fields = sensor.baseline_at(np.array([shift, shift - margin, shift + margin]))
    return {name: ((value, min(ends), max(ends)), is_determined) for name, (value, *ends) in fields.items()}


def credited(spec: Any, name: str, source: str) -> dict[str, list[str]]:
    """Its `fitted`, with this field credited to `source` alone."""
    others = {each: [x for x in names if not f"{x}.".startswith(f"{name}.")] for each, names in spec.fitted.items()}
    return {each: names for each, names in others.items() if names} | {source: [*others.get(source, []), name]}


def _at_every_sample(points: np.ndarray, seen: Observations) -> np.ndarray:
    time = np.arange(seen.full.shape[2]) / seen.rate
    return np.array([np.interp(time, seen.times, run, right=np.nan) for run in points])


def _rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.nanmean(values**2)))
