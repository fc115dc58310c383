import numpy as np
import pytest
from sklearn.dummy import DummyRegressor

from enose.classifiers import save_model, train
from enose.recordings import InputError
from enose.scenarios import Scenario, load_scenario, simulate
from enose.scenarios.parallel import Workers
from enose.scenarios.regression import regress

MATRIX = {"ages": [], "units": 3, "repeats": 12, "conditions": {}, "faults": {}, "explain": False}


def scenario(samples, repeats):
    breath = load_scenario("breath").to_data()
    rig = breath["rig"] | {"sensors": ["MQ-3", "TGS2620"]}
    calm = {"variation": {"dose": "0 %", "scatter": "0 %"}, "rate": "0.5 Hz"}
    return Scenario.parse(breath | calm | {"rig": rig, "samples": samples, "repeats": repeats})


def test_amounts_keep_their_written_units():
    samples = {
        "air": {"gas": {"Acetone": "800 ppb", "CO2": "3 %", "CO": "5 ppm"}},
        "more": {"gas": {"acetone": "2 ppm"}},
        "drink": {"liquid": {"ethanol": "5 %", "ethyl acetate": "300 mg/L"}, "headspace": True},
    }
    written = scenario(samples, 1)
    runs = simulate(Scenario.parse(written.to_data()))
    largest = runs["amount"].max("run").values
    found = dict(zip(runs["component"].values, zip(largest.round(6), runs["amount_unit"].values)))  # noqa: B905
    assert {(2000, "ppb"), (3, "%"), (5, "ppm"), (5, "%"), (300, "mg/L")} < set(found.values())
    assert found["acetone"][1] == "ppb"


def test_regress_gates_a_model_of_amounts(tmp_path):
    steps = scenario({"any": {"gas": {"ethanol": ["20000 ppb", "200000 ppb"]}}}, 15)
    options = {"workers": Workers(1, cache=tmp_path / "cache"), "target": "ethanol", **MATRIX}
    good = regress(steps, "pls", max_rmse="30 ppm", **options)
    (row,), (errors,) = good.as_dict()["ages"], good.misses.values()
    assert good.verdict == "pass" and row["rmse"] == pytest.approx(np.sqrt(np.nanmean(errors**2)))
    assert row["accuracy"] == np.mean(np.abs(errors) <= good.amounts.within[0]) and good.amounts.units == ["ppb"]
    good.save(tmp_path / "baseline.json")
    options["baseline"] = tmp_path / "baseline.json"
    assert regress(steps, "pls", **options).checks[-1][:2] == ("RMSE of ethanol against the baseline", "pass")
    assert regress(steps, DummyRegressor(), **options).verdict == "fail"
    with pytest.raises(InputError, match="asked for ethanol within"):
        regress(steps, "pls", within="1 ppm", **options)
    with pytest.raises(InputError, match="it is an amount"):
        regress(steps, "pls", within="5 %", **options)

    runs = simulate(steps)
    in_ppm = runs.assign(amount=runs["amount"] / 1000).assign_coords(amount_unit=("component", ["ppm"]))
    save_model(train(in_ppm, "pls"), tmp_path / "m")
    trained = regress(steps, tmp_path / "m", max_rmse="0.1 ppm", workers=Workers(1, cache=False), **MATRIX)
    assert trained.verdict == "fail" and trained.as_dict()["ages"][0]["rmse"] < 50_000
