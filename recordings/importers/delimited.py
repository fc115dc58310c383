"""Delimited text. Workbooks and LabVIEW files come through here too."""

import csv
import io
import re
import warnings
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.cells import MISSING, NUMBER, STAMP, as_text, decimal_mark, is_value, read_cells
from enose.recordings.importers.dates import date_in
from enose.recordings.importers.dialect import COMMENT, Dialect, first_row, headings, sniff, split
from enose.recordings.importers.headings import split_heading
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import MAX_COLUMNS, Column, Table

HEAD_LINES = 2000
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", None: "spaces"}
_LATER = re.compile(r"export|print|saved|generated|modified|calibrat|firmware|version|buil[dt]", re.I)
_SUMMARY = re.compile(r"(?:grand |sub)?(?:total|sum|mean|average|avg|min|max|std|stdev)s?\W*", re.I)


def read_delimited(text: str, options: Options) -> Table:
    lines = text.split("\n", HEAD_LINES)[:HEAD_LINES]
    dialect = sniff(lines)
    notes = [f"text separated by {_SEPARATORS[dialect.separator]}"]
    if options.transpose or (options.transpose is None and not options.features and _runs_across(lines, dialect)):
        rows = [row for line in text.split("\n") if 2 * len(row := split(line, dialect.separator)) > dialect.width]
        text = as_tabs(list(zip_longest(*rows, fillvalue="")))
        lines = text.split("\n", HEAD_LINES)[:HEAD_LINES]
        mark = decimal_mark([cell for row in dialect.sample for cell in row[:200]], dialect.separator)
        dialect = sniff(lines)
        notes.append("channels in rows")
    else:
        mark = decimal_mark([cell for row in dialect.sample for cell in row], dialect.separator)
    if dialect.width > MAX_COLUMNS:
        raise InputError(f"it has more than {MAX_COLUMNS:,} columns; if its channels are in rows, give --transpose")
    start = first_row(lines, dialect)
    try:
        names, used = headings(lines[:start], dialect)
    except InputError:
        if not options.columns:
            raise
        names, used = [], 0
    banner = [line for line in lines[:start] if line.strip(" \t,;")]
    if len(banner) > used:
        notes.append(f"skipped {len(banner) - used} lines above the table")
    body = text[sum(map(len, lines[:start])) + start :]
    columns = read_body(body, dialect, names, options.decimal or mark, options, notes)
    date = date_in(" ".join(line for line in banner if not _LATER.search(line)))
    return Table(columns, notes, bool(names or options.columns), date=date)


def as_tabs(rows: Sequence[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def read_body(
    body: str, dialect: Dialect, names: list[str], decimal: str | None, options: Options, notes: list[str]
) -> list[Column]:
    """The columns of the lines below the headings."""
    if decimal == ",":
        notes.append("decimal commas")
    width = max(dialect.width, len(names))
    if options.columns:
        needed = max(index for row in dialect.sample for index, cell in enumerate(row) if cell) + 1
        if not needed <= len(options.columns) <= width:
            raise InputError(f"--columns has {len(options.columns)} names for {needed} columns; write - to skip one")
        names = list(options.columns)
    raw = _tidy_columns(body, dialect, width, decimal) or _untidy_columns(body, dialect, width, notes)
    skipped = {"-", *(name.casefold() for name in options.skip)}
    columns = []
    for index, (heading, cells) in enumerate(zip_longest(names, raw, fillvalue=""), 1):
        name, unit = split_heading(str(heading))
        if (name or f"ch{index}").casefold() in skipped or name.casefold() == (options.label or "-").casefold():
            values = cells if isinstance(cells, np.ndarray) else as_text(cells)
        elif isinstance(cells, np.ndarray):
            values = cells
        elif index - 1 in dialect.valued and STAMP.fullmatch(dialect.sample[0][index - 1]):
            values = as_text(cells)
        else:
            values, typed = read_cells(cells, name or str(index), decimal, notes)
            unit = unit or typed
        is_used = name or any(row[index - 1 : index] != [""] for row in dialect.sample if len(row) >= index)
        if name != "-" and (is_used or values.dtype == object or not np.isnan(values).all()):
            columns.append(Column(name or f"ch{index}", unit, values))
    return columns


def _runs_across(lines: list[str], dialect: Dialect) -> bool:
    """Far more columns than lines, no line of headings, and at most one name before each line's numbers."""
    if dialect.width < 16 or dialect.width < 2 * sum(bool(line.strip()) for line in lines):
        return False
    rows = [row for line in lines if 2 * len(row := split(line, dialect.separator)) > dialect.width and any(row[2:])]
    names = [row[0] for row in rows if not is_value(row[0])]
    is_numbers = all(is_value(cell) or cell in MISSING for row in rows for cell in (*row[2:6], row[-1]))
    return is_numbers and len(set(names)) == len(names)


def _tidy_columns(body: str, dialect: Dialect, width: int, decimal: str | None) -> list[Sequence[str] | np.ndarray]:
    """The whole body through pandas at once; empty if any line needs a closer look."""
    import pandas as pd

    numeric = [
        index
        for index, cells in enumerate(zip(*dialect.sample, strict=True))
        if any(cells) and all(cell in MISSING or NUMBER.fullmatch(cell) for cell in cells[:4])
    ]
    if not {index for index in dialect.valued if not STAMP.fullmatch(dialect.sample[0][index])} <= set(numeric):
        return []
    if decimal == "," and (dialect.separator == "," or any("." in row[i] for row in dialect.sample for i in numeric)):
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            frame = pd.read_csv(
                io.BytesIO(body.encode()),
                sep=dialect.separator or r"\s+",
                header=None,
                decimal=decimal or ".",
                dtype={index: float if index in numeric else object for index in range(width)}
                if len(numeric) < dialect.width
                else float,
                keep_default_na=False,
                na_values=MISSING if len(numeric) == dialect.width else dict.fromkeys(numeric, MISSING),
                skipinitialspace=True,
            )
    except ValueError:
        return []
    if not dialect.width <= frame.shape[1] <= width or ('"' in body and len(frame) != body.rstrip().count("\n") + 1):
        return []
    columns = list(frame.to_numpy().T) if len(numeric) == frame.shape[1] else [frame[i].to_numpy() for i in frame]
    if numeric and np.isnan(columns[numeric[-1]]).any():
        is_full = dialect.separator and body.count(dialect.separator) == len(frame) * (frame.shape[1] - 1)
        if not is_full or np.isnan([columns[index] for index in numeric]).all(axis=0).any():
            return []
    if not numeric or any(_SUMMARY.fullmatch(str(cell)) for cell in columns[0][-5:]):
        return []
    blank = [np.full(len(frame), np.nan)] * (width - len(columns))
    return [*(values if values.dtype == float else list(as_text(values)) for values in columns), *blank]


def _untidy_columns(body: str, dialect: Dialect, width: int, notes: list[str]) -> list[Sequence[str] | np.ndarray]:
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
        elif COMMENT.match(line) or _SUMMARY.fullmatch(row[0].strip()) or _is_remark(row, is_whole):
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
    columns: list[Sequence[str] | np.ndarray] = list(zip_longest(*kept, fillvalue=""))[:width]
    return columns + [np.full(len(kept), np.nan)] * (width - len(columns))


def _is_remark(row: list[str], is_whole: bool) -> bool:
    cells = [cell.strip() for cell in row]
    words = sum(cell not in MISSING and not is_value(cell) for cell in cells)
    if is_whole:
        return bool(words) and not any(map(is_value, cells))
    return 2 * words >= sum(map(bool, cells)) and not re.match(r"[-+]?\d", cells[0])
