"""The arrays that the gas path's kernels work on. All values are SI."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from enose.physics import dead_leg
from enose.twin.compiled import inner

THERMAL = ("block", "thermometer", "thermostat integral", "liquid temperature", "burst", "waning")
"""The states that belong to no one gas. The last two are what is left of the delivery's overshoot and run-down."""
BLOCK, THERMOMETER, INTEGRAL, LIQUID_TEMPERATURE, BURST, WANING = range(len(THERMAL))
THERMAL_STATES = len(THERMAL)

LINE_CELLS = 4
"""Mixed cells in series stand for the line: its delay, with the dispersion of a real tube."""
ROWS = (
    "liquid",
    "source",
    *(f"line {cell + 1}" for cell in range(LINE_CELLS)),
    "chamber",
    "walls",
    "exhaust",
    "feed",
    *(f"dead leg {cell + 1}" for cell in range(dead_leg.CELLS)),
)
"""Each holds a value for every gas. Moles pass from the liquid to the walls, and end in the exhaust.

The feed is a supply line's mole fraction. A rig with no dead leg has no rows for one.
"""
LIQUID, SOURCE, LINE, CHAMBER, WALL, EXHAUST, FEED, DEAD_LEG = map(
    ROWS.index, ("liquid", "source", "line 1", "chamber", "walls", "exhaust", "feed", "dead leg 1")
)
WATER = 0  # always the first gas

EVAPORATOR_OUT, DUTY_OUT, TEMPERATURE_OUT, SATURATION_OUT, LIQUID_OUT, FIRST_GAS_OUT = range(6)
"""What the gas path shows. From the last on, it is each gas's mole fraction in the chamber."""
NODES = 4
"""A trace holds this many evenly spaced values for each step, ends included."""


@inner
def slot(row: int, gas: int, gases: int) -> Any:
    """Where a gas's value of a row lies in the state, which starts with the thermal values."""
    return np.uint64(THERMAL_STATES + row * gases + gas)  # unsigned, so that no test for a negative index is compiled


def rows_of(state: np.ndarray, gases: int) -> np.ndarray:
    """The (row, gas) part of a state."""
    return state[THERMAL_STATES:].reshape(-1, gases)


def records(rows: Sequence[Mapping[str, Any]], dtype: np.dtype[Any]) -> np.ndarray:
    return np.array([tuple(row[name] for name in dtype.names or ()) for row in rows], dtype)


def record_type(floats: str, integers: str = "") -> np.dtype[Any]:
    return np.dtype([(name, "f8") for name in floats.split()] + [(name, "i8") for name in integers.split()])


RIG = record_type(
    "heat_capacity heat_loss thermometer_lag gain integral_time derivative_time "
    "spreading cell_volume chamber_volume wall_capacity wall_time"
)
GAS = record_type("a b c latent_heat molar_mass molar_volume feed_lag holdup diffusion_time")
INPUTS = record_type(
    "heater setpoint power flow feed_flow valve vent false_temperature hidden_rise "
    "source_volume surface mass_transfer heat_transfer bath_setting sample_humidity has_sample_humidity "
    "temperature humidity air_density water_density saturated_water run_down burst_rate waning_rate"
)
GAS_INPUTS = record_type("setpoint gate saturated_amount")
CLOCK = record_type("start end proposal tolerance changed", "rows event")
EVENT = record_type("time value", "gas target")
SETPOINT, GATE, TEMPERATURE, HUMIDITY, VALVE, NEW_BURST, NEW_WANING = range(7)
"""What an event changes."""


def events(target: int, times: np.ndarray, values: np.ndarray | float, gases: np.ndarray | int = 0) -> np.ndarray:
    result = np.empty(len(times), EVENT)
    result["target"], result["time"], result["value"], result["gas"] = target, times, values, gases
    return result


class Model(NamedTuple):
    """Parameters and present inputs, with the room that the equations need."""

    rig: np.ndarray
    gases: np.ndarray
    inputs: np.ndarray
    gas_inputs: np.ndarray
    sizes: np.ndarray
    areas: np.ndarray
    interactions: np.ndarray
    group_scratch: np.ndarray
    gas_scratch: np.ndarray
    rates: np.ndarray
    """Per state, in 1/s: passing ONWARD, passing BACK to the compartment before, and LOST."""


ONWARD, BACK, LOST = range(3)


class Trace(NamedTuple):
    """The steps that responses are given on: the first `clock.rows` of `spans`."""

    clock: np.ndarray
    spans: np.ndarray


class Progress(NamedTuple):
    """Where the solver is. Its newest step runs from `clock.start`, where `vectors[STATE]` holds, to `clock.end`."""

    clock: np.ndarray
    vectors: np.ndarray
    events: np.ndarray
    spans: np.ndarray
    """(step, 2): each step's start and length. Inputs may have changed before its end, where the next then starts."""
    nodes: np.ndarray
    """(output, step, node)."""


STAGES = 4  # the first rows of `vectors`
STATE, SCALE, TRIAL, SLOPE, PIVOT, PASSED, RETURNED, DRAINED = range(STAGES, STAGES + 8)
VECTORS = DRAINED + 1
