"""What all estimators share: reading arrays and datasets, labels, and the scikit-learn contract."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from enose.classifiers.folds import dependent_runs
from enose.classifiers.inputs import Inputs, as_dataset, read_like, read_training
from enose.classifiers.liveness import Liveness
from enose.classifiers.rates import KeptRuns
from enose.recordings import InputError, unknown_name


class CurveEstimator(BaseEstimator):
    """Takes a dataset, a (run, channel, time) array or a 2-D table, and remembers that form in `inputs_`."""

    inputs_: Inputs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _read(self, X: Any, fitting: bool = False) -> np.ndarray:
        if not fitting:
            check_is_fitted(self)
        is_flat = as_dataset(X) is None and len(X.shape if hasattr(X, "shape") else np.asarray(X).shape) < 3
        if is_flat and not fitting and self.inputs_.shape[0] > 1 and not self.inputs_.is_table:
            raise InputError("expected (run, channel, time) values; give one run as X[None]")
        if is_flat:
            X = validate_data(self, X, reset=fitting, dtype=np.float64)[:, None, :]
        if not fitting:
            return read_like(X, self.inputs_)
        curves, self.inputs_ = (X, Inputs(X.shape[1:], True)) if is_flat else read_training(X)
        self.n_features_in_ = curves.shape[1] * curves.shape[2]
        return curves


class CurveClassifier(ClassifierMixin, CurveEstimator):
    """Subclasses describe each run on its own, then learn from the descriptions.

    `_describe` sees no other run and fits nothing, so cross-validation calls it once for all folds.
    While `_learn` runs, `_groups` says which runs depend on each other.
    """

    _is_rate_sensitive = False

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Labels and groups come from the dataset unless they are given. Groups guide any inner validation."""
        dataset = as_dataset(X)
        if dataset is not None and y is None:
            X = labelled(dataset)
            y = X["label"].values.astype(str)
        if dataset is not None and groups is None:
            groups = dependent_runs(as_dataset(X))[0]
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        curves = self._read(X, fitting=True)
        self._fit_described(self._describe(curves), y, groups)
        self.liveness_ = None if self.inputs_.is_table else Liveness.fit(curves)
        if self._is_rate_sensitive:
            self.kept_ = KeptRuns.of(curves, self.inputs_, y, groups)
        return self

    def predict(self, X: Any) -> np.ndarray:
        model, described = self._prepare(X)
        return self._name(model._decide(described))

    def _prepare(self, X: Any) -> tuple[Self, np.ndarray]:
        """The model that suits X, and its description of X.

        Interpolation cannot put back the slopes and noise that a slower recording lacks. A model that reads those
        is refitted, for this call, to its own training runs at the slower rate.
        """
        dataset, kept, model = as_dataset(X), getattr(self, "kept_", None), self
        if dataset is not None and kept and dataset.attrs.get("axis") != "feature" and kept.is_faster_than(dataset):
            model = clone(self)
            curves, model.inputs_ = kept.at_rate_of(dataset)
            model._fit_described(model._describe(curves), kept.labels, kept.groups)
        curves = model._read(X if dataset is None else dataset)
        return model, model._describe(curves)

    def _name(self, indices: np.ndarray) -> np.ndarray:
        return self.classes_[indices]

    def _fit_described(self, described: np.ndarray, y: Any, groups: Any = None) -> Self:
        y = column_or_1d(y, warn=True)
        if y.dtype.kind not in "USO":
            assert_all_finite(y, input_name="y")
        if y.dtype.kind not in "USiub":
            check_classification_targets(y)
        if len(y) != len(described):
            raise InputError(f"there are {len(described)} runs but {len(y)} labels")
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"all runs belong to one class, {str(y[0])!r}; a classifier needs two or more")
        self._groups = np.arange(len(y)) if groups is None else np.asarray(groups)
        try:
            self._learn(described, codes)
        finally:
            del self._groups
        return self

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        raise NotImplementedError

    def _decide(self, described: np.ndarray) -> np.ndarray:
        """Indices into `classes_`."""
        raise NotImplementedError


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
        raise InputError("no run has a label; give labels when importing (see 'enose import --help')")
    return dataset if has_label.all() else dataset.isel(run=np.flatnonzero(has_label))
