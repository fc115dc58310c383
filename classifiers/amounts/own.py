"""The user's own regressor, with the checks and intervals of the bundled ones."""

from typing import Any

import numpy as np
from sklearn.base import clone

from enose.classifiers.amounts.regressor import CurveRegressor
from enose.classifiers.curves.targets import Names
from enose.recordings import InputError


class OwnRegressor(CurveRegressor):
    """Fits a copy of `estimator` to each target, on (run, channel, time) values, or else on flat rows."""

    _is_rate_sensitive = False
    _inner_folds = 5

    def __init__(self, estimator: Any, target: Names = None):
        self.estimator = estimator
        self.target = target

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        return curves

    def _learn(self, described: np.ndarray, amounts: np.ndarray, fold: np.ndarray) -> np.ndarray:
        errors = []
        for self.takes_rows_ in (False, True):
            try:
                held_out = np.zeros_like(amounts)
                for is_tested in (fold == number for number in np.unique(fold)):
                    self._fit_copies(described[~is_tested], amounts[~is_tested])
                    held_out[is_tested] = self._estimate(described[is_tested])
                self._fit_copies(described, amounts)
                return np.asarray_chkfinite(held_out)
            except Exception as error:  # the user's code may raise anything
                errors.append(f"{'flat rows' if self.takes_rows_ else '(run, channel, time) values'}: {error!r:.300}")
        raise InputError(f"the model fails on {'; and on '.join(errors)}")

    def _fit_copies(self, curves: np.ndarray, amounts: np.ndarray) -> None:
        self.estimators_ = [clone(self.estimator, safe=False) for _ in amounts.T]
        for estimator, column in zip(self.estimators_, amounts.T, strict=True):
            estimator.fit(self._input(curves), column.copy())

    def _estimate(self, described: np.ndarray) -> np.ndarray:
        answers = [np.asarray(estimator.predict(self._input(described)), float) for estimator in self.estimators_]
        return np.transpose([column.reshape(len(described)) for column in answers])

    def _input(self, curves: np.ndarray) -> np.ndarray:
        values = curves.astype(float)  # a copy, since a model may write into it
        return values.reshape(len(values), -1) if self.takes_rows_ else values
