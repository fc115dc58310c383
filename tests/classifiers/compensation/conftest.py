import numpy as np
import pytest


class Nose:
    """Synthetic power-law sensors, each with a first-order rise and decay for each gas."""

    def __init__(self, seed=0, channels=8, gases=5, contrast=0.4, noise=0.02, doses=0.5):
        self.rng, self.noise, self.doses = np.random.default_rng(seed), noise, doses
        self.sensitivity = np.exp(self.rng.normal(0, contrast, (gases, channels)))
        self.lag = 8 * np.exp(self.rng.normal(0, contrast / 2, (gases, channels)))
        self.exponent = self.rng.uniform(0.5, 0.8, channels)

    def age(self, gain=0.3, per_gas=0.05):
        gases, channels = self.sensitivity.shape
        self.sensitivity *= np.exp(self.rng.normal(0, gain, channels) + self.rng.normal(0, per_gas, (gases, channels)))
        self.lag *= np.exp(self.rng.normal(0.1 * gain, 0.1 * gain, channels))
        return self

    def curves(self, counts=(30,) * 5):
        y = self.rng.permutation(np.repeat(np.arange(len(counts)), counts))
        dose = np.exp(self.rng.normal(0, self.doses, (len(y), 1)))
        height = self.sensitivity[y] * dose**self.exponent * np.exp(self.rng.normal(0, self.noise, self.lag[y].shape))
        time, lag = np.arange(100.0), self.lag[y][..., None]
        shape = (1 - np.exp(-np.clip(time - 5, 0, 50) / lag)) * np.exp(-np.maximum(time - 55, 0) / (3 * lag))
        return 1 + height[..., None] * shape + self.rng.normal(0, self.noise / 2, shape.shape), y

    def table(self, counts=(30,) * 5):
        curves, y = self.curves(counts)
        return curves[..., [10, 20, 54, 70]] - 1, y


@pytest.fixture
def make_nose():
    return Nose
