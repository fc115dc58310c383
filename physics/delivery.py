"""How a sample arrives once the valve opens: as a step, as an injection that overshoots, or running down."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from enose.physics.scatter import Changeable, Scatter, changed_odds
from enose.physics.schema import Percent, Spec, TimeConstant, Unit
from enose.physics.vapour import Real


class Arrival(NamedTuple):
    """The delivery of one run, or with arrays of several."""

    dose: Real
    onset: Real
    closing: Real
    overshoot: Real
    overshoot_time: Real
    run_down: Real
    run_down_time: Real

    def supply(self, since: np.ndarray) -> np.ndarray:
        """The share of the set-point that is supplied, `since` seconds after the gas began to flow."""
        burst = self.overshoot * np.exp(-since / self.overshoot_time)
        return 1 + burst + self.run_down * np.expm1(-since / self.run_down_time)


class Delivery(Spec):
    """The shape holds for metered gas and tubes. A liquid's vapour takes its shape from the evaporator or the vial."""

    overshoot: Annotated[float, Unit("", "%", high=1e6)] = 0.0
    """How far above its set-point the gas starts, as when it is injected."""
    overshoot_time: TimeConstant = 3.0
    run_down: Percent = 0.0
    """The share of the set-point that is lost in the end, as when a headspace is used up."""
    run_down_time: TimeConstant = 60.0
    scatter: Scatter | None = None
    """Of these four, of the `dose` in %, and of the valve's `onset` and `closing` in s. No dataset records it."""

    changeable: ClassVar[Mapping[str, Changeable]] = {
        "dose": Changeable(usual=0.3),
        "onset": Changeable("s", 1.0),
        "closing": Changeable("s", 1.0),
        "overshoot": Changeable(usual=0.5),
        "overshoot_time": Changeable(usual=0.3),
        "run_down": Changeable(usual=0.5),
        "run_down_time": Changeable(usual=0.3),
    }

    @model_validator(mode="after")
    def _known_scatter(self) -> Self:
        if self.scatter:
            self.scatter.check(self.changeable)
        return self

    def arrival(self, changes: Mapping[str, Real]) -> Arrival:
        change = dict.fromkeys(self.changeable, 0.0) | dict(changes)
        return Arrival(
            dose=np.exp(change["dose"]),
            onset=change["onset"],
            closing=change["closing"],
            overshoot=self.overshoot * np.exp(change["overshoot"]),
            overshoot_time=self.overshoot_time * np.exp(change["overshoot_time"]),
            run_down=changed_odds(self.run_down, change["run_down"]),
            run_down_time=self.run_down_time * np.exp(change["run_down_time"]),
        )
