import numpy as np
import pandas as pd
import pytest

from enose.recordings import Channel, Layout, Run, from_runs
from enose.recordings.export import export_csv

TAU, RECOVERY = 5.0, 20.0


def exported(data, folder):
    export_csv(data, folder / "features.csv", "features")
    return pd.read_csv(folder / "features.csv")


def response(rate, seconds=200):
    """Ten seconds of baseline, a minute of first-order rise to 1, and a first-order recovery."""
    time = np.arange(seconds * rate) / rate - 10
    return (1 - np.exp(-time.clip(0, 60) / TAU)) * np.exp(-(time - 60).clip(0) / RECOVERY)


@pytest.mark.parametrize("rate", [2, 100])
def test_features_of_a_first_order_response(rate, tmp_path):
    crystal = -40 * response(rate)
    crystal[30 * rate] += 60 * (rate == 2)  # a spike
    run = Run(np.array([50 - 30 * response(rate), crystal]), "=tea", exposure=(10, 70))
    data = from_runs(Layout([Channel("MQ-3", "kohm"), Channel("@Q", "Hz")], rate, "synthetic"), [run])
    row = exported(data, tmp_path).iloc[0]
    stretch = 0.02 * 190
    expected = {
        "baseline [kohm]": 50,
        "peak change [kohm]": -30,
        "relative change": -0.6,
        "steady change [kohm]": -30,
        "area [kohm s]": -30 * (60 - TAU + RECOVERY),
        "time to 50 % [s]": TAU * np.log(2),
        "time to 90 % [s]": TAU * np.log(10),
    }
    for name, value in expected.items():
        assert row[f"MQ-3: {name}"] == pytest.approx(value, rel=0.01), name
    assert row["MQ-3: steepest fall [kohm/s]"] == pytest.approx(-30 * (1 - np.exp(-stretch / TAU)) / stretch, rel=0.15)
    assert row["MQ-3: recovery time [s]"] == pytest.approx(RECOVERY * np.log(2), abs=1.5)
    assert row["'@Q: peak change [Hz]"] == pytest.approx(-40, rel=0.01) and np.isnan(row["'@Q: relative change"])
    assert (row["label"], row["origin"]) == ("'=tea", "synthetic")


def test_each_run_has_its_own_length_and_a_long_gap_gives_empty_cells(tmp_path):
    signals = [np.array([5 + response(1, seconds)] * 2) for seconds in (200, 60, 200)]
    signals[2][0, 20:50] = signals[2][1, 150] = np.nan
    runs = [Run(signal, "tea", exposure=(10, 70)) for signal in signals]
    table = exported(from_runs(Layout([Channel("A", "V"), Channel("B", "")], 1.0, "measured"), runs), tmp_path)
    np.testing.assert_allclose(table["A: peak change [V]"], [1, 1, np.nan], rtol=0.01)
    np.testing.assert_allclose(table["B: final change"], [0, 1, 0], atol=0.01)
    assert table["B: recovery time [s]"].isna().tolist() == [False, True, False]


def test_a_table_keeps_its_features(tmp_path):
    layout = Layout([Channel("A", "Hz")], 1.0, "measured", attrs={"axis": "feature"})
    table = exported(from_runs(layout, [Run(np.array([[3.0, -4.0]]), "tea")]), tmp_path)
    assert table[["A: feature 1 [Hz]", "A: feature 2 [Hz]"]].values.tolist() == [[3, -4]]
