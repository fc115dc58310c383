"""A measurement protocol, written as data and run as a SimPy process."""

import math
from collections.abc import Callable, Generator
from typing import Annotated, Any, Literal, Self

import simpy
from pydantic import BeforeValidator, Field, model_validator

from enose.controllers.baseline import Baseline
from enose.controllers.cycle import Cycle
from enose.controllers.device import EVAPORATOR, HEATER, SETPOINT, VALVE, VENT, Device
from enose.controllers.interlock import Interlock
from enose.controllers.pid import Pid, hold_temperature
from enose.physics.errors import InputError, RunError, unknown_name
from enose.physics.schema import Duration, Percent, Spec, Temperature, Unit
from enose.physics.units import ZERO_CELSIUS, to_unit

Process = Generator[simpy.Event, Any, Any]
Period = Annotated[float, Unit("s", low=0.01, high=3600)]
MAX_CYCLE = 30 * 86400
"""In seconds."""
_SWITCH_WORDS = {"open": 1.0, "on": 1.0, "true": 1.0, "closed": 0.0, "off": 0.0, "false": 0.0}


def _setting(value: Any) -> Any:
    return _SWITCH_WORDS.get(str(value).casefold(), value)


def _off_is_zero(value: Any) -> Any:
    return "0 degC" if str(value).casefold() in ("off", "false") else value  # YAML reads off as false


class Condition(Spec):
    """One of `at`, `above` and `below` on a channel, or `recovered`."""

    channel: str = EVAPORATOR
    at: str | None = None
    within: str = "0.5 K"
    """How near counts as `at`."""
    above: str | None = None
    below: str | None = None
    recovered: Percent | None = None
    """Every sensor is back within this share of its response, or within its noise, of its level before exposure."""

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if sum(value is not None for value in (self.at, self.above, self.below, self.recovered)) != 1:
            raise InputError("give one of at, above, below and recovered, as in {at: 65 degC} or {recovered: 5 %}")
        return self

    def limits(self, device: Device) -> tuple[float, float]:
        if self.channel not in device.channels:
            raise unknown_name("channel", self.channel, device.channels)
        unit = device.channels[self.channel].unit
        if self.at is not None:
            target = to_unit(self.at, unit, "at")
            margin = to_unit(self.within, "delta_degC" if unit == "degC" else unit, "within")
            return target - margin, target + margin
        if self.above is not None:
            return to_unit(self.above, unit, "above"), math.inf
        return -math.inf, to_unit(self.below, unit, "below")

    def test_on(self, device: Device, baseline: Baseline | None) -> Callable[[], bool]:
        if baseline is not None and self.recovered is not None:
            return lambda: baseline.recovered(f"{100 * (self.recovered or 0)} %")
        low, high = self.limits(device)
        return lambda: low <= device.read(self.channel).value <= high


class Phase(Spec):
    """Settings hold until a later phase changes them."""

    name: str
    duration: Duration | None = None
    """With `until`, the longest that the phase lasts."""
    until: Condition | None = None
    timeout: Duration = 1800.0
    """The run fails if `until` is not met by then and there is no `duration`."""
    present: bool = False
    """The sample is presented as this phase begins. The default is the first phase."""
    temperature: Annotated[Temperature | None, BeforeValidator(_off_is_zero)] = None
    """Hold the evaporator here; `off` switches the heater off."""
    set: dict[str, Annotated[float | str, BeforeValidator(_setting)]] = {}  # noqa: RUF012
    """Actuators, such as {pump: 20 %, valve: open}."""
    record: bool = False
    """The run spans the first recorded phase to the last. If none says so, all are recorded."""

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if self.duration is None and self.until is None:
            raise InputError("a phase needs a 'duration', an 'until' condition, or both")
        return self


class Protocol(Spec):
    phases: list[Phase] = Field(min_length=1, max_length=1000)
    thermostat: Literal["auto", "device", "host"] = "auto"
    """Where the PID runs. With auto it is in the device if that has a set-point."""
    pid: Pid = Field(default_factory=Pid)
    """The gains on the host."""
    period: Period = 0.2
    """Of the PID on the host."""
    poll: Period = 1.0
    """How often conditions are tested."""
    interlock: Interlock = Field(default_factory=Interlock)

    def check(self, device: Device) -> None:
        """Refuse, before anything moves, what this device cannot do."""
        for index, phase in enumerate(self.phases):
            try:
                for actuator, value in phase.set.items():
                    device.checked(actuator, value)
                if phase.until and phase.until.recovered is None:
                    phase.until.limits(device)
                elif phase.until and all(channel.role != "sensor" for channel in device.channels.values()):
                    raise InputError("the device has no sensors whose baseline could recover")
                if phase.temperature and phase.temperature > ZERO_CELSIUS:
                    self._check_heating(device, phase.temperature)
            except InputError as error:
                raise InputError(f"protocol.phases[{index}] ({phase.name}): {error}") from None

    def recorded_phases(self) -> list[Phase]:
        marked = [index for index, phase in enumerate(self.phases) if phase.record]
        return self.phases[marked[0] : marked[-1] + 1] if marked else self.phases

    def longest(self, recorded_only: bool = False) -> float:
        """An upper bound on a cycle's length, in seconds."""
        phases = self.recorded_phases() if recorded_only else self.phases
        return sum(phase.timeout if phase.duration is None else phase.duration for phase in phases)

    def timed_length(self) -> float:
        """The seconds of a cycle that its phases' durations give. A wait with no duration counts as none."""
        return sum(phase.duration or 0 for phase in self.phases)

    def control(self, device: Device, cycle: Cycle) -> Process:
        """The controller that this protocol describes."""
        env, baseline, host_loop = device.env, None, None
        loading = next((phase for phase in self.phases if phase.present), self.phases[0])
        records_all = not any(phase.record for phase in self.phases)
        watches_recovery = any(phase.until and phase.until.recovered is not None for phase in self.phases)
        has_exposed = is_recording = False
        for phase in self.phases:
            if phase is loading:
                yield device.present(cycle.sample)
            if (phase.record or records_all) and not is_recording:
                is_recording = True  # starting on a sample gives every run the same length
                if (wait := device.first_sample(env.now) / device.rate - env.now) > 1e-9:
                    yield env.timeout(wait)
            if phase.temperature is not None:
                if host_loop is not None:
                    host_loop.interrupt()
                    yield host_loop
                host_loop = self._heat(device, phase.temperature)
            for actuator, value in phase.set.items():
                device.write(actuator, value)
            exposing = (phase.record or records_all) and _is_exposing(device)
            if watches_recovery and not has_exposed:
                baseline = Baseline(device)
            has_exposed |= _is_exposing(device)
            cycle.phase(phase.name, phase.record or records_all, exposing)
            yield from self._wait(device, phase, baseline)
        if host_loop is not None:
            host_loop.interrupt()
            yield host_loop

    def _on_host(self, device: Device) -> bool:
        return self.thermostat == "host" or (self.thermostat == "auto" and SETPOINT not in device.actuators)

    def _check_heating(self, device: Device, temperature: float) -> None:
        if temperature >= self.interlock.limit:
            limit = self.interlock.limit - ZERO_CELSIUS
            raise InputError(f"temperature is not below the interlock's {limit:g} °C; raise protocol.interlock.limit")
        if EVAPORATOR not in device.channels:
            raise InputError(f"heating needs a channel named {EVAPORATOR!r}")
        device.checked(*((HEATER, 0.0) if self._on_host(device) else (SETPOINT, _celsius(temperature))))

    def _heat(self, device: Device, temperature: float) -> simpy.Process | None:
        if temperature <= ZERO_CELSIUS:
            for actuator in (SETPOINT, HEATER):
                if actuator in device.actuators:
                    device.write(actuator, f"{device.actuators[actuator].safe} {device.actuators[actuator].unit}")
        elif self._on_host(device):
            return device.env.process(hold_temperature(device, _celsius(temperature), self.pid, f"{self.period} s"))
        else:
            device.write(SETPOINT, _celsius(temperature))
        return None

    def _wait(self, device: Device, phase: Phase, baseline: Baseline | None) -> Process:
        env = device.env
        end = env.now + (phase.timeout if phase.duration is None else phase.duration)
        if phase.until is None:
            yield env.timeout(end - env.now)
            return
        is_met = phase.until.test_on(device, baseline)
        while not is_met():
            if env.now >= end - 1e-9:
                if phase.duration is None:
                    raise RunError(f"phase {phase.name!r} did not meet its condition within {phase.timeout:g} s")
                return
            yield env.timeout(min(self.poll, end - env.now))


def _celsius(temperature: float) -> str:
    return f"{temperature - ZERO_CELSIUS:.10g} degC"


def _is_exposing(device: Device) -> bool:
    return (
        VALVE in device.actuators
        and device.setting(VALVE) > 0
        and not (VENT in device.actuators and device.setting(VENT))
    )
