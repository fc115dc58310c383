"""Cross-validation that respects groups, fits everything inside the folds and says how sure it is."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from enose.classifiers.amounts.regressor import CurveRegressor
from enose.classifiers.bases.classifier import labelled
from enose.classifiers.bases.mixtures import PureOdourClassifier, is_mixture, mixture_label, parts
from enose.classifiers.curves.targets import Names, target_hint
from enose.classifiers.evaluation.amount_validation import evaluate_amounts
from enose.classifiers.evaluation.held_out import answer_held_out
from enose.classifiers.evaluation.marks import Marks
from enose.classifiers.evaluation.result import Evaluation
from enose.classifiers.evaluation.split import Split
from enose.classifiers.evaluation.timeline import timeline
from enose.classifiers.leaks.survey import Survey
from enose.classifiers.learning.folds import chance_accuracy, cross_validated_interval
from enose.classifiers.models.unmixing import Unmixer
from enose.classifiers.registry import unfitted
from enose.recordings import InputError, Progress, Source, load


def evaluate(
    dataset: Source,
    model: Any = "default",
    *,
    target: Names = None,
    params: Mapping[str, Any] | None = None,
    folds: int | None = None,
    groups: str | Sequence[str] | None = None,
    seed: int = 0,
    audit: bool = True,
    progress: Progress | None = None,
) -> Any:
    """Cross-validate a model name or a scikit-learn estimator over (run, channel, time) arrays.

    Args:
        dataset: a dataset or its file.
        model: a name from `model_names`, or an estimator.
        target: the name of an amount, or several, to estimate in place of the labels.
        params: parameters of the model.
        folds: by default one for each of up to 25 groups, five stretches in time if the run order leaks, or ten.
        groups: the run properties to hold out together, and none if empty. By default these are the dataset's own
            groups and every property that ties several runs to one label.
        seed: decides the folds and the audit's shuffles.
        audit: whether to test the clues that do not change the split: the baseline and missing values.
        progress: called with the folds done and their number.

    Returns:
        An `Evaluation`: the accuracy with its interval, each run's answer, how the runs were split, and the audit.
        For amounts, an `AmountEvaluation`, with the RMSE, bias, R², intervals and limits in place of the accuracy.
    """
    estimator = unfitted(model, **{**(params or {}), **({"target": target} if target else {})})
    everything, name = load(dataset), model if isinstance(model, str) else type(model).__name__
    if isinstance(estimator, CurveRegressor):
        return evaluate_amounts(
            everything, estimator, name, folds=folds, groups=groups, seed=seed, audit=audit, progress=progress
        )
    if not is_classifier(estimator):
        advice = (
            target_hint(everything, " and the default model") or "; train it on a part of a log and predict the rest"
        )
        raise InputError(f"only a classifier or a model of each run's amounts can be cross-validated{advice}")
    data = labelled(everything)
    labels = data["label"].values.astype(str)
    if isinstance(estimator, Unmixer):
        labels = np.array([mixture_label(parts(label)) for label in labels])
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise InputError(
            f"all runs have the label {str(classes[0])!r}; a classifier needs two or more{target_hint(data)}"
        )
    survey = Survey.of(data, codes, groups, seed)
    split = Split.of(survey, folds)
    scored, unscored_notes = split.scorable(classes)
    unlabelled = everything.sizes["run"] - len(codes)
    notes = [f"runs left out for want of a label: {unlabelled}"] if unlabelled else []
    notes += survey.dependence.notes + unscored_notes
    notes += str(data.attrs.get("trust", "")).splitlines()
    if not audit:
        notes += [check.finding for check in survey.class_codes]
    if isinstance(estimator, PureOdourClassifier) and not isinstance(estimator, Unmixer) and is_mixture(labels).any():
        notes.append("this model names pure odours, so mixtures were left out; 'enose predict' gives its second odour")
        scored &= ~is_mixture(labels)

    tested = np.unique(split.fold[scored])
    held_out = answer_held_out(estimator, labels, split, tested, progress)
    runs, codes, clusters = data["run"].values[scored], codes[scored], split.clusters[scored]
    marks = Marks(labels[scored], held_out.answers[scored].astype(str), held_out.reasons[scored])
    names, confusion = marks.confusion(classes.tolist())
    over_time = None
    if held_out.seconds is not None and held_out.chances is not None:
        over_time = timeline(held_out.seconds, held_out.chances[scored], codes, clusters)
    return Evaluation(
        model=name,
        accuracy=float(marks.correct.mean()),
        interval=cross_validated_interval(marks.correct, codes, clusters),
        chance=chance_accuracy(codes),
        classes=names,
        confusion=confusion,
        split=split.describe(len(tested)),
        groups=survey.dependence.groups,
        blocks=classes[survey.order.blocks].tolist(),
        is_order_assumed=survey.order.is_assumed,
        origin=str(data.attrs.get("origin", "")),
        runs=runs,
        truth=marks.truth,
        predicted=marks.named,
        fold=split.fold[scored],
        unanswered=[{"run": n, "reason": why} for n, why in zip(runs.tolist(), marks.reasons, strict=True) if why],
        notes=notes,
        audit=survey.audit() if audit else None,
        timeline=over_time,
    )
