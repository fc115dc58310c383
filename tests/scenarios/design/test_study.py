from pathlib import Path

import pytest

from enose.reports.design import write_design
from enose.scenarios import load_scenario, simulate
from enose.scenarios.design import design, match, rank_arrays, runs
from enose.scenarios.parallel import Workers


def here():
    return Workers(1, cache=False)


def test_a_sensor_is_chosen_for_the_nuisance_it_cancels(leak, monkeypatch, tmp_path):
    purposes, record = [], runs.Campaign.record
    monkeypatch.setattr(
        runs.Campaign,
        "record",
        lambda self, arrays: purposes.append((self.purpose, self.units)) or record(self, arrays),
    )
    result = design(leak, 2, workers=here(), candidates="rig", avoid="dull", prices={"keen": 3, "blind": 1})
    assert result.sensors == ["keen", "blind"]
    assert (result.cost, result.power) == pytest.approx((4, 0.6))
    assert result.doubt.as_written < 0.05 and min(role.error_without for role in result.roles) > 0.2
    assert result.score.errors["transferred"].mean() > result.score.error
    assert result.doubt.parts["keen"] == 1 and not result.roles[0].rests_on_assumptions
    assert result.roles[0].assumed == ["response to CO"]

    scoring = {unit for purpose, units in purposes if purpose[0] == "score" for unit in units}
    choosing = {unit for purpose, units in purposes if purpose[0] not in ("score", "forecast") for unit in units}
    assert scoring and choosing and not scoring & choosing

    result.save(tmp_path / "rig.yaml")
    for scenario in (tmp_path / "rig.scenario.yaml", load_scenario(leak, rig=tmp_path / "rig.yaml")):
        assert simulate(scenario)["channel"].values.tolist() == result.sensors


def test_the_command_keeps_to_the_limits_and_writes_everything(leak, enose):
    samples = leak.to_data()["samples"]
    leak.changed(samples={"<b>air": {}, "leak": samples["leak"]}, design={"tune": True, "draws": 0}).save("job.yaml")
    limits = "--max-power", "400 mW", "--max-cycle", "80 s", "--service-life", "1 month"
    done = enose(
        "design", "job.yaml", "--size", 2, *limits, "--jobs", 1, "-o", "rig.yaml", "--report", "r.html", "--json"
    )
    answer, page = done.json, Path("r.html").read_text("utf-8")
    assert answer["power"] <= 0.4 and "keen" not in [sensor["name"] for sensor in answer["sensors"]]
    assert load_scenario("rig.scenario.yaml").protocol.longest() <= 80
    assert len(answer["protocols"]) > 3 and max(option["power"] for option in answer["front"]) <= 0.4
    assert answer["error"] == pytest.approx((answer["new"] + answer["aged"]) / 2)
    assert page.count("<img") == 3 and "&lt;b&gt;air" in page and "<b>air" not in page


def test_bad_requests_lose_nothing(leak, enose):
    leak.save("job.yaml")
    Path("rig.yaml").write_text("mine")
    for arguments, message in [
        (["--size", 2, "--max-power", "0.1 W", "-o", "rig.yaml", "--overwrite"], "max_power binds"),
        (["--size", 2, "-o", "job.yaml"], "also an input"),
        (["--size", 2, "--report", "missing/r.html"], "folder does not exist"),
        (["--size", 2, "--model", "defualt"], "did you mean default"),
        ([], "how many sensors"),
    ]:
        done = enose("design", "job.yaml", *arguments)
        assert done.status == 2 and message in done.err
    assert Path("rig.yaml").read_text() == "mine" and len(list(Path().glob("*.yaml"))) == 2


def test_a_concentration_is_estimated_in_its_own_unit(leak, tmp_path):
    scenario = leak.changed(samples={"mix": {"gas": {"CO": ["0 ppm", "30 ppm"]}}})
    result = design(scenario, 2, quantify="carbon monoxide", draws=0, workers=here())
    assert "keen" in result.sensors and "numb" not in result.sensors
    assert result.score.detail[0] == pytest.approx(result.score.error * 30 / 12**0.5, rel=0.2)
    assert result.score.error < 0.3 and result.target_errors()["CO"].endswith("ppm")
    write_design(result, tmp_path / "page.html")
    assert result.target_errors()["CO"] in (tmp_path / "page.html").read_text("utf-8")
    assert result.target_errors()["CO"] in result._repr_html_() and "keen" in repr(result) and len(repr(result)) < 99
    assert result.plot().axes[0].get_xlabel() == "sensors"


def test_arrays_are_ranked_on_a_schedule(leak):
    rows = [{"at": f"{60 * i} s", "CO": f"{i * 7 % 5 * 10} ppm", "H2": f"{i * 5 % 3 * 20} ppm"} for i in range(12)]
    scenario = load_scenario("gas-steps", rig=leak.rig).changed(samples={"steps": {"schedule": rows}})
    ranked = rank_arrays(scenario, 2, candidates="rig", heater_voltages="100 %", own_unit=True, draws=0, workers=here())
    assert len(ranked) == 6 and ranked[0][0] == ("keen", "blind") and ranked[0][1] < 0.75 * ranked[-1][1]


def test_idle_sensors_and_idle_time_are_not_needed_for_a_match(leak):
    found = match(leak.changed(samples={"air": {}, "leak": {"gas": {"CO": "200 ppm"}}}), draws=0, workers=here())
    assert found["smallest array"].sensors == ("keen",)
    assert found["shortest cycle"].protocol.cycle < found["as written"].protocol.cycle == 94
    margins = [one.score.margin for one in found.values()]
    assert margins == sorted(margins, reverse=True) and margins[-1] > 4
    for one in found.values():
        assert one.score.error == 0 < one.score.interval[1] and "does not separate" in one.summary()["note"]
