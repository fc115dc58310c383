"""Runs that are one measurement stored twice: exactly, rounded, rescaled, cut, or with a little noise added."""

from hashlib import blake2b

import numpy as np
from scipy.spatial import KDTree

from enose.classifiers.learning.folds import joined

MOST_COPIES = 32
"""Of one run, not counting exact ones."""
PEERS, FEWEST_PEERS = 24, 4
"""Runs of the same label, which show how alike independent runs are."""
SKETCH, FINGERPRINT = 12, 768
"""The numbers that stand for a run's values, and for its noise."""
NEAR_IN_TABLES, NEAR_IN_CURVES = 0.15, 0.05
"""Shares of the usual distance within a label. Curves also have their noise to go by."""
REACH = 2000
"""The runs, next in order of label and level, with whose noise a run's is compared. This keeps the work linear."""
ROUNDING = 1e-5
"""A share of the usual distance from the median run."""
LEAST_SHARED = 0.25
"""Of a run's readings. A peer that has fewer at the same instants, as when it sleeps at other times, shows nothing."""


def find_copies(signal: np.ndarray, codes: np.ndarray, is_table: bool) -> np.ndarray:
    """A code for each run of the (run, channel, time) values, equal for copies whatever their labels.

    `codes` says which runs are meant to be alike, such as those of one label.
    """
    hashes = np.array([blake2b(run.tobytes(), digest_size=8).hexdigest() for run in signal])
    _, first, exact = np.unique(hashes, return_index=True, return_inverse=True)
    if len(first) < 3:
        return exact
    rng = np.random.default_rng(0)
    peers = _peers(codes[first], rng)
    sketch, usual = _sketch(signal, first, peers, rng)
    pairs = _close_pairs(sketch, codes[first], usual, NEAR_IN_TABLES if is_table else NEAR_IN_CURVES)
    if not is_table:
        order = np.lexsort((sketch[:, :1].sum(axis=1), codes[first]))
        for origins in (0 * first, _landmarks(signal, first)):
            pairs = np.hstack([pairs, _same_noise(*_fingerprints(signal, first, origins), peers, order)])
    return joined(len(first), *pairs)[exact]


def _peers(codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(run, peer): other runs of its label, or of any label if its own has too few to outnumber its copies."""
    order = np.argsort(codes, kind="stable")
    counts = np.bincount(codes)
    is_small = counts[codes] < FEWEST_PEERS
    size = np.where(is_small, len(codes), counts[codes])[:, None]
    begin = np.where(is_small, 0, (counts.cumsum() - counts)[codes])[:, None]
    steps = 1 + ((np.arange(PEERS) + rng.random((len(codes), 1))) / PEERS * (size - 1)).astype(int)
    return order[begin + (np.argsort(order)[:, None] - begin + steps) % size]


def _usual_length(signal: np.ndarray) -> int:
    some_runs = signal[:: 1 + len(signal) // 20]
    return int(np.median([np.isfinite(run).any(axis=0).nonzero()[0].max(initial=0) + 1 for run in some_runs]))


def _instants(length: int, channels: int) -> np.ndarray:
    return np.linspace(0, length - 1, min(length, max(FINGERPRINT // channels, 8))).astype(int)


def _centred(values: np.ndarray) -> np.ndarray:
    """Less the median run, with gaps as zero."""
    some_runs = np.ma.masked_invalid(values[:: 1 + len(values) // 256])
    centred = values - np.ma.median(some_runs, axis=0).filled(0)
    return np.where(np.isfinite(centred), centred, 0)


def _shared(is_known: np.ndarray, peers: np.ndarray) -> np.ndarray:
    """(peer, run): the share of a run's readings that its peer has too, or NaN if that is too small."""
    if is_known.all():
        return np.ones(peers.T.shape)
    counts = np.array([(is_known & is_known[column]).sum(axis=1) for column in peers.T])
    shares = counts / np.maximum(is_known.sum(axis=1), 1)
    return np.where(shares >= LEAST_SHARED, shares, np.nan)


def _over_peers(values: np.ndarray, otherwise: float) -> np.ndarray:
    """For each run, the median of its (peer, run) values that are not NaN."""
    return np.ma.median(np.ma.masked_invalid(values), axis=0).filled(otherwise)


def _sketch(
    signal: np.ndarray, runs: np.ndarray, peers: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The runs as points, and how far each would usually be from a peer that had the same gaps.

    A random projection keeps distances roughly, and lets a tree find the near ones.
    """
    at = _instants(_usual_length(signal), signal.shape[1])
    readings = signal[:, :, at][runs].astype(float).reshape(len(runs), -1)
    values = _centred(readings)
    spread = np.abs(values).mean(axis=0)
    values, is_known = values[:, spread > 0] / spread[spread > 0], np.isfinite(readings[:, spread > 0])
    count = values.shape[1]
    projection = np.eye(count) if count <= SKETCH else rng.standard_normal((count, SKETCH))
    points = values @ projection
    if is_known.all():
        apart = [points - points[column] for column in peers.T]
    else:
        apart = [((values - values[column]) * (is_known & is_known[column])) @ projection for column in peers.T]
    return points, _over_peers(np.linalg.norm(apart, axis=2) / np.sqrt(_shared(is_known, peers)), 0.0)


def _close_pairs(points: np.ndarray, codes: np.ndarray, usual: np.ndarray, near: float) -> np.ndarray:
    """(2, pair): runs far nearer to each other than runs of one label are, and set off by a gap from all others."""
    if not points.size:
        return np.empty((2, 0), int)
    limit = np.maximum(near * usual, ROUNDING * np.median(np.linalg.norm(points, axis=1)))
    gap = max(10 ** (3 / points.shape[1]), 4)  # among few features, chance alone leaves wide gaps

    tree = KDTree(points)
    ranks = np.arange(2, min(MOST_COPIES + 2, len(points)) + 1)
    # A sloppy search is quick, and cannot miss a run that is four times nearer than the rest. A careful one confirms.
    runs = np.flatnonzero(tree.query(points, [2], eps=2.9)[0][:, 0] <= 1.5 * limit)
    for slack in (2.9, 0.3):
        distances, others = tree.query(points[runs], ranks, eps=slack)
        is_edge = (distances[:, 1:] > gap * distances[:, :-1]) & (distances[:, :-1] <= limit[runs, None])
        # A crowd of several labels is a day or a board that stands apart, not one measurement.
        is_one_label = np.logical_and.accumulate(codes[others[:, :-1]] == codes[runs, None], axis=1)
        is_edge &= is_one_label | (ranks[:-1] <= FEWEST_PEERS)
        has_edge = is_edge.any(axis=1)
        runs, others, is_edge = runs[has_edge], others[has_edge], is_edge[has_edge]
    is_inside = np.logical_or.accumulate(is_edge[:, ::-1], axis=1)[:, ::-1]
    row, rank = np.nonzero(is_inside)
    return np.array([runs[row], others[row, rank]])


def _landmarks(signal: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Each run's sharpest kink, which lines up copies that were cut at different samples."""
    kinks = (np.abs(np.diff(signal[run, :3], 2)).sum(axis=0) for run in runs)
    return np.array([np.fmax(kink, 0).argmax() for kink in kinks])


def _fingerprints(signal: np.ndarray, runs: np.ndarray, origins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors of the signs of second differences, and which of those are known.

    They are mostly noise, and ignore gain and offset.
    """
    length = max(_usual_length(signal) - 2, 1)
    at = (origins[:, None] + _instants(length, signal.shape[1])) % length
    before, middle, after = (signal[runs[:, None], :, at + step].astype(float) for step in range(3))
    kinks = before - 2 * middle + after
    kinks, is_known = _centred(kinks), np.isfinite(kinks).reshape(len(runs), -1)
    # Soft signs, or a trace of noise on whole counts would turn every zero into plus or minus one.
    soft = np.maximum(0.3 * kinks.std(axis=1, keepdims=True), 1e-300)
    signs = np.clip(kinks / soft, -1, 1).reshape(len(runs), -1).astype(np.float32)
    return signs / np.maximum(np.linalg.norm(signs, axis=1, keepdims=True), 1), is_known


def _same_noise(prints: np.ndarray, is_known: np.ndarray, peers: np.ndarray, order: np.ndarray) -> np.ndarray:
    """(2, pair): runs whose noise agrees far better than that of other runs of their label.

    Where curves are too clean for the signs to be noise, all runs of a label agree, and no pair stands out.
    """
    alike = np.abs([np.einsum("ij,ij->i", prints, prints[column]) for column in peers.T])
    usual = _over_peers(alike / _shared(is_known, peers), 1.0)
    by_chance = np.maximum(np.abs(prints).sum(axis=1), 1) ** -1
    limit = np.maximum(6 * np.maximum(usual, by_chance), 0.4)
    runs = order[limit[order] < 1]
    prints, limit = prints[runs], limit[runs]
    pairs = [np.empty((2, 0), int)]
    for begin in range(0, len(runs), REACH // 4):
        rows, columns = slice(begin, begin + REACH // 4), slice(begin, begin + REACH)
        agreement = prints[rows] @ prints[columns].T
        row, column = np.nonzero(agreement > limit[columns])
        is_mutual = agreement[row, column] > limit[begin + row]
        pairs.append(runs[begin + np.array([row, column])[:, is_mutual]])
    return np.hstack(pairs)
