import numpy as np
import pytest

from enose.classifiers.evaluation.margin import margin


def runs(distance, idle_channels=0):
    """Three classes. The first two lie `distance` standard deviations apart in one channel's step."""
    rng, labels = np.random.default_rng(0), np.arange(300) % 3
    curves = rng.normal(0, 0.01, (300, 1 + idle_channels, 32))
    curves[:, 0, 8:] += (np.array([0, distance, 60])[labels] + rng.normal(size=300))[:, None]
    return curves, labels


@pytest.mark.parametrize("distance", [3, 12])
def test_the_margin_is_the_distance_of_the_nearest_classes(distance):
    assert margin(*runs(distance)) == pytest.approx(distance, rel=0.2)


def test_noise_gives_no_margin():
    assert margin(*runs(0, idle_channels=20)) < 0.5


def test_single_runs_have_none():
    curves, labels = runs(3)
    assert np.isnan(margin(curves[:4], labels[:4]))
