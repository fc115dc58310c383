import numpy as np
import pytest
from amount_tasks import real_tasks, twin_tasks
from sklearn.model_selection import StratifiedKFold

from enose.classifiers import create, evaluate
from enose.classifiers.learning.folds import assign_folds
from enose.recordings.importers import import_files

STRENGTHS = "ethanol [%] = Ea-C1: 1, Ea-C2: 2.5, Ea-C3: 5, Ea-C4: 10, Ea-C5: 15, Ea-C6: 20"


@pytest.fixture(scope="module")
def ethanol(real_data):
    columns = "humidity [%],temperature [degC],MQ-3,MQ-4,MQ-6,MQ-3,MQ-4,MQ-6"
    options = {"rate": "18.5 Hz", "exposure": ("10 s", "90 s"), "unit": "kohm", "amount": [STRENGTHS]}
    return import_files(real_data / "wine-spoilage/Ethanol", columns=columns, **options).dataset


def rms(errors):
    return float(np.sqrt(np.mean(errors**2)))


def test_ethanol_in_five_stratified_folds(ethanol, figure):
    truth, scores = ethanol["amount"].values[:, 0], {}
    for name in ("default", "pls"):
        errors = np.zeros((5, len(truth)))
        for seed, row in enumerate(errors):
            for fitted, tested in StratifiedKFold(5, shuffle=True, random_state=seed).split(truth, ethanol["label"]):
                model = create(name, target="ethanol").fit(ethanol.isel(run=fitted))
                row[tested] = model.predict(ethanol.isel(run=tested)) - truth[tested]
        scores[name] = float(np.mean([rms(row) for row in errors]))
        figure(f"ethanol, five folds, {name}: RMSE [%vol]", scores[name], "0.9" * (name == "default"))
    assert scores["default"] <= 0.9


@pytest.mark.parametrize("name", ["default", "pls"])
def test_ethanol_as_evaluated(name, ethanol, figure):
    without_baseline = ethanol.assign(signal=ethanol["signal"] / ethanol["signal"][..., :185].mean("time"))
    cases = {
        "ten folds": (ethanol, None),
        "divided by the baseline": (without_baseline, None),
        "each strength held out": (ethanol, "label"),
    }
    for case, (runs, groups) in cases.items():
        score = evaluate(runs, name, target="ethanol", groups=groups, audit=False).targets["ethanol"]
        figure(f"ethanol, {case}, {name}: RMSE [%vol], coverage", f"{score.rmse:.3g}, {score.coverage:.0%}")
        assert score.rmse < score.rmse_of_mean


@pytest.mark.parametrize("origin", ["real", "synthetic"])
def test_development_tasks(origin, request, figure):
    tasks = real_tasks(request.getfixturevalue("real_data")) if origin == "real" else twin_tasks()
    errors, covered = np.zeros((2, 2, len(tasks)))
    for column, (values, truth, groups) in enumerate(tasks.values()):
        fold = assign_folds(truth, groups, 5, 0)
        for row, name in enumerate(("default", "pls")):
            found = np.zeros((4, len(truth), 1))
            for tested in (fold == number for number in range(5)):
                model = create(name, target="amount").fit(values[~tested], truth[~tested], groups[~tested])
                found[:, tested] = model.estimate(values[tested])
            amounts, low, high, _ = found[..., 0]
            errors[row, column], covered[row, column] = rms(amounts - truth), np.mean((low <= truth) & (truth <= high))
    ratios = errors[0] / errors[1]
    mean = float(np.exp(np.log(ratios).mean()))
    figure(f"{origin} tasks: default's RMSE over PLS's", f"{mean:.2f} ({ratios.min():.2f} to {ratios.max():.2f})")
    for name, shares in zip(("default", "pls"), covered, strict=True):
        figure(f"{origin} tasks, {name}: coverage", f"{shares.mean():.1%}, at least {shares.min():.0%}", "95 %")
    assert mean < 1 and covered.mean(axis=1).min() > 0.93
