"""What all estimators share: reading arrays and datasets, and checking labels and parameters."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from enose.classifiers.curves.inputs import Inputs, as_dataset, read_like, read_training
from enose.classifiers.curves.targets import target_hint
from enose.recordings import InputError, option, unknown_name, without_long_tails


class CurveEstimator(BaseEstimator):
    """Takes a dataset, a (run, channel, time) array or a 2-D table, and remembers that form in `inputs_`."""

    inputs_: Inputs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _read(self, X: Any, fitting: bool = False, keep_gaps: bool = False) -> np.ndarray:
        if not fitting:
            check_is_fitted(self)
        dataset = as_dataset(X)
        if dataset is not None and "run" in dataset.dims:
            X = without_long_tails(dataset)
        is_flat = dataset is None and len(X.shape if hasattr(X, "shape") else np.asarray(X).shape) < 3
        if is_flat and not fitting and self.inputs_.shape[0] > 1 and not self.inputs_.is_table:
            raise InputError("expected (run, channel, time) values; give one run as X[None]")
        if is_flat:
            X = validate_data(self, X, reset=fitting, dtype=np.float64)[:, None, :]
        if not fitting:
            return read_like(X, self.inputs_, keep_gaps)
        curves, self.inputs_ = (X, Inputs(X.shape[1:], True)) if is_flat else read_training(X)
        self.n_features_in_ = curves.shape[1] * curves.shape[2]
        return curves


def checked_labels(y: Any, runs: int) -> np.ndarray:
    y = column_or_1d(y, warn=True)
    if y.dtype.kind not in "USO":
        assert_all_finite(y, input_name="y")
    if y.dtype.kind not in "USiub":
        check_classification_targets(y)
    if len(y) != runs:
        raise InputError(f"there are {runs} runs but {len(y)} labels")
    return y


def check_parameters(model: BaseEstimator, **allowed: Any) -> None:
    """Each keyword gives a parameter's choices as a set, or its range as (lowest, highest), whole if those are."""
    for name, rule in allowed.items():
        value = getattr(model, name)
        if isinstance(rule, set):
            if not isinstance(value, str) or value not in rule:
                raise unknown_name(name, value, sorted(rule))
            continue
        kind, words = (Integral, "a whole number") if isinstance(rule[0], int) else (Real, "a number")
        values = value if name == "hidden" and isinstance(value, list | tuple) and value else [value]
        if not all(isinstance(item, kind) and rule[0] <= item <= rule[1] for item in values):
            raise InputError(f"{name} must be {words} from {rule[0]:g} to {rule[1]:g}, not {value!r}")


def labelled(dataset: Any) -> Any:
    has_label = dataset["label"].values.astype(str) != ""
    if not has_label.any():
        raise InputError(
            f"no run has a label; give labels when importing, with {option('label')} or {option('pattern')}"
            + target_hint(dataset)
        )
    return dataset if has_label.all() else dataset.isel(run=np.flatnonzero(has_label))
