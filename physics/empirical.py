"""A channel whose physics is unknown, such as one with its baseline taken off. Its reading is linear in each gas."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from enose.physics.air import Air
from enose.physics.kinetics import TWO_POOL_TIMES, changed_share, two_pool_parameters, two_pool_unknowns, two_pools
from enose.physics.readouts import Electronics, Meter
from enose.physics.scatter import Changeable, Changes
from enose.physics.schema import Percent, Spec, TimeConstant, Unit
from enose.physics.transducer import Parameters, Pools, Transducer
from enose.physics.unknowns import Clues, Unknown
from enose.physics.vapour import Real


class Slope(Spec):
    slope: Annotated[float, Unit("", "1/ppm", -1e30, 1e30)]
    """The steady change of the reading for each ppm."""


class Empirical(Transducer):
    """A reading that follows each gas in proportion. Plain numbers are in the channel's own unit."""

    kind: Literal["empirical"] = "empirical"
    reads_in: str = Field("", max_length=200)
    gases: dict[str, Slope] = {}  # noqa: RUF012
    offset: float = 0.0
    """The reading in clean air."""
    span: float = Field(1.0, gt=0)
    """A usual response. The scatter of `zero` is a share of it."""
    rise: TimeConstant = 3.0
    recovery: TimeConstant = 10.0
    slow_share: Percent = 0.2
    slow_rise: TimeConstant = 20.0
    slow_recovery: TimeConstant = 60.0
    white_noise: float = Field(0.0, ge=0)
    flicker_noise: float = Field(0.0, ge=0)
    resolution: float = Field(0.0, ge=0)

    inert: ClassVar = Slope.model_construct(slope=0.0)
    strength: ClassVar = "slope"
    time_constants: ClassVar = TWO_POOL_TIMES
    ages_by: ClassVar = ("sensitivity",)
    may_lower: ClassVar = True
    zero: ClassVar = 0.0
    """Only scatter moves it."""

    @property
    def forgetting(self) -> tuple[str, ...]:
        return "recovery", "slow_recovery"

    @classmethod
    def respond(cls, p: Parameters, air: Air, pools: Pools) -> np.ndarray:
        """Gases that raise the reading and gases that lower it each have their pools."""
        slopes = p["gases.slope"]
        raised = two_pools(pools, "raised", np.maximum(slopes, 0.0) @ air.fractions, p)
        lowered = two_pools(pools, "lowered", np.maximum(-slopes, 0.0) @ air.fractions, p)
        return cls.resting_level(p) + raised - lowered

    def readout(self, electronics: Electronics) -> Meter:
        noise = {"white": self.white_noise, "flicker": self.flicker_noise, "resolution": self.resolution}
        return Meter(self.reads_in, **noise, needs_doubles=abs(self.offset) > 1e3 * self.span)

    @classmethod
    def changeable(cls) -> Mapping[str, Changeable]:
        return {"zero": Changeable(), **super().changeable(), "slow_share": Changeable()}

    @classmethod
    def changed(cls, p: Parameters, changes: Changes) -> dict[str, np.ndarray]:
        values = super().changed(p, {name: x for name, x in changes.items() if name != "zero"})
        return values | changed_share(p, changes) | {"zero": changes.get("zero", p.zero)}

    @classmethod
    def resting_level(cls, p: Parameters) -> Real:
        return p.offset + p.span * p.zero

    def as_recorded(self, unit: str, rises: bool) -> "Empirical":
        return self.replace(reads_in=unit, offset=0.0)

    @classmethod
    def unknowns(cls, clues: Clues) -> Mapping[str, Unknown]:
        strengths = Unknown(np.log(clues.strengths), 1.2, clues.is_supplied)
        return two_pool_unknowns(3.0, clues.shows_kinetics) | {"gases.strength": strengths}

    @classmethod
    def from_unknowns(cls, values: Mapping[str, np.ndarray], clues: Clues) -> dict[str, np.ndarray]:
        slopes = np.exp(values["gases.strength"]) * clues.signs * clues.is_supplied / clues.peaks
        return {"gases.slope": slopes, **two_pool_parameters(values)}

    def baseline_at(self, shift: np.ndarray) -> dict[str, np.ndarray]:
        return {"offset": self.offset + shift}
