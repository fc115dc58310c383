import numpy as np

from enose.twin.calibration.noise import without_misfit


def residuals():
    return np.random.default_rng(0).standard_normal((10, 400))


def test_a_spike_stays_in_its_own_run():
    left = residuals()
    left[3, 200] += 300
    own = without_misfit(left, np.zeros(left.shape))[:, 200]
    assert own[3] > 290 and np.abs(np.delete(own, 3)).max() < 4


def test_a_click_in_every_run_is_no_noise():
    left = residuals()
    left[:, 200] += 30
    assert np.abs(without_misfit(left, np.zeros(left.shape))).max() < 5
