import numpy as np
import pytest

from enose.classifiers import create, predict, save_model, train
from enose.classifiers.liveness import dead_channels
from enose.recordings import save

NOISE = np.random.default_rng(0).lognormal(0, 0.002, 120)


@pytest.mark.parametrize(
    "reading", [20.0, 20 * NOISE, np.where(NOISE > 1, 1e4, 5e3)], ids=["stuck", "flat", "open, with a flickering ADC"]
)
def test_predict_names_the_dead_channel(enose, campaign, reading):
    save_model(train(campaign()), "nose.model")
    new = campaign(seed=1, repeats=2)
    new["signal"][:2, 1] = reading
    save(new, "new.nc")
    outcome = enose("predict", "nose.model", "new.nc", "--json")
    assert outcome.json["dead"] == ["B", "B", "", "", "", ""]
    assert [confidence is None for confidence in outcome.json["confidence"]] == [True] * 2 + [False] * 4
    assert "B worked in training but is dead (flat or open) in 2 of 6 runs" in outcome.err


def test_weak_doses_blanks_and_sensors_that_never_worked_are_not_flagged(campaign):
    known, new = campaign(), campaign(seed=1)
    known["signal"][:, 3] = new["signal"][:, 3] = 20.0
    new["signal"][:8] = new["signal"][:8, :, :1].values ** 0.9 * new["signal"][:8] ** 0.1
    new["signal"][8, :3] = 20 * NOISE
    result = predict(train(known), new)
    assert "dead" not in result.columns and not result.warnings


def test_blanks_in_training_do_not_hide_a_dead_sensor(campaign):
    known, new = campaign(), campaign(seed=1, repeats=1)
    known["signal"][:6, :4] = new["signal"][:, 0] = 20 * NOISE
    model = create("pca-svm").fit(known["signal"].values[:, :4], known["label"].values)
    assert dead_channels(model, new) == [["A"]] * 3
