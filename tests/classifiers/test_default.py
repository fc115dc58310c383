from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_circles, make_classification
from sklearn.ensemble import ExtraTreesClassifier

from enose.classifiers import NoAnswerWarning, create
from enose.classifiers.curves.convolutions import Convolutions
from enose.classifiers.curves.quantiles import interval_quantiles
from enose.classifiers.faults.suspects import SwingPatterns
from enose.classifiers.learning.discriminant import Scatter, fit_discriminant
from enose.classifiers.learning.folds import group_folds
from enose.classifiers.learning.forest import Forest
from enose.recordings import InputError


@pytest.mark.parametrize("width", [3, 40])
def test_closed_form_leave_one_out_equals_refitting(width):
    codes = np.repeat([0, 1, 2], [4, 5, 6])
    points = np.random.default_rng(0).normal(size=(15, width)) + codes[:, None]

    def means_and_scatter(rows):
        means = np.array([points[rows][codes[rows] == code].mean(axis=0) for code in range(3)])
        residuals = points[rows] - means[codes[rows]]
        return means, residuals.T @ residuals

    ridge = 0.3 * np.trace(means_and_scatter(slice(None))[1]) / width
    distances = fit_discriminant(points, codes, (0.3,), rescale=False)[1]
    for run in range(15):
        means, scatter = means_and_scatter(np.arange(15) != run)
        gaps = points[run] - means
        expected = ridge * (gaps @ np.linalg.inv(scatter + ridge * np.eye(width)) * gaps).sum(axis=1)
        np.testing.assert_allclose(distances[run], expected, rtol=1e-8)


@given(st.integers(1, 30), st.integers(1, 300), st.integers(1, 4), st.sampled_from([1e-9, -1.0, 1e7]))
def test_any_shape_unit_and_sign(channels, samples, repeats, unit):
    labels = np.repeat([0, 1, 2], repeats)
    shape = (1 - np.exp(-np.linspace(0, 3, samples) if samples > 1 else -np.ones(1))) * np.arange(1, channels + 1)[
        :, None
    ]
    noise = np.random.default_rng(0).normal(0, 0.005, (2, len(labels), channels, samples))
    train, test = unit * (shape * (1 + labels)[:, None, None] + noise)
    model = create("default").fit(train, labels)
    np.testing.assert_array_equal(model.predict(test), labels)
    np.testing.assert_allclose(model.predict_proba(test).sum(axis=1), 1)


def test_fifty_classes_of_five_runs_with_dose_baseline_and_dead_channels():
    rng = np.random.default_rng(0)
    labels = np.tile(np.arange(50), 7)
    sizes = rng.lognormal(0, 0.3, (50, 6))[labels] * rng.lognormal(0, 0.3, (350, 1))
    curves = sizes[..., None] * (1 - np.exp(-np.arange(100) / 20)) + rng.normal(0, 0.03, (350, 6, 100))
    curves = np.pad(curves + rng.normal(0, 2, (350, 6, 1)), ((0, 0), (0, 1), (0, 0)), constant_values=1023)
    assert create("default").fit(curves[:250], labels[:250]).score(curves[250:], labels[250:]) >= 0.95


def test_classes_need_not_be_convex():
    points, labels = make_circles(400, noise=0.08, factor=0.4, random_state=0)
    assert create("default").fit(points[:200], labels[:200]).score(points[200:], labels[200:]) > 0.95


def test_unknown_odour(campaign):
    model = create("default", unknown=True).fit(campaign(repeats=20))
    assert set(model.predict(campaign(["cider"], seed=1))) == {"unknown"}
    known = campaign(repeats=60, seed=2)
    assert (model.predict(known) == known["label"].values).mean() > 0.93


@pytest.mark.parametrize("width", [3, 40])
def test_a_scatter_gives_the_distances_of_its_discriminant(width):
    codes = np.repeat([0, 1, 2], 5)
    points, new = np.random.default_rng(0).normal(size=(2, 15, width)) + codes[:, None]
    expected = fit_discriminant(points, codes, (0.3,))[0].distances(new)
    np.testing.assert_allclose(Scatter.of(points, codes).distances(new, 0.3), expected, rtol=1e-8)


def test_groups_show_that_telling_bottles_apart_is_not_telling_classes_apart():
    rng = np.random.default_rng(0)
    bottles = np.repeat(np.arange(60), 5)
    table = rng.normal(size=(60, 8))[bottles] + rng.normal(0, 0.3, (300, 8))
    known, labels = bottles < 12, bottles % 2
    blind, told = (create("default").fit(table[known], labels[known], groups) for groups in (None, bottles[known]))
    assert told.predict_proba(table[~known]).max(axis=1).mean() < 0.6
    assert blind.predict_proba(table[~known]).max(axis=1).mean() > 0.7


def test_a_class_in_one_group_stays_in_training():
    codes, days = np.array([0, 1, 0, 1, 2, 2]), np.array([0, 0, 1, 1, 1, 1])
    fold = group_folds(codes, days)
    assert fold[0] == fold[1] != fold[2] == fold[3]
    assert fold[4:].tolist() == [-1, -1]
    assert group_folds(codes, codes) is None


@pytest.mark.parametrize("samples", [5, 10])
def test_short_curves_are_read_on_another_unit(samples):
    rng = np.random.default_rng(0)
    labels = np.tile([0, 1, 2], 20)
    drops = np.array([[1, 0.5, 0.2], [0.5, 1, 0.2], [0.5, 0.5, 1]])[labels] * rng.lognormal(0, 0.05, (60, 3))
    curves = np.exp(-0.2 * drops[..., None] * np.linspace(0, 1, samples) + rng.normal(0, 0.002, (60, 3, samples)))
    other_unit = curves[30:] * np.array([3, 0.4, 1.5])[:, None]
    assert create("default").fit(curves[:30], labels[:30]).score(other_unit, labels[30:]) > 0.95


def test_convolutions_equal_numpys_and_lose_only_what_a_dead_channel_touches():
    curves = np.random.default_rng(0).normal(size=(40, 4, 16))
    convolutions = Convolutions.fit(curves)
    (bank,), (thresholds,) = convolutions.patterns, convolutions.thresholds
    held = np.pad(curves[35], ((0, 0), (4, 4)), "edge")
    matches = np.array([sum(map(np.correlate, held, pattern)) for pattern in bank])
    expected = (matches > thresholds[..., None]).mean(axis=2)
    np.testing.assert_allclose(convolutions(curves)[35], expected.ravel())
    curves[35, 2] = np.nan
    np.testing.assert_allclose(convolutions(curves)[35], np.where(bank[:, 2, 0], np.nan, expected).ravel())


def test_quantiles_equal_numpys():
    curve = np.random.default_rng(0).normal(size=32)
    features = interval_quantiles(curve[None, None], floor=np.zeros((1, 1)))[0]
    expected = [np.quantile(part, np.linspace(0, 1, 4), method="nearest") for part in (curve, curve[:16], curve[16:])]
    np.testing.assert_allclose(features[:12], np.ravel(expected), rtol=1e-6)


def test_the_forest_is_as_good_as_scikit_learns_and_does_without_a_feature():
    points, codes = make_classification(900, 12, n_informative=5, n_redundant=5, n_classes=3, random_state=0)
    forest = Forest.fit(points[:300], codes[:300], np.ones((48, 300), bool))
    theirs = ExtraTreesClassifier(48, random_state=0).fit(points[:300], codes[:300]).score(points[300:], codes[300:])
    assert (forest.shares(points[:300])[np.arange(300), codes[:300]] == 1).all()
    assert (forest.shares(points[300:]).argmax(axis=1) == codes[300:]).mean() > theirs - 0.03
    points[:, 0] = np.nan
    assert (forest.shares(points[300:]).argmax(axis=1) == codes[300:]).mean() > theirs - 0.08


def test_a_sensor_that_is_quiet_as_ever_is_no_suspect():
    rng = np.random.default_rng(0)
    codes = np.tile([0, 1], 100)
    sizes = np.array([[1, 1, 1], [1, 1, 0.03]])[codes] * rng.lognormal(0, [0.05, 0.05, 0.4], (200, 3))
    curves = sizes[..., None] * np.linspace(0, 1, 40)
    patterns = SwingPatterns.fit(curves[:100], codes[:100], np.zeros((3, 1)))
    assert patterns.suspects(curves[100:]).sum() <= 5
    assert replace(patterns, farthest=0).suspects(curves[100:]).sum() > 10


def test_groups_may_have_blanks_and_must_match_the_runs(campaign):
    data = campaign(repeats=4)
    data["signal"].values[0, :4] = 20  # a run that is left out
    with pytest.warns(NoAnswerWarning):
        model = create("default").fit(data, groups=[None, 7, "a", "b"] * 3)
    assert model.score(data.isel(run=slice(1, None)), data["label"].values[1:]) == 1
    with pytest.raises(InputError, match="each of the 12 runs"):
        create("default").fit(data, groups=[0, 1])
