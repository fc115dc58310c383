"""Runs as window means, and those in the forms in which a sensor may be linear in an amount."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from enose.classifiers.curves.features import block_means, conductance_blocks
from enose.classifiers.curves.inputs import Inputs
from enose.classifiers.curves.views import levels, positive_floor

WINDOWS = 18


def window_means(curves: np.ndarray, inputs: Inputs) -> np.ndarray:
    """(run, channel, 1 + window): the baseline, then equal windows, with resistances inverted. A table is kept."""
    if inputs.is_table:
        return curves.astype(float)
    return np.concatenate(
        [
            np.concatenate([block_means(block[..., : inputs.baseline_samples], 1), block_means(block, WINDOWS)], axis=2)
            for block in conductance_blocks(curves, inputs)
        ]
    )


@dataclass
class WindowViews:
    """Flat features from `window_means`, each view scaled by its spread in training."""

    is_table: bool
    floor: np.ndarray
    size: np.ndarray
    """The usual size of a table's entry, or of a channel's change."""
    scales: dict[str, np.ndarray]

    @classmethod
    def fit(cls, means: np.ndarray, is_table: bool, is_signed: np.ndarray) -> Self:
        sizes = np.abs(means) if is_table else np.abs(means - means[..., :1]).max(axis=2, keepdims=True)
        views = cls(is_table, positive_floor(means, is_signed), np.maximum(sizes.mean(axis=0), 1e-300), {})
        for name, view in views._unscaled(means).items():
            # A curve's windows share one scale, or those that hold only noise would count as much as the response.
            spread = view.std(axis=0) if is_table else np.sqrt(view.var(axis=0).mean(axis=1, keepdims=True))
            views.scales[name] = np.where(spread > 1e-12 * np.abs(view).max(axis=(0, 2))[:, None], spread, np.inf)
        return views

    def __call__(self, means: np.ndarray) -> dict[str, np.ndarray]:
        views = self._unscaled(means)
        return {name: (views[name] / scale).reshape(len(means), -1) for name, scale in self.scales.items()}

    def _unscaled(self, means: np.ndarray) -> dict[str, np.ndarray]:
        if self.is_table:
            return {"level": means, "log level": np.arcsinh(10 * means / self.size)}
        logarithms = levels(means, self.floor)
        change, log_change = (values[..., 1:] - values[..., :1] for values in (means, logarithms))
        return {
            "level": means,
            "log level": logarithms,
            "change": change,
            "log change": log_change,
            "log of change": np.arcsinh(10 * change / self.size),
        }
