"""How much sensors scatter between runs and between days, and how much of that they share."""

from typing import NamedTuple

import numpy as np
import pandas as pd

OUTLIER = 3.0
"""In robust standard deviations. A run that lies further out counts as if it lay there."""


class Campaign(NamedTuple):
    sensors: list[str]
    traits: dict[str, np.ndarray]
    """By parameter, as (run, sensor). The first is the level in clean air."""
    samples: np.ndarray
    """For each run. Runs with the same value are meant to be alike."""
    days: np.ndarray
    is_metered: bool = False
    """Whether flow controllers set the dose. If not, what only the responses share is taken for the dose."""


def scatter_of(campaign):
    """A row for each sensor, and a column for each (level, parameter, figure).

    The figures are the standard deviation, and the correlations with two causes that all sensors share. The `room` is
    what their levels in clean air have in common. The `rest` is what else the responses to a metered dose share.
    """
    levels, rows = covariances(campaign), {}
    for sensor, name in enumerate(campaign.sensors):
        rows[name] = {}
        for level, covariance in levels.items():
            for trait, parameter in enumerate(campaign.traits):
                variance = max(covariance[trait, sensor, trait, sensor], 0)
                # The days are too few to show more, and a baseline that moves within a run feigns another decay time.
                shows_room = trait == 0 or (level, parameter) == ("run", "sensitivity")
                room = _with_room(covariance, trait, sensor) if shows_room else 0.0
                own, rest = max(variance - room**2, 0), 0.0
                if trait > 0:
                    own = _own_variance(covariance[trait, :, trait], levels["run"][trait, :, trait], sensor)
                if parameter == "sensitivity" and campaign.is_metered:
                    rest = np.sqrt(max(variance - own - room**2, 0))
                deviation = max(np.sqrt(own + room**2 + rest**2), 1e-9)
                figures = {"deviation": deviation, "room": room / deviation, "rest": rest / deviation}
                rows[name] |= {(level, parameter, figure): value for figure, value in figures.items()}
    return pd.DataFrame(rows).T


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


def _with_room(covariance, trait, sensor):
    """The covariance of a sensor's trait with the room, as the other sensors show it."""
    variances = np.diag(covariance[0, :, 0])
    others = [other for other in np.flatnonzero(variances > 0) if other != sensor]
    sizes = np.sqrt(variances[others])
    correlations = covariance[0, :, 0][np.ix_(others, others)] / np.outer(sizes, sizes)
    shared = correlations[~np.eye(len(others), dtype=bool)].mean()
    limit = np.sqrt(max(covariance[trait, sensor, trait, sensor], 0))
    found = (covariance[trait, sensor, 0, others] / sizes).mean() / np.sqrt(shared) if shared > 0 else 0.0
    return np.clip(found, -limit, limit)


def _own_variance(covariance, between_runs, sensor):
    """What the mean of the other sensors does not predict, less the scatter of that mean itself."""
    count = len(covariance)
    alone = np.eye(count)[sensor]
    others = (1 - alone) / (count - 1)
    weights = alone - others * (alone @ between_runs @ others) / (others @ between_runs @ others)
    return max(weights @ covariance @ weights, 0) * (count - 1) / count
