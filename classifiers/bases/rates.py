"""Companions of a model for recordings at slower rates.

Interpolation cannot put back the slopes and noise that a slower recording lacks. A model that reads those is fitted
again to its training runs with samples dropped: on demand while it has the runs, and for a few rates when it is saved.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from enose.classifiers.curves.inputs import SHORTEST_CURVE, Inputs
from enose.recordings import InputError

MOST_SAMPLES, MOST_RUNS = 400, 400
STEPS = (1, 2, 3, 5, 10)
"""A companion takes every so many of the kept samples. One more takes as few as still make a curve."""


@dataclass
class KeptRuns:
    """Training runs, thinned to every `stride`-th sample. They are never saved."""

    curves: np.ndarray
    labels: np.ndarray
    groups: np.ndarray | None
    inputs: Inputs
    rate: float
    stride: int

    @classmethod
    def of(
        cls, curves: np.ndarray, inputs: Inputs, labels: Any, groups: Any, amounts: np.ndarray | None = None
    ) -> "KeptRuns | None":
        """`amounts` are kept in place of the labels, which then only guide the selection."""
        if inputs.is_table or not inputs.rate:
            return None
        stride = -(-curves.shape[2] // MOST_SAMPLES)
        stride = round(inputs.rate) if stride < inputs.rate < 1.5 * stride else stride  # 1 Hz is the usual slow rate
        labels = np.array(list(np.ravel(labels)))
        runs = _even_selection(labels)
        groups = None if groups is None else np.unique(groups, return_inverse=True)[1][runs]
        answers = labels if amounts is None else amounts
        return cls(curves[runs, :, ::stride], answers[runs], groups, inputs, inputs.rate, stride)

    @property
    def largest_step(self) -> int:
        return (self.curves.shape[2] - 1) // (SHORTEST_CURVE - 1)

    @property
    def usual_steps(self) -> list[int]:
        steps = {step for step in (*STEPS, self.largest_step) if step <= self.largest_step}
        return sorted(step for step in steps if step * self.stride > 1)

    def thinned(self, step: int) -> tuple[np.ndarray, Inputs]:
        """Whole samples are dropped, as interpolating between them would smooth the noise."""
        curves = self.curves[..., ::step]
        return curves, replace(self.inputs, shape=curves.shape[1:], rate=self.rate / self.stride / step)


Refit = Callable[[KeptRuns, int], Any]
"""Fits a model to every so many samples of the kept runs."""


@dataclass
class SlowerModels:
    rate: float
    """The model's own, in Hz."""
    stride: int
    steps: list[int]
    kept: KeptRuns | None
    fitted: dict[int, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, kept: KeptRuns) -> Self:
        return cls(kept.rate, kept.stride, kept.usual_steps, kept)

    def are_needed_at(self, rate: float) -> bool:
        return rate < 0.95 * self.rate

    def model_for(self, rate: float, refit: Refit) -> Any:
        """The fastest companion that is no faster than a recording at `rate` Hz."""
        step = next((step for step in self.steps if self.rate / self.stride / step <= rate * (1 + 1e-6)), None)
        if step is None:
            raise InputError(f"{rate:g} Hz is too slow for a model trained at {self.rate:g} Hz")
        if step not in self.fitted:
            assert self.kept
            self.fitted[step] = refit(self.kept, step)
        return self.fitted[step]

    def without_runs(self, refit: Refit) -> Self:
        if self.kept is None:
            return self
        steps = self.kept.usual_steps
        fitted = {step: self.fitted.get(step) or refit(self.kept, step) for step in steps}
        return replace(self, steps=steps, kept=None, fitted=fitted)


def _even_selection(labels: np.ndarray) -> np.ndarray:
    """About `MOST_RUNS` runs, with each class's share and at least five of it, which bounds the companions' size."""
    share, chosen = min(MOST_RUNS / len(labels), 1.0), []
    for label in np.unique(labels):
        runs = np.flatnonzero(labels == label)
        count = min(max(round(share * len(runs)), 5), len(runs))
        chosen.append(runs[np.arange(count) * len(runs) // count])
    return np.sort(np.concatenate(chosen))
