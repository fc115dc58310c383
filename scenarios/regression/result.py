"""What a suite found, as numbers and as text."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from enose.classifiers.curves.targets import heading, one_or_each, rounded
from enose.physics.display import Shown
from enose.recordings.files import write_text
from enose.scenarios.intervals import accuracy_range, first_below, in_percent, in_points, paired_margin, told_apart
from enose.scenarios.regression.amounts import Amounts, rmse_range
from enose.scenarios.regression.baseline import baseline_data
from enose.scenarios.regression.gate import Check, Gate
from enose.scenarios.scenario import Scenario
from enose.scenarios.sections.regression import Case


class Loss(NamedTuple):
    """Of accuracy against day 0, when nothing else ages, with its 95 % margin."""

    name: str
    loss: float
    margin: float


@dataclass(frozen=True)
class Regression(Shown):
    scenario: Scenario
    """With the drift profile, matrix and rate that were used."""
    model: str
    trained_here: bool
    correct: dict[Case, np.ndarray]
    """(unit, run)."""
    signatures: dict[Case, np.ndarray]
    threshold: float
    checks: list[Check]
    notes: list[str]
    reused: int
    """Sets of runs that came from the cache."""
    baseline: dict[Case, np.ndarray] | None = None
    refusals: dict[Case, list[str]] = field(default_factory=dict)
    """The reason for each run that got no answer. Such a run is not correct."""
    amounts: Amounts | None = None
    misses: dict[Case, np.ndarray] = field(default_factory=dict)
    """For amounts: (unit, run, target) estimates minus the truth."""

    def __repr__(self) -> str:
        ages = self.accuracies("age")
        ends = dict.fromkeys("{accuracy:.1%} in month {month:.3g}".format(**row) for row in (ages[0], ages[-1]))
        return self._one_line(f"of {self.model}", f"{self.verdict}; synthetic accuracy {', '.join(ends)}")

    @property
    def verdict(self) -> str:
        verdicts = {check.verdict for check in self.checks}
        return next((verdict for verdict in ("fail", "inconclusive", "pass") if verdict in verdicts), "not gated")

    @property
    def passed(self) -> bool:
        return self.verdict in ("pass", "not gated")

    def accuracies(self, *kinds: str) -> list[dict[str, Any]]:
        return [
            {"kind": case.kind, "name": case.name, "month": case.month, "runs": answers.size}
            | {"accuracy": float(answers.mean()), "interval": accuracy_range(answers)}
            | {"no_answer": len(self.refusals.get(case, ()))}
            | ({"rmse": one_or_each(self._rmse(case))} if self.amounts else {})
            for case, answers in self.correct.items()
            if case.kind in kinds
        ]

    def _rmse(self, case: Case) -> dict[str, float | None]:
        """Of each target, over the runs that got an answer."""
        names = self.amounts.names if self.amounts else []
        errors = {name: rmse_range(self.misses[case][..., place])[0] for place, name in enumerate(names)}
        return {name: None if np.isnan(error) else error for name, error in errors.items()}

    def falls_below(self) -> tuple[float | None, ...]:
        """The month when accuracy falls below the threshold, and when each end of its interval does."""
        curve = np.array([(row["month"], row["accuracy"], *row["interval"]) for row in self.accuracies("age")]).T
        return tuple(first_below(curve[0], values, self.threshold) for values in curve[1:])

    def losses(self, kind: str) -> list[Loss]:
        """For each "cause" or "sensor", the worst first."""
        day_0, by_name = next(iter(self.correct.values())), dict[str, list[np.ndarray]]()
        for case, answers in self.correct.items():
            if case.kind == kind:
                by_name.setdefault(case.name, []).append(day_0[:, : answers.shape[1]].astype(float) - answers)
        means = {name: np.mean(each, axis=0) for name, each in by_name.items()}
        losses = [Loss(name, float(mean.mean()), min(paired_margin(mean, 0.025), 1.0)) for name, mean in means.items()]
        return sorted(losses, key=lambda each: -each.loss)

    def findings(self) -> list[str]:
        ages, (month, earliest, latest) = self.accuracies("age"), self.falls_below()
        profile, units = self.scenario.drift, len(next(iter(self.correct.values())))
        assert profile is not None
        lines = [
            f"{self.model}, {'trained on day 0 of each unit' if self.trained_here else 'as trained'}, on synthetic "
            f"{self.scenario.name} runs at {self.scenario.rate:g} Hz; {units} virtual units; drift profile "
            f"{profile.name or 'of the scenario'} ({'fitted' if any(profile.fitted.values()) else 'assumed'})."
        ]
        if self.amounts:
            lines.append(f"A run counts as correct with {self.amounts.rule}.")
        if month is None:
            lines.append(f"Accuracy stays above {self.threshold:.0%} through month {ages[-1]['month']:.3g}.")
        elif not month:
            lines.append(f"Accuracy is below {self.threshold:.0%} from day 0.")
        else:
            span = f"{earliest:.1f} or later" if latest is None else " to ".join(told_apart(earliest or 0.0, latest))
            lines.append(f"Accuracy falls below {self.threshold:.0%} in month {month:.1f} ({span}).")
        for kind in ("cause", "sensor"):
            if (losses := self.losses(kind)) and losses[0].loss <= losses[0].margin:
                lines.append(f"No {kind} clearly hurts on its own.")
            elif losses:
                name, loss, margin = losses[0]
                rivals = ", ".join(other.name for other in losses[1:4] if loss - other.loss < margin)
                lines.append(
                    f"The {kind} that hurts most is {name}: {' ± '.join(in_points(loss, margin))} points on its own"
                    + (f", too close to tell from {rivals}." if rivals else ".")
                )
        return lines + self._refusal_lines() + self.notes

    def _refusal_lines(self) -> list[str]:
        return [
            f"No answer for {len(reasons)} of {self.correct[case].size} runs ({case.title}), which count as not "
            f"correct. The commonest reason: {Counter(reasons).most_common(1)[0][0]}."
            for case, reasons in self.refusals.items()
            if reasons and case.is_gated
        ]

    def tables(self) -> list[tuple[str, list[str], list[list[str]]]]:
        """Each as (title, columns, rows)."""

        def cells(row: dict[str, Any]) -> list[str]:
            accuracy, low, high = in_percent(row["accuracy"], *row["interval"], sign="%")
            rmse = row.get("rmse", {})
            errors = [
                "" if each is None else rounded(each) for each in (rmse.values() if isinstance(rmse, dict) else [rmse])
            ]
            return [f"{row['month']:.3g}", accuracy, f"{low} to {high}", *errors]

        columns, stressed = ["month", "accuracy", "95% interval"], self.accuracies("condition", "fault")
        if self.amounts:
            columns += [f"RMSE of {name}" for name in map(heading, self.amounts.names, self.amounts.units)]
        tables = [
            ("Accuracy against age", columns, [cells(row) for row in self.accuracies("age")]),
            ("Conditions and faults", ["case", *columns], [[row["name"], *cells(row)] for row in stressed]),
        ]
        for kind in ("cause", "sensor"):
            rows = [[name, *in_points(loss, margin)] for name, loss, margin in self.losses(kind)]
            months = ", ".join(dict.fromkeys(f"{case.month:.3g}" for case in self.correct if case.kind == kind))
            tables.append((f"One {kind} at a time (months {months})", [kind, "points lost", "±"], rows))
        tables.append(("Checks", ["check", "verdict", "found"], [list(check) for check in self.checks]))
        return [table for table in tables if table[2]]

    def as_dict(self) -> dict[str, Any]:
        month, *span = self.falls_below()
        return {
            "model": self.model,
            "origin": "synthetic",
            "verdict": self.verdict,
            **({"correct_if": self.amounts.rule} if self.amounts else {}),
            "checks": [check._asdict() for check in self.checks],
            "ages": self.accuracies("age"),
            "conditions": self.accuracies("condition"),
            "faults": self.accuracies("fault"),
            "falls_below": {"threshold": self.threshold, "month": month, "interval": span},
            "causes": [loss._asdict() for loss in self.losses("cause")],
            "sensors": [loss._asdict() for loss in self.losses("sensor")],
            "findings": self.findings(),
            "reused": self.reused,
        }

    def warnings_as_baseline(self, tolerance: object = None) -> list[str]:
        checks = Gate.parse({"tolerance": tolerance}).as_baseline(self.correct)
        return [f"not even this model would pass against this baseline: {check.message}" for check in checks]

    def save(self, path: str | Path) -> None:
        """As JSON, with every answer, so that the file can serve as a baseline."""
        stored = self.as_dict() | baseline_data(self.scenario, self.correct, self.signatures, self.misses)
        write_text(path, json.dumps(stored, indent=1, ensure_ascii=False) + "\n")
