"""Whole JSON documents, Edge Impulse's among them: which of their lists are runs, sensors or settings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from enose.physics.spelling import option
from enose.recordings import InputError, some
from enose.recordings.importers.cells import STAMP, is_value
from enose.recordings.importers.headings import KEY, LABEL, PART, SUBSTANCE, TIME
from enose.recordings.importers.options import Options
from enose.recordings.importers.records import flatten, from_records, is_word
from enose.recordings.importers.table import NoTable, Table
from enose.recordings.importers.together import BY_HEADING

_NO_NAME = re.compile(r"(?i)values?|data|readings?|samples?|state|[xyv]|ch\d+")
_FEWEST = 5
"""A shorter list holds settings."""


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
    found = list(_series(document, "top", {}, options)) if _has_parts(document) else []
    if isinstance(document, dict) and not any(map(_is_long, found)):
        found += _object_a_sensor(document)
    places = dict.fromkeys(series.place for series in found if _is_long(series) and series.place not in options.skip)
    if not places:
        raise NoTable("it is JSON with no list of readings")
    if len(places) > 1 and options.label == BY_HEADING:
        found = [series._replace(around={BY_HEADING: series.place} | series.around) for series in found]
    elif len(places) > 1:
        raise InputError(
            f"it holds several lists of readings ({some(places)}); give {option('label', BY_HEADING)} if they name "
            f"samples, or leave out all but one with {option('skip')}"
        )
    lists = [_records(series, options) for series in found if series.place in places]
    tables = [_as_table(run, options) for run in _join_sensors(lists, options)]
    tables[0].fates |= {series.place: "skipped" for series in found if series.place not in places}
    return tables


class _Records(NamedTuple):
    rows: list[dict[str, str]]
    meta: dict[str, str]
    fates: dict[str, str]
    are_named: bool


def _as_table(records: _Records, options: Options) -> Table:
    table = from_records(records.rows, options, "JSON")
    table.meta |= records.meta
    table.fates |= records.fates
    table.named = records.are_named or bool(options.columns)
    return table


def _join_sensors(lists: list[_Records], options: Options) -> list[_Records]:
    """Several lists are runs. If their readings have no names, a field may name a sensor for each list instead."""
    firsts = [records.meta | records.rows[0] for records in lists]
    readings = [name for name, cell in lists[0].rows[0].items() if is_value(cell) and not STAMP.fullmatch(cell)]
    if not all(_NO_NAME.fullmatch(name) or TIME.fullmatch(name) for name in readings):
        return lists
    keys = [key for key, cell in (firsts[-1] | firsts[0]).items() if not (STAMP.fullmatch(cell) or TIME.fullmatch(key))]
    keys = [key for key in keys if key not in (*readings, options.label, *options.group)]
    fields = {key: [_as_name(first.get(key, "")) for first in firsts] for key in keys}
    fields = {key: names for key, names in fields.items() if len(set(names)) > 1}
    for key, names in fields.items():
        if KEY.fullmatch(key) or any(_is_part(name) or name in options.sensors for name in names):
            return _tall(lists, key, options)
    if not options.label and not any(map(_is_label, firsts[0])):
        for key, names in fields.items():
            raise InputError(
                f"its field {key} ({some(names, 3)}) could hold labels or the names of sensors; "
                f"give {option('label', key)}, or list them in {option('sensors')}"
            )
    return lists


def _tall(lists: list[_Records], key: str, options: Options) -> list[_Records]:
    """A row for each reading, with its `key` as `sensor`. A run has one label, and one list of each sensor."""
    runs: dict[tuple[Any, ...], list[dict[str, str]]] = defaultdict(list)
    seen = Counter[tuple[Any, ...]]()
    for records in lists:
        first = records.meta | records.rows[0]
        sensor = _as_name(first.pop(key, ""))
        labels = [cell for field, cell in first.items() if LABEL.fullmatch(field) or field == options.label]
        seen[sensor, *labels] += 1
        rows = [{field: cell for field, cell in (records.meta | row).items() if field != key} for row in records.rows]
        runs[seen[sensor, *labels], *labels] += [dict(row, sensor=sensor) for row in rows]
    return [lists[0]._replace(rows=rows, meta={}) for rows in runs.values()]


def _as_name(cell: str) -> str:
    return f"S{cell}" if is_value(cell) else cell or "unnamed"


def _is_part(name: Any) -> bool:
    """D1 names a column of dissipation, but as a value it is more often a day or a dose."""
    return isinstance(name, str) and bool(PART.search(name)) and not re.match(r"(?i)d\d", name)


def _is_label(key: str) -> bool:
    return bool(LABEL.fullmatch(key) or SUBSTANCE.fullmatch(key))


def _records(series: _Series, options: Options) -> _Records:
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
        words = {cell for cell in item if is_word(cell)}
        is_names = 0 < len(words) == len(item)
        if key in options.skip:
            fates[key] = "skipped"
        elif is_names and key not in around:  # in another object, they are as often tags or units
            fates[key] = f"left out: a list of words ({option('columns')} names the columns)"
        elif is_names and all(isinstance(row, list) and len(row) == len(item) for row in rows):
            rows = [dict(zip(item, row, strict=True)) for row in rows]
            fates[key] = "names the columns"
        elif len(item) == len(rows):
            is_axis = key == "labels" and len(set(map(str, item))) == len(item) and STAMP.fullmatch(str(item[0]))
            columns["time" if is_axis else key] = item  # a chart's labels are its time axis
        elif len(item) > max(0.8 * len(rows), _FEWEST) and not rows[0]:
            raise InputError(f"its list {key} has {len(item)} values, not {len(rows)}; {option('skip')} it")
        else:
            fates[key] = "left out: it does not fit the readings"
    records = [flatten({key: item[n] for key, item in columns.items()}) | flatten(row) for n, row in enumerate(rows)]
    meta = flatten({key: item for key, item in around.items() if key not in lists})
    return _Records(records, meta, fates, isinstance(rows[0], dict))


def _series(node: Any, place: str, around: dict[str, Any], options: Options) -> Iterator[_Series]:
    if isinstance(node, list):
        runs = [series for index in range(len(node)) for series in _in_item(node, index, place, around, options)]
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
    around = around | _described(parts) | {key: item for key, item in node.items() if key not in parts}
    found = {key: list(_series(item, key, around, options)) for key, item in parts.items()}
    inner = [series for key in parts for series in found[key]]
    nested = dict(_lists({key: item for key, item in parts.items() if not any(map(_is_long, found[key]))}))
    lengths = sorted(len(item) for key, item in node.items() if key not in parts and isinstance(item, list))
    is_columns = len(lengths) > 1 and lengths[-2] >= max(0.8 * lengths[-1], _FEWEST)
    if is_columns and all(len(series.rows) < lengths[-1] for series in inner):
        yield _Series(place, [{}] * lengths[-1], around, nested)
    yield from (series._replace(nested=nested | series.nested) for series in inner)


def _in_item(items: list[Any], index: int, place: str, around: dict[str, Any], options: Options) -> list[_Series]:
    """The series in an item of a list. A list in it may as well be one sample, unless it is the longer of the two."""
    item = items[index]
    if isinstance(item, list) and len(item) > len(items) and isinstance(item[0], dict):
        # A Node-RED chart names its lists of points in a list beside them.
        lists = {key: names for key, names in around.items() if isinstance(names, list) and len(names) == len(items)}
        named = next(({"sensor": names[index]} for names in lists.values() if all(map(is_word, names))), {})
        return [_Series(place, item, {key: cell for key, cell in around.items() if key not in lists} | named, {})]
    if not isinstance(item, dict):
        return []
    found = list(_series(item, place, around, options))
    length = max((len(cell) for cell in item.values() if isinstance(cell, list)), default=0)
    if not (options.features or any(map(_is_long, found)) or _is_record(item, len(items))):
        return [_Series(place, [{}] * length, around | item, {})]
    return found


def _object_a_sensor(document: dict[str, Any]) -> list[_Series]:
    """In `{"mq2": {"values": [...]}, "mq3": {"values": [...]}}`, the lists that have the same name are columns."""
    around = {key: item for key, item in document.items() if not _has_parts(item)}
    lists = dict(_lists({key: item for key, item in document.items() if key not in around}))
    around |= flatten({key: _values(item) for key, item in document.items() if isinstance(item, dict)})
    endings = Counter(name.rpartition("_")[2] for name, item in lists.items() if len(item) >= _FEWEST)
    lengths = [len(item) for name, item in lists.items() if endings[name.rpartition("_")[2]] > 1]
    return [_Series("top", [{}] * max(lengths), around, lists)] if lengths else []


def _is_record(node: dict[str, Any], count: int) -> bool:
    """Of `count` objects, one that has a longer list and no time or label holds a sensor's readings instead."""
    values = _values(node)
    has_readings = any(isinstance(item, list) and len(item) > count for item in node.values())
    has_label = any(map(_is_label, values)) and not any(map(_is_part, values.values()))
    return not has_readings or any(map(TIME.fullmatch, values)) or (has_label and count >= _FEWEST)


def _described(parts: dict[str, Any]) -> dict[str, str]:
    """The values of objects that hold no list, under joined names."""
    objects = {key: item for key, item in parts.items() if isinstance(item, dict)}
    return flatten({key: item for key, item in objects.items() if _values(item) == item})


def _values(node: dict[str, Any]) -> dict[str, Any]:
    return {key: item for key, item in node.items() if not isinstance(item, list | dict)}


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
