"""Coated quartz crystals. All laws take and return SI values."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from enose.physics.air import Air, Vapours, of_gas
from enose.physics.compounds import WATER
from enose.physics.constants import ATMOSPHERE, REFERENCE_TEMPERATURE
from enose.physics.drift import COATING_DENSITY, crystal_ageing
from enose.physics.kinetics import TWO_POOL_TIMES, changed_share, two_pool_parameters, two_pool_unknowns, two_pools
from enose.physics.provenance import Kind
from enose.physics.readouts import Counter, Electronics
from enose.physics.scatter import Changeable, Changes
from enose.physics.schema import Percent, Spec, TimeConstant, Unit
from enose.physics.transducer import Compounds, Life, Parameters, Pools, Transducer
from enose.physics.units import is_convertible
from enose.physics.unknowns import Clues, Unknown
from enose.physics.vapour import Real, molar_density

Frequency = Annotated[float, Unit("Hz", high=1e6)]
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


def partition_warming(vapours: Vapours, temperature: Real) -> np.ndarray:
    """K over its value at 25 °C. Sorption releases about the latent heat, so K falls as the vapour pressure rises."""
    now = vapours.saturation(temperature)
    return np.divide(vapours.saturation(REFERENCE_TEMPERATURE), now, out=np.ones_like(now), where=now > 0)


class Sorption(Spec):
    partition: float = Field(ge=0, le=1e12)
    """Concentration in the film over that in the gas, at 25 °C."""
    slowing: float | None = Field(None, ge=1e-3, le=1e3)
    """A factor on the coating's time constants. The default follows from the molar mass."""


class Qcm(Transducer):
    """A quartz crystal with its coating. The channel reads the shift in Hz since switch-on."""

    kind: Literal["qcm"] = "qcm"
    frequency: Annotated[float, Unit("Hz", "MHz", 0.1, 1000)] = 9e6
    thickness: Annotated[float, Unit("m", "nm", 0, 1e5)] = 3e-7
    """Of the coating. An uncoated crystal has 0 nm."""
    solvation: tuple[float, float, float, float, float, float] = (-0.5, 0.0, 1.0, 1.0, 0.5, 0.8)
    """The coating's constants c, e, s, a, b and l in Abraham's equation."""
    gases: dict[str, Sorption] = {}  # noqa: RUF012
    """Measured partition, which takes the place of Abraham's equation."""
    capacity: Annotated[float, Unit("mol/m^3", "mol/L", 1e-6, 1e9)] = 8e3
    """The sites that compounds compete for, per volume of film."""
    rise: TimeConstant = 8.0
    recovery: TimeConstant = 12.0
    slow_share: Percent = 0.3
    slow_rise: TimeConstant = 60.0
    slow_recovery: TimeConstant = 90.0
    temperature_coefficient: Annotated[float, Unit("1/K", "ppm/K", -1000, 1000)] = -2e-7
    white_noise: Frequency = 0.3
    flicker_noise: Frequency = 0.5
    spike_rate: Annotated[float, Unit("1/s", "1/min", 0, 600)] = 0.01
    spike_size: Frequency = 8.0
    """The smallest spike."""
    spike_tail: float = Field(2.0, ge=1, le=100)
    """The Pareto index of spike sizes. Smaller is heavier."""
    resolution: Annotated[float, Unit("Hz", low=1e-6, high=1e3)] | None = None
    """For a counter that resolves more than whole cycles in the rig's gate."""
    offset: Annotated[float, Unit("Hz", low=-1e9, high=1e9)] = 0.0
    """The reading at switch-on."""
    uptake_reads: Literal["negative", "positive"] = "negative"
    """Some instruments report a falling frequency as a positive number."""

    inert: ClassVar = Sorption.model_construct(partition=0.0, slowing=1.0)
    strength: ClassVar = "partition"
    time_constants: ClassVar = TWO_POOL_TIMES
    uncertain: ClassVar = ("white_noise", "flicker_noise", "temperature_coefficient", "thickness")
    ages_by: ClassVar = ("coating", "crystal")
    zero: ClassVar = 0.0
    """In Hz. Only scatter moves it."""
    gain: ClassVar = 1.0
    """On the shift since switch-on. Only scatter moves it."""

    @property
    def sign(self) -> float:
        return -1.0 if self.uptake_reads == "negative" else 1.0

    @property
    def forgetting(self) -> tuple[str, ...]:
        return "recovery", "slow_recovery"

    @classmethod
    def respond(cls, p: Parameters, air: Air, pools: Pools) -> np.ndarray:
        """How far the frequency has fallen since switch-on, in Hz. Each gas has its pools."""
        densities = air.densities * partition_warming(air.vapours, air.temperature)
        total = p["gases.partition"] @ densities
        mass = np.zeros_like(total)
        for gas, name in enumerate(air.gases):
            if (partition := p.of_gas("gases.partition", gas)).any():
                steady = sorbed_density(partition * of_gas(densities, gas), total, p.capacity)
                held = two_pools(pools, name, steady, p, p.of_gas("gases.slowing", gas))
                mass += held * of_gas(air.vapours.molar_mass, gas)
        shift = sauerbrey_shift(mass * p.thickness, p.frequency)
        shift += thermal_shift(air.temperature, p.frequency, p.temperature_coefficient)
        return (pools.first("zero", shift) - shift) * p.gain + p.zero

    def readout(self, electronics: Electronics) -> Counter:
        resolution = self.resolution or 1 / electronics.gate
        noise = self.white_noise, self.flicker_noise, self.spike_rate, self.spike_size, self.spike_tail
        return Counter(electronics.gate, resolution, *noise, offset=self.offset, sign=self.sign)

    def missing_response(self, compound: str, compounds: Compounds) -> str:
        if compound in self.gases or compounds(compound).descriptors or not self.thickness:
            return ""
        return f"give rig.compounds.{compound}.descriptors, or the crystal's gases.{compound}.partition"

    def explicit(self, names: Sequence[str], compounds: Compounds) -> Self:
        gases = dict(self.gases)
        for name in names:
            compound = compounds(name)
            # Only an uncoated crystal gets here with neither a partition nor descriptors.
            partition = partition_coefficient(self.solvation, compound.descriptors) if compound.descriptors else 0.0
            given = gases.get(name) or Sorption.model_construct(partition=partition)
            gases[name] = given.replace(slowing=given.slowing or sorption_slowing(compound.molar_mass))
        return self.replace(gases=gases)

    def origin_of_response(self, compound: str) -> Kind:
        return super().origin_of_response(compound) if compound in self.gases else self.origin_of("solvation")[0]

    def scaled(self, sensitivity: float = 1.0, gains: Mapping[str, float] | None = None, baseline: float = 1.0) -> Self:
        return super().scaled(gains=gains).replace(thickness=self.thickness * sensitivity)

    @classmethod
    def changeable(cls) -> Mapping[str, Changeable]:
        return {"zero": Changeable("Hz", 5.0), **super().changeable(), "slow_share": Changeable()}

    @classmethod
    def changed(cls, p: Parameters, changes: Changes) -> dict[str, np.ndarray]:
        # Another partition would also change the water that the film holds in clean air, and so move the baseline.
        values = super().changed(p, {name: x for name, x in changes.items() if name not in ("zero", "sensitivity")})
        if "sensitivity" in changes:
            values["gain"] = np.exp(changes["sensitivity"])
        return values | changed_share(p, changes) | {"zero": changes.get("zero", p.zero)}

    @classmethod
    def resting_level(cls, p: Parameters) -> Real:
        return p.zero

    def aged(self, life: Life) -> Self:
        """A crystal that reads its shift, not its frequency, was zeroed when it was last switched on."""
        shift = self._shift_with_age(life) - (0.0 if self.offset else self._shift_with_age(life.at_switch_on()))
        return self.scaled(math.exp(life.change("coating"))).replace(offset=self.offset - self.sign * shift)

    def _shift_with_age(self, life: Life) -> float:
        """From the mass that the coating has lost, and from the crystal's own ageing."""
        mass = self.thickness * math.expm1(life.change("coating")) * COATING_DENSITY
        crystal = life.profile.crystal
        first_year = crystal.first_year and crystal.first_year * (1 + life.trait("crystal") / 2)
        own = self.frequency * crystal_ageing(life.age, first_year, crystal.time)
        return float(sauerbrey_shift(mass, self.frequency)) + own

    def broken(self, is_open: bool) -> Self:
        return self.scaled(0.0).replace(offset=0.0 if is_open else self.offset)

    @classmethod
    def blank(cls, unit: str) -> Transducer | None:
        return cls.model_construct() if unit and is_convertible(unit, "Hz") else None

    def as_recorded(self, unit: str, rises: bool) -> Self:
        # The data show the water that the film holds only if the humidity changes.
        gases, reads = {WATER: self.inert}, "positive" if rises else "negative"
        return self.replace(gases=gases, uptake_reads=reads, offset=0.0, thickness=self.thickness or 1e-8)

    @classmethod
    def unknowns(cls, clues: Clues) -> Mapping[str, Unknown]:
        is_held = _is_held(clues)
        return two_pool_unknowns(5.0, clues.shows_kinetics) | {
            "gases.strength": Unknown(np.log(clues.strengths), 1.2, is_held),
            "gases.slowing": Unknown(0.0, 0.6, is_held, is_relative=True),
            "capacity": Unknown(np.log(clues.known.capacity), 2.0, clues.amounts_vary),
            "temperature_coefficient": Unknown(clues.known.temperature_coefficient, 1e-6, clues.temperature_varies),
        }

    @classmethod
    def from_unknowns(cls, values: Mapping[str, np.ndarray], clues: Clues) -> dict[str, np.ndarray]:
        # A strength is the steady shift at the gas's highest concentration, which the data show directly.
        density = clues.peaks * molar_density(ATMOSPHERE, REFERENCE_TEMPERATURE) * clues.molar_masses
        unit_shift = -sauerbrey_shift(density * clues.known.thickness, clues.known.frequency)
        return {
            "gases.partition": np.exp(values["gases.strength"]) / unit_shift * _is_held(clues),
            "gases.slowing": np.exp(values["gases.slowing"]),
            **two_pool_parameters(values),
            "capacity": np.exp(values["capacity"]),
            "temperature_coefficient": values["temperature_coefficient"],
        }

    def baseline_at(self, shift: np.ndarray) -> dict[str, np.ndarray]:
        return {"offset": self.offset + self.sign * shift}


def _is_held(clues: Clues) -> np.ndarray:
    """Which gases' uptake the data show."""
    return np.concatenate([clues.is_supplied[:1] | clues.humidity_varies, clues.is_supplied[1:]])
