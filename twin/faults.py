"""Rig faults that the twin can inject, for testing controllers."""

import math
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from enose.controllers.device import EVAPORATOR
from enose.physics.errors import InputError
from enose.physics.schema import Duration, Percent, Spec
from enose.physics.units import ZERO_CELSIUS


class Fault(Spec):
    kind: Literal[
        "stuck-valve",
        "stuck-vent",
        "dead-heater",
        "weak-pump",
        "open-sensor",
        "stuck-thermometer",
        "open-thermometer",
        "detached-thermometer",
    ]
    """A stuck valve stays as it was. A thermometer fault also blinds the device's own thermostat."""
    at: Duration = 0.0
    """From the start of the campaign."""
    duration: Duration | None = None
    """The default is for good."""
    channel: str | None = None
    """The open sensor."""
    strength: Percent = 0.3
    """The share of its flow that a weak pump still gives, or of the block's rise that a detached thermometer sees."""

    @model_validator(mode="after")
    def _names_a_channel(self) -> Self:
        if (self.kind == "open-sensor") != (self.channel is not None):
            raise InputError("'channel' is needed for an open-sensor fault, and for no other")
        return self

    @property
    def false_channel(self) -> str | None:
        """The channel whose readings the fault replaces."""
        return EVAPORATOR if self.kind in ("stuck-thermometer", "open-thermometer") else self.channel


class ActiveFaults:
    """Which faults hold now, and what the channels that they spoil have read, and when."""

    def __init__(self) -> None:
        self._active: list[tuple[Fault, list[float]]] = []
        self.false_readings: dict[str, list[list[float]]] = {}

    def begin(self, fault: Fault, now: float, reading: float, channels: Sequence[str]) -> None:
        self._active.append((fault, span := [now, math.inf, reading]))
        for channel in channels:
            self.false_readings.setdefault(channel, []).append(span)

    def end(self, fault: Fault, now: float) -> None:
        self._active.pop([active for active, _ in self._active].index(fault))[1][1] = now

    def of_kind(self, kind: str) -> Fault | None:
        return next((fault for fault, _ in self._active if fault.kind == kind), None)

    @property
    def false_temperature(self) -> float:
        """What the thermostat sees, in K, or 0 if it sees the truth. An open thermometer seems ice-cold to it."""
        readings = [span[2] for fault, span in self._active if fault.false_channel == EVAPORATOR]
        return ZERO_CELSIUS + float(np.nan_to_num(readings[-1])) if readings else 0.0

    def spoil(self, channel: str, times: np.ndarray, values: np.ndarray) -> None:
        for start, end, reading in self.false_readings[channel]:
            values[(times >= start) & (times < end)] = reading
