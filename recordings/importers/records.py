"""JSON: whole documents, Edge Impulse's among them, and objects in the cells of a table."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError, some
from enose.recordings.importers.cells import JSON_CELL, STAMP, as_column, as_text, is_value
from enose.recordings.importers.headings import LABEL, TIME, split_heading
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import Column, NoTable, Table, check_size

# Numbers stay as typed, since one may be a label.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
_ABOUT_THE_RUN = re.compile(r"(?i)meta(?:_?data)?|info|header|properties|attributes")
_FEWEST = 5
"""A shorter list holds settings."""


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
        node = {f"{n}" if name else f"ch{n}": item for n, item in enumerate(node, 1)}
    if not isinstance(node, dict):
        return {name or "value": "" if node is None else str(int(node)) if isinstance(node, bool) else node}
    cells: dict[str, str] = {}
    for key, item in node.items():
        is_own = not name or (key in ("value", "state") and len(node) <= 2)
        cells |= flatten(item, name or key if is_own else f"{name}_{key}")
    return cells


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


class _Series(NamedTuple):
    """A list of samples in a document."""

    place: str
    rows: list[Any]
    around: dict[str, Any]
    """The values and plain lists that stand beside it or above it."""
    nested: dict[str, list[Any]]
    """The plain lists inside the other objects there, under joined names."""


def read_document(document: Any, options: Options) -> list[Table]:
    if isinstance(document, dict) and {"sensors", "values"} <= set(document.get("payload") or ()):
        return [_edge_impulse(document["payload"], options)]
    found = list(_series(document, "top", {})) if _has_parts(document) else []
    if isinstance(document, dict) and not any(map(_is_long, found)):
        found += _object_a_sensor(document)
    places = dict.fromkeys(series.place for series in found if _is_long(series) and series.place not in options.skip)
    if not places:
        raise NoTable("it is JSON with no list of readings")
    if len(places) > 1:
        problem = f"it holds several lists of readings ({some(places)})"
        raise InputError(f"{problem}; leave out all but one with {option('skip')}")
    tables = [_from_series(series, options) for series in found if series.place in places]
    tables[0].fates |= {series.place: "skipped" for series in found if series.place not in places}
    return tables


def _from_series(series: _Series, options: Options) -> Table:
    """A list beside the samples is a further column, names their cells, or holds settings."""
    _, rows, around, nested = series
    if options.transpose:
        if not all(isinstance(row, list) and len(row) == len(rows[0]) for row in rows):
            raise InputError(f"{option('transpose', True)} needs JSON that is a list of equally long lists")
        rows = [list(sample) for sample in zip(*rows, strict=True)]
    columns, fates = {}, {}
    lists = {key: item for key, item in around.items() if isinstance(item, list)}
    lists |= {key: item for key, item in nested.items() if key not in around}
    for key, item in lists.items():
        words = {cell for cell in item if isinstance(cell, str) and not is_value(cell)}
        is_names = 0 < len(words) == len(item)
        if key in options.skip:
            fates[key] = "skipped"
        elif is_names and key not in around:  # in another object, they are as often tags or units
            fates[key] = f"left out: a list of words ({option('columns')} names the columns)"
        elif is_names and all(isinstance(row, list) and len(row) == len(item) for row in rows):
            rows = [dict(zip(item, row, strict=True)) for row in rows]
            fates[key] = "names the columns"
        elif len(item) == len(rows):
            columns[key] = item
        elif len(item) > max(0.8 * len(rows), _FEWEST) and not rows[0]:
            raise InputError(f"its list {key} has {len(item)} values, not {len(rows)}; {option('skip')} it")
        else:
            fates[key] = "left out: it does not fit the readings"
    records = [flatten({key: item[n] for key, item in columns.items()}) | flatten(row) for n, row in enumerate(rows)]
    table = from_records(records, options, "JSON")
    table.meta |= flatten({key: item for key, item in around.items() if key not in lists})
    table.fates |= fates
    table.named = isinstance(rows[0], dict) or bool(options.columns)
    return table


def _series(node: Any, place: str, around: dict[str, Any]) -> Iterator[_Series]:
    if isinstance(node, list):
        runs = [series for item in node if isinstance(item, dict) for series in _series(item, place, around)]
        are_runs = 2 * sum(map(_is_long, runs)) > len(node)
        yield from runs if are_runs else [_Series(place, node, around, {})]
        return
    # pandas writes a column as {"0": ..., "1": ...}.
    node = {key: list(item.values()) if isinstance(item, dict) and "0" in item else item for key, item in node.items()}
    if len(node) >= _FEWEST and all(isinstance(item, dict) for item in node.values()):
        # Records under keys, as in Firebase.
        if all(key.isdigit() or STAMP.fullmatch(key) for key in node):
            yield _Series(place, [{"time": key} | item for key, item in node.items()], around, {})
        elif 2 * sum(_is_record(item, len(node)) for item in node.values()) > len(node):
            yield _Series(place, list(node.values()), around, {})
    parts = {key: item for key, item in node.items() if _has_parts(item)}
    around = around | dict(_described(parts)) | {key: item for key, item in node.items() if key not in parts}
    found = {key: list(_series(item, key, around)) for key, item in parts.items()}
    inner = [series for key in parts for series in found[key]]
    nested = dict(_lists({key: item for key, item in parts.items() if not any(map(_is_long, found[key]))}))
    lengths = sorted(len(item) for key, item in node.items() if key not in parts and isinstance(item, list))
    is_columns = len(lengths) > 1 and lengths[-2] >= max(0.8 * lengths[-1], _FEWEST)
    if is_columns and all(len(series.rows) < lengths[-1] for series in inner):
        yield _Series(place, [{}] * lengths[-1], around, nested)
    yield from (series._replace(nested=nested | series.nested) for series in inner)


def _object_a_sensor(document: dict[str, Any]) -> list[_Series]:
    """In `{"mq2": {"values": [...]}, "mq3": {"values": [...]}}`, the lists that have the same name are columns."""
    around = {key: item for key, item in document.items() if not _has_parts(item)}
    lists = dict(_lists({key: item for key, item in document.items() if key not in around}))
    endings = Counter(name.rpartition("_")[2] for name, item in lists.items() if len(item) >= _FEWEST)
    lengths = [len(item) for name, item in lists.items() if endings[name.rpartition("_")[2]] > 1]
    return [_Series("top", [{}] * max(lengths), around, lists)] if lengths else []


def _is_record(node: dict[str, Any], count: int) -> bool:
    """Of `count` objects, one that has a longer list and no time or label holds a sensor's readings instead."""
    values = [key for key, item in node.items() if not isinstance(item, list | dict)]
    has_readings = any(isinstance(item, list) and len(item) > count for item in node.values())
    return not has_readings or any(TIME.fullmatch(key) or LABEL.fullmatch(key) for key in values)


def _described(parts: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The values of objects that hold no list, under joined names. A name such as `meta` adds nothing to them."""
    for key, item in parts.items():
        if isinstance(item, dict) and not any(isinstance(value, list) or _has_parts(value) for value in item.values()):
            prefix = "" if _ABOUT_THE_RUN.fullmatch(key) else f"{key}_"
            yield from ((prefix + name, value) for name, value in item.items())


def _lists(node: Any, name: str = "") -> Iterator[tuple[str, list[Any]]]:
    """The plain lists in an object and in those within it, under joined names."""
    if isinstance(node, dict):
        for key, item in node.items():
            yield from _lists(item, f"{name}_{key}" if name else key)
    elif isinstance(node, list) and not _has_parts(node):
        yield name, node


def _is_long(series: _Series) -> bool:
    return len(series.rows) >= _FEWEST


def _has_parts(item: Any) -> bool:
    return isinstance(item, dict) or (isinstance(item, list) and bool(item) and isinstance(item[0], dict | list))


def _edge_impulse(payload: dict[str, Any], options: Options) -> Table:
    names = [f"{sensor['name']} [{sensor.get('units', '').removeprefix('N/A')}]" for sensor in payload["sensors"]]
    rows = [row if isinstance(row, list) else [row] for row in payload["values"]]
    records = [flatten(dict(zip(names, row, strict=True))) for row in rows]
    table = from_records(records, options, "Edge Impulse sample")
    table.rate = 1000 / float(payload["interval_ms"])
    table.meta |= {"device": payload["device_name"]} if payload.get("device_name") else {}
    return table
