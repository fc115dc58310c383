"""The gas in the chamber during each run, as mole fractions of (run, slot, time), from the twin's own gas path."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
from scipy.signal import fftconvolve

from enose.controllers import Sample, Schedule
from enose.physics.air import Vapours
from enose.physics.compounds import WATER
from enose.physics.constants import ATMOSPHERE
from enose.physics.delivery import Arrival, Delivery
from enose.physics.vapour import Real, molar_density
from enose.twin.calibration.arrivals import Arrivals, through_path
from enose.twin.calibration.least_squares import SHARED, Term, Values
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.rig import Conditions, Rig
from enose.twin.sources import headspace_densities

FINER = 4
"""A step's shape is sampled this much finer than the data, since each run reads it at its own offset."""
LONGEST_PATH = 3600.0
"""Seconds after which a step has passed through any gas path."""


@dataclass(frozen=True)
class Slots:
    """The axis of gases. The first slot is water. Each other is one gas, or else each run's own odour."""

    names: list[str]
    gases: np.ndarray
    """(run, slot)."""
    is_supplied: np.ndarray
    """(slot): whether it is part of the stimulus."""
    first: int
    """The slot of the stimulus's first gas."""

    @classmethod
    def of(cls, stimulus: Stimulus) -> Self:
        supplied = stimulus.gases[:1] if stimulus.kind == "odours" else stimulus.gases
        names = list(dict.fromkeys([WATER, *supplied]))
        gases, first = np.tile(names, (len(stimulus.samples), 1)).astype(object), names.index(supplied[0])
        if stimulus.kind == "odours":
            gases[:, first] = [next(iter(sample.gas)) for sample in stimulus.samples]
        return cls(names, gases, np.isin(names, supplied), first)

    def numbers(self, slot: int) -> np.ndarray:
        """(run): which of the slot's gases each run holds, counted from 0."""
        return np.unique(self.gases[:, slot], return_inverse=True)[1]


class Transport(ABC):
    def __init__(self, stimulus: Stimulus, times: np.ndarray, rate: float) -> None:
        self.stimulus, self.slots, self.times, self.rate = stimulus, Slots.of(stimulus), times, rate
        self.spacing = float(times[1] - times[0])

    @abstractmethod
    def shapes(self, rig: Rig) -> np.ndarray:
        """All that depends on the rig's gas path."""

    def fractions(self, shapes: np.ndarray, values: Values) -> np.ndarray:
        return shapes

    def arrivals(self, rig: Rig) -> Arrivals:
        shapes = self.shapes(rig)
        return Arrivals([], lambda changes, temperature: shapes)

    def run_terms(self) -> dict[str, Term]:
        """What differs from run to run."""
        return {}

    def _played(self, rig: Rig, sample: Sample, length: float, rate: float, indices: range) -> np.ndarray:
        """(slot, index), with the valve open for `length` seconds."""
        room, until = self.stimulus.climate.mean(), indices[-1] / rate
        twin = self.stimulus.play(rig.replace(sensors=[]), room, sample, (0, length), until, rate)
        lead = self.stimulus.lead_samples(rate)
        shifted = range(indices.start + lead, indices.stop + lead, indices.step)
        return 1e-6 * twin.samples([f"true {gas}" for gas in self.slots.names], shifted)


def transport_of(stimulus: Stimulus, rig: Rig, times: np.ndarray, rate: float) -> Transport:
    if stimulus.kind != "schedule":
        return Doses(stimulus, rig, times, rate)
    if stimulus.is_slow:
        return Rows(stimulus, times, rate)
    return Wandering(stimulus, times, rate) if stimulus.is_wandering else SetPoints(stimulus, times, rate)


class Rows(Transport):
    """A log too slow to show the gas path. The chamber holds what each row says."""

    def shapes(self, rig: Rig) -> np.ndarray:
        fractions = np.zeros((*self.slots.gases.shape, len(self.times)))
        for run, sample in zip(fractions, self.stimulus.samples, strict=True):
            schedule = cast(Schedule, sample.schedule)
            run[[self.slots.names.index(gas) for gas in schedule.gases]] = self.stimulus.asked(schedule, self.times).T
        return fractions


class SetPoints(Transport):
    """Each run's schedule is played to the gas path."""

    def shapes(self, rig: Rig) -> np.ndarray:
        return np.array([self._at_points(rig, self._thinned(x), len(self.times)) for x in self.stimulus.samples])

    def _at_points(self, rig: Rig, sample: Sample, count: int) -> np.ndarray:
        first, stride = round(self.times[0] * self.rate), round(self.spacing * self.rate)
        return self._played(rig, sample, np.inf, self.rate, range(first, first + count * stride, stride))

    def _thinned(self, sample: Sample) -> Sample:
        """An analyser's reading changes with every sample; its mean over each fitted point is enough."""
        schedule = cast(Schedule, sample.schedule)
        if len(schedule.times) <= len(self.times):
            return sample
        starts = np.arange(len(self.times)) * self.spacing
        return replace(sample, schedule=Schedule.held(schedule.gases, starts, self._means(schedule)))

    def _means(self, schedule: Schedule) -> np.ndarray:
        """(point, gas)."""
        edges = np.arange(len(self.times) + 1) * self.spacing
        times = np.append(schedule.times, max(edges[-1], schedule.times[-1]) + self.spacing)
        areas = np.cumsum(schedule.fractions * np.diff(times)[:, None], axis=0)
        at_edges = np.column_stack([np.interp(edges, times, np.append(0, area)) for area in areas.T])
        return np.diff(at_edges, axis=0) / self.spacing


class Wandering(SetPoints):
    """Too many changes to play each. The path is linear below saturation, so its answer to one step gives them all."""

    def shapes(self, rig: Rig) -> np.ndarray:
        means = np.array([self._means(cast(Schedule, sample.schedule)).T for sample in self.stimulus.samples])
        levels = np.maximum(means.mean(axis=(0, 2)), 1e-12)
        step = Sample("", schedule=Schedule.held(self.stimulus.gases, np.zeros(1), levels[None]))
        count = min(len(self.times), round(LONGEST_PATH / self.spacing) + 1)
        slots = [self.slots.names.index(gas) for gas in self.stimulus.gases]
        pulses = np.diff(self._at_points(rig, step, count)[slots], prepend=0.0) / levels[:, None]
        fractions = np.zeros((*self.slots.gases.shape, len(self.times)))
        fractions[:, slots] = fftconvolve(means, pulses[None], axes=2)[..., : len(self.times)]
        return fractions


class Doses(Transport):
    """Exposures of the same length share one shape, scaled by each run's dose: the path is linear below saturation."""

    def __init__(self, stimulus: Stimulus, rig: Rig, times: np.ndarray, rate: float) -> None:
        super().__init__(stimulus, times, rate)
        self._fine = self.spacing / FINER
        lengths = np.minimum(np.diff(stimulus.windows)[:, 0], times[-1] + 30 * self.spacing)
        self._lengths, self._shape_of = np.unique(np.round(lengths / self._fine) * self._fine, return_inverse=True)
        self._typical, usual_room = self._typical_sample(), stimulus.climate.mean()
        typical = self._dose(self._typical, rig, usual_room)
        typical = np.where(typical, typical, np.inf)
        rooms = map(stimulus.climate.at_start, range(len(stimulus.samples)))
        self._doses = np.array([self._dose(x, rig, room) for x, room in zip(stimulus.samples, rooms, strict=True)])
        self._doses /= typical
        self._stated = np.array([self._dose(sample, rig, usual_room) for sample in stimulus.samples]) / typical

    def shapes(self, rig: Rig) -> np.ndarray:
        indices = range(FINER * (len(self.times) + 10))
        return np.array([self._played(rig, self._typical, x, 1 / self._fine, indices) for x in self._lengths])

    def fractions(self, shapes: np.ndarray, values: Values) -> np.ndarray:
        since = self.times - (self.stimulus.windows[:, :1] + values["onset"])
        return self._dosed(shapes, self._shape_of, since, self._doses, np.exp(values["dose"]))

    def arrivals(self, rig: Rig) -> Arrivals:
        """As in the twin, no gas arrives before the valve is told to open."""
        return self._of_liquids(rig) if self.stimulus.is_liquid else self._of_gases(rig)

    def _of_liquids(self, rig: Rig) -> Arrivals:
        shapes, samples, usual = self.shapes(rig), self.stimulus.samples, self.stimulus.climate.mean()
        typical = self._dose(self._typical, rig, usual)
        # A headspace grows with the room's temperature, nearly exponentially.
        warmer = self._dose(self._typical, rig, usual.replace(temperature=usual.temperature + 1))
        growth = np.divide(warmer, typical, out=np.ones(len(typical)), where=typical * warmer > 0)
        doses = np.array([self._dose(sample, rig, usual) for sample in samples]) / np.where(typical, typical, np.inf)

        def fractions(changes: Values, temperature: np.ndarray) -> np.ndarray:
            arrival = _arrival(rig, changes)
            since = self.times - self.stimulus.windows[:, :1] - np.maximum(arrival.onset, 0.0)
            warmed = doses * growth ** (temperature[:, None] - usual.temperature)
            return self._dosed(shapes, self._shape_of, since, warmed, arrival.dose)

        return Arrivals(["dose", "onset"], fractions)

    def _of_gases(self, rig: Rig) -> Arrivals:
        windows = self.stimulus.windows
        delay = rig.feeds[self.stimulus.gases[0]].delay  # one is fitted for all the recording's gases
        feeds = {gas: feed.replace(delay=0.0) for gas, feed in rig.feeds.items()}
        plain = rig.replace(delivery=Delivery(), feeds=feeds)
        steps = self._played(plain, self._typical, np.inf, 1 / self._fine, range(FINER * (len(self.times) + 2)))

        def fractions(changes: Values, temperature: np.ndarray) -> np.ndarray:
            arrival = _arrival(rig, changes)
            lateness = np.empty(windows.shape)
            lateness[:, :1], lateness[:, 1:] = arrival.onset, arrival.closing
            curves = through_path(steps, self._fine, arrival, windows + np.maximum(delay + lateness, 0.0))
            return self._dosed(curves, np.arange(len(windows)), self.times[None], self._doses, arrival.dose)

        names = ["dose", "onset"]
        if (windows[:, 1] < self.times[-1]).any():
            names.append("closing")
        for name in ("overshoot", "run_down"):
            if getattr(rig.delivery, name):
                names += [name, f"{name}_time"]
        return Arrivals(names, fractions)

    def _dosed(
        self, shapes: np.ndarray, shape_of: np.ndarray, times: np.ndarray, doses: np.ndarray, factor: Real
    ) -> np.ndarray:
        """Each run's shape at its own times, scaled by its (slot) doses. `factor` acts on the stimulus alone."""
        position = np.clip(times / self._fine, 0, shapes.shape[2] - 1.001)[:, None]
        index, rows = position.astype(int), (shape_of[:, None, None], np.arange(len(self.slots.names))[:, None])
        before, after = shapes[*rows, index], shapes[*rows, index + 1]
        amounts = doses * np.where(self.slots.is_supplied, factor, 1.0)
        return (before + (position - index) * (after - before)) * amounts[:, :, None]

    def run_terms(self) -> dict[str, Term]:
        """No two doses, and no two turns of a valve by hand, are quite the same."""
        runs = len(self._doses)
        owners = np.arange(runs)[:, None] if runs > 1 else SHARED - 1
        return {
            "dose": Term(owners, 0.0, 0.4, beside=self._what_is_stated()),
            "onset": Term(owners, 0.0, 1.0, step=0.01, beside=np.ones(owners.shape)),
        }

    def _what_is_stated(self) -> np.ndarray:
        """(run, column): what the stated amounts could explain. A column for each recipe, if recipes repeat."""
        gases, doses = self.slots.numbers(self.slots.first), self._stated[:, self.slots.is_supplied]
        recipes = np.unique(np.column_stack([gases, doses]), axis=0, return_inverse=True)[1]
        if recipes.max() < len(recipes) / 2:
            return np.eye(recipes.max() + 1)[recipes]
        trends = np.column_stack([np.ones(len(gases)), np.sqrt(doses), doses])
        return (np.eye(gases.max() + 1)[gases, :, None] * trends[:, None]).reshape(len(gases), -1)

    def _typical_sample(self) -> Sample:
        samples = self.stimulus.samples
        if self.stimulus.kind == "odours":
            return Sample("", gas={self.slots.names[self.slots.first]: 1e-6})
        source = "liquid" if self.stimulus.is_liquid else self.stimulus.kind
        amounts = [getattr(sample, source) for sample in samples]
        mean = {gas: float(np.mean([each[gas] for each in amounts])) for gas in amounts[0]}
        return replace(samples[0], **{source: mean})  # type: ignore[arg-type]

    def _dose(self, sample: Sample, rig: Rig, room: Conditions) -> np.ndarray:
        """For each slot, a number that the fraction in the chamber is in proportion to."""
        names = self.slots.names
        if self.stimulus.kind == "odours":
            return self.slots.is_supplied * float(next(iter(sample.gas.values())))
        amounts = np.array([(sample.liquid or sample.gas or sample.tubes).get(gas, 0.0) for gas in names])
        if not sample.in_vial:
            return amounts * (sample.volume or 1.0)
        moles = amounts / [rig.compound(gas).molar_mass for gas in names]
        densities = headspace_densities(rig, names, moles, rig.vial.temperature or room.temperature)
        densities[0] -= room.humidity * Vapours.of([rig.compound(WATER)]).saturation(room.temperature).item()
        return densities / molar_density(ATMOSPHERE, room.temperature)


def _arrival(rig: Rig, changes: Values) -> Arrival:
    return rig.delivery.arrival({name: change[:, None] for name, change in changes.items()})
