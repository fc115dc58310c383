"""A SimPy environment that waits for a rig's clock."""

import math
from collections.abc import Callable

import simpy
from simpy.core import StopSimulation

MAX_LAG = 0.25


class PacedEnvironment(simpy.Environment):
    """`pace(time)` waits until the rig reaches that time and returns the rig's time. `abort` makes the rig safe."""

    def __init__(self, pace: Callable[[float], float], abort: Callable[[], None]) -> None:
        super().__init__()
        self._pace, self._abort = pace, abort

    def step(self) -> None:
        if self.peek() == math.inf:
            return super().step()
        try:
            due = max(self.peek(), self._now)
            reached = self._pace(due)
            self._now = due
            self.catch_up(reached)
            self._queue[0] = (self._now, *self._queue[0][1:])
            super().step()
        except StopSimulation:
            raise
        except BaseException:
            self._abort()
            raise

    def catch_up(self, rig_time: float) -> None:
        """After the host was held up, overdue events happen at the time they really do, not in a rushed replay."""
        if rig_time > self._now + MAX_LAG:
            self._now = rig_time
