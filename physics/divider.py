"""A divider's measured readings as resistances. The law itself is in `readout`, which the kernels compile."""

import numpy as np
from numpy.typing import ArrayLike

from enose.physics.readout import sensor_over_load


def sensor_resistance(fraction: ArrayLike, load: ArrayLike) -> np.ndarray:
    """R = load * (1 / fraction - 1) in the unit of `load`, with the sensor as the upper leg.

    `fraction` is V_load / V_supply. At or below 0 and above 1 no resistance gives the reading, and the result is NaN.
    """
    share = np.asarray(fraction, float)
    return np.asarray(load) * sensor_over_load(np.where((share > 0) & (share <= 1), share, np.nan))
