"""The checks for failed sensors, applied while a run is still going on."""

import numpy as np

from enose.classifiers.curves.inputs import SHORTEST_CURVE, Inputs
from enose.classifiers.faults.findings import broken_reason
from enose.classifiers.faults.liveness import Liveness
from enose.classifiers.faults.outlines import Outlines

CHECKED_SHARES = (1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
"""Of the time from the exposure to the end of a run."""


def fit_checkpoints(steps: np.ndarray, onset: int, is_signed: np.ndarray) -> list[tuple[int, Liveness]]:
    """From (run, channel, step) training runs: what the sensors had done after a few numbers of steps."""
    length = steps.shape[2]
    counts = {max(onset + round(share * (length - onset)), SHORTEST_CURVE) for share in CHECKED_SHARES}
    reached = [count for count in sorted(counts) if count <= length]
    return [(count, Liveness.fit(Outlines.of(steps[..., :count]), is_signed)) for count in reached]


class RunWatch:
    """Follows one run. A broken wire is final; a flat or dead sensor is judged again at each checkpoint."""

    def __init__(self, inputs: Inputs, liveness: Liveness | None, checkpoints: list[tuple[int, Liveness]], length: int):
        self._inputs, self._liveness, self._checkpoints, self._length = inputs, liveness, dict(checkpoints), length
        self._steps: list[np.ndarray] = []
        self._was_wild = np.zeros(inputs.shape[0], bool)
        self._broken = self._doubt = ""

    def update(self, values: np.ndarray) -> tuple[np.ndarray, str]:
        """The step's values as the model may use them, and why there is no answer, if there is none."""
        if len(self._steps) >= self._length:
            return self._steps[-1], self._broken or self._doubt
        is_wild = np.isnan(values)
        if self._liveness:
            last = self._steps[-1] if self._steps else values
            was_far, is_far = self._liveness.is_wild(np.c_[last, values]).T
            is_wild |= (is_far & ~was_far) | self._liveness.is_absurd(values[:, None])[:, 0]
        spike = ""
        if is_wild.any():
            spike = broken_reason(self._inputs, np.flatnonzero(is_wild))
            if not self._steps or (is_wild & self._was_wild).any():
                self._broken = spike
            values = np.where(is_wild, self._steps[-1] if self._steps else 1.0, values)
        self._was_wild = is_wild
        self._steps.append(values)
        if liveness := self._checkpoints.get(len(self._steps)):
            findings = liveness.examine(Outlines.of(np.transpose(self._steps)[None]))
            self._doubt = findings.diagnoses(self._inputs, share=len(self._steps) / self._length)[0].reason
        return values, self._broken or spike or self._doubt
