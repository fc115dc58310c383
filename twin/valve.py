"""The twin's valve. It may act late, and what it lets through may overshoot or run down."""

from typing import NamedTuple

import numpy as np

from enose.physics.delivery import Arrival
from enose.twin import arrays as a
from enose.twin.engine import Engine


class Supply(NamedTuple):
    """What stands behind the valve."""

    arrival: Arrival
    delays: np.ndarray
    """(gas): each feed follows the valve after its own."""
    fed: list[int]
    """The places of the sample's gases among them."""


class Valve:
    """The engine must have stopped at `now` before anything is changed."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.opening = 0.0
        self._last_move = -np.inf

    def move(self, opening: float, now: float, supply: Supply, is_new_sample: bool) -> None:
        """The delivery's shape starts again when the valve opens, and when a new sample finds it open."""
        opens = self.opening == 0 and opening > 0
        lateness = 0.0
        if opens:
            lateness = float(supply.arrival.onset)
        elif opening < self.opening:
            lateness = float(supply.arrival.closing)
        self._last_move = moves = max(now + lateness, self._last_move)
        arrivals = np.maximum(moves + supply.delays, now)  # an early valve can only shorten the delays
        events = [self._engine.pending_events(), a.events(a.GATE, arrivals, opening, np.arange(len(arrivals)))]
        if moves > now:
            events.append(a.events(a.VALVE, np.array([moves]), opening))
        else:
            self._engine.inputs["valve"] = opening
        if opens or (is_new_sample and opening > 0):
            events += self._start_shape(supply.arrival, arrivals[supply.fed or slice(None)].min(keepdims=True))
        self._engine.set_events(events)
        self.opening = opening

    def _start_shape(self, arrival: Arrival, time: np.ndarray) -> list[np.ndarray]:
        """The events that begin the overshoot and the run-down."""
        inputs = self._engine.inputs
        if not (arrival.overshoot or arrival.run_down or inputs["run_down"]):
            return []
        inputs["run_down"] = arrival.run_down
        inputs["burst_rate"], inputs["waning_rate"] = 1 / arrival.overshoot_time, 1 / arrival.run_down_time
        return [a.events(a.NEW_BURST, time, arrival.overshoot), a.events(a.NEW_WANING, time, arrival.run_down)]
