"""The twin's sensor laws over whole curves at once, for many trial values. A test holds this to the twin itself."""

from collections.abc import Mapping

import numpy as np

from enose.physics import mos, qcm
from enose.physics.kinetics import blend, relaxation_time
from enose.twin.compiled import inner, kernel

Parameters = Mapping[str, np.ndarray]
"""Named as in a rig file; each (run, channel, 1), or broadcasting to that. Curves are `knee 0`, `exponent 0`, ..."""


def mos_curves(p: Parameters, fractions: np.ndarray, shift: np.ndarray, times: np.ndarray) -> np.ndarray:
    """ln(G / G0) for `fractions` of (run, gas, time). `shift` is the ambient part."""
    drive = 0.0
    for gas in range(fractions.shape[1]):
        ratio = np.maximum(fractions[:, gas, None], 0) / p[f"knee {gas}"]
        drive = drive + mos.gas_drive(ratio, p[f"exponent {gas}"] / p["mixing"])
    response = _pools(p, mos.steady_response(drive, p["mixing"]), 1.0, times)
    shift = shift + mos.warm_up_shift(times, p["warm_up"], p["warm_up_time"])
    if p["memory"].any():
        shift = shift + p["memory"] * _relaxed(mos.memory_target(response), p["memory_time"], p["memory_time"], times)
    return np.log(mos.relative_conductance(np.maximum(response, -0.99), shift))


def qcm_curves(p: Parameters, densities: np.ndarray, masses: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Uptake in Hz since rest, for gas `densities` of (run, gas, time) whose first point is the clean air's."""
    unhindered = [p[f"partition {gas}"] * np.maximum(densities[:, gas, None], 0) for gas in range(densities.shape[1])]
    total, held = sum(unhindered), 0.0
    for gas, amount in enumerate(unhindered):
        steady = qcm.sorbed_density(amount, total, p["capacity"])
        held = held + masses[:, gas, None, None] * _pools(
            p, steady[..., 1:] - steady[..., :1], p[f"slowing {gas}"], times
        )
    return -qcm.sauerbrey_shift(held * p["thickness"], p["frequency"])


def _pools(p: Parameters, steady: np.ndarray, slowing: np.ndarray | float, times: np.ndarray) -> np.ndarray:
    fast = _relaxed(steady, p["rise"] * slowing, p["recovery"] * slowing, times)
    return blend(fast, _relaxed(steady, p["slow_rise"] * slowing, p["slow_recovery"] * slowing, times), p["slow_share"])


def _relaxed(steady: np.ndarray, rise: np.ndarray, recovery: np.ndarray, times: np.ndarray) -> np.ndarray:
    steady = np.ascontiguousarray(steady)
    result, step = np.empty_like(steady), times[1] - times[0]
    ups, downs = (np.broadcast_to(tau / step, (*steady.shape[:2], 1)).flatten() for tau in (rise, recovery))
    _relax(steady.reshape(len(ups), -1), ups, downs, result.reshape(len(ups), -1))
    return result


@kernel
def _relax(steady: np.ndarray, rises: np.ndarray, recoveries: np.ndarray, result: np.ndarray) -> None:
    """Exact for a steady value that is linear between points. Time constants are in points."""
    for row in range(len(steady)):
        (keep_up, lag_up), (keep_down, lag_down) = _decay(rises[row]), _decay(recoveries[row])
        pool = before = 0.0
        for point in range(steady.shape[1]):
            target = steady[row, point]
            gap = (before + target) / 2 - pool
            keep, lag = relaxation_time(gap, keep_up, keep_down), relaxation_time(gap, lag_up, lag_down)
            pool = result[row, point] = target + keep * (pool - before) - lag * (target - before)
            before = target


@inner
def _decay(time_constant: float) -> tuple[float, float]:
    return np.exp(-1 / time_constant), -time_constant * np.expm1(-1 / time_constant)
