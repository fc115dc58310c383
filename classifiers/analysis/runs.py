"""A dataset as an analysis sees it: curves on one clock, their named features, and the sensor that each belongs to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from enose.classifiers.curves.features import block_means
from enose.classifiers.curves.inputs import Inputs, read_training
from enose.classifiers.curves.views import levels, positive_floor
from enose.recordings.features import OPTIONAL, curve_features
from enose.recordings.steps import step_of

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
        values = curves.astype(float) if inputs.is_table else block_means(curves, MOST_POINTS)
        seconds, onset = None, 0.0
        if inputs.rate:
            before = 0 if inputs.is_table else (inputs.shape[1] // 50) / inputs.rate
            onset = before if inputs.onset is None else inputs.onset
            seconds = block_means(np.arange(inputs.shape[1]) / inputs.rate - onset, MOST_POINTS)
        exposure = float(np.median(data["exposure_end"].values - data["exposure_start"].values))
        owners = [step.sensor if (step := step_of(name)) else name for name in inputs.channels]
        sensors = list(dict.fromkeys(owners))
        sensor = np.array([sensors.index(owner) for owner in owners])
        classes, codes = np.unique(data["label"].values.astype(str), return_inverse=True)
        return cls(
            data["run"].values, classes, codes, values, inputs, seconds, inputs.start + onset, exposure, sensors, sensor
        )

    @cached_property
    def features(self) -> Features:
        return self.features_of_first(self.values.shape[2])

    def features_of_first(self, points: int) -> Features:
        """As if the recording had stopped there. A positive channel counts by its logarithm, so that gains cancel."""
        values = self.values[..., :points]
        floor = positive_floor(values)
        level = levels(values, floor)
        if self.seconds is None:
            level = np.where(floor > 0, level, _signed_logarithm(values))
        if self.inputs.is_table or self.seconds is None:
            named = {f"feature {point + 1}": level[..., point] for point in range(points)}
        elif points < 2 or self.seconds[points - 1] < 0:
            named = {"baseline": level.mean(axis=2)}
        else:
            named = curve_features(level, self.seconds[:points], self.exposure)
        named = {name: column for name, column in named.items() if name not in OPTIONAL}
        table = np.stack(list(named.values()), axis=2).reshape(len(level), -1)
        names = [f"{channel}: {name}" for channel in self.inputs.channels for name in named]
        return Features(_standardised(table), np.repeat(self.sensor, len(named)), names)

    def channels_of(self, sensors: Any) -> list[str]:
        return list(self.inputs.names(np.flatnonzero(np.isin(self.sensor, sensors))))


def _signed_logarithm(table: np.ndarray) -> np.ndarray:
    """Features of either sign span decades too. This is linear up to each one's usual size."""
    usual = np.median(np.abs(table), axis=0)
    return np.where(usual > 0, np.arcsinh(table / np.where(usual > 0, usual, 1)), table)


def _standardised(table: np.ndarray) -> np.ndarray:
    """A feature that varies only by rounding becomes zero. Discriminants scale anew, so this tells them nothing."""
    spread = table.std(axis=0)
    varies = spread > 1e-12 * np.abs(table).max(axis=0)
    return (table - table.mean(axis=0)) / np.where(varies, spread, np.inf)
