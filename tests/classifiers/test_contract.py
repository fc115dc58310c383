import subprocess
import sys

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from enose.classifiers import create, load_model, save_model
from enose.recordings import InputError

QUICK = {
    "default": {},
    "compact": {"trees": 2},
    "ssae-bpnn": {"hidden": (12, 8), "epochs": 12, "batch_size": 32},
    "sae-bpnn": {"hidden": (12, 8), "epochs": 12},
    "ssae-svm": {"hidden": (12, 8), "epochs": 3},
    "keca-bpnn": {"epochs": 8},
    "keca-svm": {},
    "pca-bpnn": {"epochs": 8},
    "pca-svm": {},
    "qcm-bpnn": {"most_updates": 700},
    "unmix": {},
    "reservoir": {"units": 20},
}
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize(
    ("name", "params"),
    [
        *((name, params) for name, params in QUICK.items() if name not in ("sae-bpnn", "keca-bpnn")),
        ("reservoir-concentration", {"units": 20}),
        ("pca-svm", {"unknown": True}),
    ],
)
def test_scikit_learn_checks(name, params):
    expected = {"check_classifiers_classes": "-1 is the answer 'unknown'"} if "unknown" in params else None
    check_estimator(create(name, **params), expected_failed_checks=expected, on_skip=None)


@pytest.mark.parametrize("name", QUICK)
def test_saved_model_predicts_the_same_from_any_layout(name, campaign, tmp_path):
    model = create(name, **QUICK[name] | ({"epochs": 40} if "ae-" in name else {})).fit(campaign())
    test = campaign(seed=1)
    answers = model.predict(test)
    assert (answers == test["label"].values).mean() > 0.9
    save_model(model, tmp_path / "nose.model")
    loaded = load_model(tmp_path / "nose.model")
    assert loaded.inputs_.channels == tuple("ABCD")
    in_ohms = test.assign(signal=test["signal"] * 1000).assign_coords(unit=("channel", ["ohm"] * 5))
    others = (
        campaign(seed=1, rate=7.0),
        campaign(seed=1, rate=1.0),
        campaign(seed=1, onset=25),
        campaign(seed=1, onset=4),
    )
    for data in (test, test.isel(channel=[4, 2, 0, 3, 1]), in_ohms, *others):
        np.testing.assert_array_equal(loaded.predict(data), answers)
    assert loaded.predict(test.isel(run=[3]))[0] == answers[3]


def test_heavy_libraries_load_only_when_needed(campaign, tmp_path):
    save_model(create("ssae-bpnn", **QUICK["ssae-bpnn"]).fit(campaign()), tmp_path / "m")
    code = """
import sys, numpy, enose.classifiers
assert not {'torch', 'sklearn', 'xarray'} & set(sys.modules)
enose.classifiers.load_model(sys.argv[1]).predict(numpy.ones((1, 4, 120)))
assert 'torch' not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "m"]).returncode == 0


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("ssae-bpn", {}, "did you mean ssae-bpnn"),
        ("ssae-bpnn", {"epoch": 3}, "did you mean epochs"),
        ("ssae-bpnn", {"epochs": 0}, "epochs must be a whole number"),
        ("ssae-bpnn", {"hidden": (5, "x")}, "hidden must be"),
        ("ssae-bpnn", {"device": "cuda:99"}, "cannot train on 'cuda:99'"),
        ("qcm-bpnn", {"device": "gpu"}, "device must be"),
        ("pca-svm", {"head": "tree"}, "unknown head"),
    ],
)
def test_bad_settings_are_named(name, params, message, campaign):
    with pytest.raises(InputError, match=message):
        create(name, **params).fit(campaign())
