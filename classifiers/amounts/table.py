"""A model's amounts for a dataset as the columns of a table, and their errors where the dataset has the truth."""

from contextlib import suppress
from typing import Any

import numpy as np

from enose.classifiers.amounts.merit import errors_of
from enose.classifiers.amounts.regressor import CurveRegressor
from enose.classifiers.curves.targets import Names, heading, matched_names, one_or_each, read_targets
from enose.recordings import InputError, some


def amount_columns(
    model: CurveRegressor, data: Any, target: Names
) -> tuple[dict[str, np.ndarray], dict[str, Any], list[str]]:
    """The columns, the summary of the errors, and warnings."""
    columns: dict[str, np.ndarray] = {}
    estimates, scores, warnings = model.estimate(data), {}, []
    for name in matched_names(target or model.targets_, model.targets_, model.targets_):
        place = model.targets_.index(name)
        unit = model.target_units_[place]
        amounts, low, high, _ = (each[:, place] for each in estimates)
        columns |= {heading(name, unit): amounts, f"{name} from": low, f"{name} to": high}
        warnings += _beyond_training(model, place, low, high, data["run"].values)
        with suppress(InputError):  # new samples have no known amount
            recorded = read_targets(data, [name])
            try:
                truth = columns[f"true {name}"] = recorded.in_units([unit])[:, 0]
            except InputError as error:
                warnings.append(f"the estimates are not scored: {error}")
                continue
            if (known := np.isfinite(truth + amounts)).any():
                scores[name] = {"unit": unit} | errors_of(truth[known], amounts[known], low[known], high[known])
    rmse = one_or_each({name: score["rmse"] for name, score in scores.items()})
    return columns, {"rmse": rmse, "targets": scores} if scores else {}, warnings


def _beyond_training(
    model: CurveRegressor, place: int, low: np.ndarray, high: np.ndarray, runs: np.ndarray
) -> list[str]:
    """Names the runs whose intervals reach further out than those of training's own highest and lowest amounts do."""
    ends = model.range_[:, place]
    lowest, highest = ends + [-2, 2] * model.bands_[place].half_width(ends)
    is_beyond = (high > highest) | (low < lowest) | (high < ends[0])
    if not is_beyond.any():
        return []
    span = f"{ends[0]:.4g} to {ends[1]:.4g} {model.target_units_[place]}".strip()
    return [
        f"{model.targets_[place]} may lie outside the {span} of training, where no interval holds, in "
        f"{is_beyond.sum()} of {len(runs)} runs: {some(map(str, runs[is_beyond]), 12)}"
    ]
