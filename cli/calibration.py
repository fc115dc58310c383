"""Commands that hold the twin against recordings."""

from pathlib import Path
from typing import Annotated

import typer

from enose.cli.common import (
    DatasetArgument,
    Groups,
    JsonOption,
    SeedOption,
    SinceOption,
    UntilOption,
    group_names,
    names,
    output_option,
    print_json,
    print_sections,
    print_table,
    print_written,
    progress,
)
from enose.physics.errors import InputError

app = typer.Typer()

Inputs = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAMES",
        help="The ppm channels or components of the stimulus, with commas between, or 'label'. [default: as imported]",
        show_default=False,
    ),
]
Exposure = Annotated[
    tuple[str, str] | None, typer.Option(metavar="START END", help="The exposure's timing, if the dataset lacks it.")
]


@app.command()
def calibrate(
    file: DatasetArgument,
    output: Annotated[Path, output_option("The rig file to write (.yaml).")],
    inputs: Inputs = None,
    since: SinceOption = None,
    until: UntilOption = None,
    exposure: Exposure = None,
    rig: Annotated[Path | None, typer.Option(help="A rig file with what you know: flow, ADC, loads, parts.")] = None,
    group: Groups = None,
    details: Annotated[bool, typer.Option("--details", help="List every parameter with its interval.")] = False,
    drift: Annotated[bool, typer.Option("--drift", help="Fit a drift profile to dated runs instead.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Fit a rig file to recordings, and write the scenario that repeats them.

    Example: enose calibrate real.nc -o rig.yaml
    """
    if drift and (inputs or since or until or exposure):
        raise InputError("--drift fits whole dated runs; leave out --inputs, --since, --until and --exposure")
    if drift:
        return _fit_drift(file, output, rig, as_json)
    from enose.recordings import Kind, check_writable

    check_writable(output, file, rig, kind=Kind.RIG)
    from enose.reports.verdicts import calibration_details, calibration_summary
    from enose.twin.calibration import calibrate
    from enose.twin.rig import scenario_path

    check_writable(scenario_path(output), file, rig, kind=Kind.SCENARIO)
    with progress("Fitting") as report:
        result = calibrate(
            file,
            names(inputs),
            since=since,
            until=until,
            exposure=exposure,
            rig=rig,
            groups=group_names(group),
            progress=report,
        )
    result.save(output)
    scenario = scenario_path(output) if result.campaign else None
    if as_json:
        return print_json({"output": output, "scenario": scenario, **result.as_dict()})
    print_sections([*(calibration_details(result) if details else []), *calibration_summary(result)])
    print_written(output, scenario)


@app.command()
def validate(
    file: DatasetArgument,
    rig: Annotated[
        Path | None, typer.Option(help="The rig to store the result in. [default: those here that were fitted to FILE]")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="The picture. [default: FILE-validated.png]")] = None,
    inputs: Inputs = None,
    exposure: Exposure = None,
    group: Groups = None,
    model: Annotated[str, typer.Option(help="The classifier whose accuracy is compared.")] = "default",
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Fit a twin to half of the runs, and measure on the other half how far it can be trusted.

    Example: enose validate real.nc
    """
    from enose.recordings import Kind, check_writable, load, note_input
    from enose.reports.calibration import validation_figure
    from enose.reports.page import check_picture, save_figure
    from enose.reports.verdicts import validation_summary
    from enose.scenarios.validation import validate
    from enose.scenarios.validation.rig_files import rigs_calibrated_on, stored_rig

    plot = plot or Path(f"{file.stem}-validated.png")
    note_input(file)
    check_picture(plot)
    paths = [rig] if rig else rigs_calibrated_on(load(file), [Path(), file.parent])
    rigs = {path: stored_rig(path) for path in paths}
    for path in rigs:
        check_writable(path, kind=Kind.RIG)
    with progress("Validating") as report:
        result = validate(
            file,
            next(iter(rigs.values()), None),
            inputs=names(inputs),
            exposure=exposure,
            groups=group_names(group),
            model=model,
            seed=seed or 0,
            progress=report,
        )
    for path, each in rigs.items():
        result.stored_in(each).save(path)
    save_figure(validation_figure(result), plot)
    if as_json:
        return print_json({"rigs": paths, "plot": plot, **result.as_dict()})
    print_sections(validation_summary(result))
    if not paths:
        typer.echo("No rig file here was calibrated on these runs, so the result is not stored; name one with --rig.")
    print_written(*paths, plot)


def _fit_drift(file: Path, output: Path, rig: Path | None, as_json: bool) -> None:
    from enose.recordings import Kind, check_writable
    from enose.twin.drift import fit_drift

    check_writable(output, file, rig, kind=Kind.DRIFT_PROFILE)
    profile = fit_drift(file, rig=rig, source=file.name)
    profile.save(output)
    if as_json:
        return print_json({"output": output, "profile": profile.to_data()})
    print_table(["parameter", "value", "kind"], [parameter[:3] for parameter in profile.parameters()])
    typer.echo(f"{profile.note or ''}\nWrote {output}")


@app.command()
def compare(
    rig: Annotated[Path, typer.Argument(metavar="RIG", help="A rig file.")],
    file: DatasetArgument,
    output: Annotated[Path | None, output_option("Write the predictions as a dataset (.nc).")] = None,
    plot: Annotated[Path | None, typer.Option(help="The picture. [default: FILE-compared.png]")] = None,
    inputs: Inputs = None,
    since: SinceOption = None,
    until: UntilOption = None,
    exposure: Exposure = None,
    as_json: JsonOption = False,
) -> None:
    """Predict a recording from its inputs alone, and report the error.

    Example: enose compare rig.yaml log.nc --since "11000 s" -o predicted.nc
    """
    from enose.recordings import note_input, save
    from enose.recordings.storage import check_output
    from enose.reports.calibration import comparison_figure
    from enose.reports.page import check_picture, save_figure
    from enose.reports.summaries import comparison_summary
    from enose.twin.calibration import compare

    plot = plot or (output.parent if output else Path()) / f"{file.stem}-compared.png"
    note_input(rig, file)
    check_picture(plot)
    if output:
        check_output(output)
    with progress("Predicting") as report:
        result = compare(rig, file, names(inputs), since=since, until=until, exposure=exposure, progress=report)
    if output:
        save(result.predicted, output)
    save_figure(comparison_figure(result), plot)
    if as_json:
        return print_json({"output": output, "plot": plot, **result.as_dict()})
    print_sections(comparison_summary(result))
    print_written(output, plot)
