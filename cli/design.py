"""Commands that search: for an array to build, and over a scenario's fields."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from enose.cli.common import (
    JobsOption,
    JsonOption,
    ScenarioArgument,
    SeedOption,
    output_option,
    print_json,
    print_table,
    progress,
)
from enose.physics.errors import InputError

app = typer.Typer()

Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, in place of --jobs.")]
Cache = Annotated[Path | None, typer.Option(metavar="DIR", help="Keep finished work here, for later studies to use.")]


def _parts(help: str) -> Any:
    return typer.Option(metavar="A,B", help=help)


@app.command()
def design(
    scenario: ScenarioArgument,
    size: Annotated[int | None, typer.Option(help="The number of sensors.")] = None,
    output: Annotated[Path | None, output_option("The rig file to write, with NAME.scenario.yaml beside it.")] = None,
    report: Annotated[Path | None, typer.Option(help="An HTML report to write.")] = None,
    candidates: Annotated[list[str] | None, _parts("Parts, rig or catalogue files, rig, catalog, mos, qcm.")] = None,
    keep: Annotated[list[str] | None, _parts("Parts that must be in the array.")] = None,
    avoid: Annotated[list[str] | None, _parts("Parts that must not.")] = None,
    quantify: Annotated[list[str] | None, _parts("Estimate these compounds instead of naming the samples.")] = None,
    max_cost: Annotated[float | None, typer.Option(help="In the currency of the scenario's design.prices.")] = None,
    max_power: Annotated[str | None, typer.Option(help="Of the sensors' heaters, such as '1 W'.")] = None,
    max_cycle: Annotated[str | None, typer.Option(help="From one sample to the next, such as '5 min'.")] = None,
    service_life: Annotated[str | None, typer.Option(help="Without retraining, such as '6 months'.")] = None,
    model: Annotated[str | None, typer.Option(help="The classifier that confirms. [default: default]")] = None,
    fixed: Annotated[bool, typer.Option("--fixed", help="Leave the loads and the protocol as written.")] = False,
    match: Annotated[
        bool, typer.Option("--match", help="Find the smallest array and shortest cycle as good as the scenario's own.")
    ] = False,
    seed: SeedOption = None,
    jobs: JobsOption = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
    as_json: JsonOption = False,
) -> None:
    """Choose the sensors and the protocol for a scenario's job. Options override its design section.

    Example: enose design liquor --size 4 --max-power "1 W" -o rig.yaml --report design.html
    """
    from enose.recordings import replacing
    from enose.scenarios import design as study
    from enose.scenarios import load_scenario
    from enose.scenarios.design.result import scenario_path
    from enose.scenarios.design.spec import is_file_name
    from enose.scenarios.parallel import Workers

    lists = {"candidates": candidates, "keep": keep, "avoid": avoid, "quantify": quantify}
    options: dict[str, Any] = {name: ",".join(given) for name, given in lists.items() if given}
    options |= {"max_cost": max_cost, "max_power": max_power, "max_cycle": max_cycle, "service_life": service_life}
    options |= {"model": model, "tune": False if fixed else None, "seed": seed}
    options["workers"] = Workers(jobs, scheduler, cache or True)
    if match:
        if size or output or report or max_cycle:
            raise InputError("--match finds the size and the cycle, and only prints; leave out those options and files")
        with progress("Matching") as bar:
            matches = {name: found.summary() for name, found in study.match(scenario, progress=bar, **options).items()}
        return print_json(matches) if as_json else _print_matches(matches)

    if output and output.suffix.casefold() not in (".yaml", ".yml"):
        raise InputError(f"-o names the rig file, which ends in .yaml, not {output}; --report names the HTML page")
    section = load_scenario(scenario).design
    named = [*options.get("candidates", "").split(","), *(section.candidates if section else ())]
    inputs = [scenario, *(name.strip() for name in named if is_file_name(name))]
    written = [output, output and scenario_path(output), report]
    with ExitStack() as stack:
        rig_file, scenario_file, page = (
            path and stack.enter_context(replacing(path, (*inputs, *filter(None, written[:at]))))
            for at, path in enumerate(written)
        )
        with progress("Designing") as bar:
            result = study.design(scenario, size, progress=bar, **options)
        from enose.reports.design import errors_table, headline, parts_table, write_design

        if rig_file and scenario_file:
            result.rig.save(rig_file)
            result.scenario.save(scenario_file)
        if page:
            write_design(result, page)
    if as_json:
        return print_json(result.summary() | {"files": list(filter(None, written))})
    print_table(**vars(parts_table(result)))
    typer.echo("\n".join(["", *headline(result), ""]))
    print_table(**vars(errors_table(result)))
    lines = [f"RMS error of {name}: {error}" for name, error in result.target_errors().items()]
    lines += [f"Still confused: {a} and {b} ({share:.1%} of their runs)" for a, b, share in result.confusions()[:3]]
    files = ", ".join(map(str, filter(None, written)))
    typer.echo(
        "\n".join(["", *lines, *result.warnings(), f"Wrote {files}" if files else "Save it with -o and --report."])
    )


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
    rate: Annotated[str | None, typer.Option(help="Sample rate, such as '1 Hz', which is quicker.")] = None,
    seed: SeedOption = None,
    jobs: JobsOption = None,
    scheduler: Scheduler = None,
    cache: Cache = None,
    as_json: JsonOption = False,
) -> None:
    """Vary any fields of a scenario, and give one table and plot.

    Example: enose sweep liquor --rate "1 Hz" --vary "protocol.phases.sample.duration=20 s..350 s" -o sweep.csv
    """
    from enose.recordings import replacing
    from enose.scenarios.parallel import Workers
    from enose.scenarios.sweep import save_table, sweep

    fields = {name.strip(): values for name, _, values in (entry.partition("=") for entry in vary)}
    if len(fields) < len(vary):
        raise InputError("--vary names a field twice")
    if output and output.suffix.casefold() != ".csv":
        raise InputError(f"-o names the table, which ends in .csv, not {output}; --plot names the picture")
    plot = plot or (output and output.with_suffix(".png"))
    with ExitStack() as stack:
        table_file, picture = (path and stack.enter_context(replacing(path, (scenario,))) for path in (output, plot))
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
    if plot:
        typer.echo(f"Wrote {', '.join(map(str, filter(None, (output, plot))))}")


def _print_matches(matches: dict[str, dict[str, Any]]) -> None:
    rows = [
        [name, f"{100 * m['error']:.1f} % ± {100 * m['standard_error']:.1f} %", f"{m['recorded']:.0f} s",
         f"{m['cycle']:.0f} s", ", ".join(m["sensors"])]
        for name, m in matches.items()
    ]  # fmt: skip
    print_table(["", "synthetic error", "recorded", "cycle", "sensors"], rows)
