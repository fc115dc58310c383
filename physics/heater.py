"""What drives a sensor's heater: a profile of steps with a duty cycle, or an actuator."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from enose.physics.compounds import DATA
from enose.physics.errors import InputError, unknown_name
from enose.physics.schema import Spec, Temperature, Unit, lower_keys
from enose.physics.units import ZERO_CELSIUS, to_unit
from enose.physics.yaml_files import read_yaml

SENSOR_HEATER = "sensor heater"
"""The actuator of `heater: driven`."""
PROFILE_CHANNEL = "heater profile"
"""Shows the level of a profile whose sensors are read all the time."""
BOSCH_COUNT = 0.14
"""Seconds. The steps of Bosch's profiles last whole numbers of these."""
MOST_STEPS = 100
HIGHEST_VOLTAGE, HIGHEST_CELSIUS = 24.0, 500.0


class Step(Spec):
    """Also written as a pair, such as [320 degC, 0.7 s] or [0.9 V, 5 s]."""

    temperature: Temperature | None = None
    voltage: Annotated[float, Unit("V", high=HIGHEST_VOLTAGE)] | None = None
    duration: Annotated[float, Unit("s", low=0.01, high=86400)]

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple):
            return given
        if len(given) != 2:
            raise InputError("a step is a level and a duration, such as [320 degC, 0.7 s] or [0.9 V, 5 s]")
        level, duration = given
        for field, unit in (("temperature", "K"), ("voltage", "V")):
            with suppress(InputError):
                to_unit(level, unit)
                return {field: level, "duration": duration}
        raise InputError(f"{level!r} needs the unit of a temperature or a voltage; off is 0 degC or 0 V")

    @model_validator(mode="after")
    def _has_one_level(self) -> Self:
        if (self.temperature is None) == (self.voltage is None):
            raise InputError("a step needs a temperature or a voltage, and not both")
        return self

    @property
    def level(self) -> float:
        """In K or in V."""
        return self.temperature or self.voltage or 0.0

    @property
    def label(self) -> str:
        return f"{self.voltage:g}V" if self.temperature is None else f"{self.temperature - ZERO_CELSIUS:g}C"


class Heater(Spec):
    """Give one of `profile`, `steps` and `actuator`. A profile's name, a list of steps or `driven` may stand alone."""

    profile: str | None = None
    """One of Bosch's, such as HP-354."""
    steps: Annotated[tuple[Step, ...], Field(min_length=1, max_length=MOST_STEPS)] | None = None
    """A profile of your own. One pass through it is a scan."""
    scans: int = Field(1, ge=1, le=1000)
    """In a row. `duty: RDC-5-10` stands for 5 scans and 10 sleeps."""
    sleeps: int = Field(0, ge=0, le=1000)
    """After those, the heater is off for as long as this many scans take."""
    actuator: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """Its name, for a heater that a protocol or a controller sets. `driven` stands for one named `sensor heater`."""

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"actuator": SENSOR_HEATER} if given.strip().casefold() == "driven" else {"profile": given}
        if isinstance(given, list | tuple):
            return {"steps": given}
        if not isinstance(given, Mapping) or "duty" not in (data := lower_keys(given)):
            return given
        if not (counts := re.fullmatch(r"RDC[-_ ](\d+)[-_ ](\d+)", str(data.pop("duty")).strip(), re.IGNORECASE)):
            raise InputError("duty: write it as RDC-5-10, for 5 scans and then 10 asleep")
        return data | {"scans": int(counts[1]), "sleeps": int(counts[2])}

    @field_validator("profile")
    @classmethod
    def _known_profile(cls, name: str | None) -> str | None:
        if name is None:
            return None
        spelt = re.sub(r"^(HP|HEATER)[-_ ]?", "HP-", name.strip().upper())
        if spelt not in stock_profiles():
            raise unknown_name("heater profile", name, stock_profiles())
        return spelt

    def named(self) -> Self:
        """With the name of a stock profile in place of steps that are the same."""
        name = next((name for name, steps in stock_profiles().items() if _rounded(steps) == _rounded(self.cycle)), None)
        return self.replace(profile=name, steps=None) if name else self

    @model_validator(mode="after")
    def _has_one_drive(self) -> Self:
        if sum(drive is not None for drive in (self.profile, self.steps, self.actuator)) != 1:
            raise InputError("give one of profile, steps and actuator, as in {profile: HP-354, duty: RDC-5-10}")
        if self.actuator and self.sleeps:
            raise InputError("a heater that an actuator drives has no duty cycle")
        if len({step.temperature is None for step in self.cycle}) > 1:
            raise InputError("steps: give all as temperatures, or all as voltages")
        return self

    def __str__(self) -> str:
        if self.actuator:
            return f"driven by {self.actuator}"
        steps = self.profile or ", ".join(f"{step.label} for {step.duration:g} s" for step in self.cycle)
        return f"{steps}, RDC-{self.scans}-{self.sleeps}" if self.sleeps else steps

    @property
    def cycle(self) -> tuple[Step, ...]:
        """The steps of a scan; none under an actuator."""
        return stock_profiles()[self.profile] if self.profile else self.steps or ()

    @property
    def scan_time(self) -> float:
        return round(sum(step.duration for step in self.cycle), 9)

    @property
    def period(self) -> float:
        """After which all repeats, sleep included."""
        return self.scan_time * (self.scans + self.sleeps)


@cache
def stock_profiles() -> dict[str, tuple[Step, ...]]:
    return {name: bosch_steps(steps) for name, steps in read_yaml(DATA / "heaters.yaml").items()}


def _rounded(steps: tuple[Step, ...]) -> list[tuple[str, float]]:
    return [(step.label, round(step.duration, 6)) for step in steps]


def bosch_steps(pairs: Any, count: float = BOSCH_COUNT) -> tuple[Step, ...]:
    """From pairs of (°C, counts)."""
    return tuple(Step.parse([f"{celsius} degC", f"{int(counts) * count:.9g} s"]) for celsius, counts in pairs)
