"""What all metal-oxide sensors share. Laws take and return SI values; concentrations are mole fractions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, ClassVar, Literal, Self, cast

import numpy as np
from pydantic import Field, field_validator

from enose.physics.air import Air
from enose.physics.compounds import Compound, Family
from enose.physics.constants import GAS_CONSTANT, REFERENCE_HUMIDITY, REFERENCE_TEMPERATURE
from enose.physics.divider import best_load
from enose.physics.errors import InputError
from enose.physics.readouts import Adc, Divider, Electronics, divider_output
from enose.physics.scatter import Changes
from enose.physics.schema import Percent, Power, Resistance, Spec, Temperature, TimeConstant, Unit
from enose.physics.transducer import Compounds, Parameters, Transducer
from enose.physics.unknowns import Clues
from enose.physics.vapour import Real

OXIDATION_WIDTH = 110.0
"""Assumed, in K: width of a gas's sensitivity peak over surface temperature."""
NO_RESPONSE = 1e6
"""A knee that no mole fraction comes near."""
ASSUMED_LOAD = 1e4
EXPONENT_DOUBT = 0.2
"""As a share of a scale's doubt, since a power law's exponent varies far less."""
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


def arrhenius(temperature: Real, nominal_temperature: Real, energy: Real) -> Real:
    """A thermally activated rate relative to its nominal value: exp(-E / R (1 / T - 1 / T_nominal))."""
    return np.exp(-energy / GAS_CONSTANT * (1 / temperature - 1 / nominal_temperature))


def oxidation_gain(temperature: Real, nominal_temperature: Real, best_temperature: Real, width: Real) -> Real:
    """Sensitivity to a gas relative to nominal heating: a Gaussian peak at the gas's best temperature (assumed)."""
    squares = (temperature - best_temperature) ** 2 - (nominal_temperature - best_temperature) ** 2
    return np.exp(-squares / (2 * width**2))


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
    recovery: TimeConstant = 10.0
    slow_share: Percent = 0.2
    slow_recovery: TimeConstant = 60.0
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
    uncertain: ClassVar = ("white_noise", "flicker_noise", "temperature_coefficient", "humidity_coefficient")
    is_logarithmic: ClassVar = True
    may_lower: ClassVar = True

    @classmethod
    def shift_by_surroundings(cls, p: Parameters, air: Air) -> Real:
        """Of ln G at nominal heating: by the climate, and by the time since switching on."""
        shift = ambient_shift(air.temperature, air.humidity, p.temperature_coefficient, p.humidity_coefficient)
        for amplitude, time in ((p.warm_up, p.warm_up_time), (p.settling, p.settling_time)):
            if amplitude.any() and air.powered_for.min() < 40 * time.max():
                shift = shift + warm_up_shift(air.powered_for, amplitude, time)
        return shift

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
    def changed(cls, p: Parameters, changes: Changes) -> dict[str, np.ndarray]:
        values = super().changed(p, {name: change for name, change in changes.items() if name != "sensitivity"})
        if "sensitivity" in changes:
            knees = p["gases.knee"]
            values["gases.knee"] = np.where(knees < NO_RESPONSE, knees / np.exp(changes["sensitivity"]), knees)
        return values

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
        return self.reading_in(unit).replace(gases=gases, settling=0.0, mixing=None)


class OxideInDivider(Oxide):
    """A part with a heater and two electrodes, read in series with a fixed resistor."""

    baseline: Resistance = 50e3
    """In clean air at 25 °C and 50 %RH, warm, at nominal heater voltage."""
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

    @property
    def load_resistance(self) -> float:
        return self.load_resistor or self.baseline / 5

    def readout(self, electronics: Electronics) -> Divider:
        noise = self.white_noise, self.flicker_noise
        return Divider(self.reads_in, self.load_resistance, self.leg == "lower", electronics.adc, *noise)

    def reading_in(self, unit: str) -> Self:
        return self.replace(reads_in=unit) if divider_output(unit) else self

    def explicit(self, names: Sequence[str], compounds: Compounds) -> Self:
        return super().explicit(names, compounds).replace(load_resistor=self.load_resistance)

    def as_recorded(self, unit: str, rises: bool) -> Self:
        sensor = super().as_recorded(unit or ("uS" if rises else "kohm"), rises)
        if divider_output(unit) in ("V", "count"):
            sensor = sensor.replace(load_resistor=self.load_resistor or ASSUMED_LOAD)
            if all(curve.exponent > 0 for curve in self.gases.values()):  # else the direction does not show the leg
                sensor = sensor.replace(leg="upper" if rises else "lower")
        return sensor

    def tuned(self, lowest: float, highest: float, adc: Adc) -> Self:
        return self.replace(load_resistor=best_load(1 / highest, 1 / lowest, adc.reference / adc.supply))

    def wiring(self) -> dict[str, str]:
        return {"load_resistor": f"{self.load_resistance / 1e3:.4g} kohm"}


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
