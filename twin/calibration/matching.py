"""Adjusting the fitted distribution until its curves scatter, and separate, as the recorded ones do.

Parameters make up for each other along curved paths, which a normal distribution cannot follow, so its draws scatter
too much. And labels differ in few of the many parameters, so a rule that weighs them all alike shrinks too much.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from enose.physics.scatter import RUN
from enose.twin.calibration.factors import whitened_by
from enose.twin.calibration.observations import quiet_median
from enose.twin.calibration.population import Population, dummies, joint

Curves = Callable[[np.ndarray], np.ndarray]
"""From changes of (run, parameter) to levels of (run, channel, point)."""
RUNS_DRAWN = 400
SCALES = (0.4, 1.25)
"""The least and the most that a level's standard deviations are multiplied by."""
CAUTIONS = np.array([1 / 16, 1 / 4, 1 / 2, 1, 2])
"""Factors on the shrinking that are tried."""
HARDLY_SHRUNK = 0.95
FOLDS = 5


def matched(population: Population, labels: np.ndarray, recorded: np.ndarray, curves_of: Curves) -> Population:
    population = _with_matched_scatter(population, labels, recorded, curves_of)
    if population.means.shrunk().kept > HARDLY_SHRUNK:
        return population
    return _with_matched_separation(population, labels, recorded, curves_of)


def _draws(population: Population, labels: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The runs' own scatter and their groups', in several campaigns."""
    rng, draws = np.random.default_rng(0), []
    for _ in range(int(np.clip(RUNS_DRAWN // len(labels), 3, 12))):
        own = population.draw(RUN, labels, rng)
        draws.append((own, sum((population.draw(name, labels, rng) for name in population.units), 0 * own)))
    return draws


def _with_matched_scatter(
    population: Population, labels: np.ndarray, recorded: np.ndarray, curves_of: Curves
) -> Population:
    draws, means = _draws(population, labels), population.means.shrunk().means[labels]

    def excess(of_runs: float, of_groups: float, sets: np.ndarray) -> float:
        """The drawn curves' variance about the means of these sets of runs, over that of the recorded ones."""
        drawn = [_variances(curves_of(means + of_runs * own + of_groups * shared), sets) for own, shared in draws]
        ratios = quiet_median(np.array(drawn), 0) / np.maximum(_variances(recorded, sets), 1e-300)
        return max(float(quiet_median(ratios, 0)), 1e-9)

    of_runs = of_groups = 1.0
    for _ in range(2):
        of_runs = float(np.clip(of_runs / np.sqrt(excess(of_runs, 1.0, population.cells)), *SCALES))
    if population.units:
        without, whole = excess(of_runs, 0.0, labels), excess(of_runs, 1.0, labels)
        of_groups = float(np.clip(np.sqrt(max(1 - without, 0.0) / max(whole - without, 1e-9)), *SCALES))
    levels = {name: x.scaled(of_runs if name == RUN else of_groups) for name, x in population.levels.items()}
    return replace(
        population, levels=levels, means=replace(population.means, noise=of_runs**2 * population.means.noise)
    )


def _with_matched_separation(
    population: Population, labels: np.ndarray, recorded: np.ndarray, curves_of: Curves
) -> Population:
    draws, rng = _draws(population, labels), np.random.default_rng(1)
    root = np.linalg.cholesky(population.means.noise)
    doubts = [rng.standard_normal(population.means.raw.shape) @ root.T for _ in draws]
    # Runs of one bottle must not vouch for each other.
    together = population.cells if population.cells.max() > labels.max() else np.arange(len(labels))
    tried = [replace(population.means, caution=factor * population.means.caution) for factor in CAUTIONS]
    separations = []
    for shrunk in (means.shrunk() for means in tried):
        truths = [(shrunk.means + np.sqrt(shrunk.doubt) * doubt)[labels] for doubt in doubts]
        campaigns = (curves_of(truth + own + shared) for truth, (own, shared) in zip(truths, draws, strict=True))
        separations.append(np.mean([_separation(curves, labels, together) for curves in campaigns]))
    falling = np.minimum.accumulate(separations)
    factor = np.exp(np.interp(-_separation(recorded, labels, together), -falling, np.log(CAUTIONS)))
    return replace(population, means=replace(population.means, caution=float(factor) * population.means.caution))


def _separation(curves: np.ndarray, labels: np.ndarray, together: np.ndarray) -> float:
    """How much nearer runs lie to their own label's mean than to the next, from -1 to 1, by a cross-validated LDA."""
    means = _window_means(curves, 8)
    features = np.nan_to_num(means - quiet_median(means, 0)).reshape(len(curves), -1)
    features = np.arcsinh(features / np.maximum(np.abs(features).mean(axis=0), 1e-300))
    folds = joint([labels, together]) % FOLDS  # each label's sets of runs are dealt out in turn
    margins = []
    for fold in range(FOLDS):
        is_tested = folds == fold
        known = np.unique(labels[~is_tested])
        is_scored = is_tested & np.isin(labels, known)
        if len(known) < 2 or not is_scored.any():
            continue
        centres = np.array([features[~is_tested & (labels == label)].mean(axis=0) for label in known])
        left = features[~is_tested] - centres[np.searchsorted(known, labels[~is_tested])]
        covariance = left.T @ left / len(left)
        covariance += (0.3 * np.trace(covariance) / len(covariance) + 1e-9) * np.eye(len(covariance))
        distances = cdist(whitened_by(covariance, features[is_scored]), whitened_by(covariance, centres))
        is_own = labels[is_scored, None] == known
        own, other = distances[is_own], np.where(is_own, np.inf, distances).min(axis=1)
        margins += list((other - own) / (other + own + 1e-300))
    return float(np.mean(margins)) if margins else 0.0


def _variances(curves: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """(channel): about each set's own mean, summed over the run so that its quiet baseline counts least."""
    means = _window_means(curves, 30)
    is_known, members = np.isfinite(means), dummies(sets)
    sums, counts = (np.tensordot(members.T, values, 1) for values in (np.where(is_known, means, 0.0), is_known * 1.0))
    left = np.where(is_known, means - (sums / np.maximum(counts, 1))[sets], 0.0)
    return ((left**2).sum(axis=0) / np.maximum(is_known.sum(axis=0), 1)).sum(axis=1)


def _window_means(curves: np.ndarray, count: int) -> np.ndarray:
    edges = np.unique(np.linspace(0, curves.shape[2], count, endpoint=False).astype(int))
    return np.add.reduceat(curves, edges, axis=2) / np.diff(edges, append=curves.shape[2])
