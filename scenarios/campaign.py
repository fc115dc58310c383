"""Running a scenario: its runs in order, on one timeline."""

import json
import shutil
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from enose.controllers import Controller, Device, Sample, layout_of, measure
from enose.physics.drift import MONTH
from enose.physics.errors import InputError
from enose.physics.scatter import DAY
from enose.physics.units import ZERO_CELSIUS, Quantity
from enose.recordings import Layout, Progress, Run, from_runs, load, save_runs
from enose.recordings.dataset import HEATERS
from enose.recordings.storage import check_output
from enose.scenarios.extra_channels import with_channels
from enose.scenarios.planning import Planned, plan
from enose.scenarios.samples import amounts_as_written
from enose.scenarios.scenario import Scenario, ScenarioSource, load_scenario
from enose.scenarios.trust import trust_lines
from enose.twin.drift import aged
from enose.twin.rig import Conditions

if TYPE_CHECKING:
    import xarray as xr

    from enose.twin import Twin

MAX_BYTES_IN_MEMORY = 8e9
SECONDS_A_DAY = 86400


def make_twin(source: ScenarioSource, truth: bool = False, **options: Any) -> "Twin":
    """The scenario's rig as a device, with its rate, seed and faults. `options` are those of `enose.twin.Options`."""
    from enose.twin import Options, Twin

    scenario = load_scenario(source)
    scheduled = [gas for sample in scenario.recipes if sample.schedule for gas in sample.schedule.gases]
    room = {name: float(np.mean(getattr(scenario.ambient, name))) for name in Conditions.model_fields}
    defaults: dict[str, Any] = {
        "compounds": scenario.compounds,
        "inputs": list(dict.fromkeys(scheduled)),
        "faults": scenario.faults,
        "conditions": Conditions().replace(**room),
    }
    rig = scenario.rig
    if scenario.drift:
        rig = aged(rig, scenario.compounds, scenario.drift, min(scenario.age), seed=scenario.seed)
    twin = Twin(rig, f"{scenario.rate!r} Hz", scenario.seed, Options(truth=truth, **defaults | options))
    twin.new_rig = scenario.rig
    return twin


def campaign_layout(scenario: Scenario, device: Device) -> Layout:
    """The scenario is stored whole in the dataset, so every result can name its parameters and their sources."""
    layout = layout_of(
        device, title=scenario.name, seed=scenario.seed, scenario=scenario.to_yaml(), enose=version("enose-twin")
    )
    heaters = {s.name: s.heating.heater.to_data() for s in scenario.rig.sensors if s.heating and s.heating.is_scanned}
    of_the_twin = {"trust": "\n".join(trust_lines(scenario)), HEATERS: json.dumps(heaters) if heaters else ""}
    attrs = {name: text for name, text in of_the_twin.items() if text} if device.simulation else {}
    return replace(layout, groups=scenario.groups, attrs={**layout.attrs, **attrs})


def campaign_runs(
    scenario: Scenario,
    device: Device,
    planned: Sequence[Planned],
    controller: Controller | None = None,
    before_run: Callable[[int], None] | None = None,
    is_study: bool = False,
) -> Generator[Run, None, None]:
    """Make the planned runs on any device. `before_run` is called with each one's index.

    `is_study` is as for `measure`. It has no effect where the scenario has faults, which the interlock may meet late.
    """
    twin, ageing = device.simulation, None
    if twin and scenario.drift:
        from enose.twin.drift.ageing import Ageing

        ageing = Ageing(twin, scenario.drift, scenario.seed)

    def samples() -> Iterator[Sample]:
        for index, item in enumerate(planned):
            if ageing:
                ageing.start_run(item.age, item.conditions)
            elif twin:
                twin.set_conditions(item.conditions)
            if before_run:
                before_run(index)
            if twin and item.occasion:
                day = int((ageing.age if ageing else twin.env.now) // SECONDS_A_DAY)
                twin.vary(replace(item.occasion, groups={DAY: day, **item.occasion.groups}))
            yield replace(item.sample, groups=item.occasion.groups) if item.occasion else item.sample

    if controller is None:
        scenario.protocol.check(device)
    control, interlock = controller or scenario.protocol.control, scenario.protocol.interlock
    runs = measure(device, control, samples(), interlock, is_study=is_study and not scenario.faults)
    with closing(runs):
        for item, run in zip(planned, runs, strict=True):
            if twin and not twin.has_sampled(item.sample):
                raise InputError(
                    f"{item.sample.label} never reached the sensors; present it, then open the valve with the pump on"
                )
            if ageing:
                ageing.expose(item.sample, run.exposure[1] - run.exposure[0])
                item = replace(item, conditions=ageing.conditions, age=ageing.age_at_start)
            run.meta = {"repeat": item.repeat, **(item.occasion.groups if item.occasion else {})}
            if twin:
                _describe(run, item, bool(ageing))
            if twin and not is_study:
                run.amounts = amounts_as_written(item.sample, scenario.recipes, scenario.rig)
            yield run


def simulate(
    scenario: ScenarioSource,
    output: str | Path | None = None,
    *,
    seed: int | None = None,
    rate: "Quantity | None" = None,
    jobs: int | None = None,
    truth: bool = False,
    controller: Controller | None = None,
    progress: Progress | None = None,
) -> "xr.Dataset":
    """Run a scenario on the twin. With `output`, runs stream to that file and the dataset is read from it.

    `truth` records the hidden concentrations beside the signals. `controller` takes the protocol's place.
    """
    from enose.scenarios.feasibility import check_feasible

    scenario = load_scenario(scenario, seed, rate)
    check_room(scenario, output)
    check_feasible(scenario, follows_protocol=controller is None)
    planned = plan(scenario)
    twin = make_twin(scenario, truth, jobs=jobs or None)
    report = (lambda done: progress(done, len(planned))) if progress else None
    made = campaign_runs(scenario, twin, planned, controller, report)
    layout, runs = with_channels(scenario.channels, campaign_layout(scenario, twin), made)
    if output is None:
        return from_runs(layout, runs)
    save_runs(layout, runs, output)
    return load(output)


def _describe(run: Run, item: Planned, ages: bool) -> None:
    sample = item.sample
    run.amounts = {name: (mass, "g/L") for name, mass in sample.liquid.items()}
    for source, scale, unit in ((sample.gas, 1e6, "ppm"), (sample.tubes, 1.0, "")):
        run.amounts |= {name: (amount * scale, unit) for name, amount in source.items()}
    celsius, percent = item.conditions.temperature - ZERO_CELSIUS, 100 * item.conditions.humidity
    if climate := sample.climate:  # what it sets has no one value, and the monitor holds its course
        celsius = np.nan if np.isfinite(climate.temperatures).any() else celsius
        percent = np.nan if np.isfinite(climate.humidities).any() else percent
    run.meta = {**run.meta, "ambient_temperature": celsius, "ambient_humidity": percent}
    run.meta |= {"volume": sample.volume * 1e9} if sample.volume else {}
    run.meta |= {"age": item.age / MONTH} if ages else {}


def check_room(scenario: Scenario, output: str | Path | None) -> None:
    if output is not None:
        check_output(output)
    seconds = sum(phase.duration or 0 for phase in scenario.protocol.recorded_phases())
    needed = 4 * seconds * scenario.rate * len(scenario.rig.channels) * scenario.run_count
    if output is None and needed > MAX_BYTES_IN_MEMORY:
        raise InputError(f"the runs would take {needed / 1e9:,.0f} GB of memory; give an output file or a lower rate")
    if output is not None and Path(output).parent.is_dir() and needed > shutil.disk_usage(Path(output).parent).free:
        raise InputError(f"the runs would take {needed / 1e6:,.0f} MB, more than is free; lower the rate or repeats")
