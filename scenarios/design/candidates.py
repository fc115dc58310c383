"""The sensors to choose from, and what the limits allow of them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from enose.physics.catalog import Catalog, CatalogFile, load_catalog
from enose.physics.errors import InputError, unknown_name
from enose.physics.kinds import KINDS, kind_name
from enose.physics.schema import lower_keys
from enose.physics.transducer import Transducer
from enose.physics.yaml_files import read_yaml
from enose.recordings import some
from enose.scenarios.design.budget import Budget
from enose.scenarios.design.uncertainty import assumptions
from enose.scenarios.sections.design import DesignSpec, is_file_name
from enose.twin.resolving import check_responses, missing_response
from enose.twin.rig import MAX_SENSORS, Rig

_WHOLE_CATALOGUE = ("catalog", "catalogue")


def candidate_rig(
    rig: Rig, spec: DesignSpec, smelt: Sequence[str], decisive: Sequence[str]
) -> tuple[Rig, Budget, list[str]]:
    """One rig that holds every candidate. Sensors are passive, so each behaves as it would alone.

    Also gives the limits, and the catalogue's parts that are left out as their response to one of `smelt` is unknown.
    `decisive` are the compounds that carry the answer.
    """
    catalog, compounds = Catalog(load_catalog().parts, rig.names.compounds), dict(rig.compounds)
    parts: dict[str, Transducer] = {}
    unknown: dict[str, str] = {}
    groups = [*_WHOLE_CATALOGUE, *KINDS.names()]
    for entry in spec.candidates or ["rig", *dict.fromkeys(sensor.kind for sensor in rig.sensors)]:
        is_group = kind_name(entry) in groups
        try:
            if isinstance(entry, str) and is_file_name(entry):
                source, catalog = _from_file(Path(entry), catalog)
                compounds, found = source.compounds | compounds, source.sensors
            else:
                found = _group(kind_name(entry), catalog) if is_group else _sensors(entry, rig, catalog)
        except InputError as error:
            raise InputError(f"design.candidates: {error}") from None
        known_rig = rig.replace(compounds=compounds)
        for sensor in found:
            if is_group and (reason := _unknown_response(known_rig, sensor, smelt)):
                unknown[sensor.name] = reason
                continue
            if sensor.name in parts and not is_group and sensor != parts[sensor.name]:
                source_name = Path(entry).stem if isinstance(entry, str) and is_file_name(entry) else len(parts) + 1
                sensor = sensor.replace(name=f"{sensor.name}.{source_name}")
            parts.setdefault(sensor.name, sensor)

    own = {sensor.name: sensor for sensor in rig.sensors}
    known = Catalog({name: {} for name in [*catalog.parts, *own, *parts]}, {})
    avoided = {_known(known, name, "avoid") for name in spec.avoid}
    prices = {_known(known, name, "prices"): price for name, price in spec.prices.items()}
    kept: list[Transducer] = []
    for name in (_known(known, name, "keep") for name in spec.keep):
        part = parts.setdefault(name, own[name] if name in own else parts.get(name) or catalog.sensor(name))
        if avoided & {name, part.part}:
            raise InputError(f"design: {name} is under both 'keep' and 'avoid'")
        kept.append(part)

    sensors, cost, keep = list[Transducer](), list[float](), list[int]()
    for part in parts.values():
        price = prices.get(part.name, prices.get(part.part or "", np.inf))
        if avoided & {part.name, part.part} or (price == np.inf and spec.max_cost is not None and part not in kept):
            continue
        variants = part.heated(spec.heater_voltages)
        for variant in variants if part not in kept or part in variants else [part, *variants]:
            needed = kept.count(variant)
            if spec.measured_only and not needed and assumptions(variant, decisive):
                continue
            keep += range(len(sensors), len(sensors) + needed)
            for copy in range(max(spec.copies, needed)):
                sensors.append(variant.replace(name=f"{variant.name}#{copy + 1}") if copy else variant)
                cost.append(price)
    if spec.measured_only:
        _check_enough_measured(sensors, spec.size or 1, list(parts.values()), decisive)
    if unknown and not sensors:
        raise InputError(f"design.candidates: {next(iter(unknown.values()))}")
    if len(sensors) > MAX_SENSORS:
        raise InputError(f"design: there are {len(sensors)} candidates and the limit is {MAX_SENSORS}")
    power = [sensor.power for sensor in sensors]
    limits = [np.inf if limit is None else limit for limit in (spec.max_cost, spec.max_power)]
    budget = Budget(np.array([cost, power]).T.reshape(-1, 2), np.array(limits), tuple(keep))
    rig = rig.replace(sensors=sensors, compounds=compounds)
    check_responses(rig, smelt)
    return rig, budget, [name for name in unknown if name not in parts]


def _check_enough_measured(
    admitted: Sequence[Transducer], size: int, parts: Sequence[Transducer], decisive: Sequence[str]
) -> None:
    if len(admitted) >= size:
        return
    if admitted:
        raise InputError(
            f"measured_only binds: {size} sensors are wanted, and only {some([sensor.name for sensor in admitted])} "
            f"can be admitted for {some(decisive)}; choose fewer, allow design.copies, or add calibrated parts"
        )
    unmeasured = [gas for gas in decisive if all(part.origin_of_response(gas) == "assumed" for part in parts)]
    lacking = some(unmeasured) if unmeasured else f"each of {some(decisive)} at the heater voltages given"
    raise InputError(
        f"measured_only binds: no candidate has a measured response to {lacking}; "
        "list a calibrated rig among the candidates, or give a part's curves with their source"
    )


def only(rig: Rig, names: Sequence[str]) -> Rig:
    by_name = {sensor.name: sensor for sensor in rig.sensors}
    return rig.replace(sensors=[by_name[name] for name in names])


def _unknown_response(rig: Rig, sensor: Transducer, compounds: Sequence[str]) -> str:
    return next(filter(None, (missing_response(rig, sensor, compound) for compound in compounds)), "")


def _group(word: str, catalog: Catalog) -> list[Transducer]:
    return [catalog.sensor(name) for name, data in catalog.parts.items() if word in (*_WHOLE_CATALOGUE, data["kind"])]


def _sensors(entry: str | Mapping[str, Any], rig: Rig, catalog: Catalog) -> list[Transducer]:
    if str(entry).casefold() == "rig":
        return rig.sensors
    sensor = catalog.sensor(entry)
    return [sensor.replace(name=sensor.name or sensor.kind)]


def _from_file(path: Path, catalog: Catalog) -> tuple[Rig, Catalog]:
    """A rig file's sensors, or a catalogue file's parts, which later entries may then name."""
    data = read_yaml(path)
    if not isinstance(data, Mapping) or isinstance(lower_keys(data).get("sensors"), list | str):
        return Rig.load(path), catalog
    own = CatalogFile.load(path)
    return Rig.parse({"catalog": str(path), "sensors": [*own.sensors, *own.coatings]}, str(path)), catalog.extended(own)


def _known(known: Catalog, name: str, field: str) -> str:
    if found := name if name in known.parts else known.part_name(name):
        return found
    raise InputError(f"design.{field}: {unknown_name('part', name, known.parts)}")
