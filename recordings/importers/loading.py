"""Each file into pieces, with what was understood about it."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from enose.physics.errors import InputError, unknown_name
from enose.recordings.importers.channels import channels_of, take_properties
from enose.recordings.importers.clock import take_time
from enose.recordings.importers.cutting import Piece, cut
from enose.recordings.importers.dates import date_in, is_instant
from enose.recordings.importers.features import feature_rows, is_feature_table, take_one_hot
from enose.recordings.importers.options import Options
from enose.recordings.importers.readers import read_file
from enose.recordings.importers.table import NoTable, Table, check_size
from enose.recordings.importers.tall import widen
from enose.recordings.messages import some


def load_files(
    paths: list[Path], options: Options, wanted: list[str], skipped: dict[str, str]
) -> tuple[dict[Path, list[Piece]], list[str]]:
    """The pieces of each file, and the notes. `wanted` names the columns that options use as properties of runs."""
    by_file: dict[Path, list[Piece]] = {}
    noted: dict[str, dict[Path, str]] = defaultdict(dict)
    seen, size = set(), 0
    for path in paths:
        try:
            tables = read_file(path, options)
            seen |= {column.name.casefold() for table in tables for column in table.columns}
            by_file[path] = [piece for table in tables for piece in _pieces(table, path, options, wanted)]
        except NoTable as error:
            skipped[str(path)] = str(error)
            continue
        except (InputError, OSError) as error:
            hint = " (--exclude leaves a file out)" if by_file else ""
            raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}{hint}") from None
        check_size(size := size + sum(piece.signal.size for piece in by_file[path]))
        for note in (note for table in tables for note in table.notes):
            noted[re.sub(r"\b\d+ |, such as .*", "", note)].setdefault(path, note)
    if not by_file:
        reasons = some((f"{path}: {reason}" for path, reason in skipped.items()), 3)
        raise InputError(reasons if len(skipped) == 1 else f"nothing to import ({reasons or 'no files are left'})")
    for name in options.skip:
        if name.casefold() not in seen:
            raise InputError(f"--skip: {unknown_name('column', name, seen)}")
    return by_file, [_once(files, len(by_file)) for files in noted.values()]


def _once(files: dict[Path, str], total: int) -> str:
    """One line for a note that several files share."""
    path, note = next(iter(files.items()))
    if len(files) == total and len(set(files.values())) == 1:
        return note
    return f"{path.name}: {note}" + (f" (likewise in {len(files) - 1} more)" if len(files) > 1 else "")


def _blank_markers(signal: np.ndarray, notes: list[str]) -> None:
    """Loggers write such numbers for a failed reading. They are taken so only where no other value comes near."""
    for row, lowest in enumerate(np.fmin.reduce(signal, axis=1, initial=0).tolist()):
        if lowest not in (-127, -200, -999, -9999):
            continue
        rest = signal[row, signal[row] > lowest]
        if len(rest) > 9 and rest.min() > lowest / 4 and np.median(rest) > 0:  # a crystal's shifts are not positive
            signal[row, signal[row] == lowest] = np.nan
            notes.append(f"{lowest:g} marks a missing reading, and became a gap")


def _pieces(table: Table, path: Path, options: Options, wanted: list[str]) -> list[Piece]:
    table.drop([column for name in options.skip if (column := table.find(name))])
    if not options.features:
        widen(table)
    time = take_time(table, options) if not table.features else None
    properties = take_properties(table, options, wanted)
    rate, each = table.rate or options.hertz, options.features or table.features
    is_untimed = time is None and not rate
    if is_untimed and "label" not in properties and (labels := take_one_hot(table)) is not None:
        properties["label"] = labels
    channels = channels_of(table, options)
    signal = np.array([column.values for column in table.columns])
    if (is_infinite := np.isinf(signal)).any():
        signal[is_infinite] = np.nan
        table.notes.append("infinite values became gaps")
    _blank_markers(signal, table.notes)
    if np.isnan(signal).all():
        raise NoTable("it holds no column of readings")
    if not any(channel.role == "sensor" for channel in channels):
        raise NoTable(f"none of {some(c.name for c in channels)} looks like a sensor; name them with --sensors")
    named = date_in(path.stem)
    if table.date is None or (is_instant(named) and not is_instant(table.date)):
        table.date = named
    if table.date is not None and "1700" < str(table.date) < "2200":
        table.meta["date"] = table.date
    if not table.named:
        table.notes.append("no headings: columns are named by position (--columns names them)")
    log = Piece(tuple(channels), signal, table.meta, time, 1 / (table.rate or np.nan))
    if each or (not rate and is_feature_table(properties.get("label"), time is not None)):
        return feature_rows(table, log, properties, each)
    if time is None:
        if options.transpose is None and not table.rate and len(signal) >= max(16, 2 * signal.shape[1]):
            raise InputError(
                f"it has {len(signal)} columns but only {signal.shape[1]} rows; give --transpose if a row is a "
                "channel, --features N if it is a whole run of N values a channel, or --no-transpose"
            )
        if not rate:
            raise InputError(
                "it has no time column; give the sampling rate, such as --rate '10 Hz' "
                "(or --time COLUMN, or --features 1 if each row is a whole measurement)"
            )
        log.time, log.step = np.arange(signal.shape[1]) / rate, 1 / rate
    if not (pieces := cut(log, properties, options, table.notes)):
        raise NoTable("it holds no whole run; check the --split options")
    return pieces
