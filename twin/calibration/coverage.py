"""What a recording covers, for its rig file."""

from collections import defaultdict
from hashlib import blake2b
from typing import TYPE_CHECKING

import numpy as np

from enose.physics.compounds import WATER
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.record import Record

if TYPE_CHECKING:
    import xarray as xr

Range = tuple[float, float]


def fingerprint(data: "xr.Dataset") -> str:
    """Of the labels and some of the readings. It does not change when the file is renamed or saved again."""
    runs = np.unique(np.linspace(0, data.sizes["run"] - 1, 8).astype(int))
    readings = np.nan_to_num(data["signal"].isel(run=runs, time=slice(0, 10_000)).values).astype("<f4")
    return blake2b(readings.tobytes() + "\0".join(data["label"].values.astype(str)).encode(), digest_size=8).hexdigest()


def with_ranges(record: Record, stimulus: Stimulus, length: float, rest: float) -> Record:
    """`length` is that of a run in seconds, and `rest` the time in which the sensors recover fully."""
    amounts: dict[str, dict[str, list[float]]] = {source: defaultdict(list) for source in ("gas", "liquid", "tubes")}
    for sample in stimulus.samples:
        for source, seen in amounts.items():
            for name, amount in getattr(sample, source).items():
                seen[name].append(amount)
        if schedule := sample.schedule:
            for name, levels in zip(schedule.gases, schedule.fractions.T, strict=True):
                amounts["gas"][name] += [levels.min(), levels.max()]
    amounts["liquid"].pop(WATER, None)
    ranges = {source: {name: _range(values) for name, values in seen.items()} for source, seen in amounts.items()}
    climate = {name: _range(getattr(stimulus.climate, name), 0.02) for name in stimulus.climate.logged}
    record = record.replace(**ranges, **climate, air_co2=stimulus.air_co2 or None)
    if stimulus.kind == "schedule" or stimulus.is_steady:
        return record
    exposures = np.minimum(stimulus.windows[:, 1], length) - stimulus.windows[:, 0]
    pauses = stimulus.pauses(length)
    pause = np.median(pauses[np.isfinite(pauses)]) if np.isfinite(pauses).any() else rest
    recovery = min(pause, rest) + length - np.median(exposures)
    record = record.replace(shows_recovery=bool((stimulus.windows[:, 1] < 0.95 * length).any() or pause < rest))
    return record.replace(exposure=float(f"{exposures.max():.4g}"), recovery=float(f"{recovery:.4g}"))


def _range(values: np.ndarray | list[float], left_out: float = 0.0) -> Range:
    low, high = np.quantile(values, [left_out, 1 - left_out])
    return float(f"{low:.5g}"), float(f"{high:.5g}")
