"""Seeded synthetic campaigns. signals.npz holds what release 687749a made of them; never write it again."""

import numpy as np

from enose.scenarios import Scenario, load_scenario, simulate
from enose.scenarios.campaign import campaign_runs, make_twin
from enose.scenarios.planning import plan

SPIRITS = {x: {"liquid": {"ethanol": x, "ethyl acetate": "2 g/L"}} for x in ("10 %", "50 %")}
SPREAD = {"baseline": "23.8 %", "sensitivity": "32.6 %", "selectivity": "18.4 %"}
TGS2602 = {"part": "TGS2602", "spread": SPREAD}  # as that release's catalogue had it
MIXED = [TGS2602, {"part": "TGS2620", "heater_voltage": "4.2 V", "reads_in": "V"}, {"kind": "qcm"}]
TIRING = {"part": "TGS2600", "memory": -0.1, "memory_time": "200 s", "reads_in": "uS", "leg": "lower"}
VIALS = {x: {"liquid": {"ethanol": x}, "headspace": True} for x in ("0.2 %", "12 %")}
WEATHER = {"temperature": ["15 degC", "35 degC"], "humidity": ["20 %", "80 %"]}
CASES = {
    "droplets": {"extends": "liquor", "samples": SPIRITS, "repeats": 1},
    "host thermostat": {"extends": "liquor", "samples": SPIRITS, "repeats": 1, "protocol": {"thermostat": "host"}},
    "schedule": {"extends": "gas-steps"},
    "just switched on": {"extends": "gas-steps", "rig": {"sensors": [TIRING], "powered_for": "0 s"}},
    "tubes": {"extends": "qcm-mixtures", "repeats": 1},
    "vials in any weather": {"rig": {"sensors": MIXED, "unit": 3}, "samples": VIALS, "repeats": 2, "ambient": WEATHER},
    "ageing": {
        "rig": {"sensors": MIXED, "unit": 5},
        "samples": {"puff": {"gas": {"ethanol": "200 ppm", "acetone": "50 ppm"}}},
        "repeats": 3,
        "drift": "harsh",
        "age": ["0 months", "6 months", "30 months"],
    },
}
CURVES = {
    "TGS2600": {"ethanol": (0.2991, 0.32)},
    "TGS2602": {"ethanol": (0.5346, 0.43)},
    "TGS2610": {"ethanol": (105.1, 0.501)},
    "TGS2611": {"ethanol": (122.3, 0.366)},
    "TGS2620": {"ethanol": (4.569, 0.716)},
    "MiCS-5524": {"ethanol": (1.623, 0.644)},
    "WSP2110": {"ethanol": (0.8167, 0.407), "acetone": (0.6255, 0.384)},
}
"""The knees in ppm and the exponents that these cases use, as that release's catalogue had them."""


def scenario_of(name):
    """That release had no scatter between runs."""
    scenario = load_scenario(Scenario.parse(CASES[name] | {"variation": {"scatter": "0 %"}}), rate="1 Hz")
    return scenario.replace(rig=scenario.rig.replace(sensors=[_as_released(x) for x in scenario.rig.sensors]))


def _as_released(sensor):
    curves = CURVES.get(sensor.part, {}).items()
    gases = {gas: sensor.gases[gas].replace(knee=1e-6 * knee, exponent=exponent) for gas, (knee, exponent) in curves}
    return sensor.replace(gases=sensor.gases | gases)


def ideal(name):
    """(run, sensor, every third second), with no noise."""
    scenario = scenario_of(name)
    scenario = scenario.replace(protocol=scenario.protocol.replace(interlock=_patient(scenario)))
    runs = campaign_runs(scenario, make_twin(scenario, noisy=False), plan(scenario)[:4])
    return np.array([run.signal[: len(scenario.rig.sensors), ::3] for run in runs])


def noisy(name):
    scenario = scenario_of(name)
    return simulate(scenario)["signal"].values[:4, : len(scenario.rig.sensors), ::3]


def _patient(scenario):
    """A thermometer with no noise looks frozen."""
    return scenario.protocol.interlock.replace(frozen_after=np.inf)
