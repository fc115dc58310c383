"""Tables whose rows are whole measurements. Their features lie along the dataset's time axis."""

from collections import Counter

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.dataset import Channel
from enose.recordings.importers.channels import numbered
from enose.recordings.importers.cutting import Piece
from enose.recordings.importers.table import NoTable, Table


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


def is_feature_table(labels: np.ndarray | None, is_timed: bool) -> bool:
    """Labels change too often for the rows between to be curves."""
    return labels is not None and bool(len(labels) < (2.5 if is_timed else 10) * np.sum(labels[1:] != labels[:-1]))


def feature_rows(table: Table, log: Piece, properties: dict[str, np.ndarray], each: int | None) -> list[Piece]:
    rows = [row for row, channel in enumerate(log.channels) if channel.role == "sensor"]
    names, units = [table.columns[row].name for row in rows], [log.channels[row].unit for row in rows]
    values = log.signal[rows].T
    repeats = set(Counter(names).values())
    if each is None and len(repeats) == 1 and (count := repeats.pop()) > 1:
        # The same heading over several columns: one condition, read by each channel in turn.
        order = np.argsort([names.index(name) for name in names], kind="stable")
        blocks = values[:, order].reshape(len(values), -1, count).transpose(0, 2, 1)
        layout = tuple(Channel(f"ch{index + 1}", units[0]) for index in range(count))
        table.notes.append(f"the features are {', '.join(dict.fromkeys(names))}")
    elif len(rows) % (each := each or 1):
        raise InputError(f"--features {each} does not divide the {len(rows)} sensor columns")
    else:
        blocks = values.reshape(len(values), -1, each)
        kinds = [set(units[start : start + each]) for start in range(0, len(rows), each)]
        pairs = zip(numbered(names[::each]), kinds, strict=True)
        layout = tuple(Channel(name, kind.pop() if len(kind) == 1 else "") for name, kind in pairs)
    table.notes.append(f"a run a row: {blocks.shape[1]} channels of {blocks.shape[2]} features")
    others = [(c, series.tolist()) for c, series in zip(log.channels, log.signal, strict=True) if c.role != "sensor"]
    listed = {name: column.tolist() for name, column in properties.items()}
    listed |= {channel.name: series for channel, series in others if channel.role == "ambient"}
    pieces = []
    for row in np.flatnonzero(np.isfinite(values).any(axis=1)).tolist():
        piece = Piece(layout, blocks[row], log.meta | {name: column[row] for name, column in listed.items()})
        if log.time is not None and np.isfinite(log.time[row] - log.time[0]):
            piece.offset = log.time[row] - log.time[0]
        for channel, series in others:
            if channel.role == "input":
                is_of_label = channel.name.casefold().startswith(("conc", "ppm")) and piece.meta.get("label")
                piece.amounts[piece.meta["label"] if is_of_label else channel.name] = series[row], channel.unit
        pieces.append(piece)
    if not pieces:
        raise NoTable("its sensor columns are empty")
    return pieces
