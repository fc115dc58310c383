"""A model file holds no single training run, and slower recordings still get their answers."""

import json
from pathlib import Path

import numpy as np
import pytest
import skops.io
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from enose.classifiers import create, load_model, model_names, save_model
from enose.classifiers.curves.convolutions import Convolutions
from enose.classifiers.curves.inputs import read_like
from enose.classifiers.files.nested import parts_of
from enose.classifiers.learning.stand_ins import KernelVotes
from enose.recordings import InputError, load

RELEASED = Path(__file__).parents[1] / "released" / "format-1" / "models"
QUICK = {"epochs": 3, "most_updates": 50, "units": 10, "hidden": (6,), "trees": 3}
HOLDERS = ("curves", "landmarks", "points_", "support_vectors_", "rows_")
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def arrays(model):
    return [part for part in parts_of(model) if isinstance(part, np.ndarray) and part.dtype.kind == "f"]


def own_rows(model, curves):
    """Each run as the model's stages see it: its curves, its description, and the inputs of its kernels."""
    described = model._describe(curves)
    forms = [curves.reshape(-1, curves.shape[2]), curves, described]
    if hasattr(model, "kernel_"):
        forms.append((model.views_(described)["all"] - model.kernel_.centre) / model.kernel_.scale)
    if hasattr(model, "reduction_"):
        forms += [model.reduction_[0].transform(described), model.reduction_.transform(described) / model.spread_]
    if hasattr(model, "rows_") or hasattr(model, "state_"):
        forms.append(model.scale_.logarithms(described))
    if hasattr(model, "layers_") and hasattr(model, "svm_"):
        forms.append(1 / (1 + np.exp(-described @ model.layers_[0][0].T - model.layers_[0][1])))
    if hasattr(model, "estimator_") and hasattr(model.estimator_, "_describe"):
        forms += own_rows(model.estimator_, curves)
    return [form.reshape(len(form), -1) for form in forms]


def runs_found(stored, forms):
    """How many runs have a stored row nearer to them than a tenth of the way to the next run."""
    found = 0
    for rows in forms:
        gaps = np.linalg.norm(rows[:, None] - rows, axis=2) + np.diag(np.full(len(rows), np.inf))
        for array in (array for array in arrays(stored) if array.size and not array.size % rows.shape[1]):
            candidates = array.reshape(-1, rows.shape[1])
            nearest = np.array([np.linalg.norm(candidates - row, axis=1).min() for row in rows])
            found += (nearest < 0.1 * gaps.min(axis=1)).sum()
    return found


@pytest.mark.parametrize("name", [*(name for name in model_names() if "concentration" not in name), "unknown"])
def test_no_run_can_be_read_back(name, campaign, tmp_path):
    model = create("default", unknown=True) if name == "unknown" else create(name)
    model.set_params(**{key: value for key, value in QUICK.items() if key in model.get_params()})
    data = campaign(repeats=4, rate=0.5, noise=0.02)
    curves = read_like(data, model.fit(data).inputs_)
    if hasattr(model, "adapt"):
        model.adapt(data)
    save_model(model, tmp_path / "nose.model")
    loaded = load_model(tmp_path / "nose.model")
    assert runs_found(loaded, own_rows(model, curves)) == 0
    for step, companion in (loaded.slower_.fitted if loaded.slower_ else {}).items():
        assert runs_found(companion, own_rows(companion, curves[..., ::step])) == 0
    np.testing.assert_array_equal(loaded.predict(data), model.predict(data))


def test_no_example_of_a_compact_model_is_the_one_run_of_a_level(campaign):
    amounts = [1, 2, 3] * 4 + [9]
    data = campaign(repeats=5, rate=0.5, noise=0.02).isel(run=slice(len(amounts)))
    model = create("compact", target=None, trees=1).fit(data, np.array(amounts, float))
    assert runs_found(model, own_rows(model, read_like(data, model.inputs_))) == 0


def test_the_search_finds_runs_where_they_are(campaign):
    data = campaign(repeats=4, rate=0.5, noise=0.02)
    model = create("default").fit(data)
    curves = read_like(data, model.inputs_)
    assert runs_found(model.slower_, own_rows(model, curves)[:1]) == 12 * 4
    model._fit_described(model._describe(curves), data["label"].values)
    assert runs_found(model.kernel_, own_rows(model, curves)[3:]) == 12


def test_the_strongest_curve_is_no_bound_of_a_scaler(campaign):
    data = campaign(repeats=4, rate=1)
    model = create("ssae-bpnn", epochs=1, hidden=(6,)).fit(data)
    rows = model._describe(read_like(data, model.inputs_))
    assert runs_found(model, [np.array([rows.min(axis=0), rows.max(axis=0)])]) == 0


@pytest.mark.parametrize("name", ["default", "pca-svm"])
def test_a_saved_model_answers_slower_runs_as_the_model_in_memory(name, campaign, tmp_path):
    model = create(name).fit(campaign(rate=4, repeats=4))
    save_model(model, tmp_path / "nose.model")
    loaded = load_model(tmp_path / "nose.model")
    for rate in (3, 1, 0.5, 0.2):
        slow = campaign(seed=1, rate=rate, repeats=2)
        np.testing.assert_array_equal(loaded.predict(slow), slow["label"])
        if name == "default":
            np.testing.assert_allclose(loaded.predict_proba(slow), model.predict_proba(slow))
    with pytest.raises(InputError, match="too slow"):
        loaded.predict(campaign(rate=0.1))


@pytest.mark.parametrize("name", ["default-unknown", "keca-svm", "ssae-svm", "component-correction"])
def test_saving_a_released_model_again_drops_its_runs(name, tmp_path):
    old = load_model(RELEASED / f"{name}.model")
    held = [getattr(part, key, None) for part in parts_of(old) for key in HOLDERS]
    rows = [array.reshape(len(array), -1) for array in held if array is not None]
    assert runs_found(old, rows)
    save_model(old, tmp_path / "again.model")
    again = load_model(tmp_path / "again.model")
    assert runs_found(again, rows) == 0
    for runs, stored in json.loads((RELEASED / "predictions.json").read_text())[name].items():
        assert again.predict(load(RELEASED / runs)).tolist() == stored["predicted"]


@pytest.mark.parametrize("classes", [2, 4])
def test_votes_without_support_vectors_are_those_of_scikit_learn(classes):
    rng = np.random.default_rng(0)
    labels = np.arange(2100) % classes + 3
    rows = rng.normal(size=(2100, 3)) + rng.normal(size=(7, 3))[labels]
    svm = SVC(C=10).fit(rows[:100], labels[:100])
    assert (KernelVotes.of(svm).predict(rows[100:]) == svm.predict(rows[100:])).mean() > 0.98


def test_an_estimator_that_is_its_runs_is_not_saved(campaign, tmp_path):
    save_model(create("unit-transfer", estimator=SVC()).fit(campaign()), tmp_path / "svm.model")
    with pytest.raises(InputError, match="KNeighborsClassifier keeps its training runs"):
        save_model(create("unit-transfer", estimator=KNeighborsClassifier()).fit(campaign()), tmp_path / "near.model")


def test_the_version_can_be_read_without_any_of_our_classes(campaign, tmp_path):
    save_model(create("unmix").fit(campaign()), tmp_path / "nose.model")
    assert skops.io.load(tmp_path / "nose.model")["enose_model_version"] == 2


def test_convolutions_keep_only_the_mean_and_covariance_of_the_runs():
    """Other runs with those give the same thresholds, so no run can be solved from them."""
    curves = np.random.default_rng(0).normal(size=(12, 3, 16))
    mirrored = 2 * curves.mean(axis=0) - curves
    own, other, scaled = (Convolutions.fit(each).thresholds for each in (curves, mirrored, 2 * curves))
    np.testing.assert_allclose(own, other, atol=1e-4)
    assert not np.allclose(own, scaled, atol=0.1)
