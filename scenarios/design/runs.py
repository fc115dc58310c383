"""Campaigns for a study, and the few numbers that the criterion takes from each sensor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from enose.physics.errors import InputError
from enose.physics.noise import stream, stream_key
from enose.physics.readouts import divider_output
from enose.physics.transducer import Transducer
from enose.recordings import Layout, Run
from enose.recordings.steps import bridged
from enose.scenarios.design.criterion import Criterion
from enose.scenarios.design.job import Job
from enose.scenarios.planning import Planned, plan_over_many_days
from enose.scenarios.scenario import Scenario
from enose.scenarios.together import in_season, record_together
from enose.twin.drift import aged
from enose.twin.resolving import resolved
from enose.twin.rig import Feed, Rig

Sensors = Sequence[Transducer]
WINDOWS = np.array([0.0, 0.06, 0.2, 0.5, 1.0])
"""Of the time from exposure to the run's end. With the baseline they give five features."""
MEMORIES = (0.0, 2.5, 10.0, 30.0, 100.0)
"""Seconds: the running means that describe a stream."""
RUNS_IN_A_STATE = 5
TOLERANCE = 3e-3
"""Of the solver. It leaves an error of about 0.1 % of a response, well below a sensor's noise."""
STREAM_RIDGE = 5e-3
"""Larger than for runs: many instants would trust differences between like sensors that no twin gets right."""


@dataclass(frozen=True)
class Campaign:
    """A scenario's runs on a seed that belongs to their `purpose`, so no two purposes share a run."""

    scenario: Scenario
    job: Job
    purpose: tuple[object, ...]
    units: Sequence[object] | None
    """A name for the unit that each array is. None takes other units every few runs."""
    age: float | None = 0.0
    """None takes another age within the service life, and another way of ageing, every few runs."""
    truth: tuple[object, ...] = ()
    """Campaigns with the same have the same draw of what a calibration left unknown about each label."""
    is_training: bool = False
    """A model learns from as few bottles or subjects as the scenario's groups give. Other runs each have their own."""

    @classmethod
    def as_used(cls, scenario: Scenario, job: Job, units: Sequence[object], *purpose: object) -> "Campaign":
        """With all the variation that one trained model will meet."""
        age = None if job.service_life else 0.0
        return cls(scenario, job, purpose, None if job.shared_model else units, age, truth=purpose)

    def record(self, arrays: Sequence[Sensors]) -> list[tuple[Layout, list[Run]]]:
        """The same samples on each array. Each is another unit, with its own noise and its own ageing."""
        scenario = self.scenario.replace(seed=stream_key(self.scenario.seed, *self.purpose))

        def rigs(run: int) -> list[Rig]:
            return [self._rig(scenario, sensors, number, run) for number, sensors in enumerate(arrays)]

        def later_rigs(run: int) -> list[Rig] | None:
            is_due = None in (self.units, self.age) and (self.job.is_stream or run % RUNS_IN_A_STATE == 0)
            return rigs(run) if is_due else None

        planned = [self._with_its_truth(item) for item in plan_over_many_days(scenario, keeps_groups=self.is_training)]
        if self.age or self.job.service_life:
            planned = in_season(planned, scenario, self.job.drift, self.age or 0.0)
        return record_together(scenario, planned, rigs(0), later_rigs, tolerance=TOLERANCE)

    def _with_its_truth(self, item: Planned) -> Planned:
        assert item.occasion
        truth = stream_key(self.scenario.seed, *self.truth)
        return replace(item, occasion=replace(item.occasion, truth=truth))

    def _rig(self, scenario: Scenario, sensors: Sensors, number: int, run: int) -> Rig:
        name = (*self.purpose, run, number) if self.units is None else self.units[number]
        unit = 1 + stream_key("unit", self.scenario.seed, name)
        rig = scenario.rig.replace(sensors=list(sensors), unit=scenario.rig.unit if self.job.own_unit else unit)
        draws = stream(scenario.seed, "age", run, number)
        age = draws.uniform(0, self.job.service_life or 0) if self.age is None else self.age
        course = stream_key(scenario.seed, run, number)
        if not age:
            return resolved(rig, scenario.compounds)
        return aged(rig, scenario.compounds, self.job.drift, age, seed=course)


@dataclass(frozen=True)
class Examples:
    features: np.ndarray
    """(example, sensor, width)."""
    wanted: np.ndarray
    """Each example's label, or its (target) amounts."""


def examples(campaign: Campaign, arrays: Sequence[Sensors]) -> list[Examples]:
    rigs = [campaign.scenario.rig.replace(sensors=list(sensors)) for sensors in arrays]
    recordings = campaign.record(arrays)
    return [examples_in(*recording, rig, campaign.job) for recording, rig in zip(recordings, rigs, strict=True)]


def examples_in(layout: Layout, runs: Sequence[Run], rig: Rig, job: Job) -> Examples:
    found = examples_by_channel(layout, runs, rig, job)
    if len(rig.channels) == len(rig.sensors):
        return found
    blocks = np.split(found.features, np.cumsum([len(sensor.channels) for sensor in rig.sensors])[:-1], axis=1)
    features = [_of_steps(block, sensor) for block, sensor in zip(blocks, rig.sensors, strict=True)]
    return Examples(np.stack(features, axis=1), found.wanted)


def _of_steps(features: np.ndarray, sensor: Transducer) -> np.ndarray:
    """From (example, step, width) to as many features as a sensor with one channel has.

    They are its mean level, and the slowest feature of its steps in four groups, from the coldest to the hottest.
    """
    _, steps, width = features.shape
    if steps == 1 or not sensor.heating:
        return features[:, 0]
    by_level = np.argsort([step.level for step in sensor.heating.heater.cycle], kind="stable")
    groups = np.array_split(np.repeat(by_level, width - 1), width - 1)
    return np.column_stack([features[..., 0].mean(axis=1), *(features[:, own, -1].mean(axis=1) for own in groups)])


def examples_by_channel(layout: Layout, runs: Sequence[Run], rig: Rig, job: Job) -> Examples:
    """With a row of features for each channel, where `examples_in` has one for each sensor."""
    channels = rig.channels
    is_logarithmic = np.array([sensor.is_logarithmic for sensor in rig.sensors for _ in sensor.channels])
    signs = np.array([-1 if divider_output(channel.unit) == "ohm" else 1 for channel in layout.channels])
    signs = signs[: len(channels), None][is_logarithmic]
    features: list[np.ndarray] = []
    wanted: list[Any] = []
    for run in runs:
        levels = bridged(run.signal[: len(channels)].astype(float), channels, usual=math.inf)
        levels[is_logarithmic] = np.log(np.maximum(levels[is_logarithmic], 1e-12))
        if job.is_stream:
            # A conductance is nearer to linear in a concentration.
            levels[is_logarithmic] = np.exp(levels[is_logarithmic] * signs)
            inputs = dict(zip((channel.name for channel in layout.channels), run.signal, strict=True))
            step = max(round(layout.rate), 1)
            features.append(_running_means(levels, layout.rate)[::step])
            wanted += list(np.array([_arrived(inputs[gas], gas, rig, layout.rate) for gas in job.targets]).T[::step])
        else:
            features.append(_windows(levels, np.nan_to_num(run.exposure[0]) * layout.rate)[None])
            wanted.append([run.amounts.get(name, (0.0,))[0] for name in job.targets] if job.targets else run.label)
    return Examples(np.nan_to_num(np.concatenate(features)), np.array(wanted))


def criterion_of(unit: Examples, job: Job) -> Criterion:
    features, wanted = unit.features, unit.wanted
    if not job.targets:
        return Criterion.of_classes(features, wanted, np.array([job.classes[label] for label in wanted]))
    if constant := [name for name, column in zip(job.targets, wanted.T, strict=True) if not np.ptp(column)]:
        raise InputError(f"{constant[0]} does not change while the protocol records, so there is nothing to estimate")
    if job.is_stream:
        return Criterion.of_targets(features, wanted, STREAM_RIDGE)
    # Any readout can undo the sensors' power law, so its bend is no fault of an array.
    return Criterion.of_targets(features, np.log1p(wanted / wanted.mean(axis=0)))


def _windows(levels: np.ndarray, onset: float) -> np.ndarray:
    first, length = min(round(onset), levels.shape[1] - 1), levels.shape[1]
    edges = first + (WINDOWS * (length - first)).astype(int)
    spans = [(0, first), *pairwise(edges)]
    means = np.column_stack([levels[:, start : max(end, start + 1)].mean(axis=1) for start, end in spans])
    means[:, 1:] -= means[:, :1]
    return means


def _running_means(levels: np.ndarray, rate: float) -> np.ndarray:
    from scipy.signal import lfilter

    change = levels - levels[:, :1]
    leaks = [1 / (1 + memory * rate) for memory in MEMORIES]
    return np.stack([(levels[:, :1] + lfilter([leak], [1, leak - 1], change)).T for leak in leaks], axis=2)


def _arrived(setpoints: np.ndarray, gas: str, rig: Rig, rate: float) -> np.ndarray:
    """No array can know a set-point before its gas has reached the chamber."""
    feed, path = rig.feeds.get(gas) or Feed(), rig.gas_path
    lag = round((feed.delay + feed.lag + (path.line_volume + path.chamber_volume) / max(path.flow, 1e-12)) * rate)
    return np.r_[np.zeros(min(lag, len(setpoints))), setpoints][: len(setpoints)]
