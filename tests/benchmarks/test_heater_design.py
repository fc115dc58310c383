"""Designed heater profiles against Bosch's own at the same energy. All is synthetic."""

import pytest

from enose.scenarios import load_scenario
from enose.scenarios.design import design
from enose.scenarios.design.confirming import confirm
from enose.scenarios.design.heater_study import entry_of
from enose.scenarios.design.profiles import USUAL_CELSIUS, Space, with_heater
from enose.scenarios.design.screening import read_job, read_spec
from enose.scenarios.design.uncertainty import specimens_for
from enose.scenarios.parallel import Workers

SNIFF = [
    {"name": "flush", "duration": "3 min", "set": {"pump": 1, "valve": 0}},
    {"name": "baseline", "duration": "60 s", "record": True},
    {"name": "exposure", "duration": "20 s", "record": True, "set": {"valve": 1}},
    {"name": "purge", "duration": "70 s", "record": True, "set": {"valve": 0}},
]


def solvents(**changes):
    """One sensor names a solvent of unknown strength, under some CO. Their assumed peaks lie 30 K apart."""
    samples = {name: {"gas": {name: ["1 ppm", "10 ppm"]}} for name in ("methanol", "ethanol", "acetone", "toluene")}
    rig, section = {"sensors": [{"part": "BME688", "name": "S0"}]}, {"interferents": {"CO": ["0 ppm", "2 ppm"]}}
    return load_scenario("bme688").changed(rig=rig, samples=samples, design=section, **changes)


JOBS = {
    "solvents for 20 s at 2 mW": lambda: (solvents(protocol=SNIFF), "2 mW"),
    "solvents for 20 s at 4 mW": lambda: (solvents(protocol=SNIFF), "4 mW"),
    "solvents for 180 s at 4 mW": lambda: (solvents(), "4 mW"),
}


@pytest.mark.parametrize("name", JOBS)
def test_against_every_stock_profile_and_duty_cycle(name, figure):
    """The stock figure is the lowest of all that fit, taken on the runs that score it, which favours it."""
    scenario, power = JOBS[name]()
    with Workers(1, cache=False) as workers:
        result = design(scenario, max_power=power, workers=workers)
        reference, job = read_job(scenario, read_spec(scenario, {}))
        space = Space(reference.rig.sensors, result.max_power, reference.protocol.longest(True), USUAL_CELSIUS)
        heaters = [result.heater, *dict.fromkeys(space.stock())]
        entries = [entry_of(with_heater(reference, heater)) for heater in heaters]
        ours, *stock = (own[0] for own in confirm(entries, job, "benchmark", specimens_for("benchmark", 8), workers))
    best, heater = min(zip(stock, heaters[1:], strict=True), key=lambda pair: pair[0].error)
    figure(f"{name}: designed", f"{ours}; {result.heater}; {1e3 * result.power:.2f} mW")
    figure(f"{name}: best of {len(stock)} stock", f"{best}; {heater}; {1e3 * space.power_of(heater):.2f} mW")
    figure(f"{name}: errors, designed over stock", ours.error / best.error, "0.5")
    assert result.power <= result.max_power * (1 + 1e-6)
    assert ours.error < best.interval[1]


def test_the_bundled_board(figure):
    result = design("bme688", max_power="32 mW", workers=Workers(1, cache=False))
    for name, one in (("designed", result.chosen), ("best stock", result.stock), ("as written", result.written)):
        figure(f"bme688 at 32 mW: {name}", f"{one.score}; {one.heater}; {1e3 * one.power:.1f} mW")
    assert result.score.error < result.stock.score.interval[1]
