"""LabVIEW measurement files (.lvm): a file header, then segments that each may have a header of their own."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.cells import decimal_mark
from enose.recordings.importers.delimited import read_body
from enose.recordings.importers.dialect import Dialect, split
from enose.recordings.importers.headings import any_unit
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import Column, NoTable, Table


def read_labview(text: str, options: Options) -> Table:
    separator = "," if re.search(r"^Separator\WComma", text[:2000], re.M | re.I) else "\t"
    text = re.sub(r"(?s)\*\*\*Start_Special\*\*\*.*?(?:\*\*\*End_Special\*\*\*[^\n]*|\Z)", "", text)
    headers: list[dict[str, list[str]]] = []
    segments: list[list[str]] = []
    header: dict[str, list[str]] = {}
    is_new = False
    for line in text.split("\n"):
        if line[:1].isalpha():
            key, *cells = split(line, separator)
            header[key], is_new = cells, True
        elif "X_Value" in header and line.strip(" \t,") and not line.startswith("*"):
            if is_new:
                headers.append(dict(header))
                segments.append([])
            segments[-1].append(line)
            is_new = False
    if not segments:
        raise NoTable("the LabVIEW file has no rows below an X_Value heading")
    if any(other["X_Value"] != headers[0]["X_Value"] for other in headers):
        raise InputError("its segments hold different channels; save them as separate files")
    names = ["X_Value", *headers[0]["X_Value"]]
    lines = [line for segment in segments for line in segment]
    sample = [split(line, separator) for line in lines[:8]]
    width = len(sample[0])
    valued = [index for index, name in enumerate(names[:width]) if name != "Comment"]
    decimal = options.decimal or header.get("Decimal_Separator", [""])[0] or decimal_mark(sample[0], ";")
    if decimal not in (".", ",") or not valued:
        raise InputError("its LabVIEW header is damaged")
    notes = ["LabVIEW measurement file"]
    dialect = Dialect(separator, width, valued, [row for row in sample if len(row) == width])
    headings = ["time [s]" if name == "X_Value" else name or "-" for name in names]
    for index, unit in enumerate(headers[0].get("Y_Unit_Label", [])[: len(names) - 1], 1):
        if names[index] != "X_Value" and any_unit(unit):
            headings[index] = f"{re.sub(rf' *[(]{re.escape(unit)}[)]$', '', names[index])} [{unit}]"
    columns = read_body("\n".join(lines), dialect, headings, decimal, options, notes)
    columns = [c for c in columns if c.name == "time" or (not c.is_text and not np.isnan(c.values).all())]
    if columns and columns[0].name == "time" and not columns[0].is_text and len(columns[0].values) == len(lines):
        columns[0] = Column("time", "s", _time(columns[0].values, headers, segments))
    return Table(columns, notes, date=_started(headers[0]))


def _time(written: np.ndarray, headers: list[dict[str, list[str]]], segments: list[list[str]]) -> np.ndarray:
    """The X column or X0 + i Delta_X. A segment that starts again from zero is placed by its header's time."""
    pieces = np.split(written, np.cumsum([len(segment) for segment in segments])[:-1])
    first = _started(headers[0])
    for index, header in enumerate(headers):
        if np.isnan(pieces[index]).all():
            steps = {_number(cell) for cell in header.get("Delta_X", []) if cell}
            if len(steps) != 1:
                raise InputError("it has no X column and its channels do not share one Delta_X")
            pieces[index] = _number(next(iter(header.get("X0", [])), "0")) + steps.pop() * np.arange(len(pieces[index]))
        started = _started(header)
        if index and pieces[index][0] <= pieces[index - 1][-1] and first is not None and started is not None:
            pieces[index] = pieces[index] + (started - first) / np.timedelta64(1, "s")
    return np.concatenate(pieces)


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        raise InputError(f"{cell[:40]!r} in its LabVIEW header is not a number") from None


def _started(header: dict[str, list[str]]) -> np.datetime64 | None:
    with suppress(KeyError, IndexError, ValueError):
        stamp = f"{header['Date'][0]} {header['Time'][0].replace(',', '.')[:15]}"
        return np.datetime64(datetime.strptime(stamp if "." in stamp else f"{stamp}.0", "%Y/%m/%d %H:%M:%S.%f"))
    return None
