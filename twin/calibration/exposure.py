"""When the sensors were exposed, and whether the stimulus was a step, as far as the curves alone show it."""

import warnings

import numpy as np
from scipy.ndimage import median_filter

POINTS = 400
CLEAR = 6.0
"""A channel responds if it moves by this many times its noise."""
FIRST_MOVE = 0.15
"""Of the largest move. An earlier crossing would be lost in noise or drift."""
FALL = 0.1
"""Of the largest move: what counts as coming back."""
MOST_CHANNELS = 0.8
"""When the valve closes, this share of the responding channels come back."""
JITTER = 2.0
"""Seconds. Runs whose onsets scatter by more get a timing each."""


def find_exposure(signal: np.ndarray, rate: float) -> np.ndarray | None:
    """(run, 2): when the valve opens and closes, for (run, channel, sample). None if nothing responds.

    It closes at infinity if the sensors do not come back.
    """
    width = max(signal.shape[2] // POINTS, 1)
    step, moves = width / rate, _moves(_block_means(signal, width))
    if not moves.size:
        return None
    sizes = np.sqrt((moves**2).mean(axis=1))
    crossings = (sizes > FIRST_MOVE * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    shifts = crossings - int(np.median(crossings))
    if 1.48 * np.median(np.abs(shifts)) * step < max(JITTER, 2 * step):
        shifts[:] = 0
    places = np.clip(np.arange(moves.shape[2]) + shifts[:, None, None], 0, moves.shape[2] - 1)
    usual = _usual_curves(np.take_along_axis(moves, places, axis=2))
    opens, lead = _opening(np.sqrt((usual**2).mean(axis=0)))
    windows = (np.array([opens, _closing(usual) - lead]) + shifts[:, None]) * step
    return np.round(np.maximum(windows, [0.0, step]), 6)


def overshoots(levels: np.ndarray, times: np.ndarray, windows: np.ndarray) -> bool:
    """Whether a channel of (run, channel, point) falls back while the valve is still open."""
    spacing = times[1] - times[0]
    firsts = np.searchsorted(times, windows[:, 0])
    # The stated end may be a little late.
    count = int(0.9 * np.median(np.minimum(windows[:, 1], times[-1]) - windows[:, 0]) / spacing)
    places = np.clip(firsts[:, None, None] - 1 + np.arange(count + 1), 0, len(times) - 1)
    moves = _moves(np.take_along_axis(levels, places, axis=2), start=1)
    if count < 8 or not moves.size:
        return False
    usual = _usual_curves(moves)
    falls = (np.maximum.accumulate(usual, axis=1) - usual).max(axis=1)
    return bool((falls > np.maximum(FALL * usual.max(axis=1), CLEAR * _noise(usual))).any())


def _block_means(signal: np.ndarray, width: int) -> np.ndarray:
    blocks = signal[..., : signal.shape[2] // width * width].reshape(*signal.shape[:2], -1, width)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        means = np.nanmean(blocks, axis=3, dtype=float)
        # A resistance that has fallen a hundredfold would hide its recovery.
        is_positive = np.nanmin(means, axis=(0, 2), keepdims=True) > 0
        return np.asarray(np.where(is_positive, np.log(means), means))


def _moves(curves: np.ndarray, start: int = 2) -> np.ndarray:
    """From the mean of the first `start` points, over the channel's usual largest move. Only channels that respond."""
    places = np.arange(curves.shape[2])
    filled = np.zeros(curves.shape)
    for run, channel in np.argwhere(np.isfinite(curves).any(axis=2)):
        is_known = np.isfinite(curves[run, channel])
        filled[run, channel] = np.interp(places, places[is_known], curves[run, channel, is_known])
    calm = median_filter(filled, (1, 1, 3), mode="nearest")
    moves = calm - calm[..., :start].mean(axis=2, keepdims=True)
    largest = np.quantile(np.abs(moves).max(axis=2), 0.75, axis=0)
    responds = largest > CLEAR * np.median(_noise(filled), axis=0)
    return moves[:, responds] / largest[responds, None]


def _noise(curves: np.ndarray) -> np.ndarray:
    """From second differences, without the largest, which are the curve's own bends."""
    bends = np.sort(np.diff(curves, 2) ** 2)
    return np.sqrt(bends[..., : max(int(0.9 * bends.shape[-1]), 1)].mean(axis=-1) / 4) + 1e-12


def _usual_curves(moves: np.ndarray) -> np.ndarray:
    """(channel, point): the median over the runs, each turned so that its first clear move is upward."""
    is_clear = np.abs(moves) > 0.4 * np.abs(moves).max(axis=2, keepdims=True)
    first = np.take_along_axis(moves, is_clear.argmax(axis=2)[..., None], axis=2)
    return np.median(moves * np.sign(first), axis=0)


def _opening(size: np.ndarray) -> tuple[float, float]:
    """A point a little before the move begins, and how far before. The fit's delay takes up the rest."""
    crossing = max(int((size > FIRST_MOVE * size.max()).argmax()), 1)
    slope = max(size[crossing] - size[crossing - 1], 1e-9)
    foot = crossing - size[crossing] / slope
    lead = max(1.0, (crossing - foot) / 2)
    return max(np.floor(foot - lead), 0.0), lead


def _closing(usual: np.ndarray) -> float:
    """The last sharp turn after which nearly all channels come back."""
    reach, count = max(usual.shape[1] // 30, 2), usual.shape[1]
    padded = np.pad(usual, ((0, 0), (reach, reach)), mode="edge")
    fall_before, fall_after = padded[:, :count] - usual, usual - padded[:, 2 * reach :]
    turns = (fall_after - np.maximum(fall_before, 0)).mean(axis=0)
    comes_back = usual - usual[:, -1:] > FALL * np.maximum(usual, FIRST_MOVE * usual.max(axis=1, keepdims=True))
    turns[comes_back.mean(axis=0) < MOST_CHANNELS] = 0.0
    if turns.max() <= 0:
        return np.inf
    is_highest_nearby = turns >= np.lib.stride_tricks.sliding_window_view(np.pad(turns, reach), 2 * reach + 1).max(
        axis=1
    )
    return float(np.flatnonzero(is_highest_nearby & (turns > 0.3 * turns.max()))[-1])
