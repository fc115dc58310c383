"""The Python side of the solver: its arrays, the events ahead of it and the curves behind it."""

from collections.abc import Sequence

import numpy as np

from enose.physics.errors import RunError
from enose.twin import arrays as a
from enose.twin import solver
from enose.twin.assembly import error_scales
from enose.twin.compiled import bound
from enose.twin.sampling import fill_samples

TOLERANCE = 6e-4
"""Of each step's second-order error estimate. The third-order result that is kept is far closer."""


class Engine:
    def __init__(self, model: a.Model, readouts: np.ndarray, tolerance: float = TOLERANCE) -> None:
        self.model, self.readouts = model, readouts
        self.progress = a.Progress(
            clock=np.zeros(1, a.CLOCK),
            vectors=np.zeros((a.VECTORS, model.rates.shape[1])),
            nodes=np.zeros((4, len(readouts))),
            events=np.zeros(0, a.EVENT),
            spans=np.empty((256, 2)),
            curves=np.empty((256, len(readouts), 4)),
        )
        self.progress.vectors[a.SCALE] = error_scales(model)
        self.clock = self.progress.clock[0]
        self.clock["proposal"], self.clock["tolerance"] = 0.1, tolerance
        if len(model.qcm):  # a crystal's signal is a small change in all the water that it holds
            self.clock["tolerance"] /= 5
        self._covered = 0.0
        self._stopped = 0.0
        self._one = np.empty(1)
        self._advance = bound(solver.advance, model, self.progress, 0.0, True)
        self._fill_one = bound(fill_samples, self.progress, readouts, 0, 0, 1, 1.0, self._one)

    @property
    def state(self) -> np.ndarray:
        """Valid after `stop_at`."""
        return self.progress.vectors[a.STATE]

    @property
    def amounts(self) -> np.ndarray:
        """The (compartment, gas) part of the state."""
        return self._parts(self.state, self.model)[1]

    @property
    def sorbed(self) -> np.ndarray:
        """The (crystal, gas, pool) part of the state."""
        return self._parts(self.state, self.model)[3]

    def cover(self, time: float) -> None:
        if time >= self._covered:
            self._run(time, False)
            self._stopped = -1.0

    def stop_at(self, time: float) -> None:
        """Make `state` the state at `time`, after which it and the model may be changed."""
        if time != self._stopped:
            self._run(time, True)
            self._stopped = time

    def sample(self, output: int, index: int, rate: float) -> float:
        self.cover(index / rate)
        self._fill_one(self.progress, self.readouts, output, index, 1, rate, self._one)
        return self._one.item()

    def fill(self, output: int, indices: range, rate: float, result: np.ndarray) -> None:
        """The last of `indices` must be covered. Threads may fill different outputs at once."""
        fill_samples(self.progress, self.readouts, output, indices.start, indices.step, rate, result)

    def release(self, before: float) -> None:
        spans, curves, rows = self.progress.spans, self.progress.curves, self.clock["rows"]
        first = max(np.searchsorted(spans[:rows, 0], before, "right") - 1, 0)
        spans[: rows - first], curves[: rows - first] = spans[first:rows], curves[first:rows]
        self.clock["rows"] = rows - first

    def pending_events(self) -> np.ndarray:
        return self.progress.events[self.clock["event"] :]

    def set_events(self, parts: Sequence[np.ndarray]) -> None:
        events = np.concatenate(parts)
        self.progress = self.progress._replace(events=events[np.argsort(events["time"], kind="stable")])
        self.clock["event"] = 0

    def swap(self, model: a.Model, readouts: np.ndarray) -> None:
        """Carry on, once stopped, with other parameters for the same sensors and perhaps further gases."""
        vectors, count = np.zeros((a.VECTORS, model.rates.shape[1])), len(self.model.gases)
        for new, old in zip(self._parts(vectors[a.STATE], model), self._parts(self.state, self.model), strict=True):
            new[tuple(map(slice, old.shape))] = old
        vectors[a.SCALE] = error_scales(model)
        model.qcm["zero"] = self.model.qcm["zero"]
        for name in ("setpoint", "gate"):
            model.gases[name][:count] = self.model.gases[name]
        self.model, self.readouts, self.progress = model, readouts, self.progress._replace(vectors=vectors)

    def _run(self, time: float, stop: bool) -> None:
        while (reached := self._advance(self.model, self.progress, time, stop)) < 0:
            if reached == solver.STALLED:
                raise RunError(
                    f"the physics has no finite solution at {self.clock['start']:g} s; check the rig's values"
                )
            spans, curves = (np.concatenate([x, np.empty_like(x)]) for x in (self.progress.spans, self.progress.curves))
            self.progress = self.progress._replace(spans=spans, curves=curves)
        self._covered = reached

    @staticmethod
    def _parts(state: np.ndarray, model: a.Model) -> tuple[np.ndarray, ...]:
        count = len(model.gases)
        oxides = a.THERMAL_STATES + a.GAS_ROWS * count
        crystals = oxides + a.MOS_STATES * len(model.mos)
        legs = crystals + 2 * count * len(model.qcm)
        return (
            state[: a.THERMAL_STATES],
            state[a.THERMAL_STATES : oxides].reshape(a.GAS_ROWS, count),
            state[oxides:crystals],
            state[crystals:legs].reshape(len(model.qcm), count, 2),
            state[legs:],
        )
