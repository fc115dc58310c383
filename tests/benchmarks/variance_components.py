"""How much sensors scatter between runs and between days, and how much of that they share."""

from typing import NamedTuple

import numpy as np
import pandas as pd

CAUSES = ("room", "rest", "own")
OUTLIER = 3.0
"""In robust standard deviations. A run that lies further out counts as if it lay there."""


class Campaign(NamedTuple):
    sensors: list[str]
    traits: dict[str, np.ndarray]
    """By parameter, as (run, sensor). The first is the level in clean air, and the second is the sensitivity."""
    samples: np.ndarray
    """For each run. Runs with the same value are meant to be alike."""
    days: np.ndarray
    is_metered: bool = False
    """Whether flow controllers set the dose. If not, what only the responses share is taken for the dose."""
    exposed: np.ndarray | None = None
    """ln R in the gas, or the logarithm of a crystal's shift, as (run, sensor). Nothing is fitted to it."""


def scatter_of(campaign):
    """A row for each sensor, and a column for each (level, parameter, figure).

    The figures are the standard deviation, and the correlations with three causes. The `room` is what the sensors'
    levels in clean air have in common, and `own` is the rest of one sensor's level. The `rest` is what else the
    responses to a metered dose share.
    """
    levels, rows = covariances(campaign), {name: {} for name in campaign.sensors}
    for level, covariance in levels.items():
        room, own = _shared_and_own(covariance[0, :, 0])
        for trait, parameter in enumerate(campaign.traits):
            if trait == 0:
                parts = {"room": room, "own": own, "rest": 0.0, "alone": 0.0}
            else:
                slope = _slopes(campaign, levels["run"], level) * (parameter == "sensitivity")
                left = {name: _less_baseline(each, trait, slope) for name, each in levels.items()}
                shared, alone = _split_responses(left, level, campaign.is_metered)
                rest = shared * (parameter == "sensitivity")
                parts = {"room": slope * room, "own": slope * own, "rest": rest, "alone": alone}
            deviation = np.maximum(np.sqrt(sum(part**2 for part in parts.values())), 1e-9)
            figures = {"deviation": deviation} | {cause: parts[cause] / deviation for cause in CAUSES}
            for sensor, name in enumerate(campaign.sensors):
                rows[name] |= {(level, parameter, figure): values[sensor] for figure, values in figures.items()}
    return pd.DataFrame(rows).T


def exposed_scatter(campaign):
    """The standard deviation of the exposed level: a row for each sensor, and a column for each level.

    Where the dose is not metered, it is that of the part which the sensors do not share.
    """
    levels = covariances(campaign._replace(traits={"exposed": campaign.exposed}))
    levels = {level: covariance[0, :, 0] for level, covariance in levels.items()}
    found = {level: np.hypot(*_split_responses(levels, level, campaign.is_metered)) for level in levels}
    return pd.DataFrame(found, campaign.sensors)


def covariances(campaign):
    """By level, as (trait, sensor, trait, sensor), from Henderson's third method."""
    values = np.hstack(list(campaign.traits.values()))
    samples, days = (pd.get_dummies(x).to_numpy(float) for x in (campaign.samples, campaign.days))
    both = np.hstack([samples, days])
    for _ in range(5):  # an outlier also moves the means that it is measured from
        errors = _residual(values, both)
        limit = OUTLIER * 1.4826 * np.median(np.abs(errors), axis=0)
        values = values - errors + errors.clip(-limit, limit)

    free = [len(values) - np.linalg.matrix_rank(design) for design in (both, samples)]
    within, overall = _residual(values, both), _residual(values, samples)
    found = {"run": within.T @ within / free[0]}
    if free[1] > free[0]:
        found["day"] = (overall.T @ overall - free[1] * found["run"]) / (_residual(days, samples) ** 2).sum()
    shape = len(campaign.traits), len(campaign.sensors)
    return {level: covariance.reshape(*shape, *shape) for level, covariance in found.items()}


def _residual(values, design):
    return values - design @ np.linalg.lstsq(design, values, rcond=None)[0]


def _slopes(campaign, between_runs, level):
    """How far each sensitivity follows its own baseline, which decides how much the exposed level scatters.

    The days are too few to show it. A resistance takes the slope between runs there, and a crystal takes none.
    """
    slopes = np.diag(between_runs[1, :, 0]) / np.diag(between_runs[0, :, 0])
    return slopes * (level == "run" or "baseline" in campaign.traits)


def _less_baseline(covariance, trait, slopes):
    """The covariance of a trait between sensors, once each has lost `slopes` times its own baseline."""
    count = len(slopes)
    weights = np.hstack([-np.diag(slopes), np.eye(count)])
    both = covariance[[0, trait]][:, :, [0, trait]].reshape(2 * count, 2 * count)
    return weights @ both @ weights.T


def _split_responses(levels, level, is_metered):
    """The shared and own standard deviations. A dose given by hand explains all that is shared, which is left out."""
    shared, own = _shared_and_own(levels[level])
    if is_metered:
        return shared, own
    if level == "day":
        # With few days any change looks shared, so the dose is taken to act on the sensors as it does between runs.
        pattern, _ = _shared_and_own(levels["run"])
        weights = pattern / np.diag(levels["run"])
        left = np.eye(len(pattern)) - np.outer(pattern, weights) / (pattern @ weights)
        own = np.sqrt(np.diag(left @ levels["day"] @ left.T).clip(0) / np.diag(left))
    return np.zeros_like(own), own


def _shared_and_own(covariance):
    """Each sensor's standard deviations from one cause that all share and from its own, by principal axis factoring.

    It works on correlations, so that one restless sensor does not add to the others' scatter.
    """
    deviations = np.sqrt(np.diag(covariance).clip(0))
    correlations = (covariance / np.outer(deviations, deviations).clip(1e-30)).clip(-1, 1)
    correlations *= np.outer(deviations > 0, deviations > 0)
    for _ in range(50):
        values, vectors = np.linalg.eigh(correlations)
        loadings = (vectors[:, -1] * np.sqrt(values[-1])).clip(-1, 1)
        np.fill_diagonal(correlations, loadings**2)
    return deviations * loadings * np.sign(loadings.sum()), deviations * np.sqrt(1 - loadings**2)
