"""The features that papers on e-noses take from a response. Each comes from one curve, and nothing is fitted."""

from typing import TYPE_CHECKING

import numpy as np

from enose.recordings.dataset import run_lengths, sensors
from enose.recordings.messages import Progress
from enose.recordings.steps import bridged

if TYPE_CHECKING:
    import xarray as xr

PARTS = 4
UNITS = {
    "baseline": "{}",
    "peak change": "{}",
    "relative change": "",
    "steady change": "{}",
    "final change": "{}",
    "area": "{} s",
    "steepest rise": "{}/s",
    "steepest fall": "{}/s",
    "time to 50 %": "s",
    "time to 90 %": "s",
    "recovery time": "s",
    **{f"mean change in part {part + 1}": "{}" for part in range(PARTS)},
}
"""Each feature with its unit, where {} is the channel's."""
OPTIONAL = ("relative change", "recovery time")
"""A sound curve may lack these: one that is not positive has no ratio, and not every run lasts until recovery."""
MOST_POINTS = 512
SHORTEST_FILTERED = 50
"""In a shorter curve, a peak of one or two samples may be the response and no spike."""
STRETCH = 0.02
"""The share of a run over which levels and slopes are taken, and the longest gap that is bridged in any channel."""


def curve_features(values: np.ndarray, seconds: np.ndarray, exposure: float = np.nan) -> dict[str, np.ndarray]:
    """Of (..., time) values with no gap, at two or more `seconds` since the exposure, which lasts for `exposure`."""
    baseline = values[..., : max((seconds < 0).sum(), 1)].mean(axis=-1, dtype=float)
    change, seconds = _response(values, seconds, baseline)
    width = max(int(STRETCH * len(seconds)), 1)
    exposed = max((seconds <= exposure).sum(), 1) if np.isfinite(exposure) else len(seconds)
    top = np.abs(change).argmax(axis=-1)[..., None]
    peak = np.take_along_axis(change, top, axis=-1)
    share = np.divide(change, peak, out=np.ones_like(change), where=peak != 0)
    recovered = np.where(np.arange(len(seconds)) >= top, 1 - share, 0)
    slopes = (change[..., width:] - change[..., :-width]) / (seconds[width:] - seconds[:-width])
    edges = np.arange(PARTS + 1) * len(seconds) // PARTS
    parts = [change[..., edges[n] : max(edges[n + 1], edges[n] + 1)].mean(axis=-1) for n in range(PARTS)]
    features = [
        baseline,
        peak[..., 0],
        peak[..., 0] / np.where(values.min(axis=-1) > 0, baseline, np.nan),
        change[..., max(exposed - width, 0) : exposed].mean(axis=-1),
        change[..., -width:].mean(axis=-1),
        (change[..., 1:] + change[..., :-1]) / 2 @ np.diff(seconds),
        slopes.max(axis=-1),
        slopes.min(axis=-1),
        _time_to(0.5, share, seconds),
        _time_to(0.9, share, seconds),
        _time_to(0.5, recovered, seconds) - seconds[top[..., 0]],
        *parts,
    ]
    return dict(zip(UNITS, features, strict=True))


def feature_columns(dataset: "xr.Dataset", progress: Progress | None = None) -> dict[tuple[str, str], np.ndarray]:
    """A value a run for each (name, unit), from the run's whole length. A table keeps the features that it has."""
    data = sensors(dataset)
    if data.attrs.get("axis") == "feature" or data.sizes["time"] < 2:
        values = data["signal"].transpose("run", "channel", "time").values
        units = {f"feature {number + 1}": "{}" for number in range(values.shape[2])}
    else:
        values, units = _of_runs(data, progress), UNITS
    return {
        (f"{channel}: {name}", form.format(unit) if unit or "{}" not in form else ""): values[:, row, column]
        for row, (channel, unit) in enumerate(zip(data["channel"].values, data["unit"].values, strict=True))
        for column, (name, form) in enumerate(units.items())
    }


def median_of_five(curves: np.ndarray) -> np.ndarray:
    """Along the last axis. It removes a QCM's spikes."""
    from scipy.ndimage import median_filter

    padded = np.pad(curves, [(0, 0)] * (curves.ndim - 1) + [(2, 2)], "reflect")
    # SciPy has a fast path for one dimension; the padding keeps the curves apart.
    return median_filter(padded.ravel(), 5).reshape(padded.shape)[..., 2:-2]


def _of_runs(data: "xr.Dataset", progress: Progress | None) -> np.ndarray:
    """(run, channel, feature), which is NaN for a channel that was silent for too long."""
    table = np.full((data.sizes["run"], data.sizes["channel"], len(UNITS)), np.nan)
    time, channels = data["time"].values, data["channel"].values.tolist()
    signal = data["signal"].transpose("run", "channel", "time").variable
    lengths = run_lengths(data)
    for run, (start, end) in enumerate(zip(data["exposure_start"].values, data["exposure_end"].values, strict=True)):
        if (length := lengths[run]) > 1:
            values = _without_short_gaps(bridged(signal[run, :, :length].values.astype(float), channels))
            is_whole = np.isfinite(values).all(axis=1)
            onset = start if np.isfinite(start) else time[int(STRETCH * length)]
            features = curve_features(values[is_whole], time[:length] - onset, end - onset)
            table[run, is_whole] = np.column_stack(list(features.values()))
        if progress:
            progress(run + 1, len(table))
    return table


def _without_short_gaps(values: np.ndarray) -> np.ndarray:
    samples = np.arange(values.shape[1])
    for curve in values:
        known = np.flatnonzero(np.isfinite(curve))
        longest = np.diff(known, prepend=-1, append=len(curve)).max() - 1
        if len(known) and 0 < longest <= max(STRETCH * len(curve), min(len(curve) // 6, 2)):
            curve[:] = np.interp(samples, known, curve[known])
    return values


def _response(values: np.ndarray, seconds: np.ndarray, baseline: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The change from the baseline since the exposure, without spikes and in few points, and the times of those."""
    first = min((seconds < 0).sum(), len(seconds) - 2)
    change, seconds = values[..., first:] - baseline[..., None], seconds[first:]
    if (step := len(seconds) // MOST_POINTS) > 1:
        count = len(seconds) // step
        change = change[..., : count * step].reshape(*change.shape[:-1], count, step).mean(axis=-1)
        seconds = seconds[: count * step].reshape(count, step).mean(axis=-1)
    if len(seconds) >= SHORTEST_FILTERED and change.size:
        change = median_of_five(change)
    return change, seconds


def _time_to(level: float, share: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """When `share` first reaches the level, between two samples. NaN if it never does."""
    after = (share >= level).argmax(axis=-1)
    before = np.maximum(after - 1, 0)
    low, high = (np.take_along_axis(share, place[..., None], axis=-1)[..., 0] for place in (before, after))
    way = np.divide(level - low, high - low, out=np.zeros_like(low), where=high > low)
    return np.where(high >= level, seconds[before] + way * (seconds[after] - seconds[before]), np.nan)
