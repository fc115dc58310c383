"""Figures and pages about classifiers."""

from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from enose.recordings import Source, load
from enose.reports.blocks import Section, Table
from enose.reports.page import new_figure, write_page
from enose.reports.patterns import short, style

if TYPE_CHECKING:
    from enose.classifiers import Evaluation
    from enose.classifiers.evaluation.timeline import Timeline
    from enose.scenarios.reproduce.tables import PaperTable, Reproduction


def confusion_figure(result: "Evaluation") -> Figure:
    count = len(result.classes)
    side = min(3.5 + 0.25 * count, 13.0)
    names = [short(name) for name in result.classes]
    room = 0.07 * max(max(map(len, names)) - 12, 0)
    figure = new_figure(side + 0.8 + room, side + 0.3 * len(result.caveats()) + 0.7 * room)
    axes = figure.subplots()
    shares = result.confusion / np.maximum(result.confusion.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    size = 10 if count <= 15 else 7
    for row, column in np.argwhere(result.confusion):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, result.confusion[row, column], ha="center", va="center", color=colour, size=size)
    axes.set_xticks(range(count), names, rotation=45, ha="right", rotation_mode="anchor", size=size)
    axes.set_yticks(range(count), names, size=size)
    low, high = result.interval
    title = f"{result.model}: {result.accuracy:.1%} (95% interval {low:.1%} to {high:.1%})"
    axes.set(xlabel="predicted", ylabel="true")
    # The picture travels without the page, so it carries the warnings too.
    lines = [title, f"{result.origin} data, {result.split}", *result.caveats()]
    axes.set_title("\n".join(fill(line, int(11 * side)) for line in lines), size=10 if len(lines) == 2 else 9)
    return figure


def pca_figure(dataset: Source) -> Figure:
    """Scores of the five features a sensor that "pca-svm" uses, on the first three principal components."""
    from enose.classifiers.curves.features import five_features
    from enose.classifiers.curves.inputs import read_training

    data = load(dataset)
    curves, inputs = read_training(data)
    table = (curves if inputs.is_table else five_features(curves, inputs)).reshape(len(curves), -1)
    table = (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 1e-30)
    left, singular, _ = np.linalg.svd(table, full_matrices=False)
    scores, shares = np.pad(left * singular, ((0, 0), (0, 2))), np.pad(singular**2, (0, 2)) / max(table.var(0).sum(), 1)
    labels = data["label"].values.astype(str)
    figure = new_figure()
    for axes, second in zip(figure.subplots(1, 2), (1, 2), strict=True):
        dots = [
            axes.scatter(*scores[labels == label][:, [0, second]].T, s=16, **style(index))
            for index, label in enumerate(np.unique(labels))
        ]
        axes.set_xlabel(f"PC1 ({shares[0] / len(table):.1%})")
        axes.set_ylabel(f"PC{second + 1} ({shares[second] / len(table):.1%})")
    names = [label or "no label" for label in np.unique(labels)]
    figure.legend(dots, names, loc="outside right center", frameon=False, fontsize=8, ncols=1 + len(names) // 19)
    figure.suptitle(f"Principal components of the {data.attrs.get('origin', '')} runs", size=11)
    return figure


def timeline_figure(line: "Timeline") -> Figure:
    figure = new_figure(7.0, 3.5)
    axes = figure.subplots()
    axes.fill_between(line.seconds, *(100 * line.interval.T), alpha=0.2, label="95% interval")
    axes.plot(line.seconds, 100 * line.accuracy, label="accuracy")
    axes.plot(line.seconds, 100 * line.confidence, "--", label="mean confidence")
    axes.set(xlabel="seconds since exposure" if line.seconds[0] <= 0 else "seconds", ylabel="%", ylim=(0, 101))
    axes.legend(frameon=False)
    return figure


def evaluation_sections(result: "Evaluation") -> list[Section]:
    sections = [Section("Result", [result.headline, *result.findings()])]
    for title, columns, rows in result.tables():
        # The table keeps labels readable where no font can draw them in the figure.
        sections.append(Section(title, [Table(columns, rows)]))
    sections[1] = Section("Confusion", [confusion_figure(result), *sections[1].blocks])
    if result.timeline:
        sections[-1] = Section(sections[-1].title, [timeline_figure(result.timeline), *sections[-1].blocks])
    return sections


def write_evaluation(result: "Evaluation", dataset: Source, path: str | Path) -> None:
    sections = [*evaluation_sections(result), Section("The data", [pca_figure(dataset)])]
    write_page(path, f"Evaluation of {result.model}", sections)


def reproduction_sections(result: "Reproduction") -> list[Section]:
    sections = [
        Section(table.title, [*_figures(table), Table(table.columns, table.cells())]) for table in result.tables
    ]
    return [Section("What this is", result.notes), *sections]


def write_reproduction(result: "Reproduction", path: str | Path) -> None:
    write_page(path, result.title, reproduction_sections(result))


def reproduction_figure(result: "Reproduction") -> Figure:
    """Accuracy against each setting that was varied, or else the tables that give accuracies."""
    tables = [table for table in result.tables if table.is_sweep or table.is_curve]
    tables = tables or [table for table in result.tables if _accuracies(table)]
    figure = new_figure(8.0, 3.2 * len(tables))
    for axes, table in zip(figure.subplots(len(tables), squeeze=False)[:, 0], tables, strict=True):
        _draw_table(axes, table)
        axes.set_title(fill(f"{table.title} (synthetic)", 70), size=10)
    return figure


def _figures(table: "PaperTable") -> list[Figure]:
    if not (table.is_sweep or table.is_curve):
        return []
    figure = new_figure(7.0, 3.2)
    _draw_table(figure.subplots(), table)
    return [figure]


def _draw_table(axes: Axes, table: "PaperTable") -> None:
    if not table.is_curve:
        return _draw_sweep(axes, table)
    axes.plot(*np.transpose(table.rows), "o-", ms=3, clip_on=False)
    axes.set(xlabel=table.columns[0], ylabel=table.columns[1], ylim=(0, None))


def _draw_sweep(axes: Axes, table: "PaperTable") -> None:
    colour = -1
    for name, values in _accuracies(table).items():
        is_published = name.startswith("published")
        colour += not is_published
        axes.plot(values, "x:" if is_published else "o-", color=f"C{colour}", label=name)
    axes.set_xticks(range(len(table.rows)), [str(row[0]) for row in table.rows])
    axes.set(xlabel=table.columns[0], ylabel="accuracy [%]")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8)


def _accuracies(table: "PaperTable") -> dict[str, np.ndarray]:
    """The columns that hold any, in per cent."""
    percents = np.array([[getattr(cell, "percent", np.nan) for cell in row] for row in table.rows])
    return {name: values for name, values in zip(table.columns, percents.T, strict=True) if np.isfinite(values).any()}
