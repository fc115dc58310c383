"""Files written by the first release (687749a) open whole and mean the same. Never regenerate them."""

import json
from pathlib import Path

import numpy as np
import pytest

from enose.classifiers import predict
from enose.controllers.device_file import DeviceFile
from enose.recordings import InputError, load
from enose.scenarios import load_scenario
from enose.scenarios.bench import run_campaign
from enose.scenarios.parallel import Workers
from enose.scenarios.regression import regress

STORED = Path(__file__).parent / "format-1"
PREDICTIONS = json.loads((STORED / "models" / "predictions.json").read_text())


@pytest.mark.parametrize(("name", "runs"), [(name, runs) for name in PREDICTIONS for runs in PREDICTIONS[name]])
def test_a_model_gives_the_answers_that_it_gave(name, runs):
    columns = predict(STORED / "models" / f"{name}.model", STORED / "models" / runs).columns
    for column, stored in PREDICTIONS[name][runs].items():
        expected = stored if isinstance(stored[0], str) else pytest.approx(stored, rel=1e-3, abs=1e-3)
        assert columns[column].tolist() == expected


def test_device_files_keep_their_wiring():
    mega = DeviceFile.load(STORED / "mega.device.yaml")
    assert {"heater", "setpoint", "pump", "valve"} <= mega.actuators.keys()
    rig = DeviceFile.load(STORED / "every-driver.device.yaml")
    assert [spec.driver for spec in rig.instruments.values()] == ["enose", "firmata", "modbus", "lines", "qcm200"]
    assert (rig.instruments["mega"].limit, rig.instruments["mega"].stall_time) == (95, 15)
    assert (rig.actuator("setpoint").high, rig.actuator("jacket").high) == pytest.approx((80, 0.8))
    channel, convert = rig.channel("MQ4")
    assert (channel.unit, convert(np.array([341.0]))[0]) == ("kohm", pytest.approx(4.7 / 2))


def test_a_journal_gives_its_finished_and_its_unfinished_run():
    runs = load(STORED / "interrupted.nc.journal")
    assert runs["label"].values.tolist() == ["strong", "weak"]
    assert runs["complete"].values.tolist() == [1, 0]
    assert runs["samples"].values.tolist() == [55, 22]
    assert runs["signal"].values[:, :, 20].ravel() == pytest.approx([11.692593, 20.088235, 2.430864, 15.964467])
    assert runs["monitor"].sel(quantity="evaporator").values[0, 10] == pytest.approx(66.44)


def test_a_journal_can_be_resumed(tmp_path):
    stored = STORED / "interrupted.nc.journal"
    (tmp_path / "runs.nc.journal").write_bytes(stored.read_bytes())
    runs = run_campaign(STORED / "interrupted.scenario.yaml", "twin", tmp_path / "runs.nc", resume=True)
    assert runs["label"].values.tolist() == ["strong", "weak"]
    np.testing.assert_array_equal(runs["signal"][0], load(stored)["signal"][0])


def test_a_drift_profile_keeps_its_values():
    drift = load_scenario("gas-steps").changed(drift=str(STORED / "profile.yaml")).drift
    assert (drift.baseline.spread, drift.selectivity.shared) == pytest.approx((0.5504, 0.4644))


def test_a_baseline_is_compared_run_by_run(tmp_path):
    """Its scenario file names catalogue parts, which have changed. The scenario inside it spells them out."""
    baseline, workers = STORED / "baseline.json", Workers(1, cache=tmp_path)
    with pytest.raises(InputError, match="save a new baseline"):
        regress(STORED / "gate.scenario.yaml", "pca-svm", baseline=baseline, workers=workers)
    (tmp_path / "old.yaml").write_text(json.dumps(json.loads(baseline.read_bytes())["scenario"]))
    result = regress(tmp_path / "old.yaml", "pca-svm", baseline=baseline, workers=workers)
    assert "0.0 ± 5.8 points apart on 96 paired runs" in json.dumps(result.as_dict(), ensure_ascii=False)
