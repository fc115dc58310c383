"""From a sensor to a number: divider, ADC and frequency counter."""

import numpy as np

from enose.physics.vapour import Real


def divider_fraction(load_over_sensor: Real) -> Real:
    """V_load / V_supply = R_load / (R_load + R_sensor), with the sensor as the upper leg."""
    return load_over_sensor / (1 + load_over_sensor)


def adc_count(level: Real, top: Real) -> Real:
    """The nearest of the codes 0 to `top` to `level` = top V / V_reference, clipped at both ends."""
    return np.minimum(np.maximum(np.floor(level + 0.5), 0.0), top)


def gated_frequency(frequency: Real, gate: Real, phase: Real) -> Real:
    """What a counter reports: whole cycles in one `gate`, starting `phase` (0 to 1) into a cycle, over the gate."""
    return np.floor(frequency * gate + phase) / gate


def sensor_over_load(fraction: Real) -> Real:
    """The inverse of `divider_fraction`: R_sensor / R_load = (1 - fraction) / fraction."""
    return (1 - fraction) / fraction
