"""Training on a dataset, and a model's answers for one as a table."""

import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from enose.classifiers.liveness import dead_channels
from enose.classifiers.registry import create
from enose.recordings import InputError, Source, as_cell, load, replacing, to_unit, unknown_name


@dataclass(frozen=True)
class Predictions:
    columns: dict[str, np.ndarray]
    """A row for each run, or for each sample if the model gives concentrations."""
    summary: dict[str, Any] = field(default_factory=dict)
    """The accuracy or the errors, where the dataset holds the truth."""
    warnings: list[str] = field(default_factory=list)

    def rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*(column.tolist() for column in self.columns.values()), strict=True))

    def write_csv(self, path: str | Path) -> None:
        with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
            lines = [tuple(self.columns), *self.rows()]
            csv.writer(file).writerows(
                [as_cell(cell) if isinstance(cell, str) else cell for cell in line] for line in lines
            )


def select(
    dataset: Source,
    skip_channels: Sequence[str] = (),
    skip_runs: Sequence[int] = (),
    since: Any = None,
    until: Any = None,
) -> Any:
    """The dataset without some channels and runs, and cut to a span such as `until="60 s"`."""
    data = load(dataset)
    for axis, skipped in (("channel", skip_channels), ("run", skip_runs)):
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


def train(dataset: Source, model: str = "default", **params: Any) -> Any:
    """`create(model, **params)`, fitted to every labelled run."""
    return create(model, **params).fit(load(dataset))


def predict(model: Any, dataset: Source) -> Predictions:
    """Everything that a fitted model, or a model file, has to say about each run."""
    from enose.classifiers.saving import load_model

    model = load_model(model) if isinstance(model, str | Path) else model
    data = load(dataset)
    data = data.assign(signal=data["signal"].compute())
    if hasattr(model, "targets_"):
        return _concentrations(model, data)
    columns = {"run": data["run"].values} | ({"file": data["file"].values} if "file" in data else {})
    columns["label"] = labels = data["label"].values.astype(str)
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
    warnings = _flag_dead(columns, dead_channels(model, data))
    return Predictions(columns, _agreement(model, labels, columns["predicted"].astype(str)), warnings)


def _flag_dead(columns: dict[str, np.ndarray], dead: list[list[str]]) -> list[str]:
    """Name each run's dead channels in a column and withdraw its confidence. Returns a warning for each channel."""
    if any(dead):
        columns["dead"] = np.array([",".join(names) for names in dead])
        if "confidence" in columns:
            columns["confidence"] = np.where(columns["dead"] == "", columns["confidence"], np.nan)
    return [
        f"{name} worked in training but is dead (flat or open) in {count} of {len(dead)} runs, so do not trust their "
        f"labels; repair it, or train again with --skip-channel {name}"
        for name, count in Counter(name for names in dead for name in names).items()
    ]


def _agreement(model: Any, labels: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    """Over the runs whose label the model could have given."""
    from enose.classifiers.mixtures import mixture_label, parts

    known = set(map(str, getattr(model, "classes_", ())))
    odours = [parts(label) if hasattr(model, "unmix") else [label] for label in labels]
    hits = [
        mixture_label(truth) == answer for truth, answer in zip(odours, predicted, strict=True) if known >= {*truth}
    ]
    return {"scored": len(hits), "correct": int(sum(hits)), "accuracy": float(np.mean(hits))} if hits else {}


def _concentrations(model: Any, data: Any) -> Predictions:
    estimates = model.predict(data)
    runs, times = np.meshgrid(data["run"].values, data["time"].values, indexing="ij")
    names = [f"{name} [{unit}]" for name, unit in zip(model.targets_, model.target_units_, strict=True)]
    names = names or [f"target {index}" for index in range(estimates.shape[1])]
    columns = {name: estimates[:, index].ravel() for index, name in enumerate(names)}
    return Predictions({"run": runs.ravel(), "time [s]": times.ravel(), **columns}, model.errors(data))
