"""A model's amounts for a dataset as the columns of a table, and their errors where the dataset has the truth."""

from contextlib import suppress
from typing import Any

import numpy as np

from enose.classifiers.amounts.merit import errors_of
from enose.classifiers.amounts.regressor import CurveRegressor
from enose.classifiers.amounts.result import heading, one_or_each
from enose.classifiers.amounts.targets import Names, matched_names, read_targets
from enose.recordings import InputError


def amount_columns(
    model: CurveRegressor, data: Any, target: Names
) -> tuple[dict[str, np.ndarray], dict[str, Any], list[str]]:
    """The columns, the summary of the errors, and warnings."""
    estimates, columns, scores, warnings = model.estimate(data), {}, {}, []
    for name in matched_names(target or model.targets_, model.targets_, model.targets_):
        place = model.targets_.index(name)
        unit = model.target_units_[place]
        amounts, low, high, _ = (each[:, place] for each in estimates)
        columns |= {heading(name, unit): amounts, f"{name} from": low, f"{name} to": high}
        lowest, highest = model.range_[:, place]
        if outside := int(((low > highest) | (high < lowest)).sum()):
            span = f"{lowest:.4g} to {highest:.4g} {unit}".strip()
            warnings.append(f"{name} lies outside the {span} of training in {outside} runs, where no interval holds")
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
