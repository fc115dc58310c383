"""The driver for Modbus temperature controllers. The default register map is the Omega CN7500's."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from enose.controllers.device import Actuator, DeviceError
from enose.controllers.drivers.base import Input, Instrument, InstrumentSpec, Readings, Wiring
from enose.controllers.drivers.link import Host, tcp_address
from enose.physics.errors import InputError, unknown_name
from enose.physics.schema import Rate, Unit

Register = Annotated[int, Field(ge=0, le=0xFFFF)]
_REPLY_TIME = 0.3
_PLAUSIBLE = (-100.0, 1000.0)  # a broken thermocouple is reported as a code far outside this


class ModbusSpec(InstrumentSpec):
    is_fail_safe = True  # it goes on regulating by itself

    baud: int = 9600
    parity: Literal["N", "E", "O"] = "N"
    stop_bits: Literal[1, 2] = 1
    address: int = Field(1, ge=1, le=247)
    rate: Rate = 2.0
    temperature_register: Register = 0x1000
    setpoint_register: Register = 0x1001
    run_coil: Register | None = 0x0814
    """The run/stop bit; null if there is none, and then "off" is a set-point of 0 °C."""
    resolution: Annotated[float, Unit("delta_degC", low=1e-3, high=10)] = 0.1

    def input(self, name: str) -> Input:
        if name != "temperature":
            raise unknown_name("input", name, ["temperature"])
        return Input("degC", is_smoothed=True)

    def output(self, name: str) -> Actuator:
        if name != "setpoint":
            raise unknown_name("output", name, ["setpoint"])
        return Actuator(name, "degC", high=min(500.0, 0x7FFF * self.resolution))

    def connect(self, wiring: Wiring, host: Host) -> "Modbus":
        return Modbus(self, wiring, host)


class Modbus(Instrument):
    def __init__(self, spec: ModbusSpec, wiring: Wiring, host: Host) -> None:
        try:
            from pymodbus.client import ModbusSerialClient, ModbusTcpClient
            from pymodbus.exceptions import ModbusException
        except ImportError:
            raise InputError("the modbus driver needs pymodbus: install enose-twin with its [modbus] extra") from None
        logging.getLogger("pymodbus").setLevel(logging.CRITICAL)  # it would print each timeout over the live view
        self._spec, self.host, self.period, self._width = spec, host, 1 / spec.rate, len(wiring.inputs)
        self._errors = ModbusException, OSError
        options: dict[str, Any] = {"timeout": _REPLY_TIME, "retries": 0}
        serial: dict[str, Any] = {"baudrate": spec.baud, "parity": spec.parity, "stopbits": spec.stop_bits}
        address = tcp_address(spec.port)
        self._client: Any = (
            ModbusTcpClient(address[0], port=address[1], **options)
            if address
            else ModbusSerialClient(spec.port, **serial, **options)
        )
        self._next_poll, self._is_in_step = 0.0, False

    def start(self) -> None:
        if not self._client.connect():
            raise DeviceError(f"cannot open {self._spec.port}: it is missing, or another program is using it")
        self._register(self._spec.temperature_register, attempts=5)

    def poll(self) -> Readings | None:
        if self.host.now() < self._next_poll:
            return None
        self._next_poll = self.host.now() + self.period
        try:
            celsius = self._register(self._spec.temperature_register, attempts=1)
        except DeviceError:
            return None  # a gap; the rig gives up when it lasts
        return Readings(np.full((1, self._width), celsius if _PLAUSIBLE[0] < celsius < _PLAUSIBLE[1] else np.nan))

    def wait(self, seconds: float, until: float) -> None:
        self.host.sleep(max(min(seconds, self._next_poll - self.host.now()), 0))

    def write(self, output: str, value: float) -> None:
        spec = self._spec
        if value or spec.run_coil is None:
            self._call(self._client.write_register, spec.setpoint_register, round(value / spec.resolution))
            # Some controllers acknowledge a value that they then clamp. Do not start on such a one.
            if abs((taken := self._register(spec.setpoint_register)) - value) > spec.resolution:
                raise DeviceError(f"the controller took {taken:g} °C for a set-point of {value:g} °C; check its limits")
        if spec.run_coil is not None:
            self._call(self._client.write_coil, spec.run_coil, bool(value))
            if self._is_running() != bool(value):
                raise DeviceError(f"the controller did not {'start' if value else 'stop'}")

    def setting(self, output: str) -> float:
        return self._register(self._spec.setpoint_register) if self._is_running() else 0.0

    def close(self) -> None:
        with suppress(OSError):
            self._client.close()

    def _is_running(self) -> bool:
        coil = self._spec.run_coil
        return coil is None or bool(self._call(self._client.read_discrete_inputs, coil).bits[0])

    def _register(self, register: int, attempts: int = 3) -> float:
        word = self._call(self._client.read_holding_registers, register, attempts=attempts).registers[0]
        return round(((word + 0x8000) % 0x10000 - 0x8000) * self._spec.resolution, 6)

    def _call(self, request: Callable[..., Any], address: int, *value: object, attempts: int = 3) -> Any:
        for _ in range(attempts):
            try:
                if not self._is_in_step:  # RTU replies carry no tag, so after a timeout the next may be the late one
                    request(address, *value, device_id=self._spec.address)
                    self.host.sleep(0.05)
                reply = request(address, *value, device_id=self._spec.address)
            except self._errors:
                self._is_in_step = False
                self.rejected += 1
                continue
            self._is_in_step = True
            if reply.isError():
                raise DeviceError(f"the controller refused address {address:#06x} (exception {reply.exception_code})")
            return reply
        raise DeviceError("the controller does not answer; check its address, baud rate, parity and protocol")
