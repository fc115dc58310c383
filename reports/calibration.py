"""How well a calibration fits, and the twin's curves over a recording's."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from enose.reports.curves import thinned
from enose.reports.page import new_figure
from enose.twin.calibration import Calibration, Comparison

if TYPE_CHECKING:
    from enose.scenarios.validation import Validation

MOST_PANELS = 10
RUNS_OVERLAID = 20
MOST_CHANNELS = 32
MOST_RUNS = 6


def calibration_figure(result: Calibration) -> Figure:
    """Each channel's residual beside its noise, and each parameter's interval over its value."""
    channels = list(result.residuals)[:MOST_CHANNELS]
    estimates = [e for e in result.estimates if e.sensor in ("", *channels) and e.value]
    names = list(dict.fromkeys(e.parameter for e in estimates))
    figure = new_figure(11.0, 1.6 + 0.28 * max(len(names), len(channels)))
    fit, widths = figure.subplots(1, 2, width_ratios=(2, 3))
    fit.plot([result.residuals[name] for name in channels], channels, "s", color="0.25", label="RMS residual")
    fit.plot([result.noise[name] or np.nan for name in channels], channels, "|", color="C2", ms=14, label="noise")
    fit.set(xscale="log", xlabel="in ln G for a MOS, in Hz for a crystal", ylim=(len(channels) - 0.5, -0.5))
    fit.xaxis.set_minor_formatter(NullFormatter())
    low, high = np.log10(fit.get_xlim())
    fit.set_xlim(10 ** np.floor(low), 10 ** np.ceil(high))
    fit.grid(alpha=0.3)
    for is_determined, label, style in ((True, "determined", "oC0"), (False, "not determined", "xC1")):
        chosen = [e for e in estimates if e.determined == is_determined]
        shares = [100 * (e.high - e.low) / abs(e.value) for e in chosen]
        widths.plot(shares, [names.index(e.parameter) for e in chosen], style, markersize=4, label=label)
    widths.set_yticks(range(len(names)), names, size=8)
    widths.set(xscale="log", xlabel="width of the 95 % interval [% of the value]", ylim=(len(names) - 0.5, -0.5))
    widths.grid(alpha=0.3)
    figure.legend(loc="outside upper right", ncols=4, frameon=False)
    return figure


def validation_figure(result: "Validation") -> Figure:
    """Real runs that the twin never saw, and its own over them: a row for each label, a column for each sensor."""
    real, twin = result.real, result.twin
    channels = real["channel"].values[:MOST_PANELS]
    labels = np.intersect1d(real["label"].values.astype(str), twin["label"].values.astype(str))[:MOST_PANELS]
    is_log = real.sizes["run"] == 1  # one long log needs the width
    shape = (len(channels), 1) if is_log else (len(labels), len(channels))
    figure = new_figure(11.0 if is_log else max(1.0 + 2.0 * shape[1], 6.0), 1.0 + 1.5 * shape[0])
    panels = figure.subplots(*shape, sharex=True, sharey=not is_log and "col", squeeze=False)
    for label, row in zip(labels, panels.T if is_log else panels, strict=True):
        for channel, axes in zip(channels, row, strict=True):
            lines = []
            for data, colour in ((real, "0.2"), (twin, "C1")):
                runs = data["signal"].sel(channel=channel).values[data["label"].values == label][:RUNS_OVERLAID]
                shown = [axes.plot(*thinned(data["time"].values, run), color=colour, lw=0.6, alpha=0.7) for run in runs]
                lines += shown[0]
            low, high = axes.dataLim.intervaly
            if low > 0 and high > 30 * low:
                axes.set_yscale("log")
                axes.yaxis.set_minor_formatter(NullFormatter())
            if is_log or label == labels[0]:
                axes.set_title(f"{channel} [{real['unit'].sel(channel=channel).item()}]", size=9)
            axes.tick_params(labelsize=7)
        row[0].set_ylabel(label * (not is_log), size=9)
    for axes in panels[-1]:
        axes.set_xlabel("time [s]")
    names = [f"held out ({real.attrs['origin']})", "twin (synthetic)"]
    figure.legend(lines, names, loc="outside upper left", ncols=2, frameon=False)
    return figure


def comparison_figure(result: Comparison) -> Figure:
    """For each channel the overlay and, beside it, the residual. Several runs are drawn end to end."""
    errors, measured = result.errors[:MOST_CHANNELS], result.measured
    labels = measured["label"].values.astype(str)
    runs = np.unique(labels, return_index=True)[1] if len(set(labels)) > 1 else np.arange(len(labels))
    runs = runs[np.unique(np.linspace(0, len(runs) - 1, MOST_RUNS).round().astype(int))]
    time = measured["time"].values
    shifts = np.arange(len(runs)) * 1.03 * np.ptp(time)
    figure = new_figure(12.0, 1.0 + 1.35 * len(errors))
    panels = figure.subplots(len(errors), 2, sharex=True, squeeze=False, width_ratios=(3, 2))
    for (overlay, residual), error in zip(panels, errors, strict=True):
        real, twin = (data["signal"].sel(channel=error.channel) for data in (measured, result.predicted))
        left = result.residuals(error.channel)
        for run, shift in zip(runs, shifts, strict=True):
            lines = overlay.plot(*thinned(time + shift, real.values[run]), color="0.25", lw=0.8)
            lines += overlay.plot(*thinned(time + shift, twin.values[run]), color="C1", lw=0.9)
            residual.plot(*thinned(time + shift, left[run]), color="C0", lw=0.7)
            for axes in (overlay, residual):
                if result.scored != (time[0], time[-1]):
                    axes.axvspan(*np.add(result.scored, shift), color="C2", alpha=0.1, lw=0)
        if error.unit == "ln" and twin.min() > 0 and twin.max() > 10 * twin.min():
            overlay.set_yscale("log")
        overlay.set_ylabel(f"{error.channel}\n{real['unit'].item()}", size=8)
        if (reach := 1.5 * np.nanquantile(np.append(np.abs(left[runs]), 0), 0.995)) > 0:  # glitches would flatten it
            residual.set_ylim(-reach, reach)
        residual.axhline(0, color="0.6", lw=0.6)
        residual.set_ylabel(f"RMS {error.text}", size=8)
    panels[0, 0].set_title(", ".join(labels[runs]) if len(runs) > 1 else "", size=9)
    panels[0, 1].set_title("twin - recording" + ", as a logarithm" * (errors[0].unit == "ln"), size=9)
    for axes in panels[-1]:
        axes.set_xlabel("time [s]")
        axes.margins(x=0)
        axes.locator_params("x", nbins=6)
    figure.legend(
        lines, [f"recording ({measured.attrs['origin']})", "twin"], loc="outside upper left", ncols=2, frameon=False
    )
    return figure
