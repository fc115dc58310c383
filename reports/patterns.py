"""Figures of what the classes look like: mean curves, radar plots, and scores with their loadings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from enose.reports.page import new_figure

if TYPE_CHECKING:
    from enose.classifiers import Analysis

MOST_PANELS = 36
MOST_IN_LEGEND = 40
MOST_NAMED_SPOKES = 20
MOST_DOTS = 1500
"""More are drawn as pixels, which keeps an SVG small."""
NAMED_LOADINGS = 8
LONGEST_NAME = 32
ELLIPSE_RADIUS = np.sqrt(-2 * np.log(0.05))
"""In standard deviations. It holds 95 % of a normal distribution in a plane."""


def style(index: int) -> dict[str, Any]:
    """Ten colours, and another marker for each further ten."""
    return {"color": colormaps["tab10"](index % 10), "marker": "os^Dv"[index // 10 % 5]}


def short(name: object) -> str:
    """Cut in the middle, since names often differ only at their ends."""
    text, half = str(name), LONGEST_NAME // 2
    return text if len(text) <= LONGEST_NAME else f"{text[: half - 1]}…{text[-half:]}"


def means_figure(table: pd.DataFrame, result: "Analysis") -> Figure:
    figure, panels = _grid(len(result.sensors), 2.9, 2.2, "sensors", extra_width=_legend_width(result.classes))
    for axes, (sensor, rows) in zip(panels, table.groupby("sensor", sort=False), strict=False):
        axis = rows["axis"].iloc[0]
        for index, (_, own) in enumerate(rows.groupby("class", sort=False)):
            x, mean, deviation = (own[column].to_numpy() for column in ("x", "mean", "sd"))
            if len(x) == 1:
                axes.errorbar(index, mean, deviation, ms=4, **style(index))
                continue
            axes.plot(x, mean, lw=1.2, ms=3, markevery=_marked(len(x), len(result.classes)), **style(index))
            axes.fill_between(x, mean - deviation, mean + deviation, color=style(index)["color"], alpha=0.15, lw=0)
        if len(rows) == len(result.classes):
            axes.set(xticks=[], xlim=(-0.5, len(rows) - 0.5))
            axis = "class"
        elif axis in ("step", "feature"):
            axes.locator_params("x", integer=True)
        if axis == "step" and rows["mean"].min() > 0:  # cold steps read a thousand times more than hot ones
            axes.set(yscale="log", ylim=(rows["mean"].min() / 2, rows["mean"].max() * 2))
        axes.set_title(short(sensor), size=9)
        axes.set_xlabel(axis, size=8)
        axes.set_ylabel(rows["quantity"].iloc[0], size=8)
        axes.tick_params(labelsize=8)
    _legend(figure, result.classes)
    return figure


def radar_figure(table: pd.DataFrame, result: "Analysis") -> Figure:
    """Fewer than three spokes enclose nothing, so they are drawn as bars."""
    figure, panels = _grid(len(result.classes), 2.7, 2.5, "classes")
    reach = min(max((table["mean"] + table["sd"].fillna(0)).max(), 1), 1.5)
    for index, (axes, (name, rows)) in enumerate(zip(panels, table.groupby("class", sort=False), strict=False)):
        colour = style(index)["color"]
        if len(rows) < 3:
            axes.bar(range(len(rows)), rows["mean"], yerr=rows["sd"], color=colour)
            axes.set_xticks(range(len(rows)), map(short, rows["sensor"]), size=8)
            axes.set_ylim(0, reach)
        else:
            _draw_radar(axes, rows, colour, reach)
        axes.set_title(short(name), size=9)
    return figure


def scores_figure(table: pd.DataFrame, result: "Analysis") -> Figure:
    """With a single axis, each class has a row of its own."""
    names = list(table.columns[2:])
    figure = new_figure(6.5 + _legend_width(result.classes), 5.0 if len(names) > 1 else 3.5)
    axes, rng = figure.subplots(), np.random.default_rng(0)
    for index, name in enumerate(result.classes):
        points = table.loc[table["class"] == name, names].to_numpy()
        if len(names) == 1:
            points = np.column_stack([points, index + rng.uniform(-0.25, 0.25, len(points))])
        elif len(points) > 2:
            axes.plot(*ellipse(points).T, color=style(index)["color"], lw=1)
        axes.scatter(
            points[:, 0], points[:, 1], s=14, alpha=0.75, lw=0, rasterized=len(table) > MOST_DOTS, **style(index)
        )
    axes.set_xlabel(names[0])
    if len(names) == 1:
        axes.set_yticks(range(len(result.classes)), map(short, result.classes))
    else:
        axes.set_ylabel(names[1])
        _legend(figure, result.classes)
    return figure


def loadings_figure(table: pd.DataFrame, result: "Analysis") -> Figure:
    """Every feature as a dot in its sensor's colour, and the strongest by name."""
    names = list(table.columns[2:])
    points = table[names].to_numpy()
    figure = new_figure(4.2 * len(names) + 2.5 + (len(names) > 1) * _legend_width(result.sensors), 4.6)
    grid = figure.subplot_mosaic([["all", names[0]], ["all", names[1]]] if len(names) > 1 else [names])
    colours = {sensor: style(index)["color"] for index, sensor in enumerate(result.sensors)}
    for name in names:
        rows = table.loc[table[name].abs().nlargest(NAMED_LOADINGS * 2 // len(names)).index[::-1]]
        grid[name].barh(range(len(rows)), rows[name], color=[colours[sensor] for sensor in rows["sensor"]])
        features = [f"{short(channel)}:{kind}" for channel, _, kind in rows["feature"].str.rpartition(":").to_numpy()]
        grid[name].set_yticks(range(len(rows)), features, size=8)
        grid[name].set(xlim=(-1, 1), xlabel=name)
        grid[name].axvline(0, color="0.5", lw=0.6)
    if len(names) > 1:
        axes = grid["all"]
        axes.add_patch(Circle((0, 0), 1, fill=False, color="0.7", lw=0.8))
        for index, sensor in enumerate(result.sensors):
            x, y = points[table["sensor"] == sensor].T
            axes.scatter(x, y, s=14, alpha=0.8, lw=0, **style(index))
        axes.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), xlabel=names[0], ylabel=names[1], aspect="equal")
        _legend(figure, result.sensors)
    return figure


def ellipse(points: np.ndarray) -> np.ndarray:
    """The outline that holds 95 % of a normal distribution with the mean and covariance of these points."""
    variances, axes = np.linalg.eigh(np.cov(points.T))
    angles = np.linspace(0, 2 * np.pi, 73)
    circle = ELLIPSE_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    return points.mean(axis=0) + circle * np.sqrt(np.maximum(variances, 0)) @ axes.T


def _draw_radar(axes: Axes, rows: pd.DataFrame, colour: Any, reach: float) -> None:
    """On plain axes, which draw several times faster than polar ones."""
    angles = 2 * np.pi * np.arange(len(rows) + 1) / len(rows)
    spokes = np.array([np.sin(angles), np.cos(angles)])
    mean, deviation = (np.resize(rows[column].fillna(0).to_numpy(), len(angles)) for column in ("mean", "sd"))
    for ring in (0.5, 1):
        axes.plot(*ring * spokes, color="0.8", lw=0.6)
    outer, inner = (np.clip(mean + side * deviation, 0, reach) * spokes for side in (1, -1))
    axes.fill(*np.hstack([outer, inner[:, ::-1]]), color=colour, alpha=0.25, lw=0)
    axes.plot(*mean * spokes, color=colour, lw=1.4)
    for place in np.unique(np.arange(MOST_NAMED_SPOKES) * len(rows) // MOST_NAMED_SPOKES):
        name, (x, y) = rows["sensor"].iloc[place], spokes[:, place]
        axes.plot([0, x], [0, y], color="0.8", lw=0.6, zorder=0)
        side = "center" if abs(x) < 0.1 else "left" if x > 0 else "right"
        height = 1.18 if side == "center" else 1.06
        axes.text(1.06 * x, height * y, short(name), size=6.5, ha=side, va="center")
    limit = max(reach, 1.25)
    axes.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal")
    axes.set_axis_off()


def _grid(count: int, width: float, height: float, what: str, extra_width: float = 0) -> tuple[Figure, list[Axes]]:
    shown = min(count, MOST_PANELS)
    columns = min(shown, 3 if shown in (5, 6, 9) else 4 if shown <= 20 else 6)
    rows = -(-shown // columns)
    figure = new_figure(max(width * columns, 4.5) + extra_width, max(height * rows, 2.8) + 0.5)
    if shown < count:
        figure.supxlabel(f"The first {shown} of {count} {what}; the figure's table has all", size=9)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(shown)]


def _marked(points: int, classes: int) -> Any:
    """Markers tell classes of one colour apart, and show the few points of a table."""
    return 1 if points <= 16 else 0.2 if classes > 10 else []


def _legend_width(names: Sequence[str]) -> float:
    return (
        0.0 if len(names) > MOST_IN_LEGEND else _legend_columns(names) * (0.6 + 0.07 * max(map(len, map(short, names))))
    )


def _legend_columns(names: Sequence[str]) -> int:
    return -(-len(names) // 16)


def _legend(figure: Figure, names: Sequence[str]) -> None:
    if len(names) <= MOST_IN_LEGEND:
        marks = [Line2D([], [], ls="", ms=5, **style(index)) for index in range(len(names))]
        settings: dict[str, Any] = {"frameon": False, "fontsize": 8, "ncols": _legend_columns(names)}
        figure.legend(marks, [short(name) for name in names], loc="outside right center", **settings)
