"""A MOS sensor that reports ticks."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from enose.physics.catalog import load_catalog
from enose.physics.digital_mos import MOST_TICKS, DigitalMos
from enose.recordings.importers import import_files
from enose.scenarios import simulate
from enose.twin.calibration import calibrate, compare

HOLD = [
    {"name": "air", "duration": "5 s", "set": {"pump": 1}},
    {"name": "gas", "duration": "400 s", "set": {"valve": 1}},
]
AS_RESISTANCE = {"kind": "mos", "name": "SGP40", "gases": {"ethanol": {"knee": "0.015 ppm"}}}


def ticks(sensor="SGP40", ppm=1, **more):
    scenario = {"rig": {"sensors": [sensor]}, "samples": {"a": {"gas": {"ethanol": f"{ppm} ppm"}}}, "protocol": HOLD}
    exact = {"repeats": 1, "rate": "1 Hz", "variation": {"dose": "0 %", "scatter": "0 %"}}
    return simulate(scenario | exact | more)["signal"].values[0, 0]


def test_readings_are_whole_ticks_that_fall_by_the_datasheets_step():
    five, ten = ticks(ppm=5), ticks(ppm=10)
    assert (five == five.round()).all() and five[0] == pytest.approx(33000, abs=40)
    assert ten[-1] - five[-1] == pytest.approx(-870, abs=10)


def test_it_ages_as_the_logarithm_of_a_resistance_does():
    ageing = {"drift": "harsh", "age": "2 years"}
    moved = np.log(ticks(AS_RESISTANCE, **ageing) / ticks(AS_RESISTANCE))[[0, -1]]
    assert np.abs(moved).max() > 0.1
    assert (ticks(**ageing) - ticks())[[0, -1]] / 2510 == pytest.approx(moved, abs=0.01)


def test_an_open_layer_reads_the_most_ticks():
    broken = load_catalog().sensor("SGP30-H2").broken(is_open=True)
    assert (ticks(rig={"sensors": [broken, "SGP40"]}) == MOST_TICKS).all()


@pytest.mark.parametrize(
    ("channel", "part"),
    [
        ("SRAW_VOC", "SGP40"),
        ("sgp41 raw", "SGP41-VOC"),
        ("srawNox", "SGP41-NOx"),
        ("Raw H2", "SGP30-H2"),
        ("SGP30_EtOH", "SGP30-ethanol"),
        ("SGP41 NOx index", None),
        ("sgp30_tvoc", None),
        ("MQ3 raw", None),
    ],
)
def test_a_channels_name_shows_its_part(channel, part):
    assert DigitalMos.suggested_by(channel, "", []) == (part and {"part": part})


def test_calibration_finds_the_law_of_a_log(tmp_path):
    rng = np.random.default_rng(0)
    ethanol, no2 = np.repeat(rng.choice([0, 0, 1, 3, 10], 12), 60), np.repeat(rng.choice([0, 0.1, 0.6], 8), 90)
    ethanol[:60] = no2[:90] = 0
    arrived = lfilter([0, 0.2], [1, -0.8], [ethanol, no2])
    voc, nox = np.log2(1 + arrived / [[0.1], [0.03]]) * [[-700], [1600]] + rng.normal([[31200], [16400]], 4, (2, 720))
    columns = {"time [s]": 2 * np.arange(720), "ethanol [ppm]": ethanol, "NO2 [ppm]": no2}
    pd.DataFrame(columns | {"voc [ticks]": voc.round(), "sgp41_nox": nox.round()}).to_csv(
        tmp_path / "a.csv", index=False
    )
    data = import_files(tmp_path / "a.csv").dataset
    rig = calibrate(data).rig
    for sensor, gas, offset, step in zip(rig.sensors, ("ethanol", "NO2"), (31200, 16400), (-700, 1600), strict=True):
        assert sensor.offset == pytest.approx(offset, abs=100)
        assert -sensor.gain * sensor.gases[gas].exponent * np.log(2) == pytest.approx(step, rel=0.05)
    assert max(error.error for error in compare(rig, data).errors) < 60
