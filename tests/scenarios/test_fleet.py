import numpy as np
import pytest

from enose.physics.errors import InputError
from enose.recordings import group_names
from enose.scenarios import load_scenario, simulate
from enose.scenarios.fleet import member, simulate_fleet
from enose.scenarios.parallel import Workers


def test_a_fleet_is_its_units_campaigns_in_one_grouped_file(tmp_path):
    scenario = load_scenario("liquor", rate="0.1 Hz").changed(repeats=1)
    with simulate_fleet(scenario, 3, tmp_path / "fleet.nc", workers=Workers(1, cache=False)) as fleet:
        assert group_names(fleet) == ["unit_id"] and fleet["unit_id"].values.tolist() == [1] * 7 + [2] * 7 + [3] * 7
        signal = fleet["signal"].values
    assert np.array_equal(signal[7:14], simulate(member(scenario, 2))["signal"])
    assert np.array_equal(signal[:14], simulate_fleet(scenario, 2, workers=Workers(1, cache=False))["signal"])
    baselines = np.log(signal[:, :, 0]).reshape(3, 7, 10)
    assert baselines.mean(axis=1).std(axis=0, ddof=1).mean() == pytest.approx(0.3, rel=0.4)


@pytest.mark.parametrize("units", [0, 10**6])
def test_an_absurd_fleet_is_refused(units):
    with pytest.raises(InputError, match="units: give 1 to"):
        simulate_fleet("liquor", units)
