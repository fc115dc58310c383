"""The liquor paper's stacked sparse auto-encoder, under a softmax layer or an SVM."""

import numpy as np
from scipy.special import expit
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from enose.classifiers.bases.classifier import CurveClassifier
from enose.classifiers.bases.estimator import check_parameters
from enose.classifiers.curves.features import as_conductance
from enose.classifiers.learning.network import last_totals
from enose.classifiers.learning.stand_ins import KernelVotes


class StackedAutoencoder(CurveClassifier):
    """`epochs` counts for each auto-encoder and again for fine-tuning. `beta=0` gives the plain auto-encoder.

    The defaults are the paper's, but for `decay`, `batch_size` and `C`, which it does not give and are assumed.
    Under a softmax layer, `errors_` holds the mean squared training error before fine-tuning and after each epoch.
    """

    def __init__(
        self,
        hidden: tuple[int, ...] = (200, 100),
        epochs: int = 90,
        rho: float = 0.01,
        beta: float = 0.1,
        decay: float = 1e-4,
        pretraining_rate: float = 0.1,
        tuning_rate: float = 1.0,
        batch_size: int = 21,
        head: str = "bpnn",
        C: float = 10.0,
        device: str = "cpu",
        random_state: int | None = 0,
    ):
        self.hidden = hidden
        self.epochs = epochs
        self.rho = rho
        self.beta = beta
        self.decay = decay
        self.pretraining_rate = pretraining_rate
        self.tuning_rate = tuning_rate
        self.batch_size = batch_size
        self.head = head
        self.C = C
        self.device = device
        self.random_state = random_state

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        if not self.inputs_.is_table:
            # One sample a second; an array has no clock, and is thinned to about the paper's 364 samples.
            step = max(self.inputs_.rate or curves.shape[2] // 364, 1)
            kept = np.arange(0, curves.shape[2] - 0.5, step).round().astype(int)
            curves = as_conductance(curves[..., kept], self.inputs_)
        return curves.reshape(len(curves), -1).astype(float)

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        from enose.classifiers.learning.training import Trainer, as_arrays, forward

        rate = (0.0, 100.0)
        check_parameters(self, hidden=(1, 10_000), epochs=(1, 100_000), batch_size=(1, 10**6), head={"bpnn", "svm"})
        check_parameters(self, rho=(1e-6, 0.999), beta=rate, decay=(0.0, 1.0), pretraining_rate=rate, tuning_rate=rate)
        check_parameters(self, C=(1e-6, 1e9), random_state=(0, 2**32 - 1))
        trainer = Trainer(self.device, self.random_state, self.batch_size)
        self.scaler_ = MinMaxScaler().fit(described)  # a sigmoid can only reconstruct values between 0 and 1
        scaled = self.scaler_.transform(described)
        inputs = below = trainer.tensor(scaled)
        layers = trainer.new_layers([inputs.shape[1], *np.ravel(self.hidden), len(self.classes_)])
        for layer in layers[:-1]:
            trainer.pretrain(layer, below, self.epochs, self.pretraining_rate, self.decay, self.rho, self.beta)
            below = forward([layer], below)[-1].sigmoid_()
        if self.head == "svm":
            self.layers_ = as_arrays(layers[:-1])
            self.svm_ = SVC(C=self.C).fit(expit(last_totals(self.layers_, scaled)), codes)
        else:
            targets = trainer.tensor(np.eye(len(self.classes_))[codes])
            self.errors_ = trainer.fine_tune(layers, inputs, targets, self.epochs, self.tuning_rate).cpu().numpy()
            self.layers_ = as_arrays(layers)

    def _replace_runs(self) -> None:
        """The scaler's bounds trace the weakest and the strongest curve, so they are folded into the first layer."""
        weight, bias = self.layers_[0]
        self.layers_ = [(weight * self.scaler_.scale_, bias + weight @ self.scaler_.min_), *self.layers_[1:]]
        self.scaler_ = None
        if self.head == "svm":
            self.svm_ = KernelVotes.of(self.svm_)

    def _decide(self, described: np.ndarray) -> np.ndarray:
        totals = last_totals(self.layers_, self.scaler_.transform(described) if self.scaler_ else described)
        return self.svm_.predict(expit(totals)) if self.head == "svm" else totals.argmax(axis=1)
