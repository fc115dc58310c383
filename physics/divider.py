"""The voltage divider that reads a resistive sensor."""

import numpy as np
from numpy.typing import ArrayLike


def sensor_resistance(fraction: ArrayLike, load: ArrayLike) -> np.ndarray:
    """R = load * (1 / fraction - 1) in the unit of `load`, with the sensor as the upper leg.

    `fraction` is V_load / V_supply. At or below 0 and above 1 no resistance gives the reading, and the result is NaN.
    """
    share = np.asarray(fraction, float)
    return np.asarray(load) * (1 / np.where((share > 0) & (share <= 1), share, np.nan) - 1)
