"""The form that both reproductions take: tables of the twin's results beside the published ones."""

from dataclasses import asdict, dataclass
from typing import Any

from enose.physics.display import Shown


@dataclass(frozen=True)
class Accuracy:
    percent: float
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        return f"{self.percent:.2f}" if self.low is None else f"{self.percent:.1f} ({self.low:.1f}-{self.high:.1f})"


@dataclass(frozen=True)
class PaperTable:
    title: str
    columns: list[str]
    rows: list[list[Any]]
    is_sweep: bool = False
    """Whether each column after the first is a series of accuracies."""
    is_curve: bool = False
    """Whether it holds one quantity against another."""

    def cells(self) -> list[list[str]]:
        """Of a curve, only about ten rows."""
        form, step = (".3g", max(len(self.rows) // 9, 1)) if self.is_curve else (".3f", 1)
        return [
            ["" if cell is None else format(cell, form) if isinstance(cell, float) else str(cell) for cell in row]
            for row in self.rows[::step]
        ]


@dataclass(frozen=True)
class Reproduction(Shown):
    title: str
    notes: list[str]
    tables: list[PaperTable]
    summary: dict[str, Any]

    def __repr__(self) -> str:
        return self._one_line(self.title, f"{len(self.tables)} tables of synthetic results")

    def as_dict(self) -> dict[str, Any]:
        return {"origin": "synthetic", **asdict(self)}
