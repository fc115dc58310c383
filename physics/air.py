"""The air in the chamber over time. It is all that a sensor knows of the rig."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from enose.physics.compounds import Compound
from enose.physics.constants import ATMOSPHERE
from enose.physics.vapour import molar_density, vapour_pressure

PERMANENT_GAS = (-np.inf, 0.0, 0.0)
"""Antoine constants that give no vapour pressure."""


@dataclass(frozen=True)
class Vapours:
    """The compounds' constants, each as (gas, 1). Water is the first."""

    molar_mass: np.ndarray
    oxidation_temperature: np.ndarray
    antoine: np.ndarray
    """a, b and c, along a further first axis."""

    @classmethod
    def of(cls, compounds: Sequence[Compound]) -> Self:
        return cls(
            np.array([[compound.molar_mass] for compound in compounds]),
            np.array([[compound.oxidation_temperature] for compound in compounds]),
            np.array([compound.antoine_constants or PERMANENT_GAS for compound in compounds]).T[..., None],
        )

    def saturation(self, temperature: np.ndarray | float) -> np.ndarray:
        """Of each gas over its pure liquid, in mol/m³; 0 for a permanent gas."""
        return molar_density(vapour_pressure(temperature, *self.antoine), temperature)


@dataclass(frozen=True)
class Air:
    """Traces in SI units, with time as the last axis. One that does not change may have a single value there.

    Calibration puts an axis of runs in front of all of them, so index them from the end.
    """

    gases: Sequence[str]
    vapours: Vapours
    fractions: np.ndarray
    """(gas, time): mole fractions. Of water, only what the sample adds to the carrier air."""
    temperature: np.ndarray
    """(1, time)."""
    saturation: np.ndarray
    """(1, time): water's density over that of saturated air. It passes 1 while water condenses."""
    heater: np.ndarray
    """(1, time): the voltage on the sensors' heaters, as a share of what each is set to."""
    powered_for: np.ndarray
    """(1, time): seconds since the sensors were switched on."""
    run_time: np.ndarray = field(default_factory=lambda: np.zeros((1, 1)))
    """(1, time): seconds since the run began."""

    @cached_property
    def humidity(self) -> np.ndarray:
        """(1, time): relative, from 0 to 1."""
        return np.clip(self.saturation, 0.0, 1.0)

    @cached_property
    def densities(self) -> np.ndarray:
        """(gas, time) in mol/m³, with all the water."""
        densities = self.fractions * molar_density(ATMOSPHERE, self.temperature)
        densities[..., :1, :] = np.maximum(self.saturation, 0.0) * self.vapours.saturation(self.temperature)[..., :1, :]
        return densities


def of_gas(traces: np.ndarray, gas: int) -> np.ndarray:
    """One gas's row of (gas, time), as (1, time)."""
    return traces[..., gas : gas + 1, :]
