"""The device file: named channels and actuators, mapped onto instruments. docs/hardware.md lists its fields."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from enose.controllers.device import EVAPORATOR, HEATER, HEATER_DUTY, SETPOINT, Actuator
from enose.controllers.drivers import Input, InstrumentSpec, find_driver
from enose.controllers.drivers.wire import LEVEL_UNITS
from enose.controllers.plant import Plant
from enose.physics.divider import sensor_resistance
from enose.physics.errors import InputError, unknown_name
from enose.physics.schema import Rate, Resistance, Spec, Unit, Version, Voltage
from enose.physics.units import ZERO_CELSIUS, conversion, is_convertible, to_unit
from enose.recordings.dataset import Channel, Role

Conversion = Callable[[np.ndarray], np.ndarray]
_AMBIENT = (EVAPORATOR, HEATER_DUTY, "temperature", "humidity", "pressure")


class Thermistor(Spec):
    resistance: Resistance = 1e4
    """At 25 °C."""
    beta: Annotated[float, Unit("K", low=100, high=1e4)] = 3950.0


class ChannelSpec(Spec):
    input: str
    instrument: str | None = None
    role: Role | None = None
    unit: str | None = None
    load_resistor: Resistance | None = None
    """The divider's fixed resistor. The channel is then the sensor's resistance."""
    leg: Literal["upper", "lower"] = "upper"
    """Where the sensor sits: between the supply and the pin, or between the pin and ground."""
    supply: Voltage | None = None
    """Across the divider; by default the ADC's reference."""
    thermistor: Thermistor | None = None
    scale: float | None = None
    """With `offset`, turns the input (volts, for an ADC) into `unit`."""
    offset: float = 0.0
    low: str | None = None
    high: str | None = None
    """A reading outside these is a gap."""

    def resolve(self, source: Input) -> tuple[str, Conversion]:
        """The channel's unit, and the function that turns the input's readings into it."""
        unit, law = self._law(source)
        if self.scale is not None or self.offset or unit is None:
            scale, offset = 1.0 if self.scale is None else self.scale, self.offset
            if self.unit is None:
                raise InputError("say what its numbers are, such as 'unit: kohm'")
            unit = self.unit
        else:
            scale, offset = conversion(unit, self.unit or unit)
            unit = self.unit or unit
        low = -np.inf if self.low is None else to_unit(self.low, unit, "low")
        high = np.inf if self.high is None else to_unit(self.high, unit, "high")
        if low >= high:
            raise InputError("low must be below high")

        def convert(raw: np.ndarray) -> np.ndarray:
            if source.levels:
                raw = np.where((raw >= 0) & (raw < source.levels), raw, np.nan)
            values = law(raw) * scale + offset
            return np.where((values >= low) & (values <= high), values, np.nan)

        return unit, convert

    def _law(self, source: Input) -> tuple[str | None, Conversion]:
        load, ntc = self.load_resistor, self.thermistor
        if load is None:
            if ntc or self.supply is not None or self.leg == "lower":
                raise InputError("a divider needs its load_resistor")
            if source.levels and is_convertible(self.unit or "", "ohm"):
                raise InputError("a resistance needs the divider's load_resistor")
            if source.levels and self.unit not in ("count", "counts"):
                return "V", lambda counts: counts * (source.reference / (source.levels - 1))
            return None if source.levels else source.unit, lambda raw: raw
        if not source.levels:
            raise InputError("load_resistor needs an ADC input; for text lines, give the instrument's adc_bits")
        step = source.reference / (self.supply or source.reference) / (source.levels - 1)

        def ohms(counts: np.ndarray) -> np.ndarray:
            # On either rail the resistance is unknown.
            is_inside = (counts > 0) & (counts < source.levels - 1) & (counts * step < 1)
            return sensor_resistance(np.where(is_inside, counts * step, np.nan), load, self.leg == "lower")

        if ntc is None and is_convertible(self.unit or "", "S"):
            return "S", lambda counts: 1 / ohms(counts)
        if ntc is None:
            return "kohm", lambda counts: ohms(counts) / 1e3
        return "degC", lambda x: 1 / (1 / 298.15 + np.log(ohms(x) / ntc.resistance) / ntc.beta) - ZERO_CELSIUS


class ActuatorSpec(Spec):
    output: str
    instrument: str | None = None
    high: str | None = None
    """The most that a controller may write."""
    is_heater: bool = False
    """For a heater whose name does not say so."""


def _instrument(data: Any) -> Any:
    if not isinstance(data, Mapping):
        return data
    drivers = [value for key, value in data.items() if str(key).strip().casefold() == "driver"]
    if not drivers:
        raise InputError("name its driver, such as 'driver: enose'")
    return find_driver(str(drivers[0])).parse(data)


def _named(field: str) -> BeforeValidator:
    """Lets `pump: D6` stand for `pump: {output: D6}`."""
    return BeforeValidator(lambda data: {field: data} if isinstance(data, str) else data)


class DeviceFile(Spec):
    format_version: Version = 1
    rate: Rate
    origin: Literal["measured", "emulated"] = "measured"
    instruments: dict[str, Annotated[SerializeAsAny[InstrumentSpec], BeforeValidator(_instrument)]] = Field(
        min_length=1
    )
    channels: dict[str, Annotated[ChannelSpec, _named("input")]] = Field(min_length=1, max_length=1024)
    actuators: dict[str, Annotated[ActuatorSpec, _named("output")]] = Field(default_factory=dict)
    plant: Plant | None = None
    """How the evaporator answers to heat; `enose measure-heater` finds it."""

    @model_validator(mode="after")
    def _check_wiring(self) -> Self:
        for section, resolve in (("channels", self.channel), ("actuators", self.actuator)):
            used: dict[tuple[str, str], str] = {}
            for name, spec in getattr(self, section).items():
                try:
                    resolve(name)
                    if used.setdefault(self.terminal(spec), name) != name:
                        raise InputError(f"{used[self.terminal(spec)]} is wired to the same place")
                except InputError as error:
                    raise InputError(f"{section}.{name}: {error}") from None
        if {HEATER, SETPOINT} <= self.actuators.keys() and self.actuator(HEATER).high < 1:
            raise InputError("actuators.heater: the device's thermostat would not keep to 'high'; remove setpoint")
        return self

    def terminal(self, spec: ChannelSpec | ActuatorSpec) -> tuple[str, str]:
        """The instrument, and its input or output."""
        if spec.instrument is None and len(self.instruments) > 1:
            raise InputError(f"say which instrument it is on: {' or '.join(self.instruments)}")
        instrument = spec.instrument or next(iter(self.instruments))
        if instrument not in self.instruments:
            raise unknown_name("instrument", instrument, self.instruments)
        return instrument, (spec.input if isinstance(spec, ChannelSpec) else spec.output).strip().casefold()

    def channel(self, name: str) -> tuple[Channel, Conversion]:
        spec = self.channels[name]
        instrument, terminal = self.terminal(spec)
        _check_spelling(name, [EVAPORATOR])
        if name == EVAPORATOR and spec.unit is None and (spec.scale is not None or spec.offset):
            spec = spec.replace(unit="degC")
        unit, convert = spec.resolve(self.instruments[instrument].input(terminal))
        if name == EVAPORATOR:
            if not _is_celsius(unit):
                raise InputError("it must be in degC: give a thermistor and its load_resistor, or a scale")
            unit = "degC"
        is_ambient = name.casefold() in _AMBIENT or _is_celsius(unit)
        return Channel(name, unit, spec.role or ("ambient" if is_ambient else "sensor")), convert

    def actuator(self, name: str) -> Actuator:
        spec = self.actuators[name]
        instrument, terminal = self.terminal(spec)
        driver = self.instruments[instrument]
        actuator = replace(driver.output(terminal), name=name)
        _check_spelling(name, [HEATER, SETPOINT])
        is_heater = spec.is_heater or name == SETPOINT or _is_heaters_name(name)
        is_guarded = driver.is_fail_safe and terminal in (HEATER, SETPOINT, *LEVEL_UNITS)
        if is_heater and not is_guarded and not driver.independent_cutout:
            raise InputError(
                f"output {spec.output} of {instrument} cannot cut a heater's power by itself. Fit a thermal fuse or "
                "thermostat and declare it on the instrument, as in 'independent_cutout: 100 °C thermal fuse'"
            )
        if (name == SETPOINT) != (actuator.unit == "degC") and name in (HEATER, SETPOINT):
            raise InputError(f"{HEATER} is a duty and {SETPOINT} a temperature, but {spec.output} is the other kind")
        high = actuator.high if spec.high is None else to_unit(spec.high, actuator.unit, "high")
        if not actuator.low < high <= actuator.high or (actuator.is_switch and high != actuator.high):
            raise InputError(
                f"high must be above {actuator.low:g} and at most {actuator.high:g} {actuator.unit}".strip()
            )
        return replace(actuator, high=high)


def _is_heaters_name(name: str) -> bool:
    """In doubt it is a heater's, but "heat" inside another word, as in "sheath" or "wheat", does not count."""
    return "heat" in re.sub(r"sheath|(?<![a-z])(buck)?wheat", "", name.casefold())


def _is_celsius(unit: str) -> bool:
    return is_convertible(unit, "degC") and conversion(unit, "degC") == (1.0, 0.0)


def _check_spelling(name: str, reserved: list[str]) -> None:
    """The interlock looks for these exact names, and must not miss one over a capital letter."""
    if name not in reserved and name.strip().casefold() in reserved:
        raise InputError(f"write its name as {name.strip().casefold()}")
