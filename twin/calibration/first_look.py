"""What plain regression shows of one channel, for a kind that must set up its readout before any fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from enose.twin.calibration.stimulus import Stimulus

MOST_POINTS = 20_000
BLOCKS = 120
"""Means of neighbouring rows, in which a sensor's lag and an analyser's noise hardly show."""
CLEAR_SHARE = 0.15
"""Of the channel's spread. A gas that explains less has no slope to speak of."""


@dataclass
class Regression:
    """`enose.physics.unknowns.FirstLook` at `readings` of (run, sample)."""

    readings: np.ndarray
    stimulus: Stimulus

    @property
    def temperature(self) -> float:
        return self.stimulus.climate.mean().temperature

    def slope(self, gas: str) -> float:
        return self._fit[0].get(gas, np.nan)

    def in_clean_air(self) -> float:
        return self._fit[1]

    @cached_property
    def _fit(self) -> tuple[dict[str, float], float]:
        kept = slice(None, None, 1 + self.readings.size // MOST_POINTS)
        times = np.arange(self.readings.shape[1])[kept] * self.stimulus.interval
        readings, gases = self.readings[:, kept], self.stimulus.gases
        climate = [np.broadcast_to(trace[:, 0], readings.shape) for trace in self.stimulus.climate.at(times)]
        table = np.dstack([self._fractions(times), *climate, readings]).reshape(readings.size, -1)
        table = table[np.isfinite(table).all(axis=1)]
        if len(table) < 2 * table.shape[1]:
            return {}, float(np.nanmedian(readings)) if np.isfinite(readings).any() else 0.0
        table[:, -1] = np.clip(table[:, -1], *np.quantile(table[:, -1], [0.002, 0.998]))
        table = np.array([block.mean(axis=0) for block in np.array_split(table, min(len(table), BLOCKS))])
        means, spreads = table.mean(axis=0), table.std(axis=0)
        spreads[spreads <= 1e-9 * np.abs(means)] = np.inf  # it is steady, but for rounding
        standard = (table - means) / spreads
        shares = np.linalg.lstsq(standard[:, :-1], standard[:, -1], rcond=1e-3)[0][: len(gases)]
        slopes = shares * table[:, -1].std() / spreads[: len(gases)]
        clear = {gas: float(x) for gas, x, share in zip(gases, slopes, shares, strict=True) if abs(share) > CLEAR_SHARE}
        return clear, float(means[-1] - slopes @ means[: len(gases)])

    def _fractions(self, times: np.ndarray) -> np.ndarray:
        """(run, time, gas). Of a dose, only the time before it and its last third count, as a sensor lags."""
        runs = []
        for sample, (opens, closes) in zip(self.stimulus.samples, self.stimulus.windows, strict=True):
            if sample.schedule:
                runs.append(self.stimulus.asked(sample.schedule, times))
                continue
            closes = min(closes, times[-1])
            is_settled = (times > (opens + 2 * closes) / 3) & (times <= closes)
            shape = np.select([times < opens, is_settled], [0.0, 1.0], np.nan)
            runs.append(np.outer(shape, [sample.gas.get(gas, 0.0) for gas in self.stimulus.gases]))
        return np.array(runs)
