"""Thinned training runs, from which a model can be refitted for recordings at a slower rate."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from enose.classifiers.inputs import SHORTEST_CURVE, Inputs
from enose.recordings import InputError, sample_rate

MOST_SAMPLES = 400


@dataclass
class KeptRuns:
    curves: np.ndarray
    labels: np.ndarray
    groups: np.ndarray | None
    inputs: Inputs
    rate: float
    stride: int

    @classmethod
    def of(cls, curves: np.ndarray, inputs: Inputs, labels: Any, groups: Any) -> "KeptRuns | None":
        if inputs.is_table or not inputs.rate:
            return None
        stride = -(-curves.shape[2] // MOST_SAMPLES)
        stride = round(inputs.rate) if stride < inputs.rate < 1.5 * stride else stride  # 1 Hz is the usual slow rate
        groups = None if groups is None else np.unique(groups, return_inverse=True)[1]
        return cls(curves[..., ::stride].copy(), np.array(list(np.ravel(labels))), groups, inputs, inputs.rate, stride)

    def is_faster_than(self, dataset: Any) -> bool:
        return sample_rate(dataset) < 0.95 * self.rate

    def at_rate_of(self, dataset: Any) -> tuple[np.ndarray, Inputs]:
        """Whole samples are dropped, as interpolating between them would smooth the noise."""
        step = int(np.ceil(self.rate / self.stride / sample_rate(dataset) - 1e-6))
        curves = self.curves[..., :: max(step, 1)]
        if curves.shape[2] < SHORTEST_CURVE:
            raise InputError(f"{sample_rate(dataset):g} Hz is too slow for a model trained at {self.rate:g} Hz")
        return curves, replace(self.inputs, shape=curves.shape[1:], rate=self.rate / self.stride / max(step, 1))
