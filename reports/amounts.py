"""Figures and pages about amounts."""

from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from enose.classifiers.amounts.windows import window_means
from enose.classifiers.curves.inputs import read_training
from enose.classifiers.curves.targets import heading, level_codes
from enose.classifiers.curves.views import levels, positive_floor
from enose.classifiers.evaluation.amount_result import AmountEvaluation, TargetScore
from enose.recordings import Source, load
from enose.reports.blocks import Section, Table
from enose.reports.page import new_figure, write_page

if TYPE_CHECKING:
    from enose.classifiers import Predictions

MOST_SENSORS = 10
PANELS_IN_A_ROW = 3


def parity_figure(result: AmountEvaluation) -> Figure:
    """Held-out estimates against the truth. The picture travels without the page, so it carries the warnings too."""
    columns = min(len(result.targets), PANELS_IN_A_ROW)
    rows, width = -(-len(result.targets) // columns), 1.5 + 4.0 * columns
    lines = [f"{result.model} on {result.origin} data, {result.split}", *result.caveats()]
    title = "\n".join(fill(line, int(13 * width)) for line in lines)
    figure = new_figure(width, 4.8 * rows + 0.17 * (title.count("\n") + 1))
    for place, score in enumerate(result.targets.values(), 1):
        _draw_parity(figure.add_subplot(rows, columns, place), score)
    figure.suptitle(title, size=9)
    return figure


def calibration_figure(result: AmountEvaluation, dataset: Source) -> Figure:
    """For each target: the sensors' responses against the amount, and the line that gives the limits."""
    figure = new_figure(10.0, 4.0 * len(result.targets))
    names, responses = _responses(load(dataset).sel(run=result.runs), list(result.targets))
    panels = figure.subplots(len(result.targets), 2, squeeze=False)
    for (left, right), score in zip(panels, result.targets.values(), strict=True):
        _draw_responses(left, score, names, responses)
        _draw_limits(right, score)
    return figure


def estimates_figure(result: "Predictions") -> Figure:
    """Each run's amounts with their intervals, and the truth where it is known."""
    columns = result.columns
    order = list(columns)
    places = [place for place, name in enumerate(order) if name.endswith(" from")]
    figure = new_figure(9.0, 1.0 + 2.4 * len(places))
    for axes, place in zip(figure.subplots(len(places), sharex=True, squeeze=False)[:, 0], places, strict=True):
        label, low, high = order[place - 1 : place + 2]
        axes.vlines(columns["run"], columns[low], columns[high], color="C0", alpha=0.35, label="95% interval")
        axes.plot(columns["run"], columns[label], ".", color="C0", label="estimate")
        if (truth := f"true {low.removesuffix(' from')}") in columns:
            axes.plot(columns["run"], columns[truth], "_", color="black", label="truth")
        axes.set_ylabel(label)
    axes.set_xlabel("run")
    axes.locator_params("x", integer=True)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def amount_sections(result: AmountEvaluation) -> list[Section]:
    opening = Section("Result", [result.headline, *result.findings(), parity_figure(result)])
    return [opening, *(Section(title, [Table(columns, rows)]) for title, columns, rows in result.tables())]


def write_amounts(result: AmountEvaluation, dataset: Source, path: str | Path) -> None:
    opening, *tables = amount_sections(result)
    curves = Section("Calibration curves", [calibration_figure(result, dataset)])
    write_page(path, f"Evaluation of {result.model}", [opening, curves, *tables])


def _draw_parity(axes: Axes, score: TargetScore) -> None:
    axes.vlines(score.truth, score.low, score.high, color="C0", alpha=0.2, label="95% prediction interval")
    axes.plot(score.truth, score.predicted, "o", markersize=4, alpha=0.7, label="held-out run")
    ends = [score.truth.min(), score.truth.max()]
    axes.plot(ends, ends, color="black", linewidth=0.8, label="estimate = truth")
    label = heading(score.name, score.unit)
    axes.set(xlabel=f"true {label}", ylabel=f"estimated {label}")
    fit = "" if score.r2 is None else f", R² {score.r2:.3f}"
    axes.set_title(f"RMSE {score.shown(score.rmse)}, bias {score.shown(score.bias)}{fit}", size=10)
    axes.legend(frameon=False, fontsize=8, loc="upper left")


def _responses(data: Any, targets: list[str]) -> tuple[tuple[str, ...], np.ndarray]:
    """The channels, and the (run, channel) size of their responses: the largest change, or a table's first value."""
    curves, inputs = read_training(data.drop_sel(channel=targets, errors="ignore"))
    if inputs.is_table:
        return inputs.channels, curves[..., 0]
    means = window_means(curves, inputs)
    level = levels(means, positive_floor(means))
    return inputs.channels, np.abs(level - level[..., :1]).max(axis=2)


def _draw_responses(axes: Axes, score: TargetScore, names: tuple[str, ...], responses: np.ndarray) -> None:
    known = np.isfinite(score.predicted)
    truth, shares = score.truth[known], responses[known] / np.maximum(np.abs(responses[known]).max(axis=0), 1e-300)
    following = np.abs((truth - truth.mean()) @ shares) / np.maximum(shares.std(axis=0), 1e-9)
    codes = level_codes(truth[:, None])
    amounts = np.bincount(codes, truth) / np.bincount(codes)
    order = amounts.argsort()
    for channel in np.sort(np.argsort(-following)[:MOST_SENSORS]):
        means = np.bincount(codes, shares[:, channel]) / np.bincount(codes)
        (line,) = axes.plot(amounts[order], means[order], linewidth=1.2, label=names[channel])
        axes.plot(truth, shares[:, channel], ".", markersize=3, alpha=0.4, color=line.get_color())
    axes.set(xlabel=heading(score.name, score.unit), ylabel="response / its largest")
    axes.set_title("Sensors" if len(names) <= MOST_SENSORS else "The sensors that follow the amount best", size=10)
    axes.legend(frameon=False, fontsize=7, loc="center left", bbox_to_anchor=(1, 0.5))


def _draw_limits(axes: Axes, score: TargetScore) -> None:
    limits, label = score.limits, heading(score.name, score.unit)
    is_shown = score.truth <= (limits.span[1] if limits else np.inf)
    axes.plot(score.truth[is_shown], score.predicted[is_shown], "o", markersize=4, alpha=0.7, label="held-out run")
    axes.set(xlabel=f"true {label}", ylabel=f"estimated {label}")
    axes.set_title("The lowest amounts, and the limits by ICH Q2" if limits else "No limits can be given", size=10)
    if limits:
        ends = np.array([0, limits.span[1]])
        axes.plot(ends, limits.intercept + limits.slope * ends, color="black", linewidth=1, label="calibration line")
        for name, limit, colour in (
            ("detection", limits.detection, "C1"),
            ("quantification", limits.quantification, "C3"),
        ):
            axes.axvline(limit, color=colour, linestyle="--", linewidth=1, label=f"{name}: {score.shown(limit)}")
    axes.legend(frameon=False, fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2)
