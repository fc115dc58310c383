"""What the laws need to know about a compound."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, field_validator

from enose.physics.constants import GAS_CONSTANT, REFERENCE_TEMPERATURE
from enose.physics.errors import unknown_name
from enose.physics.provenance import Traced
from enose.physics.schema import Temperature, Unit
from enose.physics.yaml_files import read_yaml

DATA = Path(__file__).parent / "data"
CO2 = "CO2"
WATER = "water"
ODOUR = "odour"
Family = Literal["alcohol", "ester", "acid", "carbonyl", "aromatic", "alkane", "amine", "inorganic", "other"]


def odour_name(label: object) -> str:
    """The compound that stands for whatever a label's runs smelt of."""
    return f"{label} {ODOUR}".strip()


def label_of(compound: str) -> str | None:
    """The inverse of `odour_name`."""
    label, _, last_word = compound.rpartition(" ")
    return label if last_word == ODOUR else None


class Compound(Traced):
    """A gas or a liquid. One with no vapour pressure is a permanent gas, which neither condenses nor sticks."""

    aliases: list[str] = []  # noqa: RUF012
    cas: str | None = None
    """Its CAS registry number."""
    family: Family = "other"
    molar_mass: Annotated[float, Unit("kg/mol", "g/mol", 1, 2000)] = 0.05
    antoine: tuple[float, float, float] | None = None
    """a, b and c in ln(P / Pa) = a - b / (T / K + c)."""
    vapour_pressure: Annotated[float, Unit("Pa", low=1e-6, high=1e7)] | None = None
    """At 25 °C, instead of `antoine`; the latent heat then gives its slope."""
    latent_heat: Annotated[float, Unit("J/mol", "kJ/mol", 1, 200)] = 40e3
    density: Annotated[float, Unit("kg/m^3", "g/mL", 0.3, 20)] = 900.0
    """Of the liquid."""
    diffusivity: Annotated[float, Unit("m^2/s", "cm^2/s", 1e-3, 10)] = 1e-5
    """In air at 25 °C."""
    groups: dict[str, Annotated[int, Field(ge=1, le=100)]] = {}  # noqa: RUF012
    """UNIFAC subgroups and their counts. With none, the compound mixes ideally."""
    descriptors: tuple[float, float, float, float, float] | None = None
    """Abraham's E, S, A, B and L. A crystal with no measured partition for it needs them."""
    reactivity: float | None = Field(None, ge=0, le=1e4)
    """How strongly MOS sensors respond, relative to ethanol; 0 if inert. One with no curve for it needs this."""
    acts_like: str | None = None
    """A compound whose curve it takes on a MOS sensor that has one for that, and none for this."""
    oxidising: bool | None = None
    """Whether it lowers the conductance of a MOS sensor that has no curve for it, as NO2 and ozone do."""
    oxidation_temperature: Temperature = 600.0
    """The MOS surface temperature at which the response peaks."""

    @field_validator("groups")
    @classmethod
    def _known_groups(cls, groups: dict[str, int]) -> dict[str, int]:
        for name in groups:
            if name not in _unifac()["subgroups"]:
                raise unknown_name("UNIFAC subgroup", name, _unifac()["subgroups"])
        return groups

    @property
    def antoine_constants(self) -> tuple[float, float, float] | None:
        if self.vapour_pressure is None:
            return self.antoine
        slope = self.latent_heat / GAS_CONSTANT  # Clausius-Clapeyron
        return math.log(self.vapour_pressure) + slope / REFERENCE_TEMPERATURE, slope, 0.0


def unifac_tables(compounds: Sequence[Compound]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sizes, areas and interactions that `log_activity_coefficients` takes for this mixture."""
    subgroups, interactions = _unifac()["subgroups"], _unifac()["interactions"]
    mains = sorted({subgroups[name]["main"] for compound in compounds for name in compound.groups})
    sizes, areas = np.zeros(len(compounds)), np.zeros((len(compounds), len(mains)))
    for row, compound in enumerate(compounds):
        for name, count in compound.groups.items():
            sizes[row] += count * subgroups[name]["r"]
            areas[row, mains.index(subgroups[name]["main"])] += count * subgroups[name]["q"]
    energies = np.array([[interactions[m].get(k, 0.0) for k in mains] for m in mains], float)
    return sizes, areas, energies.reshape(len(mains), len(mains))


@cache
def _unifac() -> dict[str, Any]:
    return read_yaml(DATA / "unifac.yaml")
