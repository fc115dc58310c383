"""Cluster a batch, then find which class each cluster is.

A cluster's centre is its class's last known mean, plus a drift that all classes share, plus a drift of that class
alone, plus scatter. Both drifts are integrated out, so an assignment is judged by how plausible a drift it needs,
and neither the size of a class nor its absence counts against it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import cdist

from enose.classifiers.compensation.gaussian import group_means

CLUSTERS = 60
FEWEST_CLUSTERS = 30
MOST_LINKED = 800
"""Runs that take part in the linkage; the rest join the nearest centre."""
NEIGHBOURS = 8
CONTACT_REWARD = 20.0
"""Log odds that two clusters in full contact are one class."""
HALF_WEIGHT_SIZE = 6.0
"""Runs at which a cluster counts half: beyond that, more runs of one session add little."""
TAIL = 3.0
"""Degrees of freedom of the clusters' Student distribution."""
BEAM = 40


@dataclass
class Clusters:
    index: np.ndarray
    """Each run's cluster."""
    known: np.ndarray
    """Each cluster's class where a labelled run gives it, otherwise -1."""
    contact: np.ndarray
    """(cluster, cluster), from 0 for apart towards 1 for many mutual neighbours."""


def cluster(points: np.ndarray, codes: np.ndarray) -> Clusters:
    """Many more clusters than classes, so that each is pure. `codes` is -1 for a run without a label."""
    linked = np.linspace(0, len(points) - 1, min(len(points), MOST_LINKED)).astype(int)
    index = np.arange(len(points))
    if len(points) > FEWEST_CLUSTERS:
        cut = fcluster(ward(points[linked]), min(CLUSTERS, max(len(points) // 3, FEWEST_CLUSTERS)), "maxclust") - 1
        index = cdist(points, group_means(points[linked], cut)).argmin(axis=1)
    for mixed in np.unique(index[codes >= 0]):
        members = np.flatnonzero(index == mixed)
        labelled = members[codes[members] >= 0]
        if np.ptp(codes[labelled]):
            index[members] = index.max() + 1 + codes[labelled][cdist(points[members], points[labelled]).argmin(axis=1)]
    index = np.unique(index, return_inverse=True)[1]
    known = np.full(index.max() + 1, -1)
    known[index[codes >= 0]] = codes[codes >= 0]
    nearest = cdist(points[linked], points[linked]).argsort(axis=1)[:, : min(NEIGHBOURS, len(linked) // 10) + 1]
    links = np.zeros((len(known), len(known)))
    np.add.at(links, (index[linked][:, None], index[linked][nearest]), 1)
    mutual = np.minimum(links, links.T)
    return Clusters(index, known, mutual / (mutual + 3))


@dataclass
class DriftPrior:
    """Variances along axes on which the scatter is white and the drifts are uncorrelated."""

    shared: np.ndarray
    """(axis,)."""
    own: np.ndarray
    """(class, axis)."""

    def posterior(self, counts: np.ndarray, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of each class's whole drift, from (..., class) counts and sums of offsets."""
        slack = 1 / (1 + counts[..., None] * self.own)
        variance = 1 / (1 / self.shared + (counts[..., None] * slack).sum(axis=-2, keepdims=True))
        shared = variance * (sums * slack).sum(axis=-2, keepdims=True)
        return slack * (shared + self.own * sums), slack * (self.own + slack * variance)


def assign(offsets: np.ndarray, clusters: Clusters, prior: DriftPrior) -> np.ndarray:
    """Each cluster's class in the likeliest assignment, from (cluster, class, axis) offsets.

    A beam search: moving one cluster at a time, as EM does, cannot leave a match that is wrong as a whole.
    """
    _, classes, axes = offsets.shape
    sizes = np.bincount(clusters.index)
    order = np.lexsort((-sizes, clusters.known < 0))
    counts, sums = np.zeros((1, classes)), np.zeros((1, classes, axes))
    scores, paths = np.zeros(1), np.zeros((1, 0, classes))
    for step, current in enumerate(order):
        drift, variance = prior.posterior(counts, sums)
        distance = ((offsets[current] - drift) ** 2 / (1 + variance)).sum(axis=2)
        weight = sizes[current] / (sizes[current] + HALF_WEIGHT_SIZE)
        gain = -weight / 2 * (np.log1p(variance).sum(axis=2) + (TAIL + axes) * np.log1p(distance / TAIL))
        gain += np.log1p(paths.sum(axis=1)) + CONTACT_REWARD * clusters.contact[current, order[:step]] @ paths
        if clusters.known[current] >= 0:
            gain[:, np.arange(classes) != clusters.known[current]] = -np.inf
        totals = (scores[:, None] + gain).ravel()
        best = np.argsort(-totals)[: min(BEAM, np.isfinite(totals).sum())]
        parent, chosen = np.divmod(best, classes)
        choice = np.eye(classes)[chosen]
        added = choice * (weight * np.minimum(1, (TAIL + axes) / (TAIL + distance[parent, chosen])))[:, None]
        counts, sums = counts[parent] + added, sums[parent] + added[..., None] * offsets[current]
        scores, paths = totals[best], np.concatenate([paths[parent], choice[:, None]], axis=1)
    return paths[0].argmax(axis=1)[np.argsort(order)]
