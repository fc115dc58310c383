"""Runs as points in a plane: by principal components, and by linear discriminants that never saw them."""

import numpy as np
import pandas as pd

from enose.classifiers.analysis.probe import Fitted, Probe, at_most
from enose.classifiers.analysis.runs import Runs
from enose.classifiers.learning.discriminant import principal_axes


def principal_scores(features: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Of centred features: the scores on up to `count` components, and each one's share of the variance."""
    variances, axes = principal_axes(features)
    return features @ _signed(axes[:, ::-1][:, :count]), variances[::-1][:count] / variances.sum()


def pca_tables(runs: Runs) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Scores and loadings. No label has a part in them."""
    scores, shares = principal_scores(runs.features.values, 2)
    names = [f"PC{number + 1} ({share:.1%})" for number, share in enumerate(shares)]
    return _tables(runs, np.ones(len(scores), bool), scores, names)


def lda_tables(runs: Runs, probe: Probe) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Scores and loadings. A discriminant would set its own training runs apart even if their labels were noise.

    So each run is placed by the fold that held it out, on that fold's own first two axes. The folds' planes are then
    turned and scaled until their class means lie on each other.
    """
    features, codes = runs.features.values, runs.codes
    everything = at_most(np.arange(len(codes)), codes)
    common = _plane(Fitted.of(features[everything], codes[everything]), features[:0])[0]
    scores = np.zeros((len(codes), 2))
    for fitted, test in probe.fits(features):
        means, points = _plane(fitted, features[test])
        target = common[fitted.known]
        left, sizes, right = np.linalg.svd(means.T @ (target - target.mean(axis=0)))
        scores[test] = points @ left @ right * sizes.sum() / max((means**2).sum(), 1e-300) + target.mean(axis=0)
    scores = scores[probe.scored, : min(len(runs.classes) - 1, features.shape[1], 2)]
    centres = pd.DataFrame(scores).groupby(codes[probe.scored]).transform("mean").to_numpy()
    scores /= max((scores - centres).std(), 1e-6 * scores.std(), 1e-300)
    return _tables(runs, probe.scored, scores, ["LD1", "LD2"][: scores.shape[1]])


def _plane(fitted: Fitted, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The class means and these runs on the two axes that set the means furthest apart. A missing axis is zero."""
    model = fitted.discriminant
    middle = model.means.mean(axis=0)
    means = model.means - middle
    weights = means - means @ model.deflation @ model.deflation.T
    values, vectors = np.linalg.eigh(weights @ means.T)
    values, vectors = values[::-1][:2], _signed(vectors[:, ::-1][:, :2])
    axes = weights.T @ vectors / np.sqrt(np.where(values > 1e-10 * abs(values[0]), values, np.inf))
    return means @ axes, ((fitted.tamed(features) - model.centre) / model.scale - middle) @ axes


def _signed(vectors: np.ndarray) -> np.ndarray:
    """With each one's largest entry positive, so that no library's choice mirrors a figure."""
    return vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])


def _tables(runs: Runs, shown: np.ndarray, scores: np.ndarray, axes: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A loading is the correlation of a feature with the scores."""
    features = runs.features
    left, right = (values - values.mean(axis=0) for values in (features.values[shown], scores))
    sizes = np.outer(np.linalg.norm(left, axis=0), np.linalg.norm(right, axis=0))
    loadings = left.T @ right / np.where(sizes > 0, sizes, np.inf)
    of_runs = {"run": runs.numbers[shown], "class": runs.classes[runs.codes[shown]]}
    of_features = {"sensor": np.array(runs.sensors)[features.sensor], "feature": features.names}
    return (
        pd.DataFrame(of_runs | dict(zip(axes, scores.T, strict=True))),
        pd.DataFrame(of_features | dict(zip(axes, loadings.T, strict=True))),
    )
