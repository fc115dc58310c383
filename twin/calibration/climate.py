"""The temperature and humidity that a recording logged."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from enose.controllers.sample import Climate
from enose.physics.catalog import load_catalog
from enose.physics.compounds import WATER
from enose.physics.constants import REFERENCE_HUMIDITY, REFERENCE_TEMPERATURE
from enose.physics.units import ZERO_CELSIUS, conversion
from enose.physics.vapour import molar_density, vapour_pressure
from enose.recordings.climate_names import (
    CLIMATE_UNITS,
    climate_quantity,
    climate_values,
    is_absolute_humidity,
    is_unit_in_doubt,
)
from enose.recordings.dataset import MONITOR_RATE
from enose.twin.rig import Conditions

if TYPE_CHECKING:
    import xarray as xr

_LEAST_CHANGE = {"temperature": 1.0, "humidity": 0.03}
"""The range, in K or as a share, below which a fit could not show an effect."""
_LAST_DIGIT = {"temperature": 1.0, "humidity": 0.01}
"""Of a cheap instrument."""
_SMOOTHING = 20.0
"""In seconds."""


@dataclass(frozen=True)
class LoggedClimate:
    """In K and as a share, each (run, second). What was not logged is the rig's, or else the reference value."""

    times: np.ndarray
    temperature: np.ndarray
    humidity: np.ndarray
    notes: list[str]
    """Which channels were used, and which were not believed."""
    logged: tuple[str, ...] = ()
    """Which of "temperature" and "humidity" were."""

    @property
    def is_logged(self) -> bool:
        return not (
            np.allclose(self.temperature, REFERENCE_TEMPERATURE) and np.allclose(self.humidity, REFERENCE_HUMIDITY)
        )

    def at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each as (run, 1, time), or (run, 1, 1) if it is steady."""
        temperature, humidity = (_resampled(values, self.times, times) for values in (self.temperature, self.humidity))
        return temperature[:, None], humidity[:, None]

    def varies(self, name: str) -> bool:
        low, high = np.quantile(getattr(self, name), [0.02, 0.98])
        return bool(high - low > _LEAST_CHANGE[name])

    def with_first_humidity(self) -> Self:
        """For samples that bring water of their own, which the twin adds."""
        return replace(self, humidity=self.humidity[:, :1])

    def mean(self) -> Conditions:
        return Conditions().replace(temperature=float(self.temperature.mean()), humidity=float(self.humidity.mean()))

    def ambient(self) -> Conditions | None:
        """The mean, for a rig file. None if it is about the reference climate, which is a scenario's default."""
        mean = self.mean()
        if abs(mean.temperature - REFERENCE_TEMPERATURE) < 2 and abs(mean.humidity - REFERENCE_HUMIDITY) < 0.05:
            return None
        celsius = round(mean.temperature - ZERO_CELSIUS, 1)
        return mean.replace(temperature=celsius + ZERO_CELSIUS, humidity=round(mean.humidity, 3))

    def at_start(self, run: int) -> Conditions:
        return Conditions().replace(temperature=float(self.temperature[run, 0]), humidity=float(self.humidity[run, 0]))

    def during(self, run: int, lead: float, is_a_row_early: bool = False) -> Climate | None:
        """For a twin whose run starts `lead` seconds after its sample is presented; None if it is steady."""
        temperature, humidity, _ = np.broadcast_arrays(self.temperature[run], self.humidity[run], self.times)
        if not (np.ptp(temperature) or np.ptp(humidity)):
            return None
        changes = self.times[:-1] + np.diff(self.times) * (0.001 if is_a_row_early else 0.5)
        return Climate(lead + np.append(0.0, changes), temperature, humidity)


def read_climate(data: "xr.Dataset", usual: Conditions) -> LoggedClimate:
    """From ambient channels, else from the slow record of a campaign, else from a value for each run, else `usual`."""
    time = data["time"].values - data["time"].values[0]
    times = time[:: max(round(1 / MONITOR_RATE / time[1]), 1)] if len(time) > 1 else time
    notes: list[str] = []
    series = {name: _logged(data, times, name, notes) for name in ("temperature", "humidity")}
    if not np.isfinite(series["humidity"]).any():
        series["humidity"] = _from_absolute_humidity(data, times, series["temperature"], notes)
    logged = tuple(name for name, values in series.items() if np.isfinite(values).any())
    temperature = _calmed(_filled(series["temperature"] + ZERO_CELSIUS, usual.temperature), times, "temperature")
    humidity = _calmed(_filled(series["humidity"] / 100, usual.humidity), times, "humidity")
    return LoggedClimate(times, temperature, humidity, notes, logged)


def _logged(data: "xr.Dataset", times: np.ndarray, quantity: str, notes: list[str]) -> np.ndarray:
    """The first series that could be the air's, in °C or %."""
    for name, unit, logged in _candidates(data, times, quantity):
        if is_unit_in_doubt(quantity, unit, logged):
            notes.append(f"{name} is not used: it has no unit, and does not look like {CLIMATE_UNITS[quantity]}.")
        elif np.isfinite(values := climate_values(quantity, unit, logged)).any():
            if name in data["channel"].values:
                notes.append(f"The air's {quantity} is taken from the channel {name}.")
            return values
    return np.full((data.sizes["run"], 1), np.nan)


def _from_absolute_humidity(data: "xr.Dataset", times: np.ndarray, celsius: np.ndarray, notes: list[str]) -> np.ndarray:
    """The relative humidity in %, if a channel has the water's mass in a volume."""
    rows, water = np.searchsorted(data["time"].values - data["time"].values[0], times), load_catalog().compound(WATER)
    kelvin = celsius + ZERO_CELSIUS
    saturated = 1e3 * water.molar_mass * molar_density(vapour_pressure(kelvin, *water.antoine_constants or ()), kelvin)
    for name, unit, role in zip(*(data[key].values.astype(str) for key in ("channel", "unit", "role")), strict=True):
        if role != "ambient" or not is_absolute_humidity(name, unit):
            continue
        grams = data["signal"].sel(channel=name).values[:, rows] * conversion(unit or "g/m^3", "g/m^3")[0]
        relative = np.where(grams >= 0, 100 * grams / saturated, np.nan)
        # With no unit it may be a pressure in kPa, which would seem seven times drier.
        if np.isfinite(relative).any() and (unit or 20 < np.nanpercentile(relative, 90) < 110):
            notes.append(f"The air's humidity is taken from the channel {name}, as {unit or 'g/m³'}.")
            return np.minimum(relative, 100.0)
    return np.full((data.sizes["run"], 1), np.nan)


def _candidates(data: "xr.Dataset", times: np.ndarray, quantity: str) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each series' name, unit and values, as (run, time) or (run, 1)."""
    time = data["time"].values - data["time"].values[0]
    for name, unit, role in zip(*(data[key].values.astype(str) for key in ("channel", "unit", "role")), strict=True):
        if role == "ambient" and climate_quantity(name, unit) == quantity:
            yield name, unit, data["signal"].sel(channel=name).values[:, np.searchsorted(time, times)]
    if "monitor" in data and "phase_start" in data:
        for name, unit in zip(*(data[key].values.astype(str) for key in ("quantity", "quantity_unit")), strict=True):
            if climate_quantity(name, unit) == quantity:
                cycles, starts = data["monitor"].sel(quantity=name).values, data["phase_start"].min("phase").values
                ticks = np.rint((data["time"].values[0] + times - starts[:, None]) * MONITOR_RATE).astype(int)
                yield name, unit, np.take_along_axis(cycles, ticks.clip(0, cycles.shape[1] - 1), axis=1)
    if (name := f"ambient_{quantity}") in data and data[name].dtype.kind in "iuf":
        yield name, CLIMATE_UNITS[quantity], data[name].values[:, None]


def _filled(values: np.ndarray, default: float) -> np.ndarray:
    """Gaps are bridged. A run with no value takes the others' median. Steady runs keep one column."""
    known, places = np.isfinite(values), np.arange(values.shape[1])
    usual = np.median(values[known]) if known.any() else default
    rows = [
        np.interp(places, places[has], row[has]) if has.any() else np.full(len(row), usual)
        for row, has in zip(values, known, strict=True)
    ]
    filled = np.array(rows)
    return filled if np.ptp(filled, axis=1).any() else filled[:, :1]


def _calmed(values: np.ndarray, times: np.ndarray, quantity: str) -> np.ndarray:
    """A flickering last digit would become noise in every sensor. A larger step stays sharp."""
    if values.shape[1] == 1:
        return values
    means = uniform_filter1d(values, 2 * int(_SMOOTHING / 2 / times[1]) + 1, mode="nearest")
    return np.clip(means, values - _LAST_DIGIT[quantity], values + _LAST_DIGIT[quantity]).round(9)


def _resampled(values: np.ndarray, times: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return values if values.shape[1] == 1 else np.array([np.interp(wanted, times, run) for run in values])
