"""How a column behaves, which decides what it can be."""

from itertools import pairwise
from typing import Any

import numpy as np

from enose.recordings.importers.headings import PART, RESISTIVE
from enose.recordings.importers.table import Column, Table

_HEAD = 5000
"""So many rows show whether a column rises, counts or cycles."""
MOST_IN_TURN = 16


def changes(values: np.ndarray) -> np.ndarray:
    """The rows where a value differs from the last one known."""
    if values.dtype == object or np.isfinite(values).all():
        return np.flatnonzero(values[1:] != values[:-1]) + 1
    known = np.flatnonzero(np.isfinite(values))
    return known[1:][values[known[1:]] != values[known[:-1]]]


def thinned(values: np.ndarray) -> np.ndarray:
    """Enough rows, from all through a long log, to judge it by without a copy of the whole."""
    return values[:: len(values) // 100_000 + 1]


def is_constant(values: np.ndarray) -> bool:
    """Gaps aside. A column with no values is constant too."""
    return not (abs(values[0] - values[-1]) > 0 or np.fmax.reduce(values) > np.fmin.reduce(values))


def rising_share(values: np.ndarray) -> float:
    """The share of its moves that go up."""
    steps = np.diff(values[:_HEAD])
    ups, downs = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return ups / (ups + downs) if ups > 1 else 0.0


def counts_up(values: np.ndarray) -> bool:
    """0, 1, 2 and so on, perhaps starting again."""
    if len(values) < 3 or values[0] % 1 or 1 not in (values[1] - values[0], values[2] - values[1]):
        return False
    return bool(np.mean(np.diff(values[:200]) == 1) > 0.7)


def is_setting(values: np.ndarray) -> bool:
    """It is 0 or 1, or it moves between a few values by large jumps alone, as no reading does."""
    if not _are_far_apart(values[:200]):  # spares most columns the rest
        return False
    levels = values[np.append(0, changes(values))]
    if len(levels) < 2 or not _are_far_apart(thinned(levels)):
        return False
    distinct = set(levels.tolist())
    return distinct == {0, 1} or takes_turns(levels) or 2 < len(levels) == len(distinct) <= len(values) / 5


def _are_far_apart(values: np.ndarray) -> bool:
    distinct = sorted(set(values.tolist()))
    least = 0.1 * max(-distinct[0], distinct[-1])
    return len(distinct) <= 10 and all(high - low >= least for low, high in pairwise(distinct))


def wanders(values: np.ndarray) -> bool:
    """Up and down from row to row, as a reading goes and as the number of a run or a subject in a log does not."""
    rows = changes(values[:_HEAD])
    is_restless = len(rows) > 2 and np.mean(np.diff(rows) < 3) > 0.1 and (np.diff(values[rows]) < 0).any()
    return bool(is_restless) and not takes_turns(values)


def is_steady(values: np.ndarray) -> bool:
    """Rising by about the same step throughout."""
    steps = np.diff(values[:_HEAD])
    if len(steps) < 3 or np.count_nonzero(steps > 0) < 0.85 * len(steps):
        return False
    early, late = (np.sort(half)[len(half) // 2] for half in np.array_split(steps[:: len(steps) // 200 + 1], 2))
    return bool(abs(early - late) < 0.25 * early and np.mean(np.abs(steps - early) < 0.6 * early) > 0.8)


def codes_of(values: np.ndarray) -> tuple[np.ndarray, list[Any]]:
    """Each row's place among the distinct values, or -1 for a gap, and those values in the order they first appear."""
    import pandas as pd

    codes, distinct = pd.factorize(values)
    return codes, distinct.tolist()


def takes_turns(values: np.ndarray) -> bool:
    """A few values that come round in one order, row after row."""
    codes, distinct = codes_of(values[:_HEAD])
    codes, count = codes[codes >= 0], len(distinct)
    return 1 < count <= len(codes) / 2 and np.mean(np.diff(codes) % count == 1) > 0.8


def comes_round(values: np.ndarray) -> bool:
    """Readings are far nearer to those some rows before than to their neighbours, as when sensors take turns."""
    values = values[:_HEAD][np.isfinite(values[:_HEAD])]
    lags = range(1, min(len(values) // 5, MOST_IN_TURN) + 1)
    moves = [np.abs(values[lag:] - values[:-lag]).mean() for lag in lags]
    return len(values) >= 20 and bool(3 * min(moves) < moves[0])


def decides(codes: np.ndarray, values: np.ndarray) -> bool:
    """Rows with the same code always hold the same value."""
    example = np.empty(codes.max() + 2, values.dtype)
    example[codes[::-1]] = values[::-1]
    return bool(((example[codes] == values) | (values != values)).all())


def names_a_sensor(column: Column, table: Table) -> bool:
    """By a part number, the unit of a reading, or a name that differs from another column's only in its number."""
    if column.role or PART.search(column.name) or column.unit in (*RESISTIVE, "Hz", "V", "mV", "nA", "ppm", "ppb"):
        return True
    stem = column.name.rstrip("0123456789")
    has_twin = table.named and sum(other.name.rstrip("0123456789") == stem for other in table.columns) > 1
    return has_twin or is_crystal_frequency(column)


def is_crystal_frequency(column: Column) -> bool:
    """A frequency in the millions. One that only holds or jumps is a setting, if its name says of what: `cpu_freq`."""
    name = column.name.lower()
    if "freq" not in name or column.is_text:
        return False
    values = thinned(column.values)
    millions = values[values > 1e6]
    is_high = bool(len(millions) > np.count_nonzero(values <= 1e6))
    return is_high and (name.startswith("freq") or not _are_far_apart(millions))
