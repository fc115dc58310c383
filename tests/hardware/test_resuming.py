"""A campaign starts, or goes on, only if its record will be true."""

from copy import deepcopy

import numpy as np
import pytest

from enose.controllers.bench import Bench
from enose.controllers.device_file import DeviceFile
from enose.controllers.playback import Playback
from enose.physics.errors import InputError, RunError
from enose.physics.provenance import merged
from enose.recordings import load
from enose.recordings.journal import load_journal, recover
from enose.scenarios import Scenario, simulate
from enose.scenarios.bench import Observer, run_campaign

from .rigs import Script

SCENARIO = {
    "order": "cycled",
    "rig": {"sensors": ["TGS2600"]},
    "samples": {"a": {"liquid": {"ethanol": "40 %"}}, "b": {"gas": {"CO": "100 ppm"}}},
    "protocol": {"phases": [{"name": "sniff", "duration": "3 s"}]},
}
DEVICE = {
    "rate": "10 Hz",
    "instruments": {"box": {"driver": "lines", "port": "COM3", "columns": ["x", "y"], "adc_bits": 10}},
    "channels": {"s": {"input": "x", "load_resistor": "10 kohm"}, "t": {"input": "y", "load_resistor": "10 kohm"}},
}


class Stopping(Observer):
    def tick(self, status):
        if status.run == 1 and status.seconds > 1:
            raise RunError("somebody tripped over the cable")


def run(folder, scenario=(), device=(), **options):
    file = DeviceFile.parse(merged(deepcopy(DEVICE), dict(device)))
    with Bench(file, None, host=Script((k / 10, b"%d,500\n" % (100 + k)) for k in range(200))) as bench:
        return run_campaign(Scenario.parse(merged(SCENARIO, dict(scenario))), bench, folder / "runs.nc", **options)


@pytest.fixture(scope="module")
def stopped_journal(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stopped")
    with pytest.raises(RunError, match="cable"):
        run(folder, observer=Stopping())
    return (folder / "runs.nc.journal").read_bytes()


@pytest.fixture
def stopped(stopped_journal, tmp_path):
    (tmp_path / "runs.nc.journal").write_bytes(stopped_journal)
    return tmp_path


@pytest.mark.parametrize(
    ("scenario", "device", "message"),
    [
        ({"samples": {"a": {"volume": "10 uL"}}}, {}, "samples.a.volume was 5 uL and is 10 uL"),
        ({"samples": {"a": {"liquid": {"ethanol": "50 %"}}}}, {}, "samples.a.liquid.ethanol"),
        ({"samples": {"b": {"gas": {"CO": "100 ppb"}}}}, {}, "samples.b.gas.CO"),
        ({"protocol": {"phases": [{"name": "sniff", "duration": "4 s"}]}}, {}, "duration was 3 s and is 4 s"),
        ({"protocol": {"thermostat": "host"}}, {}, "thermostat"),
        ({"repeats": 2}, {}, "another order of runs"),
        ({}, {"channels": {"s": {"input": "y"}, "t": {"input": "x"}}}, "channels.s.input was X and is Y"),
        ({}, {"channels": {"s": {"load_resistor": "4.7 kohm"}}}, "load_resistor was 10 kohm and is 4.7 kohm"),
        ({}, {"channels": {"s": {"leg": "lower"}}}, "channels.s.leg"),
        ({}, {"channels": {"s": {"supply": "3.3 V"}}}, "channels.s.supply"),
        ({}, {"instruments": {"box": {"columns": ["y", "x"]}}}, "columns"),
        ({}, {"instruments": {"box": {"adc_bits": 12}}}, "adc_bits"),
    ],
)
def test_a_change_that_would_make_the_record_untrue_is_refused(stopped, stopped_journal, scenario, device, message):
    with pytest.raises(InputError, match=f"cannot resume: .*{message}"):
        run(stopped, scenario, device, resume=True)
    assert (stopped / "runs.nc.journal").read_bytes() == stopped_journal


def test_harmless_changes_are_noted_and_other_spellings_are_no_change(stopped):
    scenario = {
        "samples": {"a": {"volume": "0.005 mL", "liquid": {"ethanol": "40.0 %vol"}}, "b": {"gas": {"CO": "0.01 %"}}},
        "protocol": {"phases": [{"name": "sniff", "duration": "0.05 min"}], "interlock": {"limit": "80 degC"}},
    }
    channel = {"input": "X", "instrument": "box", "load_resistor": "10000 ohm", "supply": "5 V", "unit": "kohm"}
    device = {"instruments": {"box": {"port": "COM7"}}, "channels": {"s": channel}}
    runs = run(stopped, scenario, device | {"plant": {"heating_rate": "1 K/s", "cooling_time": "99 s"}}, resume=True)
    assert runs.attrs["resumed"].split("; ") == [
        "at run 1",
        "samples.b.gas_units.CO was not given and is %",
        "protocol.interlock.limit was 90 degC and is 80 degC",
        "instruments.box.port was COM3 and is COM7",
        "plant was not given and is given",
    ]


def test_every_run_that_was_cut_off_outlives_the_campaign(stopped):
    first = load_journal(stopped / "runs.nc")
    with pytest.raises(RunError, match="cable"):
        run(stopped, resume=True, observer=Stopping())
    (stopped / "runs.unfinished.nc").write_text("from another day")
    runs = run(stopped, resume=True)
    assert (list(runs["label"]), list(runs["samples"])) == (["a", "b"], [30, 30])
    cut_off = load(stopped / "runs.unfinished-2.nc")
    assert (list(cut_off["label"]), list(cut_off["complete"])) == (["b", "b"], [0, 0])
    assert set(cut_off["stopped"].values) == {"somebody tripped over the cable"}
    np.testing.assert_array_equal(cut_off["signal"][0, :, :15], first["signal"][1, :, :15])
    assert (stopped / "runs.unfinished.nc").read_text() == "from another day"
    assert not (stopped / "runs.nc.journal").exists()


def test_a_campaign_replaces_only_its_own_measurements(stopped, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    run(other).close()
    for _ in range(2):
        recover(stopped / "runs.nc", stopped / "so-far.nc")
    with pytest.raises(InputError, match="holds measured runs"):
        recover(stopped / "runs.nc", other / "runs.nc")
    (other / "runs.nc").rename(stopped / "runs.nc")
    with pytest.raises(InputError, match="holds measured runs"):
        run(stopped, resume=True)
    assert run(stopped, resume=True, overwrite=True).attrs["resumed"] == "at run 1"


def test_the_twin_and_a_recording_must_stay_the_same(tmp_path):
    scenario = Scenario.parse(SCENARIO | {"samples": {"a": {}, "b": {}}})

    def first_only(device, cycle):
        yield device.present(cycle.sample)
        yield device.env.timeout(3)
        if cycle.sample.label == "b":
            raise RunError("stop")

    with pytest.raises(RunError):
        run_campaign(scenario, "twin", tmp_path / "twin.nc", controller=first_only)
    other = scenario.changed(rig={"sensors": [{"part": "TGS2600", "load_resistor": "1 kohm"}]})
    with pytest.raises(InputError, match=r"rig.sensors\[0\].load_resistor"):
        run_campaign(other, "twin", tmp_path / "twin.nc", controller=first_only, resume=True)
    with pytest.raises(RunError):
        run_campaign(scenario, Playback(simulate(scenario)), tmp_path / "played.nc", controller=first_only)
    with pytest.raises(InputError, match="another recording"):
        run_campaign(scenario, Playback(simulate(other)), tmp_path / "played.nc", controller=first_only, resume=True)


@pytest.mark.parametrize(
    ("scenario", "field"),
    [
        ({"samples": {"c": {"schedule": [{"at": "1 s", "CO": "5 ppm"}]}}}, "samples.c.schedule"),
        ({"samples": {"b": {"gas": {"CO": ["10 ppm", "90 ppm"]}}}}, "samples.b.gas.CO"),
        ({"samples": {"a": {"liquid": {"ethanol": ["5 %", "9 %"]}}}}, "samples.a.liquid.ethanol"),
        ({"samples": {"c": {"tubes": {"ethanol": [1, 2]}}}}, "samples.c.tubes.ethanol"),
        ({"drift": "typical", "age": ["0 months", "6 months"], "repeats": 2}, "age"),
    ],
)
def test_what_nobody_can_deliver_is_refused_before_the_start(tmp_path, scenario, field):
    with pytest.raises(InputError, match=f"^{field}: "):
        run(tmp_path, scenario)
    assert not list(tmp_path.iterdir())
