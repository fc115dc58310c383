"""Lines that name their readings: `MQ2:312`, `TVOC 12 ppb`, a JSON object, or ESPHome's log."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError
from enose.recordings.importers.behaviour import takes_turns
from enose.recordings.importers.cells import CLOCK, DATE
from enose.recordings.importers.columns import numbered
from enose.recordings.importers.dates import date_in
from enose.recordings.importers.headings import role_of, split_heading
from enose.recordings.importers.options import Options
from enose.recordings.importers.records import DECODER, flatten, from_records
from enose.recordings.importers.table import Table

_MARKS = " \t,;|->:=*[]{}'\""
_UNIT = (
    r"(?i:pp[mb]|[km]?(?:ohms?|Ω)|m?V|[km]?Hz|[hk]?Pa|mbar|(?:[°*]|deg ?)?C|%(?:RH)?)"
    r"|[nuµm][AS]|[°*]?F|[uµm]g/m[3³]|[mu]?s|sec|min(?! [a-z])|h|[mM]"
)
_SCALE = r"[eE][-+]?\d+|[kM]\b| k\b(?![ \t]*[:=])| M(?= (?i:ohm|Ω))"
_PAIR = re.compile(
    r"([^\W\d][\w .()\[\]%°/-]{0,40}?)[\"' ]{0,2}[:=][ \t]*"
    rf"(?:([-+]?(?:\d+(?:\.\d+|,\d+(?=(?:k|{_UNIT})?\b)(?![,.]-?\d))?(?:{_SCALE})?|(?i:nan|inf)\b))"
    r"(?![\d:]|x[\dA-Fa-f])"
    r"|[\"']([^\"']{1,80})[\"']|([^\W\d][\w-]*|\d\d:\d\d:[\d.]+)(?= *(?:[,;|\t]|$)))"
    rf"(?: ?({_UNIT})(?![\w/]| ?[:=]))?"
)
"""A name; its value as a number, a quoted text or a word; and a unit."""
_BARE = re.compile(
    r"(?<!\w)((?i:sensor|channel) \d+|[^\W\d][\w.-]*(?: [^\W\d][\w.-]*){0,2})[ \t]+"
    rf"(-?\d+(?:\.\d+)?)(?: ?({_UNIT}))?(?![^ \t,;|])"
)
"""A name of up to three words, its number and a unit, with only blanks between them."""
_ESPHOME = re.compile(r"'([^']+)'(?:: Sending state| >>) (\S+) ?((?!with )\S*)")
_STAMP = re.compile(rf"\s*\[?((?:{DATE}[ T,]+)?(?=\d+:\d\d:){CLOCK}|1\d{{9}}(?:\d{{3}}|\.\d+)?\b)\]?")
_LOGGER = re.compile(r"\[[A-Z]{1,2}\]\[[\w.]+:\d+\]:?|^[IWD] \((\d+)\) [\w-]+:|^[-\[ ]*(?:INFO|DEBUG)[-\] ]+")
_K_BEFORE_NAME = re.compile(r"[\d.,]{0,20}\d k[- ]+(?!(?i:ohm|Ω))[^\W\d][^,;|\t\n:=]{0,40}[:=]")
_DIGITS = re.compile(r"\d[\d.]*")
Cells = dict[str, str]
Style = Callable[[str], tuple[Cells, str]]
"""Reads a line's cells by heading, and returns them with the text that is left."""


def pairs(line: str, is_bare: bool = False) -> tuple[Cells, str]:
    """`MQ2: 312`, `MQ2=312` or a JSON object. `Raw H2 312` needs a log that `is_bare`, or a concentration's unit."""
    if (start := line.find('{"')) >= 0:
        with suppress(ValueError):
            return flatten(DECODER.raw_decode(line, start)[0]), line[:start].strip(_MARKS)
        return {}, line
    found, rest = _PAIR.findall(line), _PAIR.sub("", line).strip(_MARKS)
    if not found and (is_bare or rest.endswith(("ppm", "ppb"))) and not _BARE.sub("", rest).strip(_MARKS):
        found, rest = [(name, number, "", "", unit) for name, number, unit in _BARE.findall(rest)], ""
    names = numbered([re.sub(r"^(\w+)\] ?", r"\1 ", pair[0]).strip() for pair in found])
    cells = {}
    for name, (_, number, quoted, word, unit) in zip(names, found, strict=True):
        number = number.replace(" ", "").replace("k", "e3").replace("M", "e6")
        cells[f"{name} [{unit}]" if unit else name] = number + quoted + word
    return cells, rest


def _esphome(line: str) -> tuple[Cells, str]:
    return {f"{name} [{unit}]": cell for name, cell, unit in _ESPHOME.findall(line) if not cell.isupper()}, ""


def style_of(text: str) -> Style | None:
    """How most lines in the middle of the text name their numbers, if they do and the names come round again."""
    middle = text[max(len(text) // 2 - 3000, 0) : len(text) // 2 + 3000]
    marks = len(re.findall(r"(?<!\w)[^\W\d][\w\"' )\]]*[:=]|>>", middle)) if any(m in middle for m in ":=>") else 0
    # With one word before each number the lines are a table, which is quicker to read.
    is_wordy = " " in middle and len(re.findall(r"(?i)[a-z][ ,\t]+[a-z]\w* -?\d|sensor \d+ -?\d", middle[:600])) > 3
    is_bare = is_wordy and 5 * marks < middle.count("\n")
    if not (marks or is_bare):
        return None
    probe = [line for line in middle.split("\n")[1:-1] if re.search(r"\d", line) and not line.startswith("#")]
    if sum(bool(_ESPHOME.search(line)) for line in probe) > 2:
        return _esphome
    style = partial(pairs, is_bare=is_bare)
    read = [style(_unstamped(line)[1]) for line in probe if '""' not in line and '"{' not in line]
    lines = [list(cells) for cells, rest in read if cells and len(_DIGITS.findall(rest)) <= len(cells)]
    turns = sum(one != other for one, other in pairwise(name for names in lines for name in names))
    if is_bare and 2 * turns < len(lines):  # in `green tea 312`, line after line, the words are a label
        return None
    return style if 2 * len(lines) > len(probe) and 2 * len({names[0] for names in lines}) <= len(lines) else None


def read_named(text: str, style: Style, options: Options) -> Table:
    """A row ends when a name comes round again, so one sample may take one line or several."""
    text = text.replace("\xa0", " ")
    if " k" in text and options.sensor_unit != "ohm" and len(doubts := _K_BEFORE_NAME.findall(text)) > 2:
        raise InputError(
            f"the k of {doubts[0]!r} could mean thousands or begin a name; "
            f"give {option('unit', 'ohm')} for thousands, or put a comma before it"
        )
    lines = [line for line in text.split("\n") if line.strip()]
    stamps, messages = zip(*map(_unstamped, lines), strict=True)
    read = list(map(style, messages))
    if " M" in text:
        _scale_millions([cells for cells, _ in read], options)
    _name_owners(read)
    counts = Counter(name for cells, _ in read for name in cells)
    rows: list[Cells] = [{}]
    others, unnamed = [], []
    stamp_above: Cells = {}
    for line, stamp, (cells, rest) in zip(lines, stamps, read, strict=True):
        if not any(counts[name] > 1 for name in cells):
            others.append(line)
            stamp_above = stamp or stamp_above
            continue
        if cells.keys() & rows[-1].keys():
            rows.append({})
        rows[-1] = (stamp or stamp_above) | rows[-1] | cells
        stamp_above = {}
        if rest:
            rows[-1].setdefault("text", rest)
            unnamed += [line] if len(_DIGITS.findall(rest)) > len(cells) else []
    table = from_records(rows, options, "ESPHome log" if style is _esphome else "lines of named readings")
    table.lines["data"] = len(lines) - len(others) - len(unnamed)
    table.pass_over(others + unnamed, float("inf") if style is _esphome else counts.total())
    table.date = date_in(lines[0]) if lines[0] in others else None
    return table


def _scale_millions(lines: list[Cells], options: Options) -> None:
    """The M of `R: 1.9 M` could mean molar. It is a million for a name that also has a k, and for a sensor in ohm."""
    thousands = {name for cells in lines for name, cell in cells.items() if cell.endswith("e3")}
    for heading, count in Counter(name for cells in lines for name in cells if name.endswith(" [M]")).items():
        name = heading.removesuffix(" [M]")
        is_input = name.casefold() in map(str.casefold, options.inputs)
        is_sensor = role_of(name, "") == "sensor" and not is_input and not options.keeps_text(name)
        if name in thousands or (is_sensor and options.sensor_unit == "ohm"):
            for cells in (cells for cells in lines if heading in cells):
                cells[name] = cells.pop(heading) + "e6"
        elif is_sensor and count > 1:
            raise InputError(
                f"the M after the readings of {name} could mean millions or molar; "
                f"give {option('unit', 'ohm')} for millions, or {option('inputs', name)} for molar"
            )


def _name_owners(read: list[tuple[Cells, str]]) -> None:
    """A name that sensors use in turn, as in `MQ2: raw=7` and `MQ3: raw=9`, gets the sensor's name before it.

    That is the text beside the readings, the line's first name, or a line of text above.
    """
    uses = defaultdict(list)
    title = ""
    for cells, rest in read:
        title = title if cells else rest
        for name in cells:
            uses[name].append((cells, rest, next(iter(cells)), title))
    for name, found in uses.items():
        lines, *candidates = zip(*found, strict=True)
        if owners := next((texts for texts in candidates if takes_turns(np.array(texts, object))), None):
            for cells, owner in zip(lines, owners, strict=True):
                cells[f"{split_heading(owner)[0]} {name}"] = cells.pop(name)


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
