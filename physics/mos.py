"""Metal-oxide sensors. All laws take and return SI values; concentrations are mole fractions."""

import numpy as np

from enose.physics.constants import GAS_CONSTANT, REFERENCE_HUMIDITY, REFERENCE_TEMPERATURE
from enose.physics.vapour import Real

CONDUCTION_ENERGY = 25e3
"""Assumed, in J/mol: activation energy of the clean-air conductance."""
REACTION_ENERGY = 40e3
"""Assumed, in J/mol: activation energy of response and recovery."""
OXIDATION_WIDTH = 110.0
"""Assumed, in K: width of a gas's sensitivity peak over surface temperature."""


def gas_drive(ratio: Real, power: Real) -> Real:
    """One gas's part of the surface reaction: (1 + c / knee)^power - 1, with `ratio` = c / knee.

    With power = exponent / mixing, that gas alone gives G / G0 = (1 + c / knee)^exponent: the datasheets' power
    law above the knee, and linear and finite in clean air.
    """
    return (1 + ratio) ** power - 1


def steady_response(drive: Real, mixing: Real) -> Real:
    """G / G0 - 1 = (1 + sum of drives)^mixing - 1.

    Gases compete for the same surface oxygen, so a mixture gives more than its strongest part and, for
    mixing < 1, less than the sum of its parts. The form was chosen on the UCI CO/ethylene recording.
    """
    return (1 + drive) ** mixing - 1


def memory_target(response: Real) -> Real:
    """What the slow memory of past exposure relaxes to: ln(G / G0)."""
    return np.log(1 + np.maximum(response, 0.0))


def ambient_shift(temperature: Real, humidity: Real, per_kelvin: Real, per_humidity: Real) -> Real:
    """The change of ln G away from 25 °C and 50 %RH: linear in both, as Winsen's house curve is to within 3 %."""
    return per_kelvin * (temperature - REFERENCE_TEMPERATURE) + per_humidity * (humidity - REFERENCE_HUMIDITY)


def warm_up_shift(powered_for: Real, amplitude: Real, time_constant: Real) -> Real:
    """The change of ln G after switching on: amplitude exp(-t / tau)."""
    return amplitude * np.exp(-powered_for / time_constant)


def relative_conductance(response: Real, log_shift: Real) -> Real:
    """G / G0 = (1 + response) exp(shift), where the shift sums ambient, warm-up and memory terms."""
    return (1 + response) * np.exp(log_shift)


def surface_temperature(voltage: Real, nominal_voltage: Real, nominal_temperature: Real) -> Real:
    """The rise over ambient follows the heater's power: T = T_a + (T_nominal - T_a) (V / V_nominal)²."""
    return REFERENCE_TEMPERATURE + (nominal_temperature - REFERENCE_TEMPERATURE) * (voltage / nominal_voltage) ** 2


def arrhenius(temperature: Real, nominal_temperature: Real, energy: float) -> Real:
    """A thermally activated rate relative to its nominal value: exp(-E / R (1 / T - 1 / T_nominal))."""
    return np.exp(-energy / GAS_CONSTANT * (1 / temperature - 1 / nominal_temperature))


def oxidation_gain(temperature: Real, nominal_temperature: Real, best_temperature: Real) -> Real:
    """Sensitivity to a gas relative to nominal heating: a Gaussian peak at the gas's best temperature (assumed)."""
    squares = (temperature - best_temperature) ** 2 - (nominal_temperature - best_temperature) ** 2
    return np.exp(-squares / (2 * OXIDATION_WIDTH**2))
