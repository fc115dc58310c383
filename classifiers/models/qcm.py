"""The QCM paper's method: a network trained on pure odours names one odour, and a second after subtracting it."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from enose.classifiers.bases.estimator import check_parameters
from enose.classifiers.bases.mixtures import PureOdourClassifier
from enose.classifiers.curves.features import maxima_and_variation
from enose.classifiers.faults.answers import no_answer_for
from enose.classifiers.learning.network import last_totals
from enose.recordings import unknown_name


class Separation(NamedTuple):
    pairs: np.ndarray
    """(run, 2) labels: the winner, then the second odour."""
    outputs: np.ndarray
    """(run, class) for the mixture: the paper's Table 4."""
    outputs_after: np.ndarray
    """The same after the subtraction: Table 5."""


class SubtractionNetwork(PureOdourClassifier):
    """`rate`, `goal` and `subtraction` are the paper's. It gives no `hidden` size and no limit: those are assumed."""

    def __init__(
        self,
        hidden: int = 10,
        rate: float = 0.3,
        goal: float = 0.05,
        subtraction: float = 0.9,
        most_updates: int = 200_000,
        device: str = "cpu",
        random_state: int | None = 0,
    ):
        self.hidden = hidden
        self.rate = rate
        self.goal = goal
        self.subtraction = subtraction
        self.most_updates = most_updates
        self.device = device
        self.random_state = random_state

    def separate(self, X: Any, subtract: str = "features") -> Separation:
        """The two odours of each mixture x. The second is the best of the others for z = x - 0.9 y.

        `subtract` says what y is: the first odour's pure "features", which departs from the paper's wording; that
        odour's "output", as the paper words it, taken from each of the network's scaled inputs; or "nothing".
        """
        _, features, refused = self._checked(X)
        outputs = self._outputs(features)
        first = outputs.argmax(axis=1)
        readings = {"features": self.pure_[first], "output": outputs.max(axis=1)[:, None] * self.scale_, "nothing": 0}
        if subtract not in readings:
            raise unknown_name("thing to subtract", subtract, readings)
        after = self._outputs(features - self.subtraction * readings[subtract])
        second = np.where(np.arange(len(self.classes_)) == first[:, None], -1, after).argmax(axis=1)
        pairs = np.column_stack([first, second])
        pairs[refused], outputs[refused], after[refused] = -1, np.nan, np.nan
        return Separation(np.append(self.classes_, no_answer_for(self.classes_))[pairs], outputs, after)

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        return curves.reshape(len(curves), -1) if self.inputs_.is_table else maxima_and_variation(curves, self.inputs_)

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        from enose.classifiers.learning.training import Trainer, as_arrays

        check_parameters(self, hidden=(1, 10_000), rate=(0.0, 100.0), goal=(0.0, 1e9), subtraction=(0.0, 10.0))
        check_parameters(self, most_updates=(1, 10**9), random_state=(0, 2**32 - 1))
        trainer = Trainer(self.device, self.random_state, batch_size=1)
        # The paper names no scaling, and a sigmoid needs one: all maxima are divided by the largest.
        self.scale_ = np.full(described.shape[1], max(np.abs(described).max(), 1e-30))
        if not self.inputs_.is_table:
            self.scale_[-1] = 1  # the coefficient of variation has no unit
        self.pure_ = np.array([described[codes == code].mean(axis=0) for code in range(len(self.classes_))])
        layers = trainer.new_layers([described.shape[1], *np.ravel(self.hidden), len(self.classes_)])
        inputs, targets = trainer.tensor(described / self.scale_), trainer.tensor(np.eye(len(self.classes_))[codes])
        epochs = -(-self.most_updates // len(codes))
        self.error_ = trainer.train_to_error(layers, inputs, targets, self.rate, self.goal, epochs)
        self.layers_ = as_arrays(layers)
        if self.error_ > self.goal:
            warnings.warn(f"training stopped before its error fell to {self.goal}", ConvergenceWarning, stacklevel=2)

    def _outputs(self, features: np.ndarray) -> np.ndarray:
        return expit(last_totals(self.layers_, features / self.scale_))

    def _decide(self, described: np.ndarray) -> np.ndarray:
        return self._outputs(described).argmax(axis=1)
