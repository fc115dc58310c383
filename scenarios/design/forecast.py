"""Predicted errors from runs, units and draws that had no part in the choice. The choice's own favour the winner."""

from dataclasses import dataclass

import numpy as np

from enose.recordings import Progress
from enose.scenarios.design.confirming import Array
from enose.scenarios.design.criterion import Criterion
from enose.scenarios.design.efficiency import Efficiency
from enose.scenarios.design.job import Job
from enose.scenarios.design.screening import screen
from enose.scenarios.design.uncertainty import Specimen, specimens_for, typical
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import Scenario
from enose.scenarios.sections.design import DesignSpec

MORE_DRAWS = 2
"""Times those of the choice, as an interval's ends need more than a mean does."""
UNITS_WITHOUT_DRAWS = 12


@dataclass(frozen=True)
class Forecast:
    names: list[str]
    criterion: Criterion
    specimens: list[Specimen]
    efficiency: Efficiency

    @classmethod
    def of(
        cls,
        scenario: Scenario,
        job: Job,
        spec: DesignSpec,
        efficiency: Efficiency,
        workers: Workers,
        progress: Progress | None,
    ) -> "Forecast":
        if spec.draws:
            specimens = specimens_for("forecast", spec.units, max(MORE_DRAWS * spec.draws, spec.units))
        else:
            specimens = specimens_for("forecast", max(UNITS_WITHOUT_DRAWS, spec.units))
        criterion = screen(scenario, job, specimens, workers, progress, is_choice=False)
        return cls([sensor.name for sensor in scenario.rig.sensors], criterion, specimens, efficiency)

    def error(self, array: Array) -> float:
        errors = self._by_unit(array)
        return float(errors[self._worse_side(errors)].mean())

    def error_as_written(self, array: Array) -> float:
        return float(self._by_unit(array)[: self.criterion.as_written].mean())

    def span(self, array: Array) -> tuple[float, float]:
        """Where the error of one built array lies in 95 % of the units and draws."""
        low, high = np.quantile(self._by_unit(array), [0.025, 0.975], method="weibull")
        return float(low), float(high)

    def to_confirm(self, array: Array, count: int) -> list[Specimen]:
        """Spread evenly from the best to the worst, since a few at random would mostly miss the bad ones."""
        errors = self._by_unit(array)
        side = self._worse_side(errors)
        return [self.specimens[side][place] for place in typical(errors[side], count)]

    def _worse_side(self, errors: np.ndarray) -> slice:
        """The specimens with values as written, or those with drawn ones."""
        written, drawn = slice(self.criterion.as_written), slice(self.criterion.as_written, None)
        return drawn if self.criterion.drawn and errors[drawn].mean() > errors[written].mean() else written

    def _by_unit(self, array: Array) -> np.ndarray:
        log_errors = self.criterion.by_unit([[self.names.index(name) for name in array]])[:, 0]
        return self.efficiency.errors(self.criterion.as_errors(log_errors))
