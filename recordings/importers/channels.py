"""Sorting a table's columns into channels and properties of runs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.dataset import Channel, Role
from enose.recordings.importers.headings import any_unit, role_of
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import Column, Table

GROUPS = ("bottle", "day", "batch", "session", "subject", "patient", "board", "device", "group")
RUN = re.compile(
    r"(?:run|trial|exp|experiment|measurement|cycle|repeat|sample|tag)(?:[ _]?(?:id|no|nr|number|#))?|id", re.I
)
_LABEL = re.compile(
    r"(?:(?:class|gas|true|user defined)[ _]?)?(?:label|class)(?:[ _]?(?:name|id|tag))?|target|category", re.I
)
_TEXT_LABEL = re.compile(
    r"(?:gas|analyte|odou?r|smell|vapou?r|substance|compound|sample|quality)(?:[ _]?(?:name|type))?|type", re.I
)


def take_properties(table: Table, options: Options, wanted: Collection[str]) -> dict[str, np.ndarray]:
    """Remove the columns that describe runs, and return their values by name. The label's name is `label`."""
    label = table.find(options.label) if options.label else _label_column(table)
    properties = {}
    if label:
        table.drop([label])
        table.notes.append(f"labels from column {label.name}")
        properties["label"] = unify(_as_labels(label), table.notes)
        if options.label:
            properties[options.label] = properties["label"]
    named = {name.casefold(): name for name in (*GROUPS, *wanted)}
    chosen = {name.casefold() for name in (*options.sensors, *options.inputs, *options.ambient)}
    for column in list(table.columns):
        key = column.name.casefold()
        is_run = RUN.fullmatch(key) and 2 * len(np.unique(column.values)) <= len(column.values)
        if column.is_text or ((key in named or is_run or _LABEL.fullmatch(key)) and key not in chosen):
            table.drop([column])
            name = named.get(key, column.name)
            properties[f"{name}_column" if name == "label" else name] = column.values
    return properties


def channels_of(table: Table, options: Options) -> list[Channel]:
    given: dict[Role, Sequence[str]] = {"sensor": options.sensors, "input": options.inputs, "ambient": options.ambient}
    roles = {table.column(name, f"{role} role").name: role for role, names in given.items() for name in names}
    unit = any_unit(options.unit)
    if options.unit and not unit:
        raise InputError(f"--unit: {options.unit!r} is unknown; try kohm, uS, Hz, V or count")
    guessed = [column.role or role_of(column.name, column.unit) for column in table.columns]
    if options.sensors:
        guessed = ["ambient" if role == "sensor" else role for role in guessed]
    elif "sensor" not in guessed:
        guessed = ["sensor" if role == "input" else role for role in guessed]
    channels = []
    for column, name, guess in zip(table.columns, numbered([c.name for c in table.columns]), guessed, strict=True):
        final = roles.get(column.name, guess)
        channels.append(Channel(name, column.unit or (unit if final == "sensor" else ""), final))
    return channels


def numbered(names: list[str]) -> list[str]:
    """Repeated names become MQ3_1, MQ3_2."""
    total, seen = Counter(name.casefold() for name in names), Counter[str]()
    result = []
    for name in names:
        key = name.casefold()
        seen[key] += 1
        while total[key] > 1 and f"{key}_{seen[key]}" in total:
            seen[key] += 1
        result.append(f"{name}_{seen[key]}" if total[key] > 1 else name)
    return result


def unify(labels: Iterable[str], notes: list[str]) -> np.ndarray:
    """Labels that differ only in case, accents' encoding or a full stop take their commonest spelling."""
    labels = list(labels)
    usual: dict[str, str] = {}
    spelling = {}
    for label, _ in Counter(labels).most_common():
        if "\ufffd" in label:
            raise InputError(f"the label {label!r} is not UTF-8; give --encoding, such as cp1252")
        key = unicodedata.normalize("NFKC", label).casefold().strip().rstrip(".")
        spelling[label] = usual.setdefault(key, unicodedata.normalize("NFC", label))
        if spelling[label] != unicodedata.normalize("NFC", label):
            notes.append(f"read the label {label!r} as {spelling[label]!r}")
    return np.array([spelling[label] for label in labels], object)


def _label_column(table: Table) -> Column | None:
    texts = [column for column in table.columns if column.is_text]
    candidates = [column for column in table.columns if _LABEL.fullmatch(column.name)]
    candidates += [column for column in texts if _TEXT_LABEL.fullmatch(column.name)]
    if not table.named and len(texts) == 1 and texts[0].values.all():
        candidates += texts
    return next((column for column in candidates if column.is_text or np.isfinite(column.values).any()), None)


def _as_labels(column: Column) -> list[str]:
    values = column.values
    if not column.is_text:
        distinct, rows = np.unique(values, return_inverse=True)
        return list(
            np.array(["" if np.isnan(n) else f"{n:.15g} {column.unit}".strip() for n in distinct], object)[rows]
        )
    for label in {label for label in set(values) if re.match("'[-=+@]", label)}:  # as `enose export` guards them
        values = np.where(values == label, label[1:], values)
    filled = np.flatnonzero(values != "")
    if len(filled) and filled[0] == 0 and (np.diff(filled) > 1).all():  # typed once, at the top of each block
        return list(np.repeat(values[filled], np.diff(filled, append=len(values))))
    return list(values)
