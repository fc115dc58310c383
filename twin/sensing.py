"""The sensors of a running twin. They follow the gas path's trace, and only when someone wants their readings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from enose.physics.air import Air, Vapours
from enose.physics.errors import InputError, RunError
from enose.physics.kinds import by_kind
from enose.physics.scatter import Changes
from enose.physics.transducer import Parameters, Transducer
from enose.physics.units import ZERO_CELSIUS
from enose.twin import arrays as a
from enose.twin.engine import Engine
from enose.twin.pools import Grid, SolvedPools, between_nodes
from enose.twin.rig import Conditions, Rig

_VALUES_AT_ONCE = 2**16
"""Of (sensor, node), so that a law's arrays stay in the processor's cache."""
_NODE_SHARES = np.linspace(0, 1, a.NODES)
_AS_SET = np.ones((1, 1))
_ONE_RUN = np.zeros(1)


@dataclass
class _Group:
    """The sensors of one kind."""

    kind: type[Transducer]
    places: list[int]
    written: Parameters
    parameters: Parameters
    """With this run's scatter."""
    states: dict[str, np.ndarray]


class Sensing:
    """Call `catch_up` before any other method, so that it acts at the engine's time."""

    def __init__(self, rig: Rig, gases: Sequence[str], conditions: Conditions) -> None:
        """The sensors have stood in clean air under `conditions`. `rig` must be resolved for `gases`."""
        self._groups: list[_Group] = []
        self._solved = 0
        self._run_began = 0.0
        self._last_step = (-1.0, 1.0)
        self.powered_at_start = rig.powered_for
        self.nodes = np.empty((len(rig.sensors), 0, a.NODES))
        """(sensor, step, node): the responses, in step with the engine's trace."""
        self.retune(rig, gases)
        clean = np.zeros((a.FIRST_GAS_OUT + len(gases), 1, a.NODES))
        clean[a.TEMPERATURE_OUT] = conditions.temperature - ZERO_CELSIUS
        clean[a.SATURATION_OUT] = conditions.humidity
        at_rest = np.empty((len(rig.sensors), 1, a.NODES))
        self._solve(np.array([[0.0, 1e-9]]), clean, at_rest)
        self.at_rest = at_rest[:, 0, 0]
        """Each sensor's response at the start."""

    def retune(self, rig: Rig, gases: Sequence[str]) -> None:
        """The states carry over."""
        states = {group.kind: group.states for group in self._groups}
        self._gases = gases = tuple(gases)  # the twin's list grows before the old steps are solved
        self._names = [sensor.name for sensor in rig.sensors]
        self._vapours = Vapours.of([rig.compound(name) for name in gases])
        self._groups = []
        for kind, places in by_kind(rig.sensors).items():
            written = Parameters([rig.sensors[place] for place in places], gases)
            self._groups.append(_Group(kind, places, written, written, states.get(kind, {})))

    def vary(self, changes: Changes, since: float) -> None:
        """Go on with these changes, each as (sensor), to the values as they are written. The run began at `since`."""
        self._run_began = since
        for group in self._groups:
            known = group.kind.changeable()
            own = {name: change[group.places, None] for name, change in changes.items() if name in known}
            group.parameters = group.written.trying(group.kind.changed(group.written, own))

    def vary_smoothly(self, changes: Changes, since: float) -> None:
        """The same, with the kept responses moved to the new baseline.

        A real baseline wanders between runs, so a controller that looks back must not find a step there.
        """
        before = [group.kind.resting_level(group.parameters) for group in self._groups]
        self.vary(changes, since)
        for group, old in zip(self._groups, before, strict=True):
            step = np.asarray(group.kind.resting_level(group.parameters) - old)[..., None]
            if group.kind.is_logarithmic:
                self.nodes[group.places, : self._solved] *= np.exp(step)
            else:
                self.nodes[group.places, : self._solved] += step

    def catch_up(self, engine: Engine) -> None:
        rows, trace = engine.rows, engine.progress
        if rows > self.nodes.shape[1]:
            self.nodes = np.pad(self.nodes, ((0, 0), (0, len(trace.spans) - self.nodes.shape[1]), (0, 0)))
        while self._solved < rows:
            at_once = max(_VALUES_AT_ONCE // (a.NODES * len(self.nodes) or 1), 64)
            steps = slice(self._solved, min(self._solved + at_once, rows))
            self._solve(trace.spans[steps], trace.nodes[:, steps], self.nodes[:, steps])
            self._solved = steps.stop

    def drop(self, count: int) -> None:
        """Forget the oldest steps, as the engine is about to."""
        self.nodes[:, : self._solved - count] = self.nodes[:, count : self._solved]
        self._solved -= count

    def states_at(self, time: float) -> dict[str, dict[str, float]]:
        """Each sensor's states by name, at a time within the engine's last step."""
        share = (time - self._last_step[0]) / self._last_step[1]
        states: dict[str, dict[str, float]] = {name: {} for name in self._names}
        for group in self._groups:
            for state, nodes in group.states.items():
                for place, (v0, v1, v2, v3) in zip(group.places, nodes.tolist(), strict=True):
                    states[self._names[place]][state] = float(between_nodes(v0, v1, v2, v3, share))
        return states

    def set_states(self, states: Mapping[str, Mapping[str, float]]) -> None:
        """A state that is not given starts at rest."""
        for group in self._groups:
            given = [states.get(self._names[place], {}) for place in group.places]
            names = {name for each in given for name in each}
            group.states = {name: np.array([[each.get(name, np.nan)] * a.NODES for each in given]) for name in names}

    def _solve(self, spans: np.ndarray, traces: np.ndarray, responses: np.ndarray) -> None:
        starts, lengths = spans.T.copy()
        joins = np.empty(len(starts))
        joins[0] = (starts[0] - self._last_step[0]) / self._last_step[1]
        joins[1:] = np.diff(starts) / lengths[:-1]
        grid, air = Grid(lengths, joins, a.NODES, _ONE_RUN), self._air(traces.reshape(len(traces), -1), starts, lengths)
        for group in self._groups:
            responses[group.places] = self._respond(group, grid, air, starts).reshape(len(group.places), -1, a.NODES)
        self._last_step = starts[-1], lengths[-1]

    def _respond(self, group: _Group, grid: Grid, air: Air, starts: np.ndarray) -> np.ndarray:
        """As (sensor, time), with the group's states moved on."""
        pools, shape = SolvedPools(grid, group.states, sensors=len(group.places)), (len(group.places), grid.nodes)
        with np.errstate(all="ignore"):
            response = np.asarray(group.kind.respond(group.parameters, air, pools), float)
        if response.shape != shape:
            if response.shape not in ((shape[0], 1), (1, shape[1])):
                raise InputError(f"{group.kind.__name__}.respond must return (sensor, time), not {response.shape}")
            response = np.broadcast_to(response, shape)
        if not np.isfinite(response).all():
            node, sensor = np.argwhere(~np.isfinite(response.T))[0]
            name, time = self._names[group.places[sensor]], starts[node // a.NODES]
            raise RunError(f"{name} has no finite response at {time:g} s; check its values")
        group.states = pools.after
        return response

    def _air(self, traces: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Air:
        temperature = traces[a.TEMPERATURE_OUT][None]
        if (temperature == temperature[0, 0]).all():
            temperature = temperature[:, :1]
        times = (starts[:, None] + lengths[:, None] * _NODE_SHARES).reshape(1, -1)
        return Air(
            gases=self._gases,
            vapours=self._vapours,
            fractions=np.maximum(traces[a.FIRST_GAS_OUT :], 0.0),
            temperature=temperature + ZERO_CELSIUS,
            saturation=traces[a.SATURATION_OUT][None],
            heater=_AS_SET,
            powered_for=times + self.powered_at_start,
            run_time=times - self._run_began,
        )
