"""Lines of named readings into rows, by how their names come round."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from enose.recordings import InputError, some
from enose.recordings.importers.behaviour import takes_turns, wanders
from enose.recordings.importers.cells import are_alike, is_value
from enose.recordings.importers.headings import TIME, TITLE, spell, split_heading

LEADING = "ch1"
"""The heading of a number that opens a line."""
_NAMELESS = re.compile(rf"(?:{LEADING}|.*_\d+)(?: \[.*\])?")
Cells = dict[str, str]
Line = tuple[Cells, str]
"""A line's cells by heading, and the text that is left."""


def tell_apart(read: list[Line], stamps: Sequence[Cells]) -> None:
    """Give each sensor one heading, and each heading one sensor."""
    _name_by_number([line for line in read if LEADING in line[0]])
    # Every line of a round may repeat a time or a count, so these end no round.
    names = {heading: split_heading(heading)[0] for heading in {heading for cells, _ in read for heading in cells}}
    clocks = {heading for heading, name in names.items() if name == LEADING or TIME.fullmatch(name)}
    for stamp, (cells, _) in zip(stamps, read, strict=True):
        if cells.keys() - clocks:
            # A T that does not open the line is rather a temperature.
            own = [name for place, name in enumerate(cells) if name in clocks and (names[name][1:] or not place)]
            stamp |= {heading: cells.pop(heading) for heading in own}
    uses = defaultdict(list)
    title = ""
    for cells, rest in read:
        title = title if cells else rest
        for heading in cells:
            uses[heading].append((cells, rest, next(iter(cells)), title))
    # In `MQ2: raw=7` and `MQ3: raw=9` the sensor is the text beside the readings, the first name, or a line above.
    for heading, found in uses.items():
        lines, *candidates = zip(*found, strict=True)
        if owners := next((texts for texts in candidates if takes_turns(np.array(texts, object))), None):
            for cells, owner in zip(lines, owners, strict=True):
                cells[f"{split_heading(owner)[0]} {heading}"] = cells.pop(heading)
    _join_ranges([cells for cells, _ in read])


def _name_by_number(lines: list[Line]) -> None:
    """A few numbers that open the lines, as in `[1]R: 7` and `[2]R: 9`, are part of the names."""
    numbers = [cells[LEADING] for cells, _ in lines]
    is_few = all(map(str.isdigit, numbers)) and 1 < len(set(numbers)) <= len(numbers) / 5
    if is_few and (takes_turns(values := np.array(numbers, float)) or (values.max() <= 16 and not wanders(values))):
        for cells, rest in lines:
            owner = f"{rest} {cells.pop(LEADING)}".strip()
            for heading in list(cells):
                cells[f"{owner} {heading}"] = cells.pop(heading)


def _join_ranges(lines: list[Cells]) -> None:
    """`R: 999 kohm` and then `R: 1.0 Mohm` are one sensor. Units that take turns are two readings."""
    by_name = defaultdict(list)
    for heading in dict.fromkeys(heading for cells in lines for heading in cells):
        if "[" in heading and spell(split_heading(heading)[1]):
            by_name[split_heading(heading)[0]].append(heading)
    for name, headings in by_name.items():
        if len(headings) > 1 and are_alike([split_heading(heading)[1] for heading in headings]):
            uses = [(cells, heading) for cells in lines for heading in headings if heading in cells]
            if not takes_turns(np.array([heading for _, heading in uses], object)):
                for cells, heading in uses:
                    cells[name] = f"{cells.pop(heading)} {split_heading(heading)[1]}"


def drop_strays(read: list[Line]) -> list[str]:
    """Remove the nameless numbers that a cut or garbled line leaves, and return their headings."""
    counts = Counter(name for cells, _ in read for name in cells)
    data = [cells for cells, _ in read if any(counts[name] > 2 for name in cells)]
    rare = list(dict.fromkeys(name for cells in data for name in cells if counts[name] <= 2))
    if len(rare) > 10 + len(data) / 10:
        raise InputError(f"its names do not come round again ({some(rare, 3)}); write each reading as name: number")
    strays = [name for name in rare if _NAMELESS.fullmatch(name)]
    for cells in data if strays else ():
        for name in cells.keys() & strays:
            del cells[name]
    return strays


def as_rows(read: list[Line], stamps: Sequence[Cells]) -> tuple[list[Cells], list[int]]:
    """The rows, and the lines that belong to none. A row ends when a name comes round again, or its names stop."""
    counts = Counter(name for cells, _ in read for name in cells)
    most = max(counts.values(), default=0)
    last = {name: index for index, (cells, _) in enumerate(read) for name in cells}
    opening = next((index for index, (cells, _) in enumerate(read) if most in map(counts.get, cells)), 0)
    rows: list[Cells] = [{}]
    others = []
    stamp_above: Cells = {}
    titles: Cells = {}
    row_wait = 0.0
    for index, (stamp, (cells, rest), wait) in enumerate(zip(stamps, read, _waits(read), strict=True)):
        count = max((counts[name] for name in cells), default=0)
        is_rare = 5 * count <= most
        readings = (name for name, cell in cells.items() if is_value(cell) and not TITLE.fullmatch(f"{name}: {cell}"))
        is_text = (is_rare or index < opening) and not any(readings)
        is_banner = (is_text or (is_rare and count < 5)) and all(last[name] < opening for name in cells)
        is_title = is_text and is_rare and (not rows[0] or cells.keys() <= titles.keys())
        if count < 2 or is_banner or (is_rare and "0x" in rest):  # a board prints addresses when it starts again
            others.append(index)
            stamp_above = stamp or stamp_above
        elif is_title:  # `Sample: tea` holds for the rows below
            titles = titles | cells
        else:
            if cells.keys() & rows[-1].keys() or (len(rows) > 1 and row_wait > 10 * wait):
                rows.append({})
            row_wait = min(row_wait, wait) if rows[-1] else wait
            rows[-1] = (stamp or stamp_above) | titles | ({"text": rest} if rest else {}) | rows[-1] | cells
            stamp_above = {}
    return rows, others


def _waits(read: list[Line]) -> list[float]:
    """For each line, how many lines it is until one of its names comes again."""
    waits, due = [], dict[str, float]()
    for index in reversed(range(len(read))):
        cells = read[index][0]
        waits.append(min((due.get(name, np.inf) for name in cells), default=np.inf) - index)
        due |= dict.fromkeys(cells, index)
    return waits[::-1]
