"""Shrinking the labels' means toward each other, so that their sampling error does not pass for signal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from enose.twin.calibration.factors import WELL_KNOWN, Factors, fit_factors, whitened_by


class Shrunk(NamedTuple):
    means: np.ndarray
    """(label, parameter)."""
    kept: float
    """The share of their differences that is left."""
    doubt: float
    """The variance of each, as a multiple of the noise."""


@dataclass(frozen=True)
class LabelMeans:
    raw: np.ndarray
    """(label, parameter)."""
    counts: np.ndarray
    """Of the independent rows behind each."""
    noise: np.ndarray
    """The covariance of one such row."""
    caution: float
    """A factor on the noise level below which a difference is dropped."""
    parts: Sequence[int]

    def shrunk(self) -> Shrunk:
        if len(self.raw) < 2:
            return Shrunk(self.raw, 1.0, 0.0)
        centre, roots = self.counts @ self.raw / self.counts.sum(), np.sqrt(self.counts)[:, None]
        scaled = roots * (self.raw - centre)
        mixtures, energies, shares = signal_shares(scaled, self.noise, self.caution)
        return Shrunk(
            means=centre + (mixtures * shares) @ mixtures.T @ scaled / roots,
            kept=float(np.sqrt(shares**2 @ energies / energies.sum())),
            # Where less caution is enough, the noise that matters is smaller too.
            doubt=float((shares * np.minimum(self.caution, 1.0)).sum() / len(self.raw) * np.mean(1 / self.counts)),
        )

    def doubt(self) -> Factors | None:
        share = self.shrunk().doubt
        return fit_factors(share * self.noise, WELL_KNOWN, self.parts) if share else None


def signal_shares(rows: np.ndarray, noise: np.ndarray, caution: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Efron and Morris's shrinkage: mixtures of the rows, their energies over the noise, and the shares to keep."""
    mixtures, values, _ = np.linalg.svd(whitened_by(noise, rows), full_matrices=False)
    energies = np.maximum(values**2, 1e-30)
    return mixtures, energies, np.maximum(1 - caution * max(rows.shape) / energies, 0.0)
