import numpy as np
import pytest
from scipy import stats

from enose.physics.drift import MONTH
from enose.scenarios.intervals import accuracy_range, first_below, paired_margin
from enose.scenarios.regression import Gate
from enose.scenarios.sections.regression import Case

CASES = [Case("age", "nominal", month * MONTH, 5) for month in range(8)]


def answers(rng, accuracy, units=10, runs=35):
    return {case: rng.random((units, runs)) < accuracy for case in CASES}


def verdict(checks):
    return min(check.verdict for check in checks)  # fail, inconclusive, pass


def retrained(rng, old, lost=0.0):
    """A tenth of the answers are drawn anew."""
    new = answers(rng, 0.8 - 10 * lost)
    return {case: np.where(rng.random(old[case].shape) < 0.1, new[case], old[case]) for case in CASES}


def test_the_gate_seldom_errs():
    rng = np.random.default_rng(0)
    found = {0.0: [], 0.03: []}
    for lost, verdicts in found.items():
        for old in (answers(rng, 0.8) for _ in range(300)):
            verdicts.append(verdict(Gate().against_baseline(retrained(rng, old, lost), old)))
    assert found[0.0].count("pass") >= 297 and found[0.03].count("fail") >= 285


def test_units_that_differ_at_random_are_no_regression():
    rng = np.random.default_rng(1)
    trials = [[answers(rng, rng.uniform(0.6, 0.9, (10, 1))) for _ in "ab"] for _ in range(300)]
    assert [verdict(Gate().against_baseline(*trial)) for trial in trials].count("fail") <= 3


@pytest.mark.parametrize(("units", "runs"), [(1, 1000), (3, 10)])
def test_a_small_sample_does_not_pass_though_every_answer_agrees(units, runs):
    same = answers(np.random.default_rng(0), 1.0, units, runs)
    for check in Gate().against_baseline(same, same) + Gate(min_accuracy="95 %").against_thresholds(same):
        assert check.verdict == "inconclusive" and "too small to tell" in check.message


def test_a_large_loss_in_one_case_is_not_averaged_away():
    old = answers(np.random.default_rng(0), 1.0, runs=100)
    overall, single = Gate().against_baseline(old | {CASES[3]: np.tile(np.arange(100) >= 10, (10, 1))}, old)
    assert (overall.verdict, single.verdict) == ("pass", "fail") and "month 3" in single.name


def test_intervals_agree_with_scipy():
    rng = np.random.default_rng(0)
    correct = rng.random((10, 200)) < rng.uniform(0.4, 0.8, (10, 1))
    expected = stats.ttest_1samp(correct.mean(axis=1), 0).confidence_interval()
    assert accuracy_range(correct) == pytest.approx(tuple(expected))
    assert paired_margin(correct * 1.0, 0.025) == pytest.approx((expected.high - expected.low) / 2)
    assert accuracy_range(np.ones((10, 20), bool)) == pytest.approx(
        stats.binomtest(200, 200).proportion_ci(0.95, "wilson")
    )


def test_the_month_of_crossing_is_interpolated():
    months, values = np.array([0, 6, 12.0]), np.array([0.95, 0.9, 0.6])
    assert [first_below(months, values, least) for least in (0.8, 0.99, 0.5)] == [pytest.approx(8), 0, None]


@pytest.mark.parametrize("given", ["90%", "90 %", 0.9, "0.9", 90])
def test_an_accuracy_as_people_write_it(given):
    assert Gate.parse({"min_accuracy": given}).min_accuracy == pytest.approx(0.9)


def test_no_interval_is_shown_as_nothing_however_many_runs_agree():
    correct = {Case("age", "nominal", 0.0, 100): np.ones((100, 700), bool)}
    gate = Gate.parse({"min_accuracy": "90 %"})
    assert "(99.99% to 100.00%)" in gate.against_thresholds(correct)[0].message
    assert "± 0.004 points" in gate.against_baseline(correct, correct)[0].message
