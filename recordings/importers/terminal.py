"""A table's lines without what a terminal or a script put around them."""

import re

from enose.recordings.importers.cells import NUMBER

_MONITOR = re.compile(
    r"(?m)^\[?((?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d(?:\.\d+)?)"
    r"(?: -?>|\](?![,;\t])|[ \t](?=(?:[-\d.]+, ?){2,}[-\d.]+$)) ?"
)
_WRAPPINGS = {
    r"(?m)(^|,)\"?b'(.*?)(?:\\r)?(?:\\n)?'\"?$": r"\1\2",
    r"(?m)^([-\d:.T ]{8,}(?:> )?)?[\[(<]([^][()<>]*)[])>]$": r"\1\2",
    r'(?m)^"([^"]*[,;][^"]*[,;][^"]*)"$': r"\1",
    r"(?m)^([-\d]{10} [:\d]{8}),(\d{3})(?: - [A-Za-z_][\w.]*)* - ": r"\1.\2 -> ",  # Python's logging
    r"(?m)^([A-Za-z][\w ]*): ?(?=(?:(?:[-\d.]+, ?){2,}|[-\d.]+, )[-\d.]+$)": r"\1,",
}


def unwrapped(text: str) -> str:
    """`b'1,2'` and `[1,2]` become `1,2`. `12:00:00 -> 1,2` becomes `12:00:00,1,2`, and before headings `time`."""
    middle = text[max(len(text) // 2 - 2000, 0) : len(text) // 2 + 2000]
    if not any(mark in middle for mark in ":'\"[(<"):
        return text
    for wrapping, inside in _WRAPPINGS.items():
        if 2 * len(re.findall(wrapping, middle)) > middle.count("\n"):
            text, middle = re.sub(wrapping, inside, text), re.sub(wrapping, inside, middle)
    if not _MONITOR.search(middle):
        return text
    middle = _MONITOR.sub("", middle)
    separator = next((mark for mark in "\t;," if 2 * middle.count(mark) > middle.count("\n")), " ")
    head, *rest = re.split(rf"(?m)(?=^[-\d:.T \[]{{8,}}(?:-?>|\]|\s) ?{NUMBER.pattern}(?![\d:]))", text, maxsplit=1)
    return _MONITOR.sub(f"time{separator}", head) + _MONITOR.sub(rf"\1{separator}", "".join(rest))
