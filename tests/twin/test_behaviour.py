"""The assembled rig against closed forms and what a bench would show."""

import numpy as np
import pytest
from scipy import stats

from enose.controllers import Sample
from enose.physics.errors import InputError
from enose.twin import Conditions, Fault, Options, Rig, Twin

SPIRIT = {"ethanol": 315.0, "water": 600.0, "hexanoic acid": 1.0, "acetaldehyde": 1.0}
AIR = 101325 / (8.314462618 * 298.15)


def exposed(sample, rig=None, seconds=600, noisy=False, pump=1, **options):
    options = Options(compounds=[*sample.gas, *sample.liquid, *sample.tubes], truth=True, noisy=noisy, **options)
    twin = Twin(Rig.parse({"sensors": ["TGS2611"], **(rig or {})}), "1 Hz", options=options)
    twin.present(sample)
    twin.write("pump", pump)
    twin.write("valve", 1)
    twin.env.run(seconds)
    return twin


def curve(twin, channel):
    return twin.samples([channel], range(int(twin.env.now) + 1))[0]


def test_the_chamber_fills_as_mixed_cells_in_series():
    path = {"flow": "60 mL/min", "line_volume": "40 mL", "chamber_volume": "10 mL"}
    twin = exposed(Sample("x", gas={"CO": 1e-4}), {"gas_path": path, "feeds": {"CO": {"delay": "9 s", "lag": "10 s"}}})
    assert curve(twin, "true CO") == pytest.approx(100 * stats.gamma(6, 9, 10).cdf(np.arange(601)), abs=0.05)


def test_the_block_warms_exponentially():
    twin = exposed(Sample("x"), seconds=1e-9, pump=0)
    twin.write("heater", 0.25)
    twin.env.run(500)
    time = np.arange(501)
    expected = 25 + 40 * (1 - (160 * np.exp(-time / 160) - 2 * np.exp(-time / 2)) / 158)
    assert curve(twin, "evaporator") == pytest.approx(expected, abs=0.02)


def test_volatile_compounds_leave_first_and_heat_hurries_them():
    def evaporate(temperature):
        twin = exposed(Sample("x", SPIRIT, 0.0), {"gas_path": {"flow": "3 L/min", "wall_capacity": "1e-6 umol"}}, 1e-9)
        twin.write("setpoint", temperature)
        twin.env.run(200)
        twin.present(Sample("x", SPIRIT, 5e-9))
        twin.env.run(2000)
        return twin

    hot, cool = evaporate("65 degC"), evaporate("30 degC")
    order = ["acetaldehyde", "ethanol", "water"]
    arrival = [np.average(np.arange(2001), weights=curve(cool, f"true {name}").clip(0)) for name in order]
    assert arrival == sorted(arrival)
    assert 3 * (curve(hot, "true liquid") > 0.1).sum() < (curve(cool, "true liquid") > 0.1).sum()


def test_a_sealed_vial_holds_the_saturated_vapour():
    twin = exposed(
        Sample("x", {"ethanol": 789.0}, 1e-5, in_vial=True),
        {
            "gas_path": {
                "flow": "0.5 mL/min",
                "line_volume": "0.01 mL",
                "chamber_volume": "0.5 mL",
                "wall_capacity": "1e-6 umol",
            }
        },
        1500,
        conditions=Conditions(humidity="0 %"),
    )
    assert twin.read("true ethanol").value == pytest.approx(1e6 * 7885 / 101325, rel=0.03)


def test_the_chamber_cannot_stay_above_saturation():
    twin = exposed(
        Sample("x", gas={"hexanoic acid": 1e-3}), {"gas_path": {"flow": "1 mL/min", "line_volume": "0.1 mL"}}, 50_000
    )
    assert twin.read("true hexanoic acid").value == pytest.approx(1e6 * 5.6 / 101325, rel=0.3)


def test_tubes_give_the_same_moles_at_any_flow():
    full, half = (exposed(Sample("x", tubes={"ethanol": 1}), pump=p).read("true ethanol").value for p in (1, 0.5))
    assert half == pytest.approx(2 * full, rel=1e-3)


def test_a_mos_settles_on_its_curve_and_recovers_slower_than_it_rises():
    twin = exposed(
        Sample("x", gas={"methane": 5e-3}), {"gas_path": {"line_volume": "0.1 mL", "chamber_volume": "1 mL"}}
    )
    twin.write("valve", 0)
    twin.env.run(1200)
    conductance = 1 / curve(twin, "TGS2611")
    assert conductance[600] / conductance[0] == pytest.approx(8.8, rel=0.02)  # the datasheet's point
    progress = (conductance - conductance[0]) / np.ptp(conductance)
    assert 1.5 * np.argmax(progress > 0.9) < np.argmax(progress[600:] < 0.1)


def test_ambient_heater_and_warm_up_move_the_baseline():
    def baseline(rig=None, **room):
        return exposed(Sample("x"), rig, 1, conditions=Conditions(**room)).read("TGS2611").value

    assert baseline() == pytest.approx(32.9)
    assert baseline(temperature="35 degC") == pytest.approx(32.9 * np.exp(-0.114))
    assert baseline(humidity="80 %") == pytest.approx(32.9 * np.exp(-0.165))
    assert baseline({"powered_for": "1499 s"}) == pytest.approx(32.9 * np.exp(-0.5 / np.e))
    assert baseline({"sensors": [{"part": "TGS2611", "heater_voltage": "4 V"}]}) > 1.5 * 32.9


def test_units_scatter_by_their_spread():
    sensors = [{"part": "TGS2611", "spread": {"baseline": "30 %"}}]
    twins = [exposed(Sample("x"), {"sensors": sensors, "unit": unit}, 1) for unit in range(1, 121)]
    baselines = [twin.read("TGS2611").value for twin in twins]
    assert np.log(baselines).std() == pytest.approx(0.3, rel=0.2)


def test_the_adc_quantises_and_clips():
    sensors = [{"part": "TGS2611", "reads_in": "count", "load_resistor": "10 kohm"}]
    rig = {"sensors": sensors, "adc": {"bits": 10, "reference": "3.3 V"}}
    counts = curve(exposed(Sample("x", gas={"methane": 5e-2}), rig, noisy=True), "TGS2611")
    assert (counts == counts.round()).all()
    assert (counts[0], counts.max()) == pytest.approx((1023 * 5 / 3.3 * 10 / 42.9, 1023), abs=3)


def test_either_leg_of_the_divider_gives_the_same_resistance():
    sensors = [
        {"part": "TGS2611", "name": f"{leg} {unit}", "leg": leg, "reads_in": unit}
        for leg in ("upper", "lower")
        for unit in ("kohm", "V")
    ]
    twin = exposed(Sample("x", gas={"methane": 1e-3}), {"sensors": sensors})
    assert curve(twin, "lower kohm") == pytest.approx(curve(twin, "upper kohm"))
    assert curve(twin, "lower V") + curve(twin, "upper V") == pytest.approx(np.full(601, 5.0))


def test_a_crystal_weighs_what_it_sorbs_and_gases_compete():
    film = {"kind": "qcm", "name": "q", "thickness": "1000 nm", "capacity": "0.1 mol/L"}
    film["gases"] = {"ethanol": {"partition": 1000}, "toluene": {"partition": 1000}, "water": {"partition": 0}}
    rig = {"sensors": [film, "uncoated"]}
    twin = exposed(Sample("x", gas={"ethanol": 1e-3}), rig, 2000)
    held = 1000 * 1e-3 * AIR
    assert twin.read("q").value == pytest.approx(-183.4e5 * 1e-6 * 0.04607 * held / (1 + held / 100), rel=1e-3)
    assert twin.read("uncoated").value == 0
    both = exposed(Sample("x", gas={"ethanol": 1e-3, "toluene": 1e-3}), rig, 2000).read("q").value
    assert both == pytest.approx(-183.4e5 * 1e-6 * (0.04607 + 0.09214) * held / (1 + 2 * held / 100), rel=1e-3)


def test_crystals_follow_the_room_and_count_whole_cycles():
    twin = exposed(Sample("x"), {"sensors": ["sol-gel-3", "uncoated"], "gate": "2 s"}, 10, noisy=True)
    twin.set_conditions(Conditions(temperature="35 degC", humidity="90 %"))
    twin.env.run(1001)
    reference = curve(twin, "uncoated")
    assert np.median(reference[20:]) == pytest.approx(-0.2e-6 * 9e6 * 10, abs=1.5)
    assert (reference * 2 == (reference * 2).round()).all() and (reference[::2] == reference[1::2]).all()
    assert np.median(curve(twin, "sol-gel-3")[-50:]) < -100


@pytest.mark.parametrize(
    ("fault", "channel", "expected"),
    [
        ({"kind": "stuck-valve"}, "true CO", 0),
        ({"kind": "weak-pump", "strength": "0 %"}, "true CO", 0),
        ({"kind": "dead-heater"}, "evaporator", 25),
        ({"kind": "open-thermometer"}, "evaporator", np.nan),
        ({"kind": "stuck-thermometer"}, "evaporator", 25),
        ({"kind": "open-sensor", "channel": "TGS2611"}, "TGS2611", 6.58 * (2 * 65535 - 1)),
    ],
)
def test_faults_show_and_pass(fault, channel, expected):
    def run(*faults):
        twin = exposed(Sample("x", gas={"CO": 1e-4}), seconds=1e-9, pump=0, faults=faults)
        twin.write("valve", 0)
        twin.env.run(2)
        for actuator, value in {"pump": 1, "valve": 1, "heater": 0.2}.items():
            twin.write(actuator, value)
        twin.env.run(3000)
        return curve(twin, channel)

    faulty, healthy = run(Fault.parse({"at": "1 s", "duration": "100 s", **fault})), run()
    assert faulty[90] == pytest.approx(expected, abs=1e-6, rel=1e-6, nan_ok=True) != healthy[90]
    assert faulty[-1] == pytest.approx(healthy[-1], rel=1e-3)


def test_the_future_cannot_be_read():
    with pytest.raises(InputError, match="future"):
        exposed(Sample("x"), seconds=5).samples(["TGS2611"], range(7))
