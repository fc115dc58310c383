"""How much each residual counts. Residuals are (run, channel, point), where point 0 is the run's own baseline."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft

OUTLIER = 8.0
"""In robust standard deviations: where Cauchy's loss halves a point's weight."""
FEWEST_POINTS = 300
"""A channel is worth at least this many points. Otherwise a bad start looks like slow noise, and is never left."""


@dataclass(frozen=True)
class Weights:
    """A channel counts by its scatter, and by how many of its correlated points are worth one."""

    knees: np.ndarray
    """(channel, point): the residual whose weight is halved."""
    usual: np.ndarray
    """(channel, point): the weight of a small residual."""
    shares: np.ndarray
    """(run, channel, point): what Cauchy's loss leaves of that; 0 where there are no data."""

    @classmethod
    def of(cls, left: np.ndarray, floors: np.ndarray, fewest: float = FEWEST_POINTS) -> Self:
        """`floors` is the least scatter to believe of each channel."""
        runs, channels, points = left.shape
        scatter, lengths = np.empty((channels, points)), np.ones((channels, points))
        scatter[:, 1:] = np.fmax(_scatter(left[..., 1:]), floors)[:, None]
        scatter[:, 0] = np.fmax(_scatter(left[..., :1]), scatter[:, 1])
        shares = np.nan_to_num(1 / (1 + (left / (OUTLIER * scatter)) ** 2), copy=False)
        bounded = np.nan_to_num(left[..., 1:]) * shares[..., 1:]
        lengths[:, 1:] = np.minimum(correlation_lengths(bounded), max(runs * points / fewest, 1))[:, None]
        return cls(OUTLIER * scatter, 1 / (scatter**2 * lengths), shares)

    @property
    def roots(self) -> np.ndarray:
        return np.sqrt(self.shares * self.usual)

    def cost(self, left: np.ndarray) -> float:
        return float(self.run_costs(left).sum())

    def run_costs(self, left: np.ndarray) -> np.ndarray:
        """Infinite where the model has no value and there are data."""
        losses = np.log1p((np.where(self.shares > 0, left, 0.0) / self.knees) ** 2)
        costs = losses.reshape(len(left), -1) @ (self.knees**2 * self.usual).ravel()
        return np.nan_to_num(costs, nan=np.inf, posinf=np.inf)


def correlation_lengths(curves: np.ndarray) -> np.ndarray:
    """For each channel of (run, channel, point), how many neighbouring points tell as much as one."""
    points = curves.shape[2]
    padded = fft.next_fast_len(2 * points, real=True)
    power = (np.abs(fft.rfft(curves.astype(np.float32), padded)) ** 2).sum(axis=0)
    correlation = fft.irfft(power, padded)[:, :points]
    correlation /= np.maximum(correlation[:, :1], 1e-30)
    is_near = np.minimum.accumulate(correlation > 0.05, axis=1)
    return np.maximum(2 * (correlation * is_near).sum(axis=1) - 1, 1.0)


def _scatter(left: np.ndarray) -> np.ndarray:
    """Each channel's robust standard deviation about zero."""
    sizes = (np.abs(values[np.isfinite(values)]) for values in left.swapaxes(0, 1))
    return np.array([1.48 * np.median(row) if len(row) else np.nan for row in sizes])
