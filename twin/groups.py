"""Sensors of one kind, whose law is called for all at once, and the air that it is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from enose.physics.air import Air, Vapours
from enose.physics.errors import InputError, RunError
from enose.physics.transducer import Parameters, Transducer
from enose.physics.units import ZERO_CELSIUS
from enose.twin import arrays as a
from enose.twin.pools import Grid, SolvedPools

VALUES_AT_ONCE = 2**16
"""Of (sensor, node), so that a law's arrays stay in the processor's cache."""
NODE_SHARES = np.linspace(0, 1, a.NODES)
_AS_SET = np.ones((1, 1))


@dataclass
class Group:
    kind: type[Transducer]
    places: list[int]
    names: list[str]
    written: Parameters
    parameters: Parameters
    """With this run's scatter."""
    states: dict[str, np.ndarray] = field(default_factory=dict)

    def respond(self, grid: Grid, air: Air, starts: np.ndarray) -> np.ndarray:
        """As (sensor, step, node), with the states moved on."""
        pools, shape = SolvedPools(grid, self.states, sensors=len(self.places)), (len(self.places), grid.nodes)
        with np.errstate(all="ignore"):
            response = np.asarray(self.kind.respond(self.parameters, air, pools), float)
        if response.shape != shape:
            if response.shape not in ((shape[0], 1), (1, shape[1])):
                raise InputError(f"{self.kind.__name__}.respond must return (sensor, time), not {response.shape}")
            response = np.broadcast_to(response, shape)
        if not np.isfinite(response).all():
            node, sensor = np.argwhere(~np.isfinite(response.T))[0]
            time = starts[node // a.NODES]
            raise RunError(f"{self.names[sensor]} has no finite response at {time:g} s; check its values")
        self.states = pools.after
        return response.reshape(len(self.places), -1, a.NODES)


@dataclass
class Chamber:
    """What the sensors know beside the gas path's trace."""

    gases: Sequence[str]
    vapours: Vapours
    powered_at_start: float
    run_began: float = 0.0

    def air(self, traces: np.ndarray, starts: np.ndarray, lengths: np.ndarray, heater: np.ndarray = _AS_SET) -> Air:
        """`traces` is (output, step, node)."""
        traces = traces.reshape(len(traces), -1)
        temperature = traces[a.TEMPERATURE_OUT][None]
        if (temperature == temperature[0, 0]).all():
            temperature = temperature[:, :1]
        times = (starts[:, None] + lengths[:, None] * NODE_SHARES).reshape(1, -1)
        return Air(
            gases=self.gases,
            vapours=self.vapours,
            fractions=np.maximum(traces[a.FIRST_GAS_OUT :], 0.0),
            temperature=temperature + ZERO_CELSIUS,
            saturation=traces[a.SATURATION_OUT][None],
            heater=heater,
            powered_for=times + self.powered_at_start,
            run_time=times - self.run_began,
        )
