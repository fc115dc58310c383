"""What a small board can keep of a run while its samples arrive, and the features that follow from that.

`deployment/templates/features.c` computes the same, from the same recipes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from enose.classifiers.curves.inputs import Inputs
from enose.classifiers.curves.views import positive_floor

BLOCKS = 24
MOST_POINTS = 512
"""A longer run is thinned for its scatter and its faults, so a fault must last about 1/200 of it to be seen."""
LARGEST_READING, LARGEST_LEVEL = 1e30, 1e4
"""Values are cut here, so that nothing overflows in 32 bits."""
NARROW = 1.05
"""A channel whose readings stay within this ratio, such as a crystal's frequency, is read as a shift."""
SMOOTHEST = 1e-4
"""Added to a roughness before its logarithm is taken."""
SERIES = ("level", "change", "slope", "bend", "slope size", "bend size", "scatter")
STATISTICS: dict[str, Callable[..., np.ndarray]] = {"mean": np.mean, "lowest": np.min, "highest": np.max}
FORMS = ("plain", "squashed", "logarithm", "share of array", "share of channel")


class Recipe(NamedTuple):
    """One feature of each channel: a statistic of a series from `first` up to `end`, in some form."""

    view: str
    series: str
    statistic: str
    first: int
    end: int
    form: str = "plain"
    constant: float = 0.0
    """A squashed value is asinh(constant * value). A share is value / sqrt(mean square of its group + constant^2)."""
    group: int = 0


def block_edges(inputs: Inputs) -> np.ndarray:
    """Kinetics are quickest at the start, so the blocks are shortest there. A table keeps each value."""
    samples = inputs.shape[1]
    if inputs.is_table or samples <= BLOCKS:
        return np.arange(samples + 1)
    return np.unique(np.round(np.linspace(0, 1, BLOCKS + 1) ** 1.5 * samples).astype(int))


def point_stride(samples: int) -> int:
    return -(-samples // MOST_POINTS)


def as_single(curves: np.ndarray) -> np.ndarray:
    """The readings as a board gets them."""
    return np.clip(curves, -LARGEST_READING, LARGEST_READING).astype(np.float32, copy=False)


def digest(curves: np.ndarray, inputs: Inputs) -> np.ndarray:
    """(run, channel, block + 1): the mean of each block, then the mean size of the samples' second difference."""
    edges = block_edges(inputs)
    means = np.add.reduceat(curves, edges[:-1], axis=2, dtype=float) / np.diff(edges)
    bends = np.abs(np.diff(curves[..., :: point_stride(curves.shape[2])], 2))
    scatter = bends.sum(axis=2, keepdims=True, dtype=float) / max(bends.shape[2], 1)
    return np.concatenate([means, scatter], axis=2)


@cache
def recipes(blocks: int, is_table: bool) -> tuple[Recipe, ...]:
    slopes, bends = blocks - 1, blocks - 2
    found = [Recipe("level", "level", "mean", *span) for span in _spans(blocks, blocks if is_table else 8)]
    found += [Recipe("change", "change", "mean", *span, "squashed", 3.0) for span in _spans(blocks, 12)]
    found += [Recipe("slope", "slope", "mean", *span, "squashed", 10.0) for span in _spans(slopes, 12)]
    for group, span in enumerate(_spans(blocks, 8), 1):
        found.append(Recipe("pattern", "change", "mean", *span, "share of array", 0.1, group))
        found.append(Recipe("shape", "change", "mean", *span, "share of channel", 0.01))
    for series, length in (("change", blocks), ("slope", slopes)):
        for extreme in ("highest", "lowest"):
            found.append(Recipe("extremes", series, extreme, 0, length, "squashed", 3.0))
            found.append(Recipe("pattern of extremes", series, extreme, 0, length, "share of array", 0.01))
    for series, length in (("slope size", slopes), ("bend size", bends), ("scatter", 1)):
        found.append(Recipe("roughness", series, "mean", 0, length, "logarithm"))
    for series, length in (("level", blocks), ("slope", slopes), ("bend", bends)):
        spans = dict.fromkeys(span for count in (1, 2, 4) for span in _spans(length, count))
        found += [Recipe("intervals", series, statistic, *span) for span in spans for statistic in STATISTICS]
    return tuple(recipe for recipe in found if recipe.end > recipe.first)


def _spans(length: int, count: int) -> list[tuple[int, int]]:
    """Nearly equal pieces, and fewer if there are too few values."""
    edges = np.unique(np.arange(count + 1) * max(length, 0) // count).tolist()
    return list(pairwise(edges))


@dataclass
class Features:
    """Each channel's scale, which makes the features free of unit. Arrays are (channel, 1)."""

    blocks: int
    is_table: bool
    floor: np.ndarray
    """Above zero for a channel that is read as the logarithm of its ratio to `reference`, not as a shift from it."""
    reference: np.ndarray
    gain: np.ndarray

    @classmethod
    def fit(cls, digests: np.ndarray, inputs: Inputs) -> Self:
        means, is_table = digests[..., :-1], inputs.is_table
        is_wide = means.max(axis=(0, 2)) > NARROW * means.min(axis=(0, 2))
        floor = (positive_floor(means, inputs.is_signed) * is_wide[:, None]).astype(np.float32)
        reference = np.median(means, axis=(0, 2))[:, None].astype(np.float32)
        level = cls(means.shape[2], is_table, floor, reference, np.ones_like(floor))._unscaled(means)
        sizes = np.abs(level - level[..., :1]).max(axis=2)
        scale = np.maximum(np.median(sizes, axis=0), 0.1 * sizes.mean(axis=0))
        scale = np.where(scale > 0, scale, level.std(axis=(0, 2)))[:, None]
        gain = 1 / np.where(scale > 1 / LARGEST_READING, scale, np.inf)
        return cls(means.shape[2], is_table, floor, reference, gain.astype(np.float32))

    @property
    def recipes(self) -> tuple[Recipe, ...]:
        return recipes(self.blocks, self.is_table)

    def __call__(self, digests: np.ndarray) -> np.ndarray:
        """(run, channel, recipe)."""
        series = self._series(digests)
        statistics = [
            STATISTICS[each.statistic](series[each.series][..., each.first : each.end], axis=2) for each in self.recipes
        ]
        values = np.stack(statistics, axis=2)
        for form, constant, group in {(each.form, each.constant, each.group) for each in self.recipes}:
            alike = [(each.form, each.constant, each.group) == (form, constant, group) for each in self.recipes]
            values[..., alike] = _formed(values[..., alike], form, constant)
        return values

    def _series(self, digests: np.ndarray) -> dict[str, np.ndarray]:
        means, scatter = digests[..., :-1], digests[..., -1:]
        level = np.clip(self._unscaled(means) * self.gain, -LARGEST_LEVEL, LARGEST_LEVEL)
        usual = np.where(self.floor > 0, np.maximum(means.mean(axis=2, keepdims=True), self.floor), 1)
        scatter = np.minimum(scatter / usual * self.gain, LARGEST_LEVEL)
        slope, bend = np.diff(level), np.diff(level, 2)
        return dict(
            zip(SERIES, (level, level - level[..., :1], slope, bend, abs(slope), abs(bend), scatter), strict=True)
        )

    def _unscaled(self, means: np.ndarray) -> np.ndarray:
        level, is_ratio = means - self.reference, self.floor[:, 0] > 0
        level[:, is_ratio] = np.log(np.maximum(means[:, is_ratio], self.floor[is_ratio]) / self.reference[is_ratio])
        return level


def _formed(values: np.ndarray, form: str, constant: float) -> np.ndarray:
    if form == "plain":
        return values
    if form == "squashed":
        return np.arcsinh(constant * values)
    if form == "logarithm":
        return np.log(values + SMOOTHEST)
    axes = (1, 2) if form == "share of array" else (2,)
    return values / np.sqrt((values**2).mean(axis=axes, keepdims=True) + constant**2)
