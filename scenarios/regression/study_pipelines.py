"""The pipelines that the drift study compares: a view of the features, standardised, and a classifier."""

import warnings

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

_VIEWS = {
    "raw": lambda x: x,
    "log": lambda x: np.log(np.abs(x) + 0.01),
    "change": lambda x: x[..., 0],
    "ratio": lambda x: x[..., 1],
    "pattern": lambda x: x / np.linalg.norm(x, axis=1, keepdims=True),
    "shape": lambda x: np.arcsinh(3000 * x[..., 2:] / (np.abs(x[..., :1]) + 1)),
}
_HEADS = {
    "logistic": LogisticRegression(max_iter=1000),
    "SVM": SVC(C=10),
    "LDA": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.05),
    "neighbours": KNeighborsClassifier(3),
    "forest": RandomForestClassifier(50, random_state=0),
    "tree": DecisionTreeClassifier(random_state=0),
    "Bayes": GaussianNB(),
    "network": MLPClassifier(64, max_iter=300, random_state=0),
}
PIPELINES = (
    *(f"raw {head}" for head in _HEADS),
    *("log logistic", "log LDA", "log SVM", "ratio logistic", "ratio SVM"),
    *("pattern logistic", "pattern neighbours", "shape logistic", "shape SVM", "change LDA", "change SVM"),
    *(f"{view} {head} per-batch" for view in ("raw", "log", "pattern") for head in ("logistic", "SVM")),
)


class Pipeline:
    """A "per-batch" pipeline standardises each batch by its own runs; the others keep the training runs' scale."""

    def __init__(self, name: str, runs: np.ndarray, labels: np.ndarray) -> None:
        self.view, head, *per_batch = name.split()
        self.is_per_batch, rows = bool(per_batch), self._rows(runs)
        self.scale = _scale(rows, np.ones(len(rows)))
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            self.head = clone(_HEADS[head]).fit((rows - self.scale[0]) / self.scale[1], labels)

    def predict(self, batches: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Labels for (batch, run, channel, feature) values, in which each run counts by its weight."""
        rows = self._rows(np.concatenate(batches)).reshape(*batches.shape[:2], -1)
        centre, width = _scale(rows, weights) if self.is_per_batch else self.scale
        return self.head.predict(np.concatenate((rows - centre) / width)).reshape(batches.shape[:2])

    def _rows(self, runs: np.ndarray) -> np.ndarray:
        return _VIEWS[self.view](runs.astype(float)).reshape(len(runs), -1)


def _scale(rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centre = np.average(rows, -2, weights, keepdims=True)
    return centre, np.sqrt(np.average((rows - centre) ** 2, -2, weights, keepdims=True))
