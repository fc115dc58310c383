import html
from pathlib import Path
from runpy import run_path

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import precision_recall_fscore_support

from enose.classifiers import analyse, evaluate
from enose.classifiers.analysis.runs import Runs
from enose.classifiers.analysis.selection import RIDGE, _Growing
from enose.recordings import InputError, save
from enose.reports.patterns import ellipse

trials = run_path(str(Path(__file__).with_name("trials.py")))
TEXT = "=<b>$\\x$"
"""Neither a spreadsheet's formula, HTML nor mathematics."""


@pytest.fixture(scope="module")
def planted():
    """Two bits make four classes, and show only after 20 s. S0 has the first, S1 and S2 the second, and S3 none."""
    rng = np.random.default_rng(0)
    codes = rng.permutation(np.arange(48) % 4)
    bits = np.column_stack([codes % 2, codes // 2, codes // 2, 0 * codes])
    signal = 50 + rng.normal(0, 0.05, (48, 4, 45)) + (np.arange(45) >= 5) + bits[..., None] * (np.arange(45) >= 25)
    return trials["dataset_of"](signal, np.array([TEXT, "b", "c", "d"])[codes], 60.0 * np.arange(48))


@pytest.fixture(scope="module")
def result(planted):
    return analyse(planted, folds=3)


def test_it_finds_the_sensors_and_the_time_that_were_planted(result):
    verdicts = dict(result.tables["importance"][["sensor", "verdict"]].values)
    assert verdicts == {"S0": "needed", "S1": "can go", "S2": "can go", "S3": "can go"}
    assert sorted(result.smaller_array.sensors) in (["S0", "S1"], ["S0", "S2"]) and result.smaller_array.accuracy > 0.9
    np.testing.assert_allclose(result.tables["subsets"]["accuracy"], [0.5, 1, 1, 1], atol=0.15)
    time = result.tables["time"]
    assert time["accuracy"][time["until"] < 25].max() < 0.45 and time["accuracy"][time["until"] > 30].min() > 0.95
    assert trials["explained_by_class"](result.tables["lda"]) > 0.9


def test_descriptions_agree_with_plain_computations(planted, result):
    own = planted["signal"].sel(channel="S0").values[planted["label"].values == "b"]
    change = own - own[:, :5].mean(axis=1, keepdims=True)
    rows = result.tables["class-means"].query("sensor == 'S0' and `class` == 'b'")
    np.testing.assert_allclose(rows[["mean", "sd"]].T, [change.mean(axis=0), change.std(axis=0, ddof=1)])
    radar = result.tables["radar"].query("`class` == 'b'")["mean"]
    np.testing.assert_allclose(radar, [1, 0.5, 0.5, 1], atol=0.04)
    reference = PCA(2).fit(features := Runs.of(planted).features.values)
    np.testing.assert_allclose(abs(result.tables["pca"].iloc[:, 2:]), abs(reference.transform(features)), atol=1e-6)
    assert result.tables["pca"].columns[2] == f"PC1 ({reference.explained_variance_ratio_[0]:.1%})"
    loadings = reference.components_.T * np.sqrt(reference.explained_variance_ * 47 / 48)
    np.testing.assert_allclose(abs(result.tables["pca-loadings"].iloc[:, 2:]), abs(loadings), atol=1e-6)


def test_labels_that_are_noise_give_chance_in_every_figure():
    result = analyse(trials["noise_labels"](0), folds=3)
    tables, evaluation = result.tables, result.evaluation
    accuracies = [tables[name]["accuracy"] for name in ("subsets", "time", "repeats")]
    for column in (*accuracies, tables["importance"]["without"], tables["importance"]["alone"]):
        assert column.mean() < 0.35 and column.max() < 0.6
    assert trials["explained_by_class"](tables["lda"]) < 0.3
    assert set(tables["importance"]["verdict"]) == {"unclear"} and result.smaller_array is None
    expected = precision_recall_fscore_support(evaluation.truth, evaluation.predicted, labels=list("0123"))[:3]
    np.testing.assert_allclose(tables["classes"][["precision", "recall", "F1"]].T, expected)


def test_bottles_are_held_out_as_in_evaluate():
    """Each bottle has its own pattern and no class has one, so a split of runs would score 100 %."""
    rng, bottle = np.random.default_rng(0), np.arange(72) // 3
    signal = 50 + rng.normal(size=(24, 12, 1))[bottle] + rng.normal(0, 0.3, (72, 12, 1))
    data = trials["dataset_of"](signal, bottle % 3, bottle=bottle)
    result = analyse(data, folds=3)
    assert result.headline == evaluate(data, folds=3).headline and "each bottle held out" in result.headline
    assert max(result.tables[name]["accuracy"].max() for name in ("subsets", "repeats")) < 0.6


def test_adding_sensors_gives_the_distances_of_a_discriminant_fitted_anew():
    rng, codes, is_tested = np.random.default_rng(0), np.arange(30) % 3, np.arange(30) >= 24
    blocks = rng.normal(size=(4, 30, 2)) + rng.normal(size=(30, 1))
    growing = _Growing(blocks, codes, is_tested)
    for count, sensor in enumerate(order := [2, 0, 3, 1], 1):
        table = np.hstack(blocks[order[:count]])
        means = np.array([table[:24][codes[:24] == code].mean(axis=0) for code in range(3)])
        residuals, gaps = table[:24] - means[codes[:24]], table[24:, None] - means
        inverse = np.linalg.inv(residuals.T @ residuals / 21 + RIDGE * np.eye(2 * count))
        distances = np.einsum("rci,ij,rcj->rc", gaps, inverse, gaps)
        expected = [np.delete(row, own).min() - row[own] for row, own in zip(distances, codes[24:], strict=True)]
        np.testing.assert_allclose(growing.margins()[sensor], expected)
        growing.add(sensor)
    np.testing.assert_allclose(growing.margins_of_all(), expected)


def test_an_ellipse_holds_95_per_cent():
    from matplotlib.path import Path as Outline

    points = np.random.default_rng(0).multivariate_normal([3, -1], [[4, 1.8], [1.8, 1]], 5000)
    assert Outline(ellipse(points)).contains_points(points).mean() == pytest.approx(0.95, abs=0.01)


def test_steps_are_one_sensor_and_broken_runs_are_named(planted):
    data = planted.copy(deep=True).assign_coords(channel=["A_step0_100C", "A_step1_300C", "B_step0_100C", "C"])
    data["signal"].values[:, :3, 8:11] = data["signal"].values[:, :3, 14:17] = np.nan  # asleep
    data["signal"].values[3, :, 12:] = data["signal"].values[7, 3, 20:35] = np.nan
    data["samples"].values[3] = 12
    result = analyse(data, folds=2)
    assert result.sensors == ["A", "B", "C"] and result.tables["importance"]["sensor"][0] == "A"
    assert result.runs == 46 and "1 of 48 runs (3)" in result.headline and "1 of 47 runs (7)" in result.headline


@pytest.mark.parametrize("labels", [["", "", ""], ["a", "a", "a"], ["a", "b", "c"], ["a"]])
def test_runs_that_cannot_be_scored_are_described(planted, labels):
    result = analyse(planted.isel(run=range(len(labels))).assign_coords(label=("run", labels)))
    assert result.evaluation is None and "not scored" in repr(result) and result.notes
    assert ("pca" in result.tables) == (len(labels) > 1) and "radar" in result.tables


def test_bad_input(planted, result):
    with pytest.raises(InputError, match="bottle"):
        analyse(planted, groups="bottle")
    with pytest.raises(InputError, match="did you mean radar"):
        result.plot(figure="rader")


def test_the_command_writes_each_figure_with_its_numbers(enose, planted, result, tmp_path):
    save(planted, "runs.nc")
    shown = enose("analyse", "runs.nc", "--folds", 3, "--json", "-o", "out.html").json
    assert shown["headline"] == result.headline and shown["tables"]["importance"][0]["sensor"] == "S0"
    page, folder = Path("out.html").read_text("utf-8"), tmp_path / "out-figures"
    assert page.count("<img") == len(list(folder.glob("*.svg"))) == 12
    assert html.escape(TEXT) in page and "<b>" not in page
    for name, table in result.tables.items():
        stored = pd.read_csv(folder / f"{name}.csv", dtype={"added": str}).replace(f"'{TEXT}", "text")
        pd.testing.assert_frame_equal(stored.iloc[:, 2:], table.replace(TEXT, "text"), check_dtype=False)
    (folder / "notes.txt").write_text("mine")
    save(planted.isel(run=[0], channel=[0]), "runs.nc")
    assert "Not scored" in enose("analyse", "runs.nc", "-o", "out.html").out
    assert {path.stem for path in folder.iterdir()} == {"class-means", "radar", "notes"}
