"""The Modbus driver against pymodbus's server, over TCP and over RTU on a pty."""

import asyncio
import os
import select
import socket
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

from enose.controllers.bench import Bench
from enose.controllers.device import DeviceError
from enose.controllers.device_file import DeviceFile
from enose.twin.emulator import EmulatorServer

from .rigs import assert_contract, device_file, needs_posix, ramp_cable

pytest.importorskip("pymodbus")
from pymodbus import FramerType
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice


@contextmanager
def controller(framer=FramerType.SOCKET):
    """A CN7500's map at 64.8 °C, left running. It clamps its set-point to 150 °C without saying so."""
    state = SimpleNamespace(is_running=True, writes=0, word=648)

    async def act(function, start, address, count, registers, values):
        state.writes += bool(values)
        if function == 5 and values:
            state.is_running = bool(values[0])
        elif function == 2:
            registers[:] = [0xFFFF * state.is_running] * len(registers)
        elif function == 6 and values:
            values[0] = min(values[0], 1500)
        elif function == 3:
            registers[0x1000 - start] = state.word

    async def start():
        bits = [[SimData(0x0810, values=[False] * 16, datatype=DataType.BITS)] for _ in range(2)]
        words = [[SimData(0x1000, values=[648, 650], datatype=DataType.REGISTERS)] for _ in range(2)]
        server = ModbusTcpServer(SimDevice(1, (*bits, *words), action=act), framer=framer, address=("127.0.0.1", 0))
        await server.serve_forever(background=True)
        return server

    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    server = asyncio.run_coroutine_threadsafe(start(), loop).result()
    state.address = server.transport.sockets[0].getsockname()
    state.port = "socket://{}:{}".format(*state.address)
    try:
        yield state
    finally:
        asyncio.run_coroutine_threadsafe(server.shutdown(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@contextmanager
def serial_line(address):
    """A pty wired to the server. `line.hold` keeps one reply back until the next request is out."""
    ours, theirs = os.openpty()
    line, stop = SimpleNamespace(port=os.ttyname(theirs), hold=False, requests=b""), threading.Event()

    def carry(server):
        held = b""
        while not stop.is_set():
            ready = select.select([ours, server], [], [], 0.02)[0]
            if ours in ready:
                line.requests += (request := os.read(ours, 256))
                os.write(ours, held) if held else server.send(request)
                held = b""
            if server in ready:
                reply = server.recv(256)
                held, line.hold = (reply, False) if line.hold else (b"", line.hold)
                os.write(ours, b"" if held else reply)

    with socket.create_connection(address) as server:
        thread = threading.Thread(target=carry, args=[server])
        thread.start()
        try:
            yield line
        finally:
            stop.set()
            thread.join()
            os.close(ours)
            os.close(theirs)


def oven(port, hands_off=False, **options):
    instrument = {"driver": "modbus", "port": port, "rate": "5 Hz", **options}
    file = device_file(instrument, {"evaporator": "temperature"}, {"setpoint": "setpoint"}, "5 Hz")
    return Bench(file, hands_off=hands_off)


def test_it_passes_the_contract_and_stops_the_controller():
    with controller() as state:
        with oven(state.port) as bench:
            assert not state.is_running
            assert_contract(bench)
            bench.write("setpoint", "65 degC")
            assert state.is_running
        assert not state.is_running


def test_hands_off_writes_nothing():
    with controller() as state:
        with oven(state.port, hands_off=True) as bench:
            assert bench.setting("setpoint") == 65
        assert (state.writes, state.is_running) == (0, True)


def test_a_clamped_write_a_wrong_map_and_a_broken_thermocouple_are_caught():
    with controller() as state:
        with oven(state.port) as bench:
            with pytest.raises(DeviceError, match="took 150 °C"):
                bench.write("setpoint", "200 degC")
            assert not state.is_running
            state.word = 0x8003
            bench.env.run(until=bench.env.now + 0.5)
            assert np.isnan(bench.read("evaporator").value)
        with pytest.raises(DeviceError, match="refused address 0x2000"):
            oven(state.port, temperature_register=0x2000)


@needs_posix
def test_rtu_frames_and_a_late_reply():
    with controller(FramerType.RTU) as state, serial_line(state.address) as line, oven(line.port) as bench:
        bench.write("setpoint", "70 degC")
        assert bytes.fromhex("01 06 10 01 02 bc dc 1b") in line.requests
        line.hold = True
        while line.hold:
            bench.env.run(until=bench.env.now + 0.01)
        assert bench._stations["box"].instrument._register(0x1001) == 70  # and not the temperature's late reply
        assert bench.rejected["box"] >= 1


def test_a_rig_of_two_instruments():
    with controller() as state, EmulatorServer(ramp_cable(), tcp=0) as board:
        file = {
            "rate": "100 Hz",
            "instruments": {
                "oven": {"driver": "modbus", "port": state.port},
                "adc": {"driver": "enose", "port": board.port},
            },
            "channels": {
                "s": {"instrument": "adc", "input": "A0", "unit": "count"},
                "evaporator": {"instrument": "oven", "input": "temperature"},
            },
        }
        with Bench(DeviceFile.parse(file)) as bench:
            bench.env.run(until=1.2)
            counts, celsius = bench.samples(["s", "evaporator"], range(120))
    assert set(np.diff(counts) % 1021) == {7}
    assert set(celsius[~np.isnan(celsius)]) == {64.8}
    assert np.isnan(celsius).mean() < 0.5
