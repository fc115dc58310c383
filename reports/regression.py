"""A regression suite as a page, as JUnit XML and as JSON."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import numpy as np
from matplotlib.figure import Figure

from enose.physics.names import printable
from enose.recordings.files import check_writable, make_folder, write_text
from enose.recordings.kinds import Kind
from enose.reports.blocks import Section, Table
from enose.reports.page import new_figure, write_page

if TYPE_CHECKING:
    from enose.scenarios.regression import Regression

MOST_BARS = 20


def age_figure(result: "Regression") -> Figure:
    figure = new_figure()
    axes, rows = figure.subplots(), result.accuracies("age")
    months, cases = [row["month"] for row in rows], [case for case in result.correct if case.kind == "age"]
    units = axes.plot(months, [100 * result.correct[case].mean(axis=1) for case in cases], color="0.75", linewidth=0.6)
    units[0].set_label("one unit")
    low, high = 100 * np.array([row["interval"] for row in rows]).T
    axes.fill_between(months, low, high, alpha=0.25, zorder=2, label="95% interval")
    axes.plot(months, [100 * row["accuracy"] for row in rows], "o-", label="mean")
    if result.baseline:
        axes.plot(months, [100 * result.baseline[case].mean() for case in cases], "x--", color="C1", label="baseline")
    axes.axhline(100 * result.threshold, color="C3", linestyle="--", linewidth=1, label="threshold")
    if not result.amounts:
        axes.axhline(100 / len(result.scenario.samples), color="black", linestyle=":", linewidth=1, label="chance")
    axes.set(xlabel="age [months]", ylabel="accuracy on synthetic runs [%]", ylim=(0, 102))
    figure.legend(loc="outside right center", frameon=False)
    return figure


def loss_figure(result: "Regression") -> Figure:
    losses = {kind: result.losses(kind)[:MOST_BARS] for kind in ("cause", "sensor")}
    figure = new_figure(height=1.3 + 0.26 * max(map(len, losses.values())))
    for axes, (kind, rows) in zip(figure.subplots(1, 2, sharex=True), losses.items(), strict=True):
        axes.barh(range(len(rows)), [100 * row.loss for row in rows], xerr=[100 * row.margin for row in rows])
        axes.set_yticks(range(len(rows)), [row.name for row in rows])
        axes.set(title=f"Only this {kind} ages", xlabel="points of accuracy lost", ylim=(len(rows) - 0.4, -0.6))
    return figure


def regression_sections(result: "Regression") -> list[Section]:
    sections = [Section(f"Verdict: {result.verdict}", [*result.findings(), age_figure(result)])]
    if result.losses("cause"):
        sections.append(Section("What hurts", [loss_figure(result)]))
    sections += [Section(title, [Table(columns, rows)]) for title, columns, rows in result.tables()]
    if profile := result.scenario.drift:
        causes = tuple(profile.causes({sensor.kind for sensor in result.scenario.rig.sensors}))
        rows = [row for row in profile.parameters() if row.name.startswith(causes) and row.value != "0 %"]
        table = Table(["parameter", "value", "kind", "source"], rows)
        sections.append(Section("The drift profile", [profile.note, table] if profile.note else [table]))
    return sections


def write_html(result: "Regression", path: str | Path) -> None:
    write_page(path, f"{result.model} under synthetic drift", regression_sections(result))


def write_junit(result: "Regression", path: str | Path) -> None:
    """An inconclusive check is a failure. A suite with no gate is one skipped test."""

    def add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
        texts = {name: printable(value) for name, value in attributes.items()}
        return ElementTree.SubElement(parent, tag, texts)

    root, name = ElementTree.Element("testsuites"), f"enose.regress.{result.scenario.name}"
    failures = sum(check.verdict != "pass" for check in result.checks)
    counts = {"tests": len(result.checks) or 1, "failures": failures, "errors": 0, "skipped": int(not result.checks)}
    suite = add(root, "testsuite", name=name, **counts)
    for check in result.checks:
        case = add(suite, "testcase", classname=name, name=check.name)
        if check.verdict != "pass":
            add(case, "failure", type=check.verdict, message=check.message)
    if not result.checks:
        add(
            add(suite, "testcase", classname=name, name="gate"), "skipped", message="no threshold or baseline was given"
        )
    ElementTree.indent(root)
    write_text(path, f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n')


@contextmanager
def report_folder(folder: str | Path, inputs: tuple[str | Path, ...] = ()) -> Iterator[Callable[["Regression"], None]]:
    """Yield a function that writes all three files. A folder that cannot take them is refused before the work."""
    folder = make_folder(folder)
    data, junit, page = folder / "result.json", folder / "junit.xml", folder / "report.html"
    for path, kind in ((data, Kind.REGRESSION), (junit, Kind.JUNIT), (page, Kind.PAGE)):
        check_writable(path, *inputs, kind=kind)

    def write(result: "Regression") -> None:
        result.save(data)
        write_junit(result, junit)
        write_html(result, page)  # last, so that a failed figure loses no result

    yield write
