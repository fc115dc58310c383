"""The figures that hold a twin's runs against real ones."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from enose.classifiers.evaluation.marks import Marks
from enose.classifiers.faults.answers import quietly

if TYPE_CHECKING:
    import xarray as xr

WINDOWS = 30
TREES = 100
FOLDS = 5


def correct(estimator: Any, training: "xr.Dataset", tested: "xr.Dataset") -> np.ndarray:
    """For each tested run, whether a model of the training runs names it. Both hold the same sensors alone."""
    length = min(training.sizes["time"], tested.sizes["time"])
    runs, others = (data["signal"].values[..., :length] for data in (training, tested))
    with quietly():  # a run that looks failed is left out of training
        fitted = clone(estimator).fit(runs, training["label"].values.astype(str))
    return Marks.of(fitted, others, tested["label"].values).correct


def told_apart(first: "xr.Dataset", second: "xr.Dataset", seed: int = 0) -> float:
    """The balanced five-fold accuracy of extra trees at telling two sets of runs apart, on window means."""
    length = min(first.sizes["time"], second.sizes["time"])
    features = np.concatenate([_window_means(data["signal"].values[..., :length]) for data in (first, second)])
    features -= np.median(features, axis=0)  # trees work in float32, which loses a shift beside a crystal's frequency
    sides = np.repeat([0, 1], [first.sizes["run"], second.sizes["run"]])
    folds = StratifiedKFold(min(FOLDS, np.bincount(sides).min()), shuffle=True, random_state=seed)
    answers = cross_val_predict(ExtraTreesClassifier(TREES, random_state=seed), features, sides, cv=folds)
    return float(balanced_accuracy_score(sides, answers))


def _window_means(signal: np.ndarray) -> np.ndarray:
    """A gap gets the other runs' median, so that it does not give the real runs away."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        windows = np.array_split(signal, min(WINDOWS, signal.shape[2]), axis=2)
        means = np.stack([np.nanmean(window, axis=2, dtype=float) for window in windows], axis=2)
        means = np.where(np.isnan(means), np.nanmedian(means, axis=0), means)
    return np.nan_to_num(means).reshape(len(signal), -1)
