"""The ethanol series, and the tasks on which the default was chosen. A task is (values, amounts, groups)."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

from enose.classifiers import create, evaluate
from enose.classifiers.curves.inputs import read_training
from enose.classifiers.learning.folds import assign_folds
from enose.recordings.importers import import_files
from enose.scenarios import load_scenario, simulate

DAYS = [{"day": day, "runs": 2} for day in range(5)]
MQ = {"sensors": ["MQ-3", "MQ-135", "TGS822", "TGS2600", "TGS2620"]}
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


def twin_campaigns():
    """Each as (dataset, target)."""
    breath = load_scenario("breath").changed(rate="1 Hz", repeats=20)
    own = breath.to_data()

    def campaign(samples, repeats):
        return simulate(type(breath).parse(own | {"samples": samples, "repeats": repeats, "rig": own["rig"] | MQ}))

    steps = {f"{n} ppm": {"gas": {"ethanol": f"{n} ppm"}, "groups": DAYS} for n in (0, 10, 25, 50, 100, 200)}
    mixed = {"mixed": {"gas": {"ethanol": ["0 ppm", "60 ppm"], "hydrogen": ["0 ppm", "200 ppm"]}}}
    tubes = {"mixed": {"tubes": {"ethanol": [0, 2], "water": [0, 4], "triethylamine": [0, 1]}}}
    crystals = load_scenario("qcm-mixtures")
    return {
        "breath": (simulate(breath), "acetone"),
        "steps": (campaign(steps, 10), "ethanol"),
        "mixture": (campaign(mixed, 60), "hydrogen"),
        "crystals": (simulate(type(crystals).parse(crystals.to_data() | {"samples": tubes, "repeats": 50})), "ethanol"),
        "liquor": (simulate(load_scenario("liquor").changed(rate="1 Hz", repeats=8)), "ethanol"),
    }


def twin_tasks():
    tasks = {}
    for name, (data, target) in twin_campaigns().items():
        groups = data["day"].values if "day" in data else np.arange(data.sizes["run"])
        tasks[f"twin {name}"] = read_training(data)[0], data["amount"].sel(component=target).values, groups
    return tasks


def real_tasks(folder):
    return _drift(folder) | _pulses(folder) | _dynamic(folder) | _town(folder) | _crystals(folder)


def _drift(folder):
    """One gas of one batch. Runs at one concentration in a row are a group."""
    tasks = {}
    for batch, gas in ((1, 1), (1, 4), (2, 5), (3, 2), (6, 1)):
        lines = [line.split() for line in (folder / f"uci-drift/batch{batch}.dat").read_text().splitlines()]
        lines = [line for line in lines if line[0].startswith(f"{gas};")]
        lines = lines[:: -(-len(lines) // 120)]
        values = np.array([[cell.partition(":")[2] for cell in line[1:]] for line in lines], float)
        amounts = np.array([line[0].partition(";")[2] for line in lines], float)
        groups = np.cumsum(np.diff(amounts, prepend=0) != 0)
        tasks[f"drift {batch}/{gas}"] = values.reshape(-1, 16, 8), amounts, groups
    return tasks


def _pulses(folder):
    """Eight pulses from the second half of each file. Each concentration is held out whole."""
    runs, amounts = [], np.arange(10.0, 101, 10)
    for ppm in amounts:
        log = pd.read_csv(folder / f"pulsed-ethanol/dataset{ppm:.0f}ppm_eth.csv").values
        edges = np.flatnonzero((log[1:-46, 6] > 1.5) & (log[:-47, 6] <= 1.5))
        runs += [
            log[edge - 9 : edge + 46, 2:6].T
            for edge in edges[np.linspace(len(edges) // 2, -1 + len(edges), 8, dtype=int)]
        ]
    return {"pulses": (np.array(runs), amounts.repeat(8), amounts.repeat(8))}


def _dynamic(folder):
    """From 10 s before a change of the set-points to 70 s after it, in five stretches of time."""
    log = pd.read_csv(folder / "uci-dynamic/ethylene-co.csv").values
    changes = np.flatnonzero(np.diff(log[:, 1:3], axis=0).any(axis=1)) + 1
    changes = changes[(changes > 600) & (np.diff(changes, append=len(log)) >= 140)]
    sound = [column for column in range(3, 19) if column not in (4, 11)]
    runs = np.array([log[change - 20 : change + 140, sound].T for change in changes])
    groups = np.arange(len(runs)) * 5 // len(runs)
    return {f"dynamic {gas}": (runs, log[changes, column], groups) for column, gas in ((1, "CO"), (2, "ethylene"))}


def _town(folder):
    """Every 37th hour, with each month held out whole."""
    table = pd.read_csv(folder / "uci-air-quality/AirQualityUCI.csv", sep=";", decimal=",").replace(-200, np.nan)
    sensors = [name for name in table if name.startswith("PT08")]
    table = table.dropna(subset=[*sensors, "CO(GT)"])[::37]
    return {"town CO": (table[sensors].values[..., None], table["CO(GT)"].values, table["Date"].str[3:].values)}


def _crystals(folder):
    """The share of alcohol vapour, whichever the alcohol. Each sample's five dilutions are a group."""
    shifts = pd.read_csv(folder / "uci-qcm-alcohol/QCM6.csv").values[:, :10].astype(float)
    amounts = np.tile([0.201, 0.3, 0.4, 0.499, 0.6], len(shifts))
    return {"qcm alcohols": (shifts.reshape(-1, 2, 1), amounts, np.arange(len(shifts)).repeat(5))}
