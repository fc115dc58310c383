"""Predicted errors from runs, units and draws that had no part in the choice. The choice's own favour the winner."""

from dataclasses import dataclass

import numpy as np

from enose.recordings import Progress
from enose.scenarios.design.confirming import Array
from enose.scenarios.design.criterion import Criterion
from enose.scenarios.design.efficiency import Efficiency
from enose.scenarios.design.job import Job
from enose.scenarios.design.screening import screen
from enose.scenarios.design.uncertainty import Draw, Values, draws_for, typical_draws
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import Scenario

UNITS = 4
"""With the values as written."""
MORE_DRAWS = 2
"""Times those of the choice, as an interval's ends need more than a mean does."""


@dataclass(frozen=True)
class Forecast:
    names: list[str]
    criterion: Criterion
    draws: list[Draw]
    efficiency: Efficiency

    @classmethod
    def of(
        cls,
        scenario: Scenario,
        job: Job,
        draws: int,
        efficiency: Efficiency,
        workers: Workers,
        progress: Progress | None,
    ) -> "Forecast":
        fresh = draws_for("forecast", MORE_DRAWS * draws)
        criterion = screen(
            scenario, job, workers, progress, purpose="forecast", units=UNITS, draws=fresh, is_choice=False
        )
        return cls([sensor.name for sensor in scenario.rig.sensors], criterion, fresh, efficiency)

    def error(self, array: Array) -> float:
        errors = self._by_unit(array)
        return float(max(side.mean() for side in np.split(errors, [UNITS]) if len(side)))

    def error_as_written(self, array: Array) -> float:
        return float(self._by_unit(array)[:UNITS].mean())

    def span(self, array: Array) -> tuple[float, float]:
        """Where the error of one built array lies in 95 % of the units and draws."""
        low, high = np.quantile(self._by_unit(array), [0.025, 0.975], method="weibull")
        return float(low), float(high)

    def values_to_confirm(self, array: Array, units: int) -> list[Values]:
        """Those under which the array does worse. A few random draws would mostly miss the bad ones."""
        errors = self._by_unit(array)
        if not self.draws or errors[UNITS:].mean() <= errors[:UNITS].mean():
            return [None] * units
        return list(typical_draws(self.draws, errors[UNITS:], units))

    def _by_unit(self, array: Array) -> np.ndarray:
        log_errors = self.criterion.by_unit([[self.names.index(name) for name in array]])[:, 0]
        return self.efficiency.errors(self.criterion.as_errors(log_errors))
