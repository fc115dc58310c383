"""A stored baseline: a model's answers, and what is needed to know the same runs again."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from enose.physics.errors import InputError
from enose.physics.spelling import option
from enose.recordings import note_input
from enose.scenarios.regression.amounts import Amounts
from enose.scenarios.scenario import Scenario
from enose.scenarios.sections.regression import Case

FORMAT_VERSION = 1
SAME_SIGNALS = 1e-3
"""Above what another solver setting or platform moves the signature."""
_WITHOUT_EFFECT = {"note", "sourced", "fitted", "aliases", "calibration", "gas_units"}
_NOT_IN_TEST_RUNS = {
    "name",
    "description",
    "repeats",
    "order",
    "age",
    "link_faults",
    "drift.name",
    "regression.explain",
}
_REMEDY = "so it is not compared; if the change is meant, save a new baseline"


@dataclass(frozen=True)
class Baseline:
    path: str
    settings: dict[str, Any]
    correct: dict[Case, np.ndarray]
    signatures: dict[Case, np.ndarray]
    has_waits: bool = False
    """Whether a phase of the protocol ends on a reading."""
    rule: str = ""
    """For amounts: when a run counted as correct."""
    misses: dict[Case, np.ndarray] = field(default_factory=dict)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        note_input(path)
        try:
            stored = json.loads(Path(path).read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise InputError(f"it has format {stored['format_version']}; upgrade enose-twin")
            # Read and written again, the scenario is spelt as this release spells it.
            scenario = Scenario.parse(stored["scenario"])
            settings = _settings(scenario, stored["compounds"])
            entries = {Case(*entry["case"]): entry for entry in stored["answers"]}
            correct = {case: np.array([list(unit) for unit in e["correct"]]) == "1" for case, e in entries.items()}
            signatures = {case: np.array(entry["signature"], float) for case, entry in entries.items()}
            has_waits, rule = any(phase.until for phase in scenario.protocol.phases), stored.get("correct_if", "")
            misses = {case: np.array(entry["errors"], float) for case, entry in entries.items() if rule}
            return cls(str(path), settings, correct, signatures, has_waits, rule, misses)
        except OSError as error:
            raise InputError(f"baseline {path}: {error.strerror}; save one first") from None
        except InputError as error:
            raise InputError(f"baseline {path}: {error}") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(
                f"{path} is damaged or not a baseline; "
                f"{option('save_baseline', in_python='enose.scenarios.regression.Regression.save')} writes one"
            ) from None

    def check_settings(self, scenario: Scenario) -> None:
        now = _settings(scenario, _compounds(scenario))
        # A later release may know more about a compound; what matters of that shows in the signals.
        about_compounds, shared = ("compounds.", "rig.compounds."), now.keys() & self.settings.keys()
        names = [n for n in now | self.settings if not n.startswith(about_compounds) or n in shared]
        if changed := [name for name in names if now.get(name) != self.settings.get(name)]:
            name, more = changed[0], f", and {len(changed) - 1} more differ" * (len(changed) > 1)
            raise InputError(
                f"baseline {self.path} was made from another scenario or other physics ({name} was "
                f"{self.settings.get(name, 'not set')} and is {now.get(name, 'not set')}{more}), {_REMEDY}"
            )

    def check_amounts(self, amounts: Amounts | None) -> None:
        if self.rule != (rule := amounts.rule if amounts else ""):
            before, now = (each or "the right label" for each in (self.rule, rule))
            raise InputError(f"baseline {self.path} asked for {before}, and this suite for {now}, {_REMEDY}")

    def misses_in(self, cases: Iterable[Case]) -> dict[Case, np.ndarray]:
        """Its errors of amounts, for cases that `answers_to` has accepted."""
        stored = {(case.kind, case.name, case.month): misses for case, misses in self.misses.items()}
        return {case: stored[case.kind, case.name, case.month] for case in cases}

    def answers_to(self, correct: Mapping[Case, np.ndarray], signatures: Mapping[Case, np.ndarray]) -> dict[Case, Any]:
        """Its answers, once the runs are known to be the same."""
        stored = {(case.kind, case.name, case.month): case for case in self.correct}
        answers = {}
        for case, now in signatures.items():
            old = stored.get((case.kind, case.name, case.month))
            shapes = old and (self.correct[old].shape, self.signatures[old].shape) == (correct[case].shape, now.shape)
            if not (old and shapes and self._has_signature(old, now)):
                raise InputError(
                    f"baseline {self.path} was made with other physics (the signals differ: {case.title}), {_REMEDY}"
                )
            answers[case] = self.correct[old]
        return answers

    def _has_signature(self, case: Case, now: np.ndarray) -> bool:
        stored = self.signatures[case]
        allowed = _TOLERANCES * np.abs(stored) + 1e-12
        if self.has_waits:
            # Where one reading rounds the other way, a wait ends a poll apart, and all later runs get other noise.
            roughness, runs = stored[2], self.correct[case].size
            allowed = allowed + _OTHER_NOISE * roughness / np.sqrt(runs)
        return bool((np.abs(now - stored) <= allowed).all())


_TOLERANCES = SAME_SIGNALS * np.array([[1], [1], [20]])  # roughness counts single steps of the ADC
_OTHER_NOISE = np.array([[3], [6], [2]])
"""About three standard deviations of what new noise does to one run's signature, in units of its roughness."""


def baseline_data(
    scenario: Scenario,
    correct: Mapping[Case, np.ndarray],
    signatures: Mapping[Case, np.ndarray],
    misses: Mapping[Case, np.ndarray] | None = None,
) -> dict[str, Any]:
    answers = [
        {
            "case": list(case),
            "correct": ["".join(map(str, unit.astype(int))) for unit in correct[case]],
            "signature": [[float(f"{value:.7g}") for value in row] for row in signature],
        }
        | ({"errors": _short_numbers(misses[case])} if misses else {})
        for case, signature in signatures.items()
    ]
    stored = {"scenario": scenario.to_data(), "compounds": _compounds(scenario), "answers": answers}
    return {"format_version": FORMAT_VERSION, **stored}


def _short_numbers(values: np.ndarray) -> Any:
    """As nested lists. JSON has no NaN."""
    if values.ndim:
        return [_short_numbers(part) for part in values]
    return float(f"{values:.7g}") if np.isfinite(values) else None


def _compounds(scenario: Scenario) -> dict[str, Any]:
    return {name: scenario.rig.compound(name).to_data() for name in scenario.compounds}


def _settings(scenario: Scenario, compounds: Mapping[str, Any]) -> dict[str, Any]:
    leaves = _leaves(scenario.to_data() | {"compounds": compounds})
    wears = any("wear" in sensor.ages_by for sensor in scenario.rig.sensors)
    unused = _NOT_IN_TEST_RUNS if wears else {*_NOT_IN_TEST_RUNS, "drift.wear"}
    return {name: value for name, value in leaves if not {name, name.split(".")[0]} & unused}


def _leaves(data: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if not isinstance(data, Mapping | list):
        yield path[1:], data
        return
    for name, value in data.items() if isinstance(data, Mapping) else enumerate(data):
        if name not in _WITHOUT_EFFECT:
            yield from _leaves(value, f"{path}.{name}")
