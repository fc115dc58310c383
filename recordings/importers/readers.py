"""One file into tables, by what it holds."""

import re
from pathlib import Path

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.bosch import read_bosch
from enose.recordings.importers.cells import NUMBER
from enose.recordings.importers.delimited import as_tabs, read_delimited
from enose.recordings.importers.indexed import INDEXED_LINE, read_indexed
from enose.recordings.importers.labview import read_labview
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import MAX_BYTES, NoTable, Table
from enose.recordings.importers.workbook import read_workbook

_PAIR = re.compile(
    r"([^\W\d][\w .()\[\]%°/-]{0,40}?) ?[:=][ \t]*([-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|nan)(?![\d:])"
    r"(?: ?(ppm|ppb|k?ohms?|m?V|Hz|hPa|[°*]?C|%)(?![\w:=]))?",
    re.I,
)
_MONITOR_STAMP = re.compile(r"^\[?((?:\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d(?:\.\d+)?)(?: ->|\](?![,;\t])) ?", re.M)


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
    if path.suffix.lower() == ".bmerawdata" or '"configHeader"' in text[:200] or text[:100].lstrip().startswith("{"):
        return [read_bosch(text, path)]
    if "LabVIEW Measurement" in text[:100]:
        return [read_labview(text, options)]
    if "1:" in text[:2000] and INDEXED_LINE.search(text, 0, 2000):
        return [read_indexed(text)]
    table = read_delimited(_serial_log(text), options)
    if not table.named:
        _name_openqcm(table)
    return [table]


def _serial_log(text: str) -> str:
    """A plain table from a terminal's `12:00:00.000 -> ` or `[12:00:00]` stamps, or from `name: value` pairs."""
    middle = text[(start := max(len(text) // 2 - 1000, 0)) : start + 2000]
    if ":" not in middle and "=" not in middle:
        return text
    probe = middle.split("\n")[1:-1]
    probe = [_MONITOR_STAMP.sub("", line) for line in probe if line.strip()]
    keyed = [line for line in probe if _PAIR.match(line.strip()) and line[0] != "#"]
    if 2 * len(keyed) > len(probe) and len({_PAIR.findall(line)[0][0] for line in keyed}) <= len(keyed) / 2:
        return _keyed_log(text)
    if not _MONITOR_STAMP.search(middle):
        return text
    marks = [mark for mark in ("\t", ";", ",") if 2 * sum(mark in line for line in probe) > len(probe)]
    separator = next(iter(marks), " ")
    head, *rest = re.split(rf"(?m)(?=^[-\d:. \[]+(?:->|\]) ?{NUMBER.pattern})", text, maxsplit=1)
    return _MONITOR_STAMP.sub(f"time{separator}", head) + _MONITOR_STAMP.sub(rf"\1{separator}", "".join(rest))


def _keyed_log(text: str) -> str:
    """A row ends when a name comes round again, so one reading may take one line or several."""
    rows: list[dict[str, str]] = [{}]
    counts: dict[str, int] = {}
    for line in text.split("\n"):
        stamp = _MONITOR_STAMP.match(line)
        for name, value, unit in _PAIR.findall(line):
            heading = f"{name.strip()} [{unit}]" if unit else name.strip()
            if heading in rows[-1]:
                rows.append({})
            if stamp:
                rows[-1].setdefault("clock", stamp[1])
            rows[-1][heading] = value
            counts[heading] = counts.get(heading, 0) + 1
    names = ["clock"] * any("clock" in row for row in rows) + [
        name for name, n in counts.items() if n > len(rows) / 20 + 1
    ]
    return as_tabs([names, *([row.get(name, "") for name in names] for row in rows)])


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
