"""Rigs of catalogue parts scatter by default, and nothing may trip over that."""

import numpy as np
import pandas as pd
import pytest

from enose.physics.catalog import load_catalog
from enose.scenarios import load_scenario, simulate
from enose.scenarios.planning import plan, plan_over_many_days

QUIET_CRYSTAL = {"part": "sol-gel-3", "white_noise": "0 Hz", "flicker_noise": "0 Hz", "spike_rate": "0 /min"}


def campaign(sensor, **more):
    return simulate({"rig": {"sensors": [sensor]}, "samples": {"a": {"gas": {"ethanol": "8000 ppm"}}}, **more})


def test_every_part_but_the_bare_crystal_differs_between_runs_and_days():
    catalog = load_catalog()
    for name in catalog.parts.keys() - {"uncoated"}:
        assert catalog.sensor(name).scatter.between.keys() == {"run", "day"}, name


@pytest.mark.parametrize("sensor", ["TGS2611", QUIET_CRYSTAL])
@pytest.mark.parametrize("lead", ["0 s", "6 s"])
def test_recovery_is_judged_by_the_runs_own_baseline(sensor, lead):
    def cleaning_times(scatter):
        phases = [
            {"name": "air", "duration": lead, "set": {"pump": 1}},
            {"name": "sample", "duration": "30 s", "set": {"valve": 1}},
            {"name": "clean", "until": {"recovered": "10 %"}, "duration": "20 min", "set": {"valve": 0}},
            {"name": "rest", "duration": "30 min"},
        ]
        data = campaign(sensor, protocol=phases, repeats=6, variation={"scatter": scatter})
        return (data["phase_end"] - data["phase_start"]).sel(phase="clean").values

    assert cleaning_times("100 %") == pytest.approx(cleaning_times("0 %"), rel=0.4)


def test_a_crystals_scatter_leaves_its_baseline_flat_in_damp_air():
    air = [{"name": "air", "duration": "60 s", "set": {"pump": 1}}]
    signal = campaign(QUIET_CRYSTAL, repeats=6, protocol=air, samples={"a": {}})["signal"].values[:, 0]
    assert np.ptp(signal, axis=1).max() <= 1 < signal[:, 0].std()


@pytest.mark.parametrize(
    ("entries", "days"),
    [
        ({}, [0, 0, 0, 1, 1, 1]),
        ({"samples": {"a": {"groups": [{"day": "Mon", "runs": 2}, {"day": "Tue", "runs": 4}]}}}, [0, 0, 1, 1, 1, 1]),
        ({"drift": "typical", "age": ["0 d", "30 d", "60 d"]}, [0, 0, 1, 1, 2, 2]),
    ],
)
def test_the_runs_of_one_day_share_its_weather(entries, days):
    scenario = {
        "rig": {"sensors": ["TGS2611"]},
        "samples": {"a": {}},
        "repeats": 6,
        "protocol": [{"name": "air", "duration": "8 h"}],
        "ambient": {"scatter": {"between": {"day": {"temperature": "3 K"}}}},
    }
    temperatures = [item.conditions.temperature for item in plan(load_scenario(scenario | entries))]
    assert pd.factorize(np.array(temperatures))[0].tolist() == days


def test_a_study_meets_new_weather_on_each_of_its_days():
    ambient = {"temperature": "25 °C", "scatter": {"between": {"day": {"temperature": "3 K"}}}}
    scenario = load_scenario("gas-steps").changed(ambient=ambient, repeats=10)
    planned = plan_over_many_days(scenario)
    pairs = {(item.occasion.groups["day"], item.conditions.temperature) for item in planned}
    assert len(pairs) == len({temperature for _, temperature in pairs}) == len(planned) // 5


def test_one_odour_under_two_names_has_one_draw_of_what_is_not_known():
    odours = {"p": "wine odour", "q": "wine odour", "r": "beer odour"}
    sensor = {"part": "TGS2600", "gases": {name: {"knee": "30 ppm"} for name in odours.values()}}
    samples = {label: {"gas": {odour: "100 ppm"}} for label, odour in odours.items()}
    rig = {"sensors": [sensor], "compounds": {name: {"molar_mass": "46 g/mol"} for name in odours.values()}}
    planned = plan(load_scenario({"rig": rig, "samples": samples, "repeats": 1}))
    keys = {item.occasion.label: item.occasion.key("label") for item in planned}
    assert keys["p"] == keys["q"] != keys["r"]
