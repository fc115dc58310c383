"""What a sensor settles to in one gas, without a gas path."""

import numpy as np

from enose.physics.air import Air, Vapours
from enose.physics.compounds import WATER
from enose.physics.constants import ATMOSPHERE, REFERENCE_HUMIDITY, REFERENCE_TEMPERATURE
from enose.physics.transducer import Parameters, Transducer
from enose.physics.vapour import Real, molar_density
from enose.twin.resolving import resolved
from enose.twin.rig import Rig


class _Settled:
    """Pools that have had all the time they need."""

    def relax(self, name: str, steady: np.ndarray, rise: Real, recovery: Real | None = None) -> np.ndarray:
        return steady.copy()  # a law may work in place

    def first(self, name: str, values: np.ndarray) -> np.ndarray:
        return values[..., :1].copy()


def steady_response(rig: Rig, sensor: Transducer, gas: str, fractions: np.ndarray) -> np.ndarray:
    """At these mole fractions in the reference climate; NaN for one that air cannot hold.

    It is the ratio to clean air for a logarithmic sensor, and else the difference.
    """
    gases, one = [WATER, gas], np.ones((1, 1))
    (sensor,) = resolved(rig.replace(sensors=[sensor]), gas).sensors
    vapours = Vapours.of([rig.compound(name) for name in gases])
    traces = np.pad(fractions[None], ((1, 0), (1, 0)))  # no added water, and clean air first
    climate, heater = (one * REFERENCE_TEMPERATURE, one * REFERENCE_HUMIDITY), np.ones_like(traces[:1])
    air = Air(gases, vapours, traces, *climate, heater, one * rig.powered_for)
    levels = sensor.respond(Parameters([sensor], gases), air, _Settled())[0]
    response = levels[1:] / levels[0] if sensor.is_logarithmic else levels[1:] - levels[0]
    most = vapours.saturation(REFERENCE_TEMPERATURE)[1, 0] / molar_density(ATMOSPHERE, REFERENCE_TEMPERATURE)
    return np.where(fractions <= (most or 1.0), response, np.nan)
