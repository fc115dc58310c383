"""A calibrated twin that makes each run beside the rig, to show which channel departs from it."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from enose.controllers import Controller, layout_of
from enose.physics.errors import InputError
from enose.physics.readouts import divider_output
from enose.physics.scatter import Scatter
from enose.physics.units import ZERO_CELSIUS, conversion
from enose.recordings import Layout, Run, some
from enose.recordings.steps import bridged
from enose.scenarios.campaign import campaign_runs, make_twin
from enose.scenarios.planning import Planned
from enose.scenarios.scenario import Scenario
from enose.twin.resolving import resolved
from enose.twin.rig import Rig

_SMALLEST_LOG_RESPONSE = 0.05
_BASELINE_FACTOR = 2.0
_SLOW_RATE = 0.2
"""In Hz. Below it, as with a sample for each scan, medians would take the response itself for noise."""
_USUAL_SCATTER = 2.0
"""In standard deviations."""
_ENDS = {"": 0.0, " (weak)": -_USUAL_SCATTER, " (strong)": _USUAL_SCATTER}
"""Each sensor, and its two copies at the ends of its usual scatter, by what follows their names."""


class Shadow:
    """Runs the same controller on the same samples, and compares phase by phase, so that waits do not matter.

    It cannot know a run's luck, so it draws no scatter and allows for the usual one.
    """

    def __init__(
        self, scenario: Scenario, rig: Rig, layout: Layout, planned: Sequence[Planned], controller: Controller | None
    ) -> None:
        self._layout = layout
        self._units = units = {channel.name: channel.unit for channel in layout.channels}
        self._names = [name for name in rig.channels if name in units]
        if not self._names:
            raise InputError(f"the rig file has none of the device's channels, which are {some(list(units), 16)}")
        sensors = [sensor.reading_in(units.get(sensor.channels[0], "")) for sensor in rig.sensors]
        rig = resolved(rig.replace(sensors=sensors), scenario.compounds)
        scenario = scenario.replace(rig=_with_ends(rig, scenario.variation.scatter), rate=layout.rate, faults=[])
        self._twin = twin = make_twin(scenario, noise_names=_own_names(rig))
        self._rows = [channel.name for channel in layout_of(twin).channels]
        own = [rig.channels.index(name) for name in self._names]
        self._twin_rows = np.array([own]) + len(rig.channels) * np.arange(len(_ENDS))[:, None]
        self._scales = [conversion(twin.channels[name].unit, units[name])[0] for name in self._names]
        self._room: dict[str, float] = {}
        planned = [replace(item, occasion=item.occasion and replace(item.occasion, size=0.0)) for item in planned]
        self._runs = campaign_runs(scenario, twin, planned, controller, lambda _: self._match_room())

    def departures(self, run: Run) -> dict[str, float]:
        """For the rig's next run: each sensor's RMS distance from the twin, as a share of the larger response."""
        self._note_room(run)
        predicted, rate = next(self._runs), self._layout.rate
        ours: list[int] = []
        theirs: list[int] = []
        for name in run.phases.keys() & predicted.phases.keys():
            here, there = (_span(each, name, rate) for each in (run, predicted))
            ours += here[: len(there)]
            theirs += there[: len(here)]
        if not ours:
            return {}
        order = np.argsort(ours)
        rows = [list(self._units).index(name) for name in self._names]
        measured = bridged(run.signal[rows], self._names)[:, np.array(ours)[order]].astype(float)
        expected = bridged(predicted.signal, self._rows)[self._twin_rows][..., np.array(theirs)[order]]
        expected = expected * np.array(self._scales)[:, None]
        units = np.array([self._units[name] for name in self._names])
        return dict(zip(self._names, _shares(measured, expected, units, rate).tolist(), strict=True))

    def _note_room(self, run: Run) -> None:
        conversions = {("temperature", "degC"): (1.0, ZERO_CELSIUS), ("humidity", "%"): (0.01, 0.0)}
        for channel, series in zip(self._layout.monitors, () if run.monitor is None else run.monitor, strict=False):
            if (law := conversions.get((channel.name, channel.unit[:4].rstrip("RH ")))) and np.isfinite(series).any():
                self._room[channel.name] = float(np.nanmedian(series)) * law[0] + law[1]

    def _match_room(self) -> None:
        self._twin.set_conditions(self._twin.conditions.replace(**self._room))


def _with_ends(rig: Rig, size: float) -> Rig:
    """`size` is the scenario's factor on all scatter."""
    dose = rig.delivery.scatter.overall("dose") if rig.delivery.scatter else 0.0
    sensors = []
    for end, deviations in _ENDS.items():
        for sensor in rig.sensors:
            scatter, reach = sensor.scatter or Scatter(), size * deviations
            stronger = math.exp(reach * math.hypot(scatter.overall("sensitivity"), dose))
            copy = sensor.scaled(stronger, baseline=math.exp(-reach * scatter.overall("baseline")))
            sensors.append(copy.replace(name=sensor.name + end))
    return rig.replace(sensors=sensors)


def _own_names(rig: Rig) -> dict[str, str]:
    """The copies have their sensor's noise, which would otherwise widen the band."""
    return {sensor.name + end: sensor.name for sensor in rig.sensors for end in _ENDS}


def _span(run: Run, phase: str, rate: float) -> range:
    start, end = np.clip(np.round(np.array(run.phases[phase]) * rate), 0, run.signal.shape[1]).astype(int)
    return range(start, end)


def _shares(measured: np.ndarray, expected: np.ndarray, units: np.ndarray, rate: float) -> np.ndarray:
    """Resistances and conductances are compared in logarithms, and everything from its own first level.

    `measured` is (sensor, time). `expected` has the twin's sensors and their two ends along an axis in front.
    """
    is_log = np.array([divider_output(unit) in ("ohm", "S") for unit in units])
    width = min(max(round(rate), 5), measured.shape[1])  # medians over a second or more ignore a crystal's spikes
    width = width if rate > _SLOW_RATE else 1
    with warnings.catch_warnings(action="ignore"):  # a channel that is all gaps departs, below
        both = np.stack([measured, *expected])[..., : measured.shape[1] // width * width]
        both = np.nanmedian(both.reshape(len(both), len(units), -1, width), axis=-1)
        both[:, is_log] = np.log(both[:, is_log])
        levels = np.nanmedian(both[..., :2], axis=-1)
        responses = both - levels[..., None]
        sizes = np.sqrt(np.nanmean(responses[:2] ** 2, axis=-1))
        distance = np.sqrt(np.nanmean(_outside(responses[0], responses[1:]) ** 2, axis=-1))
        noise = np.nan_to_num(np.nanmedian(np.abs(np.diff(both[:2], n=2)), axis=-1).max(axis=0))
    # A sensor that hardly responds, such as a reference crystal, is judged on the scale of its peers.
    peers = np.array([0.2 * np.nan_to_num(sizes[1, units == unit]).max() for unit in units])
    floor = np.where(is_log, _SMALLEST_LOG_RESPONSE, np.maximum(peers, 1e-12))
    shares = np.nan_to_num(distance / np.maximum(sizes.max(axis=0), np.maximum(floor, 5 * noise)), nan=1.0, posinf=1.0)
    is_off = is_log & (_outside(levels[0], levels[1:]) > np.log(_BASELINE_FACTOR))
    return np.where(is_off, np.maximum(shares, 1), shares)


def _outside(values: np.ndarray, band: np.ndarray) -> np.ndarray:
    """How far the values lie outside the range of the band's first axis."""
    return np.abs(values - values.clip(band.min(axis=0), band.max(axis=0)))
