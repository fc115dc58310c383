"""Scenarios, rigs, sensors and drift profiles as text and tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, get_args

from enose.physics.provenance import Kind, Parameter, leaves
from enose.recordings import some
from enose.reports.blocks import Section, Table

if TYPE_CHECKING:
    from enose.physics.catalog import Catalog
    from enose.physics.transducer import Transducer
    from enose.scenarios import Scenario
    from enose.twin import Rig
    from enose.twin.drift import Profile

_SHOWN_APART = {"name", "description", "rig", "samples", "protocol", "drift"}


def parameter_table(parameters: Sequence[Parameter]) -> Table:
    return Table(["parameter", "value", "kind", "from"], parameters)


def traced_sections(entry: "Transducer | Profile") -> list[Section]:
    return [Section("", [entry.note or "", parameter_table(entry.parameters())])]


def catalog_sections(catalog: "Catalog") -> list[Section]:
    return [
        Section(title.capitalize(), [Table(list(rows[0]), [list(row.values()) for row in rows])])
        for title, rows in catalog.overview().items()
        if rows
    ]


def rig_sections(rig: "Rig") -> list[Section]:
    return [
        Section("", [rig.note or "", _sensor_table(rig)]),
        Section("Parameters", [parameter_table(rig.parameters())]),
    ]


def scenario_sections(scenario: "Scenario") -> list[Section]:
    samples = [(label, _in_words(_given(sample))) for label, sample in scenario.samples.items()]
    phases = [(phase.name, _in_words(_given(phase, exclude={"name"}))) for phase in scenario.protocol.phases]
    others = {name: value for name, value in _given(scenario).items() if name not in _SHOWN_APART}
    if scenario.drift:
        others["drift"] = scenario.drift.name or "its own profile"
    return [
        Section("", [scenario.description]),
        Section("Samples", [Table(["label", "holds"], samples)]),
        Section("Protocol", [Table(["phase", "settings"], phases)]),
        Section("Sensors", [_sensor_table(scenario.rig)]),
        Section("Other settings", [Table(["setting", "value"], [(name, _in_words(x)) for name, x in leaves(others)])]),
    ]


def _sensor_table(rig: "Rig") -> Table:
    rows, is_cycled = [], any(sensor.heating for sensor in rig.sensors)
    for sensor in rig.sensors:
        counts = Counter(parameter.kind for parameter in sensor.parameters())
        head = [sensor.name, sensor.kind, rig.readout(sensor).unit, some(list(sensor.gases))]
        heater = str(sensor.heating.heater) if sensor.heating else "constant"
        rows.append([*head, *[heater] * is_cycled, *(counts[kind] for kind in get_args(Kind))])
    return Table(["sensor", "kind", "reads in", "own values for", *["heater"] * is_cycled, *get_args(Kind)], rows)


def _given(spec: Any, exclude: set[str] | None = None) -> dict[str, Any]:
    """The fields that differ from their defaults, with units."""
    return spec.model_dump(mode="json", exclude_defaults=True, exclude=exclude)


def _in_words(value: Any) -> str:
    if isinstance(value, Mapping):
        parts = (
            f"{name} ({_in_words(entry)})" if isinstance(entry, Mapping) else f"{name} {_in_words(entry)}"
            for name, entry in value.items()
        )
        return ", ".join(part.removesuffix(" True") for part in parts)
    if not isinstance(value, list):
        return str(value)
    if len(value) == 2 and all(isinstance(end, str) for end in value):  # a range, or a list of two
        return value[0] if value[0] == value[1] else f"[{value[0]}, {value[1]}]"
    return f"[{some([f'({_in_words(x)})' if isinstance(x, Mapping) else str(x) for x in value])}]"
