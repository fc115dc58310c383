import numpy as np
import pytest

from enose.classifiers import audit, create
from enose.scenarios import load_scenario, simulate
from enose.scenarios.reproduce.qcm import unequal_mixtures


def test_qcm(enose, tmp_path):
    result = enose("reproduce", "qcm", "--quick", "--json", "-o", "qcm.html").json
    table_4, table_5, readings, _ = result["tables"]
    assert result["origin"] == "synthetic"
    assert sum(set(row[-1]) == set(row[0]) for row in table_5["rows"]) == 5  # as the paper's own outputs give
    assert sum(set(row[5]) == set(row[0]) for row in table_5["rows"]) == result["summary"]["pairs_right"]
    by_reading = [
        sum(set(answer) == set(pair) for answer, pair in zip(row[1:7], readings["columns"][1:7], strict=True))
        for row in readings["rows"]
    ]
    assert by_reading == list(result["summary"]["pairs_right_by_subtraction"].values())
    runners_up = ["ABCD"[np.argsort(row[1:5])[-2]] for row in table_4["rows"]]
    assert [answer[-1] for answer in readings["rows"][2][1:7]] == runners_up  # with no subtraction
    assert any("departs from the paper's wording" in note for note in result["notes"])
    assert all(row[5] == "ABCD"[np.argmax(row[1:5])] for row in table_4["rows"])
    assert [result["summary"]["unmixed_by_count"][count] for count in "12"] == [100, 100]
    assert "synthetic" in (tmp_path / "qcm.html").read_text(encoding="utf-8")


def test_without_scatter_every_set_of_odours_is_unmixed():
    scenario = load_scenario("qcm-mixtures")
    scenario = scenario.replace(repeats=3, variation=scenario.variation.replace(scatter=0.0))
    mixtures = simulate(unequal_mixtures(scenario, 1))
    assert (create("unmix").fit(simulate(scenario)).unmix(mixtures).labels == mixtures["label"].values).all()


def test_liquor(enose, tmp_path):
    shown = enose("reproduce", "liquor", "--quick", "-o", "liquor.html").out
    for text in ("synthetic", "Table 3", "Table 4", "Table 5", "Figure 12", "Depth", "Width", "Sparsity", "96.67"):
        assert text in shown
    assert (tmp_path / "liquor.html").read_text(encoding="utf-8").count("<img") == 6


def test_bad_input(enose):
    assert "did you mean liquor" in enose("reproduce", "liqor").err
    assert enose("reproduce", "liquor", "--device", "cuda:99").status == 2


@pytest.fixture(scope="module")
def liquor():
    return load_scenario("liquor").changed(repeats=10, rate="4 Hz")


def test_audit_clears_a_random_order_but_not_a_blocked_one(liquor):
    assert audit(simulate(liquor)).leaks == []
    assert "run order" in audit(simulate(liquor.changed(order="blocked"))).leaks


@pytest.mark.parametrize("name", ["default", "keca-svm", "pca-svm"])
def test_slower_recordings_get_the_answers_of_a_model_trained_on_such(name, liquor):
    fast = simulate(liquor)
    slow, train = fast.isel(time=slice(None, None, 8)), np.arange(70) < 50
    expected = create(name).fit(slow.isel(run=train)).predict(slow)
    np.testing.assert_array_equal(create(name).fit(fast.isel(run=train)).predict(slow), expected)
