"""Leaving out what no model can read, so that one broken log does not cost the whole analysis."""

from typing import Any

import numpy as np

from enose.classifiers.curves.inputs import cut_off, read_training
from enose.recordings import InputError, some, without_long_tails
from enose.recordings.steps import by_sensor

MOST_RUNS_LOST = 0.2
"""A channel with gaps in a larger share of the runs is left out in their place."""


def unusable(data: Any) -> tuple[dict[str, list[Any]], list[str]]:
    """The runs and channels to drop, by their axis, and a sentence for each cause."""
    short: list[int] = []
    gappy: list[int] = []
    channels: list[str] = []
    while True:
        # Each step moves the usual length, and with it the span that must be free of gaps.
        left = without_long_tails(data.drop_sel(run=short + gappy, channel=channels))
        if not left.sizes["run"]:
            raise InputError("every run has a gap (NaN) that is too long to bridge; cut the runs to a span without")
        if (is_short := cut_off(left)).any():
            short += left["run"].values[is_short].tolist()
            continue
        values, inputs = read_training(left, keep_gaps=True)
        has_gap = ~np.isfinite(values).all(axis=2)
        if not has_gap.any():
            break
        is_bad = has_gap[~has_gap.all(axis=1)].sum(axis=0) > MOST_RUNS_LOST * len(has_gap)
        if is_bad.any() and not is_bad.all():
            channels += inputs.names(np.flatnonzero(is_bad))
        else:
            gappy += left["run"].values[has_gap.any(axis=1)].tolist()
    causes = {
        "as far shorter than most: run": short,
        "for a long gap or a missing value: run": gappy,
        "for gaps in many runs: channel": by_sensor(channels, data["channel"].values.tolist()),
    }
    lines = [f"Left out {cause} {some(list(map(str, names)), 8)}." for cause, names in causes.items() if names]
    return {"run": short + gappy, "channel": channels}, lines
