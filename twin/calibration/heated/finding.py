"""Which channel of a recording is the sensors' heater, and which sensors follow it."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from enose.physics.errors import InputError
from enose.physics.spelling import option
from enose.physics.units import conversion, is_convertible
from enose.recordings import sample_rate, some
from enose.twin.calibration.heated.logged import SAME_LEVEL, Changes, LoggedHeater, changes_in
from enose.twin.calibration.heated.scales import NAMED_AS_DUTY, is_switch, is_temperature, scale_of
from enose.twin.calibration.observations import quiet_median
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr

_NAMED_AS_HEATER = re.compile(r"(?i)heater|heiz|hotplate|(?<![a-z])(heat(?![ _]?index)|(pulse|v_?h)(?![a-z]))")
RARE = 0.002
"""A share of the rows that is too small for a heater's step."""
LEAST_SWING = 0.1
"""Of its highest level. A heater that moves less is a steady one, on a supply that wanders."""
COOLEST_PLATE = 100.0
"""In °C. A heater that never gets this hot warms the sample or the air."""
FEWEST_CHANGES = 4
"""From which a channel counts as the sensors' heater without being named as an input."""
SWINGS_WITH = 0.5
LAGS = (0.0, 0.125, 0.25)
"""Of a wave's period: how far a sensor may swing behind it."""
LEAST_MOVE = 0.01
"""Of its reading, for a sensor that follows the heater."""
CLEARLY = 3.0
"""A sensor follows the heater if it moves this many times more just after a change than just before."""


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


def find_logged_heater(data: "xr.Dataset", rig: Rig, inputs: Sequence[str]) -> LoggedHeater | None:
    """The channel that sensors follow. A steady heater is none, nor is one that warms something else."""
    candidates, asked = heater_channels(data, inputs), {name.casefold() for name in inputs}
    sensors = data["signal"].isel(channel=(data["role"].values == "sensor") & ~np.isin(data["channel"], candidates))
    found, refusals = [], []
    for name in candidates:
        is_stated = name.casefold() in asked or data["role"].sel(channel=name).item() == "input"
        values, unit = data["signal"].sel(channel=name).values.astype(float), str(data["unit"].sel(channel=name).item())
        if not np.isfinite(values).any():
            continue
        values = _without_glitches(values)
        if not (is_stated or _moves_as_a_heater(name, unit, values)):
            continue
        span = np.nanmax(values) - np.nanmin(values)
        runs = [changes_in(run, span) for run in values]
        if sum(len(run.rows) - 1 for run in runs) < (1 if is_stated else FEWEST_CHANGES):
            continue
        is_smooth = np.median(np.abs(np.concatenate([np.diff(run.levels) for run in runs]))) < SAME_LEVEL * span
        jumps, lead = ({}, 0.5) if is_smooth else _followed(sensors, runs)
        if not (jumps := jumps or _swung(sensors, values, is_stated)):
            continue
        try:
            scale, interval = scale_of(name, unit, values, jumps, rig), 1 / sample_rate(data)
        except InputError as error:  # such as a current, which may have its voltage beside it
            refusals.append(error)
            continue
        runs = [Changes(run.rows, scale.levels(run.levels)) for run in runs]
        found.append(LoggedHeater(name, scale, runs, interval, jumps, (lead - 0.5) * interval))
    if refusals and not found:
        raise refusals[0]
    # A heater's voltage, duty and temperature all show the same steps.
    if any(each.jumps.keys() != found[0].jumps.keys() for each in found):
        names = some([each.name for each in found])
        raise InputError(f"the sensors are on several heaters, {names}; name one at a time in {option('inputs')}")
    return min(found, key=lambda each: each.scale.is_relative, default=None)


def _could_heat(name: str, unit: str) -> bool:
    if unit and (is_convertible(unit, "V") or is_temperature(unit)):
        return True
    return unit in ("", "%", "count") and bool(_NAMED_AS_HEATER.search(name) or NAMED_AS_DUTY.search(name))


def _without_glitches(values: np.ndarray) -> np.ndarray:
    """A rare value far outside the others' range becomes a gap."""
    low, high = np.nanquantile(values, [RARE, 1 - RARE])
    return np.where(np.abs(values - (low + high) / 2) > high - low, np.nan, values)


def _moves_as_a_heater(name: str, unit: str, values: np.ndarray) -> bool:
    if is_switch(values, unit):
        return "pulse" not in name.casefold() or "heat" in name.casefold()  # or else it marks the pulses of gas
    lowest, highest = np.nanmin(values), np.nanmax(values)
    if is_temperature(unit):
        factor, zero = conversion(unit, "degC")
        lowest, highest = factor * lowest + zero, factor * highest + zero
        if highest < COOLEST_PLATE:
            return False
    return bool(highest - lowest > LEAST_SWING * abs(highest))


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
    follows = np.abs(jumps) > CLEARLY * np.nan_to_num(earlier) + LEAST_MOVE
    if not follows.any():
        return {}, 0.5
    first, second = (np.nansum(np.abs(moves(shift, shift + 1)[:, follows])) for shift in (-1, 0))
    names = signals["channel"].values[follows].astype(str).tolist()
    return dict(zip(names, jumps[follows].tolist(), strict=True)), float(min(first / max(second, 1e-12), 0.5))


def _swung(signals: "xr.DataArray", heater: np.ndarray, is_stated: bool) -> dict[str, float]:
    """The `jumps` of a heater of (run, sample) that is smooth, or has few rows to a step.

    Each is the correlation of a sensor that swings with it.
    """
    low, high = np.nanquantile(heater, [0.25, 0.75])
    swings = max(np.count_nonzero(np.diff(run[(run <= low) | (run >= high)] >= high)) for run in heater)
    if swings < FEWEST_CHANGES and not is_stated:
        return {}
    table = pd.DataFrame(np.hstack(list(signals.values)).T, columns=signals["channel"].values.astype(str))
    level, lags = pd.Series(heater.ravel()), [0]
    if swings >= 2 * FEWEST_CHANGES:  # the gas may move a sensor more than the wave does, and the plate lags behind it
        period = max(round(2 * np.isfinite(heater).sum(axis=1).max() / swings), 2)
        slow = table.rolling(period, min_periods=1, center=True).mean()
        table = (table - slow).loc[:, (table / slow - 1).abs().median() > LEAST_MOVE]
        lags = [round(share * period) for share in LAGS]
    tried = pd.DataFrame([table.corrwith(level.shift(lag), method="spearman") for lag in lags]).fillna(0.0)
    best = {name: float(own[own.abs().idxmax()]) for name, own in tried.items()}
    return {str(name): correlation for name, correlation in best.items() if abs(correlation) > SWINGS_WITH}
