"""Feature files in the style of the UCI drift set: `label;ppm 1:value 2:value ...`, the amount optional."""

import re

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.table import Column, Table

INDEXED_LINE = re.compile(r"[ \t]1:[-+\d.eE]+[ \t]+2:[-+\d.eE]+(?:[ \t]+3:|[ \t]*$)", re.M)
_DRIFT_SENSORS, _DRIFT_FEATURES = 16, 8


def read_indexed(text: str) -> Table:
    lines = [line.replace('"', "").replace("\t", " ").strip(" ;,") for line in text.split("\n")]
    first = next(index for index, line in enumerate(lines) if " 1:" in line)
    lines = [line for line in lines[first:] if line and (" 1:" in line or line[0] not in "#`")]
    heads, _, tails = zip(*(line.partition(" 1:") for line in lines), strict=True)
    parts = [[*re.split(r"[;, ]+", head.strip()), "nan"] for head in heads]
    count = tails[0].count(":") + 1
    try:
        pairs = np.loadtxt((f"1 {tail}".replace(":", " ") for tail in tails), ndmin=2, comments=None)
        amounts = np.array([part[1] for part in parts], float)
    except ValueError:
        pairs = np.empty((0, 0))
    is_whole = pairs.shape == (len(lines), 2 * count) and max(map(len, parts)) <= 3
    if not is_whole or (pairs[:, ::2] != np.arange(1, count + 1)).any():
        whole = re.compile(r"[^\s;]+(?:;[\d.]+)?" + "".join(rf" +{n + 1}:[-+\d.eE]+" for n in range(count)))
        bad = next((line for line in lines if not whole.fullmatch(line)), lines[0])
        raise InputError(f"a line is not a label and features 1 to {count} as index:number: {bad[:60]!r}")
    if odd := next((part[0] for part in parts if not re.fullmatch(r"[-+\w.]+", part[0])), None):
        raise InputError(f"{odd[:40]!r} at the start of a line is not a label")
    labels = [
        f"{float(part[0]):.15g}" if re.fullmatch(r"\d+(\.\d*)?([eE][-+]?\d+)?", part[0]) else part[0] for part in parts
    ]
    each = _DRIFT_FEATURES if count == _DRIFT_SENSORS * _DRIFT_FEATURES else 1
    columns = [Column(f"S{n // each + 1}", "", values, "sensor") for n, values in enumerate(pairs[:, 1::2].T)]
    columns.append(Column("label", "", np.array(labels, object)))
    if each > 1 or np.isfinite(amounts).any():
        columns.append(Column("concentration", "ppm", amounts, "input"))
    return Table(columns, ["indexed features"], features=each)
