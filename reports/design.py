"""The report of a design study."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from enose.classifiers import NO_ANSWER
from enose.reports.blocks import Section, Table
from enose.reports.heater_design import CHOSEN, OTHER, heater_sections
from enose.reports.page import new_figure, write_page
from enose.scenarios.design import Design, HeaterDesign
from enose.scenarios.design.criterion import as_margin
from enose.scenarios.design.matching import Match
from enose.scenarios.design.result import described
from enose.scenarios.design.score import Score
from enose.scenarios.design.search import on_front
from enose.scenarios.design.uncertainty import DOUBT, INFERRED_DOUBT, part_of
from enose.scenarios.intervals import in_percent

FLOOR = 0.01
"""In per cent. Smaller errors are drawn here."""
MOST_BARS = 20


def design_sections(design: Design) -> list[Section]:
    sections = [_answer, _confirmation, _fronts, _roles, _confusion, _detection, _doubt]
    return [section for make in sections if (section := make(design)).blocks]


def write_design(design: Design | HeaterDesign, path: str | Path) -> None:
    sections = heater_sections(design) if isinstance(design, HeaterDesign) else design_sections(design)
    write_page(path, f"A design for {design.scenario.name or 'the scenario'} (synthetic)", sections)


def parts_table(design: Design) -> Table:
    columns = ["sensor", "heater", "load", "power", "price", "error without it", "part best in"]
    rows = [
        [
            row["name"],
            row["heater_voltage"] or row.get("heater", ""),
            row["load_resistor"] or "",
            f"{1e3 * row['power']:.0f} mW" if row["power"] else "",
            f"{row['price']:g}" if math.isfinite(row["price"]) else "",
            _percent(row["error_without"]),
            f"{row['chosen_in']:.0%} of draws" if design.doubt.best else "",
        ]
        for row in (role.summary() for role in design.roles)
    ]
    filled = [at for at in range(len(columns)) if any(row[at] for row in rows)]
    return Table([columns[at] for at in filled], [[row[at] for at in filled] for row in rows])


def errors_table(design: Design) -> Table:
    scores = {"this design": design.score, f"as written ({design.reference_size} sensors)": design.reference}
    present = {name: score for name, score in scores.items() if score}
    rows = [
        [words, *(_stage_error(score, stage) for score in present.values())] for stage, words in design.stages.items()
    ]
    return Table(["error (95 % interval)", *present], rows)


def finalists_table(design: Design) -> Table:
    rows = [[", ".join(one.sensors), _percent(one.trial_error), f"{one.margin:.1f}"] for one in design.finalists]
    width = 2 if design.job.targets else 3
    return Table(["best arrays", "error in the trial", "predicted margin"][:width], [row[:width] for row in rows])


def matches_table(matches: Mapping[str, Match]) -> Table:
    rows = []
    for name, found in matches.items():
        margin = "" if math.isnan(found.score.margin) else f"{found.score.margin:.1f}"
        times = (f"{found.summary()[time]:.0f} s" for time in ("recorded", "cycle"))
        rows.append([name, str(found.score), margin, *times, ", ".join(found.sensors)])
    return Table(["", "synthetic error (95 % interval)", "margin", "recorded", "cycle", "sensors"], rows)


def _stage_error(score: Score, stage: str) -> str:
    return "{} ({} to {})".format(*in_percent(score.errors[stage].mean(), *score.interval_of(stage)))


def headline(design: Design) -> list[str]:
    score, life = design.score, " over the service life" if design.job.service_life else ""
    settings = [f"{name} {value}" for name, value in described(design.setting).items()]
    totals = [f"cycle {design.cycle:.0f} s", f"sensors {design.power:.3g} W"]
    totals += [f"cost {design.cost:g}"] * math.isfinite(design.cost)
    tested = f"{len(score.by_unit)} {'campaigns' if design.job.own_unit else 'units'}"
    error, low, high = in_percent(score.error, *score.interval)
    lines = [f"Synthetic error{life}: {error} ({design.job.measure}), on {tested} that had no part in the choice."]
    if score.is_drawn:
        lines.append(
            "That is over draws of the uncertain values. "
            f"If all are as written, {_predicted(design.doubt.as_written)} is predicted."
        )
    unknown = "the unit and on the values that are uncertain" if design.spec.draws else "the unit"
    lines.append(f"95 % interval for the array that you build: {low} to {high}, depending on {unknown}.")
    return [*lines, f"Protocol: {', '.join(settings + totals)}."]


def _percent(share: float) -> str:
    return "" if math.isnan(share) else f"{100 * share:.1f} %"


def _predicted(share: float) -> str:
    return f"{100 * share:.2g} %" if 100 * share >= FLOOR else f"under {FLOOR} %"


def _answer(design: Design) -> Section:
    searched = f"{design.scored:,} arrays of {design.candidates} candidates were scored."
    return Section("What to build", [parts_table(design), *headline(design), searched, *design.warnings()])


def _confirmation(design: Design) -> Section:
    trained = "on runs from many other units" if design.job.shared_model else "on each unit's own runs when it is new"
    return Section(
        "Confirmation",
        [f"The model '{design.job.model}' is trained {trained}.", errors_table(design), finalists_table(design)],
    )


def fronts_figure(design: Design) -> Figure:
    """Error against count, cost, power and time. The star is the design."""
    figure, size = new_figure(9.5, 7), len(design.roles)
    count, cost, power, time = figure.subplots(2, 2).ravel()
    sizes = sorted({len(option.sensors) for option in design.front})
    best = [min(option.error for option in design.front if len(option.sensors) == n) for n in sizes]
    count.plot(sizes, _shown(best), "o-", color=OTHER, label="predicted")
    confirmed = {len(array): score for array, score in design.smaller.items()} | {size: design.score}
    count.plot(list(confirmed), _shown([s.error for s in confirmed.values()]), "s--", color=CHOSEN, label="confirmed")
    ends = _shown([score.interval for score in confirmed.values()])
    count.vlines(list(confirmed), *ends.T, color=CHOSEN, alpha=0.5, label="95 % interval")
    count.xaxis.set_major_locator(MaxNLocator(integer=True))
    count.legend()
    for axes, name in ((cost, "cost"), (power, "power")):
        _staircase(axes, [(getattr(option, name), option.error) for option in design.front])
    _staircase(time, [(attempt.cycle, attempt.error) for attempt in design.attempts])
    time.plot([a.cycle for a in design.attempts], _shown([a.error for a in design.attempts]), ".", color=OTHER)
    time.axvline(design.cycle, color=CHOSEN)
    time.set_title("Protocols, on one unit as written (line: this design)", size=9)
    places = {"sensors": size, "cost": design.cost, "heater power [W]": design.power, "cycle [s]": math.nan}
    for axes, (label, place) in zip(figure.axes, places.items(), strict=True):
        if math.isfinite(place):
            axes.plot(place, _shown(design.score.error), "*", color=CHOSEN, markersize=15)
        _error_axis(axes).set_xlabel(label)
    if not design.attempts:
        time.clear()
        time.set_axis_off()
        time.text(0.5, 0.5, "No other protocol was tried", ha="center", color=OTHER)
    if not any(math.isfinite(option.cost) for option in design.front):
        cost.clear()
        cost.set_axis_off()
        cost.text(0.5, 0.5, "Give design.prices\nto see error against cost", ha="center", color=OTHER)
    figure.suptitle("Synthetic error (star: this design, confirmed)", size=11)
    return figure


def _fronts(design: Design) -> Section:
    blocks: list[Any] = [
        "Grey is the prediction for the best arrays within the limits. "
        f"The star is this design, confirmed. Errors under {FLOOR} % are drawn there.",
        fronts_figure(design),
    ]
    rows = [[len(array), ", ".join(array), str(score)] for array, score in design.smaller.items()]
    blocks += [Table(["sensors", "best smaller array", "confirmed error (95 % interval)"], rows)] * bool(rows)
    if design.attempts:
        columns = [*described(design.setting), "cycle", "predicted error", *["margin"] * (not design.job.targets)]
        tried = [
            [*described(a.setting).values(), f"{a.cycle:.0f} s", _predicted(a.error), f"{as_margin(a.log_error):.1f}"]
            for a in design.attempts
        ]
        blocks.append(Table(columns, [row[: len(columns)] for row in tried]))
        if design.attempts[0].setting != design.setting:
            blocks.append("The first of these was not taken, as the model did worse with it.")
    return Section("Error against count, cost, power and time", blocks)


def _roles(design: Design) -> Section:
    if (size := len(design.roles)) == 1:
        return Section("", [])
    figure = new_figure(9.5, 2.6 + 0.3 * size)
    adds, alike = figure.subplots(1, 2)
    adds.barh(design.sensors, [100 * role.error_without for role in design.roles], color=OTHER)
    adds.axvline(100 * design.score.error, color=CHOSEN)
    adds.set(xlabel="confirmed error without it [%]", title="What each adds (line: with all)", xlim=(0, None))
    adds.invert_yaxis()
    _matrix(alike, design.likeness, design.sensors, "{:.2f}")
    alike.set_title("Correlation of their answers alone")
    rows = [
        [
            role.sensor.name,
            *((role.stand_in[0], _predicted(role.stand_in[1])) if role.stand_in else ("", "")),
            "" if math.isnan(role.carry_over) else f"{role.carry_over:.1%}",
        ]
        for role in design.roles
    ]
    note = f"The predicted error of the array as chosen is {_predicted(design.predicted)}."
    columns = ["sensor", "best other part in its place", "predicted error then", "carry-over"]
    return Section("What each sensor adds, and redundancy", [figure, Table(columns, rows), note])


def _confusion(design: Design) -> Section:
    if design.job.targets:
        return Section(
            "Error of each estimate", [Table(["compound", "RMS error"], list(design.target_errors().items()))]
        )
    if not design.score.error:
        return Section("Odours still confused", ["None: every confirming run was named right."])
    names, counts, pairs = design.job.answers, design.score.detail, design.confusions()
    figure = new_figure(*[min(3.5 + 0.35 * len(names), 11)] * 2)
    shares = counts / counts.sum(axis=1, keepdims=True)
    _matrix(axes := figure.subplots(), shares if shares[:, -1].any() else shares[:, :-1], names, "{:.0%}")
    axes.set(xlabel="named", ylabel="true")
    rows = [[first, second, _percent(share)] for first, second, share in pairs[:MOST_BARS]]
    return Section("Odours still confused", [Table(["this", "and this", "share of their runs"], rows), figure])


def _detection(design: Design) -> Section:
    rows = [
        [compound, *(f"{float(f'{x:.2g}'):g}" if math.isfinite(x) else "not seen" for x in (limits.min(), *limits))]
        for compound, limits in design.detection_limits.items()
    ]
    note = (
        "In ppm of vapour at the inlet: the level of one compound, alone in steady clean air, that moves a reading by "
        "three times its noise. In a mixture it takes far more. Most lie far below the datasheets' ranges."
    )
    return Section("Detection limits", [note, Table(["compound", "array", *design.sensors], rows)])


def _doubt(design: Design) -> Section:
    doubt, rows = design.doubt, []
    for role in design.roles:
        verdict = "rests on assumed values" if role.rests_on_assumptions else "kept" if role.is_kept else "holds"
        rows.append([role.sensor.name, ", ".join(role.assumed) or "nothing that decides", verdict])
    blocks: list[Any] = [Table(["sensor", "assumed", "its choice"], rows)]
    if doubt.best:
        parts, chosen = list(doubt.parts)[:MOST_BARS], {part_of(role.sensor) for role in design.roles}
        figure = new_figure(7, 1.2 + 0.25 * len(parts))
        axes = figure.subplots()
        axes.barh(parts, [100 * doubt.parts[p] for p in parts], color=[CHOSEN if p in chosen else OTHER for p in parts])
        axes.set(xlabel="draws whose own best array has the part [%] (orange: in this design)", xlim=(0, 100))
        axes.invert_yaxis()
        spreads = ", ".join(f"{math.exp(sd):.1f} if {kind}" for kind, sd in DOUBT.items())
        note = (
            f"The search was repeated on the {doubt.shortlist} leading candidates for {len(doubt.best)} draws of the "
            f"parts' parameters, each uncertain by a factor of {spreads}. A response that no curve states may be "
            f"weaker by a factor of {math.exp(INFERRED_DOUBT):.0f}. The median predicted error is "
            f"{_predicted(np.median(doubt.chosen))} for this array, and {_predicted(np.median(doubt.best))} for each "
            "draw's best. A measured part may seldom be the best and still be the safest."
        )
        blocks = [note, figure, *blocks]
    return Section("How sure the choice is", blocks)


def _shown(errors: Any) -> np.ndarray:
    return np.maximum(100 * np.asarray(errors, float), FLOOR)


def _staircase(axes: Axes, points: list[tuple[float, float]]) -> None:
    amounts, errors = np.array(sorted(points, key=lambda point: point[::-1])).reshape(-1, 2).T
    best = on_front(amounts)
    axes.plot(amounts[best][::-1], _shown(errors[best][::-1]), "o-", color=OTHER, drawstyle="steps-post", markersize=4)


def _error_axis(axes: Axes) -> Axes:
    axes.set(yscale="log", ylabel="error [%]")
    low, high = axes.get_ylim()
    axes.set_ylim(10 ** math.floor(math.log10(max(low, FLOOR))) * 0.8, 10 ** math.ceil(math.log10(high)) * 1.2)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.3)
    return axes


def _matrix(axes: Axes, values: np.ndarray, names: list[str], form: str) -> None:
    axes.imshow(values, cmap="Blues", vmin=0, vmax=1)
    columns = [*names, NO_ANSWER][: values.shape[1]]
    axes.set_xticks(range(len(columns)), columns, rotation=40, ha="right")
    axes.set_yticks(range(len(names)), names)
    for (row, column), value in np.ndenumerate(values if len(names) <= 12 else np.empty((0, 0))):
        text = form.format(value) if value else ""
        axes.text(column, row, text, ha="center", va="center", size=8, color="white" if value > 0.6 else "black")
