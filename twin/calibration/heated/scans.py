"""Sensors that a recording holds as a channel for each heater step, and which scan each sample is."""

import json
from typing import TYPE_CHECKING

import numpy as np

from enose.physics.errors import InputError
from enose.physics.heater import Heater
from enose.physics.spelling import option
from enose.recordings.dataset import HEATERS
from enose.recordings.steps import step_of
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr


def scanned_heaters(data: "xr.Dataset", rig: Rig) -> dict[str, Heater]:
    """By sensor. The dataset states them, or else `rig` does."""
    channels = data["channel"].values[data["role"].values == "sensor"].astype(str)
    names = dict.fromkeys(step.sensor for channel in channels if (step := step_of(channel)))
    if names and HEATERS in data:
        raise InputError("its files have different heater profiles or duty cycles; import each kind apart")
    known = {sensor.name: heating.heater for sensor in rig.sensors if (heating := sensor.heating)}
    known |= {name: Heater.parse(entry).named() for name, entry in json.loads(data.attrs.get(HEATERS, "{}")).items()}
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"nothing says how long the heater steps of {unknown[0]} last; "
            f"import the Bosch file again, or describe that sensor in {option('rig')}"
        )
    return {name: known[name] for name in names}


def on_recorded_heaters(rig: Rig, data: "xr.Dataset") -> Rig:
    """Its scanned sensors with the profiles and duty cycles that the recording states."""
    scanned = {sensor.name for sensor in rig.sensors if sensor.heating and sensor.heating.is_scanned}
    heaters = scanned_heaters(data, rig) if scanned else {}
    sensors = [s.with_heater(heaters[s.name]) if s.name in scanned & heaters.keys() else s for s in rig.sensors]
    return rig.replace(sensors=sensors)


def scan_numbers(heater: Heater, times: np.ndarray) -> np.ndarray:
    """For the times that have a reading, the scan that each shows. Scan 0 is the first after a sleep."""
    if not heater.sleeps:
        return np.floor((times - times[0]) / heater.scan_time + 1e-3).astype(int)
    wakes = np.flatnonzero(np.diff(times) > (heater.sleeps + 0.5) * heater.scan_time) + 1
    numbers: list[np.ndarray] = []
    for burst in np.split(times, wakes):
        places = np.minimum(np.floor((burst - burst[0]) / heater.scan_time + 0.25), heater.scans - 1)
        if not numbers and len(wakes):  # the run may begin in the middle of its first
            places += heater.scans - 1 - places[-1]
        cycle = np.ceil((burst[0] - times[0]) / heater.period - 0.5 / (heater.scans + heater.sleeps))
        numbers.append(cycle * (heater.scans + heater.sleeps) + places)
    return np.concatenate(numbers).astype(int)
