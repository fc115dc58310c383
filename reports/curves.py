"""Figures of a dataset's own curves."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.ndimage import median_filter

from enose.physics.errors import InputError, unknown_name
from enose.physics.names import as_names
from enose.physics.units import is_convertible
from enose.recordings import Source, load
from enose.recordings.steps import are_steps, bridged, step_of, with_steps
from enose.reports.page import new_figure

if TYPE_CHECKING:
    import xarray as xr

    from enose.recordings.importers import Imported

MOST_PANELS = 12
MOST_IN_LEGEND = 24
POINTS = 2000


def curves_figure(source: Source, runs: int | Sequence[int] = (), channels: str | Sequence[str] = ()) -> Figure:
    """A row of panels for each run, by default the first of each label, with its phases shaded."""
    data, channels = load(source), as_names(channels)
    if "run" not in data.dims:
        raise InputError("the dataset has no run axis; choose runs with a list, as in isel(run=[0])")
    runs = np.ravel(runs).tolist()
    if beyond := [run for run in runs if not isinstance(run, int) or not 0 <= run < data.sizes["run"]]:
        raise InputError(f"there is no run {beyond[0]!r}; runs count from 0 to {data.sizes['run'] - 1}")
    if len(runs) > MOST_PANELS:
        raise InputError(f"at most {MOST_PANELS} runs fit in one figure")
    names = list(data["channel"].values)
    channels = with_steps(channels, names)
    if unknown := [name for name in channels if name not in names]:
        raise unknown_name("channel", unknown[0], names)
    shown = list(channels) or [n for n, role in zip(names, data["role"].values, strict=True) if role != "ambient"]
    data = data.sel(channel=shown or names)
    runs = runs or np.unique(data["label"].values.astype(str), return_index=True)[1][:MOST_PANELS].tolist()
    groups = _alike(data)
    columns = min(len(runs), 3 if len(runs) != 4 else 2)
    rows = -(-len(runs) // columns) * len(groups)
    figure = new_figure(max(3.6 * columns, 8) + 1.5, max(2.6 * rows, 4))
    grid = figure.subplots(rows, columns, squeeze=False).reshape(-1, len(groups), columns)
    panels = grid.transpose(0, 2, 1).reshape(-1, len(groups))
    for stack, index in zip(panels, runs, strict=False):
        run = data.isel(run=index, time=slice(int(data["samples"][index])))  # without a short run's padding
        lines = [line for axes, group in zip(stack, groups, strict=True) for line in _draw_run(axes, run, group)]
        stack[0].set_title(f"run {index}: {run['label'].item()}".removesuffix(": "), size=10)
        stack[-1].set_xlabel("feature" if data.attrs.get("axis") == "feature" else "time [s]")
    for axes in panels[len(runs) :].ravel():
        axes.remove()
    lines = list({line.get_gid(): line for line in lines}.values())[:MOST_IN_LEGEND]
    figure.legend(lines, [line.get_gid() for line in lines], loc="outside right center", frameon=False, fontsize=8)
    figure.suptitle(f"{data.attrs.get('title', '')} ({data.attrs.get('origin', '')})".strip(), size=11)
    return figure


def imported_figure(imported: "Imported", runs: int | Sequence[int] = (), channels: str | Sequence[str] = ()) -> Figure:
    return curves_figure(imported.dataset, runs, channels)


def monitor_figure(source: Source, quantities: str | Sequence[str], run: int = 0) -> Figure:
    """Temperatures and settings through one whole cycle."""
    data, quantities = load(source).isel(run=run), as_names(quantities)
    figure = new_figure(9.0, 1.2 + 1.5 * len(quantities))
    time = data["cycle_time"].values + float(data["phase_start"].min())
    for axes, name in zip(figure.subplots(len(quantities), sharex=True, squeeze=False)[:, 0], quantities, strict=True):
        series = data["monitor"].sel(quantity=name)
        axes.plot(time, series.values, lw=1.2)
        axes.set_ylabel(f"{name} [{series['quantity_unit'].item()}]".removesuffix(" []"))
        shade_phases(axes, data, named=name == quantities[0])
    axes.set_xlabel("time from the first recorded sample [s]")
    return figure


def spikes_figure(source: Source, run: int = 0) -> Figure:
    """One run of crystals as counted, and after a five-point median filter."""
    data = load(source).isel(run=run)
    figure = new_figure()
    raw, filtered = figure.subplots(1, 2, sharey=True)
    crystals = np.flatnonzero(data["unit"].values == "Hz").tolist()
    lines = _draw_run(raw, data, crystals)
    _draw_run(filtered, data.assign(signal=data["signal"].copy(data=median_filter(data["signal"], (1, 5)))), crystals)
    raw.set(title=f"{data['label'].item()}, as counted", xlabel="time [s]")
    filtered.set(title="after a five-point median", xlabel="time [s]", ylabel="")
    figure.legend(lines, [line.get_gid() for line in lines], loc="outside right center", frameon=False, fontsize=8)
    return figure


def shade_phases(axes: Axes, run: "xr.Dataset", named: bool = True) -> None:
    left, right = axes.dataLim.intervalx
    spans = [("exposure", float(run["exposure_start"]), float(run["exposure_end"]))]
    if "phase" in run.coords:
        spans = list(zip(run["phase"].values, run["phase_start"].values, run["phase_end"].values, strict=True))
    visible = [(name, max(start, left), min(end, right)) for name, start, end in spans if start < right and end > left]
    for number, (name, start, end) in enumerate(visible):
        axes.axvspan(start, end, color=colormaps["Pastel2"](number % 8), alpha=0.35, lw=0, zorder=0)
        if named and (share := (end - start) / max(right - left, 1e-9)) > 0.025:
            style: dict[str, Any] = {"ha": "center", "va": "bottom", "rotation": 90 * (share < 0.012 * len(name))}
            axes.text((start + end) / 2, 0.02, name, size=8, transform=axes.get_xaxis_transform(), **style)
    axes.margins(x=0)


def thinned(time: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each stretch's lowest and highest value, which draws like the whole curve, spikes included."""
    if len(time) <= 2 * POINTS:
        return time, values
    starts = np.arange(0, len(time), len(time) // POINTS)
    extremes = np.column_stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)])
    return np.repeat(time[starts], 2), extremes.ravel()


def line_style(index: int) -> dict[str, Any]:
    """One of thirty that can be told apart."""
    return {"color": f"C{index % 10}", "ls": ["-", "--", ":"][index // 10 % 3], "lw": 1}


def _alike(data: "xr.Dataset") -> list[list[int]]:
    """The channels of each panel. They have one unit, and if they are steps, one heater profile."""
    steps = [step_of(str(name)) for name in data["channel"].values]
    profiles: dict[str, list[tuple[int, str]]] = {}
    for sensor, number, level in filter(None, steps):
        profiles.setdefault(sensor, []).append((number, level))
    groups: dict[object, list[int]] = {}
    for index, (unit, step) in enumerate(zip(data["unit"].values, steps, strict=True)):
        groups.setdefault((unit, step and tuple(profiles[step.sensor])), []).append(index)
    return list(groups.values())


def _draw_steps(axes: Axes, run: "xr.Dataset", chosen: Sequence[int]) -> list[Any]:
    """A line for each step: the median of the sensors, in a band from the lowest to the highest."""
    names, time, signal = run["channel"].values[chosen].tolist(), run["time"].values, run["signal"].values[chosen]
    steps, lines = list(filter(None, map(step_of, names))), []
    whole = bridged(signal, names, usual=np.inf)  # or the median would jump as sensors wake in turn
    levels = {step.number: step.level for step in steps}
    has_one_profile = len(chosen) == are_steps(run["channel"].values).sum()
    for number, level in levels.items():
        rows, style = [step.number == number for step in steps], line_style(number)
        values = np.where(np.isnan(signal[rows]).all(axis=0), np.nan, whole[rows])
        with warnings.catch_warnings(action="ignore"):  # all may be asleep
            low, middle, high = np.nanmin(values, axis=0), np.nanmedian(values, axis=0), np.nanmax(values, axis=0)
        dots: dict[str, Any] = {"marker": ".", "ms": 2} if np.isnan(middle).any() else {}  # a lone scan makes no line
        name = f"step {number}, {level.replace('C', ' °C')}" if has_one_profile else f"step {number}"
        lines += axes.plot(*thinned(time, middle), gid=name, **style, **dots)
        if len(values) > 1 and len(time) <= 2 * POINTS:
            axes.fill_between(time, low, high, color=style["color"], alpha=0.15, lw=0)
    axes.update_datalim([(time[0], 1), (time[-1], 1)], updatey=False)
    axes.margins(y=0.12)
    if not has_one_profile:
        axes.text(0.5, 0.98, " ".join(levels.values()), size=6, ha="center", va="top", transform=axes.transAxes)
    return lines


def _draw_run(axes: Axes, run: "xr.Dataset", chosen: Sequence[int]) -> list[Any]:
    unit = run["unit"].values[chosen[0]]
    signal, time = run["signal"].values[chosen], run["time"].values
    lines, label = [], unit
    if unit == "Hz" and np.fmax.reduce(np.abs(signal), axis=None) > 1e5:  # megahertz would hide every shift
        firsts = np.take_along_axis(signal, np.isfinite(signal).argmax(axis=1)[:, None], axis=1)
        signal, label = signal - firsts, "Hz from the start"
    if steps := [step for name in run["channel"].values[chosen] if (step := step_of(str(name)))]:
        lines = _draw_steps(axes, run, chosen)
        sensors = list(dict.fromkeys(step.sensor for step in steps))
        label = f"{', '.join(sensors) if len(sensors) < 4 else f'{len(sensors)} sensors'} [{unit}]"
    else:
        for index, values in zip(chosen, signal, strict=True):
            lines += axes.plot(*thinned(time, values), gid=str(run["channel"].values[index]), **line_style(index))
    positive = signal[signal > 0]
    is_resistive = unit and (is_convertible(unit, "ohm") or is_convertible(unit, "S"))
    if is_resistive and positive.size > 0.9 * np.isfinite(signal).sum() and positive.max() > 10 * positive.min():
        axes.set_yscale("log")
    axes.set_ylabel(label)
    shade_phases(axes, run)
    return lines
