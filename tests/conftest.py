import json
import sys
from functools import cache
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


@pytest.fixture
def install_entry_points(monkeypatch, tmp_path):
    """Do what pip does for a package in `tmp_path` that has these entry points, given as {group: {name: target}}."""

    def install(groups):
        (folder := tmp_path / "my_package-1.dist-info").mkdir()
        (folder / "METADATA").write_text("Name: my-package\nVersion: 1\n")
        sections = [
            f"[{group}]\n" + "".join(f"{name} = {x}\n" for name, x in points.items())
            for group, points in groups.items()
        ]
        (folder / "entry_points.txt").write_text("\n".join(sections))
        monkeypatch.syspath_prepend(tmp_path)

    known = set(sys.modules)
    yield install
    for name in set(sys.modules) - known:
        if str(tmp_path) in str(getattr(sys.modules[name], "__file__", "")):
            del sys.modules[name]


@pytest.fixture(scope="session")
def ideal_cycle():
    """Noise-free (sensor, second) responses in a scenario's first cycle, with phases of fixed length.

    With `rtol`, SciPy's LSODA integrates the gas path and the sensors' pools as one system, in place of our solvers.
    With `gases_only`, the curves are the mole fractions in the chamber, and no sensor is solved.
    """
    import numpy as np
    from scipy.integrate import solve_ivp

    from enose.physics.air import Air, Vapours
    from enose.physics.transducer import Parameters
    from enose.scenarios import make_twin, plan
    from enose.twin import arrays, solver

    class Slopes:
        """Pools that give a law their present values, and note how fast those change."""

        def __init__(self, values, firsts):
            self.values, self.firsts, self.slopes = values, firsts, {}

        def relax(self, name, steady, rise, recovery=None):
            value = self.values.setdefault(name, steady.copy())
            self.slopes[name] = (steady - value) / np.where(
                steady > value, rise, rise if recovery is None else recovery
            )
            return value.copy()

        def first(self, name, values):
            return self.firsts.setdefault(name, values.copy())

    class System:
        def __init__(self, twin, gases_only):
            self.twin, self.gases_only, self.pools, self.firsts = twin, gases_only, {}, {}
            self.parameters = Parameters(twin.rig.sensors, twin.gases)
            self.vapours = Vapours.of([twin.rig.compound(gas) for gas in twin.gases])
            self.respond(0.0, twin.engine.state, self.pools)

        def respond(self, time, path, values):
            shown, one = np.empty((len(self.twin.engine.progress.nodes), 1)), np.ones((1, 1))
            solver.outputs_of(self.twin.engine.model, path, shown[:, 0])
            if self.gases_only:
                return shown[arrays.FIRST_GAS_OUT :], {}
            climate = one * shown[arrays.TEMPERATURE_OUT] + 273.15, one * shown[arrays.SATURATION_OUT]
            fractions, powered_for = shown[arrays.FIRST_GAS_OUT :].clip(0), one * (self.twin.rig.powered_for + time)
            air = Air(self.twin.gases, self.vapours, fractions, *climate, one, powered_for)
            pools = Slopes(values, self.firsts)
            return self.twin.rig.sensors[0].respond(self.parameters, air, pools), pools.slopes

        def split(self, state):
            path, pools = np.split(state, [len(self.twin.engine.state)])
            return path.copy(), dict(zip(self.pools, pools.reshape(-1, len(self.twin.rig.sensors), 1), strict=True))

        def slope(self, time, state):
            if self.gases_only:
                solver.slope_of(self.twin.engine.model, state, result := np.zeros_like(state))
                return result
            (path, values), result = self.split(state), np.zeros_like(self.twin.engine.state)
            solver.slope_of(self.twin.engine.model, path, result)
            return np.concatenate([result, *(x.ravel() for x in self.respond(time, path, values)[1].values())])

        def integrate(self, start, end, rtol):
            engine, found = self.twin.engine, []
            events = engine.pending_events()
            edges = sorted({start, end, *events["time"][(events["time"] > start) & (events["time"] < end)]})
            for first, last in pairwise(edges):
                for event in events[events["time"] <= first]:
                    field = "gate" if event["target"] == arrays.GATE else "setpoint"
                    engine.model.gas_inputs[field][event["gas"]] = event["value"]
                state = np.concatenate([engine.state, *(x.ravel() for x in self.pools.values())])
                scales = np.pad(
                    engine.progress.vectors[arrays.SCALE], (0, len(state) - len(engine.state)), constant_values=0.05
                )
                seconds = np.arange(np.ceil(first), last)
                states = solve_ivp(
                    self.slope, (first, last), state, "LSODA", [*seconds, last], rtol=rtol, atol=rtol * scales
                ).y.T
                engine.state[:], self.pools = self.split(states[-1])
                found += [self.respond(time, *self.split(x))[0] for time, x in zip(seconds, states, strict=False)]
            return np.hstack(found)

    def prepare(scenario, rtol=None, gases_only=False):
        twin = make_twin(scenario.changed(rate="1 Hz"), truth=True, noisy=False)
        sample, sensors = plan(scenario)[0].sample, [sensor.name for sensor in scenario.rig.sensors]
        readouts = [twin.rig.readout(sensor) for sensor in twin.rig.sensors]
        if rtol:
            twin.engine.stop_at = lambda time: None
            system = System(twin, gases_only)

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
                if rtol:
                    blocks.append(system.integrate(start, end, rtol))
                elif gases_only:
                    blocks.append(1e-6 * twin.samples([f"true {gas}" for gas in twin.gases], range(start, end)))
                else:
                    readings = zip(readouts, twin.samples(sensors, range(start, end)), strict=True)
                    blocks.append(np.array([readout.inverse(row) for readout, row in readings]))
            return np.hstack(blocks)

        return run

    return prepare


@pytest.fixture(scope="session")
def public_set(real_data):
    """A public data set by name, imported as docs/importing.md does it."""
    from enose.recordings.importers import import_files

    wine = {
        "rate": "18.5 Hz",
        "exposure": ("10 s", "90 s"),
        "columns": "humidity [%],temperature [degC],MQ-3,MQ-4,MQ-6,MQ-3,MQ-4,MQ-6",
        "unit": "kohm",
    }
    strengths = "ethanol [%] = Ea-C1: 1, Ea-C2: 2.5, Ea-C3: 5, Ea-C4: 10, Ea-C5: 15, Ea-C6: 20"
    breath = {"columns": "TGS822,TGS813,oxygen [count],flow [mL/min]", "ambient": "oxygen", "load": "14 kohm"}
    crystals = "{day}/{label}/measurement-{repeat}"
    recipes = {
        "wine": ("wine-spoilage", wine | {"exclude": "Ethanol", "pattern": "{label}_{bottle}_R{repeat}"}),
        "ethanol": ("wine-spoilage/Ethanol", wine | {"amount": strengths}),
        "dynamic": ("uci-dynamic", {}),
        "drift": ("uci-drift", {}),
        "qcm6": ("qcm-vapours", {"array": 1, "pattern": crystals}),
        "qcm4": ("qcm-vapours", {"array": 2, "pattern": crystals}),
        "qcm-liquors": ("qcm-liquors", {"pattern": crystals}),
        "breath": ("breath-tgs", breath | {"rate": "20 Hz", "exposure": ("12 s", "102 s"), "full_scale": 4095}),
        "beer": ("beer-arduino", {"unit": "count", "exposure": ("5 s", "45 s")}),
    }
    return cache(lambda name: import_files(real_data / recipes[name][0], **recipes[name][1]).dataset)


@pytest.fixture(scope="session")
def known_rig_trial():
    """Calibrate on the noisy output of a random rig, and pair each estimate with its true value."""
    import numpy as np

    from enose.scenarios import Scenario, simulate
    from enose.twin.calibration import calibrate
    from enose.twin.rig import Feed

    def trial(kind, seed):
        rng = np.random.default_rng(seed)

        def near(value, unit=""):
            return f"{value * np.exp(0.3 * rng.standard_normal())} {unit}".strip()

        def kinetics():
            times = {"rise": 4, "recovery": 9, "slow_rise": 30, "slow_recovery": 70}
            return {name: near(value, "s") for name, value in times.items()} | {"slow_share": near(30, "%")}

        def oxide(*gases):
            curves = {gas: {"knee": near(30, "ppm"), "exponent": near(0.5)} for gas in gases}
            return {"kind": "mos", "baseline": near(40, "kohm"), "gases": curves, "mixing": near(0.5), **kinetics()}

        path = {"line_volume": "2 mL", "chamber_volume": near(40, "mL")}
        if kind == "schedule":
            rig = {
                "sensors": [
                    oxide("CO", "ethylene") | {"warm_up": 0.2, "warm_up_time": near(500, "s"), "memory": 0.1}
                    for _ in range(3)
                ]
            }
            rig |= {"powered_for": "0 s", "feeds": {"CO": {"delay": near(8, "s"), "lag": near(2, "s")}}}
            rig["feeds"]["ethylene"] = {"delay": near(12, "s"), "lag": near(6, "s"), "holdup": near(2000, "ppm*s")}
            levels = rng.uniform(0, 300, (50, 2)) * (rng.random((50, 2)) < 0.5)
            rows = [
                {"at": f"{100 * n + 100} s", "CO": f"{a} ppm", "ethylene": f"{b} ppm"}
                for n, (a, b) in enumerate(levels)
            ]
            rest = {"samples": {"steps": {"schedule": rows}}}
        elif kind == "headspace":
            rig = {"sensors": [oxide("ethanol") for _ in range(3)], "vial": {"mass_transfer": near(0.005, "m/s")}}
            samples = {x: {"liquid": {"ethanol": x}, "headspace": True} for x in ("0.1 %", "0.5 %", "2 %", "10 %")}
            rest = {"samples": samples, "repeats": 3, "rate": "2 Hz"}
        else:
            films = [
                {gas: {"partition": near(3000), "slowing": by} for gas, by in (("ethanol", 1), ("toluene", near(2)))}
                for _ in range(3)
            ]
            rig = {"sensors": [{"kind": "qcm", "gases": f | {"water": {"partition": 0}}, **kinetics()} for f in films]}
            rig["feeds"] = dict.fromkeys(("ethanol", "toluene"), Feed(delay=near(2, "s"), lag=near(2, "s")))
            samples = {gas: {"gas": {gas: ["500 ppm", "5000 ppm"]}} for gas in ("ethanol", "toluene")}
            rest = {"samples": samples, "repeats": 8}
        scenario = Scenario.parse(
            {"seed": seed, "rig": rig | {"gas_path": path, "adc": {"bits": 24, "noise": "0 V"}}, **rest}
        )
        sensors = {sensor.name: sensor for sensor in scenario.rig.sensors}

        def truth(estimate):
            value = sensors.get(estimate.sensor, scenario.rig)
            for step in estimate.parameter.split("."):
                value = value[step] if isinstance(value, dict) else getattr(value, step)
            return value

        return [(estimate, truth(estimate)) for estimate in calibrate(simulate(scenario)).estimates]

    return trial


class HeaterTrial(NamedTuple):
    problem: str
    """Why the interlock tripped; empty if it did not."""
    peak: float
    """Of the block itself, in °C."""
    twin: object


@pytest.fixture(scope="session")
def heater_trial():
    """Two cycles of heating, droplets and flow changes on a random evaporator, with a random cap on its duty.

    `onsets` is the range in which the thermometer comes loose, in s. Without `is_known` the plant has to be learnt.
    """
    from dataclasses import replace

    import numpy as np

    from enose.controllers import InterlockTripped, Sample, drive, hold_temperature
    from enose.twin import Fault, Options, Rig, Twin, arrays
    from enose.twin.rig import Conditions

    class UndeclaredTwin(Twin):
        plant = property(lambda self: None, lambda self, plant: None)

    def trial(seed, onsets=None, is_known=True):
        rng = np.random.default_rng(seed)
        power, capacity, loss = np.array([40, 40, 0.25]) * np.exp(rng.uniform(-0.7, 0.7, 3))
        flow, room, target = rng.uniform(0.1, 3), rng.uniform(15, 35), rng.uniform(50, 85)
        needed = (loss + 0.02 * flow) * (target - room) / power
        if needed > 0.7:  # a sound rig has the power to reach its target
            power, needed = power * needed / 0.7, 0.7
        is_on_host = rng.random() < 0.7
        cap = rng.uniform(max(1.3 * needed, 0.2), 1) if is_on_host else 1.0
        block = {"power": f"{power} W", "heat_capacity": f"{capacity} J/K", "heat_loss": f"{loss} W/K"}
        block["thermometer_lag"] = f"{rng.uniform(0.5, 4)} s"
        rig = Rig.parse({"sensors": ["TGS2611"], "evaporator": block, "gas_path": {"flow": f"{flow} L/min"}})
        faults = []
        if onsets:
            loose = {"at": f"{rng.uniform(*onsets)} s", "strength": f"{rng.uniform(0, 60)} %"}
            faults.append(Fault.parse({"kind": "detached-thermometer", **loose}))
        options = Options(compounds=["ethanol"], faults=faults, conditions=Conditions(temperature=f"{room} degC"))
        twin = (Twin if is_known else UndeclaredTwin)(rig, f"{rng.choice([1, 10, 100])} Hz", seed, options)
        twin.actuators["heater"] = replace(twin.actuators["heater"], high=cap)
        peaks = []

        def note_block():
            twin.moles()  # brings the hidden state up to now
            peaks.append(twin.engine.state[arrays.BLOCK] - 273.15)

        def wait(seconds):
            for _ in range(round(seconds / 2)):
                yield twin.env.timeout(2)
                note_block()

        def cycles():
            for _ in range(2):
                if is_on_host:
                    loop = twin.env.process(hold_temperature(twin, f"{target} degC"))
                else:
                    twin.write("setpoint", f"{target} degC")
                for _ in range(5):
                    volume = rng.uniform(1, 50) * 1e-9
                    yield twin.present(Sample("drop", liquid={"ethanol": 316, "water": 630}, volume=volume))
                    twin.write("pump", rng.random())
                    twin.write("valve", int(rng.integers(2)))
                    yield from wait(rng.uniform(60, 160))
                if is_on_host:
                    loop.interrupt()
                else:
                    twin.write("setpoint", "0 degC")
                yield from wait(rng.uniform(2, 300))

        problem = ""
        try:
            drive(twin, cycles())
        except InterlockTripped as error:
            problem = str(error)
        note_block()
        return HeaterTrial(problem, max(peaks), twin)

    return trial
