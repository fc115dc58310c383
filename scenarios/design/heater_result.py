"""What the design of a heater profile found."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from enose.physics.display import Shown
from enose.physics.heater import Heater
from enose.recordings import some
from enose.scenarios.design.job import Job
from enose.scenarios.design.profiles import beyond_the_data
from enose.scenarios.design.result import MUCH_DRIFT, save_design, stage_names
from enose.scenarios.design.score import Score
from enose.scenarios.scenario import Scenario
from enose.scenarios.trust import trust_lines
from enose.twin.rig import Rig


class Tried(NamedTuple):
    heater: Heater
    power: float
    predicted: float
    """For one sensor, on the runs that the search had. So it flatters the designed ones."""
    trial_error: float
    """Of the model on other runs, with up to two of the scanned sensors."""


class Scored(NamedTuple):
    """On runs and units that had no part in the choice."""

    heater: str
    power: float
    """Of the whole rig, in W."""
    score: Score

    def summary(self) -> dict[str, Any]:
        stages = {stage: float(errors.mean()) for stage, errors in self.score.errors.items()}
        return {"heater": self.heater, "power": self.power, **self.score.summary(), **stages}


@dataclass(frozen=True)
class HeaterDesign(Shown):
    scenario: Scenario
    """The scenario with the chosen heater."""
    job: Job
    heater: Heater
    """A stock profile or the rig's own, if no designed one did better in the trial."""
    max_power: float
    chosen: Scored
    stock: Scored | None
    """The best of Bosch's profiles within `max_power`, under its best duty cycle."""
    written: Scored | None
    """The scenario's own heaters, whatever they draw. None if they scan too seldom for its runs."""
    finalists: list[Tried]
    """Best first."""
    left_out: list[str]
    """Stock profiles that could not scan often enough within the budget."""
    screened: int

    def __repr__(self) -> str:
        return self._one_line(self.scenario.name, f"{self.heater}; synthetic error {self.score}")

    @property
    def rig(self) -> Rig:
        return self.scenario.rig

    @property
    def sensors(self) -> list[str]:
        return [sensor.name for sensor in self.rig.sensors]

    @property
    def score(self) -> Score:
        return self.chosen.score

    @property
    def power(self) -> float:
        return self.chosen.power

    @property
    def stages(self) -> dict[str, str]:
        return stage_names(self.job, self.score)

    def warnings(self) -> list[str]:
        scanned, notes = [sensor for sensor in self.rig.sensors if sensor.heating], []
        if self.written and self.written.heater == self.chosen.heater:
            notes.append("No other profile did better in the trial than the rig's own.")
        elif self.heater.profile:
            notes.append("No designed profile did better in the trial than this one of Bosch's.")
        elif self.stock and self.score.error >= self.stock.score.interval[0]:
            notes.append("The gain over the best stock profile is within what chance can give.")
        peaks = [sensor.origin_of(f"gases.{gas}.peak_shift")[0] for sensor in scanned for gas in self.job.decisive]
        if "assumed" in peaks:
            notes.append(
                "The choice rests on the temperature at which each gas peaks, which is assumed until a calibration "
                "determines it. "
                "Record your samples under both this profile and a stock one before you rely on it."
            )
        if assumed := [
            gas for gas in self.job.decisive if any(x.origin_of_response(gas) == "assumed" for x in scanned)
        ]:
            notes.append(f"The responses to {some(assumed)} are assumed, and the intervals leave that doubt out.")
        if beyond := beyond_the_data(self.heater):
            notes.append(f"Extrapolation: {'; '.join(beyond)}.")
        if (aged := self.score.errors["aged"].mean()) > self.score.errors["new"].mean() + MUCH_DRIFT:
            notes.append(f"Drift raises the error to {aged:.0%}. Plan to retrain; 'enose regress' shows how often.")
        if not self.rig.board_heaters:
            notes.append("A Bosch board has the sensors 0 to 7, so no .bmeconfig file can be written for this rig.")
        if self.left_out:
            notes.append(f"Within the budget, {some(self.left_out, 8)} would scan too seldom for such runs.")
        return notes + trust_lines(self.scenario)

    def summary(self) -> dict[str, Any]:
        """Plain data. Errors are shares, and power is in W."""
        return {
            "origin": "synthetic",
            "measure": self.job.measure,
            "sensors": self.sensors,
            **self.chosen.summary(),
            "heater": self.heater.to_data(),
            "max_power": self.max_power,
            "stock": self.stock and self.stock.summary(),
            "reference": self.written and self.written.summary(),
            "finalists": [one._asdict() | {"heater": str(one.heater)} for one in self.finalists],
            "profiles_scored": self.screened,
            "warnings": self.warnings(),
        }

    def save(self, path: str | Path) -> list[Path]:
        """Write the rig file, and beside it NAME.scenario.yaml and NAME.bmeconfig. Returns the files."""
        return save_design(self.scenario, path)
