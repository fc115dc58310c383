"""`enose regress`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from enose.cli.common import (
    CacheOption,
    JobsOption,
    JsonOption,
    ScenarioArgument,
    SchedulerOption,
    SeedOption,
    output_option,
    print_json,
    print_tables,
    print_written,
    progress,
)

app = typer.Typer()
Amounts = list[str] | None
"""One for all targets, or one for each."""


@app.command()
def regress(
    scenario: ScenarioArgument,
    model: Annotated[str, typer.Option(help="A bundled method, a saved model, or module:name.")] = "default",
    target: Annotated[list[str] | None, typer.Option(metavar="NAME", help="An amount to estimate.")] = None,
    within: Annotated[Amounts, typer.Option(help="The error that is correct. [default: 1/10 of the range]")] = None,
    max_rmse: Annotated[Amounts, typer.Option(help='Fail above this at any age, such as "2 ppm".')] = None,
    drift: Annotated[str | None, typer.Option(help="A profile's name or file. [default: typical]")] = None,
    min_accuracy: Annotated[str | None, typer.Option(help="Fail below this at any age, such as 90%.")] = None,
    min_stressed: Annotated[str | None, typer.Option(help="The same in other conditions and with faults.")] = None,
    until: Annotated[str | None, typer.Option(help='Hold those only up to this age, such as "6 months".')] = None,
    baseline: Annotated[Path | None, typer.Option(help="Fail if worse than this stored result.")] = None,
    tolerance: Annotated[str | None, typer.Option(help="The loss that must be noticed. [default: 3%]")] = None,
    save_baseline: Annotated[Path | None, typer.Option(help="Store the result here, unless it fails.")] = None,
    months: Annotated[str | None, typer.Option(help="The ages. [default: 0,1,3,6,12,18,24,36]")] = None,
    units: Annotated[int | None, typer.Option(help="Virtual units. [default: 10]")] = None,
    repeats: Annotated[int | None, typer.Option(help="Runs of each sample for each unit and age. [default: 5]")] = None,
    full: Annotated[bool, typer.Option("--full", help="Run every condition, fault and cause at every age.")] = False,
    explain: Annotated[bool, typer.Option(help="Find the cause and the sensor that hurt most.")] = True,
    rate: Annotated[str | None, typer.Option(help="Sample rate. [default: a trained model's, or 1 Hz]")] = None,
    retrain: Annotated[bool, typer.Option("--retrain", help="Train on day 0 even if the model is trained.")] = False,
    adapt: Annotated[bool, typer.Option(help="Let an adaptive model see each set of runs, unlabelled.")] = True,
    output: Annotated[Path | None, output_option("A folder for report.html, junit.xml and result.json.")] = None,
    seed: SeedOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    cache: CacheOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model on synthetic drift. Exit 1 if it has regressed, or if the sample is too small to tell.

    Example: enose regress liquor --model pca-svm --min-accuracy 70% --until "0 months" -o report
    """
    from enose.recordings import Kind, check_writable
    from enose.scenarios import regression
    from enose.scenarios.parallel import Workers

    check_writable(save_baseline, model, baseline, kind=Kind.REGRESSION)
    with ExitStack() as stack:
        if output:
            from enose.reports.regression import report_folder

            write = stack.enter_context(report_folder(output))
        result = regression.regress(
            scenario, model, drift=drift, baseline=baseline, seed=seed, retrain=retrain, adapt=adapt,
            target=target, within=within, max_rmse=max_rmse,
            workers=Workers(jobs, scheduler, cache or True), progress=stack.enter_context(progress("Virtual units")),
            min_accuracy=min_accuracy, min_stressed=min_stressed, until=until, tolerance=tolerance,
            ages=months and [f"{month} month" for month in months.replace(",", " ").split()],
            units=units, repeats=repeats, full=full or None, explain=explain and None, rate=rate,
        )  # fmt: skip
        if save_baseline and result.passed:
            result.save(save_baseline)
        if output:
            write(result)
    if save_baseline and result.passed:
        for warning in result.warnings_as_baseline(tolerance):
            typer.echo(f"warning: {warning}", err=True)
    elif save_baseline:
        typer.echo(f"{save_baseline} is left as it was, since the gate was not passed", err=True)
    if as_json:
        print_json(result.as_dict())
    else:
        print_tables(result.tables())
        typer.echo("\n".join(result.findings()))
        print_written(output, save_baseline if result.passed else None)
        typer.echo(f"Verdict: {result.verdict}")
    raise typer.Exit(0 if result.passed else 1)
