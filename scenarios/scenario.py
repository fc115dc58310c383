"""The scenario file: a rig, what it measures, and how."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from enose.controllers.protocol import MAX_CYCLE, Protocol
from enose.physics.display import Shown
from enose.physics.errors import InputError, unknown_name
from enose.physics.job import job
from enose.physics.provenance import merged
from enose.physics.scatter import CLIMATE_CHANGES, Scatter
from enose.physics.schema import Percent, Rate, Spec, Version, lower_keys
from enose.physics.spelling import option
from enose.physics.units import Quantity
from enose.physics.yaml_files import read_yaml
from enose.recordings import some
from enose.recordings.files import replacing, write_text
from enose.scenarios.extra_channels import ExtraChannel
from enose.scenarios.groups import COUNT
from enose.scenarios.samples import ORDERED, SPAN, Recipe, SampleSpec, Variation
from enose.scenarios.sections.design import DesignSpec, anchored_design
from enose.scenarios.sections.regression import Matrix
from enose.twin.drift.profile import Age, Profile, load_profile
from enose.twin.faults import Fault
from enose.twin.link_faults import LinkFaults
from enose.twin.rig import AirTemperature, Rig

BUNDLED = Path(__file__).parent / "data"
MAX_RUNS = 100_000
MAX_COMPOUNDS = 100
MAX_TIMELINE = 3e8
MAX_RUN_VALUES = 2**28


class Ambient(Spec):
    """One value, or [low, high] to draw from uniformly for each run."""

    temperature: Annotated[tuple[AirTemperature, AirTemperature], SPAN, ORDERED] = (298.15, 298.15)
    humidity: Annotated[tuple[Percent, Percent], SPAN, ORDERED] = (0.5, 0.5)
    scatter: Scatter | None = None
    """Of the `temperature` in K and the `humidity` in %RH, about what is drawn."""

    changeable: ClassVar = CLIMATE_CHANGES

    @model_validator(mode="after")
    def _known_scatter(self) -> Self:
        if self.scatter:
            self.scatter.check(self.changeable)
        return self


class Scenario(Shown, Spec):
    format_version: Version = 1
    extends: str | None = None
    """A bundled name or a file that supplies everything not given here. `samples` and lists are replaced whole."""
    name: str = ""
    description: str = ""
    seed: int = Field(0, ge=0, lt=2**32)
    rate: Rate = 1.0
    """The default is 1 Hz, or a sample for each scan if the rig's sensors are all read at their heater's steps."""
    repeats: int = Field(1, ge=1, le=MAX_RUNS)
    """Runs of each sample."""
    order: Literal["random", "cycled", "blocked"] = "random"
    """Random shuffles each round of samples and cycled does not. Blocked lets drift mimic the label."""
    rig: Rig
    """The rig, or the name of a rig file."""
    samples: dict[str, SampleSpec] = Field(min_length=1)
    """By label."""
    protocol: Protocol
    """The default records 10 s of air, 60 s of the sample and 180 s of purge, or the whole of a schedule."""
    ambient: Ambient = Field(default_factory=Ambient, validate_default=True)
    """What it leaves out is the rig's own `ambient`, if that has one."""
    variation: Variation = Field(default_factory=Variation)
    channels: list[str | ExtraChannel] = []  # noqa: RUF012
    """The order of the dataset's channels, with any that a real recording has beside its sensors."""
    faults: list[Fault] = []  # noqa: RUF012
    link_faults: LinkFaults | None = None
    """Injected by the emulator."""
    drift: Profile | None = None
    """How the sensors age: a bundled profile's name, a profile file, or a profile's entries."""
    age: Annotated[list[Age], BeforeValidator(lambda ages: ages if isinstance(ages, list) else [ages])] = Field(
        [0.0], min_length=1
    )
    """The sensors' age at the first run. With a list, the repeats are shared out among sessions at those ages."""
    regression: Matrix | None = None
    """What `enose regress` runs."""
    design: DesignSpec | None = None
    """The job and the limits for `enose design`."""
    _truth: int = PrivateAttr(0)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, Mapping):
            return given
        return {"protocol": None} | _gathered(given, Path((info.context or {}).get("folder", "")))

    @field_validator("samples")
    @classmethod
    def _known_compounds(cls, samples: dict[str, SampleSpec], info: ValidationInfo) -> dict[str, SampleSpec]:
        named = {}
        for label, sample in samples.items():
            try:
                named[label] = sample.named_by(info.data["rig"]) if "rig" in info.data else sample
            except InputError as error:
                raise InputError(f"{label}: {error}") from None
        return named

    @field_validator("ambient")
    @classmethod
    def _rigs_ambient(cls, given: Ambient, info: ValidationInfo) -> Ambient:
        if "rig" not in info.data:
            return given
        stated = {name: getattr(given, name) for name in given.model_fields_set}
        return Ambient.model_construct(set(stated), **(vars(_ambient_of(info.data["rig"])) | stated))

    @field_validator("protocol", mode="before")
    @classmethod
    def _default_protocol(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, list):
            return {"phases": given}
        if given is not None and not (isinstance(given, Mapping) and "phases" not in lower_keys(given)):
            return given
        recipes = [recipe for sample in info.data.get("samples", {}).values() for recipe in sample.recipes]
        return {"phases": _default_phases(recipes), **(given or {})}

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        self._truth = self.seed
        if "rate" not in self.model_fields_set and (rate := scan_rate(self.rig)):
            self.__dict__["rate"] = rate
        cycle, recorded = self.protocol.longest(), self.protocol.longest(recorded_only=True)
        if self.drift is None and self.age != [0.0]:
            raise InputError("age: say how the sensors age, such as 'drift: typical'")
        if len(self.age) > self.repeats:
            raise InputError(f"age: {len(self.age)} sessions need at least as many repeats, not {self.repeats}")
        for what, size, limit in (
            ("repeats: the number of runs", self.run_count, MAX_RUNS),
            ("samples: the number of compounds", len(self.compounds), MAX_COMPOUNDS),
            ("protocol: a cycle's seconds", cycle, MAX_CYCLE),
            ("repeats: the campaign's seconds", cycle * self.run_count, MAX_TIMELINE),
            ("rate: the values in one run", recorded * self.rate * len(self.rig.channels), MAX_RUN_VALUES),
        ):
            if size > limit:
                raise InputError(f"{what} would be {size:,.0f}; the limit is {limit:,.0f}")
        for label, sample in self.samples.items():
            for recipe in sample.recipes:
                recipe.check_unsaturated(label, self.rig, self.ambient.temperature[1])
        return self

    def __repr__(self) -> str:
        runs = f"{self.repeats} × {some(list(self.samples))} at {self.rate:g} Hz"
        sensors = some([sensor.name for sensor in self.rig.sensors])
        return self._one_line(self.name, f"{runs}; sensors {sensors}")

    @property
    def run_count(self) -> int:
        return sum(sample.runs_of(self.repeats) for sample in self.samples.values())

    @property
    def truth(self) -> int:
        """The seed of what is not known of each label. A study's sessions have seeds of their own, but one truth."""
        return self._truth

    @property
    def recipes(self) -> list[Recipe]:
        return [recipe for sample in self.samples.values() for recipe in sample.recipes]

    @property
    def groups(self) -> list[str]:
        names = (name for sample in self.samples.values() for group in sample.groups for name in group)
        return [name for name in dict.fromkeys(names) if name != COUNT]

    @property
    def compounds(self) -> list[str]:
        parts = [(s.liquid, s.gas, s.tubes, s.schedule.gases if s.schedule else ()) for s in self.recipes]
        return list(dict.fromkeys(name for sources in parts for source in sources for name in source))

    def changed(self, **changes: Any) -> "Scenario":
        """A checked copy, with changes written as in a file: `changed(repeats=5, rig={"unit": 2})`."""
        return Scenario.parse(_laid_over(self.data_to_change(), _gathered(changes, Path())))

    def data_to_change(self) -> dict[str, Any]:
        """`to_data` without the climate and the rate that came from the rig, so that another rig brings its own."""
        data = self.to_data() | {"ambient": self.ambient.model_dump(mode="json", exclude_unset=True)}
        return {name: value for name, value in data.items() if name != "rate" or name in self.model_fields_set}

    def save(self, path: str | Path) -> None:
        write_text(path, self.to_yaml())


ScenarioSource: TypeAlias = Scenario | str | Path | Mapping[str, Any]


def bundled_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUNDLED.glob("*.yaml"))}


def find_scenario(name: str | Path, folder: Path = Path()) -> Path:
    if (folder / name).is_file():
        return folder / name
    if str(name).casefold() in bundled_scenarios():
        return bundled_scenarios()[str(name).casefold()]
    if Path(name).suffix:
        raise InputError(f"{name}: no such file")
    raise unknown_name("scenario", str(name), bundled_scenarios())


def copy_scenario(name: str | Path, path: str | Path) -> None:
    """Start a new file from a scenario, comments included."""
    with job():
        load_scenario(name)
        with replacing(path) as scratch:
            scratch.write_bytes(find_scenario(name).read_bytes())


def load_scenario(
    source: ScenarioSource, seed: int | None = None, rate: "Quantity | None" = None, rig: Rig | str | Path | None = None
) -> Scenario:
    """From a bundled name, a YAML file or such a file's entries, with another seed, rate or rig if given."""
    changes: dict[str, Any] = {name: value for name, value in (("seed", seed), ("rate", rate)) if value is not None}
    if rig is not None:
        changes["rig"] = rig if isinstance(rig, Rig) else Rig.load(rig)
    if isinstance(source, Mapping):
        return Scenario.parse({**source, **changes})
    if isinstance(source, Scenario):
        if not changes:
            return source
        ambient = source.ambient.model_dump(mode="json", exclude_unset=True)
        from_the_rig = {"rig", *({"rate"} - source.model_fields_set)}
        kept = source.model_dump(mode="json", exclude=from_the_rig) | {"rig": source.rig, "ambient": ambient}
        return Scenario.parse(kept | changes)
    if not isinstance(source, str | PathLike):
        raise InputError(f"{type(source).__name__} is not a scenario; give a name, a file or its entries")
    path = find_scenario(source)
    data = read_yaml(path)
    if isinstance(data, Mapping) and "sensors" in data:
        raise InputError(
            f"{source} is a rig file; name it in a scenario as 'rig: {path.name}', or give it to {option('rig')}"
        )
    if not isinstance(data, Mapping):
        raise InputError(f"{source}: not a scenario; 'enose init liquor FILE' writes one to start from")
    try:
        data = {**_gathered(data, path.parent), **changes}
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return Scenario.parse({**data, "name": data.get("name") or path.stem}, str(source))


def _gathered(given: Mapping[str, Any], folder: Path, depth: int = 0) -> dict[str, Any]:
    """With the rig file and the scenario it extends read in, and other paths anchored to the file that names them."""
    data = lower_keys(given)
    if isinstance(data.get("rig"), str | Path):
        data["rig"] = Rig.load(folder / data["rig"])
    elif isinstance(data.get("rig"), Mapping):
        data["rig"] = _anchored(_anchored(data["rig"], "catalog", folder), "heaters", folder)
    if isinstance(drift := data.get("drift"), str | Path):
        data["drift"] = load_profile(drift, folder)
    elif isinstance(drift, Mapping):
        data["drift"] = load_profile(drift, folder) if "extends" in lower_keys(drift) else drift
    if "design" in data:
        data["design"] = anchored_design(data["design"], folder)
    if isinstance(data.get("samples"), Mapping):
        data["samples"] = {
            label: _anchored(sample, "schedule", folder) if isinstance(sample, Mapping) else sample or {}
            for label, sample in data["samples"].items()
        }
    if not (parent := data.pop("extends", None)):
        return data
    if depth > 10:
        raise InputError("extends: these scenarios extend each other in a circle")
    base = read_yaml(path := find_scenario(str(parent), folder))
    if not isinstance(base, Mapping):
        raise InputError(f"extends: {parent} is not a scenario")
    return _laid_over({**_gathered(base, path.parent, depth + 1), "name": "", "description": ""}, data)


def _laid_over(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    for name in ("rig", "drift"):
        if isinstance(base.get(name), Spec) and isinstance(changes.get(name), Mapping):
            base = base | {name: base[name].to_data()}
    return merged(base, changes) | {name: changes[name] for name in ("samples",) if name in changes}


def _anchored(entry: Mapping[str, Any], field: str, folder: Path) -> dict[str, Any]:
    data = lower_keys(entry)
    return data | {field: str(folder / data[field])} if isinstance(data.get(field), str | Path) else data


def scan_rate(rig: Rig) -> float | None:
    """That of the quickest profile, as in an imported Bosch file."""
    heatings = [sensor.heating for sensor in rig.sensors]
    times = [heating.heater.scan_time for heating in heatings if heating and heating.is_scanned]
    return 1 / min(times) if times and len(times) == len(heatings) else None


def _ambient_of(rig: Rig) -> Ambient:
    if rig.ambient is None:
        return Ambient()
    return Ambient().replace(**{name: (value, value) for name, value in vars(rig.ambient).items()})


def _default_phases(samples: list[Recipe]) -> list[dict[str, Any]]:
    if ends := [sample.schedule.times[-1] for sample in samples if sample.schedule]:
        return [{"name": "schedule", "duration": f"{max(ends) + 1} s", "set": {"pump": 1, "valve": 1}}]
    phases: list[dict[str, Any]] = [
        {"name": "baseline", "duration": "10 s", "set": {"pump": 1, "valve": 0}, "record": True},
        {"name": "exposure", "duration": "60 s", "set": {"valve": 1}, "record": True},
        {"name": "purge", "duration": "180 s", "set": {"valve": 0}, "record": True},
        {"name": "clean", "duration": "300 s", "set": {"valve": 1, "vent": 1}},
        {"name": "rest", "duration": "300 s", "set": {"valve": 0, "vent": 0}},
    ]
    if any(sample.liquid and not sample.headspace for sample in samples):
        heat = {"name": "heat", "temperature": "65 degC", "until": {"at": "65 degC"}}
        return [heat, {"name": "evaporate", "duration": "60 s"}, *phases]
    return [{"name": "settle", "duration": "300 s", "set": {"pump": 1, "valve": 0}}, *phases[:3]]
