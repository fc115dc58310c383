"""A dataset as an analysis sees it: curves on one clock, their named features, and the sensor that each belongs to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from enose.classifiers.curves.features import block_means
from enose.classifiers.curves.inputs import Inputs, read_like, read_training
from enose.classifiers.curves.views import levels, positive_floor
from enose.recordings.features import OPTIONAL, curve_features
from enose.recordings.steps import are_steps, held, step_of

MOST_POINTS = 1000


@dataclass(frozen=True)
class Features:
    values: np.ndarray
    """(run, feature)."""
    sensor: np.ndarray
    """Of each feature, as a place in `Runs.sensors`."""
    names: list[str]


@dataclass(frozen=True)
class Runs:
    numbers: np.ndarray
    classes: np.ndarray
    codes: np.ndarray
    values: np.ndarray
    """(run, channel, time), in the channels' units."""
    known_then: np.ndarray
    """The same, but a sleeping sensor holds its last reading. A line through its sleep would tell of the next."""
    inputs: Inputs
    seconds: np.ndarray | None
    """Since the exposure, or since the first 2 % of a run if it is not recorded. A table of features has none."""
    onset: float
    """When `seconds` is zero, by a run's own clock."""
    exposure: float
    """Its usual length in seconds, or NaN."""
    sensors: list[str]
    sensor: np.ndarray
    """Of each channel, as a place in `sensors`. The steps of a heater profile are one sensor."""

    @classmethod
    def of(cls, data: Any) -> "Runs":
        curves, inputs = read_training(data)
        values = known_then = _thinned(curves, inputs)
        seconds, onset = None, 0.0
        if inputs.rate:
            before = 0 if inputs.is_table else (inputs.shape[1] // 50) / inputs.rate
            onset = before if inputs.onset is None else inputs.onset
            seconds = block_means(np.arange(inputs.shape[1]) / inputs.rate - onset, MOST_POINTS)
            if are_steps(inputs.channels).any() and data["signal"].isnull().any():
                known_then = _thinned(_held_curves(data, inputs), inputs)
                if inputs.onset is not None:
                    values = np.where(seconds < 0, known_then, values)
        exposure = float(np.median(data["exposure_end"].values - data["exposure_start"].values))
        owners = [step.sensor if (step := step_of(name)) else name for name in inputs.channels]
        sensors = list(dict.fromkeys(owners))
        sensor = np.array([sensors.index(owner) for owner in owners])
        classes, codes = np.unique(data["label"].values.astype(str), return_inverse=True)
        numbers, onset = data["run"].values, inputs.start + onset
        return cls(numbers, classes, codes, values, known_then, inputs, seconds, onset, exposure, sensors, sensor)

    @cached_property
    def features(self) -> Features:
        return self._features_of(self.values)

    def features_of_first(self, points: int) -> Features:
        """As if the recording had stopped there, so a sleep that it stops in is not bridged."""
        known = self.known_then[..., :points]
        is_last_reading = np.isclose(known, known[..., -1:], rtol=1e-9, atol=0)
        is_still_held = np.logical_and.accumulate(is_last_reading[..., ::-1], axis=2)[..., ::-1]
        return self._features_of(np.where(is_still_held, known, self.values[..., :points]))

    def _features_of(self, values: np.ndarray) -> Features:
        """A positive channel counts by its logarithm, so that gains cancel."""
        points, floor = values.shape[2], positive_floor(values)
        level = levels(values, floor)
        if self.seconds is None:
            level = np.where(floor > 0, level, _signed_logarithm(values))
        if self.inputs.is_table or self.seconds is None:
            named = {f"feature {point + 1}": level[..., point] for point in range(points)}
        elif points < 2 or self.seconds[points - 1] < 0:
            named = {"baseline": level.mean(axis=2)}
        else:
            named = curve_features(level, self.seconds[:points], self.exposure)
            if not np.isfinite(self.exposure):
                del named["steady change"]
        named = {name: column for name, column in named.items() if name not in OPTIONAL}
        table = np.stack(list(named.values()), axis=2).reshape(len(level), -1)
        names = [f"{channel}: {name}" for channel in self.inputs.channels for name in named]
        return Features(_standardised(table), np.repeat(self.sensor, len(named)), names)

    def channels_of(self, sensors: Any) -> list[str]:
        return list(self.inputs.names(np.flatnonzero(np.isin(self.sensor, sensors))))


def _thinned(curves: np.ndarray, inputs: Inputs) -> np.ndarray:
    return curves.astype(float) if inputs.is_table else block_means(curves, MOST_POINTS)


def _held_curves(data: Any, inputs: Inputs) -> np.ndarray:
    """Until a sensor first wakes, it has the median of the earliest readings in the other runs."""
    data = data.sel(channel=list(inputs.channels))
    if inputs.is_table:
        data = data.isel(time=slice(inputs.shape[1]))
    signal = data["signal"].transpose("run", "channel", "time")
    values = np.array([held(run) for run in signal.values])
    for curves in values.swapaxes(0, 1):
        earliest = np.isfinite(curves).any(axis=0).argmax()
        curves[np.isnan(curves)] = np.nanmedian(curves[:, earliest])
    return read_like(data.assign(signal=signal.copy(data=values)), inputs)


def _signed_logarithm(table: np.ndarray) -> np.ndarray:
    """Features of either sign span decades too. This is linear up to each one's usual size."""
    usual = np.median(np.abs(table), axis=0)
    return np.where(usual > 0, np.arcsinh(table / np.where(usual > 0, usual, 1)), table)


def _standardised(table: np.ndarray) -> np.ndarray:
    """A feature that varies only by rounding becomes zero. Discriminants scale anew, so this tells them nothing."""
    spread = table.std(axis=0)
    varies = spread > 1e-12 * np.abs(table).max(axis=0)
    return (table - table.mean(axis=0)) / np.where(varies, spread, np.inf)
