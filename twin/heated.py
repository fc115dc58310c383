"""Sensors whose heater changes. They follow the gas path on steps of their own, and never ahead of the clock."""

import math
from collections.abc import Sequence

import numpy as np

from enose.physics.transducer import Heating
from enose.twin import arrays as a
from enose.twin.groups import NODE_SHARES, VALUES_AT_ONCE, Chamber, Group
from enose.twin.heating import Pace, Timeline, heater_steps, reading_times
from enose.twin.pools import Grid, between_nodes

SETTLED_AFTER = 3600.0
"""Seconds. A sensor that has been on for longer starts in the cycle that it would settle to."""
_EARLY = 1e-4
"""Seconds. A scan that ends this soon counts as done, since a rate is written with few digits."""
_ONE_RUN = np.zeros(1)


class HeatedTrace:
    """One group's responses: as a curve, or for a scanned sensor as its readings."""

    def __init__(self, group: Group, heatings: Sequence[Heating], timeline: Timeline) -> None:
        self.timeline, self.heater, self.is_scanned = timeline, heatings[0].heater, heatings[0].is_scanned
        self.adopt(group, heatings)
        self.time = 0.0
        self.clock = np.zeros(1, a.CLOCK)
        self.spans = np.empty((0, 2))
        self.nodes = np.empty((len(group.places), 0, a.NODES))
        """(sensor, step, node). A scanned sensor has a flat step for each reading."""
        self._first_reading = 0

    @property
    def rows(self) -> int:
        return int(self.clock[0]["rows"])

    def adopt(self, group: Group, heatings: Sequence[Heating]) -> None:
        self.group, self._pace = group, min(map(Pace.of, heatings))
        self._nominal = np.array([[heating.nominal] for heating in heatings])

    def start(self, chamber: Chamber, clean: np.ndarray) -> None:
        """Bring the sensors to time 0 in `clean` air, which is one step of the gas path's outputs."""
        period, powered = self.heater.period, chamber.powered_at_start
        is_settled = bool(period) and powered > SETTLED_AFTER
        self.time = -period if is_settled else -max(powered if period else 0.0, 1e-6)
        spans = np.array([[self.time, -self.time]])
        if self.is_scanned:
            self._first_reading = self._readings_by(self.time)
        if not is_settled:  # they start cold
            air = chamber.air(clean, spans[:, 0], np.full(1, 1e-9), np.zeros((1, 1)))
            self.group.respond(Grid(np.full(1, 1e-9), np.ones(1), a.NODES, _ONE_RUN), air, spans[:, 0])
        self._solve(chamber, spans, clean, 0.0, is_periodic=is_settled)

    def advance(self, chamber: Chamber, spans: np.ndarray, nodes: np.ndarray, until: float) -> None:
        """`spans` and `nodes` are the gas path's trace, which must reach `until`."""
        steps_a_second = 8 * len(self.heater.cycle) / self.heater.scan_time if self.heater.cycle else 1.0
        at_once = max(VALUES_AT_ONCE / (a.NODES * len(self.nodes)), 256) / steps_a_second
        while self.time < until:
            self._solve(chamber, spans, nodes, min(self.time + at_once, until))

    def scans_at(self, times: np.ndarray) -> np.ndarray:
        """The newest scan that is complete at each time."""
        return np.floor((times + _EARLY / 2) / self.heater.scan_time).astype(int) - 1

    def readings(self, scans: np.ndarray) -> np.ndarray:
        """(sensor, step, scan): the responses in these scans; NaN before the sensors were switched on."""
        steps = len(self.heater.cycle)
        places = scans * steps + np.arange(steps)[:, None] - self._first_reading
        known = np.column_stack([self.nodes[:, : self.rows, 0], np.full(len(self.nodes), np.nan)])
        return known[:, np.where(places >= 0, places, -1)]

    def release(self, before: float) -> None:
        if self.is_scanned:
            first = int(self.scans_at(np.array(min(before, self.time)))) * len(self.heater.cycle)
            count = max(first - self._first_reading, 0)
            self._first_reading += count
        else:
            count = max(int(np.searchsorted(self.spans[: self.rows, 0], before, "right")) - 1, 0)
        kept = self.rows - count
        self.spans[:kept], self.nodes[:, :kept] = self.spans[count : self.rows], self.nodes[:, count : self.rows]
        self.clock["rows"] = kept

    def _readings_by(self, time: float) -> int:
        """The number of the first reading that is not yet done."""
        steps = len(self.heater.cycle)
        first = math.floor(time / self.heater.scan_time) * steps
        return first + int(np.sum(reading_times(self.heater, first + np.arange(2 * steps)) <= time + _EARLY))

    def _solve(
        self, chamber: Chamber, spans: np.ndarray, nodes: np.ndarray, end: float, is_periodic: bool = False
    ) -> None:
        read_at = np.empty(0)
        if self.is_scanned:
            read_at = reading_times(self.heater, np.arange(self._first_reading + self.rows, self._readings_by(end)))
        first, last = np.searchsorted(spans[:, 0], [self.time, end], "right")
        cuts = np.concatenate([spans[first:last, 0], read_at])
        starts, lengths, levels = heater_steps(self.timeline, self._pace, self.time, end, cuts)
        within = np.searchsorted(spans[:, 0], starts + lengths / 2, "right") - 1
        shares = ((starts - spans[within, 0])[:, None] + lengths[:, None] * NODE_SHARES) / spans[within, 1:]
        traces = between_nodes(*np.moveaxis(nodes[:, within, :, None], 2, 0), shares)  # type: ignore[call-arg]
        air = chamber.air(np.asarray(traces), starts, lengths, np.repeat(levels, a.NODES) / self._nominal)
        grid = Grid(lengths, np.ones(len(lengths)), a.NODES, _ONE_RUN, len(lengths) * is_periodic)
        response = self.group.respond(grid, air, starts)
        self.time, self.newest = end, response[:, -1, -1]
        if self.is_scanned:
            ending = np.minimum(np.searchsorted(starts + lengths, read_at - 1e-6), len(starts) - 1)
            starts, lengths, response = read_at, np.ones(len(read_at)), response[:, ending, -1:]
        self._keep(np.column_stack([starts, lengths]), response)

    def _keep(self, spans: np.ndarray, response: np.ndarray) -> None:
        added = slice(self.rows, self.rows + len(spans))
        if added.stop > len(self.spans):
            self.spans = np.pad(self.spans, ((0, added.stop), (0, 0)))
            self.nodes = np.pad(self.nodes, ((0, 0), (0, added.stop), (0, 0)))
        self.spans[added], self.nodes[:, added] = spans, response
        self.clock["rows"] = added.stop
