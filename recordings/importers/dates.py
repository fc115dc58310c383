"""Dates and clock times, however they are spelt."""

import re
import warnings
from contextlib import suppress

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError
from enose.recordings.importers.cells import COMPACT_STAMP, DATE, ZONE_NAME
from enose.recordings.importers.options import Options

_IN_TEXT = re.compile(
    r"(?<!\d)(?:((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)|(\d\d)\.(\d\d)\.(20\d\d))"
    r"(?:[-_ T]{0,3}(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d))?)?(?!\d)"
)
_EPOCH = re.compile(r"(?<![\da-fA-F])(1[2-9]\d{8}|2[01]\d{8})(\d{3})?(?![\da-fA-F])")
_CLOCK = re.compile(
    r"(?<!\d)(\d+):(\d\d?)(?::(\d\d?))?(?:[.,:](\d+))?\s?(?:([AaPp])\.? ?[Mm]\.?)?\s*(?:Z|UTC|([-+]\d\d):?(\d\d)?)?"
    rf"{ZONE_NAME}$"
)
_IN_FIGURES = re.compile(r"(\d{1,4})([-/. ])\d\d?[-/. ](\d{1,4})")
_ORDERS = {"day-first": "%d-%m-%Y", "month-first": "%m-%d-%Y", "year-first": "%Y-%m-%d"}
_DAY = 86400.0
_AT_ONCE = 100_000


def date_in(text: str) -> np.datetime64 | None:
    """The first unambiguous date or Unix time in a banner or a file name, with its time of day if it has one."""
    if found := _IN_TEXT.search(text):
        day = "-".join(found.group(1, 3, 4) if found[1] else found.group(7, 6, 5))
        with suppress(ValueError):
            return np.datetime64(f"{day}T{found[8]}:{found[9]}:{found[10] or '00'}" if found[8] else day)
    found = _EPOCH.search(text)
    return np.datetime64(int(found[1] + (found[2] or "000")), "ms") if found else None


def is_instant(date: object) -> bool:
    """A date with its time of day."""
    return isinstance(date, np.datetime64) and date.dtype != "M8[D]"


def without_date(text: str) -> str:
    return _EPOCH.sub("", _IN_TEXT.sub("", text)) if date_in(text) is not None else text


def read_stamps(stamps: np.ndarray, options: Options, notes: list[str]) -> tuple[np.ndarray, np.datetime64 | None]:
    """Seconds since the first stamp, NaN where one is unreadable, and the first stamp if its date is known."""
    days: dict[str, int] = {}  # a log has few distinct days, so each is read once
    codes, seconds = np.empty(len(stamps), np.int32), np.empty(len(stamps))
    for start in range(0, len(stamps), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        texts, seconds[part] = _split_all(stamps[part], options.tick)
        firsts = np.append(0, np.flatnonzero(texts[1:] != texts[:-1]) + 1)
        found = [days.setdefault(day, len(days)) for day in texts[firsts].astype(str).tolist()]
        codes[part] = np.repeat(found, np.diff(firsts, append=len(texts)))
    midnights, is_dated = _dates(list(days), options.dates, notes) if any(days) else (np.zeros(1, "M8[us]"), False)
    is_known = np.isfinite(seconds) & ~np.isnat(midnights)[codes]
    first = np.argmax(is_known)
    if not is_known[first]:
        example = stamps[0].decode()
        raise InputError(
            f"cannot read {example!r} as a date; check {option('dates')}, or write it like 2024-01-31 13:05:00"
        )
    if not any(days):
        seconds[is_known] = _unwrapped(seconds[is_known], stamps[first].count(b":") == 1)
    date = midnights[codes[first]] + np.timedelta64(round(seconds[first] * 1e6), "us")
    seconds += ((midnights - date) / np.timedelta64(1, "s"))[codes]
    is_day = re.fullmatch(DATE, stamps[first].decode())
    return seconds.round(6, out=seconds), (date.astype("M8[D]") if is_day else date) if is_dated else None


def _unwrapped(seconds: np.ndarray, is_short: bool) -> np.ndarray:
    """A clock starts again at midnight, a 12-hour clock after 12:59, and a spreadsheet's minutes:seconds every hour."""
    period = _DAY
    if is_short and (seconds < 3600).all():
        period = 3600
    elif ((seconds >= 3600) & (seconds < 13 * 3600)).all():
        period = _DAY / 2
    return seconds + period * np.cumsum(np.diff(seconds, prepend=0) < -min(0.95 * period, _DAY / 2))


def _split_all(stamps: np.ndarray, tick: float | None) -> tuple[np.ndarray, np.ndarray]:
    """NumPy is several times as fast as `_split`, if every stamp ends in a time of day as ISO writes it."""
    days, _, clocks = np.char.rpartition(stamps, b"T" if re.match(rb"[-\d]{10}T", stamps[0]) else b" ").T
    if (np.char.count(clocks, b":") > 1).all() and _split(stamps[0].decode(), tick)[0] == days[0].decode():
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):  # it warns that zones become UTC
            # Through a list, because `astype` crashes the interpreter on a zone or a bad stamp.
            times = np.array(np.char.add(b"1970-01-01T", np.char.rstrip(clocks, b"Z")).tolist(), "M8[us]")
            return days, times.view(np.int64) / 1e6
    texts, seconds = zip(*(_split(stamp.decode(), tick) for stamp in stamps.tolist()), strict=True)
    return np.array(texts), np.array(seconds)


def _split(text: str, tick: float | None) -> tuple[str, float]:
    """The date as typed, and the seconds since midnight."""
    if re.fullmatch(COMPACT_STAMP, text):
        text = re.sub(r"(....)(..)(..)(..)(..)", r"\1-\2-\3 \4:\5:", re.sub(r"\D", "", text))
    elif text[:3].isalpha():
        text = re.sub(r"(\S{8}) (\d{4})$", r"\2 \1", text)  # C's ctime puts the year last
    if not (found := _CLOCK.search(text)):
        return (text, 0.0) if re.fullmatch(DATE, text) else ("", np.nan)
    hour, minute, second, fraction, half, zone_hours, zone_minutes = found.groups()
    day = text[: found.start()].rstrip(" T_,-")
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    if second is None and not day and not half:
        if not fraction and tick not in (1, 60):
            raise InputError(f"{text!r} could be minutes:seconds or hours:minutes; give {option('time_unit')} s or min")
        return "", (hours * 60 + float(f"{minute}.{fraction or 0}")) * (tick or 1)
    zone = 3600 * int(zone_hours) + 60 * int(zone_hours[0] + (zone_minutes or "0")) if zone_hours else 0
    return day, hours * 3600 + int(minute) * 60 + float(f"{second or 0}.{fraction or 0}") - zone


def _dates(texts: list[str], order: str | None, notes: list[str]) -> tuple[np.ndarray, bool]:
    """Each day's midnight, and False if it is one day whose numbers could stand in several orders."""
    import pandas as pd

    example = max(filter(_IN_FIGURES.fullmatch, texts), key=len, default="")  # another may be cut short
    if not (parts := _IN_FIGURES.fullmatch(example)):
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(texts, format="mixed", errors="coerce", utc=True, yearfirst=order == "year-first")
        return dates.tz_localize(None).to_numpy("M8[us]"), True
    dashed = [re.sub(r"[/. ]", "-", text) for text in texts]
    year = "%Y" if 4 in (len(parts[1]), len(parts[3])) else "%y"
    readings = {
        name: pd.to_datetime(dashed, format=_ORDERS[name].replace("%Y", year), errors="coerce").to_numpy("M8[us]")
        for name in (["year-first"] if len(parts[1]) == 4 else [order] if order else _ORDERS)
    }
    best = min(readings.values(), key=lambda dates: np.isnat(dates).sum())
    fitting = [name for name, dates in readings.items() if np.isnat(dates).sum() == np.isnat(best).sum()]
    if len(fitting) > 1 and "year-first" in fitting and _is_year_last(readings, fitting, parts[2]):
        fitting.remove("year-first")
    best = readings[fitting[0]]
    if parts[2] == "." and "day-first" in fitting:  # 03.04.2024 is in April
        fitting = [name for name in fitting if name != "month-first"]
    if all(np.array_equal(best, readings[name], equal_nan=True) for name in fitting):
        return best, True
    choices = " or ".join(option("dates", name) for name in fitting)
    question = f"the order of day, month and year in {example!r} is unclear; give {choices}"
    if np.count_nonzero(~np.isnat(best)) > 1:
        raise InputError(question)
    notes.append(f"the date is not stored: {question}")
    return best, False


def _is_year_last(readings: dict[str, np.ndarray], fitting: list[str], mark: str) -> bool:
    """From 13/05/16 to 14/05/16 is a day, not a year. A lone date starts with its year only if it has dashes."""
    spans = {name: np.nanmax(readings[name]) - np.nanmin(readings[name]) for name in fitting}
    as_year_first = spans.pop("year-first")
    return bool(min(spans.values()) < as_year_first or (not as_year_first and mark != "-"))
