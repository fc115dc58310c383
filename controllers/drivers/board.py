"""The driver for the enose firmware, and for the emulator, which speaks the same protocol."""

import math
import re
import shutil
from pathlib import Path
from secrets import randbelow
from typing import Annotated

import numpy as np
from pydantic import Field

from enose.controllers.device import Actuator, DeviceError
from enose.controllers.drivers import wire
from enose.controllers.drivers.base import Input, Instrument, InstrumentSpec, Readings, Wiring
from enose.controllers.drivers.link import Host
from enose.controllers.pid import Pid
from enose.controllers.plant import Plant
from enose.controllers.sample import Sample
from enose.physics.errors import InputError, unknown_name
from enose.physics.heater import HIGHEST_CELSIUS, HIGHEST_VOLTAGE
from enose.physics.schema import Unit, Voltage
from enose.recordings import Kind, check_writable, replacing

THERMOMETER, DUTY = "thermometer", "duty"
_BOOT_TIME = 4.0
_PING_TIME = 0.25
_RETRY_TIME = 0.05
_ATTEMPTS = 60
_LOOKAHEAD = 0.5  # how far an accelerated emulator may run on one ping; well inside its host timeout


def copy_firmware(folder: str | Path) -> Path:
    """Write the sketch and its device file into a folder, and return the sketch's path.

    The sketch takes the folder's name, as Arduino needs. If a file there was edited, nothing is written.
    """
    source, folder = Path(__file__).parents[1] / "firmware" / "enose_mega", Path(folder)
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {folder}: {error.strerror}") from None
    sketch = folder / f"{folder.resolve().name}.ino"
    originals = {folder / "device.yaml": source / "device.yaml", sketch: source / "enose_mega.ino"}
    due = [path for path in originals if not (path.is_file() and path.read_bytes() == originals[path].read_bytes())]
    for path in due:
        check_writable(path, kind=Kind.FIRMWARE)
    for path in due:
        with replacing(path, kind=Kind.FIRMWARE) as scratch:
            shutil.copyfile(originals[path], scratch)
    return sketch


class BoardSpec(InstrumentSpec):
    is_fail_safe = True
    has_watchdog = True

    limit: Annotated[float, Unit("degC", low=1, high=120)] = 100.0
    """The board switches everything off above this."""
    stall_time: Annotated[float, Unit("s", low=0.1, high=600)] = 10.0
    """It does the same after this much heat, in seconds at full power, without a rise of 1 K."""
    pid: Pid = Field(default_factory=Pid)
    """The board's thermostat."""
    reference: Voltage = 5.0
    adc_bits: int = Field(10, ge=1, le=16)

    def input(self, name: str) -> Input:
        if name in (THERMOMETER, DUTY):
            return Input("degC" if name == THERMOMETER else "")
        if re.fullmatch(r"a(\d|1[0-5])", name):
            return Input("count", 2**self.adc_bits, self.reference)
        if re.fullmatch(r"x(\d|[1-9]\d|1\d\d|2[0-4]\d)", name):
            return Input(None)
        raise InputError(f"there is no input {name!r}; use A0 to A15, {THERMOMETER} or {DUTY}")

    def output(self, name: str) -> Actuator:
        if name not in wire.OUTPUTS:
            raise unknown_name("output", name, wire.OUTPUTS)
        if name == "setpoint":
            return Actuator(name, "degC", high=self.limit)
        if unit := wire.LEVEL_UNITS.get(name):
            return Actuator(name, unit, high=HIGHEST_VOLTAGE if unit == "V" else HIGHEST_CELSIUS)
        return Actuator(name, is_switch=name.startswith("valve"))

    def connect(self, wiring: Wiring, host: Host) -> "Board":
        return Board(self, wiring, host)


class Board(Instrument):
    time: float

    def __init__(self, spec: BoardSpec, wiring: Wiring, host: Host) -> None:
        self._spec, self._period_us = spec, round(1e6 / wiring.rate)
        if self._period_us > 60e6:
            raise InputError("the enose driver needs a rate of at least one sample a minute")
        super().__init__(spec, host)
        self.period, self.time = 1 / wiring.rate, -math.inf
        self._pins = sorted(int(name[1:]) for name in wiring.inputs if name[0] == "a")
        self._extras = max((int(name[1:]) + 1 for name in wiring.inputs if name[0] == "x"), default=0)
        order = [THERMOMETER, DUTY, *(f"a{pin}" for pin in self._pins), *(f"x{k}" for k in range(self._extras))]
        self._columns = [order.index(name) for name in wiring.inputs]
        self._record = wire.sample_record(len(self._pins), self._extras)
        self._deframer = wire.Deframer()
        # Random, so that nothing left over from an earlier connection can match.
        self._session, self._tag = 1 + randbelow(0xFFFF), randbelow(0x10000)
        self._mark = b"D" + self._session.to_bytes(2, "little")
        self._bodies: list[bytes] = []
        self._answer: wire.State | None = None
        self._state: wire.State | None = None
        self._last, self._horizon, self._next_ping = -1, 0.0, 0.0
        self._failure, self._attempts = "", _ATTEMPTS

    def start(self) -> None:
        # Opening the port resets a Mega, and its bootloader stays for as long as bytes keep coming. So listen first.
        self.expect(lambda: self._deframer.feed(self.link.read()) or None, _BOOT_TIME)
        hello = self._ask(b"P", wire.PING.pack(0), attempts=2 * _ATTEMPTS)
        if hello.version != wire.VERSION:
            raise DeviceError(f"the board speaks protocol {hello.version}, not {wire.VERSION}; flash it again")
        self.is_emulated = bool(hello.features & wire.IS_EMULATED)
        self.is_lockstep = bool(hello.features & wire.IS_LOCKSTEP)
        if self._extras > hello.extras:
            raise DeviceError(f"the board has no input X{self._extras - 1}")
        spec, mask = self._spec, sum(1 << pin for pin in self._pins)
        layout = self._session, self._period_us, mask, spec.adc_bits, self._extras
        safety = round(spec.limit * 100), round(spec.stall_time * 10)
        gains = spec.pid.gain, spec.pid.integral_time, spec.pid.derivative_time
        if self._ask(b"S", wire.START.pack(*layout, *safety, *gains)).is_refused:
            wanted = f"{len(self._pins)} inputs of {spec.adc_bits} bits at {1 / self.period:g} Hz"
            raise DeviceError(f"the board refused {wanted}; lower the rate, or check adc_bits")

    def poll(self) -> Readings | None:
        self._receive()
        if self.host.now() > self._next_ping + _PING_TIME:  # the port may have overflowed, and hold only old times
            self._ask(b"P", self._ping_payload())
        if self._failure:
            raise DeviceError(self._failure)
        if self.host.now() >= self._next_ping:
            self._ping()
        if self._state is None:
            return None
        readings = self._decode(self._state.started) if self._bodies else None
        sequence = self._last + wire.signed(self._state.sequence - 1 - self._last)
        since = wire.signed(self._state.clock - self._state.started - sequence * self._period_us) / self._period_us
        self.time = max(self.time, self._last * self.period, (sequence + min(since, 0.999999)) * self.period)
        return readings

    def wait(self, seconds: float, until: float) -> None:
        if self.is_lockstep and self.time >= self._horizon - 2e-6:
            self._horizon = min(until, self.time + _LOOKAHEAD)
            self._ping()
        self.link.wait(max(min(seconds, self._next_ping - self.host.now()), 0))

    def write(self, output: str, value: float) -> None:
        index, steps = list(wire.OUTPUTS).index(output), round(value * wire.OUTPUTS[output])
        state = self._ask(b"W", wire.SET.pack(self._session, index, steps))
        if state.is_refused or state.outputs[index] != steps:
            raise DeviceError(self._failure or f"the board did not set {output} to {value:g}")

    def setting(self, output: str) -> float:
        steps = dict(zip(wire.OUTPUTS, self._ask(b"P", self._ping_payload()).outputs, strict=True))
        is_thermostats = output == "heater" and steps["setpoint"]  # that duty is a reading, and no setting
        return 0.0 if is_thermostats else steps[output] / wire.OUTPUTS[output]

    def guard_heater(self, plant: Plant, pump: str | None, valve: str | None) -> None:
        # A board that was flashed without this command refuses it. The host's own interlock still holds then.
        self._ask(b"H", wire.pack_plant(self._session, plant, pump, valve))

    @property
    def loads_samples(self) -> bool:
        return self.is_emulated

    def load(self, sample: Sample) -> bool:
        if self.is_emulated and self._ask(b"L", wire.pack_sample(sample), attempts=10 * _ATTEMPTS).is_refused:
            raise DeviceError(f"the emulated rig cannot take {sample.label}; emulate the scenario that you run")
        return self.is_emulated

    def _ping_payload(self) -> bytes:
        return wire.PING.pack(math.ceil(self._horizon / self.period * self._period_us - 1e-3))

    def _ping(self) -> None:
        self._send(self._command(b"P", self._ping_payload()))

    def _command(self, kind: bytes, payload: bytes) -> bytes:
        self._tag, self._answer = (self._tag + 1) % 0x10000, None
        return wire.frame(wire.HEADER.pack(kind, self._tag) + payload)

    def _send(self, frame: bytes) -> None:
        self.link.write(frame)
        self._next_ping = self.host.now() + _PING_TIME

    def _ask(self, kind: bytes, payload: bytes, attempts: int = 0) -> wire.State:
        frame = self._command(kind, payload)
        for _ in range(attempts or self._attempts):
            self._send(frame)
            if answer := self.expect(self._receive, _RETRY_TIME + len(frame) * 1e-6):
                self._attempts = _ATTEMPTS
                return answer
        self._attempts = 4  # a dead board must not hold up switching the other instruments off
        hint = "" if self._state else "; check the port, and that the enose firmware is on it"
        raise DeviceError(f"the board does not answer{hint}")

    def _receive(self) -> wire.State | None:
        """Sort what has arrived. Returns the answer to the latest command, once it is in."""
        for body in self._deframer.feed(self.link.read()):
            if body.startswith(self._mark) and len(body) == self._record.itemsize:
                self._bodies.append(body)
            elif body[:1] == b"R" and len(body) > wire.STATE.size:
                self._note(wire.State.unpack(body))
        self.rejected, self._deframer.rejected = self.rejected + self._deframer.rejected, 0
        return self._answer

    def _note(self, state: wire.State) -> None:
        if state.tag == self._tag:
            self._answer = state
        if state.session == self._session:
            if self._state is None or wire.signed(state.sequence - self._state.sequence) >= 0:
                self._state = state
            if state.fault:
                cause = {fault.value: fault.name for fault in wire.Fault}.get(state.fault, f"fault {state.fault}")
                self._failure = f"the board switched everything off: {cause.lower().replace('_', ' ')}"
        elif self._state and state.tag == self._tag:
            self._failure = "the board restarted, which switched everything off; check its power supply"

    def _decode(self, started: int) -> Readings | None:
        records = np.frombuffer(b"".join(self._bodies), self._record)
        self._bodies.clear()
        index = self._last + (records["sequence"] - np.uint32(self._last % wire.WRAP)).view(np.int32).astype(np.int64)
        is_new = index > np.maximum.accumulate(np.concatenate(([self._last], index[:-1])))
        is_on_time = (records["clock"] - index * self._period_us - started) % wire.WRAP < self._period_us
        keep = is_new & is_on_time
        if not keep.all():
            records, index = records[keep], index[keep]
            if not len(index):
                return None
        self._last = int(index[-1])
        celsius = np.where(records["thermometer"] == wire.NO_TEMPERATURE, np.nan, records["thermometer"] / 100)
        duty = records["duty"] / wire.OUTPUTS["heater"]
        values = np.concatenate((celsius[:, None], duty[:, None], records["counts"], records["extras"]), axis=1)
        return Readings(values[:, self._columns], index * self.period)
