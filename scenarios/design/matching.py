"""How much of a rig is needed: the smallest array, and the shortest cycle, that do as well as the scenario's own."""

from dataclasses import dataclass, replace
from typing import Any

from enose.recordings import Progress
from enose.scenarios.design.confirming import SCORE, Array, Entry, confirm
from enose.scenarios.design.score import Score
from enose.scenarios.design.screening import TIMES, Problem, screen
from enose.scenarios.design.search import search
from enose.scenarios.design.tuning import SHORTEST_PHASES, Tuned, setting_of, tuned
from enose.scenarios.design.uncertainty import specimens_for
from enose.scenarios.intervals import not_separated
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import ScenarioSource
from enose.scenarios.trust import trust_lines

MARGIN = 0.005
"""An error at most this much higher matches."""
FINALISTS, UNITS = 3, 4
SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2)


@dataclass(frozen=True)
class Match:
    sensors: Array
    protocol: Tuned
    score: Score
    note: str = ""
    """Says so if the job does not separate this answer from the others."""

    @property
    def trust(self) -> list[str]:
        """On a calibrated rig: how it was validated, and where this answer goes beyond its recording."""
        scenario = self.protocol.scenario
        sensors = [sensor for sensor in scenario.rig.sensors if sensor.name in self.sensors]
        return trust_lines(scenario.replace(rig=scenario.rig.replace(sensors=sensors)))

    def summary(self) -> dict[str, Any]:
        times = {"recorded": self.protocol.scenario.protocol.longest(recorded_only=True), "cycle": self.protocol.cycle}
        return {"sensors": self.sensors, **times, **self.score.summary(), "note": self.note, "trust": self.trust}


def match(
    scenario: ScenarioSource,
    *,
    seed: int | None = None,
    workers: Workers | None = None,
    progress: Progress | None = None,
    **changes: Any,
) -> dict[str, Match]:
    """The rig "as written", the "smallest array" under its protocol, and the "shortest cycle" for its sensors.

    All three are scored on runs that had no part in the choice, so a match may turn out a little worse. If none makes
    an error, they come in the order of their margins.
    """
    problem = Problem.read(scenario, seed, changes)
    job, spec, setting = problem.job, problem.spec.replace(max_cycle=None), setting_of(problem.reference)
    fixed, own = spec.replace(tune=False), tuple(sensor.name for sensor in problem.reference.rig.sensors)
    written, everything = tuned(problem.reference, fixed, setting), tuned(problem.candidates, spec, setting)
    problem.budget.feasible(fewest := max(len(problem.budget.keep), 1))

    with workers or Workers() as workers:

        def scores(entries: list[tuple[Tuned, list[Array]]], purpose: str) -> list[Score]:
            listed = [Entry(protocol.scenario, arrays) for protocol, arrays in entries]
            units = specimens_for(purpose, spec.units, spec.units if spec.draws else 0)
            return sum(confirm(listed, job, purpose, units, workers, progress), [])  # noqa: RUF017

        enough = scores([(written, [own])], "match")[0].error + MARGIN
        criterion = screen(everything.scenario, job, specimens_for("choice", UNITS, spec.draws), workers, progress)
        smallest = written, own
        for size in range(fewest, len(own)):
            if not problem.budget.permits(size):
                break
            leaders = search(criterion, problem.budget, size).arrays[size][:FINALISTS]
            arrays = [tuple(everything.scenario.rig.sensors[index].name for index in array) for array in leaders]
            errors = [score.error for score in scores([(everything, arrays)], "match")]
            if min(errors) <= enough:
                smallest = everything, arrays[errors.index(min(errors))]  # of equals, the first has the widest margin
                break

        shortest = written
        for name in (name for name in TIMES if getattr(setting, name)):
            for time in sorted({max(round(share * getattr(setting, name)), SHORTEST_PHASES) for share in SHARES}):
                shorter = tuned(problem.reference, fixed, shortest.setting._replace(**{name: time}))
                if shorter.cycle < shortest.cycle and scores([(shorter, [own])], "match")[0].error <= enough:
                    shortest = shorter
                    break

        answers = {"as written": (written, own), "smallest array": smallest, "shortest cycle": (shortest, own)}
        final = scores([(protocol, [array]) for protocol, array in answers.values()], SCORE)
    matches = {
        name: Match(array, protocol, score)
        for (name, (protocol, array)), score in zip(answers.items(), final, strict=True)
    }
    if any(score.error for score in final):
        return matches
    ranked = sorted(matches.items(), key=lambda item: -item[1].score.margin)
    return {name: replace(found, note=not_separated("All three")) for name, found in ranked}
