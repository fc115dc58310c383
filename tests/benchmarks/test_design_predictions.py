"""Predicted errors against confirmed ones, on synthetic jobs that had no part in developing the prediction."""

import numpy as np
import pytest

from enose.scenarios import load_scenario
from enose.scenarios.design import design
from enose.scenarios.parallel import Workers

ROOM = {"temperature": ["18 degC", "28 degC"], "humidity": ["30 %", "70 %"]}
FEWEST_ERRORS = 0.01
"""Six of the 600 runs that confirm by default. A ratio to fewer says nothing."""


def gases(sensors, interferents=None, **samples):
    entries = {
        label: {"gas": {gas: [f"{x} ppm" for x in span] for gas, span in mix.items()}} for label, mix in samples.items()
    }
    spans = {gas: ["0 ppm", f"{most} ppm"] for gas, most in (interferents or {}).items()}
    return {"rig": {"sensors": sensors}, "samples": entries, "ambient": ROOM, "design": {"interferents": spans}}


def wines():
    acids = {"sound": ["0.1 g/L", "0.6 g/L"], "sharp": ["1 g/L", "2 g/L"], "spoilt": ["3 g/L", "6 g/L"]}
    samples = {name: {"liquid": {"ethanol": ["11 %", "14 %"], "acetic acid": acid}} for name, acid in acids.items()}
    return load_scenario("liquor").changed(samples=samples, ambient=ROOM)


CELLAR = gases(["MQ-2"], {"ethanol": 200, "hydrogen": 30}, air={"propane": (0, 5)}, leak={"propane": (8, 40)})
WORKSHOP = gases(
    ["WSP2110"],
    {"ethanol": 2},
    air={"toluene": (0, 0.3)},
    paint={"toluene": (0.5, 3)},
    glue={"acetone": (0.5, 3)},
    board={"formaldehyde": (0.5, 3)},
)
ALCOHOLS = gases(["PIB"], methanol={"methanol": (50, 400)}, ethanol={"ethanol": (50, 400)})
STABLE = gases(["MQ-135"], {"ethanol": 3, "methane": 200}, air={"ammonia": (0, 30)})
JOBS = {
    "cellar": (CELLAR, 3, {}),
    "cellar, 50 runs": (CELLAR, 3, {"runs": 50}),
    "workshop": (WORKSHOP, 4, {}),
    "workshop, pca-svm": (WORKSHOP, 2, {"model": "pca-svm"}),
    "workshop, one model for all": (
        WORKSHOP,
        3,
        {"shared_model": True, "candidates": "TGS2602,TGS2620,WSP2110,MQ-135"},
    ),
    "workshop, two months": (WORKSHOP, 2, {"service_life": "2 months", "candidates": "TGS2602,TGS2620,WSP2110,MQ-135"}),
    "alcohols on crystals": (ALCOHOLS, 2, {}),
    "wines": (wines, 3, {}),
    "amount of ammonia": (STABLE, 3, {"quantify": "ammonia"}),
}


@pytest.mark.parametrize("units", [4, 16])
def test_predicted_errors_are_those_that_are_confirmed(units, figure):
    """Four units are the default. With sixteen, the confirmed error itself is less a matter of luck."""
    chosen, smaller = [], []
    for name, (source, size, changes) in JOBS.items():
        result = design(
            source() if callable(source) else source,
            size,
            tune=False,
            units=units,
            workers=Workers(1, cache=False),
            **changes,
        )
        figure(f"{units} units, {name}: predicted, confirmed", f"{result.predicted:.1%}, {result.score}")
        predicted = {option.sensors: option.error for option in result.front}
        chosen.append((result.predicted, result.score.error))
        smaller += [(predicted[array], score.error) for array, score in result.smaller.items()]
    for which, pairs in (("chosen", chosen), ("smaller", smaller)):
        ratios = np.array([said / max(found, 1e-9) for said, found in pairs if max(said, found) >= FEWEST_ERRORS])
        is_near = np.abs(np.log(ratios)) <= np.log(1.5)
        spread = f"median {np.median(ratios):.2f}, {ratios.min():.2f} to {ratios.max():.2f}"
        figure(
            f"{units} units, {which} arrays within a factor of 1.5",
            f"{is_near.sum()} of {len(ratios)} ({spread})",
            "all",
        )
        assert 1 / 1.5 < np.median(ratios) < 1.5
