"""Calibrated twins against real campaigns: each is fitted to one half of the runs and held against the other."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_predict

from enose.classifiers import create
from enose.classifiers.learning.folds import assign_folds
from enose.recordings import Channel, Layout, Run, from_runs, sensors
from enose.scenarios import Scenario, simulate
from enose.scenarios.validation import validate
from enose.twin.calibration import calibrate

pytestmark = pytest.mark.filterwarnings("ignore::enose.classifiers.NoAnswerWarning")  # those runs count as wrong
GROUPS = {"wine": "bottle", "beer": (), "qcm6": (), "qcm-liquors": ()}
"""The halves are by bottle where there are bottles, and otherwise random within each label."""
TASKS = {"solvent-mixtures": 1.0, "home": 1 / 60, "five-boards": 1 / 25}
"""Recognition tasks, with the rate in Hz that they are taken to have."""


def accuracy(runs, labels, tested, truth):
    return 100 * np.mean(create("default").fit(runs, labels).predict(tested) == truth)


def curves(data):
    return sensors(data)["signal"].values, data["label"].values.astype(str)


def first_of_each(labels, count, rng):
    return np.concatenate([rng.permutation(np.flatnonzero(labels == label))[:count] for label in np.unique(labels)])


def halves(data, seed=0):
    labels = np.unique(data["label"].values, return_inverse=True)[1]
    is_first = assign_folds(labels, data["bottle"].values if "bottle" in data else np.arange(len(labels)), 2, seed) == 0
    return [(data.isel(run=fitted), data.isel(run=~fitted)) for fitted in (is_first, ~is_first)]


def report(name, trusts, figure):
    means = {
        key: 100 * np.mean([getattr(trust, key) for trust in trusts], axis=0)
        for key in ("real", "real_interval", "transfer", "forecast", "told_apart", "halves_told_apart")
    }
    figure(f"{name}, %", {key: value.round(1).tolist() for key, value in means.items()})
    return means


@pytest.mark.parametrize("name", GROUPS)
def test_transfer_forecast_and_likeness(name, public_set, figure):
    seeds = range(3 if name.startswith("qcm") else 1)  # those sets are small
    means = report(name, [validate(public_set(name), groups=GROUPS[name], seed=seed).trust for seed in seeds], figure)
    assert means["transfer"] > means["real"] - 12
    assert abs(means["forecast"] - means["real"]) < 15
    assert means["told_apart"] < (75 if name.startswith("qcm") else 90)


@pytest.mark.parametrize("name", ["qcm4", *TASKS])
def test_other_campaigns(name, public_set, real_data, figure):
    if name in TASKS:
        task = np.load(real_data / "recognition" / f"{name}.npz")
        channels = [Channel(f"S{number}", "") for number in range(task["X"].shape[1])]
        runs = [Run(signal, str(label)) for signal, label in zip(task["X"], task["y"], strict=True)]
        data = from_runs(Layout(channels, TASKS[name], "measured"), runs)
    else:
        data = public_set(name)
    seeds = range(2 if data.sizes["run"] < 80 else 1)
    means = report(name, [validate(data, groups=(), seed=seed).trust for seed in seeds], figure)
    assert means["transfer"] > means["real"] - 20


@pytest.mark.parametrize("name", GROUPS)
def test_planning(name, public_set, figure):
    """Accuracy with fewer repeats, a shorter recording and each small subset of the sensors."""
    answers = {"repeats": [], "length": [], "subsets": []}
    for fitted, held_out in halves(public_set(name)):
        scenario, rng = Scenario.parse(calibrate(fitted).scenario), np.random.default_rng(0)
        truths = [scenario.changed(seed=seed) for seed in range(3)]  # with few runs, one draw of the labels says little
        twins = [[curves(simulate(truth.replace(seed=2 * truth.seed + n))) for n in (0, 1)] for truth in truths]
        worlds = [(curves(fitted), curves(held_out)), *twins]
        thin = max(fitted.sizes["time"] // 256, 1)
        worlds = [[(runs[..., ::thin], labels) for runs, labels in world] for world in worlds]
        _, count, length = worlds[0][0][0].shape
        subsets = [list(each) for size in (1, 2, 3) for each in combinations(range(count), size)]
        found = {key: [] for key in answers}
        for (runs, labels), (tested, truth) in worlds:
            fewer = [[first_of_each(labels, repeats, rng) for _ in range(4)] for repeats in (1, 2, 3)]
            found["repeats"].append(
                [np.mean([accuracy(runs[k], labels[k], tested, truth) for k in ks]) for ks in fewer]
            )
            ends = [int(share * length) for share in (0.15, 0.25, 0.5, 0.75)]
            found["length"].append([accuracy(runs[..., :end], labels, tested[..., :end], truth) for end in ends])
            found["subsets"].append([accuracy(runs[:, own], labels, tested[:, own], truth) for own in subsets])
        for key in answers:
            real, *twin = found[key]
            answers[key].append([real, np.mean(twin, axis=0)])
    means = {key: np.mean(values, axis=0) for key, values in answers.items()}
    errors = {key: round(float(np.abs(real - twin).mean()), 1) for key, (real, twin) in means.items()}
    figure(f"{name}: planning error, points", errors, "<= 5")
    figure(f"{name}: rank correlation of the subsets", float(spearmanr(*means["subsets"])[0]), ">= 0.8")
    figure(f"{name}: real and twin by repeats and length", [means[k].round(1).tolist() for k in ("repeats", "length")])
    assert np.mean(list(errors.values())) < (15 if name == "qcm6" else 5)


@pytest.mark.parametrize("name", GROUPS)
def test_two_real_runs_a_class(name, public_set, figure):
    data, errors = public_set(name), []
    runs, labels = curves(data)
    for seed in range(6):
        chosen = first_of_each(labels, 2, np.random.default_rng(seed))
        sources = data["bottle"].values if "bottle" in data else np.arange(len(labels))
        is_tested = ~np.isin(sources, sources[chosen])
        scenario = Scenario.parse(calibrate(data.isel(run=np.sort(chosen)), groups=()).scenario)
        added = [curves(simulate(scenario.changed(repeats=4, seed=number))) for number in range(3)]
        mixed = [np.concatenate(parts) for parts in zip((runs[chosen], labels[chosen]), *added, strict=True)]
        trainings = (runs[chosen], labels[chosen]), mixed
        errors.append([100 - accuracy(*training, runs[is_tested], labels[is_tested]) for training in trainings])
    alone, helped = np.mean(errors, axis=0)
    figure(
        f"{name}: error with two real runs a class, alone and with the twin's, %", np.round([alone, helped], 1).tolist()
    )
    assert helped < alone + 5


def test_ethanol_strength_by_pls(public_set, figure):
    def rmse(data):
        resistance = sensors(data)["signal"]
        responses = np.log(resistance.sel(time=slice(0, 9.99)).mean("time") / resistance).values
        features = responses.reshape(len(responses), -1, 18, responses.shape[2] // 18).mean(axis=3)
        strengths = data["amount"].sel(component="ethanol").values
        pls = GridSearchCV(PLSRegression(), {"n_components": range(1, 16)}, cv=KFold(5, shuffle=True, random_state=0))
        folds = StratifiedKFold(5, shuffle=True, random_state=0).split(features, data["label"].values)
        estimates = cross_val_predict(pls, features.reshape(len(features), -1), strengths, cv=folds)
        return float(np.sqrt(np.mean((estimates.ravel() - strengths) ** 2)))

    data = public_set("ethanol")
    scenario = calibrate(data).scenario
    real, twin = rmse(data), float(np.mean([rmse(simulate(scenario, seed=seed)) for seed in range(3)]))
    figure("ethanol by PLS: RMSE of real and twin runs, %vol", [round(real, 2), round(twin, 2)], "within 1.5 times")
    assert 1 / 2 < twin / real < 2
