"""Self-contained HTML pages and picture files."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, PackageLoader
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from enose.physics.errors import unknown_name
from enose.recordings.files import replacing, write_text

DPI = 110


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs, figures and tables. All text is escaped."""

    title: str
    blocks: Sequence[str | Figure | Table]


def new_figure(width: float = 9.0, height: float = 4.0) -> Figure:
    """A figure that needs no screen and no pyplot state."""
    return Figure(figsize=(width, height), dpi=DPI, layout="constrained")


def save_figure(figure: Figure, path: str | Path) -> None:
    kind, kinds = Path(path).suffix.lower().lstrip("."), FigureCanvasAgg.get_supported_filetypes()
    if kind not in kinds:
        raise unknown_name("picture type", kind, kinds)
    with replacing(path) as scratch:
        scratch.write_bytes(_render(figure, kind))


def write_page(path: str | Path, title: str, sections: Sequence[Section]) -> None:
    environment = Environment(loader=PackageLoader("enose.reports"), autoescape=True, trim_blocks=True)
    environment.tests["table"] = lambda block: isinstance(block, Table)
    environment.filters["png"] = lambda figure: b64encode(_render(figure, "png")).decode()
    environment.filters["cell"] = lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell
    write_text(path, environment.get_template("page.html").render(title=title, sections=sections))


def _render(figure: Figure, kind: str) -> bytes:
    # Labels are users' text: "$5 to $8" is not a formula. Log axes write real formulas.
    for text in figure.findobj(Text):
        if "$" in text.get_text() and "\\mathdefault" not in text.get_text():
            text.set_parse_math(False)
    buffer = BytesIO()
    figure.savefig(buffer, format=kind)
    return buffer.getvalue()
