"""A log into runs, cut at restarts, changes and pauses, or as the options ask."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError, some, unknown_name
from enose.recordings.importers.behaviour import changes
from enose.recordings.importers.clock import RESTARTS
from enose.recordings.importers.columns import hides_numbers
from enose.recordings.importers.grid import spread_ties, typical_step
from enose.recordings.importers.headings import GROUP, PHASE, RUN
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import Piece, Properties, Table

_CLEAN_AIR = re.compile(r"(?i)(?:(?:clean|fresh|room|zero)[ _-]?)?air|ambient|baseline|blank|clean|idle|none|purge")


def cut(table: Table, time: np.ndarray, properties: Properties, options: Options) -> list[Piece]:
    """The runs of a table whose rows are samples at `time`."""
    zero = time[np.argmax(np.isfinite(time))]
    if (rows := _rows_in_order(table, time)) is not None:
        time = time[rows]
        properties = {name: values[rows] for name, values in properties.items()}
        for column in table.columns:
            column.values = column.values[rows]
    breaks = _breaks(time, properties, options, table.notes)
    properties.pop(RESTARTS, None)
    is_one_clock = not any(time[row] < time[row - 1] for row in breaks)
    rest = _rest_label(properties.get("label"))
    pieces, varying = [], set()
    for first, last in pairwise([0, *breaks, len(time)]):
        stretch = spread_ties(time[first:last])
        if len(stretch) > 1 and stretch[0] == stretch[-1]:  # the stamp tells only when the run began
            if not options.hertz:
                raise InputError(f"{len(stretch)} rows share one time; give their {option('rate')}")
            stretch = stretch + np.arange(len(stretch)) / options.hertz
        step = 1 / table.rate if table.rate else typical_step(stretch)
        named = {column.name: column.values for column in table.columns} | properties if options.split_on else {}
        triggers = _triggers(named, slice(first, last), options.split_on) if options.split_on else None
        for start, end in _spans(stretch, step, triggers, options, table.notes):
            span = slice(first + start, first + end)
            if all(np.isnan(c.values[span.start]) and np.isnan(c.values[span]).all() for c in table.columns):
                continue
            piece = Piece(table, span, dict(table.meta), stretch[start:end], step)
            piece.offset = stretch[start] - zero if is_one_clock else np.nan
            varying |= _describe(piece, {name: values[span] for name, values in properties.items()}, rest)
            pieces.append(piece)
    if "label" in varying:
        table.notes.append("a run with several labels takes its commonest" + (f" other than {rest}" if rest else ""))
    for name in varying - {"label"}:
        if hides_numbers(cells := properties[name]):
            raise InputError(
                f"column {name} holds numbers within text, such as {cells[1][:40]!r}; "
                f"if they are readings, give each a cell of its own, and otherwise {option('skip')} it"
            )
    table.fates |= dict.fromkeys(
        varying - {"label"}, f"left out: it changes within a run (see {option('label')} and {option('split_on')})"
    )
    return pieces


def _rows_in_order(table: Table, time: np.ndarray) -> np.ndarray | None:
    """The rows to keep, oldest first. None if that is all of them, as they stand."""
    if np.isfinite(time[0]) and (time[1:] >= time[:-1]).all() and not _is_burst(np.diff(time[:2000])).any():
        return None
    rows = np.flatnonzero(np.isfinite(time))
    if lost := len(time) - len(rows):
        if lost > max(3, len(time) // 2) or not len(rows):
            raise InputError(
                "most rows have no readable time; "
                f"name another column with {option('time')}, or give {option('time', 'none')}"
            )
        table.notes.append(f"dropped {lost} rows without a readable time")
    steps = np.diff(time[rows])
    if (steps <= 0).all() and steps.any():
        table.notes.append("rows run from newest to oldest")
        return rows[::-1]
    # openQCM NEXT writes one reading several times within an instant, which would pass for a far higher rate.
    burst = np.flatnonzero(_is_burst(steps))
    if len(burst):
        pairs = [(column.values[rows[burst]], column.values[rows[burst + 1]]) for column in table.columns]
        is_copy = np.all([np.isclose(first, second, 0, 0, True) for first, second in pairs], axis=0)
        if is_copy.mean() > 0.9:
            table.notes.append(f"dropped {is_copy.sum()} rows that repeat the row before within an instant")
            return np.delete(rows, burst[is_copy] + 1)
    return rows if lost else None


def _is_burst(steps: np.ndarray) -> np.ndarray:
    sample = np.sort(steps[:: len(steps) // 1000 * 2 + 1])
    is_tiny = (steps >= 0) & (steps < (0.01 * sample[len(sample) * 9 // 10] if len(sample) else 0))
    return is_tiny & steps[is_tiny].any()  # equal stamps alone are a coarse clock


def _rest_label(labels: np.ndarray | None) -> str:
    """What the label column reads between samples: a word for clean air, or a first label that keeps coming back."""
    stretches = [""] if labels is None else list(labels[np.append(0, changes(labels))])
    returns = stretches[0] if len(stretches) > 2 and set(stretches[::2]) == {stretches[0]} else ""
    return next((label for label in stretches if _CLEAN_AIR.fullmatch(label)), returns)


def _breaks(time: np.ndarray, properties: Properties, options: Options, notes: list[str]) -> list[int]:
    """Where one recording ends and another begins."""
    breaks = set(np.flatnonzero(np.diff(time) > options.gap) + 1) if options.gap else set()
    changing = {name: rows for name, values in properties.items() if len(rows := changes(values))}
    keys = [name for name in changing if RUN.fullmatch(name) or GROUP.fullmatch(name) or name in options.group]
    if not any(map(RUN.fullmatch, keys)):  # within numbered runs the label may switch between air and sample
        keys += [name for name in changing if name == "label" or _is_numbering(name, properties[name])]
    keys += [RESTARTS] if RESTARTS in changing else []
    for name in keys:
        if name == RESTARTS or not (options.every or options.split_on):
            if name == "label":
                _refuse_lone_labels(properties[name], changing[name])
            breaks |= set(changing[name])
            notes.append(f"a new run wherever {name} changes")
    for row in sorted(set(np.flatnonzero(time[1:] < time[:-1]) + 1) - breaks):
        is_early = time[row] <= time[0] + max(2 * typical_step(time[:100]), (time[row - 1] - time[0]) / 10)
        if not (is_early and row + 1 < len(time) and time[row + 1] < time[row - 1]):
            problem = f"time goes back by {time[row - 1] - time[row]:.6g} s at data row {row + 1}"
            raise InputError(
                f"{problem}; correct or sort the rows, or give {option('time', 'none')} and {option('rate')}"
            )
        breaks.add(row)
        notes.append("a new run wherever time starts again")
    return sorted(map(int, breaks))


def _refuse_lone_labels(labels: np.ndarray, rows: np.ndarray) -> None:
    """Each would be a run of one sample. `rows` are those where the label changes."""
    if labels[0] == "" and np.count_nonzero(labels) == len(rows[::2]):
        raise InputError(
            f"its labels stand on lone rows, so {labels[rows[0]]!r} could name the rows above or below it; "
            f"put a label at the top of every block, or {option('skip')} their column"
        )


def _is_numbering(name: str, values: np.ndarray) -> bool:
    """Numbers, or stretches of text that differ only in one number, as rec1 and rec2 do."""
    if values.dtype != object:
        return True
    texts = values[np.append(0, changes(values))]
    stems = {re.sub(r"\d+", "0", text, count=1) for text in texts}
    return len(stems) == 1 and 5 * len(texts) <= len(values) and not PHASE.fullmatch(name)


def _spans(
    time: np.ndarray, step: float, triggers: np.ndarray | None, options: Options, notes: list[str]
) -> list[tuple[int, int]]:
    """The rows of each run that `split_every` and `split_on` ask for."""
    slack = step / 2 if step > 0 else 0.0
    if triggers is not None:
        starts = time[triggers] + options.offset
        ends = starts + options.every if options.every else np.append(starts[1:], np.inf)
    elif options.every:
        if options.every < 2 * slack or options.offset < 0:
            raise InputError(
                f"{option('split_every')} must span several samples, "
                f"and its {option('split_offset')} cannot be negative"
            )
        cycles = np.unique((time + slack - time[0] - options.offset) // options.every)
        starts = time[0] + options.offset + options.every * cycles[cycles >= 0]
        ends = starts + options.every
    else:
        return [(0, len(time))]
    firsts, lasts = np.searchsorted(time, starts - slack), np.searchsorted(time, ends - slack)
    is_whole = (starts >= time[0] - slack) & ((ends <= time[-1] + 5 * slack) | np.isinf(ends)) & (lasts > firsts)
    # A run whose beginning was lost would be out of step with the others.
    is_whole &= time[np.minimum(firsts, len(time) - 1)] - starts <= 4 * slack
    if (left := len(time) - (lasts - firsts)[is_whole].sum()) > 0:
        notes.append(f"left out {left} samples that lie in no whole run")
    return list(zip(firsts[is_whole].tolist(), lasts[is_whole].tolist(), strict=True))


def _triggers(columns: Properties, span: slice, rule: str) -> np.ndarray:
    name, has_value, wanted = (part.strip() for part in rule.partition("="))
    values = next((values[span] for key, values in columns.items() if key.casefold() == name.casefold()), None)
    if values is None:
        raise InputError(f"{option('split_on')}: {unknown_name('column', name, columns)}")
    rows = np.append(0, changes(values))
    if has_value:
        seen = [value.casefold() if isinstance(value, str) else f"{value:.15g}" for value in values[rows]]
        rows = rows[[value in (wanted.casefold(), re.sub(r"\.0*$", "", wanted)) for value in seen]]
        if not len(rows):
            raise InputError(f"{option('split_on')}: {name} is never {wanted!r}; it is {some(dict.fromkeys(seen))}")
    return rows


def _describe(piece: Piece, properties: Properties, rest: str) -> set[str]:
    """Store the properties that hold for the whole run, and its phases. Returns the names of the others."""
    assert piece.time is not None
    varying = set()
    for name, values in properties.items():
        rows = changes(values)
        if PHASE.fullmatch(name) and values.dtype == object:
            edges = np.append(piece.time, piece.time[-1] + np.nan_to_num(piece.step)) - piece.time[0]
            for start, end in pairwise([0, *rows, len(values)]):
                piece.phases.setdefault(values[start] or "unnamed", (edges[start], edges[end]))
        elif not len(rows):
            piece.meta[name] = values[0] if values.dtype == object else float(np.fmax.reduce(values))
        else:
            varying.add(name)
    if "label" in varying:
        counts = Counter(label for label in properties["label"] if label)
        piece.meta["label"] = max(counts, key=lambda label: (label != rest, counts[label]))
    return varying
