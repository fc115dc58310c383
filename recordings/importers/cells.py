"""Cells of text into numbers, as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.headings import spell

_BLANKS = " - -- ? NaN -NaN NA N/A null None ovf #N/A #DIV/0! #VALUE! #REF! #NUM!"
MISSING = frozenset(f"{_BLANKS} {_BLANKS.lower()} {_BLANKS.upper()}".split(" "))
NUMBER = re.compile(r"[-+−]?(?:\d+(?:[.,\xa0\u202f']\d{3})*(?:[.,]\d+|\.)?|[.,]\d+)(?:[eE][-+]?\d+)?")
STAMP = re.compile(
    r"(?=.*\d[-/.: ])(?:\d{1,4}[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ]\d{1,4}|[A-Za-z]{3,9} \d\d?,? \d{4})?"
    r"(?:(?:[ T_,]{0,2}| - )\d+:\d\d?(?::\d\d?)?(?:[.,:]\d+)?\s?(?:[AaPp][Mm]|Z|UTC|[-+]\d\d:?\d\d)?)?(?<=.)"
)
_WITH_UNIT = re.compile(rf"({NUMBER.pattern})\s*([^\d\s.,]\S{{0,11}})")
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(?:[. ']\d{3})+(?:,\d*)?"),
}


@lru_cache(maxsize=1024)
def is_value(cell: str) -> bool:
    """A number, perhaps with its unit, or a date or time."""
    if NUMBER.fullmatch(cell):
        return True
    if len(cell) > 40:
        return False
    return bool(STAMP.fullmatch(cell) or ((parts := _WITH_UNIT.fullmatch(cell)) and spell(parts[2])))


def decimal_mark(cells: Iterable[str], separator: str | None) -> str | None:
    """The mark that these cells use, or None where 1,234 could be read either way."""
    numbers = [cell for cell in cells if "," in cell or "." in cell]
    if not any("," in cell for cell in numbers):
        return "."
    numbers = [cell for cell in numbers if not STAMP.fullmatch(cell)]
    numbers = [found[0] for cell in numbers if (found := NUMBER.match(cell))]
    commas = [cell for cell in numbers if "," in cell]
    if any(
        cell.count(",") == 1 and cell.find(",") > cell.rfind(".") and not _EITHER.fullmatch(cell) for cell in commas
    ):
        return ","
    if not commas or any("." in cell or cell.count(",") > 1 for cell in numbers):
        return "."
    return "," if separator in (";", None) else None


def read_cells(cells: Sequence[str], name: str, decimal: str | None, notes: list[str]) -> tuple[np.ndarray, str]:
    """A column as floats with the unit typed beside them, or as text if that is what it holds."""
    if decimal != "," and "_" not in "".join(cells):
        try:
            return np.array(["nan" if cell in MISSING else cell for cell in cells], float), ""
        except ValueError:
            pass
    distinct = {cell: unicodedata.normalize("NFKC", cell).strip().replace("−", "-") for cell in set(cells)}
    units = set()
    for cell, text in distinct.items():
        if (parts := _WITH_UNIT.fullmatch(text)) and (unit := spell(parts[2])):
            distinct[cell] = parts[1]
            units.add(unit)
    if decimal != ",":
        decimal = decimal_mark(distinct.values(), ",") if decimal is None else decimal
    if decimal is None:
        example = next(text for text in distinct.values() if "," in text)
        raise InputError(f"{example!r} in column {name} could have a decimal or a thousands comma; give --decimal")
    numbers = {cell: _number(text, decimal) for cell, text in distinct.items()}
    if all(number is None for number in numbers.values()) and not re.match(r"[(\d]", distinct[cells[0]]):
        return as_text(cells), ""
    unread = [cell for cell in cells if numbers[cell] is None]
    values = np.array([numbers[cell] for cell in cells], float)
    read = int(np.isfinite(values).sum())
    if len(unread) > read and not re.fullmatch(r"[(\d][-\d.,' ]*[-)\d]", distinct[unread[0]]):
        return as_text(cells), ""
    if len(units) > 1:
        raise InputError(f"column {name} mixes the units {' and '.join(sorted(units))}; use one, or --skip it")
    if len(unread) > max(2, len(cells) // 20):
        raise InputError(
            f"column {name} has {len(unread)} cells that are not plain numbers, the first {unread[0][:40]!r} "
            f"in data row {cells.index(unread[0]) + 1}; correct them, or --skip the column"
        )
    if unread:
        notes.append(f"column {name}: {len(unread)} unreadable cells, such as {unread[0][:40]!r}, became gaps")
    return values, units.pop() if units else ""


def as_text(cells: Sequence[str]) -> np.ndarray:
    return np.array(list(map(str.strip, cells)), object)


def _number(text: str, decimal: str) -> float | None:
    if text in MISSING:
        return np.nan
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(r"[, ']" if decimal == "." else r"[. ']", "", text)
    try:
        return None if "_" in text else float(text.replace(",", "."))
    except ValueError:
        return None
