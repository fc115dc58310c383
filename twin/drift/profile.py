"""How an array ages. It is what a drift profile file holds."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, ValidationInfo, model_validator

from enose.physics.display import Shown
from enose.physics.drift import DAY, LONGEST_AGE, MONTH
from enose.physics.errors import InputError, unknown_name
from enose.physics.kinds import KINDS, find_kind
from enose.physics.provenance import Parameter, Traced, merged
from enose.physics.schema import Concentration, Percent, Spec, Unit, Version, lower_keys
from enose.physics.spelling import option
from enose.physics.yaml_files import read_yaml
from enose.recordings.files import write_text

AGE = Unit("s", "month", high=LONGEST_AGE / MONTH)
Age = Annotated[float, AGE]
Days = Annotated[float, Unit("s", "day", 0.01, 1e4)]
Change = Annotated[float, Unit("", "%", -300, 300)]
Deviation = Annotated[float, Unit("", "%", high=300)]
Dose = Annotated[float, Unit("s", "ppm*h", 1e-6, 1e12)]
Swing = Annotated[float, Unit("delta_degC", low=-30, high=30)]
HumiditySwing = Annotated[float, Unit("", "%", -50, 50)]


class Wander(Spec):
    """The change of a parameter's logarithm. Trend and spread grow with the square root of age."""

    trend: Change = 0.0
    """The mean after one year."""
    spread: Deviation = 0.0
    """The standard deviation after one year."""
    scatter: Deviation = 0.0
    """The standard deviation from day to day, which does not build up."""
    shared: Percent = 0.0
    """The share of the variance that is common to the whole array."""
    by_part: Percent = 0.0
    """The share of the rest that is common to sensors of one part."""


class BurnIn(Spec):
    """How far a new MOS sensor starts from its settled values."""

    baseline: Change = 0.0
    sensitivity: Change = 0.0
    time: Days = 7 * DAY


class Poisoning(Spec):
    halved_by: dict[str, Dose] = {}  # noqa: RUF012
    """Each poison, with the exposure that halves a typical sensor's sensitivity."""
    air: dict[str, Concentration] = {}  # noqa: RUF012
    """What the sensors breathe on average over their life. A campaign's samples add to it."""
    spread: Deviation = 0.5
    """Of how easily sensors are poisoned."""
    slowing: float = Field(default=0.5, ge=0, le=3)
    """Time constants grow as sensitivity to the power of minus this."""

    @model_validator(mode="after")
    def _air_holds_poisons(self) -> Self:
        for name in self.air:
            if name.casefold() not in map(str.casefold, self.halved_by):
                raise unknown_name("poison in 'air'", name, self.halved_by)
        return self


class Climate(Spec):
    """Amplitudes about the scenario's ambient conditions."""

    daily_temperature: Swing = 0.0
    seasonal_temperature: Swing = 0.0
    daily_humidity: HumiditySwing = 0.0
    seasonal_humidity: HumiditySwing = 0.0


class Crystal(Spec):
    first_year: Annotated[float, Unit("", "ppm", -1000, 1000)] = 0.0
    """The mean change of frequency. Crystals differ by half of it."""
    time: Days = 30 * DAY


class Event(Spec):
    kind: Literal["replaced", "dead", "open"]
    """A dead sensor keeps its baseline and smells nothing; an open one reads as a broken wire."""
    at: Age = 0.0
    sensor: str | None = None
    """The default is the whole array."""


class Profile(Shown, Traced):
    """Anything left out does not age."""

    format_version: Version = 1
    extends: str | None = None
    """A bundled name or a file that supplies everything not given here."""
    name: str = ""
    note: str | None = None
    baseline: Wander = Field(default_factory=Wander)
    """Of a MOS sensor's resistance in clean air."""
    sensitivity: Wander = Field(default_factory=Wander)
    """Of the concentration that a MOS sensor seems to see, for all gases alike."""
    selectivity: Wander = Field(default_factory=Wander)
    """The same for each gas on its own, for MOS sensors and coatings."""
    kinetics: Wander = Field(default_factory=Wander)
    """Of all time constants alike. A positive trend slows the sensor."""
    shape: Wander = Field(default_factory=Wander)
    """Of each time constant on its own."""
    coating: Wander = Field(default_factory=Wander)
    """Of a crystal's coating thickness, which moves both its sensitivity and its frequency."""
    crystal: Crystal = Field(default_factory=Crystal)
    wear: Annotated[float, Unit("", "%", high=1000)] | None = None
    """The share of their rated drift that cells, PIDs and NDIRs show, in place of `baseline` and `sensitivity`."""
    burn_in: BurnIn = Field(default_factory=BurnIn)
    poisoning: Poisoning = Field(default_factory=Poisoning)
    climate: Climate = Field(default_factory=Climate)
    mean_life: Annotated[float, Unit("s", "year", 0.01, 1e4)] | None = None
    """Sensors die at random, after this long on average."""
    events: list[Event] = Field(default=[], max_length=1000)

    @model_validator(mode="before")
    @classmethod
    def _look_up(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, str | Path | Mapping):
            return given
        return _gathered(given, Path((info.context or {}).get("folder", "")))

    def __repr__(self) -> str:
        return self._one_line(self.name, ", ".join(self.causes(set(KINDS.bundled))) or "nothing ages")

    def causes(self, kinds: set[str]) -> list[str]:
        """Those that act on an array with sensors of these kinds."""
        absent = _OF_SOME_KINDS - {name for kind in kinds for name in self.taken_up(find_kind(kind).ages_by)}
        return [name for name in CAUSES if name not in absent and getattr(self, name) != getattr(Profile(), name)]

    def taken_up(self, ages_by: tuple[str, ...]) -> tuple[str, ...]:
        """Of the causes that a kind may age by, those that it does under this profile."""
        return ("wear",) if "wear" in ages_by and self.wear is not None else ages_by

    def parameters(self) -> list[Parameter]:
        """Of the causes that act."""
        causes = self.causes(set(KINDS.bundled))
        return [parameter for parameter in super().parameters() if parameter.name.split(".")[0] in causes]

    def only(self, cause: str) -> "Profile":
        no_wear = None if self.wear is None else 0.0  # or the causes that it replaces would begin to act
        return Profile().replace(**{"wear": no_wear, cause: getattr(self, cause)})

    def save(self, path: str | Path) -> None:
        write_text(path, self.to_yaml())


ProfileSource: TypeAlias = Profile | str | Path | Mapping[str, Any]
CAUSES = list(Profile.model_fields)[list(Profile.model_fields).index("baseline") :]
_OF_SOME_KINDS = {"baseline", "sensitivity", "burn_in", "coating", "crystal", "wear"}


@cache
def bundled_profiles() -> dict[str, Any]:
    return dict(read_yaml(str(files("enose.physics") / "data" / "drift.yaml")))


def load_profile(source: ProfileSource, folder: Path = Path()) -> Profile:
    """From a bundled name, a YAML file, or entries as in such a file."""
    if isinstance(source, Profile):
        return source
    return Profile.parse(_gathered(source, folder), "drift" if isinstance(source, Mapping) else str(source))


def _gathered(given: Any, folder: Path, depth: int = 0) -> dict[str, Any]:
    if isinstance(given, str | Path):
        name, path = str(given).strip().casefold(), folder / given
        if name in bundled_profiles() and not path.is_file():
            entries = bundled_profiles()[name]
        elif path.is_file() or path.suffix:
            name, folder, entries = path.stem, path.parent, read_yaml(path)
        else:
            raise unknown_name("drift profile", str(given), bundled_profiles())
        if not isinstance(entries, Mapping):
            raise InputError(
                f"{given} is not a drift profile; "
                f"calibrating with {option('drift', in_python='enose.fit_drift')} gives one"
            )
        given = {"name": name} | lower_keys(entries)
    data = lower_keys(given)
    if not (parent := data.pop("extends", None)):
        return data
    if depth > 10:
        raise InputError("extends: these profiles extend each other in a circle")
    return merged(_gathered(str(parent), folder, depth + 1) | {"name": "", "note": None}, data)
