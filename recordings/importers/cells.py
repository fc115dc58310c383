"""Cells of text into columns, as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import lru_cache

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError, conversion, is_convertible
from enose.recordings.importers.headings import TEMPERATURE, role_of, spell, split_heading
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import Column

_BLANKS = " - -- ? NaN -NaN NA N/A null None ovf unknown unavailable #N/A #DIV/0! #VALUE! #REF! #NUM!"
MISSING = frozenset(f"{_BLANKS} {_BLANKS.lower()} {_BLANKS.upper()}".split(" "))
NUMBER = re.compile(r"[-+−]?(?:\d+(?:[.,\xa0\u202f']\d{3})*(?:[.,]\d+|\.)?|[.,]\d+)(?:[eE][-+]?\d+)?")
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?"
DATE = rf"{_WEEKDAY}(?:\d{{1,4}}[-/. ](?:\d\d?|[A-Za-z]{{3,9}})[-/. ]\d{{1,4}}|[A-Za-z]{{3,9}} \d\d?,? \d{{4}})"
ZONE_NAME = r"(?: [A-Z]{1,3}T| WI(?:B|TA))?"
"""Such a name is not unique, so its times stay local."""
CLOCK = r"\d+:\d\d?(?::\d\d?)?(?:[.,:]\d+)?(?:\s?(?:[AaPp][Mm]|Z|UTC|[-+]\d\d:?\d\d)\b| [ap]\. ?m\.|[-+]\d\d\b)?"
COMPACT_STAMP = r"20\d\d[-_]?[01]\d[-_]?[0-3]\d[-_T ]?[0-2]\d[-_.]?[0-5]\d[-_.]?[0-5]\d"
CTIME = r"(?:[A-Z][a-z]{2} ){2} ?\d\d? [\d:]{8} \d{4}"
STAMP = re.compile(rf"{DATE}|(?:{DATE}(?:[ T_,]{{0,2}}| - ))?{CLOCK}{ZONE_NAME}|{COMPACT_STAMP}|{CTIME}")
JSON_CELL = re.compile(r"\{.*:.*\}|\[[-\d.,eE ]+\]", re.S)
_WITH_UNIT = re.compile(rf"({NUMBER.pattern})\s*([^\d\s.,]\S{{0,11}})")
_NUMBER_LIKE = re.compile(rf"{NUMBER.pattern}|\([\d.,]+\)|\d{{1,3}}( \d{{3}})+([.,]\d+)?|[\d.,]+-")
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
PREFIXES = {"k": 1e3, "K": 1e3, "M": 1e6}
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(?:[. ']\d{3})+(?:,\d*)?"),
}


@lru_cache(maxsize=1024)
def is_value(cell: str) -> bool:
    """A number, perhaps with its unit, a date or time, or JSON."""
    return bool(NUMBER.fullmatch(cell) or JSON_CELL.fullmatch(cell) or STAMP.fullmatch(cell[:60]) or _is_amount(cell))


def _is_amount(cell: str) -> bool:
    return len(cell) < 40 and bool((parts := _WITH_UNIT.fullmatch(cell)) and typed_unit(parts[2]))


def typed_unit(text: str) -> str | None:
    """The unit that is typed after a number, which may be a prefix alone."""
    return text if text in PREFIXES else spell(text)


def decimal_mark(cells: Iterable[str], separator: str | None) -> str | None:
    """The mark that these cells use, or None where 1,234 could be read either way."""
    cells = list(cells)
    if "," not in "".join(cells):
        return "."
    numbers = [found[0] for cell in cells if (found := NUMBER.match(cell)) and not STAMP.fullmatch(cell)]
    commas = [cell for cell in numbers if "," in cell]
    if any(re.fullmatch(r"[^,]*,[^,.]*", cell) and not _EITHER.fullmatch(cell) for cell in commas):
        return ","
    if not commas or any("." in cell for cell in numbers):
        return "."
    if any(cell.count(",") > 1 for cell in commas):  # 301,502,703 may be three readings
        return "." if separator == ";" else None
    return "," if separator in (";", None) else None


def as_column(heading: str, cells: np.ndarray, options: Options, notes: list[str], decimal: str | None) -> Column:
    """Numbers, time stamps or text, whichever most of the `cells` hold. Labels and groups stay as typed."""
    name, unit = split_heading(heading)
    distinct = dict.fromkeys(cells)
    if not options.keeps_text(name):
        filled = [cell.strip() for cell in distinct if cell not in MISSING]
        sample = filled[:: len(filled) // 20 + 1]
        if 2 * sum(bool(STAMP.fullmatch(cell[:60])) for cell in sample) > len(sample):
            return Column(name, unit, as_stamps(cells))
        if 2 * sum(bool(_NUMBER_LIKE.fullmatch(cell)) or _is_amount(cell) for cell in sample) >= len(sample):
            values, unit = read_numbers(cells.tolist(), name, unit, decimal, options, notes)
            return Column(name, unit, values)
    is_padded = any(cell != cell.strip() for cell in distinct)
    return Column(name, unit, np.array([cell.strip() for cell in cells], object) if is_padded else cells)


def as_text(cell: object) -> str:
    """A cell of a workbook or a binary file, as it would stand in a text file."""
    if isinstance(cell, float):
        return "" if cell != cell else repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    if isinstance(cell, np.ndarray):
        return str(cell.tolist())
    return "" if cell is None else cell.decode() if isinstance(cell, bytes) else str(cell)


def base_frequency(cell: str) -> float | None:
    """A crystal's frequency is in the millions, and may have thousands marks."""
    digits = re.sub(r"[\s.,](?=\d{3}\b)", "", cell).replace(",", ".")
    return float(digits) if re.fullmatch(r"\d{7,8}(\.\d*)?", digits) else None


def as_stamps(cells: np.ndarray) -> np.ndarray:
    if not "".join(cells).isascii():  # such as the narrow space before PM
        cells = np.array([unicodedata.normalize("NFKC", cell).encode("ascii", "replace") for cell in cells])
    return np.char.strip(cells.astype(f"S{min(max(map(len, cells)), 40) or 1}"))


def read_numbers(
    cells: Sequence[str], name: str, stated: str, decimal: str | None, options: Options, notes: list[str]
) -> tuple[np.ndarray, str]:
    """Floats, in the unit `stated` or else the first that is typed beside them. A few unreadable cells become gaps."""
    texts = {cell: unicodedata.normalize("NFKC", cell).strip().replace("−", "-") for cell in dict.fromkeys(cells)}
    units = {}
    for cell, text in texts.items():
        if (parts := _WITH_UNIT.fullmatch(text)) and (unit := typed_unit(parts[2])):
            texts[cell], units[cell] = parts[1], unit
    unit, conversions = _one_unit(name, stated, units, options)
    decimal = decimal or decimal_mark(texts.values(), ",")
    if decimal is None:
        example = next(text for text in texts.values() if "," in text)
        raise InputError(
            f"the commas of {example!r} in column {name} are unclear; if it is one number, give {option('decimal')}"
        )
    numbers = {cell: _number(text, decimal) for cell, text in texts.items()}
    # A stray 1.242 among decimal commas is whichever of 1.242 and 1242 is nearer to the rest of its column.
    doubtful = {cell for cell, text in texts.items() if decimal not in text and _EITHER.fullmatch(text)}
    sure = [abs(number) for cell, number in numbers.items() if number and number == number and cell not in doubtful]
    usual = np.median(sure) if sure and doubtful else np.inf
    numbers |= {cell: number / 1000 for cell in doubtful if (number := numbers[cell]) and abs(number) > 32 * usual}
    if unread := [cell for cell in cells if numbers[cell] is None]:
        example = f"{len(unread)} cells that are not plain numbers, such as {unread[0][:40]!r}"
        if len(unread) > max(2, len(cells) // 20):
            raise InputError(
                f"column {name} has {example}; correct them, or {option('skip')} it, or name it with {option('label')}"
            )
        notes.append(f"gaps in column {name} stand for {example}")
    for cell, (scale, offset) in conversions.items():
        if (number := numbers[cell]) is not None:
            numbers[cell] = float(f"{number * scale + offset:.15g}")  # 1.001 k is 1001, not 1000.9999999999999
    return np.array([numbers[cell] for cell in cells], float), unit


def _one_unit(
    name: str, stated: str, units: dict[str, str], options: Options
) -> tuple[str, dict[str, tuple[float, float]]]:
    """The unit for a column whose cells have these `units`, and the scale and offset of those that differ from it."""
    distinct = list(dict.fromkeys(filter(None, [stated, *units.values()])))
    given = {other.casefold() for other in (*options.inputs, *options.ambient)}
    is_sensor = role_of(name, "") == "sensor" and name.casefold() not in given
    if set(distinct) - {"K"} == {"k"} and TEMPERATURE.search(name):
        return "K", {}
    if distinct in (["K"], ["M"]) and not is_sensor:
        return distinct[0], {}
    if distinct in (["K"], ["M"]) and options.sensor_unit != "ohm" and not all(c[-2:-1].isdigit() for c in units):
        many, other, role = ("millions", "molar", "inputs") if "M" in distinct else ("thousands", "kelvin", "ambient")
        raise InputError(
            f"the {distinct[0]} after the readings of {name} could mean {many} or {other}; "
            f"give {option('unit', 'ohm')} for {many}, or {option(role, name)} for {other}"
        )
    if set(units.values()) <= PREFIXES.keys():
        restated = PREFIXES.get(stated[:1], 1.0)  # 47k under the heading kohm is 47
        return stated, {cell: (PREFIXES[unit] / restated, 0.0) for cell, unit in units.items()}
    if not are_alike(distinct):
        raise InputError(f"column {name} mixes the units {' and '.join(distinct)}; use one, or {option('skip')} it")
    return distinct[0], {cell: conversion(unit, distinct[0]) for cell, unit in units.items() if unit != distinct[0]}


def are_alike(units: Sequence[str]) -> bool:
    """A logger that changes its range goes from one of these to another. Per cent is rarely a concentration."""
    others = [unit for unit in units if unit != units[0]]
    is_plain = not {*units} & {"", "%", "count", *PREFIXES}
    return not others or (is_plain and all(is_convertible(unit, units[0]) for unit in others))


def _number(text: str, decimal: str) -> float | None:
    if text in MISSING:
        return np.nan
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(r"[, ']" if decimal == "." else r"[. ']", "", text)
    try:
        return None if "_" in text else float(text.replace(",", "."))
    except ValueError:
        return None
