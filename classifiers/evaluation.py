"""Cross-validation that respects groups, fits everything inside the folds and says how sure it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np
from sklearn.base import clone

from enose.classifiers.base import CurveClassifier, labelled
from enose.classifiers.folds import accuracy_interval, assign_folds, dependent_runs, linked
from enose.classifiers.inputs import read_training
from enose.classifiers.leaks import Audit
from enose.classifiers.leaks import audit as find_leaks
from enose.classifiers.registry import create
from enose.recordings import InputError, Source, load


@dataclass(frozen=True)
class Evaluation:
    model: str
    accuracy: float
    interval: tuple[float, float]
    """95 %."""
    classes: list[str]
    confusion: np.ndarray
    """Counts of (true, predicted) in the order of `classes`."""
    split: str
    origin: str
    runs: np.ndarray
    """The scored runs, to which `truth`, `predicted` and `fold` belong."""
    truth: np.ndarray
    predicted: np.ndarray
    fold: np.ndarray
    notes: list[str]
    audit: Audit | None

    @property
    def balanced_accuracy(self) -> float:
        totals = self.confusion.sum(axis=1)
        return float((self.confusion.diagonal()[totals > 0] / totals[totals > 0]).mean())

    def as_dict(self) -> dict[str, Any]:
        audit = self.audit and self.audit.as_dict()
        return {**vars(self), "balanced_accuracy": self.balanced_accuracy, "audit": audit}


def evaluate(
    dataset: Source,
    model: Any = "default",
    *,
    folds: int | None = None,
    groups: Sequence[str] | None = None,
    seed: int = 0,
    audit: bool = True,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluation:
    """Cross-validate a model name or a scikit-learn estimator over (run, channel, time) arrays.

    `groups` names the per-run variables to hold out together: by default the dataset's own, and none if empty.
    """
    estimator = create(model) if isinstance(model, str) else clone(model)
    everything = load(dataset)
    data = labelled(everything)
    data = data.assign(signal=data["signal"].compute())
    labels = data["label"].values.astype(str)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"all runs have the label {str(classes[0])!r}; a classifier needs two or more")
    members, names = dependent_runs(data, [groups] if isinstance(groups, str) else groups)
    is_ours = isinstance(estimator, CurveClassifier)
    values = estimator._describe(estimator._read(data, fitting=True)) if is_ours else read_training(data)[0]

    notes = []
    if unlabelled := everything.sizes["run"] - len(labels):
        notes.append(f"{unlabelled} runs have no label and were left out")
    # A file imported twice must not be tested against itself.
    prints = np.array(
        [f"{code} {crc32(run.tobytes())}" for code, run in zip(codes, data["signal"].values, strict=True)]
    )
    if copies := len(prints) - len(set(prints)):
        notes.append(f"{copies} runs are exact copies of others, and were held out with them")
        members = linked(len(codes), [members, prints])
    fold = assign_folds(codes, members, folds, seed)
    scored = _scorable(classes, codes, fold, names, notes)

    predicted = np.zeros(len(codes), int)
    tested = np.unique(fold[scored])
    for done, number in enumerate(tested, 1):
        test, train, fresh = fold == number, fold != number, clone(estimator)
        if len(set(codes[train])) < 2:
            predicted[test] = codes[train][0]
        elif is_ours:
            fresh.inputs_ = estimator.inputs_
            fresh._fit_described(values[train], codes[train])
            predicted[test] = fresh.classes_[fresh._decide(values[test])]
        else:
            predicted[test] = fresh.fit(values[train], codes[train]).predict(values[test])
        if progress:
            progress(done, len(tested))

    confusion = np.zeros((len(classes), len(classes)), int)
    np.add.at(confusion, (codes[scored], predicted[scored]), 1)
    correct = (predicted == codes)[scored]
    return Evaluation(
        model=model if isinstance(model, str) else type(model).__name__,
        accuracy=float(correct.mean()),
        interval=accuracy_interval(correct, members[scored]),
        classes=classes.tolist(),
        confusion=confusion,
        split=f"{len(tested)} folds, " + (f"each {' and '.join(names)} held out whole" if names else "stratified"),
        origin=str(data.attrs.get("origin", "")),
        runs=data["run"].values[scored],
        truth=labels[scored],
        predicted=classes[predicted[scored]],
        fold=fold[scored],
        notes=notes,
        audit=find_leaks(data, groups, seed) if audit else None,
    )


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
    shown = ", ".join(classes[:8]) + (", ..." if len(classes) > 8 else "")
    return f"class {shown} has" if len(classes) == 1 else f"classes {shown} each have"
