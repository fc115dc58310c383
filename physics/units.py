"""Units at the edges: text such as "65 °C" or a Pint quantity in, a plain float out."""

import math
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from enose.physics.errors import InputError

if TYPE_CHECKING:
    import pint

Quantity: TypeAlias = "str | pint.Quantity[Any]"

ZERO_CELSIUS = 273.15
_NUMBER_AND_UNIT = re.compile(r"\s*([-+]?(?:\d[\d.,]*|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*", re.DOTALL)
_UNIT_TERM = r"(?:1|[^\W\d][\w°]*|[%°]\w*)(?:(?:\^|\*\*)-?\d)?"
# Pint evaluates arithmetic, so only products of named units reach it.
_UNIT = re.compile(rf"/?\s*{_UNIT_TERM}(?:(?:\s*[/*·]\s*|\s+){_UNIT_TERM}){{0,5}}")
_SPELLINGS = {
    "%rh": "%", "% rh": "%", "%vol": "%", "% vol": "%", "vol%": "%", "°c": "degC", "ºc": "degC", "℃": "degC",
    "° c": "degC", "c": "degC", "degc": "degC", "deg c": "degC", "hz": "Hz", "khz": "kHz", "kohm": "kohm",
    "kohms": "kohm", "ohm": "ohm", "ohms": "ohm", "ppm": "ppm", "ppmv": "ppm", "ppb": "ppb", "sccm": "mL/min",
}  # fmt: skip


@cache
def registry() -> "pint.UnitRegistry[Any]":
    import pint

    units: pint.UnitRegistry[Any] = pint.UnitRegistry()
    units.define("ppb = 1e-9")
    return units


def to_unit(value: object, unit: str, field: str = "") -> float:
    """The magnitude of `value` in `unit`. The unit "delta_degC" asks for a temperature difference."""
    try:
        return _text_to_unit(_as_text(value), unit)
    except InputError as error:
        raise InputError(f"{field}: {error}" if field else str(error)) from None


@lru_cache(maxsize=1024)
def conversion(source: str, target: str) -> tuple[float, float]:
    """The (scale, offset) that turns magnitudes in unit `source` into magnitudes in `target`."""
    if source == target:
        return 1.0, 0.0
    from pint import PintError

    spelt = [_SPELLINGS.get(unit.casefold(), unit) or "1" for unit in (source, target)]
    if not all(_UNIT.fullmatch(unit) for unit in spelt):
        raise InputError(f"cannot convert {source!r} to {target!r}")
    given, wanted = (f"1{unit}" if unit.startswith("/") else unit for unit in spelt)
    is_difference = wanted == "delta_degC"
    try:
        offset, one = (registry().Quantity(x, given).to("K" if is_difference else wanted).magnitude for x in (0.0, 1.0))
    except (PintError, ValueError, AttributeError):
        raise InputError(f"cannot convert {source!r} to {target!r}") from None
    return float(f"{one - offset:.13g}"), 0.0 if is_difference else offset


def is_convertible(source: str, target: str) -> bool:
    try:
        conversion(source, target)
    except InputError:
        return False
    return True


def unit_in(value: object) -> str:
    """The unit of a quantity as it is written: "ppb" for "50 ppb". Empty if there is none."""
    parts = _NUMBER_AND_UNIT.fullmatch(_as_text(value)[:200])
    return parts[2] if parts else ""


def _as_text(value: Any) -> str:
    return f"{value.magnitude} {value.units:~D}" if hasattr(value, "magnitude") else str(value)


@lru_cache(maxsize=4096)
def _text_to_unit(text: str, unit: str) -> float:
    shown = "K" if unit == "delta_degC" else unit or "%"
    parts = _NUMBER_AND_UNIT.fullmatch(text.replace("−", "-")) if len(text) < 200 else None
    if not parts:
        raise InputError(f"{text[:60]!r} is not a number with a unit, such as '5 {shown}'")
    digits, given = parts.groups()
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", digits):
        raise InputError(f"{digits!r} is ambiguous; write {digits.replace(',', '')} or {digits.replace(',', '.')}")
    try:
        number = float(digits.replace(",", "."))
    except ValueError:
        raise InputError(f"{digits!r} is not a number; write it without thousands separators") from None
    if not given and unit:
        raise InputError(f"{text} needs a unit, such as '{digits} {shown}'")
    try:
        scale, offset = conversion(given, unit)
    except InputError:
        raise InputError(f"{text!r} has the wrong unit; use one like {shown}") from None
    if not math.isfinite(number * scale):
        raise InputError(f"{text!r} is too large")
    return number * scale + offset
