"""What each run says about its sensors, and when it was made."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from enose.physics.drift import DAY, MONTH
from enose.physics.errors import InputError
from enose.physics.kinds import usable_kinds
from enose.physics.readouts import divider_output
from enose.physics.transducer import Transducer
from enose.physics.units import Quantity, is_convertible
from enose.recordings import some
from enose.twin.drift.life import age_in_seconds
from enose.twin.drift.tables import EXPONENT, apparent_concentration, holds_slopes
from enose.twin.drift.uci import UCI_MONTHS, UCI_PARTS, is_uci
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr

LEVELS = (0.4, 0.6, 0.8)


class Traits(NamedTuple):
    """Logarithms, as (run, channel, value). NaN where a run does not show them."""

    baseline: np.ndarray
    response: np.ndarray
    slowness: np.ndarray
    is_coated: np.ndarray
    """(channel): whether its response ages with a coating, and not by baseline and sensitivity."""


def read_traits(data: "xr.Dataset", rig: Rig | None = None) -> Traits:
    names, units = (data[key].values.astype(str).tolist() for key in ("channel", "unit"))
    given = {channel: sensor for sensor in rig.sensors for channel in sensor.channels} if rig else {}
    if given and not given.keys() & set(names):
        raise InputError(f"the rig has none of the dataset's channels, which are {some(names)}")
    sensors = [given.get(name) or _blank(unit) for name, unit in zip(names, units, strict=True)]
    is_coated = np.array([bool(sensor and "coating" in sensor.ages_by) for sensor in sensors])
    is_linear = np.array([_is_linear(*channel) for channel in zip(sensors, units, strict=True)])
    with np.errstate(all="ignore"):
        if data.attrs.get("axis") == "feature":
            values = _of_table(data["signal"].values.astype(float), is_linear)
        else:
            is_inverted = np.array([divider_output(unit) == "ohm" for unit in units]) & ~is_linear
            onsets = np.searchsorted(data["time"].values, np.nan_to_num(data["exposure_start"].values))
            runs = zip(data["signal"].variable, onsets, data["samples"].values, strict=True)
            rows = [_of_curves(run.values[:, :end], onset, is_inverted, is_linear) for run, onset, end in runs]
            values = np.array(rows)
        logs = np.log(np.where(np.isfinite(values) & (values > 0), values, np.nan))
    return Traits(logs[..., :1], logs[..., 1:2], logs[..., 2:], is_coated)


def read_times(data: "xr.Dataset", ages: "Mapping[object, Quantity] | None" = None) -> np.ndarray:
    """Each run's time in seconds. `ages` gives it for each value of the dataset's `batch`."""
    if "batch" in data and (ages or is_uci(data)):
        months = {str(batch): month * MONTH for batch, month in UCI_MONTHS.items()}
        known = {str(batch): age_in_seconds(age) for batch, age in ages.items()} if ages else months
        batches = data["batch"].values.astype(str)
        if missing := sorted(set(batches) - set(known)):
            raise InputError(f"ages: batch {missing[0]} has none")
        return np.array([known[batch] for batch in batches])
    if ages:
        raise InputError("ages are given by batch, but the runs have no 'batch'")
    if "age" in data and data.attrs["origin"] == "synthetic":
        return data["age"].values * MONTH
    if "month" in data and data["month"].dtype.kind in "iuf":
        return data["month"].values * MONTH
    if "date" in data and data["date"].dtype.kind == "M":
        return (data["date"].values - np.datetime64("1970-01-01")) / np.timedelta64(1, "s")
    if "day" in data and data["day"].dtype.kind in "iuf":
        return data["day"].values * DAY
    if np.isfinite(data["start"].values).any():
        return data["start"].values
    remedy = "import them from files or folders named by date, such as 2024-06-03"
    if "batch" in data:
        remedy += ', or give each batch its age: fit_drift(dataset, ages={1: "0 months", 2: "5 months"})'
    raise InputError(f"the runs have no dates; {remedy}")


def parts_of(data: "xr.Dataset") -> list[str]:
    """The part of each channel. TGS2602_2 is a second TGS2602."""
    if is_uci(data):
        return list(UCI_PARTS)
    return [re.sub(r"(?<=\d)[_ ]\d{1,2}$", "", name) for name in data["channel"].values.astype(str)]


def _blank(unit: str) -> Transducer | None:
    return next(filter(None, (kind.blank(unit) for kind in usable_kinds())), None)


def _is_linear(sensor: Transducer | None, unit: str) -> bool:
    """Of a channel whose kind is unknown, only a current is taken to be in proportion to the gas."""
    return not sensor.is_logarithmic if sensor else is_convertible(unit, "A")


def _of_table(table: np.ndarray, is_linear: np.ndarray) -> np.ndarray:
    if holds_slopes(table):
        change, ratio = table[..., :1], table[..., 1:2]
        return np.dstack([(ratio - 1) / change, apparent_concentration(ratio), np.abs(change / table[..., 2:])])
    size = np.exp(np.log(np.abs(table)).mean(axis=2)) ** np.where(is_linear, 1, 1 / EXPONENT)
    return np.dstack([size * np.nan, size, size * np.nan])


def _of_curves(curves: np.ndarray, onset: int, is_inverted: np.ndarray, is_linear: np.ndarray) -> np.ndarray:
    """Volts and counts stand for conductance, as they do across a small load."""
    rows = np.full((len(curves), 2 + len(LEVELS)), np.nan)
    onset = onset or max(curves.shape[1] // 50, 1)
    for row, curve, inverted, linear in zip(rows, curves.astype(float), is_inverted, is_linear, strict=True):
        curve = 1 / curve if inverted else curve
        before, after = (part[np.isfinite(part)] for part in (curve[:onset], curve[onset:]))
        if not len(before) or len(after) < 3:
            continue
        baseline = np.median(before)
        change = np.abs(after - baseline)
        peak = np.quantile(change, 0.98)
        rising = change[: np.argmax(change >= peak)] / peak
        # Soft counts of the samples below each level, which noise and a low rate disturb less than a first crossing.
        row[2:] = [np.clip(0.5 + 2.5 * (level - rising), 0, 1).sum() for level in LEVELS]
        if linear:
            row[:2] = baseline, peak
        else:
            is_lowered = np.median(after[change >= peak]) < baseline
            ratio = baseline / (baseline - peak) if is_lowered else 1 + peak / baseline
            row[:2] = 1 / baseline, apparent_concentration(ratio)
    return rows
