"""Telling when the sensors have recovered."""

import numpy as np

from enose.controllers.device import Device
from enose.physics.errors import InputError
from enose.physics.units import Quantity, to_unit

WINDOW = 5.0
"""Seconds over which a level is a median, which ignores spikes."""


class Baseline:
    """The sensors' levels when it is made, and how far they have strayed since. Make it just before the exposure."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._sensors = [name for name, channel in device.channels.items() if channel.role == "sensor"]
        self._stride = max(int(device.rate / 10), 1)
        self._window = max(round(WINDOW * device.rate / self._stride), 5)
        self._seen = self._device.newest_sample()
        before = self._since(self._seen - 2 * self._window * self._stride)
        self._level = _median(before)
        self._noise = np.nan_to_num(np.sqrt(_median((before - self._level[:, None]) ** 2) / 0.455))
        self._peak = np.zeros(len(self._sensors))

    def remaining(self) -> dict[str, float]:
        """For each sensor, its distance from the baseline beyond the noise, as a share of its largest so far."""
        recent = self._since(self._seen - self._window * self._stride)
        self._seen = self._device.newest_sample()
        whole = recent.shape[1] // self._window * self._window or recent.shape[1]
        windows = recent[:, -whole:].reshape(len(recent), -1, min(self._window, whole))
        distances = np.abs(_median(windows) - self._level[:, None])
        self._peak = np.fmax(self._peak, np.fmax.reduce(distances, axis=1))
        # A sensor that never rose clear of its noise, such as a reference crystal, has nothing to recover from.
        responded = self._peak > np.maximum(12 * self._noise, 0.02 * self._peak_of_peers())
        shares = np.maximum(distances[:, -1] - 3 * self._noise, 0) / np.maximum(self._peak, 1e-300)
        return dict(zip(self._sensors, np.where(responded, shares, 0.0).tolist(), strict=True))

    def recovered(self, within: "Quantity" = "5 %") -> bool:
        share = to_unit(within, "%", "within") / 100
        return all(left <= share for left in self.remaining().values())

    def _peak_of_peers(self) -> np.ndarray:
        """The largest response among crystals, which share a scale. Other sensors stand alone."""
        is_crystal = np.array([self._device.channels[name].unit == "Hz" for name in self._sensors])
        return is_crystal * self._peak.max(where=is_crystal, initial=0.0)

    def _since(self, first: int) -> np.ndarray:
        oldest = self._device.first_sample(self._device.released)
        if not self._sensors:
            raise InputError("the device has no sensors whose baseline could recover")
        newest = self._device.newest_sample()
        return self._device.samples(self._sensors, range(min(max(first, oldest), newest), newest + 1, self._stride))


def _median(values: np.ndarray) -> np.ndarray:
    """Along the last axis; NaN only where every sample is lost."""
    ordered = np.sort(values.astype(float), axis=-1)
    middle = np.maximum(np.isfinite(ordered).sum(axis=-1, keepdims=True) - 1, 0) // 2
    return np.take_along_axis(ordered, middle, axis=-1)[..., 0]
