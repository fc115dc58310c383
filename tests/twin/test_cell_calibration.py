"""Calibrating cells on a log beside reference analysers. The logs are made here by plain recursion, not by the twin."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from enose.physics.catalog import load_catalog
from enose.physics.electrochemical import Electrochemical
from enose.recordings.importers import import_files
from enose.twin import Rig
from enose.twin.calibration import calibrate, compare

ROWS = 700
NOISE = 0.3


def lagged(values, rows):
    keep = np.exp(-1 / rows)
    return values[0] + lfilter([1 - keep], [1, -keep], values - values[0])


def field_log(folder, heading, minutes=1, gain=1.0, offset=0.0):
    rng = np.random.default_rng(0)
    no2, ozone, warming, dampness = (lagged(np.append(0, rng.normal(0, 5, ROWS - 1)), 12) for _ in range(4))
    no2, ozone, celsius, relative = 30 * np.exp(no2 / 2), 40 * np.exp(ozone / 3), 8 + 3 * warming, 60 + 8 * dampness
    current = lagged(-0.3 * no2 + 0.05 * ozone, 2 / minutes) - 20 - 0.8 * (celsius - 8)
    current += -0.3 * (relative - lagged(relative, 100 / minutes)) + rng.normal(0, NOISE, ROWS)
    no2[200:260] = np.nan
    grams = relative / 100 * 6.112 * np.exp(17.62 * celsius / (243.12 + celsius)) * 216.7 / (273.15 + celsius)
    table = {"date": pd.date_range("2024-01-01", periods=ROWS, freq=f"{minutes}min"), heading: offset + gain * current}
    table |= {"Ref.NO2_ppb": no2, "O3 (ppm)": ozone / 1000, "Temp": celsius, "Absolute_humidity": grams}
    pd.DataFrame(table).to_csv(folder / "log.csv", index=False, float_format="%.5f")
    return import_files(folder / "log.csv").dataset


@pytest.mark.parametrize(
    ("heading", "minutes", "gain", "offset"),
    [("cell_nA", 1, 1, 0), ("no2_b43f_we_mv", 1, -0.73, 230), ("NO2B43F OP1 [V]", 60, 0.02, -1.5)],
)
def test_a_cell_is_predicted_to_its_noise_whatever_its_board(tmp_path, heading, minutes, gain, offset):
    data, half = field_log(tmp_path, heading, minutes, gain, offset), f"{500 * minutes} min"
    calibrate(data, until=half).rig.save(tmp_path / "rig.yaml")
    rig = Rig.load(tmp_path / "rig.yaml")
    (cell,) = rig.sensors
    assert compare(rig, data, since=half).errors[0].error < 1.4 * NOISE * abs(gain)
    per_ppb = [1e-9 * rig.readout(cell).scale * cell.gases[gas].sensitivity for gas in ("NO2", "O3")]
    assert per_ppb == pytest.approx([-0.3 * gain, 0.05 * gain], rel=0.12)
    assert cell.gases["NO2"].sensitivity == pytest.approx(-0.3, rel=0.25)
    if minutes == 1:
        assert cell.lag == pytest.approx(120, rel=0.15)


def test_a_parts_values_do_not_spoil_the_fit_of_a_channel_in_the_wrong_unit(tmp_path):
    data = field_log(tmp_path, "NO2-B43F [nA]", gain=1e-3)
    assert compare(calibrate(data).rig, data).errors[0].error < 1.4e-3 * NOISE


def test_a_board_that_the_rig_gives_is_kept(tmp_path):
    board = {"part": "NO2-B43F", "name": "left", "gain": "2 mV/nA", "offset": "1 V"}
    (cell,) = calibrate(field_log(tmp_path, "left_mV", 1, 2, 1000), rig=Rig.parse({"sensors": [board]})).rig.sensors
    assert (cell.gain, cell.offset) == (2e6, 1)
    assert cell.gases["NO2"].sensitivity == pytest.approx(-0.3, rel=0.05)


@pytest.mark.parametrize(
    ("names", "part", "electrode"),
    [
        ("NO2-B43F, NO2B43F_WE, no2_b43f_we, NO2-B4, isb1.NO2_B43F.OP1, NO2-B43F_2", "NO2-B43F", "working"),
        ("CO-B4 AE, COB4AE, co_b4_op2, Alphasense CO-B4 aux", "CO-B4", "auxiliary"),
        ("OX_A431, O3-A431 WE, OX-A4", "OX-A431", "working"),
        ("no2_we, NO-A4, OP1, WE2", None, "working"),
        ("NO2 aux, OP2", None, "auxiliary"),
        ("MQ-7, MQ7_CO, CO, CO_A0, box_a4, sensor1, w, CO2_B4, TGS2600 aux", None, None),
    ],
)
def test_a_cell_is_known_by_its_name(names, part, electrode):
    for name in names.split(", "):
        entry = Electrochemical.suggested_by(name, "mV", list(load_catalog().parts)) or {}
        assert (entry.get("part"), entry.get("electrode")) == (part, electrode), name


def test_restating_a_cell_at_another_temperature_changes_no_reading(tmp_path):
    data, cell = field_log(tmp_path, "OX-A431 [nA]").isel(time=slice(100)), load_catalog().sensor("OX-A431")
    rigs = [Rig.parse({"sensors": [each]}) for each in (cell, cell.restated(275.0))]
    first, second = (compare(rig, data, ["Ref.NO2", "O3"]).predicted["signal"][0, 0].values for rig in rigs)
    assert first == pytest.approx(second) and np.ptp(first) > 5


def test_a_pid_and_an_ndir_sensor_are_known_by_name_and_stay_blind_to_other_gases(tmp_path):
    rng = np.random.default_rng(0)
    co2, toluene = rng.uniform(0, 800, 200), rng.uniform(0, 3, 200)
    table = {"time [min]": 5 * np.arange(200), "CO2 [ppm]": co2, "toluene [ppm]": toluene}
    table |= {"PID [mV]": rng.normal(50 + 30 * toluene, 0.1), "CO2_SCD30 [ppm]": rng.normal(440 + 0.96 * co2, 5)}
    pd.DataFrame(table).to_csv(tmp_path / "log.csv", index=False)
    pid, ndir = calibrate(import_files(tmp_path / "log.csv").dataset).rig.sensors
    assert (pid.kind, list(pid.gases), ndir.part, list(ndir.gases)) == (
        "photoionisation",
        ["toluene"],
        "SCD30",
        ["CO2"],
    )
    assert [pid.gases["toluene"].response * pid.sensitivity, pid.baseline] == pytest.approx([3e4, 0.05], rel=0.01)
    assert [ndir.gases["CO2"].response, ndir.baseline] == pytest.approx([0.96, 440e-6], rel=0.01)
