"""Metal-oxide sensors at a constant heater voltage. A fast and a slow pool chase the steady response."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from enose.physics.air import Air, of_gas
from enose.physics.constants import REFERENCE_TEMPERATURE
from enose.physics.errors import InputError
from enose.physics.kinetics import TWO_POOL_TIMES, changed_share, two_pool_parameters, two_pools
from enose.physics.oxide import (
    NO_RESPONSE,
    OXIDATION_WIDTH,
    HeaterVoltage,
    Oxide,
    OxideInDivider,
    arrhenius,
    fitted_curves,
    gas_drive,
    oxidation_gain,
    steady_response,
    warm_up_shift,
)
from enose.physics.oxide_priors import oxide_unknowns
from enose.physics.readouts import divider_output
from enose.physics.scatter import Changeable, Changes
from enose.physics.schema import Duration, TimeConstant
from enose.physics.transducer import Parameters, Pools, Transducer
from enose.physics.unknowns import Clues, Unknown
from enose.physics.vapour import Real

CONDUCTION_ENERGY = 25e3
"""Assumed, in J/mol: activation energy of the clean-air conductance."""
REACTION_ENERGY = 40e3
"""Assumed, in J/mol: activation energy of response and recovery."""


def surface_temperature(voltage: Real, nominal_voltage: Real, nominal_temperature: Real) -> Real:
    """The rise over ambient follows the heater's power: T = T_a + (T_nominal - T_a) (V / V_nominal)²."""
    return REFERENCE_TEMPERATURE + (nominal_temperature - REFERENCE_TEMPERATURE) * (voltage / nominal_voltage) ** 2


class PooledOxide(Oxide):
    """A layer at a steady temperature. A kind adds how it is read."""

    lag: Duration = 0.0
    """How long the gas takes through the sensor's cap or filter."""
    rise: TimeConstant = 3.0
    slow_rise: TimeConstant = 20.0
    pooled_power: float = Field(1.0, ge=0.01, le=10)
    """The pools hold G / G0 to this power. Below 1, a strong response starts more gently."""
    memory: float = Field(0.0, ge=-10, le=10)
    """The share of the recent ln(G / G0) that is added to ln G. Negative if the response overshoots and falls back."""
    memory_time: TimeConstant = 1000.0
    memory_persistence: float = Field(1.0, ge=1e-3, le=1e3)
    """How many times longer the memory takes to fade than to build up."""

    time_constants: ClassVar = TWO_POOL_TIMES
    left_over: ClassVar = 0.0
    """ln G above its settled value as a run begins, from whatever came before. Only scatter moves it."""

    @property
    def forgetting(self) -> tuple[str, ...]:
        remembers = self.memory or (self.scatter and "memory" in self.scatter.names)
        return ("recovery", "slow_recovery", "memory_time") if remembers else ("recovery", "slow_recovery")

    @classmethod
    def conductance(cls, p: Parameters, air: Air, pools: Pools, surface: np.ndarray) -> np.ndarray:
        """Over the unit of `baseline`, at this `surface` temperature. Gases that lower it have their own pools."""
        slowing = 1 / arrhenius(surface, p.surface_temperature, REACTION_ENERGY)
        exponents, is_smelt = p["gases.exponent"], p["gases.knee"] < NO_RESPONSE

        def factor(name: str, gases: np.ndarray) -> np.ndarray:
            drive = _drive(p, air, surface, gases)
            if p.lag.any():
                drive = np.maximum(pools.relax(f"{name} behind the cap", drive, np.maximum(p.lag, 1e-3)), 0.0)
            steady = steady_response(drive, p.mixing * p.pooled_power)
            pooled = 1 + np.maximum(two_pools(pools, name, steady, p, slowing), -0.99)
            return pooled if (p.pooled_power == 1).all() else pooled ** (1 / p.pooled_power)

        ratio = factor("reduction", is_smelt & (exponents > 0))
        if (exponents < 0).any():
            ratio /= factor("oxidation", is_smelt & (exponents < 0))
        shift = cls.shift_by_surroundings(p, air)
        if p.left_over.any():
            shift = shift + warm_up_shift(air.run_time, p.left_over, p.slow_recovery)
        if p.memory.any():
            fading = p.memory_time * p.memory_persistence
            shift = shift + p.memory * pools.relax("memory", np.log(ratio), p.memory_time, fading)
        ratio *= np.exp(shift)
        ratio *= arrhenius(surface, p.surface_temperature, CONDUCTION_ENERGY) / p.baseline
        return ratio

    @classmethod
    def changeable(cls) -> Mapping[str, Changeable]:
        return {
            **super().changeable(),
            "slow_share": Changeable(),
            "memory": Changeable(usual=0.1),
            "memory_time": Changeable(),
            "pooled_power": Changeable(),
            "lag": Changeable("s", 1.0),
            "left_over": Changeable(usual=0.05),
        }

    @classmethod
    def changed(cls, p: Parameters, changes: Changes) -> dict[str, np.ndarray]:
        added = {name: p[name] + changes[name] for name in ("memory", "lag", "left_over") if name in changes}
        values = super().changed(p, {name: x for name, x in changes.items() if name not in added}) | added
        if "lag" in added:
            values["lag"] = np.maximum(added["lag"], 0.0)
        return values | changed_share(p, changes)

    def as_recorded(self, unit: str, rises: bool) -> Self:
        return super().as_recorded(unit, rises).replace(pooled_power=1.0, memory=0.0)

    @classmethod
    def unknowns(cls, clues: Clues) -> Mapping[str, Unknown]:
        return oxide_unknowns(clues)

    @classmethod
    def from_unknowns(cls, values: Mapping[str, np.ndarray], clues: Clues) -> dict[str, np.ndarray]:
        positive = ("mixing", "pooled_power", "memory_time", "memory_persistence", "warm_up_time", "settling_time")
        signed = ("memory", "warm_up", "settling", "humidity_coefficient", "temperature_coefficient")
        trial = {
            **fitted_curves(values, clues),
            **two_pool_parameters(values),
            **{name: np.exp(values[name]) for name in positive},
            **{name: values[name] for name in signed},
        }
        if clues.is_supplied.sum() == 1:  # the rig file then leaves it to its default
            trial["mixing"] = np.abs(trial["gases.exponent"][..., clues.is_supplied])
        return trial


class Mos(OxideInDivider, PooledOxide):
    """A metal-oxide sensor in its divider."""

    kind: Literal["mos"] = "mos"
    heater_voltage: HeaterVoltage | None = None
    """The default is the nominal voltage."""

    @classmethod
    def as_written(cls, entry: dict[str, Any]) -> dict[str, Any]:
        """With a `heater`, it keeps its curves and its times of recovery, and takes the law of a changing heater."""
        if "heater" not in entry:
            return entry
        if entry.get("heater_voltage"):
            raise InputError("give heater_voltage for a constant heater, or heater for one that changes, and not both")
        of_the_pools = PooledOxide.model_fields.keys() - Oxide.model_fields.keys()
        return {name: value for name, value in entry.items() if name not in of_the_pools} | {"kind": "cycled-mos"}

    @property
    def voltage(self) -> float:
        return self.heater_voltage or self.nominal_voltage

    @property
    def power(self) -> float:
        return self.heater_power * (self.voltage / self.nominal_voltage) ** 2

    @classmethod
    def respond(cls, p: Parameters, air: Air, pools: Pools) -> np.ndarray:
        """The conductance in S."""
        surface = surface_temperature(p.voltage * air.heater, p.nominal_voltage, p.surface_temperature)
        return cls.conductance(p, air, pools, surface)

    @classmethod
    def blank(cls, unit: str) -> Transducer | None:
        return cls.model_construct(gases={}) if not unit or divider_output(unit) else None

    @classmethod
    def suggested_by(cls, channel: str, unit: str, parts: Sequence[str]) -> dict[str, Any] | None:
        """Logs mostly name the elements of a MiCS-6814 after their gases."""
        found = re.fullmatch(r"(?i)mics.?6814\W*_?(?:(co)|no2)\W*", channel)
        return {"part": "MiCS-6814-RED" if found[1] else "MiCS-6814-OX"} if found else None

    def as_recorded(self, unit: str, rises: bool) -> Self:
        """The fit describes the sensor at whatever voltage it ran on."""
        sensor = super().as_recorded(unit, rises)
        return sensor.replace(heater_voltage=None, nominal_voltage=self.voltage, heater_power=self.power)

    def heated(self, shares: Sequence[float]) -> list[Self]:
        if self.heater_voltage or not shares:
            return [self]
        voltages = dict.fromkeys(round(share * self.nominal_voltage, 3) for share in shares)
        return [
            self
            if volts == self.nominal_voltage
            else self.replace(name=f"{self.name}@{volts:g}V", heater_voltage=volts)
            for volts in voltages
        ]

    def wiring(self) -> dict[str, str]:
        return {"heater_voltage": f"{self.voltage:g} V", **super().wiring()}

    def guesses(self) -> list[str]:
        return [] if math.isclose(self.voltage, self.nominal_voltage) else ["effect of the heater voltage"]


def _drive(p: Parameters, air: Air, surface: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The sum of `gas_drive` over the `counted` pairs of (sensor, gas)."""
    best = air.vapours.oxidation_temperature[..., None, :, :]
    gains = oxidation_gain(surface[..., None, :], p.surface_temperature[..., None], best, OXIDATION_WIDTH)
    weights = gains * (counted / p["gases.knee"])[..., None]
    orders = p["gases.order"]
    powers = np.abs(p["gases.exponent"]) / orders / p.mixing
    # Most curves are scaled from the one that sets the mixing. Their drives are linear, so one product sums them.
    is_linear = (powers == 1) & (orders == 1) & (weights.shape[-1] == 1)
    drive = (weights[..., 0] * is_linear) @ air.fractions
    is_curved = counted & ~is_linear
    for gas in np.flatnonzero(is_curved.reshape(-1, len(air.gases)).any(axis=0)).tolist():
        rows = np.flatnonzero(is_curved[..., gas].reshape(-1, drive.shape[-2]).any(axis=0))
        ratio = (weights[..., rows, gas, :] * is_curved[..., rows, gas, None]) * of_gas(air.fractions, gas)
        if (orders[rows, gas] != 1).any():
            ratio **= orders[rows, gas, None]
        drive[..., rows, :] += gas_drive(ratio, powers[..., rows, gas, None])
    return drive
