"""The host's watch over the heater."""

import math
from collections.abc import Generator
from typing import Annotated

import simpy

from enose.controllers.device import EVAPORATOR, HEATER, SETPOINT, Device
from enose.controllers.heat_balance import Stall
from enose.controllers.heat_watch import COLDEST_READING, HeatWatch
from enose.physics.errors import RunError
from enose.physics.schema import Spec, Temperature, TimeConstant, Unit
from enose.physics.units import ZERO_CELSIUS

SHORTEST_WAIT, LONGEST_WAIT = 0.1, 5.0
OPEN_FOR = 2.0
"""Seconds without a plausible temperature that mean an open thermometer, not a lost sample."""
AT_SETPOINT = 0.1
"""In K. A reading that is frozen so near its set-point hardly winds the heater up."""
FEWEST_FROZEN_AT_SETPOINT = 30
"""Equal samples that mean a frozen reading there, where a thermostat holds a sound one on one digit half the time."""
_FLAT_OUT = 0.95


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
    watch = _Watch(device, interlock)
    while not (problem := watch.look()):
        yield device.env.timeout(watch.wait())
    device.make_safe()
    raise InterlockTripped(f"interlock: {problem}; everything is switched off")


class _Watch:
    def __init__(self, device: Device, interlock: Interlock) -> None:
        self._device = device
        self._interlock = interlock
        self._limit = interlock.limit - ZERO_CELSIUS
        device.heat_watch = device.heat_watch or HeatWatch()
        self._heat: HeatWatch = device.heat_watch
        self._stall = Stall(step=0.5)
        self._reading = self._last_value = math.nan
        self._looked_at = self._changed_at = device.env.now
        self._missing_since = math.inf

    def look(self) -> str | None:
        """What is wrong, if anything is."""
        device = self._device
        self._reading = reading = device.read(EVAPORATOR).value
        now = device.env.now
        setpoint = device.setting(SETPOINT) if SETPOINT in device.actuators else 0.0
        duty = device.setting(HEATER) if HEATER in device.actuators else 0.0
        is_heating = setpoint > 0 or duty > 0
        if reading > self._limit:
            return f"the evaporator reached {reading:.1f} °C, above its limit of {self._limit:g} °C"
        if now >= self._heat.due and not device.is_recording and (problem := self._heat.check(device, self._limit)):
            return problem
        if not reading > COLDEST_READING:  # a lost sample says nothing about whether the reading moves
            self._missing_since = min(self._missing_since, now) if is_heating else math.inf
            return "the evaporator's thermometer is open or silent" if now - self._missing_since >= OPEN_FOR else None
        self._missing_since = math.inf

        self._stall.add(reading, self._flat_out_duty(setpoint, duty), self._heat.surplus, now - self._looked_at)
        self._looked_at = now
        plant = device.plant or self._heat.learnt
        if self._stall.heat >= self._interlock.stuck_after + (plant.lag if plant else 0.0):
            causes = "a stuck or loose thermometer, or a dead or weak heater"
            return f"heating does not raise the evaporator from {reading:.1f} °C: {causes}"
        if self._is_frozen(setpoint, is_heating):
            return f"the evaporator's thermometer is stuck at {reading:.2f} °C"
        return None

    def wait(self) -> float:
        """The seconds until the next look."""
        if not self._reading > COLDEST_READING:
            return SHORTEST_WAIT
        wait = min((self._limit - self._reading) / self._interlock.fastest_rise, LONGEST_WAIT)
        if not self._device.is_recording:
            wait = min(wait, self._heat.due - self._device.env.now)
        return max(wait, SHORTEST_WAIT)

    def _flat_out_duty(self, setpoint: float, duty: float) -> float:
        """The duty if the heater gives all that it may, and otherwise 0."""
        if duty > _FLAT_OUT or setpoint - self._reading > 5:
            return 1.0
        is_at_cap = duty > 0 and duty > _FLAT_OUT * self._device.actuators[HEATER].high
        return duty if is_at_cap and self._device.plant is None else 0.0  # a plant tells what a capped heater can do

    def _is_frozen(self, setpoint: float, is_heating: bool) -> bool:
        device, reading, now = self._device, self._reading, self._device.env.now
        may_rest = device.is_thermometer_smoothed and abs(reading - setpoint) < 0.01
        if reading != self._last_value or not is_heating or may_rest:
            self._changed_at = now
            self._last_value = reading
        # Frozen below its set-point, a reading winds the heater up quickly.
        patience = self._interlock.stuck_after if setpoint - reading > 1 else self._interlock.frozen_after
        if abs(reading - setpoint) < AT_SETPOINT:
            patience = max(patience, FEWEST_FROZEN_AT_SETPOINT / device.rate)
        if now - self._changed_at < patience:
            return False
        # Polls that happen to agree prove little, so look at the samples between them too.
        since = max(now - max(patience, 17 / device.rate), device.released)
        readings = device.samples([EVAPORATOR], range(int(since * device.rate) + 1, int(now * device.rate)))[0]
        return len(readings) >= 15 and not (abs(readings - reading) > 1e-4).any()
