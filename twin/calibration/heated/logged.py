"""A heater's level as a channel of a recording: its steps, their cycle, and the sensors that follow it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from enose.physics.errors import InputError
from enose.physics.heater import HIGHEST_VOLTAGE, MOST_STEPS, SENSOR_HEATER, Heater
from enose.physics.spelling import option
from enose.physics.units import ZERO_CELSIUS, conversion, is_convertible
from enose.recordings import sample_rate, some
from enose.twin.calibration.observations import quiet_median

if TYPE_CHECKING:
    import xarray as xr

_NAMED_AS_HEATER = re.compile(r"(?i)heat|heiz|hotplate|(?<![a-z])(pulse|v_?h)(?![a-z])")
FULL_DUTY = 5.0
"""The volts that a heater logged in % is taken to have at 100 %."""
SAME_LEVEL = 0.05
"""Of the heater's range. A smaller change is noise, or the supply settling."""
STAIR = 0.025
"""Of that range: the steps in which a smooth change is followed."""
SMOOTHING_ROUNDS = 300
"""They tie a change's time to that of about a dozen cycles on either side."""
FEWEST_CHANGES = 4
"""From which a channel counts as the sensors' heater without being named as an input."""
SWINGS_WITH = 0.5
CLEARLY = 3.0
"""A sensor follows the heater if it moves this many times more just after a change than just before."""


class Changes(NamedTuple):
    """Of one run. The first is the level that it starts with."""

    rows: np.ndarray
    """The first sample at each level."""
    levels: np.ndarray
    """In V or K."""


@dataclass(frozen=True)
class LoggedHeater:
    name: str
    is_temperature: bool
    runs: list[Changes]
    interval: float
    jumps: dict[str, float]
    """For each sensor that follows it, how its reading moves as the heat goes up."""
    skew: float
    """A first guess of how much later than the heater the sensors are read, in seconds."""

    @property
    def highest(self) -> float:
        return float(f"{max(run.levels.max() for run in self.runs):.4g}")

    def times(self, run: int) -> np.ndarray:
        """A change lies between the rows before and after it. A steady cycle shows where, as it slips past the rows."""
        rows, cycle = self.runs[run].rows, _cycle(self.runs[run], self.interval)
        places = rows - 0.5
        if cycle is not None:
            apart = cycle.shape[1]
            inner = slice(1 + apart, len(rows) - apart)
            for _ in range(SMOOTHING_ROUNDS):
                between = (places[1 : -2 * apart] + 2 * places[inner] + places[1 + 2 * apart :]) / 4
                places[inner] = np.clip(between, rows[inner] - 1, rows[inner])
        return np.maximum(places, 0) * self.interval

    def heater(self) -> Heater:
        """The cycle that all runs repeat, or else an actuator."""
        cycles = [_cycle(run, self.interval) for run in self.runs if len(run.rows) > 1]
        first = cycles[0]
        if first is None or any(cycle is None or not _alike(cycle, first) for cycle in cycles):
            return Heater.parse({"actuator": SENSOR_HEATER})
        zero, unit = (ZERO_CELSIUS, "degC") if self.is_temperature else (0.0, "V")
        return Heater.parse([[f"{level - zero:.3g} {unit}", f"{max(time, 0.01):.4g} s"] for level, time in first.T])


def heater_channels(data: "xr.Dataset", inputs: Sequence[str]) -> list[str]:
    """Those that could hold a heater's level. If some are named as inputs, only they."""
    channels = list(zip(*(data[key].values.astype(str).tolist() for key in ("channel", "unit", "role")), strict=True))
    asked = {name.casefold() for name in inputs}
    named = [name for name, unit, _ in channels if name.casefold() in asked and _could_heat(name, unit)]
    return named or [
        name
        for name, unit, role in channels
        if (role == "ambient" and _NAMED_AS_HEATER.search(name)) or (role == "input" and _could_heat(name, unit))
    ]


def find_logged_heater(data: "xr.Dataset", inputs: Sequence[str]) -> LoggedHeater | None:
    """The channel that sensors follow. A steady heater is none, nor is one that warms something else."""
    candidates, asked = heater_channels(data, inputs), {name.casefold() for name in inputs}
    found = []
    for name in candidates:
        is_stated = name.casefold() in asked or data["role"].sel(channel=name).item() == "input"
        values = data["signal"].sel(channel=name).values.astype(float)
        span = np.fmax.reduce(values, None) - np.fmin.reduce(values, None)
        runs = [_changes(run, span) for run in values]
        if sum(len(run.rows) - 1 for run in runs) < (1 if is_stated else FEWEST_CHANGES):
            continue
        others = [x for x, role in zip(data["channel"].values, data["role"].values, strict=True) if role == "sensor"]
        followers = data["signal"].sel(channel=[other for other in others if other not in candidates])
        is_smooth = np.median(np.abs(np.concatenate([np.diff(run.levels) for run in runs]))) < SAME_LEVEL * span
        jumps, lead = (_swung(followers, values, is_stated), 0.5) if is_smooth else _followed(followers, runs)
        if jumps:
            unit = str(data["unit"].sel(channel=name).item())
            runs = [Changes(run.rows, _in_si(run.levels, unit, name)) for run in runs]
            interval = 1 / sample_rate(data)
            found.append(LoggedHeater(name, _is_temperature(unit), runs, interval, jumps, (lead - 0.5) * interval))
    # A heater's voltage, current and power all show the same steps.
    if any(each.jumps.keys() != found[0].jumps.keys() for each in found):
        names = some([each.name for each in found])
        raise InputError(f"the sensors are on several heaters, {names}; name one at a time in {option('inputs')}")
    return found[0] if found else None


def _could_heat(name: str, unit: str) -> bool:
    if unit and (is_convertible(unit, "V") or _is_temperature(unit)):
        return True
    return unit in ("", "%") and bool(_NAMED_AS_HEATER.search(name))


def _is_temperature(unit: str) -> bool:
    return bool(unit) and is_convertible(unit, "K")


def _in_si(levels: np.ndarray, unit: str, name: str) -> np.ndarray:
    if unit == "%":
        return FULL_DUTY * np.sqrt(np.clip(levels / 100, 0, 1))
    wanted = "K" if _is_temperature(unit) else "V"
    if unit and not is_convertible(unit, wanted):
        raise InputError(f"the sensors follow {name}, which is in {unit}; log the heater in V, degC or % of full power")
    scale, offset = conversion(unit or wanted, wanted)
    levels = np.maximum(levels * scale + offset, 0.0)
    if wanted == "V" and levels.max() > HIGHEST_VOLTAGE:
        raise InputError(
            f"the sensors follow {name}, which is too high for volts; import it with its unit: mV, degC or %"
        )
    return levels


def _changes(values: np.ndarray, span: float) -> Changes:
    """A gap keeps the level before it."""
    rows = np.flatnonzero(np.isfinite(values))
    if not len(rows):
        return Changes(np.zeros(1, int), np.zeros(1))
    known = values[rows]
    is_jump = np.abs(np.diff(known)) > SAME_LEVEL * span
    # Two jumps in a row, the same way, have caught the heater on its way to one level.
    is_jump[1:] &= ~(is_jump[:-1] & (np.diff(known)[1:] * np.diff(known)[:-1] > 0)) | (is_jump.mean() > 0.25)
    jumps = np.append(0, np.flatnonzero(is_jump) + 1)
    pieces = zip(jumps, np.split(known, jumps[1:]), strict=True)
    starts = np.array([first + place for first, piece in pieces for place in _stairs(piece, span)])
    levels = np.array([np.median(piece) for piece in np.split(known, starts[1:])])
    return Changes(np.append(0, rows[starts[1:]]), levels)


def _stairs(values: np.ndarray, span: float) -> list[int]:
    """Where a level begins, between two jumps. A ramp or a wave becomes a stair."""
    starts = [0]
    if len(values) > 3 and np.ptp(np.quantile(values[1:], [0.05, 0.95])) > 2 * SAME_LEVEL * span:
        held = round(values[0] / (STAIR * span))
        for place, stairs in enumerate((values / (STAIR * span)).tolist()):
            if abs(stairs - held) > 0.8:  # beyond half a stair, so that noise does not flip it back
                starts.append(place)
                held = round(stairs)
    return starts


def _followed(signals: "xr.DataArray", runs: list[Changes]) -> tuple[dict[str, float], float]:
    """The `jumps` of a heater with these changes, and the share of a row that the sensors have had to follow one."""
    values = signals.values.astype(float)
    in_run = np.concatenate([np.full(len(run.rows) - 1, number) for number, run in enumerate(runs)])
    rows = np.concatenate([run.rows[1:] for run in runs])
    signs = np.sign(np.concatenate([np.diff(run.levels) for run in runs]))[:, None]
    reach = max(int(np.median(np.concatenate([np.diff(run.rows) for run in runs])) / 50), 2)

    def moves(first: int, last: int) -> np.ndarray:
        """(change, channel): relative, between these rows counted from each change."""
        before, after = (values[in_run, :, np.clip(rows + shift, 0, values.shape[2] - 1)] for shift in (first, last))
        with np.errstate(all="ignore"):
            return signs * (after - before) / (np.abs(after) + np.abs(before))

    jumps, earlier = quiet_median(moves(-1, reach), 0), quiet_median(np.abs(moves(-reach - 3, -2)), 0)
    follows = np.abs(jumps) > CLEARLY * np.nan_to_num(earlier) + 0.01
    if not follows.any():
        return {}, 0.0
    first, second = (np.nansum(np.abs(moves(shift, shift + 1)[:, follows])) for shift in (-1, 0))
    names = signals["channel"].values[follows].astype(str).tolist()
    return dict(zip(names, jumps[follows].tolist(), strict=True)), float(min(first / max(second, 1e-12), 0.5))


def _swung(signals: "xr.DataArray", heater: np.ndarray, is_stated: bool) -> dict[str, float]:
    """The `jumps` of a smooth heater of (run, sample): the correlation of each sensor that swings with it."""
    low, high = np.nanquantile(heater, [0.25, 0.75])
    swings = max(np.count_nonzero(np.diff(run[(run <= low) | (run >= high)] >= high)) for run in heater)
    if swings < FEWEST_CHANGES and not is_stated:
        return {}
    table = pd.DataFrame(np.hstack(list(signals.values)).T, columns=signals["channel"].values.astype(str))
    correlations = table.corrwith(pd.Series(heater.ravel()), method="spearman")
    return correlations[correlations.abs() > SWINGS_WITH].to_dict()


def _cycle(changes: Changes, interval: float) -> np.ndarray | None:
    """The (level or duration, step) of the shortest cycle that most steps repeat, from its hottest step."""
    levels, times = changes.levels[1:-1], np.diff(changes.rows)[1:] * interval
    for count in range(2, min(len(levels) // 2, MOST_STEPS) + 1):
        is_same = np.abs(levels[count:] - levels[:-count]) <= SAME_LEVEL * np.ptp(levels)
        is_same &= np.abs(times[count:] - times[:-count]) <= 2.5 * interval
        if is_same.mean() >= 0.9:
            steps = np.array([[np.median(levels[at::count]), _usual(times[at::count])] for at in range(count)]).T
            return np.roll(steps, -np.argmax(steps[0].round(2)), axis=1)
    return None


def _usual(durations: np.ndarray) -> float:
    """Each is a whole number of rows, so a median would be too."""
    return float(np.clip(durations, *np.quantile(durations, [0.1, 0.9])).mean())


def _alike(cycle: np.ndarray, other: np.ndarray) -> bool:
    if cycle.shape != other.shape:
        return False
    margins = np.array([[SAME_LEVEL * np.ptp(other[0])], [0.02 * other[1].sum()]])
    return any((np.abs(np.roll(cycle, turn, axis=1) - other) <= margins).all() for turn in range(cycle.shape[1]))
