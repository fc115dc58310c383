"""What a cross-validation of amounts found, as numbers and as text."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from enose.classifiers.amounts.merit import CONVENTION, FEWEST_LOW_RUNS, Limits
from enose.classifiers.curves.targets import heading, one_or_each, rounded
from enose.classifiers.evaluation.result import audit_caveats
from enose.classifiers.leaks.checks import Audit
from enose.recordings import Shown


@dataclass(frozen=True)
class TargetScore:
    """One target. Amounts and errors are in `unit`, over the runs that got an answer."""

    name: str
    unit: str
    scored: int
    rmse: float
    rmse_interval: tuple[float, float]
    """95 %."""
    rmse_of_mean: float
    """What always answering with the mean amount scores."""
    bias: float
    """The mean of estimate minus truth."""
    r2: float | None
    coverage: float
    """The share of the true amounts that lay within their 95 % prediction intervals."""
    limits: Limits | None
    calibration: list[dict[str, Any]]
    """The `amount`, `runs`, mean `estimate` and its `sd` for each level."""
    truth: np.ndarray
    predicted: np.ndarray
    """NaN for a run with no answer."""
    low: np.ndarray
    high: np.ndarray

    def shown(self, amount: float) -> str:
        return rounded(amount, self.unit)

    @property
    def summary(self) -> str:
        low, high = map(self.shown, self.rmse_interval)
        return (
            f"{self.name} RMSE {self.shown(self.rmse)} (95% interval {low} to {high}, guessing the mean "
            f"{self.shown(self.rmse_of_mean)}), bias {self.shown(self.bias)}"
            + ("" if self.r2 is None else f", R² {self.r2:.3f}")
        )

    def findings(self) -> list[str]:
        lines = [f"{self.name}: the 95% prediction intervals held {self.coverage:.0%} of the true amounts"]
        if not (limits := self.limits):
            need = f"{FEWEST_LOW_RUNS} runs, no amount below zero, and estimates that clearly rise with the amount"
            return [*lines, f"{self.name}: no detection limit, which takes {need}"]
        lowest, highest = map(self.shown, limits.span)
        line = (
            f"{self.name}: detection limit {self.shown(limits.detection)}, quantification limit "
            f"{self.shown(limits.quantification)}, from {limits.runs} runs of {lowest} to {highest} ({CONVENTION})"
        )
        if limits.detection < limits.span[0]:
            line += ". Nothing as low as the detection limit was measured, so confirm it with weaker samples"
        return [*lines, line]


@dataclass(frozen=True)
class AmountEvaluation(Shown):
    model: str
    targets: dict[str, TargetScore]
    split: str
    groups: list[str]
    """The run properties that were held out whole."""
    is_blocked: bool
    """Whether the runs of some level are one block in time."""
    origin: str
    runs: np.ndarray
    """The runs to which `fold` and each target's arrays belong."""
    fold: np.ndarray
    unanswered: list[dict[str, Any]]
    """The `run` and the `reason` of each failed measurement."""
    notes: list[str]
    audit: Audit | None

    def __repr__(self) -> str:
        return self._one_line("", self.headline)

    @property
    def rmse(self) -> Any:
        """A number for one target, and a dict by name for several. So are `bias`, `r2` and `coverage`."""
        return self._of_each("rmse")

    @property
    def bias(self) -> Any:
        return self._of_each("bias")

    @property
    def r2(self) -> Any:
        return self._of_each("r2")

    @property
    def coverage(self) -> Any:
        return self._of_each("coverage")

    def _of_each(self, field: str) -> Any:
        return one_or_each({name: getattr(score, field) for name, score in self.targets.items()})

    def as_dict(self) -> dict[str, Any]:
        """Everything, with the headline and what qualifies it first. `leaks` is None if there was no audit."""
        return {
            "headline": self.headline,
            "leaks": self.audit and self.audit.leaks,
            "untested": self.audit and self.audit.untested,
            **{field: self._of_each(field) for field in ("unit", "rmse", "bias", "r2", "coverage")},
            **vars(self),
            "targets": {name: asdict(score) for name, score in self.targets.items()},
            "audit": self.audit and self.audit.as_dict(),
        }

    @property
    def headline(self) -> str:
        """The scores, and everything that must be read with them."""
        scores = "; ".join(score.summary for score in self.targets.values())
        opening = f"{self.model} on {len(self.runs)} {self.origin} runs: {scores}; {self.split}"
        return ". ".join([opening, *self.caveats()]) + "."

    def caveats(self) -> list[str]:
        """Why the scores may not hold in use, a sentence each."""
        lines = []
        if self.unanswered:
            lines.append(f"No answer for {len(self.unanswered)} of {len(self.runs)} runs, which the errors leave out")
        if self.audit and self.audit.leaks:
            lines.append(f"LEAK: the amount can be told without the odour, from {', '.join(self.audit.leaks)}")
        if self.is_blocked:
            lines.append("The runs of an amount are one block in time, so amount and time cannot be told apart")
        return lines + audit_caveats(self.audit, "amount")

    def tables(self) -> list[tuple[str, list[str], list[list[Any]]]]:
        """Each as (title, columns, rows)."""
        tables = []
        for score in self.targets.values():
            rows = [["" if cell is None else cell for cell in point.values()] for point in score.calibration]
            title = f"Calibration of {heading(score.name, score.unit)}, on held-out runs"
            tables.append((title, ["amount", "runs", "mean estimate", "sd of the error"], rows))
        if self.unanswered:
            tables.append(("No answer", ["run", "reason"], [[each["run"], each["reason"]] for each in self.unanswered]))
        return tables

    def findings(self) -> list[str]:
        lines = [line for score in self.targets.values() for line in score.findings()]
        lines += [f"note: {note}" for note in self.notes]
        return lines + [f"audit of {check.finding}" for check in (self.audit.checks if self.audit else ())]
