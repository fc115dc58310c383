"""What calibration fits of a metal-oxide layer, and what it believes of each value beforehand."""

from collections.abc import Mapping

import numpy as np

from enose.physics.kinetics import two_pool_unknowns
from enose.physics.unknowns import Clues, Unknown

LONG_RUN = 1500.0
"""Seconds of one continuous recording that can show a slow drift beside the warm-up."""
WHOLE_DRIFT = 1e4
"""Seconds. A shorter recording sees only the start of a memory or a drift, and would take any misfit for more."""
WEEK = 7 * 86400.0
_SURFACE_WIDTHS = {"recovery": 1.2, "slow_recovery": 1.2, "lasting_recovery": 1.2, "barrier": 0.5, "cold_depth": 0.6}
_SURFACE_WIDTHS |= {"conduction_energy": 0.3, "adsorption_energy": 0.5, "removal_energy": 0.8}
"""Of the logarithms of a cycled sensor's values."""
_SHARE_WIDTHS = {"vacancy": 1.5, "slow_vacancy": 1.5, "lasting_vacancy": 1.5, "slow_share": 1.0, "lasting_share": 1.0}
"""Of the logarithms of their odds."""
_RANGES = {
    "barrier": (0.1, 10),
    "cold_depth": (0, 20),
    "percolation": (-3, 3),
    "plate_time": (1e-3, 300),
    "leak": (0, 1),
}
USUAL_LEAK = 3e-4


def oxide_unknowns(clues: Clues) -> dict[str, Unknown]:
    known, shows_start = clues.known, clues.is_one_run and clues.shows_kinetics
    is_long = clues.is_one_run and clues.duration > LONG_RUN
    is_one_pulse = shows_start and not clues.amounts_vary
    shows_memory = is_one_pulse or (shows_start and is_long)
    share_seen = min(clues.duration / WHOLE_DRIFT, 1.0)
    unknowns = two_pool_unknowns(3.0, clues.shows_kinetics) | {
        "gases.strength": Unknown(np.log(clues.strengths), 1.2, clues.is_supplied),
        "gases.exponent": Unknown(np.log(0.5), 0.45 if clues.amounts_vary else 0.3, clues.is_supplied),
        "mixing": Unknown(np.log(0.45), 0.6, clues.is_supplied.sum() > 1),
        "pooled_power": Unknown(-1.0 if is_one_pulse else 0.0, 1.0, is_one_pulse),
        "memory": Unknown(0.0, 0.16 if is_one_pulse else 0.16 * share_seen, shows_memory),
        "memory_time": Unknown(np.log(min(1000.0, clues.duration / 4)), 0.4, shows_memory),
        "memory_persistence": Unknown(0.6 * shows_memory, 1.0, shows_memory),
        "warm_up": Unknown(0.0, 0.5, clues.is_one_run),
        "warm_up_time": Unknown(np.log(min(400.0, clues.duration / 4)), 0.5, clues.is_one_run),
        "settling": Unknown(0.0, 0.1 * share_seen if clues.duration < WEEK else 0.3, is_long),
        "settling_time": Unknown(np.log(clues.duration), 0.5, is_long),
        "humidity_coefficient": Unknown(known.humidity_coefficient, 0.6, clues.humidity_varies),
        "temperature_coefficient": Unknown(known.temperature_coefficient, 0.015, clues.temperature_varies),
    }
    if not clues.is_one_run:
        unknowns["memory"] = Unknown(-0.1, 0.4) if clues.overshoots else Unknown(0.0, 0.1, not clues.amounts_vary)
        # Also with no memory of its own, since single runs may show one, and only on this scale.
        unknowns["memory_time"] = Unknown(np.log(clues.duration / 4), 0.8)
    return unknowns


def cycled_unknowns(clues: Clues) -> dict[str, Unknown]:
    """About the values that the sensors have. Only a whole curve shows the plate's lag and a leak."""
    known, steady = clues.known, oxide_unknowns(clues)
    shares = {name: np.clip(known[name], 0.1, 0.9) for name in _SHARE_WIDTHS}
    leak = np.where(known.leak, known.leak, USUAL_LEAK if clues.shows_kinetics else 1e-30)
    kept = ("gases.strength", "gases.exponent", "humidity_coefficient", "temperature_coefficient")
    return {
        **{name: steady[name] for name in kept},
        **{name: Unknown(np.log(np.maximum(known[name], 0.01)), width) for name, width in _SURFACE_WIDTHS.items()},
        **{name: Unknown(np.log(share / (1 - share)), _SHARE_WIDTHS[name]) for name, share in shares.items()},
        "gases.peak_shift": Unknown(0.0, 80.0, clues.is_supplied),
        "mixing": Unknown(np.log(known.mixing), 0.6, clues.is_supplied.sum() > 1),
        "percolation": Unknown(known.percolation, 0.8),
        "plate_time": Unknown(np.log(known.plate_time), 0.8, clues.shows_kinetics),
        "leak": Unknown(np.log(leak), 2.0, clues.shows_kinetics),
    }


def cycled_parameters(values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """All but the gases' curves, within the ranges of their fields."""
    positive = {name: np.exp(values[name]) for name in (*_SURFACE_WIDTHS, "mixing", "plate_time", "leak")}
    signed = ("gases.peak_shift", "humidity_coefficient", "temperature_coefficient", "percolation")
    trial = positive | {name: values[name] for name in signed}
    trial |= {name: 1 / (1 + np.exp(-values[name])) for name in _SHARE_WIDTHS}
    return trial | {name: np.clip(trial[name], *limits) for name, limits in _RANGES.items()}
