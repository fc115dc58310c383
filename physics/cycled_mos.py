"""A metal-oxide sensor whose heater changes. Its plate follows the heater, and its surface oxygen follows the plate."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from enose.physics.air import Air, of_gas
from enose.physics.constants import REFERENCE_TEMPERATURE
from enose.physics.errors import InputError
from enose.physics.heater import Heater
from enose.physics.oxide import (
    NO_RESPONSE,
    OXIDATION_WIDTH,
    GasCurve,
    OxideInDivider,
    arrhenius,
    fitted_curves,
    gas_drive,
    oxidation_gain,
    steady_response,
)
from enose.physics.oxide_priors import cycled_parameters, cycled_unknowns
from enose.physics.readouts import Adc, Divider, Electronics
from enose.physics.scatter import Changeable, Changes, changed_odds
from enose.physics.schema import Percent, Resistance, TimeConstant, Unit
from enose.physics.transducer import Heating, Parameters, Pools
from enose.physics.unknowns import Clues, Unknown
from enose.physics.vapour import Real

SITES = ("", "slow_", "lasting_")
"""The fields of each kind of surface site begin with one of these."""
Energy = Annotated[float, Unit("J/mol", "kJ/mol", high=400)]
Vacancy = Annotated[float, Unit("", "%", 1e-4, 99.9)]
MOST_CONDUCTANCE = 1e3
"""Assumed, over that of the baseline: with no barrier left, the grains themselves limit the current."""
_OWN_CONVERTER = Adc().replace(bits=24, noise=0.0)


def plate_target(share: Real, is_regulated: Real, nominal: Real, exponent: Real, air_temperature: Real) -> Real:
    """Where the plate's temperature is heading, with the heater at a `share` of its nominal level.

    A regulated heater holds its set temperature. Otherwise the rise over the air goes as the voltage to `exponent`.
    """
    rise = (nominal - REFERENCE_TEMPERATURE) * share**exponent
    return np.where(is_regulated, np.maximum(share * nominal, air_temperature), air_temperature + rise)


class PeakedCurve(GasCurve):
    """G / G0 = (1 + c / knee)^exponent at nominal heating."""

    peak_shift: Annotated[float, Unit("delta_degC", low=-500, high=500)] = 0.0
    """From the compound's `oxidation_temperature` to where it reacts best on this sensor."""


class CycledMos(OxideInDivider):
    """A metal-oxide sensor with a heater profile, or a heater that a controller drives."""

    kind: Literal["cycled-mos"] = "cycled-mos"
    gases: dict[str, PeakedCurve] = Field(min_length=1)  # type: ignore[assignment]
    heater: Heater
    reads: Literal["always", "steps"] = "always"
    """With `steps`, it is read as each step of its profile ends, and gives a channel for each."""
    is_regulated: bool = False
    """Whether the part itself holds the plate at a set temperature, and so takes no voltage."""
    has_converter: bool = False
    """Whether the part measures its own resistance. The rig's ADC then has no effect on it."""
    highest_reading: Resistance | None = None
    """Where such a part clips."""
    heating_exponent: float = Field(2.0, ge=0.5, le=4)
    """The heater's power goes as the voltage to this. It is below 2 if the heater's resistance rises when hot."""
    plate_time: Annotated[float, Unit("s", low=1e-3, high=300)] = 1.0
    """The plate's thermal time constant."""
    conduction_energy: Energy = 50e3
    adsorption_energy: Energy = 60e3
    """Of the uptake of oxygen."""
    removal_energy: Energy = 8e3
    """Of its loss to water and to reducing gases. It is the smaller, so a cold surface loses its oxygen."""
    vacancy: Vacancy = 0.3
    """How much of the fast sites' turnover is loss of oxygen, in clean air at nominal heating."""
    slow_vacancy: Vacancy = 0.3
    lasting_vacancy: Vacancy = 0.3
    lasting_recovery: TimeConstant = 200.0
    lasting_share: Percent = 0.0
    """Of all sites. `slow_share` is a share of the others."""
    barrier: float = Field(2.0, ge=0.1, le=10)
    """At nominal heating, the conductance goes as the surface's oxygen to minus this power."""
    cold_depth: float = Field(2.5, ge=0, le=20)
    """How far ln G at nominal heating has risen after a long time cold, in clean air."""
    percolation: float = Field(1.0, ge=-3, le=3)
    """The power of the mean over the sites. At 1 their oxygen adds up; below 0, the emptiest carry the current."""
    peak_width: Annotated[float, Unit("delta_degC", low=20, high=500)] = OXIDATION_WIDTH
    """Of each gas's peak over the plate's temperature: a Gaussian's standard deviation."""
    leak: float = Field(0.0, ge=0, le=1)
    """A conductance in parallel that heat does not change, as a share of the baseline's."""

    inert: ClassVar = PeakedCurve.model_construct(knee=NO_RESPONSE)
    time_constants: ClassVar = ("recovery", "slow_recovery", "lasting_recovery")

    @model_validator(mode="after")
    def _fitting_heater(self) -> Self:
        if self.is_regulated and any(step.temperature is None for step in self.heater.cycle):
            raise InputError("heater: this part holds a set temperature, so give its steps in degC")
        return self

    @property
    def heating(self) -> Heating:
        is_scanned = self.reads == "steps" and not self.heater.actuator
        unit, nominal = ("K", self.surface_temperature) if self.is_set_by_temperature else ("V", self.nominal_voltage)
        return Heating(self.heater, unit, nominal, self.plate_time, is_scanned)

    @property
    def is_set_by_temperature(self) -> bool:
        return self.is_regulated or any(step.temperature for step in self.heater.cycle)

    @property
    def least_conductance(self) -> float:
        return 1 / self.highest_reading if self.highest_reading else 0.0

    @property
    def power(self) -> float:
        """The mean over its profile and duty cycle. Under an actuator, that of nominal heating."""
        if self.heater.actuator:
            return self.heater_power
        levels, durations = np.array([(step.level, step.duration) for step in self.heater.cycle]).T
        law = self.is_set_by_temperature, self.surface_temperature, self.heating_exponent, REFERENCE_TEMPERATURE
        rises = plate_target(levels / self.heating.nominal, *law) - REFERENCE_TEMPERATURE
        mean_rise = float(rises @ durations) * self.heater.scans / self.heater.period
        return self.heater_power * mean_rise / (self.surface_temperature - REFERENCE_TEMPERATURE)

    @property
    def forgetting(self) -> tuple[str, ...]:
        return self.time_constants if self.lasting_share else self.time_constants[:2]

    @classmethod
    def respond(cls, p: Parameters, air: Air, pools: Pools) -> np.ndarray:
        """The conductance in S. Oxygen on the surface raises the barrier that electrons cross between the grains."""
        nominal = p.surface_temperature
        target = plate_target(air.heater, p.is_set_by_temperature, nominal, p.heating_exponent, air.temperature)
        plate = pools.relax("plate", target, p.plate_time)
        barrier = p.barrier * np.log(_oxygen(p, air, pools, plate))
        if (p["gases.exponent"] < 0).any():
            drive = _drive(p, air, plate, p["gases.exponent"] < 0)
            slowing = 1 / arrhenius(plate, nominal, p.removal_energy)
            barrier += p.barrier * np.log1p(np.maximum(pools.relax("oxidation", drive, p.recovery * slowing), 0.0))
        barrier -= cls.shift_by_surroundings(p, air)
        ratio = arrhenius(plate, nominal, p.conduction_energy) * np.exp(-barrier * nominal / plate)
        return np.maximum(np.minimum(ratio + p.leak, MOST_CONDUCTANCE) / p.baseline, p.least_conductance)

    def readout(self, electronics: Electronics) -> Divider:
        return super().readout(Electronics(_OWN_CONVERTER, electronics.gate) if self.has_converter else electronics)

    @classmethod
    def changeable(cls) -> Mapping[str, Changeable]:
        """`vacancy` acts on all sites, as the reducing gases in a room's air do."""
        return {**super().changeable(), "vacancy": Changeable()}

    @classmethod
    def changed(cls, p: Parameters, changes: Changes) -> dict[str, np.ndarray]:
        values = super().changed(p, {name: change for name, change in changes.items() if name != "vacancy"})
        for site in SITES if "vacancy" in changes else ():
            values[f"{site}vacancy"] = np.asarray(changed_odds(p[f"{site}vacancy"], changes["vacancy"]))
        return values

    def tuned(self, lowest: float, highest: float, adc: Adc) -> Self:
        return self if self.has_converter else super().tuned(lowest, highest, adc)

    def wiring(self) -> dict[str, str]:
        return {"heater": str(self.heater), **({} if self.has_converter else super().wiring())}

    def guesses(self) -> list[str]:
        return [] if self.intervals else ["temperature at which each gas peaks"]

    def as_recorded(self, unit: str, rises: bool) -> Self:
        return super().as_recorded(unit, rises).replace(mixing=self.mixing or 0.5)

    @classmethod
    def unknowns(cls, clues: Clues) -> Mapping[str, Unknown]:
        return cycled_unknowns(clues)

    @classmethod
    def from_unknowns(cls, values: Mapping[str, np.ndarray], clues: Clues) -> dict[str, np.ndarray]:
        return cycled_parameters(values) | fitted_curves(values, clues)


def _oxygen(p: Parameters, air: Air, pools: Pools, plate: np.ndarray) -> np.ndarray:
    """The surface's oxygen over that in clean air at nominal heating.

    Each kind of site follows tau dx/dt = a (1 - v f - (1 - v) x) - r v (x - f) - r drive x. It takes up oxygen, loses
    it to clean air down to the share f, and loses it to gases. v is its vacancy, and a and r are Arrhenius factors.
    At nominal heating, x settles to 1 / (1 + drive).
    """
    adsorbing = arrhenius(plate, p.surface_temperature, p.adsorption_energy)
    removing = arrhenius(plate, p.surface_temperature, p.removal_energy)
    drive = _drive(p, air, plate, p["gases.exponent"] > 0)
    power = np.where(np.abs(p.percolation) < 1e-3, 1e-3, p.percolation)
    others, left_when_cold = 1 - p.lasting_share, np.exp(-p.cold_depth / p.barrier)
    total = np.zeros(())
    for site, share in zip(SITES, (others * (1 - p.slow_share), others * p.slow_share, p.lasting_share), strict=True):
        vacancy = p[f"{site}vacancy"]
        rate = (1 - vacancy) * adsorbing + (vacancy + drive) * removing
        steady = (adsorbing + (removing - adsorbing) * (vacancy * left_when_cold)) / rate
        covered = pools.relax(f"{site.replace('_', ' ')}oxygen", steady, p[f"{site}recovery"] / rate)
        total = total + share * np.maximum(covered, 1e-12) ** power
    return total ** (1 / power)


def _drive(p: Parameters, air: Air, plate: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """How fast the `counted` pairs of (sensor, gas) take oxygen away, each the more as the plate nears its peak.

    At nominal heating, that gives the steady response of a sensor with a constant heater, mixtures included.
    """
    total, counted = np.zeros(plate.shape), counted & (p["gases.knee"] < NO_RESPONSE)
    for gas in range(len(air.gases)):
        fractions, is_counted = of_gas(air.fractions, gas), counted[..., gas : gas + 1]
        if is_counted.any() and fractions.max() > 1e-18:
            peak = of_gas(air.vapours.oxidation_temperature, gas) + p.of_gas("gases.peak_shift", gas)
            ratio = oxidation_gain(plate, p.surface_temperature, peak, p.peak_width)
            ratio *= fractions * (is_counted / p.of_gas("gases.knee", gas))
            order = p.of_gas("gases.order", gas)
            power = np.abs(p.of_gas("gases.exponent", gas)) / order / p.mixing
            ratio = ratio if (order == 1).all() else ratio**order
            total += ratio if (power == 1).all() else gas_drive(ratio, power)
    return steady_response(total, p.mixing / p.barrier) if total.any() else total
