"""The enose wire protocol, version 1: SLIP frames that end in a CRC-32. docs/firmware.md specifies it."""

import json
import math
import struct
from dataclasses import asdict
from enum import IntEnum
from typing import NamedTuple
from zlib import crc32

import numpy as np

from enose.controllers.drivers.link import Splitter
from enose.controllers.plant import Plant
from enose.controllers.sample import Climate, Sample, Schedule

VERSION = 1
HOST_TIMEOUT = 1.5
ANALOG_INPUTS = 16
NO_TEMPERATURE = -32768
NO_OUTPUT = 255
WRAP = 2**32
IS_EMULATED, IS_LOCKSTEP = 1, 2
OUTPUTS = {"heater": 10000, "setpoint": 100, "pump": 10000, "valve1": 1, "valve2": 1, "valve3": 1, "valve4": 1}
"""In wire order, with the steps that make one unit."""
LEVEL_UNITS = {"volts1": "V", "volts2": "V", "celsius1": "degC", "celsius2": "degC"}
"""Further outputs that only the emulator has, for sensors' heaters."""
OUTPUTS |= {name: 1000 if unit == "V" else 100 for name, unit in LEVEL_UNITS.items()}

HEADER = struct.Struct("<cH")  # kind, tag
PING = struct.Struct("<Q")  # horizon
START = struct.Struct("<HIHBBhHfff")  # session, period, analog mask, ADC bits, extras, limit, stall time, PID
PLANT = struct.Struct("<HBB6f")  # session, pump and valve outputs, then the fields of `Plant` in order
SET = struct.Struct("<HBH")  # session, output, value
STATE = struct.Struct("<HBBBHBBIII7H")
LEVELS = struct.Struct(f"<{len(LEVEL_UNITS)}H")  # they follow the state, unless all are off

_END, _ESCAPE = b"\xc0", b"\xdb"
_CRC_RESIDUE = 0x2144DF1C


class Fault(IntEnum):
    NONE = 0
    HOST_SILENT = 1
    OVER_TEMPERATURE = 2
    THERMOMETER_OPEN_OR_SHORTED = 3
    THERMOMETER_STUCK_OR_HEATER_DEAD = 4
    THERMOMETER_DOES_NOT_FOLLOW_THE_HEAT = 5


class State(NamedTuple):
    """The board's answer to every command."""

    tag: int
    version: int
    features: int
    extras: int
    session: int
    fault: int
    is_refused: int
    sequence: int
    started: int
    clock: int
    outputs: tuple[int, ...]

    def pack(self) -> bytes:
        outputs, levels = self.outputs[:7], self.outputs[7:]
        return b"R" + STATE.pack(*self[:-1], *outputs) + (LEVELS.pack(*levels) if any(levels) else b"")

    @classmethod
    def unpack(cls, body: bytes) -> "State":
        fields = STATE.unpack_from(body, 1)
        levels = LEVELS.unpack_from(body[1 + STATE.size :].ljust(LEVELS.size, b"\0"))
        return cls._make((*fields[:10], fields[10:] + levels))


def sample_record(analog: int, extras: int) -> np.dtype:
    fields = [("kind", "S1"), ("session", "<u2"), ("sequence", "<u4"), ("clock", "<u4"), ("thermometer", "<i2")]
    return np.dtype([*fields, ("duty", "<u2"), ("counts", "<u2", (analog,)), ("extras", "<f8", (extras,))])


def frame(body: bytes) -> bytes:
    checked = body + crc32(body).to_bytes(4, "little")
    return _END + checked.replace(_ESCAPE, b"\xdb\xdd").replace(_END, b"\xdb\xdc") + _END


class Deframer:
    def __init__(self, longest: int = 8192) -> None:
        self._splitter = Splitter(_END, longest)
        self.rejected = 0

    def feed(self, data: bytes) -> list[bytes]:
        """The bodies of the intact frames that `data` completes."""
        frames = [x.replace(b"\xdb\xdc", _END).replace(b"\xdb\xdd", _ESCAPE) for x in self._splitter.feed(data) if x]
        bodies = [whole[:-4] for whole in frames if crc32(whole) == _CRC_RESIDUE and len(whole) > 4]
        self.rejected += len(frames) - len(bodies)
        return bodies


def signed(difference: int) -> int:
    """The difference of two 32-bit counters, across a wrap."""
    return (difference + WRAP // 2) % WRAP - WRAP // 2


def pack_plant(session: int, plant: Plant, pump: str | None, valve: str | None) -> bytes:
    """`pump` and `valve` are the outputs that let air through the evaporator, if they are on this board."""
    outputs = [NO_OUTPUT if name is None else list(OUTPUTS).index(name) for name in (pump, valve)]
    room = math.nan if plant.room is None else plant.room
    block = plant.heating_rate, plant.cooling_time, plant.flow_loss, plant.lag, plant.dose_cooling
    return PLANT.pack(session, *outputs, *block, room)


def unpack_plant(payload: bytes) -> tuple[int, Plant, list[str]]:
    """The session, the plant, and the outputs that let air through the evaporator."""
    session, pump, valve, *values = PLANT.unpack(payload)
    fields = dict(zip(Plant.model_fields, values, strict=True))
    if math.isnan(fields["room"]):
        del fields["room"]
    air_outputs = [name for index, name in enumerate(OUTPUTS) if index in (pump, valve)]
    return session, Plant.model_construct(**fields), air_outputs


def pack_sample(sample: Sample) -> bytes:
    return json.dumps(asdict(sample), default=np.ndarray.tolist).encode()


def unpack_sample(payload: bytes) -> Sample:
    fields = json.loads(payload)
    if plan := fields.pop("schedule", None):
        times, fractions = np.array(plan["times"], float), np.array(plan["fractions"], float)
        climate = plan.get("climate") and Climate(**{name: np.array(x, float) for name, x in plan["climate"].items()})
        fields["schedule"] = Schedule(tuple(plan["gases"]), times, fractions, climate)
    return Sample(**fields)
