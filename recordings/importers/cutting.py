"""A table into runs: whole, cut at changes and pauses, or one a row."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from enose.physics.errors import InputError, unknown_name
from enose.recordings.dataset import Channel
from enose.recordings.importers.channels import GROUPS, RUN
from enose.recordings.importers.grid import spread_ties, typical_step
from enose.recordings.importers.options import Options
from enose.recordings.messages import some

_CLEAN_AIR = re.compile(r"(?:(?:clean|fresh|room|zero)[ _-]?)?air|ambient|baseline|blank|clean|idle|none|purge", re.I)


@dataclass
class Piece:
    """A run before it meets the others."""

    channels: tuple[Channel, ...]
    signal: np.ndarray
    meta: dict[str, Any]
    time: np.ndarray | None = None
    """Seconds on the file's clock; None for a row of features."""
    step: float = np.nan
    offset: float = np.nan
    """Seconds from the file's first row, where its clock never restarted."""
    phases: dict[str, tuple[float, float]] = field(default_factory=dict)
    amounts: dict[str, tuple[float, str]] = field(default_factory=dict)


def cut(log: Piece, properties: dict[str, np.ndarray], options: Options, notes: list[str]) -> list[Piece]:
    assert log.time is not None
    rows = np.flatnonzero(np.isfinite(log.time))
    if len(rows) < len(log.time):
        if len(log.time) - len(rows) > max(3, len(log.time) // 2) or not len(rows):
            raise InputError("most rows have no readable time; name another column with --time, or give --time none")
        notes.append(f"dropped {len(log.time) - len(rows)} rows without a readable time")
    steps = np.diff(log.time[rows])
    if (steps <= 0).all() and steps.any():
        rows = rows[::-1]
        notes.append("rows run from newest to oldest")
    elif (is_copy := _copies(steps, log.signal, rows)).any():
        rows = rows[np.append(True, ~is_copy)]
        notes.append(f"dropped {np.count_nonzero(is_copy)} rows that repeat the row before within an instant")
    is_as_read = len(rows) == len(log.time) and rows[0] == 0
    time, signal = (log.time, log.signal) if is_as_read else (log.time[rows], log.signal[:, rows])
    properties = {name: values[rows] for name, values in properties.items()}
    breaks = _breaks(time, properties, options, rows, notes)
    is_one_clock = not (np.diff(time) < 0).any()
    pieces, varying, rest = [], set(), _rest_label(properties.get("label"))
    for first, last in pairwise([0, *breaks, len(time)]):
        stretch = spread_ties(time[first:last])
        if len(stretch) > 1 and stretch[0] == stretch[-1]:
            raise InputError(f"{len(stretch)} rows share one time; give --time none and --rate")
        own = {name: values[first:last] for name, values in properties.items()}
        step = typical_step(stretch) if np.isnan(log.step) else log.step
        for start, end in _spans(stretch, step, signal[:, first:last], log.channels, own, options, notes):
            block = signal[:, first + start : first + end]
            if np.isnan(block[0, 0]) and np.isnan(block).all():
                continue
            piece = Piece(log.channels, block, dict(log.meta), stretch[start:end], step)
            piece.offset = stretch[start] - time[0] if is_one_clock else np.nan
            varying |= _describe(piece, {name: values[start:end] for name, values in own.items()}, rest)
            pieces.append(piece)
    if "label" in varying:
        notes.append("a run with several labels takes its commonest" + f" other than {rest}" * bool(rest))
    if ignored := sorted(varying - {"label", options.label or ""}):
        notes.append(f"left out {some(ignored)}: not a channel, and changing within a run")
    return pieces


def _rest_label(labels: np.ndarray | None) -> str:
    """What the label column reads between samples: a word for clean air, or a first label that keeps coming back."""
    if labels is None or not len(labels):
        return ""
    stretches = list(labels[np.append(0, _changes(labels))])
    returns = stretches[0] if len(stretches) > 2 and set(stretches[::2]) == {stretches[0]} else ""
    return next((label for label in stretches if _CLEAN_AIR.fullmatch(label)), returns)


def _copies(steps: np.ndarray, signal: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Bursts of one reading written several times, as by openQCM NEXT. They would pass for a far higher rate."""
    sample = np.sort(steps[:: len(steps) // 1000 * 2 + 1])
    is_burst: np.ndarray = (steps >= 0) & (steps < (0.01 * sample[len(sample) * 9 // 10] if len(sample) else 0))
    if not steps[is_burst].any():  # equal stamps alone are a coarse clock
        return np.zeros(len(steps), bool)
    is_same = np.isclose(signal[:, rows[1:][is_burst]], signal[:, rows[:-1][is_burst]], 0, 0, True).all(axis=0)
    is_burst[is_burst] = is_same & (is_same.mean() > 0.9)
    return is_burst


def _changes(values: np.ndarray) -> np.ndarray:
    """The rows where a value differs from the last one known."""
    known = np.arange(len(values)) if values.dtype == object else np.flatnonzero(np.isfinite(values))
    return known[1:][values[known[1:]] != values[known[:-1]]]


def _breaks(
    time: np.ndarray, properties: dict[str, np.ndarray], options: Options, rows: np.ndarray, notes: list[str]
) -> list[int]:
    """Where one recording ends and another begins."""
    steps = np.diff(time)
    breaks: set[int] = set(np.flatnonzero(steps > options.gap) + 1) if options.gap else set()
    has_runs = any(RUN.fullmatch(name) and len(_changes(values)) for name, values in properties.items())
    for name, values in properties.items() if not (options.every or options.split_on) else ():
        # Within numbered runs the label may switch between air and sample.
        is_key = (name == "label" and not has_runs) or name in (*GROUPS, *options.group) or RUN.fullmatch(name)
        if is_key and len(changes := _changes(values)):
            breaks |= set(changes)
            notes.append(f"a new run wherever {name} changes")
    for row in (np.flatnonzero(steps < 0) + 1).tolist():
        if row in breaks:
            continue
        is_restart = (
            time[row] <= time[0] + 2 * typical_step(time[:100])
            and row + 1 < len(time)
            and time[row + 1] < time[row - 1]
        )
        if not is_restart:
            raise InputError(
                f"time goes back by {-steps[row - 1]:.6g} s at data row {rows[row] + 1}; "
                "correct or sort the rows, or give --time none and --rate"
            )
        breaks.add(row)
        notes.append("a new run wherever time starts again")
    return sorted(breaks)


def _spans(
    time: np.ndarray,
    step: float,
    signal: np.ndarray,
    channels: tuple[Channel, ...],
    properties: dict[str, np.ndarray],
    options: Options,
    notes: list[str],
) -> list[tuple[int, int]]:
    """The rows of each run that --split-every and --split-on ask for."""
    slack = np.nan_to_num(step) / 2
    if options.split_on:
        named = {channel.name: values for channel, values in zip(channels, signal, strict=True)} | properties
        starts = time[_triggers(named, options.split_on)] + options.offset
        ends = starts + options.every if options.every else np.append(starts[1:], np.inf)
    elif options.every:
        if options.every < 2 * slack or options.offset < 0:
            raise InputError("--split-every must span several samples, and its --split-offset cannot be negative")
        cycles = np.unique((time + slack - time[0] - options.offset) // options.every)
        starts = time[0] + options.offset + options.every * cycles[cycles >= 0]
        ends = starts + options.every
    else:
        return [(0, len(time))]
    is_whole = (starts >= time[0] - slack) & ((ends <= time[-1] + 5 * slack) | np.isinf(ends))
    spans = list(zip(*(np.searchsorted(time, edge[is_whole] - slack).tolist() for edge in (starts, ends)), strict=True))
    # A run whose beginning was lost would be out of step with the others.
    spans = [
        (a, b) for (a, b), due in zip(spans, starts[is_whole], strict=True) if b > a and time[a] - due <= 4 * slack
    ]
    if left := len(time) - min(sum(end - start for start, end in spans), len(time)):
        notes.append(f"left out {left} samples that lie in no whole run")
    return spans


def _triggers(columns: dict[str, np.ndarray], rule: str) -> np.ndarray:
    name, has_value, wanted = (part.strip() for part in rule.partition("="))
    values = next((values for key, values in columns.items() if key.casefold() == name.casefold()), None)
    if values is None:
        raise InputError(f"--split-on: {unknown_name('column', name, columns)}")
    rows = np.append(0, _changes(values))
    if has_value:
        seen = [value.casefold() if isinstance(value, str) else f"{value:.15g}" for value in values[rows]]
        rows = rows[[value == re.sub(r"\.0*$", "", wanted.casefold()) for value in seen]]
        if not len(rows):
            raise InputError(f"--split-on: {name} is never {wanted!r}; it is {some(dict.fromkeys(seen))}")
    return rows


def _describe(piece: Piece, properties: dict[str, np.ndarray], rest: str) -> set[str]:
    """Store the properties that hold for the whole run, and its phases. Returns the names of the others."""
    assert piece.time is not None
    varying = set()
    for name, values in properties.items():
        changes = _changes(values)
        if name.casefold() in ("phase", "stage", "state") and values.dtype == object:
            edges = np.append(piece.time, piece.time[-1] + np.nan_to_num(piece.step)) - piece.time[0]
            for start, end in pairwise([0, *changes, len(values)]):
                piece.phases.setdefault(values[start] or "unnamed", (edges[start], edges[end]))
        elif not len(changes):
            piece.meta[name] = values[0] if values.dtype == object else float(np.fmax.reduce(values))
        else:
            varying.add(name)
            if "label" in properties and np.array_equal(values, properties["label"]):  # also under its --label name
                counts = Counter(values[values != ""])
                piece.meta[name] = max(counts, key=lambda label: (label != rest, counts[label]))
    return varying
