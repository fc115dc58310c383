"""The enose firmware's behaviour with a twin behind it. It takes and returns frame bodies, and touches no port."""

import math
import struct
from collections.abc import Callable, Iterable

import numpy as np

from enose.controllers.device import EVAPORATOR, HEATER, HEATER_DUTY, PUMP, SETPOINT, Actuator, Device
from enose.controllers.drivers import wire
from enose.controllers.drivers.board import DUTY, THERMOMETER
from enose.controllers.drivers.wire import Fault
from enose.controllers.heat_balance import HeatBalance, Stall, surplus_duty
from enose.controllers.plant import Plant
from enose.physics.errors import InputError, RunError

_SHORTEST_PERIOD = 100
_HARD_LIMIT = 12000
_BUILT_IN = {EVAPORATOR: THERMOMETER, HEATER_DUTY: DUTY}


class Emulator:
    """`build(rate, adc_bits)` makes a fresh twin each time a host starts the board. Times are in microseconds.

    In lockstep the host says how far the board may run, so that it cannot outrun a controller.
    """

    def __init__(self, build: Callable[[float, int], Device], rate: float, is_lockstep: bool = False) -> None:
        self._build, self.is_lockstep = build, is_lockstep
        self.device = build(rate, 10)
        channels = self.device.channels
        counted = [name for name, channel in channels.items() if channel.unit == "count"][: wire.ANALOG_INPUTS]
        self._analog, self._extras = counted, [name for name in channels if name not in (*counted, *_BUILT_IN)]
        if len(self._extras) > 250:
            raise InputError(f"the protocol carries at most {wire.ANALOG_INPUTS + 250} channels")
        self.outputs = _wired(self.device.actuators.values())
        """The twin's actuator behind each output."""
        self.clock_offset = self._tag = 0
        self._period = round(1e6 / rate)
        self.reset()

    @property
    def inputs(self) -> dict[str, str]:
        """The input that carries each of the twin's channels."""
        wired = {name: f"A{k}" for k, name in enumerate(self._analog)} | _BUILT_IN
        wired |= {name: f"X{k}" for k, name in enumerate(self._extras)}
        return {name: wired[name] for name in self.device.channels}

    def reset(self) -> None:
        self.session = self.elapsed = self.horizon = self._sequence = self._last_command = 0
        self._load_tag: int | None = None
        self._stall = Stall(step=1.0)
        self._balance = HeatBalance()
        self._plant: Plant | None = None
        self._air_outputs: list[str] = []
        self._switch_off(Fault.NONE)

    def obey(self, body: bytes) -> list[bytes]:
        (kind, self._tag), payload = wire.HEADER.unpack_from(body), body[wire.HEADER.size :]
        self._last_command = self.elapsed
        handlers = {b"P": self._ping, b"S": self._start, b"H": self._set_plant, b"W": self._set, b"L": self._load}
        handler = handlers.get(kind)
        try:
            is_done = handler is not None and handler(payload)
        except (struct.error, ValueError, TypeError, LookupError, AttributeError, RunError):
            is_done = False  # a host's mistake must not take the server down
        return [*self._take_samples(), self._state(self._tag, not is_done)]

    def run_for(self, span: int) -> list[bytes]:
        if not self.session or span <= 0:
            return []
        bodies, end = [], self.elapsed + span
        while self.elapsed < end:
            step = min(end - self.elapsed, 500_000)
            self.elapsed += step
            if (now := self.elapsed / self._period / self.device.rate) > self.device.env.now:
                self.device.env.run(until=now)
            bodies += self._take_samples()
            self._guard(step / 1e6)
        is_waiting = self.is_lockstep and self.elapsed == self.horizon
        return [*bodies, self.announce()] if is_waiting else bodies

    def announce(self) -> bytes:
        """A state frame that answers no command."""
        return self._state(self._tag ^ 0x8000)

    def hear_host(self, within: int) -> None:
        """A command is waiting, and came at some time in the span that is about to be run."""
        self._last_command = self.elapsed + within

    def lose_host(self) -> None:
        if any(self.device.setting(name) for name in self.outputs.values()):
            self._switch_off(Fault.HOST_SILENT)

    def _ping(self, payload: bytes) -> bool:
        (self.horizon,) = wire.PING.unpack(payload)
        self.horizon = min(self.horizon, self.elapsed + 1_000_000)
        return True

    def _start(self, payload: bytes) -> bool:
        session, period, mask, bits, extras, limit, stall_time, *_ = wire.START.unpack(payload)
        is_possible = period >= _SHORTEST_PERIOD and 1 <= bits <= 16 and extras <= len(self._extras)
        if not session or not is_possible or limit > _HARD_LIMIT:
            return False
        if session != self.session:
            self.device = self._build(self.device.rate if period == self._period else 1e6 / period, bits)
            self.reset()
            self.session, self._period, self._limit, self._stall_time = session, period, limit, stall_time / 10
            pins = [pin for pin in range(wire.ANALOG_INPUTS) if mask >> pin & 1]
            self._record = wire.sample_record(len(pins), extras)
            self._counted = [self._analog[pin] for pin in pins if pin < len(self._analog)]  # the rest read 0
            self._sent = [*self._counted, *self._extras[:extras], *_BUILT_IN]
        return True

    def _set_plant(self, payload: bytes) -> bool:
        session, plant, air_outputs = wire.unpack_plant(payload)
        if not (session == self.session != 0 and plant.heating_rate > 0 and plant.cooling_time >= 1):
            return False
        self._plant = plant
        self._air_outputs = [name for name in air_outputs if name in self.outputs]
        return True

    def _set(self, payload: bytes) -> bool:
        session, index, steps = wire.SET.unpack(payload)
        output = list(wire.OUTPUTS)[index]
        if not steps and output not in self.outputs:
            return True
        may_turn_on = session == self.session != 0 and not self.fault
        if steps and (not may_turn_on or (output == SETPOINT and steps > self._limit)):
            return False
        name, value = self.outputs[output], steps / wire.OUTPUTS[output]
        self.device.write(name, f"{value} {unit}" if (unit := self.device.actuators[name].unit) else value)
        return True

    def _load(self, payload: bytes) -> bool:
        if self._tag != self._load_tag:  # a repeated command must not dose twice
            self.device.present(wire.unpack_sample(payload))
            self._load_tag = self._tag
        return True

    def _take_samples(self) -> list[bytes]:
        indices = range(self._sequence, self.elapsed // self._period + 1)
        if not self.session or not indices:
            return []
        block, counted = self.device.samples(self._sent, indices), len(self._counted)
        self._sequence = indices.stop
        self.device.release((indices.stop - 1) / self.device.rate)
        records, index = np.zeros(len(indices), self._record), np.arange(indices.start, indices.stop)
        records["kind"], records["session"], records["sequence"] = b"D", self.session, index % wire.WRAP
        records["clock"] = (self.clock_offset + index * self._period) % wire.WRAP
        records["counts"][:, :counted] = np.nan_to_num(block[:counted].T, nan=0xFFFF)
        records["extras"] = block[counted : counted + records["extras"].shape[1]].T
        celsius, records["duty"] = block[-2], np.round(block[-1] * wire.OUTPUTS[HEATER])
        records["thermometer"] = np.where(_is_plausible(celsius), np.round(celsius * 100.0), wire.NO_TEMPERATURE)
        packed, size = records.tobytes(), self._record.itemsize
        return [packed[start : start + size] for start in range(0, len(packed), size)]

    def _guard(self, seconds: float) -> None:
        """The firmware's cut-offs, after `seconds` in which no output was written."""
        if self.elapsed - self._last_command > wire.HOST_TIMEOUT * 1e6:
            self.lose_host()
        is_heating = self.device.setting(HEATER) or self.device.setting(SETPOINT)
        celsius = self.device.read(EVAPORATOR).value
        is_plausible = bool(_is_plausible(np.array(celsius)))
        is_thermostats = self.device.setting(SETPOINT) > 0
        duty = self.device.read(HEATER_DUTY).value if is_thermostats else self.device.setting(HEATER)
        if is_plausible:
            self._account_for_heat(celsius, duty, seconds)
        if not is_heating:
            return
        if not is_plausible:
            self._switch_off(Fault.THERMOMETER_OPEN_OR_SHORTED)
        elif celsius * 100 > self._limit:
            self._switch_off(Fault.OVER_TEMPERATURE)
        elif self._stall.heat > self._stall_time:
            self._switch_off(Fault.THERMOMETER_STUCK_OR_HEATER_DEAD)
        elif self._plant and not self._balance.is_sound(self._plant, celsius, self._limit / 100, 1 / self.device.rate):
            self._switch_off(Fault.THERMOMETER_DOES_NOT_FOLLOW_THE_HEAT)

    def _account_for_heat(self, celsius: float, duty: float, seconds: float) -> None:
        airflow = math.prod(self.device.setting(self.outputs[name]) for name in self._air_outputs)
        self._balance.follow(self._plant, celsius, duty, airflow, seconds)
        surplus = 0.0 if self._plant else surplus_duty(duty, celsius - self._balance.coldest)
        self._stall.add(celsius, 1.0 if duty >= 0.9 else 0.0, surplus, seconds)

    def _switch_off(self, fault: Fault) -> None:
        self.fault = fault
        for name in self.outputs.values():
            self.device.apply(name, 0.0)

    def _state(self, tag: int, is_refused: bool = False) -> bytes:
        outputs = tuple(
            round(self.device.setting(self.outputs[output]) * steps) if output in self.outputs else 0
            for output, steps in wire.OUTPUTS.items()
        )
        identity = tag, wire.VERSION, wire.IS_EMULATED | wire.IS_LOCKSTEP * self.is_lockstep, len(self._extras)
        times = (count % wire.WRAP for count in (self._sequence, self.clock_offset, self.clock_offset + self.elapsed))
        return wire.State._make((*identity, self.session, self.fault, is_refused, *times, outputs)).pack()


def _wired(actuators: Iterable[Actuator]) -> dict[str, str]:
    """Each actuator on the output of its name, or else on the first free one that has its unit."""
    free = {f"valve{number}": "" for number in range(1, 5)} | wire.LEVEL_UNITS
    outputs = {}
    for actuator in actuators:
        fitting = [actuator.name] if actuator.name in (HEATER, SETPOINT, PUMP) else []
        fitting += [output for output, unit in free.items() if unit == actuator.unit and output not in outputs]
        if not fitting:
            raise InputError(f"the emulated board has no output left for {actuator.name}; let sensors share a heater")
        outputs[fitting[0]] = actuator.name
    return outputs


def _is_plausible(celsius: np.ndarray) -> np.ndarray:
    return (celsius > -20) & (celsius < 250)
