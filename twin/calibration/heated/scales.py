"""What the numbers in a heater's channel stand for: volts, a temperature, a duty or a switch."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from enose.physics.catalog import load_catalog
from enose.physics.errors import InputError
from enose.physics.heater import HIGHEST_VOLTAGE
from enose.physics.transducer import Transducer
from enose.physics.units import conversion, is_convertible
from enose.twin.calibration.channels import named_part
from enose.twin.rig import Rig

NAMED_AS_DUTY = re.compile(r"(?i)pwm|duty")
FULL_DUTIES = (1, 100, 255, 1023, 4095, 65535)
"""A duty with no unit counts up to the first of these that holds it."""
USUAL_VOLTAGE = 5.0
"""Of a heater that is fully on, where no part says otherwise."""


class Scale(NamedTuple):
    """From a channel's numbers to a heater's level."""

    unit: str
    """Of the level: V or K."""
    zero: float
    factor: float
    full_duty: float = 0.0
    """The number for full power, if the channel holds a share of that."""
    is_relative: bool = False
    """Whether the channel holds a duty or a switch, and not the level itself."""

    def levels(self, logged: np.ndarray) -> np.ndarray:
        if self.full_duty:  # power goes as the square of the voltage
            logged = np.sqrt(np.clip(logged / self.full_duty, 0, 1))
        return np.maximum(self.zero + self.factor * logged, 0.0)


def is_temperature(unit: str) -> bool:
    return bool(unit) and is_convertible(unit, "K")


def is_switch(values: np.ndarray, unit: str) -> bool:
    return not unit and bool(np.isin(values[np.isfinite(values)], (0, 1)).all())


def scale_of(name: str, unit: str, values: np.ndarray, followers: Iterable[str], rig: Rig) -> Scale:
    """A duty or a switch takes its levels from the first of the `followers` that the rig or the catalogue knows."""
    sensor = next(filter(None, (_known(follower, rig) for follower in followers)), None)
    heating, highest = sensor.heating if sensor else None, np.nanmax(values)
    full = getattr(sensor, "nominal_voltage", USUAL_VOLTAGE)
    if is_switch(values, unit):
        stated = [step.level for step in heating.heater.cycle] if heating else []
        if heating and len(set(stated)) > 1:
            return Scale(heating.unit, min(stated), max(stated) - min(stated), is_relative=True)
        return Scale("V", 0.0, full, is_relative=True)
    if unit == "%":
        return Scale("V", 0.0, full, 100, True)
    if unit in ("", "count") and NAMED_AS_DUTY.search(name):
        return Scale("V", 0.0, full, next((top for top in FULL_DUTIES if highest <= top), highest), True)
    wanted = "K" if is_temperature(unit) else "V"
    if unit and not is_convertible(unit, wanted):
        raise InputError(f"the sensors follow {name}, which is in {unit}; log the heater in V, degC or % of full power")
    factor, zero = conversion(unit or wanted, wanted)
    if wanted == "V" and factor * highest > HIGHEST_VOLTAGE:
        raise InputError(
            f"the sensors follow {name}, which is too high for volts; "
            "put its unit in its heading, as [mV], [degC] or [%], or PWM if it is a duty"
        )
    return Scale(wanted, zero, factor)


def _known(name: str, rig: Rig) -> Transducer | None:
    given = next((sensor for sensor in rig.sensors if sensor.name == name), None)
    part = named_part(name)
    return given or (load_catalog().sensor(part) if part else None)
