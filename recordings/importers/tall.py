"""Tall tables, with a line for each sensor or heater step, into columns for each."""

import re
from collections import Counter

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.headings import is_time, role_of, split_heading
from enose.recordings.importers.table import MAX_COLUMNS, Column, Table, check_size

_KEY = re.compile(r"(?:sensor|channel)(?:[ _]?(?:id|index|name|no))?|variable", re.I)
_STEP = re.compile(r"(?:gas|profile)[ _]?index", re.I)  # as Bosch's BME68x examples print it


def widen(table: Table) -> None:
    key = next((c for form in (_KEY, _STEP) for c in table.columns if form.fullmatch(c.name)), None)
    if key is None or not (key.is_text or np.array_equal(key.values, key.values.round())):
        return
    is_step = bool(_STEP.fullmatch(key.name))
    values = key.values.tolist()
    order = {value: code for code, value in enumerate(sorted(set(values)) if is_step else dict.fromkeys(values))}
    codes = np.array([order[value] for value in values], int)
    counts = np.bincount(codes)
    if not 1 < len(order) <= min(len(codes) // 2, MAX_COLUMNS):
        return
    if np.mean(np.diff(codes) % len(order) == 1) > 0.8:  # the sensors take turns
        rows = np.cumsum(np.diff(codes, prepend=len(order)) <= 0) - 1
    elif is_step or (not key.is_text and key.name.casefold() in ("sensor", "channel")):  # a reading of that name
        return
    elif (np.diff(codes) >= 0).all() and len(set(counts)) == 1:  # one sensor after another
        rows = np.arange(len(codes)) % counts[0]
    else:
        raise InputError(
            f"column {key.name} names a sensor in each row, in no regular order; sort the rows by time and sensor"
        )
    firsts = np.unique(rows, return_index=True)[1]
    numeric = [c for c in table.columns if not (c is key or c.is_text)]
    curve, numeric = _curve(numeric), [c for c in numeric if not is_time(c.name)]
    if curve:
        readings, table.features = curve, len(curve)
    elif is_step:
        readings = [c for c in numeric if role_of(c.name, c.unit) == "sensor" and (np.diff(c.values) != 1).any()]
    else:
        readings = [c for c in numeric if not np.array_equal(c.values, c.values[firsts][rows])]
    check_size(len(readings) * len(order) * len(firsts))
    wide = np.full((len(order), len(readings), len(firsts)), np.nan)
    for index, column in enumerate(readings):
        wide[codes, index, rows] = column.values
    table.drop([key, *readings])
    for column in table.columns:
        column.values = column.values[firsts]
        if (curve or is_step) and role_of(column.name, column.unit) == "sensor":  # such as the sample's number
            column.role = "ambient"
    for value, block in zip(order, wide, strict=True):
        name, unit = split_heading(value if key.is_text else f"{'step' if is_step else 'S'}{value:g}")
        for column, series in zip(readings, block, strict=True):
            full = name if curve or len(readings) == 1 else f"{name}_{column.name}"
            table.columns.append(Column(full, column.unit or unit, series))
    table.notes.append(f"a channel for each value of column {key.name}")


def _curve(columns: list[Column]) -> list[Column]:
    """Many columns that differ only in their number, such as t1 to t7500: a line holds its sensor's whole curve."""
    stems = [column.name.rstrip("0123456789") for column in columns]
    stem, count = next(iter(Counter(stems).most_common(1)), ("", 0))
    return [column for column, own in zip(columns, stems, strict=True) if own == stem and count >= 20]
