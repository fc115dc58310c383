"""From a part as catalogued to one manufactured unit, with a curve for every compound it will meet."""

import math
from collections.abc import Iterable
from functools import lru_cache

from enose.physics import noise
from enose.physics.compounds import WATER
from enose.physics.errors import InputError
from enose.physics.names import as_names
from enose.physics.transducer import Transducer
from enose.twin.rig import Rig


def resolved(rig: Rig, compounds: str | Iterable[str]) -> Rig:
    """The same rig with nothing left implicit: its unit's own values, and explicit curves for `compounds` and water.

    Drift and design studies change these values directly. A compound with no stated response is refused.
    """
    names = [WATER, *as_names(compounds)]
    check_responses(rig, names)
    sensors = []
    for sensor in rig.sensors:
        explicit = sensor.explicit(names, rig.compound)
        unit = rig.unit if sensor.unit is None else sensor.unit
        sensors.append((_manufactured(explicit, unit) if unit else explicit).replace(unit=0))
    return rig.replace(sensors=sensors)


def missing_response(rig: Rig, sensor: Transducer, compound: str) -> str:
    """Why the sensor's response to the compound is unknown, naming the fields that would state it; else ""."""
    remedy = sensor.missing_response(compound, rig.compound)
    return remedy and f"nothing states how {sensor.name} responds to {compound}; {remedy}"


def check_responses(rig: Rig, compounds: Iterable[str]) -> None:
    """Refuse a compound to which any sensor's response is unknown."""
    for compound in compounds:
        for sensor in rig.sensors:
            if reason := missing_response(rig, sensor, compound):
                raise InputError(reason)


@lru_cache(maxsize=2**16)
def _luck(*names: object) -> float:
    """A standard normal value. Studies ask for the same unit at many ages, and seeding a generator is slow."""
    return noise.stream("unit", *names).standard_normal()


def _manufactured(sensor: Transducer, unit: int) -> Transducer:
    def factor(deviation: float, *aspect: str) -> float:
        return math.exp(deviation * _luck(unit, sensor.body, *aspect))

    spread = sensor.spread
    gains = {name: factor(spread.selectivity, "gas", name) for name in sensor.gases}
    scaled = sensor.scaled(factor(spread.sensitivity, "sensitivity"), gains, factor(spread.baseline, "baseline"))
    scaled = scaled.as_unit(lambda aspect: _luck(unit, sensor.body, aspect))
    return scaled.multiplied(dict.fromkeys(sensor.time_constants, factor(spread.kinetics, "kinetics")))
