"""Logs as reference analysers write them: by mass, with the air's own CO2, and with a new value in every row."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from enose.recordings.importers import import_files
from enose.scenarios import Scenario
from enose.scenarios.schedule import parse_schedule
from enose.twin import Rig
from enose.twin.calibration import calibrate, compare

NO2_PER_PPB = 1.9125
"""In µg/m³: 46.006 g/mol over the 24.055 L/mol of a gas at 20 °C."""


def lagged(values, rows):
    keep = np.exp(-1 / rows)
    return values[0] + lfilter([1 - keep], [1, -keep], values - values[0])


def wandering(rows, memory):
    return np.exp(lagged(np.append(0, np.random.default_rng(0).normal(0, memory**0.5, rows - 1)), memory))


def imported(folder, seconds, columns):
    table = pd.DataFrame(columns)
    table.insert(0, "time [s]", seconds * np.arange(len(table)))
    table.to_csv(folder / "log.csv", index=False, float_format="%.5f")
    return import_files(folder / "log.csv").dataset


def noise(size, rows):
    return np.random.default_rng(1).normal(0, size, rows)


@pytest.mark.parametrize(
    ("heading", "scale"), [("NO2 [ug/m3]", 1), ("Ref.NO2 (µg/m³)", 1), ("NO2_ugm3", 1), ("NO2 conc (mg/m3)", 1e-3)]
)
def test_a_reference_by_mass_gives_the_sensitivity_by_volume(tmp_path, heading, scale):
    ppb = 30 * wandering(100, 3)
    data = imported(tmp_path, 3600, {"cell [nA]": 5 - 0.3 * ppb + noise(0.05, 100), heading: scale * NO2_PER_PPB * ppb})
    calibration = calibrate(data)
    assert calibration.rig.sensors[0].gases["NO2"].sensitivity == pytest.approx(-0.3, rel=0.005)
    assert Scenario.parse(calibration.scenario).channels[1].gas == "NO2"
    schedule = parse_schedule("log.csv", tmp_path)
    assert (schedule.gases, 1e9 * schedule.fractions[:, 0]) == (("NO2",), pytest.approx(ppb, rel=1e-3))


def test_dust_by_mass_is_no_gas(tmp_path):
    data = imported(tmp_path, 60, {"PM2.5 [ug/m3]": wandering(50, 3), "O3 [ug/m3]": wandering(50, 5)})
    assert list(data["role"].values) == ["sensor", "input"]


@pytest.mark.parametrize(("lowest", "air"), [(450, 420), (395, 395)])
def test_measured_co2_includes_the_airs_own(tmp_path, lowest, air):
    co2 = lowest + np.abs(200 * np.log(wandering(200, 3)))
    co2[:2], co2[100:] = lowest, co2[100:] + 100
    data = imported(tmp_path, 600, {"SCD41 [ppm]": 25 + 1.03 * co2 + noise(1, 200), "Ref.CO2 [ppm]": co2})
    calibrate(data).rig.save(tmp_path / "rig.yaml")
    rig = Rig.load(tmp_path / "rig.yaml")
    assert 1e6 * rig.sensors[0].baseline == pytest.approx(25 + 1.03 * air, abs=1)
    assert compare(rig, data.isel(time=slice(100, None))).errors[0].error < 1.3
    assert 1e6 * parse_schedule("log.csv", tmp_path).fractions[-1, 0] == pytest.approx(co2[-1] - air)


def test_rows_ten_seconds_apart_leave_the_lag_to_the_cell(tmp_path):
    ppm = wandering(400, 10)
    data = imported(tmp_path, 10, {"cell [nA]": 500 * lagged(ppm, 1.5) + noise(1, 400), "CO [ppm]": ppm})
    rig = calibrate(data).rig
    assert rig.sensors[0].lag == pytest.approx(15, rel=0.05)
    assert compare(rig, data, since="200 s").errors[0].error < 0.01 * 500 * ppm.mean()


def test_a_quick_analyser_still_shows_the_gas_paths_delay(tmp_path):
    ppm = wandering(2200, 30)
    current = 500 * lagged(lagged(np.append(np.zeros(12), ppm[:-12]), 5), 15) + noise(1, 2200)
    data = imported(tmp_path, 1, {"cell [nA]": current, "CO [ppm]": ppm})
    rig = calibrate(data).rig
    assert rig.feeds["CO"].delay == pytest.approx(12, abs=3)
    assert compare(rig, data).errors[0].error < 1.3
