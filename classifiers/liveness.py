"""Which sensors worked in training and are dead in a new run. A classifier's answer for such a run is a guess."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from enose.classifiers.inputs import read_like
from enose.classifiers.views import levels, positive_floor

BLOCKS, WIDTH = 32, 5
"""A run is seen as medians of a few samples, which ignore spikes."""
BLANK = 0.2
"""A run in which the array gives less than this share of its usual response says nothing about a flat channel."""
FLAT = 1 / 3
"""Of a channel's weakest swing beside the others'."""
OPEN_FACTOR = 30.0


@dataclass
class Liveness:
    """What each channel did in the training runs, in logarithms where it is always positive."""

    floor: np.ndarray
    span: np.ndarray
    """The lowest and the highest level."""
    usual: np.ndarray
    """The mean swing."""
    weakest: np.ndarray
    """The smallest swing in a run that was no blank: as it is, and beside that of the other channels."""
    always_moves: np.ndarray

    @classmethod
    def fit(cls, curves: np.ndarray) -> Self:
        floor = positive_floor(outline := _outline(curves))
        level = levels(outline, floor)
        swing = np.ptp(level, axis=2)
        usual = np.maximum(swing.mean(axis=0), 1e-300)
        sizes, is_exposed = _sizes(swing / usual)
        weakest = sizes.min(axis=1, where=is_exposed, initial=np.inf) if is_exposed.any() else 0 * sizes[:, 0]
        span = np.array([level.min(axis=(0, 2)), level.max(axis=(0, 2))])
        return cls(floor, span, usual, weakest, swing.min(axis=0) > 0)

    def is_dead(self, curves: np.ndarray) -> np.ndarray:
        """(run, channel): stuck at one value, flat while the others respond, or as far off as a broken wire."""
        level = levels(_outline(curves), self.floor)
        sizes, is_exposed = _sizes(np.ptp(level, axis=2) / self.usual)
        is_stuck = self.always_moves & (np.ptp(curves, axis=2) == 0)
        is_flat = is_exposed & (sizes[0] < self.weakest[0]) & (sizes[1] < FLAT * self.weakest[1])
        middle = np.median(level, axis=2)
        is_open = (self.floor[:, 0] > 0) & (np.abs(middle - middle.clip(*self.span)) > np.log(OPEN_FACTOR))
        return is_stuck | is_flat | is_open


def dead_channels(model: Any, dataset: Any) -> list[list[str]]:
    """Their names for each run. Only this package's classifiers of curves know what their sensors did in training."""
    if (liveness := getattr(model, "liveness_", None)) is None:
        return [[] for _ in range(dataset.sizes["run"])]
    names = np.array(model.inputs_.channels or dataset["channel"].values[dataset["role"].values == "sensor"], str)
    return [names[row].tolist() for row in liveness.is_dead(read_like(dataset, model.inputs_))]


def _outline(curves: np.ndarray) -> np.ndarray:
    chosen = np.linspace(0, curves.shape[2] - 1, BLOCKS * WIDTH).round().astype(int).reshape(BLOCKS, WIDTH)
    return np.sort(curves[..., chosen])[..., WIDTH // 2].astype(float)


def _sizes(swing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(2, run, channel) swings as `Liveness.weakest` has them, and (run, 1) whether the array responded."""
    array = np.quantile(swing, 0.75, axis=1, keepdims=True, method="higher")
    return np.array([swing, swing / np.maximum(array, BLANK)]), array > BLANK
