"""Training on a dataset, and a model's answers for one as a table."""

import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from enose.classifiers.curves.inputs import sleep_in, stubs_in
from enose.classifiers.faults.answers import NO_ANSWER, Diagnosis, diagnose, is_refused, quietly
from enose.classifiers.registry import unfitted
from enose.recordings import (
    InputError,
    Kind,
    Shown,
    Source,
    as_cell,
    load,
    option,
    replacing,
    to_unit,
    unknown_name,
    without_long_tails,
)
from enose.recordings.steps import are_steps, by_sensor, with_steps


@dataclass(frozen=True)
class Predictions(Shown):
    columns: dict[str, np.ndarray]
    """A row for each run, or for each sample if the model gives concentrations."""
    summary: dict[str, Any] = field(default_factory=dict)
    """The accuracy or the errors, where the dataset holds the truth."""
    warnings: list[str] = field(default_factory=list)
    unanswered: int = 0
    """The runs that got no answer, or none for a part of their time. The column `reason` says why."""

    def __repr__(self) -> str:
        counts = f"runs {len(np.unique(self.columns['run']))}, with no answer {self.unanswered}"
        return self._one_line("", f"{counts}; columns {', '.join(self.columns)}")

    def rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*(column.tolist() for column in self.columns.values()), strict=True))

    def write_csv(self, path: str | Path) -> None:
        with replacing(path, kind=Kind.PREDICTIONS) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
            lines = [tuple(self.columns), *self.rows()]
            csv.writer(file).writerows(
                [as_cell(cell) if isinstance(cell, str) else cell for cell in line] for line in lines
            )


def select(
    dataset: Source,
    skip_channels: str | Sequence[str] = (),
    skip_runs: Sequence[int] = (),
    since: Any = None,
    until: Any = None,
) -> Any:
    """The dataset without some channels and runs, and cut to a span such as `until="60 s"`."""
    data, names = load(dataset), [skip_channels] if isinstance(skip_channels, str) else skip_channels
    for axis, skipped in (
        ("channel", with_steps(names, data["channel"].values.tolist())),
        ("run", skip_runs),
    ):
        for name in set(skipped) - set(data[axis].values.tolist()):
            raise unknown_name(axis, name, map(str, data[axis].values))
        data = data.drop_sel({axis: list(set(skipped))}) if skipped else data
    if since is not None or until is not None:
        first, last = (
            None if time is None else to_unit(time, "s", name) for time, name in ((since, "since"), (until, "until"))
        )
        data = data.sel(time=slice(first, last))
    if not data["signal"].size:
        raise InputError("nothing is left of the dataset after this selection")
    return data


def train(dataset: Source, model: Any = "default", *, target: Any = None, **params: Any) -> Any:
    """`create(model, **params)`, or a copy of an estimator that takes datasets, fitted to every labelled run.

    With `target`, the name of an amount or several, it is fitted to those, and may be any regressor.
    """
    return unfitted(model, **params, **{"target": target} if target else {}).fit(load(dataset))


def predict(model: Any, dataset: Source, target: Any = None) -> Predictions:
    """Everything that a fitted model, or a model file, has to say about each run.

    If a run has failed channels, the column `dead` names them. If it gets no answer, `reason` says why.
    `target` picks some of the amounts that a model has learnt.
    """
    from enose.classifiers.amounts.regressor import CurveRegressor
    from enose.classifiers.amounts.table import amount_columns
    from enose.classifiers.files.saving import load_model

    model = load_model(model) if isinstance(model, str | Path) else model
    data = load(dataset)
    gives_amounts = isinstance(model, CurveRegressor)
    if target and not gives_amounts:
        raise InputError(f"this model learnt no amounts of whole runs; train one with {option('target')}")
    if hasattr(model, "targets_") and not gives_amounts:
        return _concentrations(model, data)
    stubs = stubs_in(data, model.inputs_) if hasattr(model, "inputs_") else {}
    if 0 < len(stubs) < data.sizes["run"]:  # a logger's file often begins or ends with one
        return _with_stubs(predict(model, data.drop_isel(run=list(stubs)), target), data, stubs)
    data = without_long_tails(data)
    data = data.assign(signal=data["signal"].compute())
    columns = {"run": data["run"].values} | ({"file": data["file"].values} if "file" in data else {})
    columns["label"] = data["label"].values.astype(str)
    with quietly():  # the table gives the reasons
        if gives_amounts:
            answers, summary, warnings = amount_columns(model, data, target)
        else:
            answers, warnings = _label_columns(model, data), []
            summary = _agreement(model, columns["label"], answers["predicted"].astype(str))
    columns |= answers
    channels = getattr(getattr(model, "inputs_", None), "channels", ())
    diagnoses = [Diagnosis(one.reason, tuple(by_sensor(one.dead, channels))) for one in diagnose(model, data)]
    refused = is_refused(diagnoses)
    if any(diagnosis.dead for diagnosis in diagnoses):
        columns["dead"] = np.array([",".join(diagnosis.dead) for diagnosis in diagnoses])
    if refused.any():
        _mark_unanswered(columns, refused)
        columns["reason"] = np.array([diagnosis.reason for diagnosis in diagnoses])
    return Predictions(columns, summary, _warnings(diagnoses) + _other_duty(model, data) + warnings, int(refused.sum()))


def _mark_unanswered(columns: dict[str, np.ndarray], is_unanswered: np.ndarray) -> None:
    """Amounts are NaN there already."""
    if "predicted" in columns:
        columns["predicted"] = np.where(is_unanswered, NO_ANSWER, columns["predicted"].astype(str))


def _with_stubs(others: Predictions, data: Any, stubs: dict[int, str]) -> Predictions:
    """With a row for each run that was too short to be examined."""
    is_stub = np.isin(np.arange(data.sizes["run"]), list(stubs))
    columns = {}
    for name, known in (others.columns | {"reason": others.columns.get("reason", np.array([""]))}).items():
        is_text = known.dtype.kind in "OUS"
        columns[name] = np.full(len(is_stub), "" if is_text else np.nan, object if is_text else float)
        columns[name][~is_stub] = known
    columns |= {name: data[name].values for name in ("run", "file", "label") if name in columns}
    _mark_unanswered(columns, is_stub)
    columns["reason"][is_stub] = list(stubs.values())
    warning = f"no answer for {len(stubs)} of {len(is_stub)} runs, which are too short"
    return Predictions(columns, others.summary, [warning, *others.warnings], others.unanswered + len(stubs))


def _label_columns(model: Any, data: Any) -> dict[str, np.ndarray]:
    columns = {}
    if hasattr(model, "unmix"):
        columns["predicted"], shares, _ = model.unmix(data)
        columns |= {f"share of {name}": share for name, share in zip(model.classes_, shares.T, strict=True)}
    else:
        columns["predicted"] = model.predict(data)
    if hasattr(model, "separate"):
        columns["second, if a pair"] = model.separate(data).pairs[:, 1]
    if hasattr(model, "predict_proba"):
        columns["confidence"] = model.predict_proba(data).max(axis=1)
    if hasattr(model, "strangeness"):
        columns["strangeness"] = model.strangeness(data)
    return columns


def _warnings(diagnoses: list[Diagnosis]) -> list[str]:
    """A line for each reason, and for each dead channel that the model did without."""
    total = len(diagnoses)
    reasons = Counter(diagnosis.reason for diagnosis in diagnoses if diagnosis.reason)
    spared = Counter(name for diagnosis in diagnoses if not diagnosis.reason for name in diagnosis.dead)
    lines = [f"no answer for {count} of {total} runs: {reason}" for reason, count in reasons.items()]
    return lines + [
        f"{name} responded in training but is dead in {count} of {total} runs, which the other sensors answered"
        for name, count in spared.items()
    ]


def _other_duty(model: Any, data: Any) -> list[str]:
    """A sensor reads lower after a sleep, so a model holds only for the duty cycle that it has learnt."""
    inputs = getattr(model, "inputs_", None)
    if not (inputs and inputs.rate and are_steps(inputs.channels).any()):
        return []
    if abs((sleep := sleep_in(data, inputs)) - inputs.sleep) * inputs.rate < 2.5:
        return []
    return [
        f"the sensors sleep for {sleep:.0f} s at a time in these runs, and for {inputs.sleep:.0f} s in training. "
        "That changes their readings; train on runs with this duty cycle"
    ]


def _agreement(model: Any, labels: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    """Over the runs whose label the model could have given."""
    from enose.classifiers.bases.mixtures import mixture_label, parts

    known = set(map(str, getattr(model, "classes_", ())))
    odours = [parts(label) if hasattr(model, "unmix") else [label] for label in labels]
    hits = [
        mixture_label(truth) == answer for truth, answer in zip(odours, predicted, strict=True) if known >= {*truth}
    ]
    return {"scored": len(hits), "correct": int(sum(hits)), "accuracy": float(np.mean(hits))} if hits else {}


def _concentrations(model: Any, data: Any) -> Predictions:
    log = model._examine(data)
    estimates = model._answer(log)
    runs, times = np.meshgrid(data["run"].values, data["time"].values, indexing="ij")
    names = [f"{name} [{unit}]" for name, unit in zip(model.targets_, model.target_units_, strict=True)]
    names = names or [f"target {index}" for index in range(estimates.shape[1])]
    columns = {"run": runs.ravel(), "time [s]": times.ravel()}
    columns |= {name: estimates[:, index].ravel() for index, name in enumerate(names)}
    reasons = log.reasons.ravel()
    counts = Counter(reasons[reasons != ""])
    if counts:
        columns["reason"] = reasons
    lines = [f"no answer for {count} of {len(reasons)} samples: {reason}" for reason, count in counts.items()]
    return Predictions(columns, model._errors(data, estimates), lines, int(is_refused(log.diagnoses).sum()))
