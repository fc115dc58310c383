"""Fitting a rig to recordings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from enose.physics.errors import InputError
from enose.physics.names import as_names
from enose.physics.spelling import option
from enose.physics.units import Quantity, to_unit
from enose.recordings import Progress, Source, load, sensors, some
from enose.twin.calibration.campaign import (
    FEWEST_SAMPLES,
    campaign_entries,
    run_length,
    time_to_recover,
    why_no_scenario,
)
from enose.twin.calibration.channels import read_channels
from enose.twin.calibration.coverage import fingerprint, with_ranges
from enose.twin.calibration.design import Design
from enose.twin.calibration.each_run import ROUNDS, fit_each_run
from enose.twin.calibration.fitted_rig import Fit, calibration_of, on_the_counters_steps
from enose.twin.calibration.heated.fitting import fit_heated
from enose.twin.calibration.heated.recording import Heaters, refuse_unseen_heaters, without_heaters
from enose.twin.calibration.heated.timing import in_step
from enose.twin.calibration.least_squares import MOST_ROUNDS, Problem
from enose.twin.calibration.model import FEWEST_RUNS, Model
from enose.twin.calibration.observations import POINTS
from enose.twin.calibration.replica import Replica
from enose.twin.calibration.result import NO_SCENARIO, Calibration
from enose.twin.calibration.scatter import fit_scatter
from enose.twin.calibration.stimulus import SLOW_LOG, Stimulus, is_slow_log, read_stimulus
from enose.twin.calibration.task import Outcome, Task, with_compounds_of
from enose.twin.record import Record
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr

MOST_RUNS = 240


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
    """Fit the gas path, every sensor, and what scatters between the runs.

    Args:
        source: a dataset or its file.
        inputs: the ppm channels or the components that make the stimulus, or "label"; and the heater's channel.
        since, until: the part of each run to fit, such as "300 s".
        exposure: its start and end, such as ("10 s", "90 s"). By default the dataset's, or else found from the curves.
        rig: what is known and not fitted: flow, ADC, load resistors, parts.
        groups: the run properties whose runs share scatter, such as "bottle". By default the dataset's own.
        progress: called with the steps done and their number.

    Returns:
        The `rig`, the `scenario` that repeats the recording on it, and each parameter's interval. `save` writes both.
    """
    notes: list[str] = []
    inputs, recording = as_names(inputs), load(source)
    groups = None if groups is None else as_names(groups)
    whole = _in_order(recording, until)
    design = Design.of(whole, groups)
    data = _chosen_runs(whole, notes)
    given = rig if isinstance(rig, Rig) or rig is None else Rig.load(rig)
    start = given or Rig.model_construct(sensors=[])
    name = Path(source).name if isinstance(source, str | Path) else str(data.attrs.get("title") or "a recording")
    credit, fitted = f"{name} ({data.attrs.get('origin', 'measured')})", Design.of(data, list(design.groups))
    heaters = Heaters.of(data, start, inputs)
    if not heaters:
        refuse_unseen_heaters(data, start, inputs)
    data, stimuli = without_heaters(data, inputs)
    with threadpool_limits(1):  # the matrices are small, and idle BLAS threads would spin
        task = Task(data, given, stimuli, exposure, since, fitted, credit, progress)
        calibration, stimulus, scatter, skews = (
            fit_heated(task, heaters, notes) if heaters else _fit_steady(task, notes)
        )
    if scatter is None and len(stimulus.samples) > 1:
        notes.append("Too few runs repeat a label to show their scatter, so catalogue parts keep their own.")

    asked = {"inputs": inputs, "exposure": exposure, "since": since and [since], "until": until and [until]}
    options = {key: [str(each) for each in value] for key, value in asked.items() if value}
    if groups is not None:
        options["groups"] = list(groups)
    if given:
        options["rig"] = []
    record = Record(
        recording=name,
        fingerprint=fingerprint(recording),
        runs=len(design.labels),
        options=options,
        values=calibration.rig.digest(),
    ).replace(skews=skews or None)
    record = with_ranges(record, stimulus, run_length(whole), time_to_recover(calibration.rig))
    calibration = replace(calibration, rig=calibration.rig.replace(calibration=record))
    if reason := why_no_scenario(stimulus, whole, calibration.rig):
        return replace(calibration, notes=[*notes, f"{NO_SCENARIO}: {reason}."])
    logged = heaters.logged if heaters else None
    heater = logged.name if logged and not logged.scale.is_relative else None
    entries = campaign_entries(whole, design, fitted, stimulus, calibration.rig, scatter, heater)
    if logged:
        entries["protocol"] = in_step(entries["protocol"], logged)
    return replace(calibration, campaign=entries)


def _fit_steady(task: Task, notes: list[str]) -> Outcome:
    """Of sensors with a constant heater, or none."""
    start = task.rig or Rig.model_construct(sensors=[])
    stimulus = read_stimulus(task.data, start, task.inputs, task.exposure)
    start = with_compounds_of(stimulus, start)
    seen, start = read_channels(task.data, stimulus, task.inputs, start, task.rig is None, task.since, notes)
    notes += _about_the_stimulus(stimulus, is_start_fitted=task.since is None)
    fit = _fit(Model(seen, stimulus, start), task.design, task.progress)
    return Outcome(calibration_of(fit, task.credit, notes), stimulus, fit.scatter, {})


def _fit(model: Model, design: Design, progress: Progress | None) -> Fit:
    """First the rig that all runs share, then each run's departure from it, then how those are distributed."""
    is_campaign = len(design.labels) >= FEWEST_RUNS and not model.stimulus.is_slow
    total = MOST_ROUNDS + ROUNDS * is_campaign

    def report_from(first: int) -> Progress | None:
        return (lambda done, _: progress(first + done, total)) if progress else None

    problem = Problem(model.terms, model.differences, model.before, model.floors, model.is_chained)
    problem.solve(report_from(0))
    best = problem.values(problem.unknowns)
    if not is_campaign:
        return Fit(model, problem, best, None, None)
    on_steps = best | {"level": on_the_counters_steps(best["level"], model.seen)}
    replica = Replica(model, on_steps)
    changes = fit_each_run(replica, report_from(MOST_ROUNDS))
    scatter = fit_scatter(changes, replica, design)
    return Fit(model, problem, on_steps if scatter else best, changes, scatter)


def _about_the_stimulus(stimulus: Stimulus, is_start_fitted: bool) -> list[str]:
    notes = []
    if stimulus.kind == "odours" and any(gas.endswith("odour") for gas in stimulus.gases):
        notes.append("Each label is an odour of its own; where its strength is unknown it counts as 100 ppm.")
    if stimulus.is_timing_found:
        opens, closes = np.median(stimulus.windows, axis=0)
        end = f"{closes:.4g} s" if np.isfinite(closes) else "the end"
        notes.append(
            f"The curves show an exposure from {opens:.4g} s to {end}; {option('exposure')} can say otherwise."
        )
    if stimulus.is_slow:
        unseen = "the gas path, so it is"
        if round(stimulus.interval) >= SLOW_LOG:
            unseen = "the gas path or the kinetics, so these are"
        notes.append(
            f"Rows {stimulus.interval:g} s apart do not show {unseen} not fitted. "
            "A row's concentration is taken as what that row's reading saw."
        )
    elif is_start_fitted and any(sample.schedule and sample.schedule.fractions[0].any() for sample in stimulus.samples):
        notes.append(
            f"The twin starts in clean air. If gas was flowing before the log began, skip ahead with {option('since')}."
        )
    if stimulus.air_co2:
        notes.append(f"The CO2 column includes the air's own, which is taken as {1e6 * stimulus.air_co2:.0f} ppm.")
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
    if data.sizes["time"] < (fewest := FEWEST_SAMPLES if data.sizes["run"] >= FEWEST_RUNS else 20):
        raise InputError(
            f"there are fewer than {fewest} samples a run to fit" + f"; raise {option('until')}" * (until is not None)
        )
    return data.isel(run=np.argsort(data["start"].values, kind="stable"))


def _chosen_runs(data: "xr.Dataset", notes: list[str]) -> "xr.Dataset":
    is_empty = np.array([np.isnan(run.values).all() for run in sensors(data)["signal"]])
    if is_empty.any() and not is_empty.all():
        notes.append(f"Runs with no readings are left out: {some(data['run'].values[is_empty].astype(str).tolist())}.")
        data = data.isel(run=~is_empty)
    if data.sizes["run"] > MOST_RUNS:
        by_label = np.argsort(data["label"].values.astype(str), kind="stable")
        notes.append(f"{MOST_RUNS} of the {len(by_label)} runs were fitted, spread evenly over the labels.")
        data = data.isel(run=np.sort(by_label[np.linspace(0, len(by_label) - 1, MOST_RUNS).astype(int)]))
    if is_slow_log(data):  # its rows stand alone, so some can go, but none may be averaged
        data = data.isel(time=slice(None, None, 1 + data["signal"].size // (2 * POINTS)))
    return data
