"""A dataset as CSV."""

import csv
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TextIO

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.files import as_cell, replacing
from enose.recordings.messages import Progress
from enose.recordings.storage import Source, load

if TYPE_CHECKING:
    import xarray as xr

Table = Literal["signal", "monitor", "runs"]
_SERIES = {"signal": ("channel", "unit", "time"), "monitor": ("quantity", "quantity_unit", "cycle_time")}
_VALUES_AT_ONCE = 200_000


def export_csv(source: Source, path: str | Path, table: Table = "signal", progress: Progress | None = None) -> None:
    """One row per sample of `signal` or `monitor`, or one per run. A gap is an empty cell."""
    data = load(source)
    if table != "runs" and table not in data:
        raise InputError(f"this dataset has no {table}; export 'signal' or 'runs'")
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".nc", ".json", ".parquet"):
        raise InputError(f"cannot write {path}: the export is CSV, so its name should end in .csv")
    inputs = (source,) if isinstance(source, str | Path) else ()
    with replacing(path, inputs) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        if table == "runs":
            _write_runs(data, file)
        else:
            _write_series(data, table, file, progress)


def _write_series(data: "xr.Dataset", table: str, file: TextIO, progress: Progress | None) -> None:
    names, units, time = (data[name].values for name in _SERIES[table])
    file.write(_line(["run", "label", "time [s]", *map(_heading, names, units)]) + "\n")
    series = data[table].variable
    row = "\0,%.12g" + (",%.8g" if series.dtype == np.float32 else ",%.15g") * len(names) + "\n"
    step = max(_VALUES_AT_ONCE // len(names), 1)
    lengths = data["samples"].values if table == "signal" else np.full(data.sizes["run"], len(time))
    for index, (run, label) in enumerate(zip(data["run"].values, data["label"].values, strict=True)):
        block = np.vstack([time, series[index].values])[:, : lengths[index]].T
        for first in range(0, len(block), step):
            # One format call for many rows is several times faster than a CSV writer.
            text = row * len(part := block[first : first + step]) % tuple(part.ravel().tolist())
            file.write(text.replace("nan", "").replace("\0", _line([str(run), label])))
        if progress:
            progress(index + 1, data.sizes["run"])


def _write_runs(data: "xr.Dataset", file: TextIO) -> None:
    columns = {"run": data["run"].values, "label": data["label"].values}
    columns |= {str(name): variable.values for name, variable in data.data_vars.items() if variable.dims == ("run",)}
    if "amount" in data:
        headings = map(_heading, data["component"].values, data["amount_unit"].values)
        columns |= dict(zip(headings, data["amount"].values.T, strict=True))
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(as_cell, columns))
    for values in zip(*columns.values(), strict=True):
        writer.writerow(as_cell(x) if isinstance(x, str) else x if x == x else "" for x in values)


def _heading(name: str, unit: str) -> str:
    return f"{name} [{unit}]" if unit else name


def _line(cells: list[str]) -> str:
    buffer = StringIO()
    csv.writer(buffer).writerow(map(as_cell, cells))
    return buffer.getvalue().removesuffix("\r\n")
