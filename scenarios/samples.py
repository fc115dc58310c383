"""What a scenario measures, and how one dose of it is drawn."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    PlainSerializer,
    ValidationInfo,
    field_validator,
    model_validator,
)

from enose.controllers.sample import VIAL_FILL, Sample, Schedule
from enose.physics.compounds import WATER
from enose.physics.constants import ATMOSPHERE
from enose.physics.errors import InputError
from enose.physics.scatter import Cause
from enose.physics.schema import Concentration, Percent, Spec, Unit, lower_keys
from enose.physics.units import conversion, is_convertible, to_unit, unit_in
from enose.physics.vapour import vapour_pressure
from enose.scenarios.groups import Group, place_among, runs_in
from enose.scenarios.schedule import parse_schedule, schedule_rows
from enose.twin.rig import Rig

DROPLET = 5e-9
LARGEST_DROPLET = 1e-6


def _as_pair(value: Any) -> Any:
    is_list = isinstance(value, list | tuple)
    if len(value) != 2 if is_list else re.match(r"[\d.]+\s*(-|–|to|\.\.)\s*\d", str(value)):
        raise InputError(f"give one value, or a range as [low, high] with a unit on each, not {value}")
    return value if is_list else (value, value)


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    return min(pair), max(pair)


SPAN = BeforeValidator(_as_pair, json_schema_input_type=str | float | list[str | float])
"""One value, or [low, high] to draw from uniformly for each run."""
ORDERED = AfterValidator(_ordered)
Strength = Annotated[tuple[str, str], SPAN]
GasSpan = Annotated[tuple[Concentration, Concentration], SPAN, ORDERED]
TubeCount = Annotated[float, Unit("", high=1e6)]


class Variation(Spec):
    """Scatter from run to run, as standard deviations."""

    dose: Percent = 0.02
    """Of a droplet's volume, or of all gas concentrations together."""
    composition: Percent = 0.0
    """Of each compound on its own, except a liquid's that are given in %."""
    scatter: Annotated[float, Unit("", "%", high=1000)] = 1.0
    """A factor on the `scatter` of the sensors, the delivery and the climate. 0 % makes every run alike."""
    causes: list[Cause] = []  # noqa: RUF012
    """The shapes of the first, second and further shared causes of the scatter between runs. The default is normal."""


class Recipe(Spec):
    """What a sample holds. Give a `liquid`, or `gas` and a `schedule`, or `tubes`."""

    liquid: dict[str, Strength] = {}  # noqa: RUF012
    """Each compound in % by volume or as a mass concentration such as g/L. Water makes up the rest."""
    headspace: bool = False
    """Sample the air over the liquid in a vial, instead of evaporating a droplet."""
    volume: Annotated[float, Unit("m^3", "uL", 0.01, 1e7)] | None = None
    """The default is 5 µL for a droplet and 10 mL in a vial."""
    gas: dict[str, GasSpan] = {}  # noqa: RUF012
    """Concentrations in the carrier air."""
    gas_units: dict[str, str] = {}  # noqa: RUF012
    """The unit in which a dataset records each gas. The default is the one in which it is written."""
    tubes: dict[str, Annotated[tuple[TubeCount, TubeCount], SPAN, ORDERED]] = {}  # noqa: RUF012
    """Diffusion tubes, in multiples of the rig's standard tube."""
    schedule: Annotated[Any, PlainSerializer(schedule_rows, when_used="unless-none")] = None
    """A log file with a time column and a ppm column for each gas, or rows such as {at: 60 s, CO: 100 ppm}.

    Its `temperature` and `humidity`, if it has them, change the room's until the next sample."""
    humidity: Percent | None = None
    """Of the air that comes through the valve, as for breath or a dry cylinder. The default is the room's."""

    @model_validator(mode="before")
    @classmethod
    def _note_gas_units(cls, data: Any) -> Any:
        """Concentrations are held as fractions and written back in ppm, which would lose the user's unit."""
        fields = lower_keys(data) if isinstance(data, Mapping) else {}
        gases, given = fields.get("gas"), fields.get("gas_units") or {}
        if not (isinstance(gases, Mapping) and isinstance(given, Mapping)):
            return data
        written = {
            name: unit_in(span[-1] if isinstance(span, list | tuple) and span else span) for name, span in gases.items()
        }
        others = {name: unit for name, unit in written.items() if unit and is_convertible(unit, "ppm")}
        others = {name: unit for name, unit in others.items() if conversion(unit, "ppm")[0] != 1}
        return fields | {"gas_units": {**given, **others}}

    @field_validator("gas_units")
    @classmethod
    def _are_concentrations(cls, units: dict[str, str]) -> dict[str, str]:
        for unit in units.values():
            conversion("ppm", unit)
        return units

    @field_validator("schedule")
    @classmethod
    def _read_schedule(cls, given: Any, info: ValidationInfo) -> Schedule | None:
        return None if given is None else parse_schedule(given, Path((info.context or {}).get("folder", "")))

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.tubes and (self.gas or (self.schedule and self.schedule.gases)):
            raise InputError("a sample comes from tubes or from metered gas, not both")
        if self.liquid and self.humidity is not None:
            raise InputError("humidity: a liquid's own water sets that; it is for gas, schedules and tubes")
        if (self.volume or self.headspace) and not self.liquid:
            raise InputError("'volume' and 'headspace' need a 'liquid'")
        if not self.headspace and (self.volume or 0) > LARGEST_DROPLET:
            raise InputError("volume: the evaporator takes at most 1 mL; for a vial add 'headspace: true'")
        return self

    def named_by(self, rig: Rig) -> Self:
        """With every compound under its catalogue name, and the liquid checked."""
        known = rig.names.known_compound

        def renamed(entries: Mapping[str, Any]) -> dict[str, Any]:
            if len(result := {known(name): value for name, value in entries.items()}) < len(entries):
                raise InputError(f"a compound is given twice among {', '.join(entries)}")
            return result

        schedule = self.schedule
        if schedule is not None:
            schedule = replace(schedule, gases=tuple(renamed(dict.fromkeys(schedule.gases))))
        spec = self.replace(
            liquid=renamed(self.liquid),
            gas=renamed(self.gas),
            gas_units={known(name): unit for name, unit in self.gas_units.items()},
            tubes=renamed(self.tubes),
            schedule=schedule,
        )
        most = {name: max(mass_concentration(rig, name, end) for end in ends) for name, ends in spec.liquid.items()}
        if (filled := _filled(rig, most)) > 1.001:
            raise InputError(f"liquid: the compounds add up to {100 * filled:.4g} % of the volume")
        if sum(high for _, high in spec.gas.values()) > 1:
            raise InputError("gas: the concentrations add up to more than 100 %")
        return spec

    def check_unsaturated(self, label: str, rig: Rig, temperature: float) -> None:
        for name, (_, highest) in self.gas.items():
            constants = rig.compound(name).antoine_constants
            if constants and highest > (most := vapour_pressure(temperature, *constants) / ATMOSPHERE):
                raise InputError(
                    f"samples.{label}.gas: air holds at most {1e6 * most:,.0f} ppm of {name}; did you mean a 'liquid'?"
                )

    def draw(self, label: str, rig: Rig, variation: Variation, rng: np.random.Generator) -> Sample:
        dose = float(np.exp(variation.dose * rng.standard_normal()))

        def drawn(low: float, high: float, scatter: float) -> float:
            return float((low + (high - low) * rng.random()) * np.exp(scatter * rng.standard_normal()))

        liquid = {}
        for name, ends in self.liquid.items():
            low, high = (mass_concentration(rig, name, end) for end in ends)
            liquid[name] = drawn(low, high, 0.0 if "%" in ends[0] else variation.composition)
        if liquid and (rest := 1 - _filled(rig, liquid)) > 1e-9:
            liquid[WATER] = liquid.get(WATER, 0.0) + rest * rig.compound(WATER).density
        volume = (self.volume or VIAL_FILL) if self.headspace else dose * (self.volume or DROPLET)
        return Sample(
            label,
            liquid=liquid,
            volume=volume if liquid else 0.0,
            in_vial=self.headspace,
            gas={name: dose * drawn(*span, variation.composition) for name, span in self.gas.items()},
            tubes={name: dose * drawn(*span, variation.composition) for name, span in self.tubes.items()},
            schedule=self.schedule,
            humidity=self.humidity,
        )


class SampleSpec(Recipe):
    """One class of sample: its recipe, and how its runs differ from those of the others."""

    series: list[Recipe] = []  # noqa: RUF012
    """Recipes that its runs take in turn, in place of the fields above."""
    share: Annotated[float, Unit("", "%", 1e-3, 100)] = 1.0
    """Of the scenario's `repeats`, for a label that has fewer runs than others."""
    groups: list[Group] = []  # noqa: RUF012
    """The bottles, subjects or days that its runs belong to, as in [{bottle: A, runs: 10}, {bottle: B, runs: 8}]."""
    scatter: Annotated[float, Unit("", "%", high=1000)] = 1.0
    """A factor on its scatter from run to run."""

    @model_validator(mode="after")
    def _series_alone(self) -> Self:
        if self.series and any(getattr(self, name) for name in Recipe.model_fields):
            raise InputError("series: give the compounds in each of its recipes, and none beside it")
        return self

    @property
    def recipes(self) -> list[Recipe]:
        return self.series or [self]

    def recipe_of(self, repeat: int, repeats: int) -> Recipe:
        """A series with a recipe for each run of the groups is thinned with them. `repeats` is the scenario's."""
        if len(self.series) == runs_in(self.groups):
            repeat = place_among(self.groups, repeat, self.runs_of(repeats))
        return self.recipes[repeat % len(self.recipes)]

    def runs_of(self, repeats: int) -> int:
        # A share is rounded when it is written, and must not gain a run by that.
        return max(math.ceil(repeats * self.share - 0.01), 1)

    def named_by(self, rig: Rig) -> Self:
        return super().named_by(rig).replace(series=[recipe.named_by(rig) for recipe in self.series])


def mass_concentration(rig: Rig, compound: str, strength: str) -> float:
    """In kg/m³, from a share by volume or a mass concentration."""
    field = f"liquid.{compound}"
    if "%" in strength:
        value = to_unit(strength, "%", field) / 100 * rig.compound(compound).density
    else:
        value = to_unit(strength, "g/L", field)
    if value < 0:
        raise InputError(f"{field}: {strength} cannot be negative")
    return value


def amounts_as_written(sample: Sample, recipes: Sequence[Recipe], rig: Rig) -> dict[str, tuple[float, str]]:
    """Each compound's amount, in the unit of the first recipe that names it."""
    amounts = {}
    for name, mass in sample.liquid.items():
        unit = next((unit_in(recipe.liquid[name][0]) for recipe in recipes if name in recipe.liquid), "g/L")
        if "%" in unit:
            amounts[name] = round(100 * mass / rig.compound(name).density, 10), "%"
        else:
            amounts[name] = mass * conversion("g/L", unit)[0], unit
    for name, fraction in sample.gas.items():
        unit = next((recipe.gas_units.get(name, "ppm") for recipe in recipes if name in recipe.gas), "ppm")
        if "%" in unit and any(name in recipe.liquid for recipe in recipes):
            unit = "ppm"  # or the gas and the liquid would pass for one amount
        amounts[name] = fraction * conversion("", unit)[0], unit
    return amounts | {name: (count, "") for name, count in sample.tubes.items()}


def _filled(rig: Rig, liquid: Mapping[str, float]) -> float:
    return sum(mass / rig.compound(name).density for name, mass in liquid.items())
