"""How reference analysers state a gas: under a name of their own, often by mass, and with the air's own CO2."""

import re

import numpy as np

from enose.physics.constants import AIR_CO2, ATMOSPHERE
from enose.physics.units import conversion, is_convertible
from enose.physics.vapour import molar_density

STATED_AT = 293.15
"""In K. A mass in a volume of air is taken to hold at 20 °C and one atmosphere, whatever the weather."""
LEAST_AIR_CO2 = 350e-6
"""Outdoor air does not fall below this, even over a field on a summer's day."""
_OF_A_REFERENCE = re.compile(
    r"(?i)(?<![a-z0-9])(?:ref(?:erence)?|gt|analy[sz]er|station|true|conc)(?![a-z0-9])|[._:()]"
)


def bare_name(heading: str) -> str:
    """NO2 from `Ref.NO2`, and CO from `CO(GT)`."""
    return _OF_A_REFERENCE.sub("", heading)


def is_by_mass(unit: str) -> bool:
    return bool(unit) and is_convertible(unit, "kg/m^3")


def fraction_by_mass(unit: str, molar_mass: float) -> float:
    """The mole fraction of a gas of which the air holds 1 `unit`, such as µg/m³."""
    return conversion(unit, "kg/m^3")[0] / molar_mass / float(molar_density(ATMOSPHERE, STATED_AT))


def air_co2_in(fractions: np.ndarray) -> float:
    """What clean air gives of a column of CO2. That is 0 if it often falls below any air's, and so lists added CO2.

    Added CO2 cannot be negative, so a site whose air holds less than the usual 420 ppm keeps its own level.
    """
    known = fractions[np.isfinite(fractions)]
    if not known.size or np.quantile(known, 0.05) < LEAST_AIR_CO2:
        return 0.0
    lowest = np.quantile(known[known >= LEAST_AIR_CO2], 0.002)
    return min(AIR_CO2, round(float(lowest), 6))
