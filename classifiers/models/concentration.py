"""Concentrations from a stream, sooner than slow sensors settle."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from enose.classifiers.bases.estimator import CurveEstimator, check_parameters
from enose.classifiers.curves.inputs import as_dataset, read_like
from enose.classifiers.curves.targets import target_hint
from enose.classifiers.faults.answers import Diagnosis, warn_of_refusals
from enose.classifiers.faults.findings import FLAT_REASON
from enose.classifiers.faults.log_watch import LogCheck, LogWatch, log_reason
from enose.classifiers.learning.reservoir import Reservoir, step_means
from enose.classifiers.models.set_points import delayed, find_followers, find_lags, fit_readout
from enose.classifiers.models.streams import Stream
from enose.recordings import InputError, conversion, is_convertible, sample_rate

STEP_RATE = 2.0
"""Hz. Faster samples are averaged."""
MEMBERS = 4
SLOWEST_START = 30.0
"""Seconds, beyond the delay, within which sensors begin to answer a new set-point."""


class _Log(NamedTuple):
    steps: np.ndarray
    """(run, channel, step), with the last sound value in place of a wild one."""
    step_of_sample: np.ndarray
    reasons: np.ndarray
    """(run, time): why a sample gets no answer."""
    diagnoses: list[Diagnosis]


class ReservoirRegressor(RegressorMixin, CurveEstimator):
    """Fit on a dataset, whose `input` channels are the targets, or on (run, channel, time) and (run, target, time).

    Set-points lead the sensors by the time that gas takes to reach them, and no estimate can see ahead. That time is
    measured as `delays_` (seconds; samples for an array), and the estimate is of the set-point so long ago.
    Channels that do not follow the targets are left out as `ignored_channels_`.
    A 2-D table holds independent samples, and so gives the reservoir nothing to remember.
    """

    def __init__(self, units: int = 600, random_state: int | None = 0):
        self.units = units
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        check_parameters(self, units=(1, 2000), random_state=(0, 2**32 - 1))
        dataset, self.targets_, self.target_units_ = as_dataset(X), [], []
        if y is None:
            if dataset is None or not _are_targets(dataset).any():
                raise InputError(
                    "ReservoirRegressor requires y to be passed, but the target y is None: "
                    "give concentrations, or a dataset with channels whose role is 'input', other than a heater's"
                    + target_hint(dataset, " and the default model")
                )
            given = dataset.isel(channel=np.flatnonzero(_are_targets(dataset)))
            self.targets_, self.target_units_ = (list(map(str, given[name].values)) for name in ("channel", "unit"))
            y = given["signal"].values
        # Targets share the signal's clock, so runs must not be shifted to a common onset.
        curves = self._read(X if dataset is None else dataset.drop_vars("exposure_start", errors="ignore"), True)
        self.inputs_ = replace(self.inputs_, start=0.0)  # a log has no moment that later logs must be cut at
        is_table = self.inputs_.is_table
        y = check_array(y, ensure_2d=False, allow_nd=True, dtype=float, ensure_all_finite=is_table, input_name="y")
        if len(y) != len(curves) or not (is_table or (y.ndim == 3 and y.shape[2] >= curves.shape[2])):
            raise InputError(f"targets of shape {y.shape} do not match runs of shape {curves.shape}")
        self.target_shape_ = y.shape[1:] if is_table else y.shape[1:2]
        self.stride_ = max(int((self.inputs_.rate or 1) / STEP_RATE), 1)
        steps = self._steps(curves)
        targets = y.reshape(len(y), -1, 1) if is_table else step_means(y[..., : curves.shape[2]], self.stride_)
        self.centre_, self.scale_ = steps.mean(axis=(0, 2))[:, None], steps.std(axis=(0, 2))[:, None]
        lags = np.zeros(targets.shape[1], int) if is_table else find_lags(steps, targets)
        follows = np.ones(steps.shape[1], bool) if is_table else find_followers(steps, targets)
        self.delays_ = lags * self.stride_ / (self.inputs_.rate or 1.0)
        self.ignored_channels_ = [(self.inputs_.channels or range(len(follows)))[i] for i in np.flatnonzero(~follows)]
        self.scale_[(self.scale_ == 0) | ~follows[:, None]] = np.inf
        self.check_ = LogCheck.fit(None if is_table else steps, self.centre_, self.scale_)
        targets = np.column_stack([delayed(targets[:, index], lag).ravel() for index, lag in enumerate(lags)])
        self.reservoir_ = Reservoir.draw(steps.shape[1], self.units, self.random_state, MEMBERS)
        states = self.reservoir_.states((steps - self.centre_) / self.scale_).reshape(len(targets), -1)
        known = np.isfinite(targets).all(axis=1)
        if known.sum() < 2:
            raise InputError("fitting needs more than one sample with known concentrations")
        self.lowest_ = np.where(targets[known].min(axis=0) >= 0, 0.0, -np.inf)
        # One reservoir extrapolates a drifting array by luck, so the readouts of several small ones are averaged.
        self.readout_ = np.zeros((states.shape[1] + 1, targets.shape[1]))
        for member in range(MEMBERS):
            own = np.r_[member : self.units : MEMBERS, self.units : states.shape[1]]
            self.readout_[np.r_[own, -1]] += fit_readout(states[np.ix_(known, own)], targets[known]) / MEMBERS
        return self

    def predict(self, X: Any) -> np.ndarray:
        """(run, target, time) for runs of any length, each value from the samples up to its step.

        Values are NaN while a sensor is open or dead, and a warning says why.
        """
        check_is_fitted(self)
        if self.inputs_.is_table:
            return self._estimates(self._steps(self._read(X))).reshape(-1, *self.target_shape_)
        log = self._examine(X)
        warn_of_refusals(X, log.diagnoses)
        return self._answer(log)

    def diagnose(self, X: Any) -> list[Diagnosis]:
        """For each run: the first reason for which a part of it gets no answer, and its failed channels."""
        check_is_fitted(self)
        return [Diagnosis()] * len(self._read(X)) if self.inputs_.is_table else self._examine(X).diagnoses

    def errors(self, dataset: Any) -> dict[str, dict[str, Any]]:
        """For each target that the dataset records: the RMS and mean absolute error against the delayed set-point,
        and the RMS error against the set-point as logged. Samples without an answer are left out."""
        data = as_dataset(dataset)
        return self._errors(data, self.predict(data))

    def _errors(self, data: Any, estimates: np.ndarray) -> dict[str, dict[str, Any]]:
        result, estimates = {}, estimates.transpose(1, 0, 2)
        for name, unit, delay, estimate in zip(self.targets_, self.target_units_, self.delays_, estimates, strict=True):
            if name in data["channel"].values:
                scale, offset = conversion(str(data["unit"].sel(channel=name).item()), unit)
                truth = data["signal"].sel(channel=name).values * scale + offset
                error = estimate - delayed(truth, round(delay * sample_rate(data)))
                if np.isnan(error).all():
                    continue
                result[name] = {
                    "unit": unit,
                    "delay_s": delay,
                    "rms": np.sqrt(np.nanmean(error**2)),
                    "mean_absolute": np.nanmean(np.abs(error)),
                    "rms_without_delay": np.sqrt(np.nanmean((estimate - truth) ** 2)),
                }
        return result

    def stream(self) -> Stream:
        """`update(sample)` returns the concentrations, in the order of `targets_`."""
        check_is_fitted(self)
        return Stream(self)

    def _examine(self, X: Any) -> _Log:
        dataset = as_dataset(X)
        count = np.shape(X)[-1] if dataset is None else dataset.sizes["time"]
        times = np.arange(count, dtype=float)
        if dataset is not None and self.inputs_.rate:
            times = (dataset["time"].values - dataset["time"].values[0]) * self.inputs_.rate
        length = max(int(times[-1] + 1e-6) + 1, self.stride_)
        curves = read_like(X, replace(self.inputs_, shape=(len(self.centre_), length)), keep_gaps=True)
        steps, states = self.check_.faults(self._steps(curves))

        reasons = np.full((len(steps), steps.shape[2]), "", object)
        for run, state in enumerate(states):
            failed = state.any(axis=0)
            kinds, which = np.unique(state[:, failed], axis=1, return_inverse=True)
            words = np.array([log_reason(self.inputs_, kind) for kind in kinds.T], object)
            reasons[run, failed] = words[which.ravel()]
        if dataset is not None:
            reasons[self._is_fed(dataset) & self.check_.is_flat(steps)] = FLAT_REASON
        step_of_sample = np.clip((times + 1 + 1e-6) // self.stride_ - 1, 0, steps.shape[2] - 1).astype(int)
        diagnoses = [
            Diagnosis(next(filter(None, words), ""), self.inputs_.names(np.flatnonzero(state.any(axis=1))))
            for words, state in zip(reasons, states, strict=True)
        ]
        return _Log(steps, step_of_sample, reasons[:, step_of_sample], diagnoses)

    def _is_fed(self, dataset: Any) -> np.ndarray:
        """Whether a set-point changes in time for the sensors to show it. Without that, a flat log is clean air."""
        names = [name for name in self.targets_ if name in dataset["channel"].values]
        times = dataset["time"].values
        early = times < times[-1] - self.delays_.max() - SLOWEST_START
        set_points = dataset["signal"].sel(channel=names).values[..., early]
        return (np.abs(np.diff(set_points, axis=2)) > 0).any(axis=(1, 2))

    def _answer(self, log: _Log) -> np.ndarray:
        estimates = self._estimates(log.steps)[..., log.step_of_sample]
        return np.where(log.reasons[:, None] == "", estimates, np.nan)

    def _steps(self, curves: np.ndarray) -> np.ndarray:
        return curves.reshape(len(curves), -1, 1) if self.inputs_.is_table else step_means(curves, self.stride_)

    def _drive(self, steps: np.ndarray) -> np.ndarray:
        return (steps - self.centre_) / self.scale_

    def _estimates(self, steps: np.ndarray) -> np.ndarray:
        states = self.reservoir_.states(self._drive(steps))
        return self._read_out(states).transpose(0, 2, 1)

    def _read_out(self, states: np.ndarray) -> np.ndarray:
        return np.maximum(states @ self.readout_[:-1] + self.readout_[-1], self.lowest_)

    def _watch(self) -> LogWatch:
        return LogWatch(self.inputs_, self.check_)

    def _no_answer(self) -> np.ndarray:
        return np.full(self.readout_.shape[1], np.nan)

    def _step(self, memory: dict[str, Any], values: np.ndarray) -> np.ndarray:
        memory["state"] = self.reservoir_.advance(memory.get("state"), self._drive(values)[..., 0])
        return self._read_out(memory["state"])[0]


def _are_targets(dataset: Any) -> np.ndarray:
    """The input channels, but for a heater's voltage or temperature."""
    is_heater = [
        bool(unit) and any(is_convertible(unit, own) for own in ("V", "degC")) for unit in dataset["unit"].values
    ]
    return (dataset["role"].values == "input") & ~np.array(is_heater)
