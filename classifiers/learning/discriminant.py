"""Shrinkage discriminants whose leave-one-out scores come in closed form, so that validation costs no refit."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

SHRINKAGES = (10.0, 1.0, 0.1, 0.003)
"""Ridges on the within-class scatter, as multiples of its mean eigenvalue."""
MOST_VALIDATION_RUNS = 600
_SHARPNESS = np.r_[0.01, np.geomspace(0.25, 128, 19)].astype(np.float32)
_FINE_SHARPNESS = np.r_[0.01, np.geomspace(0.05, 128, 80)].astype(np.float32)


@dataclass
class Discriminant:
    """Squared Mahalanobis distances to the class means, under a shared scatter S + ridge I."""

    centre: np.ndarray
    scale: np.ndarray
    means: np.ndarray
    deflation: np.ndarray
    """B, with ridge (S + ridge I)^-1 = I - B B^T."""
    shrinkage: float = np.nan

    def distances(self, features: np.ndarray) -> np.ndarray:
        """(run, class). A run's NaN features are left out, as if training had not had them. With none left it is 1."""
        points = (features - self.centre) / self.scale
        is_missing = np.isnan(features)
        points[is_missing] = 0
        along = points @ self.deflation
        distances = squared_distances(points, self.means) - squared_distances(along, self.means @ self.deflation)
        alike = defaultdict(list)
        for run in np.flatnonzero(is_missing.any(axis=1)).tolist():
            alike[is_missing[run].tobytes()].append(run)
        for runs in alike.values():
            missing = is_missing[runs[0]]
            distances[runs] = 1 if missing.all() else self._without(missing, points[runs], along[runs])
        return np.maximum(distances, 1e-12)

    def _without(self, missing: np.ndarray, points: np.ndarray, along: np.ndarray) -> np.ndarray:
        """The distances of points that are zero where `missing`, given their products with B.

        The inverse of the scatter that remains is a Schur complement, which only adds columns to B.
        """
        means, gone = self.means * ~missing, self.deflation[missing]
        root = np.linalg.cholesky(np.eye(len(gone)) - gone @ gone.T)
        along = np.concatenate([means @ self.deflation, along])
        along = np.hstack([along, solve_triangular(root, gone @ along.T, lower=True, check_finite=False).T])
        return squared_distances(points, means) - squared_distances(along[len(means) :], along[: len(means)])


@dataclass
class Scatter:
    """Runs as their class means and what is left of them, with each feature in units of its spread."""

    centre: np.ndarray
    scale: np.ndarray
    means: np.ndarray
    residuals: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray, codes: np.ndarray, rescale: bool = True) -> "Scatter":
        counts = np.bincount(codes)
        means = np.eye(len(counts))[codes].T @ features / counts[:, None]
        residuals, centre = features - means[codes], counts @ means / len(codes)
        means -= centre
        if not rescale:
            return cls(centre, np.ones(len(centre)), means, residuals)
        # Few runs can make a feature look steadier within classes than it is, so part of its total spread is added.
        within = np.einsum("ij,ij->j", residuals, residuals)
        scale = np.sqrt(within / max(len(codes) - len(counts), 1) + 0.1 * (within + counts @ means**2) / len(codes))
        scale[scale <= 1e-9 * (np.abs(centre) + 1e-3)] = np.inf
        residuals /= scale
        return cls(centre, scale, means / scale, residuals)

    def distances(self, features: np.ndarray, shrinkage: float) -> np.ndarray:
        """What a discriminant with this shrinkage would give, at a fraction of the cost of fitting one."""
        points = np.concatenate([self.means, (features - self.centre) / self.scale])
        residuals, classes = self.residuals, len(self.means)
        is_wide = residuals.shape[0] < residuals.shape[1]
        gram = residuals @ residuals.T if is_wide else residuals.T @ residuals
        ridge = shrinkage * max(gram.trace() / len(self.centre), 1e-9)
        root = np.linalg.cholesky(gram + ridge * np.eye(len(gram)))
        white = solve_triangular(root, residuals @ points.T if is_wide else points.T, lower=True, check_finite=False).T
        along = squared_distances(white[classes:], white[:classes])
        return np.maximum(squared_distances(points[classes:], self.means) - along if is_wide else ridge * along, 1e-12)


def fit_discriminant(
    features: np.ndarray, codes: np.ndarray, shrinkages: Sequence[float] = SHRINKAGES, rescale: bool = True
) -> tuple[Discriminant, np.ndarray]:
    """The discriminant with the best of the shrinkages, and its leave-one-out distances on `validation_runs`."""
    scatter, runs = Scatter.of(features, codes, rescale), validation_runs(codes)
    variances, axes = principal_axes(scatter.residuals)
    ridges = np.multiply(shrinkages, max(variances.sum() / features.shape[1], 1e-9))
    candidates = _left_out_singly(scatter, codes, runs, variances, axes, ridges)
    best = _losses(-np.log(candidates), codes[runs])[0].min(axis=0).argmin() if len(runs) and len(ridges) > 1 else 0
    deflation = axes * np.sqrt(variances / (variances + ridges[best]))
    return Discriminant(scatter.centre, scatter.scale, scatter.means, deflation, shrinkages[best]), candidates[best]


def _left_out_singly(
    scatter: Scatter, codes: np.ndarray, runs: np.ndarray, variances: np.ndarray, axes: np.ndarray, ridges: np.ndarray
) -> np.ndarray:
    """(ridge, validation run, class) distances."""
    own, rows = codes[runs], np.arange(len(runs))
    residuals, means = scatter.residuals[runs] @ axes, scatter.means @ axes
    off_the_axes = squared_distances(scatter.means, scatter.means) - squared_distances(means, means)

    inverse = 1 / (variances + ridges[:, None])
    weighted = (means * inverse[:, None]).transpose(0, 2, 1)
    leverage, towards, between = (inverse @ residuals.T**2)[..., None], residuals @ weighted, means @ weighted
    sizes = between.diagonal(axis1=1, axis2=2)
    cross = leverage + towards[:, rows, own, None] - towards
    on_the_axes = (sizes[:, :, None] - 2 * between + sizes[:, None])[:, own] + 2 * cross - leverage

    # Leaving a run out takes gain r r^T from the scatter (Sherman-Morrison) and moves its own mean.
    counts = np.bincount(codes)[own, None]
    gain = counts / (counts - 1)
    on_the_axes += gain * cross**2 / np.maximum(1 - gain * leverage, 1e-12)
    distances = off_the_axes[own] + ridges[:, None, None] * on_the_axes
    distances[:, rows, own] *= gain[:, 0] ** 2
    return np.maximum(distances, 1e-12)


def validation_runs(codes: np.ndarray, fold: np.ndarray | None = None) -> np.ndarray:
    """Runs that leave their class behind when they or their folds are left out; an even selection if there are many."""
    order = np.argsort(codes, kind="stable")
    runs = order[np.bincount(codes)[codes[order]] > 1 if fold is None else fold[order] >= 0]
    if len(runs) <= MOST_VALIDATION_RUNS:
        return runs
    return runs[np.linspace(0, len(runs) - 1, MOST_VALIDATION_RUNS).astype(int)]


def sharpen(scores: np.ndarray, codes: np.ndarray, finely: bool = False) -> tuple[float, float]:
    """The factor that makes softmax(factor * scores) fit held-out runs best, and its log loss.

    The targets are smoothed by Laplace's rule, or a handful of hits would buy certainty. `finely` is for a factor that
    sets the confidence: it tries more values, and smooths by Jeffreys's milder rule.
    """
    if not len(codes):
        return 1.0, 1.0
    sharpness = _FINE_SHARPNESS if finely else _SHARPNESS
    losses, spread = _losses(scores[None], codes, sharpness, 0.5 if finely else 1.0)
    return float(sharpness[losses.argmin()] / spread[0]), float(losses.min())


def _losses(
    scores: np.ndarray, codes: np.ndarray, sharpness: np.ndarray = _SHARPNESS, prior: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """For (candidate, run, class) scores: the (sharpness, candidate) log losses, and the spread that is their unit."""
    runs, classes = scores.shape[1:]
    lowered = scores.transpose(0, 2, 1).copy()
    lowered -= lowered.max(axis=1, keepdims=True)
    means = lowered.sum(axis=1) / classes
    spread = np.maximum(np.sqrt(((lowered - means[:, None]) ** 2).sum(axis=1) / classes).sum(axis=1) / runs, 1e-9)
    doubt = prior / (runs + 2 * prior)
    target = ((1 - doubt) * lowered[:, codes, np.arange(runs)] + doubt * means).sum(axis=1) / spread
    exponents = np.multiply.outer(sharpness, (lowered / spread[:, None, None]).astype(np.float32))
    totals = np.exp(np.maximum(exponents, -50, out=exponents), out=exponents).sum(axis=2)
    return (np.log(totals).sum(axis=2) - sharpness[:, None] * target) / runs, spread


def squared_distances(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, left)[:, None] - 2 * left @ right.T + np.einsum("ij,ij->i", right, right)


def principal_axes(residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nonzero eigenvalues and eigenvectors of the scatter, from the smaller of the two Gram matrices."""
    is_wide = residuals.shape[0] < residuals.shape[1]
    variances, vectors = np.linalg.eigh(residuals @ residuals.T if is_wide else residuals.T @ residuals)
    kept = variances > 1e-10 * max(variances[-1], 1e-9)
    variances, vectors = variances[kept], vectors[:, kept]
    return variances, residuals.T @ (vectors / np.sqrt(variances)) if is_wide else vectors
