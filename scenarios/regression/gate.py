"""Verdicts: against thresholds, and against a baseline's answers to the same runs."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import BeforeValidator

from enose.physics.drift import MONTH
from enose.physics.schema import Percent, Spec, Unit
from enose.scenarios.intervals import accuracy_range, in_percent, in_points, paired_margin
from enose.scenarios.sections.regression import Case
from enose.twin.drift.profile import Age

Verdict = Literal["pass", "fail", "inconclusive"]
Answers = Mapping[Case, np.ndarray]
FALSE_ALARMS = 0.004
"""Allowed to the test of all runs, and again to the tests of single cases together."""
MISSES = 0.025


def _as_percent(value: Any) -> Any:
    """0.9 and 90 both mean 90 %."""
    with suppress(TypeError, ValueError):
        return f"{float(value) * (100 if float(value) <= 1 else 1)} %"
    return value


Accuracy = Annotated[Percent, BeforeValidator(_as_percent)]


class Check(NamedTuple):
    name: str
    verdict: Verdict
    message: str


class Gate(Spec):
    min_accuracy: Accuracy | None = None
    """At each age, in the scenario's own conditions."""
    min_stressed: Accuracy | None = None
    """In each of the other conditions, and with each fault."""
    until: Age | None = None
    """The thresholds hold up to this age. The default is all ages."""
    tolerance: Annotated[float, Unit("", "%", 0.01, 100)] = 0.03
    """The loss against the baseline that must not go unnoticed."""

    def covers(self, case: Case) -> bool:
        """Whether the thresholds hold in this case."""
        return case.is_gated and (self.until is None or case.age <= self.until + 1e-6 * MONTH)

    def against_thresholds(self, correct: Answers) -> list[Check]:
        checks = []
        for case, answers in correct.items():
            least = self.min_accuracy if case.kind == "age" else self.min_stressed
            if least is None or not self.covers(case):
                continue
            low, high = accuracy_range(answers)
            verdict: Verdict = "pass" if low >= least else "fail" if high < least else "inconclusive"
            found = "{} ({} to {})".format(*in_percent(answers.mean(), low, high, sign="%"))
            message = f"{found} against a least {least:.1%}"
            checks.append(
                Check(case.title, verdict, message + f"{TOO_FEW}: add units or repeats" * (verdict == "inconclusive"))
            )
        return checks

    def against_baseline(self, correct: Answers, baseline: Answers) -> list[Check]:
        """Fails on a clear loss of over half the tolerance. Passes only where a loss of the tolerance is ruled out."""
        losses = {case: baseline[case].astype(float) - correct[case] for case in correct if case.is_gated}
        pooled = _by_sample(list(losses.values()))
        loss, margin = float(pooled.mean()), paired_margin(pooled, MISSES)
        verdict: Verdict = "pass" if loss + margin < self.tolerance else "inconclusive"
        if loss > max(paired_margin(pooled, FALSE_ALARMS), self.tolerance / 2):
            verdict = "fail"
        message = f"{_points(loss, margin)} on {sum(each.size for each in losses.values())} paired runs"
        if verdict == "inconclusive":
            needed = self._units_needed(pooled, margin)
            message += f"{TOO_FEW}: ruling out a loss of {100 * self.tolerance:g} takes about {needed:.0f} units"
        checks = [Check("all cases against the baseline", verdict, message)]
        for case, each in losses.items():  # the mean of all would hide a large loss in one
            if each.mean() > max(paired_margin(each, FALSE_ALARMS / len(losses)), self.tolerance):
                message = _points(each.mean(), paired_margin(each, MISSES))
                checks.append(Check(f"{case.title} against the baseline", "fail", message))
        return checks

    def as_baseline(self, correct: Answers) -> list[Check]:
        """What an unchanged model would get against these answers, if not a pass."""
        return [check for check in self.against_baseline(correct, correct) if check.verdict != "pass"]

    def _units_needed(self, losses: np.ndarray, margin: float) -> float:
        """The margin's floor, from imagined disagreements, falls as 1 / units; the rest of it as the root."""
        if (units := len(losses)) < 2:
            return 10
        floor = paired_margin(np.zeros_like(losses), MISSES)
        scatter = math.sqrt(max(margin**2 - floor**2, 0))
        return max(units * max(1.2 * floor / self.tolerance, (2.5 * scatter / self.tolerance) ** 2), 1.5 * units)


TOO_FEW = "; the sample is too small to tell"


def _by_sample(losses: list[np.ndarray]) -> np.ndarray:
    """Cases measure the same samples, so each sample's losses are summed, and scaled to keep the mean over runs."""
    total = np.zeros(max(each.shape for each in losses))
    for each in losses:
        total[:, : each.shape[1]] += each
    return total * total.size / sum(each.size for each in losses)


def _points(loss: float, margin: float) -> str:
    size, spread = in_points(abs(loss), margin)
    shown = f"{size} ± {spread}" if math.isfinite(margin) else size
    return f"{shown} points {'worse' if loss > 0 else 'better' if loss else 'apart'}"
