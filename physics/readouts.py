"""The instruments that turn a sensor's response into readings, and the way back."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Self, TypeAlias

import numpy as np
from pydantic import Field

from enose.physics.divider import sensor_resistance
from enose.physics.readout import divider_fraction
from enose.physics.schema import Spec, Unit
from enose.physics.units import conversion, is_convertible

DIVIDER_OUTPUTS = ("ohm", "S", "V", "count")
_CLIPPED = 0.9995
"""Of a divider's full scale."""


class Adc(Spec):
    bits: int = Field(16, ge=1, le=24)
    reference: Annotated[float, Unit("V", low=0.1, high=100)] = 5.0
    supply: Annotated[float, Unit("V", low=0.1, high=100)] = 5.0
    """Across each divider. Above the reference, strong responses clip."""
    noise: Annotated[float, Unit("V", "mV", high=1e4)] = 2e-4

    @property
    def top(self) -> int:
        return 2**self.bits - 1

    @property
    def full_count(self) -> float:
        """What the whole supply would read."""
        return self.top * self.supply / self.reference


@dataclass(frozen=True)
class Electronics:
    """What a rig's channels share."""

    adc: Adc
    gate: float
    """Of the frequency counter, in s."""


@dataclass(frozen=True)
class Meter:
    """Reads `offset` plus `scale` times the response. All other values are in the response's own unit."""

    unit: str
    scale: float = 1.0
    white: float = 0.0
    flicker: float = 0.0
    """The standard deviation of 1/f noise between 1 s and an hour."""
    resolution: float = 0.0
    low: float = -math.inf
    high: float = math.inf
    needs_doubles: bool = False
    """Whether readings have more than the seven digits that float32 holds."""
    offset: float = 0.0
    hold: float = 0.0
    """The seconds for which it keeps each reading."""

    @property
    def open_circuit(self) -> float:
        return math.nan

    @property
    def step(self) -> float:
        return self.resolution * abs(self.scale)

    def inverse(self, readings: np.ndarray) -> np.ndarray:
        """The response behind each reading; NaN where it is clipped."""
        response = (readings - self.offset) / self.scale
        return np.where((response > self.low) & (response < self.high), response, np.nan)

    def clips(self, response: float) -> bool:
        return not self.low <= response <= self.high

    def ideal(self) -> Self:
        return replace(self, white=0.0, flicker=0.0, resolution=0.0, hold=0.0)


@dataclass(frozen=True)
class Divider:
    """A conductance in series with a fixed load, read by the ADC. Noise is a share of the conductance."""

    unit: str
    load: float
    is_lower_leg: bool
    adc: Adc
    white: float = 0.0
    flicker: float = 0.0
    is_quantised: bool = True
    needs_doubles = False

    @property
    def output(self) -> str:
        return str(divider_output(self.unit))

    @property
    def scale(self) -> float:
        """From the sensor's ratio to the load, or from counts, to the channel's unit."""
        scales = {"ohm": self.load, "S": 1 / self.load, "V": self.adc.reference / self.adc.top, "count": 1.0}
        return scales[self.output] * conversion(self.output, self.unit)[0]

    @property
    def open_circuit(self) -> float:
        """A rail, taken as half a count off it for a resistance or a conductance."""
        ratio = 2 * self.adc.full_count - 1
        return {"ohm": ratio, "S": 1 / ratio}.get(self.output, self.adc.top * self.is_lower_leg) * self.scale

    @property
    def step(self) -> float:
        """One count, where the channel reads counts or volts. A resistance has no even steps."""
        return self.scale if self.output in ("V", "count") else 0.0

    def inverse(self, readings: np.ndarray) -> np.ndarray:
        """The conductance behind each reading, in S; NaN where it is impossible or clipped."""
        scaled = np.where(readings > 0, readings / self.scale, np.nan)
        if self.output == "S":
            return scaled / self.load
        if self.output == "ohm":
            return 1 / (scaled * self.load)
        fraction = np.where(scaled < _CLIPPED * self.adc.full_count, scaled / self.adc.full_count, np.nan)
        return 1 / sensor_resistance(fraction, self.load, self.is_lower_leg)

    def clips(self, response: float) -> bool:
        """Whether this conductance, and any higher, lies above the ADC's range."""
        voltage = self.adc.supply * divider_fraction(response * self.load)
        return not self.is_lower_leg and voltage > self.adc.reference

    def ideal(self) -> Self:
        return replace(self, white=0.0, flicker=0.0, adc=self.adc.replace(noise=0.0), is_quantised=False)


@dataclass(frozen=True)
class Counter:
    """Counts a falling frequency in a gate, and holds the count until the next. Values are in Hz and s."""

    gate: float
    resolution: float
    white: float = 0.0
    flicker: float = 0.0
    spike_rate: float = 0.0
    spike_size: float = 0.0
    spike_tail: float = 2.0
    offset: float = 0.0
    sign: float = -1.0
    """What a fall of 1 Hz adds to the reading."""
    unit = "Hz"

    @property
    def needs_doubles(self) -> bool:
        """A crystal that reads its full frequency has more digits than float32."""
        return bool(self.offset)

    @property
    def open_circuit(self) -> float:
        return math.nan

    @property
    def step(self) -> float:
        return self.resolution

    def inverse(self, readings: np.ndarray) -> np.ndarray:
        """The fall in frequency behind each reading."""
        return (readings - self.offset) * self.sign

    def clips(self, response: float) -> bool:
        return False

    def ideal(self) -> Self:
        return replace(self, gate=1e-6, resolution=0.0, white=0.0, flicker=0.0, spike_rate=0.0)


Readout: TypeAlias = Meter | Divider | Counter


def divider_output(unit: str) -> str | None:
    """Which of `DIVIDER_OUTPUTS` a channel's unit measures."""
    if unit in DIVIDER_OUTPUTS:
        return unit
    return next((base for base in DIVIDER_OUTPUTS[:3] if unit and is_convertible(unit, base)), None)
