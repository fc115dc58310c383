"""Cross-validation that respects groups, fits everything inside the folds and says how sure it is."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from sklearn.base import clone, is_classifier

from enose.classifiers.base import CurveClassifier, labelled
from enose.classifiers.folds import accuracy_interval, assign_folds, dependent_runs, linked
from enose.classifiers.inputs import read_training
from enose.classifiers.leaks import audit as find_leaks
from enose.classifiers.mixtures import PureOdourClassifier, is_mixture, mixture_label, parts
from enose.classifiers.online import ReservoirClassifier
from enose.classifiers.registry import create
from enose.classifiers.result import Evaluation
from enose.classifiers.timeline import timeline
from enose.classifiers.unmixing import Unmixer
from enose.recordings import InputError, Progress, Source, load, some


def evaluate(
    dataset: Source,
    model: Any = "default",
    *,
    params: Mapping[str, Any] | None = None,
    folds: int | None = None,
    groups: Sequence[str] | None = None,
    seed: int = 0,
    audit: bool = True,
    progress: Progress | None = None,
) -> Evaluation:
    """Cross-validate a model name or a scikit-learn estimator over (run, channel, time) arrays.

    `groups` names the per-run variables to hold out together: by default the dataset's own, and none if empty.
    """
    estimator = create(model, **params or {}) if isinstance(model, str) else clone(model).set_params(**params or {})
    if not is_classifier(estimator):
        raise InputError("only a classifier can be cross-validated on labels; train this model and predict with it")
    everything = load(dataset)
    data = labelled(everything)
    data = data.assign(signal=data["signal"].compute())
    labels = data["label"].values.astype(str)
    if isinstance(estimator, Unmixer):
        labels = np.array([mixture_label(parts(label)) for label in labels])
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"all runs have the label {str(classes[0])!r}; a classifier needs two or more")
    members, names = dependent_runs(data, groups)
    notes = []
    if unlabelled := everything.sizes["run"] - len(codes):
        notes.append(f"runs left out for want of a label: {unlabelled}")
    # A file imported twice must not be tested against itself.
    prints = [f"{code} {crc32(run.tobytes())}" for code, run in zip(codes, data["signal"].values, strict=True)]
    if copies := len(prints) - len(set(prints)):
        notes.append(f"runs that are exact copies of others, and were held out with them: {copies}")
        members = linked(len(codes), [members, np.array(prints)])
    fold = assign_folds(codes, members, folds, seed)
    scored = _scorable(classes, codes, fold, names, notes)

    if isinstance(estimator, PureOdourClassifier) and not isinstance(estimator, Unmixer) and is_mixture(labels).any():
        notes.append("this model names pure odours, so mixtures were left out; 'enose predict' gives its second odour")
        scored &= ~is_mixture(labels)

    predicted, tested = np.empty(len(codes), object), np.unique(fold[scored])
    chances = None
    for done, (test, fitted, values) in enumerate(_fit_folds(estimator, data, labels, members, fold, tested), 1):
        predicted[test] = _answers(fitted, values)
        if isinstance(fitted, ReservoirClassifier):
            chances = np.zeros((len(codes), len(classes), len(fitted.window_))) if chances is None else chances
            chances[np.ix_(test, classes.searchsorted(fitted.classes_))] = fitted._over_time(values).transpose(0, 2, 1)
        if progress:
            progress(done, len(tested))

    codes, answers, members = codes[scored], predicted[scored].astype(str), members[scored]
    classes = np.append(classes, np.setdiff1d(answers, classes))  # such as "unknown"
    order = np.argsort(classes)
    predicted = order[classes[order].searchsorted(answers)]
    confusion = np.zeros((len(classes), len(classes)), int)
    np.add.at(confusion, (codes, predicted), 1)
    return Evaluation(
        model=model if isinstance(model, str) else type(model).__name__,
        accuracy=float((predicted == codes).mean()),
        interval=accuracy_interval(predicted == codes, members),
        classes=classes.tolist(),
        confusion=confusion,
        split=f"{len(tested)} folds, " + (f"each {' and '.join(names)} held out whole" if names else "stratified"),
        origin=str(data.attrs.get("origin", "")),
        runs=data["run"].values[scored],
        truth=classes[codes],
        predicted=classes[predicted],
        fold=fold[scored],
        notes=notes,
        audit=find_leaks(data, groups, seed) if audit else None,
        timeline=None if chances is None else timeline(fitted.seconds(), chances[scored], codes, members),
    )


def _fit_folds(
    estimator: Any, data: Any, labels: np.ndarray, members: np.ndarray, fold: np.ndarray, tested: np.ndarray
) -> Iterator[tuple[np.ndarray, Any, np.ndarray]]:
    """For each fold: its runs, a model that never saw them, and their values as that model takes them."""
    is_ours = isinstance(estimator, CurveClassifier)
    values = estimator._describe(estimator._read(data, fitting=True)) if is_ours else read_training(data)[0]
    for number in tested:
        train, fresh = fold != number, clone(estimator)
        if is_ours:
            fresh.inputs_ = estimator.inputs_
            fresh._fit_described(values[train], labels[train], members[train])
        else:
            fresh.fit(values[train], labels[train])
        yield ~train, fresh, values[~train]


def _answers(fitted: Any, values: np.ndarray) -> np.ndarray:
    if isinstance(fitted, Unmixer):
        return fitted._unmix(values).labels
    return fitted._name(fitted._decide(values)) if isinstance(fitted, CurveClassifier) else fitted.predict(values)


def _scorable(classes: np.ndarray, codes: np.ndarray, fold: np.ndarray, names: list[str], notes: list[str]) -> Any:
    """Which runs belong to a class that is still in training when they are held out."""
    is_spread = np.array([len(set(fold[codes == code])) > 1 for code in range(len(classes))])
    unit = " and ".join(names) or "run"
    if is_spread.sum() < 2:
        choice = "name one group with --group, or " if len(names) > 1 else ""
        advice = f"; {choice}use --group none for a score that ignores groups and may flatter" if names else ""
        raise InputError(
            f"cannot cross-validate: {_listed(classes[~is_spread])} only one independent {unit}, "
            f"so nothing is left to train on when it is held out{advice}"
        )
    if not is_spread.all():
        notes.append(f"{_listed(classes[~is_spread])} only one {unit}: trained on, but not scored")
    return is_spread[codes]


def _listed(classes: np.ndarray) -> str:
    shown = some(classes, 8)
    return f"class {shown} has" if len(classes) == 1 else f"classes {shown} each have"
