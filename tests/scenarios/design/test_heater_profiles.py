import json

import numpy as np
import pytest

from enose.physics.errors import InputError
from enose.physics.heater import Heater
from enose.recordings.bosch_config import board_config, read_heaters
from enose.scenarios import load_scenario
from enose.scenarios.design import design, heater_study
from enose.scenarios.design.profiles import USUAL_CELSIUS, Space, beyond_the_data
from enose.scenarios.design.runs import Campaign, examples
from enose.scenarios.design.screening import Problem
from enose.twin import Rig

JOB = """
extends: bme688
samples: {acid: {gas: {acetic acid: 8 ppm}}, fumes: {gas: {CO: 40 ppm}}}
protocol:
- {name: baseline, duration: 20 s, record: true, set: {pump: 1, valve: 0}}
- {name: exposure, duration: 50 s, record: true, set: {valve: 1}}
- {name: purge, duration: 60 s, set: {valve: 0}}
design: {runs: 20, units: 2, profiles: 5}
"""


def watts(heater):
    """The BME688 draws 21.6 mW at 320 °C, and in proportion to the rise over 25 °C."""
    joules = sum(21.6e-3 * (step.temperature - 298.15) / 295 * step.duration for step in heater.cycle)
    return joules * heater.scans / heater.period


@pytest.mark.parametrize("budget", [1.5e-3, 4e-3, 30e-3])
def test_every_profile_fits_the_board_and_sleeps_no_more_than_the_budget_demands(budget):
    space, rng = Space(Rig.parse({"sensors": "BME688"}).sensors, budget, 300, USUAL_CELSIUS), np.random.default_rng(0)
    shapes = [space.drawn(rng) for _ in range(10)]
    designed = list(filter(None, map(space.heater, shapes + [space.changed(shape, rng) for shape in shapes])))
    assert len(designed) > 3
    for heater in designed:
        assert board_config({0: heater}) and not beyond_the_data(heater)
        assert watts(heater) <= budget * (1 + 1e-6)
        assert not heater.sleeps or watts(heater.replace(sleeps=heater.sleeps - 1)) > budget
    assert max(map(watts, space.stock())) <= budget


def test_what_no_recording_has_shown_is_named():
    reasons = beyond_the_data(Heater.parse({"profile": "HP-331", "duty": "RDC-1-2"}))
    assert [reason.partition(",")[0] for reason in reasons] == [
        "steps of 50 and 350 °C",
        "steps of 1 and 70 and 138 counts",
        "a sleep of 157 s",
    ]


def test_the_command_writes_a_board_configuration_within_the_budget(enose, monkeypatch, tmp_path):
    monkeypatch.setattr(heater_study, "FINALISTS", 1)
    (tmp_path / "job.yaml").write_text(JOB)
    limits = ["--size", "1", "--max-power", "7 mW", "--jobs", "1"]
    status, printed, _ = enose("design", "job.yaml", *limits, "-o", "rig.yaml", "--report", "design.html", "--json")
    result, (heater,) = json.loads(printed), read_heaters("rig.bmeconfig").values()
    assert status == 0 and result["origin"] == "synthetic" and result["error"] < 0.25
    assert result["power"] == pytest.approx(watts(heater)) and max(result["power"], result["stock"]["power"]) <= 7e-3
    scenario = load_scenario("rig.scenario.yaml")
    assert scenario.rig.board_heaters == {0: heater} and scenario.rate == pytest.approx(1 / heater.scan_time)
    assert "each gas peaks, which is assumed" in (tmp_path / "design.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("scenario", "changes", "message"),
    [
        ("bme688", {"max_power": "0.1 mW"}, "max_power binds"),
        ("bme688", {"size": 9}, "size binds"),
        ("bme688", {"heater": True, "keep": "S0"}, "give either"),
        ("bme688", {"step_temperatures": "450 degC"}, "the most is 400"),
        ("qcm-mixtures", {"heater": True}, "step through temperatures"),
    ],
)
def test_limits_that_no_profile_meets(scenario, changes, message):
    with pytest.raises(InputError, match=message):
        design(scenario, **changes)


def test_a_scanned_sensor_is_one_candidate_among_others(leak):
    sleepy = {"part": "BME688", "heater": {"steps": [["320 degC", "1 s"], ["150 degC", "1 s"]], "duty": "RDC-1-2"}}
    problem = Problem.read(leak, None, {"candidates": [sleepy, "TGS2600"], "runs": 20, "interferents": {}})
    start = problem.start()
    (found,) = examples(Campaign.as_used(start.scenario, problem.job, ["unit"], "test"), [start.scenario.rig.sensors])
    assert found.features.shape == (20, 2, 5) and start.responses.shape == (2, 2)
    assert (
        found.features[found.wanted == "leak", :, -1].max(axis=0)
        < found.features[found.wanted == "air", :, -1].min(axis=0)
    ).all()


def test_the_rigs_own_heater_is_tried_only_within_the_budget():
    rig = Rig.parse({"sensors": [{"part": "BME688", "heater": {"profile": "HP-354", "duty": "RDC-4-3"}}]})
    heater = rig.sensors[0].heater
    for share, expected in ((1.0, [heater]), (0.9, [])):
        assert heater_study._own_heater(rig, Space(rig.sensors, share * watts(heater), 300, USUAL_CELSIUS)) == expected
