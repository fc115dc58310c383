"""What the model scored with one array on several units, and how sure that is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from enose.classifiers.learning.folds import accuracy_interval
from enose.scenarios.design.job import Job
from enose.scenarios.design.uncertainty import Specimen
from enose.scenarios.intervals import in_percent, student_margin

Z = 1.96


class Outcome(NamedTuple):
    """Of one unit in one stage."""

    error: float
    detail: np.ndarray
    trials: int
    """The independent answers behind the error."""
    margin: float = math.nan
    expected: float = math.nan


@dataclass(frozen=True)
class Score:
    errors: dict[str, np.ndarray]
    """By stage, for each unit."""
    details: dict[str, np.ndarray]
    """By stage: the counts of (true, named or no answer), or each target's RMS error in its own unit."""
    trials: dict[str, int]
    """By stage, the independent answers of all units."""
    job: Job
    margin: float
    """Between the nearest classes when new, in standard deviations of their scatter. The median over the units."""
    expected: float
    """The criterion's error on the same units. Only a trial has it."""
    is_drawn: bool
    """Whether the units had drawn values, or the values as written."""
    extremes: tuple[float, float] = (math.inf, -math.inf)
    """Of all units, with whichever values."""
    forecast: tuple[float, float] | None = None
    """Where 95 % of many more units lie. Without it, only these few show how units differ."""

    @classmethod
    def of(
        cls, outcomes: Sequence[Mapping[str, Outcome]], specimens: Sequence[Specimen], job: Job, together: int
    ) -> "Score":
        """Of the units with values as written, or of those with drawn ones if they do worse.

        So many units met the same samples `together`, and a sample counts once.
        """
        sides, are_drawn = [], [specimen.draw is not None for specimen in specimens]
        for is_drawn in dict.fromkeys(are_drawn):
            units = [unit for unit, own in zip(outcomes, are_drawn, strict=True) if own == is_drawn]
            sides.append(cls._of_side(units, job, is_drawn, together))
        errors = np.concatenate([side.by_unit for side in sides])
        return replace(max(sides, key=lambda side: side.error), extremes=(float(errors.min()), float(errors.max())))

    @classmethod
    def _of_side(cls, units: Sequence[Mapping[str, Outcome]], job: Job, is_drawn: bool, together: int) -> "Score":
        stages, total = list(units[0]), np.mean if job.targets else np.sum
        return cls(
            errors={stage: np.array([unit[stage].error for unit in units]) for stage in stages},
            details={stage: total([unit[stage].detail for unit in units], axis=0) for stage in stages},
            trials={stage: sum(unit[stage].trials for unit in units[::together]) for stage in stages},
            job=job,
            margin=float(np.median([unit["new"].margin for unit in units])),
            expected=float(np.mean([unit["new"].expected for unit in units])),
            is_drawn=is_drawn,
        )

    def __str__(self) -> str:
        return "{} ({} to {})".format(*in_percent(self.error, *self.interval))

    @property
    def by_unit(self) -> np.ndarray:
        return np.mean([self.errors[stage] for stage in self.job.counted_stages], axis=0)

    @property
    def error(self) -> float:
        return float(self.by_unit.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """95 %."""
        trials = sum(self.trials[stage] for stage in self.job.counted_stages)
        return _hull(self._of_answers(self.error, trials), self.forecast or self._of_units(self.by_unit), self.extremes)

    @property
    def standard_error(self) -> float:
        """That of a normal distribution whose 95 % are as wide as the interval."""
        return (self.interval[1] - self.interval[0]) / (2 * Z)

    @property
    def detail(self) -> np.ndarray:
        return np.mean([self.details[stage] for stage in self.job.counted_stages], axis=0)

    def interval_of(self, stage: str) -> tuple[float, float]:
        if (stage,) == self.job.counted_stages:
            return self.interval
        errors = self.errors[stage]
        return _hull(self._of_answers(float(errors.mean()), self.trials[stage]), self._of_units(errors))

    def summary(self) -> dict[str, Any]:
        return {
            "error": self.error,
            "interval": self.interval,
            "standard_error": self.standard_error,
            "margin": self.margin,
            "values": "drawn" if self.is_drawn else "as written",
        }

    def _of_answers(self, error: float, trials: int) -> tuple[float, float]:
        """What so many answers leave open, even if all units agree."""
        if self.job.targets:
            margin = Z * error / math.sqrt(2 * trials)
            return max(error - margin, 0.0), error + margin
        low, high = accuracy_interval(np.arange(trials) < round(error * trials))
        return low, high

    def _of_units(self, errors: np.ndarray) -> tuple[float, float]:
        """Student's interval. With few units it would reach beyond what guessing scores."""
        mean, margin = float(errors.mean()), student_margin(errors, 0.025)
        guessing = 1.0 if self.job.targets else 1 - 1 / len(self.job.answers)
        return max(mean - margin, 0.0), min(mean + margin, max(guessing, float(errors.max())))


def _hull(*intervals: tuple[float, float]) -> tuple[float, float]:
    return min(low for low, _ in intervals), max(high for _, high in intervals)
