"""`enose design`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from enose.cli.common import (
    CacheOption,
    JobsOption,
    JsonOption,
    ScenarioArgument,
    SchedulerOption,
    SeedOption,
    names,
    output_option,
    print_blocks,
    print_json,
    print_table,
    print_written,
    progress,
)
from enose.physics.errors import InputError

if TYPE_CHECKING:
    from enose.scenarios.design import Design, HeaterDesign
    from enose.scenarios.design.matching import Match

app = typer.Typer()


def _parts(help: str) -> Any:
    return typer.Option(metavar="NAMES", help=help)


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
    measured_only: Annotated[
        bool, typer.Option("--measured-only", help="Admit only parts whose deciding responses were measured.")
    ] = False,
    max_cost: Annotated[float | None, typer.Option(help="In the currency of the scenario's design.prices.")] = None,
    max_power: Annotated[str | None, typer.Option(help="Of the sensors' heaters, such as '1 W'.")] = None,
    max_cycle: Annotated[str | None, typer.Option(help="From one sample to the next, such as '5 min'.")] = None,
    service_life: Annotated[str | None, typer.Option(help="Without retraining, such as '6 months'.")] = None,
    model: Annotated[str | None, typer.Option(help="The classifier that confirms. [default: default]")] = None,
    fixed: Annotated[bool, typer.Option("--fixed", help="Leave the loads and the protocol as written.")] = False,
    heater: Annotated[
        bool | None,
        typer.Option(
            "--heater/--array",
            help="Design the heater profile, or the array. [default: by the rig]",
            show_default=False,
        ),
    ] = None,
    match: Annotated[
        bool, typer.Option("--match", help="Find the smallest array and shortest cycle as good as the scenario's own.")
    ] = False,
    seed: SeedOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    cache: CacheOption = None,
    as_json: JsonOption = False,
) -> None:
    """Choose the sensors and the protocol for a scenario's job. Options override its design section.

    For a Bosch board, as in bme688, design the heater profile instead. -o then also writes NAME.bmeconfig.

    Example: enose design liquor --size 4 --max-power "1 W" -o rig.yaml --report design.html
    """
    from enose.recordings import Kind, check_writable, note_input
    from enose.scenarios import design as study
    from enose.scenarios import load_scenario
    from enose.scenarios.design.result import design_files
    from enose.scenarios.parallel import Workers
    from enose.scenarios.sections.design import is_file_name

    lists = {"candidates": candidates, "keep": keep, "avoid": avoid, "quantify": quantify}
    options: dict[str, Any] = {name: ",".join(given) for name, given in lists.items() if given}
    options |= {"max_cost": max_cost, "max_power": max_power, "max_cycle": max_cycle, "service_life": service_life}
    options |= {"model": model, "tune": False if fixed else None, "measured_only": measured_only or None, "seed": seed}
    options["workers"] = Workers(jobs, scheduler, cache or True)
    if match:
        if size or output or report or max_cycle or heater:
            raise InputError("--match finds the size and the cycle, and only prints; leave out those options and files")
        with progress("Matching") as bar:
            matches = study.match(scenario, progress=bar, **options)
        return (
            print_json({name: one.summary() for name, one in matches.items()}) if as_json else _print_matches(matches)
        )

    if output and output.suffix.casefold() not in (".yaml", ".yml"):
        raise InputError(f"-o names the rig file, which ends in .yaml, not {output}; --report names the HTML page")
    given = load_scenario(scenario)
    named = [*names(candidates), *(given.design.candidates if given.design else ())]
    note_input(*(name.strip() for name in named if is_file_name(name)))
    for path, kind in [*(design_files(output, given.rig).items() if output else ()), (report, Kind.PAGE)]:
        check_writable(path, kind=kind)
    with progress("Designing") as bar:
        result = study.design(scenario, size, progress=bar, heater=heater, **options)
    written = [*(result.save(output) if output else ()), report]
    from enose.reports.design import write_design

    if report:  # last, so that a report that fails does not take the design with it
        write_design(result, report)
    if as_json:
        return print_json(result.summary() | {"files": list(filter(None, written))})
    _print_heater(result) if isinstance(result, study.HeaterDesign) else _print_array(result)
    print_written(*written) if any(written) else typer.echo("Save it with -o and --report.")


def _print_array(result: "Design") -> None:
    from enose.reports.design import errors_table, finalists_table, headline, parts_table

    print_table(**vars(parts_table(result)))
    typer.echo("\n".join(["", *headline(result), ""]))
    print_table(**vars(errors_table(result)))
    if result.tied:
        print_table(**vars(finalists_table(result)), title=" ")
    lines = [f"RMS error of {name}: {error}" for name, error in result.target_errors().items()]
    lines += [f"Still confused: {a} and {b} ({share:.1%} of their runs)" for a, b, share in result.confusions()[:3]]
    typer.echo("\n".join(["", *lines, *result.warnings()]))


def _print_heater(result: "HeaterDesign") -> None:
    from enose.reports.heater_design import heater_headline, rivals_table, steps_table

    print_table(**vars(steps_table(result)))
    typer.echo("\n".join(["", *heater_headline(result), ""]))
    print_table(**vars(rivals_table(result)))
    typer.echo("\n".join(["", *result.warnings()]))


def _print_matches(matches: dict[str, "Match"]) -> None:
    from enose.reports.design import matches_table

    print_table(**vars(matches_table(matches)))
    if note := matches["as written"].note:
        typer.echo(f"\n{note}")
    lines = [line for found in matches.values() for line in found.trust]
    print_blocks(dict.fromkeys(lines))
