"""Files in, the standard dataset out."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from enose.physics.errors import InputError, unknown_name
from enose.recordings.dataset import Channel, Layout, Run, from_runs, group_names
from enose.recordings.files import replacing
from enose.recordings.importers.amounts import add_amounts, amount_rules
from enose.recordings.importers.channels import GROUPS, channels_of, take_properties, unify
from enose.recordings.importers.clock import take_time
from enose.recordings.importers.cutting import Piece, cut
from enose.recordings.importers.dates import date_in
from enose.recordings.importers.features import feature_rows, is_feature_table, take_one_hot
from enose.recordings.importers.health import Flag, problems
from enose.recordings.importers.merging import apply_divider, choose_array, share_channels, share_rate
from enose.recordings.importers.options import Options
from enose.recordings.importers.paths import describe_paths, find_files
from enose.recordings.importers.readers import read_file
from enose.recordings.importers.table import NoTable, Table, check_size, some
from enose.recordings.storage import save

if TYPE_CHECKING:
    import xarray as xr

_TAKEN = {"run", "channel", "unit", "role", "time", "samples", "start", "signal", "phase", "component", "amount"}


@dataclass(frozen=True)
class Imported:
    dataset: "xr.Dataset"
    files: list[Path]
    notes: list[str]
    """What was understood, assumed and left out."""
    flags: list[Flag]
    skipped: dict[str, str]
    """The reason for each file passed over."""

    def summary(self) -> dict[str, Any]:
        data = self.dataset
        labels, counts = np.unique(data["label"].values, return_counts=True)
        described = zip(data["channel"].values, data["unit"].values, data["role"].values, strict=True)
        return {
            "files": len(self.files),
            "runs": data.sizes["run"],
            "samples": data.sizes["time"],
            "axis": data.attrs.get("axis", "time"),
            "rate": data.attrs["rate"],
            "channels": [{"name": name, "unit": unit, "role": role} for name, unit, role in described],
            "labels": dict(zip(labels.tolist(), counts.tolist(), strict=True)),
            "groups": {name: len(set(data[name].values.tolist())) for name in group_names(data)},
            "notes": self.notes,
            "flags": [vars(flag) for flag in self.flags],
            "skipped": self.skipped,
        }


def import_files(
    paths: str | Path | Iterable[str | Path], output: str | Path | None = None, **options: Any
) -> Imported:
    """Read files, folders or glob patterns, and save the dataset if `output` is given. `Options` lists the keywords."""
    chosen = Options.of(options)
    skipped: dict[str, str] = {}
    found = find_files([paths] if isinstance(paths, str | Path) else paths, chosen.exclude, skipped)
    if output is None:
        return _assemble(found, chosen, skipped)
    with replacing(output, (*found, *(path for path in skipped if not path.endswith(".nc")))) as scratch:
        imported = _assemble(found, chosen, skipped)
        save(imported.dataset, scratch)
    return imported


def _assemble(found: list[Path], chosen: Options, skipped: dict[str, str]) -> Imported:
    rules = amount_rules(chosen)
    wanted = [*chosen.group, *(rule.source for rule in rules if isinstance(rule.source, str))]
    by_file, notes = _read_all(found, chosen, wanted, skipped)
    groups = _label(by_file, chosen, notes)
    pieces = choose_array([piece for pieces in by_file.values() for piece in pieces], chosen, notes)
    add_amounts(pieces, rules, notes)
    channels = share_channels(pieces)
    is_features = pieces[0].time is None
    if odd := next((piece for piece in pieces if (piece.time is None) != is_features), None):
        raise InputError(f"{odd.meta['file']} and {pieces[0].meta['file']} mix curves and features; import them apart")
    flags = _flags(pieces, channels, chosen)
    if chosen.loads:
        channels = apply_divider(pieces, channels, chosen, notes)
    rate = 1.0 if is_features else share_rate(pieces, chosen, notes)
    if chosen.window and chosen.window[0] * rate >= max(piece.signal.shape[1] for piece in pieces):
        raise InputError("--exposure starts after every run has ended")
    runs = _runs(pieces, chosen)
    groups = [_free(name) for name in groups if any(_free(name) in run.meta for run in runs)]
    layout = Layout(channels, rate, "measured", groups=groups, attrs={"axis": "feature"} if is_features else {})
    used = {piece.meta["file"] for piece in pieces}
    files = [path for path, own in by_file.items() if own[0].meta["file"] in used]
    return Imported(from_runs(layout, runs), files, notes, flags, skipped)


def _read_all(
    paths: list[Path], options: Options, wanted: list[str], skipped: dict[str, str]
) -> tuple[dict[Path, list[Piece]], list[str]]:
    by_file: dict[Path, list[Piece]] = {}
    noted: dict[str, dict[Path, str]] = defaultdict(dict)
    seen, size = set(), 0
    for path in paths:
        try:
            tables = read_file(path, options)
            seen |= {column.name.casefold() for table in tables for column in table.columns}
            pieces = [piece for table in tables for piece in _pieces(table, path, options, wanted)]
            if not pieces:
                raise InputError(
                    "it holds no whole run"
                    + ("; check the --split options" if options.every or options.split_on else "")
                )
        except NoTable as error:
            skipped[str(path)] = str(error)
            continue
        except (InputError, OSError) as error:
            raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
        by_file[path] = pieces
        check_size(size := size + sum(piece.signal.size for piece in pieces))
        for note in (note for table in tables for note in table.notes):
            noted[re.sub(r"\b\d+ |, such as .*", "", note)].setdefault(path, note)
    if not by_file:
        reasons = some((f"{path}: {reason}" for path, reason in skipped.items()), 3)
        raise InputError(reasons if len(skipped) == 1 else f"nothing to import ({reasons or 'no files are left'})")
    for name in options.skip:
        if name.casefold() not in seen:
            raise InputError(f"--skip: {unknown_name('column', name, seen)}")
    notes = []
    for files in noted.values():
        path, note = next(iter(files.items()))
        is_general = len(files) == len(by_file) and len(set(files.values())) == 1
        notes.append(
            note
            if is_general
            else f"{path.name}: {note}" + f" (likewise {len(files) - 1} more files)" * (len(files) > 1)
        )
    return by_file, notes


def _pieces(table: Table, path: Path, options: Options, wanted: list[str]) -> list[Piece]:
    table.drop([column for name in options.skip if (column := table.find(name))])
    each = options.features or table.features
    time = take_time(table, options) if not table.features else None
    properties = take_properties(table, options, wanted)
    rate = table.rate or options.hertz
    if time is None and not rate and "label" not in properties and (labels := take_one_hot(table)) is not None:
        properties["label"] = labels
    channels = channels_of(table, options)
    if not table.columns or all(np.isnan(column.values).all() for column in table.columns):
        raise NoTable("it holds no column of readings")
    for column in table.columns:
        if np.isinf(column.values).any():
            column.values = np.where(np.isinf(column.values), np.nan, column.values)
            table.notes.append(f"infinite values of {column.name} became gaps")
    if not any(channel.role == "sensor" for channel in channels):
        if each:
            raise InputError("no column looks like a sensor; name them with --sensors")
        table.notes.append("no column looks like a sensor; name them with --sensors")
    named = date_in(path.stem)
    if named is not None and (table.date is None or (table.date.dtype == "M8[D]" and named.dtype != "M8[D]")):
        table.date = named
    if table.date is not None and "1700" < str(table.date) < "2200":
        table.meta["date"] = table.date
    if each or (time is None and not rate and is_feature_table(properties.get("label"))):
        return feature_rows(table, channels, properties, each)
    if not table.named:
        table.notes.append("no headings: columns are named by position (--columns names them)")
    if time is None:
        if not rate:
            raise InputError(
                "it has no time column; give the sampling rate, such as --rate '10 Hz' "
                "(or --time COLUMN, or --features 1 if each row is a whole measurement)"
            )
        time = np.arange(len(table.columns[0].values)) / rate
    log = Piece(tuple(channels), np.array([column.values for column in table.columns]), table.meta, time)
    return cut(log, properties, options, table.notes)


def _label(by_file: dict[Path, list[Piece]], options: Options, notes: list[str]) -> list[str]:
    """Give every piece its label and its file's properties. Returns the names of the groups."""
    described, groups, source = describe_paths(list(by_file), options.pattern)
    sources, known = set(), dict.fromkeys(["file", "folder"])
    for (path, pieces), fields in zip(by_file.items(), described, strict=True):
        for piece in pieces:
            is_own = "label" in piece.meta and source != "the pattern"
            piece.meta = fields | piece.meta | ({} if is_own else {"label": fields["label"]})
            if options.label:
                choices = {"folder": path.absolute().parent.name, "file": path.stem}
                if (label := choices.get(options.label, piece.meta.get(options.label))) is None:
                    raise InputError(
                        f"{path}: --label: {unknown_name('field or column', options.label, [*choices, *piece.meta, *(c.name for c in piece.channels)])}"
                    )
                piece.meta["label"] = str(label)
            elif not is_own:
                by_sheet = len(by_file) == 1 and "sheet" in piece.meta and source != "the pattern"
                piece.meta["label"] = piece.meta["sheet"] if by_sheet else fields["label"]
                sources.add("sheet names" if by_sheet else source)
            known |= dict.fromkeys(piece.meta)
    notes += [f"labels from {name}" for name in sorted(sources)]
    everything = [piece for pieces in by_file.values() for piece in pieces]
    for piece, label in zip(everything, unify([piece.meta["label"] for piece in everything], notes), strict=True):
        piece.meta["label"] = label
    for name in options.group:
        if not any(name in piece.meta for piece in everything):
            raise InputError(f"--group: {unknown_name('field or column', name, known)}")
    return list(dict.fromkeys(options.group or [*(name for name in known if name in (*GROUPS, "unit")), *groups]))


def _flags(pieces: list[Piece], channels: list[Channel], options: Options) -> list[Flag]:
    found: dict[tuple[int, str], list[int]] = defaultdict(list)
    if pieces[0].time is None:
        low, high = (
            (f.reduce([piece.signal for piece in pieces], axis=0) for f in (np.fmin, np.fmax))
            if len({p.signal.shape for p in pieces}) == 1 and len(pieces) >= 10
            else (np.zeros((0, 0)),) * 2
        )
        return [
            Flag(channels[row].name, "dead", list(range(len(pieces))))
            for row in np.flatnonzero((low == high).all(axis=1))
        ]
    full_scale = options.supply[0] if options.loads else None
    for number, piece in enumerate(pieces):
        own = {channel.name.casefold() for channel in piece.channels}
        for row, problem in problems(piece.signal, channels, full_scale):
            if channels[row].name.casefold() in own:
                found[row, problem].append(number)
    return [Flag(channels[row].name, problem, runs) for (row, problem), runs in sorted(found.items())]


def _free(name: str) -> str:
    """A property's name, changed if the dataset has its own use for it."""
    return (
        f"{name}_id"
        if name in _TAKEN or name.startswith(("exposure_", "phase_", "amount_"))
        else name.replace("/", "_")
    )


def _runs(pieces: list[Piece], options: Options) -> list[Run]:
    dates = [piece.meta["date"] for piece in pieces if _is_instant(piece.meta.get("date"))]
    origin = min(dates) if dates else None
    is_one_log = len({(piece.meta["file"], piece.meta.get("sheet")) for piece in pieces}) == 1
    keys = dict.fromkeys(key for piece in pieces for key in piece.meta if key != "label")
    whole = {
        key
        for key in keys
        if key not in ("file", "sheet") and all(map(_is_whole, {piece.meta.get(key) for piece in pieces}))
    }
    names = {key: _free(key) for key in keys}
    runs = []
    for piece in pieces:
        meta = {
            names[key]: int(value) if key in whole else value for key, value in piece.meta.items() if key != "label"
        }
        start = piece.offset if is_one_log else np.nan
        if _is_instant(meta.get("date")) and np.isfinite(piece.offset):
            start = (meta["date"] - origin) / np.timedelta64(1, "s") + piece.offset
            meta["date"] = meta["date"] + np.timedelta64(round(piece.offset * 1e6), "us")
        exposed = (span for name, span in piece.phases.items() if re.match(r"expos|sampl|inject|adsor", name, re.I))
        exposure = options.window or next(exposed, (np.nan, np.nan))
        runs.append(Run(piece.signal, piece.meta["label"], start, exposure, piece.phases, None, piece.amounts, meta))
    return runs


def _is_instant(date: object) -> bool:
    return isinstance(date, np.datetime64) and date.dtype != "M8[D]"


def _is_whole(value: object) -> bool:
    if isinstance(value, str):
        return bool(re.fullmatch(r"[0-9]{1,9}", value))
    return type(value) is float and value.is_integer() and abs(value) < 1e15
