"""What the header and the Arduino example say about the channels and their timing."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from enose.classifiers.curves.inputs import Inputs
from enose.classifiers.deployment.c_text import number
from enose.recordings import conversion, is_convertible
from enose.recordings.steps import step_of

ANALOG_PINS = 16
"""Of an Arduino Mega."""


@dataclass(frozen=True)
class Wire:
    name: str
    unit: str
    reading: str
    """A C expression. It is NaN until the user has filled in what it `lacks`, so a guess never gets an answer."""
    lacks: str = ""


def wiring(inputs: Inputs) -> dict[str, Any]:
    names = inputs.names(np.arange(inputs.shape[0]))
    pairs = list(zip(names, inputs.units or [""] * len(names), strict=True))
    knows_exposure = inputs.onset is not None and inputs.onset >= 0 and inputs.rate
    return {
        "channels": [Wire(name, unit, *_reading(place, name, unit)) for place, (name, unit) in enumerate(pairs)],
        "channels_id": f"0x{zlib.crc32(ascii(pairs).encode()):08X}UL",
        "rate": inputs.rate or 0.0,
        "exposure_sample": round((inputs.onset or 0) * (inputs.rate or 0)) if knows_exposure else -1,
    }


def _reading(place: int, name: str, unit: str) -> tuple[str, str]:
    """The expression, and what it lacks."""
    if unit and place < ANALOG_PINS and not step_of(name):
        if unit in ("count", "counts"):
            return f"analogRead(A{place})", ""
        for base, call, lacks in (
            ("V", f"volts(A{place})", ""),
            ("ohm", f"ohms(A{place}, NAN)", "the load resistor in ohms"),
            ("S", f"1 / ohms(A{place}, NAN)", "the load resistor in ohms"),
        ):
            if is_convertible(base, unit):
                factor = conversion(base, unit)[0]
                return (call if factor == 1 else f"{call} * {number(factor)}"), lacks
    return "NAN", "how to read it"
