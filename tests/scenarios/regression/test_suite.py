import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from enose.classifiers import create, save_model
from enose.physics.drift import YEAR
from enose.physics.errors import InputError
from enose.physics.mos import Mos
from enose.scenarios import load_scenario, simulate, together
from enose.scenarios.parallel import Workers
from enose.scenarios.regression import cells
from enose.scenarios.sections.regression import Case

PER_KELVIN = np.array([0.0246, 0.0114])
"""The temperature coefficients of the two sensors."""
OWN_MODELS = """
from sklearn.neighbors import KNeighborsClassifier

nearest = KNeighborsClassifier(1)

def network(channels, samples, classes):
    import torch

    return torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(channels * samples, classes))
"""


def accuracies(result):
    return [row["accuracy"] for row in result.accuracies("age")]


def test_a_planted_failure_is_dated_and_blamed(run):
    result = run(explain=True)
    assert accuracies(result)[:2] == [1, 1] and accuracies(result)[2] < 0.7
    assert 6 < result.falls_below()[0] < 12
    assert "100.0% in month 0" in repr(result) and "What hurts" in result._repr_html_()
    assert result.plot().axes[0].get_xlabel() == "age [months]"
    assert [(loss.name, loss.loss > 0.1) for kind in ("cause", "sensor") for loss in result.losses(kind)] == [
        ("events", True), ("baseline", False), ("TGS2600", True), ("TGS2610", False),
    ]  # fmt: skip


def test_one_aged_channel_among_new_ones_is_what_the_twin_would_record(run):
    scenario, year = run().scenario, Case("age", "nominal", YEAR, 1)
    alone = scenario.replace(drift=scenario.drift.only("events"))
    both = scenario.changed(drift={"events": [{"kind": "dead", "at": "1 month"}], "baseline": {"spread": "0 %"}})
    new, old = (cells.record([cells.Cell(both, 0, case)])[0] for case in (year._replace(age=0.0), year))
    expected = cells.record([cells.Cell(alone, 0, year)])[0]["signal"].values
    assert cells.with_one_aged(new, old, new["channel"].values[:1], 3)["signal"].values == pytest.approx(
        expected, rel=3e-3
    )


def test_conditions_and_faults_reach_the_twin(run):
    stresses = {"conditions": {"hot": {"temperature_change": "20 K"}}, "faults": {"cut": {"one_sensor": "open"}}}
    result = run(units=2, min_stressed="99 %", until="0 month", **stresses)
    size = {case.name: signature[0] for case, signature in result.signatures.items() if not case.age}
    assert size["hot"] / size["nominal"] == pytest.approx(np.exp(-20 * PER_KELVIN), rel=0.05)
    assert (size["cut"] > 100 * size["nominal"]).all()
    assert [check.name for check in result.checks] == ["hot at month 0", "cut at month 0"]


@pytest.mark.slow
def test_another_model_reuses_every_run_and_workers_change_nothing(run):
    alone = run()
    assert run(KNeighborsClassifier(1)).reused == 3 * 4
    shared = run(workers=Workers(2, cache=False))
    assert all(np.array_equal(alone.correct[case], shared.correct[case]) for case in alone.correct)


def test_trained_models_are_used_as_they_are(run, folder, tmp_path):
    data = simulate(folder / "gases.yaml")
    save_model(create("pca-svm").fit(data), tmp_path / "m.skops")
    rows, codes = data["signal"].values.reshape(12, -1), np.unique(data["label"], return_inverse=True)[1]
    saved, own, wrong = tmp_path / "m.skops", *(LogisticRegression().fit(rows, y) for y in (codes, (codes + 1) % 3))
    assert [accuracies(run(model))[0] for model in (saved, own, wrong)] == [1, 1, 0]
    assert accuracies(run(wrong, retrain=True))[0] == 1
    with pytest.raises(InputError, match="scenario's labels are alcohol"):
        run(LogisticRegression().fit(rows, np.array(list("xyz"))[codes]))


@pytest.mark.parametrize("name", ["nearest", "network"])
def test_the_users_own_models(command, tmp_path, monkeypatch, name):
    if name == "network":
        pytest.importorskip("torch")
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "own_models.py").write_text(OWN_MODELS)
    assert command("--model", f"own_models:{name}", "--json").json["ages"][0]["accuracy"] == 1


def test_an_adaptive_model_follows_the_drift(run):
    options = {"drift": {"sensitivity": {"trend": "-250 %"}}, "units": 2}
    assert accuracies(run("batch-standardised", adapt=False, **options))[2] < 0.9
    assert accuracies(run("batch-standardised", **options))[2] == 1
    losses = run("adaptive", explain=True).losses("cause")
    assert {each.name: each.loss for each in losses} == {"baseline": 0, "events": 0}  # it leaves the dead sensor out


def test_the_command_gates_on_a_baseline_and_writes_its_reports(command, run, tmp_path):
    assert command("--model", "pca-svm", "--save-baseline", "base.json").status == 0
    small = command("--model", "pca-svm", "--baseline", "base.json")
    assert small.status == 1 and "too small to tell" in small.out
    assert command("--model", "pca-svm", "--baseline", "base.json", "--tolerance", "10%").status == 0
    before = (tmp_path / "base.json").read_bytes()
    worse = ("--model", "sklearn.dummy:DummyClassifier", "--baseline", "base.json", "--save-baseline", "base.json")
    assert command(*worse).status == 2
    assert command(*worse, "-o", "out", "--overwrite").status == 1
    assert (tmp_path / "base.json").read_bytes() == before
    assert ElementTree.parse(tmp_path / "out/junit.xml").find(".//failure").get("type") == "fail"
    assert json.loads((tmp_path / "out/result.json").read_text())["verdict"] == "fail"
    assert "data:image/png" in (tmp_path / "out/report.html").read_text()
    assert "also an input" in command("--baseline", "out/result.json", "-o", "out").err


def test_a_gate_is_checked_at_the_age_it_holds_until(run):
    *earlier, last = run(min_accuracy="85 %", until="10 months").checks
    assert {check.verdict for check in earlier} == {"pass"} and last.verdict != "pass" and "month 10" in last.name


def test_a_baseline_knows_another_scenario_and_other_physics(run, folder, tmp_path, monkeypatch):
    run().save(path := tmp_path / "base.json")
    scenario = load_scenario(folder / "gases.yaml")
    with pytest.raises(InputError, match=r"another scenario.*rig\.gas_path\.flow was 300"):
        run(scenario=scenario.changed(rig={"gas_path": {"flow": "301 mL/min"}}), baseline=path)
    fresh = {
        "scenario": scenario.changed(description="new words"),
        "baseline": path,
        "workers": Workers(1, cache=False),
    }
    make = together.make_twin
    monkeypatch.setattr(together, "make_twin", lambda *given, **more: make(*given, **more, tolerance=1e-4))
    assert run(**fresh, tolerance="10 %").verdict == "pass"  # a finer solver is no other physics
    monkeypatch.setattr(Mos, "time_constants", ())
    with pytest.raises(InputError, match="signals differ"):
        run(**fresh)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "defualt"], "did you mean default"),
        (["--model", "nowhere:model"], "cannot load the model"),
        (["--model", "gone.skops"], "no such file"),
        (["--model", "math:pi"], "needs a predict method"),
        (["--baseline", "gone.json"], "save one first"),
        (["--baseline", __file__], "not a baseline"),
        (["--save-baseline", "no/folder.json"], "cannot write"),
        (["--min-stressed", "50%"], "no condition or fault"),
        (["--months", "1,x"], "ages"),
        (["--units", 1000, "--repeats", 1000], "the limit is"),
    ],
)
def test_bad_input_is_named(command, arguments, message):
    outcome = command(*arguments)
    assert outcome.status == 2 and message in outcome.err


def test_the_fixture(enose_regress, folder, tmp_path, request, monkeypatch):
    scenario, options = folder / "gases.yaml", {"workers": Workers(1, cache=folder / "cache")}
    assert enose_regress(scenario, "pca-svm", min_accuracy="85 %", until="6 months", **options).passed
    options |= {"baseline": tmp_path / "base.json"}
    for given, message in (({}, "could never fail"), (options, "no baseline")):
        with pytest.raises(pytest.fail.Exception, match=message):
            enose_regress(scenario, "pca-svm", **given)
    with monkeypatch.context() as saving:
        saving.setattr(request.config.option, "enose_save_baselines", True)
        enose_regress(scenario, "pca-svm", **options)
    with pytest.raises(pytest.fail.Exception, match="points worse"):
        enose_regress(scenario, DummyClassifier(), **options)


def test_the_plugin_loads_nothing_heavy():
    code = "import sys, enose.cli.regression_fixture; sys.exit(bool({'numpy', 'pydantic', 'typer'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_baseline_outlasts_a_wait_that_ends_a_poll_later(run, folder, tmp_path, monkeypatch):
    scenario = load_scenario(folder / "gases.yaml")
    heat = {"name": "heat", "temperature": "40 degC", "until": {"at": "40 degC"}}
    scenario = scenario.changed(protocol={"phases": [heat, *scenario.to_data()["protocol"]["phases"]]})
    run(scenario=scenario).save(path := tmp_path / "base.json")
    fresh = {"scenario": scenario, "baseline": path, "workers": Workers(1, cache=False), "tolerance": "10 %"}
    make = together.make_twin

    def late_twin(*given, **more):
        twin = make(*given, **more)
        twin.env.run(1)
        return twin

    monkeypatch.setattr(together, "make_twin", late_twin)
    assert run(**fresh).verdict == "pass"
    respond = Mos.respond
    monkeypatch.setattr(Mos, "respond", classmethod(lambda cls, *given: 1.03 * respond(*given)))
    with pytest.raises(InputError, match="signals differ"):
        run(**fresh)


def test_a_condition_moves_a_scheduled_climate_too(folder):
    samples = {"air": {"schedule": [{"at": "0 s", "temperature": "30 degC"}]}}
    matrix = {"conditions": {"warm": {"temperature_change": "10 K"}}}
    scenario = load_scenario(folder / "gases.yaml").changed(samples=samples, regression=matrix)
    cases = Case("age", "", 0.0, 1), Case("condition", "warm", 0.0, 1)
    plain, warm = (cells.record([cells.Cell(scenario, 0, case)])[0]["signal"].values for case in cases)
    assert np.log(plain / warm).mean(axis=(0, 2)) == pytest.approx(10 * PER_KELVIN, rel=0.02)


@pytest.mark.parametrize(("groups", "days"), [([], 3), ([{"day": "Monday", "runs": 15}], 1)])
def test_training_meets_many_days_unless_they_are_named(groups, days):
    quiet = {"part": "TGS2600", "scatter": None}
    scenario = load_scenario(
        {
            "rig": {"sensors": [quiet], "delivery": {"scatter": {"between": {"day": {"dose": "100 %"}}}}},
            "samples": {"spirit": {"gas": {"ethanol": "50 ppm"}, "groups": groups}},
            "variation": {"dose": "0 %"},
            "protocol": [
                {"name": "exposure", "duration": "60 s", "record": True, "set": {"pump": 1, "valve": 1}},
                {"name": "purge", "duration": "1 h", "set": {"valve": 0}},
            ],
            "repeats": 15,
        }
    )
    levels = np.log(cells.record([cells.Cell(scenario, 0, None)])[0]["signal"].values[:, 0, -1])
    assert 1 + (np.abs(np.diff(levels)) > 0.03).sum() == days
