"""Starting values from linear regression, so that the user needs none."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls
from scipy.signal import lfilter

from enose.physics.air import Air
from enose.physics.compounds import Compound
from enose.physics.transducer import Transducer
from enose.twin.arrays import WATER
from enose.twin.calibration.observations import Observations, quiet_median
from enose.twin.calibration.transport import Slots
from enose.twin.calibration.weights import correlation_lengths
from enose.twin.rig import Rig

USUAL_LAG = 8.0
"""Seconds that a sensor is taken to trail the gas."""
CLEAR_SHARE = 0.3
CLEAR_ERRORS = 3.0
"""A gas lowers a level if that explains `CLEAR_SHARE` of the level's spread, or stands this many errors from zero."""


class Guess(NamedTuple):
    baselines: np.ndarray
    """(run, channel): the levels at the start of each run."""
    strengths: np.ndarray
    """(run, channel, slot): the size of each steady response."""
    signs: np.ndarray
    """(run, channel, slot)."""


class _Slopes(NamedTuple):
    values: np.ndarray
    is_negative: np.ndarray
    """Clearly so."""


def first_delay(seen: Observations, fractions: np.ndarray) -> float:
    """The shift of the stimulus that best explains when the channels move."""
    step, points = seen.times[1] - seen.times[0], fractions.shape[2]
    roots = np.sqrt(np.maximum(fractions, 0) / np.maximum(fractions.max(axis=(0, 2), keepdims=True), 1e-30))
    roots = roots[:, roots.any(axis=(0, 2))]
    lagged = _lagged(roots**2, USUAL_LAG / step)
    signs = [_signs(sensor, seen.values[:, channel], lagged) for channel, sensor in enumerate(seen.sensors)]
    moves = np.nan_to_num(np.diff(seen.values, axis=2)).transpose(0, 2, 1).reshape(-1, len(signs))
    bounds = np.quantile(np.abs(moves), 0.998, axis=0)
    moves = np.clip(moves, -bounds, bounds)
    moves /= np.maximum(np.linalg.norm(moves, axis=0), 1e-30)
    pushes = np.diff(np.concatenate([roots, _lagged(roots, 2 * USUAL_LAG / step)], axis=1), axis=2)

    def explained(shift: int) -> float:
        """Only moves with the gas count: pulses shifted by half their period would explain as much, upside down."""
        shifted = np.pad(pushes, ((0, 0), (0, 0), (shift, 0)))[..., : points - 1].transpose(0, 2, 1)
        basis, design = np.linalg.qr(shifted.reshape(len(moves), -1))
        channels = zip(moves.T @ basis, signs, strict=True)
        return float(sum(move @ move - nnls(design * np.tile(sign, 2), move)[1] ** 2 for move, sign in channels))

    longest = min(points / 4, 600 / step, 0.75 * _repeats_after(roots))
    shifts = np.unique(np.geomspace(1, max(longest, 2), 24).astype(int)) - 1
    return float(max(max(shifts, key=explained) * step, 0.5))


def _repeats_after(stimulus: np.ndarray) -> float:
    """The points after which it resembles itself again. A longer delay could not be told from a shorter one."""
    spectrum = np.fft.rfft(stimulus - stimulus.mean(axis=2, keepdims=True), 2 * stimulus.shape[2])
    likeness = np.fft.irfft((np.abs(spectrum) ** 2).sum(axis=(0, 1)))[: stimulus.shape[2]]
    again = np.flatnonzero((likeness > 0.5 * likeness[0]) & (np.minimum.accumulate(likeness) < 0.3 * likeness[0]))
    return again[0] if len(again) else np.inf


def first_guess(
    seen: Observations, shares: np.ndarray, air: Air, slots: Slots, before: np.ndarray, is_early: np.ndarray, rig: Rig
) -> Guess:
    """`shares` is each slot's concentration over its highest. `before` marks the points that show a run's baseline.

    `is_early` marks those of (run, point) that show which way a gas moves a sensor, before any falls back.
    """
    gases = _lagged(np.maximum(shares[:, slots.is_supplied], 0), USUAL_LAG / (seen.times[1] - seen.times[0]))
    climate = np.concatenate(np.broadcast_arrays(air.humidity, air.temperature, gases[:, :1])[:2], axis=1)
    climate = climate / np.maximum(np.ptp(climate, axis=(0, 2), keepdims=True), 1e-9)
    # Water that comes with a sample moves with its other gases, and regression could not tell them apart.
    changes = (climate - climate[..., :1]) * (not shares[:, WATER].any())
    shape, odours = (*seen.values.shape[:2], len(slots.names)), slots.numbers(slots.first)
    baselines, strengths, signs = np.empty(shape[:2]), np.zeros(shape), np.ones(shape)
    for channel, sensor in enumerate(seen.sensors):
        levels = np.where(is_early, seen.values[:, channel], np.nan)
        of_climate = _slopes(levels, np.concatenate([np.sqrt(gases), changes], axis=1)).values[-2:]
        levels = levels - of_climate @ changes
        for odour in range(odours.max() + 1):
            runs = np.flatnonzero(odours == odour)
            own = runs[:, None], channel, np.flatnonzero(slots.is_supplied)
            compounds = [rig.compound(gas) for gas in slots.gases[runs[0], slots.is_supplied]]
            usual = _usual_signs(sensor, levels[runs], gases[runs], compounds)
            signs[own] = sign = _signs(sensor, levels[runs], gases[runs], usual)
            baselines[runs, channel] = starts = _baselines(levels[runs], before[runs], sign)
            strengths[own] = _sizes(levels[runs] - starts[:, None], gases[runs], sign, sensor.is_logarithmic)
        if not slots.is_supplied[WATER]:
            between_runs = _slopes(baselines[None, :, channel], climate[None, :, :, 0].swapaxes(1, 2)).values
            strengths[:, channel, WATER] = max(abs(of_climate[0]), abs(between_runs[0]))
    floors = np.maximum(0.1 * strengths[..., slots.is_supplied].max(axis=(0, 2)), 0.01 * seen.spreads)
    baselines = np.where(np.isnan(baselines), quiet_median(baselines, 0), baselines)
    return Guess(baselines, np.maximum(strengths, floors[:, None]), signs)


def _slopes(levels: np.ndarray, causes: np.ndarray) -> _Slopes:
    """Of levels of (run, time) on causes of (run, cause, time), with each run's own intercept."""
    known = np.isfinite(levels)
    if not known.any():
        return _Slopes(np.zeros(causes.shape[1]), np.zeros(causes.shape[1], bool))
    levels = np.clip(np.nan_to_num(levels), *np.quantile(levels[known], [0.005, 0.995]))
    table = np.concatenate([causes, levels[:, None]], axis=1) * known[:, None]
    table -= known[:, None] * table.sum(axis=2, keepdims=True) / np.maximum(known.sum(axis=1), 1)[:, None, None]
    products = (table @ table.swapaxes(1, 2)).sum(axis=0)
    inverse = np.linalg.pinv(products[:-1, :-1] + 1e-12 * np.eye(causes.shape[1]), rcond=1e-6)
    slopes = inverse @ products[:-1, -1]
    left = table[:, -1] - slopes @ table[:, :-1]
    errors = np.sqrt(inverse.diagonal() * np.mean(left[known] ** 2) * correlation_lengths(left[:, None]))
    explained = slopes * np.sqrt(products.diagonal()[:-1])
    is_large = explained < -CLEAR_SHARE * np.sqrt(products[-1, -1])
    return _Slopes(slopes, is_large | (slopes < -CLEAR_ERRORS * errors))


def _signs(sensor: Transducer, levels: np.ndarray, gases: np.ndarray, usual: np.ndarray | float = 1.0) -> np.ndarray:
    """Each gas's `usual` sign, unless it clearly moves the level the other way and the sensor's kind allows that."""
    slopes = _slopes(levels, np.sqrt(gases) * np.reshape(usual, (-1, 1)))
    return np.where(slopes.is_negative & sensor.may_lower, -usual, usual)


def _usual_signs(sensor: Transducer, levels: np.ndarray, gases: np.ndarray, compounds: list[Compound]) -> np.ndarray:
    """A gas that should lower the level may stand for others that come with it, as NO2 does for traffic."""
    signs = np.array([sensor.usual_sign(compound) for compound in compounds])
    for gas in np.flatnonzero(signs < 0):
        signs[gas] = _signs(sensor, levels, gases[:, [gas]], -1.0).item()
    return signs


def _baselines(levels: np.ndarray, before: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """From before each run's exposure, or else from the end of the range that the gases lead away from."""
    quantile = 0.03 if (signs > 0).all() else 0.97 if (signs < 0).all() else 0.5
    overall = np.nanquantile(levels, quantile) if np.isfinite(levels).any() else np.nan
    early = quiet_median(np.where(before, levels, np.nan), 1)
    return np.where(np.isnan(early), overall, early)


def _sizes(moves: np.ndarray, gases: np.ndarray, signs: np.ndarray, is_logarithmic: bool) -> np.ndarray:
    """Each gas's steady response at its highest, from `moves` of (run, time) away from the baseline."""
    if not (known := np.isfinite(moves)).any():
        return np.zeros(len(signs))
    moves, design = np.clip(moves[known], *np.quantile(moves[known], [0.005, 0.995])), gases.transpose(0, 2, 1)[known]
    if not is_logarithmic:
        return nnls(design * signs, moves)[0]
    if len(set(signs)) > 1:  # the baseline lies somewhere within the range, so it is fitted too
        roots = np.sqrt(design)
        return nnls((roots - roots.mean(axis=0)) * signs, moves - moves.mean())[0]
    # With an exponent of one half, the square of a response over its baseline is linear in the gases.
    target = np.expm1(2 * np.clip(moves * signs[0], -5, 12))
    weights = 1 / (1 + np.maximum(target, 0)) ** 0.5
    return np.log1p(nnls(design * weights[:, None], target * weights)[0]) / 2


def _lagged(values: np.ndarray, points: float) -> np.ndarray:
    keep = np.exp(-1 / points)
    return lfilter([1 - keep], [1, -keep], values, axis=2)
