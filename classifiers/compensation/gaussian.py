"""The linear algebra that the adaptive classifier's steps share."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular


def whitener(covariance: np.ndarray) -> np.ndarray:
    """The matrix that takes rows with this covariance to unit covariance."""
    return solve_triangular(cholesky(covariance, lower=True), np.eye(len(covariance)), lower=True).T


def group_means(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    members = codes == np.arange(codes.max() + 1)[:, None]
    return members @ rows / members.sum(axis=1, keepdims=True)


def robust_scatter(residuals: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The covariance, with failed runs pulled in to twice the median squared distance."""
    plain = residuals.T @ residuals / len(residuals)
    distance = ((residuals @ whitener(plain + np.diag(0.03 * variance))) ** 2).sum(axis=1) + 1e-12
    pulled = residuals * np.sqrt(np.minimum(1, 2 * np.median(distance) / distance))[:, None]
    return pulled.T @ pulled / len(pulled)


def held_out_ridge(rows: np.ndarray, codes: np.ndarray, ridges: np.ndarray) -> tuple[float, float]:
    """The ridge under which held-out runs are likeliest, and their median squared distance from their class."""
    order = np.lexsort((rows.sum(axis=1), codes))  # folds that do not depend on the order given
    rows, codes = rows[order], codes[order]
    fold = np.where(np.bincount(codes)[codes] > 1, np.arange(len(rows)) % 5, -1)
    distances, volumes = [], []
    for held in (fold == number for number in np.unique(fold[fold >= 0])):
        residuals = rows - group_means(rows[~held], codes[~held])[codes]
        spread, axes = np.linalg.eigh(residuals[~held].T @ residuals[~held] / (~held).sum())
        spreads = np.maximum(spread, 0)[:, None] + ridges
        distances.append((residuals[held] @ axes) ** 2 @ (1 / spreads))
        volumes.append(np.log(spreads).sum(axis=0))
    if not distances:
        return float(ridges[-1]), 0.0
    typical = np.median(np.concatenate(distances), axis=0)
    best = (typical + np.mean(volumes, axis=0)).argmin()
    return float(ridges[best]), float(typical[best])
