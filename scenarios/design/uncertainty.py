"""Repeating the choice with other values for the parts' uncertain parameters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from enose.physics.noise import stream
from enose.physics.sensors import Mos, Qcm
from enose.scenarios.design.budget import Budget
from enose.scenarios.design.job import Job
from enose.scenarios.design.runs import Campaign, criterion_of, side_by_side
from enose.scenarios.design.search import search
from enose.scenarios.scenario import Scenario
from enose.twin.resolving import KINETICS, NO_RESPONSE, resolved

DOUBT = {"assumed": 0.7, "sourced": 0.2, "fitted": 0.1}
"""Assumed: the standard deviation of a parameter's logarithm, by where its value comes from."""
EXPONENT_DOUBT = 0.2
"""As a share of that, since a power law's exponent varies far less than its scale."""
DRAWS_IN_A_RIG = 3
_SCALES = (*KINETICS, "white_noise", "flicker_noise", "temperature_coefficient", "humidity_coefficient")


@dataclass(frozen=True)
class Draws:
    scenario: Scenario
    job: Job
    budget: Budget
    chosen: Sequence[int]
    indices: range


def choose_again(draws: Draws) -> list[tuple[np.ndarray, float, float]]:
    """For each draw: the best array, its predicted error, and that of the chosen array."""
    scenario, results = draws.scenario, []
    pairs = list(
        zip(scenario.rig.sensors, resolved(scenario.rig.replace(unit=0), scenario.compounds).sensors, strict=True)
    )
    versions = [[drawn(*pair, scenario.seed, index) for pair in pairs] for index in draws.indices]
    for runs in side_by_side(Campaign.as_used(scenario, draws.job, "draws", draws.indices.start), versions):
        criterion = criterion_of([runs], draws.job)
        size = len(draws.chosen)
        best = search(criterion, draws.budget, size, beam=16, enumerated=0).arrays[size][0]
        results.append((best, *criterion.errors([best.tolist(), list(draws.chosen)]).tolist()))
    return results


def drawn(written: Mos | Qcm, explicit: Mos | Qcm, seed: int, index: int) -> Mos | Qcm:
    """The draw belongs to the part, so its copies and its heater voltages move together."""

    def factor(parameter: str, kind: str = "", share: float = 1.0) -> float:
        normal = stream(seed, "doubt", index, part_of(written), parameter).standard_normal()
        return math.exp(share * DOUBT[kind or written.origin_of(parameter)[0]] * normal)

    changes = {name: getattr(explicit, name) * factor(name) for name in _SCALES if hasattr(explicit, name)}
    if isinstance(explicit, Qcm):
        changes["thickness"] = explicit.thickness * factor("thickness")
        changes["gases"] = {
            gas: pair.replace(partition=pair.partition * factor(gas, curve_origin(written, gas)))
            for gas, pair in explicit.gases.items()
        }
    else:
        changes["gases"] = {
            gas: curve.replace(
                knee=min(curve.knee * factor(gas, curve_origin(written, gas)), NO_RESPONSE),
                exponent=curve.exponent * factor(f"gases.{gas}.exponent", share=EXPONENT_DOUBT),
            )
            if curve.knee < NO_RESPONSE
            else curve
            for gas, curve in explicit.gases.items()
        }
    return explicit.replace(unit=None, **changes)


def part_of(sensor: Mos | Qcm) -> str:
    """The name without the heater voltage and the number of the copy."""
    return sensor.name.partition("@")[0].partition("#")[0]


def curve_origin(sensor: Mos | Qcm, gas: str) -> str:
    if gas in sensor.gases:
        return sensor.origin_of(f"gases.{gas}.{'knee' if isinstance(sensor, Mos) else 'partition'}")[0]
    return sensor.origin_of("solvation")[0] if isinstance(sensor, Qcm) else "assumed"


def assumptions(sensor: Mos | Qcm, compounds: Sequence[str]) -> list[str]:
    """What the choice of this sensor rests on, and nobody has measured."""
    assumed = [f"response to {gas}" for gas in compounds if curve_origin(sensor, gas) == "assumed"]
    is_off_nominal = isinstance(sensor, Mos) and sensor.heater_voltage not in (None, sensor.nominal_voltage)
    return assumed + ["effect of the heater voltage"] * is_off_nominal
