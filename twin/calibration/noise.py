"""Noise levels from what a fit leaves over."""

from functools import lru_cache

import numpy as np
from scipy import stats
from scipy.ndimage import maximum_filter1d

from enose.twin.device import Twin
from enose.twin.rig import Rig

PIECES = 6
SLOW_BLOCKS = 8
"""To a run."""
SLOWEST = 0.01
"""In Hz. In a slower log, flicker looks like white noise."""
SPIKE = 7.0
"""In standard deviations of the white noise."""


def noise_levels(left: np.ndarray, rate: float, resolution: float = 0.0) -> dict[str, tuple[float, float, float]]:
    """(value, low, high) of white and flicker noise, for residuals of (run, sample) on the fitted scale.

    Both come from second differences, of single samples and of two-second means, which a slow misfit barely touches.
    """
    width = max(round(2 * rate), 4)
    left = _without_spikes(left)  # they are counted apart
    fine, coarse = _variances(left), _variances(_block_means(left, width))
    if rate < SLOWEST:
        return {"white_noise": _root(fine - resolution**2 / 6), "flicker_noise": (np.nan, np.nan, np.nan)}
    coarse = np.where(np.isnan(coarse), fine / width, coarse)  # too short to show any flicker
    # A counter's rounding is the twin's to add.
    measured = np.array([fine - resolution**2 / 6, coarse - resolution**2 / 6 / width])
    flicker_fine, flicker_coarse = _flicker_variances(rate, width)
    white, flicker = np.linalg.solve([[1, flicker_fine], [1 / width, flicker_coarse]], measured)
    return {"white_noise": _root(white), "flicker_noise": _root(flicker)}


def noise_in_a_campaign(
    left: np.ndarray, levels: np.ndarray, rate: float, resolution: float
) -> dict[str, tuple[float, float, float]]:
    """As `noise_levels`, where each run has its own fitted curve. What those curves follow is scatter by now.

    So the flicker is no more than the slow residuals show. `levels` are the readings themselves.
    """
    found = noise_levels(left, rate, resolution)
    if not resolution and (step := _coarse_step(levels)):
        found["white_noise"] = _root(_behind_rounding(levels, step))
        resolution = step
    width = max(left.shape[1] // SLOW_BLOCKS, 1)
    slow = _variances(_block_means(left, width)) - (found["white_noise"][0] ** 2 + resolution**2 / 6) / width
    if np.isfinite(slow).all():
        found["flicker_noise"] = min(found["flicker_noise"], _root(slow / _flicker_variances(rate, width)[1]))
    return found


def _without_spikes(left: np.ndarray) -> np.ndarray:
    bends = np.abs(np.diff(left, 2, prepend=left[:, :1], append=left[:, -1:]))
    return np.where(bends > _usual_limit(bends[np.isfinite(bends)]), np.nan, left)


def _coarse_step(levels: np.ndarray) -> float:
    """The usual step of a converter whose readings often repeat, or else 0."""
    steps = np.abs(np.diff(levels))
    steps = steps[np.isfinite(steps)]
    return float(np.median(steps[steps > 0])) if steps.any() and np.mean(steps == 0) > 0.4 else 0.0


def _behind_rounding(levels: np.ndarray, step: float) -> np.ndarray:
    """For each piece, the variance of the noise that flips the last digit back and forth as often as it does."""
    moves = np.nan_to_num(np.clip(np.diff(levels), -3 * step, 3 * step))
    # A steady slope moves the reading too, but not back again.
    seen = np.array([max(-np.mean(piece[:-1] * piece[1:]), 0.0) for piece in np.array_split(moves.ravel(), PIECES)])
    return np.where(seen < step**2 / 6, np.pi * (seen / step) ** 2, seen - step**2 / 12)


def _block_means(left: np.ndarray, width: int) -> np.ndarray:
    blocks = left[:, : left.shape[1] // width * width].reshape(len(left), -1, width)
    counts = np.isfinite(blocks).sum(axis=2)
    return np.nansum(blocks, axis=2) / np.where(counts > width / 2, counts, np.nan)


def without_misfit(left: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """Residuals of (run, sample) less what all runs share, and NaN where the curves bend too sharply to tell noise."""
    bends = np.abs(np.diff(fitted, 2, prepend=fitted[:, :1], append=fitted[:, -1:]))
    bends = maximum_filter1d(np.nan_to_num(bends).mean(axis=0), max(left.shape[1] // 50, 3))
    calm = _without_spikes(left)  # or the mean would spread each spike over all runs
    is_shared = 2 * np.isfinite(calm).sum(axis=0) < np.isfinite(left).sum(axis=0)  # as a valve's click is
    calm = np.where(is_shared, left, calm)
    counts = np.maximum(np.isfinite(calm).sum(axis=0), 2)
    own = (left - np.nansum(calm, axis=0) / counts) * np.sqrt(counts / (counts - 1))
    return np.where(bends > np.quantile(bends, 0.85), np.nan, own)


def noise_between_samples(left: np.ndarray, levels: np.ndarray, white: float, resolution: float) -> float:
    """The white noise and the rounding together."""
    steps = np.abs(np.diff(levels))
    steps = steps[np.isfinite(steps)]
    if (
        steps.any() and np.mean(steps > 0) < 0.1 and not resolution
    ):  # a coarse converter, whose rare steps look like spikes
        return float(np.median(steps[steps > 0]) / np.sqrt(12))
    # Strong flicker can hide the white noise altogether.
    return float(np.hypot(white, resolution / np.sqrt(6)) or np.sqrt(_variances(left).mean()))


def spikes(left: np.ndarray, rate: float, white: float) -> dict[str, tuple[float, float, float]]:
    """The rate and smallest size of samples that stand far from both neighbours."""
    before, after = left[:, 1:-1] - left[:, :-2], left[:, 1:-1] - left[:, 2:]
    sizes = (
        np.abs(before + after)[(before * after > 0) & (np.minimum(np.abs(before), np.abs(after)) > SPIKE * white)] / 2
    )
    seconds, count = np.isfinite(left).sum() / rate, len(sizes)
    low, high = (stats.gamma.ppf(q, max(n, 1e-9)) / seconds for q, n in ((0.025, count), (0.975, count + 1)))
    result = {"spike_rate": (min(count / seconds, 10.0), low, high)}
    if count >= 3:  # the twin's sizes are Pareto with index 2, whose median is √2 times the smallest
        size, factor = float(np.median(sizes)) / np.sqrt(2), np.exp(1 / np.sqrt(count))
        result["spike_size"] = (size, size / factor, size * factor)
    return result


def resolution_of(values: np.ndarray) -> float:
    """The step that readings come in, or 0 if they show none."""
    steps = np.abs(np.diff(values)).ravel()
    steps = steps[steps > 1e-6][:100_000]
    step = float(f"{steps.min():.4g}") if len(steps) else 0.0
    return step if step and np.mean(np.abs(steps / step - np.round(steps / step)) < 0.05) > 0.95 else 0.0


def _variances(series: np.ndarray) -> np.ndarray:
    """For each piece of the data, the variance of white noise that would give its second differences."""
    bends = np.diff(series, 2).ravel()
    bends = bends[np.isfinite(bends)]
    if len(bends) < 2 * PIECES:
        return np.full(PIECES, np.nan)
    bends = bends[np.abs(bends) <= _usual_limit(np.abs(bends))]
    # Interleaved blocks, so that each piece sees every part of the recording.
    pieces = np.arange(len(bends)) // max(len(bends) // (20 * PIECES), 1) % PIECES
    return np.bincount(pieces, bends**2) / np.bincount(pieces) / 6


def _usual_limit(sizes: np.ndarray) -> float:
    """Four standard deviations of the bulk, found from above since quantised readings mislead a median."""
    limit = float(np.quantile(sizes, 0.95)) if len(sizes) else 0.0
    for _ in range(5 if len(sizes) else 0):
        limit = 4 * np.sqrt(np.mean(sizes[sizes <= limit] ** 2)) if limit > 0 else np.inf
    return limit


@lru_cache
def _flicker_variances(rate: float, width: int) -> tuple[float, float]:
    """The same statistics of the twin's own 1/f noise, per unit variance."""
    sensor = {"part": "TGS2620", "white_noise": "0 %", "flicker_noise": "1 %", "load_resistor": "63 kohm"}
    twin = Twin(Rig.parse({"sensors": [sensor], "adc": {"bits": 24, "noise": "0 V"}}), f"{rate!r} Hz")
    count = min(4000 * width, 2_000_000) // width * width
    twin.env.run(count / rate)
    noise = 100 * np.log(twin.samples(["TGS2620"], range(count)).astype(float))
    return _variances(noise).mean(), _variances(noise.reshape(1, -1, width).mean(axis=2)).mean()


def _root(variances: np.ndarray) -> tuple[float, float, float]:
    margin = stats.t.ppf(0.975, PIECES - 1) * variances.std(ddof=1) / np.sqrt(PIECES)
    value, low, high = np.sqrt(np.maximum(variances.mean() + np.array([0, -margin, margin]), 0)).tolist()
    return value, low, high
