"""Predicted errors against confirmed ones, on synthetic jobs that had no part in developing the prediction."""

import numpy as np

from enose.scenarios import load_scenario
from enose.scenarios.design import design
from enose.scenarios.parallel import Workers

ROOM = {"temperature": ["18 degC", "28 degC"], "humidity": ["30 %", "70 %"]}
FEWEST_ERRORS = 0.01
"""Six of the 600 confirming runs. A ratio to fewer says nothing."""


def gases(sensors, interferents=None, **samples):
    entries = {
        label: {"gas": {gas: [f"{x} ppm" for x in span] for gas, span in mix.items()}} for label, mix in samples.items()
    }
    spans = {gas: ["0 ppm", f"{most} ppm"] for gas, most in (interferents or {}).items()}
    return {"rig": {"sensors": sensors}, "samples": entries, "ambient": ROOM, "design": {"interferents": spans}}


def spirits():
    samples = {
        f"{percent} %": {
            "liquid": {"ethanol": [f"{percent - 1} %", f"{percent + 1} %"], "ethyl acetate": ["0 g/L", "3 g/L"]}
        }
        for percent in (36, 39, 42, 45)
    }
    return load_scenario("liquor").changed(samples=samples, ambient=ROOM)


KITCHEN = gases(
    ["TGS2611"], {"ethanol": 100}, air={"methane": (0, 20)}, gas={"methane": (60, 200)}, battery={"hydrogen": (10, 40)}
)
FOOD = gases(
    ["TGS2602"],
    {"ethanol": 5},
    fresh={"ammonia": (0, 1)},
    stale={"ammonia": (1, 4)},
    rotten={"ammonia": (1, 4), "hydrogen sulfide": (0.02, 0.1)},
)
SOLVENTS = gases(
    ["sol-gel-1"], toluene={"toluene": (5, 30)}, acetone={"acetone": (20, 150)}, ethanol={"ethanol": (20, 150)}
)
GARAGE = gases(["MQ-7"], {"hydrogen": 30, "ethanol": 10}, air={"CO": (0, 100)})
JOBS = {
    "kitchen": (KITCHEN, 3, {}),
    "kitchen, 45 runs": (KITCHEN, 3, {"runs": 45}),
    "kitchen, one model for all": (
        KITCHEN,
        2,
        {"shared_model": True, "candidates": "TGS2600,TGS2610,TGS2611,TGS2620,MQ-8"},
    ),
    "food": (FOOD, 3, {}),
    "food, three months": (FOOD, 2, {"service_life": "3 months", "candidates": "TGS2602,TGS2620,MQ-135,MQ-3"}),
    "food, pca-svm": (FOOD, 2, {"model": "pca-svm"}),
    "solvents on crystals": (SOLVENTS, 3, {}),
    "strength of spirits": (spirits, 2, {}),
    "amount of CO": (GARAGE, 3, {"quantify": "CO"}),
}


def test_predicted_errors_are_those_that_are_confirmed(figure):
    chosen, smaller = [], []
    for name, (source, size, changes) in JOBS.items():
        result = design(
            source() if callable(source) else source, size, tune=False, workers=Workers(1, cache=False), **changes
        )
        figure(f"{name}: predicted, confirmed", f"{result.predicted:.1%}, {result.score}")
        predicted = {option.sensors: option.error for option in result.front}
        chosen.append((result.predicted, result.score.error))
        smaller += [(predicted[array], score.error) for array, score in result.smaller.items()]
    for which, pairs in (("chosen", chosen), ("smaller", smaller)):
        ratios = np.array([said / max(found, 1e-9) for said, found in pairs if max(said, found) >= FEWEST_ERRORS])
        is_near = np.abs(np.log(ratios)) <= np.log(1.5)
        spread = f"median {np.median(ratios):.2f}, {ratios.min():.2f} to {ratios.max():.2f}"
        figure(f"{which} arrays within a factor of 1.5", f"{is_near.sum()} of {len(ratios)} ({spread})", "all")
        assert 1 / 1.5 < np.median(ratios) < 1.5
