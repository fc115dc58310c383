"""The bundled constants and laws against `thermo`."""

import numpy as np
import pytest
import thermo
from hypothesis import given
from hypothesis import strategies as st
from thermo.unifac import UFSG, UNIFAC

from enose.physics.activity import log_activity_coefficients
from enose.physics.catalog import load_catalog
from enose.physics.compounds import Compound, unifac_tables
from enose.physics.vapour import tube_emission, vapour_pressure

CATALOG = load_catalog()
LIQUIDS = [name for name, data in CATALOG.compounds.items() if "antoine" in data]
SUBGROUPS = {group.group: number for number, group in sorted(UFSG.items(), reverse=True)}


def activities(names, fractions, temperature):
    sizes, areas, interactions = unifac_tables([CATALOG.compound(name) for name in names])
    result, scratch = np.empty(len(names)), np.empty((len(interactions) + 2, len(interactions)))
    log_activity_coefficients(np.array(fractions), temperature, sizes, areas, interactions, scratch, result)
    return np.exp(result)


def thermo_activities(names, fractions, temperature):
    groups = [{SUBGROUPS[group]: n for group, n in CATALOG.compound(name).groups.items()} for name in names]
    return UNIFAC.from_subgroups(T=temperature, xs=list(fractions), chemgroups=groups, version=0).gammas()


@pytest.mark.parametrize("name", LIQUIDS)
def test_constants(name):
    ours = CATALOG.compound(name)
    theirs = thermo.Chemical(ours.cas)
    for temperature in (288.0, 298.15, 338.15, 368.0):
        pressure = vapour_pressure(temperature, *ours.antoine)
        assert pressure == pytest.approx(theirs.VaporPressure(temperature), rel=0.02)
    assert ours.molar_mass == pytest.approx(theirs.MW / 1000, rel=1e-3)
    assert ours.latent_heat == pytest.approx(theirs.EnthalpyVaporization(323.15), rel=0.01)
    assert {SUBGROUPS[group]: count for group, count in ours.groups.items()} == theirs.UNIFAC_groups


@given(st.dictionaries(st.sampled_from(LIQUIDS), st.floats(1e-4, 1), min_size=1, max_size=6), st.floats(280, 370))
def test_unifac_for_any_mixture(amounts, temperature):
    fractions = np.array(list(amounts.values())) / sum(amounts.values())
    expected = thermo_activities(amounts, fractions, temperature)
    assert activities(amounts, fractions, temperature) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("ethanol", [0.01, 0.16, 0.5, 0.9])
def test_ethanol_water_equilibrium(ethanol):
    names, fractions = ["ethanol", "water"], np.array([ethanol, 1 - ethanol])
    pure = [vapour_pressure(338.15, *CATALOG.compound(name).antoine) for name in names]
    expected = [thermo.Chemical(name).VaporPressure(338.15) for name in names]
    expected = fractions * thermo_activities(names, fractions, 338.15) * expected
    assert fractions * activities(names, fractions, 338.15) * pure == pytest.approx(expected, rel=3e-3)


def test_a_vapour_pressure_and_a_latent_heat_give_a_curve():
    ethanol = Compound.parse({"vapour_pressure": "7.885 kPa", "latent_heat": "42.1 kJ/mol"})
    expected = thermo.Chemical("ethanol").VaporPressure(320)
    assert vapour_pressure(320, *ethanol.antoine_constants) == pytest.approx(expected, rel=0.01)


def test_a_tube_follows_ficks_law_when_dilute():
    fick = 1e-5 * (np.pi * 0.005**2) * (10 / 8.314462618 / 298.15) / 0.02
    assert tube_emission(10.0, 298.15, 1e-5, 0.01, 0.02) == pytest.approx(fick, rel=1e-3)
