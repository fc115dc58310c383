"""Workbooks: every sheet that holds a table."""

import datetime
import io
import re
import warnings
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.importers.body import SUMMARY
from enose.recordings.importers.cells import NUMBER, STAMP
from enose.recordings.importers.dates import date_in, read_stamps
from enose.recordings.importers.delimited import as_tabs, read_delimited
from enose.recordings.importers.headings import split_heading
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import MAX_BYTES, Column, NoTable, Table


def read_workbook(data: bytes, options: Options) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    warnings.filterwarnings("ignore", "The default load_merged_cells")  # either default suits
    try:
        if (
            data.startswith(b"PK")
            and sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).filelist) > MAX_BYTES
        ):
            raise InputError("the workbook unpacks to more than the limit of 1 GiB; save it as CSV")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"it is damaged, locked or not a workbook ({error})") from None
    tables, skipped = {}, []
    for name, rows in sheets.items():
        try:
            tables[name] = _crystal_sheet(rows, options) or _plain_sheet(rows, options)
        except NoTable:
            skipped.append(name)
    longest = max((len(table.columns[0].values) for table in tables.values()), default=0)
    # A few numbers on a cover sheet are not a run.
    skipped += [name for name, table in tables.items() if len(table.columns[0].values) < min(5, longest)]
    kept = {name: table for name, table in tables.items() if name not in skipped}
    if not kept:
        raise NoTable("no sheet holds a table of numbers")
    for name, table in kept.items():
        table.notes += [f"skipped sheet {other}, which holds no measurements" for other in skipped]
        table.meta |= {"sheet": name} if len(kept) > 1 else {}
    return list(kept.values())


def _plain_sheet(rows: list[list[Any]], options: Options) -> Table:
    for index, cells in enumerate(zip(*rows, strict=True)):
        kinds = set(map(type, cells))
        if datetime.timedelta in kinds or {datetime.date, datetime.datetime} <= kinds or str in kinds:
            for row in rows:
                row[index] = _spelt(row[index], datetime.datetime in kinds)
    table = read_delimited(as_tabs(rows), options)
    return replace(table, notes=["workbook", *table.notes[1:]])


def _spelt(cell: Any, with_clock: bool) -> Any:
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return f"{cell} 00:00:00" if with_clock and type(cell) is datetime.date else cell


def _is_number(cell: Any) -> bool:
    return isinstance(cell, int | float) or bool(isinstance(cell, str) and NUMBER.fullmatch(cell))


def _date_among(cells: list[Any], options: Options, notes: list[str]) -> np.datetime64 | None:
    """A date cell, a typed date, or the count of days that a date cell holds once its format is lost."""
    if (date := date_in(" ".join(map(str, cells)))) is not None:
        return date
    for cell in cells:
        if isinstance(cell, int | float) and 30000 < cell < 60000:
            return np.datetime64("1899-12-30") + int(cell)
        if isinstance(cell, str) and STAMP.fullmatch(cell) and re.search(r"\d{4}|\d/\d|\.\d+\.", cell):
            return read_stamps(np.array([cell], object), options.dates, None, notes)[1]
    return None


def _crystal_sheet(rows: list[list[Any]], options: Options) -> Table | None:
    """A QCM array's sheet without headings: coatings, base frequencies, seconds, then one shift per crystal."""
    rows = [row for row in rows if any(_is_number(cell) for cell in row[-3:]) and not SUMMARY.fullmatch(str(row[0]))]
    columns = list(zip(*rows, strict=True))
    for index, coatings in enumerate(columns[: -3 if not options.columns else 0]):
        count = len(columns) - index - 3
        names = [split_heading(cell)[0] for cell in coatings[:count] if isinstance(cell, str) and cell.strip()]
        if len(names) != count or any(coatings[count:]) or any(columns[index + 1][count:]):
            continue
        try:
            bases = np.array(
                [re.sub(r"[\s.,](?=\d{3}\b)", "", c) if isinstance(c, str) else c for c in columns[index + 1][:count]],
                float,
            )
            series = np.array(
                [[np.nan if cell == "" else cell for cell in cells] for cells in columns[index + 2 :]], float
            )
        except (ValueError, TypeError):
            continue
        if len(coatings) > count and (bases > 1e6).all():
            shifts = [Column(name, "Hz", values, "sensor") for name, values in zip(names, series[1:], strict=True)]
            notes = ["workbook of QCM shifts, named by the coatings listed beside them"]
            return Table(
                [Column("time", "s", series[0]), *shifts],
                notes,
                date=_date_among(rows[0][:index], options, notes),
                meta={
                    f"base_frequency_{name}".replace("/", "_"): base for name, base in zip(names, bases, strict=True)
                },
            )
    return None
