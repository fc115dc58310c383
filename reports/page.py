"""Self-contained HTML pages and picture files."""

from base64 import b64encode
from collections.abc import Sequence
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path
from typing import Any, cast

from jinja2 import Environment, PackageLoader
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import ExifTags, Image

from enose.physics.errors import RunError, unknown_name
from enose.physics.names import printable
from enose.recordings import Kind, check_writable, replacing
from enose.reports.blocks import Section, Table
from enose.reports.labels import PlainFigure

DPI = 110
MOST_OPEN_ROWS, MOST_ROWS = 30, 1000
"""In a notebook, a longer table is folded, and cut."""


class ShownFigure(PlainFigure):
    """A figure that is made without pyplot needs this to be shown."""

    def show(self, warn: bool = True) -> None:
        """Open it in a window, as `pyplot.show` does."""
        from matplotlib import pyplot

        if self.canvas.manager is None:
            pyplot.figure(FigureClass=cast(Any, lambda **settings: self))
        pyplot.show()

    def _repr_mimebundle_(self, **wanted: object) -> dict[str, str | bytes]:
        if self.lacks_fonts():
            return {"image/svg+xml": _render(self, "svg").decode()}
        return {"image/png": _render(self, "png")}


def new_figure(width: float = 9.0, height: float = 4.0) -> Figure:
    """A figure of that size in inches, which needs no screen or pyplot state, and shows every label as plain text."""
    return ShownFigure(figsize=(width, height), dpi=DPI, layout="constrained")


def check_picture(path: str | Path) -> None:
    """Refuse, before any work, a picture that `save_figure` could not write."""
    kind, kinds = _picture_type(path), FigureCanvasAgg.get_supported_filetypes()
    if kind not in kinds:
        raise unknown_name("picture type", kind, kinds)
    check_writable(path, kind=Kind.PICTURE)


def save_figure(figure: Figure, path: str | Path) -> None:
    """Write a picture of the type that the path's ending names, such as .png, .svg or .pdf."""
    check_picture(path)
    with replacing(path, kind=Kind.PICTURE) as scratch:
        scratch.write_bytes(_render(figure, _picture_type(path)))


def write_page(path: str | Path, title: str, sections: Sequence[Section]) -> None:
    """Write one HTML file with its figures inside."""
    with replacing(path, kind=Kind.PAGE) as scratch:
        scratch.write_text(_html("page.html", title=title, sections=sections, most_rows=None), "utf-8")


def notebook_html(title: str, sections: Sequence[Section]) -> str:
    """The same content as a part of a page."""
    return _html("notebook.html", title=title, sections=sections, most_open=MOST_OPEN_ROWS, most_rows=MOST_ROWS)


def _html(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("enose.reports"), autoescape=True, trim_blocks=True, finalize=printable
    )
    environment.tests["table"] = lambda block: isinstance(block, Table)
    environment.filters["embedded"] = _embedded
    environment.filters["cell"] = lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell
    return environment.get_template(template).render(values)


def _picture_type(path: str | Path) -> str:
    return Path(path).suffix.lower().lstrip(".")


def _lacks_fonts(figure: Figure) -> bool:
    return isinstance(figure, PlainFigure) and figure.lacks_fonts()


def _embedded(figure: Figure | Path) -> str:
    if isinstance(figure, Path):
        return f"data:image/svg+xml;base64,{b64encode(figure.read_bytes()).decode()}"
    kind, media_type = ("svg", "svg+xml") if _lacks_fonts(figure) else ("png", "png")
    return f"data:image/{media_type};base64,{b64encode(_render(figure, kind)).decode()}"


def _signature(kind: str) -> dict[str, Any]:
    """Names Matplotlib in the types where it does not do so itself, so that the plot can be told from a photograph."""
    if kind not in ("jpg", "jpeg", "tif", "tiff", "webp", "avif", "gif"):
        return {}
    exif = Image.Exif()
    exif[ExifTags.Base.Software] = "Matplotlib"
    return {"pil_kwargs": {"comment": "Matplotlib"} if kind == "gif" else {"exif": exif.tobytes()}}


def _render(figure: Figure, kind: str) -> bytes:
    buffer = BytesIO()
    keeps_text = kind in ("svg", "svgz") and _lacks_fonts(figure)
    try:
        with cast(PlainFigure, figure).fonts_left_to_viewer() if keeps_text else nullcontext():
            figure.savefig(buffer, format=kind, **_signature(kind))
    except (RuntimeError, ValueError) as error:  # such as a picture too large, or a type that needs LaTeX
        raise RunError(f"cannot draw the figure as {kind}: {error}") from error
    return buffer.getvalue()
