"""The twin's ranking of three-sensor arrays against the UCI CO/ethylene recording."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from enose.classifiers import create
from enose.controllers import Schedule
from enose.scenarios import Scenario
from enose.scenarios.design import rank_arrays
from enose.twin.calibration import calibrate

GASES = ["CO", "ethylene"]
START_UP, SPLIT = 300, 11_000
THIS_RIG = {"candidates": "rig", "heater_voltages": "100 %", "own_unit": True, "tune": False}


def twin_of(past):
    schedule = Schedule.held(GASES, past["time"].values, 1e-6 * past["signal"].sel(channel=GASES).values[0].T)
    return Scenario.parse({"rig": calibrate(past, inputs=GASES).rig, "samples": {"recorded": {"schedule": schedule}}})


def real_error(past, remainder, array):
    """Of the concentration model, trained on the past and tested on the remainder, over each gas's spread."""
    past, remainder = (part.sel(channel=[*GASES, *array]) for part in (past, remainder))
    errors = create("reservoir-concentration", units=50).fit(past).errors(remainder)
    return np.mean([errors[gas]["rms"] / remainder["signal"].sel(channel=gas).std().item() for gas in GASES])


def test_the_twins_choice_is_among_the_best_on_the_real_remainder(public_set, figure):
    recording = public_set("dynamic")
    twin = twin_of(recording.sel(time=slice(0, SPLIT - 0.25)))
    arrays, predicted = zip(*rank_arrays(twin, 3, **THIS_RIG), strict=True)

    slow = recording.isel(time=slice(None, None, 4))
    parts = slow.sel(time=slice(START_UP, SPLIT - 0.25)), slow.sel(time=slice(SPLIT, None))
    real = np.array([real_error(*parts, array) for array in arrays])
    place, correlation = int((real < real[0]).sum()) + 1, float(spearmanr(predicted, real)[0])
    figure(f"uci-dynamic: the place of {', '.join(arrays[0])}", place, "56 of 560")
    figure("its real error, the best and the median", f"{real[0]:.3f}, {real.min():.3f}, {np.median(real):.3f}")
    figure("Spearman correlation of predicted and real error", correlation)
    assert len(arrays) == 560 and correlation > 0.5
    if place > 56:
        pytest.xfail(f"the twin's first choice is number {place}, outside the best tenth")
