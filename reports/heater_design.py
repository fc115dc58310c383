"""The report on a designed heater profile."""

import numpy as np
from matplotlib.figure import Figure

from enose.physics.heater import BOSCH_COUNT, Heater
from enose.physics.units import ZERO_CELSIUS
from enose.reports.blocks import Section, Table
from enose.reports.page import new_figure
from enose.scenarios.design.heater_result import HeaterDesign, Scored
from enose.scenarios.intervals import in_percent

CHOSEN, OTHER = "#c2410c", "#64748b"


def heater_sections(design: HeaterDesign) -> list[Section]:
    trained = "on runs from many other units" if design.job.shared_model else "on each unit's own runs when it is new"
    rows = [
        [_name(one.heater), _milliwatts(one.power), f"{100 * one.predicted:.2g} %", f"{100 * one.trial_error:.1f} %"]
        for one in design.finalists
    ]
    searched = (
        f"{design.screened} profiles and duty cycles were screened on one sensor, and these were tried with the model. "
        "A prediction comes from the runs that the search had, so it flatters the designed profiles."
    )
    return [
        Section("The heater profile", [*heater_headline(design), steps_table(design), *design.warnings()]),
        Section(
            "Against Bosch's profiles",
            [f"The model '{design.job.model}' is trained {trained}.", heater_figure(design), rivals_table(design)],
        ),
        Section("Finalists", [searched, Table(["heater", "power", "predicted error", "error in the trial"], rows)]),
    ]


def heater_headline(design: HeaterDesign) -> list[str]:
    heater, life = design.heater, " over the service life" if design.job.service_life else ""
    duty = f"RDC-{heater.scans}-{heater.sleeps}" if heater.sleeps else "no sleep"
    tested = f"{len(design.score.by_unit)} {'campaigns' if design.job.own_unit else 'units'}"
    lines = [
        f"{heater.profile or 'A designed profile'} with a scan of {heater.scan_time:g} s and {duty}. "
        f"The heaters draw {_milliwatts(design.power)} of the {_milliwatts(design.max_power)} allowed.",
        f"Synthetic error{life}: {design.score}, as the {design.job.measure}, "
        f"on {tested} that had no part in the choice.",
    ]
    if design.stock and not heater.profile:
        lines.append(f"The best stock profile within that power is {design.stock.heater}, with {design.stock.score}.")
    return lines


def steps_table(design: HeaterDesign) -> Table:
    steps = design.heater.cycle
    rows = [
        ["°C", *(f"{step.level - ZERO_CELSIUS:.0f}" for step in steps)],
        ["counts of 140 ms", *(f"{step.duration / BOSCH_COUNT:.0f}" for step in steps)],
    ]
    return Table(["step", *map(str, range(len(steps)))], rows)


def rivals_table(design: HeaterDesign) -> Table:
    rivals = _rivals(design)
    rows = [["heater power", *(_milliwatts(one.power) for one in rivals.values())]]
    for stage, words in design.stages.items():
        errors = (in_percent(one.score.errors[stage].mean(), *one.score.interval_of(stage)) for one in rivals.values())
        rows.append([words, *("{} ({} to {})".format(*error) for error in errors)])
    return Table(["error (95 % interval)", *rivals], rows)


def heater_figure(design: HeaterDesign) -> Figure:
    """The chosen heater over time, with a dot for each reading, and its error beside the others'."""
    figure, heater = new_figure(9.5, 3.4), design.heater
    course, errors = figure.subplots(1, 2, width_ratios=[3, 2])
    ends = np.cumsum([step.duration for step in heater.cycle])
    celsius = [step.level - ZERO_CELSIUS for step in heater.cycle]
    course.stairs(celsius, [0, *ends], baseline=None, color=CHOSEN)
    course.plot(ends, celsius, "o", color=CHOSEN, ms=4)
    duty = f"; {heater.scans} in a row, then asleep for {heater.sleeps * heater.scan_time:.3g} s" * bool(heater.sleeps)
    course.set(xlabel="time [s]", ylabel="plate [°C]", ylim=(0, None))
    course.set_title(f"One scan{duty}", size=10)
    rivals = _rivals(design)
    means, low, high = np.array([[one.score.error, *one.score.interval] for one in rivals.values()]).T
    names = [f"{name}\n{_milliwatts(one.power)}" for name, one in rivals.items()]
    errors.barh(names, 100 * means, color=[CHOSEN] + [OTHER] * (len(names) - 1))
    errors.hlines(names, 100 * low, 100 * high, color="black")
    errors.set(xlabel="synthetic error [%], with its 95 % interval")
    errors.invert_yaxis()
    return figure


def _rivals(design: HeaterDesign) -> dict[str, Scored]:
    stock = {design.stock.heater: design.stock} if design.stock and not design.heater.profile else {}
    return {"this design": design.chosen, **stock, **({"as written": design.written} if design.written else {})}


def _name(heater: Heater) -> str:
    if heater.profile:
        return str(heater)
    steps = " ".join(f"{x.level - ZERO_CELSIUS:.0f}×{x.duration / BOSCH_COUNT:.0f}" for x in heater.cycle)
    return f"{steps}, RDC-{heater.scans}-{heater.sleeps}" if heater.sleeps else steps


def _milliwatts(watts: float) -> str:
    return f"{1e3 * watts:.3g} mW" if watts < 1 else f"{watts:.3g} W"
