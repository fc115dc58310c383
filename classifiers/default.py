"""The classifier that needs no tuning."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from enose.classifiers.base import CurveClassifier
from enose.classifiers.features import as_conductance, block_means


class Default(CurveClassifier):
    def predict_proba(self, X: object) -> np.ndarray:
        curves = self._read(X)
        return self.pipeline_.predict_proba(self._describe(curves))

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        if not self.inputs_.is_table:
            curves = block_means(as_conductance(curves, self.inputs_), 16)
        return curves.reshape(len(curves), -1)

    def _learn(self, described: np.ndarray, codes: np.ndarray, groups: np.ndarray | None) -> None:
        discriminant = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01)
        self.pipeline_ = make_pipeline(StandardScaler(), discriminant).fit(described, codes)

    def _decide(self, described: np.ndarray) -> np.ndarray:
        return self.pipeline_.predict(described)
