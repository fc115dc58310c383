"""Turn a trained model into code for a microcontroller."""

from pathlib import Path
from typing import Annotated

import typer

from enose.cli.common import JsonOption, output_option, print_json

app = typer.Typer()


@app.command()
def deploy(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from 'enose train --model compact'.")],
    output: Annotated[Path, output_option("The folder to write into.")],
    runs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the test vectors from a dataset. [default: synthetic]")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write a compact model as C99 without a heap, with an Arduino example and test vectors.

    Example: enose deploy nose.model -o nose
    """
    from enose import classifiers

    result = classifiers.deploy(model, output, runs)
    if as_json:
        return print_json(vars(result))
    typer.echo(f"Wrote {', '.join(map(str, result.files))}")
    typer.echo(
        f"The model's tables take {result.table_bytes / 1000:.0f} kB of flash. To test {result.vectors} runs there:"
    )
    typer.echo("  cc -std=c99 enose_model.c test/check.c -lm -o check && ./check")
    for note in result.notes:
        typer.echo(f"note: {note}")
