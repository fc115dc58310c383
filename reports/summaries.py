"""Results as text and tables, which commands print and notebooks show."""

from typing import TYPE_CHECKING

from enose.recordings import some
from enose.reports.blocks import Section, Table

if TYPE_CHECKING:
    from enose.classifiers import Audit, Predictions
    from enose.recordings.importers import Imported
    from enose.twin.calibration import Comparison

MOST_SAMPLES = 40
"""Rows of a concentration model's answers."""


def comparison_summary(result: "Comparison") -> list[Section]:
    rows = [(error.channel, error.text, error.shown(error.response_error)) for error in result.errors]
    table = Table(["channel", "RMS error", "from each run's own baseline" * any(row[2] for row in rows)], rows)
    return [Section("", [table, *result.notes, "Scored from {:g} to {:g} s.".format(*result.scored)])]


def audit_summary(result: "Audit") -> list[Section]:
    return [Section("", [check.finding for check in result.checks])]


def prediction_summary(result: "Predictions") -> list[Section]:
    return [Section("", [*result.warnings, *prediction_table(result), *prediction_score(result)])]


def prediction_table(result: "Predictions") -> list[str | Table]:
    rows, step = result.rows(), 1
    if "time [s]" in result.columns:
        step = -(-len(rows) // MOST_SAMPLES)
        rows = [(run, f"{time:.8g}", *rest) for run, time, *rest in rows[::step]]
    table = Table(list(result.columns), rows)
    return [f"One row in {step}; the CSV file has all", table] if step > 1 else [table]


def prediction_score(result: "Predictions") -> list[str | Table]:
    if "accuracy" in result.summary:
        line = "{correct} of {scored} runs ({accuracy:.1%}) match their label".format(**result.summary)
        return [f"{line}; {result.unanswered} got no answer" if result.unanswered else line]
    if "time [s]" not in result.columns:
        rows = [
            [name, *("" if cell is None else cell for cell in errors.values())]
            for name, errors in result.summary.get("targets", {}).items()
        ]
        return (
            [Table(["target", "unit", "runs", "RMSE", "bias", "R²", "share within the interval"], rows)] if rows else []
        )
    columns = ["gas", "unit", "delay [s]", "RMS error", "mean error", "RMS error without the delay"]
    rows = [[name, *errors.values()] for name, errors in result.summary.items()]
    return [Table(columns, rows)] if rows else []


def import_summary(imported: "Imported") -> list[Section]:
    remarks = [Section(title, lines) for title, lines in import_remarks(imported).items()]
    return [Section("", import_contents(imported)), *remarks]


def import_contents(imported: "Imported") -> list[str | Table]:
    summary = imported.summary()
    length = "features" if summary["axis"] == "feature" else f"samples at {summary['rate']:.6g} Hz"
    kinds: dict[tuple[str, str], list[str]] = {}
    for channel in summary["channels"]:
        kinds.setdefault((channel["role"], channel["unit"] or "unknown"), []).append(channel["name"])
    blocks: list[str | Table] = [
        f"Runs: {summary['runs']}, of up to {summary['samples']} {length}. Files: {summary['files']}.",
        Table(("role", "unit", "channels"), [(*kind, some(names, 20)) for kind, names in kinds.items()]),
        f"Labels: {some([f'{label} ({count})' for label, count in summary['labels'].items()], 20)}",
    ]
    if summary["groups"]:
        blocks.append(f"Groups: {', '.join(f'{name} ({count})' for name, count in summary['groups'].items())}")
    if summary["lines"]:
        blocks.append(f"Lines: {', '.join(f'{fate} {count}' for fate, count in summary['lines'].items())}")
    return blocks


def import_remarks(imported: "Imported") -> dict[str, list[str]]:
    """Lines under their headings. A heading with none is left out."""
    fates: dict[str, list[str]] = {}
    for name, fate in imported.columns.items():
        fates.setdefault(fate, []).append(name)
    alike: dict[str, list[str]] = {}
    for flag in imported.flags:
        where = f"{len(flag.runs)} of {len(imported.runs)} runs, first in {imported.runs[flag.runs[0]].meta['file']}"
        alike.setdefault(f"{flag.problem} ({flag.meaning}) in {where}", []).append(flag.channel)
    remarks = {
        "Other columns": [f"{some(names, 12)}: {fate}" for fate, names in fates.items()],
        "Understood": imported.notes,
        "Skipped": [f"{path}: {reason}" for path, reason in imported.skipped.items()],
        "Flagged": [f"{some(channels, 6)}: {problem}" for problem, channels in alike.items()],
    }
    return {title: lines for title, lines in remarks.items() if lines}
