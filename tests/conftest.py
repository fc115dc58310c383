import json
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public measurements beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public measurements in ../shared/data")
    return folder


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def enose(monkeypatch, capsys, tmp_path):
    """Run the command in this process, in an empty folder."""
    from enose.cli.main import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["enose", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def ideal_cycle():
    """Noise-free (sensor, second) curves of a scenario's first cycle, with phases of fixed length.

    With `rtol`, SciPy's LSODA integrates the twin's equations in place of its own solver.
    """
    import numpy as np
    from scipy.integrate import solve_ivp

    from enose.scenarios import make_twin, plan
    from enose.twin import arrays, solver

    def integrate(engine, start, end, rtol):
        def slope(_, state):
            result = np.empty_like(state)
            solver.slope_of(engine.model, state, result)
            return result

        events, found = engine.pending_events(), []
        edges = sorted({start, end, *events["time"][(events["time"] > start) & (events["time"] < end)]})
        for first, last in pairwise(edges):
            for event in events[events["time"] <= first]:
                engine.model.gases["gate" if event["is_gate"] else "setpoint"][event["gas"]] = event["value"]
            seconds = np.arange(np.ceil(first), last)
            atol = rtol * engine.progress.vectors[arrays.SCALE]
            states = solve_ivp(slope, (first, last), engine.state, "LSODA", [*seconds, last], rtol=rtol, atol=atol).y.T
            engine.state[:] = states[-1]
            found += zip(seconds, states.copy(), strict=False)
        outputs = np.empty((len(found), len(engine.readouts)))
        for row, (time, state) in zip(outputs, found, strict=True):
            solver.outputs_of(engine.model, time, state, row)
        return outputs.T

    def prepare(scenario, rtol=None):
        twin = make_twin(scenario.changed(rate="1 Hz"), noisy=False)
        sample, sensors = plan(scenario)[0].sample, [sensor.name for sensor in scenario.rig.sensors]
        if rtol:
            twin.engine.stop_at = lambda time: None

        def run():
            twin.present(sample)
            blocks = []
            for phase in scenario.protocol.phases:
                if phase.temperature:
                    twin.write("setpoint", f"{phase.temperature - 273.15:.2f} degC")
                for actuator, value in phase.set.items():
                    twin.write(actuator, value)
                start, end = int(twin.env.now), int(twin.env.now + (phase.duration or 60))
                twin.env.run(end)
                if not rtol:
                    blocks.append(twin.samples(sensors, range(start, end)))
                    continue
                ideal = integrate(twin.engine, start, end, rtol)[: len(sensors)]
                is_mos = scenario.rig.sensors[0].kind == "mos"
                blocks.append(twin.engine.readouts["scale"][: len(sensors), None] / ideal if is_mos else ideal)
            return np.hstack(blocks)

        return run

    return prepare
