"""What a cross-validation found, as numbers and as text."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from enose.classifiers.leaks import Audit
from enose.classifiers.timeline import Timeline

WIDEST_CONFUSION = 100
"""Characters."""


@dataclass(frozen=True)
class Evaluation:
    model: str
    accuracy: float
    interval: tuple[float, float]
    """95 %."""
    classes: list[str]
    confusion: np.ndarray
    """Counts of (true, predicted) in the order of `classes`."""
    split: str
    origin: str
    runs: np.ndarray
    """The scored runs, to which `truth`, `predicted` and `fold` belong."""
    truth: np.ndarray
    predicted: np.ndarray
    fold: np.ndarray
    notes: list[str]
    audit: Audit | None
    timeline: Timeline | None = None
    """For a streaming model, how the answer improves during a run."""

    @property
    def balanced_accuracy(self) -> float:
        totals = self.confusion.sum(axis=1)
        return float((self.confusion.diagonal()[totals > 0] / totals[totals > 0]).mean())

    def as_dict(self) -> dict[str, Any]:
        parts = {"audit": self.audit and self.audit.as_dict(), "timeline": self.timeline and vars(self.timeline)}
        return {**vars(self), "balanced_accuracy": self.balanced_accuracy, **parts}

    @property
    def headline(self) -> str:
        low, high = self.interval
        return (
            f"{self.model} on {len(self.runs)} {self.origin} runs: accuracy {self.accuracy:.1%} "
            f"(95% interval {low:.1%} to {high:.1%}), mean over classes {self.balanced_accuracy:.1%}; {self.split}"
        )

    def tables(self) -> list[tuple[str, list[str], list[list[Any]]]]:
        """Each as (title, columns, rows)."""
        rows = [(name, row) for name, row in zip(self.classes, self.confusion.tolist(), strict=True) if sum(row)]
        if sum(max(len(name), 3) + 2 for name in self.classes) <= WIDEST_CONFUSION:
            tables = [("Confusion", ["true \\ predicted", *self.classes], [[name, *row] for name, row in rows])]
        else:
            answers = [
                [name, ", ".join(f"{other} x{count}" for other, count in zip(self.classes, row, strict=True) if count)]
                for name, row in rows
            ]
            tables = [("Confusion", ["true", "predicted"], answers)]
        if line := self.timeline:
            cells = np.column_stack([line.accuracy, line.interval, line.confidence])
            steps = [[f"{line.seconds[step]:.1f}", *(f"{cell:.1%}" for cell in cells[step])] for step in line.rows()]
            title = f"During a run (calibration error {line.calibration_error:.1%})"
            tables.append((title, ["seconds", "accuracy", "from", "to", "mean confidence"], steps))
        return tables

    def findings(self) -> list[str]:
        lines = [f"note: {note}" for note in self.notes]
        if self.audit:
            lines += [f"audit of {check.finding}" for check in self.audit.checks]
            if self.audit.leaks:
                lines.append("The labels can be told without the odour, so this accuracy may not hold in use.")
        return lines
