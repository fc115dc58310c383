"""What a serial terminal saved, into delimited text: its time stamps, and `name: value` pairs, JSON's among them."""

import re
from collections import Counter
from functools import lru_cache

from enose.physics.errors import InputError
from enose.recordings.importers.cells import NUMBER
from enose.recordings.importers.channels import numbered
from enose.recordings.importers.delimited import as_tabs

_PAIR = re.compile(
    r"([^\W\d][\w .()\[\]%°/-]{0,40}?)[\"' ]{0,2}[:=][ \t]*"
    r"(?:([-+]?(?:\d+(?:\.\d+|,\d+\b(?![,.]\d))?(?:e[-+]?\d+)?|nan\b|inf\b))(?![\d:])|\"+([^\"]{1,80})\")"
    r"(?: ?(ppm|ppb|[km]?(?:ohms?|Ω)|m?V|Hz|[hk]?Pa|[°*]?C|%)(?![\w:=]))?",
    re.I,
)
_CLOCK = r"^\[?((?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d(?:\.\d+)?)"
_ANY_STAMP = re.compile(_CLOCK)
_MONITOR_STAMP = re.compile(rf"{_CLOCK}(?: ->|\](?![,;\t])) ?", re.M)
_ESP_STAMP = re.compile(r"^[IWD] \((\d+)\) [\w-]+:", re.M)


def as_delimited(text: str) -> str:
    """Any other text is returned as it is."""
    middle = text[(start := max(len(text) // 2 - 2000, 0)) : start + 4000]
    if ":" not in middle and "=" not in middle:
        return text
    probe = [line for line in middle.split("\n")[1:-1] if line.strip()]
    names = [name for line in probe if (name := _first_name(line))]
    if 2 * len(names) > len(probe) and len(set(names)) <= len(names) / 2:
        return _from_pairs(text)
    if text[:100].lstrip().startswith("{"):
        raise InputError("it is JSON, but neither Bosch raw data nor a line of named numbers for each sample")
    if not _MONITOR_STAMP.search(middle):
        return text
    separator = next((mark for mark in "\t;," if 2 * sum(mark in line for line in probe) > len(probe)), " ")
    head, *rest = re.split(rf"(?m)(?=^[-\d:.T \[]+(?:->|\]) ?{NUMBER.pattern})", text, maxsplit=1)
    return _MONITOR_STAMP.sub(f"time{separator}", head) + _MONITOR_STAMP.sub(rf"\1{separator}", "".join(rest))


def _first_name(line: str) -> str:
    """The name in a line's first pair, unless the line also holds numbers without a name."""
    line = _ANY_STAMP.sub("", _ESP_STAMP.sub("", line))
    pair = _PAIR.search(line)
    if not pair or re.search(r"^#|\b\d", line[: pair.start()]):
        return ""
    return "" if re.search(r"[,;\t[] *-?[\d.]+ *(?:[],;\t]|$)", _PAIR.sub("", line)) else pair[1]


@lru_cache(maxsize=256)
def _names(typed: tuple[str, ...]) -> list[str]:
    """A line's names, each distinct, and without the bracket of a tag such as [BME680]."""
    return numbered([re.sub(r"^(\w+)\] ?", r"\1 ", name).strip() for name in typed])


def _from_pairs(text: str) -> str:
    """A row ends when a name comes round again, so one reading may take one line or several."""
    rows: list[dict[str, str]] = [{}]
    for line in _ESP_STAMP.sub(r"millis=\1,", text).split("\n"):
        stamp = _ANY_STAMP.match(line)
        pairs = _PAIR.findall(line, stamp.end() if stamp else 0)
        for name, (_, number, quoted, unit) in zip(_names(tuple(pair[0] for pair in pairs)), pairs, strict=True):
            heading = f"{name} [{unit}]" if unit else name
            if heading in rows[-1]:
                rows.append({})
            if stamp:
                rows[-1].setdefault("clock", stamp[1])
            rows[-1][heading] = number or quoted
    counts = Counter(name for row in rows for name in row)
    names = [name for name, count in counts.items() if count > len(rows) / 20 + 1]
    return as_tabs([names, *([row.get(name, "") for name in names] for row in rows)])
