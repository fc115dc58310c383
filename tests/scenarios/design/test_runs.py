"""The campaigns that a study makes."""

import numpy as np
import pytest

from enose.physics.drift import MONTH
from enose.scenarios import load_scenario
from enose.scenarios.design.confirming import _backwards
from enose.scenarios.design.runs import Campaign, examples
from enose.scenarios.design.screening import Problem


def waiting(leak, until):
    *phases, purge = leak.protocol.to_data()["phases"]
    return leak.changed(protocol={"phases": [*phases, {"name": "purge", "set": purge["set"], "until": until}]})


def test_a_slow_array_does_not_lengthen_the_purge_of_another(leak):
    problem = Problem.read(waiting(leak, {"recovered": "5 %"}), None, {})
    campaign = Campaign(problem.reference.replace(repeats=2), problem.job, ("test",), [1, 2])
    quick = problem.reference.rig.sensors[:1]
    slow = [quick[0].replace(recovery=60.0)]
    alone, (beside, other) = campaign.record([quick])[0], campaign.record([quick, slow])
    assert [run.start for run in beside[1]] == [run.start for run in alone[1]]
    assert other[1][-1].start > 1.5 * alone[1][-1].start


def test_a_sensor_that_the_protocol_waits_for_is_kept(leak):
    scenario = waiting(leak, {"channel": "numb", "above": "1 kohm"})
    problem = Problem.read(scenario, None, {})
    assert [problem.candidates.rig.sensors[index].name for index in problem.budget.keep] == ["numb"]


def test_an_aged_campaign_meets_the_season_of_its_age(leak):
    problem = Problem.read(leak.changed(drift={"climate": {"seasonal_temperature": "10 K"}}), None, {})
    scenario = problem.reference.replace(repeats=1)
    rooms = [
        Campaign(scenario, problem.job, ("test",), [1], months * MONTH).record([scenario.rig.sensors])[0][1][0].meta
        for months in (3, 6, 9, 12)
    ]
    assert np.ptp([room["ambient_temperature"] for room in rooms]) > 14


def test_a_schedule_runs_backwards_with_its_climate():
    rows = [
        {"at": "0 s", "CO": "10 ppm"},
        {"at": "10 s", "humidity": "20 %"},
        {"at": "30 s", "CO": "40 ppm", "humidity": "80 %"},
        {"at": "100 s", "CO": "0 ppm"},
    ]
    scenario = load_scenario("gas-steps").changed(samples={"steps": {"schedule": rows}}, ambient={"humidity": "40 %"})
    schedule = _backwards(scenario).samples["steps"].schedule
    assert schedule.times.tolist() == [0, 70, 100] and 1e6 * schedule.fractions[:, 0] == pytest.approx([40, 10, 0])
    assert schedule.climate.times[:3].tolist() == [0, 70, 90]
    assert schedule.climate.humidities[:3] == pytest.approx([0.8, 0.2, 0.4])
    assert np.isnan(schedule.climate.temperatures).all()


def test_a_campaign_meets_the_scatter_of_many_days_and_no_false_carry_over(leak):
    entries = leak.to_data()
    entries["rig"]["sensors"][3]["scatter"] = {"between": {"day": {"baseline": "30 %"}, "run": {"baseline": "3 %"}}}
    problem = Problem.read(leak.parse(entries), None, {"runs": 100})
    numb = problem.reference.rig.sensors[3:]
    (unit,) = examples(Campaign.as_used(problem.reference, problem.job, [1], "test"), [numb])
    assert unit.features[:, 0, 0].std() == pytest.approx(0.3, rel=0.4)
    entries["rig"]["sensors"][0]["scatter"] = entries["rig"]["sensors"][3]["scatter"]
    steady, scattered = (Problem.read(one, None, {}).start().carry_over[0] for one in (leak, leak.parse(entries)))
    assert scattered == pytest.approx(steady)


def test_every_recipe_of_a_series_gets_the_interferents(leak):
    series = [{"gas": {"CO": f"{ppm} ppm"}} for ppm in (2, 8)]
    problem = Problem.read(leak.changed(samples={"mix": {"series": series}}), None, {"quantify": "CO"})
    assert [set(recipe.gas) for recipe in problem.reference.recipes] == [{"CO", "hydrogen"}] * 2
