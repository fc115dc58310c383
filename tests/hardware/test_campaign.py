"""`enose run` and its companions, on the twin, the emulator and recordings."""

import math
import time
from pathlib import Path

import numpy as np
import pytest

from enose.controllers import InterlockTripped, drive
from enose.controllers.bench import Bench
from enose.controllers.device import DeviceError
from enose.controllers.device_file import DeviceFile
from enose.controllers.playback import Playback
from enose.recordings import load
from enose.recordings.journal import load_journal
from enose.scenarios import load_scenario, simulate
from enose.scenarios.bench import Checks, Observer, emulate, open_device, run_campaign

from .rigs import Ramps, Script, assert_contract, device_file, needs_posix


@pytest.fixture(scope="module")
def simulated(short):
    return simulate(short)


class Failing(Observer):
    def __init__(self, run, phase):
        self.when = run, phase

    def tick(self, status):
        if (status.run, status.phase) == self.when and status.seconds > 2:
            raise ZeroDivisionError


def test_on_the_twin_it_is_the_simulation(enose, short, simulated):
    short.save("short.yaml")
    assert enose("run", "short.yaml", "--device", "twin", "--json").json["origin"] == "synthetic"
    assert load("runs.nc").load().drop_attrs().equals(simulated.drop_attrs())
    assert "--overwrite" in enose("run", "short.yaml", "--device", "twin").err
    assert "it is complete" in enose("run", "short.yaml", "--device", "twin", "--resume").err


@pytest.mark.parametrize("tcp", [pytest.param(None, marks=needs_posix), 0])
def test_through_the_emulator_it_is_the_simulation(short, simulated, tmp_path, tcp):
    server, file = emulate(short, math.inf, tcp)
    assert server.port.startswith("/dev/" if tcp is None else "socket://127.0.0.1:")
    with server:
        emulated = run_campaign(short, file, tmp_path / "runs.nc")
    assert emulated.attrs["origin"] == "emulated"
    assert np.isclose(emulated["signal"], simulated["signal"], rtol=1e-5).mean() > 0.99  # the rest round the other way
    np.testing.assert_allclose(emulated["signal"], simulated["signal"], rtol=0.03)
    np.testing.assert_allclose(emulated["phase_start"], simulated["phase_start"])
    assert [path.name for path in tmp_path.iterdir()] == ["runs.nc"]


@pytest.mark.parametrize("name", ["qcm-mixtures", "gas-steps", "breath", "air-quality"])
def test_crystals_ticks_cells_and_schedules_pass_through_the_emulator(name, tmp_path):
    phases = [{"name": "on", "duration": "90 s", "set": {"pump": 1, "valve": 1}}]
    scenario = load_scenario(name).changed(repeats=1, protocol={"phases": phases}, link_faults={})
    scenario = scenario.replace(samples=dict(list(scenario.samples.items())[:1]))
    emulated, simulated = run_campaign(scenario, "twin", tmp_path / "runs.nc"), simulate(scenario)
    np.testing.assert_allclose(emulated["signal"][..., 1:], simulated["signal"][..., 1:], rtol=1e-3, atol=1)


def test_a_sensor_in_the_lower_leg_keeps_its_resistance_through_the_emulator(tmp_path):
    phases = [{"name": "on", "duration": "100 s", "set": {"pump": 1, "valve": 1}}]
    rig = {"sensors": [{"part": "TGS2620", "leg": "lower"}]}
    scenario = load_scenario("gas-steps").changed(rig=rig, protocol={"phases": phases}, link_faults={})
    emulated, simulated = run_campaign(scenario, "twin", tmp_path / "runs.nc"), simulate(scenario)
    np.testing.assert_allclose(emulated["signal"][0, 0, 1:], simulated["signal"][0, 0, 1:], rtol=0.01)


def test_the_scenarios_link_faults_give_counted_gaps(short, simulated, tmp_path):
    faults = {"lost_frames": "3 %", "corrupt_frames": "3 %", "stale_replies": "5 %", "clock_wraps_at": "12 s"}
    dataset = run_campaign(short.changed(link_faults=faults), "twin", tmp_path / "runs.nc")
    gaps = dataset["signal"].isnull().any("channel").sum("time")
    assert list(dataset["lost_samples"]) == list(gaps)
    assert 0.03 < gaps.sum() / dataset["samples"].sum() < 0.09
    assert abs(dataset["signal"] / simulated["signal"] - 1).median() < 0.02


@pytest.mark.parametrize("kind", ["stuck-thermometer", "open-thermometer", "dead-heater"])
@pytest.mark.parametrize("link", [None, {"lost_frames": "10 %"}])
def test_a_bad_thermometer_or_heater_stops_the_run(short, tmp_path, kind, link):
    hold = {"phases": [{"name": "hold", "temperature": "65 degC", "duration": "300 s"}]}
    scenario = short.changed(protocol=hold, faults=[{"kind": kind, "at": "3 s"}], link_faults=link)
    with open_device("twin", scenario) as device:
        with pytest.raises((InterlockTripped, DeviceError), match="thermometer"):
            run_campaign(scenario, device, tmp_path / "runs.nc")
        assert device.env.now < 60
        assert device.setting("heater") == device.setting("setpoint") == 0


@pytest.mark.parametrize("is_smoothed", [False, True])
def test_only_a_smoothed_thermometer_may_rest_on_its_set_point(is_smoothed):
    device = Ramps()
    device.is_thermometer_smoothed = is_smoothed

    def hold():
        device.write("setpoint", "25 degC")
        yield device.env.timeout(200)
        return "held"

    if is_smoothed:
        assert drive(device, hold()) == "held"
    else:
        with pytest.raises(InterlockTripped, match="stuck"):
            drive(device, hold())


@pytest.mark.parametrize(("setpoint", "seconds"), [(25, 300), (25.5, 160)])
def test_a_slow_thermometer_may_repeat_itself_for_longer_on_its_set_point(setpoint, seconds):
    """With the twin's noise, 16 equal samples come by chance once in some hundred runs at this rate."""
    device = Ramps(rate=0.1)

    def hold():
        device.write("setpoint", f"{setpoint} degC")
        yield device.env.timeout(1000)

    with pytest.raises(InterlockTripped, match="stuck"):
        drive(device, hold())
    assert device.env.now == pytest.approx(seconds, abs=10)


def in_a_bottle(scenario, label):
    bottled = scenario.samples[label].replace(groups=[{"bottle": "A", "runs": 1}])
    return scenario.replace(samples=scenario.samples | {label: bottled})


def test_an_interrupted_campaign_is_kept_and_resumes(enose, short):
    scenario = in_a_bottle(short.changed(link_faults={}, repeats=2), "weak")
    scenario.save("short.yaml")
    with pytest.raises(ZeroDivisionError):
        run_campaign(scenario, "twin", "runs.nc", observer=Failing(1, "sample"))
    first = load("runs.nc").load()
    first.close()
    assert list(first["label"]) == ["strong"]
    assert enose("recover", "runs.nc").status == 0
    so_far = load("recovered.nc")
    assert (list(so_far["complete"]), list(so_far["samples"])) == ([1, 0], [1100, 450])
    assert so_far["exposure_start"][1] == pytest.approx(2)

    command = "run", "short.yaml", "--device", "twin"
    assert "--resume" in enose(*command).err
    scenario.changed(order="blocked").save("other.yaml")
    assert "another order of runs" in enose("run", "other.yaml", "--device", "twin", "--resume").err
    assert enose(*command, "--resume").status == 0
    whole = load("runs.nc")
    assert list(whole["label"]) == ["strong", "weak"] * 2
    assert list(whole["bottle"]) == ["", "A", "", "A (2)"]
    assert enose("info", "runs.unfinished.nc").status == 0  # its one run has no bottle yet
    assert np.all(np.diff(whole["start"]) >= 20)
    assert whole["signal"].notnull().all()
    np.testing.assert_array_equal(whole["signal"][0], first["signal"][0])


def test_a_custom_controller_without_phases_is_journalled_too(short, tmp_path):
    def controller(device, cycle):
        yield device.present(cycle.sample)
        yield device.env.timeout(3.2)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run_campaign(short.changed(link_faults={}), "twin", tmp_path / "runs.nc", controller=controller)
    assert 300 <= load_journal(tmp_path / "runs.nc")["samples"][0] <= 320


def test_the_operator_is_asked_for_the_nominal_dose_and_recording_waits(short, tmp_path):
    host, asked = Script((k / 10, b"%d\n" % k) for k in range(100_000)), []
    host.wait = lambda seconds, wait=host.wait: (wait(seconds), time.sleep(0))  # lets the operator's thread run

    def operator(instruction):
        since = host.time
        while host.time < since + 5:
            time.sleep(0.001)
        asked.append((instruction, host.time))

    file = device_file(
        {"driver": "lines", "port": "p", "columns": ["a"]}, {"s": {"input": "a", "unit": "V"}}, rate="10 Hz"
    )
    scenario = short.changed(protocol={"phases": [{"name": "sniff", "duration": "2 s"}]})
    scenario = in_a_bottle(scenario, "strong")
    with Bench(file, operator, host=host) as bench:
        dataset = run_campaign(scenario, bench, tmp_path / "runs.nc")
    assert [text for text, _ in asked] == ["drip 1 µL of strong (bottle A)", "drip 1 µL of weak"]
    assert list(dataset["bottle"].values) == ["A", ""]
    assert np.all(dataset["signal"][:, 0, 0] / 10 >= np.array([done for _, done in asked]) - 0.2)
    assert (dataset.attrs["origin"], dataset["date"].dtype.kind) == ("measured", "M")


def test_each_run_is_classified_as_it_ends(enose, short):
    from enose.classifiers import create, save_model

    save_model(create("pca-svm").fit(simulate(short.changed(repeats=6, seed=1, rate="10 Hz"))), "model.skops")
    short.changed(link_faults={"lost_frames": "1 %"}).save("short.yaml")
    outcome = enose("run", "short.yaml", "--device", "twin", "--model", "model.skops", "--json")
    assert (
        [run["predicted"] for run in outcome.json["runs"]] == list(load("runs.nc")["predicted"]) == ["strong", "weak"]
    )
    outcome = enose("run", "qcm-mixtures", "--device", "twin", "--model", "model.skops", "-o", "qcm.nc")
    assert (outcome.status, "needs channel TGS2602" in outcome.err) == (2, True)


def test_a_dead_sensor_is_named_and_an_open_one_gets_no_answer(enose, short):
    from enose.classifiers import save_model, train

    save_model(train(simulate(short.changed(repeats=4, seed=1, rate="10 Hz"))), "nose.model")
    for kind, remark, status in (("dead", "TGS2602 is dead", 0), ("open", "no answer: TGS2602", 1)):
        short.changed(drift={"events": [{"kind": kind, "sensor": "TGS2602"}]}).save("short.yaml")
        outcome = enose("run", "short.yaml", "--device", "twin", "--model", "nose.model", "-o", f"{kind}.nc")
        assert (outcome.status, remark in outcome.out.splitlines()[0]) == (status, True)
        assert load(f"{kind}.nc")["dead"][0] == "TGS2602"
    assert (list(load("dead.nc")["predicted"]), list(load("dead.nc")["reason"])) == (["strong", "weak"], ["", ""])
    assert list(load("open.nc")["predicted"]) == ["no answer"] * 2
    assert "open" in str(load("open.nc")["reason"].values[0])


@pytest.mark.parametrize("has_plant", [True, False])
def test_a_real_rig_that_heats_without_a_plant_gets_a_note(enose, short, monkeypatch, has_plant):
    short.changed(rate="10 Hz", link_faults={}, samples={"a": {}}).save("short.yaml")
    with open_device("twin", "short.yaml") as rig:
        rig.origin, rig.plant = "measured", rig.plant if has_plant else None
        monkeypatch.setattr("enose.scenarios.bench.running.open_device", lambda *_: rig)
        outcome = enose("run", "short.yaml", "--device", "rig.yaml")
    assert (outcome.status, "enose measure-heater" in outcome.err) == (0, not has_plant)


def test_a_model_that_fails_does_not_stop_the_campaign(short, tmp_path):
    broken = type("Broken", (), {"predict": lambda self, runs: 1 / 0})()
    assert list(run_campaign(short, "twin", tmp_path / "runs.nc", checks=Checks(broken))["predicted"]) == ["", ""]


@pytest.mark.parametrize(
    ("faults", "flagged"),
    [
        ([], [0, 0]),
        ([{"kind": "open-sensor", "channel": "TGS880", "at": "20 s"}], [0, 1]),
        ([{"kind": "stuck-valve"}], [10, 10]),
    ],
)
def test_the_twin_alongside_flags_what_departs_from_it(enose, short, faults, flagged):
    short.rig.save("rig.yaml")
    short.changed(faults=faults, link_faults={}, seed=3).save("short.yaml")
    runs = enose("run", "short.yaml", "--device", "twin", "--rig", "rig.yaml", "--json").json["runs"]
    assert [len(run["departing"]) for run in runs] == flagged
    assert ("TGS880" in str(load("runs.nc")["departing"].values[1])) == bool(faults)


def test_the_twin_alongside_allows_for_the_usual_scatter_and_no_more(tmp_path):
    def departing(rig):
        result = run_campaign(scenario, "twin", tmp_path / "runs.nc", checks=Checks(rig=rig), overwrite=True)
        return np.mean(result["departing"].values != "")

    samples = {"fuel": {"gas": {"methane": "10 ppm"}, "groups": [{"day": day, "runs": 1} for day in range(20)]}}
    scenario = load_scenario({"rig": {"sensors": ["MQ-4", "TGS2611"]}, "samples": samples, "repeats": 20})
    sensors = scenario.rig.sensors
    assert departing(scenario.rig) == 0
    assert departing(scenario.rig.replace(sensors=[sensor.replace(scatter=None) for sensor in sensors])) > 0
    assert departing(scenario.rig.replace(sensors=[sensor.scaled(4.0) for sensor in sensors])) == 1


def test_a_recording_plays_back_with_its_own_labels_under_another_protocol(short, simulated, tmp_path):
    assert_contract(Playback(simulated))
    reordered = simulated.isel(run=[1, 0])
    phases = [{"name": "wait", "duration": "3 s"}, {"name": "sniff", "duration": "12 s", "record": True}]
    replayed = run_campaign(short.changed(protocol={"phases": phases}), Playback(reordered), tmp_path / "runs.nc")
    assert list(replayed["label"]) == ["weak", "strong"]
    np.testing.assert_array_equal(replayed["signal"][..., :1100], reordered["signal"])
    assert replayed["signal"][..., 1100:].isnull().all()


def test_check_device(enose, short):
    assert enose("check-device", "--json").json["passed"]
    server, file = emulate(short.changed(faults=[{"kind": "open-sensor", "channel": "MP502"}]), math.inf, tcp=0)
    Path("rig.yaml").write_text(file.to_yaml(), encoding="utf-8")
    with server:
        outcome = enose("check-device", "rig.yaml")
        assert (outcome.status, "too many gaps in MP502;" in outcome.out) == (1, True)
        assert not server.cable.emulator.device.writes


def test_bad_input_leaves_nothing_behind(enose, tmp_path):
    for arguments in (
        ["--device", "rig.yaml"],
        ["--device", "twin", "-o", "no/runs.nc"],
        ["--device", "twin", "--tolerance", "5"],
    ):
        assert enose("run", "liquor", *arguments).status == 2
    assert enose("emulate", "--speed", "0.5").status == enose("recover", "runs.nc").status == 2
    assert not list(tmp_path.iterdir())


def test_the_shipped_sketch_and_device_file_are_written_out(enose):
    assert enose("firmware", "-o", "nose").status == 0
    assert Path("nose/nose.ino").stat().st_size > 1000
    assert DeviceFile.load("nose/device.yaml").actuator("setpoint").high == 80
    assert enose("firmware", "-o", "nose").status == 0
    Path("nose/device.yaml").write_text("rate: 5 Hz  # mine")
    assert enose("firmware", "-o", "nose").status == 2
    assert Path("nose/device.yaml").read_text() == "rate: 5 Hz  # mine"
    assert enose("firmware", "-o", "nose", "--overwrite").status == 0
    assert DeviceFile.load("nose/device.yaml").actuator("setpoint").high == 80


def test_the_emulator_spares_a_device_file_that_someone_wrote(enose):
    Path("emulator.yaml").write_text("rate: 5 Hz  # mine")
    assert "--overwrite" in enose("emulate", "--tcp", "0").err
    assert Path("emulator.yaml").read_text() == "rate: 5 Hz  # mine"
