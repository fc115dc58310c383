"""A recording's sensor channels on the scale where they are fitted: ln G for a MOS, uptake in Hz for a crystal."""

import warnings
from dataclasses import dataclass

import numpy as np

from enose.physics.readout import sensor_over_load
from enose.physics.sensors import Mos, Qcm, mos_output
from enose.physics.units import conversion, is_convertible
from enose.twin.rig import Adc

POINTS = 200_000
"""About this many points are fitted, over all runs and channels."""
ASSUMED_LOAD = 1e4


@dataclass(frozen=True)
class Scale:
    """How one channel's numbers map to the fitted scale."""

    unit: str
    sign: float = 1.0
    """-1 where the numbers fall on exposure."""
    full_scale: float = 0.0
    """What a divider would read with its sensor shorted."""

    @property
    def is_crystal(self) -> bool:
        return bool(self.unit) and is_convertible(self.unit, "Hz")

    def fitted(self, values: np.ndarray, load: float = ASSUMED_LOAD) -> np.ndarray:
        """NaN where a value is impossible or clipped."""
        values = values.astype(float)
        if self.is_crystal:
            return self.sign * values * conversion(self.unit, "Hz")[0]
        values[~((values > 0) & (values < (self.full_scale * 0.9995 or np.inf)))] = np.nan
        if self.full_scale:
            return -np.log(load * sensor_over_load(values / self.full_scale) ** self.sign)
        return self.sign * np.log(values * conversion(self.unit, "S" if self.sign > 0 else "ohm")[0])


def scale_of(unit: str, rises: bool, adc: Adc) -> Scale | None:
    """None for a unit that neither kind of sensor reads in. A channel with no unit is known by its direction."""
    sign = 1.0 if rises else -1.0
    if unit and is_convertible(unit, "Hz"):
        return Scale(unit, sign)
    unit = unit or ("uS" if rises else "kohm")
    output = mos_output(unit)
    if output == "count":
        return Scale(unit, sign, full_scale=(2**adc.bits - 1) * adc.supply / adc.reference)
    if output == "V":
        return Scale(unit, sign, full_scale=adc.supply / conversion(unit, "V")[0])
    return Scale(unit, 1.0 if output == "S" else -1.0) if output else None


def guess_adc(signal: np.ndarray, units: list[str]) -> Adc:
    """Where no rig file describes the converter: the smallest usual one that holds the readings."""
    adc = Adc().replace(bits=24, noise=0.0)
    for unit in set(units) - {""}:
        top = np.fmax.reduce(signal[:, [name == unit for name in units]], axis=None)
        if unit == "count":
            adc = adc.replace(bits=next((bits for bits in (10, 12, 16) if top < 2**bits), 24))
        elif mos_output(unit) == "V" and (volts := top * conversion(unit, "V")[0]) > adc.supply:
            adc = adc.replace(supply=float(np.ceil(volts)), reference=float(np.ceil(volts)))
    return adc


@dataclass(frozen=True)
class Observations:
    sensors: list[Mos | Qcm]
    """What is known of each before the fit."""
    scales: list[Scale]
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
    def is_crystal(self) -> np.ndarray:
        return np.array([scale.is_crystal for scale in self.scales])

    def known(self, name: str, default: float) -> np.ndarray:
        """One parameter of each sensor that has it, as (1, channel)."""
        return np.array([[getattr(sensor, name, default) for sensor in self.sensors]])


def observe(sensors: list[Mos | Qcm], scales: list[Scale], signal: np.ndarray, rate: float) -> Observations:
    loads = [getattr(sensor, "load_resistor", None) or ASSUMED_LOAD for sensor in sensors]
    full = np.stack([scale.fitted(signal[:, i], loads[i]) for i, scale in enumerate(scales)], axis=1)
    runs, channels, count = full.shape
    # A long log gets up to four times the points, since steps over 1.5 s blur the fast kinetics.
    width = max(round(np.clip(1.5 * rate, full.size / POINTS / 4, full.size / POINTS)), round(rate / 5), 1)
    width = min(width, max(count // 60, 1)) // 2 * 2 + 1  # odd, so that a point lies on a sample
    groups = full[..., : count // width * width].reshape(runs, channels, -1, width)
    return Observations(sensors, scales, full, rate, width, quiet_median(groups, 3))


def quiet_median(values: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """Of the finite values, and NaN where there are none."""
    result = np.median(values, axis=axis)
    if np.isnan(result).any():
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            return np.nanmedian(values, axis=axis)
    return result
