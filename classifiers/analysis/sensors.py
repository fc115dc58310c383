"""Which sensor can be dropped, and which few are enough."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from enose.classifiers.analysis.probe import Probe, at_most
from enose.classifiers.analysis.runs import Runs
from enose.classifiers.analysis.selection import TOLERANCE, Selection, select_sensors
from enose.classifiers.evaluation.held_out import answer_held_out
from enose.classifiers.learning.folds import MOST_INFLATION

LARGEST_DOUBT = 0.1
"""A sensor is not called spare while the runs leave open a larger loss of accuracy."""


@dataclass(frozen=True)
class SmallerArray:
    sensors: list[str]
    """Chosen with all runs."""
    accuracy: float
    """Of the evaluated model, with the sensors that each fold chose from its own training runs."""
    low: float
    high: float
    sizes: tuple[int, int]
    """The fewest and the most sensors that a fold chose."""


def importance(runs: Runs, probe: Probe, with_all: np.ndarray, has_signal: bool) -> pd.DataFrame:
    """Accuracy without each sensor, and with it alone. `with_all` says which runs the whole array names rightly."""
    features = runs.features
    without = np.zeros((len(runs.sensors), len(runs.codes)))
    for fitted, test in probe.fits(features.values):
        for place, correct in enumerate(without):
            others = np.where(features.sensor == place, np.nan, features.values[test])
            correct[test] = fitted.answers(others) == runs.codes[test]
    rows = []
    for place, sensor in enumerate(runs.sensors):
        loss, low, high = _paired_loss(with_all - without[place], probe)
        verdict = "needed" if low > 0 else "can go" if loss <= TOLERANCE and high <= LARGEST_DOUBT else "unclear"
        alone = probe.score(probe.correct(features.values[:, features.sensor == place]))
        rows.append(
            {"sensor": sensor, "without": probe.score(without[place])["accuracy"]}
            | {"loss": loss, "loss low": low, "loss high": high}
            | {"alone": alone["accuracy"], "alone low": alone["low"], "alone high": alone["high"]}
            | {"verdict": verdict if has_signal else "unclear"}
        )
    return pd.DataFrame(rows).sort_values(["loss", "alone"], ascending=False, kind="stable", ignore_index=True)


def selections(runs: Runs, probe: Probe) -> tuple[Selection, list[Selection]]:
    """That of all runs, which is never scored, and that of each fold's training runs."""

    def select(places: np.ndarray) -> Selection:
        features = runs.features
        return select_sensors(
            features.values[places], features.sensor, runs.codes[places], probe.split.clusters[places]
        )

    chosen = [select(train) for train, _ in probe.folds]
    order = select(at_most(np.arange(len(runs.codes)), runs.codes)).order
    size = int(np.ceil(np.median([len(selection.enough) for selection in chosen])))  # steadier than a single choice
    return Selection.of(order, size, len(runs.sensors)), chosen


def subsets(runs: Runs, probe: Probe, with_all: np.ndarray, final: Selection, chosen: list[Selection]) -> pd.DataFrame:
    """For each size, the accuracy of choosing that many sensors, and the set that all runs choose."""
    features, rows = runs.features, []
    for size in range(1, min(len(final.order), len(runs.sensors) - 1) + 1):
        correct = np.zeros(len(runs.codes))
        for (train, test), selection in zip(probe.folds, chosen, strict=True):
            kept = np.isin(features.sensor, selection.order[:size])
            correct[test] = probe.hits(features.values[:, kept], train, test)
        agreement = np.mean([set(selection.order[:size]) == set(final.order[:size]) for selection in chosen])
        names = [runs.sensors[place] for place in final.order[:size]]
        about = {"added": names[-1], "sensors": ", ".join(names), "folds that agree": agreement}
        rows.append({"size": size, **probe.score(correct), **about})
    about = {"added": "all", "sensors": "all", "folds that agree": 1.0}
    return pd.DataFrame([*rows, {"size": len(runs.sensors), **probe.score(with_all), **about}])


def smaller_array(runs: Runs, probe: Probe, final: Selection, chosen: list[Selection], model: Any) -> SmallerArray:
    """The evaluation again, in which each fold gives the unfitted `model` only the sensors that it found enough."""
    split, labels = probe.split, runs.classes[runs.codes]
    alike = defaultdict(list)
    for (_, test), selection in zip(probe.folds, chosen, strict=True):
        alike[tuple(sorted(selection.enough))].append(split.fold[test[0]])
    correct = np.zeros(len(labels))
    for kept, numbers in alike.items():
        survey = replace(split.survey, data=split.survey.data.sel(channel=runs.channels_of(kept)))
        correct += (
            answer_held_out(model, labels, replace(split, survey=survey), np.array(numbers), None).answers == labels
        )
    sizes = [len(kept) for kept in alike]
    names = [runs.sensors[place] for place in final.enough]
    return SmallerArray(names, **probe.score(correct), sizes=(min(sizes), max(sizes)))


def _paired_loss(differences: np.ndarray, probe: Probe) -> tuple[float, float, float]:
    """Their mean with its 95 % interval, which counts groups and is widened like that of an accuracy near chance."""
    differences = differences[probe.scored]
    clusters = np.unique(probe.split.clusters[probe.scored], return_inverse=True)[1]
    loss, freedom = float(differences.mean()), max(clusters.max(), 1)
    # One more disagreement is counted, since a few runs that all agree prove little.
    squares = (np.bincount(clusters, differences - loss) ** 2).sum() * (freedom + 1) / freedom + 1
    half = float(stdtrit(freedom, 0.975) * np.sqrt(MOST_INFLATION * squares)) / len(differences)
    return loss, max(loss - half, -1.0), min(loss + half, 1.0)
