"""Photo-ionisation detectors. All laws take and return SI values."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from enose.physics.air import Air
from enose.physics.constants import REFERENCE_HUMIDITY, REFERENCE_TEMPERATURE
from enose.physics.rated import Rated
from enose.physics.readouts import Electronics, Meter
from enose.physics.schema import Concentration, Spec, TimeConstant, Unit
from enose.physics.transducer import Compounds, Parameters, Pools
from enose.physics.units import is_convertible
from enose.physics.unknowns import Clues, Unknown

Millivolts = Annotated[float, Unit("V", "mV", high=1e6)]
NOT_IONISED = ("CO", "CO2", "hydrogen", "methane", "propane", "methanol", "formaldehyde", "O3", "SO2")
"""By the usual lamp of 10.6 eV. For a stronger one, list them in `gases`."""


class Ionisation(Spec):
    response: float = Field(ge=0, le=1e9)
    """Relative to isobutylene. It is 1 over the correction factor that makers publish."""


class Photoionisation(Rated):
    """An ultraviolet lamp ionises the gas, and an amplifier turns the ions' current into a voltage."""

    kind: Literal["photoionisation"] = "photoionisation"
    gases: dict[str, Ionisation] = {}  # noqa: RUF012
    sensitivity: Annotated[float, Unit("V", "mV/ppm", low=1e-6)] = 5e4
    """To isobutylene, at 25 °C and 50 %RH."""
    range: Concentration = 1.0
    """Of isobutylene. Above it the amplifier clips."""
    lag: TimeConstant = 3.0
    """The time to 63 % of a step. A datasheet's t90 is 2.3 times that."""
    quenching: float = Field(0.2, ge=-2, le=2)
    """Percent of the signal that each %RH takes, as water absorbs the light."""
    baseline: Annotated[float, Unit("V", "mV", -1e6, 1e6)] = 0.07
    """In clean air."""
    baseline_drift: Annotated[float, Unit("V/s", "mV/year")] = 0.0
    """The standard deviation between units of its steady change."""
    white_noise: Millivolts = 1e-4
    flicker_noise: Millivolts = 0.0
    """The standard deviation of 1/f noise between 1 s and an hour."""

    inert: ClassVar = Ionisation.model_construct(response=0.0)
    strength: ClassVar = "response"
    uncertain: ClassVar = ("white_noise", "flicker_noise")

    @classmethod
    def respond(cls, p: Parameters, air: Air, pools: Pools) -> np.ndarray:
        """The voltage in V. It counts molecules, so it falls as warm air thins."""
        as_isobutylene = p["gases.response"] @ air.fractions * (REFERENCE_TEMPERATURE / air.temperature)
        light = 1 - p.quenching * (air.humidity - REFERENCE_HUMIDITY)
        return p.baseline + p.sensitivity * pools.relax("ions", as_isobutylene * light, p.lag)

    def readout(self, electronics: Electronics) -> Meter:
        return Meter(
            "mV", 1e3, self.white_noise, self.flicker_noise, high=self.baseline + self.sensitivity * self.range
        )

    def missing_response(self, compound: str, compounds: Compounds) -> str:
        remedy = "" if compound in NOT_IONISED else super().missing_response(compound, compounds)
        return remedy and f"{remedy}.response, which is 1 over the maker's correction factor"

    @classmethod
    def suggested_by(cls, channel: str, unit: str, parts: Sequence[str]) -> dict[str, Any] | None:
        is_named = re.search(r"(?i)(?<![a-z])pid(?![a-z])", channel)
        return {"kind": "photoionisation"} if is_named and unit and is_convertible(unit, "V") else None

    @classmethod
    def unknowns(cls, clues: Clues) -> Mapping[str, Unknown]:
        return {
            "gases.strength": Unknown(np.log(clues.strengths), 1.5, _is_seen(clues)),
            "lag": Unknown(np.log(clues.known.lag), 1.0, clues.shows_kinetics),
            "quenching": Unknown(clues.known.quenching, 0.2, clues.humidity_varies),
        }

    @classmethod
    def from_unknowns(cls, values: Mapping[str, np.ndarray], clues: Clues) -> dict[str, np.ndarray]:
        responses = np.exp(values["gases.strength"]) * _is_seen(clues) / (clues.peaks * clues.known.sensitivity)
        return {"gases.response": responses, "lag": np.exp(values["lag"]), "quenching": values["quenching"]}


def _is_seen(clues: Clues) -> np.ndarray:
    return clues.is_supplied & ((clues.known["gases.response"] > 0) | ~clues.is_among(NOT_IONISED))
