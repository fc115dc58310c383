"""The runs of a recording that can be scored, and the samples that they share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from enose.classifiers.curves.inputs import LONGEST_GAP
from enose.physics.errors import InputError
from enose.recordings import sensors, some
from enose.recordings.steps import are_steps, bridged, usual_sleep

if TYPE_CHECKING:
    import xarray as xr

SHORTEST = 0.8
"""Of the usual length. A shorter run has failed."""


def usable(data: "xr.Dataset", first: int, inputs: Sequence[str], notes: list[str]) -> tuple["xr.Dataset", slice]:
    """Without unlabelled and failed runs, and without sensors that fail in most runs.

    Samples before `first` do not count, and channels among the `inputs` are no sensors.
    """
    is_labelled = data["label"].values.astype(str) != ""
    if is_labelled.any() and not is_labelled.all():
        notes.append(f"runs left out for want of a label: {np.sum(~is_labelled)}")
        data = data.isel(run=is_labelled)

    named = {name.casefold() for name in inputs}
    signal = sensors(awake(data))["signal"]
    signal = signal.sel(channel=[name for name in signal["channel"].values if name.casefold() not in named])
    is_known = np.isfinite(signal.values[..., first:])
    lengths = np.array([np.flatnonzero(run.any(axis=0)).max(initial=-1) + 1 for run in is_known])
    is_whole = lengths >= SHORTEST * np.median(lengths)
    length = int(lengths[is_whole].min())
    has_gap = _longest_gaps(is_known[..., :length]) > max(LONGEST_GAP * length, 2)
    is_broken = has_gap[is_whole].mean(axis=0) > 0.5
    if is_broken.all():
        raise InputError("cannot validate: every sensor has a long gap in most runs")
    if broken := signal["channel"].values[is_broken].tolist():
        notes.append(f"channels left out for long gaps in most runs: {some(broken)}")
    is_kept = is_whole & ~has_gap[:, ~is_broken].any(axis=1)
    if failed := data["run"].values[~is_kept].astype(str).tolist():
        notes.append(f"runs left out for ending early or for a long gap: {some(failed)}")
    return data.isel(run=is_kept).drop_sel(channel=broken), slice(first, first + length)


def awake(data: "xr.Dataset") -> "xr.Dataset":
    """With a straight line through each sleep of a scanned sensor, as a classifier takes it."""
    channels = data["channel"].values.astype(str).tolist()
    if not are_steps(channels).any():
        return data
    values = data["signal"].values.copy()
    runs = [run[:, :length] for run, length in zip(values, data["samples"].values, strict=True)]
    usual = usual_sleep(runs, channels)
    for run in runs:
        run[:] = bridged(run, channels, usual)
    return data.assign(signal=data["signal"].copy(data=values))


def _longest_gaps(is_known: np.ndarray) -> np.ndarray:
    """(run, channel), in samples."""
    longest = np.empty(is_known.shape[:2], int)
    for place in np.ndindex(longest.shape):
        longest[place] = np.diff(np.flatnonzero(is_known[place]), prepend=-1, append=is_known.shape[2]).max() - 1
    return longest
