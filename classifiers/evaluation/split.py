"""Which runs are tested together, and which may be trained on meanwhile."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from enose.classifiers.curves.targets import target_hint
from enose.classifiers.leaks.run_order import beside_in_time, time_folds
from enose.classifiers.leaks.survey import Survey
from enose.classifiers.learning.folds import assign_folds, is_crossed, joint
from enose.recordings import InputError, option, some


class TooFewRuns(InputError):
    """The runs are sound, but too few of them are independent for a split."""


@dataclass(frozen=True)
class Split:
    survey: Survey
    fold: np.ndarray
    clusters: np.ndarray
    """A code per run, equal for runs whose errors are not independent."""
    is_in_time: bool

    @classmethod
    def of(cls, survey: Survey, folds: int | None) -> "Split":
        if folds is not None and (not isinstance(folds, Integral) or folds < 2):
            raise InputError(f"cross-validation needs at least 2 folds, not {folds!r}")
        codes, members = survey.codes, survey.dependence.members
        # Groups that each hold several labels, such as days, cannot be lined up class by class.
        has_own_folds = bool(survey.dependence.groups) and is_crossed(codes, members)
        if survey.order.check.leaks and not has_own_folds:
            fold = time_folds(codes, members, survey.order.rank, folds)
            return cls(survey, fold, joint(fold, codes), True)
        return cls(survey, assign_folds(codes, members, folds, survey.seed), members, False)

    def training(self, number: int) -> np.ndarray:
        """Which runs the model of this fold learns from."""
        is_tested, copies = self.fold == number, self.survey.dependence.copies
        is_barred = np.isin(copies, copies[is_tested])
        if self.is_in_time:
            is_barred |= beside_in_time(is_tested, self.survey.codes, self.survey.order.rank)
        if len(set(self.survey.codes[~is_barred])) < 2:
            raise TooFewRuns(
                "cannot cross-validate: apart from copies of the held-out runs, too little is left to learn"
            )
        return ~is_barred

    def describe(self, count: int) -> str:
        """For the headline, given the number of folds that were scored."""
        dependence, rules = self.survey.dependence, []
        if dependence.groups:
            rules.append(f"each {' and '.join(dependence.groups)} held out whole")
        if self.is_in_time:
            rules.append("neighbours in time held out together")
        if len(set(dependence.copies)) < len(self.fold):
            rules.append("no run tested against a copy of itself")
        return f"{count} folds, {', '.join(rules) or 'stratified'}"

    def scorable(self, classes: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Which runs belong to a class that is still in training when they are held out, and a note on the others."""
        codes, names = self.survey.codes, self.survey.dependence.groups
        is_spread = np.array([len(set(self.fold[codes == code])) > 1 for code in range(len(classes))])
        unit = " and ".join(names) or "run"
        if is_spread.sum() < 2:
            choice = f"name one group with {option('groups')}, or " if len(names) > 1 else ""
            ungrouped = f"use {option('groups', ())} for a score that ignores groups and may flatter"
            advice = f"; {choice}{ungrouped}" if names else ""
            raise TooFewRuns(
                f"cannot cross-validate: {_listed(classes[~is_spread])} only one independent {unit}, "
                f"so nothing is left to train on when it is held out{advice}{target_hint(self.survey.data)}"
            )
        if is_spread.all():
            return is_spread[codes], []
        return is_spread[codes], [f"{_listed(classes[~is_spread])} only one {unit}: trained on, but not scored"]


def _listed(classes: np.ndarray) -> str:
    shown = some(classes, 8)
    return f"class {shown} has" if len(classes) == 1 else f"classes {shown} each have"
