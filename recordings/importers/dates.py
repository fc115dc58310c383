"""Dates and clock times, however they are spelt."""

import re
import warnings
from contextlib import suppress

import numpy as np

from enose.physics.errors import InputError

_IN_TEXT = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?:[-_ T]{0,3}(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d))?)?(?!\d)"
)
_CLOCK = re.compile(r"(?<!\d)(\d+):(\d\d?)(?::(\d\d?))?(?:[.,:](\d+))?\s?([AaPp][Mm])?\s*(?:Z|UTC)?$")
_NUMERIC_DATE = re.compile(r"(\d{1,4})([-/. ])(\d\d?)[-/. ](\d{1,4})")
_DAY = 86400.0


def date_in(text: str) -> np.datetime64 | None:
    """The first year-first date in a banner or a file name, with its time if it has one."""
    if found := _IN_TEXT.search(text):
        year, _, month, day, hour, minute, second = found.groups()
        with suppress(ValueError):
            return np.datetime64(f"{year}-{month}-{day}" + (f"T{hour}:{minute}:{second or '00'}" if hour else ""))
    return None


def is_instant(date: object) -> bool:
    """A date with its time of day."""
    return isinstance(date, np.datetime64) and date.dtype != "M8[D]"


def without_date(text: str) -> str:
    return _IN_TEXT.sub("", text) if date_in(text) is not None else text


def read_stamps(
    texts: np.ndarray, order: str | None, tick: float | None, notes: list[str]
) -> tuple[np.ndarray, np.datetime64 | None]:
    """Seconds since the first stamp, NaN where one is unreadable, and the first stamp if its date is known."""
    import pandas as pd

    if any(re.match(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:[-\d:.+Z]+)?$", text) for text in texts[:3]):
        stamps = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce").tz_localize(None).to_numpy()
        if len(known := stamps[~np.isnat(stamps)]) >= max(0.99 * np.count_nonzero(texts), 1):
            has_clock = any(":" in text for text in texts[:3])
            return (stamps - known[0]) / np.timedelta64(1, "s"), known[0] if has_clock else known[0].astype("M8[D]")
    days, clock = zip(*(_split(text, tick) for text in texts), strict=True)
    seconds = np.array(clock)
    if not any(days):
        known = np.flatnonzero(np.isfinite(seconds))
        seconds[known[1:]] += _DAY * np.cumsum(np.diff(seconds[known]) < -_DAY / 2)
        return seconds - seconds[known[:1]].sum(), None
    distinct = [day for day in dict.fromkeys(days) if re.search(r"\d", day)]
    dates = _dates(distinct, order)
    if dates is None:
        question = f"{distinct[0]!r} could be day or month first; give --dates day-first or --dates month-first"
        if len(distinct) > 1:
            raise InputError(question)
        notes.append(f"the date is not stored: {question}")
    number = dict(
        zip(distinct, [0.0] if dates is None else (dates - np.datetime64(0, "D")) / np.timedelta64(1, "s"), strict=True)
    )
    midnight = np.array([number.get(day, np.nan) for day in days])
    has_clock = bool(np.isfinite(seconds).any())
    seconds = seconds if has_clock else np.zeros(len(seconds))
    if not len(known := np.flatnonzero(np.isfinite(midnight + seconds))):
        raise InputError(
            f"cannot read {texts[0][:40]!r} as a date; check --dates, or write it like 2024-01-31 13:05:00"
        )
    first = np.datetime64(round((midnight + seconds)[known[0]] * 1e6), "us")
    elapsed = (midnight - midnight[known[0]]) + (seconds - seconds[known[0]])
    return elapsed, None if dates is None else first if has_clock else first.astype("M8[D]")


def _split(text: str, tick: float | None) -> tuple[str, float]:
    """The date as typed, and the seconds since midnight."""
    if not (found := _CLOCK.search(text)):
        return text if re.search(r"\d[-/. ]\w+[-/. ,]+\d", text) else "", np.nan
    hour, minute, second, fraction, half = found.groups()
    day = text[: found.start()].rstrip(" T_,-")
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    if second is None and not day and not half:
        if not fraction and tick not in (1, 60):
            raise InputError(
                f"{text!r} could be minutes:seconds or hours:minutes; give --time-unit s or --time-unit min"
            )
        return "", (hours * 60 + float(f"{minute}.{fraction or 0}")) * (tick or 1)
    return day, hours * 3600 + int(minute) * 60 + float(f"{second or 0}.{fraction or 0}")


def _dates(texts: list[str], order: str | None) -> np.ndarray | None:
    """None where nothing tells whether the day or the month comes first."""
    import pandas as pd

    parts = [found for text in texts if (found := _NUMERIC_DATE.fullmatch(text))]
    if not parts:
        with warnings.catch_warnings(action="ignore"):
            return pd.to_datetime(texts, format="mixed", errors="coerce", utc=True).tz_localize(None).to_numpy("M8[D]")
    if len(parts[0][1]) == 4:
        order = "year-first"
    elif order is None:
        if any(int(part[3]) > 12 for part in parts):
            order = "month-first"
        elif (
            parts[0][2] == "." or any(int(part[1]) > 12 for part in parts) or all(int(p[1]) == int(p[3]) for p in parts)
        ):
            order = "day-first"
        else:
            return None
    fields = {"year-first": (1, 3, 4), "day-first": (4, 3, 1), "month-first": (4, 1, 3)}[order]
    dates = {}
    for part in parts:
        year, month, day = map(int, part.group(*fields))
        try:
            dates[part[0]] = np.datetime64(f"{year + 2000 * (year < 100):04}-{month:02}-{day:02}")
        except ValueError:
            raise InputError(f"{part[0]!r} is not a {order} date; check it and --dates") from None
    return np.array([dates.get(text, "NaT") for text in texts], "M8[D]")
