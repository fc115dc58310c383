"""What pages, notebooks and the terminal show. Importing this does not load Matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs, figures and tables. All text is escaped. A path is a figure saved as SVG."""

    title: str
    blocks: Sequence["str | Figure | Path | Table"]
