"""Laws of ageing. Times are seconds, and a change is that of a parameter's logarithm. Every form here is assumed."""

import math
from functools import lru_cache

import numpy as np

from enose.physics.noise import stream

DAY = 86400.0
WEEK, YEAR = 7 * DAY, 365.25 * DAY
MONTH = YEAR / 12
LONGEST_AGE = 20 * YEAR
COATING_DENSITY = 1100.0
"""Assumed, in kg/m³."""
_WEEKS = int((LONGEST_AGE + 10 * YEAR) / WEEK) + 2  # the longest campaign may start at the greatest age
_DAYS = 1009


def root_time(age: float) -> float:
    """sqrt(t / 1 year): the course of a change that diffusion limits."""
    return math.sqrt(age / YEAR)


def wander(names: tuple[object, ...], since: float, until: float, spread: float, scatter: float) -> float:
    """The change between two times of the random path with these names.

    The path is a random walk that spreads by `spread` in a year, plus a `scatter` drawn anew each day, so the
    variance is spread² t / 1 year + 2 scatter². It is laid out in advance: all times cost the same, in any order.
    """
    walk, days = _path(names)
    return spread * (_between(walk, until / WEEK) - _between(walk, since / WEEK)) + scatter * (
        _between(days, until / DAY, True) - _between(days, since / DAY, True)
    )


def burn_in(age: float, time_constant: float) -> float:
    """What is left of a new sensor's departure from its settled values: exp(-t / tau)."""
    return math.exp(-age / time_constant)


def poisoning(dose: float) -> float:
    """The change of sensitivity as sites are blocked: -ln(1 + dose), with the dose in multiples of what halves it."""
    return -math.log1p(dose)


def crystal_ageing(age: float, first_year: float, time_constant: float) -> float:
    """df / f = A ln(1 + t / tau), with A such that the first year gives `first_year`."""
    return first_year * math.log1p(age / time_constant) / math.log1p(YEAR / time_constant)


def climate_swing(time: float, daily: float, seasonal: float) -> float:
    """Two sines that rise through zero at time 0, a spring morning."""
    return daily * math.sin(math.tau * time / DAY) + seasonal * math.sin(math.tau * time / YEAR)


@lru_cache(maxsize=2048)
def _path(names: tuple[object, ...]) -> tuple[np.ndarray, np.ndarray]:
    draws = stream("drift", *names).standard_normal(_WEEKS + _DAYS, np.float32)
    return np.cumsum(draws[:_WEEKS]) * root_time(WEEK), draws[_WEEKS:].copy()


def _between(knots: np.ndarray, position: float, independent: bool = False) -> float:
    index, part = divmod(position, 1)
    value = (1 - part) * knots.item(int(index) % len(knots)) + part * knots.item(int(index + 1) % len(knots))
    return value / math.hypot(1 - part, part) if independent else value  # which keeps the variance between days
