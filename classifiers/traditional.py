"""The liquor paper's two traditional methods: hand-made features, a reduction, then an SVM or a network."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from enose.classifiers.base import CurveClassifier
from enose.classifiers.features import five_features


class Traditional(CurveClassifier):
    def __init__(self, method: str = "pca", head: str = "svm", components: int | None = None, C: float = 10.0):
        self.method = method
        self.head = head
        self.components = components
        self.C = C

    def _describe(self, curves: np.ndarray) -> np.ndarray:
        return (curves if self.inputs_.is_table else five_features(curves, self.inputs_)).reshape(len(curves), -1)

    def _learn(self, described: np.ndarray, codes: np.ndarray) -> None:
        reduction = PCA(min(self.components or 19, *described.shape), svd_solver="full")
        self.pipeline_ = make_pipeline(StandardScaler(), reduction, SVC(C=self.C)).fit(described, codes)

    def _decide(self, described: np.ndarray) -> np.ndarray:
        return self.pipeline_.predict(described)
