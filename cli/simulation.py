"""Commands that make synthetic runs, and what they are made from."""

from pathlib import Path
from typing import Annotated

import typer

from enose.cli.common import (
    ControllerOption,
    JobsOption,
    JsonOption,
    RateOption,
    ScenarioArgument,
    SchedulerOption,
    SeedOption,
    output_option,
    print_blocks,
    print_json,
    print_sections,
    progress,
)
from enose.physics.errors import InputError

app = typer.Typer()


@app.command()
def demo(
    output: Annotated[Path, output_option("The folder to write to.")] = Path("enose-demo"), as_json: JsonOption = False
) -> None:
    """Simulate both papers' rigs and write a report.

    Example: enose demo -o first-look
    """
    with progress("Simulating (the first run also compiles the physics)") as report:
        from enose.reports.demo import demo

        result = demo(output, report)
    if as_json:
        return print_json(vars(result))
    typer.echo(f"{result.headline}\nDatasets: {', '.join(map(str, result.datasets))}\nOpen {result.report}")


@app.command()
def init(
    scenario: ScenarioArgument, output: Annotated[Path, typer.Argument(metavar="FILE", help="The new file.")]
) -> None:
    """Write a commented copy of a scenario to edit.

    Example: enose init liquor my-drinks.yaml
    """
    from enose.scenarios.scenario import copy_scenario

    copy_scenario(scenario, output)
    typer.echo(f"Wrote {output}. Edit it, then: enose simulate {output} -o runs.nc")


@app.command()
def schema(
    output: Annotated[Path | None, output_option("The file to write. [default: print it]")] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="As a page to read.")] = False,
) -> None:
    """Give the JSON Schema of scenario files, for editors.

    Example: enose schema -o scenario.schema.json
    """
    import json

    from enose.recordings import write_text
    from enose.scenarios.reference import reference_page, scenario_schema

    text = reference_page() if markdown else json.dumps(scenario_schema(), indent=1) + "\n"
    write_text(output, text) if output else typer.echo(text, nl=False)


@app.command()
def catalog(
    name: Annotated[str | None, typer.Argument(help="A sensor, coating or compound.")] = None,
    file: Annotated[Path | None, typer.Option(help="Your own catalogue file, to add.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List sensors, coatings and compounds, or show one with its sources.

    Example: enose catalog TGS2620
    """
    from enose.physics.catalog import load_catalog
    from enose.reports.settings import catalog_sections, parameter_table

    entries = load_catalog(file)
    if name is None:
        return print_json(entries.overview()) if as_json else print_sections(catalog_sections(entries))
    entry = entries.find(name)
    title, note = str(entries.part_name(name) or entries.compound_name(name)), getattr(entry, "note", None)
    if as_json:
        return print_json({"name": title, "note": note, "parameters": [p._asdict() for p in entry.parameters()]})
    print_blocks([f"{title}. {note}" if note else title, parameter_table(entry.parameters())])


@app.command()
def simulate(
    scenario: ScenarioArgument,
    output: Annotated[Path, output_option("The dataset to write (.nc).")],
    seed: SeedOption = None,
    rate: RateOption = None,
    rig: Annotated[Path | None, typer.Option(help="A rig file to use instead of the scenario's rig.")] = None,
    truth: Annotated[bool, typer.Option("--truth", help="Also record the true concentrations.")] = False,
    units: Annotated[int | None, typer.Option(help="Repeat the campaign on this many other units of the rig.")] = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    controller: ControllerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a scenario on the twin and write the dataset.

    Example: enose simulate liquor -o runs.nc --rate "1 Hz"
    """
    from enose.recordings.summary import summarise
    from enose.scenarios import load_scenario, simulate
    from enose.scenarios.user_code import imported

    if (controller and units) or (scheduler and not units):
        raise InputError("--units runs the scenario's protocol, not a --controller; --scheduler needs --units")
    chosen = load_scenario(scenario, seed, rate, rig)
    with progress("Simulating") as report:
        if units is None:
            own = imported(controller, "controller") if controller else None
            runs = simulate(chosen, output, jobs=jobs, truth=truth, controller=own, progress=report)
        else:
            from enose.scenarios.fleet import simulate_fleet
            from enose.scenarios.parallel import Workers

            runs = simulate_fleet(chosen, units, output, truth=truth, workers=Workers(jobs, scheduler), progress=report)
    summary = summarise(runs)
    if trust := runs.attrs.get("trust"):
        typer.echo(trust, err=True)
    if as_json:
        return print_json({"output": output, **summary})
    typer.echo(f"Wrote {output}: {summary['headline']}")
