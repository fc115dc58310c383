"""What all models of amounts share: targets with units, prediction intervals, and no answer for a failed run."""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import RegressorMixin, clone
from sklearn.utils import Tags, check_array

from enose.classifiers.amounts.familiarity import Familiarity
from enose.classifiers.amounts.intervals import ErrorBand
from enose.classifiers.amounts.windows import window_means
from enose.classifiers.bases.checked import CheckedEstimator, Summaries
from enose.classifiers.bases.rates import KeptRuns, SlowerModels
from enose.classifiers.curves.inputs import as_dataset
from enose.classifiers.curves.targets import Names, check_varies, known_runs, level_codes, repeated_samples
from enose.classifiers.faults.answers import Diagnosis, is_refused, warn_of_refusals
from enose.classifiers.learning.folds import assign_folds, checked_groups, dependent_runs
from enose.recordings import InputError

FEWEST_RUNS = 4
FEWEST_GROUPS = 3
"""With fewer, a model's own validation holds out single runs."""


class Estimates(NamedTuple):
    """Each is (run, target), and NaN for a run that gets no answer."""

    amounts: np.ndarray
    low: np.ndarray
    """With `high`, the 95 % prediction interval."""
    high: np.ndarray
    unclipped: np.ndarray
    """The amounts before those below zero were raised to it. Only these show how far blanks scatter."""


class CurveRegressor(RegressorMixin, CheckedEstimator):
    """Subclasses learn from descriptions of single runs, which are window means unless they override `_describe`."""

    _is_rate_sensitive = True
    _inner_folds = 10
    _widens_intervals = True
    """For curves that are unlike those of training."""
    _is_flat: bool

    def __init__(self, target: Names = None):
        self.target = target

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Amounts and groups come from the dataset unless they are given. `y` is (run,) or (run, target).

        Failed measurements are left out, and `left_out_` gives the reason for each by its run's number.
        """
        dataset, targets = as_dataset(X), None
        if dataset is not None and y is None:
            X, targets = known_runs(dataset, self.target)
            y = targets.values[:, 0] if len(targets.names) == 1 else targets.values
        if dataset is not None and groups is None:
            members, names = dependent_runs(as_dataset(X))
            groups = members if names else None
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        curves = self._read(X, fitting=True)
        y = check_array(y, ensure_2d=False, dtype=float, input_name="y")
        amounts, self._is_flat = y.reshape(len(y), -1), y.ndim == 1
        self.targets_ = targets.names if targets else self._names(amounts.shape[1])
        self.target_units_ = targets.units if targets else [""] * amounts.shape[1]
        if targets:
            check_varies(self.targets_, amounts)
        groups = repeated_samples(amounts) if groups is None else checked_groups(groups, len(curves))
        self._fit_runs(self._summarise(curves), amounts, groups)
        kept = (
            KeptRuns.of(curves, self.inputs_, level_codes(amounts), groups, amounts)
            if self._is_rate_sensitive
            else None
        )
        self.slower_ = SlowerModels.of(kept) if kept else None
        self._warn_of_left_out(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """(run,) amounts, or (run, target) for several, in `target_units_`. A failed measurement gets NaN."""
        amounts = self.estimate(X).amounts
        return amounts[:, 0] if self._is_flat else amounts

    def estimate(self, X: Any) -> Estimates:
        """The amounts with their 95 % prediction intervals, each as (run, target)."""
        model, runs = self._prepare(X)
        estimates, diagnoses = model._answer_runs(runs)
        warn_of_refusals(X, diagnoses)
        return estimates

    def _names(self, count: int) -> list[str]:
        """For amounts that come as an array."""
        names = [self.target] if isinstance(self.target, str) else list(self.target or ())
        return names if len(names) == count else [f"amount {number + 1}" for number in range(count)]

    def _refit(self, kept: KeptRuns, step: int) -> Self:
        model = clone(self)
        curves, model.inputs_ = kept.thinned(step)
        return model._fit_runs(model._summarise(curves), kept.labels, kept.groups)

    def _fit_runs(self, runs: Summaries, amounts: np.ndarray, groups: Any = None) -> Self:
        if len(amounts) != len(runs.described):
            raise InputError(f"there are {len(runs.described)} runs but {len(amounts)} amounts")
        is_sound = self._screen(runs, level_codes(amounts))
        if is_sound.sum() < FEWEST_RUNS:
            raise InputError(
                f"learning an amount takes {FEWEST_RUNS} sound runs or more, not {is_sound.sum()} sample(s)"
            )
        amounts, singly = amounts[is_sound], np.arange(is_sound.sum())
        groups = singly if groups is None else np.asarray(groups)[is_sound]
        groups = groups if len(set(groups)) >= FEWEST_GROUPS else singly
        self.range_ = np.array([amounts.min(axis=0), amounts.max(axis=0)])
        self.lowest_ = np.where(self.range_[0] >= 0, 0.0, -np.inf)
        fold = assign_folds(amounts[:, 0], groups, self._inner_folds, 0)
        described = runs.described[is_sound]
        held_out = np.maximum(self._learn(described, amounts, fold), self.lowest_)
        widens = self._widens_intervals and not self.inputs_.is_table
        self.familiarity_ = Familiarity.fit(self._means(described), fold, self.inputs_.is_signed) if widens else None
        self.bands_ = [ErrorBand.fit(*pair, len(set(groups))) for pair in zip(held_out.T, amounts.T, strict=True)]
        return self

    def _answer_runs(self, runs: Summaries) -> tuple[Estimates, list[Diagnosis]]:
        described, diagnoses = self._examine(runs)
        is_sound, unclipped = ~is_refused(diagnoses), np.full((len(described), len(self.bands_)), np.nan)
        doubt = np.zeros_like(unclipped)
        if is_sound.any():
            unclipped[is_sound], doubt[is_sound] = self._estimate_with_doubt(described[is_sound])
        for run in np.flatnonzero(is_sound & ~np.isfinite(unclipped).all(axis=1)):
            diagnoses[run], unclipped[run] = diagnoses[run]._replace(reason="the model gave no number"), np.nan
        amounts = np.maximum(unclipped, self.lowest_)
        half = np.transpose([band.half_width(column) for band, column in zip(self.bands_, amounts.T, strict=True)])
        if self.familiarity_ and is_sound.any():
            half[is_sound] *= np.maximum(self.familiarity_.strangeness(self._means(described[is_sound])), 1)[:, None]
        half = np.maximum(half, doubt)
        return Estimates(amounts, np.maximum(amounts - half, self.lowest_), amounts + half, unclipped), diagnoses

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        return window_means(curves, self.inputs_)

    def _means(self, described: np.ndarray) -> np.ndarray:
        """The `window_means` of runs, from their descriptions."""
        return described

    def _learn(self, described: np.ndarray, amounts: np.ndarray, fold: np.ndarray) -> np.ndarray:
        """Fit to all runs, and return the (run, target) estimates that each got while its `fold` was held out."""
        raise NotImplementedError

    def _estimate(self, described: np.ndarray) -> np.ndarray:
        """(run, target), for sound runs."""
        raise NotImplementedError

    def _estimate_with_doubt(self, described: np.ndarray) -> tuple[np.ndarray, np.ndarray | float]:
        """With the least half-width of each interval, for a model that can tell when a run is unlike its training."""
        return self._estimate(described), 0.0
