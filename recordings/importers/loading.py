"""Each file into pieces, with an account of what was understood."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError, some, unknown_name
from enose.recordings.importers import columns, together
from enose.recordings.importers.clock import RESTARTS, take_time
from enose.recordings.importers.cutting import cut
from enose.recordings.importers.dates import date_in, is_instant
from enose.recordings.importers.features import feature_rows, is_feature_table, take_one_hot
from enose.recordings.importers.options import Options
from enose.recordings.importers.readers import read_file
from enose.recordings.importers.table import NoTable, Piece, Table, check_size
from enose.recordings.importers.tall import spread_sensors, spread_steps
from enose.recordings.importers.units import take_units

_OVERLOAD = 9.8e37
"""Bench multimeters write 9.9e37 for a reading beyond their range."""


@dataclass
class Account:
    """What became of every file, line and column."""

    notes: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    lines: Counter[str] = field(default_factory=Counter)
    columns: dict[str, str] = field(default_factory=dict)


def load_files(paths: list[Path], options: Options, wanted: list[str], account: Account) -> dict[Path, list[Piece]]:
    """The pieces of each file. `wanted` names the columns that options use as properties of runs."""
    by_file: dict[Path, list[Piece]] = {}
    noted: dict[str, dict[Path, str]] = defaultdict(dict)
    known: set[str] = set()
    size = 0
    for path in paths:
        try:
            tables = read_file(path, options)
            by_file[path] = [p for table in tables for p in _pieces(table, path, options, wanted, len(paths) == 1)]
        except NoTable as error:
            account.skipped[str(path)] = str(error)
            continue
        except (InputError, OSError) as error:
            hint = f" ({option('exclude')} leaves a file out)" if by_file else ""
            raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}{hint}") from error.__cause__
        for table in tables:
            check_size(size := size + sum(column.values.size for column in table.columns))
            known.update(table.fates, (column.name for column in table.columns))
            account.lines += table.lines
            account.columns |= table.fates
            for note in table.notes:
                noted[re.sub(r"\b\d+ |, such as .*", "", note)].setdefault(path, note)
    if not by_file:
        reasons = some((f"{path}: {reason}" for path, reason in account.skipped.items()), 3) or "no files are left"
        raise InputError(reasons if len(account.skipped) == 1 else f"nothing to import ({reasons})")
    for name in options.skip:
        if name.casefold() not in map(str.casefold, known):
            raise InputError(f"{option('skip')}: {unknown_name('column', name, sorted(known))}")
    account.columns.pop(RESTARTS, None)
    account.notes += [_once(files, len(by_file)) for files in noted.values()]
    return by_file


def _once(files: dict[Path, str], total: int) -> str:
    """One line for a note that several files share."""
    path, note = next(iter(files.items()))
    if len(files) == total and len(set(files.values())) == 1:
        return note
    return f"{path.name}: {note}" + (f" (likewise in {len(files) - 1} more)" if len(files) > 1 else "")


def _pieces(table: Table, path: Path, options: Options, wanted: list[str], is_only_file: bool) -> list[Piece]:
    table.take(table.matching(options.skip), "skipped")
    if not table.numbers or not len(table.numbers[0].values):
        raise NoTable("it holds no column of readings")
    time = None if table.features else take_time(table, options)
    is_timed = time is not None or bool(table.rate or options.hertz)
    if not (options.features or table.features):
        time = spread_sensors(table, time, is_timed, options)
        time = time if table.features else spread_steps(table, time)
    take_units(table, options)
    if options.label == together.BY_HEADING and not (table.matching([options.label]) or options.label in table.meta):
        together.label_by_heading(table)
    columns.set_roles(table, options)
    each = options.features or table.features
    labels = columns.take_labels(table, options, is_only_file)
    counts = columns.take_counters(table)
    if labels is None and not is_timed:
        labels = take_one_hot(table)
    is_log = not (each or is_feature_table(labels, is_timed))
    properties = columns.take_properties(table, labels, [*wanted, RESTARTS], is_log)
    _blank_markers(table)
    columns.choose_roles(table, options)
    sensors = [column for column in table.columns if column.role == "sensor"]
    if not sensors:
        names = some([*(column.name for column in table.columns), *properties])
        raise NoTable(f"none of {names} looks like a sensor; name those that hold numbers with {option('sensors')}")
    named = date_in(path.stem)
    date = named if table.date is None or (is_instant(named) and not is_instant(table.date)) else table.date
    if date is not None and "1700" < str(date) < "2200":
        table.meta["date"] = date
    if not table.named:
        table.notes.append(f"no headings: columns are named by position ({option('columns')} names them)")
    if not is_log:
        properties.pop(RESTARTS, None)
        pieces = feature_rows(table, time, properties, each)
    else:
        for column, name in zip(table.columns, columns.numbered([c.name for c in table.columns]), strict=True):
            column.name = name
        time = _counted_time(table, counts, options) if time is None else time
        if labels is None and not options.sensors:
            together.check_together(sensors)
        if table.is_printed and not options.sensors:
            together.check_one_each(sensors, table, time)
        pieces = cut(table, time, properties, options)
    if not pieces:
        raise NoTable(
            f"it holds no whole run of readings; check the options that split it, such as {option('split_every')}"
        )
    return pieces


def _counted_time(table: Table, counts: np.ndarray | None, options: Options) -> np.ndarray:
    """Time from the rate. A counter shows where rows were lost, and where a new run begins."""
    width, length = len(table.columns), len(table.columns[0].values)
    if options.transpose is None and not table.rate and width >= max(16, 2 * length):
        raise InputError(
            f"it has {width} columns but only {length} rows; give {option('transpose', True)} if a row is a channel, "
            f"{option('features')} N if it is a whole run of N values a channel, or {option('transpose', False)}"
        )
    table.rate = table.rate or options.hertz
    if not table.rate:
        raise InputError(
            f"it has no time column; give the sampling rate, such as {option('rate', '10 Hz')} "
            f"(or {option('time')} COLUMN, or {option('features', 1)} if each row is a whole measurement)"
        )
    return (np.arange(length) if counts is None or options.time else counts) / table.rate


def _blank_markers(table: Table) -> None:
    """Loggers write such numbers for a failed reading. They are taken so only where no other value comes near."""
    for column in table.columns:
        values = column.values
        lowest = float(np.fmin.reduce(values))
        if max(-lowest, np.fmax.reduce(values)) > _OVERLOAD:
            column.values = values = np.where(np.abs(values) > _OVERLOAD, np.nan, values)
            table.notes.append("infinite values and overloads became gaps")
        if lowest in (-127, -200, -999, -9999):
            rest = values[values > lowest]
            if len(rest) > 9 and rest.min() > lowest / 4 and np.median(rest) > 0:  # a crystal's shifts are not positive
                column.values = np.where(values == lowest, np.nan, values)
                table.notes.append(f"{lowest:g} marks a missing reading, and became a gap")
