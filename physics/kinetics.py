"""How a sensor approaches its steady response: in a fast and a slow pool that chase the same value."""

from collections.abc import Mapping

import numpy as np

from enose.physics.scatter import Changes, changed_odds
from enose.physics.transducer import Parameters, Pools
from enose.physics.unknowns import Unknown
from enose.physics.vapour import Real

TWO_POOL_TIMES = ("rise", "recovery", "slow_rise", "slow_recovery")


def two_pools(pools: Pools, name: str, steady: np.ndarray, p: Parameters, slowing: Real = 1.0) -> np.ndarray:
    """(1 - slow_share) fast + slow_share slow. `slowing` multiplies all four time constants."""
    fast = pools.relax(f"fast {name}", steady, p.rise * slowing, p.recovery * slowing)
    slow = pools.relax(f"slow {name}", steady, p.slow_rise * slowing, p.slow_recovery * slowing)
    slow -= fast
    slow *= p.slow_share
    slow += fast
    return slow


def changed_share(p: Parameters, changes: Changes) -> dict[str, np.ndarray]:
    """A change of `slow_share` is one of its odds."""
    if "slow_share" not in changes:
        return {}
    return {"slow_share": np.asarray(changed_odds(p.slow_share, changes["slow_share"]))}


def two_pool_unknowns(typical_rise: float, is_free: bool) -> dict[str, Unknown]:
    """Logarithms of ratios, which the data pin down more independently than the times themselves."""
    return {
        "rise": Unknown(np.log(typical_rise), 1.2, is_free),
        "recovery": Unknown(0.6, 0.4, is_free),
        "slow_rise": Unknown(1.8, 0.6, is_free),
        "slow_recovery": Unknown(0.6, 0.4, is_free),
        "slow_share": Unknown(-0.8, 1.2, is_free),
    }


def two_pool_parameters(values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    rise = np.exp(values["rise"])
    slow_rise = rise * (1 + np.exp(values["slow_rise"]))
    return {
        "rise": rise,
        "recovery": rise * np.exp(values["recovery"]),
        "slow_rise": slow_rise,
        "slow_recovery": slow_rise * np.exp(values["slow_recovery"]),
        "slow_share": 1 / (1 + np.exp(-values["slow_share"])),
    }
