"""Everything that a paper shows of a dataset, on the folds of its evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from enose.classifiers.analysis.effort import against_repeats, against_time
from enose.classifiers.analysis.patterns import class_means, radar
from enose.classifiers.analysis.probe import Probe
from enose.classifiers.analysis.projections import lda_tables, pca_tables
from enose.classifiers.analysis.result import Analysis
from enose.classifiers.analysis.runs import Runs
from enose.classifiers.analysis.sensors import importance, selections, smaller_array, subsets
from enose.classifiers.analysis.usable import usable
from enose.classifiers.bases.estimator import labelled
from enose.classifiers.evaluation.cross_validation import evaluate
from enose.classifiers.evaluation.result import Evaluation
from enose.classifiers.evaluation.split import Split, TooFewRuns
from enose.classifiers.leaks.survey import Survey
from enose.classifiers.registry import unfitted
from enose.recordings import InputError, Progress, Source, load, without_long_tails

STAGES = 7


def analyse(
    dataset: Source,
    model: Any = "default",
    *,
    params: Mapping[str, Any] | None = None,
    folds: int | None = None,
    groups: str | Sequence[str] | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Analysis:
    """Describe the classes, evaluate a model, and find which sensors, how much time and how many repeats it takes.

    Args:
        dataset: a dataset or its file.
        model, params, folds, groups, seed: as in `evaluate`.
        progress: called with the stages done and their number.

    Returns:
        The evaluation, and the numbers of each figure in `tables`. Runs that cannot be cross-validated, such as those
        of one label, get only the figures that describe them, and a note. Runs that were cut off or have a long
        gap, which `evaluate` refuses, are left out, and the headline says so.
    """
    estimator, everything = unfitted(model, **params or {}), load(dataset)
    if not is_classifier(estimator):
        raise InputError("an analysis takes a model that names classes, such as 'default'")
    if not any(everything["label"].values):
        everything = everything.assign_coords(label=("run", ["no label"] * everything.sizes["run"]))
    everything, left_out = usable(everything)
    data = without_long_tails(labelled(everything))
    classes, codes = np.unique(data["label"].values.astype(str), return_inverse=True)
    if len(classes) < 2:
        return _described(Runs.of(data), data, left_out, ["Only described: a score takes two or more labels."])
    try:
        evaluation = evaluate(everything, model, params=params, folds=folds, groups=groups, seed=seed)
    except TooFewRuns as error:
        return _described(Runs.of(data), data, left_out, [f"Only described: {error}."])
    split = Split.of(Survey.of(data, codes, groups, seed), folds)
    runs = Runs.of(split.survey.data)
    probe = Probe.of(split, codes, np.isin(runs.numbers, evaluation.runs))
    return _scored(_described(runs, data, left_out, []), runs, probe, evaluation, estimator, progress)


def _described(runs: Runs, data: Any, left_out: list[str], notes: list[str]) -> Analysis:
    tables = {"class-means": class_means(runs), "radar": radar(runs)}
    if runs.features.values.any():
        tables["pca"], tables["pca-loadings"] = pca_tables(runs)
    else:
        notes = [*notes, "There are no principal components, since no two runs differ."]
    origin = str(data.attrs.get("origin", ""))
    return Analysis(origin, len(runs.codes), runs.classes.tolist(), runs.sensors, tables, left_out, notes)


def _scored(
    described: Analysis, runs: Runs, probe: Probe, evaluation: Evaluation, model: Any, progress: Progress | None
) -> Analysis:
    stages = count(1)

    def done() -> None:
        if progress:
            progress(next(stages), STAGES)

    tables, notes, array = dict(described.tables), list(described.notes), None
    with_all = probe.correct(runs.features.values)
    whole = probe.score(with_all)
    has_signal = whole["low"] > evaluation.chance
    done()
    tables["lda"], tables["lda-loadings"] = lda_tables(runs, probe)
    tables["confusion"], tables["classes"] = _confusion(evaluation), _precision_and_recall(evaluation)
    done()
    if runs.seconds is not None and len(runs.seconds) > 1:
        tables["time"] = against_time(runs, probe, with_all)
    else:
        notes.append("A table of features has no recording time to shorten.")
    done()
    tables["repeats"] = against_repeats(runs, probe, with_all, probe.split.survey.seed)
    done()
    if len(runs.sensors) > 1:
        tables["importance"] = importance(runs, probe, with_all, has_signal)
        done()
        final, chosen = selections(runs, probe)
        tables["subsets"] = subsets(runs, probe, with_all, final, chosen)
        done()
        if has_signal and len(final.enough) < len(runs.sensors):
            array = smaller_array(runs, probe, final, chosen, model)
        done()
    else:
        notes.append("There is one sensor, so none can be dropped.")
    return replace(
        described, tables=tables, notes=notes, evaluation=evaluation, discriminant=whole, smaller_array=array
    )


def _confusion(evaluation: Evaluation) -> pd.DataFrame:
    names, (true, predicted) = np.array(evaluation.classes), np.nonzero(evaluation.confusion)
    return pd.DataFrame(
        {"true": names[true], "predicted": names[predicted], "runs": evaluation.confusion[true, predicted]}
    )


def _precision_and_recall(evaluation: Evaluation) -> pd.DataFrame:
    """Of the scored classes. One that was never the answer has no precision."""
    confusion = evaluation.confusion
    hits, runs, answers = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    table = {
        "class": evaluation.classes,
        "runs": runs,
        "precision": hits / np.where(answers, answers, np.nan),
        "recall": hits / np.maximum(runs, 1),
        "F1": 2 * hits / np.maximum(runs + answers, 1),
    }
    return pd.DataFrame(table)[runs > 0].reset_index(drop=True)
