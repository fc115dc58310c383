"""The figures of a paper, from a dataset."""

from pathlib import Path
from typing import Annotated, Any

import typer

from enose.cli.common import (
    DatasetArgument,
    Groups,
    JsonOption,
    SeedOption,
    SinceOption,
    UntilOption,
    group_names,
    output_option,
    print_json,
    print_sections,
    print_written,
    progress,
)
from enose.cli.models import Folds, SkipChannels, SkipRuns

app = typer.Typer()


@app.command()
def analyse(
    file: DatasetArgument,
    output: Annotated[
        Path | None, output_option("An HTML report. Each figure goes into NAME-figures/ too, as SVG and as CSV.")
    ] = None,
    model: Annotated[str, typer.Option(metavar="NAME", help="The classifier, as in 'enose evaluate'.")] = "default",
    group: Groups = None,
    folds: Folds = None,
    seed: SeedOption = None,
    skip_channel: SkipChannels = None,
    skip_run: SkipRuns = None,
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show class means, PCA and LDA, which sensors can go, and accuracy against recording time and repeats.

    Example: enose analyse runs.nc -o report.html
    """
    from enose import classifiers
    from enose.reports.analysis import analysis_summary, check_analysis, figures_folder, write_analysis

    if output:
        check_analysis(output, file)
    data = classifiers.select(file, skip_channel or (), skip_run or (), since, until)
    with progress("Analysing") as report:
        options: dict[str, Any] = {"folds": folds, "groups": group_names(group), "seed": seed or 0, "progress": report}
        result = classifiers.analyse(data, model, **options)
    if as_json:
        print_json(result.as_dict())
    else:
        print_sections(analysis_summary(result))
    if output:
        write_analysis(result, output)
    if output and not as_json:
        print_written(output, figures_folder(output))
