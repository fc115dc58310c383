"""Figures for classifiers. MiniRocket needs aeon: name a Python that has it in AEON_PYTHON."""

import json
import os
import subprocess
import sys
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import minmax_scale

from enose.classifiers import audit, create, evaluate
from enose.classifiers.curves.features import block_means, five_features, ten_features
from enose.classifiers.curves.inputs import read_training
from enose.classifiers.models.concentration import delayed
from enose.recordings import sensors
from enose.scenarios import load_scenario, simulate
from enose.scenarios.reproduce import reproduce

HELPERS = Path(__file__).parents[1] / "classifiers"
SCORING = """
import json, sys, time
import numpy as np
{make}
X, y, fold = np.load(sys.argv[1]).values()
make().fit(X[fold != 0], y[fold != 0]).predict(X[fold == 0])
times, tests = [], [fold == number for number in set(fold)]
for _ in range(3 if len(y) < 100 else 1):
    start = time.process_time()
    errors = sum((make().fit(X[~test], y[~test]).predict(X[test]) != y[test]).sum() for test in tests)
    times.append(time.process_time() - start)
print(json.dumps([int(errors), min(times)]))
"""
OURS = "from enose.classifiers import create\nmake = lambda: create('default')"
PEER = (
    "from aeon.classification.convolution_based import MiniRocketClassifier\n"
    "make = lambda: MiniRocketClassifier(random_state=0)"
)


def normalised(public_set, name):
    """Curves at 1 Hz relative to their baseline, labels, and the groups to leave out in turn."""
    if name == "liquor":
        data = simulate(load_scenario("liquor"), rate="1 Hz")
        curves, group = sensors(data)["signal"].values.astype(float), np.arange(data.sizes["run"]) % 3
    else:
        data = public_set(name)
        curves, group = sensors(data)["signal"].values, data[data.attrs["groups"]].values
    if name != "qcm6":
        curves = block_means(curves, round(curves.shape[2] / data.attrs["rate"]))
        curves = np.log(curves[..., :10].mean(axis=2, keepdims=True) / curves)
    return curves, data["label"].values.astype(str), np.unique(group, return_inverse=True)[1]


@pytest.mark.parametrize("name", ["wine", "qcm6", "liquor"])
def test_default_against_minirocket(name, public_set, figure, tmp_path):
    curves, labels, fold = normalised(public_set, name)
    np.savez(tmp_path / "runs.npz", curves, labels, fold)
    one_thread = os.environ | dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

    def score(python, make):
        command = [python, "-c", SCORING.format(make=make), tmp_path / "runs.npz"]
        return json.loads(subprocess.run(command, capture_output=True, check=True, env=one_thread).stdout)

    errors, seconds = score(sys.executable, OURS)
    figure(f"default, {name}: errors in {len(labels)}", errors)
    peer = os.environ.get("AEON_PYTHON", sys.executable)
    if subprocess.run([peer, "-c", "import aeon"], capture_output=True).returncode:
        pytest.skip("MiniRocket needs aeon; set AEON_PYTHON to a Python that has it")
    peer_errors, peer_seconds = score(peer, PEER)
    figure(f"MiniRocket, {name}: errors", peer_errors)
    figure(f"MiniRocket / default time, {name}", peer_seconds / seconds, ">= 1")
    assert errors <= peer_errors


def test_default_against_ssae_on_liquor(figure):
    data = simulate(load_scenario("liquor"), rate="1 Hz")
    errors = {}
    for name in ("default", "ssae-bpnn"):
        errors[name] = round((1 - evaluate(data, name, folds=10, audit=False).accuracy) * data.sizes["run"])
    figure("liquor errors in 210", errors, "default <= half")
    assert errors["default"] <= errors["ssae-bpnn"] / 2


def test_ssae_against_autograd(figure, best_time):
    data = simulate(load_scenario("liquor"), rate="1 Hz")
    table = 1 / sensors(data)["signal"].values.reshape(data.sizes["run"], -1)
    codes = np.unique(data["label"].values, return_inverse=True)[1]
    plain = run_path(str(HELPERS / "plain_autograd.py"))["train"]
    plain(minmax_scale(table), codes, epochs=1)
    folds = [train for train, _ in StratifiedKFold(10).split(table, codes)]
    ours = best_time(lambda: evaluate(data, "ssae-bpnn", folds=10, audit=False), 1)
    theirs = best_time(lambda: [plain(minmax_scale(table[train]), codes[train]) for train in folds], 1)
    figure("SSAE-BPNN, ten folds [s]", ours, "paper: 59")
    figure("autograd / SSAE-BPNN time", theirs / ours, ">= 2")


@pytest.mark.parametrize("features", [five_features, ten_features])
def test_features_at_100_hz(features, figure, best_time, noise_floor):
    curves, inputs = read_training(simulate(load_scenario("liquor"), rate="100 Hz"))
    assert curves.shape == (210, 10, 36400)
    figure(f"{features.__name__} / noise floor", best_time(lambda: features(curves, inputs)) / noise_floor, "<= 5")


def test_online_recognition_of_wine(public_set, figure):
    line = evaluate(public_set("wine"), "reservoir", audit=False).timeline
    for step in line.rows():
        figure(
            f"wine at {line.seconds[step]:.0f} s", f"{line.accuracy[step]:.1%}, confidence {line.confidence[step]:.1%}"
        )
    figure("wine, calibration error", line.calibration_error)
    assert line.accuracy[-1] > 0.9


@pytest.mark.parametrize(("split", "end"), [(8000, 11_000), (11_000, 16_000)])
def test_concentrations(split, end, public_set, figure):
    data = public_set("dynamic")
    parts = data.sel(time=slice(300, split)), data.sel(time=slice(split, end))
    for gas, errors in create("reservoir-concentration").fit(parts[0]).errors(parts[1]).items():
        lag = round(errors["delay_s"] * data.attrs["rate"])
        known, truth = (delayed(part["signal"].sel(channel=gas).values, lag)[0, lag:] for part in parts)
        seen, new = (sensors(part).drop_sel(channel="TGS2602_2")["signal"].values[0].T[lag:] for part in parts)
        errors["memoryless_rms"] = np.sqrt(np.mean((RidgeCV().fit(seen, known).predict(new).clip(0) - truth) ** 2))
        errors["spread"] = truth.std()
        shown = ", ".join(f"{name} {value:.3g}" for name, value in errors.items() if name != "unit")
        figure(f"uci-dynamic from {split} s, {gas} [ppm]", shown)
        assert errors["rms"] < errors["spread"] / 2


def test_unmixing(figure):
    summary = reproduce("qcm").summary
    figure("QCM paper's method, equal pairs right of 6", summary["pairs_right"], "paper: 5")
    figure("unmixing, % exactly right by number of odours", summary["unmixed_by_count"], "pairs 98, triples 90")
    assert summary["unmixed_by_count"][2] >= 98
    assert summary["unmixed_by_count"][3] >= 88  # measured at 90, and 200 runs leave it uncertain by 2 points


def test_unknown_odours(public_set, figure):
    """Each class in turn is left out of training, and so is a third of the other runs."""
    sets = {
        "beer-arduino": public_set("beer"),
        "liquor": simulate(load_scenario("liquor"), rate="1 Hz"),
    }
    mixtures = simulate(load_scenario("qcm-mixtures"), rate="1 Hz")
    for name, data in (sets | {"qcm-mixtures": mixtures}).items():
        labels, held = data["label"].values, np.arange(data.sizes["run"]) % 3 == 0
        caught, alarms = [], []
        for novel in np.unique(labels):
            model = create("default", unknown=True).fit(data.isel(run=~held & (labels != novel)))
            is_unknown = model.predict(data) == "unknown"
            caught.extend(is_unknown[labels == novel])
            alarms.extend(is_unknown[held & (labels != novel)])
        figure(f"unknown, {name}", f"{np.mean(caught):.1%} of new odours, {np.mean(alarms):.1%} of known ones")
        assert np.mean(caught) > np.mean(alarms)


def test_audit_clears_randomised_campaigns(figure):
    flagged = [audit(simulate(load_scenario("liquor"), seed=seed, rate="1 Hz"), seed=seed).leaks for seed in range(40)]
    figure("audit, randomised liquor campaigns flagged of 40", sum(map(bool, flagged)), "1 %")
    assert sum(map(bool, flagged)) <= 2
