"""What a cross-validation found, as numbers and as text."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from enose.classifiers.evaluation.timeline import Timeline
from enose.classifiers.leaks.checks import Audit
from enose.recordings import Shown, some

WIDEST_CONFUSION = 100
"""Characters."""


@dataclass(frozen=True)
class Evaluation(Shown):
    model: str
    accuracy: float
    interval: tuple[float, float]
    """95 %."""
    chance: float
    """What always answering with the commonest class scores."""
    classes: list[str]
    confusion: np.ndarray
    """Counts of (true, predicted) in the order of `classes`."""
    split: str
    groups: list[str]
    """The run properties that were held out whole."""
    blocks: list[str]
    """The labels whose runs are one block in time."""
    origin: str
    runs: np.ndarray
    """The scored runs, to which `truth`, `predicted` and `fold` belong."""
    truth: np.ndarray
    predicted: np.ndarray
    fold: np.ndarray
    unanswered: list[dict[str, Any]]
    """The `run` and the `reason` of each failed measurement. These got no answer, and count against the accuracy."""
    notes: list[str]
    audit: Audit | None
    timeline: Timeline | None = None
    """For a streaming model, how the answer improves during a run."""
    is_order_assumed: bool = False
    """Whether the stored order of the runs stood in for their start times."""

    def __repr__(self) -> str:
        return self._one_line("", self.headline)

    @property
    def balanced_accuracy(self) -> float:
        totals = self.confusion.sum(axis=1)
        return float((self.confusion.diagonal()[totals > 0] / totals[totals > 0]).mean())

    def as_dict(self) -> dict[str, Any]:
        """Everything, with the headline and what qualifies it first. `leaks` is None if there was no audit."""
        return {
            "headline": self.headline,
            "leaks": self.audit and self.audit.leaks,
            "untested": self.audit and self.audit.untested,
            **vars(self),
            "balanced_accuracy": self.balanced_accuracy,
            "audit": self.audit and self.audit.as_dict(),
            "timeline": self.timeline and vars(self.timeline),
        }

    @property
    def headline(self) -> str:
        """The score, and everything that must be read with it."""
        return ". ".join([self.score, *self.caveats()]) + "."

    @property
    def score(self) -> str:
        low, high = self.interval
        return (
            f"{self.model} on {len(self.runs)} {self.origin} runs: accuracy {self.accuracy:.1%} "
            f"(95% interval {low:.1%} to {high:.1%}, chance {self.chance:.1%}), "
            f"mean over classes {self.balanced_accuracy:.1%}; {self.split}"
        )

    def caveats(self) -> list[str]:
        """Why the score may not hold in use, a sentence each."""
        lines = []
        if self.unanswered:
            lines.append(f"No answer for {len(self.unanswered)} of {len(self.runs)} runs, which count as not correct")
        if self.audit and self.audit.leaks:
            lines.append(f"LEAK: the label can be told without the odour, from {', '.join(self.audit.leaks)}")
        if self.blocks:
            which = "each label" if set(self.truth) <= set(self.blocks) else some(self.blocks)
            opening = "Going by their stored order, the" if self.is_order_assumed else "The"
            lines.append(f"{opening} runs of {which} are one block in time, so odour and time cannot be told apart")
        return lines + audit_caveats(self.audit, "label")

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
        if self.unanswered:
            tables.append(("No answer", ["run", "reason"], [[each["run"], each["reason"]] for each in self.unanswered]))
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


def audit_caveats(audit: Audit | None, answer: str) -> list[str]:
    """What the audit could not clear. `answer` is the word for what the model gives."""
    if not audit:
        return ["The audit was skipped"]
    lines = []
    if alike := [check.name for check in audit.checks if check.follows_label]:
        lines.append(
            f"Each {answer} has its own {some(alike)}, so that cannot be held out: unless that only names the "
            f"{answer}, it cannot be told apart from the odour"
        )
    if audit.untested:
        lines.append(f"Clues not tested: {', '.join(audit.untested)}")
    return lines
