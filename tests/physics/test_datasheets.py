"""The catalogue's MOS parts, through their law, against what their sources state."""

from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

from enose.physics.catalog import load_catalog
from enose.physics.constants import AIR_CO2
from enose.physics.oxide import Oxide, ambient_shift
from enose.twin.rig import Rig
from enose.twin.steady import steady_response

SHEETS = run_path(str(Path(__file__).with_name("datasheets.py")))
CURVES = SHEETS["CURVES"] | {"MiCS-5524": SHEETS["RED"]}
OXIDES = [sensor for sensor in map(load_catalog().sensor, load_catalog().parts) if isinstance(sensor, Oxide)]
RIG = Rig.parse({"sensors": ["TGS2600"]})


def settled(part, gas, ppm):
    sensor = load_catalog().sensor(part) if isinstance(part, str) else part
    return steady_response(RIG, sensor, gas, 1e-6 * np.array(ppm, float, ndmin=1))


def test_each_curve_follows_its_source_over_the_sources_range():
    for part, curves in CURVES.items():
        for gas, (ppm, resistances) in curves.items():
            allowed = 0.05 if len(ppm) > 10 else 0.07  # points read off a graph scatter about any smooth curve
            assert np.abs(np.log(settled(part, gas, ppm) * resistances)).max() < allowed, (part, gas)


def test_no_curve_claims_a_source_that_is_not_held_here():
    for sensor in OXIDES:
        # A cycled part's fitted curve holds only under its heater's cycle, so no steady line can check it.
        kinds = ("sourced",) if sensor.heating else ("sourced", "fitted")
        claimed = {gas for gas in sensor.gases if sensor.origin_of_response(gas) in kinds}
        assert claimed <= CURVES.get(sensor.part, {}).keys(), sensor.part


@pytest.mark.parametrize(
    ("part", "gas", "low", "high", "ratio"),
    [
        ("TGS822", "ethanol", 50, 300, 0.4),
        ("MiCS-6814-OX", "NO2", 0.1, 10, 100**0.993),
        ("MQ-135", "CO2", 0, 4e4, (1 + 0.04 / AIR_CO2) ** -0.349),  # breath, against the air's own CO2
    ],
)
def test_a_slope_that_is_all_a_source_gives(part, gas, low, high, ratio):
    first, second = settled(part, gas, [low, high])
    assert first / second == pytest.approx(ratio, rel=0.05)


@pytest.mark.parametrize(
    ("part", "gas", "low", "high", "ticks"),
    [
        ("SGP40", "ethanol", 0.3, 30, -870),
        ("SGP41-VOC", "ethanol", 0.5, 10, -870),
        ("SGP41-NOx", "NO2", 0.05, 0.65, 1480),
        ("SGP30-ethanol", "ethanol", 0.3, 30, -512 * np.log(2)),
        ("SGP30-H2", "hydrogen", 0.5, 10, -512 * np.log(2)),
    ],
)
def test_ticks_for_each_doubling(part, gas, low, high, ticks):
    ppm, scale = np.geomspace(low, high / 2, 9), RIG.readout(load_catalog().sensor(part)).scale
    assert scale * (settled(part, gas, 2 * ppm) - settled(part, gas, ppm)) == pytest.approx(ticks, rel=0.04)


def test_climate_coefficients_are_those_of_each_parts_graph():
    for part, (temperatures, rows) in SHEETS["CLIMATES"].items():
        causes = [[celsius, percent / 100, 1] for percent in rows for celsius in temperatures]
        slopes = np.linalg.lstsq(causes, -np.log(np.ravel([*rows.values()])), rcond=None)[0][:2]
        sensor = load_catalog().sensor(part)
        assert (sensor.temperature_coefficient, sensor.humidity_coefficient) == pytest.approx(slopes, rel=0.03), part


def test_the_tgs2600_follows_its_published_correction():
    sensor, (celsius, percent) = load_catalog().sensor("TGS2600"), np.meshgrid([18, 25, 32], [40, 50, 60])
    shift = ambient_shift(celsius + 273.15, percent / 100, sensor.temperature_coefficient, sensor.humidity_coefficient)
    assert np.exp(shift) == pytest.approx(0.024 + 0.0072 * percent + 0.0246 * celsius, rel=0.04)


@pytest.mark.parametrize("part", ["MQ-7", "MQ-9"])
def test_a_heater_held_at_five_volts_draws_what_its_resistance_gives(part):
    assert load_catalog().sensor(part).power == pytest.approx(5**2 / 31, rel=0.01)


def test_an_inferred_response_has_the_sign_of_its_gas_on_every_part():
    for sensor in OXIDES:
        unchanged = 1.0 if sensor.is_logarithmic else 0.0
        assert all(settled(sensor, gas, 1) < unchanged for gas in ("NO2", "O3")), sensor.part
        assert all(settled(sensor, gas, 1) > unchanged for gas in ("acetone", "trimethylamine")), sensor.part


def test_a_sensor_that_knows_only_an_oxidising_gas_is_raised_by_a_reducing_one():
    sensor = load_catalog().sensor({"kind": "mos", "gases": {"ozone": {"knee": "0.1 ppm", "exponent": -0.8}}})
    assert settled(sensor, "NO2", 1) < 1 < settled(sensor, "ethanol", 1)


def test_lpg_and_propane_stand_in_for_each_other_as_an_assumption():
    assert load_catalog().sensor("MQ-6").origin_of_response("propane") == "assumed"
    assert settled("MiCS-6814-NH3", "LPG", 2000) == settled("MiCS-6814-NH3", "propane", 2000)
