"""One clock for a table, chosen on evidence: a wall clock beats a counter that restarts."""

import re
from itertools import pairwise

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError
from enose.recordings.importers.behaviour import counts_up, is_constant, is_steady, names_a_sensor, rising_share
from enose.recordings.importers.dates import read_stamps
from enose.recordings.importers.grid import nearest, typical_step
from enose.recordings.importers.headings import SECONDS, TIME, TIME_WORD, any_unit
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import Column, Table

RESTARTS = "the clock's start"
"""A column that this module adds, which changes wherever a counter starts again under a wall clock."""
COUNTER_RANGE = 2**32
"""An Arduino's micros() overflows there, after 71 minutes."""


def take_time(table: Table, options: Options) -> np.ndarray | None:
    """Remove the time columns from the table and return each row's time in seconds, if it has one."""
    _join_clock_parts(table)
    stamps = [column for column in table.columns if column.values.dtype.kind == "S"]
    clocks = [column for column in table.numbers if _is_clock(column)]
    if (options.time or "").casefold() == "none":
        table.take([*stamps, *clocks], "skipped")
        return None
    if options.time:
        chosen = table.column(options.time, option("time"))
        if chosen.is_text and chosen not in stamps:
            raise InputError(
                f"{option('time')}: column {chosen.name} holds text such as {chosen.values[0][:40]!r}, not times"
            )
        table.take([column for column in clocks if column is not chosen], "another clock")
        clocks = [] if chosen.is_text else [chosen]
        stamps.sort(key=lambda column: column is not chosen)
    elif not (clocks or stamps or table.rate):
        clocks = _unnamed_clock(table, options)
    time = _stamped_time(table, stamps, options) if stamps else None
    clocks.sort(key=lambda column: column.unit not in SECONDS)
    if clocks and (time is None or options.time):
        # A Unix time is a wall clock, and so is a clock that runs on while another restarts.
        master = min(clocks, key=lambda column: (not _epoch_tick(column), (np.diff(column.values) < 0).any()))
        time = _in_seconds(master, options, table.notes)
        if _epoch_tick(master):
            table.date = np.datetime64(round(time[np.argmax(np.isfinite(time))] * 1e6), "us")
        clocks = [clock for clock in clocks if clock is not master and not _align(table, master, clock, time)]
        table.take([master], "the clock")
    if time is not None and clocks:
        time = _refined(table, time, clocks[0], options)
    table.take(clocks, "another clock")
    if time is not None and np.fmax.reduce(time) - np.fmin.reduce(time) > 1e9:
        row = np.nanargmax(np.abs(time - np.nanmedian(time)))
        doubted = option("dates" if stamps else "time_unit")
        raise InputError(f"its times span more than 30 years; check data row {row + 1} and {doubted}")
    return time


def _is_clock(column: Column) -> bool:
    if any_unit(column.unit) not in ("", "m", *SECONDS):  # m may stand for minutes
        return False
    if re.fullmatch(r"(?i)t[ _]?\d*", column.name) and not column.unit:  # T is as often a temperature
        return is_steady(column.values)
    if TIME.fullmatch(column.name):
        return not is_constant(column.values) or len(column.values) == 1
    is_hinted = column.unit in SECONDS or TIME_WORD.search(column.name) or _epoch_tick(column)
    return bool(is_hinted) and rising_share(column.values) > 0.85


def _unnamed_clock(table: Table, options: Options) -> list[Column]:
    """A first column that rises steadily, as no sensor does. One that counts 1, 2, 3 is a counter."""
    first = table.numbers[:1] if len(table.numbers) > 1 else []
    if first and is_steady(first[0].values) and not names_a_sensor(first[0], table) and not first[0].role:
        return first if options.tick or not counts_up(first[0].values) else []
    return []


def _epoch_tick(column: Column) -> float | None:
    first = float(np.fmax.reduce(column.values[:5]))
    return next((tick for tick in (1.0, 1e-3, 1e-6, 1e-9) if 1e9 < first * tick < 4e9), None)


def _in_seconds(clock: Column, options: Options, notes: list[str]) -> np.ndarray:
    """The unit comes from the user, the heading or the epoch, and never from the rate that is asked for."""
    tick = options.tick or SECONDS.get(clock.unit) or _epoch_tick(clock)
    steps = np.diff(clock.values[:5000])
    if not tick and (steps % 100 > 40).any() and 1 <= np.median(steps) <= 30 and (clock.values % 100 < 60).all():
        notes.append(f"time from column {clock.name}, as hhmmss")
        return clock.values // 10000 * 3600 + clock.values // 100 % 100 * 60 + clock.values % 100
    if not tick and (steps := np.abs(steps[np.isfinite(steps) & (steps != 0)])).size:
        step = np.sort(steps)[len(steps) * 3 // 4]
        if clock.unit or step >= 10 or step < 9e-4 or (step < 0.5 and 30000 < clock.values[0] < 60000):
            problem = f"time column {clock.name} rises by {step:.4g} a row and has no known unit"
            raise InputError(
                f"{problem}; "
                f"give {option('time_unit')} ms, s, day or another, or {option('time', 'none')} if it is no time"
            )
    unit = next((name for name, size in SECONDS.items() if size == tick), options.time_unit)
    notes.append(
        f"time from column {clock.name}, " + (f"in {unit}" if tick else f"taken as seconds (see {option('time_unit')})")
    )
    seconds = clock.values.astype(float, copy=False)
    overflows = np.isclose(np.diff(seconds, prepend=0.0), -COUNTER_RANGE, rtol=0.01)
    if overflows.any():
        notes.append(f"{clock.name} overflows, and is counted on")
        seconds = seconds + COUNTER_RANGE * np.cumsum(overflows)
    return seconds if tick in (None, 1) else seconds * tick


def _refined(table: Table, wall: np.ndarray, counter: Column, options: Options) -> np.ndarray:
    """A finer counter spaces the samples. The wall clock gives it its unit, and places it wherever it restarts."""
    counted = counter.values.astype(float, copy=False)
    restarts = np.flatnonzero(np.diff(counted) < 0) + 1
    if len(restarts) > len(wall) / 3 or not np.isfinite(counted + wall).all():
        return wall
    wall_steps = np.diff(wall)
    resolution = wall_steps[wall_steps > 0].min(initial=np.inf)
    start, end = max(pairwise([0, *restarts, len(wall)]), key=lambda span: span[1] - span[0])
    span, count = wall[end - 1] - wall[start], counted[end - 1] - counted[start]
    fitting = [tick for tick in SECONDS.values() if span and 0.7 * span < count * tick < 1.4 * span]
    tick = next(iter(fitting), SECONDS.get(counter.unit))
    if not (tick or span or options.hertz):  # the stamp tells only when each run began
        counted, tick = _in_seconds(counter, options, table.notes), 1.0
    if not tick:
        return wall
    if len(restarts) and count * tick < 1 and span < 2:  # the milliseconds of each second
        return wall + counted * tick
    if len(restarts):
        table.columns.append(Column(RESTARTS, "", np.searchsorted(restarts, np.arange(len(wall)), "right") + 0.0))
    counted_steps = np.diff(counted) * tick
    if np.count_nonzero(counted_steps) < np.count_nonzero(wall_steps):
        return wall
    table.notes.append(f"column {counter.name} spaces the samples")
    pauses = np.flatnonzero(wall_steps - counted_steps > 2 * min(resolution, 60) + 1) + 1
    firsts = np.unique([0, *restarts, *pauses])
    return counted * tick + np.repeat(wall[firsts] - counted[firsts] * tick, np.diff(firsts, append=len(wall)))


def _join_clock_parts(table: Table) -> None:
    """A real-time clock module writes year, month, day, hour, minute and second as separate numbers."""
    numbers = {column.name.casefold().removesuffix("s"): column for column in table.numbers}
    if {"hour", "minute"} <= numbers.keys() and (numbers["minute"].values < 60).all():
        has_date = {"year", "month", "day"} <= numbers.keys()
        names = ("year", "month", "day", "hour", "minute", "second")[0 if has_date else 3 :]
        parts = [numbers[name] for name in names if name in numbers]
        form = ("20{:02.0f}-{:02.0f}-{:02.0f} " if has_date else "") + "{:02.0f}:{:02.0f}:{:09.6f}"
        stamps = [form.format(*row, 0) for row in zip(*(part.values % 100 for part in parts), strict=True)]
        table.take(parts, "the clock")
        table.columns.insert(0, Column("clock", "", np.array(stamps, "S")))


def _stamped_time(table: Table, stamps: list[Column], options: Options) -> np.ndarray | None:
    """From the first column with a time of day, and a column of dates if it needs one. Dates alone give the `day`."""
    examples = {column: max(column.values[:20].tolist(), key=len) for column in stamps}
    dotted = [column for column in stamps if re.fullmatch(rb"\d\d?\.[0-5]\d\.[0-5]\d", examples[column])]
    if len(stamps) == 2 and dotted and not any(b":" in text for text in examples.values()):  # 18.00.00 beside a date
        clock = dotted[-1]
        clock.values, examples[clock] = np.char.replace(clock.values, b".", b":"), examples[clock].replace(b".", b":")
    hours = [column for column in stamps if re.search(rb":|\d.?\d{6}$|\d{4}(\D\d\d){5}", examples[column])]
    days = [column for column in stamps if column not in hours]
    if not options.time:  # a stamp that never moves, or a date of another name, tells when something else happened
        hours.sort(key=lambda column: column.values[0] == column.values[-1])
        days.sort(key=lambda column: not TIME.fullmatch(column.name))
    used = days[:1] + hours[:1] if not hours or re.match(rb"\d+:", examples[hours[0]]) else hours[:1]
    texts = np.char.add(np.char.add(used[0].values, b" "), used[1].values) if len(used) == 2 else used[0].values
    table.take(used, "the clock")
    table.take(stamps, "another clock")
    if not hours and len(np.unique(texts)) > 1:
        table.columns.append(Column("day", "", texts.astype(str).astype(object)))
        return None
    seconds, date = read_stamps(texts, options, table.notes)
    table.date = table.date if date is None else date
    if hours:
        table.notes.append(f"time from column {' and '.join(column.name for column in used)}")
    return seconds if hours else None


def _align(table: Table, master: Column, clock: Column, time: np.ndarray) -> bool:
    """QSense and LabVIEW give each sensor a clock of its own. If this is one, move its readings to `time`."""
    stems = {re.sub(r"\d|\b[A-Z]\b", "", column.name) for column in (master, clock)}
    if len(stems) > 1 or master.unit != clock.unit:
        return False
    own = clock.values * np.nanmax(time) / (np.nanmax(master.values) or 1)
    known = np.flatnonzero(np.isfinite(own))
    following = table.columns[table.columns.index(clock) + 1 :]
    table.take([clock], "the clock of the columns after it")
    if len(known) and not np.array_equal(clock.values, master.values, equal_nan=True):
        step = typical_step(own[known])
        if (np.diff(own[known]) < 0).any() or own[known[-1]] > np.nanmax(time) + 3 * step:
            raise InputError(
                f"time column {clock.name} does not run beside {master.name}; {option('skip')} one's columns"
            )
        picks = nearest(own[known], time, step)
        for column in following:
            if column.is_text or _is_clock(column):
                break
            column.values = np.where(picks < 0, np.nan, column.values[known[picks]])
    return True
