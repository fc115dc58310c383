"""Advancing the gas path between events, on steps of the solver's own choosing.

The method is ROS34PW2 (Rang and Angermann, 2005), a Rosenbrock-W method of order 3. It keeps that order with any
approximation to the Jacobian, so it can use the first-order rates that the equations already have. Those form one
tridiagonal chain per gas: cheap to solve, stable for tiny volumes, and exact in its mole balance.

Steps run ahead of the clock and leave four nodes of each output, so reading never changes the solution.
"""

from typing import Any

import numpy as np

from enose.twin import arrays as a
from enose.twin.arrays import STAGES, STATE, THERMAL_STATES, TRIAL, Model, Progress, slot
from enose.twin.compiled import inner, kernel, merged
from enose.twin.equations import derivatives, follow_climate, outputs

TRACE_FULL, STALLED = -1.0, -2.0
FIRST_STEP = 0.1
"""Seconds, after a change that sensors feel at once."""
GROWTH = 1.3
"""Steps grow no faster, so that a cubic also follows a sensor of any speed that lags behind the gas."""

DIAGONAL = 0.435866521508459
ALPHA = np.array(
    [[0, 0, 0, 0], [0.87173304301691801, 0, 0, 0], [0.84457060015369423, -0.11299064236484185, 0, 0], [0, 0, 1, 0]]
)
GAMMA = DIAGONAL * np.eye(STAGES) + [
    [0, 0, 0, 0],
    [-0.87173304301691801, 0, 0, 0],
    [-0.90338057013044082, 0.054180672388095326, 0, 0],
    [0.24212380706095346, -1.2232505839045147, 0.54526025533510214, 0],
]
WEIGHTS = ALPHA[-1] + GAMMA[-1]
EMBEDDED = np.array([0.37810903145369372, -0.096042292212423178, 0.5, 0.2179332607542295])

# In the variables u = GAMMA k, a stage needs no product with the Jacobian.
_TO_K = np.linalg.inv(GAMMA)
_ARGUMENT = np.tril(ALPHA @ _TO_K, -1)
_COUPLING = np.tril(-DIAGONAL * _TO_K, -1)
_ERROR = (WEIGHTS - EMBEDDED) @ _TO_K
# Weights within a step, as (power of theta, stage), from the order conditions for any Jacobian.
_CONDITIONS = np.array([np.ones(STAGES), ALPHA.sum(1), ALPHA.sum(1) ** 2, GAMMA.sum(1)])
_DENSE = np.linalg.solve(_CONDITIONS, np.eye(STAGES, 3) / [1, 2, 3]).T @ _TO_K


@kernel
def advance(model: Model, progress: Progress, time: float, stop: bool) -> float:
    """Take steps until one reaches past `time`, and return its end or a negative status.

    With `stop`, bring the state to exactly `time` and drop the look-ahead, so that inputs may change.
    """
    clock = progress.clock[0]
    while clock.end < time or (clock.end == time and not stop):
        if clock.rows == len(progress.spans):
            return TRACE_FULL
        _settle(progress, clock.end)
        if not _step(model, progress, _next_event(model, progress)):
            return STALLED
        _trace(model, progress)
    if stop:
        _settle(progress, time)
        if time > clock.changed + 1e-6:  # inputs that change often will change again soon
            clock.proposal = min(clock.proposal, 1.5 * (time - clock.changed))
            clock.changed = time
    return clock.end


@kernel
def slope_of(model: Model, state: np.ndarray, slope: np.ndarray) -> None:
    """The bare equations, for other solvers."""
    derivatives(model, state, slope)


@kernel
def outputs_of(model: Model, state: np.ndarray, result: np.ndarray) -> None:
    outputs(model, state, result)


@kernel
def apply_climate(model: Model) -> None:
    follow_climate(model)


@inner
def _combine(vectors: np.ndarray, w0: float, w1: float, w2: float, w3: float, target: Any) -> None:
    for i in range(vectors.shape[1]):
        change = w0 * vectors[0, i] + w1 * vectors[1, i] + w2 * vectors[2, i] + w3 * vectors[3, i]
        vectors[target, i] = vectors[STATE, i] + change


@inner
def _interpolate(vectors: np.ndarray, theta: float) -> None:
    w0, w1, w2, w3 = _weight(theta, 0), _weight(theta, 1), _weight(theta, 2), _weight(theta, 3)
    _combine(vectors, w0, w1, w2, w3, np.int64(TRIAL))


@inner
def _weight(theta: float, stage: Any) -> float:
    return theta * (_DENSE[0, stage] + theta * (_DENSE[1, stage] + theta * _DENSE[2, stage]))


@inner
def _settle(progress: Progress, time: float) -> None:
    clock, vectors = progress.clock[0], progress.vectors
    if time > clock.start:
        _interpolate(vectors, (time - clock.start) / (clock.end - clock.start))
        for i in range(vectors.shape[1]):
            # Denormal numbers are a hundred times slower.
            vectors[STATE, i] = vectors[TRIAL, i] if abs(vectors[TRIAL, i]) > 1e-100 else 0.0
    clock.start = clock.end = time


@inner
def _next_event(model: Model, progress: Progress) -> float:
    """Apply the changes that are due, and return the time of the next."""
    clock = progress.clock[0]
    while clock.event < len(progress.events):
        event = progress.events[clock.event]
        if event.time > clock.start:
            return event.time
        if event.target == a.GATE:
            model.gas_inputs[event.gas].gate = event.value
        elif event.target == a.SETPOINT:
            model.gas_inputs[event.gas].setpoint = event.value
        elif event.target == a.VALVE:
            model.inputs[0].valve = event.value
        elif event.target == a.NEW_BURST:
            progress.vectors[STATE, a.BURST] = event.value
        elif event.target == a.NEW_WANING:
            progress.vectors[STATE, a.WANING] = event.value
        else:
            if event.target == a.TEMPERATURE:
                model.inputs[0].temperature = event.value
            else:
                model.inputs[0].humidity = event.value
            follow_climate(model)
            clock.proposal = min(clock.proposal, FIRST_STEP)
        clock.event += 1
    return np.inf


@merged
def _step(model: Model, progress: Progress, limit: float) -> bool:
    clock, vectors, count = progress.clock[0], progress.vectors, len(model.gases)
    inputs, growth = model.inputs[0], GROWTH
    for _ in range(60):
        end = min(clock.start + clock.proposal, limit)
        length = end - clock.start
        for stage in range(STAGES):
            _combine(vectors, _ARGUMENT[stage, 0], _ARGUMENT[stage, 1], _ARGUMENT[stage, 2], 0.0, np.int64(TRIAL))
            derivatives(model, vectors[TRIAL], vectors[a.SLOPE])
            if stage == 0:
                _factorise(model.rates, vectors, count, DIAGONAL * length)
            _begin_stage(vectors, stage, DIAGONAL * length)
            feeding = DIAGONAL * length * inputs.feed_flow * inputs.air_density
            _solve(vectors, vectors[stage], count, feeding, inputs.vent)
        error = _error(vectors, count) / clock.tolerance
        factor = min(max(0.85 / np.cbrt(error + 1e-12), 0.1), growth)
        if error <= 1 and length > 0:
            if end < limit or factor < 1:
                clock.proposal = length * factor
            clock.end = end
            return True
        clock.proposal, growth = length * factor, 1.0
        vectors[:STAGES] = 0.0  # a failed trial may have left NaN
    return False


@inner
def _begin_stage(vectors: np.ndarray, stage: int, length: float) -> None:
    """The right-hand side of a stage's linear system."""
    values, slope, first, second, third = vectors[stage], vectors[a.SLOPE], vectors[0], vectors[1], vectors[2]
    w0, w1, w2 = _COUPLING[stage, 0], _COUPLING[stage, 1], _COUPLING[stage, 2]
    for i in range(len(slope)):
        slope[i] = length * slope[i] + w0 * first[i] + w1 * second[i] + w2 * third[i]
    for i in range(len(slope)):
        values[i] = slope[i] * vectors[a.PIVOT, i]


@inner
def _error(vectors: np.ndarray, count: int) -> float:
    """The largest error, each relative to the size of its state."""
    state, sizes = vectors[STATE], vectors[TRIAL]
    for i in range(len(state)):
        sizes[i] = vectors[a.SCALE, i] + (abs(state[i]) if i >= THERMAL_STATES else 0.0)
    for gas in range(count):  # the little in the line and on the walls matters only as it reaches the chamber
        chamber = abs(state[slot(a.CHAMBER, gas, count)])
        for row in range(a.LINE, a.CHAMBER):
            sizes[slot(row, gas, count)] += chamber
        sizes[slot(a.WALL, gas, count)] += 3 * chamber
    worst = total = 0.0
    for i in range(len(state)):
        error = _ERROR[0] * vectors[0, i] + _ERROR[1] * vectors[1, i]
        sizes[i] = abs(error + _ERROR[2] * vectors[2, i] + _ERROR[3] * vectors[3, i]) / sizes[i]
    for error in sizes:
        worst, total = max(worst, error), total + error
    return worst if np.isfinite(total) else 1e30


@inner
def _factorise(rates: np.ndarray, vectors: np.ndarray, count: int, length: float) -> None:
    """Thomas's algorithm for I - length J."""
    for i in range(vectors.shape[1]):
        vectors[a.PASSED, i] = length * rates[a.ONWARD, i]
        vectors[a.RETURNED, i] = length * rates[a.BACK, i]
        vectors[a.DRAINED, i] = length * rates[a.LOST, i]
        vectors[a.PIVOT, i] = 1 / (1 + vectors[a.PASSED, i] + vectors[a.RETURNED, i] + vectors[a.DRAINED, i])
    for gas in range(count):
        for row in (a.SOURCE, a.WALL):  # only these give moles back
            i, before = slot(row, gas, count), slot(row - 1, gas, count)
            circulating = vectors[a.PASSED, before] * vectors[a.PIVOT, before] * vectors[a.RETURNED, i]
            vectors[a.PIVOT, i] /= 1 - circulating * vectors[a.PIVOT, i]


@inner
def _solve(vectors: np.ndarray, values: np.ndarray, count: int, feeding: float, vent: float) -> None:
    for gas in range(count):
        fed, line = feeding * values[slot(a.FEED, gas, count)], slot(a.LINE, gas, count)
        values[line] += fed * (1 - vent) * vectors[a.PIVOT, line]
        values[slot(a.EXHAUST, gas, count)] += fed * vent
    passed, pivots = vectors[a.PASSED], vectors[a.PIVOT]
    for gas in range(count):
        before = slot(a.LIQUID, gas, count)
        arriving = passed[before] * values[before]
        for row in range(a.SOURCE, a.EXHAUST):
            i = slot(row, gas, count)
            values[i] += arriving * pivots[i]
            arriving = passed[i] * values[i]
    for gas in range(count):
        for row in (a.CHAMBER, a.LIQUID):  # only walls and liquids take moles back
            i, beyond = slot(row, gas, count), slot(row + 1, gas, count)
            values[i] += vectors[a.RETURNED, beyond] * values[beyond] * pivots[i]
        for row in (a.SOURCE, a.CHAMBER):
            i = slot(row, gas, count)
            values[slot(a.EXHAUST, gas, count)] += vectors[a.DRAINED, i] * values[i]


@merged
def _trace(model: Model, progress: Progress) -> None:
    clock = progress.clock[0]
    for node in range(a.NODES):
        _interpolate(progress.vectors, node / (a.NODES - 1))
        outputs(model, progress.vectors[TRIAL], progress.nodes[:, clock.rows, node])
    progress.spans[clock.rows, 0], progress.spans[clock.rows, 1] = clock.start, clock.end - clock.start
    clock.rows += 1
