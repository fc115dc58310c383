"""Lines among a table's rows that are no rows: remarks, rare readings, repeated headings and damage."""

import csv
import re
from collections import Counter
from itertools import pairwise

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError
from enose.recordings.importers.cells import MISSING, NUMBER, STAMP, as_column, is_value, read_numbers
from enose.recordings.importers.dialect import COMMENT, Dialect, split
from enose.recordings.importers.headings import TITLE, split_heading
from enose.recordings.importers.named import READING, pairs
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import Column, Table

SUMMARY = re.compile(r"(?i)(?:grand |sub)?(?:total|sum|mean|average|avg|min|max|std|stdev)s?\W*")
Remarks = list[tuple[int, str]]
"""Each line, after the number of the row below it."""


def screen(text: str, dialect: Dialect, width: int, table: Table, remarks: Remarks) -> str:
    """Move lines of text to `remarks`, with their rows. A damaged line becomes a gap: its cells may have shifted."""
    separator = dialect.separator
    tags = {row[0] for row in dialect.sample}
    kept: list[str] = []
    damaged = []
    for line in _records(text, separator):
        count = line.count(separator) + 1 if separator else len(line.split())
        if count == width and line.lstrip(" -")[:1].isdigit() and '"' not in line:
            kept.append(line)
            continue
        row = split(line, separator)
        if not any(row):
            continue
        is_whole = len(row) > max(dialect.valued) and not any(row[width:])
        if COMMENT.match(line) or SUMMARY.fullmatch(row[0]) or _is_remark(row, is_whole, tags):
            remarks.append((table.lines["data"] + table.lines["damaged"] + len(kept), line))
            continue
        if not is_whole:
            damaged.append(line)
            above = split(kept[-1], separator) if kept else []
            row = [cell if index not in dialect.valued else "" for index, cell in enumerate(above)]
        cells = [cell.replace('"', '""') for cell in [*row, *[""] * width][:width]]
        kept.append((separator or " ").join(f'"{cell}"' for cell in cells) if cells != [""] else "NaN")
    if len(damaged) > max(2, len(kept) // 5):
        raise InputError(f"{len(damaged)} lines do not have {dialect.width} cells, the first {damaged[0][:60]!r}")
    longer = [line for line in damaged if 0 < len(split(line, separator)) - width <= max(width // 2, 1)]
    if len(longer) > 4 and len({len(split(line, separator)) for line in longer}) == 1:
        raise InputError(
            f"{len(longer)} lines have further cells, such as {longer[0][:60]!r}; name all with {option('columns')}"
        )
    table.lines.update({"data": len(kept) - len(damaged), "damaged": len(damaged)})
    if damaged:
        table.notes.append(f"{len(damaged)} lines of another length became gaps, such as {damaged[0][:60]!r}")
    return "\n".join(kept)


def _records(text: str, separator: str | None) -> list[str]:
    """Lines, with those that a quoted cell spans joined."""
    lines = text.split("\n")
    if '"' not in text or not separator:
        return lines
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        ends = [reader.line_num for _ in reader]
    except csv.Error as error:
        raise InputError(f"{lines[reader.line_num - 1][:60]!r} has a stray quotation mark ({error})") from None
    return ["\n".join(lines[start:end]) for start, end in pairwise([0, *ends])]


def _is_remark(cells: list[str], is_whole: bool, tags: set[str]) -> bool:
    """Words, or another kind of line: `DHT,21,40` among lines that begin `ADC,`."""
    words = sum(cell not in MISSING and not is_value(cell) for cell in cells)
    if is_whole:
        return bool(words) and not any(map(is_value, cells))
    is_other_kind = cells[0].isalnum() and cells[0][0].isalpha() and cells[0] not in {*tags, *MISSING}
    is_other_kind &= len(tags) == 1 or all(map(is_value, tags))
    is_text = re.sub(rf"^(?:{STAMP.pattern})", "", cells[0]).lstrip()[:1] not in tuple("-+0123456789")
    return is_other_kind or (is_text and 2 * words >= sum(map(bool, cells)))


def read_remarks(remarks: Remarks, rows: int, dialect: Dialect, table: Table, options: Options) -> None:
    """Readings on lines of their own, such as `CO2: 412` or `DHT,21,40`, join the row below if they recur."""
    _add_titles(remarks, rows, dialect, table)
    remarks = _take_labels(remarks, rows, dialect, table, options)
    readings = []
    for _, line in remarks:
        tag, *cells = split(line, dialect.separator)
        named = {name: cell for name, cell in pairs(line)[0].items() if READING.fullmatch(cell)}
        if tag.isalnum() and dialect.separator and all(map(NUMBER.fullmatch, cells)) and not SUMMARY.fullmatch(tag):
            named = {f"{tag}_{n}" if cells[1:] else tag: cell for n, cell in enumerate(cells, 1)}
        readings.append({} if COMMENT.match(line) else named)
    counts = Counter(name for named in readings for name in named)
    sparse: dict[str, dict[int, str]] = {name: {} for name, count in counts.items() if count > 2 and rows}
    for (row, _), named in zip(remarks, readings, strict=True):
        for name in named.keys() & sparse.keys():
            sparse[name][min(row, rows - 1)] = named[name].replace(",", ".")
    for heading, by_row in sparse.items():
        column = Column(*split_heading(heading), np.full(rows, np.nan))
        values, column.unit = read_numbers(list(by_row.values()), column.name, column.unit, ".", options, table.notes)
        column.values[list(by_row)] = values
        table.columns.append(column)
    others = [line for (_, line), named in zip(remarks, readings, strict=True) if not named.keys() & sparse.keys()]
    table.lines["data"] += len(remarks) - len(others)
    table.pass_over(others, rows * len(dialect.valued))


def _take_labels(remarks: Remarks, rows: int, dialect: Dialect, table: Table, options: Options) -> Remarks:
    """A line such as `Sample: tea` above each block of rows labels it. Returns the other remarks."""
    lines = [(0, line) for line in dialect.above] + remarks
    titles = {row: found for row, line in lines if (found := TITLE.fullmatch(line))}
    if 0 not in titles or not 1 < len(titles) <= rows / 5:
        return remarks
    cells = np.repeat(np.array([found[2] for found in titles.values()], object), np.diff([*titles, rows]))
    table.columns.append(as_column(titles[0][1], cells, options, table.notes, "."))
    others = [(row, line) for row, line in remarks if not TITLE.fullmatch(line)]
    table.lines["data"] += len(remarks) - len(others)
    return others


def _add_titles(remarks: Remarks, rows: int, dialect: Dialect, table: Table) -> None:
    """Headings that come again must be the same. If each time another title is above them, each starts a run."""
    above = [[cell for cell in split(line, dialect.separator) if cell] for line in dialect.above]
    headings = above[-1] if above and len(above[-1]) >= len(dialect.valued) else []
    titles = {0: " ".join(above[-2])} if above[1:] else {}
    for (top, title), (row, line) in pairwise([(-1, ""), *remarks]):
        cells = [cell for cell in split(line, dialect.separator) if cell]
        if TITLE.fullmatch(line):
            continue
        if cells == headings and top == row:
            titles[row] = title.strip(" \t,;")
        elif cells not in above and 1 < len(headings) <= min(len(cells), 2 * len({*cells} & {*headings})):
            raise InputError(f"its headings change to {line[:60]!r} at data row {row + 1}; cut the file in two there")
    if len(set(titles.values())) > 1 and 0 in titles:
        lengths = np.diff([*titles, rows])
        table.columns.append(Column("measurement", "", np.repeat(np.array(list(titles.values()), object), lengths)))
