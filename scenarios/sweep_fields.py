"""Naming a scenario's fields, and the values that a sweep gives them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import yaml

from enose.physics.errors import InputError, unknown_name
from enose.physics.units import to_unit

_RANGE = re.compile(r"\s*([-+]?\d.*?)\s*\.\.+\s*([-+]?\d.*?)(\s+log)?\s*")
_UNIT = re.compile(r"\s*[-+]?[\d.]+(?:[eE][-+]?\d+)?\s*(.*)")
_MAY_GAIN_ENTRIES = ("feeds", "gases")


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    unit: str
    is_log: bool
    is_whole: bool

    def at(self, shares: np.ndarray) -> list[Any]:
        values = (
            self.low * (self.high / self.low) ** shares if self.is_log else self.low + (self.high - self.low) * shares
        )
        if self.is_whole:
            return [round(value) for value in values]
        return [f"{value:.6g} {self.unit}" if self.unit else float(f"{value:.6g}") for value in values]


def parse_values(field: str, given: Any) -> Range | list[Any]:
    """From a list, from "a, b, c", or from a range: "20 %RH..80 %RH" or "1 ppm..1000 ppm log"."""
    if isinstance(given, str) and (found := _RANGE.fullmatch(given)):
        first, last, is_log = found.groups()
        unit = unit_of(first)
        low, high = to_unit(first, unit, field), to_unit(last, unit, field)
        if is_log and min(low, high) <= 0:
            raise InputError(f"{field}: a log range needs both ends above zero")
        return Range(low, high, unit, bool(is_log), first.isdigit() and last.isdigit())
    try:
        values = yaml.safe_load(f"[{given}]") if isinstance(given, str) else np.array(given, object, ndmin=1).tolist()
    except yaml.YAMLError:
        raise InputError(f"{field}: cannot read {given!r}; write values as 'a, b, c' or a range as 'a..b'") from None
    if not isinstance(values, list) or not values or None in values:
        raise InputError(f"{field}: give values as 'a, b, c' or a range as 'a..b'")
    return values


def unit_of(value: object) -> str:
    return found[1] if (found := _UNIT.fullmatch(str(value))) else ""


def column(field: str, values: Sequence[Any]) -> tuple[str, list[Any]]:
    """A heading and numbers in one unit, if the values allow it, or else their text."""
    unit = unit_of(values[0])
    try:
        numbers = [value if isinstance(value, int) else to_unit(value, unit) for value in values]
    except InputError:
        return field, [", ".join(map(str, value)) if isinstance(value, list) else str(value) for value in values]
    return f"{field} [{unit}]" if unit else field, numbers


def with_field(data: Any, path: str, value: Any, parent: str = "") -> Any:
    """A copy of plain data with `value` at a dotted path. A list's entry goes by its name or place, and * is all."""
    if not path:
        return value
    if parent == "sensors" and path.casefold().endswith(".part"):  # another part brings all its own values
        path = path[: -len(".part")]
    if not isinstance(data, Mapping | list):
        raise InputError(f"{parent} is a single value, and has no field {path!r}")
    if isinstance(data, Mapping):
        keys: dict[str, Any] = {name: name for name in data}
    else:
        keys = {entry["name"]: at for at, entry in enumerate(data) if isinstance(entry, Mapping) and "name" in entry}
        keys |= {str(at): at for at in range(len(data))}
    # Names may hold dots themselves, so the longest one that fits is meant.
    fitting = [name for name in keys if _folded(f"{path}.").startswith(_folded(f"{name}."))]
    head = max(fitting, key=lambda name: (len(name), path.startswith(name)), default=path.partition(".")[0])
    rest, result = path[len(head) + 1 :], data.copy() if isinstance(data, list) else dict(data)
    if not (fitting or head == "*" or (isinstance(data, Mapping) and (not rest or parent in _MAY_GAIN_ENTRIES))):
        raise unknown_name(f"entry of {parent}" if parent else "field", head, keys)
    for key in set(keys.values()) if head == "*" else [keys.get(head, head)]:
        result[key] = with_field(data[key] if key in keys.values() else {}, rest, value, str(key))
    return result


def _folded(name: str) -> str:
    return name.lower().replace("-", "_").replace(" ", "_")
