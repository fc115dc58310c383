"""Commands that make synthetic runs, and what they are made from."""

from pathlib import Path
from typing import Annotated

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
def init(scenario: ScenarioArgument, file: Annotated[Path, typer.Argument(help="The new file.")]) -> None:
    """Write a commented copy of a scenario to edit.

    Example: enose init liquor my-drinks.yaml
    """
    from enose.scenarios.scenario import copy_scenario

    copy_scenario(scenario, file)
    typer.echo(f"Wrote {file}. Edit it, then: enose simulate {file} -o runs.nc")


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

    entries = load_catalog(file)
    if name is None:
        tables = entries.overview()
        if as_json:
            return print_json(tables)
        for title, rows in tables.items():
            print_table(list(rows[0]), [list(row.values()) for row in rows], f"\n{title.capitalize()}")
        return None
    entry = entries.find(name)
    title, note = str(entries.part_name(name) or entries.compound_name(name)), getattr(entry, "note", None)
    if as_json:
        return print_json({"name": title, "note": note, "parameters": [p._asdict() for p in entry.parameters()]})
    print_table(["parameter", "value", "kind", "from"], entry.parameters(), f"{title}. {note}" if note else title)


@app.command()
def simulate(
    scenario: ScenarioArgument,
    output: Annotated[Path, output_option("The dataset to write (.nc).")],
    seed: SeedOption = None,
    rate: Annotated[str | None, typer.Option(help="Sample rate, such as '1 Hz'.")] = None,
    rig: Annotated[Path | None, typer.Option(help="A rig file to use instead of the scenario's rig.")] = None,
    truth: Annotated[bool, typer.Option("--truth", help="Also record the true concentrations.")] = False,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a scenario on the twin and write the dataset.

    Example: enose simulate liquor -o runs.nc --rate "1 Hz"
    """
    from enose.recordings.files import check_writable
    from enose.recordings.summary import summarise
    from enose.scenarios import load_scenario, simulate

    chosen = load_scenario(scenario, seed, rate, rig)
    check_writable(output, scenario, rig)
    with progress("Simulating") as report:
        summary = summarise(simulate(chosen, output, jobs=jobs, truth=truth, progress=report))
    if as_json:
        return print_json({"output": output, **summary})
    typer.echo(
        "Wrote {output}: {runs} synthetic runs, {count} channels, {duration:g} s at {rate:g} Hz".format(
            output=output, count=len(summary["channels"]), **summary
        )
    )
