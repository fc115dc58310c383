"""Starting values from linear regression, so that the user needs none."""

import numpy as np
from scipy.optimize import nnls
from scipy.signal import lfilter

from enose.twin.calibration.observations import Observations, quiet_median


def first_delay(seen: Observations, fractions: np.ndarray) -> float:
    """The shift of the stimulus that best explains when the channels move."""
    step, points = seen.times[1] - seen.times[0], fractions.shape[2]
    moves = np.nan_to_num(np.diff(seen.values, axis=2)).transpose(0, 2, 1).reshape(-1, seen.values.shape[1])
    bounds = np.quantile(np.abs(moves), 0.998, axis=0)
    moves = np.clip(moves, -bounds, bounds)
    moves /= np.maximum(np.linalg.norm(moves, axis=0), 1e-30)
    roots = np.sqrt(np.maximum(fractions, 0) / np.maximum(fractions.max(axis=(0, 2), keepdims=True), 1e-30))
    pushes = np.diff(np.concatenate([roots, _lagged(roots, 15 / step)], axis=1), axis=2)

    def explained(shift: int) -> float:
        """Only rises with the gas count: pulses shifted by half their period would explain as much, upside down."""
        shifted = np.pad(pushes, ((0, 0), (0, 0), (shift, 0)))[..., : points - 1].transpose(0, 2, 1)
        basis, design = np.linalg.qr(shifted.reshape(len(moves), -1))
        return float(sum(target @ target - nnls(design, target)[1] ** 2 for target in moves.T @ basis))

    longest = min(points / 4, 600 / step, 0.75 * _repeats_after(roots))
    shifts = np.unique(np.geomspace(1, max(longest, 2), 24).astype(int)) - 1
    return float(max(max(shifts, key=explained) * step, 0.5))


def _repeats_after(stimulus: np.ndarray) -> float:
    """The points after which it resembles itself again. A longer delay could not be told from a shorter one."""
    spectrum = np.fft.rfft(stimulus - stimulus.mean(axis=2, keepdims=True), 2 * stimulus.shape[2])
    likeness = np.fft.irfft((np.abs(spectrum) ** 2).sum(axis=(0, 1)))[: stimulus.shape[2]]
    again = np.flatnonzero((likeness > 0.5 * likeness[0]) & (np.minimum.accumulate(likeness) < 0.3 * likeness[0]))
    return again[0] if len(again) else np.inf


def first_strengths(
    seen: Observations, shares: np.ndarray, gases: np.ndarray, before: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Baselines as (1, channel), and the logarithm of each steady response as (run, slot, channel).

    `shares` is each slot's concentration over its highest.
    """
    values, lagged = seen.values, _lagged(np.maximum(shares, 0), 8 / (seen.times[1] - seen.times[0]))
    if before.any():
        baselines = quiet_median(np.where(before, values, np.nan), 2)
        baselines = np.where(np.isnan(baselines), np.nanquantile(values, 0.03, axis=(0, 2)), baselines)
    else:
        baselines = np.tile(np.nanquantile(values, 0.03, axis=(0, 2)), (len(values), 1))
    strengths = np.zeros((*gases.shape, values.shape[1]))
    for kind in set(gases[:, 0]):
        runs = gases[:, 0] == kind
        for channel, is_crystal in enumerate(seen.is_crystal):
            risen = (values[runs, channel] - baselines[runs, channel, None]).ravel()
            if not (known := np.isfinite(risen)).any():
                continue
            risen = np.minimum(risen[known], np.quantile(risen[known], 0.995))
            # With an exponent of one half, (G / G0)² - 1 is linear in the gases.
            target = risen if is_crystal else np.expm1(2 * np.clip(risen, -5, 12))
            weights = np.ones_like(target) if is_crystal else 1 / (1 + np.maximum(target, 0)) ** 0.5
            design = lagged[runs].transpose(0, 2, 1).reshape(-1, gases.shape[1])[known]
            gains = nnls(design * weights[:, None], target * weights)[0]
            strengths[runs, :, channel] = gains if is_crystal else np.log1p(gains) / 2
    floors = np.maximum(0.1 * strengths.max(axis=(0, 1)), np.where(seen.is_crystal, 0.1, 1e-3))
    return np.median(baselines, axis=0)[None], np.log(np.maximum(strengths, floors))


def _lagged(values: np.ndarray, points: float) -> np.ndarray:
    keep = np.exp(-1 / points)
    return lfilter([1 - keep], [1, -keep], values, axis=2)
