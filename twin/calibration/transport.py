"""The gas in the chamber during each run, from the twin's own gas path."""

from dataclasses import replace

import numpy as np

from enose.controllers import Sample, Schedule
from enose.physics.compounds import WATER
from enose.twin.assembly import build_model
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.rig import Rig
from enose.twin.sources import headspace_densities

FINER = 4
"""A step's shape is sampled this much finer than the data, since each run reads it at its own offset."""


class Transport:
    """Mole fractions as (run, slot, time). A slot is one of the stimulus's gases, or for odours the run's own.

    Steps of the same length share one shape, scaled by each run's dose: the gas path is linear below saturation.
    """

    def __init__(self, stimulus: Stimulus, rig: Rig, times: np.ndarray, rate: float) -> None:
        self.stimulus, self.times, self.rate = stimulus, times, rate
        self.is_liquid = stimulus.kind in ("vial", "droplet")
        self.slots = stimulus.gases[:1] if stimulus.kind == "odours" else [*stimulus.gases, *[WATER] * self.is_liquid]
        if stimulus.kind == "schedule":
            self._schedules = [self._thinned(sample) for sample in stimulus.samples]
            return
        step = times[1] - times[0]
        lengths = np.minimum(stimulus.windows[:, 1] - stimulus.windows[:, 0], times[-1] + 30 * step)
        self._lengths, self._shape_of = np.unique(np.round(lengths / step * FINER) * step / FINER, return_inverse=True)
        self._typical = self._typical_sample()
        doses = np.array([self._dose(sample, rig) for sample in [*stimulus.samples, self._typical]])
        self._doses = doses[:-1] / np.maximum(doses[-1], 1e-300)

    def shapes(self, rig: Rig) -> np.ndarray:
        """All that depends on the rig's gas path."""
        rig, stimulus, times = rig.replace(sensors=[]), self.stimulus, self.times
        channels = [f"true {gas}" for gas in self.slots]
        if stimulus.kind == "schedule":
            first, second = (round(time * self.rate) for time in times[:2])
            indices = range(first, first + len(times) * (second - first), second - first)
            twins = (stimulus.play(rig, sample, (0, np.inf), times[-1], self.rate) for sample in self._schedules)
            return 1e-6 * np.array([twin.samples(channels, indices) for twin in twins])
        rate, count = FINER / (times[1] - times[0]), FINER * (len(times) + 10)
        first = int(np.ceil(stimulus.lead * rate))
        twins = (stimulus.play(rig, self._typical, (0, length), count / rate, float(rate)) for length in self._lengths)
        return 1e-6 * np.array([twin.samples(channels, range(first, first + count)) for twin in twins])

    def fractions(self, shapes: np.ndarray, onsets: np.ndarray) -> np.ndarray:
        """With each run's exposure `onsets` seconds later than stated."""
        if self.stimulus.kind == "schedule":
            return shapes
        since = self.times - (self.stimulus.windows[:, 0] + onsets)[:, None]
        position = np.clip(since * FINER / (self.times[1] - self.times[0]), 0, shapes.shape[2] - 1.001)[:, None]
        index, rows = position.astype(int), (self._shape_of[:, None, None], np.arange(len(self.slots))[:, None])
        before, after = shapes[*rows, index], shapes[*rows, index + 1]
        return (before + (position - index) * (after - before)) * self._doses[:, :, None]

    def stated_doses(self, first_gases: np.ndarray) -> np.ndarray:
        """(run, column): what the stated amounts could explain. A column for each recipe, if recipes repeat."""
        gases = np.unique(first_gases, return_inverse=True)[1]
        recipes = np.unique(np.column_stack([gases, self._doses]), axis=0, return_inverse=True)[1]
        if recipes.max() < len(recipes) / 2:
            return np.eye(recipes.max() + 1)[recipes]
        trends = np.column_stack([np.ones(len(gases)), np.sqrt(self._doses), self._doses])
        return (np.eye(gases.max() + 1)[gases, :, None] * trends[:, None]).reshape(len(gases), -1)

    def _typical_sample(self) -> Sample:
        samples = self.stimulus.samples
        if self.stimulus.kind == "odours":
            return Sample("", gas={self.slots[0]: 1e-6})
        source = "liquid" if self.is_liquid else self.stimulus.kind
        mean = {gas: float(np.mean([getattr(sample, source)[gas] for sample in samples])) for gas in self.slots}
        return replace(samples[0], **{source: mean})  # type: ignore[arg-type]

    def _dose(self, sample: Sample, rig: Rig) -> np.ndarray:
        if not self.is_liquid:
            return np.array(list((sample.gas or sample.tubes).values()))
        masses = np.array([sample.liquid[gas] for gas in self.slots])
        if not sample.in_vial:
            return masses * sample.volume
        model = build_model(rig.replace(sensors=[]), self.slots)
        temperature = rig.vial.temperature or self.stimulus.conditions.temperature
        return headspace_densities(model, masses / model.gases["molar_mass"], temperature)

    def _thinned(self, sample: Sample) -> Sample:
        """An analyser's reading changes with every sample; its mean over each fitted point is enough."""
        schedule, step = sample.schedule, self.times[1] - self.times[0]
        if schedule is None or len(schedule.times) <= len(self.times):
            return sample
        edges = np.arange(len(self.times) + 1) * step
        areas = np.cumsum(schedule.fractions[:-1] * np.diff(schedule.times)[:, None], axis=0)
        means = np.array([np.diff(np.interp(edges, schedule.times, np.append(0, area))) / step for area in areas.T])
        return replace(sample, schedule=Schedule.held(schedule.gases, edges[:-1], means.T))
