"""The picture of a sweep."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from enose.physics.errors import InputError, unknown_name
from enose.reports.page import new_figure

MOST_LINES, COLUMNS = 10, 3
_LABELS = {"margin": "margin [standard deviations]"}


def sweep_figure(table: pd.DataFrame, measure: str | None = None) -> Figure:
    """`measure` against each field, with a line for each value of another.

    The default is the accuracy, the margin if that is 100 % everywhere, or else the responses.
    """
    fields, shown = table.attrs["fields"], _measures(table, measure)
    rows, columns = -(-len(fields) // COLUMNS), min(len(fields), COLUMNS)
    figure = new_figure(max(4.6 * columns, 7), 3.8 * rows)
    for place, field in enumerate(fields):
        axes = figure.add_subplot(rows, columns, place + 1)
        others = [name for name in fields if name != field and table[name].nunique() <= min(MOST_LINES, len(table) / 2)]
        if len(shown) == 1 and others:
            parts = list(table.groupby(others[0], sort=False))
            lines = [_draw(axes, part, field, shown[0], fields) for _, part in parts]
            names = [f"{value:g}" if isinstance(value, float) else str(value) for value, _ in parts]
            axes.legend(lines, names, title=others[0], fontsize="small", title_fontsize="small")
        else:
            lines = [_draw(axes, table, field, name, fields) for name in shown]
            if len(shown) > 1:
                axes.legend(lines, [name.removeprefix("response ") for name in shown], fontsize="small")
        axes.set(xlabel=field, ylabel=_LABELS.get(shown[0], shown[0]) if len(shown) == 1 else "response")
        if not pd.api.types.is_numeric_dtype(table[field]):
            axes.tick_params("x", labelrotation=20)
        elif 0 < 30 * table[field].min() < table[field].max():
            axes.set_xscale("log")
        axes.grid(alpha=0.3)
    reason = ": every point scores 100 %, so the job does not separate them" if _is_faultless(table) else ""
    figure.suptitle(f"Synthetic results{reason}", size=11)
    return figure


def _is_faultless(table: pd.DataFrame) -> bool:
    return "margin" in table and bool((table["accuracy"].dropna() == 1).all())


def _measures(table: pd.DataFrame, measure: str | None) -> list[str]:
    known = [name for name in table.select_dtypes("number") if name not in (*table.attrs["fields"], "seed")]
    if not known:
        raise InputError(f"nothing to plot, as every point failed: {table['failure'].iloc[0]}")
    usual = "margin" if _is_faultless(table) else "accuracy" if "accuracy" in known else "response"
    wanted = (measure or usual).casefold()
    exact = [name for name in known if name.casefold() == wanted]
    if found := exact or [name for name in known if name.casefold().startswith(wanted)]:
        return found[:MOST_LINES]
    raise unknown_name("column", measure, known)


def _draw(axes: Axes, table: pd.DataFrame, field: str, measure: str, fields: list[str]) -> Line2D:
    """Every campaign is a dot. A line joins the means, unless other fields vary at random from dot to dot."""
    is_number = pd.api.types.is_numeric_dtype(table[field])
    means: Any = table.groupby(field, sort=is_number)[measure].mean()
    others = table[[name for name in fields if name != field]].astype(str).agg(tuple, axis=1) if fields[1:] else []
    is_joined = is_number and len(set(others)) * len(means) <= len(table)
    (line,) = axes.plot(means.index, means.to_numpy(), "o-" if is_joined else "o")
    axes.plot(table[field], table[measure], ".", color=line.get_color(), alpha=0.4)
    if measure == "accuracy" and len(means) == len(table):
        axes.vlines(table[field], table["accuracy low"], table["accuracy high"], line.get_color(), alpha=0.4)
    return line
