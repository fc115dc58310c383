"""`enose sweep`."""

from contextlib import ExitStack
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
    writing,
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
    from enose.scenarios.parallel import Workers
    from enose.scenarios.sweep import save_table, sweep

    fields = {name.strip(): values for name, _, values in (entry.partition("=") for entry in vary)}
    if len(fields) < len(vary):
        raise InputError("--vary names a field twice")
    if output and output.suffix.casefold() != ".csv":
        raise InputError(f"-o names the table, which ends in .csv, not {output}; --plot names the picture")
    plot = plot or (output and output.with_suffix(".png"))
    with ExitStack() as stack:
        table_file, picture = (stack.enter_context(writing(path, scenario)) for path in (output, plot))
        if picture:
            from enose.reports.page import new_figure, save_figure
            from enose.reports.sweep import sweep_figure

            save_figure(new_figure(1, 1), picture)  # an unknown type is refused before the work
        with progress("Sweeping") as bar:
            table = sweep(
                scenario, fields, points=points, random=random, seeds=seeds, model=None if model == "none" else model,
                seed=seed, rate=rate, workers=Workers(jobs, scheduler, cache or True), progress=bar,
            )  # fmt: skip
        if table_file:
            save_table(table, table_file)
        if picture:
            save_figure(sweep_figure(table), picture)
    if as_json:
        return print_json(table.to_dict("records"))
    shown = [name for name in table if not ("accuracy" in table and name.startswith("response "))]
    print_table(shown, table[shown].astype(object).fillna("").itertuples(index=False), "Synthetic results")
    print_written(output, plot)
