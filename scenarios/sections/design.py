"""A scenario's `design` section: the job, the candidates and the limits."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from enose.physics.errors import InputError
from enose.physics.schema import Duration, Power, Spec, Temperature, Unit, lower_keys
from enose.scenarios.samples import Strength
from enose.twin.drift.profile import Age

MAX_SIZE = 32


def _as_list(given: Any) -> Any:
    if isinstance(given, str):
        return [name.strip() for name in given.split(",") if name.strip()]
    return given if isinstance(given, list | tuple) else [given]


LISTED = BeforeValidator(_as_list)
"""One value or "a, b" in place of a list."""
FEW = Field(max_length=16)
Names = Annotated[list[str], LISTED]


class DesignSpec(Spec):
    """The ambient range is the scenario's own `ambient`."""

    classes: dict[str, Names] = {}  # noqa: RUF012
    """The answers wanted, each with the samples that count as it. The default tells every sample from every other."""
    quantify: Names = []  # noqa: RUF012
    """Compounds to estimate instead."""
    interferents: dict[str, Strength] = {}  # noqa: RUF012
    """Added to every sample that lacks them, such as {acetone: [0 ppm, 5 ppm]}; % and g/L go into the liquid."""
    service_life: Age | None = None
    """How long the array must work without retraining, under the scenario's `drift` or else the typical one."""
    shared_model: bool = False
    """One model must serve every unit built. Otherwise each unit is trained on its own runs."""
    own_unit: bool = False
    """Choose among the very sensors that a calibrated rig describes, and not among parts to be bought."""

    candidates: Annotated[list[str | dict[str, Any]], LISTED, Field(max_length=1024)] = []  # noqa: RUF012
    """Parts, sensor entries, rig files, catalogue files, and the words rig, catalog, mos and qcm.

    The default is the rig's sensors and the catalogue's parts of their kind."""
    heater_voltages: Annotated[list[Annotated[float, Unit("", "%", 50, 130)]], LISTED, FEW] = [0.7, 0.85, 1.0]  # noqa: RUF012
    """Of nominal, for each MOS that has no heater voltage of its own."""
    measured_only: bool = False
    """Admit only sensors whose responses to the compounds that carry the answer are sourced or fitted."""
    copies: int = Field(1, ge=1, le=MAX_SIZE)
    """The most of one candidate in an array."""
    prices: dict[str, Annotated[float, Field(ge=0)]] = {}  # noqa: RUF012
    """By part, in your own currency."""

    size: int | None = Field(None, ge=1, le=MAX_SIZE)
    max_cost: float | None = Field(None, ge=0)
    max_power: Power | None = None
    """The mean of the sensors' heaters together. For a heater profile, the default is what the rig draws."""
    max_cycle: Duration | None = None
    """From one sample to the next, heating and cleaning included."""
    keep: Names = []  # noqa: RUF012
    avoid: Names = []  # noqa: RUF012

    tune: bool = True
    """Also choose the load resistors and the four settings below. One value fixes a setting."""
    doses: Annotated[list[Annotated[float, Unit("m^3", "uL", 0.01, 1000)]], LISTED, FEW] = []  # noqa: RUF012
    temperatures: Annotated[list[Temperature], LISTED, FEW] = []  # noqa: RUF012
    exposures: Annotated[list[Annotated[float, Unit("s", low=1, high=86400)]], LISTED, FEW] = []  # noqa: RUF012
    cleanings: Annotated[list[Annotated[float, Unit("s", low=1, high=86400)]], LISTED, FEW] = []  # noqa: RUF012

    heater: bool | None = None
    """Design the heater profile of the rig's sensors that are read at their steps, and not the array.

    The default is to do so if all its sensors are such, `tune` is on and nothing asks for a choice of parts."""
    step_temperatures: Annotated[list[Annotated[float, Unit("K", "degC", 30, 400)]], LISTED, Field(max_length=64)] = []  # noqa: RUF012
    """That a designed profile may use. The default is 100 to 320 degC, which real recordings span, in steps of 20."""
    profiles: int = Field(80, ge=5, le=10_000)
    """How many are screened, beside the stock ones."""

    model: str = "default"
    """The classifier that confirms."""
    runs: int = Field(150, ge=20, le=5000)
    """In each simulated campaign, and so in the classifier's training set."""
    units: int = Field(4, ge=2, le=100)
    """Manufactured units that the answer is scored on."""
    draws: int = Field(12, ge=0, le=1000)
    """Of the uncertain parameters, over which arrays are ranked. With 0, all values count as certain."""

    @model_validator(mode="after")
    def _one_job(self) -> Self:
        if self.classes and self.quantify:
            raise InputError("give 'classes' or 'quantify', not both")
        if self.shared_model and self.own_unit:
            raise InputError("'shared_model' is for many units and 'own_unit' for one; give either")
        return self


def is_file_name(candidate: object) -> bool:
    return isinstance(candidate, str) and candidate.casefold().endswith((".yaml", ".yml"))


def anchored_design(section: Any, folder: Path) -> Any:
    """With the files that it names anchored to the scenario's folder."""
    if not isinstance(section, Mapping):
        return section
    data = lower_keys(section)
    if data.get("candidates"):
        data["candidates"] = [str(folder / c) if is_file_name(c) else c for c in _as_list(data["candidates"])]
    return data
