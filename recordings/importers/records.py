"""Records into tables: those of JSON and of binary files, and JSON objects in the cells of a table."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError, some
from enose.recordings.importers.cells import JSON_CELL, as_column, as_text, is_value
from enose.recordings.importers.headings import KEY, split_heading
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import Column, Table, check_size

# Numbers stay as typed, since one may be a label.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
_ABOUT_THE_RUN = re.compile(r"(?i)meta(?:_?data)?|info|header|properties|attributes")
_NAMES_ITEM = re.compile(r"(?i)name|n|id|label|type|gas")


def tabulate(columns: Iterable[tuple[str, np.ndarray]], options: Options, note: str) -> Table:
    """A table of headings and their cells: text, or whatever type a binary file holds."""
    table = Table(notes=[note])
    columns = list(columns)
    if options.columns and len(options.columns) != len(columns):
        raise InputError(
            f"{option('columns')} needs a name for each of {some(name for name, _ in columns)}; - skips one"
        )
    for index, (own, values) in enumerate(columns):
        heading = options.columns[index] if options.columns else own
        name, unit = split_heading(heading)
        kind = values.dtype.kind
        if heading == "-":
            table.fates[own] = "skipped"
        elif kind == "M":
            table.columns.append(Column(name, "", values.astype("S")))
        elif kind == "m":
            table.columns.append(Column(name, "s", values / np.timedelta64(1, "s")))
        elif kind in "fiub" and not options.keeps_text(name):
            table.columns.append(Column(name, unit, values.astype(float)))
        else:
            cells = np.array(list(map(as_text, values.tolist())), object)
            table.columns.append(as_column(heading, cells, options, table.notes, options.decimal))
    return table


def from_records(records: Sequence[dict[str, str]], options: Options, note: str) -> Table:
    """A row for each record. A name that a record lacks is a gap there, however rare the name is."""
    names = dict.fromkeys(name for record in records for name in record)
    check_size(len(records), len(names))
    return tabulate(((name, np.array([row.get(name) for row in records], object)) for name in names), options, note)


def flatten(node: Any, name: str = "") -> dict[str, str]:
    """`{"a": {"b": 1}, "c": [2, 3]}` has the cells a_b, c_1 and c_2."""
    if isinstance(node, list):
        node = _by_name(node) or {f"{n}" if name else f"ch{n}": item for n, item in enumerate(node, 1)}
    if not isinstance(node, dict):
        return {name or "value": "" if node is None else str(int(node)) if isinstance(node, bool) else node}
    cells: dict[str, str] = {}
    for key, item in node.items():
        is_own = not name or (key in ("value", "state") and len(node) <= 2) or (key == "v" and "u" in node)
        inner = name or key if is_own else f"{name}_{key}"
        if isinstance(item, dict) and _ABOUT_THE_RUN.fullmatch(key) and not item.keys() & node.keys():
            inner = name
        cells |= flatten(item, inner)
    return cells


def _by_name(items: list[Any]) -> dict[str, Any]:
    """In `[{"name": "MQ2", "value": 7}, ...]` the names tell the readings apart, whatever their order."""
    if not items or not all(isinstance(item, dict) for item in items):
        return {}
    key = next((key for key in items[0] if KEY.fullmatch(key) or _NAMES_ITEM.fullmatch(key)), "")
    named = {item[key]: {k: v for k, v in item.items() if k != key} for item in items if is_word(item.get(key))}
    return named if len(named) == len(items) else {}


def is_word(cell: Any) -> bool:
    return isinstance(cell, str) and not is_value(cell)


def unpack_cells(table: Table, options: Options) -> None:
    """Replace each column of JSON by the columns that it holds."""
    for column in [column for column in table.columns if column.values.dtype == object]:
        if options.keeps_text(column.name) or not any(map(JSON_CELL.fullmatch, column.values[:5])):
            continue
        records = []
        for cell in column.values:
            try:
                node = DECODER.decode(cell if '"' in cell else cell.replace("'", '"'))
                records.append(flatten(node, column.name if isinstance(node, list) else ""))
            except ValueError:
                records.append({})
        unread = [cell for cell, record in zip(column.values, records, strict=True) if cell and not record]
        table.pass_over(unread, sum(map(len, records)))
        inner = from_records(records, replace(options, columns=()), f"column {column.name} holds JSON")
        table.take([column], "unpacked as JSON")
        table.columns += inner.columns
        table.notes += inner.notes
        table.named = True
