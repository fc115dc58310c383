"""Where the table starts in a text file, how it is separated, and which lines name its columns."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from enose.physics.errors import InputError
from enose.recordings.importers.cells import MISSING, STAMP, is_value
from enose.recordings.importers.headings import is_time, spell, split_heading
from enose.recordings.importers.table import MAX_COLUMNS, NoTable

COMMENT = re.compile(r"\s*(?:#(?![A-Z/0]+[!?]|N/A)|//|%|```|=~=)")
_DIGIT = re.compile(r"\d")
_FIGARO = {str(part) for part in (813, 822, 826, 2444, 2600, 2602, 2603, 2610, 2611, 2612, 2620)}
_SPOILT = re.compile(r"\d|^-?inf", re.I)


@dataclass
class Dialect:
    separator: str | None
    """None for runs of blanks."""
    width: int
    valued: list[int]
    """The columns that hold numbers or times."""
    sample: list[list[str]]


def split(line: str, separator: str | None) -> list[str]:
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(
            csv.reader([line if separator else line.strip()], delimiter=separator or " ", skipinitialspace=True)
        )
    else:
        cells = line.split(separator)
    return list(map(str.strip, cells))


def sniff(lines: list[str], decimal: str | None = None) -> Dialect:
    """Judge by lines from further down, where banners have ended."""
    picked = lines[:: -max(len(lines) // 40, 1)]
    picked = [line for line in picked if _DIGIT.search(line) and not COMMENT.match(line)]
    picked = picked[: max(len(picked) // 2, 3) : max(len(picked) // 12, 1)]
    separators: list[str | None] = [mark for mark in "\t;|," if 2 * sum(mark in line for line in picked) >= len(picked)]
    if decimal == "," and "," in separators and not any('"' in line for line in picked):
        separators.remove(",")

    def cells(separator: str | None) -> list[str]:
        return [cell for line in picked[:3] for cell in split(line[:2000], separator)]

    if not separators or (separators == [","] and any(map(_is_unsplit, cells(",")))):
        separators.append(None)
    separator = separators[0]
    if len(separators) > 1:
        separator = max(separators, key=lambda mark: sum(is_value(cell) - _is_unsplit(cell) for cell in cells(mark)))
    rows = [row for line in picked if any(map(is_value, row := split(line, separator)))]
    if not rows:
        raise NoTable("it holds no table of numbers")
    width = max(Counter(map(len, rows)).items(), key=lambda item: item[::-1])[0]
    rows = [row for row in rows if len(row) == width]
    valued = [
        index
        for index, column in enumerate(islice(zip(*rows, strict=True), MAX_COLUMNS))
        if 2 * sum(map(is_value, column)) > sum(cell not in MISSING for cell in column)
    ]
    if not valued or (separator is None and min(width, MAX_COLUMNS) > 2 * len(valued) + 1):
        raise NoTable("it holds no table of numbers")
    return Dialect(separator, width, valued, rows)


def _is_unsplit(cell: str) -> bool:
    """Numbers that another separator would have parted."""
    return not is_value(cell) and bool(re.search(r"\d[,;\t]|[,;\t][-\d]|\d +[-\d]", cell))


def first_row(lines: list[str], dialect: Dialect) -> int:
    """The index of the first line of data."""
    above: list[str] = []
    for index, line in enumerate(lines):
        row = split(line, dialect.separator)
        if len(row) > dialect.valued[-1] and not COMMENT.match(line):
            cells = [row[column] for column in dialect.valued if row[column] not in MISSING]
            odd = [cell for cell in cells if not is_value(cell)]
            values = len(cells) - len(odd)
            # A spoilt number, or any one bad cell below a heading, does not make a heading of the row.
            is_below_heading = len(above) >= len(row) and all(above[1:])
            fits = not odd or (values > len(odd) and (is_below_heading or all(map(_SPOILT.search, odd))))
            fits = fits and (dialect.separator is not None or len(row) == dialect.width)
            if values and fits and not _is_numbering(row, lines[index + 1 : index + 3], dialect.separator):
                return index
            if not cells and sum(map(bool, row)) > len(row) // 2 and set(row) <= MISSING - {"-", "--"}:
                return index
        above = row if any(row) else above
    raise NoTable("it holds no table of numbers")


def headings(lines: list[str], dialect: Dialect) -> tuple[list[str], int]:
    """The headings among the lines above the data, with any row of units merged in, and how many lines they took."""
    rows = [row for line in lines[-20:] if (row := _as_headings(line, dialect))]
    if not rows:
        last = split(next((line for line in reversed(lines) if line.strip()), ""), dialect.separator)
        names = [cell for cell in last if cell and not is_value(cell)]
        if dialect.separator and len(names) == len(last) > max(dialect.width // 2, 1):
            raise InputError(
                f"the header has {len(last)} names but rows have {dialect.width} cells; correct it or give --columns"
            )
        return [], 0
    names = rows[-1]
    filled = [cell for cell in names if cell]
    if len(rows) > 1 and 2 * sum(bool(spell(cell)) or cell[0] in "[(-" for cell in filled) >= len(filled):
        pairs = zip(rows[-2], [*names, *[""] * len(rows[-2])], strict=False)
        return [
            f"{split_heading(name)[0]} [{unit.strip('[]()')}]" if unit.strip("-") else name for name, unit in pairs
        ], 2
    return names, 1


def _as_headings(line: str, dialect: Dialect) -> list[str]:
    if "=~=" in line or not re.search(r"[^\W_]", line):
        return []
    line = re.sub(r"^\s*(?:#+|//|%)(?![,;\t])[ ]*(?:header: *)?", "", line)
    if dialect.separator:
        choices = [split(line, dialect.separator)]
    else:
        choices = [re.findall(r'[^\s"]+(?: ?[\[(][^\])]*[\])])?', line), re.split(r"\s{2,}", line.strip())]
    others = [split(line, mark) for mark in ",;\t" if mark in line and mark != dialect.separator]
    has_two_stamps = dialect.width > 2 and all(map(STAMP.fullmatch, dialect.sample[0][:2]))
    for row in [*choices, *others] if dialect.separator else [*others, *choices]:
        if many := re.fullmatch(r".*\((\d{1,3}) channels\)", row[-1]):
            row = [*row[:-1], *(f"S{n + 1}" for n in range(int(many[1])))]
        if has_two_stamps and len(row) == dialect.width - 1 and is_time(row[0]):
            row = ["date", *row]
        filled = [cell for cell in row if cell]
        needed = dialect.valued[-1] + 1
        fits = needed <= len(row) and (len(row) <= dialect.width or (dialect.separator or "\n") in line)
        if not fits or any(STAMP.fullmatch(cell) for cell in filled):
            continue
        is_units = bool(filled) and all(map(spell, filled))
        is_words = 2 * sum(map(is_value, filled)) <= len(filled) or _is_numbering(row, [], None)
        if is_words and (is_units or 2 * len(filled) > len(dialect.valued) or (len(row) == 2 and not row[0])):
            return row
    return []


def _is_numbering(row: list[str], following: list[str], separator: str | None) -> bool:
    """A heading such as `time,1,2,3`, part numbers, or the `0,1,2,3` that pandas writes."""
    if is_time(split_heading(row[0])[0]):
        return True
    cells = row[1:] if not row[0] else row
    if len(set(cells)) > 2 and set(cells) <= _FIGARO:
        return True
    counts = any(cells == [str(n) for n in range(first, first + len(cells))] for first in (0, 1))
    return (
        counts
        and len(cells) > 2
        and not any(split(line, separator)[1:2] in (["1"], ["2"], ["3"]) for line in following)
    )
