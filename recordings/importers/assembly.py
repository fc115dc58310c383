"""Files in, the standard dataset out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from enose.physics.display import Shown
from enose.physics.spelling import option
from enose.recordings import InputError, Layout, Run, from_runs, note_input, overwriting, save, save_runs
from enose.recordings.dataset import HEATERS
from enose.recordings.export import description_path
from enose.recordings.importers import merging
from enose.recordings.importers.exported import read_export
from enose.recordings.importers.health import Flag, dead_features, find_flags
from enose.recordings.importers.joining import add_amounts, amount_rules
from enose.recordings.importers.labelling import add_labels, as_runs, choose_groups
from enose.recordings.importers.loading import Account, load_files
from enose.recordings.importers.options import Options
from enose.recordings.importers.paths import EXCLUDED, find_files
from enose.recordings.sources import file_sources
from enose.recordings.storage import check_output

if TYPE_CHECKING:
    import xarray as xr


@dataclass(kw_only=True)
class Imported(Shown, Account):
    layout: Layout
    runs: list[Run]
    files: list[Path]
    flags: list[Flag]

    def __repr__(self) -> str:
        counts = f"files {len(self.files)}, runs {len(self.runs)}, channels {len(self.layout.channels)}"
        return self._one_line("", f"{counts}, flags {len(self.flags)}, skipped files {len(self.skipped)}")

    @cached_property
    def dataset(self) -> "xr.Dataset":
        return from_runs(self.layout, self.runs)

    def summary(self) -> dict[str, Any]:
        """What was found and assumed, as plain data for JSON."""
        return {
            "files": len(self.files),
            "runs": len(self.runs),
            "samples": max(run.signal.shape[1] for run in self.runs),
            "axis": self.layout.attrs.get("axis", "time"),
            "rate": self.layout.rate,
            "origin": self.layout.origin,
            "channels": [vars(channel) for channel in self.layout.channels],
            "labels": dict(sorted(Counter(run.label for run in self.runs).items())),
            "groups": {name: len({run.meta.get(name) for run in self.runs}) for name in self.layout.groups},
            "lines": dict(self.lines),
            "columns": self.columns | {channel.name: channel.role for channel in self.layout.channels},
            "notes": self.notes,
            "flags": [vars(flag) for flag in self.flags],
            "skipped": self.skipped,
        }


def import_files(
    paths: str | Path | Iterable[str | Path], output: str | Path | None = None, overwrite: bool = False, **options: Any
) -> Imported:
    """Read `paths` (files, folders or glob patterns), and save the dataset as `output` if that is given.

    `overwrite` lets it replace a file of another kind or from other sources. `Options` lists the other keywords.
    """
    chosen = Options.of(options)
    account = Account()
    found = find_files([paths] if isinstance(paths, str | Path) else paths, chosen.exclude, account.skipped)
    found = [path for path in found if not chosen.join or path.resolve() != Path(chosen.join).resolve()]
    seen = [*found, *(Path(path) for path in account.skipped if not path.endswith(".nc"))]
    account.skipped = {path: reason for path, reason in account.skipped.items() if reason != EXCLUDED}
    with overwriting(overwrite):
        note_input(*seen, chosen.join)
        try:
            sources = file_sources(seen)
            if output is not None:
                check_output(output, sources=sources)
            imported = _assemble(found, chosen, account)
            if imported.layout.origin == "measured":
                imported.layout = replace(imported.layout, attrs={**imported.layout.attrs, "sources": sources})
            if output is not None and sum(run.signal.size for run in imported.runs) > 2**23:
                save_runs(imported.layout, imported.runs, output)  # slower for each run, but it needs no second copy
            elif output is not None:
                save(imported.dataset, output)
        except MemoryError:
            raise InputError("there is not enough memory to import this; import fewer or smaller files") from None
    return imported


@np.errstate(over="ignore", invalid="ignore")  # infinite readings and times are dealt with where they matter
def _assemble(found: list[Path], options: Options, account: Account) -> Imported:
    notes = account.notes
    if len(found) == 1 and description_path(found[0]).is_file():
        if options == Options(encoding=options.encoding, decimal=options.decimal, features=options.features):
            layout, runs = read_export(found[0], options)
            return Imported(**vars(account), layout=layout, runs=runs, files=found, flags=[])
        notes.append(f"with options, {description_path(found[0]).name} is not used: exposure and amounts are lost")
    rules = amount_rules(options)
    wanted = [*options.group, *(source for source in rules.values() if isinstance(source, str))]
    by_file = load_files(found, options, wanted, account)
    pieces = [piece for pieces in by_file.values() for piece in pieces]
    merging.agree_on_channels(pieces, options, notes)
    merging.take_constants(pieces, options, account.columns)
    groups = add_labels(by_file, options, notes)
    groups = choose_groups(pieces, groups, options)
    pieces = merging.choose_array(pieces, options, notes)
    add_amounts(pieces, rules, notes)
    clock = pieces[0].time
    if odd := next((piece for piece in pieces if (piece.time is None) != (clock is None)), None):
        raise InputError(f"{odd.meta['file']} and {pieces[0].meta['file']} mix curves and features; import them apart")
    if options.window and clock is not None and 2 * pieces[0].step < clock[0] < options.window[1]:
        start, end = (f"{clock[0] + time:g}" for time in options.window)
        notes.append(
            f"{option('exposure')} counts from each run's first sample: in the first, {start} to {end} s by its clock"
        )
    rate = (options.hertz or 1.0) if clock is None else merging.share_rate(pieces, options, notes)
    channels, signals = merging.gather(pieces)
    full_scale = options.supply[0] if options.loads else None
    flags = dead_features(signals, channels) if clock is None else find_flags(signals, channels, full_scale)
    if options.loads:
        merging.apply_divider(signals, channels, options, notes)
    if options.window and options.window[0] * rate >= max(signal.shape[1] for signal in signals):
        raise InputError(f"{option('exposure')} starts after every run has ended")
    # `enose export` writes this column for runs that were not measured.
    origins: list[Any] = [p.meta.pop("origin") for p in pieces if p.meta.get("origin") in ("synthetic", "emulated")]
    attrs = {"axis": "feature"} if clock is None and not options.hertz else {}
    if len({piece.meta.get(HEATERS) for piece in pieces}) == 1 and HEATERS in pieces[0].meta:
        for piece in pieces:
            attrs[HEATERS] = piece.meta.pop(HEATERS)
    runs = as_runs(pieces, signals, rate, options)
    groups = [name for name in groups if any(name in run.meta for run in runs)]
    layout = Layout(channels, rate, max(origins, default="measured"), groups=groups, attrs=attrs)
    used = {piece.meta["file"] for piece in pieces}
    files = [path for path, own in by_file.items() if own[0].meta["file"] in used]
    return Imported(**vars(account), layout=layout, runs=runs, files=files, flags=flags)
