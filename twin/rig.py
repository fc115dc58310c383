"""The description of a virtual rig. It is what a rig file holds."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator, model_validator

from enose.controllers.pid import Pid
from enose.physics.catalog import Catalog, CatalogFile, load_catalog
from enose.physics.compounds import Compound
from enose.physics.constants import REFERENCE_HUMIDITY, REFERENCE_TEMPERATURE
from enose.physics.delivery import Delivery
from enose.physics.display import Shown
from enose.physics.errors import InputError
from enose.physics.heater import Heater
from enose.physics.noise import stream_key
from enose.physics.provenance import Parameter, Traced, leaves
from enose.physics.readouts import Adc, Electronics, Readout
from enose.physics.schema import (
    Duration,
    Flow,
    Percent,
    Power,
    Spec,
    Temperature,
    TemperatureDifference,
    TimeConstant,
    Unit,
    Version,
    Volume,
    lower_keys,
)
from enose.physics.transducer import Transducer
from enose.recordings import some
from enose.recordings.bosch_config import board_config, read_heaters
from enose.recordings.files import write_text
from enose.twin.record import Record

MAX_SENSORS = 1024
_IN_WORDS = {"note", "sourced", "fitted", "intervals", "reads_in"}
"""Fields that say where values come from, or how they are shown."""
Length = Annotated[float, Unit("m", "mm", 0.01, 1e4)]
Speed = Annotated[float, Unit("m/s", low=1e-6, high=10)]
HeatTransfer = Annotated[float, Unit("W/m^2/K", low=1, high=1e6)]
AirTemperature = Annotated[float, Unit("K", "degC", -20, 80)]


class Conditions(Spec):
    """Of the room, the carrier air and the sensor chamber alike."""

    temperature: AirTemperature = REFERENCE_TEMPERATURE
    humidity: Percent = REFERENCE_HUMIDITY


class Evaporator(Spec):
    """A heated block in a small closed cell, for droplets."""

    volume: Volume = 1e-4
    power: Power = 40.0
    heat_capacity: Annotated[float, Unit("J/K", low=0.1, high=1e6)] = 40.0
    heat_loss: Annotated[float, Unit("W/K", low=1e-4, high=1e3)] = 0.25
    spreading: float = Field(10.0, ge=1, le=1000)
    """A droplet's free surface over its volume^(2/3). A hemisphere has 3.8."""
    mass_transfer: Speed = 0.04
    heat_transfer: HeatTransfer = 3000.0
    """From the block to the liquid."""
    thermometer_lag: TimeConstant = 2.0
    thermometer_noise: TemperatureDifference = 0.04
    thermometer_resolution: TemperatureDifference = 0.0625
    pid: Pid = Field(default_factory=Pid)
    """The device's own thermostat."""


class Vial(Spec):
    """Headspace over a liquid, in equilibrium when it is presented."""

    volume: Volume = 4e-5
    """Of the headspace."""
    surface: Annotated[float, Unit("m^2", "cm^2", 0.01, 1e5)] = 5e-4
    mass_transfer: Speed = 0.005
    heat_transfer: HeatTransfer = 1000.0
    temperature: Temperature | None = None
    """Of its bath. The default is the ambient temperature."""


class Tubes(Spec):
    """The standard diffusion tube, in its thermostat."""

    temperature: Temperature = 308.15
    bore: Length = 0.01
    length: Length = 0.02


class Feed(Spec):
    """One gas's supply line, between its set-point and the gas path."""

    delay: Duration = 0.0
    lag: TimeConstant = 0.2
    holdup: Annotated[float, Unit("s", "ppm*s", high=1e12)] = 0.0
    """What the tube after its flow controller holds: 200 ppm*s fills in 20 s at a set-point of 10 ppm."""
    diffusion_time: TimeConstant = 500.0
    """That tube's length squared over the gas's diffusivity."""


class GasPath(Spec):
    flow: Flow = 5e-6
    """With the pump at 1."""
    line_volume: Volume = 5e-6
    """Between source and sensors. Over the flow, it is the transport delay."""
    chamber_volume: Volume = 6e-5
    wall_capacity: Annotated[float, Unit("mol", "umol", 1e-6, 1e6)] = 1e-6
    """What the chamber's walls hold of a vapour at half its saturation."""
    wall_time: TimeConstant = 3.0
    """How long the gas takes to reach the walls."""


class Rig(Shown, Traced):
    """Sensors, sources and the gas path between them. The sample decides which source is used."""

    format_version: Version = 1
    note: str | None = None
    compounds: dict[str, Compound] = {}  # noqa: RUF012
    """Your own compounds, or changes to bundled ones."""
    catalog: str | None = None
    """A file of your own sensors, coatings and compounds."""
    sensors: list[SerializeAsAny[Transducer]] = Field(max_length=MAX_SENSORS)
    """Each a part's name, or an entry with `part` and the values to change."""
    heaters: str | None = None
    """A .bmeconfig or .bmerawdata file. Its sensors 0, 1 and so on give their heaters to S0, S1 and so on, or else
    to the sensors that are read at their steps, in order."""
    unit: int = Field(0, ge=0)
    """Which manufactured copy this is. Unit 0 has the values as written; others scatter by each sensor's spread."""
    powered_for: Duration = 604800.0
    """How long the sensors' heaters have been on at the start."""
    ambient: Conditions | None = None
    """The climate that it stands in, unless a scenario says otherwise. Calibration gives that of the recording."""
    evaporator: Evaporator = Field(default_factory=Evaporator)
    vial: Vial = Field(default_factory=Vial)
    tubes: Tubes = Field(default_factory=Tubes)
    feeds: dict[str, Feed] = {}  # noqa: RUF012
    delivery: Delivery = Field(default_factory=Delivery)
    gas_path: GasPath = Field(default_factory=GasPath)
    adc: Adc = Field(default_factory=Adc)
    gate: Annotated[float, Unit("s", low=1e-3, high=100)] = 1.0
    """Of the crystals' frequency counter. Its inverse is the resolution."""
    calibration: Record | None = None

    @model_validator(mode="before")
    @classmethod
    def _look_up_names(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, Mapping):
            return given
        data = lower_keys(given)
        if "samples" in data or "instruments" in data:
            raise InputError(f"this is a {'scenario' if 'samples' in data else 'device file'}, not a rig file")
        file = data.pop("catalog", None)
        folder = (info.context or {}).get("folder", "")
        catalog = load_catalog(file and Path(folder, str(file)))
        catalog = catalog.extended(CatalogFile.parse({"compounds": data.get("compounds")}))
        bundled = load_catalog().compounds
        data["compounds"] = {name: entry for name, entry in catalog.compounds.items() if entry is not bundled.get(name)}
        if isinstance(data.get("feeds"), Mapping):
            data["feeds"] = {catalog.known_compound(gas): feed for gas, feed in data["feeds"].items()}
        if isinstance(entries := data.get("sensors"), str):
            entries = [name.strip() for name in entries.split(",")]
        if isinstance(entries, list | tuple):
            if not 0 < len(entries) <= MAX_SENSORS:
                raise InputError(f"sensors: give 1 to {MAX_SENSORS} sensors, not {len(entries)}")
            data["sensors"] = _named([_sensor(catalog, entry, index) for index, entry in enumerate(entries)])
            if config := data.pop("heaters", None):
                data["sensors"] = _configured(data["sensors"], Path(folder, str(config)))
        return data

    @field_validator("sensors")
    @classmethod
    def _distinct_names(cls, sensors: list[Transducer]) -> list[Transducer]:
        names = Counter(name for sensor in sensors for name in {sensor.name, *sensor.channels})
        if repeated := [name for name, count in names.items() if count > 1]:
            raise InputError(f"two sensors are named {repeated[0]!r}; give each its own 'name'")
        return sensors

    def __repr__(self) -> str:
        return self._one_line(f"unit {self.unit}", some([sensor.name for sensor in self.sensors]))

    @property
    def names(self) -> Catalog:
        """The catalogue with this rig's own compounds."""
        own = {name: compound.to_data() for name, compound in self.compounds.items()}
        return Catalog({}, {**load_catalog().compounds, **own})

    @property
    def channels(self) -> list[str]:
        """Those of all its sensors."""
        return [name for sensor in self.sensors for name in sensor.channels]

    @property
    def board_heaters(self) -> dict[int, Heater]:
        """Those of its scanned sensors, by their index on a Bosch board. Empty if a board could not run them."""
        heaters = {sensor.name: sensor.heating.heater for sensor in self.sensors if sensor.heating}
        by_socket = {socket: heaters[name] for name, socket in board_sockets(self.sensors).items()}
        try:
            board_config(by_socket)
        except InputError:
            return {}
        return by_socket

    def compound(self, name: str) -> Compound:
        return self.compounds.get(name) or _bundled_compound(name)

    def readout(self, sensor: Transducer) -> Readout:
        readout = sensor.readout(Electronics(self.adc, self.gate))
        if type(readout) not in get_args(Readout):
            raise InputError(f"{type(sensor).__name__}.readout must return a Meter, a Divider or a Counter")
        return readout

    def reading_in(self, unit: str) -> Self:
        """The same rig with every channel in `unit`, such as "V" or "count", whose sensor can be read so."""
        return self.replace(sensors=[sensor.reading_in(unit) for sensor in self.sensors])

    def parameters(self) -> list[Parameter]:
        skipped = ("sensors", "compounds", "ambient", "calibration", "format_version")
        own = [parameter for parameter in super().parameters() if not parameter.name.startswith(skipped)]
        return own + [p._replace(name=f"{s.name}.{p.name}") for s in self.sensors for p in s.parameters()]

    def digest(self) -> str:
        """Of its values that are not defaults, so that a field which a later release adds does not change it."""
        values = self.model_dump(mode="json", exclude_defaults=True, exclude={"calibration", "ambient"})
        values["sensors"] = {sensor.name: data for sensor, data in zip(self.sensors, values["sensors"], strict=True)}
        physical = sorted((name, str(value)) for name, value in leaves(values) if not _IN_WORDS & set(name.split(".")))
        return f"{stream_key(physical):016x}"

    def save(self, path: str | Path) -> None:
        write_text(path, self.to_yaml())


def scenario_path(rig_path: str | Path) -> Path:
    """The scenario that is written beside a rig: rig.yaml has rig.scenario.yaml."""
    return Path(rig_path).parent / f"{Path(rig_path).stem}.scenario.yaml"


@cache
def _bundled_compound(name: str) -> Compound:
    return load_catalog().compound(name)


def _sensor(catalog: Catalog, entry: object, index: int) -> Transducer:
    try:
        return entry if isinstance(entry, Transducer) else catalog.sensor(entry)
    except InputError as error:
        raise InputError(f"sensors[{index}]: {error}") from None


def _configured(sensors: list[Transducer], path: Path) -> list[Transducer]:
    heaters, sockets = read_heaters(path), board_sockets(sensors)
    if not sockets:
        raise InputError("heaters: no sensor of the rig is read at its heater's steps, as a BME688 is")
    if missing := [name for name, socket in sockets.items() if socket not in heaters]:
        raise InputError(f"heaters: {path.name} sets no sensor {sockets[missing[0]]}; take {missing[0]} out of the rig")
    return [each.with_heater(heaters[sockets[each.name]]) if each.name in sockets else each for each in sensors]


def board_sockets(sensors: Sequence[Transducer]) -> dict[str, int]:
    """By name, each scanned sensor's index on a Bosch board."""
    names = [sensor.name for sensor in sensors if sensor.heating and sensor.heating.is_scanned]
    are_numbered = all(re.fullmatch(r"S(0|[1-9]\d*)", name) for name in names)
    return {name: int(name[1:]) if are_numbered else place for place, name in enumerate(names)}


def _named(sensors: list[Transducer]) -> list[Transducer]:
    """A part's second copy becomes PART_2. The first keeps its name, and with it its noise."""
    seen: Counter[str] = Counter()
    named = []
    for sensor in sensors:
        name = sensor.name or sensor.part or sensor.kind
        seen[name] += 1
        is_copy = seen[name] > 1 and name in (sensor.part, sensor.kind)
        named.append(sensor.replace(name=f"{name}_{seen[name]}" if is_copy else name))
    return named
