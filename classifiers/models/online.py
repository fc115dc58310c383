"""Recognition while a run is still going on, with a confidence that means what it says."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from enose.classifiers.bases.classifier import CurveClassifier
from enose.classifiers.bases.estimator import check_parameters
from enose.classifiers.curves.views import levels, positive_floor
from enose.classifiers.faults.answers import no_answer_for
from enose.classifiers.faults.run_watch import RunWatch, fit_checkpoints
from enose.classifiers.learning.discriminant import sharpen
from enose.classifiers.learning.folds import inner_folds
from enose.classifiers.learning.reservoir import Reservoir, ridge, step_means
from enose.classifiers.models.streams import Stream

MOST_STEPS = 200
WINDOWS = 24
PENALTIES = (1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-6)


class Answer(NamedTuple):
    label: Any
    confidence: float


class ReservoirClassifier(CurveClassifier):
    """A reservoir driven by each channel's change since the run began, so it needs no recovered baseline.

    Each stretch of the run has its own readout. Its penalty and its confidence are set on held-out groups.
    """

    def __init__(self, units: int = 80, random_state: int | None = 0):
        self.units = units
        self.random_state = random_state

    def stream(self) -> Stream:
        """Start a run. `update(sample)` then returns an `Answer`; past the training length, the last one stands."""
        check_is_fitted(self)
        return Stream(self)

    def predict_proba(self, X: Any) -> np.ndarray:
        """(run, class) probabilities at the end of each run, which are NaN for a run that gets no answer."""
        return self.proba_over_time(X)[:, -1]

    def proba_over_time(self, X: Any) -> np.ndarray:
        """(run, step, class), each step from the samples up to it. `seconds()` times the steps."""
        return self._per_run(X, lambda model, described: model._over_time(described))

    def seconds(self) -> np.ndarray:
        """When each step ends, since the exposure (or since the first sample; in samples for a bare array)."""
        ends = np.arange(1, len(self.window_) + 1) * self.stride_
        return ends / (self.inputs_.rate or 1.0) - (self.inputs_.onset or 0.0)

    @property
    def stride_(self) -> int:
        return -(-self.inputs_.shape[1] // MOST_STEPS)

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        return curves.reshape(len(curves), -1, 1) if self.inputs_.is_table else step_means(curves, self.stride_)

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        check_parameters(self, units=(1, 2000), random_state=(0, 2**32 - 1))
        self.floor_ = positive_floor(described, self.inputs_.is_signed | self.inputs_.is_table)
        self.centre_, self.scale_ = np.zeros_like(self.floor_), np.ones_like(self.floor_)
        change = self._drive(described, described[..., :1])
        self.centre_ = change.mean(axis=(0, 2))[:, None]
        self.scale_ = np.maximum(change.std(axis=(0, 2))[:, None], 1e-30)
        self.reservoir_ = Reservoir.draw(described.shape[1], self.units, self.random_state)
        states = self.reservoir_.states(self._drive(described, described[..., :1]))
        fold = inner_folds(codes, self._groups)
        steps = states.shape[1]
        self.window_ = np.arange(steps) * min(WINDOWS, steps) // steps
        windows = range(self.window_[-1] + 1)
        fits = [_readout(states[:, self.window_ == index], codes, fold) for index in windows]
        self.readouts_, self.sharpness_ = np.array([fit[0] for fit in fits]), np.concatenate([fit[1] for fit in fits])
        onset = self.inputs_.baseline_samples // self.stride_
        self.checkpoints_ = fit_checkpoints(described, onset, self.inputs_.is_signed)

    def _drive(self, values: np.ndarray, first: np.ndarray) -> np.ndarray:
        start = 0 if self.inputs_.is_table else levels(first, self.floor_)
        return (levels(values, self.floor_) - start - self.centre_) / self.scale_

    def _probabilities(self, state: np.ndarray, step: int) -> np.ndarray:
        readout = self.readouts_[self.window_[step]]
        return softmax(self.sharpness_[step] * (state @ readout[:-1] + readout[-1]), axis=1)

    def _over_time(self, described: np.ndarray) -> np.ndarray:
        states = self.reservoir_.states(self._drive(described, described[..., :1]))
        return np.stack([self._probabilities(states[:, step], step) for step in range(states.shape[1])], axis=1)

    def _decide(self, described: np.ndarray) -> np.ndarray:
        return self._over_time(described)[:, -1].argmax(axis=1)

    def _watch(self) -> RunWatch:
        return RunWatch(self.inputs_, self.liveness_, self.checkpoints_, len(self.window_))

    def _no_answer(self) -> Answer:
        return Answer(no_answer_for(self.classes_), np.nan)

    def _step(self, memory: dict[str, Any], values: np.ndarray) -> Answer:
        step = memory["step"] = memory.get("step", -1) + 1
        if step < len(self.window_):
            drive = self._drive(values, memory.setdefault("first", values))[..., 0]
            memory["state"] = self.reservoir_.advance(memory.get("state"), drive)
        chances = self._probabilities(memory["state"], min(step, len(self.window_) - 1))[0]
        return Answer(self.classes_.tolist()[chances.argmax()], float(chances.max()))


def _readout(states: np.ndarray, codes: np.ndarray, fold: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """From (run, step, feature) states: (feature + 1, class) weights, and the factor that calibrates each step."""
    centre, scale = states.mean(axis=(0, 1)), states.std(axis=(0, 1)) + 1e-9
    features = np.concatenate([(states - centre) / scale, np.ones((*states.shape[:2], 1))], axis=2)
    targets = np.eye(codes.max() + 1)[codes]
    parts = [fold == number for number in np.unique(fold)]
    rows = [features[part].reshape(-1, features.shape[2]) for part in parts]
    grams = np.array([block.T @ block for block in rows])
    moments = np.array([features[part].sum(axis=1).T @ targets[part] for part in parts])
    truth = np.concatenate([codes[part] for part in parts])
    others = list(zip(rows, grams.sum(axis=0) - grams, moments.sum(axis=0) - moments, strict=True))
    trials = []
    for penalty in PENALTIES:
        scores = np.concatenate([block @ ridge(gram, moment, penalty) for block, gram, moment in others])
        scores = scores.reshape(len(truth), states.shape[1], -1)
        trials.append((sharpen(scores[:, states.shape[1] // 2], truth)[1], penalty, scores))
    _, penalty, scores = min(trials, key=lambda trial: trial[0])
    weights = ridge(grams.sum(axis=0), moments.sum(axis=0), penalty)
    weights = np.vstack([weights[:-1] / scale[:, None], weights[-1] - centre / scale @ weights[:-1]])
    return weights, [sharpen(step, truth)[0] for step in scores.transpose(1, 0, 2)]
