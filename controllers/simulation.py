"""What a campaign can do with a simulated device, and never with a real one."""

from typing import Any, Protocol

import simpy

from enose.controllers.sample import Sample
from enose.physics.scatter import Occasion


class Simulation(Protocol):
    """Rigs and conditions are those of `enose.twin`."""

    env: simpy.Environment
    new_rig: Any
    """The rig before any ageing."""
    gases: list[str]
    """All that it has met."""

    @property
    def conditions(self) -> Any: ...

    def set_conditions(self, conditions: Any, keep_schedule: bool = False) -> None:
        """With `keep_schedule`, they hold only where the sample's schedule does not set the climate."""

    def vary(self, occasion: Occasion) -> None:
        """Draw the scatter for a run."""

    def retune(self, rig: Any) -> None:
        """Go on with other values for the same sensors."""

    def has_sampled(self, sample: Sample) -> bool:
        """Whether the controller has done its part to bring this sample to the sensors, faults apart."""
