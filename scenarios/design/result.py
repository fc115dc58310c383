"""What a design study found."""

import math
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from enose.physics.compounds import WATER
from enose.physics.display import Shown
from enose.physics.drift import MONTH
from enose.physics.transducer import Transducer
from enose.physics.units import ZERO_CELSIUS
from enose.recordings import Kind, check_writable
from enose.recordings.bosch_config import write_heaters
from enose.recordings.messages import some
from enose.scenarios.design.confirming import USUAL_AGE, Array
from enose.scenarios.design.job import Job
from enose.scenarios.design.score import Score
from enose.scenarios.design.screening import Attempt
from enose.scenarios.design.tuning import Setting
from enose.scenarios.design.uncertainty import assumptions
from enose.scenarios.intervals import not_separated
from enose.scenarios.scenario import Scenario
from enose.scenarios.sections.design import DesignSpec
from enose.scenarios.trust import trust_lines
from enose.twin.rig import Rig, scenario_path

FIRM = 0.8
"""A part that is chosen in fewer of the draws depends on the uncertain values."""
MUCH_CARRY_OVER = MUCH_DRIFT = 0.05


class Option(NamedTuple):
    sensors: Array
    error: float
    """Predicted, from runs that had no part in the choice."""
    cost: float
    power: float


class Finalist(NamedTuple):
    sensors: Array
    trial_error: float
    """Of the model, with the values as written."""
    margin: float
    """Predicted, in standard deviations of the scatter."""


@dataclass(frozen=True)
class Role:
    """One chosen sensor, and what it does in the array."""

    sensor: Transducer
    price: float
    power: float
    carry_over: float
    clips: bool
    error_without: float
    stand_in: tuple[str, float] | None
    chosen_in: float
    """The share of the draws of uncertain parameters in which its part is chosen."""
    assumed: list[str]
    is_kept: bool

    @property
    def rests_on_assumptions(self) -> bool:
        return bool(self.assumed) and not (self.is_kept or self.chosen_in >= FIRM)

    def summary(self) -> dict[str, Any]:
        rest = {name: value for name, value in vars(self).items() if name != "sensor"}
        head = {"name": self.sensor.name, "part": self.sensor.part, "heater_voltage": None, "load_resistor": None}
        head |= self.sensor.wiring()
        return head | rest | {"rests_on_assumptions": self.rests_on_assumptions}


@dataclass(frozen=True)
class Doubt:
    parts: dict[str, float]
    """The share of the draws in which each part is chosen."""
    best: list[float]
    """The predicted error of each draw's best array."""
    chosen: list[float]
    """That of the chosen array in each draw."""
    shortlist: int
    as_written: float
    """The chosen array's predicted error if every value is as written."""


@dataclass(frozen=True)
class Design(Shown):
    scenario: Scenario
    """The scenario with the chosen rig, dose and protocol."""
    job: Job
    spec: DesignSpec
    roles: list[Role]
    setting: Setting
    cycle: float
    score: Score
    """On runs and units that had no part in the choice, like `reference` and `smaller`."""
    predicted: float
    reference: Score | None
    """Of the scenario's own rig and protocol."""
    reference_size: int
    smaller: dict[Array, Score]
    finalists: list[Finalist]
    """Best first."""
    front: list[Option]
    attempts: list[Attempt]
    likeness: np.ndarray
    detection_limits: dict[str, np.ndarray]
    doubt: Doubt
    candidates: int
    left_out: list[str]
    """Catalogue parts that were no candidates, as their response to one of the compounds is unknown."""
    scored: int

    def __repr__(self) -> str:
        error = f"synthetic error {self.score}"
        return self._one_line(self.scenario.name, f"{some(self.sensors, 10)}; {error}")

    @property
    def rig(self) -> Rig:
        return self.scenario.rig

    @property
    def sensors(self) -> list[str]:
        return [sensor.name for sensor in self.rig.sensors]

    @property
    def cost(self) -> float:
        """Infinite if a part has no price."""
        return sum(role.price for role in self.roles)

    @property
    def power(self) -> float:
        return sum(role.power for role in self.roles)

    @property
    def stages(self) -> dict[str, str]:
        return stage_names(self.job, self.score)

    @property
    def tied(self) -> list[Finalist]:
        """The finalists that the job does not separate, as all are faultless. The widest margin comes first."""
        faultless = [finalist for finalist in self.finalists if not finalist.trial_error]
        return faultless if len(faultless) > 1 and not self.score.error else []

    def confusions(self) -> list[tuple[str, str, float]]:
        """The pairs of classes that are mixed up, with the share of their runs that is, worst first."""
        counts, names = self.score.detail, self.job.answers
        pairs = [
            (names[a], names[b], float((counts[a, b] + counts[b, a]) / counts[[a, b]].sum()))
            for a, b in combinations(range(len(names)), 2)
        ]
        return sorted((pair for pair in pairs if pair[2]), key=lambda pair: -pair[2])

    def target_errors(self) -> dict[str, str]:
        samples, errors = self.scenario.recipes, {}
        for name, rms in zip(self.job.targets, self.score.detail, strict=False):
            unit = (
                "g/L"
                if any(name in s.liquid for s in samples)
                else "tubes"
                if any(name in s.tubes for s in samples)
                else "ppm"
            )
            errors[name] = f"{rms:.3g} {unit}"
        return errors

    def warnings(self) -> list[str]:
        def named(test: Any) -> str:
            return ", ".join(role.sensor.name for role in self.roles if test(role))

        notes = [not_separated(f"{len(self.tied)} of the {len(self.finalists)} best arrays")] if self.tied else []
        if resting := named(lambda role: role.rests_on_assumptions):
            notes.append(f"The choice of {resting} rests on assumed values. Calibrate or measure before buying many.")
        if assumed := named(lambda role: role.assumed):
            doubt = (
                "The interval allows for that." if self.spec.draws else "With no draws, the interval leaves that out."
            )
            notes.append(f"The error depends on responses of {assumed} that are assumed, not measured. {doubt}")
        others = [gas for gas in self.scenario.compounds if gas not in (*self.job.decisive, WATER)]
        if unknown := [gas for gas in others if any(assumptions(role.sensor, [gas]) for role in self.roles)]:
            notes.append(f"How some of these sensors respond to {some(unknown)} is assumed, not measured.")
        if (aged := self.score.errors["aged"].mean()) > self.score.errors["new"].mean() + MUCH_DRIFT:
            notes.append(f"Drift raises the error to {aged:.0%}. Plan to retrain; 'enose regress' shows how often.")
        if clipped := named(lambda role: role.clips):
            notes.append(f"{clipped} can pass the ADC's range. Lower the dose or the load, or raise the reference.")
        if (most := max(np.nan_to_num(role.carry_over) for role in self.roles)) > MUCH_CARRY_OVER:
            notes.append(f"Up to {most:.0%} of a response is left when the next run begins. The error allows for it.")
        if self.spec.max_cost is not None:
            notes.append("With a limit on cost, only the parts that have a price were candidates.")
        if self.left_out:
            notes.append(
                f"Nothing states how {some(self.left_out)} respond to every compound, so they were no candidates. "
                "Give a compound a reactivity for MOS sensors and descriptors for crystals, and other parts its entry "
                "under their gases."
            )
        return notes + trust_lines(self.scenario)

    def summary(self) -> dict[str, Any]:
        """Plain data. Errors are shares, power is in W, and detection limits are in ppm."""

        def scored(score: Score) -> dict[str, Any]:
            stages = {stage: float(errors.mean()) for stage, errors in score.errors.items()}
            return score.summary() | stages

        return {
            "origin": "synthetic",
            "measure": self.job.measure,
            "sensors": [role.summary() for role in self.roles],
            "protocol": described(self.setting) | {"cycle": f"{self.cycle:.0f} s"},
            "cost": self.cost if math.isfinite(self.cost) else None,
            "power": self.power,
            **scored(self.score),
            "predicted_error": self.predicted,
            "predicted_error_as_written": self.doubt.as_written,
            "separates": not self.tied,
            "finalists": [finalist._asdict() for finalist in self.finalists],
            "reference": self.reference and {"size": self.reference_size, **scored(self.reference)},
            "smaller": [{"sensors": array, **scored(score)} for array, score in self.smaller.items()],
            **({"rms": self.target_errors()} if self.job.targets else {"confused": self.confusions()}),
            "detection_limits": {gas: float(limits.min()) for gas, limits in self.detection_limits.items()},
            "chosen_in": self.doubt.parts,
            "front": [option._asdict() for option in self.front],
            "protocols": [
                described(a.setting) | {"cycle": f"{a.cycle:.0f} s", "error": a.error} for a in self.attempts
            ],
            "candidates": self.candidates,
            "arrays_scored": self.scored,
            "warnings": self.warnings(),
        }

    def save(self, path: str | Path) -> list[Path]:
        """Write the rig file, and beside it NAME.scenario.yaml, which adds the samples, the dose and the protocol.

        Sensors that fit a Bosch board also get NAME.bmeconfig. Returns the files.
        """
        return save_design(self.scenario, path)


def design_files(path: str | Path, rig: Rig) -> dict[Path, Kind]:
    files = {Path(path): Kind.RIG, scenario_path(path): Kind.SCENARIO}
    return files | {Path(path).with_suffix(".bmeconfig"): Kind.BOARD_CONFIG} if rig.board_heaters else files


def save_design(scenario: Scenario, path: str | Path) -> list[Path]:
    files = design_files(path, scenario.rig)
    for file, kind in files.items():  # all of them, or none
        check_writable(file, kind=kind)
    scenario.rig.save(path)
    scenario.save(scenario_path(path))
    for file in list(files)[2:]:
        write_heaters(scenario.rig.board_heaters, file)
    return list(files)


def stage_names(job: Job, score: Score) -> dict[str, str]:
    months = (job.service_life or USUAL_AGE) / MONTH
    words = {
        "new": "new, with the shared model" if job.shared_model else "new",
        "aged": f"after {months:.3g} month{'s' * (months != 1)} of '{job.drift.name}' drift, not retrained",
        "transferred": "with another unit's model",
    }
    return {stage: words[stage] for stage in score.errors}


def described(setting: Setting) -> dict[str, str]:
    forms = (1e9, 0, "µL"), (1, -ZERO_CELSIUS, "°C"), (1, 0, "s"), (1, 0, "s")
    return {
        name: f"{value * scale + offset:.4g} {unit}"
        for name, value, (scale, offset, unit) in zip(Setting._fields, setting, forms, strict=True)
        if value is not None
    }
