"""Tall tables, with a line for each sensor's reading, into a column for each sensor."""

import re

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.headings import is_time, split_heading
from enose.recordings.importers.table import MAX_COLUMNS, Column, Table, check_size

_KEY = re.compile(r"(?:sensor|channel)(?:[ _]?(?:id|index|name|no))?|variable", re.I)


def widen(table: Table) -> None:
    key = next((column for column in table.columns if _KEY.fullmatch(column.name)), None)
    if key is None or not (key.is_text or np.array_equal(key.values, key.values.round())):
        return
    order = {value: code for code, value in enumerate(dict.fromkeys(key.values.tolist()))}
    codes = np.array([order[value] for value in key.values.tolist()], int)
    counts = np.bincount(codes)
    if not 1 < len(order) <= min(len(codes) // 2, MAX_COLUMNS):
        return
    if np.mean(np.diff(codes) % len(order) == 1) > 0.8:  # the sensors take turns
        rows = np.cumsum(np.diff(codes, prepend=len(order)) <= 0) - 1
    elif not key.is_text and key.name.casefold() in ("sensor", "channel"):  # readings of a column with that name
        return
    elif (np.diff(codes) >= 0).all() and len(set(counts)) == 1:  # one sensor after another
        rows = np.arange(len(codes)) % counts[0]
    else:
        raise InputError(
            f"column {key.name} names a sensor in each row, in no regular order; sort the rows by time and sensor"
        )
    firsts = np.unique(rows, return_index=True)[1]
    others = [column for column in table.columns if column is not key]
    readings = [
        c for c in others if not (c.is_text or is_time(c.name) or np.array_equal(c.values, c.values[firsts][rows]))
    ]
    check_size(len(readings) * len(order) * len(firsts))
    table.drop([key, *readings])
    for column in table.columns:
        column.values = column.values[firsts]
    for column in readings:
        wide = np.full((len(order), len(firsts)), np.nan)
        wide[codes, rows] = column.values
        for value, values in zip(order, wide, strict=True):
            name, unit = split_heading(value if key.is_text else f"S{value:g}")
            table.columns.append(
                Column(name if len(readings) == 1 else f"{name}_{column.name}", column.unit or unit, values)
            )
    table.notes.append(f"a channel for each value of column {key.name}")
