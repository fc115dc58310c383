"""Tall tables, with a line for each sensor or heater step, into a column for each."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError, some
from enose.recordings.importers import behaviour
from enose.recordings.importers.cells import typed_unit
from enose.recordings.importers.headings import (
    COUNTER,
    KEY,
    LABEL,
    PART,
    RUN,
    STEP,
    SUBSTANCE,
    role_of,
    split_heading,
)
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import MAX_COLUMNS, Column, Table, check_size
from enose.recordings.importers.units import give_unit

_MOST_STEPS = 64
_SOURCE = re.compile(r"(?i)id|ch|pin|(?:device|node|board)[ _]?(?:id|name|no)?")
_VALUE = re.compile(r"(?i)_?(?:value|reading|state|ch\d+)")


def spread_sensors(table: Table, time: np.ndarray | None, is_timed: bool, options: Options) -> np.ndarray | None:
    """Where a column names the sensor of each line, make a row of each round. Returns the new rows' times."""
    for key, must_cycle in _keys(table, is_timed, options.label):
        codes, names = behaviour.codes_of(key.values)
        fits = behaviour.takes_turns(key.values) if must_cycle else 1 < len(names) <= min(len(codes) / 2, MAX_COLUMNS)
        if fits and codes.min() >= 0 and (rows := _rounds(table, codes, time)) is not None:
            break
    else:
        return time
    is_in_blocks = len(behaviour.changes(codes)) < len(codes) / 4
    is_named_so = KEY.fullmatch(key.name) or PART.search(str(names[0]))
    if is_in_blocks and not is_named_so and (time is None or not table.named):
        raise InputError(
            f"column {key.name} ({some(map(str, names), 3)}) could hold labels or the names of sensors; "
            f"give {option('label', key.name)}, or call it sensor in {option('columns')}"
        )
    firsts = np.unique(rows, return_index=True)[1]
    others = [column for column in table.columns if column is not key]
    stems = Counter(column.name.rstrip("0123456789") for column in table.numbers)
    curve = [column for column in table.numbers if stems[column.name.rstrip("0123456789")] >= 20]
    own = [c for c in others if behaviour.decides(codes, c.values) and not behaviour.decides(rows, c.values)]
    stating = [c for c in table.matching(["unit", "unit_of_measurement"]) if c.is_text and c not in own]
    own += [
        c
        for c in stating
        if not behaviour.decides(rows, c.values) or all(u[1:] and typed_unit(u) for u in set(c.values))
    ]
    units = next((column for column in own if column.is_text and any(map(typed_unit, set(column.values)))), None)
    readings = curve or [c for c in others if not (c.is_text or behaviour.decides(rows, c.values) or c in own)]
    readings = readings or [column for column in table.numbers if column is not key]
    check_size(len(readings) * len(names) * len(firsts))
    table.take([key], "names the sensor of each line")
    table.take(readings, "a channel for each sensor")
    table.take(own, "describes the sensor of each line")
    for column in table.columns:
        column.values = column.values[firsts]
        if curve and role_of(column.name, column.unit) == "sensor":  # such as the sample's number
            column.role = "ambient"
    for code, value in enumerate(names):
        lines = np.flatnonzero(codes == code)
        name, unit = split_heading(str(value) if key.is_text else f"S{value:.15g}")
        for column in readings:
            full_name = name if curve or len(readings) == 1 else f"{name}_{column.name}"
            channel = Column(full_name, column.unit or unit, column.values[lines])
            if units:
                give_unit(channel, units.values[lines], options, table.notes)
            channel.values, values = np.full(len(firsts), np.nan), channel.values
            channel.values[rows[lines]] = values
            table.columns.append(channel)
    table.features, table.named = len(curve) or None, True
    return None if time is None else time[firsts]


def _keys(table: Table, is_timed: bool, label: str | None) -> Iterator[tuple[Column, bool]]:
    """Columns that may name sensors, and whether only their taking turns would show it."""
    is_lone_value = len(table.numbers) == 1 and _VALUE.fullmatch(table.numbers[0].name)
    labels = [column for column in table.columns if LABEL.fullmatch(column.name) or SUBSTANCE.fullmatch(column.name)]
    labels += table.matching([label] if label else [])
    for column in table.columns:
        is_name = column.is_text and column not in labels
        # Devices that take turns are one array, unless each has a label of its own.
        is_device = _SOURCE.fullmatch(column.name) and not any(behaviour.takes_turns(c.values) for c in labels)
        if KEY.fullmatch(column.name):
            yield column, not column.is_text and column.name.casefold() in ("sensor", "channel")
        elif is_name and (is_lone_value or PART.search(str(column.values[0]))):
            yield column, not is_lone_value
        elif is_timed and (is_device or (is_name and not table.named)):  # ADC,1 and DHT,2
            yield column, True


def _rounds(table: Table, codes: np.ndarray, time: np.ndarray | None) -> np.ndarray | None:
    """The new row of each line: a row ends when a sensor comes round again. None if the key names no sensors."""
    counts = np.bincount(codes)
    order = np.arange(len(codes))
    numberings = (behaviour.codes_of(c.values)[0] for c in table.columns if RUN.fullmatch(c.name))
    runs = next((runs for runs in numberings if 2 * len(behaviour.changes(runs)) < len(runs) / len(counts)), 0 * codes)
    if len(behaviour.changes(codes)) < len(codes) / 4:  # one sensor after another
        by_sensor = np.argsort(codes, kind="stable")
        is_even = len(set(counts)) == 1
        if is_even and (time is None or not np.ptp(time[by_sensor].reshape(len(counts), -1), axis=0).any()):
            return np.argsort(by_sensor) % counts[0]
        order = order if time is None else np.lexsort((time, runs))
        if len(behaviour.changes(codes[order])) < len(codes) / 4:  # at different times: boards, not one board's sensors
            return None
    rows, last_row, row = np.empty(len(codes), int), [-1] * len(counts), 0
    opens_run = np.diff(runs[order], prepend=runs[order[0]]) != 0
    for line, code, is_first in zip(order.tolist(), codes[order].tolist(), opens_run.tolist(), strict=True):
        row += is_first or last_row[code] == row
        rows[line] = last_row[code] = row
    return rows


def spread_steps(table: Table, time: np.ndarray | None) -> np.ndarray | None:
    """A column that cycles beside a sensor is its heater step. Make a row of each scan, and return the scans' times."""
    sensors = [c for c in table.numbers if (c.role or role_of(c.name, c.unit)) == "sensor" and not STEP.search(c.name)]
    steps = {c: behaviour.codes_of(c.values) for c in table.numbers if _is_heater_step(c, table, sensors, time)}
    steps = {column: (codes, values) for column, (codes, values) in steps.items() if len(values) <= _MOST_STEPS}
    sensors = [column for column in sensors if column not in steps and not behaviour.counts_up(column.values)]
    if not steps or not sensors:
        return time
    codes, values = next(iter(steps.values()))
    last_known = np.maximum.accumulate(np.where(codes < 0, 0, np.arange(len(codes))))
    scans = np.cumsum(np.diff(codes[last_known], prepend=0) % len(values)) // len(values)
    firsts = np.unique(scans, return_index=True)[1]
    place = {column: index for index, column in enumerate(table.columns)}
    side = 1 if place[next(iter(steps))] > place[sensors[0]] else -1  # steps stand after their sensors, or before
    spread = []
    for sensor in sensors:
        codes, values = steps[min(steps, key=lambda step: side * (place[step] - place[sensor]) % len(place))]
        for code in np.argsort(values):
            series = np.full(scans[-1] + 1, np.nan)
            series[scans[codes == code]] = sensor.values[codes == code]
            name = f"step{values[code]:g}" if len(sensors) == 1 else f"{sensor.name}_step{values[code]:g}"
            spread.append(Column(name, sensor.unit, series, "sensor"))
    table.take(steps, "a heater step")
    table.take(sensors, "a channel for each heater step")
    for column in table.columns:
        column.values = column.values[firsts]
        column.role = "ambient" if COUNTER.fullmatch(column.name) else column.role
    table.columns += spread
    return None if time is None else time[firsts]


def _is_heater_step(column: Column, table: Table, sensors: list[Column], time: np.ndarray | None) -> bool:
    """It cycles row by row. With no telling name, a sensor must follow it."""
    if STEP.search(column.name):
        return behaviour.takes_turns(column.values)
    first, *following = column.values[: _MOST_STEPS + 1].tolist()
    if time is None or first not in following[1:] or first == following[0] or COUNTER.fullmatch(column.name):
        return False
    count = following.index(first) + 1
    if not behaviour.takes_turns(column.values) or behaviour.names_a_sensor(column, table) or (np.diff(time) < 0).any():
        return False
    for readings in (sensor.values[:1000] for sensor in sensors):
        moves = np.abs(readings[count:] - readings[:-count])
        if moves.any() and 5 * np.median(moves) < np.median(np.abs(np.diff(readings))):
            return True
    return False
