"""Sensors, coatings and compounds by name: the bundled ones, and a user's own."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, get_args

from enose.physics.analysers import bare_name
from enose.physics.compounds import DATA, Compound
from enose.physics.errors import InputError, unknown_compound, unknown_name
from enose.physics.kinds import find_kind, kind_name
from enose.physics.provenance import Kind, merged
from enose.physics.schema import Spec, lower_keys
from enose.physics.transducer import Transducer
from enose.physics.yaml_files import read_yaml

SECTIONS = {"sensors": "mos", "coatings": "qcm"}
"""The parts of a catalogue, each with the kind of an entry that names none."""


class CatalogFile(Spec):
    """A user's own parts. An entry with `part`, or with a bundled name, changes only what it lists."""

    sensors: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    coatings: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    compounds: dict[str, dict[str, Any]] = {}  # noqa: RUF012


@dataclass(frozen=True)
class Catalog:
    """Entries are plain data, validated when they are used. Names match in any letter case, with or without dashes."""

    parts: Mapping[str, Mapping[str, Any]]
    compounds: Mapping[str, Mapping[str, Any]]

    def __repr__(self) -> str:
        return f"<Catalog: {len(self.parts)} parts, {len(self.compounds)} compounds>"

    def part_name(self, name: object) -> str | None:
        return {_folded(known): known for known in self.parts}.get(_folded(name))

    def compound_name(self, name: object) -> str | None:
        if isinstance(name, str) and name in self.compounds:
            return name
        aliases = {_folded(alias): known for known, data in self.compounds.items() for alias in data.get("aliases", ())}
        return (aliases | {_folded(known): known for known in self.compounds}).get(_folded(name))

    def compound_in(self, heading: str) -> str | None:
        """The compound that a column such as `Ref.NO2` or `CO(GT)` holds."""
        return self.compound_name(heading) or self.compound_name(bare_name(heading))

    def known_compound(self, name: object) -> str:
        if known := self.compound_name(name):
            return known
        aliases = [alias for data in self.compounds.values() for alias in data.get("aliases", ())]
        raise unknown_compound(name, [*self.compounds, *aliases])

    def sensor_data(self, entry: object) -> dict[str, Any]:
        """A sensor's values, from a part's name or from an entry that names a `part` and changes some of them."""
        given = entry if isinstance(entry, Mapping) else {"part": entry}
        data = lower_keys(given)
        if isinstance(data.get("gases"), Mapping):
            data["gases"] = {self.known_compound(gas): curve for gas, curve in data["gases"].items()}
        if "kind" in data:
            return data
        if "part" not in data:
            raise InputError(
                "name a catalogue entry with 'part', or describe the sensor with a 'kind', such as mos or qcm"
            )
        part = self.part_name(data["part"])
        if part is None:
            if signals := [name for name in self.parts if _folded(name.rpartition("-")[0]) == _folded(data["part"])]:
                raise InputError(f"unknown sensor {data['part']!r}; choose from {', '.join(signals)}")
            raise unknown_name("sensor", data["part"], self.parts)
        return merged({**self.parts[part], "name": part}, {**data, "part": part})

    def sensor(self, entry: object) -> Transducer:
        data = self.sensor_data(entry)
        kind = kind_name(data["kind"])
        data = find_kind(kind).as_written(data | {"kind": kind})
        return find_kind(data["kind"]).parse(data)

    def compound(self, name: str) -> Compound:
        return Compound.parse(self.compounds[self.known_compound(name)], name)

    def find(self, name: str) -> Transducer | Compound:
        if self.part_name(name):
            return self.sensor(name)
        if self.compound_name(name):
            return self.compound(name)
        raise unknown_name("catalogue entry", name, [*self.parts, *self.compounds])

    def overview(self) -> dict[str, list[dict[str, Any]]]:
        """A row for each sensor, coating and compound, with how many of its parameters are of each kind."""
        tables: dict[str, list[dict[str, Any]]] = {"sensors": [], "coatings": [], "compounds": []}
        for name in [*self.parts, *self.compounds]:
            entry = self.find(name)
            kinds = Counter(parameter.kind for parameter in entry.parameters())
            if isinstance(entry, Compound):
                table, about = "compounds", {"family": entry.family, "aliases": ", ".join(entry.aliases)}
            elif entry.kind == SECTIONS["coatings"]:
                table, about = "coatings", {"note": entry.note or ""}
            else:
                table, about = "sensors", {"curves": ", ".join(entry.gases)}
            tables[table].append({"name": name, **{kind: kinds[kind] for kind in get_args(Kind)}, **about})
        return tables

    def extended(self, extra: CatalogFile) -> "Catalog":
        compounds, parts = dict(self.compounds), dict(self.parts)
        for given, data in extra.compounds.items():
            # A stored rig spells its compounds out, and must not change when the catalogue gains one of that name.
            is_whole = data.keys() >= Compound().to_data().keys()
            name = given if is_whole else self.compound_name(given) or given
            entry = data if is_whole else merged(compounds.get(name, {}), data)
            compounds[name] = Compound.parse(entry, f"compounds.{given}").to_data()
        result = Catalog(parts, compounds)
        for section, kind in SECTIONS.items():
            for given, data in getattr(extra, section).items():
                known = result.part_name(given)
                start = {} if "part" in data else {"part": known} if known else {"kind": kind}
                try:
                    parts[known or given] = result.sensor(start | data).to_data()
                except InputError as error:
                    raise InputError(f"{given}: {error}") from None
        return result


def load_catalog(path: str | Path | None = None) -> Catalog:
    """The bundled catalogue, with the entries of a user's file if one is given."""
    return _bundled() if path is None else _bundled().extended(CatalogFile.load(path))


@cache
def _bundled() -> Catalog:
    parts = {
        name: {"kind": kind, **data}
        for section, kind in SECTIONS.items()
        for name, data in read_yaml(DATA / f"{section}.yaml").items()
    }
    parts |= read_yaml(DATA / "cycled.yaml") | read_yaml(DATA / "instruments.yaml")
    for family in read_yaml(DATA / "scatter.yaml"):
        for name in family["parts"]:
            fitted = {family["fitted"]: ["scatter"]} if "fitted" in family else {}
            parts[name] |= {"scatter": family["scatter"], "fitted": parts[name].get("fitted", {}) | fitted}
    return Catalog(parts, read_yaml(DATA / "compounds.yaml"))


def _folded(name: object) -> str:
    return re.sub(r"[-_ ]", "", str(name)).casefold()
