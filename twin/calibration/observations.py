"""A recording's sensor channels as levels: the scale on which each kind of sensor is fitted and scored."""

import warnings
from dataclasses import dataclass

import numpy as np

from enose.physics.readouts import Adc, Readout, divider_output
from enose.physics.transducer import Transducer
from enose.physics.units import conversion
from enose.twin.arrays import NODES

POINTS = 200_000
"""About this many points are fitted, over all runs and channels."""


def levels(sensor: Transducer, readout: Readout, readings: np.ndarray, unit: str) -> np.ndarray:
    """Of `readings` in `unit`; NaN where one is impossible or clipped."""
    scale, offset = conversion(unit or readout.unit, readout.unit)
    with np.errstate(all="ignore"):
        values = sensor.level(readout.inverse(readings.astype(float) * scale + offset))
    return np.where(np.isfinite(values), values, np.nan)


def guess_adc(signal: np.ndarray, units: list[str]) -> Adc:
    """Where no rig file describes the converter: the smallest usual one that holds the readings."""
    adc = Adc().replace(bits=24, noise=0.0)
    for unit in set(units) - {""}:
        top = np.fmax.reduce(signal[:, [name == unit for name in units]], axis=None)
        if unit == "count":
            adc = adc.replace(bits=next((bits for bits in (10, 12, 16) if top < 2**bits), 24))
        elif divider_output(unit) == "V" and (volts := top * conversion(unit, "V")[0]) > adc.supply:
            adc = adc.replace(supply=float(np.ceil(volts)), reference=float(np.ceil(volts)))
    return adc


@dataclass(frozen=True)
class Observations:
    sensors: list[Transducer]
    """What is known of each before the fit."""
    full: np.ndarray
    """(run, channel, sample)."""
    rate: float
    width: int
    """Samples to a fitted point."""
    values: np.ndarray
    """(run, channel, point)."""

    @property
    def times(self) -> np.ndarray:
        return (np.arange(self.values.shape[2]) * self.width + self.width // 2) / self.rate

    @property
    def spreads(self) -> np.ndarray:
        """Each channel's standard deviation."""
        return np.nanstd(self.values, axis=(0, 2))


def observe(sensors: list[Transducer], full: np.ndarray, rate: float) -> Observations:
    runs, channels, count = full.shape
    # A long log gets up to four times the points, since steps over 1.5 s blur the fast kinetics.
    width = max(round(np.clip(1.5 * rate, full.size / POINTS / 4, full.size / POINTS)), round(rate / 5), 1)
    width = min(width, max(count // 60, 1)) // 2 * 2 + 1  # odd, so that a point lies on a sample
    steps = (count // width - 1) // (NODES - 1)  # the points are the nodes of the sensors' steps
    groups = full[..., : (steps * (NODES - 1) + 1) * width].reshape(runs, channels, -1, width)
    return Observations(sensors, full, rate, width, _points(groups))


def _points(groups: np.ndarray) -> np.ndarray:
    """Each group's median. Where most of it is one reading, flips of the last digit tell more, and so the mean."""
    medians = quiet_median(groups, 3)
    for channel in range(groups.shape[1]) if groups.shape[3] > 1 else ():
        departures = groups[:, channel] - medians[:, channel, :, None]
        if np.mean(departures == 0) > 0.5 and (sizes := np.abs(departures[np.abs(departures) > 0])).size:
            limit = 1.5 * np.median(sizes)
            medians[:, channel] += np.nan_to_num(np.clip(departures, -limit, limit)).mean(axis=2)
    return medians


def quiet_median(values: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """Of the finite values, and NaN where there are none."""
    result = np.median(values, axis=axis)
    if np.isnan(result).any():
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            return np.nanmedian(values, axis=axis)
    return result
