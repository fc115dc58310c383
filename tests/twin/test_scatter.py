"""Scatter in the twin, against closed forms and the statistics that were asked for."""

import numpy as np
import pytest
from scipy import stats

from enose.physics.errors import InputError
from enose.physics.scatter import Cause, Changeable, Draws, Occasion, Owner, Scatter
from enose.scenarios import Scenario, plan, simulate

QUIET = {"white_noise": "0 %", "flicker_noise": "0 %"}
FAST = {"gas_path": {"line_volume": "0.01 mL", "chamber_volume": "0.1 mL"}, "feeds": {"CO": {"lag": "0.01 s"}}}
PULSE = [
    {"name": "air", "duration": "5 s", "set": {"pump": 1, "valve": 0}},
    {"name": "gas", "duration": "40 s", "set": {"valve": 1}},
    {"name": "purge", "duration": "15 s", "set": {"valve": 0}},
]


def drawn(scatters, occasions):
    draws = Draws(
        [Owner(f"s{n}", Scatter.parse(s), {"a": Changeable(), "b": Changeable()}) for n, s in enumerate(scatters)]
    )
    return np.array([np.column_stack(list(draws.changes(occasion).values())).ravel() for occasion in occasions])


def true_gas(delivery, **more):
    entries = {
        "rig": {"sensors": ["TGS2600"], "delivery": delivery, **FAST},
        "samples": {"x": {"gas": {"CO": "100 ppm"}}},
    }
    data = simulate(entries | {"protocol": PULSE, "variation": {"dose": "0 %"}, **more}, truth=True)
    return data, data["monitor"].sel(quantity="true CO").values


def test_draws_have_the_stated_deviations_and_correlations():
    first = {
        "between": {"run": {"a": "10 %", "b": "30 %"}},
        "shared": {"run": {"a": [0.6]}},
        "own": {"run": {"a": [0.5], "b": [-0.8]}},
    }
    second = {"between": {"run": {"a": "20 %"}}, "shared": {"run": {"a": [0.5, 0.5]}}, "own": {"run": {"a": [0.5]}}}
    values = drawn([first, second], [Occasion(0, "x", run) for run in range(3000)])[:, :3]
    assert values.std(axis=0) == pytest.approx([0.1, 0.3, 0.2], rel=0.05)
    assert np.corrcoef(values.T)[np.triu_indices(3, 1)] == pytest.approx([-0.4, 0.3, 0.0], abs=0.05)


def test_a_group_shares_its_draw_and_a_missing_level_is_not_lost():
    scatter = {"between": {"bottle": {"a": "10 %"}}}
    bottled = drawn([scatter], [Occasion(0, "x", run, {"bottle": run // 2}) for run in range(4)])[:, 0]
    assert bottled[0] == bottled[1] != bottled[2] == bottled[3]
    assert drawn([scatter], [Occasion(0, "x", run) for run in range(500)]).std() == pytest.approx(0.1, rel=0.1)


def test_a_cause_with_a_shape_keeps_its_size():
    scatter = {"between": {"run": {"a": "10 %"}}, "shared": {"run": {"a": [1.0]}}}
    causes = [Cause.parse({"skew": 0.8, "tails": 2, "by_label": {"wild": "300 %"}})]
    calm, wild = (drawn([scatter], [Occasion(0, x, n, causes=causes) for n in range(2000)]) for x in ("calm", "wild"))
    assert (calm.mean(), calm.std(), wild.std()) == pytest.approx((0, 0.1, 0.3), abs=0.02)
    assert stats.skew(calm.ravel()) > 1.5


def test_a_studys_sessions_share_what_is_not_known_of_a_label():
    sensor = {"part": "TGS2600", "scatter": None, **QUIET}
    rig = Scenario.parse({"rig": {"sensors": [sensor]}, "samples": {"x": {}}}).rig
    doubt = Scatter.parse({"between": {"label": {"baseline": "30 %"}}})
    rig = rig.replace(sensors=[rig.sensors[0].replace(scatter=doubt)])
    scenario = Scenario.parse({"rig": rig, "samples": {"x": {}}, "protocol": PULSE, "repeats": 2})
    first, session, other = (
        simulate(each)["signal"].mean("time").values
        for each in (scenario, scenario.replace(seed=5), scenario.changed(seed=5))
    )
    assert first == pytest.approx(session, rel=1e-3) and first[0] == pytest.approx(first[1], rel=1e-3)
    assert abs(np.log(other[0] / first[0])) > 0.01


def test_an_injection_overshoots_and_a_headspace_runs_down():
    shape = {"overshoot": "200 %", "overshoot_time": "4 s", "run_down": "50 %", "run_down_time": "20 s"}
    since = np.arange(1, 39)
    expected = 100 * (0.5 + 2 * np.exp(-since / 4) + 0.5 * np.exp(-since / 20))
    for run in true_gas(shape, repeats=2)[1]:
        assert run[5 + since] == pytest.approx(expected, rel=0.01)


def test_a_late_valve_and_another_dose_are_hidden_from_the_dataset():
    data, gas = true_gas({"scatter": {"by_label": {"x": {"onset": "2.5 s", "closing": "4.5 s", "dose": "50 %"}}}})
    assert np.flatnonzero(gas[0] > 1)[[0, -1]].tolist() == [8, 49]
    assert gas[0, 30] == pytest.approx(100 * np.exp(0.5), rel=1e-3)
    assert (data["amount"].item(), data["exposure_start"].item()) == pytest.approx((100, 5))


def test_shares_groups_and_series_lay_out_the_campaign():
    groups = [{"bottle": "A", "runs": 1}, {"bottle": "B", "runs": 3}]
    series = [{"gas": {"CO": "10 ppm"}}, {"gas": {"CO": "20 ppm"}}]
    samples = {"x": {"series": series, "groups": groups}, "y": {"share": "50 %"}}
    scenario = Scenario.parse(
        {"rig": {"sensors": ["TGS2600"]}, "samples": samples, "repeats": 8, "variation": {"dose": "0 %"}}
    )
    runs = [item for item in plan(scenario) if item.sample.label == "x"]
    assert [item.occasion.groups["bottle"] for item in runs] == ["A", "B", "B", "B", "A (2)", *["B (2)"] * 3]
    assert [1e6 * item.sample.gas["CO"] for item in runs] == pytest.approx([10, 20] * 4)
    assert len(plan(scenario)) == scenario.run_count == 12


@pytest.mark.parametrize(
    ("scatter", "complaint"),
    [
        ({"between": {"run": {"basline": "5 %"}}}, "did you mean baseline"),
        ({"between": {"run": {"baseline": "5 Hz"}}}, "wrong unit"),
        ({"between": {"run": {"baseline": "-5 %"}}}, "negative"),
        ({"shared": {"run": {"baseline": [0.9, 0.9]}}}, "add up to over 1"),
    ],
)
def test_impossible_scatter_is_refused(scatter, complaint):
    with pytest.raises(InputError, match=complaint):
        Scenario.parse({"rig": {"sensors": [{"part": "TGS2600", "scatter": scatter}]}, "samples": {"x": {}}})
