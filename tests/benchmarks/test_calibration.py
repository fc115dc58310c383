"""The calibrated twin against real recordings, and its intervals against known truth."""

import time
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from enose.recordings.importers import import_files
from enose.scenarios import Scenario, simulate
from enose.twin.calibration import calibrate, compare

GASES, FAULTY = ["CO", "ethylene"], ["TGS2602_2", "TGS2602_3"]


@pytest.fixture(scope="module")
def dynamic(public_set):
    data, start = public_set("dynamic"), time.process_time()
    return data, calibrate(data, GASES, until="11000 s").rig, time.process_time() - start


def test_predicting_uci_dynamic(dynamic, figure):
    data, rig, seconds = dynamic

    def errors(**span):
        return {
            e.channel: round(100 * e.error, 2) for e in compare(rig, data, **span).errors if e.channel not in FAULTY
        }

    fitted, predicted = errors(since="300 s", until="11000 s"), errors(since="11000 s")
    figure("uci-dynamic: the fit, CPU s", seconds, "< 30")
    figure("uci-dynamic: error on the fitted part, %", float(np.mean([*fitted.values()])))
    figure("uci-dynamic: error on the predicted part, %", mean := float(np.mean([*predicted.values()])), "<= 5.0")
    figure("uci-dynamic: the same by channel", predicted)
    assert mean < 10.7


def test_sim_to_real(dynamic, figure):
    data, rig, _ = dynamic
    names = [sensor.name for sensor in rig.sensors if sensor.name not in FAULTY]

    def table(dataset):
        """Every 2 s: log readings and their recent changes, with the set-points of 20 s before, the gas's delay."""
        signal = dataset["signal"][0]
        logs = (
            np.log(pd.DataFrame(signal.sel(channel=names).values.T, dtype=float).where(lambda x: x > 0)).ffill().bfill()
        )
        features = np.hstack([logs, *(logs - logs.ewm(halflife=samples).mean() for samples in (10, 60))])
        return features[::4], signal.sel(channel=GASES).shift(time=40, fill_value=0).values.T[::4]

    def synthetic(unit, rng, highest):
        levels = rng.uniform(0.35, 1, (50, 2)) * highest * (rng.random((50, 2)) < 0.6)
        levels[rng.random((50, 2)) < rng.choice([0.2, 0.8], 2)] = np.nan  # holds, short or long
        rows = [
            {"at": f"{at} s", **{gas: f"{ppm} ppm" for gas, ppm in zip(GASES, row, strict=True) if ppm == ppm}}
            for at, row in zip(np.cumsum(rng.uniform(60, 120, 50)), levels, strict=True)
        ]
        near = [s.replace(spread=s.spread.replace(**dict.fromkeys(vars(s.spread), 0.01))) for s in rig.sensors]
        copy = rig.replace(unit=unit, sensors=near, powered_for=rng.uniform(0, 1e4))
        return table(
            simulate(Scenario.parse({"rig": copy, "rate": "2 Hz", "seed": unit, "samples": {"x": {"schedule": rows}}}))
        )

    (features, truth), seconds, rng = table(data), data["time"].values[::4], np.random.default_rng(0)
    fitted, predicted = (seconds >= 300) & (seconds < 11000), seconds >= 11000
    twin = [
        np.vstack(x) for x in zip(*(synthetic(u, rng, truth[fitted].max(axis=0)) for u in range(1, 21)), strict=True)
    ]
    for name, steps in {
        "ridge": [Ridge(10)],
        "kernel ridge": [Nystroem(gamma=0.01, n_components=300, random_state=0), Ridge(0.1)],
    }.items():
        for source, training in {"real": (features[fitted], truth[fitted]), "twin": twin}.items():
            estimates = make_pipeline(StandardScaler(), *steps).fit(*training).predict(features[predicted]).clip(0)
            errors = np.sqrt(((estimates - truth[predicted]) ** 2).mean(axis=0))
            figure(f"sim to real: {name} trained on {source}, RMS ppm of CO and ethylene", errors.round(2).tolist())
            assert (errors < truth[predicted].std(axis=0)).all()


def test_a_year_of_city_air(real_data, figure):
    data, gases = import_files(real_data / "uci-air-quality").dataset, ["CO(GT)", "NOx(GT)", "NO2(GT)"]
    start, reports = time.process_time(), []
    calibrate(data, gases, progress=lambda done, total: reports.append(done))
    figure("uci-air-quality: fitting the year, CPU s", time.process_time() - start, "< 60")
    assert len(reports) > 2

    october = 4902  # the hour of the log at which October 2004 begins
    rig = calibrate(data, gases, until=f"{october} h").rig
    s3 = next(sensor for sensor in rig.sensors if "S3" in sensor.name)
    assert s3.reads_in == "uS" and s3.gases["NOx"].exponent < 0 and s3.gases["NO2"].exponent < 0
    result = compare(rig, data, since=f"{october} h")
    figure("uci-air-quality: twin, %", twin := 100 * float(np.mean([error.error for error in result.errors])))
    table = data["signal"][0].to_pandas().T.reset_index(drop=True)[[*gases, "T", "RH", *(e[0] for e in result.errors)]]
    table = table.dropna()
    causes, logs, is_past = table.iloc[:, :5], np.log(table.iloc[:, 5:]), table.index < october
    in_logs = causes.assign(**np.log(causes[gases]))
    for name, model, inputs in [
        ("linear", LinearRegression(), causes),
        ("linear in the gases' logarithms", LinearRegression(), in_logs),
        ("the same with time", LinearRegression(), in_logs.assign(hour=table.index)),
        ("boosting", HistGradientBoostingRegressor(random_state=0), causes),
    ]:
        left = [model.fit(inputs[is_past], y[is_past]).predict(inputs[~is_past]) - y[~is_past] for _, y in logs.items()]
        figure(f"uci-air-quality: {name}, %", error := 100 * float(np.sqrt(np.mean(np.square(left), axis=1)).mean()))
        assert twin < error


def test_ethanol_strengths_left_out(public_set, figure):
    data = public_set("ethanol")
    sensors, strengths = data["channel"][data["role"] == "sensor"], data["amount"].values[:, 0]

    def responses(dataset):
        resistance = dataset["signal"].sel(channel=sensors)
        return np.log(resistance.sel(time=slice(0, 9.99)).mean("time") / resistance).values

    measured, guesses = responses(data), defaultdict(lambda: np.empty_like(measured))
    for strength in np.unique(strengths):
        out = strengths == strength
        guesses["twin"][out] = responses(compare(calibrate(data.isel(run=~out)).rig, data.isel(run=out)).predicted)
        guesses["the repeats' own mean"][out] = measured[out].mean(axis=0)
        slope, intercept = np.polyfit(np.log(strengths[~out]), measured[~out].reshape((~out).sum(), -1), 1)
        guesses["log-linear fit"][out] = (slope * np.log(strength) + intercept).reshape(measured.shape[1:])
    errors = {
        name: np.mean([np.sqrt(np.mean((guess - measured)[strengths == s] ** 2)) for s in np.unique(strengths)])
        for name, guess in guesses.items()
    }
    for name, error in errors.items():
        figure(f"ethanol series, RMS of ln(R0/R): {name}", float(error), "<= 0.20" * (name == "twin"))
    assert errors["twin"] < 2 * errors["the repeats' own mean"]


@pytest.mark.parametrize(
    ("name", "exposure"), [("qcm6", ("2 s", "200 s")), ("qcm4", ("2 s", "200 s")), ("breath", ("8 s", "98 s"))]
)
def test_single_curves(public_set, figure, name, exposure):
    data, ratios = public_set(name), defaultdict(list)
    for run in range(data.sizes["run"]):
        alone = data.isel(run=[run])
        fit = calibrate(alone, exposure=exposure)
        for error in compare(fit.rig, alone, exposure=exposure).errors:  # as the twin replays the rig file
            ratios[error.channel].append(error.error / fit.noise[error.channel])
    pooled = np.concatenate(list(ratios.values()))
    target = "<= 3" if name == "breath" else "<= 2"
    figure(f"{name}: median residual / noise, each run fitted alone", float(np.median(pooled)), target)
    figure(f"{name}: the same by channel", [round(float(np.median(each)), 1) for each in ratios.values()])
    figure(f"{name}: curves within twice the noise, %", 100 * float(np.mean(pooled <= 2)))
    assert np.median(pooled) < 3


@pytest.mark.parametrize("kind", ["schedule", "headspace", "crystals"])
def test_coverage(known_rig_trial, figure, kind):
    trials = [known_rig_trial(kind, seed) for seed in range(100, 125)]
    determined = [(e, truth) for trial in trials for e, truth in trial if e.determined]
    covered = np.mean([e.low <= truth <= e.high for e, truth in determined])
    misses = [abs(e.value / truth - 1) for e, truth in determined if truth and e.parameter not in ("memory", "warm_up")]
    figure(f"{kind}: 95 % intervals that cover the truth, % of {len(determined)}", 100 * float(covered), "92 to 98")
    figure(f"{kind}: median error of determined parameters, %", 100 * float(np.median(misses)))
    assert covered > 0.9
