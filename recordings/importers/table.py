"""What every reader hands on: named columns, and what else the file says about them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from enose.physics.errors import InputError, unknown_name
from enose.recordings.dataset import Role

MAX_BYTES = 2**30
MAX_VALUES = 2**28
MAX_FILES = 100_000
MAX_COLUMNS = 10_000


class NoTable(InputError):
    """The file holds no measurements. Among other files it is skipped."""


@dataclass
class Column:
    name: str
    unit: str
    values: np.ndarray
    """Floats, or text in an object array."""
    role: Role | None = None

    @property
    def is_text(self) -> bool:
        return self.values.dtype == object


@dataclass
class Table:
    columns: list[Column]
    notes: list[str]
    named: bool = True
    """False where columns are known only by position."""
    rate: float | None = None
    date: np.datetime64 | None = None
    """When the first row was measured, to the day or finer."""
    meta: dict[str, Any] = field(default_factory=dict)
    features: int | None = None
    """Set where a row is a whole measurement: the number of columns that each channel has."""

    def find(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name.casefold() == name.casefold()), None)

    def column(self, name: str, option: str) -> Column:
        if found := self.find(name):
            return found
        raise InputError(f"{option}: {unknown_name('column', name, [column.name for column in self.columns])}")

    def drop(self, columns: Iterable[Column]) -> None:
        gone = {id(column) for column in columns}
        self.columns = [column for column in self.columns if id(column) not in gone]


def check_size(values: float) -> None:
    if values > MAX_VALUES:
        raise InputError(
            f"the dataset would hold {values:.3g} values, above the limit of {MAX_VALUES:,}; "
            "import fewer files at a time, lower --rate, or cut out pauses with --split-gap"
        )
