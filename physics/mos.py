"""Metal-oxide sensors. All laws take and return SI values; concentrations are mole fractions."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self, cast

import numpy as np
from pydantic import Field, field_validator

from enose.physics.air import Air, of_gas
from enose.physics.compounds import Compound, Family
from enose.physics.constants import GAS_CONSTANT, REFERENCE_HUMIDITY, REFERENCE_TEMPERATURE
from enose.physics.divider import best_load
from enose.physics.errors import InputError
from enose.physics.kinetics import TWO_POOL_TIMES, changed_share, two_pool_parameters, two_pools
from enose.physics.oxide_priors import oxide_unknowns
from enose.physics.readouts import Adc, Divider, Electronics, divider_output
from enose.physics.scatter import Changeable, Changes
from enose.physics.schema import Duration, Percent, Power, Resistance, Spec, Temperature, TimeConstant, Unit
from enose.physics.transducer import Compounds, Parameters, Pools, Transducer
from enose.physics.unknowns import Clues, Unknown
from enose.physics.vapour import Real

CONDUCTION_ENERGY = 25e3
"""Assumed, in J/mol: activation energy of the clean-air conductance."""
REACTION_ENERGY = 40e3
"""Assumed, in J/mol: activation energy of response and recovery."""
OXIDATION_WIDTH = 110.0
"""Assumed, in K: width of a gas's sensitivity peak over surface temperature."""
NO_RESPONSE = 1e6
"""A knee that no mole fraction comes near."""
ASSUMED_LOAD = 1e4
EXPONENT_DOUBT = 0.2
"""As a share of a scale's doubt, since a power law's exponent varies far less."""
_OF_CONSTANT_HEAT = ("lag", "rise", "slow_rise", "pooled_power", "memory", "memory_time", "memory_persistence")
HeaterVoltage = Annotated[float, Unit("V", low=0.1, high=24)]


def gas_drive(ratio: Real, power: Real) -> Real:
    """One gas's part of the surface reaction: (1 + c / knee)^power - 1, with `ratio` = c / knee.

    With power = exponent / mixing, that gas alone gives G / G0 = (1 + c / knee)^exponent: the datasheets' power
    law above the knee, and linear and finite in clean air.
    """
    return (1 + ratio) ** power - 1


def steady_response(drive: Real, mixing: Real) -> Real:
    """G / G0 - 1 = (1 + sum of drives)^mixing - 1.

    Gases compete for the same surface oxygen, so a mixture gives more than its strongest part and, for
    mixing < 1, less than the sum of its parts. The form was chosen on the UCI CO/ethylene recording.
    """
    return (1 + drive) ** mixing - 1


def ambient_shift(temperature: Real, humidity: Real, per_kelvin: Real, per_humidity: Real) -> Real:
    """The change of ln G away from 25 °C and 50 %RH: linear in both, as Winsen's house curve is to within 3 %."""
    return per_kelvin * (temperature - REFERENCE_TEMPERATURE) + per_humidity * (humidity - REFERENCE_HUMIDITY)


def warm_up_shift(powered_for: Real, amplitude: Real, time_constant: Real) -> Real:
    """The change of ln G after switching on: amplitude exp(-t / tau)."""
    return amplitude * np.exp(-powered_for / time_constant)


def surface_temperature(voltage: Real, nominal_voltage: Real, nominal_temperature: Real) -> Real:
    """The rise over ambient follows the heater's power: T = T_a + (T_nominal - T_a) (V / V_nominal)²."""
    return REFERENCE_TEMPERATURE + (nominal_temperature - REFERENCE_TEMPERATURE) * (voltage / nominal_voltage) ** 2


def arrhenius(temperature: Real, nominal_temperature: Real, energy: Real) -> Real:
    """A thermally activated rate relative to its nominal value: exp(-E / R (1 / T - 1 / T_nominal))."""
    return np.exp(-energy / GAS_CONSTANT * (1 / temperature - 1 / nominal_temperature))


def oxidation_gain(temperature: Real, nominal_temperature: Real, best_temperature: Real) -> Real:
    """Sensitivity to a gas relative to nominal heating: a Gaussian peak at the gas's best temperature (assumed)."""
    squares = (temperature - best_temperature) ** 2 - (nominal_temperature - best_temperature) ** 2
    return np.exp(-squares / (2 * OXIDATION_WIDTH**2))


class GasCurve(Spec):
    """G / G0 = (1 + c / knee)^exponent."""

    knee: Annotated[float, Unit("", "ppm", 1e-9, 1e12)]
    exponent: float = Field(0.5, ge=-3, le=3)
    """Negative for a gas that lowers the conductance, such as ozone or NO2."""
    sharpness: float | None = Field(None, ge=1, le=8)
    """n in G / G0 = (1 + (c / knee)^n)^(exponent / n). Above 1, the power law holds nearer to the knee."""

    @property
    def order(self) -> float:
        """The power of c that the response follows in nearly clean air."""
        return self.sharpness or 1.0

    @field_validator("exponent")
    @classmethod
    def _not_flat(cls, exponent: float) -> float:
        if abs(exponent) < 0.01:
            raise InputError(f"{exponent:g} is too near 0; for a gas with no effect, give a very high knee")
        return exponent


class Oxide(Transducer):
    """A heated metal-oxide layer. A kind adds how it is heated and read."""

    baseline: float
    gases: dict[str, GasCurve] = Field(min_length=1)
    """Measured curves. Other compounds scale the ethanol curve, or else the most reactive one, by reactivity."""
    selectivity: dict[Family, Annotated[float, Field(ge=0, le=1e4)]] = {}  # noqa: RUF012
    """A further factor on the reactivity of each family of compounds that has no curve."""
    mixing: float | None = Field(None, ge=0.05, le=3)
    """The exponent that combines gases. The default is the exponent of the curve that others scale."""
    lag: Duration = 0.0
    """How long the gas takes through the sensor's cap or filter."""
    rise: TimeConstant = 3.0
    recovery: TimeConstant = 10.0
    slow_share: Percent = 0.2
    slow_rise: TimeConstant = 20.0
    slow_recovery: TimeConstant = 60.0
    pooled_power: float = Field(1.0, ge=0.01, le=10)
    """The pools hold G / G0 to this power. Below 1, a strong response starts more gently."""
    memory: float = Field(0.0, ge=-10, le=10)
    """The share of the recent ln(G / G0) that is added to ln G. Negative if the response overshoots and falls back."""
    memory_time: TimeConstant = 1000.0
    memory_persistence: float = Field(1.0, ge=1e-3, le=1e3)
    """How many times longer the memory takes to fade than to build up."""
    temperature_coefficient: Annotated[float, Unit("1/K", "%/K", -20, 20)] = 0.0114
    """Of the conductance."""
    humidity_coefficient: float = Field(0.55, ge=-5, le=5)
    """Percent of conductance for each %RH."""
    warm_up: float = Field(0.5, ge=-5, le=5)
    """ln G above its settled value at switch-on."""
    warm_up_time: TimeConstant = 1500.0
    settling: float = Field(0.0, ge=-5, le=5)
    """A second, slower part of the warm-up: the drift of the first hours or months."""
    settling_time: Annotated[float, Unit("s", low=1, high=1e10)] = 1e4
    white_noise: Percent = 0.001
    flicker_noise: Percent = 0.004
    """The standard deviation of 1/f noise between 1 s and an hour."""

    inert: ClassVar = GasCurve.model_construct(knee=NO_RESPONSE)
    strength: ClassVar = "knee"
    time_constants: ClassVar = TWO_POOL_TIMES
    uncertain: ClassVar = ("white_noise", "flicker_noise", "temperature_coefficient", "humidity_coefficient")
    is_logarithmic: ClassVar = True
    may_lower: ClassVar = True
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
        shift = ambient_shift(air.temperature, air.humidity, p.temperature_coefficient, p.humidity_coefficient)
        for amplitude, time in ((p.warm_up, p.warm_up_time), (p.settling, p.settling_time)):
            if amplitude.any() and air.powered_for.min() < 40 * time.max():
                shift = shift + warm_up_shift(air.powered_for, amplitude, time)
        if p.left_over.any():
            shift = shift + warm_up_shift(air.run_time, p.left_over, p.slow_recovery)
        if p.memory.any():
            fading = p.memory_time * p.memory_persistence
            shift = shift + p.memory * pools.relax("memory", np.log(ratio), p.memory_time, fading)
        ratio *= np.exp(shift)
        ratio *= arrhenius(surface, p.surface_temperature, CONDUCTION_ENERGY) / p.baseline
        return ratio

    def missing_response(self, compound: str, compounds: Compounds) -> str:
        if compound in self.gases or compounds(compound).acts_like in self.gases:
            return ""
        reactivity = compounds(compound).reactivity
        if reactivity is None:
            return (
                f"give rig.compounds.{compound}.reactivity (1 acts as ethanol, 0 is inert), "
                f"or the sensor's own curve as gases.{compound}"
            )
        pattern = self._pattern(compounds, compounds(compound).oxidising)
        if reactivity and not compounds(pattern).reactivity:
            return (
                f"give the sensor's own curve as gases.{compound}, or rig.compounds.{pattern}.reactivity to scale from"
            )
        return ""

    def explicit(self, names: Sequence[str], compounds: Compounds) -> Self:
        inferred = {name: self._inferred(compounds(name), compounds) for name in names if name not in self.gases}
        mixing = self.mixing or abs(self.gases[self._pattern(compounds)].exponent)
        return self.replace(gases=self.gases | inferred, mixing=mixing)

    def _inferred(self, compound: Compound, compounds: Compounds) -> GasCurve:
        """The assumed curve of a compound that has none: another's, moved by their reactivities."""
        if compound.acts_like in self.gases:
            return self.gases[compound.acts_like]
        pattern = self._pattern(compounds, compound.oxidising)
        curve, like = self.gases[pattern], compounds(pattern)
        if compound.oxidising:
            curve = curve.replace(exponent=-abs(curve.exponent))
        elif like.oxidising:
            curve = curve.replace(exponent=abs(curve.exponent))
        strength = (compound.reactivity or 0.0) * self.selectivity.get(compound.family, 1.0)
        return _stronger(curve, strength and strength / cast(float, like.reactivity))

    def _pattern(self, compounds: Compounds, oxidising: bool | None = False) -> str:
        """The compound whose curve is scaled for the oxidising gases that have none, or for the others."""
        alike = [name for name in self.gases if bool(compounds(name).oxidising) == bool(oxidising)]
        alike = alike or list(self.gases)
        if "ethanol" in alike:
            return "ethanol"
        return max(alike, key=lambda name: compounds(name).reactivity or 0.0)

    def scaled(self, sensitivity: float = 1.0, gains: Mapping[str, float] | None = None, baseline: float = 1.0) -> Self:
        gases = {gas: _stronger(curve, sensitivity * (gains or {}).get(gas, 1.0)) for gas, curve in self.gases.items()}
        return self.replace(gases=gases, baseline=self.baseline * baseline)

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
        values = super().changed(p, {name: x for name, x in changes.items() if name not in (*added, "sensitivity")})
        values |= added
        if "lag" in added:
            values["lag"] = np.maximum(added["lag"], 0.0)
        if "sensitivity" in changes:
            knees = p["gases.knee"]
            values["gases.knee"] = np.where(knees < NO_RESPONSE, knees / np.exp(changes["sensitivity"]), knees)
        return values | changed_share(p, changes)

    def doubted(self, factor: Callable[[str], float]) -> Self:
        gases = {
            gas: curve.replace(exponent=curve.exponent * factor(f"gases.{gas}.exponent") ** EXPONENT_DOUBT)
            for gas, curve in self.gases.items()
        }
        return super().doubted(factor).replace(gases=gases)

    @classmethod
    def usual_sign(cls, compound: Compound) -> float:
        return -1.0 if compound.oxidising else 1.0

    def as_recorded(self, unit: str, rises: bool) -> Self:
        gases = {gas: curve.replace(sharpness=None) for gas, curve in self.gases.items()}
        return self.reading_in(unit).replace(gases=gases, pooled_power=1.0, memory=0.0, settling=0.0, mixing=None)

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


class Mos(Oxide):
    """A metal-oxide sensor in its divider."""

    kind: Literal["mos"] = "mos"
    baseline: Resistance = 50e3
    """In clean air at 25 °C and 50 %RH, warm, at nominal heater voltage."""
    heater_voltage: HeaterVoltage | None = None
    """The default is the nominal voltage."""
    nominal_voltage: HeaterVoltage = 5.0
    heater_power: Power = 0.3
    """At nominal voltage."""
    surface_temperature: Temperature = 620.0
    """At nominal voltage."""
    load_resistor: Resistance | None = None
    """The divider's fixed resistor. The default is a fifth of the baseline."""
    leg: Literal["upper", "lower"] = "upper"
    """Where the sensor sits in the divider. In the upper leg, gas raises the voltage."""
    reads_in: str = "kohm"
    """The channel's unit: a resistance, a conductance, the divider's voltage, or count."""

    @field_validator("reads_in")
    @classmethod
    def _known_output(cls, unit: str) -> str:
        if divider_output(unit) is None:
            raise InputError(f"{unit!r} is not a resistance, a conductance, a voltage or 'count'")
        return unit

    @classmethod
    def as_written(cls, entry: dict[str, Any]) -> dict[str, Any]:
        """With a `heater`, it keeps its curves and its times of recovery, and takes the law of a changing heater."""
        if "heater" not in entry or cls.has("heater"):
            return entry
        return {name: value for name, value in entry.items() if name not in _OF_CONSTANT_HEAT} | {"kind": "cycled-mos"}

    @property
    def load_resistance(self) -> float:
        return self.load_resistor or self.baseline / 5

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

    def readout(self, electronics: Electronics) -> Divider:
        noise = self.white_noise, self.flicker_noise
        return Divider(self.reads_in, self.load_resistance, self.leg == "lower", electronics.adc, *noise)

    def reading_in(self, unit: str) -> Self:
        return self.replace(reads_in=unit) if divider_output(unit) else self

    def explicit(self, names: Sequence[str], compounds: Compounds) -> Self:
        return super().explicit(names, compounds).replace(load_resistor=self.load_resistance)

    @classmethod
    def blank(cls, unit: str) -> Transducer | None:
        return cls.model_construct(gases={}) if not unit or divider_output(unit) else None

    @classmethod
    def suggested_by(cls, channel: str, unit: str, parts: Sequence[str]) -> dict[str, Any] | None:
        """Logs mostly name the elements of a MiCS-6814 after their gases."""
        found = re.fullmatch(r"(?i)mics.?6814\W*_?(?:(co)|no2)\W*", channel)
        return {"part": "MiCS-6814-RED" if found[1] else "MiCS-6814-OX"} if found else None

    def as_recorded(self, unit: str, rises: bool) -> Self:
        sensor = super().as_recorded(unit or ("uS" if rises else "kohm"), rises)
        if divider_output(unit) in ("V", "count"):
            sensor = sensor.replace(load_resistor=self.load_resistor or ASSUMED_LOAD)
            if all(curve.exponent > 0 for curve in self.gases.values()):  # else the direction does not show the leg
                sensor = sensor.replace(leg="upper" if rises else "lower")
        # The fit describes the sensor at whatever voltage it ran on.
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

    def tuned(self, lowest: float, highest: float, adc: Adc) -> Self:
        return self.replace(load_resistor=best_load(1 / highest, 1 / lowest, adc.reference / adc.supply))

    def wiring(self) -> dict[str, str]:
        return {"heater_voltage": f"{self.voltage:g} V", "load_resistor": f"{self.load_resistance / 1e3:.4g} kohm"}

    def guesses(self) -> list[str]:
        return [] if math.isclose(self.voltage, self.nominal_voltage) else ["effect of the heater voltage"]


def fitted_curves(values: Mapping[str, np.ndarray], clues: Clues) -> dict[str, np.ndarray]:
    """A strength is the steady response to the gas's highest concentration, which the data show directly."""
    strength, exponent = np.exp(values["gases.strength"]), np.exp(values["gases.exponent"])
    knee = np.where(clues.is_supplied, clues.peaks / np.expm1(np.minimum(strength / exponent, 25)), NO_RESPONSE)
    return {"gases.knee": knee, "gases.exponent": exponent * clues.signs}


def _stronger(curve: GasCurve, gain: float) -> GasCurve:
    """As if there were `gain` times as much of the gas."""
    if curve.knee >= NO_RESPONSE:
        return curve
    return curve.replace(knee=min(curve.knee / gain, NO_RESPONSE) if gain else NO_RESPONSE)


def _drive(p: Parameters, air: Air, surface: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The sum of `gas_drive` over the `counted` pairs of (sensor, gas)."""
    best = air.vapours.oxidation_temperature[..., None, :, :]
    gains = oxidation_gain(surface[..., None, :], p.surface_temperature[..., None], best)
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
