"""What a model was trained on, and how other recordings are brought into that form."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from enose.recordings import InputError, conversion, is_convertible, load, option, sample_rate, sensors, some
from enose.recordings.dataset import run_lengths
from enose.recordings.steps import are_steps, bridged, step_of, usual_sleep

SHORTEST_CURVE = 12
"""A last axis with fewer values holds features, not a curve."""
LONGEST_GAP = 0.02
"""The share of a run that may be bridged in one piece."""
STUB = 0.8
"""A run that lasts less than this share of the others was cut off."""


@dataclass(frozen=True)
class Inputs:
    """The form of a model's input. A bare array has no names, units, rate or onset."""

    shape: tuple[int, int]
    """(channels, samples)."""
    is_table: bool
    channels: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    rate: float | None = None
    onset: float | None = None
    """Seconds from the first sample to the exposure."""
    start: float = 0.0
    """The time of the first sample in seconds, which is above zero if the beginning of the runs was cut off."""
    sleep: float = 0.0
    """Seconds for which sensors with a duty cycle usually give no reading."""

    @property
    def baseline_samples(self) -> int:
        """Samples before the exposure, or the first 2 % if that is not known."""
        known = int(self.onset * self.rate) if self.onset is not None and self.rate else self.shape[1] // 50
        return min(max(known, 1), self.shape[1])

    @property
    def is_signed(self) -> np.ndarray:
        """(channel,): whether it is a cell's current, whose zero may lie on either side in another unit or season."""
        units = self.units or [""] * self.shape[0]
        return np.array([bool(unit) and is_convertible(unit, "A") for unit in units])

    def names(self, channels: np.ndarray) -> tuple[str, ...]:
        """The names of the channels at these positions."""
        return tuple(self.channels[index] if self.channels else f"channel {index}" for index in channels)


def as_dataset(X: Any) -> Any:
    """The dataset that X is or names, or None for an array."""
    xarray = sys.modules.get("xarray")
    return load(X) if isinstance(X, str | Path) or (xarray and isinstance(X, xarray.Dataset)) else None


def read_training(X: Any, keep_gaps: bool = False) -> tuple[np.ndarray, Inputs]:
    """Gap-free (run, channel, time) values from a dataset or a 3-D array, on the span that all runs share.

    `keep_gaps` is as in `read_like`.
    """
    values, given, onsets, names = _unpack(X)
    if given.is_table:
        return values if keep_gaps else _checked_table(values, given, names), given
    given, spans = _spans(values, given, onsets)
    if spans.min() < STUB * np.median(spans):
        raise InputError(
            f"run {names[spans.argmin()]} ends after {spans.min():.0f} samples, but most have {np.median(spans):.0f}; "
            f"leave it out with {option('skip_runs', in_python='enose.classifiers.select')}, "
            "or cut all runs to one length"
        )
    inputs = replace(given, shape=(values.shape[1], int(spans.min() + 1e-6)))
    return _on_grid(values, given, onsets, names, inputs, keep_gaps), inputs


def cut_off(X: Any) -> np.ndarray:
    """Which runs are too short for `read_training`, or hold nothing."""
    values, given, onsets, _ = _unpack(X)
    if given.is_table:
        return np.zeros(len(values), bool)
    spans = _spans(values, given, onsets)[1]
    return spans < max(STUB * np.median(spans), 1)


def _spans(values: np.ndarray, given: Inputs, onsets: np.ndarray) -> tuple[Inputs, np.ndarray]:
    """The form with the runs' common onset, and each run's samples once it is moved to that."""
    if np.isfinite(onsets).all():
        given = replace(given, onset=float(onsets.min()))
    return given, _ends(values) - _delays(onsets, given, given) * (given.rate or 1.0)


def read_like(X: Any, inputs: Inputs, keep_gaps: bool = False) -> np.ndarray:
    """X in the channel order, units, rate and timing of `inputs`.

    With `keep_gaps`, a gap that is too long to bridge stays NaN, where it would be an error.
    """
    values, given, onsets, names = _unpack(X, inputs.channels, inputs.sleep)
    if values.shape[1] != inputs.shape[0]:
        raise InputError(f"the model takes {inputs.shape[0]} channels, but the data have {values.shape[1]}")
    if not given.channels and inputs.sleep and inputs.rate:  # an array has the model's channels, which sleep
        values = np.array([bridged(run, inputs.channels, inputs.sleep * inputs.rate) for run in values])
    if given.units and inputs.units and given.units != inputs.units:
        values = values.astype(float)
        for index, (name, unit, wanted) in enumerate(zip(given.channels, given.units, inputs.units, strict=True)):
            try:
                scale, offset = conversion(unit, wanted)
            except InputError:
                raise InputError(f"channel {name} is in {unit!r}, but the model was trained on {wanted!r}") from None
            values[:, index] = values[:, index] * scale + offset
    if inputs.is_table:
        if values.shape[2] != inputs.shape[1]:
            raise InputError(f"the model takes {inputs.shape[1]} values a channel, but the data have {values.shape[2]}")
        return _checked_table(values, given, names)
    if given.is_table and given.channels:
        raise InputError(f"the model takes curves, but the dataset holds only {given.shape[1]} values a channel")
    if not (given.rate and inputs.rate) and _ends(values).min() > 1.25 * inputs.shape[1]:
        raise InputError(
            f"the model takes {inputs.shape[1]} samples a run, but the data have {values.shape[2]}; "
            "an array has no rate, so cut or thin it, or train and predict on datasets"
        )
    return _on_grid(values, given, onsets, names, inputs, keep_gaps)


def fill_silence(curves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The curves with the last reading held from a channel's first gap on, and that (run, channel) share of the run."""
    silent = np.zeros(curves.shape[:2])
    places = np.argwhere(np.isnan(curves.min(axis=2)))
    curves = curves.copy() if len(places) else curves
    for run, channel in places:
        curve = curves[run, channel]
        count = np.isnan(curve).argmax()
        curve[count:] = curve[count - 1] if count else 1.0
        silent[run, channel] = 1 - count / len(curve)
    return curves, silent


def longest_gap(samples: float) -> float:
    """The samples that may be bridged in one piece, in a run of so many."""
    return max(LONGEST_GAP * samples, 2.0)


def stubs_in(dataset: Any, inputs: Inputs) -> dict[int, str]:
    """The runs that are far too short for the model, by their place, each with the reason."""
    if inputs.is_table or not inputs.rate or "samples" not in dataset or not dataset.attrs.get("rate"):
        return {}
    seconds, needed = dataset["samples"].values / dataset.attrs["rate"], inputs.shape[1] / inputs.rate
    places = np.flatnonzero(seconds < STUB * needed).tolist()
    return {run: f"it lasts {seconds[run]:.4g} s, and the model needs {needed:.4g}" for run in places}


def sleep_in(X: Any, inputs: Inputs) -> float:
    """`Inputs.sleep` of other recordings, on the same channels."""
    return _unpack(X, inputs.channels)[1].sleep


def _unpack(
    X: Any, channels: tuple[str, ...] = (), sleep: float = 0.0
) -> tuple[np.ndarray, Inputs, np.ndarray, np.ndarray]:
    """The values, their form, each run's onset, and the runs' numbers. `sleep` is that of the training runs."""
    dataset = as_dataset(X)
    if dataset is None:
        values = _numbers(X)
        form = Inputs(values.shape[1:], values.shape[2] < SHORTEST_CURVE)
        return values, form, np.full(len(values), np.nan), np.arange(len(values))
    if "run" not in dataset.dims:
        raise InputError("the dataset has no run axis; select runs with a list, as in isel(run=[0])")
    if channels:
        dataset = _with_silent_sensors(dataset, channels)
        present = list(dataset["channel"].values)
        if missing := [name for name in channels if name not in present]:
            raise InputError(
                f"the model needs channel {some(missing, 16)}, which is missing; the data have {some(present, 16)}"
            )
        order = [present.index(name) for name in channels]
        dataset = dataset if order == list(range(len(present))) else dataset.isel(channel=order)
    else:
        dataset = sensors(dataset)
    if not dataset.sizes["channel"]:
        raise InputError("the dataset has no channel with the role 'sensor'")
    values = _numbers(dataset["signal"].transpose("run", "channel", "time").values)
    holds_features = dataset.attrs.get("axis") == "feature"
    form = Inputs(
        values.shape[1:],
        holds_features or values.shape[2] < SHORTEST_CURVE,
        tuple(map(str, dataset["channel"].values)),
        tuple(map(str, dataset["unit"].values)),
        None if holds_features else sample_rate(dataset),
        start=float(dataset["time"].values[0]),
    )
    if form.rate and are_steps(form.channels).any() and np.isnan(values).any():
        values, form = _awake(values, form, _lengths(dataset, values), sleep)
    onsets = dataset["exposure_start"].values if "exposure_start" in dataset else np.full(len(values), np.nan)
    return values, form, onsets - form.start, dataset["run"].values


def _with_silent_sensors(dataset: Any, channels: tuple[str, ...]) -> Any:
    """With empty steps for the sensors that never woke, since an import keeps no empty channel."""
    present = dataset["channel"].values.tolist()
    awake = {step.sensor for name in present if (step := step_of(name))}
    silent = [name for name in channels if (step := step_of(name)) and step.sensor not in awake]
    if not silent or not set(present) & set(channels):
        return dataset
    first = present.index(next(name for name in channels if name in present))
    padded = dataset.isel(channel=[*range(len(present)), *[first] * len(silent)])
    padded = padded.assign_coords(channel=[*present, *silent])
    return padded.assign(signal=padded["signal"].where(padded["channel"].isin(present)))


def _lengths(dataset: Any, values: np.ndarray) -> np.ndarray:
    """Of each run. Only the dataset can tell its padding from a sleep."""
    return run_lengths(dataset) if "samples" in dataset else _ends(values)


def _awake(values: np.ndarray, form: Inputs, lengths: np.ndarray, sleep: float) -> tuple[np.ndarray, Inputs]:
    """With every sleep bridged."""
    assert form.rate
    if form.is_table:  # a run of a few long scans holds one more or one less, by when it began
        values = values[..., : max(lengths.min(), values.shape[2] - 1)]
    runs = [run[:, :length] for run, length in zip(values, lengths, strict=True)]
    usual, result = usual_sleep(runs, form.channels), values.copy()
    for target, run in zip(result, runs, strict=True):
        target[:, : run.shape[1]] = bridged(run, form.channels, max(usual, sleep * form.rate))
    return result, replace(form, shape=values.shape[1:], sleep=usual / form.rate)


def _numbers(X: Any) -> np.ndarray:
    values = np.asarray(X)
    if values.ndim != 3 or not values.size:
        raise InputError(f"expected (run, channel, time) values, but got shape {values.shape}")
    return values if values.dtype in (np.float32, np.float64) else values.astype(float)


def _checked_table(values: np.ndarray, given: Inputs, names: np.ndarray) -> np.ndarray:
    for run, channel, _ in np.argwhere(~np.isfinite(values))[:1]:
        raise InputError(f"{_place(given, names[run], channel)} has a missing value (NaN or infinity)")
    return values


def _ends(values: np.ndarray) -> np.ndarray:
    """Each run's length without the padding."""
    ends = np.full(len(values), values.shape[2])
    for run in np.flatnonzero(np.isnan(values[:, :, -1]).all(axis=1)):
        ends[run] = np.flatnonzero(~np.isnan(values[run]).all(axis=0)).max(initial=-1) + 1
    return ends


def _delays(onsets: np.ndarray, given: Inputs, inputs: Inputs) -> np.ndarray:
    """Seconds from each run's first sample to the model's: counted from the exposure, or else by the run's clock."""
    by_clock = max(inputs.start - given.start, 0.0) if given.rate else 0.0
    if inputs.onset is None:
        return np.full(len(onsets), by_clock)
    return np.nan_to_num(onsets - inputs.onset, nan=by_clock)


def _on_grid(
    values: np.ndarray,
    given: Inputs,
    onsets: np.ndarray,
    names: np.ndarray,
    inputs: Inputs,
    keep_gaps: bool = False,
) -> np.ndarray:
    """Sample each run at the model's instants, bridging short gaps. Clean runs on that grid are not copied."""
    count, rate = inputs.shape[1], given.rate or inputs.rate or 1.0
    step, shifts = rate / (inputs.rate or rate), _delays(onsets, given, inputs) * rate
    if abs(step - 1) * count < 1e-3 and np.abs(shifts).max() < 1e-3 and values.shape[2] >= count:
        with np.errstate(all="ignore"):
            if np.isfinite(values[:, :, :count].sum(axis=2)).all():
                return values[:, :, :count]
    allowed, unit = longest_gap(count * step), "s" if given.rate else "samples"
    per_sample = 1 / (given.rate or 1.0)
    result = np.empty((*values.shape[:2], count), values.dtype)
    for run, end in enumerate(_ends(values)):
        wanted = shifts[run] + step * np.arange(count)
        if wanted[-1] - (end - 1) > 2.5 * allowed:
            raise InputError(
                f"run {names[run]} is too short: it lasts {end * per_sample:.4g} {unit}, "
                f"and the model needs {(wanted[-1] + step) * per_sample:.4g}"
            )
        if wanted[0] < -allowed and onsets[run] < 0:  # a shorter baseline can be extended, a missed response cannot
            raise InputError(f"run {names[run]} begins {-onsets[run]:.4g} s into the exposure, which the model needs")
        for channel, curve in enumerate(values[run, :, : min(end, max(int(wanted[-1]) + 2, 1))]):
            known = np.flatnonzero(np.isfinite(curve))
            gaps = np.diff(known, prepend=-1, append=len(curve)) - 1
            is_long = (gaps > allowed) | (not len(known))
            if is_long.any() and not keep_gaps:
                first = known[gaps.argmax() - 1] + 1 if gaps.argmax() else 0
                raise InputError(
                    f"{_place(given, names[run], channel)} has a gap (NaN) of {gaps.max() * per_sample:.4g} {unit} "
                    f"from {first * per_sample:.4g}; up to {allowed * per_sample:.3g} {unit} can be bridged, "
                    "so leave out the run or the channel"
                )
            result[run, channel] = np.interp(wanted, known, curve[known]) if len(known) else np.nan
            if is_long.any():
                result[run, channel, is_long[np.searchsorted(known, wanted)]] = np.nan
    return result


def _place(given: Inputs, run: object, channel: int) -> str:
    return f"run {run}, channel {given.channels[channel] if given.channels else channel}"
