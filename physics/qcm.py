"""Coated quartz crystals. All laws take and return SI values."""

from collections.abc import Sequence

import numpy as np

from enose.physics.constants import REFERENCE_TEMPERATURE
from enose.physics.vapour import Real

QUARTZ_DENSITY = 2648.0
QUARTZ_SHEAR_MODULUS = 2.947e10


def sauerbrey_shift(areal_mass: Real, frequency: Real) -> Real:
    """Sauerbrey's equation for AT-cut quartz: df = -2 f0² (m / A) / sqrt(rho mu), in Hz for m / A in kg/m²."""
    return -2 * frequency**2 * areal_mass / np.sqrt(QUARTZ_DENSITY * QUARTZ_SHEAR_MODULUS)


def partition_coefficient(constants: Sequence[float], descriptors: Sequence[float]) -> float:
    """Abraham's solvation equation at 25 °C: log10 K = c + e E + s S + a A + b B + l L, with K = c_film / c_gas."""
    log_partition = constants[0] + sum(x * y for x, y in zip(constants[1:], descriptors, strict=True))
    return 10 ** min(log_partition, 12)  # a film is saturated long before


def sorbed_density(unhindered: Real, total_unhindered: Real, capacity: Real) -> Real:
    """Competitive Langmuir sorption in mol per m³ of film: K c / (1 + sum(K c) / capacity)."""
    return unhindered / (1 + total_unhindered / capacity)


def sorption_slowing(molar_mass: Real) -> Real:
    """A compound's time constants relative to ethanol's: larger molecules diffuse slower, as M^0.7 (assumed)."""
    return (molar_mass / 0.04607) ** 0.7


def thermal_shift(temperature: Real, frequency: Real, coefficient: Real) -> Real:
    """The crystal's own drift near room temperature, in Hz: f0 alpha (T - 25 °C)."""
    return frequency * coefficient * (temperature - REFERENCE_TEMPERATURE)
