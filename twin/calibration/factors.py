"""A covariance from few runs: a few causes that all parts share, and beside them each part's own covariance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

MOST_CAUSES = 12
PRIOR_RUNS = 2.0
"""Correlations are shrunk as if so many further runs had shown none."""
WELL_KNOWN = 200.0
"""Degrees of freedom for a covariance that has been shrunk already."""
ROUNDS = 8
FOLDS = 4


@dataclass(frozen=True)
class Factors:
    shared: np.ndarray
    """(parameter, cause)."""
    own: np.ndarray
    """(parameter, parameter), and 0 between parts."""

    @property
    def covariance(self) -> np.ndarray:
        return self.shared @ self.shared.T + self.own

    def scaled(self, factor: float) -> "Factors":
        return Factors(factor * self.shared, factor**2 * self.own)


def fit_factors(covariance: np.ndarray, freedom: float, parts: Sequence[int]) -> Factors:
    """Factor analysis of a sample covariance with these degrees of freedom. `parts` gives each parameter's part."""
    sizes = np.sqrt(np.maximum(np.diag(covariance), 1e-24))
    correlation = (freedom * covariance / np.outer(sizes, sizes) + PRIOR_RUNS * np.eye(len(sizes))) / (
        freedom + PRIOR_RUNS
    )
    np.fill_diagonal(correlation, 1.0)
    is_own = np.equal.outer(parts, parts)
    causes = min(MOST_CAUSES, int(freedom) // 2, len(sizes) // 3)
    own, shared = correlation * is_own / 2, np.zeros((len(sizes), 0))
    for _ in range(ROUNDS if causes else 0):
        root = linalg.cholesky(own, lower=True)
        whitened = linalg.solve_triangular(root, linalg.solve_triangular(root, correlation, lower=True).T, lower=True)
        values, vectors = linalg.eigh(whitened, subset_by_index=(len(sizes) - causes, len(sizes) - 1))
        shared = root @ (vectors * np.sqrt(np.maximum(values - 1, 0)))[:, ::-1]
        own = (correlation - shared @ shared.T) * is_own
    own = (correlation - shared @ shared.T) * is_own
    return Factors(sizes[:, None] * shared, np.outer(sizes, sizes) * own)


def surprise(rows: np.ndarray, parts: Sequence[int]) -> float:
    """How many times further out a new row lies than the factors of these independent rows expect."""
    if len(rows) < FOLDS:
        return 1.0
    distances = []
    for fold in range(FOLDS):
        is_out = np.arange(len(rows)) % FOLDS == fold
        kept = rows[~is_out]
        covariance = fit_factors(kept.T @ kept / len(kept), len(kept), parts).covariance
        distances += list(whitened_by(covariance, rows[is_out]).var(axis=1))
    return float(np.mean(distances))


def whitened_by(covariance: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return linalg.solve_triangular(linalg.cholesky(covariance, lower=True), rows.T, lower=True).T
