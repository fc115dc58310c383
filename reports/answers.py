"""Figures of a model's answers, and of an audit."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from enose.reports.curves import thinned
from enose.reports.page import new_figure

if TYPE_CHECKING:
    from enose.classifiers import Audit, Predictions


def audit_figure(result: "Audit") -> Figure:
    """How many labels each clue gives away, against chance."""
    figure = new_figure(8.0, 1.4 + 0.35 * len(result.checks))
    axes = figure.subplots()
    for row, check in enumerate(result.checks):
        verdict = "LEAK" if check.leaks else "no leak found" if check.tested else "not tested"
        axes.barh(row, 100 * (check.accuracy or 0), color="C3" if check.leaks else "0.7")
        axes.text(102, row, verdict, va="center", color="C3" if check.leaks else "black")
        if check.chance is not None:
            axes.vlines(100 * check.chance, row - 0.45, row + 0.45, color="black")
    axes.set_yticks(range(len(result.checks)), [check.name for check in result.checks])
    axes.set(xlabel="labels told from this clue alone [%] (line: chance)", xlim=(0, 100))
    axes.invert_yaxis()
    return figure


def prediction_figure(result: "Predictions") -> Figure:
    """Each run's answer and its label, its amounts, or each concentration against time."""
    if "time [s]" in result.columns:
        return _concentration_figure(result)
    if "predicted" in result.columns:
        return _label_figure(result)
    from enose.reports.amounts import estimates_figure

    return estimates_figure(result)


def _label_figure(result: "Predictions") -> Figure:
    runs, labels = result.columns["run"], result.columns["label"]
    answers, is_labelled = result.columns["predicted"].astype(str), labels != ""
    names = np.unique([*answers, *labels[is_labelled]])
    figure = new_figure(9.0, min(1.6 + 0.3 * len(names), 14))
    axes = figure.subplots()
    if is_labelled.any():
        rows = np.searchsorted(names, labels[is_labelled])
        axes.plot(runs[is_labelled], rows, "o", color="0.5", markersize=9, markerfacecolor="none", label="label")
    axes.plot(runs, np.searchsorted(names, answers), ".", color="C0", label="answer")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="run", ylim=(len(names) - 0.5, -0.5))
    axes.locator_params("x", integer=True)
    figure.legend(loc="outside right center", frameon=False)
    return figure


def _concentration_figure(result: "Predictions") -> Figure:
    """The runs lie over each other."""
    columns = result.columns
    names = [name for name in columns if name not in ("run", "time [s]", "reason")]
    figure = new_figure(9.0, 1.0 + 2.0 * len(names))
    length = np.count_nonzero(columns["run"] == columns["run"][0])
    for axes, name in zip(figure.subplots(len(names), sharex=True, squeeze=False)[:, 0], names, strict=True):
        for values in columns[name].reshape(-1, length):
            axes.plot(*thinned(columns["time [s]"][:length], values), lw=0.9)
        axes.set_ylabel(name)
    axes.set_xlabel("time [s]")
    figure.suptitle("Estimated concentrations", size=11)
    return figure
