"""Infrared CO2 sensors, which report a concentration. All laws take and return SI values."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from enose.physics.air import Air
from enose.physics.compounds import CO2
from enose.physics.constants import AIR_CO2, REFERENCE_TEMPERATURE
from enose.physics.provenance import Kind
from enose.physics.rated import Rated
from enose.physics.readouts import Electronics, Meter
from enose.physics.schema import Concentration, Duration, Spec, Unit
from enose.physics.transducer import Compounds, Parameters, Pools, Spread
from enose.physics.unknowns import Clues, Unknown


class Absorption(Spec):
    response: float = Field(ge=0, le=1e6)
    """The ppm that it reads for each ppm of the gas."""


class Ndir(Rated):
    """It measures the light that CO2 absorbs at 4.26 µm. A sample's CO2 is what it adds to the air's own."""

    kind: Literal["ndir"] = "ndir"
    spread: Spread = Spread.model_construct(baseline=0.05, sensitivity=0.015, selectivity=0.0)
    gases: dict[str, Absorption] = {CO2: Absorption.model_construct(response=1.0)}  # noqa: RUF012
    """Any other has no effect."""
    baseline: Annotated[float, Unit("", "ppm", -1e6, 1e6)] = AIR_CO2
    """The reading in clean air at 25 °C."""
    baseline_drift: Annotated[float, Unit("1/s", "ppm/year")] = 0.0
    """The standard deviation between units of its steady change."""
    temperature_coefficient: Annotated[float, Unit("1/K", "ppm/K", -1e4, 1e4)] = 0.0
    temperature_spread: Annotated[float, Unit("1/K", "ppm/K", high=1e4)] = 0.0
    """The standard deviation of that between units."""
    range: Concentration = 0.04
    """The highest reading."""
    update_interval: Duration = 0.0
    """It holds each reading for this long."""
    white_noise: Concentration = 5e-6
    flicker_noise: Concentration = 0.0
    """The standard deviation of 1/f noise between 1 s and an hour."""

    inert: ClassVar = Absorption.model_construct(response=0.0)
    strength: ClassVar = "response"
    uncertain: ClassVar = ("white_noise", "flicker_noise")

    @classmethod
    def respond(cls, p: Parameters, air: Air, pools: Pools) -> np.ndarray:
        """The reading as a mole fraction."""
        added = pools.relax("cuvette", p["gases.response"] @ air.fractions, p.lag)
        return p.baseline + added + p.temperature_coefficient * (air.temperature - REFERENCE_TEMPERATURE)

    def readout(self, electronics: Electronics) -> Meter:
        noise = self.white_noise, self.flicker_noise
        return Meter("ppm", 1e6, *noise, low=0.0, high=self.range, hold=self.update_interval)

    def missing_response(self, compound: str, compounds: Compounds) -> str:
        return super().missing_response(compound, compounds) if compound == CO2 else ""

    def origin_of_response(self, compound: str) -> Kind:
        """Being blind to other gases follows from its filter, as its response to CO2 does."""
        return super().origin_of_response(compound if compound in self.gases else CO2)

    def scaled(self, sensitivity: float = 1.0, gains: Mapping[str, float] | None = None, baseline: float = 1.0) -> Self:
        """Light has no surface that could be poisoned, or come to prefer another gas."""
        return super().scaled(sensitivity, baseline=baseline)

    def as_unit(self, luck: Callable[[str], float]) -> Self:
        own = self.temperature_spread * luck("temperature")
        return self.replace(temperature_coefficient=self.temperature_coefficient + own)

    @classmethod
    def suggested_by(cls, channel: str, unit: str, parts: Sequence[str]) -> dict[str, Any] | None:
        """By a name like CO2_SCD41 or `MH-Z19 NDIR`."""
        name = re.sub("[-_ ]", "", channel).casefold()
        entries = [{"part": part} for part in parts if part.casefold() in name] + [{"kind": "ndir"}] * ("ndir" in name)
        return entries[0] if entries and unit in ("ppm", "ppb") else None

    @classmethod
    def unknowns(cls, clues: Clues) -> Mapping[str, Unknown]:
        known = clues.known
        centres = np.where(known["gases.response"] > 0, known["gases.response"] * clues.peaks, clues.strengths)
        return {
            "gases.strength": Unknown(np.log(centres), 0.3 if clues.gases else 1.5, _is_seen(clues)),
            "lag": Unknown(np.log(known.lag), 1.0, clues.shows_kinetics),
            "temperature_coefficient": Unknown(known.temperature_coefficient, 3e-6, clues.temperature_varies),
        }

    @classmethod
    def from_unknowns(cls, values: Mapping[str, np.ndarray], clues: Clues) -> dict[str, np.ndarray]:
        return {
            "gases.response": np.exp(values["gases.strength"]) * _is_seen(clues) / clues.peaks,
            "lag": np.exp(values["lag"]),
            "temperature_coefficient": values["temperature_coefficient"],
        }


def _is_seen(clues: Clues) -> np.ndarray:
    return clues.is_supplied & ((clues.known["gases.response"] > 0) | (not clues.gases))
