"""The sensors of one array are read together, and each has a column to itself. Other tables are refused."""

from itertools import combinations

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError, some
from enose.recordings.importers.behaviour import changes, comes_round, rising_share, takes_turns
from enose.recordings.importers.headings import role_of
from enose.recordings.importers.table import Column, Table

BY_HEADING = "heading"
_MOST_A_SENSOR = 4
"""One sensor's line may hold a few readings, such as counts, volts and ohms."""


def check_together(sensors: list[Column]) -> None:
    """Names that follow each other, each for a stretch of rows, are no sensors of one array."""
    if apart := [column.name for column in _apart(sensors)]:
        raise InputError(
            f"{some(apart, 3)} are never read at the same time; give {option('label', BY_HEADING)} if they name "
            f"samples, list all sensors in {option('sensors')} if they are sensors, or {option('skip')} some"
        )


def check_one_each(sensors: list[Column], table: Table, time: np.ndarray) -> None:
    """Where lines do not say whose they are, several sensors may share a column."""
    is_bare = len(table.columns) == 1 and not table.named
    is_doubtful = table.has_rounds or (is_bare and _comes_in_bursts(time))
    readings = [c.values for c in sensors if rising_share(c.values) < 1] if len(sensors) <= _MOST_A_SENSOR else []
    if is_doubtful or (readings and all(map(comes_round, readings))):
        names = ",".join(column.name for column in sensors)
        raise InputError(
            "its lines seem to come from several sensors in turn; write each round on one line, "
            f"or give {option('sensors', names)} if they do not"
        )


def _comes_in_bursts(time: np.ndarray) -> bool:
    """A fine clock shows a few lines at once and then a pause, again and again."""
    steps = np.diff(time[:1000])
    return comes_round(steps) and np.nanmax(steps) > 0.2 and bool((time[:1000] % 1).any())


def label_by_heading(table: Table) -> None:
    """Merge the columns that follow each other. `tea R` and `rum R` give the channel R, and the labels tea and rum."""
    readings = [column for column in table.numbers if role_of(column.name, "") == "sensor"]
    if not (apart := readings if len(readings) == 1 else _apart(readings)):
        return
    endings = [column.name.rpartition(" ")[2] for column in apart]
    has_endings = all(" " in c.name for c in apart) and all(endings.count(ending) > 1 for ending in endings)
    labels = np.full(len(apart[0].values), "", object)
    merged: dict[str, Column] = {}
    for column in apart:
        label, _, name = column.name.rpartition(" ") if has_endings else (column.name, "", "value")
        rows = np.isfinite(column.values)
        channel = merged.setdefault(name, Column(name, column.unit, np.full(len(labels), np.nan)))
        if column.unit != channel.unit or (set(labels[rows]) - {"", label}):
            raise InputError(f"{option('label', BY_HEADING)}: {column.name} differs in unit or overlaps with another")
        labels[rows], channel.values[rows] = label, column.values[rows]
    table.take(apart, "a label and its readings")
    table.columns[:0] = merged.values()
    # A line whose reading failed stays in its run.
    last_known = np.maximum.accumulate(np.where(labels == "", 0, np.arange(len(labels))))
    table.columns.append(Column(BY_HEADING, "", labels[last_known]))


def _apart(columns: list[Column]) -> list[Column]:
    """Those that share no row with some other: they come in blocks, or a word such as `high R` renames one."""
    known = {column: np.isfinite(column.values) for column in columns if np.isnan(column.values.min())}
    partial = [column for column, rows in known.items() if rows.sum() >= 5]
    found = set()
    for one, other in combinations(partial[:200], 2):
        if not (known[one] & known[other]).any():
            whose = known[one][known[one] | known[other]]
            is_renamed = one.name.split()[-1:] == other.name.split()[-1:] and not takes_turns(whose)
            if is_renamed or 5 * (len(changes(whose)) + 1) <= len(whose):
                found |= {one, other}
    return [column for column in columns if column in found]
