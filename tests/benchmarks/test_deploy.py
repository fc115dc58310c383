"""`compact` beside `default`, and its C code beside Python under gcc. test_deploy_avr.py has the emulated board."""
# ruff: noqa: TID252

import shutil

import numpy as np
import pytest

from enose.classifiers import create, evaluate
from enose.classifiers.learning.folds import assign_folds
from enose.recordings import sensors
from enose.scenarios import simulate

from ..classifiers.deployed import check, compiled, differences, with_faults
from .test_amounts import ethanol, real_tasks  # noqa: F401
from .test_failed_runs import RAW, planted_faults, refused
from .test_recognition import BEST_PEERS, splits

pytestmark = pytest.mark.filterwarnings("ignore::enose.classifiers.NoAnswerWarning")
needs_gcc = pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
SEEDS = range(3)
CHECKED = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")


def accuracy_and_confidence(model, task):
    hits, confidences = [], []
    for X, y, groups, new, truth in task:
        hits += list(model.fit(X, y, groups).predict(new) == truth)
        confidences += list(model.predict_proba(new).max(axis=1))
    return 100 * np.mean(hits), 100 * np.nanmean(confidences)


def test_compact_is_within_three_points_of_default(real_data, figure):
    scores = []
    for name in BEST_PEERS:
        task = list(splits(real_data, name))
        seeds = np.array([accuracy_and_confidence(create("compact", random_state=seed), task) for seed in SEEDS])
        default = accuracy_and_confidence(create("default"), task)[0]
        figure(f"{name}: compact, its confidence, default", np.r_[seeds.mean(axis=0), default].round(1).tolist())
        scores.append([*seeds[:, 0], default])
    *compact, default = np.mean(scores, axis=0)
    figure("mean of compact, for each seed", np.round(compact, 1).tolist(), f"{default:.1f} - 3")
    assert np.mean(compact) > default - 3


def test_sets_that_chose_nothing(public_set, ethanol, figure):  # noqa: F811
    sets = {
        "beer": public_set("beer"),
        "ethanol strengths": ethanol,
        "liquor, synthetic": simulate("liquor", rate="1 Hz"),
    }
    scores = []
    for name, data in sets.items():
        scores.append([100 * evaluate(data, model, folds=5, audit=False).accuracy for model in ("compact", "default")])
        figure(f"{name}: compact, default", np.round(scores[-1], 1).tolist())
    for model in ("compact", "default", "pls"):
        result = evaluate(ethanol, model, target="ethanol", folds=5, audit=False).targets["ethanol"]
        figure(f"ethanol, {model}: RMSE [%vol], coverage", f"{result.rmse:.2f}, {result.coverage:.0%}")
    compact, default = np.mean(scores, axis=0)
    assert compact > default - 3


def test_compact_amounts_beside_default_and_pls(real_data, figure):
    ratios = []
    for X, y, groups in real_tasks(real_data).values():
        fold, errors = assign_folds(y, groups, 3, 0), np.zeros((3, len(y)))
        for row, name in zip(errors, ("compact", "default", "pls"), strict=True):
            for tested in (fold == number for number in range(3)):
                model = create(name, target=None).fit(X[~tested], y[~tested], groups[~tested])
                row[tested] = model.predict(X[tested]) - y[tested]
        rmse = np.sqrt(np.nanmean(errors**2, axis=1))
        ratios.append(rmse[0] / rmse[1:])
    for name, ratio in zip(("default", "pls"), np.transpose(ratios), strict=True):
        figure(f"RMSE of compact over {name}: median, most", f"{np.median(ratio):.2f}, {ratio.max():.2f}")
    assert np.median(ratios, axis=0)[1] < 1


def report(figure, kind, results):
    differs, gaps = map(np.concatenate, zip(*results, strict=True))
    figure(f"gcc, {kind}: another label or status", f"{differs.sum()} of {len(differs)}", "0.1 %")
    figure(f"gcc, {kind}: numbers over 0.001 apart, and the most", f"{np.sum(gaps > 1e-3)}, {gaps[~differs].max():.2g}")
    assert np.mean(differs | (gaps > 0.01)) <= 0.001


@pytest.mark.parametrize("name", RAW)
def test_checks_in_one_pass_find_planted_faults(name, public_set, figure):
    """Beside `unit-transfer`, whose checks see the whole run."""
    data, lost = sensors(public_set(name)), {}
    models = [model.fit(data.isel(run=slice(0, None, 2))) for model in (create("compact"), create("unit-transfer"))]
    new = data.isel(run=slice(1, None, 2))
    for fault, readings in ({"sound": new["signal"].values} | planted_faults(new, RAW[name])).items():
        lost[fault] = [sum(refused(model, new.assign(signal=(new["signal"].dims, readings)))) for model in models]
    figure(f"refused of {new.sizes['run']} runs, {name}: compact, unit-transfer", str(lost))
    assert lost.pop("sound")[0] <= 0.05 * new.sizes["run"]
    ours, theirs = np.sum(list(lost.values()), axis=0)
    assert ours > 0.95 * theirs


@needs_gcc
def test_gcc_agrees_on_real_classes(real_data, figure, tmp_path):
    sound, faulty = [], []
    for name in BEST_PEERS:
        for seed, (X, y, _, new, _) in enumerate(splits(real_data, name)):
            model = create("compact").fit(X, y)
            assert check(compiled(model, tmp_path, *CHECKED)).returncode == 0
            sound.append(differences(model, tmp_path, new))
            planted = with_faults(np.resize(new, (300, *new.shape[1:])), seed, not model.inputs_.is_table)
            faulty.append(differences(model, tmp_path, planted))
    report(figure, "classes, real runs", sound)
    report(figure, "classes, with planted faults", faulty)


@needs_gcc
def test_gcc_agrees_on_real_amounts(real_data, figure, tmp_path):
    results = []
    for X, y, _ in real_tasks(real_data).values():
        model = create("compact", target=None).fit(X[::2], y[::2])
        assert check(compiled(model, tmp_path, *CHECKED)).returncode == 0
        planted = with_faults(X[1::2], 0, not model.inputs_.is_table)
        results += [differences(model, tmp_path, runs) for runs in (X[1::2], planted)]
    report(figure, "amounts, real runs with and without planted faults", results)
