"""Tables whose rows are whole measurements. Their features lie along the dataset's time axis."""

from collections import Counter

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.dataset import Channel
from enose.recordings.importers.channels import numbered
from enose.recordings.importers.cutting import Piece
from enose.recordings.importers.table import Table

_SHORTEST_CURVE = 10


def take_one_hot(table: Table) -> np.ndarray | None:
    """Labels from closing columns of 0 and 1 that mark one class a row."""
    flags = []
    for column in reversed(table.columns):
        if not np.isin(column.values, (0, 1)).all():
            break
        flags.append(column)
    if not 1 < len(flags) < len(table.columns) or not (np.sum([flag.values for flag in flags], axis=0) == 1).all():
        return None
    table.drop(flags)
    table.notes.append("labels from the columns of 0 and 1")
    return np.array([flag.name for flag in flags], object)[np.argmax([flag.values for flag in flags], axis=0)]


def is_feature_table(labels: np.ndarray | None) -> bool:
    """Labels change too often for the rows between to be curves."""
    return labels is not None and len(labels) < _SHORTEST_CURVE * np.count_nonzero(labels[1:] != labels[:-1])


def feature_rows(
    table: Table, channels: list[Channel], properties: dict[str, np.ndarray], each: int | None
) -> list[Piece]:
    sensors = [(c, column) for c, column in zip(channels, table.columns, strict=True) if c.role == "sensor"]
    others = [(c, column) for c, column in zip(channels, table.columns, strict=True) if c.role != "sensor"]
    names = [column.name for _, column in sensors]
    values = np.array([column.values for _, column in sensors]).T
    repeats = set(Counter(names).values())
    if each is None and len(repeats) == 1 and (count := repeats.pop()) > 1:
        # The same heading over neighbouring columns: one condition, read by each channel in turn.
        order = np.argsort([names.index(name) for name in names], kind="stable")
        blocks = values[:, order].reshape(len(values), -1, count).transpose(0, 2, 1)
        layout = tuple(Channel(f"ch{index + 1}", sensors[0][0].unit) for index in range(count))
        table.notes.append(f"the features are {', '.join(dict.fromkeys(names))}")
    else:
        each = each or 1
        if len(sensors) % each:
            raise InputError(f"--features {each} does not divide the {len(sensors)} sensor columns")
        blocks = values.reshape(len(values), -1, each)
        units = [{c.unit for c, _ in sensors[start : start + each]} for start in range(0, len(sensors), each)]
        pairs = zip(numbered(names[::each]), units, strict=True)
        layout = tuple(Channel(name, unit.pop() if len(unit) == 1 else "") for name, unit in pairs)
    table.notes.append(f"a run a row: {blocks.shape[1]} channels of {blocks.shape[2]} features")
    properties = properties | {c.name: column.values for c, column in others if c.role == "ambient"}
    listed = {name: column.tolist() for name, column in properties.items()}
    pieces = []
    for row in np.flatnonzero(np.isfinite(values).any(axis=1)):
        piece = Piece(layout, blocks[row], table.meta | {name: column[row] for name, column in listed.items()})
        for channel, column in others:
            if channel.role == "input":
                is_of_label = channel.name.casefold().startswith(("conc", "ppm")) and "label" in listed
                piece.amounts[listed["label"][row] if is_of_label else channel.name] = column.values[row], channel.unit
        pieces.append(piece)
    return pieces
