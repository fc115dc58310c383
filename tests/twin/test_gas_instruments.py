"""Electrochemical cells, PIDs and NDIR sensors, against closed forms and their data sheets."""

import json

import numpy as np
import pytest

from enose.controllers import Sample
from enose.physics.catalog import load_catalog
from enose.physics.errors import InputError
from enose.scenarios import Scenario
from enose.scenarios.regression.baseline import Baseline, baseline_data
from enose.twin import Options, Rig, Twin
from enose.twin.drift import aged, load_profile
from enose.twin.rig import Conditions

AUXILIARY = {"part": "NO2-B43F", "electrode": "auxiliary"}
NO_DELAY = {"line_volume": "0.01 mL", "chamber_volume": "0.01 mL"}


def twin_of(*sensors, celsius=20, noisy=False):
    options = Options(noisy=noisy, conditions=Conditions(temperature=f"{celsius} degC"))
    return Twin(Rig.parse({"sensors": list(sensors), "gas_path": NO_DELAY}), "1 Hz", options=options)


def exposed(twin, seconds=900, **ppm):
    """(sensor, second) of the first two channels."""
    twin.present(Sample("x", gas={gas: 1e-6 * amount for gas, amount in ppm.items()}))
    twin.write("pump", 1)
    twin.write("valve", 1)
    twin.env.run(seconds)
    return twin.samples(list(twin.channels)[:2], range(seconds))


def response(sensor, celsius=20, **ppm):
    readings = exposed(twin_of(sensor, celsius=celsius), **ppm)[0]
    return readings[-1] - readings[0]


def units(*sensors, profile="none", age=0):
    rig = Rig.parse({"sensors": list(sensors)})
    return [aged(rig, ["CO2"], profile, age, unit).sensors for unit in range(1, 51)]


def test_a_cell_adds_gases_of_either_sign_behind_its_lag_and_its_auxiliary_electrode_sees_none():
    cell = {"part": "NO2-B43F", "gases": {"CO": {"sensitivity": "20 nA/ppm"}}}
    working, auxiliary = exposed(twin_of(cell, AUXILIARY), NO2=0.2, CO=1)
    expected = (-355 * 0.2 + 20) * -np.expm1(-np.arange(900) / 35)
    assert working - working[0] == pytest.approx(expected, abs=0.4)
    assert auxiliary == pytest.approx(working[0] / 0.6)


@pytest.mark.parametrize(
    ("part", "gas", "celsius", "low", "high"),
    [("CO-B4", "CO", -20, 0.4, 0.7), ("CO-B4", "CO", 50, 1.1, 1.25), ("OX-B431", "O3", -20, 0.7, 0.9)],
)
def test_sensitivity_follows_temperature_within_the_data_sheets_range(part, gas, celsius, low, high):
    assert low < response(part, celsius, **{gas: 1}) / response(part, **{gas: 1}) < high


def test_the_zero_follows_temperature_within_the_data_sheets_range():
    cold, usual, hot = (twin_of("CO-B4", celsius=celsius).read("CO-B4").value for celsius in (-20, 20, 50))
    assert 10 < cold - usual < 40 and -400 < hot - usual < -250


def test_a_step_in_humidity_gives_a_transient_that_dies_away():
    cell = {"zero_per_humidity": "0.1 nA/%", "humidity_transient": "-2 nA/%", "humidity_time": "100 s"}
    twin = twin_of({"kind": "electrochemical", "name": "cell", **cell})
    twin.set_conditions(twin.conditions.replace(humidity=0.7))
    twin.env.run(600)
    seconds = np.arange(30, 600)
    assert twin.samples(["cell"], range(30, 600))[0] == pytest.approx(2 - 40 * np.exp(-seconds / 100), rel=0.1, abs=0.1)


def test_a_board_adds_its_offset_and_turns_the_cells_own_gas_upwards():
    board = {"part": "NO2-B43F", "name": "board", "reads_in": "V", "offset": "0.3 V"}
    current, volts = exposed(twin_of("NO2-B43F", board), 60, NO2=0.1)
    assert volts == pytest.approx(0.3 - 0.8e-3 * current)


def test_the_two_electrodes_of_a_unit_share_its_zero_and_its_ageing():
    cells = units("NO2-B43F", AUXILIARY, {"part": "NO2-B43F", "name": "other"}, profile="typical", age="1 year")
    working, auxiliary, other = np.array([[cell.baseline for cell in unit] for unit in cells]).T
    assert (working == auxiliary).all() and abs(np.corrcoef(working, other)[0, 1]) < 0.5
    assert 1e9 * working.std() == pytest.approx(14.4, rel=0.25)


def test_a_cell_ages_as_its_data_sheet_says_unless_the_profile_has_no_wear():
    def left(profile):
        return [cell.gases["NO2"].sensitivity / -0.355 for (cell,) in units("NO2-B43F", profile=profile, age="1 year")]

    assert 0.6 < np.median(left("typical")) < 0.8
    assert np.median(left({"sensitivity": {"trend": "-10 %"}})) == pytest.approx(np.exp(-0.1), rel=0.03)
    assert "sensitivity" not in load_profile("typical").causes({"electrochemical"})
    assert left(load_profile("typical").only("sensitivity")) == left("none")


def test_a_stored_baseline_minds_the_wear_only_where_a_sensor_ages_by_it(tmp_path):
    def check(sensor):
        old = Scenario.parse({"rig": {"sensors": [sensor]}, "samples": {"x": {"gas": {"CO": "9 ppm"}}}, "drift": {}})
        (tmp_path / "baseline.json").write_text(json.dumps(baseline_data(old, {}, {})))
        Baseline.load(tmp_path / "baseline.json").check_settings(old.changed(drift={"wear": "100 %"}))

    check("MQ-7")
    with pytest.raises(InputError, match=r"drift\.wear"):
        check("CO-B4")


def test_a_pid_follows_the_correction_factor_and_the_gas_density_up_to_its_range():
    assert response("PIDX-A-040", 25, acetone=11) == pytest.approx(55 * 11 / 1.1, rel=0.002)
    assert response("PIDX-A-040", 45, acetone=11) == pytest.approx(550 * 298.15 / 318.15, rel=0.002)
    assert response("PIDX-A-040", 25, acetone=500) == pytest.approx(55 * 40)


def test_an_ndir_sensor_reads_the_airs_co2_and_what_a_sample_adds():
    readings = exposed(twin_of("SCD30", celsius=25), 200, CO2=1000)[0]
    assert readings[[0, 20, -1]] == pytest.approx([420, 420 + 632, 1420], rel=0.005)
    assert response("SCD30", CO2=1e5) == pytest.approx(40000 - 420)


def test_an_ndir_sensor_holds_each_reading():
    readings = exposed(twin_of("SCD41", noisy=True), 100, CO2=1000)[0]
    assert np.flatnonzero(np.diff(readings)).tolist() == list(range(4, 99, 5))


def test_most_ndir_units_are_within_their_stated_accuracy():
    for ppm in (420, 1000, 5000):
        readings = np.array([1e6 * s.baseline + s.gases["CO2"].response * (ppm - 420) for (s,) in units("SCD30")])
        errors = np.abs(readings - ppm) / (30 + 0.03 * ppm)
        assert np.mean(errors < 1) > 0.88 and errors.max() > 0.6


@pytest.mark.parametrize(("part", "gas"), [("PIDX-A-040", "O3"), ("SCD41", "ethanol"), ("CO-B4", "methane")])
def test_a_gas_that_it_cannot_see_needs_no_entry(part, gas):
    assert response(part, **{gas: 100}) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("sensor", "field"), [({"kind": "pid"}, "response"), ("NO2-B43F", "sensitivity")])
def test_an_unknown_response_is_refused(sensor, field):
    with pytest.raises(InputError, match=rf"gases\.acetone\.{field}"):
        response(sensor, acetone=1)


def test_a_users_catalogue_holds_such_parts(tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "sensors:\n  ME3-CO: {kind: electrochemical, gases: {carbon monoxide: {sensitivity: 0.07 uA/ppm}}}\n"
        "  mini: {kind: PID, gases: {toluene: {response: 2}}}\n  SCD30: {lag: 30 s}"
    )
    catalog = load_catalog(tmp_path / "mine.yaml")
    assert response(catalog.sensor("me3co"), CO=2) == pytest.approx(140, rel=0.002)
    assert (catalog.sensor("mini").kind, catalog.sensor("SCD30").lag) == ("photoionisation", 30)
