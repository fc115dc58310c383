"""Calibrating on one half of a recording, and holding that twin against the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from enose.classifiers.leaks.survey import Survey
from enose.classifiers.learning.folds import accuracy_interval
from enose.classifiers.registry import unfitted
from enose.physics.delivery import Delivery
from enose.physics.names import as_names
from enose.physics.units import Quantity, to_unit
from enose.recordings import Progress, Source, from_runs, load
from enose.scenarios.extra_channels import with_channels
from enose.scenarios.planning import plan
from enose.scenarios.scenario import Scenario
from enose.scenarios.together import record_together
from enose.scenarios.validation.halves import Halves
from enose.scenarios.validation.measures import correct, told_apart
from enose.scenarios.validation.result import Validation, record_of
from enose.scenarios.validation.usable import awake, usable
from enose.twin.calibration import calibrate, compare
from enose.twin.calibration.coverage import fingerprint
from enose.twin.record import Trust
from enose.twin.resolving import resolved
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr

CAMPAIGNS = 3
"""Synthetic ones for each half, each with its own draw of what is not known."""


def validate(
    source: Source,
    rig: Rig | str | Path | None = None,
    *,
    inputs: str | Sequence[str] = (),
    exposure: "Sequence[Quantity] | None" = None,
    groups: str | Sequence[str] | None = None,
    model: Any = "default",
    seed: int = 0,
    progress: Progress | None = None,
) -> Validation:
    """Measure how far a twin of these runs can be trusted. Each half is fitted in turn and scored on the other.

    Args:
        source: a dataset or its file. One long log is halved in time.
        rig: the rig that was calibrated on it. The halves are fitted with the options that it was.
        inputs, exposure: as in `calibrate`.
        groups: the run properties that stay in one half, as in `evaluate`.
        model: the classifier whose accuracy is compared: a name or an estimator.
        seed: decides the halves and the synthetic runs.
        progress: called with the steps done and their number.

    Returns:
        The figures as `trust`, and one half's real and synthetic runs. `stored_in(rig)` gives the rig with them.
    """
    data, estimator = load(source), unfitted(model)
    mark = fingerprint(data)
    options = _options_of(rig if isinstance(rig, Rig) or rig is None else Rig.load(rig), mark)
    options |= {name: value for name, value in (("inputs", inputs), ("exposure", exposure)) if value}
    calibrated_by = options.pop("groups", None)
    groups = calibrated_by if groups is None else as_names(groups)
    if data.sizes["run"] == 1:
        return _in_time(data, options, mark, progress)

    if until := options.pop("until", None):
        data = data.isel(time=data["time"].values < to_unit(until, "s"))
    first = int(np.searchsorted(data["time"].values, to_unit(options["since"], "s"))) if "since" in options else 0
    notes: list[str] = []
    data, scored = usable(data, first, as_names(options.get("inputs", ())), notes)
    codes = np.unique(data["label"].values.astype(str), return_inverse=True)[1]
    dependence = Survey.of(data, codes, groups, seed).dependence
    halves = Halves.of(data, dependence, seed, notes)
    options["groups"] = [name for name in dependence.groups if name in data]
    ways = []
    for is_fitted in (halves.is_first, ~halves.is_first):
        ways.append(_Way.of(data.isel(run=is_fitted), data.isel(run=~is_fitted), scored, options, seed))
        if progress:
            progress(len(ways), 3)

    trust = Trust(split=halves.description).replace(
        told_apart=_share([told_apart(way.held_out, way.campaigns[0][0], seed) for way in ways]),
        halves_told_apart=_share(told_apart(ways[0].fitted, ways[0].held_out, seed)),
    )
    if codes.max() > 0:
        trust = _with_accuracies(trust, ways, halves, estimator)
        trust = trust.replace(model=model if isinstance(model, str) else type(model).__name__)
    return Validation(trust, ways[0].held_out, ways[0].campaigns[0][0], mark, notes + dependence.notes)


@dataclass(frozen=True)
class _Way:
    """The runs of one way round, each with the rig's sensors and the scored samples alone."""

    fitted: "xr.Dataset"
    held_out: "xr.Dataset"
    campaigns: list[tuple["xr.Dataset", "xr.Dataset"]]
    """Two sessions for each draw of what is not known."""

    @classmethod
    def of(
        cls, fitted: "xr.Dataset", held_out: "xr.Dataset", scored: slice, options: dict[str, Any], seed: int
    ) -> "_Way":
        scenario = Scenario.parse(calibrate(fitted, **options).scenario)
        names = scenario.rig.channels

        def session(truth: Scenario, number: int) -> "xr.Dataset":
            own = truth.replace(seed=2 * truth.seed + number)
            layout, runs = record_together(own, plan(own), [resolved(own.rig, own.compounds)])[0]
            in_their_units = [entry for entry in own.channels if getattr(entry, "name", entry) in names]
            return awake(from_runs(*with_channels(in_their_units, layout, runs))).sel(channel=names).isel(time=scored)

        truths = [scenario.changed(seed=(CAMPAIGNS * seed + number) % 2**31) for number in range(CAMPAIGNS)]
        real = [awake(half).sel(channel=names).isel(time=scored).compute() for half in (fitted, held_out)]
        return cls(real[0], real[1], [(session(truth, 0), session(truth, 1)) for truth in truths])


def _with_accuracies(trust: Trust, ways: Sequence[_Way], halves: Halves, estimator: Any) -> Trust:
    import xarray as xr

    real, transfer, forecast, members = [], [], [], []
    for way, is_held_out in zip(ways, (~halves.is_first, halves.is_first), strict=True):
        is_known = np.isin(way.held_out["label"].values, way.fitted["label"].values)
        tested = way.held_out.isel(run=is_known)
        synthetic = xr.concat([first[["signal"]] for first, _ in way.campaigns], "run")
        real.append(correct(estimator, way.fitted, tested))
        transfer.append(correct(estimator, synthetic, tested))
        forecast += [correct(estimator, first, second) for first, second in way.campaigns]
        members.append(halves.members[is_held_out][is_known])
    interval = accuracy_interval(np.concatenate(real), np.concatenate(members))
    figures = {"real": real, "transfer": transfer, "forecast": forecast}
    shares = {name: _share(np.concatenate(marks)) for name, marks in figures.items()}
    return trust.replace(real_interval=tuple(map(_share, interval)), **shares)


def _in_time(data: "xr.Dataset", options: dict[str, Any], mark: str, progress: Progress | None) -> Validation:
    time, until = data["time"].values, options.pop("until", None)
    first = to_unit(options["since"], "s") if "since" in options else time[0]
    middle = f"{(first + (to_unit(until, 's') if until else time[-1])) / 2:.6g} s"
    rig = calibrate(data, until=middle, progress=progress, **options).rig
    result = compare(rig, data, options.get("inputs", ()), since=middle, until=until, exposure=options.get("exposure"))
    trust = Trust(split=f"halves in time, at {middle}", errors={error.channel: error.text for error in result.errors})
    names = [error.channel for error in result.errors]
    real, twin = (each.sel(channel=names, time=slice(result.scored[0], None)) for each in (data, result.predicted))
    return Validation(trust, real, twin, mark, result.notes)


def _options_of(rig: Rig | None, mark: str) -> dict[str, Any]:
    """Those that it was calibrated with."""
    if rig is None:
        return {}
    given = record_of(rig, mark).options
    options: dict[str, Any] = {name: given[name] for name in ("inputs", "exposure", "groups") if name in given}
    options |= {name: given[name][0] for name in ("since", "until") if name in given}
    if "rig" in given:  # for its flow, converter, loads and parts; the fit replaces the rest
        options["rig"] = rig.replace(delivery=Delivery(), feeds={}, calibration=None)
    return options


def _share(values: Any) -> float:
    return round(float(np.mean(values)), 4)
