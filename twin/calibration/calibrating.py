"""Fitting a rig to recordings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from enose.physics.compounds import Compound
from enose.physics.errors import InputError
from enose.physics.names import as_names
from enose.physics.provenance import merged
from enose.physics.spelling import option
from enose.physics.transducer import Transducer
from enose.physics.units import Quantity, to_unit
from enose.recordings import Progress, Source, load
from enose.twin.calibration import noise, result
from enose.twin.calibration.campaign import campaign_entries, why_no_scenario
from enose.twin.calibration.channels import read_channels
from enose.twin.calibration.design import Design
from enose.twin.calibration.each_run import RunChanges, fit_each_run
from enose.twin.calibration.least_squares import Problem, Values
from enose.twin.calibration.model import FEWEST_RUNS, Model
from enose.twin.calibration.observations import POINTS, Observations
from enose.twin.calibration.replica import Replica
from enose.twin.calibration.result import NO_SCENARIO, Calibration
from enose.twin.calibration.scatter import FittedScatter, fit_scatter
from enose.twin.calibration.stimulus import Stimulus, is_slow_log, read_stimulus
from enose.twin.calibration.terms import with_path
from enose.twin.calibration.uncertainty import plausible_unknowns
from enose.twin.rig import Feed, Rig

if TYPE_CHECKING:
    import xarray as xr

MOST_RUNS = 240
DRAWS = 300


def calibrate(
    source: Source,
    inputs: str | Sequence[str] = (),
    *,
    since: "Quantity | None" = None,
    until: "Quantity | None" = None,
    exposure: "Sequence[Quantity] | None" = None,
    rig: Rig | str | Path | None = None,
    groups: str | Sequence[str] | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Fit the gas path and every sensor, from the samples between `since` and `until` of each run.

    `inputs` names the ppm channels or the components that make the stimulus; `exposure` gives its timing if the
    dataset does not. `rig` supplies what is known and not fitted: flow, ADC, load resistors, parts.
    """
    notes: list[str] = []
    inputs = as_names(inputs)
    whole = _in_order(load(source), until)
    design = Design.of(whole, None if groups is None else as_names(groups))
    data = _chosen_runs(whole, notes)
    given = rig if isinstance(rig, Rig) or rig is None else Rig.load(rig)
    start = given or Rig.model_construct(sensors=[])
    stimulus = read_stimulus(data, start, inputs, exposure)
    known = start.names.compounds
    start = start.replace(compounds=start.compounds | {gas: Compound() for gas in stimulus.gases if gas not in known})
    seen, start = read_channels(data, stimulus, inputs, start, given is None, since, notes)
    notes += _about_the_stimulus(stimulus, is_start_fitted=since is None)
    name = Path(source).name if isinstance(source, str | Path) else str(data.attrs.get("title") or "a recording")
    with threadpool_limits(1):  # the matrices are small, and idle BLAS threads would spin
        model = Model(seen, stimulus, start)
        problem = Problem(model.terms, model.differences, model.before, model.floors, model.is_chained)
        problem.solve(progress)
        best, changes, scatter = problem.values(problem.unknowns), None, None
        fitted = Design.of(data, list(design.groups))
        if len(stimulus.samples) >= FEWEST_RUNS and not stimulus.is_slow:
            best["level"] = _on_the_counters_steps(best["level"], seen)
            replica = Replica(model, best)
            changes = fit_each_run(replica, progress)
            scatter = fit_scatter(changes, replica, fitted)
        name += f" ({data.attrs.get('origin', 'measured')})"
        calibration = _calibration(model, problem, best, changes, name, notes)
    calibration = replace(calibration, rig=_with_scatter(calibration.rig, scatter, name))
    if reason := why_no_scenario(stimulus, whole):
        return replace(calibration, notes=[*notes, f"{NO_SCENARIO}: {reason}."])
    return replace(
        calibration, campaign=campaign_entries(whole, design, fitted.labels, stimulus, calibration.rig, scatter)
    )


def _with_scatter(rig: Rig, scatter: FittedScatter | None, source: str) -> Rig:
    if scatter is None:
        return rig

    def credited(spec: Any, name: str) -> dict[str, list[str]]:
        kept = merged({"fitted": spec.fitted}, {name: None})["fitted"]
        return {each: names for each, names in kept.items() if names} | {source: [*kept.get(source, []), name]}

    sensors = [
        s.replace(scatter=own, fitted=credited(s, "scatter"))
        for s, own in zip(rig.sensors, scatter.sensors, strict=True)
    ]
    delivery = rig.delivery.replace(scatter=scatter.delivery)
    return rig.replace(sensors=sensors, delivery=delivery, fitted=credited(rig, "delivery.scatter"))


def _about_the_stimulus(stimulus: Stimulus, is_start_fitted: bool) -> list[str]:
    notes = []
    if stimulus.kind == "odours" and any(gas.endswith("odour") for gas in stimulus.gases):
        notes.append("Each label is an odour of its own; where its strength is unknown it counts as 100 ppm.")
    if stimulus.is_slow:
        notes.append(
            f"Rows {stimulus.interval:g} s apart show neither the gas path nor the kinetics, so these are not fitted. "
            "A row's concentration is taken as what that row's reading saw."
        )
    elif is_start_fitted and any(sample.schedule and sample.schedule.fractions[0].any() for sample in stimulus.samples):
        notes.append(
            f"The twin starts in clean air. If gas was flowing before the log began, skip ahead with {option('since')}."
        )
    return notes + stimulus.notes_on_gaps() + stimulus.climate.notes


def _in_order(data: "xr.Dataset", until: "Quantity | None") -> "xr.Dataset":
    """Each run takes over from the one before."""
    if data.attrs.get("axis") == "feature":
        raise InputError(
            "this is a table of features; "
            f"calibration needs curves (for dated tables, use {option('drift', in_python='enose.fit_drift')})"
        )
    if until is not None:
        data = data.isel(time=slice(int(np.searchsorted(data["time"].values, to_unit(until, "s", option("until"))))))
    if data.sizes["time"] < 20:
        raise InputError(
            "there are fewer than 20 samples a run to fit" + f"; raise {option('until')}" * (until is not None)
        )
    return data.isel(run=np.argsort(data["start"].values, kind="stable"))


def _chosen_runs(data: "xr.Dataset", notes: list[str]) -> "xr.Dataset":
    if data.sizes["run"] > MOST_RUNS:
        by_label = np.argsort(data["label"].values.astype(str), kind="stable")
        notes.append(f"{MOST_RUNS} of the {len(by_label)} runs were fitted, spread evenly over the labels.")
        data = data.isel(run=np.sort(by_label[np.linspace(0, len(by_label) - 1, MOST_RUNS).astype(int)]))
    if is_slow_log(data):  # its rows stand alone, so some can go, but none may be averaged
        data = data.isel(time=slice(None, None, 1 + data["signal"].size // (2 * POINTS)))
    return data


def _calibration(
    model: Model, problem: Problem, best: Values, changes: RunChanges | None, source: str, notes: list[str]
) -> Calibration:
    seen, rng = model.seen, np.random.default_rng(0)
    draws = [problem.values(draw) for draw in plausible_unknowns(problem, DRAWS, rng)]
    priors = [problem.values(draw) for draw in rng.standard_normal((DRAWS // 3, problem.size))]
    found = result.intervals(model, best, draws, priors)
    level_errors = np.std([draw["level"][0] for draw in draws], axis=0)
    baselines = np.nan_to_num(problem.left[..., :1])
    fitted = model.curves(best) - baselines
    sensors, estimates, residuals, noises = [], [], {}, {}
    for channel, sensor in enumerate(seen.sensors):
        left = seen.full[:, channel] - _at_every_sample(fitted[:, channel], seen)
        residuals[sensor.name] = float(np.sqrt(np.nanmean(left**2)))
        if changes:
            own_curves = _at_every_sample(changes.curves[:, channel], seen)
            left = noise.without_misfit(seen.full[:, channel] - own_curves, own_curves)
        sensor, of_noise, noises[sensor.name] = _with_noise(
            sensor, left, seen.full[:, channel], seen.rate, bool(changes)
        )
        moves = seen.values[:, channel] + baselines[:, channel]
        if _is_poorly_explained(problem.left[:, channel, 1:], moves, noises[sensor.name]):
            notes.append(f"{sensor.name} is poorly explained: it is faulty, wanders, or responds to something else.")
            # In one run its fitted response may be chance, so it must not look like a good sensor in the twin.
            if model.is_one_run and not model.stimulus.is_slow:
                of_noise["flicker_noise"] = residuals[sensor.name], 0.0, residuals[sensor.name]
        # The slowest part of the flicker is the same throughout, so the residuals cannot show it.
        margin = np.hypot(2 * level_errors[channel], np.nan_to_num(of_noise["flicker_noise"][0]))
        own = _baseline(sensor, best["level"][0, channel], margin)
        own |= {name: entry for (owner, name), entry in found.items() if owner == sensor.name}
        for name, (value, low, high) in of_noise.items():
            if sensor.has(name) and np.isfinite([value, low, high]).all():
                own[name] = (value, low, high), bool(high < 4 * low or value == 0)
        sensor, described = result.annotated(sensor, sensor.name, own, source)
        sensors.append(sensor)
        estimates += described
    path = {name: entry for (owner, name), entry in found.items() if not owner}
    rig = with_path(model.rig, model.stimulus.gases, model.path(best)).replace(sensors=[])
    rig, described = result.annotated(rig, "", path, source)
    if model.stimulus.is_slow:  # `compare` knows a rig's inputs by its feeds
        rig = rig.replace(feeds=dict.fromkeys(model.stimulus.gases, Feed()) | rig.feeds)
    gate = min(max(1 / seen.rate, 1e-3), 100.0)
    rig = rig.replace(ambient=model.stimulus.climate.ambient(), note=f"Calibrated on {source}.")
    rig = rig.replace(sensors=sensors, unit=0, powered_for=model.powered_for, gate=gate)
    return Calibration(Rig.parse(rig.to_data()), described + estimates, residuals, noises, notes)


def _on_the_counters_steps(levels: np.ndarray, seen: Observations) -> np.ndarray:
    """A counter's zero is one of its readings. The scatter takes up the rest."""
    moved = levels.copy()
    for channel, sensor in enumerate(seen.sensors):
        if sensor.has("resolution") and (step := noise.resolution_of(seen.full[:, channel])):
            reading = np.nanmin(seen.full[:, channel])
            moved[0, channel] = reading + step * np.round((levels[0, channel] - reading) / step)
    return moved


def _is_poorly_explained(left: np.ndarray, levels: np.ndarray, noise: float) -> bool:
    usual_move = np.nanmedian(np.abs(levels - np.nanmedian(levels)))
    return bool(np.nanmedian(np.abs(left)) > 0.3 * usual_move and not np.nanstd(levels) <= 3 * noise)


def _baseline(sensor: Transducer, shift: float, margin: float) -> dict[str, tuple[result.Interval, bool]]:
    is_determined = bool(not sensor.is_logarithmic or margin < 0.5)
    fields = sensor.baseline_at(np.array([shift, shift - margin, shift + margin]))
    return {name: ((value, min(ends), max(ends)), is_determined) for name, (value, *ends) in fields.items()}


def _at_every_sample(points: np.ndarray, seen: Observations) -> np.ndarray:
    time = np.arange(seen.full.shape[2]) / seen.rate
    return np.array([np.interp(time, seen.times, run, right=np.nan) for run in points])


def _with_noise(
    sensor: Transducer, left: np.ndarray, values: np.ndarray, rate: float, is_campaign: bool
) -> tuple[Any, dict[str, Any], float]:
    resolution = noise.resolution_of(values) if sensor.has("resolution") else 0.0
    levels = (
        noise.noise_in_a_campaign(left, values, rate, resolution)
        if is_campaign
        else noise.noise_levels(left, rate, resolution)
    )
    total = noise.noise_between_samples(left, values, levels["white_noise"][0], resolution)
    if sensor.has("resolution"):
        sensor = sensor.clipped("resolution", resolution)
    return sensor, levels | noise.spikes(left, rate, total), total
