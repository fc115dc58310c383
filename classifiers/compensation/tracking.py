"""How a batch moves the classes.

The constants here and in the modules beside it are fitted, to UCI drift batches 1 to 5 and to synthetic drift.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh

from enose.classifiers.compensation.classes import Classes
from enose.classifiers.compensation.gaussian import group_means, robust_scatter, whitener
from enose.classifiers.compensation.matching import DriftPrior, assign, cluster

CLUSTER_RIDGE = 0.05
DRIFT_RIDGE = 0.01
SELECTIVITY = 0.03
"""Drift along the differences between classes, as a share of their variance."""
OWN, SHARED = 0.2, 3.0
"""Each class's own drift and the shared drift, in units of the variation within a class."""
GAIN = 0.02
"""The further variance of each sensor's log gain."""
QUIET = 1.25
"""A batch no farther from the classes than this many times held-out training runs has hardly drifted."""
MEMORY = 60
"""Runs at which a batch counts as much as what was known before."""


def follow(before: Classes, rows: np.ndarray, codes: np.ndarray, width: int) -> Classes:
    """The classes after a batch with `width` features a channel. `codes` is -1 for a run without a label."""
    order = np.lexsort((codes, rows.sum(axis=1)))  # so that the order given cannot matter
    rows, codes = rows[order], codes[order]
    live = np.repeat(working_channels(before, rows, width), width)
    before = replace(before, live=live)
    axes, prior = _expected_drift(before, width)
    points, means = rows[:, live] @ axes, before.means[:, live] @ axes
    scores = before.scores(rows)
    guess = np.where(codes < 0, scores.argmax(axis=1), codes)
    contradicted = (scores.max(axis=1) - scores[np.arange(len(rows)), guess] > 10).sum() > 0.05 * (codes >= 0).sum()
    if quiet := not contradicted and _is_quiet(before, rows, guess):
        # Classes that overlap form no clusters of their own, so a search could only do harm.
        prior = DriftPrior(np.full_like(prior.shared, 1 / MEMORY), np.full_like(prior.own, OWN / MEMORY))
    else:
        clusters = cluster(rows[:, live] @ whitener(before.covariance(CLUSTER_RIDGE) + before.dose), codes)
        guess = assign(group_means(points, clusters.index)[:, None] - means, clusters, prior)[clusters.index]

    back, trust = np.linalg.inv(axes), len(rows) / (len(rows) + MEMORY) / 2
    for _ in range(1 if quiet else 6):
        members = guess == np.arange(len(means))[:, None]
        counts = members.sum(axis=1)
        moved = before.means.copy()
        moved[:, live] += prior.posterior(counts, members @ points - counts[:, None] * means)[0] @ back
        scatter = robust_scatter((rows - moved[guess]) * live, before.variance)
        scatter += before.scatter * np.outer(~live, ~live)
        after = replace(
            before,
            means=moved,
            scatter=before.scatter + trust * (scatter - before.scatter),
            shares=before.shares + trust * (counts / len(rows) - before.shares),
            vagueness=np.ones(len(means)),
        )
        guess, previous = np.where(codes < 0, after.scores(rows).argmax(axis=1), codes), guess
        if (guess == previous).all():
            break
    return after


def working_channels(classes: Classes, rows: np.ndarray, width: int) -> np.ndarray:
    """False for channels that the others no longer predict, whatever the gas: a third of them at most."""
    channels = rows.shape[1] // width
    sample = rows[:: len(rows) // 200 + 1] - classes.means.mean(axis=0)
    allowed = classes.scatter + classes.between() + np.diag(0.02 + classes.ridge * classes.variance)
    allowed += 1 + np.kron(np.eye(channels), np.full((width, width), 0.1))
    precision, working = np.linalg.inv(allowed), np.ones(channels, bool)
    for _ in range(channels // 3):
        blocks = np.einsum("cfcg->cfg", precision.reshape(channels, width, channels, width))[working]
        pull = (sample @ precision).reshape(len(sample), channels, width)[:, working]
        surprise = np.median(np.einsum("rcf,cfg,rcg->rc", pull, np.linalg.inv(blocks), pull), axis=0)
        if surprise.max() < 3 * max(np.median(surprise), width, 4):
            break
        worst = np.flatnonzero(working)[surprise.argmax()]
        working[worst], part = False, slice(worst * width, (worst + 1) * width)
        precision = precision - precision[:, part] @ np.linalg.solve(precision[part, part], precision[part])
    return working


def _expected_drift(classes: Classes, width: int) -> tuple[np.ndarray, DriftPrior]:
    """The prior and its axes. Sensors drift mostly in the directions in which their runs already vary."""
    live = classes.live
    variation = classes.scatter + np.diag(DRIFT_RIDGE * classes.variance) + SELECTIVITY * classes.between()
    spread, axes = eigh(variation[np.ix_(live, live)], classes.covariance() + classes.dose)
    spread = np.maximum(spread, 1e-12)
    gain = (axes.reshape(-1, width, len(axes)).sum(axis=1) ** 2).sum(axis=0) + 0.1 * (axes**2).sum(axis=0)
    return axes, DriftPrior(SHARED * spread + GAIN * gain, OWN * spread * classes.vagueness[:, None])


def _is_quiet(classes: Classes, rows: np.ndarray, guess: np.ndarray) -> bool:
    """Whether the runs of every class lie where they are expected, allowing for chance in a small class."""
    offsets = (rows - classes.means[guess])[:, classes.live] @ whitener(classes.covariance())
    distance = (offsets**2).sum(axis=1)
    parts = [distance, *(distance[guess == code] for code in np.flatnonzero(np.bincount(guess) >= 10))]
    usual = classes.usual_distance
    return all(np.median(part) < QUIET * usual + 8 * np.sqrt(usual / len(part)) for part in parts)
