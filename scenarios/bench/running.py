"""Running a scenario on any device, with a journal that lets an interrupted campaign go on."""

import json
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from enose.controllers import Controller, Device, Sample
from enose.controllers.bench import Bench, Operator
from enose.controllers.playback import Playback
from enose.controllers.prompt import ask_on_terminal
from enose.controllers.signals import stopping_on_signals
from enose.physics.errors import InputError
from enose.recordings import Layout, Run, load, save_runs
from enose.recordings.journal import Journal, journal_path, read_journal
from enose.scenarios.bench.checks import Checks, Judge, Verdict
from enose.scenarios.bench.devices import DeviceSource, open_device
from enose.scenarios.bench.recorder import Recorder, Status
from enose.scenarios.campaign import Planned, campaign_layout, campaign_runs, plan
from enose.scenarios.scenario import Scenario, ScenarioSource, load_scenario
from enose.twin.rig import Conditions

if TYPE_CHECKING:
    import xarray as xr


class Observer:
    """Subclass it to watch a campaign. `tick` must return at once; `ended` is called from another thread."""

    def started(self, device: Device, done: int, total: int) -> None: ...

    def tick(self, status: Status) -> None: ...

    def ended(self, verdict: Verdict) -> None: ...


def run_campaign(
    scenario: ScenarioSource,
    device: Device | DeviceSource,
    output: str | Path,
    *,
    resume: bool = False,
    overwrite: bool = False,
    checks: Checks | None = None,
    controller: Controller | None = None,
    operator: Operator | None = ask_on_terminal,
    observer: Observer | None = None,
) -> "xr.Dataset":
    """However it ends, the finished runs are in `output`. Until all are, `output`.journal holds every sample."""
    scenario, checks = load_scenario(scenario), (checks or Checks()).loaded()
    if isinstance(device, str | Path) and Path(device).resolve() == Path(output).resolve():
        raise InputError(f"cannot write {output}: it is also the device; choose another name")
    with stopping_on_signals(), _journalled(Path(output), resume, overwrite) as journal, ExitStack() as stack:
        # Entered first and so left last: the rig is switched off without waiting for a classifier.
        worker = stack.enter_context(ThreadPoolExecutor(1))
        if not isinstance(device, Device):
            device = stack.enter_context(open_device(device, scenario, operator))
        if controller is None:
            scenario.protocol.check(device)
        bench = device if isinstance(device, Bench) else None
        layout, planned = campaign_layout(scenario, device), _plan(scenario, device)
        if bench:
            layout = replace(layout, attrs={**layout.attrs, "device": bench.file.to_yaml()})
        remaining = planned[journal.finished if resume else 0 :]
        judge = Judge(checks, scenario, layout, remaining, controller)
        _join(journal, layout, scenario, controller, planned, resume)
        observer = observer or Observer()
        observer.started(device, journal.finished, len(planned))
        recorder = Recorder(device, journal, controller or scenario.protocol, observer.tick)
        if isinstance(device, Playback):
            device.skip(journal.finished)
        elif resume and remaining and bench and bench.origin == "measured":
            bench.env.run(bench.ask("clean out what is left of the interrupted run"))

        def report(index: int, run: Run) -> None:
            verdict = judge.verdict(index, run)
            journal.annotate(index, judge.as_meta(verdict))
            observer.ended(verdict)

        pending: Future[None] | None = None
        with closing(campaign_runs(scenario, device, remaining, recorder.control)) as runs:
            for run in map(recorder.finish, runs):
                while pending and not pending.done() and bench and bench.is_real_time:
                    bench.env.run(until=bench.env.now + 0.05)  # the rig must not go unattended meanwhile
                if pending:
                    pending.result()
                pending = worker.submit(report, journal.finished - 1, run)
        if pending:
            pending.result()
    return load(output)


@contextmanager
def _journalled(output: Path, resume: bool, overwrite: bool) -> Iterator[Journal]:
    path = journal_path(output)
    if output.is_dir() or path == output:
        raise InputError(f"cannot write {output}: give a file name that ends in .nc")
    if resume and not path.is_file():
        raise InputError(f"there is nothing to resume: {'it is complete' if output.exists() else f'{path} is missing'}")
    with Journal(path) as journal:
        before, is_complete = (journal.header, journal.finished), False
        try:
            if journal.has_samples and not (resume or overwrite):
                raise InputError(f"{path} holds an interrupted campaign; add --resume to go on, or --overwrite")
            if output.exists() and not (resume or overwrite):
                raise InputError(f"{output} exists; choose another name, or add --overwrite")
            yield journal
            is_complete = True
        finally:
            if journal.finished and (
                is_complete or not output.exists() or (journal.header, journal.finished) != before
            ):
                save_runs(*read_journal(path, unfinished=False), output)
            if is_complete or not journal.has_samples:
                journal.close()
                path.unlink()


def _plan(scenario: Scenario, device: Device) -> list[Planned]:
    if isinstance(device, Playback):
        labels, repeats = device.labels, dict.fromkeys(device.labels, -1)
        planned = []
        for label in labels:
            repeats[label] += 1
            sample = scenario.samples.get(label)
            drawn = sample and sample.draw(label, scenario.rig, _exact(scenario).variation, np.random.default_rng(0))
            planned.append(Planned(drawn or Sample(label), Conditions(), repeats[label]))
        return planned
    return plan(_exact(scenario) if device.origin == "measured" else scenario)


def _exact(scenario: Scenario) -> Scenario:
    """A real pipette brings its own scatter, so the operator is asked for the nominal dose."""
    return scenario.replace(variation=scenario.variation.replace(dose=0.0, composition=0.0))


def _join(
    journal: Journal,
    layout: Layout,
    scenario: Scenario,
    controller: Controller | None,
    planned: Sequence[Planned],
    resume: bool,
) -> None:
    """Start the journal, or check that it is of this campaign."""
    identity = {
        "order of runs": [item.sample.label for item in planned],
        "phases": scenario.protocol.to_data()["phases"],
        "controller": getattr(controller, "__qualname__", type(controller).__name__),
        "device": [layout.rate, layout.origin, [asdict(channel) for channel in (*layout.channels, *layout.monitors)]],
    }
    if not (resume and journal.header):
        journal.describe(layout, {"began": time.time(), **identity})
    for what, value in identity.items():
        if json.dumps(value) != json.dumps(journal.header["campaign"][what]):
            raise InputError(
                f"cannot resume: the interrupted campaign had another {what.replace('phases', 'protocol')}"
            )
