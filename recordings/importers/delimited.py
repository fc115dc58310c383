"""Delimited text. Workbooks and LabVIEW files come through here too."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.body import tidy_columns, untidy_columns
from enose.recordings.importers.cells import MISSING, STAMP, as_text, decimal_mark, is_value, read_cells
from enose.recordings.importers.dates import date_in
from enose.recordings.importers.dialect import Dialect, first_row, headings, sniff, split
from enose.recordings.importers.headings import split_heading
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import MAX_COLUMNS, Column, Table

HEAD_LINES = 2000
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", None: "spaces"}
_LATER = re.compile(r"export|print|saved|generated|modified|calibrat|firmware|version|buil[dt]", re.I)


def read_delimited(text: str, options: Options) -> Table:
    lines = text.split("\n", HEAD_LINES)[:HEAD_LINES]
    dialect = sniff(lines, options.decimal)
    notes = [f"text separated by {_SEPARATORS[dialect.separator]}"]
    rows = []
    is_wide = dialect.width >= 16 and dialect.width >= 2 * sum(bool(line.strip()) for line in lines)
    if options.transpose or (options.transpose is None and not options.features and is_wide):
        rows = [row for line in text.split("\n") if 2 * len(row := split(line, dialect.separator)) > dialect.width]
    if rows and (options.transpose or _are_channels(rows)):
        turned = zip_longest(*rows, fillvalue="")
        text = as_tabs(turned) if '"' in text else "\n".join(map("\t".join, turned))
        lines = text.split("\n", HEAD_LINES)[:HEAD_LINES]
        mark = decimal_mark([cell for row in dialect.sample for cell in row[:200]], dialect.separator)
        dialect = sniff(lines)
        notes.append("channels in rows")
    else:
        mark = decimal_mark([cell for row in dialect.sample for cell in row], dialect.separator)
    if dialect.width > MAX_COLUMNS:
        raise InputError(
            f"it has more than the limit of {MAX_COLUMNS:,} columns; if its channels are in rows, give --transpose"
        )
    start = first_row(lines, dialect)
    try:
        names, used = headings(lines[:start], dialect)
    except InputError:
        if not options.columns:
            raise
        names, used = [], 0
    banner = [line for line in lines[:start] if line.strip(" \t,;")]
    is_pair = (
        dialect.separator == ","
        and dialect.width == 2
        and all(",".join(row).replace(",", "", 1).isdigit() for row in dialect.sample)
    )
    if (
        is_pair
        and not (names or options.decimal or options.columns)
        and banner
        and len(split_heading(banner[-1])[0].split()) == 1
    ):
        raise InputError(
            f"{lines[start]!r} under one heading could be one number or two; give --decimal , or --decimal ."
        )
    if any("\ufffd" in name for name in names):
        notes.append("some headings are not UTF-8; give --encoding, such as cp1252")
    if len(banner) > used:
        notes.append(f"skipped {len(banner) - used} lines above the table")
    body = text[sum(map(len, lines[:start])) + start :]
    columns = read_body(body, dialect, names, options.decimal or mark, options, notes)
    date = date_in(" ".join(line for line in banner if not _LATER.search(line)))
    return Table(columns, notes, bool(names or options.columns), date=date)


def as_tabs(rows: Iterable[Sequence[object]]) -> str:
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
    raw = tidy_columns(body, dialect, width, decimal) or untidy_columns(body, dialect, width, decimal, notes)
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


def _are_channels(rows: list[list[str]]) -> bool:
    """No line of headings, and at most one name before each line's numbers."""
    rows = [row for row in rows if any(islice(row, 2, None))]
    names = [row[0] for row in rows if not is_value(row[0])]
    is_numbers = all(is_value(cell) or cell in MISSING for row in rows for cell in (*row[2:6], row[-1]))
    is_labelled = all(row[0].isdigit() for row in rows) and not all(row[1].isdigit() for row in rows)
    return is_numbers and len(set(names)) == len(names) and not is_labelled
