"""A dataset as CSV, with a description beside it from which `enose import` restores the whole dataset."""

import csv
import json
import math
from collections.abc import Mapping
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TextIO

import numpy as np

from enose.physics.errors import InputError
from enose.physics.job import overwriting
from enose.recordings.dataset import group_names, sample_rate
from enose.recordings.features import feature_columns
from enose.recordings.files import as_cell, check_writable, replacing, write_text
from enose.recordings.kinds import Kind, description_path, kind_of
from enose.recordings.messages import Progress
from enose.recordings.sources import dataset_sources
from enose.recordings.storage import Source, load

if TYPE_CHECKING:
    import xarray as xr

Table = Literal["signal", "monitor", "runs", "features"]
_SERIES = {"signal": ("channel", "unit", "time"), "monitor": ("quantity", "quantity_unit", "cycle_time")}
_VALUES_AT_ONCE = 200_000
DESCRIPTION_VERSION = 1


def export_csv(source: Source, path: str | Path, table: Table = "signal", progress: Progress | None = None) -> None:
    """Write a row for each sample of `signal` or `monitor`, or for each run: its properties, or its `features`.

    A gap is an empty cell. Everything else about the signal's runs goes into `description_path(path)`.
    """
    data = load(source)
    if table not in ("runs", "features") and table not in data:
        raise InputError(f"this dataset has no {table}; export 'signal', 'runs' or 'features'")
    if table == "features" and "sensor" not in data["role"].values:
        raise InputError("the dataset has no channel with the role 'sensor' to take features from")
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".nc", ".json", ".parquet"):
        raise InputError(f"cannot write {path}: the export is CSV, so its name should end in .csv")
    inputs = (source,) if isinstance(source, str | Path) else ()
    check_writable(description_path(path) if table == "signal" else None, kind=Kind.EXPORT)
    with (
        overwriting(_is_monitor_table(Path(path), data)),
        replacing(path, inputs, Kind.EXPORT, dataset_sources(data)) as scratch,
        scratch.open("w", encoding="utf-8", newline="") as file,
    ):
        if table == "runs":
            _write_runs(data, file)
        elif table == "features":
            _write_features(data, file, progress)
        else:
            _write_series(data, table, file, progress)
    description = description_path(path)
    if table == "signal":
        write_text(description, json.dumps(_describe(data), default=lambda value: value.tolist()), Kind.EXPORT)
    elif description.is_file() and kind_of(description) == Kind.EXPORT:
        description.unlink()  # it described the table that has just been replaced


def _is_monitor_table(path: Path, data: "xr.Dataset") -> bool:
    """Such a table has no description, so only its heading tells it from a log."""
    if "monitor" not in data or not path.is_file():
        return False
    headings = map(heading, data["quantity"].values, data["quantity_unit"].values)
    expected = f"{_line(['run', 'label', 'time [s]', *headings])}\n".encode()
    with path.open("rb") as file:
        return file.read(len(expected)) == expected


def _describe(data: "xr.Dataset") -> dict[str, Any]:
    data = data.assign(samples=data["samples"].clip(max=data.sizes["time"]))  # it may have been thinned or cut
    variables = {}
    for name, variable in data.drop_vars(["signal", "time", "units"], errors="ignore").variables.items():
        values = variable.values.astype(str) if variable.dtype.kind == "M" else variable.values
        variables[name] = {"dims": variable.dims, "dtype": variable.dtype.str, "values": values}
    attrs = {name: value for name, value in data.attrs.items() if name != "sources"}
    if not math.isclose(attrs.get("rate", 0), sample_rate(data)):
        attrs["rate"] = sample_rate(data)
    return {
        "enose_export": DESCRIPTION_VERSION,
        "sources": dataset_sources(data),
        "attrs": attrs,
        "dtype": data["signal"].dtype.str,
        "variables": variables,
    }


def _write_series(data: "xr.Dataset", table: str, file: TextIO, progress: Progress | None) -> None:
    names, units, time = (data[name].values for name in _SERIES[table])
    # Even without its description, the table must not pass for measured, or lose the runs that belong together.
    extra = {name: data[name].values for name in group_names(data) if table == "signal" and name in data}
    if table == "signal" and data.attrs.get("origin", "measured") != "measured":
        extra["origin"] = np.full(data.sizes["run"], data.attrs["origin"])
    file.write(_line(["run", "label", "time [s]", *map(heading, names, units), *extra]) + "\n")
    series = data[table].variable
    row = "\0,%.12g" + (",%.9g" if series.dtype == np.float32 else ",%r") * len(names) + "\1\n"
    step = max(_VALUES_AT_ONCE // len(names), 1)
    lengths = data["samples"].values if table == "signal" else np.full(data.sizes["run"], len(time))
    for index, (run, label) in enumerate(zip(data["run"].values, data["label"].values, strict=True)):
        block = np.vstack([time[: lengths[index]], series[index, :, : lengths[index]].values]).T
        ending = _line(["", *(values[index] for values in extra.values())]) if extra else ""
        for first in range(0, len(block), step):
            # One format call for many rows is several times faster than a CSV writer.
            text = row * len(part := block[first : first + step]) % tuple(part.ravel().tolist())
            file.write(text.replace("nan", "").replace("\1", ending).replace("\0", _line([str(run), label])))
        if progress:
            progress(index + 1, data.sizes["run"])


def _write_runs(data: "xr.Dataset", file: TextIO) -> None:
    columns = {"run": data["run"].values, "label": data["label"].values}
    columns |= {str(name): variable.values for name, variable in data.data_vars.items() if variable.dims == ("run",)}
    write_columns(columns | _amounts(data), file)


def _write_features(data: "xr.Dataset", file: TextIO, progress: Progress | None) -> None:
    columns = {"run": data["run"].values, "label": data["label"].values}
    columns["origin"] = np.full(data.sizes["run"], data.attrs.get("origin", ""))
    columns |= {name: data[name].values for name in ("file", *group_names(data)) if name in data}
    features = {heading(*name): values for name, values in feature_columns(data, progress).items()}
    write_columns(columns | _amounts(data) | features, file)


def _amounts(data: "xr.Dataset") -> dict[str, np.ndarray]:
    if "amount" not in data:
        return {}
    headings = map(heading, data["component"].values, data["amount_unit"].values)
    return dict(zip(headings, data["amount"].values.T, strict=True))


def write_columns(columns: Mapping[str, Any], file: TextIO) -> None:
    """As CSV in which text stays text, and NaN is an empty cell."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(as_cell, columns))
    for values in zip(*columns.values(), strict=True):
        writer.writerow(as_cell(x) if isinstance(x, str) else x if x == x else "" for x in values)


def heading(name: str, unit: str) -> str:
    return f"{name} [{unit}]" if unit else name


def _line(cells: list[str]) -> str:
    buffer = StringIO()
    csv.writer(buffer).writerow(map(as_cell, cells))
    return buffer.getvalue().removesuffix("\r\n")
