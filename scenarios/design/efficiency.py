"""How the job's model compares with the criterion's linear readout. No law gives that, so each study measures it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from enose.scenarios.design.score import Score

NEGLIGIBLE_ERROR = 0.002
"""About one run in a trial. It is added to errors before they are compared, as no trial can resolve less."""


@dataclass(frozen=True)
class Efficiency:
    ratio: float
    """The model's margin over the readout's."""
    guessing: float
    """The error with no margin at all."""

    @classmethod
    def of(cls, trials: Sequence[Score], guessing: float) -> "Efficiency":
        """From arrays that the model and the criterion both scored on the same units, the best first.

        The best has half the say. A model suits some arrays better than others, but the best was also a little lucky.
        """
        errors = np.array([(score.error, score.expected) for score in trials])
        found, expected = (errors[0] + errors.mean(axis=0)) / 2
        margins = _margin(np.array([found, expected]) + NEGLIGIBLE_ERROR, guessing)
        return cls(float(margins[0] / margins[1]), guessing)

    def errors(self, of_readout: np.ndarray) -> np.ndarray:
        """The model's, in the same order."""
        raised = of_readout + NEGLIGIBLE_ERROR
        scaled = 2 * self.guessing * ndtr(-self.ratio * _margin(raised, self.guessing))
        # A model that beats the readout may end below what was added, so then only its share is taken off.
        return scaled - NEGLIGIBLE_ERROR * np.minimum(scaled / raised, 1.0)

    def error(self, of_readout: float) -> float:
        return float(self.errors(np.array(of_readout)))


def _margin(errors: np.ndarray, guessing: float) -> np.ndarray:
    """In standard deviations. It stays a little above zero, so that a ratio of two is defined."""
    return np.maximum(-ndtri(np.minimum(errors / guessing, 1.0) / 2), 0.01)
