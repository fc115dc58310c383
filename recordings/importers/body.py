"""The lines below the headings into columns, a block at a time, so that a large file is never in memory as text."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from enose.recordings.importers.cells import JSON_CELL, MISSING, STAMP, as_column, as_stamps, as_text, read_numbers
from enose.recordings.importers.dialect import Dialect
from enose.recordings.importers.headings import TIME, TIME_WORD, split_heading
from enose.recordings.importers.options import Options
from enose.recordings.importers.remarks import SUMMARY, Remarks, read_remarks, screen
from enose.recordings.importers.table import Column, Table

LARGE_BYTES = 2**26
Block = list[np.ndarray]


def read_body(
    blocks: Iterable[str], size: int, dialect: Dialect, names: Sequence[str], decimal: str | None, options: Options
) -> Table:
    """`size` is the length of all the blocks, or a little more. A column named `-` is left out."""
    table = Table()
    headings = [*names, *[""] * (dialect.width - len(names))]
    columns = [Column(*split_heading(heading or f"ch{n}"), np.empty(0)) for n, heading in enumerate(headings, 1)]
    firsts = {index: cell for index, cell in dialect.valued.items() if headings[index] != "-"}
    plain = [i for i in firsts if not (options.keeps_text(columns[i].name) or JSON_CELL.fullmatch(firsts[i]))]
    stamps = [index for index in plain if STAMP.fullmatch(firsts[index])]
    numeric = [index for index in plain if index not in stamps]
    textual = [index for index in range(len(columns)) if index not in numeric]
    rows = 0
    remarks: Remarks = []
    for text in blocks:
        block = _tidy(text, dialect, textual, decimal)
        if block:
            table.lines["data"] += len(block[0])
        elif screened := screen(text, dialect, len(columns), table, remarks):
            block = _parse(screened, dialect, textual, decimal)
        else:
            continue
        count = len(block[0])
        block += [np.full(count, "", object)] * (len(columns) - len(block))
        for index, (column, values) in enumerate(zip(columns, block, strict=True)):
            if index in stamps:
                values = as_stamps(values)
            elif index in numeric and values.dtype == object:
                cells = values.tolist()
                values, column.unit = read_numbers(cells, column.name, column.unit, decimal, options, table.notes)
            if size > LARGE_BYTES and index in numeric:
                values = _narrowed(values, column.name)
            column.values = _extended(column.values, rows, values, int(1.05 * count * size / len(text)))
        rows += count
    for index, (heading, column) in enumerate(zip(headings, columns, strict=True)):
        column.values = column.values[:rows]
        if heading == "-":
            table.fates[f"column {index + 1}"] = "skipped"
        elif index in plain:
            table.columns.append(column)
        elif heading or any(cell.strip(" ,;") for cell in set(column.values)):
            table.columns.append(as_column(heading or column.name, column.values, options, table.notes, decimal))
    read_remarks(remarks, rows, dialect, table, options)
    return table


def _extended(store: np.ndarray, used: int, values: np.ndarray, expected: int) -> np.ndarray:
    """Room is made once, for the rows expected. Joining the blocks at the end would need the memory twice."""
    if not used:
        return values
    end = used + len(values)
    if end > len(store) or not np.can_cast(values.dtype, store.dtype):
        store, old = np.empty(max(expected, end + end // 4), np.result_type(store, values)), store
        store[:used] = old[:used]
    store[used:end] = values
    return store


def _narrowed(values: np.ndarray, name: str) -> np.ndarray:
    """Readings of six digits lose nothing as float32. As float64 they would take more room than their text."""
    largest = np.fmax.reduce(np.abs(values), initial=1e-30)
    if largest >= 1e6 or TIME.fullmatch(name) or TIME_WORD.search(name) or name == "ch1":
        return values
    scaled = values * 10.0 ** (5 - np.floor(np.log10(largest)))
    return values if (np.abs(scaled - scaled.round()) > 1e-6).any() else values.astype(np.float32)


def _parse(text: str, dialect: Dialect, textual: list[int], decimal: str | None) -> Block:
    """Each column as floats, or as text if it is `textual` or has a cell that is no plain number."""
    import pandas as pd

    layout: dict[str, Any] = {"sep": dialect.separator or r"\s+", "decimal": decimal or ".", "low_memory": False}
    layout["skipinitialspace"] = f"{dialect.separator} " in text[:2000] or '"' in text  # it slows pandas down
    if textual:  # "None" may be a label
        missing = {index: MISSING for index in dialect.valued if index not in textual}
        layout |= {"dtype": dict.fromkeys(textual, object), "keep_default_na": False, "na_values": missing}
    frame = pd.read_csv(io.BytesIO(text.encode()), header=None, **layout)
    if not textual and (values := frame.to_numpy()).dtype.kind in "fi":
        return list(values.astype(float, copy=False).T)
    block = [series.to_numpy() for _, series in frame.items()]
    for index, values in enumerate(block):
        if values.dtype.kind in "fiu":
            block[index] = values.astype(float, copy=False)
        elif index not in textual:
            block[index] = np.array(list(map(as_text, values.tolist())), object)
    return block


def _tidy(text: str, dialect: Dialect, textual: list[int], decimal: str | None) -> Block:
    """The columns of a block in which every line is whole and every number plain. Else nothing."""
    try:
        block = _parse(text, dialect, textual, decimal)
    except (ValueError, IndexError):
        return []
    numbers = [values for index, values in enumerate(block) if index not in textual]
    if len(block) != dialect.width or not numbers or any(values.dtype == object for values in numbers):
        return []
    rows = len(block[0])
    if '"' in text and rows != text.rstrip().count("\n") + 1:
        return []
    if np.isnan(numbers[-1]).any():  # pandas pads short lines, and keeps lines of bare separators
        is_full = dialect.separator and text.count(dialect.separator) == rows * (dialect.width - 1)
        if not is_full or np.isnan(numbers).all(axis=0).any():
            return []
    return [] if 0 in textual and any(map(SUMMARY.fullmatch, block[0][-5:])) else block
