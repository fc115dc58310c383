"""Where the table starts in a text file, how it is separated, and which lines name its columns."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, field

from enose.physics.spelling import option
from enose.recordings import InputError
from enose.recordings.importers.cells import MISSING, NUMBER, STAMP, is_value
from enose.recordings.importers.headings import TIME, TITLE, spell, split_heading
from enose.recordings.importers.table import MAX_COLUMNS, NoTable

COMMENT = re.compile(r"\s*(?:#(?![A-Z/0]+[!?]|N/A)|//|%|```|=~=)")
_UNSPLIT = re.compile(r"\d[,;\t]|[,;\t][-\d]|\d +[-\d]")


@dataclass
class Dialect:
    separator: str | None
    """None for runs of blanks."""
    width: int
    valued: dict[int, str]
    """The columns that hold numbers or times, each with an example."""
    sample: list[list[str]]
    above: list[str] = field(default_factory=list)
    """The lines above the data."""


def split(line: str, separator: str | None) -> list[str]:
    if '"' in line and len(line) < csv.field_size_limit():
        reader = csv.reader([line if separator else line.strip()], delimiter=separator or " ", skipinitialspace=True)
        return list(map(str.strip, next(reader)))
    return list(map(str.strip, line.split(separator)))


def sniff(lines: list[str], decimal: str | None = None) -> Dialect:
    """Judge by lines from further down, where banners have ended."""
    picked = lines[:: -(len(lines) // 80 * 2 + 1)]
    picked = [line for line in picked if re.search(r"\d", line) and not COMMENT.match(line)]
    picked = picked[: max(len(picked) // 2, 3)][:7]
    separators: list[str | None] = [mark for mark in "\t;|," if 2 * sum(mark in line for line in picked) >= len(picked)]
    if decimal == "," and "," in separators and not any('"' in line for line in picked):
        separators.remove(",")

    def fit(separator: str | None) -> tuple[int, int]:
        """How many cells are values, and how many hold numbers that another separator would have parted."""
        cells = [cell for line in picked[:3] for cell in split(line[:2000], separator)]
        return sum(map(is_value, cells)), sum(not is_value(cell) and bool(_UNSPLIT.search(cell)) for cell in cells)

    if not separators or (separators == [","] and fit(",")[1]):
        separators.append(None)
    separator = max(separators, key=lambda mark: fit(mark)[0] - fit(mark)[1]) if separators[1:] else separators[0]
    rows = [row for line in picked if any(map(is_value, row := split(line, separator)))]
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda count: (widths[count] * count, count), default=0)
    rows = [row for row in rows if len(row) == width]
    valued = {}
    for index, cells in enumerate(zip(*(row[:MAX_COLUMNS] for row in rows), strict=True)):
        values = list(filter(is_value, cells))
        if 2 * len(values) > sum(cell not in MISSING for cell in cells):
            valued[index] = values[0]
        elif all(cell.lower() == "nan" for cell in cells):
            valued[index] = "nan"
    if not valued or (separator is None and min(width, MAX_COLUMNS) > 2 * len(valued) + 1):
        raise NoTable("it holds no table of numbers, parted by commas, semicolons, tabs, bars or blanks")
    return Dialect(separator, width, valued, rows)


def first_row(lines: list[str], dialect: Dialect) -> int:
    """The index of the first line of data."""
    start = None
    for index, line in enumerate(lines):
        row = split(line, dialect.separator)
        if not any(row) or COMMENT.match(line):
            continue
        fits = len(row) > max(dialect.valued) if dialect.separator else len(row) == dialect.width
        cells = [row[column] for column in dialect.valued if fits and row[column] not in MISSING]
        values = sum(map(is_value, cells))
        if _is_numbering(row, lines[index + 1 : index + 3], dialect.separator):
            start = None
        elif fits and values == len(cells) and (values or all(cell.lower() == "nan" for cell in row)):
            return index if start is None else start
        elif fits and not cells and all(NUMBER.fullmatch(cell) for cell in row if cell):  # its columns end early
            start = index if start is None else start
        elif not values or 2 * values < len(cells):
            start = None
        elif start is None and (index or not any(cell[0].isalpha() for cell in cells)):
            start = index  # one spoilt cell does not make a heading of a row, unless headings follow it
    if start is None:
        raise NoTable("it holds no table of numbers")
    return start


def headings(lines: list[str], dialect: Dialect) -> tuple[list[str], int]:
    """The headings among the lines above the data, and how many lines they took."""
    rows = [row for line in lines[-20:] if (row := _as_headings(line, dialect))]
    if not rows:
        last = split(next((line for line in reversed(lines) if line.strip()), ""), dialect.separator)
        is_words = all(cell and not is_value(cell) for cell in last)
        is_halved = 2 * len(last) == dialect.width and all(map(str.isdigit, dialect.sample[0]))  # by decimal commas
        if dialect.separator and is_words and len(last) > 1 and (len(last) > dialect.width // 2 or is_halved):
            problem = f"the header has {len(last)} names but rows have {dialect.width} cells"
            raise InputError(f"{problem}; correct it or give {option('columns')}")
        return [], 0
    names, used = rows.pop(), 1
    units = [""] * len(names)
    filled = [cell for cell in names if cell]
    if rows and 2 * sum(bool(spell(cell)) or cell[0] in "[(-" for cell in filled) >= len(filled):
        units, names, used = names, rows.pop(), 2
    filled = [name for name in names[: dialect.width] if name]
    if rows and (len(set(filled)) < len(filled) or len(filled) < len(dialect.valued)):
        names, used = _told_apart(rows[-1], names), used + 1
    for index, unit in enumerate(units[: len(names)]):
        if unit.strip("-"):
            name = names[index] or names[max(index - 1, 0)]  # a merged cell spans several
            names[index] = f"{split_heading(name)[0]} [{unit.strip('[]()')}]"
    return names, used


def _told_apart(upper: list[str], lower: list[str]) -> list[str]:
    """Headings that repeat, or are blank, take their names from the row above. A merged cell there spans several."""
    repeated = [name for name, count in Counter(lower).items() if count > 1 or not name]
    names, above = [], ""
    for top, name in zip([*upper, *[""] * len(lower)], lower, strict=False):
        above = top or above
        if name not in repeated:
            names.append(name)
        elif not name or (len(repeated) == 1 and top):
            unit = split_heading(name)[1]
            names.append(f"{split_heading(top)[0]} [{unit}]" if unit else top)
        else:
            names.append(f"{split_heading(above)[0]} {name}".strip())
    return names


def _as_headings(line: str, dialect: Dialect) -> list[str]:
    if "=~=" in line or TITLE.fullmatch(line) or not re.search(r"[^\W_]", line):
        return []
    line = re.sub(r"^\s*(?:#+|//|%)(?![,;\t])[ ]*(?:header: *)?", "", line)
    choices = [split(line, mark) for mark in (dialect.separator, ",", ";", "\t") if mark and mark in line]
    if dialect.separator is None:
        choices += [re.findall(r'[^\s"]+(?: ?[\[(][^\])]*[\])])?', line), re.split(r"\s{2,}", line.strip())]
    has_two_stamps = dialect.width > 2 and all(map(STAMP.fullmatch, dialect.sample[0][:2]))
    for row in choices or [split(line, dialect.separator)]:
        if many := re.fullmatch(r".*\((\d{1,3}) channels\)", row[-1]):
            row = [*row[:-1], *(f"S{n + 1}" for n in range(int(many[1])))]
        if has_two_stamps and len(row) == dialect.width - 1 and TIME.fullmatch(row[0]):
            row = ["date", *row]
        filled = [cell for cell in row if cell]
        if len(filled) == dialect.width < len(row):  # lined up with extra tabs
            row = filled
        fits = max(dialect.valued) < len(row) and (len(row) <= dialect.width or (dialect.separator or "\n") in line)
        is_words = 2 * sum(map(is_value, filled)) <= len(filled) or _is_numbering(row, [], None)
        is_enough = 2 * len(filled) > len(dialect.valued) or all(map(spell, filled))
        is_enough |= not row[0] and len(filled) >= min(2, len(row) - 1)  # as above merged cells
        if fits and filled and is_words and is_enough and not any(map(STAMP.fullmatch, filled)):
            return row
    return []


def _is_numbering(row: list[str], following: list[str], separator: str | None) -> bool:
    """A heading such as `time,1,2,3`, or the `0,1,2,3` that pandas writes."""
    if TIME.fullmatch(split_heading(row[0])[0]):
        return True
    cells = row[1:] if not row[0] else row
    if len(cells) < 3 or cells[0] not in ("0", "1") or cells != [str(int(cells[0]) + n) for n in range(len(cells))]:
        return False
    return not any(split(line, separator)[1:2] in (["1"], ["2"], ["3"]) for line in following)
