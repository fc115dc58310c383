"""Files in, the standard dataset out."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.dataset import Layout, from_runs, group_names
from enose.recordings.files import replacing
from enose.recordings.importers.amounts import add_amounts, amount_rules
from enose.recordings.importers.health import Flag, find_flags
from enose.recordings.importers.labelling import add_labels, as_runs
from enose.recordings.importers.loading import load_files
from enose.recordings.importers.merging import apply_divider, choose_array, share_channels, share_rate
from enose.recordings.importers.options import Options
from enose.recordings.importers.paths import find_files
from enose.recordings.storage import save

if TYPE_CHECKING:
    import xarray as xr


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


@np.errstate(over="ignore", invalid="ignore")  # infinite readings and times are dealt with where they matter
def _assemble(found: list[Path], chosen: Options, skipped: dict[str, str]) -> Imported:
    rules = amount_rules(chosen)
    wanted = [*chosen.group, *(rule.source for rule in rules if isinstance(rule.source, str))]
    by_file, notes = load_files(found, chosen, wanted, skipped)
    groups = add_labels(by_file, chosen, notes)
    pieces = choose_array([piece for pieces in by_file.values() for piece in pieces], chosen, notes)
    add_amounts(pieces, rules, notes)
    if chosen.window and (clock := pieces[0].time) is not None and 2 * pieces[0].step < clock[0] < chosen.window[1]:
        start, end = (f"{clock[0] + time:g}" for time in chosen.window)
        notes.append(f"--exposure counts from each run's first sample: in the first, {start} to {end} s by its clock")
    channels = share_channels(pieces)
    is_features = pieces[0].time is None
    if odd := next((piece for piece in pieces if (piece.time is None) != is_features), None):
        raise InputError(f"{odd.meta['file']} and {pieces[0].meta['file']} mix curves and features; import them apart")
    flags = find_flags(pieces, channels, chosen.supply[0] if chosen.loads else None)
    if chosen.loads:
        channels = apply_divider(pieces, channels, chosen, notes)
    rate = (chosen.hertz or 1.0) if is_features else share_rate(pieces, chosen, notes)
    if chosen.window and chosen.window[0] * rate >= max(piece.signal.shape[1] for piece in pieces):
        raise InputError("--exposure starts after every run has ended")
    runs = as_runs(pieces, chosen)
    groups = [name for name in groups if any(name in run.meta for run in runs)]
    attrs = {"axis": "feature"} if is_features and not chosen.hertz else {}
    layout = Layout(channels, rate, "measured", groups=groups, attrs=attrs)
    used = {piece.meta["file"] for piece in pieces}
    files = [path for path, own in by_file.items() if own[0].meta["file"] in used]
    return Imported(from_runs(layout, runs), files, notes, flags, skipped)
