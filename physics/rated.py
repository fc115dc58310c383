"""What the kinds share whose datasheets rate their drift, and whose reading is linear in each gas."""

import math
from typing import Annotated, ClassVar, Self

from enose.physics.schema import Power, TimeConstant, Unit
from enose.physics.transducer import Life, Transducer

YEARLY_SPREAD = 1 / 3
"""Assumed: how units differ in the rate at which they lose sensitivity, as a share of it."""


class Rated(Transducer):
    baseline: float
    lag: TimeConstant = 10.0
    """The time to 63 % of a step. A datasheet's t90 is 2.3 times that."""
    sensitivity_drift: Annotated[float, Unit("1/s", "%/year", -300, 300)] = 0.0
    """The mean change of the logarithm of every response, as a drift profile's `wear` takes it up."""
    baseline_drift: float = 0.0
    supply_power: Power = 0.0
    """With its electronics."""

    time_constants: ClassVar = ("lag",)
    ages_by: ClassVar = ("baseline", "sensitivity", "wear")

    @property
    def power(self) -> float:
        return self.supply_power

    def aged(self, life: Life) -> Self:
        """By its own ratings if the profile has a `wear`, and else by the profile's general causes."""
        if life.profile.wear is None:
            return self.scaled(math.exp(life.change("sensitivity")), baseline=math.exp(life.change("baseline")))
        time = life.profile.wear * life.age
        change = self.sensitivity_drift * time * max(1 + YEARLY_SPREAD * life.trait("sensitivity drift"), 0.0)
        baseline = self.baseline + self.baseline_drift * time * life.trait("baseline drift")
        return self.scaled(math.exp(min(change, 5.0))).clipped("baseline", baseline)
