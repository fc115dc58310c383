"""Sensors with a channel for each heater step, through everything that takes a scenario or its runs."""

import json

import numpy as np
import pytest

from enose.classifiers import create, predict, train
from enose.recordings.bosch_config import board_config
from enose.recordings.importers import import_files
from enose.recordings.steps import bridged, by_sensor, with_steps
from enose.reports.curves import curves_figure
from enose.scenarios import load_scenario, simulate
from enose.scenarios.bench import Checks, run_campaign
from enose.scenarios.bench.running import Observer
from enose.scenarios.regression.cells import with_one_aged
from enose.scenarios.validation.usable import awake, usable

SAMPLES = {"acid": {"gas": {"acetic acid": "8 ppm"}}, "fumes": {"gas": {"CO": "40 ppm"}}}
NAN = np.nan


def board(duty="RDC-1-0", **changes):
    sensors = [{"part": "BME688", "name": f"S{n}", "heater": {"profile": "HP-354", "duty": duty}} for n in range(3)]
    return load_scenario("bme688").changed(**{"rig": {"sensors": sensors}, "samples": SAMPLES, "repeats": 6} | changes)


@pytest.fixture(scope="module")
def sleepy():
    scenario = board("RDC-2-5")
    runs = simulate(scenario)
    return scenario, runs, train(runs)


def as_the_board_logs(scenario, run, path, silent=()):
    """A row for each reading, at the time that its step ends."""
    heaters, rows = scenario.rig.board_heaters, []
    for sensor, heater in heaters.items():
        ends = np.cumsum([step.duration for step in heater.cycle])
        readings = run["signal"].sel(channel=scenario.rig.sensors[sensor].channels).values.T
        for (scan, step), kohm in np.ndenumerate(readings):
            if not np.isnan(kohm):
                time, code = round(1e3 * (scan * heater.scan_time + ends[step])), -1 if sensor in silent else 0
                rows.append([sensor, time, 0, 25, 1000, 40, 1e3 * float(kohm), step, 0, code])
    keys = "sensor_index timestamp_since_poweron real_time_clock temperature pressure relative_humidity"
    keys += " resistance_gassensor heater_profile_step_index label_tag error_code"
    body = {"dataColumns": [{"key": key} for key in keys.split()], "dataBlock": sorted(rows, key=lambda row: row[1])}
    path.write_text(json.dumps(board_config(heaters) | {"rawDataBody": body}))
    return import_files(path).dataset


def test_the_bundled_scenario_has_the_layout_of_a_real_file(real_data):
    real = import_files(real_data / "instrument-files" / "bosch-bme68x" / "Air.bmeproject").dataset
    ours = simulate(load_scenario("bme688").changed(samples={"air": {}}, repeats=1))
    for name in ("channel", "unit", "role"):
        assert ours[name].values.tolist() == real[name].values.tolist()
    assert ours.attrs["rate"] == pytest.approx(real.attrs["rate"])


@pytest.mark.parametrize("silent", [(), (1,)])
def test_a_model_from_the_twin_names_a_logged_file_with_sleep_gaps(sleepy, silent, tmp_path):
    scenario, _, model = sleepy
    fresh = simulate(scenario.changed(seed=5, repeats=2))
    for number in np.flatnonzero(np.isfinite(fresh["signal"].values[:, 0, 0])):  # a log begins with a reading
        run = fresh.isel(run=number)
        result = predict(model, as_the_board_logs(scenario, run, tmp_path / f"{number}.bmerawdata", silent))
        assert result.columns["predicted"].tolist() == [run["label"].item()]
        assert result.columns.get("dead", [""])[0] == "S1" * len(silent)
    assert list(tmp_path.iterdir())


def test_another_duty_cycle_is_named_and_a_stub_gets_its_own_reason(sleepy):
    _, runs, model = sleepy
    assert not predict(model, runs).warnings
    awake = simulate(board(repeats=2))
    awake["samples"][1], awake["signal"][1, :, 3:] = 3, NAN
    result = predict(model, awake)
    assert result.unanswered == 1 and result.columns["reason"][1].startswith("it lasts 32.34 s")
    assert "sleep for 0 s at a time in these runs, and for 54 s in training" in result.warnings[-1]


def test_sleep_is_bridged_and_a_fault_is_not():
    asleep = np.tile([0.0, NAN, NAN, NAN], 5) + np.arange(20)
    lone, lost = np.arange(20.0), asleep.copy()
    lone[5:9] = lost[11:] = NAN
    result = bridged(np.array([asleep, lone, lost, asleep]), ["a_step0_100C", "b_step0_1V", "c_step0_90C", "plain"])
    assert result[0].tolist() == np.minimum(np.arange(20), 16).tolist()
    assert np.isnan(result[1:]).sum(axis=1).tolist() == [4, 11, 15]
    assert bridged(lone[None], ["b_step0_1V"], usual=4)[0].tolist() == list(range(20))


def test_a_sensor_stands_for_its_steps(sleepy):
    scenario, runs, _ = sleepy
    channels, own = scenario.rig.channels, scenario.rig.sensors[1].channels
    assert with_steps(["S1", "humidity"], channels) == [*own, "humidity"]
    assert by_sensor([*own, channels[0]], channels) == ["S1", channels[0]]
    figure = curves_figure(runs, 0)
    assert len(figure.axes[0].lines) == 10 and figure.legends[0].texts[3].get_text() == "step 3, 100 °C"
    mixed = with_one_aged(runs, runs.assign(signal=2 * runs["signal"]), own, 2)
    assert np.nanmean(mixed["signal"] / runs["signal"][:2], axis=(0, 2))[:30].tolist() == [1] * 10 + [2] * 10 + [1] * 10


def test_the_shadow_twin_names_the_steps_of_a_dead_sensor(sleepy, tmp_path):
    scenario, verdicts, observer = sleepy[0].changed(repeats=1), [], Observer()
    observer.ended = verdicts.append
    first, second, third = scenario.rig.sensors
    faulty = scenario.rig.replace(
        sensors=[first, second.explicit(scenario.compounds, scenario.rig.compound).broken(False), third]
    )
    run_campaign(
        scenario.replace(rig=faulty), "twin", tmp_path / "runs.nc", checks=Checks(rig=scenario.rig), observer=observer
    )
    assert [(list(one.departing), one.lost_samples) for one in verdicts] == [(second.channels, 0)] * 2


def test_the_emulated_board_drives_a_heater_that_is_no_target(tmp_path):
    phases = [
        {"name": "hot", "duration": "8 s", "set": {"pump": 1, "valve": 1, "sensor heater": "5 V"}},
        {"name": "cool", "duration": "8 s", "set": {"sensor heater": "4.25 V"}},
    ]
    rig = {"sensors": [{"part": "TGS2600", "heater": "driven"}, {"part": "BME688", "name": "S0"}]}
    samples = {"steps": {"schedule": [{"at": "4 s", "CO": "50 ppm"}, {"at": "16 s"}]}}
    entries = {"rig": rig, "samples": samples, "protocol": phases}
    direct = simulate(entries)
    linked = run_campaign(entries | {"link_faults": {}}, "twin", tmp_path / "runs.nc", operator=None)
    assert linked.attrs["origin"] == "emulated"
    assert linked["signal"].sel(channel="sensor heater").values[0, [4, 12]].tolist() == [5, 4.25]
    ours, theirs = (
        data["signal"].sel(channel=["TGS2600", "S0_step3_100C"]).values[0, :, 14] for data in (linked, direct)
    )
    assert ours == pytest.approx(theirs, rel=0.3)
    assert create("reservoir-concentration", units=20).fit(direct).targets_ == ["CO"]


def test_validation_takes_no_sleep_for_a_failure():
    sensors = [{"part": "BME688", "name": "S0", "heater": {"profile": "HP-354", "duty": "RDC-2-5"}}]
    runs = simulate(load_scenario("bme688").changed(repeats=1, rig={"sensors": sensors}))
    runs["signal"][3, :, 5:] = np.nan
    kept, scored = usable(runs, 0, (), [])
    assert kept["run"].values.tolist() == [0, 1, 2, 4]
    assert np.isnan(kept["signal"][:, :10, scored]).any()
    assert np.isfinite(awake(kept)["signal"][:, :10, scored]).all()
