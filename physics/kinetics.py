"""How a sensor approaches its steady response."""

from enose.physics.vapour import Real


def relaxation_time(gap: float, rise: float, recovery: float) -> float:
    """The tau in dx/dt = gap / tau, where gap = steady - x: `rise` on the way up and `recovery` on the way down."""
    return rise if gap > 0 else recovery


def blend(fast: Real, slow: Real, slow_share: Real) -> Real:
    """The response of two pools that chase the same steady value: (1 - share) fast + share slow."""
    return fast + slow_share * (slow - fast)
