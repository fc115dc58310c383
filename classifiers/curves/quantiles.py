"""Quantiles within halves, quarters and eighths of a curve, which a spike or a late start hardly moves."""

from functools import cache

import numpy as np

from enose.classifiers.curves.features import block_means
from enose.classifiers.curves.views import levels

POINTS, PARTS, QUANTILES = 32, (1, 2, 4, 8), 4


def interval_quantiles(values: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """(run, feature): of each channel's levels, their first and second differences, and their spectrum."""
    curves = levels(block_means(values, POINTS), floor)
    forms = [curves, np.diff(curves), np.diff(curves, 2), np.abs(np.fft.rfft(curves))]
    quantiles = []
    for form in (form.astype(np.float32) for form in forms):
        for parts in (parts for parts in PARTS if parts <= form.shape[2]):
            intervals, ranks = _places(form.shape[2], parts)
            quantiles.append(np.sort(form.take(intervals, axis=2))[..., ranks].reshape(len(curves), -1))
    return np.concatenate(quantiles, axis=1)


@cache
def _places(length: int, parts: int) -> tuple[np.ndarray, np.ndarray]:
    """The (part, sample) places of intervals that are equally long and cover the curve, and the ranks to keep."""
    width = -(-length // parts)
    starts = np.linspace(0, length - width, parts).round().astype(int)
    return starts[:, None] + np.arange(width), np.unique(np.linspace(0, width - 1, QUANTILES).round().astype(int))
