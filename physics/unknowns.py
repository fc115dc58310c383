"""What a kind of sensor tells calibration to fit, and what calibration tells it of the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from enose.physics.parameters import Parameters


@dataclass(frozen=True)
class Unknown:
    """A fitted number with a normal prior. Each sensor has its own; under a name like "gases.x", one for each gas.

    The fields are numbers, or arrays of (sensor, 1) or (run, sensor, gas).
    """

    centre: Any
    width: Any
    """The prior's standard deviation."""
    is_free: Any = True
    """Where it is false, the centre is used."""
    is_relative: bool = False
    """The stimulus's first gas keeps the centre, and the others are measured against it."""


def about(typical: Any, factor: float) -> Unknown:
    """The logarithm of a positive parameter that is usually within `factor` of `typical`."""
    return Unknown(np.log(typical), np.log(factor))


@dataclass(frozen=True)
class Clues:
    """What a recording shows before any fit. Water is the first gas."""

    known: Parameters
    """The sensors as they were given."""
    peaks: np.ndarray
    """(run, 1, gas): each gas's highest mole fraction in any run."""
    strengths: np.ndarray
    """(run, sensor, gas): a first guess of the size of the steady response to that, on the sensor's level."""
    signs: np.ndarray
    """(run, sensor, gas): -1 where the gas lowers the level."""
    molar_masses: np.ndarray
    """(run, 1, gas)."""
    is_supplied: np.ndarray
    """(gas): whether it is part of the stimulus, which water seldom is."""
    amounts_vary: bool
    humidity_varies: bool
    temperature_varies: bool
    shows_kinetics: bool
    """False for a log whose rows are minutes apart."""
    is_one_run: bool
    """If so, the sensors count as switched on at its start, and may still be settling."""
    duration: float
    """Of a run, in seconds."""
    overshoots: bool = False
    """Whether some response falls back while the valve is still open."""
    spreads: Any = 1.0
    """(sensor, 1): the standard deviation of each level."""
    gases: Sequence[str] = ()
    """Their names, or none where each run has an odour of its own, which may hold anything."""

    def is_among(self, names: Sequence[str]) -> Any:
        """(gas)."""
        return np.isin(self.gases, names) if self.gases else np.False_


class FirstLook(Protocol):
    """What plain regression shows of a channel, in the channel's own unit."""

    @property
    def temperature(self) -> float:
        """The air's mean, in K."""

    def slope(self, gas: str) -> float:
        """The change of the reading for a mole fraction of 1; NaN unless it is clear."""

    def in_clean_air(self) -> float: ...
