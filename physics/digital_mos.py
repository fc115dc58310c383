"""A metal-oxide sensor on a chip that holds its temperature, and reports the logarithm of its resistance in ticks."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self, get_args

import numpy as np
from pydantic import Field

from enose.physics.air import Air
from enose.physics.mos import PooledOxide
from enose.physics.readouts import Electronics, Meter
from enose.physics.schema import Power, Temperature
from enose.physics.transducer import Parameters, Pools, Transducer
from enose.physics.vapour import Real

MOST_TICKS = 2**16 - 1
Ticks = Literal["ticks", "count"]
_OPEN_CIRCUIT = 1e30
"""A `baseline` that reads as the most ticks."""
_SIGNALS = {
    "SGP41-NOx": "(sgp4|raw).*nox|nox.*(sgp4|raw)",
    "SGP30-H2": "sgp3.*(h2|hydrogen)|(h2|hydrogen).*sgp3|^(rawh2|h2raw)$",
    "SGP30-ethanol": "sgp3|^(raw(ethanol|etoh)|(ethanol|etoh)raw)$",
    "SGP41-VOC": "sgp41",
    "SGP40": "sgp4|^sraw|^(rawvoc|vocraw)$",
}
"""The first part whose pattern fits a channel's name is taken."""
_COMPUTED = re.compile("index|idx|tvoc|co2|baseline")
"""What a chip or its driver derives from the raw signals."""


class DigitalMos(PooledOxide):
    """A raw signal such as the SGP40's: ticks = offset + gain ln(R / R_air). A reducing gas lowers it."""

    kind: Literal["digital-mos"] = "digital-mos"
    offset: float = Field(30000.0, ge=-1e6, le=1e6)
    """The ticks in clean air at 25 °C and 50 %RH, warm."""
    gain: float = Field(2500.0, ge=1, le=1e6)
    """Ticks for each unit of ln R. Well above its knee, doubling a gas takes away gain x exponent x ln 2 of them."""
    baseline: float = Field(1.0, gt=0)
    """A factor on the resistance, by which units, days and ages differ."""
    heater_power: Power = 0.01
    """Of the whole chip."""
    surface_temperature: Temperature = 620.0
    reads_in: Ticks = "ticks"
    """What the channel calls its unit."""

    is_logarithmic: ClassVar = False  # the chip has already taken the logarithm

    @property
    def power(self) -> float:
        return self.heater_power

    @classmethod
    def respond(cls, p: Parameters, air: Air, pools: Pools) -> np.ndarray:
        """ln G, counted from where the chip would read 0. So it is fitted on the same scale as any other MOS sensor."""
        return np.log(cls.conductance(p, air, pools, p.surface_temperature)) - p.offset / p.gain

    def readout(self, electronics: Electronics) -> Meter:
        noise, tick = (self.white_noise, self.flicker_noise), 1 / self.gain
        return Meter(self.reads_in, -self.gain, *noise, resolution=tick, low=-MOST_TICKS * tick, high=0.0)

    def reading_in(self, unit: str) -> Self:
        return self.replace(reads_in=unit) if unit in get_args(Ticks) else self

    @classmethod
    def resting_level(cls, p: Parameters) -> Real:
        return -np.log(p.baseline)

    def broken(self, is_open: bool) -> Self:
        return self.scaled(0.0, baseline=_OPEN_CIRCUIT if is_open else 1.0)

    @classmethod
    def blank(cls, unit: str) -> Transducer | None:
        return cls.model_construct(gases={}) if unit == "ticks" else None

    @classmethod
    def suggested_by(cls, channel: str, unit: str, parts: Sequence[str]) -> dict[str, Any] | None:
        """By a name like SGP40, sgp41_nox, SRAW_VOC or `Raw H2`."""
        name = re.sub(r"[\W_]", "", channel.casefold())
        if _COMPUTED.search(name):
            return None
        return next(({"part": part} for part, names in _SIGNALS.items() if re.search(names, name)), None)

    def baseline_at(self, shift: np.ndarray) -> dict[str, np.ndarray]:
        return {"offset": self.offset - self.gain * shift}
