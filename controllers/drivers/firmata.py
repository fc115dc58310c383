"""The driver for stock StandardFirmata, which has no checksums, no clock and no cut-offs."""

import re
from typing import Annotated

import numpy as np

from enose.controllers.device import Actuator, DeviceError
from enose.controllers.drivers.base import Input, Instrument, InstrumentSpec, Readings, Wiring
from enose.controllers.drivers.link import Host
from enose.physics.errors import InputError
from enose.physics.schema import Unit, Voltage

_BOOT_TIME = 5.0
_DIGITAL, _PWM = 1, 3
_VERSION = re.compile(rb"\xf9[\x02\x03][\x00-\x1f]")
_RESTART = re.compile(rb"\xf9[\x02\x03][\x00-\x1f]\xf0\x79")  # version, then the firmware's name


class FirmataSpec(InstrumentSpec):
    baud: int = 57600
    reference: Voltage = 5.0
    interval: Annotated[float, Unit("s", "ms", low=10, high=10000)] | None = None
    """Between scans. By default the rig's rate decides; Firmata 2.3 goes no faster than 10 ms."""

    def input(self, name: str) -> Input:
        if not re.fullmatch(r"a(\d|1[0-5])", name):
            raise InputError(f"there is no input {name!r}; use A0 to A15")
        return Input("count", 1024, self.reference)

    def output(self, name: str) -> Actuator:
        match = re.fullmatch(r"(d|pwm)([1-9]\d?)", name)
        if not match or int(match[2]) in (1, 13):
            raise InputError(
                f"cannot use output {name!r}; write D7 for a switch or PWM6 for a duty. "
                "Pins 0 and 1 carry the serial link, and pin 13 flashes at every start"
            )
        return Actuator(name, is_switch=match[1] == "d")

    def connect(self, wiring: Wiring, host: Host) -> "Firmata":
        return Firmata(self, wiring, host)


def _pin(output: str) -> int:
    return int(output.lstrip("dpwm"))


class Firmata(Instrument):
    def __init__(self, spec: FirmataSpec, wiring: Wiring, host: Host) -> None:
        wanted = [int(name[1:]) for name in wiring.inputs]
        self._inputs = sorted(wanted) or [0]  # the stream also shows that the board is alive
        self._columns = [self._inputs.index(pin) for pin in wanted]
        self._outputs = wiring.outputs
        if len(set(map(_pin, self._outputs))) < len(self._outputs):
            raise InputError("a Firmata pin is used both as a switch and for PWM")
        self.period = spec.interval or min(int(1000 / wiring.rate + 1e-9), 100) / 1000
        if self.period < max(0.01, 30 * len(self._inputs) / spec.baud / 0.9):
            raise InputError(f"Firmata cannot send {len(self._inputs)} inputs every {self.period * 1000:g} ms")
        super().__init__(spec, host)
        # With no checksum, only a whole scan with no stray byte after it can be trusted.
        messages = b"".join(bytes([0xE0 + pin]) + rb"[\x00-\x7f][\x00-\x07]" for pin in self._inputs)
        self._scan = re.compile(messages + rb"(?![\x00-\x7f])")
        self._buffer = b""
        self._scans: list[bytes] = []
        self._switches = 0
        self._is_started = self._has_restarted = False

    def start(self) -> None:
        # Opening the port resets a Mega, and its bootloader stays for as long as bytes keep coming. So listen first.
        self.expect(lambda: any(byte >= 0xE0 for byte in self.link.read()) or None, _BOOT_TIME)
        for _ in range(round(_BOOT_TIME / 0.5)):
            if self._exchange(b"\xf9", _VERSION, 0.5):
                break
        else:
            raise DeviceError("no Firmata answers; check the port and baud rate, and that StandardFirmata is on it")
        self.host.sleep(0.2)  # the first version report comes from inside its set-up, which then resets the pins
        milliseconds = round(self.period * 1000)
        self.link.write(bytes([0xF0, 0x7A, milliseconds & 127, milliseconds >> 7, 0xF7]))
        self.link.write(b"".join(bytes([0xC0 + pin, pin in self._inputs]) for pin in range(16)))
        for name in self._outputs:
            self.link.write(bytes([0xF4, _pin(name), _DIGITAL if name[0] == "d" else _PWM]))
            self.write(name, 0)
        self._pin_state(2)  # once this is answered, everything before it has taken effect
        self._scans.clear()
        self._buffer, self._is_started = _RESTART.sub(b"", self._buffer), True

    def poll(self) -> Readings | None:
        self._receive()
        if self._has_restarted:
            raise DeviceError("the board restarted; check its power supply")
        if not self._scans:
            return None
        raw = np.frombuffer(b"".join(self._scans), np.uint8).reshape(len(self._scans), -1, 3)[:, self._columns]
        self._scans.clear()
        return Readings(np.where(raw[..., 0] == 0xFF, np.nan, raw[..., 1] + 128.0 * raw[..., 2]))

    def write(self, output: str, value: float) -> None:
        pin, level = _pin(output), round(value * 255)
        if output[0] == "d":  # Firmata before 2.5 writes whole ports only
            self._switches = self._switches & ~(1 << pin) | bool(value) << pin
            port = self._switches >> pin // 8 * 8 & 255
            command = bytes([0x90 + pin // 8, port & 127, port >> 7])
        else:
            command = bytes([0xF0, 0x6F, pin, level & 127, level >> 7, 0xF7])
        for _ in range(3):
            self.link.write(command)
            if abs(self.setting(output) - value) <= 1 / 255:
                return
        raise DeviceError(f"{output} did not take the value {value:g}")

    def setting(self, output: str) -> float:
        mode, state = self._pin_state(_pin(output))
        if state and mode != (_DIGITAL if output[0] == "d" else _PWM):
            raise DeviceError(f"{output} is in mode {mode}")
        return state / 255 if mode == _PWM else float(bool(state))

    def _pin_state(self, pin: int) -> tuple[int, int]:
        reply = re.compile(rb"\xf0\x6e" + re.escape(bytes([pin])) + rb"([\x00-\x7f])([\x00-\x7f]{1,2})\xf7")
        for _ in range(3):
            if match := self._exchange(bytes([0xF0, 0x6D, pin, 0xF7]), reply, 0.4):
                return match[1][0], sum(part << 7 * place for place, part in enumerate(match[2]))
        raise DeviceError(f"the board does not report pin {pin}")

    def _exchange(self, request: bytes, reply: re.Pattern[bytes], seconds: float) -> re.Match[bytes] | None:
        self._receive()  # anything that came before the request is not its answer
        self.link.write(request)
        heard = bytearray()

        def check() -> re.Match[bytes] | None:
            heard.extend(self._receive())
            return reply.search(bytes(heard))

        return self.expect(check, seconds)

    def _receive(self) -> bytes:
        data = self.link.read()
        self._buffer += data
        self._has_restarted |= self._is_started and bool(_RESTART.search(self._buffer))
        end = 0
        for match in self._scan.finditer(self._buffer):
            skipped = self._buffer[end : match.start()]
            damaged = max(skipped.count(0xE0 + pin) for pin in self._inputs) if skipped and self._is_started else 0
            self._scans += [b"\xff" * len(match[0])] * damaged + [match[0]]
            self.rejected += damaged
            end = match.end()
        self._buffer = self._buffer[max(end, len(self._buffer) - 1024) :]
        return data
