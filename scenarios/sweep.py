"""A scenario at many values of its fields, as one table."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from enose.classifiers import create
from enose.physics.errors import InputError, RunError
from enose.physics.noise import stream
from enose.physics.spelling import option
from enose.physics.units import Quantity
from enose.recordings import Progress, as_cell, sensors, write_text
from enose.scenarios.campaign import simulate
from enose.scenarios.feasibility import check_feasible
from enose.scenarios.intervals import not_separated
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import Scenario, ScenarioSource, load_scenario
from enose.scenarios.sweep_fields import Range, column, parse_values, with_field
from enose.scenarios.trust import trust_lines

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

MAX_POINTS = 10_000
Measure = Callable[["xr.Dataset"], Mapping[str, float]]


@dataclass(frozen=True)
class _Point:
    scenario: Scenario
    model: str | None
    measure: Measure | None


def sweep(
    scenario: ScenarioSource,
    fields: Mapping[str, Any],
    *,
    points: int = 5,
    random: int | None = None,
    seeds: int = 1,
    model: str | None = "default",
    measure: Measure | None = None,
    seed: int | None = None,
    rate: "Quantity | None" = None,
    workers: Workers | None = None,
    progress: Progress | None = None,
) -> "pd.DataFrame":
    """One row for each point and seed. `fields` is like {"ambient.humidity": "20 %RH..80 %RH", "repeats": [5, 10]}.

    The points are the full grid, with `points` values in each range, or else `random` points of a Latin hypercube.
    `measure` is a module's function that gives more columns for a dataset. `attrs["fields"]` names the first columns,
    `attrs["notes"]` says if the job does not separate the points, and `attrs["trust"]` how far a calibrated rig holds.
    """
    import pandas as pd

    base, axes = (
        load_scenario(scenario, seed, rate),
        {name: parse_values(name, given) for name, given in fields.items()},
    )
    if not axes:
        example = {"ambient.humidity": "20 %RH..80 %RH"}
        raise InputError(f"name a field to vary, as in {option('fields', example)}")
    sizes = [points if isinstance(axis, Range) else len(axis) for axis in axes.values()]
    if min(points, seeds, 1 if random is None else random) < 1:
        raise InputError("points, random and seeds must be 1 or more")
    if (count := (random or math.prod(sizes)) * seeds) > MAX_POINTS:
        raise InputError(
            f"the sweep would run {count:,} campaigns, and the limit is {MAX_POINTS:,}; try {option('random')}"
        )
    if model is not None:
        create(model)
    rows = _hypercube(axes, random, base.seed) if random else _grid(axes, points)
    paths = [path.strip().casefold() for name in axes for path in name.split("&")]
    moves_the_rig = any(
        path == "rig" or path.startswith(("rig.ambient", "rig.sensors", "rig.heaters")) for path in paths
    )
    data = base.data_to_change() if moves_the_rig else base.to_data()
    changed = [_changed(data, dict(zip(axes, row, strict=True))) for row in rows]
    tasks = [
        _Point(load_scenario(one, (one.seed + more) % 2**32) if more else one, model, measure)
        for one in changed
        for more in range(seeds)
    ]
    with workers or Workers() as workers:
        results = workers.map(_measured, tasks, progress)
    varied = dict(column(name, [row[at] for row in rows for _ in range(seeds)]) for at, name in enumerate(axes))
    table = pd.concat(
        [pd.DataFrame(varied | {"seed": [task.scenario.seed for task in tasks]}), pd.DataFrame(results)], axis=1
    )
    notes = _add_ranks(table, seeds) if "accuracy" in table else []
    table.attrs = {"fields": list(varied), "origin": "synthetic", "notes": notes, "trust": trust_lines(*changed)}
    return table


def _add_ranks(table: "pd.DataFrame", seeds: int) -> list[str]:
    """Rank the points by accuracy and then by margin, over their seeds; equals share a rank. Returns any note."""
    point = np.arange(len(table)) // seeds
    means = table[["accuracy", "margin"]].groupby(point).mean().dropna(subset="accuracy")
    ranks = means.fillna(0).round(9).apply(tuple, axis=1).rank(method="min", ascending=False) if len(means) else {}
    table.insert(list(table).index("margin") + 1, "rank", np.array([ranks.get(number, np.nan) for number in point]))
    table["rank"] = table["rank"].astype("Int64")
    if (faultless := int((means["accuracy"] == 1).sum())) < 2:
        return []
    return [
        not_separated(f"All {faultless} points" if faultless == len(means) else f"{faultless} of {len(means)} points")
    ]


def check_any_ran(table: "pd.DataFrame") -> None:
    """Raise `RunError` for a table from `sweep` in which every campaign failed."""
    if "failure" in table and table["failure"].notna().all():
        raise RunError(f"every point failed; the first: {table['failure'].iloc[0]}")


def save_table(table: "pd.DataFrame", path: str | Path) -> None:
    safe = table.map(lambda cell: as_cell(cell) if isinstance(cell, str) else cell).rename(columns=as_cell)
    write_text(path, safe.to_csv(index=False, lineterminator="\n", float_format="%.6g"))


def _grid(axes: Mapping[str, Range | list[Any]], points: int) -> list[tuple[Any, ...]]:
    shares = np.linspace(0, 1, points)
    return list(product(*(dict.fromkeys(a.at(shares)) if isinstance(a, Range) else a for a in axes.values())))


def _hypercube(axes: Mapping[str, Range | list[Any]], count: int, seed: int) -> list[tuple[Any, ...]]:
    columns = []
    for name, axis in axes.items():
        rng = stream(seed, "sweep", name)
        shares = (rng.permutation(count) + rng.random(count)) / count
        columns.append(axis.at(shares) if isinstance(axis, Range) else [axis[int(x * len(axis))] for x in shares])
    return list(zip(*columns, strict=True))


def _changed(data: dict[str, Any], values: Mapping[str, Any]) -> Scenario:
    try:
        for paths, value in values.items():
            for path in paths.split("&"):
                data = with_field(data, path.strip() or "?", value)
        check_feasible(scenario := Scenario.parse(data))
        return scenario
    except InputError as error:
        raise InputError(f"with {', '.join(f'{name} = {value}' for name, value in values.items())}: {error}") from None


def _measured(point: _Point) -> dict[str, Any]:
    from enose.classifiers import evaluate
    from enose.classifiers.evaluation.margin import margin
    from enose.classifiers.learning.folds import dependent_runs

    scenario, row = point.scenario, dict[str, Any]()
    try:
        dataset = simulate(scenario, jobs=1)
    except RunError as error:  # such as a tripped interlock, which is a finding and no reason to lose the other points
        return {"failure": str(error)}
    if point.model and len(scenario.samples) > 1 and scenario.repeats > 1:
        result = evaluate(dataset, point.model, seed=scenario.seed, audit=False)
        row |= {"accuracy": result.accuracy, "accuracy low": result.interval[0], "accuracy high": result.interval[1]}
        row["margin"] = margin(dataset, dataset["label"].values, dependent_runs(dataset)[0])
    row |= point.measure(dataset) if point.measure else {}
    row["cycle [s]"] = float((dataset["phase_end"].max("phase") - dataset["phase_start"].min("phase")).mean())
    row["heater power [W]"] = sum(sensor.power for sensor in scenario.rig.sensors)
    smelling = sensors(dataset)
    signal = smelling["signal"].values
    first = np.take_along_axis(signal, np.isfinite(signal).argmax(axis=2)[..., None], axis=2)[..., 0]  # it may sleep
    rise, fall = np.fmax.reduce(signal, axis=2) - first, np.fmin.reduce(signal, axis=2) - first
    peaks = np.where(rise > -fall, rise, fall).mean(axis=0).tolist()
    names = zip(smelling["channel"].values, smelling["unit"].values, peaks, strict=True)
    return row | {f"response {name} [{unit}]": peak for name, unit, peak in names}
