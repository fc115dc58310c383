"""Cross-validation of amounts. Their levels stand in for classes, so the folds and the audit are the classifiers'."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from enose.classifiers.amounts.merit import Limits, calibration_points, errors_of, rmse_interval
from enose.classifiers.amounts.regressor import CurveRegressor, Estimates
from enose.classifiers.curves.targets import Targets
from enose.classifiers.evaluation.amount_result import AmountEvaluation, TargetScore
from enose.classifiers.evaluation.split import Split
from enose.classifiers.leaks.survey import survey_amounts
from enose.recordings import InputError, Progress, option


def evaluate_amounts(
    everything: Any,
    estimator: CurveRegressor,
    name: str,
    *,
    folds: int | None,
    groups: str | Sequence[str] | None,
    seed: int,
    audit: bool,
    progress: Progress | None,
) -> AmountEvaluation:
    """The parameters are those of `evaluate`, and `name` is the model's."""
    survey, targets = survey_amounts(everything, estimator.target, groups, seed)
    split = Split.of(survey, folds)
    _check_split(split)
    estimates, reasons = _estimate_held_out(estimator, targets.values, split, progress)
    if (reasons != "").all():
        raise InputError(f"no held-out run got an answer; for the first, {reasons[0]}")

    runs, data = survey.data["run"].values, survey.data
    unknown = everything.sizes["run"] - len(runs)
    notes = [f"runs left out for want of an amount: {unknown}"] if unknown else []
    notes += survey.dependence.notes + str(data.attrs.get("trust", "")).splitlines()
    if audit:
        notes.append(f"the audit takes {survey.codes.max() + 1} levels of the amounts for its labels and classes")
    else:
        notes += [check.finding for check in survey.class_codes]
    return AmountEvaluation(
        model=name,
        targets={each: _score(targets, place, estimates, split) for place, each in enumerate(targets.names)},
        split=split.describe(len(set(split.fold))),
        groups=survey.dependence.groups,
        is_blocked=bool(len(survey.order.blocks)),
        origin=str(data.attrs.get("origin", "")),
        runs=runs,
        fold=split.fold,
        unanswered=[{"run": run, "reason": why} for run, why in zip(runs.tolist(), reasons, strict=True) if why],
        notes=notes,
        audit=survey.audit() if audit else None,
    )


def _check_split(split: Split) -> None:
    codes = split.survey.codes
    if any(len(set(codes[split.fold != number])) < 2 for number in np.unique(split.fold)):
        unit = " and ".join(split.survey.dependence.groups)
        advice = f", or use {option('groups', ())} for a score that ignores groups and may flatter" if unit else ""
        raise InputError(
            f"cannot cross-validate: with one {unit or 'fold'} held out, fewer than two amounts are left to learn "
            f"from; measure more{advice}"
        )


def _estimate_held_out(
    estimator: CurveRegressor, amounts: np.ndarray, split: Split, progress: Progress | None
) -> tuple[Estimates, np.ndarray]:
    """Each run's estimates from a model that never saw it, and the reason where it got none."""
    runs = estimator._summarise(estimator._read(split.survey.data, fitting=True))
    estimates, reasons = np.zeros((len(Estimates._fields), *amounts.shape)), np.full(len(amounts), "", object)
    numbers = np.unique(split.fold)
    for done, number in enumerate(numbers, 1):
        train, test = split.training(number), split.fold == number
        fresh = clone(estimator)
        fresh.inputs_ = estimator.inputs_
        fresh._fit_runs(runs[train], amounts[train], split.clusters[train])
        estimates[:, test], diagnoses = fresh._answer_runs(runs[test])
        reasons[test] = [diagnosis.reason for diagnosis in diagnoses]
        if progress:
            progress(done, len(numbers))
    return Estimates(*estimates), reasons


def _score(targets: Targets, place: int, estimates: Estimates, split: Split) -> TargetScore:
    truth, (predicted, low, high, unclipped) = targets.values[:, place], (each[:, place] for each in estimates)
    known = np.isfinite(predicted)
    return TargetScore(
        name=targets.names[place],
        unit=targets.units[place],
        **errors_of(truth[known], predicted[known], low[known], high[known]),
        rmse_interval=rmse_interval((predicted - truth)[known], split.clusters[known]),
        rmse_of_mean=float(truth[known].std()),
        limits=Limits.of(truth[known], unclipped[known]),
        calibration=calibration_points(truth[known], predicted[known]),
        truth=truth,
        predicted=predicted,
        low=low,
        high=high,
    )
