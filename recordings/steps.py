"""Channels that are the steps of one sensor's heater profile, such as S0_step3_100C, and the gaps while it sleeps."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

_NAME = re.compile(r"(.+)_step(\d+)_(-?[\d.]+[CV])")
LONGEST_SLEEP = 0.5
"""Of a run. A sensor that is away for longer may have missed the exposure."""
FEWEST_RUNS = 3
"""That can show a gap to be usual."""


class StepChannel(NamedTuple):
    sensor: str
    number: int
    level: str
    """Such as 100C or 0.9V."""


@lru_cache(maxsize=2**14)
def step_of(channel: str) -> StepChannel | None:
    found = _NAME.fullmatch(channel)
    return StepChannel(found[1], int(found[2]), found[3]) if found else None


def are_steps(channels: Iterable[str]) -> np.ndarray:
    return np.array([step_of(channel) is not None for channel in channels], bool)


def with_steps(names: Iterable[str], channels: Sequence[str]) -> list[str]:
    """`names`, where a sensor's name stands for the channels of its steps."""
    steps: dict[str, list[str]] = {}
    for channel in channels:
        if (step := step_of(channel)) and step.sensor not in channels:
            steps.setdefault(step.sensor, []).append(channel)
    return [channel for name in names for channel in steps.get(name, [name])]


def by_sensor(names: Sequence[str], channels: Sequence[str]) -> list[str]:
    """The inverse of `with_steps`: a sensor's name in place of its steps, where `names` holds them all."""
    sensors = {name: step.sensor for name in names if (step := step_of(name))}
    whole = {sensor for sensor in set(sensors.values()) if set(with_steps([sensor], channels)) <= set(names)}
    return list(dict.fromkeys(sensors[name] if sensors.get(name) in whole else name for name in names))


def usual_sleep(runs: Sequence[np.ndarray], channels: Sequence[str]) -> int:
    """In samples: the longest gap that some step has in most of these (channel, time) runs."""
    rows = np.flatnonzero(are_steps(channels))
    if len(runs) < FEWEST_RUNS or not len(rows):
        return 0
    longest = np.array([_longest_gaps(np.isnan(run[rows])) for run in runs])
    return int(np.median(longest, axis=0).max())


def longest_sleep(usual: np.ndarray | float) -> np.ndarray | float:
    """In samples: the longest gap that still counts as such a sleep."""
    return 1.5 * usual + 1


def is_asleep(signal: np.ndarray, channels: Sequence[str], usual: float = 0.0) -> np.ndarray:
    """For one run's (channel, time) values: where a step has no reading because its sensor sleeps.

    Sleep comes back, and lasts about as long each time. So a gap is a fault if it is far longer than the run's other
    gaps, and than the `usual` sleep in samples.
    """
    is_missing = np.isnan(signal) & are_steps(channels)[:, None]
    before, after = _nearest_readings(is_missing)
    lengths = after - before - 1
    is_last = is_missing & (after == np.arange(1, signal.shape[1] + 1))  # of its gap
    is_whole = is_last & (before >= 0) & (after < signal.shape[1])
    second_longest = np.sort(np.column_stack([lengths * is_last, np.zeros(len(signal))]), axis=1)[:, -2]
    # The run's ends cut gaps short, so beside those a single whole one sets the length.
    has_one_whole = (is_whole.sum(axis=1) == 1) & (second_longest > 0)
    repeated = np.where(has_one_whole, (lengths * is_whole).max(axis=1), second_longest)
    longest = np.minimum(longest_sleep(np.maximum(repeated, usual)), LONGEST_SLEEP * signal.shape[1])
    return is_missing & (lengths <= longest[:, None])


def bridged(signal: np.ndarray, channels: Sequence[str], usual: float = 0.0) -> np.ndarray:
    """A copy of one run's (channel, time) values, with a straight line through each sleep."""
    result = signal.copy()
    if not are_steps(channels).any() or not (asleep := is_asleep(signal, channels, usual)).any():
        return result
    rows, times = np.nonzero(asleep)
    before, after = (places[asleep] for places in _nearest_readings(np.isnan(signal)))
    before, after = np.where(before < 0, after, before), np.where(after == signal.shape[1], before, after)
    share = (times - before) / np.maximum(after - before, 1)
    result[asleep] = signal[rows, before] + share * (signal[rows, after] - signal[rows, before])
    return result


def held(signal: np.ndarray) -> np.ndarray:
    """One run's (channel, time) values as they were known at each instant: the newest reading, or NaN before any."""
    before = _nearest_readings(np.isnan(signal))[0]
    return np.take_along_axis(signal, np.maximum(before, 0), axis=1)


def _nearest_readings(is_missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each sample, the place of the reading at or before it, and at or after it. Past an end if there is none."""
    places = np.arange(count := is_missing.shape[1])
    before = np.maximum.accumulate(np.where(is_missing, -1, places), axis=1)
    return before, np.minimum.accumulate(np.where(is_missing, count, places)[:, ::-1], axis=1)[:, ::-1]


def _longest_gaps(is_missing: np.ndarray) -> np.ndarray:
    """For each row. One that is all gap shows nothing of its sleep."""
    before, after = _nearest_readings(is_missing)
    return np.where(is_missing.all(axis=1), 0, (after - before - 1).max(axis=1, initial=0))
