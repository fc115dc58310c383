"""Lines that name their readings: `MQ2:312`, `TVOC 12 ppb`, a JSON object, or ESPHome's log."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from enose.physics.spelling import option
from enose.recordings import InputError
from enose.recordings.importers.cells import CLOCK, CTIME, DATE, NUMBER, PREFIXES
from enose.recordings.importers.columns import numbered
from enose.recordings.importers.dates import date_in
from enose.recordings.importers.headings import LABEL, PART
from enose.recordings.importers.options import Options
from enose.recordings.importers.records import DECODER, flatten, from_records
from enose.recordings.importers.rounds import LEADING, Cells, Line, as_rows, drop_strays, tell_apart
from enose.recordings.importers.table import Table

_MARKS = " \t,;|->:=*[]{}()#/.'\""
_UNIT = (
    r"(?i:pp[mb]|[km]?(?:ohms?|Ω)|m?V|[km]?Hz|[hk]?Pa|mbar|(?:[°*]|deg ?)?C|%(?:RH)?)"
    r"|[nuµm][AS]|[°*]?F|[uµm]g/m[3³]|[mu]?s|sec|min(?! [a-z])|h|[mMK]"
)
_SCALE = r"[eE][-+]?\d+|[kKM]\b| k\b(?![ \t]*[:=])| [KM](?= (?i:ohm|Ω))"
_COMMAS = rf"(?:,\d{{3}}){{2,}}(?= ?(?:{_UNIT})\b)|,\d+(?=(?:k|{_UNIT})?\b)(?![,.]-?\d)"
_NUMBER = rf"[-+−]?(?:(?:\d+(?:\.\d+|{_COMMAS})?|\.\d+)(?:{_SCALE})?|(?i:nan|inf|ovf)\b)(?![.:]?\d|x[\dA-Fa-f])"
_TEXT = r"[^\W\d][\w-]*(?: [^\W\d][\w-]*)*|(?i:(?<=label: )|(?<=class: )|(?<=sample: ))[^\W\d][\w -]*?"
_WORD = rf"[\"'][^\"']{{1,80}}[\"']|(?:{_TEXT})(?= *(?:[,;|\t]|$))|(?<==)[^\W\d][\w-]*(?= \w+=)|(?<!=)[<>]\d[\d.]*"
_DAY = r"20\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]20\d\d"
_WHEN = rf"(?:(?:{_DAY})[ T])?(?=\d+:\d\d:\d\d){CLOCK}|(?:{_DAY})\b"
_THEN_UNIT = rf"(?: ?({_UNIT})(?![\w/]| ?[:=]))?"
_PAIR = re.compile(
    rf"(?:([^\W\d][\w .()\[\]%°/-]{{0,40}}?)[\"' ]{{0,2}}[:=][ \t]*({_WHEN}|{_NUMBER}|{_WORD})"
    rf"|(?:(?<=\S )([^\W\d][\w-]*) +)?((?<=\d,)-?\d+(?:\.\d+)?|(?<![\w.:-])(?:{_WHEN}|{_NUMBER}))){_THEN_UNIT}"
)
"""A name and its value; or else a number alone, with the word before it. Then a unit."""
_BARE = re.compile(
    r"(?<!\w)((?i:sensor|channel|mq|tgs) \d+|[^\W\d][\w./-]*(?: [^\W\d][\w.-]*){0,5})[ \t]+(?:->? +)?"
    rf"(?!\d+,\d)({_NUMBER}){_THEN_UNIT}(?![^ \t,;|])"
)
"""A name, its number and a unit, with only blanks between them."""
READING = re.compile(rf"{_NUMBER}(?: [KM])?")
_ESPHOME = re.compile(r"'([^']+)'(?:: Sending state| >>) (\S+) ?((?!with )\S*)")
_STAMP = re.compile(
    rf"\s*\[?(?:[A-Z][a-z]{{2}} +\d\d? (?=\d+:))?"
    rf"({CTIME}|(?:{DATE}[ T,]+)?(?=\d+:\d\d:){CLOCK}|1\d{{9}}(?:\d{{3}}|\.\d+)?\b)\]?"
)
_LOGGER = re.compile(
    r"\[[A-Z]{1,2}\]\[[\w.]+:\d+\]:?|^[IWD] \((\d+)\) [\w-]+:|^[-\[ ]*(?:INFO|DEBUG)[-\] ]+"
    r"|^ \S+ [\w.-]+\[\d+\]: (?=[^\W\d])"
)
_K_BEFORE_NAME = re.compile(r"[\d.,]{0,20}\d k[- ]+(?!(?i:ohm|Ω))[^\W\d][^,;|\t\n:=]{0,40}[:=]")
_FULL_SCALE = re.compile(r"(?<=\d) ?/ ?(?:25[56]|102[34]|409[56]|3276[78]|6553[56])\b(?!\.\d)")
"""Of a converter, as in `MQ2: 312/1023`."""
Style = Callable[[str], Line]


def pairs(line: str, is_bare: bool = False) -> Line:
    """`MQ2: 312`, `MQ2=312` or a JSON object. `Raw H2 312` needs a log that `is_bare`, or a concentration's unit.

    Every number on such a line is a cell. One without a name shares the name before it.
    """
    if (start := line.find('{"')) >= 0:
        return _json(line, start)
    line = _FULL_SCALE.sub("", line) if "/" in line else line
    found, rest = _PAIR.findall(line), _PAIR.sub("", line).strip(_MARKS)
    if not any(name for name, *_ in found):
        found, rest = [], line.strip(_MARKS)
        left = _BARE.sub("", rest).strip(_MARKS) if is_bare or rest.endswith(("ppm", "ppb")) else rest
        if not left or (is_bare and not re.search(r"\d", left)):
            found, rest = [(name, number, "", "", unit) for name, number, unit in _BARE.findall(rest)], left
    given = [re.sub(r"^(\w+)\] ?", r"\1 ", marked or word).strip() for marked, _, word, *_ in found if marked or word]
    names = iter(numbered(given))
    cells = {}
    stem, place = LEADING, 0
    for marked, value, word, alone, unit in found:
        stem, place = (next(names), 1) if marked or word else (stem, place + 1)
        name = stem if place == 1 else f"{stem}_{place}"
        cell = (value + alone).strip("\"'")
        cell = cell.replace(" ", "") if unit and cell[-1] in PREFIXES else cell  # the M of `1.9 M ohm` is not molar
        cell, unit = (f"{cell} {unit}", "") if unit in PREFIXES or (unit and LABEL.fullmatch(name)) else (cell, unit)
        cells[f"{name} [{unit}]" if unit else name] = cell
    return cells, rest


def _json(line: str, start: int) -> Line:
    """The object that begins at `start`, or the list that it opens."""
    if line[:start].endswith("[") and line.rstrip().endswith("]"):
        start -= 1
    try:
        node, end = DECODER.raw_decode(line, start)
    except ValueError:
        return {}, line
    rest = (line[:start] + line[end:]).strip(_MARKS)
    return ({LEADING: rest} | flatten(node), "") if READING.fullmatch(rest) else (flatten(node), rest)


def _esphome(line: str) -> Line:
    return {f"{name} [{unit}]": cell for name, cell, unit in _ESPHOME.findall(line) if not cell.isupper()}, ""


def style_of(text: str, options: Options) -> Style | None:
    """How most lines in the middle of the text name their numbers, if they do and the names come round again."""
    middle = text[max(len(text) // 2 - 3000, 0) : len(text) // 2 + 3000]
    marks = len(re.findall(r"(?<!\w)\d*[^\W\d][\w\"' ()\]]*[:=]|>>", middle)) if any(m in middle for m in ":=>") else 0
    is_wordy = " " in middle and len(re.findall(r"[A-Za-z][\w-]* +-?\d| [A-Za-z]\w*\t-?\d", middle[:1000])) > 3
    is_bare = is_wordy and 5 * marks < middle.count("\n") and not (options.columns or options.label in ("ch1", "ch2"))
    if not (marks or is_bare):
        return None
    probe = [line for line in middle.split("\n")[1:-1] if re.search(r"\d", line) and not re.match(r"#\D", line)]
    if sum(bool(_ESPHOME.search(line)) for line in probe) > 2:
        return _esphome
    style = partial(pairs, is_bare=is_bare)
    messages = [_unstamped(line)[1] for line in probe if '""' not in line and '"{' not in line]
    lines = [cells for line in messages if (cells := style(line)[0]) and not _is_row(line)]
    if 2 * len(lines) <= len(probe) or (is_bare and _is_table(lines, "".join(messages))):
        return None
    return style if 2 * len({next(iter(cells)) for cells in lines}) <= len(lines) else None


def _is_table(lines: list[Cells], text: str) -> bool:
    """`MQ2 312 MQ3 98` is quicker to read as a table. In `green tea 312`, line after line, the words are a label."""
    names = [name for cells in lines for name in cells]
    if any("[" in name or not NUMBER.fullmatch(cell) for cells in lines for name, cell in cells.items()):
        return False
    is_wordy = any(" " in name for name in names)
    if len(names) > len(lines):
        return not (is_wordy or re.search(r"[,;|\t>]| - ", text)) and len(set(map(tuple, lines))) == 1
    is_in_blocks = 2 * sum(one != other for one, other in pairwise(names)) < len(names)
    return not is_wordy or (is_in_blocks and not PART.search(names[0]))


def _is_row(line: str) -> bool:
    """A table's row may have a tag, as in `ADC: 1, 2`, or cells that look like pairs after its numbers."""
    if '{"' in line:
        return False
    before = re.split(r"[,;\t]", re.split(r"[:=]", line)[0])[:-1]
    names = [pair[0] for pair in _PAIR.findall(line)]
    is_list = (len(names) > 2 or re.search(r"\d, -?[\d.]+$", line)) and not re.search(r"\d ?[=(]", line)
    is_tagged = bool(is_list) and names.count("") == len(names) - 1
    return is_tagged or sum(bool(NUMBER.fullmatch(cell.strip())) for cell in before) > 1


def read_named(text: str, style: Style, options: Options) -> Table:
    """One sample may take one line or several."""
    text = text.replace("\xa0", " ")
    if " k" in text and options.sensor_unit != "ohm" and len(doubts := _K_BEFORE_NAME.findall(text)) > 2:
        raise InputError(
            f"the k of {doubts[0]!r} could mean thousands or begin a name; "
            f"give {option('unit', 'ohm')} for thousands, or put a comma before it"
        )
    lines = [line for line in text.split("\n") if line.strip()]
    stamps, messages = zip(*map(_unstamped, lines), strict=True)
    read = list(map(style, messages))
    tell_apart(read, stamps)
    strays = drop_strays(read)
    rows, others = as_rows(read, stamps)
    table = from_records(rows, options, "ESPHome log" if style is _esphome else "lines of named readings")
    table.is_printed = True
    table.fates |= dict.fromkeys(strays, "left out: a stray number on a damaged line")
    table.lines["data"] = len(lines) - len(others)
    count = float("inf") if style is _esphome else sum(len(cells) for cells, _ in read)
    table.pass_over([lines[index] for index in others], count)
    table.date = date_in(lines[0]) if others[:1] == [0] else None
    return table


def _unstamped(line: str) -> tuple[Cells, str]:
    """The times that a terminal and a logger put before a line, and the line itself."""
    stamp = {}
    if found := _STAMP.match(line):
        stamp["clock"] = found[1]
        line = line[found.end() :]
    if found := _LOGGER.search(line):
        stamp |= {"millis": found[1]} if found[1] else {}
        line = line[found.end() :]
    return stamp, line
