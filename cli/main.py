"""The `enose` command. Command modules import their work lazily, so that `--help` is quick."""

import sys
from typing import Annotated

import typer

from enose.cli import (
    analysis,
    bench,
    calibration,
    datasets,
    deploying,
    design,
    heater,
    importing,
    models,
    regression,
    simulation,
    sweep,
)
from enose.cli.flags import as_flag, as_typed
from enose.cli.overwrite import Commands
from enose.cli.terminal import plain_output
from enose.physics.errors import InputError, RunError
from enose.physics.spelling import spelled_by

app = typer.Typer(
    help="A digital twin for electronic noses. Start with: enose demo",
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (
    simulation,
    datasets,
    importing,
    calibration,
    models,
    deploying,
    analysis,
    bench,
    heater,
    regression,
    design,
    sweep,
):
    app.add_typer(module.app)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"enose-twin {version('enose-twin')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    pass


def main() -> None:
    with plain_output(), spelled_by(as_flag):
        try:
            app()
        except (InputError, RunError, OSError, MemoryError) as error:
            typer.echo(f"error: {_explained(error)}", err=True)
            sys.exit(2 if isinstance(error, InputError) else 1)


def _explained(error: Exception) -> str:
    if isinstance(error, MemoryError):
        error.__traceback__ = None  # its frames hold the memory that printing may need
        detail = f" ({error})" if str(error) else ""
        return f"out of memory{detail}; use fewer or shorter runs, a lower rate, or fewer workers"
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return as_typed(str(error), sys.argv)
