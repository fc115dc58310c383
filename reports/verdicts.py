"""What calibration and validation found, in a few lines."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from enose.physics.scatter import LABEL, RUN
from enose.reports.blocks import Section, Table

if TYPE_CHECKING:
    from enose.physics.transducer import Transducer
    from enose.scenarios.validation import Validation
    from enose.twin import Rig
    from enose.twin.calibration import Calibration

WIDEST_INTERVAL = 0.35
ADVICE = {
    "transfer": "Train the model that you will use on real runs.",
    "forecast": "Use the twin to compare options, and confirm the accuracy of the one you choose on real runs.",
    "told_apart": "The picture shows where its runs differ from the real ones.",
}
MAIN_SCATTER = ("dose", "onset", "baseline", "zero", "sensitivity")


def calibration_summary(result: "Calibration") -> list[Section]:
    rig, runs = result.rig, result.rig.calibration.runs if result.rig.calibration else 1
    misfit = f"Usual misfit: {_usual(rig, result.residuals)}"
    if result.own_residuals:
        misfit += f" about the mean curves, and {_usual(rig, result.own_residuals)} with each run's own scatter"
    lines = [
        f"Fitted {len(rig.sensors)} sensor{'s' * (len(rig.sensors) > 1)} to {runs} run{'s' * (runs > 1)}.",
        f"{misfit}. The noise is {_usual(rig, result.noise)}.",
    ]
    if delivery := [e for e in result.estimates if e.parameter.startswith("delivery.")]:
        lines.append(
            "The stimulus is no step: "
            + ", ".join(f"{e.parameter[9:]} {e.text.split(' (')[0]}" for e in delivery)
            + "."
        )
    if result.own_residuals:
        lines += _scatter_lines(rig)
    if result.supported is not None:
        lines.append(f"The data support {100 * result.supported:.0f} % of the differences between the labels.")
    determined = (
        f"The data do not determine {len(result.undetermined)} of the rig's {len(result.estimates)} parameters."
    )
    return [Section("", [*lines, *result.notes, determined])]


def calibration_details(result: "Calibration") -> list[Section]:
    rows = [
        (e.sensor or "all", e.parameter, e.text, "" if e.determined else "not determined") for e in result.estimates
    ]
    left = [
        (s.name, *(_on_its_scale(result.rig, s, x[s.name]) for x in (result.residuals, result.noise)))
        for s in result.rig.sensors
    ]
    tables = (
        Table(["sensor", "parameter", "value (95 % interval)", ""], rows),
        Table(["sensor", "RMS residual", "noise"], left),
    )
    return [Section("", [tables[0], "", tables[1], ""])]


def validation_summary(result: "Validation") -> list[Section]:
    trust, checks = result.trust, result.checks
    if trust.errors:
        table = Table(["channel", "RMS error in the second half"], list(trust.errors.items()))
        return [Section("", [f"Fitted and scored on {trust.split}.", table, *result.notes])]
    rows = []
    if trust.real_interval:
        interval = "{} to {}".format(*map(_percent, trust.real_interval))
        rows.append(("Trained and tested on real runs", _percent(trust.real), f"95 % interval: {interval}"))
        transfer = "as good as real runs" if checks["transfer"] else "worse than real runs"
        rows.append(("Trained on the twin, tested on real runs", _percent(trust.transfer), transfer))
        direction = "too hopeful" if (trust.forecast or 0) > trust.real_interval[1] else "too gloomy"
        is_vague = trust.real_interval[1] - trust.real_interval[0] > WIDEST_INTERVAL
        inside = "too few real runs or groups to judge" if is_vague else "a sound forecast"
        forecast = inside if checks["forecast"] else direction
        rows.append(("Trained and tested on the twin", _percent(trust.forecast), forecast))
    likeness = "hard to tell" if checks["told_apart"] else "easy to tell"
    likeness += f"; chance is 50 %, and the real halves give {_percent(trust.halves_told_apart)}"
    rows.append(("Twin told from real runs", _percent(trust.told_apart), likeness))
    advice = [ADVICE[name] for name, is_met in checks.items() if not is_met]
    heading = f"Each half was fitted in turn and scored on the other ({trust.split})."
    return [Section("", [heading, Table(["", "right", ""], rows), *result.notes, *advice])]


def _scatter_lines(rig: "Rig") -> Iterator[str]:
    """The median sensor's, and the delivery's."""
    owners = [(rig.delivery.scatter, rig.delivery.changeable), *((s.scatter, s.changeable()) for s in rig.sensors)]
    levels = dict.fromkeys(level for scatter, _ in owners if scatter for level in scatter.between if level != LABEL)
    for level in levels:
        parts = []
        for name in MAIN_SCATTER:
            own = [
                (s.between[level][name], kinds[name]) for s, kinds in owners if s and name in s.between.get(level, {})
            ]
            if own:
                usual = float(f"{np.median([kind.read(text) for text, kind in own]):.2g}")
                parts.append(f"{name} {own[0][1].write(usual)}")
        if parts:
            yield f"Scatter {'between runs' if level == RUN else f'by {level}'}: {', '.join(parts)}."


def _usual(rig: "Rig", levels: Mapping[str, float]) -> str:
    """The median sensor's, for each kind."""
    texts = []
    for kind in dict.fromkeys(sensor.kind for sensor in rig.sensors):
        ranked = sorted((s for s in rig.sensors if s.kind == kind), key=lambda sensor: levels[sensor.name])
        middle = ranked[len(ranked) // 2]
        texts.append(_on_its_scale(rig, middle, levels[middle.name], digits=2))
    return " and ".join(texts)


def _on_its_scale(rig: "Rig", sensor: "Transducer", level: float, digits: int = 3) -> str:
    readout = rig.readout(sensor)
    scale, unit = (100, "%") if sensor.is_logarithmic else (abs(getattr(readout, "scale", 1.0)), readout.unit)
    return f"{float(f'{scale * level:.{digits}g}'):g} {unit}"


def _percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f} %"
