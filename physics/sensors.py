"""The parameters of a MOS sensor and of a coated crystal."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from enose.physics.compounds import Family
from enose.physics.errors import InputError
from enose.physics.provenance import Traced
from enose.physics.schema import Percent, Power, Resistance, Spec, Temperature, TimeConstant, Unit
from enose.physics.units import is_convertible

Frequency = Annotated[float, Unit("Hz", high=1e6)]
HeaterVoltage = Annotated[float, Unit("V", low=0.1, high=24)]
Scatter = Annotated[float, Unit("", "%", high=300)]
MOS_OUTPUTS = ("ohm", "S", "V", "count")


class Spread(Spec):
    """How units of one part differ: standard deviations of the logarithm."""

    baseline: Scatter = 0.3
    sensitivity: Scatter = 0.25
    """Shared by all gases."""
    selectivity: Scatter = 0.1
    """Drawn for each gas."""
    kinetics: Scatter = 0.15


class Sensor(Traced):
    name: str = Field("", max_length=200)
    """The channel's name. The default is the part's."""
    part: str | None = None
    """The catalogue entry that supplies every value not given here."""
    note: str | None = None
    unit: int | None = Field(None, ge=0)
    """Which manufactured unit this is, if not the rig's."""
    spread: Spread = Field(default_factory=Spread)


class GasCurve(Spec):
    """G / G0 = (1 + c / knee)^exponent."""

    knee: Annotated[float, Unit("", "ppm", 1e-9, 1e12)]
    exponent: float = Field(0.5, ge=0.01, le=3)


class Mos(Sensor):
    """A metal-oxide sensor in its divider."""

    kind: Literal["mos"] = "mos"
    baseline: Resistance = 50e3
    """In clean air at 25 °C and 50 %RH, warm, at nominal heater voltage."""
    gases: dict[str, GasCurve] = Field(min_length=1)
    """Measured curves. Other compounds scale the ethanol curve, or else the most reactive one, by reactivity."""
    selectivity: dict[Family, Annotated[float, Field(ge=0, le=1e4)]] = {}  # noqa: RUF012
    """A further factor on the reactivity of each family of compounds that has no curve."""
    mixing: float | None = Field(None, ge=0.05, le=3)
    """The exponent that combines gases. The default is the exponent of the curve that others scale."""
    rise: TimeConstant = 3.0
    recovery: TimeConstant = 10.0
    slow_share: Percent = 0.2
    slow_rise: TimeConstant = 20.0
    slow_recovery: TimeConstant = 60.0
    memory: float = Field(0.0, ge=-1, le=1)
    """The share of the recent ln(G / G0) that is added to ln G. Negative if exposure tires the sensor."""
    memory_time: TimeConstant = 1000.0
    temperature_coefficient: Annotated[float, Unit("1/K", "%/K", -20, 20)] = 0.0114
    """Of the conductance."""
    humidity_coefficient: float = Field(0.55, ge=-5, le=5)
    """Percent of conductance for each %RH."""
    warm_up: float = Field(0.5, ge=-5, le=5)
    """ln G above its settled value at switch-on."""
    warm_up_time: TimeConstant = 1500.0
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
    white_noise: Percent = 0.001
    flicker_noise: Percent = 0.004
    """The standard deviation of 1/f noise between 1 s and an hour."""
    reads_in: str = "kohm"
    """The channel's unit: a resistance, a conductance, the divider's voltage, or count."""

    @field_validator("reads_in")
    @classmethod
    def _known_output(cls, unit: str) -> str:
        if mos_output(unit) is None:
            raise InputError(f"{unit!r} is not a resistance, a conductance, a voltage or 'count'")
        return unit

    @property
    def load_resistance(self) -> float:
        return self.load_resistor or self.baseline / 5

    @property
    def power(self) -> float:
        """What the heater draws at its set voltage, in W."""
        return self.heater_power * ((self.heater_voltage or self.nominal_voltage) / self.nominal_voltage) ** 2


class Sorption(Spec):
    partition: float = Field(ge=0, le=1e12)
    """Concentration in the film over that in the gas, at 25 °C."""
    slowing: float | None = Field(None, ge=1e-3, le=1e3)
    """A factor on the coating's time constants. The default follows from the molar mass."""


class Qcm(Sensor):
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


def mos_output(unit: str) -> str | None:
    """Which of `MOS_OUTPUTS` a channel's unit measures."""
    if unit in MOS_OUTPUTS:
        return unit
    return next((base for base in MOS_OUTPUTS[:3] if is_convertible(unit, base)), None)
