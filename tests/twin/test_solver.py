import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enose.controllers import Sample, Schedule
from enose.scenarios import load_scenario
from enose.twin import Options, Rig, Twin, arrays, solver


def test_the_tableau_has_order_three_for_any_jacobian():
    b, alpha, gamma = solver.WEIGHTS, solver.ALPHA, solver.GAMMA
    c, g = alpha.sum(1), gamma.sum(1)
    conditions = [b.sum(), b @ c, b @ g, b @ c**2, b @ alpha @ c, b @ alpha @ g, b @ gamma @ c, b @ gamma @ g]
    assert conditions == pytest.approx([1, 1 / 2, 0, 1 / 3, 1 / 6, 0, 0, 0], abs=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {"extends": "liquor"},
        {"extends": "qcm-mixtures"},
        {"extends": "gas-steps"},
        {"extends": "liquor", "samples": {"vial": {"liquid": {"ethanol": "12 %"}, "headspace": True}}},
        {"extends": "liquor", "rig": {"gas_path": {"line_volume": "0.05 mL", "chamber_volume": "2 mL"}}},
    ],
    ids=["droplet", "tubes", "schedule", "headspace", "stiff"],
)
def test_agrees_with_lsoda(ideal_cycle, changes):
    scenario = load_scenario("liquor").parse(changes)
    exact, ours = ideal_cycle(scenario, 1e-6)(), ideal_cycle(scenario)()
    assert (np.abs(ours - exact).max(axis=1) <= 1e-3 * np.ptp(exact, axis=1) + 1e-9).all()


moves = st.lists(
    st.tuples(st.sampled_from(["pump", "valve", "vent", "heater"]), st.booleans(), st.floats(0.01, 40)), max_size=12
)


@given(moves, st.floats(1e-9, 2e-7), st.booleans())
@settings(max_examples=25)
def test_moles_are_conserved_whatever_the_controller_does(moves, volume, in_vial):
    rig, liquid = Rig.parse({"sensors": ["TGS2620"]}), {"ethanol": 300.0, "hexanoic acid": 5.0, "water": 600.0}
    twin = Twin(rig)
    for _ in range(2):
        twin.present(Sample("x", liquid, volume, in_vial))
        for actuator, value, wait in moves:
            twin.write(actuator, value * (0.4 if actuator == "heater" else 1))
            twin.env.run(twin.env.now + wait)
    given = {name: 2 * volume * mass / rig.compound(name).molar_mass for name, mass in liquid.items()}
    assert twin.moles() == pytest.approx(given, rel=1e-9)


def test_fed_gas_all_reaches_the_exhaust():
    twin = Twin(Rig.parse({"sensors": ["TGS2620"], "feeds": {"CO": {"delay": "7 s", "lag": "3 s"}}}))
    twin.present(Sample("x", gas={"CO": 1e-4}))
    twin.write("pump", 1)
    twin.write("valve", 1)
    twin.env.run(100)
    twin.write("valve", 0)
    twin.env.run(2000)
    fed = 100 * 1e-4 * 5e-6 * 101325 / (8.314462618 * 298.15)
    assert twin.moles()["CO"] == pytest.approx(fed, rel=1e-6)
    assert twin.engine.amounts[arrays.EXHAUST, 1] == pytest.approx(fed, rel=1e-6)


def test_polling_does_not_change_the_result():
    def record(period):
        twin = Twin(Rig.parse({"sensors": ["TGS2620"]}), options=Options(noisy=False))
        twin.present(Sample("x", gas={"ethanol": 1e-4}))
        twin.write("pump", 1)
        twin.write("valve", 1)
        polled = {}
        for step in range(1, round(60 / period) + 1):
            twin.env.run(step * period)
            time, polled[round(step * period * 10)] = twin.read("TGS2620")
            assert time == pytest.approx(step * period)
        whole = twin.samples(["TGS2620"], range(601))[0]
        assert whole[list(polled)] == pytest.approx(list(polled.values()), rel=1e-12)
        return whole

    assert (record(0.1) == record(30)).all()


def test_a_dead_leg_delays_its_gas_and_loses_none():
    twin = Twin(Rig.parse({"sensors": ["TGS2620"], "feeds": {"CO": {"holdup": "2000 ppm*s"}}}))
    twin.present(Sample("x", schedule=Schedule(("CO",), np.array([0.0, 200.0]), np.array([[1e-4], [0.0]]))))
    twin.write("pump", 1)
    twin.write("valve", 1)
    per_second = 1e-4 * 5e-6 * 101325 / (8.314462618 * 298.15)
    twin.env.run(200)
    assert 180 < twin.moles()["CO"] / per_second < 186  # the tube holds at most 20 s of flow
    twin.env.run(10_000)
    assert twin.moles()["CO"] / per_second == pytest.approx(200, rel=1e-3)
