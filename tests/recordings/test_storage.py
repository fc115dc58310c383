from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

from enose.recordings import Channel, InputError, Layout, Run, from_runs, load, save, save_runs
from enose.scenarios import load_scenario, simulate
from enose.twin import Rig

STORED = Path(__file__).parent / "format-1"  # written by the first release; never regenerate them


@given(
    st.lists(st.tuples(st.integers(1, 300), st.integers(1, 40), st.text("aµ=<, ", max_size=4)), min_size=1, max_size=4)
)
@settings(max_examples=10)
def test_streaming_writes_what_gathering_holds(tmp_path_factory, shapes):
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("runs") / "runs.nc"
    layout = Layout(
        [Channel("a", "Hz"), Channel("b", "Hz")], 18.5, "measured", [Channel("pump", "", "ambient")], ["day"]
    )
    runs = [Run(1e7 + rng.random((2, n)), label, monitor=rng.random((1, m)), meta={"day": m}) for n, m, label in shapes]
    save_runs(layout, runs, path)
    with xr.open_dataset(path) as stored:
        xr.testing.assert_identical(stored, from_runs(layout, runs))
        assert (stored["signal"].values[-1, :, : shapes[-1][0]] == runs[-1].signal).all()


def test_a_newer_format_is_refused(tmp_path):
    save(load(STORED / "runs.nc").assign_attrs(format_version=2), tmp_path / "new.nc")
    with pytest.raises(InputError, match="upgrade"):
        load(tmp_path / "new.nc")


def test_files_of_format_1_still_open():
    runs = load(STORED / "runs.nc")
    assert runs["signal"].values[1, :, 30] == pytest.approx([0.87532556, -50.59082, 0])
    assert runs["monitor"].sel(quantity="evaporator").values[0, 30] == 50.625
    assert simulate(load_scenario(STORED / "scenario.yaml"))["label"].values.tolist() == ["spirit", "steps"]
    rig = Rig.load(STORED / "rig.yaml")
    assert (rig.sensors[0].baseline, rig.feeds["CO"].delay) == pytest.approx((63162, 12.236), rel=1e-4)
