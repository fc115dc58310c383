"""The lines below the headings into columns: at once if they are tidy, else after screening."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.cells import MISSING, NUMBER, STAMP, is_value
from enose.recordings.importers.dialect import COMMENT, Dialect, split

Cells: TypeAlias = Sequence[str] | np.ndarray
SUMMARY = re.compile(r"(?:grand |sub)?(?:total|sum|mean|average|avg|min|max|std|stdev)s?\W*", re.I)


def tidy_columns(body: str, dialect: Dialect, width: int, decimal: str | None) -> list[Cells]:
    """The whole body through pandas; empty if any line needs a closer look."""
    columns = list(zip(*dialect.sample[:3], strict=True))
    numeric = [
        i for i, cells in enumerate(columns) if any(cells) and all(c in MISSING or NUMBER.fullmatch(c) for c in cells)
    ]
    if not numeric or any(i not in numeric and not STAMP.fullmatch(columns[i][0]) for i in dialect.valued):
        return []
    if decimal == "," and (dialect.separator == "," or any("." in row[i] for row in dialect.sample for i in numeric)):
        return []
    typing: dict[str, Any] = {"dtype": float}
    if len(numeric) < dialect.width:  # a label may be spelt like a missing value
        kinds = dict.fromkeys(range(width), object) | dict.fromkeys(numeric, float)
        typing = {"dtype": kinds, "keep_default_na": False, "na_values": dict.fromkeys(numeric, MISSING)}
        typing["skipinitialspace"] = True
    try:
        frame = _parse(body, dialect, decimal, **typing)
    except ValueError:
        return []
    rows, found = frame.shape
    if not dialect.width <= found <= width or ('"' in body and rows != body.rstrip().count("\n") + 1):
        return []
    read = list(frame.to_numpy().T) if len(numeric) == dialect.width else [frame[i].to_numpy() for i in frame]
    if np.isnan(read[numeric[-1]]).any():  # pandas pads short lines, and keeps lines of bare separators
        is_full = dialect.separator and body.count(dialect.separator) == rows * (found - 1)
        if not is_full or np.isnan([read[index] for index in numeric]).all(axis=0).any():
            return []
    if 0 not in numeric and any(SUMMARY.fullmatch(str(cell)) for cell in read[0][-5:]):
        return []
    blank = [np.full(rows, np.nan)] * (width - found)
    return [*(values if values.dtype == float else _texts(values) for values in read), *blank]


def _texts(values: np.ndarray) -> list[str]:
    return [cell if type(cell) is str else "" if cell != cell else str(cell) for cell in values.tolist()]


def untidy_columns(body: str, dialect: Dialect, width: int, decimal: str | None, notes: list[str]) -> list[Cells]:
    """The screened lines through pandas. A column with any cell that is not a plain number comes back as text."""
    screened = _screen(body, dialect, width, notes)
    missing = dict.fromkeys(dialect.valued, MISSING)
    options = {"names": range(width), "keep_default_na": False, "na_values": missing, "low_memory": False}
    try:
        frame = _parse(screened, dialect, decimal, skipinitialspace=True, index_col=False, **options)
    except ValueError as error:
        raise InputError(f"its lines cannot be read as a table ({str(error).strip()[:80]})") from None
    return [frame[i].to_numpy(float) if frame[i].dtype.kind in "fiu" else _texts(frame[i].to_numpy()) for i in frame]


def _parse(body: str, dialect: Dialect, decimal: str | None, **options: Any) -> Any:
    import pandas as pd

    separator = dialect.separator or r"\s+"
    return pd.read_csv(io.BytesIO(body.encode()), sep=separator, header=None, decimal=decimal or ".", **options)


def _screen(body: str, dialect: Dialect, width: int, notes: list[str]) -> str:
    """Drop remarks. A damaged line keeps its place as a gap, since its cells may have shifted."""
    separator, needed = dialect.separator, dialect.valued[-1] + 1
    kept: list[str] = []
    remarks, damaged = [], []
    for line in _records(body, separator):
        count = line.count(separator) + 1 if separator else len(line.split())
        if count == width and line.lstrip(" -")[:1].isdigit() and '"' not in line:
            kept.append(line)
            continue
        row = split(line, separator)
        is_whole = len(row) >= needed and not any(row[width:])
        if not any(row):
            continue
        if COMMENT.match(line) or SUMMARY.fullmatch(row[0]) or _is_remark(row, is_whole):
            remarks.append(line)
            continue
        if not is_whole:
            damaged.append(line)
            above = split(kept[-1], separator) if kept else []
            row = ["" if index in dialect.valued or is_value(cell) else cell for index, cell in enumerate(above)]
        cells = [cell.replace('"', '""') for cell in [*row, *[""] * width][:width]]
        kept.append((separator or " ").join(f'"{cell or "NaN" * (width == 1)}"' for cell in cells))
    if len(damaged) > max(2, len(kept) // 5):
        raise InputError(f"{len(damaged)} lines do not have {dialect.width} cells, the first {damaged[0][:60]!r}")
    if remarks:
        notes.append(f"skipped {len(remarks)} lines of text among the data, such as {remarks[0][:60]!r}")
    if damaged:
        notes.append(f"{len(damaged)} lines without {dialect.width} cells became gaps, such as {damaged[0][:60]!r}")
    return "\n".join(kept)


def _records(body: str, separator: str | None) -> list[str]:
    """Lines, with those that a quoted cell spans joined."""
    lines = body.split("\n")
    if '"' not in body or not separator:
        return lines
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        ends = [reader.line_num for _ in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} of the table has a stray quotation mark ({error})") from None
    return ["\n".join(lines[start:end]) for start, end in pairwise([0, *ends])]


def _is_remark(cells: list[str], is_whole: bool) -> bool:
    words = sum(cell not in MISSING and not is_value(cell) for cell in cells)
    if is_whole:
        return bool(words) and not any(map(is_value, cells))
    return 2 * words >= sum(map(bool, cells)) and not re.match(r"[-+]?\d", cells[0])
