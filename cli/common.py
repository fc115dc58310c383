"""Options and printing that all commands share. Results go to stdout, progress and notes to stderr."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from enose.cli.terminal import console
from enose.physics.names import printable

if TYPE_CHECKING:
    from enose.recordings import Kind
    from enose.reports.blocks import Section

ScenarioArgument = Annotated[str, typer.Argument(metavar="SCENARIO", help="A YAML file or a bundled name.")]
DatasetArgument = Annotated[Path, typer.Argument(metavar="FILE", help="A dataset (.nc).")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
SeedOption = Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="Random seed.", show_default=False)]
JobsOption = Annotated[int | None, typer.Option(min=1, max=1024, help="Workers. [default: all cores]")]
SchedulerOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, in place of --jobs.")]
CacheOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Keep finished work here. [default: in the user's cache]")
]
RateOption = Annotated[str | None, typer.Option(metavar="RATE", help="Sample rate, such as '1 Hz'.")]
SinceOption = Annotated[str | None, typer.Option(metavar="TIME", help="Use each run from this time, such as '300 s'.")]
UntilOption = Annotated[str | None, typer.Option(metavar="TIME", help="Use each run up to this time.")]
Groups = Annotated[
    list[str] | None,
    typer.Option("--group", help="Runs that share this are not independent; or 'none'. [default: all found]"),
]
ControllerOption = Annotated[
    str | None, typer.Option(metavar="MODULE:NAME", help="Your own controller, in place of the scenario's protocol.")
]


def output_option(what: str) -> Any:
    return typer.Option("--output", "-o", help=what)


def names(given: Iterable[str] | None) -> list[str]:
    """A list option may be repeated, hold commas, or both."""
    return [name.strip() for entry in given or () for name in entry.split(",") if name.strip()]


def group_names(given: list[str] | None) -> list[str] | None:
    return [] if names(given) == ["none"] else names(given) or None


def writing(output: Path | None, *inputs: str | Path | None, kind: "Kind | None" = None) -> AbstractContextManager[Any]:
    """`replacing`, for an output that may be left out."""
    from enose.recordings.files import replacing

    return replacing(output, inputs, kind) if output else nullcontext()


def print_written(*paths: Path | None) -> None:
    if any(paths):
        typer.echo(f"Wrote {', '.join(str(path) for path in paths if path)}")


def print_json(result: object) -> None:
    typer.echo(json.dumps(_plain(result), indent=2, default=str))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    from rich.table import Table

    screen = console()
    if not screen.is_terminal:
        screen.width = 200
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(printable(column), overflow="fold")
    for row in rows:
        table.add_row(*(f"{cell:.4g}" if isinstance(cell, float) else printable(cell) for cell in row))
    if title:
        screen.print(printable(title))
    screen.print(table)


def print_tables(tables: Iterable[tuple[str, Sequence[str], Iterable[Sequence[object]]]]) -> None:
    """Each is (title, columns, rows)."""
    for title, columns, rows in tables:
        print_table(columns, rows, title)
        typer.echo()


def print_sections(sections: Iterable["Section"]) -> None:
    for section in sections:
        print_blocks([f"\n{section.title}", *section.blocks] if section.title else section.blocks)


def print_blocks(blocks: Iterable[Any]) -> None:
    """Each is a line of text, or a `Table` of `enose.reports`."""
    for block in blocks:
        typer.echo(block) if isinstance(block, str) else print_table(block.columns, block.rows)


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a `report(done, total)` callback that draws a bar on a terminal."""
    from rich.progress import Progress

    screen = console(stderr=True)
    with Progress(console=screen, transient=True, disable=not screen.is_terminal) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _plain(value: Any) -> Any:
    """JSON has no NaN and knows no NumPy."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
