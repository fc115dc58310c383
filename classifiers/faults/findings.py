"""The faults found in some runs, and the words for them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from enose.classifiers.curves.inputs import Inputs
from enose.classifiers.faults.answers import Diagnosis
from enose.recordings.steps import by_sensor

FLAT_REASON = "no sensor responds, as when the pump is off or the valve stays shut"
MOST_DEAD = 0.5
"""The largest share of its channels that a model can do without."""


@dataclass(frozen=True)
class Findings:
    is_flat: np.ndarray
    """(run,): no sensor responded."""
    broken_at: np.ndarray
    """(run, channel): the share of the run after which the channel reads as a broken wire, or NaN."""
    is_dead: np.ndarray
    """(run, channel): at a normal level, but without a response."""
    is_quiet: np.ndarray
    """(run, channel): far weaker than the other channels, while those respond."""

    @classmethod
    def none(cls, runs: int, channels: int) -> Self:
        nowhere = np.zeros((runs, channels), bool)
        return cls(np.zeros(runs, bool), np.full((runs, channels), np.nan), nowhere, nowhere)

    @property
    def is_broken(self) -> np.ndarray:
        return ~np.isnan(self.broken_at)

    @property
    def has_failed(self) -> np.ndarray:
        """(run,): whether no model can use the run."""
        return self.is_flat | self.is_broken.any(axis=1)

    def with_dead(self, is_dead: np.ndarray) -> Self:
        """With these (run, channel) places dead, and not broken."""
        return replace(self, broken_at=np.where(is_dead, np.nan, self.broken_at), is_dead=self.is_dead | is_dead)

    def diagnoses(self, inputs: Inputs, copes: np.ndarray | bool = False, share: float = 1.0) -> list[Diagnosis]:
        """`copes` says for each run whether the model can do without its dead channels.

        `share` is the part of the run that was examined.
        """
        result = [Diagnosis()] * len(self.is_flat)
        copes, is_broken = np.broadcast_to(copes, len(result)), self.is_broken
        for run in np.flatnonzero(self.has_failed | self.is_dead.any(axis=1)):
            broken, dead = np.flatnonzero(is_broken[run]), np.flatnonzero(self.is_dead[run])
            if len(broken):
                sample = self.broken_at[run, broken].min() * share * inputs.shape[1]
                result[run] = Diagnosis(broken_reason(inputs, broken, sample), inputs.names(broken))
            elif self.is_flat[run] or len(dead) == inputs.shape[0]:
                result[run] = Diagnosis(FLAT_REASON)
            else:
                result[run] = Diagnosis("" if copes[run] else dead_reason(inputs, dead), inputs.names(dead))
        return result


def broken_reason(inputs: Inputs, channels: np.ndarray, sample: float = 0) -> str:
    names = by_sensor(inputs.names(channels), inputs.channels)
    reason = f"{', '.join(names)} {'reads' if len(names) == 1 else 'read'} as an open or shorted wire"
    if len(channels) == inputs.shape[0] > 1:
        reason = "all sensors read as if the power or the link was lost"
    if not sample:
        return reason
    if not inputs.rate:
        return f"{reason} from about sample {sample:.0f}"
    return f"{reason} from about {inputs.start + sample / inputs.rate:.0f} s"


def dead_reason(inputs: Inputs, channels: np.ndarray) -> str:
    names = by_sensor(inputs.names(channels), inputs.channels)
    return f"{', '.join(names)} responded in training but {'is' if len(names) == 1 else 'are'} dead now"
