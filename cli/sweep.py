"""`enose sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from enose.cli.common import (
    CacheOption,
    JobsOption,
    JsonOption,
    RateOption,
    ScenarioArgument,
    SchedulerOption,
    SeedOption,
    output_option,
    print_json,
    print_table,
    print_written,
    progress,
)
from enose.physics.errors import InputError

app = typer.Typer()


@app.command()
def sweep(
    scenario: ScenarioArgument,
    vary: Annotated[
        list[str], typer.Option(metavar="FIELD=VALUES", help="Values as 'a, b, c', 'a..b' or 'a..b log'. Repeatable.")
    ],
    output: Annotated[Path | None, output_option("The table to write (.csv).")] = None,
    plot: Annotated[Path | None, typer.Option(help="The picture to write. [default: beside the table]")] = None,
    points: Annotated[int, typer.Option(help="Values in each range of the grid.")] = 5,
    random: Annotated[int | None, typer.Option(metavar="N", help="N random points instead of the grid.")] = None,
    seeds: Annotated[int, typer.Option(help="Campaigns at each point.")] = 1,
    model: Annotated[str, typer.Option(help="The classifier to cross-validate, or 'none'.")] = "default",
    rate: RateOption = None,
    seed: SeedOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    cache: CacheOption = None,
    as_json: JsonOption = False,
) -> None:
    """Vary any fields of a scenario, and give one table and plot.

    Example: enose sweep liquor --rate "1 Hz" --vary "protocol.phases.sample.duration=20 s..350 s" -o sweep.csv
    """
    from enose.recordings import Kind, check_writable
    from enose.scenarios.parallel import Workers
    from enose.scenarios.sweep import check_any_ran, save_table, sweep

    fields = {name.strip(): values for name, _, values in (entry.partition("=") for entry in vary)}
    if len(fields) < len(vary):
        raise InputError("--vary names a field twice")
    if output and output.suffix.casefold() != ".csv":
        raise InputError(f"-o names the table, which ends in .csv, not {output}; --plot names the picture")
    plot = plot or (output and output.with_suffix(".png"))
    check_writable(output, kind=Kind.SWEEP)
    if plot:
        from enose.reports.page import check_picture

        check_picture(plot)
    with progress("Sweeping") as bar:
        table = sweep(
            scenario, fields, points=points, random=random, seeds=seeds, model=None if model == "none" else model,
            seed=seed, rate=rate, workers=Workers(jobs, scheduler, cache or True), progress=bar,
        )  # fmt: skip
    if output:
        save_table(table, output)
    if as_json:
        print_json(table.to_dict("records"))
    else:
        shown = [name for name in table if not ("accuracy" in table and name.startswith("response "))]
        ordered = table.sort_values("rank", kind="stable")[shown] if table.attrs["notes"] else table[shown]
        cells = ordered.astype(object).where(ordered.notna(), "")
        print_table(shown, cells.itertuples(index=False), "Synthetic results")
        print_written(output)
    for note in table.attrs["notes"] + table.attrs["trust"]:
        typer.echo(note, err=as_json)
    check_any_ran(table)
    if plot:
        from enose.reports.page import save_figure
        from enose.reports.sweep import sweep_figure

        save_figure(sweep_figure(table), plot)
        if not as_json:
            print_written(plot)
