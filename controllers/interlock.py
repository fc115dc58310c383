"""The host's watch over the heater."""

import math
from collections.abc import Generator
from typing import Annotated

import simpy

from enose.controllers.device import EVAPORATOR, HEATER, SETPOINT, Device
from enose.physics.errors import RunError
from enose.physics.schema import Spec, Temperature, TimeConstant, Unit
from enose.physics.units import ZERO_CELSIUS

SHORTEST_WAIT, LONGEST_WAIT = 0.1, 5.0
OPEN_FOR = 2.0
"""Seconds without a plausible temperature that mean an open thermometer, not a lost sample."""


class InterlockTripped(RunError):
    """The heater has been switched off."""


class Interlock(Spec):
    limit: Temperature = 363.15
    fastest_rise: Annotated[float, Unit("K/s", low=0.01, high=1000)] = 3.0
    """The host looks again before the heater, at this rate, could reach the limit."""
    stuck_after: TimeConstant = 20.0
    """How long full heating may fail to raise the reading by 0.5 K."""
    frozen_after: TimeConstant = 60.0
    """How long the reading may stay the same to its last digit while heating."""


def guard(device: Device, interlock: Interlock) -> Generator[simpy.Event, None, None]:
    """A process that makes the device safe and raises `InterlockTripped` if the heater gets out of hand."""
    env, limit = device.env, interlock.limit - ZERO_CELSIUS
    rose_at = changed_at = env.now
    lowest = last = missing_since = math.inf
    while True:
        value, now = device.read(EVAPORATOR).value, env.now
        setpoint = device.setting(SETPOINT) if SETPOINT in device.actuators else 0.0
        duty = device.setting(HEATER) if HEATER in device.actuators else 0.0
        is_heating, is_plausible = setpoint > 0 or duty > 0, value > -50
        missing_since = min(missing_since, now) if is_heating and not is_plausible else math.inf
        if missing_since == math.inf:  # a lost sample says nothing about whether the reading moves
            if not (duty > 0.95 or setpoint - value > 5) or value > lowest + 0.5:
                rose_at, lowest = now, math.inf
            lowest = min(lowest, value)
            if value != last or not is_heating or (device.is_thermometer_smoothed and abs(value - setpoint) < 0.01):
                changed_at, last = now, value
        # Frozen below its set-point, a reading winds the heater up quickly.
        patience = interlock.stuck_after if setpoint - value > 1 else interlock.frozen_after
        problem = ""
        if value > limit:
            problem = f"the evaporator reached {value:.1f} °C, above its limit of {limit:g} °C"
        elif not is_plausible:
            problem = "the evaporator's thermometer is open or silent" * (now - missing_since >= OPEN_FOR)
        elif now - rose_at >= interlock.stuck_after:
            problem = f"heating does not raise the evaporator from {value:.1f} °C: stuck thermometer or dead heater"
        elif now - changed_at >= patience and _is_frozen(device, now - max(patience, 17 / device.rate), value):
            problem = f"the evaporator's thermometer is stuck at {value:.2f} °C"
        if problem:
            device.make_safe()
            raise InterlockTripped(f"interlock: {problem}; everything is switched off")
        headroom = (limit - value) / interlock.fastest_rise if is_plausible else 0.0
        yield env.timeout(min(max(headroom, SHORTEST_WAIT), LONGEST_WAIT))


def _is_frozen(device: Device, since: float, value: float) -> bool:
    """Polls that happen to agree prove little, so look at the samples between them too."""
    first, last = (int(time * device.rate) for time in (max(since, device.released), device.env.now))
    readings = device.samples([EVAPORATOR], range(first + 1, last))[0]
    return len(readings) >= 15 and not (abs(readings - value) > 1e-4).any()
