"""The readings that trial values give for sensors whose heater changes, by the law that the twin uses."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import cast

import numpy as np

from enose.physics.air import Air, Vapours
from enose.physics.compounds import WATER
from enose.physics.constants import ATMOSPHERE
from enose.physics.transducer import Heating, Parameters
from enose.physics.vapour import molar_density
from enose.twin.arrays import NODES
from enose.twin.calibration.heated.recording import Part, Recording
from enose.twin.calibration.model import SETTLED
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.calibration.terms import with_path
from enose.twin.calibration.transport import Slots, transport_of
from enose.twin.pools import SolvedPools
from enose.twin.rig import Rig

SKEW = "skew"
"""How much later than the heater a logger reads a sensor, in seconds. It belongs to the log, and not to the twin."""
GAS_POINTS = 20_000
"""The gas path is sampled at most this often in a run."""
GAS_INTERVAL = 1.0
"""Seconds, where samples are further apart."""


class Chambers:
    """The air in each stretch of a recording."""

    def __init__(self, recording: Recording, stimulus: Stimulus, rig: Rig) -> None:
        self._recording, self._stimulus, self._rig = recording, stimulus, rig
        runs, length = len(stimulus.samples), recording.full[0].shape[2] * stimulus.interval
        clean = Slots([WATER], np.full((runs, 1), WATER, object), np.zeros(1, bool), 0)
        self.slots = Slots.of(stimulus) if stimulus.gases else clean
        interval = max(min(stimulus.interval, GAS_INTERVAL), length / GAS_POINTS)
        self._times = np.arange(max(length / interval, 2)) * interval
        self._transport = None if stimulus.is_steady else transport_of(stimulus, rig, self._times, 1 / interval)
        self._vapours = [Vapours.of([rig.compound(gas) for gas in gases]) for gases in self.slots.gases]
        self.fractions = lru_cache(8)(self._fractions)
        self.air = lru_cache(2 * len(recording.parts))(self._air)

    def _fractions(self, path: tuple[tuple[str, float], ...]) -> np.ndarray:
        """(run, slot, time), for these logarithms of the gas path's values."""
        if self._transport is None:
            pairs = zip(self._stimulus.samples, self.slots.gases, strict=True)
            return np.array([[[sample.gas.get(gas, 0.0)] for gas in gases] for sample, gases in pairs])
        shapes = self._transport.shapes(with_path(self._rig, self._stimulus.gases, dict(path)))
        return self._transport.fractions(shapes, dict.fromkeys(("dose", "onset"), np.zeros((1, 1))))

    def _air(self, path: tuple[tuple[str, float], ...], number: int) -> Air:
        run, places, _, (stretch, _, _) = self._recording.parts[number]
        times, climate, vapours = stretch.node_times, self._stimulus.climate, self._vapours[run]

        def trace(values: np.ndarray, known_at: np.ndarray) -> np.ndarray:
            if self._stimulus.is_steady or len(values) == 1:
                return np.full(1, values.mean())
            return np.interp(times, known_at, values)

        fractions = np.maximum([trace(gas, self._times) for gas in self.fractions(path)[run]], 0.0)
        temperature, humidity = (trace(x[run], climate.times)[None] for x in (climate.temperature, climate.humidity))
        water = fractions[:1] * molar_density(ATMOSPHERE, temperature) / vapours.saturation(temperature)[:1]
        nominal = np.array([[cast(Heating, self._recording.sensors[place].heating).nominal] for place in places])
        heater = np.repeat(stretch.steps.levels, NODES) / nominal
        return Air(
            self.slots.names, vapours, fractions, temperature, humidity + water, heater, np.full((1, 1), SETTLED)
        )


class Curves:
    """Of a recording's own sensors, with other values tried on them."""

    def __init__(self, recording: Recording, chambers: Chambers) -> None:
        self._recording, self._chambers = recording, chambers
        self._written = [
            Parameters([recording.sensors[place] for place in part.places], chambers.slots.gases[part.run].tolist())
            for part in recording.parts
        ]

    def levels(
        self, path: Mapping[str, float], trial: Mapping[str, np.ndarray], runs: Collection[int] | None = None
    ) -> np.ndarray:
        """As (run, sensor, point). `trial` values are (run, sensor, 1 or gas), where one run may stand for all.

        They hold `SKEW` too.
        """
        result = np.full(self._recording.shape, np.nan)
        for number, part in enumerate(self._recording.parts):
            if runs is None or part.run in runs:
                kind, stretch = type(self._recording.sensors[part.places[0]]), part.sampled.stretch
                parameters = self._written[number].trying({name: _of(part, x) for name, x in trial.items()})
                air = self._chambers.air(tuple(path.items()), number)
                with np.errstate(all="ignore"):
                    response = kind.respond(parameters, air, SolvedPools(stretch.grid, sensors=len(part.places)))
                    result[part.run, part.places, part.points] = stretch.read(kind.level(response), parameters[SKEW])
        return result


def _of(part: Part, values: np.ndarray) -> np.ndarray:
    return values[part.run if len(values) > 1 else 0][part.places]
