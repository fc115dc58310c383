"""The channels and actuators of sensors whose heater changes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from enose.controllers.device import Actuator
from enose.physics.errors import InputError
from enose.physics.heater import HIGHEST_CELSIUS, HIGHEST_VOLTAGE, PROFILE_CHANNEL, Heater
from enose.physics.transducer import Transducer
from enose.physics.units import ZERO_CELSIUS
from enose.twin.heated import HeatedTrace
from enose.twin.heating import is_awake, levels_at
from enose.twin.sampling import Sampler


class LoggedHeater(NamedTuple):
    """A heater's level as an `input` channel. A scanned sensor needs none, as its channels name their steps."""

    place: int
    """Of a sensor on it."""
    unit: str

    def in_si(self, shown: float) -> float:
        """0 degC is off."""
        return shown + ZERO_CELSIUS if shown and self.unit == "degC" else shown

    def levels(self, trace: HeatedTrace, times: np.ndarray) -> np.ndarray:
        levels = levels_at(*trace.timeline.changes(times[0], times[-1]), times)
        return np.maximum(levels - ZERO_CELSIUS, 0.0) if self.unit == "degC" else levels

    def actuator(self, name: str) -> Actuator:
        return Actuator(name, self.unit, high=HIGHEST_CELSIUS if self.unit == "degC" else HIGHEST_VOLTAGE)


def logged_heaters(sensors: Sequence[Transducer]) -> dict[str, LoggedHeater]:
    """By name: an actuator's own, or else numbered."""
    names: dict[Heater, str] = {}
    logged: dict[str, LoggedHeater] = {}
    for place, sensor in enumerate(sensors):
        if not (heating := sensor.heating) or heating.is_scanned:
            continue
        profiles = sum(not heater.actuator for heater in names)
        numbered = f"{PROFILE_CHANNEL} {profiles + 1}" if profiles else PROFILE_CHANNEL
        name = names.setdefault(heating.heater, heating.heater.actuator or numbered)
        unit = "V" if heating.unit == "V" else "degC"
        if logged.setdefault(name, LoggedHeater(place, unit)).unit != unit:
            raise InputError(f"{name!r} cannot set both volts and degC; give {sensor.name} another heater.actuator")
    return logged


class Scans:
    """At each time, the newest complete scan of one group of sensors.

    The noise belongs to the scan, so sampling faster than a sensor scans gains nothing.
    """

    def __init__(self, trace: HeatedTrace, times: np.ndarray) -> None:
        scans = trace.scans_at(times)
        wanted = np.arange(scans[0], scans[-1] + 1)
        self._responses = np.where(is_awake(trace.heater, wanted), trace.readings(wanted), np.nan)
        # A sampler counts from 0, and the scan before time 0 is read too.
        self._first, self._places = int(scans[0]) + 1, scans - scans[0]

    def read(self, sampler: Sampler, row: int, step: int) -> np.ndarray:
        """One step of one sensor; NaN after a scan that it slept through."""
        return sampler.of_responses(self._responses[row, step], self._first)[self._places]
