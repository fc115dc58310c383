"""Each run's label, groups, place in time and other properties."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError, Run, unknown_name
from enose.recordings.importers.columns import unify
from enose.recordings.importers.dates import is_instant
from enose.recordings.importers.headings import GROUP
from enose.recordings.importers.joining import join_table
from enose.recordings.importers.options import Options
from enose.recordings.importers.paths import describe_paths, series_of
from enose.recordings.importers.table import Piece

_TAKEN = re.compile(
    r"run|channel|units?|role|time|samples|start|signal|monitor|component|quantity|(?:phase|amount|exposure).*"
)
_EXPOSURE = re.compile(r"(?i)expos|sampl|inject|adsor")


def add_labels(by_file: dict[Path, list[Piece]], options: Options, notes: list[str]) -> list[str]:
    """Give every piece its label and its file's properties. Returns the groups that the paths suggest."""
    described, groups, source = describe_paths(list(by_file), options.pattern)
    pieces = [piece for pieces in by_file.values() for piece in pieces]
    # A word that opens every line of every file, such as DATA, tells no runs apart.
    if len(by_file) > 1 and len({piece.meta.get("label") for piece in pieces}) == 1:
        for piece in pieces:
            if piece.table.fates.get("ch1") == "the label":
                piece.meta["ch1"] = piece.meta.pop("label")
    sheets = {piece.meta["sheet"]: series_of(piece.meta["sheet"]) for piece in pieces if "sheet" in piece.meta}
    if len(set(sheets.values())) == 1 or "" in sheets.values():  # only their numbers tell them apart
        sheets = {name: name for name in sheets}
    sources = {}
    for path, fields in zip(by_file, described, strict=True):
        for piece in by_file[path]:
            own, piece.meta = piece.meta, fields | piece.meta
            if options.label in ("folder", "file") and "label" not in own:
                piece.meta["label"] = path.stem if options.label == "file" else path.absolute().parent.name
            elif source == "the pattern" and not options.label:
                piece.meta["label"], sources[piece] = fields["label"], source
            elif "label" not in own:
                by_sheet = len(by_file) == 1 and "sheet" in own
                piece.meta["label"] = sheets[own["sheet"]] if by_sheet else fields["label"]
                sources[piece] = "sheet names" if by_sheet else source
    before = [piece.meta["label"] for piece in pieces]
    if options.join:
        try:
            join_table(pieces, Path(options.join), options, notes)
        except (InputError, OSError) as error:
            raise InputError(f"{option('join')} {options.join}: {getattr(error, 'strerror', None) or error}") from None
    if options.label:
        for piece in sources:  # no column had that name
            if options.label not in piece.meta:
                raise InputError(f"{option('label')}: {unknown_name('field or column', options.label, piece.meta)}")
            piece.meta["label"] = str(piece.meta[options.label])
    elif before == [piece.meta["label"] for piece in pieces]:
        notes += [f"labels from {name}" for name in sorted(set(sources.values()))]
        if "file names" in sources.values() and len(set(before)) == len(by_file) > 5:
            notes.append(
                f"no two files share a label; {option('pattern')} picks it out of the name, such as '*_{{label}}_R*'"
            )
    for piece, label in zip(pieces, unify([piece.meta["label"] for piece in pieces], notes), strict=True):
        piece.meta["label"] = label
    return groups


def choose_groups(pieces: list[Piece], from_paths: list[str], options: Options) -> list[str]:
    known = dict.fromkeys(key for piece in pieces for key in piece.meta if key != "label")
    for name in set(options.group) - known.keys():
        raise InputError(f"{option('group')}: {unknown_name('field or column', name, known)}")
    usual = [*filter(GROUP.fullmatch, known), *from_paths]
    chosen = options.group or [name for name in usual if len({piece.meta.get(name) for piece in pieces}) > 1]
    return [_free(name) for name in dict.fromkeys(chosen)]


def as_runs(pieces: list[Piece], signals: list[np.ndarray], rate: float, options: Options) -> list[Run]:
    origin: Any = min((piece.meta["date"] for piece in pieces if is_instant(piece.meta.get("date"))), default=None)
    is_one_log = pieces[0].table is pieces[-1].table or len({piece.meta["file"] for piece in pieces}) == 1
    offsets = np.array([piece.offset for piece in pieces])
    # Where the clock restarts, or there is none, only the place in the file tells the order.
    if np.isnan(offsets).all() or pieces[0].table is not pieces[-1].table:
        lengths = [
            1 if piece.time is None else signal.shape[1] / rate for piece, signal in zip(pieces, signals, strict=True)
        ]
        offsets = np.cumsum([0, *lengths[:-1]])
    keys = {key for piece in pieces for key in piece.meta} - {"label"}
    names = {key: _free(key) for key in keys}
    numbers = {key: _as_numbers({piece.meta.get(key) for piece in pieces}) for key in keys - {"file"}}
    runs = []
    for piece, signal, offset in zip(pieces, signals, offsets, strict=True):
        meta = {names[key]: numbers.get(key, {}).get(value, value) for key, value in piece.meta.items() if key in keys}
        start = offset if is_one_log else np.nan
        if is_instant(meta.get("date")) and (np.isfinite(piece.offset) or not is_one_log):
            meta["date"] = meta["date"] + np.timedelta64(round(np.nan_to_num(piece.offset) * 1e6), "us")
            start = (meta["date"] - origin) / np.timedelta64(1, "s")
        exposed = [span for name, span in piece.phases.items() if _EXPOSURE.match(name)]
        exposure = options.window or (exposed[0] if exposed else (np.nan, np.nan))
        runs.append(Run(signal, piece.meta["label"], start, exposure, piece.phases, None, piece.amounts, meta))
    if (earliest := min(run.start for run in runs)) < 0:  # a log from newest to oldest
        for run in runs:
            run.start -= earliest
    return runs


def _free(name: str) -> str:
    """A property's name, changed if the dataset has its own use for it or its file cannot hold it."""
    return f"{name}_id" if _TAKEN.fullmatch(name) else re.sub(r"[/,]|^\.|^$", "_", name)


def _as_numbers(values: set[Any]) -> dict[Any, int]:
    """A property is stored as whole numbers if it holds only those, and no two of them, like 1 and 01, would merge."""
    if not all(re.fullmatch(r"-?[0-9]{1,15}(\.0)?", str(value)) for value in values):
        return {}
    numbers = {value: int(float(value)) for value in values}
    return numbers if len(set(numbers.values())) == len(values) else {}
