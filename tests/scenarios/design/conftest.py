import numpy as np
import pytest

from enose.scenarios import Scenario
from enose.scenarios.design.criterion import Criterion


def part(name, CO, hydrogen, power="100 mW"):
    gases = {"CO": {"knee": f"{CO} ppm"}, "hydrogen": {"knee": f"{hydrogen} ppm"}}
    return {"kind": "mos", "name": name, "gases": gases, "heater_power": power}


@pytest.fixture(scope="session")
def leak():
    """A little CO under a varying background of hydrogen. 'blind' smells no CO, but cancels the hydrogen in 'keen'."""
    sensors = [part("keen", 20, 20, "500 mW"), part("blind", 1e9, 20), part("dull", 400, 20), part("numb", 1e9, 1e9)]
    phases = [
        {"name": "baseline", "duration": "4 s", "set": {"pump": 1}, "record": True},
        {"name": "exposure", "duration": "30 s", "set": {"valve": 1}, "record": True},
        {"name": "purge", "duration": "60 s", "set": {"valve": 0}},
    ]
    section = {"candidates": "rig", "heater_voltages": "100 %", "runs": 40, "units": 2, "draws": 4, "tune": False}
    section["interferents"] = {"H2": ["10 ppm", "50 ppm"]}
    samples = {"air": {}, "leak": {"gas": {"CO": "6 ppm"}}}
    rig = {"sensors": sensors, "gas_path": {"flow": "1 L/min"}}
    return Scenario.parse({"name": "leak", "rig": rig, "samples": samples, "protocol": phases, "design": section})


@pytest.fixture(scope="session")
def random_criterion():
    """Classes under shared nuisances, in which the best sensors alone are not the best together."""

    def make(seed, candidates, classes=4, width=2):
        rng, labels = np.random.default_rng(seed), np.arange(200) % classes
        nuisance = rng.normal(size=(200, 3)) @ rng.normal(0, 2, (3, candidates * width))
        values = rng.normal(0, 0.6, (classes, candidates * width))[labels] + nuisance + rng.normal(size=nuisance.shape)
        return Criterion.of_classes(values.reshape(200, candidates, width), labels, labels)

    return make


@pytest.fixture(autouse=True)
def private_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
