"""Solving a sensor's states along a trace of the air.

A pool follows dx/dt = (steady - x) / tau. Within a step its steady value is the cubic through four nodes, for which
that has a closed solution. So any time constant is stable, and the sensors need no steps of their own.
"""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from enose.physics.vapour import Real
from enose.twin.arrays import NODES
from enose.twin.compiled import inlined, kernel

_UNKNOWN = np.full((1, NODES), np.nan)


class Grid(NamedTuple):
    """The steps that a trace's time axis is made of."""

    lengths: np.ndarray
    """In seconds."""
    joins: np.ndarray
    """How far through the step before it each one starts: 1, unless that was cut short."""
    stride: int
    """From one step's first node to the next one's: 4, or 3 where neighbours share a node."""
    pauses: np.ndarray
    """For each run, the seconds of clean air since the run before. Infinity starts it at rest."""
    periodic: int = 0
    """This many first steps have repeated for ever, so a state starts where they would leave it. For one run only."""

    @property
    def nodes(self) -> int:
        """The length of the time axis."""
        return (len(self.lengths) - 1) * self.stride + NODES


@dataclass
class SolvedPools:
    """`enose.physics.transducer.Pools` for one call of a law."""

    grid: Grid
    before: dict[str, np.ndarray] = field(default_factory=dict)
    """Each state as (sensor, node), in the step before the first. One that is missing, or NaN, starts at rest."""
    after: dict[str, np.ndarray] = field(default_factory=dict)
    """The same in the last step."""
    kept: dict[str, np.ndarray] = field(default_factory=dict)
    """Those of them that never change."""
    sensors: int = 1
    """The least number of rows in a state, since a trace that all sensors share has only one."""

    def relax(self, name: str, steady: np.ndarray, rise: Real, recovery: Real | None = None) -> np.ndarray:
        steady = self._in_full(steady, rise, recovery)
        runs = np.ascontiguousarray(steady, float).reshape(-1, *steady.shape[-2:])
        state = self._start(name, runs)
        rising = self._rates(rise, runs)
        falling = rising if recovery is None else self._rates(recovery, runs)
        if self.grid.periodic and name not in self.before:
            state[:] = self._settled_cycle(runs, rising, falling)
        result = np.empty_like(runs)
        _relax(self.grid, runs, rising, falling, state, result)
        return result.reshape(steady.shape)

    def first(self, name: str, values: np.ndarray) -> np.ndarray:
        values = self._in_full(values)
        self.kept[name] = self._start(name, values.reshape(-1, *values.shape[-2:]))
        return self.kept[name][:, :1]

    def _settled_cycle(self, runs: np.ndarray, rising: np.ndarray, falling: np.ndarray) -> np.ndarray:
        """A cycle maps x to a x + b, so two trials give the x that it keeps. That is exact for one time constant."""
        cycle = self.grid._replace(lengths=self.grid.lengths[: self.grid.periodic])
        from_zero, from_one = np.zeros((runs.shape[1], NODES)), np.ones((runs.shape[1], NODES))
        for state in (from_zero, from_one):
            _relax(cycle, runs, rising, falling, state, np.empty_like(runs))
        return from_zero[:, -1:] / np.maximum(1 - (from_one - from_zero)[:, -1:], 1e-14)

    def _in_full(self, values: Real, *others: Any) -> np.ndarray:
        """With every axis at its full length, as the kernel checks no index."""
        values = np.asarray(values)
        shape = np.broadcast_shapes(values.shape, (self.sensors, self.grid.nodes), *map(np.shape, others))
        return values if values.shape == shape else np.broadcast_to(values, shape).copy()

    def _start(self, name: str, runs: np.ndarray) -> np.ndarray:
        if name in self.after:
            raise ValueError(f"the law has two states named {name!r}")
        before = self.before.get(name, _UNKNOWN)
        self.after[name] = np.where(np.isnan(before), runs[0, :, :1], before)
        return self.after[name]

    def _rates(self, time_constants: Real, runs: np.ndarray) -> np.ndarray:
        """As (run, sensor, 1), or with a mean for each step where they change with time."""
        rates = 1 / np.asarray(time_constants, float)
        if rates.ndim and rates.shape[-1] > 1:
            first = np.arange(len(self.grid.lengths)) * self.grid.stride
            rates = sum(weight * rates[..., first + node] for node, weight in enumerate((1 / 8, 3 / 8, 3 / 8, 1 / 8)))
        filled = np.empty((*runs.shape[:2], rates.shape[-1] if rates.ndim else 1))
        filled[...] = rates
        return filled


class HeldPools:
    """`Pools` for rows `interval` seconds apart, whose values have each held since the row before."""

    def __init__(self, interval: float, rows: int, pauses: np.ndarray) -> None:
        self._rows = rows
        self._solved = SolvedPools(Grid(np.full(rows, interval), np.ones(rows), NODES, pauses))

    def relax(self, name: str, steady: np.ndarray, rise: Real, recovery: Real | None = None) -> np.ndarray:
        times = [self._at_nodes(time) for time in (rise, rise if recovery is None else recovery)]
        return self._solved.relax(name, self._at_nodes(steady), *times)[..., NODES - 1 :: NODES]

    def first(self, name: str, values: np.ndarray) -> np.ndarray:
        return self._solved.first(name, self._at_nodes(values))

    def _at_nodes(self, values: Real) -> np.ndarray:
        values = np.asarray(values)
        return np.repeat(values, NODES, axis=-1) if values.shape[-1:] == (self._rows,) else values


@inlined
def cubic_through(v0: float, v1: float, v2: float, v3: float) -> tuple[float, float, float]:
    """The terms in x, x² and x³ of the cubic that has these values at 0, 1, 2 and 3."""
    d1, d2, d3 = v1 - v0, v2 - 2 * v1 + v0, v3 - v0 + 3 * (v1 - v2)
    return d1 - d2 / 2 + d3 * (1 / 3), (d2 - d3) / 2, d3 * (1 / 6)


@inlined
def between_nodes(v0: Any, v1: Any, v2: Any, v3: Any, share: Any) -> Any:
    """A step's value at a `share` of its length."""
    c1, c2, c3 = cubic_through(v0, v1, v2, v3)
    x = 3 * share
    return v0 + x * (c1 + x * (c2 + x * c3))


@kernel
def _relax(
    grid: Grid, steady: np.ndarray, rising: np.ndarray, falling: np.ndarray, state: np.ndarray, result: np.ndarray
) -> None:
    """`steady` and `result` are (run, sensor, time). `state` is (sensor, node), and is moved on to the last step."""
    rise_varies, fall_varies = rising.shape[2] > 1, falling.shape[2] > 1
    for sensor in range(steady.shape[1]):
        x0, x1, x2, x3 = state[sensor, 0], state[sensor, 1], state[sensor, 2], state[sensor, 3]
        known, moments = -1.0, (0.0, 0.0, 0.0, 0.0)
        for run in range(steady.shape[0]):
            targets, values = steady[run, sensor], result[run, sensor]
            if run > 0:
                x3 = targets[0] + (x3 - targets[0]) * math.exp(-grid.pauses[run] * falling[run, sensor, 0])
            for step in range(len(grid.lengths)):
                at, third, join = step * grid.stride, grid.lengths[step] * (1 / 3), grid.joins[step]
                up = rising[run, sensor, step if rise_varies else 0] * third
                down = falling[run, sensor, step if fall_varies else 0] * third
                x = x3 if join == 1 else between_nodes(x0, x1, x2, x3, join)
                x = values[at] = x if abs(x) > 1e-100 else 0.0  # denormal numbers are a hundred times slower
                c1, c2, c3 = cubic_through(targets[at], targets[at + 1], targets[at + 2], targets[at + 3])
                for node in range(at, at + 3):
                    gap = targets[node] - x
                    decay = up if gap + c1 / 2 > 0 else down
                    if decay != known:
                        known, moments = decay, _moments(decay)
                    pull = moments[0] * targets[node] + moments[1] * c1 + moments[2] * c2 + moments[3] * c3
                    x = (1 - moments[0]) * x + pull
                    if gap * (targets[node + 1] - x) < 0 and up != down:
                        x += _at_crossing(gap, targets[node + 1] - x, decay, up, down)
                    values[node + 1] = x
                    c1, c2 = c1 + 2 * c2 + 3 * c3, c2 + 3 * c3  # the same cubic, from the next node
                x0, x1, x2, x3 = values[at], values[at + 1], values[at + 2], x
        state[sensor, 0], state[sensor, 1], state[sensor, 2], state[sensor, 3] = x0, x1, x2, x3


@inlined
def _moments(z: float) -> tuple[float, float, float, float]:
    """The integrals of z exp(-z (1 - s)) s^k over s from 0 to 1, for k from 0 to 3."""
    if z > 0.25:
        inverse = 1 / z
        m0 = 1 - math.exp(-z)
        m1 = 1 - m0 * inverse
        m2 = 1 - 2 * m1 * inverse
        return m0, m1, m2, 1 - 3 * m2 * inverse
    # Upwards, that recursion would cancel.
    m3 = z * (1 / 4 - z * (1 / 20 - z * (1 / 120 - z * (1 / 840 - z * (1 / 6720)))))
    m2 = z * (1 - m3) * (1 / 3)
    m1 = z * (1 - m2) * (1 / 2)
    return z * (1 - m1), m1, m2, m3


@inlined
def _at_crossing(first_gap: float, last_gap: float, used: float, up: float, down: float) -> float:
    """Where the pool meets its steady value between two nodes, part of the way had the other time constant."""
    wrong_gap = min(first_gap, last_gap) if used == up else max(first_gap, last_gap)
    mean_gap = wrong_gap * abs(wrong_gap) / (2 * abs(first_gap - last_gap))
    other = down if used == up else up
    return (math.exp(-used) - math.exp(-other)) * mean_gap
