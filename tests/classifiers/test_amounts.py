import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.utils.estimator_checks import check_estimator

from enose.classifiers import NoAnswerWarning, audit, create, evaluate, load_model, predict, save_model, train
from enose.classifiers.amounts.intervals import ErrorBand
from enose.classifiers.amounts.merit import Limits
from enose.classifiers.amounts.pls import pls_path
from enose.classifiers.amounts.ridges import PENALTIES, PowerScale, ridge_path
from enose.classifiers.curves.targets import level_codes, read_targets
from enose.classifiers.files.nested import parts_of
from enose.classifiers.learning.folds import checked_groups
from enose.recordings import Channel, InputError, Layout, Run, from_runs, save

LEVELS = (0, 10, 20, 50, 100)


def series(seed=0, repeats=6, baseline_follows=False, groups=()):
    """Three power-law resistances under CO at a few levels, and under any amount of H2."""
    rng, runs, time = np.random.default_rng(seed), [], np.arange(40.0) - 8
    rise = 1 - np.exp(-np.maximum(time, 0) / np.array([[4], [6], [9]]))
    for number, co in enumerate(rng.permutation(np.repeat(LEVELS, repeats))):
        h2 = rng.uniform(20, 200)
        size = (np.array([[0.1, 0.002], [0.01, 0.02], [0.05, 0.01]]) @ [co, h2]) ** 0.7
        baseline = rng.lognormal(3 + baseline_follows * co / 300, 0.02, (3, 1))
        signal = baseline / (1 + size[:, None] * rise) * rng.lognormal(0, 0.003, rise.shape)
        amounts, meta = {"CO": (co, "ppm"), "H2": (h2, "ppb")}, {"day": number * 3 // (len(LEVELS) * repeats)}
        runs.append(Run(signal, "air", 100.0 * number, (8, 40), amounts=amounts, meta=meta))
    return from_runs(Layout([Channel(name, "kohm") for name in "ABC"], 1.0, "synthetic", groups=groups), runs)


@pytest.fixture(scope="module")
def model():
    return train(series(), target=["CO", "H2"])


def test_pls_and_ridge_are_scikit_learns():
    rng = np.random.default_rng(0)
    rows, amounts = rng.normal(size=(12, 20)) * rng.uniform(1, 9, 20), rng.normal(size=12)
    weights, intercepts = pls_path(rows, amounts, 5)
    for count in (1, 3, 5):
        expected = PLSRegression(count).fit(rows, amounts).predict(rows + 1)
        np.testing.assert_allclose((rows + 1) @ weights[:, count - 1] + intercepts[count - 1], expected, atol=1e-8)
    ridge = Ridge(PENALTIES[2] * len(rows) * rows.var(axis=0).sum()).fit(rows, amounts)
    np.testing.assert_allclose(ridge_path(rows, amounts[:, None])[2, :, 0], [*ridge.coef_, ridge.intercept_], atol=1e-9)


@pytest.mark.parametrize("power", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("amounts", [[0, 1, 50], [-5, 0, 3], [400, 410, 420]])
def test_a_power_scale_returns_its_amounts(power, amounts):
    scale = PowerScale.fit(np.array(amounts, float), power)
    np.testing.assert_allclose(scale.back(scale.forward(np.array(amounts, float))), amounts, atol=1e-9)


def test_groups_are_checked_and_may_hold_blanks():
    data = series()
    assert create("pls", target="CO").fit(data, groups=[None, 7, "a"] * 10).predict(data).shape == (30,)
    with pytest.raises(InputError, match="each of the 30 runs"):
        create("pls", target="CO").fit(data, groups=[0, 1])


@pytest.mark.parametrize("dtype", [object, "string"])
def test_runs_without_a_group_share_none(dtype):
    assert len(set(checked_groups(pd.Series(["a", None, None, "a"], dtype=dtype), 4))) == 3


def test_the_zero_of_a_cell_does_not_widen_an_interval():
    def cells(zero):
        rng, rise = np.random.default_rng(0), 1 - np.exp(-np.maximum(np.arange(40) - 8, 0) / 5)
        sizes = np.array([[0.3], [0.1]]) * rise
        runs = [
            Run(rng.normal(zero + co * sizes, 0.1), "air", exposure=(8, 40), amounts={"CO": (co, "ppm")})
            for co in LEVELS * 4
        ]
        return from_runs(Layout([Channel(name, "nA") for name in "AB"], 1.0, "synthetic"), runs)

    model = train(cells(20), target="CO")
    near, far = (model.familiarity_.strangeness(model._means(model._prepare(cells(z))[1].described)) for z in (20, 1))
    np.testing.assert_allclose(far, near, atol=0.01)


def test_scikit_learn_checks():
    check_estimator(create("pls", components=3), on_skip=None)


def test_limits_have_their_closed_form():
    rng, truth = np.random.default_rng(0), np.repeat([0.0, 2, 5, 10, 20, 50], 500)
    limits = Limits.of(truth, 0.8 * truth + 1 + rng.normal(0, 0.2 + 0.1 * (truth > 2) * truth))
    assert (limits.detection, limits.quantification) == pytest.approx((3.3 * 0.2 / 0.8, 10 * 0.2 / 0.8), rel=0.06)
    assert Limits.of(truth, rng.normal(size=len(truth))) is None


def test_intervals_cover_small_and_large_amounts_alike():
    rng = np.random.default_rng(0)
    estimates = rng.uniform(0, 100, (2, 2000))
    truth = estimates + rng.normal(0, 2 + 0.1 * estimates)
    is_inside = np.abs(truth - estimates)[1] < ErrorBand.fit(estimates[0], truth[0], 2000).half_width(estimates[1])
    for part in (estimates[1] < 30, estimates[1] > 70):
        assert is_inside[part].mean() == pytest.approx(0.95, abs=0.025)


def test_doses_that_scatter_keep_their_levels():
    levels = np.repeat(LEVELS, 9)
    doses = levels * np.random.default_rng(0).lognormal(0, 0.02, len(levels))
    assert level_codes(doses[:, None]).tolist() == np.repeat(range(5), 9).tolist()


def test_a_saved_model_estimates_new_runs_in_any_unit(model, tmp_path):
    save_model(model, tmp_path / "m")
    new = series(seed=1, repeats=12)
    other = new.assign(signal=new["signal"] * 1e3, amount=new["amount"] * [1e3, 1]).isel(channel=[2, 0, 1])
    other = other.assign_coords(unit=("channel", ["ohm"] * 3), amount_unit=("component", ["ppb"] * 2))
    result = predict(loaded := load_model(tmp_path / "m"), other)
    np.testing.assert_allclose(result.columns["CO [ppm]"], model.predict(new)[:, 0], atol=1e-6)
    errors = result.columns["CO [ppm]"] - new["amount"].values[:, 0]
    assert result.summary["rmse"]["CO"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert result.summary["rmse"]["CO"] < 1.5 and result.summary["rmse"]["H2"] < 6
    assert all(score["coverage"] > 0.85 for score in result.summary["targets"].values())
    assert predict(loaded, new.isel(time=slice(None, None, 2))).summary["rmse"]["CO"] < 1.5
    assert "CO [ppm]" not in predict(model, new, "h2").columns
    assert result.plot().axes[1].get_ylabel() == "H2 [ppb]"


def test_a_sample_beyond_training_is_named():
    runs = series()
    weak = train(runs.isel(run=runs["amount"].values[:, 0] <= 50), target="CO")
    strong = runs.isel(run=runs["amount"].values[:, 0] == 100)
    assert (
        "outside the 0 to 50 ppm of training, where no interval holds, in 6 of 6" in predict(weak, strong).warnings[0]
    )


@pytest.mark.parametrize("estimator", ["default", "pls", PLSRegression(3)])
def test_a_file_holds_nothing_for_each_run(estimator, tmp_path):
    save_model(train(series().isel(run=slice(29)), estimator, target="CO"), tmp_path / "m")
    arrays = [part for part in parts_of(load_model(tmp_path / "m")) if isinstance(part, np.ndarray)]
    assert arrays and not any(29 in array.shape for array in arrays) and zipfile.is_zipfile(tmp_path / "m")


def test_a_regressor_that_keeps_its_runs_is_not_saved(tmp_path):
    with pytest.raises(InputError, match="keeps its training runs"):
        save_model(train(series(), KNeighborsRegressor(2), target="CO"), tmp_path / "m")


def test_failed_measurements_get_no_amount(model):
    runs = series(seed=2).copy(deep=True)
    runs["signal"].values[0] = 20.0
    runs["signal"].values[1, 1, 20:] = 1e6
    with pytest.warns(NoAnswerWarning, match="no answer for 2 of 30"):
        assert np.isnan(model.predict(runs)).all(axis=1).tolist() == [True] * 2 + [False] * 28
    result = evaluate(runs, "pls", target="H2", folds=3, audit=False)
    assert [each["run"] for each in result.unanswered] == [0, 1] and "No answer for 2 of 30" in result.headline
    assert result.targets["H2"].scored == 28 and result.r2 > 0.9


@pytest.mark.parametrize("estimator", ["pls", PLSRegression(3)])
def test_a_sensor_that_lost_half_its_response_widens_the_interval(estimator):
    model, runs = train(series(), estimator, target="CO"), series(seed=1).copy(deep=True)
    truth, sound = runs["amount"].values[:, :1], model.estimate(runs)
    signal = runs["signal"].values[:, 0]  # another sensor follows CO too, so the loss cannot pass for another mixture
    signal[:] = np.sqrt(signal * signal[:, :1])
    amounts, low, high, _ = model.estimate(runs)
    assert np.median((high - amounts) / (sound.high - sound.amounts)) > 1.5
    assert np.mean((low <= truth) & (truth <= high)) > 0.9


def test_groups_are_held_out_and_leaks_named():
    runs = series(baseline_follows=True, groups=["day"])
    result = evaluate(runs, Ridge(), target="CO")
    assert result.groups == ["day"] and len(set(zip(result.fold, runs["day"].values, strict=True))) == 3
    assert "LEAK: the amount can be told without the odour, from baseline" in result.headline
    assert not audit(series(), target="CO").leaks
    test = result.fold == 0
    rows, truth = runs["signal"].values.reshape(30, -1), runs["amount"].values[:, 0]
    expected = Ridge().fit(rows[~test], truth[~test]).predict(rows[test])
    np.testing.assert_allclose(result.targets["CO"].predicted[test], np.maximum(expected, 0))


@pytest.mark.parametrize("is_in_blocks", [False, True])
def test_a_level_can_be_held_out_whole(is_in_blocks):
    runs = series()
    if is_in_blocks:
        runs = runs.assign(start=("run", 100.0 * runs["amount"].values[:, 0].argsort(kind="stable").argsort()))
    runs = runs.assign(bottle=("run", [f"B{co:g}" for co in runs["amount"].values[:, 0]]))
    result = evaluate(runs, "pls", target="CO", groups="bottle")
    assert len(set(result.fold)) == 5 and result.is_blocked == is_in_blocks
    assert "cannot be held out" not in result.headline and "in training too" not in result.headline


@pytest.mark.parametrize("samples", [10, 30])
def test_repeats_of_a_sample_do_not_give_its_amount_away(samples):
    rng = np.random.default_rng(0)
    sizes, amounts = rng.uniform(1, 4, (samples, 12, 1)), rng.uniform(1, 20, samples)  # the sensors cannot smell these
    rise, runs = 1 - np.exp(-np.maximum(np.arange(20.0) - 4, 0) / 3), []
    for number, jar in enumerate(rng.permutation(np.repeat(range(samples), 3))):
        signal = 20 / (1 + sizes[jar] * rng.lognormal(0, 0.02, (12, 1)) * rise) * rng.lognormal(0, 0.003, (12, 20))
        runs.append(Run(signal, f"jar {jar}", 100.0 * number, (4, 20), amounts={"sugar": (amounts[jar], "%")}))
    runs = from_runs(Layout([Channel(name, "kohm") for name in "ABCDEFGHIJKL"], 1.0, "synthetic"), runs)
    honest, flattered = (evaluate(runs, "pls", folds=3, groups=groups, audit=False) for groups in (None, ()))
    assert len(set(zip(honest.fold, runs["label"].values, strict=True))) == samples
    assert honest.r2 < 0.2 and honest.rmse > 1.2 * flattered.rmse
    assert "in training too" in flattered.headline and "in training too" not in honest.headline
    _, low, high, _ = train(runs, "pls").estimate(runs)
    assert np.median(high - low) > 2 * amounts.std()


def test_a_target_may_be_a_property_a_label_or_a_channel():
    runs = series()
    co = runs["amount"].values[:, 0]
    runs = runs.assign(pH=("run", co / 10)).assign_coords(label=("run", [f"{each:g} ppm" for each in co]))
    runs["signal"].values[:, 2] = co[:, None] * (runs["time"].values > 8)
    targets = read_targets(runs, "ph,label,C")
    assert targets.units == ["", "ppm", "kohm"] and (targets.values == np.c_[co / 10, co, co]).all()
    assert train(runs, "pls", target="C").inputs_.channels == ("A", "B")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "to estimate CO, H2, use `target='CO'`"),
        ({"target": "CO2"}, "unknown target 'CO2'"),
        ({"target": "A"}, "A changes during a run"),
        ({"target": "label"}, "label is no amount"),
        ({"model": "pls"}, "several amounts"),
        ({"model": "pca-svm", "target": "CO"}, "names classes and takes no target"),
        ({"model": LogisticRegression(), "target": "CO"}, "is a classifier"),
        ({"model": "reservoir-concentration"}, "use `target='CO'` and the default model"),
    ],
)
def test_messages_lead_somewhere(options, message):
    for call in (evaluate, train):
        with pytest.raises(InputError, match=message):
            call(series(), **options)


def test_commands(enose, tmp_path):
    save(series(), "runs.nc")
    (tmp_path / "own_ridge.py").write_text("from sklearn.linear_model import Ridge\nbuild = lambda: Ridge(0.01)\n")
    scores = enose(
        "evaluate", "runs.nc", "--target", "CO", "--model", "pls", "--folds", 3, "--json", "-o", "r.html"
    ).json
    errors = np.subtract(scores["targets"]["CO"]["predicted"], scores["targets"]["CO"]["truth"])
    assert scores["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2))) and scores["unit"] == "ppm"
    assert (tmp_path / "r.html").read_text().count("<img") == 2
    assert enose("train", "runs.nc", "--target", "CO", "--model", "own_ridge.py:build", "-o", "m").status == 0
    assert "with --target" in enose("train", "runs.nc", "--model", "own_ridge.py:build", "-o", "m").err
    assert enose("predict", "m", "runs.nc", "--target", "CO", "--json").json["summary"]["rmse"] < 5
    assert "RMSE" in enose("predict", "m", "runs.nc").out
