"""What each kind of result shows in a notebook, and what its `plot` draws."""

import inspect
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from enose.physics.display import Shown
from enose.physics.errors import InputError, unknown_name
from enose.recordings import Source
from enose.reports.curves import curves_figure
from enose.reports.page import notebook_html
from enose.reports.sweep import sweep_figure


class View(NamedTuple):
    """Two functions of `enose.reports`. They are given by name, so that showing a rig does not load scikit-learn."""

    sections: str
    figure: str


VIEWS = {
    "Scenario": View("settings:scenario_sections", "sensors:scenario_figure"),
    "Rig": View("settings:rig_sections", "sensors:rig_figure"),
    "Transducer": View("settings:traced_sections", "sensors:sensor_figure"),
    "Profile": View("settings:traced_sections", "sensors:profile_figure"),
    "Imported": View("summaries:import_summary", "curves:imported_figure"),
    "Calibration": View("verdicts:calibration_summary", "calibration:calibration_figure"),
    "Comparison": View("summaries:comparison_summary", "calibration:comparison_figure"),
    "Validation": View("verdicts:validation_summary", "calibration:validation_figure"),
    "Evaluation": View("classification:evaluation_sections", "classification:confusion_figure"),
    "Analysis": View("analysis:analysis_sections", "analysis:analysis_figure"),
    "AmountEvaluation": View("amounts:amount_sections", "amounts:parity_figure"),
    "Audit": View("summaries:audit_summary", "answers:audit_figure"),
    "Predictions": View("summaries:prediction_summary", "answers:prediction_figure"),
    "Reproduction": View("classification:reproduction_sections", "classification:reproduction_figure"),
    "Regression": View("regression:regression_sections", "regression:age_figure"),
    "HeaterDesign": View("heater_design:heater_sections", "heater_design:heater_figure"),
    "Design": View("design:design_sections", "design:fronts_figure"),
}
"""By the name of the class, or of one that it derives from."""


def plot(result: "Shown | pd.DataFrame | Source", **options: Any) -> Figure:
    """The figure of a dataset or its file, of a sweep's table, or of anything that has `plot`.

    A dataset takes `runs` and `channels`, and a sweep `measure`. A notebook shows the figure, and `savefig` writes it.
    """
    draw = _figure_function(result)
    known = list(inspect.signature(draw).parameters)[1:]
    for name in options:
        if not known:
            raise InputError(f"this plot has no options, so leave out {name!r}")
        if name not in known:
            raise unknown_name("option of this plot", name, known)
    return draw(result, **options)


def as_html(result: Shown) -> str:
    return notebook_html(repr(result)[1:-1], _function(_view(result).sections)(result))


def _figure_function(result: object) -> Callable[..., Figure]:
    if isinstance(result, Shown):
        return _function(_view(result).figure)
    if isinstance(result, xr.Dataset | str | Path):
        return curves_figure
    if not isinstance(result, pd.DataFrame):
        raise InputError(f"cannot plot a {type(result).__name__}; give a dataset, its file, or a result")
    if "fields" not in result.attrs:
        raise InputError("this table is not from sweep; pandas draws other tables with their own plot()")
    return sweep_figure


def _view(result: Shown) -> View:
    return next(VIEWS[kind.__name__] for kind in type(result).__mro__ if kind.__name__ in VIEWS)


def _function(name: str) -> Any:
    return pkgutil.resolve_name(f"enose.reports.{name}")
