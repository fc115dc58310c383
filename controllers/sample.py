"""What is put in front of the nose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

VIAL_FILL = 1e-5
"""The liquid in a vial, in m³, where nothing says otherwise."""


@dataclass(frozen=True)
class Climate:
    """Temperatures in K and relative humidities that each hold until the next. NaN changes nothing."""

    times: np.ndarray
    """Seconds from when the sample is presented, rising."""
    temperatures: np.ndarray
    humidities: np.ndarray

    def coldest(self, start: float) -> float:
        """The lowest temperature of a room that starts at `start`."""
        return float(np.fmin.reduce(self.temperatures, initial=start))


@dataclass(frozen=True)
class Schedule:
    """Gas set-points that each hold until the next."""

    gases: tuple[str, ...]
    times: np.ndarray
    """Seconds from when the sample is presented, rising."""
    fractions: np.ndarray
    """(time, gas) mole fractions."""
    climate: Climate | None = None
    """Of the room and the chamber, until the next sample."""

    @classmethod
    def of_no_gas(cls) -> Self:
        return cls((), np.zeros(1), np.zeros((1, 0)))

    @classmethod
    def held(
        cls, gases: Sequence[str], times: np.ndarray, fractions: np.ndarray, climate: Climate | None = None
    ) -> Self:
        """NaN keeps the set-point before it. Rows that change nothing are dropped, except the first and the last."""
        latest = np.maximum.accumulate(np.where(np.isnan(fractions), 0, np.arange(len(times))[:, None]), axis=0)
        fractions = np.nan_to_num(np.take_along_axis(fractions, latest, axis=0))
        kept = np.diff(fractions, axis=0, prepend=np.nan).any(axis=1)
        kept[[0, -1]] = True
        return cls(tuple(gases), times[kept], fractions[kept], climate)


@dataclass(frozen=True)
class Sample:
    """One dose, in SI units. A real rig needs only its `instruction`; the twin needs what is in it."""

    label: str
    liquid: Mapping[str, float] = field(default_factory=dict)
    """Kilograms of each compound in a cubic metre."""
    volume: float = 0.0
    in_vial: bool = False
    """The liquid stands in a vial whose headspace is sampled, instead of being dripped into the evaporator."""
    gas: Mapping[str, float] = field(default_factory=dict)
    """Mole fractions in the carrier air."""
    tubes: Mapping[str, float] = field(default_factory=dict)
    """Diffusion tubes by compound, each as a multiple of the rig's standard tube."""
    schedule: Schedule | None = None
    humidity: float | None = None
    """Of the air that comes through the valve, at the chamber's temperature. The default is the room's."""
    groups: Mapping[str, object] = field(default_factory=dict)
    """The bottle, subject or day that the dataset will give this run."""

    @property
    def climate(self) -> Climate | None:
        return self.schedule.climate if self.schedule else None

    @property
    def instruction(self) -> str:
        """The manual step at the bench."""
        which = ", ".join(f"{group} {value}" for group, value in self.groups.items() if value)
        name = f"{self.label} ({which})" if which else self.label
        if self.volume and not self.in_vial:
            return f"drip {self.volume * 1e9:.3g} µL of {name}"
        return f"load {self.volume * 1e6:.3g} mL of {name}" if self.volume else f"connect {name}"
