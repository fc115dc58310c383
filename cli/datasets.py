"""Commands that look at a dataset."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from enose.cli.common import DatasetArgument, JsonOption, output_option, print_json, print_table, progress

app = typer.Typer()


class Table(StrEnum):
    signal = "signal"
    monitor = "monitor"
    runs = "runs"
    features = "features"


@app.command()
def info(file: DatasetArgument, as_json: JsonOption = False) -> None:
    """Show what a dataset holds.

    Example: enose info runs.nc
    """
    from enose.recordings.summary import summarise

    summary = summarise(file)
    if as_json:
        return print_json(summary)
    typer.echo(f"{file}: {summary['headline']}")
    print_table(["channel", "unit", "role"], [list(channel.values()) for channel in summary["channels"]], " ")
    for key, columns in {
        "labels": ["label", "runs"],
        "groups": ["group", "values"],
        "phases": ["phase", "seconds"],
    }.items():
        if summary[key]:
            print_table(columns, summary[key].items(), " ")


@app.command()
def plot(
    file: DatasetArgument,
    output: Annotated[Path | None, output_option("The picture (.png, .svg, .pdf). [default: FILE.png]")] = None,
    run: Annotated[list[int] | None, typer.Option(help="A run's number; repeat it. [default: one per label]")] = None,
    channel: Annotated[list[str] | None, typer.Option(help="A channel; repeat it. [default: all sensors]")] = None,
) -> None:
    """Draw a dataset's curves with their phases.

    Example: enose plot runs.nc --run 0 --run 5 -o curves.png
    """
    from enose.reports.curves import curves_figure
    from enose.reports.page import check_picture, save_figure

    output = output or file.with_suffix(".png")
    check_picture(output)
    save_figure(curves_figure(file, run or (), channel or ()), output)
    typer.echo(f"Wrote {output}")


@app.command()
def export(
    file: DatasetArgument,
    output: Annotated[Path | None, output_option("The CSV file. [default: FILE.csv]")] = None,
    table: Annotated[
        Table,
        typer.Option(help="A row per sample of signal or monitor; or per run, with its properties or its features."),
    ] = Table.signal,
) -> None:
    """Write a dataset as CSV.

    Example: enose export runs.nc -o runs.csv
    """
    from enose.recordings.export import export_csv

    output = output or file.parent / f"{file.stem}.csv"
    with progress("Exporting") as report:
        export_csv(file, output, table.value, report)
    typer.echo(f"Wrote {output}")
