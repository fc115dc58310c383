"""Concentrations from a stream, sooner than slow sensors settle."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy.signal import lfilter
from sklearn.base import RegressorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from enose.classifiers.base import CurveEstimator, check_parameters
from enose.classifiers.inputs import as_dataset, read_like
from enose.classifiers.reservoir import Reservoir, Stream, ridge, step_means
from enose.recordings import InputError, conversion, sample_rate

STEP_RATE = 2.0
"""Hz. Faster samples are averaged."""
PENALTIES = np.geomspace(1, 1e-6, 7)
BLOCKS = 5
MEMBERS = 4
LONGEST_LAG = 180
"""Steps. Further out, a periodic schedule would pass for a delay."""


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
            if dataset is None or "input" not in dataset["role"].values:
                raise InputError(
                    "ReservoirRegressor requires y to be passed, but the target y is None: "
                    "give concentrations, or a dataset with channels whose role is 'input'"
                )
            given = dataset.isel(channel=np.flatnonzero(dataset["role"].values == "input"))
            self.targets_, self.target_units_ = (list(map(str, given[name].values)) for name in ("channel", "unit"))
            y = given["signal"].values
        # Targets share the signal's clock, so runs must not be shifted to a common onset.
        curves = self._read(X if dataset is None else dataset.drop_vars("exposure_start", errors="ignore"), True)
        is_table = self.inputs_.is_table
        y = check_array(y, ensure_2d=False, allow_nd=True, dtype=float, ensure_all_finite=is_table, input_name="y")
        if len(y) != len(curves) or not (is_table or (y.ndim == 3 and y.shape[2] >= curves.shape[2])):
            raise InputError(f"targets of shape {y.shape} do not match runs of shape {curves.shape}")
        self.target_shape_ = y.shape[1:] if is_table else y.shape[1:2]
        self.stride_ = max(int((self.inputs_.rate or 1) / STEP_RATE), 1)
        steps = self._steps(curves)
        targets = y.reshape(len(y), -1, 1) if is_table else step_means(y[..., : curves.shape[2]], self.stride_)
        self.centre_, self.scale_ = steps.mean(axis=(0, 2))[:, None], steps.std(axis=(0, 2))[:, None]
        lags = np.zeros(targets.shape[1], int) if is_table else _lags(steps, targets)
        follows = np.ones(steps.shape[1], bool) if is_table else _follows(steps, targets)
        self.delays_ = lags * self.stride_ / (self.inputs_.rate or 1.0)
        self.ignored_channels_ = [(self.inputs_.channels or range(len(follows)))[i] for i in np.flatnonzero(~follows)]
        self.scale_[(self.scale_ == 0) | ~follows[:, None]] = np.inf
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
            self.readout_[np.r_[own, -1]] += _readout(states[np.ix_(known, own)], targets[known]) / MEMBERS
        return self

    def predict(self, X: Any) -> np.ndarray:
        """(run, target, time) for runs of any length, each value from the samples up to its step."""
        check_is_fitted(self)
        if self.inputs_.is_table:
            return self._estimates(self._read(X)).reshape(-1, *self.target_shape_)
        dataset = as_dataset(X)
        count = np.shape(X)[-1] if dataset is None else dataset.sizes["time"]
        times = np.arange(count, dtype=float)
        if dataset is not None and self.inputs_.rate:
            times = (dataset["time"].values - dataset["time"].values[0]) * self.inputs_.rate
        length = max(int(times[-1] + 1e-6) + 1, self.stride_)
        estimates = self._estimates(read_like(X, replace(self.inputs_, shape=(len(self.centre_), length))))
        return estimates[..., np.clip((times + 1 + 1e-6) // self.stride_ - 1, 0, estimates.shape[2] - 1).astype(int)]

    def errors(self, dataset: Any) -> dict[str, dict[str, Any]]:
        """For each target that the dataset records: the RMS and mean absolute error against the delayed set-point,
        and the RMS error against the set-point as logged."""
        data, result = as_dataset(dataset), {}
        estimates = self.predict(data).transpose(1, 0, 2)
        for name, unit, delay, estimate in zip(self.targets_, self.target_units_, self.delays_, estimates, strict=True):
            if name in data["channel"].values:
                scale, offset = conversion(str(data["unit"].sel(channel=name).item()), unit)
                truth = data["signal"].sel(channel=name).values * scale + offset
                error = estimate - delayed(truth, round(delay * sample_rate(data)))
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

    def _steps(self, curves: np.ndarray) -> np.ndarray:
        return curves.reshape(len(curves), -1, 1) if self.inputs_.is_table else step_means(curves, self.stride_)

    def _drive(self, steps: np.ndarray) -> np.ndarray:
        return (steps - self.centre_) / self.scale_

    def _estimates(self, curves: np.ndarray) -> np.ndarray:
        states = self.reservoir_.states(self._drive(self._steps(curves)))
        return self._read_out(states).transpose(0, 2, 1)

    def _read_out(self, states: np.ndarray) -> np.ndarray:
        return np.maximum(states @ self.readout_[:-1] + self.readout_[-1], self.lowest_)

    def _step(self, memory: dict[str, Any], values: np.ndarray) -> np.ndarray:
        memory["state"] = self.reservoir_.advance(memory.get("state"), self._drive(values)[..., 0])
        return self._read_out(memory["state"])[0]


def delayed(values: np.ndarray, lag: int) -> np.ndarray:
    """(run, time) values as they were `lag` samples earlier, and NaN where that is not known."""
    return np.pad(values, ((0, 0), (lag, 0)), constant_values=np.nan)[:, : values.shape[1]]


def _lags(steps: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each target, the steps from a change to the array's steepest response."""
    moves, changes = np.diff(steps, axis=2), np.nan_to_num(np.diff(targets, axis=2))
    length = moves.shape[2]
    moves /= np.maximum(np.sqrt((moves**2).sum(axis=(0, 2)))[:, None], 1e-30)
    spectra = np.fft.rfft(moves, 2 * length), np.fft.rfft(changes, 2 * length).conj()
    correlation = np.fft.irfft(np.einsum("rcf,rtf->ctf", *spectra))[..., : min(length // 4, LONGEST_LAG) + 1]
    return (correlation**2).sum(axis=0).argmax(axis=1)


def _follows(steps: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """False where running means of the targets leave twice as much of a channel unexplained as is typical."""
    roots = np.sqrt(np.abs(np.nan_to_num(targets)))
    means = np.concatenate([lfilter([leak], [1, leak - 1], roots) for leak in 0.3 ** np.arange(1, 6)], axis=1)
    causes, effects = (part.transpose(0, 2, 1).reshape(-1, part.shape[1]) for part in (means, steps))
    causes, effects = causes - causes.mean(axis=0), effects - effects.mean(axis=0)
    explained = (causes @ np.linalg.lstsq(causes, effects)[0]).var(axis=0) / np.maximum(effects.var(axis=0), 1e-300)
    return 1 - explained <= max(2 * np.median(1 - explained), 0.3)


def _readout(states: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Each target's penalty is chosen on whole blocks of time, as neighbouring samples are nearly copies.

    The largest one near the best is taken: the sensors will drift further than they did between blocks.
    """
    features = np.column_stack([states, np.ones(len(states))])
    blocks = np.array_split(np.arange(len(states)), min(BLOCKS, len(states)))
    grams = np.array([features[block].T @ features[block] for block in blocks])
    moments = np.array([features[block].T @ targets[block] for block in blocks])
    gram, moment = grams.sum(axis=0), moments.sum(axis=0)
    errors = np.tile((targets**2).sum(axis=0), (len(PENALTIES), 1))
    for index, penalty in enumerate(PENALTIES):
        for own_gram, own_moment in zip(grams, moments, strict=True):
            weights = ridge(gram - own_gram, moment - own_moment, penalty)
            errors[index] += (weights * (own_gram @ weights - 2 * own_moment)).sum(axis=0)
    best = PENALTIES[(errors <= 1.2 * np.abs(errors.min(axis=0))).argmax(axis=0)]
    return np.column_stack([ridge(gram, column, penalty) for column, penalty in zip(moment.T, best, strict=True)])
