"""Scaling the fitted scatter until the curves that it gives scatter as much as the recorded ones.

Parameters make up for each other along curved paths, which a normal distribution cannot follow. Left as they are,
its draws therefore scatter too much.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from enose.physics.scatter import LABEL, RUN
from enose.twin.calibration.observations import quiet_median
from enose.twin.calibration.population import Population

WINDOWS = 30
RUNS_DRAWN = 400
ROUNDS = 2
SCALES = (0.4, 1.25)
"""The least and the most that a level's standard deviations are multiplied by."""


def matched(
    population: Population, labels: np.ndarray, recorded: np.ndarray, curves_of: Callable[[np.ndarray], np.ndarray]
) -> Population:
    """`recorded` is (run, channel, point), and `curves_of` gives the same from changes of (run, parameter)."""
    rng, runs = np.random.default_rng(0), len(labels)
    groups = [name for name in population.levels if name not in (RUN, LABEL)]
    draws = []
    for _ in range(int(np.clip(RUNS_DRAWN // runs, 3, 12))):
        draws.append((population.draw(RUN, labels, rng), sum(population.draw(name, labels, rng) for name in groups)))

    def excess(scales: np.ndarray, within: np.ndarray) -> float:
        """The drawn curves' variance about the means of these sets of runs, over that of the recorded ones."""
        changes = [population.means[labels] + scales[0] * own + scales[1] * shared for own, shared in draws]
        drawn = quiet_median(np.array([_variances(curves_of(each), within) for each in changes]), 0)
        wanted = _variances(recorded, within)
        # By their sums, so that each channel counts alike and its quiet baseline does not count most.
        return float(quiet_median(np.nansum(drawn, axis=1) / np.maximum(np.nansum(wanted, axis=1), 1e-300), 0))

    scales, cells = np.ones(2), population.cells
    for _ in range(ROUNDS):
        scales[0] = np.clip(scales[0] / np.sqrt(excess(scales, cells)), *SCALES)
    if groups:
        without, whole = (excess(np.array([scales[0], scale]), labels) for scale in (0.0, 1.0))
        scales[1] = np.clip(np.sqrt(max(1 - without, 0.0) / max(whole - without, 1e-9)), *SCALES)
    levels = {name: factors.scaled(scales[int(name in groups)]) for name, factors in population.levels.items()}
    return replace(population, levels=levels) if np.isfinite(scales).all() else population


def _variances(curves: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """(channel, window), about each set's own mean."""
    edges = np.unique(np.linspace(0, curves.shape[2], WINDOWS, endpoint=False).astype(int))
    means = np.add.reduceat(curves, edges, axis=2) / np.diff(edges, append=curves.shape[2])
    is_known, members = np.isfinite(means), np.eye(sets.max() + 1)[sets]
    sums, counts = (np.tensordot(members.T, values, 1) for values in (np.where(is_known, means, 0.0), is_known * 1.0))
    left = np.where(is_known, means - (sums / np.maximum(counts, 1))[sets], 0.0)
    return (left**2).sum(axis=0) / np.maximum(is_known.sum(axis=0), 1)
