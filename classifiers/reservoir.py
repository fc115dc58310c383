"""An echo-state reservoir: a fixed random recurrent network whose state remembers the recent signal."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from enose.classifiers.inputs import Inputs
from enose.recordings import InputError


@dataclass
class Reservoir:
    """Leaky tanh units with time constants from one step to a hundred, beside plain running means of each input.

    The difference between an input and its running means is its trend, from which a linear readout can undo a
    sensor's lag long before the sensor settles or recovers.
    """

    input_weights: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    leak: np.ndarray
    mean_leak: np.ndarray

    @classmethod
    def draw(cls, channels: int, units: int, seed: int | None, members: int = 1) -> "Reservoir":
        """With several `members`, unit i belongs to member i % members and is connected only within it."""
        random, member = np.random.default_rng(seed), np.arange(units) % members
        # A spectral radius near 0.8 lets the past fade.
        weights = random.normal(0, 0.8 * np.sqrt(min(members / units, 1)), (units, units)) * (member[:, None] == member)
        input_weights = random.normal(0, 0.5 / np.sqrt(channels), (channels, units))
        leaks = np.geomspace(1, 0.01, units), np.array([[1.0], [0.4], [0.15], [0.05], [0.015]])
        return cls(input_weights, weights, random.normal(0, 0.3, units), *leaks)

    def advance(self, state: np.ndarray | None, inputs: np.ndarray) -> np.ndarray:
        """The (run, feature) state after one step of (run, channel) inputs. It starts as if they had always held."""
        drive, units = inputs @ self.input_weights + self.bias, len(self.bias)
        if state is None:
            return np.hstack([np.tanh(drive), np.tile(inputs, len(self.mean_leak))])
        cells, means = state[:, :units], state[:, units:].reshape(len(inputs), len(self.mean_leak), -1)
        cells = cells + self.leak * (np.tanh(drive + cells @ self.weights) - cells)
        means = means + self.mean_leak * (inputs[:, None] - means)
        return np.concatenate([cells, means.reshape(len(inputs), -1)], axis=1)

    def states(self, inputs: np.ndarray) -> np.ndarray:
        """(run, step, feature) for (run, channel, step)."""
        state, states = None, []
        for step in range(inputs.shape[2]):
            state = self.advance(state, inputs[:, :, step])
            states.append(state)
        return np.stack(states, axis=1)


def step_means(curves: np.ndarray, stride: int) -> np.ndarray:
    """The mean of each whole block of `stride` samples."""
    steps = curves.shape[2] // stride
    return curves[..., : steps * stride].reshape(*curves.shape[:2], steps, stride).mean(axis=3, dtype=float)


def ridge(gram: np.ndarray, moments: np.ndarray, penalty: float) -> np.ndarray:
    """Readout weights from F^T F and F^T Y of standardised features. The last is the constant, and goes free."""
    return np.linalg.solve(gram + np.diag(np.r_[np.full(len(gram) - 1, penalty * gram[-1, -1]), 1e-12]), moments)


class Stream:
    """Feed samples as they arrive, in the model's channel order, units and rate (see `model.inputs_`)."""

    def __init__(self, model: Any):
        self._model = model
        self._pending: list[np.ndarray] = []
        self._memory: dict[str, Any] = {}
        self._last: np.ndarray | None = None
        self._answer = None

    def update(self, sample: Any) -> Any:
        """The answer so far, or None before the first step is complete. A missing value repeats the one before."""
        inputs: Inputs = self._model.inputs_
        if isinstance(sample, dict):
            if missing := [name for name in inputs.channels if name not in sample]:
                raise InputError(f"the model needs channel {', '.join(missing)}, which is missing")
            sample = [sample[name] for name in inputs.channels]
        values = np.array(sample, float)
        if values.shape != inputs.shape[:1]:
            raise InputError(f"a sample holds one value for each of {inputs.shape[0]} channels, not {values.shape}")
        known = np.isfinite(values)
        missed = self._memory["missed"] = np.where(known, 0, self._memory.get("missed", 0) + 1)
        if not known.all():
            if self._last is None or missed.max() > 5 * self._model.stride_:
                name = inputs.channels[missed.argmax()] if inputs.channels else missed.argmax()
                raise InputError(f"channel {name} has given no value (NaN) for {missed.max()} samples")
            values = np.where(known, values, self._last)
        self._last = values
        self._pending.append(values)
        if len(self._pending) == self._model.stride_:
            self._answer = self._model._step(self._memory, np.mean(self._pending, axis=0)[None, :, None])
            self._pending.clear()
        return self._answer
