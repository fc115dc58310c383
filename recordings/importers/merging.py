"""Bringing runs from different files onto one set of channels and one rate."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from enose.physics.divider import sensor_resistance
from enose.physics.spelling import option
from enose.recordings import Channel, InputError, conversion, is_convertible, some, unknown_name
from enose.recordings.dataset import Role
from enose.recordings.importers.behaviour import is_constant, is_crystal_frequency, names_a_sensor
from enose.recordings.importers.grid import grid_rows, round_rate
from enose.recordings.importers.headings import BOOKKEEPING, role_of
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import Column, Piece, Table, check_size
from enose.recordings.importers.together import BY_HEADING


def take_constants(pieces: list[Piece], options: Options, fates: dict[str, str]) -> None:
    """An empty column is nothing, and one that is constant within every run is a property of the run.

    A sensor that reads one and the same value throughout stays a channel, to be flagged as dead.
    Where a row is a run, a column is judged by each file instead.
    """
    channels = _by_name(pieces)
    levels = [_levels(columns, pieces) for columns in channels]
    firsts = [next(iter(columns.values())) for columns in channels]
    given = {name.casefold() for name in (*options.sensors, *options.inputs, *options.ambient)}
    constant = {c: found for c, found in zip(firsts, levels, strict=True) if found and c.name.casefold() not in given}
    is_any_alive = any(column.role == "sensor" and column not in constant for column in firsts)
    for column, level_of in constant.items():
        distinct = {level for level in level_of.values() if level == level}
        is_dead = len(distinct) == 1 and names_a_sensor(replace(column, role=None), Table(firsts))
        is_unknown = column.role == "sensor" or role_of(column.name, column.unit) == "sensor"
        describes_run = (is_unknown and not is_dead) or BOOKKEEPING.search(column.name)
        if distinct and not (describes_run and is_any_alive):
            continue
        fates[column.name] = "a property of the run: it is constant within each" if distinct else "left out: empty"
        for table, own in channels[firsts.index(column)].items():
            table.take([own], fates[column.name])
        for piece, level in level_of.items() if distinct else ():
            piece.meta.setdefault("date_column" if column.name.casefold() == "date" else column.name, level)


def _levels(columns: dict[Table, Column], pieces: list[Piece]) -> dict[Piece, float]:
    """A channel's one value in each run, or nothing if it varies in any."""
    levels = {}
    for piece in (piece for piece in pieces if piece.table in columns):
        values = columns[piece.table].values
        values = values.ravel() if piece.time is None else values[piece.rows]
        if not is_constant(values) or (piece.time is None and len(values) <= 2):
            return {}
        levels[piece] = float(str(np.fmax.reduce(values)))
    return levels


def agree_on_channels(pieces: list[Piece], options: Options, notes: list[str]) -> None:
    """A sensor may only rise, or barely move, in one file. Most of the files in which it varies decide its role."""
    for columns in map(dict.values, _by_name(pieces)):
        if {column.role for column in columns} == {"sensor", "ambient"}:
            votes = Counter(column.role for column in columns if not is_constant(column.values))
            role: Role = "ambient" if votes["ambient"] > votes["sensor"] else "sensor"
            for column in columns:
                column.role = role
            notes.append(f"column {column.name} has the role {role} in every file, since it behaves so in most")
        bare = [column for column in columns if not column.unit]
        own_unit = "Hz" if any(map(is_crystal_frequency, bare)) else ""
        for column in bare:
            column.unit = (options.sensor_unit if column.role == "sensor" else "") or own_unit


def _by_name(pieces: list[Piece]) -> list[dict[Table, Column]]:
    """For each name, letter case aside, the column of each table that has it."""
    found: dict[str, dict[Table, Column]] = defaultdict(dict)
    for table in dict.fromkeys(piece.table for piece in pieces):
        for column in table.columns:
            found[column.name.casefold()][table] = column
    return list(found.values())


def choose_array(pieces: list[Piece], options: Options, notes: list[str]) -> list[Piece]:
    """Number the distinct sets of sensors, commonest first, and keep the one that `array` asks for."""
    tables = dict.fromkeys(piece.table for piece in pieces)
    sets = {table: frozenset(c.name.casefold() for c in table.columns if c.role == "sensor") for table in tables}
    by_set: dict[frozenset[str], list[Piece]] = defaultdict(list)
    for piece in pieces:
        by_set[sets[piece.table]].append(piece)
    arrays = dict(enumerate(sorted(by_set.items(), key=lambda item: -len(item[1])), 1))
    listing = some(
        f"{number}: {len(runs)} runs of ({some(sorted(names))}), as in {runs[0].meta['file']}"
        for number, (names, runs) in arrays.items()
    )
    if options.array:
        if options.array not in arrays:
            raise InputError(f"{option('array')} {options.array}: the sets of sensors are {listing}")
        return arrays[options.array][1]
    if len(arrays) > 1:
        if any(all(name.startswith("ch") and name[2:].isdigit() for name in names) for names in by_set):
            raise InputError(
                f"the files differ in columns and have no headings ({listing}); pick a set with {option('array')} N"
            )
        if all(len(names) == 1 for names in by_set):
            raise InputError(
                f"no two sensors are read together ({listing}); "
                f"give {option('label', BY_HEADING)} if these names are samples, or pick one with {option('array')} N"
            )
        notes.append(
            f"different sets of sensors, NaN where a run lacks one; {option('array')} N keeps one set ({listing})"
        )
        for number, (_, runs) in arrays.items():
            for piece in runs:
                piece.meta["array"] = number
    return pieces


def share_rate(pieces: list[Piece], options: Options, notes: list[str]) -> float:
    """Choose the rate, and narrow each piece's rows to those on its grid."""
    times = {piece: piece.time for piece in pieces if piece.time is not None}
    timed = sorted((piece for piece in pieces if np.isfinite(piece.step)), key=lambda piece: piece.step)
    longest = max(map(len, times.values()))
    if not (timed or options.hertz):
        raise InputError(
            "no run has two samples to tell the rate; "
            f"give {option('rate')}, or {option('features', 1)} if each row is a run"
        )
    rate = options.hertz or round_rate(1 / timed[len(timed) // 2].step, longest)
    if sizable := [piece for piece in timed if len(times[piece]) >= min(10, longest)]:
        fast, slow = (f"{piece.meta['file']} at {1 / piece.step:.4g} Hz" for piece in (sizable[0], sizable[-1]))
        if not options.hertz and sizable[-1].step > 1.25 * sizable[0].step:
            raise InputError(
                f"the rates differ: {fast} but {slow}; import them apart, or give the lower {option('rate')}"
            )
        if sizable[-1].step * rate > 1.3:
            raise InputError(
                f"{slow} is below {option('rate')}; "
                f"lower it, or give {option('time_unit')} or {option('time', 'none')} if that is wrong"
            )
    check_size(sum(len(piece.table.columns) * (time[-1] - time[0]) * rate for piece, time in times.items()))
    gaps = unused = 0
    for piece, time in times.items():
        try:
            picks = grid_rows(time, rate, piece.step)
        except InputError as error:
            raise InputError(f"{piece.meta['file']}: {error}") from None
        if picks is not None and isinstance(piece.rows, slice):
            piece.gaps = np.flatnonzero(picks < 0)
            piece.rows = np.maximum(picks, 0) + piece.rows.start
            gaps += len(piece.gaps)
            unused += len(time) - int(np.count_nonzero(np.diff(picks[picks >= 0]))) - 1
    if gaps:
        notes.append(f"{gaps} points of the {rate:.6g} Hz grid fall in gaps and are NaN")
    if unused:
        notes.append(f"each point of the {rate:.6g} Hz grid takes the nearest sample, which leaves {unused} unused")
    return rate


def gather(pieces: list[Piece]) -> tuple[list[Channel], list[np.ndarray]]:
    """Each piece's (channel, time) signal, with channels matched by name and converted to the first unit seen.

    The signals are filled a channel at a time and each column is then let go, so the readings are in memory once.
    """
    found = _by_name(pieces)
    lengths = [len(piece.table.columns[0].values[piece.rows]) for piece in pieces]
    check_size(len(found) * sum(lengths))
    dtype = np.result_type(*{column.values.dtype for columns in found for column in columns.values()})
    signals = np.split(np.empty((len(found), sum(lengths)), dtype), np.cumsum(lengths)[:-1], axis=1)
    channels = []
    for row, columns in enumerate(found):
        first = next(iter(columns.values()))
        channels.append(Channel(first.name, first.unit, first.role or "sensor"))
        for piece, signal in zip(pieces, signals, strict=True):
            own = columns.get(piece.table)
            signal[row] = _converted(own, piece, first.unit) if own else np.nan
        for column in columns.values():
            column.values = np.empty(0)
    for piece, signal in zip(pieces, signals, strict=True):
        if piece.gaps is not None:
            signal[:, piece.gaps] = np.nan
    return channels, signals


def _converted(column: Column, piece: Piece, unit: str) -> np.ndarray:
    if column.unit == unit:
        return column.values[piece.rows]
    if not (unit and column.unit and is_convertible(column.unit, unit)):
        problem = f"{column.name} is in {column.unit or 'no unit'} here and in {unit or 'no unit'} in other files"
        raise InputError(f"{piece.meta['file']}: {problem}; set the units with {option('unit')} or {option('columns')}")
    scale, offset = conversion(column.unit, unit)
    return column.values[piece.rows] * scale + offset


def apply_divider(signals: list[np.ndarray], channels: list[Channel], options: Options, notes: list[str]) -> None:
    """Readings across a load resistor become the sensor's resistance, in place."""
    rows = {channel.name.casefold(): row for row, channel in enumerate(channels)}
    full_scale, unit = options.supply
    readable = ("", "count") if unit == "count" else ("", "V", "mV")
    sensors = [row for row, channel in enumerate(channels) if channel.role == "sensor"]
    loads = {row: options.loads[""] for row in sensors if "" in options.loads and channels[row].unit in readable}
    for name in options.loads.keys() - {""}:
        if name.casefold() not in rows:
            raise InputError(
                f"{option('load')}: {unknown_name('channel', name, [channel.name for channel in channels])}"
            )
        loads[rows[name.casefold()]] = options.loads[name]
    if not loads or any(channels[row].unit not in readable for row in loads):
        units = dict.fromkeys(channels[row].unit or "no unit" for row in sensors)
        raise InputError(f"{option('full_scale')} is in {unit}, but the sensors are in {some(units)}")
    lost = 0
    for row, load in loads.items():
        top = full_scale * (1e3 if channels[row].unit == "mV" else 1)
        for values in (signal[row] for signal in signals):
            if np.count_nonzero(values > top) > len(values) // 100:
                raise InputError(f"{channels[row].name} reaches {np.nanmax(values):g}, above {option('full_scale')}")
            lost += int(np.count_nonzero((values <= 0) | (values > top)))
            values[:] = sensor_resistance(values / top, load)
        channels[row] = replace(channels[row], unit="kohm")
    notes.append(f"converted to resistance: {some(channels[row].name for row in sorted(loads))}")
    if lost:
        notes.append(f"{lost} readings at zero or above full scale give no resistance and became gaps")
