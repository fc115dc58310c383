"""Each run's label, groups, place in time and other properties."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from enose.physics.errors import InputError, unknown_name
from enose.recordings.dataset import Run
from enose.recordings.importers.channels import GROUPS, unify
from enose.recordings.importers.cutting import Piece
from enose.recordings.importers.dates import is_instant
from enose.recordings.importers.options import Options
from enose.recordings.importers.paths import describe_paths

_TAKEN = re.compile(r"run|channel|unit|role|time|samples|start|signal|monitor|component|(?:phase|amount|exposure).*")
_EXPOSURE = re.compile(r"expos|sampl|inject|adsor", re.I)


def add_labels(by_file: dict[Path, list[Piece]], options: Options, notes: list[str]) -> list[str]:
    """Give every piece its label and its file's properties. Returns the names of the groups."""
    described, groups, source = describe_paths(list(by_file), options.pattern)
    sources = set()
    for (path, pieces), fields in zip(by_file.items(), described, strict=True):
        from_path = {"folder": path.absolute().parent.name, "file": path.stem}
        for piece in pieces:
            own, piece.meta = piece.meta, fields | piece.meta
            if options.label:
                if options.label not in (choices := fields | from_path | own):
                    raise InputError(f"{path}: --label: {unknown_name('field or column', options.label, choices)}")
                label = choices[options.label]
                piece.meta["label"] = f"{label:.15g}" if isinstance(label, float) else str(label)
            elif source == "the pattern" or not own.get("label"):
                if source != "the pattern" and "label" in own:  # a stretch that the label column leaves blank
                    continue
                by_sheet = source != "the pattern" and len(by_file) == 1 and "sheet" in own
                piece.meta["label"] = own["sheet"] if by_sheet else fields["label"]
                sources.add("sheet names" if by_sheet else source)
    notes += [f"labels from {name}" for name in sorted(sources)]
    pieces = [piece for pieces in by_file.values() for piece in pieces]
    for piece, label in zip(pieces, unify([piece.meta["label"] for piece in pieces], notes), strict=True):
        piece.meta["label"] = label
    if "file names" in sources and len({piece.meta["label"] for piece in pieces}) == len(by_file) > 5:
        notes.append("no two files share a label; --pattern picks it out of the name, such as '*_{label}_R*'")
    known = dict.fromkeys(key for piece in pieces for key in piece.meta)
    for name in options.group:
        if name not in known or name == "label":
            raise InputError(f"--group: {unknown_name('field or column', name, known.keys() - {'label'})}")
    usual = [*(name for name in known if name in (*GROUPS, "unit")), *groups]
    chosen = options.group or [name for name in usual if len({piece.meta.get(name) for piece in pieces}) > 1]
    return [_free(name) for name in dict.fromkeys(chosen)]


def as_runs(pieces: list[Piece], options: Options) -> list[Run]:
    dates = [piece.meta["date"] for piece in pieces if is_instant(piece.meta.get("date"))]
    origin: Any = min(dates, default=None)
    is_one_log = len({(piece.meta["file"], piece.meta.get("sheet")) for piece in pieces}) == 1
    names = {key: _free(key) for key in {key for piece in pieces for key in piece.meta} - {"label"}}
    whole = {key for key in names.keys() - {"file"} if all(map(_is_whole, {piece.meta.get(key) for piece in pieces}))}
    runs = []
    for piece in pieces:
        meta = {names[key]: int(value) if key in whole else value for key, value in piece.meta.items() if key in names}
        start = piece.offset if is_one_log else np.nan
        if is_instant(meta.get("date")) and np.isfinite(piece.offset):
            meta["date"] = meta["date"] + np.timedelta64(round(piece.offset * 1e6), "us")
            start = (meta["date"] - origin) / np.timedelta64(1, "s")
        exposed = [span for name, span in piece.phases.items() if _EXPOSURE.match(name)]
        exposure = options.window or (exposed[0] if exposed else (np.nan, np.nan))
        runs.append(Run(piece.signal, piece.meta["label"], start, exposure, piece.phases, None, piece.amounts, meta))
    return runs


def _free(name: str) -> str:
    """A property's name, changed if the dataset has its own use for it or its file cannot hold it."""
    return f"{name}_id" if _TAKEN.fullmatch(name) else re.sub(r"[/,]|^\.", "_", name)


def _is_whole(value: object) -> bool:
    if isinstance(value, str):
        return bool(re.fullmatch(r"[0-9]{1,9}", value))
    return type(value) is float and value.is_integer() and abs(value) < 1e15
