"""The gas in the chamber when each run has a delivery of its own."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.signal import fftconvolve

from enose.physics.delivery import Arrival
from enose.twin.calibration.least_squares import Values


class Arrivals(NamedTuple):
    names: list[str]
    """Of the changes to the delivery that the runs could show."""
    fractions: Callable[[Values, np.ndarray], np.ndarray]
    """(run, slot, time), from the changes and the room's temperature, each as (run). A change that is left out is 0."""


def through_path(steps: np.ndarray, spacing: float, arrival: Arrival, windows: np.ndarray) -> np.ndarray:
    """(run, slot, point): the chamber's answer to each run's supply, by superposition of the path's answer to a step.

    `steps` is (slot, point). The gas flows within `windows`, and `arrival` holds numbers or arrays of (run, 1).
    """
    edges = np.arange(steps.shape[1] + 1) * spacing
    flowing = np.clip(edges, windows[:, :1], np.maximum(windows[:, 1:], windows[:, :1]))
    middles = (flowing[:, 1:] + flowing[:, :-1]) / 2
    supply = np.diff(flowing) / spacing * arrival.supply(middles - windows[:, :1])
    return fftconvolve(supply[:, None], np.diff(steps, prepend=0.0)[None], axes=2)[..., : steps.shape[1]]
