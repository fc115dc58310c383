"""Which column of a table tells the time, and in what unit."""

import re

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.cells import STAMP
from enose.recordings.importers.dates import read_stamps
from enose.recordings.importers.grid import nearest, typical_step
from enose.recordings.importers.headings import SECONDS, is_time
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import Column, Table

_COUNTER = re.compile(
    r"(?:sample|row|point|scan|serial|entry)?[ _]?(?:n|no\.?|nr\.?|num|number|#|id|i|idx|index)?"
    r"|counter|seq|unnamed: 0",
    re.I,
)


def take_time(table: Table, options: Options) -> np.ndarray | None:
    """Remove the time columns from the table and return each row's time in seconds, if it has one."""
    _join_clock_parts(table)
    stamps = [column for column in table.columns if _is_stamp(column)]
    clocks = sorted(filter(_is_clock, table.columns), key=lambda column: not column.unit)
    counters = [column for column in table.columns if _is_counter(column, table)]
    if options.time and options.time.casefold() == "none":
        table.drop([*stamps, *clocks])
        return None
    if options.time:
        chosen = table.column(options.time, "--time")
        if chosen.is_text and not any(chosen is stamp for stamp in stamps):
            raise InputError(f"--time: column {chosen.name} holds text such as {chosen.values[0][:40]!r}, not times")
        table.drop(clocks)
        clocks = [] if chosen.is_text else [chosen]
    elif not clocks and not table.named and not table.rate:
        first = next((column for column in table.columns if not column.is_text), None)
        is_time_like = first and len(table.columns) > 1 and _is_steady(first.values)
        if first and is_time_like and (options.tick or not any(first is counter for counter in counters)):
            clocks = [first]
    stamped = _stamped_time(table, stamps, options) if stamps else None
    time = stamped
    if clocks:
        time = clocks[0].values * _tick(clocks[0], stamped, options, table.notes)
        if table.date is None and 1e9 < np.fmin.reduce(time) < 4e9:
            table.date = np.datetime64(round(time[np.isfinite(time)][0] * 1e6), "us")
        _align_other_clocks(table, clocks, time)
    elif stamped is not None:
        table.notes.append(f"time from column {' and '.join(column.name for column in stamps[:2])}")
    elif counters and options.hertz:
        time = counters[0].values / options.hertz
        table.notes.append(f"column {counters[0].name} counts the samples")
    if time is not None and (known := time[np.isfinite(time)]).size and np.ptp(known) > 1e9:
        row = int(np.flatnonzero(np.isfinite(time))[np.argmax(np.abs(known - np.median(known)))])
        raise InputError(f"its times span more than 30 years; check data row {row + 1} and --time-unit")
    table.drop([*stamps, *clocks, *counters])
    return time


def _join_clock_parts(table: Table) -> None:
    """A real-time clock module writes year, month, day, hour, minute and second as separate numbers."""
    found = {
        name: table.find(name) or table.find(f"{name}s")
        for name in ("year", "month", "day", "hour", "minute", "second")
    }
    parts = {name: column for name, column in found.items() if column and not column.is_text}
    if {"hour", "minute"} <= parts.keys() and (parts["minute"].values < 60).all():
        has_date = {"year", "month", "day"} <= parts.keys()
        used = {name: column for name, column in parts.items() if has_date or name in ("hour", "minute", "second")}
        form = "20{year:02.0f}-{month:02.0f}-{day:02.0f} " * has_date + "{hour:02.0f}:{minute:02.0f}:{second:09.6f}"
        rows = zip(*(column.values % 100 for column in used.values()), strict=True)
        texts = [form.format(**{"second": 0.0} | dict(zip(used, row, strict=True))) for row in rows]
        table.drop(used.values())
        table.columns.insert(0, Column("clock", "", np.array(texts, object)))


def _is_stamp(column: Column) -> bool:
    if not column.is_text:
        return False
    values = column.values[:: max(len(column.values) // 8, 1)]
    return 2 * sum(bool(STAMP.fullmatch(text[:60])) for text in values) > sum(map(bool, values))


def _is_clock(column: Column) -> bool:
    if column.is_text or not is_time(column.name) or column.unit not in ("", *SECONDS):
        return False
    steps = np.diff(column.values[np.isfinite(column.values)])
    if re.fullmatch(r"t[ _]?\d*", column.name, re.I) and not column.unit:  # T is as often a temperature
        return _is_steady(column.values)
    return bool(steps.any() or len(column.values) == 1)


def _is_counter(column: Column, table: Table) -> bool:
    is_first = column is table.columns[0] and len(table.columns) > 1
    if column.is_text or not (_COUNTER.fullmatch(column.name) or (is_first and column.name == "ch1")):
        return False
    steps = np.diff(column.values)
    return bool(len(steps) > 1 and np.count_nonzero(steps == 1) > 0.8 * len(steps))


def _is_steady(values: np.ndarray) -> bool:
    """Rising by about the same step throughout, as no sensor does."""
    steps = np.diff(values)
    if len(steps) < 3 or np.count_nonzero(steps > 0) < 0.9 * len(steps):
        return False
    steps = steps[:: len(steps) // 200 + 1]
    early, late = (np.sort(half)[len(half) // 2] for half in (steps[: len(steps) // 2], steps[len(steps) // 2 :]))
    return bool(abs(early - late) < 0.25 * early and np.mean(np.abs(steps - early) < 0.6 * early) > 0.8)


def _stamped_time(table: Table, stamps: list[Column], options: Options) -> np.ndarray | None:
    examples = [next(text for text in column.values if STAMP.fullmatch(text[:60])) for column in stamps]
    dotted = [index for index, text in enumerate(examples) if re.fullmatch(r"\d\d?\.[0-5]\d\.[0-5]\d", text)]
    if dotted and len(stamps) == 2 and ":" not in "".join(examples):  # 18.00.00 beside a date is a clock
        at = dotted[-1]
        stamps[at].values = np.array([text.replace(".", ":") for text in stamps[at].values], object)
        examples[at] = examples[at].replace(".", ":")
    days = [column for column, text in zip(stamps, examples, strict=True) if ":" not in text]
    hours = [(column, text) for column, text in zip(stamps, examples, strict=True) if ":" in text]
    hours.sort(key=lambda pair: pair[0].name.casefold() != (options.time or "").casefold())
    texts = hours[0][0].values if hours else days[0].values
    if days and hours and re.match(r"\d+:", hours[0][1]):
        texts = days[0].values + " " + texts
    seconds, first = read_stamps(texts, options.dates, options.tick, table.notes)
    if not hours and len(set(texts)) > 1:
        table.columns.append(Column("day", "", texts))
    elif first is not None:
        table.date = first
    return seconds if hours else None


def _tick(clock: Column, stamped: np.ndarray | None, options: Options, notes: list[str]) -> float:
    """Seconds per unit of a numeric time column."""
    values = clock.values[np.isfinite(clock.values)]
    tick = options.tick or SECONDS.get(clock.unit)
    if not tick and len(values) > 1:
        step = typical_step(values)
        expected = 1 / options.hertz if options.hertz else 0.0
        if stamped is not None and np.ptp(values):
            counted = max(np.ptp(values), np.diff(values).clip(0).sum())  # the clock may start again
            expected = step * float(np.nanmax(stamped) - np.nanmin(stamped)) / counted
        fitting = [size for size in SECONDS.values() if 0.7 * expected < step * size < 1.4 * expected]
        epoch = [size for size in (1.0, 1e-3, 1e-6, 1e-9) if 1e9 < values[0] * size < 4e9]
        is_days = step < 9e-4 or (step < 0.009 and 30000 < values[0] < 60000)
        if not (fitting or epoch) and (step >= 10 or is_days):
            guess = "day, h" if is_days else "ms, s"
            raise InputError(
                f"time column {clock.name} rises by {step:.4g} a row and has no unit; "
                f"give --time-unit {guess} or another unit, or --time none if it is not a time"
            )
        tick = next(iter(fitting or epoch), None)
    unit = next((name for name, size in SECONDS.items() if size == tick), options.time_unit)
    notes.append(
        f"time from column {clock.name}, " + (f"in {unit}" if tick else "taken as seconds (else give --time-unit)")
    )
    return tick or 1.0


def _align_other_clocks(table: Table, clocks: list[Column], time: np.ndarray) -> None:
    """QSense and LabVIEW give each sensor a time column of its own: move their samples to the first one's times."""
    stem = re.sub(r"[ _]?\d+$", "", clocks[0].name)
    rows = None
    for column in table.columns if len(clocks) > 1 else ():
        if any(column is clock for clock in clocks[1:]) and re.sub(r"[ _]?\d+$", "", column.name) == stem:
            own = column.values * np.nanmax(time) / (np.nanmax(clocks[0].values) or 1)
            known = np.flatnonzero(np.isfinite(own))
            if np.array_equal(column.values, clocks[0].values, equal_nan=True) or not len(known):
                rows = None
                continue
            if (np.diff(own[known]) < 0).any() or own[known[-1]] > np.nanmax(time) + 3 * typical_step(own[known]):
                raise InputError(
                    f"time column {column.name} does not run beside {clocks[0].name}; --skip one's columns"
                )
            picks = nearest(own[known], time, typical_step(own[known]))
            rows = np.where(picks < 0, -1, known[picks])
        elif rows is not None and not column.is_text:
            column.values = np.where(rows < 0, np.nan, column.values[rows])
