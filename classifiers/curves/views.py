"""Several descriptions of the same runs. Each ignores another nuisance: baseline, dose, gain or timing."""

from dataclasses import dataclass

import numpy as np

from enose.classifiers.curves.features import block_means, conductance_blocks
from enose.classifiers.curves.inputs import Inputs

POINTS = 256
WIDTHS = (1, 2, 4, 8, 16, 32)
FARTHEST_PAIR = 24
"""Channels further apart in the list are not correlated, so that the work grows linearly with their number."""


def thinned(curves: np.ndarray, inputs: Inputs) -> np.ndarray:
    """What the views need of each run."""
    if inputs.is_table:
        return curves.astype(float)
    return np.concatenate([block_means(block, POINTS) for block in conductance_blocks(curves, inputs)])


def blanked(values: np.ndarray, is_dead: np.ndarray) -> np.ndarray:
    """NaN in the (run, channel) places that are dead. It spreads to every feature that such a channel takes part in."""
    return np.where(is_dead[..., None], np.nan, values) if is_dead.any() else values


@dataclass
class Views:
    """The scales that the views take from the training runs, which makes them free of unit and sign."""

    is_table: bool
    floor: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, inputs: Inputs) -> "Views":
        floor, is_table = positive_floor(values, inputs.is_signed), inputs.is_table
        sizes = np.abs(values) if is_table else np.abs(_change(levels(values, floor))).max(axis=2, keepdims=True)
        scale = np.maximum(np.median(sizes, axis=0), 0.1 * sizes.mean(axis=0))
        return cls(is_table, floor, np.where(scale > 1e-12 * np.abs(sizes).max(initial=1e-280), scale, np.inf))

    def __call__(self, values: np.ndarray) -> dict[str, np.ndarray]:
        views = _table_views(values / self.scale) if self.is_table else self._curve_views(values)
        flat = {name: view.reshape(len(values), -1) for name, view in views.items() if view.size}
        return flat | {"all": np.concatenate(list(flat.values()), axis=1)}

    def _curve_views(self, values: np.ndarray) -> dict[str, np.ndarray]:
        level = levels(values, self.floor) / self.scale
        change = _change(level)
        coarse = block_means(change, 8)
        # Kinetics are quickest at the start, so the fine segments are shortest there.
        edges = np.unique(np.round(np.linspace(0, 1, 17) ** 1.5 * change.shape[2]).astype(int))
        fine = np.add.reduceat(change, edges[:-1], axis=2) / np.diff(edges)
        extremes, roughness, correlations = _dynamics(change)
        return {
            "level": coarse + (level[..., :1] - change[..., :1]),
            "change": coarse,
            "log change": np.arcsinh(3 * coarse),
            "fine log change": np.arcsinh(3 * fine),
            "slope": np.arcsinh(10 * np.diff(fine, axis=2)),
            "pattern": _unit(coarse, (1, 2)),
            "pattern at each time": _unit(coarse, (1,), 0.1),
            "shape": _unit(coarse, (2,)),
            "shape without baseline": _unit(coarse - coarse.mean(axis=2, keepdims=True), (2,)),
            "extremes": np.arcsinh(3 * extremes),
            "pattern of extremes": _unit(extremes, (1, 2)),
            "roughness": roughness,
            "correlation": correlations,
        }


def _table_views(table: np.ndarray) -> dict[str, np.ndarray]:
    views = {"level": table, "log level": np.arcsinh(3 * table)}
    return views | {
        name: _unit(table, (axis,)) for name, axis in (("pattern", 1), ("shape", 2)) if table.shape[axis] > 2
    }


def positive_floor(values: np.ndarray, is_signed: np.ndarray | bool = False) -> np.ndarray:
    """(channel, 1): far below any reading of a channel that is always positive, else zero."""
    return np.where(is_signed, 0, np.maximum(values.min(axis=(0, 2)), 0))[:, None] / 100


def levels(values: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """Positive channels as logarithms, which turns a gain into an offset and a resistance into minus a conductance."""
    positive = floor[:, 0] > 0
    level = values.copy()
    level[:, positive] = np.log(np.maximum(values[:, positive], floor[positive]))
    return level


def _change(level: np.ndarray) -> np.ndarray:
    return level - level[..., : max(level.shape[2] // 50, 1)].mean(axis=2, keepdims=True)


def _unit(values: np.ndarray, axes: tuple[int, ...], offset: float = 0.01) -> np.ndarray:
    """Divided by their size. The offset keeps the noise of a run without a response from being blown up."""
    return values / np.sqrt((values**2).mean(axis=axes, keepdims=True) + offset**2)


def _dynamics(change: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whenever they happen: the largest steps, the roughness, and how channels move together, at each width."""
    channels = change.shape[1]
    pairs = np.nonzero(np.tri(channels, k=-1, dtype=bool) & ~np.tri(channels, k=-FARTHEST_PAIR, dtype=bool))
    extremes, roughness, correlations = [change.max(axis=2), change.min(axis=2)], [], []
    means = change.astype(np.float32)
    for width in WIDTHS:
        if 4 * width > change.shape[2]:
            break
        steps = means[..., width:] - means[..., :-width]
        extremes += [steps.max(axis=2), steps.min(axis=2)]
        roughness.append(np.log(np.abs(steps[..., width:] - steps[..., :-width]).mean(axis=2) + 1e-4))
        if width in (2, 8):
            steps -= steps.mean(axis=2, keepdims=True)
            steps /= np.linalg.norm(steps, axis=2, keepdims=True) + 1e-6
            correlations.append((steps @ steps.transpose(0, 2, 1))[:, pairs[0], pairs[1]])
        means = (means[..., width:] + means[..., :-width]) / 2
    return np.stack(extremes, axis=2), np.stack(roughness, axis=2), np.stack(correlations, axis=2)
