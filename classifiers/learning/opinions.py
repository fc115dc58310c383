"""Several views' (run, class) scores made into one, by what each showed on held-out runs."""

import numpy as np

from enose.classifiers.learning.discriminant import sharpen

Opinions = dict[str, np.ndarray]

FOREST = "forest"
FOREST_SHARE = 0.1
"""Of the say. The trees stay as sure on a new unit as on their own, where the discriminants fall quiet."""
RECOVERY = 0.6
"""The power to which confidence makes up for quieter views. Fitted, as docs/figures.md says."""


def weigh_views(held_out: Opinions, truth: np.ndarray) -> dict[str, float]:
    """A weight for each view: the larger, the less it loses on held-out runs. The weighted sum is calibrated."""
    if not len(truth):  # one run a class shows nothing about the views, so only the plainest have a say
        return {name: float(name in ("level", "log level", "log change")) for name in held_out}
    weights = {}
    for name, scores in held_out.items():
        factor, loss = sharpen(scores, truth)
        weights[name] = factor / (loss + 0.05)
    return _times(weights, sharpen(combined(held_out, weights), truth)[0])


def with_forest(weights: dict[str, float], held_out: Opinions, truth: np.ndarray) -> dict[str, float]:
    """The views' weights and the forest's, calibrated together."""
    weights = _times(weights, 1 - FOREST_SHARE) | {FOREST: FOREST_SHARE * sharpen(held_out[FOREST], truth)[0]}
    return _times(weights, sharpen(combined(held_out, weights), truth, finely=True)[0])


def combined(opinions: Opinions, weights: dict[str, float]) -> np.ndarray:
    return np.sum([weights[name] * scores for name, scores in opinions.items()], axis=0)


def contrast(opinions: Opinions, weights: dict[str, float]) -> np.ndarray:
    """For each run, how strongly the views tell the classes apart, whether or not they agree."""
    names = [name for name in opinions if name != FOREST]
    return np.array([weights[name] for name in names]) @ np.std([opinions[name] for name in names], axis=2) + 1e-12


def steadied(opinions: Opinions, weights: dict[str, float], usual_contrast: float) -> np.ndarray:
    """The combined scores, with part of the contrast restored that a run has lost.

    A new unit or day moves a run away from every class. That quietens each view far more than it makes it wrong.
    """
    return combined(opinions, weights) * (usual_contrast / contrast(opinions, weights))[:, None] ** RECOVERY


def vote_scores(shares: np.ndarray) -> np.ndarray:
    """The offset keeps a class without votes from being ruled out."""
    return np.log(shares + 0.03)


def _times(weights: dict[str, float], factor: float) -> dict[str, float]:
    return {name: factor * weight for name, weight in weights.items()}
