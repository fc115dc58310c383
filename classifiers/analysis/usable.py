"""Leaving out what no model can read, so that one broken log does not cost the whole analysis."""

from typing import Any

import numpy as np

from enose.classifiers.bases.estimator import labelled
from enose.classifiers.curves.inputs import cut_off, read_training
from enose.recordings import InputError, some, without_long_tails
from enose.recordings.dataset import run_lengths
from enose.recordings.steps import by_sensor

MOST_RUNS_LOST = 0.2
"""A channel with gaps in a larger share of the runs is left out in their place."""


def usable(data: Any) -> tuple[Any, list[str]]:
    """The dataset without the runs and channels that `evaluate` would refuse, and a sentence for each step."""
    lines, has_lost_short_runs = [], False
    while True:
        runs = without_long_tails(labelled(data))
        is_short = cut_off(runs)
        if is_short.any() and has_lost_short_runs and _is_readable(runs.isel(time=_shared(runs))):
            # Among runs of all lengths, leaving out the shortest again and again would leave only the longest.
            data = data.isel(time=_shared(runs))
            lines.append(f"All runs are cut to {data['time'].values[-1]:.4g} s, the length of the shortest.")
            continue
        if is_short.any():
            is_lost, cause, has_lost_short_runs = is_short, "as far shorter than most", True
        else:
            values, inputs = read_training(runs, keep_gaps=True)
            has_gap = ~np.isfinite(values).all(axis=2)
            is_bad = has_gap[~has_gap.all(axis=1)].sum(axis=0) > MOST_RUNS_LOST * len(has_gap)
            if is_bad.any() and not is_bad.all():
                channels = inputs.names(np.flatnonzero(is_bad))
                data = data.drop_sel(channel=list(channels))
                lines.append(f"Left out for gaps in many runs: {some(by_sensor(channels, inputs.channels), 8)}.")
                continue
            is_lost, cause = has_gap.any(axis=1), "for a long gap or a missing value"
        if is_lost.all():
            raise InputError("every run has a gap (NaN) that is too long to bridge; cut the runs to a span without one")
        if not is_lost.any():
            return data, lines
        lost = runs["run"].values[is_lost].tolist()
        data = data.drop_sel(run=lost)
        lines.append(f"Left out {cause}: {len(lost)} of {len(is_lost)} runs ({some(list(map(str, lost)), 8)}).")


def _shared(runs: Any) -> slice:
    return slice(run_lengths(runs).min())


def _is_readable(runs: Any) -> bool:
    """A short cut may hold little but a sensor's sleep."""
    try:
        read_training(runs)
    except InputError:
        return False
    return True
