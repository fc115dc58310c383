"""The twin's valve. It may act late, and what it lets through may overshoot or run down."""

import numpy as np

from enose.physics.delivery import Arrival
from enose.twin import arrays as a
from enose.twin.engine import Engine


class Valve:
    """The engine must have stopped at `now` before anything is changed."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.opening = 0.0
        self._last_move = -np.inf

    def move(self, opening: float, now: float, delays: np.ndarray, arrival: Arrival, fed: list[int]) -> None:
        """Each gas's feed follows after its own delay. `fed` holds the places of the sample's gases among them."""
        opens, inputs = opening > self.opening == 0, self._engine.inputs
        lateness = arrival.onset if opens else arrival.closing if opening < self.opening else 0.0
        # It cannot act before it is told to, nor before its last move.
        self._last_move = moves = max(now + float(lateness), self._last_move)
        arrivals = np.maximum(moves + delays, now)
        events = [self._engine.pending_events(), a.events(a.GATE, arrivals, opening, np.arange(len(arrivals)))]
        if moves > now:
            events.append(a.events(a.VALVE, np.array([moves]), opening))
        else:
            inputs["valve"] = opening
        if opens and (arrival.overshoot or arrival.run_down or inputs["run_down"]):
            inputs["run_down"] = arrival.run_down
            inputs["burst_rate"], inputs["waning_rate"] = 1 / arrival.overshoot_time, 1 / arrival.run_down_time
            first = arrivals[fed or slice(None)].min(keepdims=True)
            events.append(a.events(a.NEW_BURST, first, arrival.overshoot))
            events.append(a.events(a.NEW_WANING, first, arrival.run_down))
        self._engine.set_events(events)
        self.opening = opening
