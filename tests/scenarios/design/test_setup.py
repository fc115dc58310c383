"""Candidates, protocol settings, load resistors and detection limits."""

import numpy as np
import pytest

from enose.physics.errors import InputError
from enose.scenarios import load_scenario, simulate
from enose.scenarios.design import DesignSpec
from enose.scenarios.design.detection import detection_limits
from enose.scenarios.design.screening import Problem
from enose.scenarios.design.tuning import Setting, setting_of, tuned, with_setting


def names(source="liquor", **changes):
    return [sensor.name for sensor in Problem.read(source, None, changes).candidates.rig.sensors]


def test_candidates_span_voltages_copies_and_kinds():
    listed = names(candidates="tgs2620, PIB", heater_voltages=["80 %", "100 %"], copies=2)
    assert listed == ["TGS2620@4V", "TGS2620@4V#2", "TGS2620", "TGS2620#2", "PIB", "PIB#2"]
    assert "PIB" not in names() and "MQ-3" in names() and {"PIB", "MQ-3"} <= {*names(candidates="catalog")}
    assert not any(name.startswith("TGS2620") for name in names(avoid="tgs-2620"))


def test_kept_parts_join_the_candidates_and_unpriced_ones_leave():
    changes = {"keep": "MQ-3, MQ-3", "prices": {"mq3": 2, "TGS2620": 9}, "max_cost": 20, "heater_voltages": "80 %"}
    problem = Problem.read("liquor", None, changes | {"candidates": "rig"})
    listed = [sensor.name for sensor in problem.candidates.rig.sensors]
    assert [listed[index] for index in problem.budget.keep] == ["MQ-3", "MQ-3#2"]
    assert problem.budget.usage[listed.index("TGS2620@4V")] == pytest.approx([9, 0.21 * 0.8**2])
    assert len(listed) == 4


def test_files_of_parts_and_rigs_lie_beside_the_scenario(tmp_path):
    (tmp_path / "parts.yaml").write_text("sensors: {mine: {gases: {ethanol: {knee: 2 ppm}}}}")
    (tmp_path / "bench.yaml").write_text("sensors: [{part: TGS2620, baseline: 9 kohm}]")
    section = "{candidates: [TGS2620, parts.yaml, bench.yaml], heater_voltages: 100 %}"
    (tmp_path / "job.yaml").write_text(f"extends: liquor\ndesign: {section}")
    assert names(tmp_path / "job.yaml") == ["TGS2620", "mine", "TGS2620.bench"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"keep": "TGS2621"}, "design.keep: unknown part 'TGS2621'; did you mean"),
        ({"keep": "MQ-3", "avoid": "MQ-3"}, "both 'keep' and 'avoid'"),
        ({"quantify": "methanol"}, "same in every run"),
        ({"classes": {"all": "BFH, LJJ"}}, "nothing to tell apart"),
        ({"classes": {"a": "BFH", "b": "LJX"}}, "unknown sample 'LJX'"),
        ({"interferents": {"unobtainium": "1 ppm"}}, "unknown compound"),
        ({"max_power": 2}, "max_power"),
        ({"temperatures": "95 degC"}, "below the interlock"),
        ({"copies": 30}, "the limit is 1024"),
        ({"max_cycle": "100 s", "candidates": "TGS2620"}, r"max_cycle binds: the shortest cycle takes 1\d\d s"),
    ],
)
def test_a_wrong_job_is_refused_with_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        Problem.read("liquor", None, changes).start()


def test_settings_reach_the_runs():
    liquor = load_scenario("liquor", rate="1 Hz").replace(repeats=1)
    assert setting_of(liquor) == pytest.approx((5e-9, 338.15, 350, 240))
    assert setting_of(load_scenario("qcm-mixtures")) == (None, None, 570, 1200)
    runs = simulate(with_setting(liquor, Setting(1e-8, 323.15, 100, 80)))
    assert (runs["exposure_end"] - runs["exposure_start"]).values == pytest.approx(100)
    assert (runs["phase_end"].max("phase") - runs["exposure_end"]).values == pytest.approx(80)
    assert runs["volume"].values == pytest.approx(10, rel=0.1)
    assert runs["monitor"].sel(quantity="evaporator").isel(cycle_time=150).values == pytest.approx(50, abs=1)


def test_the_cycle_is_cut_to_its_limit_at_the_price_of_carry_over():
    free, cut = (
        Problem.read("liquor", None, {"candidates": "TGS2620", "max_cycle": t}).start() for t in (None, "4 min")
    )
    assert 230 < cut.cycle <= 240 < free.cycle
    assert np.diff(simulate(cut.scenario.replace(repeats=1))["start"]).max() <= 240
    assert (cut.carry_over > 2 * free.carry_over).all()


def test_loads_keep_a_low_reference_from_clipping():
    # One sensor peaks at the edge of the range, so the runs must meet the climate that the prediction assumes.
    steady = {"variation": {"scatter": "0 %"}, "ambient": {"temperature": "25 °C", "humidity": "50 %RH"}}
    scenario = load_scenario("liquor", rate="1 Hz").changed(repeats=1, rig={"adc": {"reference": "3.3 V"}}, **steady)
    for tune in (False, True):
        result = tuned(scenario, DesignSpec(tune=tune), setting_of(scenario))
        counts = simulate(result.scenario.replace(rig=result.scenario.rig.reading_in("count")))["signal"]
        clipped = (counts.max(["run", "time"]) == 2**16 - 1).values
        assert clipped.any() != tune
        assert [result.clips(index) for index in range(10)] == clipped.tolist()


def test_a_detection_limit_follows_from_the_power_law(leak):
    keen = leak.rig.sensors[0].replace(white_noise=0.01, flicker_noise=0.0)
    limits = detection_limits(leak.replace(rig=leak.rig.replace(sensors=[keen, leak.rig.sensors[3]])))
    assert limits["CO"] == pytest.approx([20 * (1.03**2 - 1), np.inf], rel=0.15)
