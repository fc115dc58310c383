"""Rig faults that the twin can inject, for testing controllers."""

from typing import Literal, Self

from pydantic import model_validator

from enose.physics.errors import InputError
from enose.physics.schema import Duration, Percent, Spec


class Fault(Spec):
    kind: Literal[
        "stuck-valve", "stuck-vent", "dead-heater", "weak-pump", "open-sensor", "stuck-thermometer", "open-thermometer"
    ]
    """A stuck valve stays as it was. A thermometer fault also blinds the device's own thermostat."""
    at: Duration = 0.0
    """From the start of the campaign."""
    duration: Duration | None = None
    """The default is for good."""
    channel: str | None = None
    """The open sensor."""
    strength: Percent = 0.3
    """The share of its flow that a weak pump still gives."""

    @model_validator(mode="after")
    def _names_a_channel(self) -> Self:
        if (self.kind == "open-sensor") != (self.channel is not None):
            raise InputError("'channel' is needed for an open-sensor fault, and for no other")
        return self
