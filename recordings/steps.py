"""Channels that are the steps of one sensor's heater profile, such as S0_step3_100C, and the gaps while it sleeps."""

import re
from collections.abc import Iterable, Sequence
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


def longest_sleep(usual: float) -> float:
    """In samples: the longest gap that still counts as such a sleep."""
    return 1.5 * usual + 1


def is_asleep(signal: np.ndarray, channels: Sequence[str], usual: float = 0.0) -> np.ndarray:
    """For one run's (channel, time) values: where a step has no reading because its sensor sleeps.

    Sleep comes back, and lasts about as long each time. So a gap is a fault if it is far longer than the run's other
    gaps, and than the `usual` sleep in samples.
    """
    asleep, is_missing = np.zeros(signal.shape, bool), np.isnan(signal)
    for row in np.flatnonzero(are_steps(channels) & is_missing.any(axis=1)):
        starts, ends = np.flatnonzero(np.diff(is_missing[row], prepend=False, append=False)).reshape(-1, 2).T
        lengths, is_whole = ends - starts, (starts > 0) & (ends < signal.shape[1])
        # The run's ends cut gaps short, so beside those a single whole one sets the length.
        repeated = lengths[is_whole][0] if is_whole.sum() == 1 else np.sort(lengths)[-2:][0]
        longest = longest_sleep(max(usual, repeated if len(lengths) > 1 else 0))
        is_sleep = lengths <= min(longest, LONGEST_SLEEP * signal.shape[1])
        asleep[row, is_missing[row]] = np.repeat(is_sleep, lengths)
    return asleep


def bridged(signal: np.ndarray, channels: Sequence[str], usual: float = 0.0) -> np.ndarray:
    """A copy of one run's (channel, time) values, with a straight line through each sleep."""
    result, asleep = signal.copy(), is_asleep(signal, channels, usual)
    for row in np.flatnonzero(asleep.any(axis=1)):
        known = np.flatnonzero(~np.isnan(signal[row]))
        result[row, asleep[row]] = np.interp(np.flatnonzero(asleep[row]), known, signal[row, known])
    return result


def _longest_gaps(is_missing: np.ndarray) -> np.ndarray:
    """For each row. One that is all gap shows nothing of its sleep."""
    places = np.arange(1, is_missing.shape[1] + 1)
    since_reading = places - np.maximum.accumulate(np.where(is_missing, 0, places), axis=1)
    return np.where(is_missing.all(axis=1), 0, since_reading.max(axis=1, initial=0))
