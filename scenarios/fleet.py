"""One campaign on each of several manufactured units of a rig."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from enose.physics.errors import InputError
from enose.physics.noise import stream_key
from enose.physics.units import Quantity
from enose.recordings import Progress, Run, from_runs, load, save_runs
from enose.scenarios.campaign import campaign_layout, campaign_runs, check_room, make_twin
from enose.scenarios.extra_channels import with_channels
from enose.scenarios.parallel import Workers
from enose.scenarios.planning import plan
from enose.scenarios.scenario import MAX_RUNS, Scenario, ScenarioSource, load_scenario

if TYPE_CHECKING:
    import xarray as xr


def simulate_fleet(
    scenario: ScenarioSource,
    units: int,
    output: str | Path | None = None,
    *,
    seed: int | None = None,
    rate: "Quantity | None" = None,
    truth: bool = False,
    workers: Workers | None = None,
    progress: Progress | None = None,
) -> "xr.Dataset":
    """One dataset with `unit_id` as a group. With `output`, each unit's runs go to that file as they are done.

    The units are those that follow the rig's own: 1 to `units` for a rig as written. Each has its own samples and
    noise, and the same ones in a fleet of any size.
    """
    from enose.scenarios.feasibility import check_feasible

    scenario = load_scenario(scenario, seed, rate)
    check_feasible(scenario)
    if units > (most := MAX_RUNS // scenario.run_count) or units < 1:
        raise InputError(f"units: give 1 to {most:,}, not {units}; a dataset holds at most {MAX_RUNS:,} runs")
    check_room(scenario.replace(repeats=scenario.repeats * units), output)
    layout = replace(campaign_layout(scenario, make_twin(scenario, truth)), groups=("unit_id",))
    tasks = [(member(scenario, scenario.rig.unit + number), truth) for number in range(1, units + 1)]
    with workers or Workers() as workers, closing(workers.stream(_unit_runs, tasks, progress)) as campaigns:
        runs: Iterable[Run] = (run for campaign in campaigns for run in campaign)
        layout, runs = with_channels(scenario.channels, layout, runs)
        if output is None:
            return from_runs(layout, runs)
        save_runs(layout, runs, output)
    return load(output)


def member(scenario: Scenario, unit: int) -> Scenario:
    """The scenario that one unit of a fleet runs."""
    rig = scenario.rig.replace(unit=unit, sensors=[sensor.replace(unit=None) for sensor in scenario.rig.sensors])
    return scenario.replace(rig=rig, seed=stream_key(scenario.seed, "fleet", unit) % 2**32)


def _unit_runs(task: tuple[Scenario, bool]) -> list[Run]:
    scenario, truth = task
    runs = campaign_runs(scenario, make_twin(scenario, truth), plan(scenario))
    return [replace(run, meta={**run.meta, "unit_id": scenario.rig.unit}) for run in runs]
