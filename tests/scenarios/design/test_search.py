from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression

from enose.physics.errors import InputError
from enose.scenarios.design.budget import Budget
from enose.scenarios.design.criterion import Criterion
from enose.scenarios.design.search import search


def test_two_gaussian_classes_give_the_bayes_error():
    rng, labels = np.random.default_rng(0), np.arange(40_000) % 2
    noise = rng.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], len(labels))
    criterion = Criterion.of_classes((noise + np.outer(labels, [2, 0]))[..., None], labels, labels)
    assert criterion.errors([[0], [1]]) == pytest.approx([norm.sf(1), 0.5], abs=0.01)
    assert criterion.errors([[0, 1]]) == pytest.approx(norm.sf(1 / 0.6), rel=0.05)


def test_samples_with_one_answer_need_not_differ():
    labels = np.arange(3000) % 3
    features = (np.random.default_rng(0).normal(size=3000) + 12 * (labels == 2))[:, None, None]
    assert Criterion.of_classes(features, labels, labels == 2).errors([[0]]) < 1e-6
    assert Criterion.of_classes(features, labels, labels).errors([[0]]) > 0.3


def test_targets_give_the_least_squares_error():
    rng = np.random.default_rng(1)
    targets = rng.normal(size=(500, 2))
    features = (targets @ rng.normal(size=(2, 12)) + rng.normal(size=(500, 12))).reshape(500, 4, 3)
    table = features[:, [3, 1]].reshape(500, -1)
    left = (targets - LinearRegression().fit(table, targets).predict(table)).std(axis=0) / targets.std(axis=0)
    assert Criterion.of_targets(features, targets).errors([[3, 1]]) == pytest.approx(
        left.mean() / (1 - 6 / 500), rel=0.003
    )


@pytest.mark.parametrize("sensors", [1, 4, 8])
def test_few_runs_predict_the_error_of_a_discriminant_on_new_ones(sensors):
    rng, labels, predicted, found = np.random.default_rng(0), np.arange(60) % 2, [], []
    means = np.outer([0, 3], np.ones(3 * sensors)) / (3 * sensors) ** 0.5
    new_labels = np.arange(900) % 2
    for _ in range(30):
        runs, new = (means[each] + rng.normal(size=(len(each), 3 * sensors)) for each in (labels, new_labels))
        predicted.append(Criterion.of_classes(runs.reshape(60, sensors, 3), labels, labels).errors([range(sensors)]))
        found.append(1 - LinearDiscriminantAnalysis().fit(runs, labels).score(new, new_labels))
    assert np.mean(predicted) == pytest.approx(np.mean(found), rel=0.2)


def test_drawn_values_can_raise_an_error_but_never_lower_it(random_criterion):
    written, drawn = random_criterion(0, 8), random_criterion(1, 8)
    arrays = list(combinations(range(8), 2))
    helped = drawn.log_errors(arrays) < written.log_errors(arrays)
    both = Criterion.over_units([written, drawn], drawn=1).errors(arrays)
    assert helped.any() and not helped.all()
    assert both == pytest.approx(np.where(helped, written.errors(arrays), drawn.errors(arrays)))


def test_a_score_depends_on_neither_the_order_nor_the_array_before(random_criterion):
    criterion, arrays = random_criterion(0, 8), np.array(list(combinations(range(8), 3)))
    alone = [criterion.log_errors([array[::-1]])[0] for array in arrays]
    assert criterion.log_errors(arrays) == pytest.approx(alone, rel=1e-9)
    other = random_criterion(1, 8)
    both = Criterion.over_units([criterion, other]).errors(arrays)
    assert both == pytest.approx((np.exp(alone) + np.exp(other.log_errors(arrays))).clip(0, 1.5) / 2)


@pytest.mark.parametrize("seed", range(12))
def test_the_search_finds_the_best_array_within_the_limits(random_criterion, seed):
    criterion, usage = random_criterion(seed, 16), np.random.default_rng(seed).uniform(1, 5, (16, 2))
    budget = Budget(usage, np.array([13.0, 14.0]), keep=(3,) * (seed % 2))
    allowed = [
        a for a in combinations(range(16), 5) if {*budget.keep} <= {*a} and (usage[[*a]].sum(0) <= [13, 14]).all()
    ]
    if not allowed:
        with pytest.raises(InputError, match="bind"):
            search(criterion, budget, 5)
        return
    best = allowed[criterion.log_errors(allowed).argmin()]
    assert tuple(search(criterion, budget, 5, enumerated=0).arrays[5][0]) == best
    assert tuple(search(criterion, budget, 5).arrays[5][0]) == best


@pytest.mark.parametrize(
    ("limits", "size", "message"),
    [
        ((1.5, 99), 2, "max_cost binds: the cheapest 2 sensors cost 2,"),
        ((99, 1.5), 2, "max_power binds: the coolest 2 sensors draw 2 W"),
        ((7, 7), 2, "bind together: the cheapest 2 sensors within 7 W cost 13"),
        ((99, 99), 6, "size binds"),
    ],
)
def test_impossible_limits_name_the_one_that_binds(limits, size, message):
    usage = np.array([[1, 9], [1, 9], [9, 1], [9, 1], [4, 4.0]])
    with pytest.raises(InputError, match=message):
        Budget(usage, np.array(limits, float)).feasible(size)


def test_the_one_array_that_meets_both_limits_is_found(random_criterion):
    usage = np.array([[1, 9], [1, 9], [9, 1], [9, 1], [4, 4], [4, 4.0]])
    found = search(random_criterion(0, 6), Budget(usage, np.array([8.0, 8.0])), 2, beam=1, enumerated=0)
    assert found.arrays[2].tolist() == [[4, 5]]
