"""What a design does with values that nobody has measured."""

import numpy as np
import pytest
from scipy.stats import median_abs_deviation

from enose.physics.catalog import load_catalog
from enose.physics.errors import InputError
from enose.scenarios import load_scenario
from enose.scenarios.design import design
from enose.scenarios.design.efficiency import Efficiency
from enose.scenarios.design.screening import Problem
from enose.scenarios.design.uncertainty import (
    COMMON_SHARE,
    INFERRED_DOUBT,
    assumptions,
    drawn,
    draws_for,
    typical,
)
from enose.scenarios.parallel import Workers


@pytest.fixture(scope="module")
def breath(leak):
    """As written, 'guessed' is the keener for acetone, but only by its ethanol curve."""
    steady = {"kind": "mos", "white_noise": "1 %", "flicker_noise": "1 %"}
    guessed = steady | {"name": "guessed", "gases": {"ethanol": {"knee": "5 ppm"}}}
    known = steady | {"name": "known", "gases": {"acetone": {"knee": "10 ppm"}}, "sourced": {"a test": ["gases"]}}
    samples = {"low": {"gas": {"acetone": "0.5 ppm"}}, "high": {"gas": {"acetone": "3 ppm"}}}
    section = {"candidates": "rig", "heater_voltages": "100 %", "runs": 20, "units": 2, "draws": 6, "tune": False}
    entries = {"rig": {"sensors": [guessed, known]}, "samples": samples, "design": section}
    return leak.parse(leak.to_data() | entries)


def test_an_inferred_response_does_not_beat_a_measured_one(breath):
    here = Workers(1, cache=False)
    trusting, doubting = design(breath, 1, draws=0, workers=here), design(breath, 1, workers=here)
    assert (trusting.sensors, doubting.sensors) == (["guessed"], ["known"])
    assert len(trusting.tied) == 2 and "does not separate" in trusting.warnings()[0]
    assert trusting.finalists[0].margin > trusting.finalists[1].margin
    assert trusting.score.error == 0 < trusting.score.standard_error


def test_the_interval_of_an_inferred_response_reaches_guessing(breath):
    result = design(breath, 1, avoid="known", workers=Workers(1, cache=False))
    assert result.doubt.as_written < 0.02 and result.score.is_drawn
    assert result.score.interval[0] < 0.02 and result.score.interval[1] > 0.4


def test_only_measured_responses_are_admitted_on_request(breath):
    changes = {"candidates": "mos", "measured_only": True, "heater_voltages": ["80 %", "100 %"]}
    assert [sensor.name for sensor in Problem.read(breath, None, changes).candidates.rig.sensors] == [
        "WSP2110",
        "MQ-135",
    ]
    with pytest.raises(InputError, match="only WSP2110, MQ-135 can be admitted for acetone"):
        Problem.read(breath, None, changes | {"size": 3})


def test_the_command_names_the_compound_that_nobody_measured(enose):
    done = enose("design", "liquor", "--size", 2, "--measured-only")
    assert done.status == 2 and "no candidate has a measured response to ethyl hexanoate" in done.err


def test_a_value_is_doubted_by_where_it_comes_from():
    liquor = load_scenario("liquor")
    sourced, assumed = liquor.rig.sensors[2:4]

    def log_knees(sensor, gas):
        return np.log([drawn(sensor, liquor, draw).gases[gas].knee for draw in draws_for("test", 100)])

    cases = (sourced, "ethanol"), (assumed, "ethanol"), (sourced, "acetaldehyde")
    weaker = [np.diff(np.quantile(log_knees(*case), [0.5, 0.84]))[0] for case in cases]
    assert weaker == pytest.approx([0.2, 0.7, 2.5], rel=0.3)
    assert assumptions(sourced, ["ethanol", "methanol"]) == ["response to methanol"]


def test_the_doubt_of_an_inferred_response_is_what_the_catalogue_shows():
    catalog, compounds, gains = load_catalog(), load_scenario("liquor").rig.compound, {}

    def doubling(curve):
        return curve.knee * (2 ** (1 / abs(curve.exponent)) - 1)

    for sensor in (catalog.sensor(name) for name, part in catalog.parts.items() if part["kind"] == "mos"):
        for gas in (gas for gas in sensor.gases if gas != "ethanol" and sensor.origin_of_response(gas) != "assumed"):
            missing = gas, compounds(gas).acts_like
            without = sensor.replace(gases={name: curve for name, curve in sensor.gases.items() if name not in missing})
            inferred = without.explicit([gas], compounds).gases[gas]
            gains.setdefault(gas, []).append(np.log(doubling(sensor.gases[gas]) / doubling(inferred)))
    weaker = np.concatenate(list(gains.values()))
    own = np.concatenate([each - np.median(each) for each in gains.values()])
    doubt, own_doubt = (median_abs_deviation(values, scale="normal") for values in (weaker, own))
    found = doubt, 1 - (own_doubt / doubt) ** 2
    assert found == pytest.approx((INFERRED_DOUBT, COMMON_SHARE), rel=0.1)


def test_a_few_typical_draws_keep_the_mean_of_a_heavy_tail():
    errors = np.random.default_rng(0).permutation(np.geomspace(1e-4, 0.5, 24))
    assert errors[typical(errors, 4)].mean() == pytest.approx(errors.mean(), rel=0.2)


@pytest.mark.parametrize("ratio", [0.5, 1.0, 2.0])
def test_a_models_efficiency_keeps_the_order_and_leaves_guessing_alone(ratio):
    readout = np.geomspace(1e-9, 0.49, 50)
    model = Efficiency(ratio, 0.5).errors(readout)
    assert (np.diff(model) > 0).all() and model[0] > 0 and model[-1] == pytest.approx(0.49, abs=0.01)
    assert np.sign(np.round(model[40] - readout[40], 9)) == np.sign(1 - ratio)
