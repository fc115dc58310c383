"""Figures of merit of estimates against the true amounts, and the limits of detection and quantification."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import stats

from enose.classifiers.curves.targets import level_codes

CONVENTION = "ICH Q2: 3.3 and 10 times the residual standard deviation of the calibration line, over its slope"
DETECTION, QUANTIFICATION = 3.3, 10.0
FEWEST_LOW_RUNS = 8


@dataclass(frozen=True)
class Limits:
    """From the straight line of the held-out estimates against the lowest amounts."""

    detection: float
    quantification: float
    slope: float
    intercept: float
    residual_sd: float
    runs: int
    span: tuple[float, float]
    """The amounts that the line was fitted to."""
    convention: str = CONVENTION

    @classmethod
    def of(cls, truth: np.ndarray, estimates: np.ndarray) -> Self | None:
        """On the lowest third of the runs, or on more until the slope is twice its 95 % margin. None if it never is."""
        if len(truth) < FEWEST_LOW_RUNS or truth.min() < 0:
            return None
        ordered = np.sort(truth)
        counts = np.linspace(max(len(truth) // 3, FEWEST_LOW_RUNS), len(truth), 9).astype(int)
        for highest in np.unique(ordered[counts - 1]):
            amounts, found = truth[truth <= highest], estimates[truth <= highest]
            if highest == ordered[0] or not np.ptp(found):
                continue
            line = stats.linregress(amounts, found)
            if line.slope > 2 * stats.t.ppf(0.975, len(amounts) - 2) * line.stderr:
                scatter = float(np.std(found - line.slope * amounts, ddof=2))
                limits = (factor * scatter / float(line.slope) for factor in (DETECTION, QUANTIFICATION))
                detection, quantification = limits
                span = float(ordered[0]), float(highest)
                return cls(detection, quantification, line.slope, line.intercept, scatter, len(amounts), span)
        return None


def errors_of(truth: np.ndarray, estimates: np.ndarray, low: np.ndarray, high: np.ndarray) -> dict[str, Any]:
    """For runs that have both an amount and an answer. R² is None if their amounts are all the same."""
    errors = estimates - truth
    slack = 1e-9 * np.abs(truth)  # an exact model's interval has no width
    return {
        "scored": len(truth),
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "bias": float(errors.mean()),
        "r2": float(1 - np.mean(errors**2) / truth.var()) if np.ptp(truth) else None,
        "coverage": float(np.mean((low - slack <= truth) & (truth <= high + slack))),
    }


def rmse_interval(errors: np.ndarray, clusters: np.ndarray) -> tuple[float, float]:
    """95 %, by Student's t on the logarithm of the mean square, with the clusters as the independent units."""
    squares, codes = errors**2, np.unique(clusters, return_inverse=True)[1]
    mean, count = squares.mean(), codes.max() + 1
    if count < 2 or not mean:
        return 0.0, np.inf if mean else 0.0
    spread = np.sqrt((np.bincount(codes, squares - mean) ** 2).sum() * count / (count - 1)) / len(squares)
    factor = np.exp(stats.t.ppf(0.975, count - 1) * spread / mean / 2)
    return float(np.sqrt(mean) / factor), float(np.sqrt(mean) * factor)


def calibration_points(truth: np.ndarray, estimates: np.ndarray) -> list[dict[str, Any]]:
    """For each level or band of the amount, in rising order: the mean and the scatter of its estimates."""
    codes, points = level_codes(truth[:, None]), []
    for is_in in (codes == code for code in np.unique(codes)):
        errors = estimates[is_in] - truth[is_in]
        scatter = float(errors.std(ddof=1)) if len(errors) > 1 else None
        point = {"amount": float(truth[is_in].mean()), "runs": len(errors), "estimate": float(estimates[is_in].mean())}
        points.append(point | {"sd": scatter})
    return sorted(points, key=lambda point: point["amount"])
