"""From a part as catalogued to one manufactured unit, with a curve for every compound it will meet."""

import math
from collections.abc import Iterable, Mapping

from enose.physics import noise, qcm
from enose.physics.compounds import WATER, Compound
from enose.physics.sensors import GasCurve, Mos, Qcm, Sorption
from enose.twin.rig import Rig

NO_RESPONSE = 1e6
"""A knee that no mole fraction comes near."""
KINETICS = ("rise", "recovery", "slow_rise", "slow_recovery")


def resolved(rig: Rig, compounds: Iterable[str]) -> Rig:
    """The same rig with nothing left implicit: its unit's own values, and explicit curves for `compounds` and water.

    Drift and design studies change these values directly.
    """
    known = {name: rig.compound(name) for name in (WATER, *compounds)}
    sensors = []
    for sensor in rig.sensors:
        explicit = _explicit_mos(sensor, known, rig) if isinstance(sensor, Mos) else _explicit_qcm(sensor, known)
        unit = rig.unit if sensor.unit is None else sensor.unit
        sensors.append((_manufactured(explicit, unit) if unit else explicit).replace(unit=0))
    return rig.replace(sensors=sensors)


def _explicit_mos(sensor: Mos, compounds: Mapping[str, Compound], rig: Rig) -> Mos:
    pattern = "ethanol" if "ethanol" in sensor.gases else max(sensor.gases, key=lambda n: rig.compound(n).reactivity)
    curve, reactivity = sensor.gases[pattern], rig.compound(pattern).reactivity or 1.0
    gases = dict(sensor.gases)
    for name, compound in compounds.items():
        if name not in gases:
            strength = compound.reactivity * sensor.selectivity.get(compound.family, 1.0) / reactivity
            gases[name] = curve.replace(knee=min(curve.knee / strength, NO_RESPONSE) if strength else NO_RESPONSE)
    return sensor.replace(gases=gases, mixing=sensor.mixing or curve.exponent, load_resistor=sensor.load_resistance)


def _explicit_qcm(sensor: Qcm, compounds: Mapping[str, Compound]) -> Qcm:
    gases = dict(sensor.gases)
    for name, compound in compounds.items():
        given = gases.get(name) or Sorption.model_construct(
            partition=qcm.partition_coefficient(sensor.solvation, compound.descriptors)
        )
        gases[name] = given.replace(slowing=given.slowing or qcm.sorption_slowing(compound.molar_mass))
    return sensor.replace(gases=gases)


def _manufactured(sensor: Mos | Qcm, unit: int) -> Mos | Qcm:
    def factor(deviation: float, *aspect: str) -> float:
        return math.exp(deviation * noise.stream("unit", unit, sensor.name, *aspect).standard_normal())

    spread = sensor.spread
    sensitivity, slowness = factor(spread.sensitivity, "sensitivity"), factor(spread.kinetics, "kinetics")
    gains = {name: factor(spread.selectivity, "gas", name) for name in sensor.gases}
    sensor = sensor.replace(**{name: getattr(sensor, name) * slowness for name in KINETICS})
    if isinstance(sensor, Qcm):
        sorption = {name: pair.replace(partition=pair.partition * gains[name]) for name, pair in sensor.gases.items()}
        return sensor.replace(thickness=sensor.thickness * sensitivity, gases=sorption)
    curves: dict[str, GasCurve] = {
        name: curve.replace(knee=min(curve.knee / (sensitivity * gains[name]), NO_RESPONSE))
        for name, curve in sensor.gases.items()
    }
    return sensor.replace(baseline=sensor.baseline * factor(spread.baseline, "baseline"), gases=curves)
