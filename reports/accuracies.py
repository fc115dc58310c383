"""Figures of what decides the accuracy: the class, the sensors, the recording time and the repeats."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from enose.reports.page import new_figure
from enose.reports.patterns import short

if TYPE_CHECKING:
    from enose.classifiers import Analysis

MOST_ROWS = 40
VERDICTS = {"needed": "C3", "unclear": "0.6", "can go": "C2"}


def classes_figure(table: pd.DataFrame, result: "Analysis") -> Figure:
    rows = table if len(table) <= MOST_ROWS else table.nsmallest(MOST_ROWS, "F1")
    figure, places = _rows_figure(7.0, len(rows), len(table), "classes with the lowest F1")
    axes = figure.subplots()
    for shift, column in ((-0.2, "precision"), (0.2, "recall")):
        axes.barh(places + shift, 100 * rows[column], 0.38, label=column)
    axes.set_yticks(places, map(short, rows["class"]), size=9)
    axes.set(xlabel="%", xlim=(0, 100), ylim=(len(rows) - 0.4, -0.6))
    figure.legend(loc="outside right center", frameon=False, fontsize=8)
    return figure


def importance_figure(table: pd.DataFrame, result: "Analysis") -> Figure:
    assert result.evaluation and result.discriminant
    rows = table[:MOST_ROWS]
    figure, places = _rows_figure(9.0, len(rows), len(table), "sensors that matter most")
    dropped, alone = figure.subplots(1, 2, sharey=True)
    for axes, column in ((dropped, "loss"), (alone, "alone")):
        middle, low, high = (100 * rows[name].to_numpy() for name in (column, f"{column} low", f"{column} high"))
        axes.hlines(places, low, high, color="0.6", lw=1)
        colours = [VERDICTS[verdict] for verdict in rows["verdict"]] if axes is dropped else "C0"
        axes.scatter(middle, places, color=colours, zorder=3, clip_on=False)
    dropped.axvline(0, color="0.3", lw=0.8)
    dropped.set_yticks(places, map(short, rows["sensor"]), size=9)
    dropped.set(xlabel="accuracy lost without it [points]", ylim=(len(rows) - 0.4, -0.6))
    lines = [
        alone.axvline(100 * result.evaluation.chance, color="0.3", ls=":", label="chance"),
        alone.axvline(100 * result.discriminant["accuracy"], color="0.3", ls="--", lw=1, label="all sensors"),
    ]
    alone.set(xlabel="accuracy with it alone [%]", xlim=(0, 101))
    verdicts = [Patch(color=colour, label=verdict) for verdict, colour in VERDICTS.items()]
    figure.legend(handles=[*verdicts, *lines], loc="outside right center", frameon=False, fontsize=8)
    return figure


def subsets_figure(table: pd.DataFrame, result: "Analysis") -> Figure:
    figure, axes = _accuracy_figure(np.arange(len(table)), table, result)
    names = [f"{size}: {short(added)}" for size, added in zip(table["size"], table["added"], strict=True)]
    axes.set_xticks(range(len(table)), names, rotation=35, ha="right", rotation_mode="anchor", size=8)
    axes.set_xlabel("number of sensors, and the one that is added")
    return figure


def time_figure(table: pd.DataFrame, result: "Analysis") -> Figure:
    figure, axes = _accuracy_figure(table["seconds"].to_numpy(), table, result)
    axes.set_xlabel("seconds recorded after the baseline")
    return figure


def repeats_figure(table: pd.DataFrame, result: "Analysis") -> Figure:
    counts = table["runs a class"].to_numpy()
    figure, axes = _accuracy_figure(counts, table, result)
    axes.set(xscale="log", xlabel="training runs of each class")
    axes.set_xticks(counts, [f"{count:.3g}" for count in counts])
    axes.minorticks_off()
    return figure


def _accuracy_figure(x: np.ndarray, table: pd.DataFrame, result: "Analysis") -> tuple[Figure, Axes]:
    assert result.evaluation
    figure = new_figure(8.0, 3.8)
    axes = figure.subplots()
    axes.plot(x, 100 * table["accuracy"], "o-", ms=4, label="linear discriminant", clip_on=False)
    axes.fill_between(x, 100 * table["low"], 100 * table["high"], alpha=0.2, label="95% interval")
    model = f"{result.evaluation.model}, with everything"
    axes.axhline(100 * result.evaluation.accuracy, color="C1", ls="--", lw=1, label=model)
    axes.axhline(100 * result.evaluation.chance, color="0.3", ls=":", label="chance")
    axes.set(ylabel="accuracy [%]", ylim=(0, 101))
    figure.legend(loc="outside right center", frameon=False, fontsize=8)
    return figure, axes


def _rows_figure(width: float, shown: int, total: int, which: str) -> tuple[Figure, np.ndarray]:
    figure = new_figure(width, 1.6 + 0.26 * shown)
    if shown < total:
        figure.supxlabel(f"The {shown} {which}, of {total}; the figure's table has all", size=9)
    return figure, np.arange(shown)
