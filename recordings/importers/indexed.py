"""Feature files in the style of the UCI drift set: `label;ppm 1:value 2:value ...`, the amount optional."""

import io
import re

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.table import Column, Table

INDEXED_LINE = re.compile(r"^[ \t]*[^\s:#]+[ \t]+1:\S+[ \t]+2:", re.M)
_DRIFT_SENSORS, _DRIFT_FEATURES = 16, 8


def read_indexed(text: str) -> Table:
    start = found.start() if (found := INDEXED_LINE.search(text)) else 0
    lines = [line for line in text[start:].split("\n") if line.strip() and not line.lstrip().startswith(("#", "`"))]
    heads, tails = zip(*([*line.split(None, 1), ""][:2] for line in lines), strict=True)
    count = tails[0].count(":")
    try:
        pairs = np.loadtxt(io.StringIO("\n".join(tails).replace(":", " ")), ndmin=2)
        amounts = np.array([head.partition(";")[2] or "nan" for head in heads], float)
    except ValueError:
        pairs = np.empty((0, 0))
    if pairs.shape != (len(lines), 2 * count) or (pairs[:, ::2] != np.arange(1, count + 1)).any():
        whole = re.compile(r"[^\s;]+(?:;[\d.]+)?" + "".join(rf"\s+{n + 1}:[-+\d.eE]+" for n in range(count)) + r"\s*")
        bad = next((line for line in lines if not whole.fullmatch(line.strip())), lines[0])
        raise InputError(f"a line does not hold features 1 to {count} as index:number: {bad[:60]!r}")
    each = _DRIFT_FEATURES if count == _DRIFT_SENSORS * _DRIFT_FEATURES else 1
    columns = [Column(f"S{n // each + 1}", "", values, "sensor") for n, values in enumerate(pairs[:, 1::2].T)]
    columns.append(Column("label", "", np.array([head.partition(";")[0] for head in heads], object)))
    if each > 1 or np.isfinite(amounts).any():
        columns.append(Column("concentration", "ppm", amounts, "input"))
    return Table(columns, ["indexed features"], features=each)
