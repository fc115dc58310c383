"""The model under test: a bundled method, a saved model, or the user's own estimator or PyTorch module."""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from enose.classifiers import NO_ANSWER, Diagnosis, create, diagnose, load_model
from enose.classifiers.amounts.regressor import CurveRegressor
from enose.classifiers.bases.estimator import CurveEstimator
from enose.classifiers.curves.inputs import Inputs, read_like, read_training
from enose.classifiers.curves.targets import Names
from enose.classifiers.registry import unfitted
from enose.physics.errors import InputError
from enose.scenarios.regression.amounts import Amounts
from enose.scenarios.regression.networks import Network, is_network
from enose.scenarios.user_code import imported


def open_model(source: Any, folder: Path, target: Names = None) -> Any:
    """An estimator, from an object or from a name, a model file or `module:name` as seen from `folder`.

    With a `target`, a name is that of a model of amounts.
    """
    if isinstance(source, str | Path):
        if (folder / source).is_file() or (Path(source).suffix and ":" not in Path(source).name):
            return load_model(folder / source)
        if ":" not in str(source):
            return create(str(source), target=target) if target else create(str(source))
        source = imported(str(source), "model", folder)
    if is_network(source):
        return Network(source)
    if callable(source) and (isinstance(source, type) or not hasattr(source, "predict")):
        try:
            made = source()
        except TypeError:  # it may want the data's sizes, as a network's builder does
            return Network(source)
        source = Network(source) if is_network(made) else made
    if not hasattr(source, "predict"):
        raise InputError(f"a model needs a predict method or must be a PyTorch module, not a {type(source).__name__}")
    return source


def check_gives_amounts(model: Any) -> None:
    is_ours = isinstance(model, CurveEstimator | Network)
    if not isinstance(model, CurveRegressor) and (
        is_ours or (isinstance(model, BaseEstimator) and is_classifier(model))
    ):
        raise InputError("this model estimates no amounts of whole runs; use default, pls or a regressor of your own")


def is_trained(model: Any) -> bool:
    if not (hasattr(model, "fit") and isinstance(model, BaseEstimator)):
        return not hasattr(model, "fit") or any(name.endswith("_") for name in vars(model))
    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True


@dataclass
class Candidate:
    """A trained model with the form of input it takes: a dataset, or an array on `inputs` that may be flattened."""

    model: Any
    labels: np.ndarray
    inputs: Inputs | None = None
    is_flat: bool = False
    by_place: bool = False
    amounts: Amounts | None = None

    @classmethod
    def prepare(cls, model: Any, runs: Any, train: bool, seed: int, amounts: Amounts | None = None) -> Self:
        """Train a copy on `runs`, or only learn from them how to call the model."""
        if amounts and train:
            model, train = unfitted(_fresh(model, seed), target=amounts.names).fit(runs), False
        truth = runs["label"].values.astype(str)
        forms = [(None, False)]
        if not isinstance(model, CurveEstimator):
            forms = [(read_training(runs)[1], is_flat) for is_flat in (False, True)]  # type: ignore[misc]
        errors = []
        for inputs, is_flat in forms:
            candidate = cls(_fresh(model, seed) if train else model, np.unique(truth), inputs, is_flat, amounts=amounts)
            try:
                if train:
                    candidate.model.fit(candidate._input(runs), truth)
                first = runs.isel(run=slice(2 * len(candidate.labels)))
                if amounts:
                    candidate.errors(first)
                else:
                    candidate._read_labels(np.asarray(candidate.model.predict(candidate._input(first))))
                return candidate
            except InputError:
                raise
            except Exception as error:  # the user's code may raise anything
                errors.append(f"{'flat rows' if is_flat else '(run, channel, time) values'}: {error!r:.300}")
        raise InputError(f"the model fails on {'; and on '.join(errors)}")

    def predict(self, runs: Any) -> np.ndarray:
        answers = np.asarray(self.model.predict(self._input(runs)))
        if answers.size != runs.sizes["run"]:
            raise InputError(f"the model must give one label a run, not values of shape {answers.shape}")
        if not self.by_place:
            return answers.ravel().astype(str)
        places = answers.ravel().astype(int)
        return np.where(places < 0, NO_ANSWER, self.labels[np.maximum(places, 0)])

    def errors(self, runs: Any) -> np.ndarray:
        """(run, target) estimates minus the true amounts, which are NaN for a run that gets no answer."""
        assert self.amounts
        estimates = np.asarray(self.model.predict(self._input(runs)), float).reshape(runs.sizes["run"], -1)
        estimates = self.amounts.in_own_units(estimates, self.model)
        if estimates.shape[1] != len(self.amounts.names):
            raise InputError(f"the model gives {estimates.shape[1]} amounts a run, not {len(self.amounts.names)}")
        return np.where(np.isfinite(estimates), estimates, np.nan) - self.amounts.truth(runs)

    def diagnose(self, runs: Any) -> list[Diagnosis]:
        return diagnose(self.model, self._input(runs))

    def adapted(self, runs: Any) -> "Candidate":
        """A copy that has seen these runs, without their labels."""
        follower = copy.deepcopy(self)
        follower.model.adapt(follower._input(runs))
        return follower

    def _input(self, runs: Any) -> Any:
        """The signals, and nothing that a bench would not know."""
        if self.inputs is None:
            return runs.drop_dims("component", errors="ignore").assign_coords(
                label=("run", np.full(runs.sizes["run"], ""))
            )
        values = np.array(read_like(runs, self.inputs))  # a model may write into it
        return values.reshape(len(values), -1) if self.is_flat else values

    def _read_labels(self, answers: np.ndarray) -> None:
        """Numbers that are not the scenario's labels are places among its sorted labels."""
        known = np.asarray(getattr(self.model, "classes_", np.unique(answers)))
        are_places = known.dtype.kind in "iuf" and np.isin(known, np.arange(len(self.labels))).all()
        are_labels = np.isin(known.astype(str), self.labels)
        self.by_place = bool(are_places and (isinstance(self.model, Network) or not are_labels.all()))
        if not (self.by_place or are_labels.any()):
            raise InputError(
                f"the model answers {', '.join(map(str, known[:5]))}, "
                f"but the scenario's labels are {', '.join(self.labels[:10])}"
            )


def _fresh(model: Any, seed: int) -> Any:
    """An untrained copy. Seeds that were left open are set, so that a suite can be repeated."""
    model = clone(model, safe=False)
    settings = model.get_params() if hasattr(model, "get_params") else {}
    unset = {name: seed for name, value in settings.items() if name.endswith("random_state") and value is None}
    return model.set_params(**unset) if unset else model
