"""The sensors of a running twin. They follow the gas path's trace, and only when someone wants their readings."""

from collections.abc import Mapping, Sequence

import numpy as np

from enose.physics.air import Vapours
from enose.physics.scatter import Changes
from enose.physics.transducer import Heating, Parameters
from enose.physics.units import ZERO_CELSIUS
from enose.twin import arrays as a
from enose.twin.engine import Engine
from enose.twin.groups import VALUES_AT_ONCE, Chamber, Group
from enose.twin.heated import HeatedTrace
from enose.twin.heating import Cycling, Switched
from enose.twin.pools import Grid, between_nodes
from enose.twin.rig import Conditions, Rig

_ONE_RUN = np.zeros(1)


class Sensing:
    """Call `catch_up` before any other method, so that it acts at the engine's time."""

    def __init__(self, rig: Rig, gases: Sequence[str], conditions: Conditions) -> None:
        """The sensors have stood in clean air under `conditions`. `rig` must be resolved for `gases`."""
        self._groups: dict[object, Group] = {}
        self._heated: dict[object, HeatedTrace] = {}
        self.switched: dict[str, Switched] = {}
        """The heaters that actuators drive, by name."""
        self._solved = 0
        self._last_step = (-1.0, 1.0)
        self.chamber = Chamber((), Vapours.of([rig.compound(gases[0])]), rig.powered_for)
        self.nodes = np.ones((len(rig.sensors), 0, a.NODES))
        """(sensor, step, node): the responses, in step with the engine's trace. Heated sensors have their own."""
        self.retune(rig, gases)
        clean = np.zeros((a.FIRST_GAS_OUT + len(gases), 1, a.NODES))
        clean[a.TEMPERATURE_OUT] = conditions.temperature - ZERO_CELSIUS
        clean[a.SATURATION_OUT] = conditions.humidity
        at_rest = np.empty((len(rig.sensors), 1, a.NODES))
        self._solve(np.array([[0.0, 1e-9]]), clean, at_rest)
        self.at_rest = at_rest[:, 0, 0]
        """Each sensor's response at the start."""
        for trace in self._heated.values():
            trace.start(self.chamber, clean)
            self.at_rest[trace.group.places] = trace.newest

    def retune(self, rig: Rig, gases: Sequence[str]) -> None:
        """The states carry over."""
        self.chamber.gases = tuple(gases)  # the twin's list grows before the old steps are solved
        self.chamber.vapours = Vapours.of([rig.compound(name) for name in gases])
        self._names = [sensor.name for sensor in rig.sensors]
        heatings = [sensor.heating for sensor in rig.sensors]
        alike: dict[object, list[int]] = {}
        for place, (sensor, heating) in enumerate(zip(rig.sensors, heatings, strict=True)):
            alike.setdefault((type(sensor), heating and (heating.heater, heating.is_scanned)), []).append(place)
        for key, places in alike.items():
            sensors = [rig.sensors[place] for place in places]
            written = Parameters(sensors, self.chamber.gases)
            states = self._groups[key].states if key in self._groups else {}
            names = [sensor.name for sensor in sensors]
            self._groups[key] = Group(type(sensors[0]), places, names, written, written, states)
            if own := [heating for place in places if (heating := heatings[place])]:
                self._heat(key, own)

    def heated(self, place: int) -> tuple[HeatedTrace, int]:
        """The trace of a sensor whose heater changes, and its row in that."""
        trace = next(trace for trace in self._heated.values() if place in trace.group.places)
        return trace, trace.group.places.index(place)

    def vary(self, changes: Changes, since: float) -> None:
        """Go on with these changes, each as (sensor), to the values as they are written. The run began at `since`."""
        self.chamber.run_began = since
        for group in self._groups.values():
            known = group.kind.changeable()
            own = {name: change[group.places, None] for name, change in changes.items() if name in known}
            group.parameters = group.written.trying(group.kind.changed(group.written, own))

    def vary_smoothly(self, changes: Changes, since: float) -> None:
        """The same, with the kept responses moved to the new baseline.

        A real baseline wanders between runs, so a controller that looks back must not find a step there.
        """
        before = {key: group.kind.resting_level(group.parameters) for key, group in self._groups.items()}
        self.vary(changes, since)
        for key, group in self._groups.items():
            step = np.asarray(group.kind.resting_level(group.parameters) - before[key])[..., None]
            nodes, kept = self.nodes, np.s_[group.places, : self._solved]
            if trace := self._heated.get(key):
                nodes, kept = trace.nodes, np.s_[list(range(len(group.places))), : trace.rows]
            if group.kind.is_logarithmic:
                nodes[kept] *= np.exp(step)
            else:
                nodes[kept] += step

    def catch_up(self, engine: Engine, until: float = 0.0) -> None:
        """Heated sensors go no further than the engine has settled, or than `until`, which it must cover."""
        rows, trace = engine.rows, engine.progress
        if rows > self.nodes.shape[1]:
            self.nodes = np.pad(self.nodes, ((0, 0), (0, len(trace.spans) - self.nodes.shape[1]), (0, 0)))
        while self._solved < rows:
            at_once = max(VALUES_AT_ONCE // (a.NODES * len(self.nodes) or 1), 64)
            steps = slice(self._solved, min(self._solved + at_once, rows))
            self._solve(trace.spans[steps], trace.nodes[:, steps], self.nodes[:, steps])
            self._solved = steps.stop
        for heated in self._heated.values():
            heated.advance(self.chamber, trace.spans[:rows], trace.nodes, max(until, float(engine.clock["start"])))

    def drop(self, count: int) -> None:
        """Forget the oldest steps, as the engine is about to."""
        self.nodes[:, : self._solved - count] = self.nodes[:, count : self._solved]
        self._solved -= count

    def release(self, before: float) -> None:
        """Forget what the heated sensors did before this time."""
        for trace in self._heated.values():
            trace.release(before)
        for heater in self.switched.values():
            heater.release(min(before, *(trace.time for trace in self._heated.values())))

    def states_at(self, time: float) -> dict[str, dict[str, float]]:
        """Each sensor's states by name, at the time where the engine has stopped."""
        states: dict[str, dict[str, float]] = {name: {} for name in self._names}
        for key, group in self._groups.items():
            share = 1.0 if key in self._heated else (time - self._last_step[0]) / self._last_step[1]
            for state, nodes in group.states.items():
                for name, (v0, v1, v2, v3) in zip(group.names, nodes.tolist(), strict=True):
                    states[name][state] = float(between_nodes(v0, v1, v2, v3, share))
        return states

    def set_states(self, states: Mapping[str, Mapping[str, float]]) -> None:
        """A state that is not given starts at rest."""
        for group in self._groups.values():
            given = [states.get(name, {}) for name in group.names]
            names = {name for each in given for name in each}
            group.states = {name: np.array([[each.get(name, np.nan)] * a.NODES for each in given]) for name in names}

    def _heat(self, key: object, heatings: list[Heating]) -> None:
        if key in self._heated:
            self._heated[key].adopt(self._groups[key], heatings)
            return
        heater = heatings[0].heater
        if heater.actuator:
            self.switched.setdefault(heater.actuator, Switched([0.0], [0.0]))
        timeline = self.switched[heater.actuator] if heater.actuator else Cycling(heater)
        self._heated[key] = HeatedTrace(self._groups[key], heatings, timeline)

    def _solve(self, spans: np.ndarray, traces: np.ndarray, responses: np.ndarray) -> None:
        starts, lengths = spans.T.copy()
        joins = np.empty(len(starts))
        joins[0] = (starts[0] - self._last_step[0]) / self._last_step[1]
        joins[1:] = np.diff(starts) / lengths[:-1]
        grid, air = Grid(lengths, joins, a.NODES, _ONE_RUN), self.chamber.air(traces, starts, lengths)
        for key, group in self._groups.items():
            if key not in self._heated:
                responses[group.places] = group.respond(grid, air, starts)
        self._last_step = starts[-1], lengths[-1]
