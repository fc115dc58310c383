"""libsvm files: `label index:value ...`, dense or sparse. The UCI drift set writes `label;ppm`."""

import re

import numpy as np

from enose.recordings import InputError
from enose.recordings.importers.table import Column, Table, check_size

_LINE = re.compile(r"([-+\w.]+)(?:[;, ] ?([\d.]+))?(?: +qid:\d+)?(?: +(\d+:.*))?")
_FIRST_PAIR = re.compile(r"[-+\w.]+(?:[;,\s] ?[\d.]+)?\s+(?:qid:\d+ )?(\d+:[-+\d.eE]+)(?:\s+\d+:|\s*(?:#|$))")
_NAMED = re.compile(r"[^\W\d]\w* \d+:\S+\s*")
"""`Sensor 1:312` is a named reading."""
_DRIFT_SENSORS, _DRIFT_FEATURES = 16, 8


def is_libsvm(text: str) -> bool:
    """Most lines begin with a label and pairs, and not just with what could be a time of day."""
    lines = [line for line in text[:20_000].replace('"', "").split("\n", 20)[:20] if line.partition("#")[0].strip()]
    pairs = [found[1] for line in lines if (found := _FIRST_PAIR.match(line)) and not _NAMED.fullmatch(line)]
    return 2 * len(pairs) >= len(lines) and not all(re.fullmatch(r"\d\d:[0-5]\d(\.\d+)?", pair) for pair in pairs)


def read_libsvm(text: str) -> Table:
    table = Table(notes=["libsvm features; one that a line leaves out is 0"])
    lines = [line.partition("#")[0].replace('"', "").replace("\t", " ").strip(" ;,`") for line in text.split("\n")]
    first = next(index for index, line in enumerate(lines) if re.search(r" \d+:", line) and _LINE.fullmatch(line))
    table.pass_over([line for line in lines[:first] if line], 0)
    lines = [line for line in lines[first:] if line]
    labels, amounts, rows = [], [], []
    for line in lines:
        try:
            label, amount, tail = _LINE.fullmatch(line).groups("")  # type: ignore[union-attr]
            pairs = np.fromstring(tail.replace(":", " "), sep=" ").reshape(tail.count(":"), 2)
            amounts.append(float(amount or "nan"))
        except (AttributeError, ValueError):
            raise InputError(f"a line is not a label and features as index:number: {line[:60]!r}") from None
        labels.append(label)
        rows.append(pairs)
    counts = [len(row) for row in rows]
    if len(set(counts[:-1])) == 1 and len(counts) > 2 and counts[-1] < counts[0] and not text.endswith("\n"):
        raise InputError(f"it is cut short: its last line has {counts[-1]} features and all others {counts[0]}")
    indices, numbers = np.concatenate(rows).T
    lowest = min(int(indices.min()), 1)
    width = int(indices.max()) + 1 - lowest
    if lowest < 0:
        raise InputError("its indices must count from 0 or 1")
    check_size(len(rows), width)
    values = np.zeros((width, len(rows)))
    values[indices.astype(int) - lowest, np.repeat(np.arange(len(rows)), counts)] = numbers
    table.features = _DRIFT_FEATURES if width == _DRIFT_SENSORS * _DRIFT_FEATURES else 1
    table.columns = [Column(f"S{n // table.features + lowest}", "", row, "sensor") for n, row in enumerate(values)]
    table.columns.append(Column("label", "", np.array(labels, object)))
    if table.features > 1 or np.isfinite(amounts).any():
        table.columns.append(Column("concentration", "ppm", np.array(amounts), "input"))
    table.lines["data"] = len(rows)
    return table
