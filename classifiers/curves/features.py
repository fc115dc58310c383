"""The papers' hand-made features. Each function looks at one run at a time and fits nothing."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from enose.classifiers.curves.inputs import Inputs
from enose.recordings.features import median_of_five

SMOOTHING_SECONDS = 9.0
"""Assumed: the liquor paper gives no Savitzky-Golay window."""
_RESISTANCE_ENDINGS = ("ohm", "ohms", "ω")


def five_features(curves: np.ndarray, inputs: Inputs) -> np.ndarray:
    """(run, channel, 5) after a cubic Savitzky-Golay filter: the peak, the steepest rise, the response there,
    the steepest fall and the largest second derivative."""
    from scipy.signal import oaconvolve

    rate = _rate(inputs)
    half = min(max(round(SMOOTHING_SECONDS * rate / 2), 2), (curves.shape[2] - 1) // 4)
    kernel = _savitzky_golay(half).astype(np.float32)[None, None]

    def describe(block: np.ndarray) -> list[np.ndarray]:
        start = block[..., :1]
        change = (block - start).astype(np.float32)
        sign = _direction(change)
        padded = np.pad(change * sign, ((0, 0), (0, 0), (half, half)), "edge")
        smooth = oaconvolve(padded, kernel, "valid", axes=2)
        slope, bend, lag = _derivatives(smooth, rate)
        at_steepest = np.take_along_axis(smooth, slope.argmax(axis=2)[..., None] + lag, axis=2)[..., 0]
        start, sign = start[..., 0], sign[..., 0]
        peak = start + sign * smooth.max(axis=2)
        return [peak, slope.max(axis=2), start + sign * at_steepest, slope.min(axis=2), bend.max(axis=2)]

    return _in_blocks(describe, curves, inputs)


def ten_features(curves: np.ndarray, inputs: Inputs) -> np.ndarray:
    """(run, channel, 10) of G/G0 after wavelet denoising: the time of the peak; the quadratic, arithmetic, geometric
    and harmonic means; the steepest rise and its time; the mean slope; the area up to the peak; the mean curvature."""
    rate = _rate(inputs)

    def describe(block: np.ndarray) -> list[np.ndarray]:
        start = block[..., : inputs.baseline_samples].mean(axis=2, keepdims=True)
        change = _denoised((block - start).astype(np.float32, copy=False), rate)
        sign = _direction(change)
        # A signal that is not positive, such as a frequency shift, has no ratio to its baseline.
        has_ratio = block.min(axis=2, keepdims=True) > 0
        change *= (1 / np.where(has_ratio, start, sign)).astype(np.float32)
        ratio = np.maximum(change + 1, np.float32(1e-3))
        np.reciprocal(ratio, out=ratio, where=has_ratio & (sign < 0))
        slope, bend, lag = _derivatives(ratio, rate)
        peak, stretch = ratio.argmax(axis=2), 1 + slope * slope
        rising = np.arange(ratio.shape[2], dtype=np.int32) <= peak[..., None].astype(np.int32)
        return [
            peak / rate,
            np.sqrt((ratio * ratio).mean(axis=2)),
            ratio.mean(axis=2),
            np.exp(np.log(ratio).mean(axis=2)),
            1 / (1 / ratio).mean(axis=2),
            slope.max(axis=2),
            (slope.argmax(axis=2) + lag) / rate,
            slope.mean(axis=2),
            (ratio * rising).sum(axis=2) / rate,
            (np.abs(bend) / (stretch * np.sqrt(stretch))).mean(axis=2),
        ]

    return _in_blocks(describe, curves, inputs)


def median_shifts(curves: np.ndarray, inputs: Inputs) -> np.ndarray:
    """Each curve's departure from its baseline, after the five-point median that removes a QCM's spikes."""
    smooth = median_of_five(curves)
    return smooth - np.median(smooth[..., : inputs.baseline_samples], axis=2, keepdims=True)


def maxima_and_variation(curves: np.ndarray, inputs: Inputs) -> np.ndarray:
    """(run, channel + 1): each crystal's largest shift, then the coefficient of variation of those."""
    maxima = np.abs(median_shifts(curves, inputs)).max(axis=2).astype(float)
    return np.column_stack([maxima, maxima.std(axis=1) / np.maximum(maxima.mean(axis=1), 1e-30)])


def is_resistance(unit: str) -> bool:
    return unit.casefold().endswith(_RESISTANCE_ENDINGS)


def as_conductance(curves: np.ndarray, inputs: Inputs) -> np.ndarray:
    """Resistance channels inverted, so that they rise in an odour like the paper's divider voltages."""
    in_ohms = np.array([is_resistance(unit) for unit in inputs.units], bool)
    if not in_ohms.any():
        return curves
    invert = in_ohms[:, None] if curves.min() > 0 else in_ohms[:, None] & (curves > 0)
    return 1 / curves if invert.all() else np.divide(1, curves, out=curves.copy(), where=invert)


def conductance_blocks(curves: np.ndarray, inputs: Inputs) -> Iterator[np.ndarray]:
    """A few runs at a time, so that the temporaries stay in the cache."""
    step = max(2**17 // curves[0].size, 1)
    return (as_conductance(curves[first : first + step], inputs) for first in range(0, len(curves), step))


def block_means(curves: np.ndarray, count: int) -> np.ndarray:
    """The last axis averaged in `count` nearly equal pieces."""
    length = curves.shape[-1]
    if length <= count:
        return curves.astype(float)
    edges = np.arange(count + 1) * length // count
    return np.add.reduceat(curves, edges[:-1], axis=-1, dtype=float) / np.diff(edges)


def _denoised(curves: np.ndarray, rate: float) -> np.ndarray:
    """Daubechies-4 details above about 0.5 Hz, soft-thresholded at Donoho and Johnstone's universal level."""
    import pywt

    length = curves.shape[2]
    level = min(max(int(np.log2(rate)), 2), pywt.dwt_max_level(length, "db4"))
    if level < 1:
        return curves
    coarse, *details = pywt.wavedec(curves, "db4", level=level)
    finest = details[-1][..., :: max(length // 1024, 1)]
    threshold = np.median(np.abs(finest), axis=2, keepdims=True) * np.float32(np.sqrt(2 * np.log(length)) / 0.6745)
    shrunk = [detail - np.minimum(np.maximum(detail, -threshold), threshold) for detail in details]
    return pywt.waverec([coarse, *shrunk], "db4")[..., :length]


@cache
def _savitzky_golay(half: int) -> np.ndarray:
    return np.linalg.pinv(np.vander(np.linspace(-1, 1, 2 * half + 1), 4, increasing=True))[0]


def _rate(inputs: Inputs) -> float:
    """An array has no clock, so it is taken to last as long as the paper's runs."""
    return inputs.rate or inputs.shape[1] / 364


def _direction(change: np.ndarray) -> np.ndarray:
    """+1 for a curve that rises on the whole, -1 for one that falls."""
    return np.where(change.sum(axis=2, keepdims=True) < 0, np.float32(-1), np.float32(1))


def _derivatives(curves: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray, int]:
    """Central differences over a second each way, whatever the rate, and the samples lost at each end."""
    lag = min(max(round(rate), 1), (curves.shape[2] - 1) // 4)
    before, middle, after = curves[..., : -2 * lag], curves[..., lag:-lag], curves[..., 2 * lag :]
    return (after - before) * (rate / (2 * lag)), (after - middle - (middle - before)) * (rate / lag) ** 2, lag


def _in_blocks(describe: Callable[[np.ndarray], list[np.ndarray]], curves: np.ndarray, inputs: Inputs) -> np.ndarray:
    blocks = conductance_blocks(curves, inputs)
    return np.concatenate([np.stack(describe(block), axis=2, dtype=float) for block in blocks])
