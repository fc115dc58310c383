"""What every reader hands on, and the runs that are cut from it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError, unknown_name
from enose.recordings.dataset import Role

MAX_BYTES = 2**30
MAX_VALUES = 2**28
MAX_FILES = 100_000
MAX_COLUMNS = 10_000
_LONE_NUMBER = re.compile(r"(?<![\w.:/-])-?\d+(?:\.\d+)?(?![\w:/-])")
Properties = dict[str, np.ndarray]
"""Columns that describe runs, by name."""


class NoTable(InputError):
    """The file holds no measurements. Among other files it is skipped."""


@dataclass(eq=False)
class Column:
    name: str
    unit: str
    values: np.ndarray
    """Floats; text in an object array; or time stamps as bytes, which take a third of the memory of text."""
    role: Role | None = None

    @property
    def is_text(self) -> bool:
        return self.values.dtype.kind != "f"


@dataclass(eq=False)
class Table:
    columns: list[Column] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    named: bool = True
    """False where columns are known only by position."""
    is_printed: bool = False
    """Its rows are lines as a program printed them, with no headings to show that each is a whole sample."""
    has_rounds: bool = False
    """Its lone numbers come in short groups, with other lines between them."""
    rate: float | None = None
    date: np.datetime64 | None = None
    """When the first row was measured, to the day or finer."""
    meta: dict[str, Any] = field(default_factory=dict)
    features: int | None = None
    """Set where a row is a whole measurement: the number of columns that each channel has."""
    fates: dict[str, str] = field(default_factory=dict)
    """What became of each column that is no channel."""
    lines: Counter[str] = field(default_factory=Counter)
    """How many lines of the file met each fate."""

    @property
    def numbers(self) -> list[Column]:
        return [column for column in self.columns if not column.is_text]

    def matching(self, names: Iterable[str]) -> list[Column]:
        """Letter case aside."""
        wanted = set(map(str.casefold, names))
        return [column for column in self.columns if column.name.casefold() in wanted]

    def column(self, name: str, option: str) -> Column:
        if found := self.matching([name]):
            return found[0]
        raise InputError(f"{option}: {unknown_name('column', name, [column.name for column in self.columns])}")

    def take(self, columns: Iterable[Column], fate: str) -> None:
        """The one way for a column to leave the table, so that the summary can say what became of it."""
        gone = dict.fromkeys(columns)
        self.fates |= {column.name: fate for column in gone if column in self.columns}
        self.columns = [column for column in self.columns if column not in gone]

    def pass_over(self, lines: list[str], read: float) -> None:
        """Account for lines that hold no data. Refuse if they hold many numbers, compared with the `read` ones."""
        unread = [len(_LONE_NUMBER.findall(line)) for line in lines]
        if lines:
            example = f"{len(lines)} lines that do not fit the table, such as {lines[np.argmax(unread)][:60]!r}"
            if sum(unread) > 50 + read / 2:
                raise InputError(f"too much of it is unexplained: there are numbers in {example}")
            self.lines["skipped"] += len(lines)
            self.notes.append(f"skipped {example}")


@dataclass(eq=False)
class Piece:
    """A run before it meets the others: some rows of its table's columns."""

    table: Table
    rows: slice | np.ndarray | int
    """One row if it is a whole measurement. Each column then holds (row, feature)."""
    meta: dict[str, Any]
    time: np.ndarray | None = None
    """Seconds on the file's clock; None for a row of features."""
    step: float = np.nan
    offset: float = np.nan
    """Seconds from the file's first row, or NaN where the clock does not tell."""
    phases: dict[str, tuple[float, float]] = field(default_factory=dict)
    amounts: dict[str, tuple[float, str]] = field(default_factory=dict)
    gaps: np.ndarray | None = None
    """The places among `rows` that stand for no sample."""


def check_size(rows: float, columns: int = 1) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"it has {columns:,} columns, above the limit of {MAX_COLUMNS:,}")
    if (values := rows * columns) > MAX_VALUES:
        raise InputError(
            f"the dataset would hold {values:.3g} values, above the limit of {MAX_VALUES:,}; "
            f"import fewer files at a time, lower {option('rate')}, or cut out pauses with {option('split_gap')}"
        )
