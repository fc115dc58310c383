"""Evaluate, train and apply classifiers; audit a dataset; reproduce the papers."""

from pathlib import Path
from typing import Annotated, Any

import typer

from enose.cli.common import (
    DatasetArgument,
    Groups,
    JobsOption,
    JsonOption,
    SeedOption,
    SinceOption,
    UntilOption,
    group_names,
    output_option,
    print_blocks,
    print_json,
    print_sections,
    print_tables,
    print_written,
    progress,
    writing,
)
from enose.physics.errors import InputError

app = typer.Typer()

MODELS = (
    "default, compact, ssae-bpnn, sae-bpnn, ssae-svm, keca-bpnn, keca-svm, pca-bpnn, pca-svm, qcm-bpnn, unmix, "
    "reservoir, reservoir-concentration, adaptive, component-correction, batch-standardised or unit-transfer."
)
OF_AMOUNTS = "With --target: default, pls, compact, or your own regressor as module:name."
Model = Annotated[str, typer.Option(metavar="NAME", help=f"{MODELS} Installed packages may add others. {OF_AMOUNTS}")]
Targets = Annotated[
    list[str] | None, typer.Option("--target", metavar="NAME", help="An amount to estimate; repeat it for several.")
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A parameter of the model, such as epochs=10.")
]
Device = Annotated[str | None, typer.Option(help="Where networks train: cpu, cuda or cuda:N. [default: cpu]")]
Unknown = Annotated[bool, typer.Option("--unknown", help="Answer 'unknown' for a run unlike any in training.")]
SkipChannels = Annotated[list[str] | None, typer.Option("--skip-channel", metavar="NAME", help="Leave a channel out.")]
SkipRuns = Annotated[list[int] | None, typer.Option("--skip-run", metavar="N", help="Leave a run out.")]
Folds = Annotated[int | None, typer.Option(min=2, help="[default: each group if 25 or fewer, else 10]")]
Report = Annotated[Path | None, output_option("Also write an HTML report.")]


@app.command()
def evaluate(
    file: DatasetArgument,
    model: Model = "default",
    target: Targets = None,
    settings: Settings = None,
    device: Device = None,
    unknown: Unknown = False,
    group: Groups = None,
    folds: Folds = None,
    seed: SeedOption = None,
    skip_channel: SkipChannels = None,
    skip_run: SkipRuns = None,
    since: SinceOption = None,
    until: UntilOption = None,
    output: Report = None,
    as_json: JsonOption = False,
) -> None:
    """Cross-validate a model of classes or amounts, keeping groups apart, and audit the dataset for leaks.

    Example: enose evaluate runs.nc --model pca-svm -o report.html
    """
    from enose import classifiers
    from enose.recordings import Kind, check_writable

    check_writable(output, file, kind=Kind.PAGE)
    data = classifiers.select(file, skip_channel or (), skip_run or (), since, until)
    estimator, params = _estimator(model, target), _parameters(model, settings, device, unknown, target)
    with progress("Folds") as report:
        options: dict[str, Any] = {"folds": folds, "groups": group_names(group), "seed": seed or 0, "progress": report}
        result = classifiers.evaluate(data, estimator, params=params, **options)
    if as_json:
        print_json(result.as_dict())
    else:
        typer.echo(f"{result.headline}\n")
        print_tables(result.tables())
        typer.echo("\n".join(result.findings()))
    if output:
        from enose.reports.amounts import write_amounts
        from enose.reports.classification import write_evaluation

        write: Any = write_amounts if isinstance(result, classifiers.AmountEvaluation) else write_evaluation
        with writing(output, kind=Kind.PAGE) as scratch:
            write(result, data, scratch)
    if not as_json:
        print_written(output)


@app.command()
def train(
    file: DatasetArgument,
    output: Annotated[Path, output_option("The model file to write.")],
    model: Model = "default",
    target: Targets = None,
    settings: Settings = None,
    device: Device = None,
    unknown: Unknown = False,
    skip_channel: SkipChannels = None,
    skip_run: SkipRuns = None,
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit a model to every labelled run, and save it with its channels, units and rate.

    Example: enose train runs.nc -o nose.model --unknown
    """
    from enose import classifiers
    from enose.classifiers.faults.answers import quietly
    from enose.recordings import Kind, check_writable
    from enose.recordings.steps import by_sensor

    check_writable(output, file, kind=Kind.MODEL)
    data = classifiers.select(file, skip_channel or (), skip_run or (), since, until)
    params = _parameters(model, settings, device, unknown, target)
    with quietly():
        fitted = classifiers.train(data, _estimator(model, target), **params)
    classifiers.save_model(fitted, output)
    left_out = getattr(fitted, "left_out_", {})
    for run, reason in left_out.items():
        typer.echo(f"warning: run {run} was left out: {reason}", err=True)
    answers = list(map(str, fitted.targets_ if hasattr(fitted, "targets_") else fitted.classes_))
    inputs = fitted.inputs_
    if as_json:
        return print_json({"model": model, "output": output, "answers": answers, "left_out": left_out, **vars(inputs)})
    rate = f" at {inputs.rate:g} Hz" if inputs.rate else ""
    typer.echo(f"Wrote {output}: {model} for {', '.join(answers)}")
    start = f", from {inputs.start:g} s on" if inputs.start else ""
    sensors = by_sensor(inputs.channels, inputs.channels)
    typer.echo(f"from {inputs.shape[1]} values{rate} of {', '.join(sensors)}{start}")
    if ignored := getattr(fitted, "ignored_channels_", None):
        typer.echo(f"ignoring what does not follow the gases: {', '.join(ignored)}")


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from 'enose train'.")],
    file: DatasetArgument,
    target: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Give only this of the model's amounts.")
    ] = None,
    skip_run: SkipRuns = None,
    since: SinceOption = None,
    until: UntilOption = None,
    output: Annotated[Path | None, output_option("Write the table as CSV instead of printing it.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Name the odour of each run, or give amounts, shares or concentrations, with a saved model.

    A failed measurement gets no answer and a reason, and the exit status is then 1.

    Example: enose predict nose.model today.nc
    """
    from enose import classifiers
    from enose.recordings import Kind, check_writable
    from enose.reports.summaries import prediction_score, prediction_table

    check_writable(output, file, model, kind=Kind.PREDICTIONS)
    fitted = classifiers.load_model(model)
    result = classifiers.predict(fitted, classifiers.select(file, (), skip_run or (), since, until), target)
    if output:
        result.write_csv(output)
    for warning in result.warnings:
        typer.echo(f"warning: {warning}", err=True)
    if as_json:
        print_json({**result.columns, "summary": result.summary, "warnings": result.warnings})
    else:
        print_blocks([*([] if output else prediction_table(result)), *prediction_score(result)])
        print_written(output)
    raise typer.Exit(1 if result.unanswered else 0)


@app.command()
def audit(
    file: DatasetArgument,
    target: Targets = None,
    group: Groups = None,
    seed: SeedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test whether the baseline, the run order, missing values or a property gives the label away. Exits with 1 if so.

    Example: enose audit runs.nc
    """
    from enose import classifiers
    from enose.reports.summaries import audit_summary

    result = classifiers.audit(file, group_names(group), seed or 0, target)
    if as_json:
        print_json(result.as_dict())
    else:
        print_sections(audit_summary(result))
    raise typer.Exit(1 if result.leaks else 0)


@app.command()
def reproduce(
    paper: Annotated[str, typer.Argument(metavar="PAPER", help="liquor or qcm.")],
    quick: Annotated[
        bool, typer.Option("--quick", help="Fewer runs, folds and settings: a check, not a result.")
    ] = False,
    seed: SeedOption = None,
    device: Device = None,
    jobs: JobsOption = None,
    output: Report = None,
    as_json: JsonOption = False,
) -> None:
    """Run a paper's methods on the twin, and give its tables beside the published ones.

    Example: enose reproduce qcm -o qcm.html
    """
    from enose.recordings import Kind, check_writable
    from enose.scenarios.reproduce import reproduce

    check_writable(output, kind=Kind.PAGE)
    with progress("Training") as report:
        result = reproduce(paper, quick=quick, seed=seed, device=device or "cpu", jobs=jobs, progress=report)
    if as_json:
        print_json(result.as_dict())
    else:
        typer.echo("\n".join([result.title, *result.notes, ""]))
        print_tables((table.title, table.columns, table.cells()) for table in result.tables)
    if output:
        from enose.reports.classification import write_reproduction

        with writing(output, kind=Kind.PAGE) as scratch:
            write_reproduction(result, scratch)
    if not as_json:
        print_written(output)


def _estimator(model: str, target: list[str] | None) -> Any:
    """A model's name, or the user's regressor that it stands for."""
    from enose.scenarios.user_code import imported

    if ":" not in model:
        return model
    if not target:
        raise InputError(f"{model} can only be a regressor of your own; name its amount with --target")
    found = imported(model, "model")
    try:
        made = found() if isinstance(found, type) or not hasattr(found, "predict") else found
    except Exception as error:  # the user's code may raise anything
        raise InputError(f"cannot make the model {model}: {error!r:.300}") from None
    if not (hasattr(made, "fit") and hasattr(made, "predict")):
        raise InputError(f"{model} must be a regressor with fit and predict, its class, or a function that returns one")
    return made


def _parameters(
    model: str, settings: list[str] | None, device: str | None, unknown: bool, target: list[str] | None
) -> dict[str, Any]:
    from ast import literal_eval

    from enose.classifiers import create

    params: dict[str, Any] = {}
    for setting in settings or ():
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals or name in ("model", "name", "dataset"):
            raise InputError(f"--set takes a parameter of the model as NAME=VALUE, such as epochs=10, not {setting!r}")
        try:
            params[name] = literal_eval(text)
        except (ValueError, SyntaxError):
            params[name] = text
    if device and not target and "device" in create(model).get_params():
        params["device"] = device
    elif device not in (None, "cpu"):
        raise InputError(f"{model} is not a network, and runs on the CPU only; leave out --device")
    return params | ({"unknown": True} if unknown else {}) | ({"target": target} if target else {})
