"""The one dataset that the twin, real rigs and importers all produce. docs/formats.md lists its variables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.cf import with_cf_units

if TYPE_CHECKING:
    import xarray as xr

FORMAT_VERSION = 1
MONITOR_RATE = 1.0
HEATERS = "heaters"
"""An attribute in JSON: the heater of each sensor that has a channel for each step, as a rig file gives it."""
SERIES = {"signal": ("run", "channel", "time"), "monitor": ("run", "quantity", "cycle_time")}
Role = Literal["sensor", "input", "ambient"]
Origin = Literal["synthetic", "measured", "emulated"]


@dataclass(frozen=True)
class Channel:
    """A named series. Only `sensor` channels smell; `input` is a known stimulus; `ambient` is everything else."""

    name: str
    unit: str
    role: Role = "sensor"


@dataclass(frozen=True)
class Layout:
    """What all runs of a dataset share."""

    channels: Sequence[Channel]
    rate: float
    origin: Origin
    monitors: Sequence[Channel] = ()
    groups: Sequence[str] = ()
    """The keys of `Run.meta` whose runs are not independent, such as bottle or day."""
    attrs: Mapping[str, str | int | float] = field(default_factory=dict)


@dataclass
class Run:
    """One measurement. Times are seconds from its first sample, and a gap is NaN."""

    signal: np.ndarray
    """(channel, time)."""
    label: str = ""
    start: float = np.nan
    """Seconds from the start of the campaign, which gives the run order."""
    exposure: tuple[float, float] = (np.nan, np.nan)
    phases: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    monitor: np.ndarray | None = None
    """(monitor, cycle_time) at 1 Hz from the start of the first phase: temperatures and actuator settings."""
    amounts: Mapping[str, tuple[float, str]] = field(default_factory=dict)
    """What the sample held, as (amount, unit) by component."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """One scalar each: groups, file name, date, dose, ambient conditions."""


def from_runs(layout: Layout, runs: Iterable[Run]) -> "xr.Dataset":
    """Gather runs in memory. Shorter runs are padded with NaN, and `samples` holds their true length.

    Large or very unequal runs are not copied, and the padding is made only for what is read. So leave their arrays as
    they are from now on.
    """
    from enose.recordings.padding import stacked

    gathered = list(runs)
    dataset = describe(layout, gathered, [run.signal.shape[1] for run in gathered])
    dataset["signal"] = stacked(SERIES["signal"], [run.signal for run in gathered], signal_dtype(gathered[0]))
    if layout.monitors:
        dataset["monitor"] = stacked(SERIES["monitor"], [run.monitor for run in gathered], np.float32)
        dataset.coords["cycle_time"] = np.arange(dataset.sizes["cycle_time"]) / MONITOR_RATE
    return with_cf_units(dataset)


def without_long_tails(dataset: "xr.Dataset") -> "xr.Dataset":
    """For work on the span that the runs share, where one long run would pad all others to its length.

    The cut is at twice the usual length, counted from the latest start of an exposure.
    """
    if "samples" not in dataset or dataset["samples"].max() != dataset.sizes["time"]:  # thinned or cut since
        return dataset
    onsets = dataset["exposure_start"].values if "exposure_start" in dataset else np.zeros(1)
    latest = np.searchsorted(dataset["time"].values, np.nan_to_num(onsets).max())
    return dataset.isel(time=slice(int(latest + 2 * np.median(dataset["samples"]) + 1)))


def signal_dtype(run: Run) -> type:
    """Narrow only if the source is: a 10 MHz crystal read to 0.1 Hz needs more than float32."""
    return np.float32 if run.signal.dtype == np.float32 else np.float64


def describe(layout: Layout, runs: Sequence[Run], lengths: Sequence[int]) -> "xr.Dataset":
    """Everything in the dataset but the two large arrays, `signal` and `monitor`."""
    import xarray as xr

    if not runs:
        raise InputError("there are no runs")
    coords: dict[str, Any] = {
        "run": np.arange(len(runs)),
        "channel": _text(channel.name for channel in layout.channels),
        "unit": ("channel", _text(channel.unit for channel in layout.channels)),
        "role": ("channel", _text(channel.role for channel in layout.channels)),
        "time": ("time", np.arange(max(lengths)) / layout.rate, {"unit": "s"}),
        "label": ("run", _text(run.label for run in runs)),
    }
    variables: dict[str, Any] = {
        "samples": ("run", np.array(lengths)),
        "start": ("run", np.array([run.start for run in runs], float)),
        "exposure_start": ("run", np.array([run.exposure[0] for run in runs], float)),
        "exposure_end": ("run", np.array([run.exposure[1] for run in runs], float)),
    }
    if layout.monitors:
        coords["quantity"] = _text(monitor.name for monitor in layout.monitors)
        coords["quantity_unit"] = "quantity", _text(monitor.unit for monitor in layout.monitors)
    if phases := list(dict.fromkeys(name for run in runs for name in run.phases)):
        spans = np.array([[run.phases.get(name, (np.nan, np.nan)) for name in phases] for run in runs], float)
        coords["phase"] = _text(phases)
        variables |= {"phase_start": (("run", "phase"), spans[..., 0]), "phase_end": (("run", "phase"), spans[..., 1])}
    held = [{(name, unit): amount for name, (amount, unit) in run.amounts.items()} for run in runs]
    if components := list(dict.fromkeys(component for amounts in held for component in amounts)):
        names = [name for name, _ in components]  # a compound given both as a gas and in a liquid keeps both
        coords["component"] = _text(f"{n} [{unit}]" if names.count(n) > 1 else n for n, unit in components)
        coords["amount_unit"] = "component", _text(unit for _, unit in components)
        amounts = [[amounts.get(component, 0.0) for component in components] for amounts in held]
        variables["amount"] = ("run", "component"), np.array(amounts, float)
    for key in dict.fromkeys(key for run in runs for key in run.meta):
        if key in {*coords, *variables, "signal", "monitor", "cycle_time"} or not key or "/" in key:
            raise InputError(f"{key!r} cannot name a property of a run; choose another name")
        variables[key] = "run", _column([run.meta.get(key) for run in runs])
    attrs = {"format_version": FORMAT_VERSION, "origin": layout.origin, "rate": layout.rate}
    groups = [name for name in layout.groups if name in variables]  # a run that was cut off has none yet
    return xr.Dataset(variables, coords, {**layout.attrs, **attrs, "groups": ",".join(groups)})


def sensors(dataset: "xr.Dataset") -> "xr.Dataset":
    """The dataset without its input and ambient channels."""
    is_sensor = dataset["role"].values == "sensor"
    return dataset if is_sensor.all() else dataset.isel(channel=np.flatnonzero(is_sensor))


def group_names(dataset: "xr.Dataset") -> list[str]:
    return [name for name in dataset.attrs.get("groups", "").split(",") if name]


def sample_rate(dataset: "xr.Dataset") -> float:
    """In Hz, from the time axis, so that it stays right after thinning with `isel`."""
    time = dataset["time"].values
    return float(f"{(len(time) - 1) / (time[-1] - time[0]):.12g}") if len(time) > 1 else float(dataset.attrs["rate"])


def run_lengths(dataset: "xr.Dataset") -> np.ndarray:
    """Each run's samples without the padding, also if the dataset has been thinned or cut since they were counted."""
    own_rate = dataset.attrs.get("rate") or sample_rate(dataset)
    return np.searchsorted(dataset["time"].values, (dataset["samples"].values - 0.5) / own_rate)


def _text(values: Iterable[object]) -> np.ndarray:
    return np.array([str(value) for value in values], object)


def _column(values: list[Any]) -> np.ndarray:
    if any(isinstance(value, str) for value in values):
        return _text("" if value is None else value for value in values)
    if any(isinstance(value, np.datetime64) for value in values):
        return np.array(values, "datetime64[ns]")
    return np.array([np.nan if value is None else value for value in values])
