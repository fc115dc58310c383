"""The lines below the headings into columns: at once if they are tidy, else one by one."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import Any, TypeAlias

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.cells import MISSING, NUMBER, STAMP, is_value
from enose.recordings.importers.dialect import COMMENT, Dialect, split

Cells: TypeAlias = Sequence[str] | np.ndarray
SUMMARY = re.compile(r"(?:grand |sub)?(?:total|sum|mean|average|avg|min|max|std|stdev)s?\W*", re.I)


def tidy_columns(body: str, dialect: Dialect, width: int, decimal: str | None) -> list[Cells]:
    """The whole body through pandas; empty if any line needs a closer look."""
    import pandas as pd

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
        data, separator = io.BytesIO(body.encode()), dialect.separator or r"\s+"
        frame = pd.read_csv(data, sep=separator, header=None, decimal=decimal or ".", **typing)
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
    return [cell if type(cell) is str else "" for cell in values.tolist()]


def untidy_columns(body: str, dialect: Dialect, width: int, notes: list[str]) -> list[Cells]:
    """Line by line. Remarks are dropped; a damaged line keeps its place as a gap, since its cells may have shifted."""
    reader = csv.reader(io.StringIO(body), delimiter=dialect.separator or " ", skipinitialspace=True, strict=True)
    try:
        rows = list(reader) if dialect.separator else [split(line, None) for line in body.split("\n")]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} of the table has a stray quotation mark ({error})") from None
    needed, kept, remarks, damaged = dialect.valued[-1] + 1, [], [], []
    for row in rows:
        is_whole = len(row) == width or (len(row) >= needed and not "".join(row[width:]).strip())
        if is_whole and row[0][:1].isdigit() and row[needed - 1][-1:].isdigit():
            kept.append(row)
        elif not (line := " ".join(row).strip()):
            continue
        elif COMMENT.match(line) or SUMMARY.fullmatch(row[0].strip()) or _is_remark(row, is_whole):
            remarks.append(line)
        else:
            kept.append(row if is_whole else [""] * width)
            damaged += [] if is_whole else [line]
    if len(damaged) > max(2, len(kept) // 5):
        raise InputError(f"{len(damaged)} lines do not have {dialect.width} cells, the first {damaged[0][:60]!r}")
    if remarks:
        notes.append(f"skipped {len(remarks)} lines of text among the data, such as {remarks[0][:60]!r}")
    if damaged:
        notes.append(f"{len(damaged)} lines without {dialect.width} cells became gaps, such as {damaged[0][:60]!r}")
    columns: list[Cells] = [*islice(zip_longest(*kept, fillvalue=""), width)]
    return columns + [np.full(len(kept), np.nan)] * (width - len(columns))


def _is_remark(row: list[str], is_whole: bool) -> bool:
    cells = [cell.strip() for cell in row]
    words = sum(cell not in MISSING and not is_value(cell) for cell in cells)
    if is_whole:
        return bool(words) and not any(map(is_value, cells))
    return 2 * words >= sum(map(bool, cells)) and not re.match(r"[-+]?\d", cells[0])
