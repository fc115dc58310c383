"""A suite for a model of amounts: an estimate is correct if it lies near enough, and its errors are gated too."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from enose.classifiers.amounts.merit import rmse_interval
from enose.classifiers.amounts.regressor import CurveRegressor
from enose.classifiers.curves.targets import Names, Targets, matched_names, rounded
from enose.physics.errors import InputError
from enose.physics.spelling import option
from enose.physics.units import to_unit
from enose.scenarios.intervals import student_margin
from enose.scenarios.planning import plan
from enose.scenarios.regression.gate import FALSE_ALARMS, MISSES, TOO_FEW, Check, Gate, Verdict
from enose.scenarios.samples import amounts_as_written
from enose.scenarios.scenario import Scenario
from enose.scenarios.sections.regression import Case

DEFAULT_WITHIN = 0.1
"""Of the range of the scenario's amounts."""
RMSE_TOLERANCE = 0.1
"""The growth of the RMSE against a baseline that must not go unnoticed."""
MOST_UNANSWERED = 0.05
"""Beyond this share of the runs, the RMSE of the others passes no gate."""
Errors = Mapping[Case, np.ndarray]
"""(unit, run, target) estimates minus the truth, which are NaN for a run with no answer."""


@dataclass(frozen=True)
class Amounts:
    """What is estimated, in the scenario's units, and how well it must be."""

    names: list[str]
    units: list[str]
    within: list[float]
    max_rmse: list[float]
    """Empty if that is not gated."""

    @classmethod
    def of(cls, scenario: Scenario, model: Any, target: Names, within: Any, max_rmse: Any) -> Self | None:
        """None for a classifier."""
        if isinstance(model, CurveRegressor):
            learnt = getattr(model, "targets_", None)
            target = matched_names(target, learnt, learnt) if target and learnt else target or learnt or model.target
        if not target:
            if isinstance(model, CurveRegressor) or within or max_rmse:
                raise InputError(f"name the amount to estimate, with {option('target')}")
            return None
        drawn = [amounts_as_written(item.sample, scenario.recipes, scenario.rig) for item in plan(scenario)]
        held = {(name, unit) for amounts in drawn for name, (_, unit) in amounts.items()}
        known = sorted(name for name, _ in held)
        names = matched_names(target, known, known)
        spans = [float(np.ptp([amounts.get(name, (0.0,))[0] for amounts in drawn])) for name in names]
        for name, span in zip(names, spans, strict=True):
            if not span or known.count(name) > 1:
                raise InputError(f"{name} must differ between the scenario's runs, and come from one kind of source")
        units = [dict(held)[name] for name in names]
        allowed = _limits(within, "within", units, spans) or [float(f"{DEFAULT_WITHIN * span:.2g}") for span in spans]
        return cls(names, units, allowed, _limits(max_rmse, "max_rmse", units, spans))

    def truth(self, runs: Any) -> np.ndarray:
        """(run, target). A short set of runs may not hold a compound at all."""
        return runs["amount"].reindex(component=self.names, fill_value=0.0).values

    def in_own_units(self, estimates: np.ndarray, model: Any) -> np.ndarray:
        """A trained model may have learnt more targets, and in other units."""
        if not isinstance(model, CurveRegressor):
            return estimates
        places = [model.targets_.index(name) for name in self.names]
        units = [model.target_units_[place] for place in places]
        try:
            return Targets(self.names, units, estimates[:, places]).in_units(self.units)
        except InputError:
            raise InputError(f"the model gives amounts in {units}, but the scenario has {self.units}") from None

    def shown(self, place: int, amount: float) -> str:
        return rounded(amount, self.units[place])

    @property
    def rule(self) -> str:
        limits = (f"{name} within {self.shown(place, self.within[place])}" for place, name in enumerate(self.names))
        return " and ".join(limits)

    def against_threshold(self, errors: Errors, gate: Gate) -> list[Check]:
        checks = []
        for case in (case for case in errors if case.kind == "age" and gate.covers(case)):
            for place, most in enumerate(self.max_rmse):
                own = errors[case][..., place]
                rmse, low, high = rmse_range(own)
                verdict: Verdict = "pass" if high <= most else "fail" if low > most else "inconclusive"
                message = f"{self.shown(place, rmse)} ({rounded(low)} to {rounded(high)}) against at most {most:g}"
                if (unanswered := np.isnan(own).mean()) > MOST_UNANSWERED:
                    verdict, message = "fail", f"{unanswered:.0%} of the runs got no answer"
                message += f"{TOO_FEW}: add units or repeats" * (verdict == "inconclusive")
                checks.append(Check(f"RMSE of {self.names[place]}, {case.title}", verdict, message))
        return checks

    def against_baseline(self, errors: Errors, baseline: Errors) -> list[Check]:
        """The ratio of the RMSEs on the runs that both answered, as a geometric mean over the cases of each unit."""
        checks = []
        for place, name in enumerate(self.names):
            pairs = [(errors[case][..., place], old[..., place]) for case, old in baseline.items()]
            logs = np.ma.mean(np.ma.stack([_log_ratios(*pair) for pair in pairs]), axis=0).compressed()
            if not len(logs):  # the share of correct runs has judged that
                continue
            growth, margin, tolerance = float(logs.mean()), student_margin(logs, MISSES), math.log1p(RMSE_TOLERANCE)
            verdict: Verdict = "pass" if growth + margin < tolerance else "inconclusive"
            if growth > max(student_margin(logs, FALSE_ALARMS), tolerance / 2):
                verdict = "fail"
            low, high = np.exp([growth - margin, min(growth + margin, 700)])
            message = f"{math.exp(growth):.3g} times the baseline's ({low:.3g} to {high:.3g})"
            message += f"{TOO_FEW}: add units" * (verdict == "inconclusive")
            checks.append(Check(f"RMSE of {name} against the baseline", verdict, message))
        return checks


def rmse_range(errors: np.ndarray) -> tuple[float, float, float]:
    """The RMSE of (unit, run) errors and its 95 % interval, which counts units. NaN if no run got an answer."""
    units, runs = np.nonzero(np.isfinite(errors))
    if not len(units):
        return math.nan, math.nan, math.nan
    return float(np.sqrt(np.mean(errors[units, runs] ** 2))), *rmse_interval(errors[units, runs], units)


def _log_ratios(errors: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """For each unit, masked where no run has both."""
    unknown = np.isnan(errors + baseline)
    now, before = (np.ma.masked_array(each**2, unknown).mean(axis=1) + 1e-300 for each in (errors, baseline))
    return (np.ma.log(now) - np.ma.log(before)) / 2


def _limits(given: Any, field: str, units: Sequence[str], spans: Sequence[float]) -> list[float]:
    """One quantity for all targets, or one for each."""
    if given is None or (isinstance(given, list | tuple) and not given):
        return []
    values = list(given) if isinstance(given, list | tuple) else [given]
    if len(values) not in (1, len(units)):
        raise InputError(f"{field}: give one value, or one for each of the {len(units)} targets")
    limits = [to_unit(values[place % len(values)], unit, field) for place, unit in enumerate(units)]
    for limit, unit, span in zip(limits, units, spans, strict=True):
        if not 0 < limit < span:  # as when "5 %" was meant as a share of the reading
            wanted = rounded(span, unit)
            raise InputError(f"{field}: it is an amount, above zero and below the {wanted} that the amounts span")
    return limits
