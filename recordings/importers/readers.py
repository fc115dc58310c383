"""One file into tables, by what it holds."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from enose.physics.spelling import option
from enose.recordings import InputError
from enose.recordings.importers.arrays import read_matlab, read_numpy, read_parquet, read_tdms
from enose.recordings.importers.bosch import read_bosch
from enose.recordings.importers.delimited import read_delimited
from enose.recordings.importers.documents import read_document
from enose.recordings.importers.labview import read_labview
from enose.recordings.importers.libsvm import is_libsvm, read_libsvm
from enose.recordings.importers.named import pairs, read_named, style_of
from enose.recordings.importers.options import Options
from enose.recordings.importers.records import DECODER, unpack_cells
from enose.recordings.importers.table import MAX_BYTES, NoTable, Table
from enose.recordings.importers.terminal import unwrapped
from enose.recordings.importers.workbook import read_workbook

BLOCK_CHARACTERS = 2**21
WORKBOOK_SIGNS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BINARY = {".parquet": read_parquet, ".npy": read_numpy, ".npz": read_numpy, ".mat": read_matlab, ".tdms": read_tdms}


def read_file(path: Path, options: Options) -> list[Table]:
    """A table for each sheet, group or recording in the file."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError("it is larger than the limit of 1 GiB; cut it into several files")
    with path.open("rb") as file:
        head = file.read(32)
    if head.startswith((b"\x89HDF", b"CDF\x01")):
        raise NoTable("it is a NetCDF file, which other commands read as it is")
    reader = _BINARY.get(path.suffix.lower(), read_workbook if head.startswith(WORKBOOK_SIGNS) else None)
    # LabVIEW writes in the Windows code page.
    encoding = options.encoding or ("cp1252" if head.startswith(b"LabVIEW") else None)
    try:
        tables = reader(path, options) if reader and head else _read_text(path, text_blocks(path, encoding), options)
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        if "out of memory" in str(error):
            raise MemoryError from None
        raise InputError(f"it is damaged or of an unknown form ({type(error).__name__}: {error!s:.100})") from error
    if not tables:
        raise NoTable("it holds no table of numbers")
    for table in tables:
        unpack_cells(table, options)
        if len(tables) == 1:
            table.meta.pop("sheet", None)
    return tables


def text_blocks(path: Path, encoding: str | None) -> Iterator[str]:
    """The file in blocks of whole lines, without a terminal's colour codes."""
    try:
        with path.open(encoding=encoding or "utf-8") as file:
            while text := file.read(BLOCK_CHARACTERS) + file.readline():
                if '"' in text and text.count('"') % 2:  # a quoted cell goes on
                    text += file.read()
                if text.count("\0", 0, 400) > len(text[:400]) // 3:
                    raise UnicodeError("it is full of zero bytes")
                if "\0" in text or "\x1b" in text:
                    text = re.sub(r"\0|\x1b\[[\d;]*[A-Za-z]", "", text)
                yield text.lstrip("\ufeff").rstrip("\x1a")
    except UnicodeError as error:
        problem = f"it is not {encoding or 'UTF-8'} text ({error})"
        usual = "utf-16, cp1252 (Western), cp1251 (Cyrillic), gbk (Chinese), or latin-1 for stray bytes"
        raise InputError(f"{problem}; give {option('encoding')} {usual}") from None


def _read_text(path: Path, blocks: Iterator[str], options: Options) -> list[Table]:
    text = next(blocks, "")
    if not text or text.isspace():
        raise NoTable("it is empty")
    if "LabVIEW Measurement" in text[:100]:
        return [read_labview("".join([text, *blocks]), options)]
    if re.match(r'\s*(?:\{\s*"|\[\s*\{\s*"|\[\s*\[)', text[:999]) or path.suffix.lower() in (".json", ".bmerawdata"):
        text = "".join([text, *blocks])
        is_bosch = '"rawDataBody"' in text or path.suffix.lower() == ".bmerawdata"
        try:
            return [read_bosch(json.loads(text), path)] if is_bosch else read_document(DECODER.decode(text), options)
        except json.JSONDecodeError as error:
            if is_bosch or len(re.findall(r"(?m)^\[?\{.*\}", text[:100_000])) < 2:  # else there is an object a line
                raise InputError(f"its JSON is cut short or damaged at line {error.lineno} ({error.msg})") from None
            return [read_named(text, pairs, options)]
    if is_libsvm(text):
        return [read_libsvm("".join([text, *blocks]))]
    if style := style_of(text, options):
        return [read_named("".join([text, *blocks]), style, options)]
    table = read_delimited(unwrapped(text), options, map(unwrapped, blocks), path.stat().st_size)
    if not table.named and [column.values.dtype.kind for column in table.columns] == list("SSff"):
        _name_openqcm(table)
    return [table]


def _name_openqcm(table: Table) -> None:
    """The openQCM program writes date, time, frequency and temperature without headings."""
    date, time, frequency, temperature = table.columns
    if (frequency.values > 1e6).mean() > 0.5 and (abs(temperature.values) < 150).mean() > 0.5:
        date.name, time.name = "date", "time"
        frequency.name, frequency.unit = "frequency", "Hz"
        temperature.name, temperature.unit = "temperature", "degC"
        table.named = True
        table.notes.append("openQCM log")
