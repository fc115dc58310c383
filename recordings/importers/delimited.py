"""Delimited text. Workbooks come through here too."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain, groupby, pairwise, zip_longest

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError
from enose.recordings.importers.behaviour import MOST_IN_TURN
from enose.recordings.importers.body import read_body
from enose.recordings.importers.cells import MISSING, base_frequency, decimal_mark, is_value
from enose.recordings.importers.dates import date_in
from enose.recordings.importers.dialect import Dialect, first_row, headings, sniff, split
from enose.recordings.importers.headings import PART, split_heading
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import MAX_COLUMNS, Table

_HEAD_LINES = 2000
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", None: "spaces"}
_LATER = re.compile(r"(?i)export|print|saved|generated|modified|calibrat|firmware|version|buil[dt]")


def read_delimited(text: str, options: Options, rest: Iterable[str] = (), size: int = 0) -> Table:
    """A large file comes as its first block `text`, the `rest` of its blocks, and its whole `size`."""
    lines = text.split("\n", _HEAD_LINES)[:_HEAD_LINES]
    dialect = sniff(lines, options.decimal)
    decimal = options.decimal or decimal_mark((cell for row in dialect.sample for cell in row[:200]), dialect.separator)
    notes = [f"text separated by {_SEPARATORS[dialect.separator]}"] + (["decimal commas"] if decimal == "," else [])
    is_wide = dialect.width >= max(16, 2 * len(lines) - 2 * lines.count("")) and not options.features
    if options.transpose or (options.transpose is None and is_wide):
        text = "".join([text, *rest])
        rows = [row for line in text.split("\n") if 2 * len(row := split(line, dialect.separator)) > dialect.width]
        if options.transpose or _are_channels(rows):
            text = as_tabs(zip_longest(*rows, fillvalue=""))
            lines = text.split("\n", _HEAD_LINES)[:_HEAD_LINES]
            dialect = sniff(lines)
            notes.append("channels in rows")
    if dialect.width > MAX_COLUMNS:
        raise InputError(
            f"it is past the limit of {MAX_COLUMNS:,} columns; "
            f"if channels are in rows, give {option('transpose', True)}"
        )
    start = first_row(lines, dialect)
    names, used = _names(lines, start, dialect, options)
    start += bool(options.header)
    dialect.above = above = [line for line in lines[:start] if line.strip(" \t,;")]
    body = text[sum(map(len, lines[:start])) + start :]
    table = read_body(chain([body], rest), size or len(body), dialect, options.columns or names, decimal, options)
    table.named = bool(names or options.columns)
    table.notes[:0] = notes
    table.lines["headings"] = used
    table.pass_over(above[: len(above) - used], 500 + table.lines["data"] * dialect.width)
    table.date = date_in(" ".join(line for line in above if not _LATER.search(line)))
    _add_base_frequencies(table, [split(line, dialect.separator) for line in above])
    if not (table.named or table.matching([options.label or ""])):
        _name_from_cells(table)
    if not table.named and options.header is None:
        _check_first_row(table, lines[start])
    table.is_printed = len(dialect.valued) == 1 or not (names or options.columns)
    if dialect.width == 1:
        sizes = [len(list(group)) for is_number, group in groupby(map(is_value, map(str.strip, lines))) if is_number]
        table.has_rounds = len(sizes) >= 5 and bool(1 < np.median(sizes) <= MOST_IN_TURN)
    return table


def as_tabs(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def _names(lines: list[str], start: int, dialect: Dialect, options: Options) -> tuple[list[str], int]:
    """The file's own headings, and how many lines they take."""
    if options.header:
        return split(lines[start], dialect.separator), 1
    needed = max(index for row in dialect.sample for index, cell in enumerate(row) if cell) + 1
    if options.columns:
        widest = max(len(split(line, dialect.separator)) for line in lines[max(start - 1, 0) : start + 500])
        if not needed <= len(options.columns) <= max(widest, dialect.width):
            raise InputError(
                f"{option('columns')} has {len(options.columns)} names for {needed} columns; write - to skip one"
            )
        return [], 0
    names, used = headings(lines[:start], dialect)
    if len(names) == dialect.width - 1 and re.match(r'"\d+"', lines[start]):  # R gives its row numbers no heading
        names.insert(0, "row")
    has_one_heading = start and not names and len(split_heading(lines[start - 1])[0].split()) == 1
    if has_one_heading and not options.decimal and all(re.fullmatch(r"\d+,\d+|", x) for x in lines[start : start + 5]):
        raise InputError(
            f"{lines[start]!r} under one heading could be one number or two; give {option('decimal')} , or ."
        )
    return names, used


def _name_from_cells(table: Table) -> None:
    """In lines such as `MQ2,312,MQ3,98`, the word before each number names it."""
    pairs = [
        (word, number) for word, number in pairwise(table.columns) if word.values.dtype == object and not number.is_text
    ]
    is_named = len(pairs) > 1 or any(PART.search(word.values[0]) for word, _ in pairs)  # else the word is a label
    if is_named and len(pairs) == len(table.numbers) and all(len(set(word.values) - {""}) == 1 for word, _ in pairs):
        for word, number in pairs:
            number.name, number.unit = split_heading(max(word.values).rstrip(":="))
        table.take([word for word, _ in pairs], "names the number after it")
        table.named = True


def _check_first_row(table: Table, line: str) -> None:
    """Whole numbers that are far from every reading below them may be headings, such as part numbers."""
    top = np.array([column.values[:11] for column in table.numbers])
    if min(top.shape) > 2 and len(set(top[:, 0])) == len(top) and (top[:, 0] % 1 == 0).all():
        is_apart = np.abs(top[:, 0] - top[:, 1]) > 5 * np.ptp(top[:, 1:], axis=1)
        if is_apart.mean() > 0.6:
            raise InputError(
                f"its first line {line[:60]!r} could be headings; "
                f"give {option('header', True)} or {option('header', False)}"
            )


def _add_base_frequencies(table: Table, rows: list[list[str]]) -> None:
    """A QCM program lists each crystal's frequency, in the millions, above the column of its shifts."""
    for row in rows:
        bases = {c: base for c, base in zip(table.columns, map(base_frequency, row), strict=False) if base}
        if len(bases) == len(table.numbers) - 1:
            for column, base in bases.items():
                table.meta[f"base_frequency_{column.name}"] = base
                column.unit = column.unit or "Hz"


def _are_channels(rows: list[list[str]]) -> bool:
    """No line of headings, and at most one name before each line's numbers."""
    rows = [row for row in rows if any(row[2:])]
    names = [row[0] for row in rows if not is_value(row[0])]
    is_numbers = all(is_value(cell) or cell in MISSING for row in rows for cell in (*row[2:6], row[-1]))
    is_labelled = all(row[0].isdigit() for row in rows) and not all(row[1].isdigit() for row in rows)
    return is_numbers and len(set(names)) == len(names) and not is_labelled
