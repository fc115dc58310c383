"""One file into tables, by what it holds."""

import re
from pathlib import Path

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.bosch import read_bosch
from enose.recordings.importers.delimited import read_delimited
from enose.recordings.importers.indexed import INDEXED_LINE, read_indexed
from enose.recordings.importers.labview import read_labview
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import MAX_BYTES, NoTable, Table
from enose.recordings.importers.terminal import as_delimited
from enose.recordings.importers.workbook import read_workbook


def read_file(path: Path, options: Options) -> list[Table]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError("it is larger than the limit of 1 GiB; cut it into several files")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(data, options)
    if data.startswith((b"\x89HDF", b"CDF\x01")):
        raise NoTable("it is a NetCDF file, which other commands read as it is")
    # LabVIEW writes in the Windows code page.
    encoding = options.encoding or ("cp1252" if data.startswith(b"LabVIEW") else "utf-8-sig")
    text = data.decode(encoding, "replace").lstrip("\ufeff").rstrip("\0\x1a")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text or "\x1b" in text:
        if text.count("\0", 0, 400) > len(text[:400]) // 10:
            raise InputError("it is not UTF-8 text; if it was saved as Unicode, give --encoding utf-16")
        text = re.sub(r"\0|\x1b\[[\d;]*[A-Za-z]", "", text)
    if not text or text.isspace():
        raise NoTable("it is empty")
    if path.suffix.lower() == ".bmerawdata" or re.search('"(?:config|rawData)(?:Header|Body)"', text[:200]):
        return [read_bosch(text, path)]
    if "LabVIEW Measurement" in text[:100]:
        return [read_labview(text, options)]
    if "1:" in text[:2000] and INDEXED_LINE.search(text, 0, 2000):
        return [read_indexed(text)]
    table = read_delimited(as_delimited(text), options)
    if not table.named:
        _name_openqcm(table)
    for column in table.columns:  # a crystal's frequency in the millions is in Hz
        if "freq" in column.name.lower() and not (column.unit or column.is_text) and (column.values > 1e6).any():
            column.unit = "Hz"
    return [table]


def _name_openqcm(table: Table) -> None:
    """The openQCM program writes date, time, frequency and temperature without headings."""
    if [column.is_text for column in table.columns] == [True, True, False, False]:
        frequency, temperature = table.columns[2:]
        if np.mean(frequency.values > 1e6) > 0.5 and np.mean(np.abs(temperature.values) < 150) > 0.5:
            for column, name, unit in zip(
                table.columns, ("date", "time", "frequency", "temperature"), ("", "", "Hz", "degC"), strict=True
            ):
                column.name, column.unit = name, unit
            table.named = True
            table.notes.append("openQCM log")
