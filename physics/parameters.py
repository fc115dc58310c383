"""The fields of several sensors as arrays, which is how a law reads them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

PER_GAS = "gases."


class Parameters:
    """Sensors of one kind, side by side: `p.rise` is (sensor, 1), and `p["gases.knee"]` is (sensor, gas).

    `trial` values take the place of the sensors' own, and may have an axis of runs in front.
    """

    def __init__(self, sensors: Sequence[Any], gases: Sequence[str], **trial: np.ndarray) -> None:
        self._sensors = sensors
        self._gases = gases
        self._trial = trial
        self._written: dict[str, np.ndarray] = {}

    def __getattr__(self, name: str) -> np.ndarray:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, name: str) -> np.ndarray:
        if name in self._trial:
            return self._trial[name]
        if name not in self._written:
            self._written[name] = np.array([self._row(sensor, name) for sensor in self._sensors], float)
        return self._written[name]

    def of_gas(self, name: str, gas: int) -> np.ndarray:
        """One gas's column of a name like "gases.knee", as (sensor, 1)."""
        return self[name][..., gas : gas + 1]

    def trying(self, trial: Mapping[str, np.ndarray]) -> "Parameters":
        tried = Parameters(self._sensors, self._gases, **{**self._trial, **trial})
        tried._written = self._written  # read from the sensors once for all trials
        return tried

    def _row(self, sensor: Any, name: str) -> list[float]:
        if not name.startswith(PER_GAS):
            return [float(getattr(sensor, name))]
        entries = (sensor.gases.get(gas, sensor.inert) for gas in self._gases)
        return [float(getattr(entry, name.removeprefix(PER_GAS))) for entry in entries]
