"""Other values that the parts' uncertain parameters might have."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from enose.physics.compounds import WATER
from enose.physics.noise import stream
from enose.physics.transducer import Transducer
from enose.scenarios.scenario import Scenario

DOUBT = {"assumed": 0.7, "sourced": 0.2, "fitted": 0.1}
"""Assumed: the standard deviation of a parameter's logarithm, by where its value comes from."""
INFERRED_DOUBT, COMMON_SHARE = 2.2, 0.7
"""The same for a response that no curve states, and the share of its variance that belongs to the compound and so to
all parts. They are fitted to the catalogue, by inferring each measured MOS curve as if it were missing. For other kinds
of sensor they are assumed."""


class Draw(NamedTuple):
    """One of `count` sets of values. Together they cover each parameter's range evenly, as a Latin hypercube."""

    purpose: str
    number: int
    out_of: int


class Specimen(NamedTuple):
    """One manufactured unit of an array, with drawn values or with those as written."""

    unit: tuple[str, int]
    draw: Draw | None = None


def specimens_for(purpose: str, as_written: int, drawn: int = 0) -> list[Specimen]:
    """No two purposes share a unit or a draw. Those with drawn values come last."""
    draws = [*[None] * as_written, *draws_for(purpose, drawn)]
    return [Specimen((purpose, place), draw) for place, draw in enumerate(draws)]


def draws_for(purpose: str, count: int) -> list[Draw]:
    return [Draw(purpose, number, count) for number in range(count)]


def sensors_of(specimen: Specimen, scenario: Scenario) -> list[Transducer]:
    return [drawn(sensor, scenario, specimen.draw) if specimen.draw else sensor for sensor in scenario.rig.sensors]


def drawn(written: Transducer, scenario: Scenario, draw: Draw) -> Transducer:
    """The draw belongs to the part, so its copies and its heater voltages move together."""
    part = part_of(written)

    def normal(*names: str) -> float:
        return _normals(scenario.seed, draw.purpose, draw.out_of, *names)[draw.number]

    def factor(parameter: str) -> float:
        return math.exp(DOUBT[written.origin_of(parameter)[0]] * normal(part, parameter))

    def log_gain(gas: str) -> float:
        origin = written.origin_of_response(gas)
        if gas in written.gases or origin != "assumed":
            return DOUBT[origin] * normal(part, gas)
        luck = COMMON_SHARE**0.5 * normal(gas) + (1 - COMMON_SHARE) ** 0.5 * normal(part, gas)
        # Assumed: a datasheet lists the gases that its part is good for, so another is seldom far stronger.
        return luck * (INFERRED_DOUBT if luck < 0 else DOUBT["assumed"])

    def setting_effect(gas: str) -> float:
        return DOUBT["assumed"] * normal(written.name.partition("#")[0], "setting", gas) if written.guesses() else 0.0

    compounds = list(dict.fromkeys([WATER, *scenario.compounds]))
    gains = {gas: math.exp(log_gain(gas) + setting_effect(gas)) for gas in compounds}
    return written.doubted(factor).explicit(compounds, scenario.rig.compound).scaled(gains=gains)


@lru_cache(maxsize=2**14)
def _normals(seed: int, purpose: str, count: int, *names: str) -> list[float]:
    """One standard normal value from each of `count` equally likely ranges, shuffled."""
    rng = stream(seed, "doubt", purpose, *names)
    return ndtri((rng.permutation(count) + rng.uniform(1e-6, 1 - 1e-6, count)) / count).tolist()


def typical(errors: np.ndarray, count: int) -> list[int]:
    """The places of `count` errors that stand for all: of each share of the sorted errors, the nearest to its mean."""
    shares = np.array_split(np.argsort(errors, kind="stable"), count)
    return [int(share[np.abs(errors[share] - errors[share].mean()).argmin()]) for share in shares]


def part_of(sensor: Transducer) -> str:
    """The name without the heater voltage and the number of the copy."""
    return sensor.name.partition("@")[0].partition("#")[0]


def assumptions(sensor: Transducer, compounds: Sequence[str]) -> list[str]:
    """What the choice of this sensor rests on, and nobody has measured."""
    responses = [f"response to {gas}" for gas in compounds if sensor.origin_of_response(gas) == "assumed"]
    return responses + sensor.guesses()
