"""What each class looks like: its mean response with the scatter about it, and its pattern over the array."""

import numpy as np
import pandas as pd

from enose.classifiers.analysis.runs import Runs
from enose.classifiers.curves.features import block_means, is_resistance
from enose.recordings.export import heading
from enose.recordings.features import median_of_five
from enose.recordings.steps import step_of

POINTS = 120
FEWEST_SPOKES = 3
WIDEST_RANGE = 30
"""Features whose sizes differ by more are not drawn on one scale."""
RELATIVE = "change [%]"


def class_means(runs: Runs) -> pd.DataFrame:
    """Mean and standard deviation against time; against the step for a scanned sensor; against a table's features."""
    parts = []
    for place, sensor in enumerate(runs.sensors):
        axis, x, quantity, values = _shown(runs, np.flatnonzero(runs.sensor == place))
        for code, name in enumerate(runs.classes):
            mean, deviation = _mean_and_deviation(values[runs.codes == code])
            columns = {"sensor": sensor, "class": name, "axis": axis, "x": x, "quantity": quantity}
            parts.append(pd.DataFrame(columns | {"mean": mean, "sd": deviation}))
    return pd.concat(parts, ignore_index=True)


def radar(runs: Runs) -> pd.DataFrame:
    """The size of each sensor's response, as a share of its mean response to the class that it answers most."""
    sizes = np.column_stack([_size(runs, channel) for channel in range(len(runs.sensor))])
    spokes = list(runs.inputs.channels)
    if len(runs.sensors) >= FEWEST_SPOKES:  # with fewer, the steps of a scanned sensor are the spokes
        sizes = _by_mean_size(sizes)
        sizes = np.column_stack([sizes[:, runs.sensor == place].mean(axis=1) for place in range(len(runs.sensors))])
        spokes = runs.sensors
    moments = [_mean_and_deviation(sizes[runs.codes == code]) for code in range(len(runs.classes))]
    largest = np.maximum(np.max([mean for mean, _ in moments], axis=0), 1e-300)
    parts = [
        pd.DataFrame({"class": name, "sensor": spokes, "mean": mean / largest, "sd": deviation / largest})
        for name, (mean, deviation) in zip(runs.classes, moments, strict=True)
    ]
    return pd.concat(parts, ignore_index=True)


def _shown(runs: Runs, channels: np.ndarray) -> tuple[str, np.ndarray, str, np.ndarray]:
    """Of one sensor: the name and the points of the x axis, the name of the y axis, and (run, point) values."""
    first = channels[0]
    reading = heading("reading", runs.inputs.units[first])
    if steps := [step.number for name in runs.inputs.names(channels) if (step := step_of(name))]:
        return "step", np.array(steps), reading, runs.values[:, channels].mean(axis=2)
    if runs.seconds is None:
        table, sizes = runs.values[:, first], np.abs(runs.values[:, first]).mean(axis=0)
        if sizes.max() > WIDEST_RANGE * sizes.min():
            reading, table = "share of the mean size", _by_mean_size(table)
        return "feature", np.arange(table.shape[1]) + 1, reading, table
    quantity, change = _change(runs, first)
    axis, shift = ("time [s]", runs.onset) if runs.inputs.onset is None else ("time since exposure [s]", 0.0)
    return axis, block_means(runs.seconds + shift, POINTS), quantity, block_means(change, POINTS)


def _change(runs: Runs, channel: int) -> tuple[str, np.ndarray]:
    """From each run's own baseline. Resistances are compared by ratios, and all else by differences."""
    assert runs.seconds is not None
    curves, unit = runs.values[:, channel], runs.inputs.units[channel]
    baseline = curves[:, : max((runs.seconds < 0).sum(), 1)].mean(axis=1, keepdims=True)
    if is_resistance(unit) and baseline.min() > 0:
        return RELATIVE, 100 * (curves / baseline - 1)
    return heading("change", unit), curves - baseline


def _size(runs: Runs, channel: int) -> np.ndarray:
    """The peak of the response. Tables, and scans with no recorded exposure, have only their readings."""
    if runs.seconds is None or (step_of(runs.inputs.channels[channel]) and runs.inputs.onset is None):
        return np.abs(_by_mean_size(runs.values[:, channel])).mean(axis=1)
    quantity, change = _change(runs, channel)
    if quantity == RELATIVE:  # a resistance cannot fall by over 100 %, so strong responses would all look alike
        change = np.maximum(change, -change / np.maximum(1 + change / 100, 1e-6))
    return np.abs(change if runs.inputs.is_table else median_of_five(change)).max(axis=1)


def _by_mean_size(table: np.ndarray) -> np.ndarray:
    return table / np.maximum(np.abs(table).mean(axis=0), 1e-300)


def _mean_and_deviation(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values.mean(axis=0), values.std(axis=0, ddof=1) if len(values) > 1 else np.full(values.shape[1], np.nan)
