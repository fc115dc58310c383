"""The twin's ranking of three-sensor arrays against the UCI CO/ethylene recording."""

import numpy as np
from scipy.stats import spearmanr

from enose.classifiers import create
from enose.controllers import Schedule
from enose.scenarios import Scenario
from enose.scenarios.design import rank_arrays
from enose.scenarios.parallel import Workers
from enose.twin.calibration import calibrate

GASES = ["CO", "ethylene"]
START_UP, SPLIT = 300, 11_000


def twin_ranking(recording, split):
    past = recording.sel(time=slice(0, split - 0.25))
    schedule = Schedule.held(
        GASES, past["time"].values, 1e-6 * past["signal"].sel(channel=GASES).values[0].T.astype(float)
    )
    rig = calibrate(past, inputs=GASES).rig
    scenario = Scenario.parse({"rig": rig, "samples": {"recorded": {"schedule": schedule}}})
    return rank_arrays(scenario, 3, candidates="rig", heater_voltages="100 %", own_unit=True, tune=False)


def real_error(parts):
    """Of the concentration model, trained on the past and tested on the remainder, over each gas's spread."""
    past, remainder = parts
    errors = create("reservoir-concentration", units=50).fit(past).errors(remainder)
    return float(np.mean([errors[gas]["rms"] / remainder["signal"].sel(channel=gas).std().item() for gas in GASES]))


def real_errors(recording, split, arrays):
    slow = recording.isel(time=slice(None, None, 4))
    parts = slow.sel(time=slice(START_UP, split - 0.25)), slow.sel(time=slice(split, None))
    with Workers(1, cache=False) as workers:
        return np.array(workers.map(real_error, [[p.sel(channel=[*GASES, *a]) for p in parts] for a in arrays]))


def test_first_choice_is_among_the_best_on_the_real_remainder(public_set, figure):
    recording = public_set("dynamic")
    arrays, predicted = zip(*twin_ranking(recording, SPLIT), strict=True)
    real = real_errors(recording, SPLIT, arrays)
    place = int((real < real[0]).sum()) + 1
    figure("uci-dynamic: the twin's first choice", ", ".join(arrays[0]))
    figure(f"its place of {len(arrays)} on the real remainder", place, "56 or better")
    figure("its real error, the best and the median", f"{real[0]:.3f}, {real.min():.3f}, {np.median(real):.3f}")
    figure("Spearman correlation of predicted and real error", float(spearmanr(predicted, real)[0]))
    assert len(arrays) == 560
    assert place <= 56
