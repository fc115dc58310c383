import numpy as np
import pytest

from enose.recordings import Channel, Layout, Run, from_runs

PATTERNS = {"ale": [3, 1, 2, 0.5], "lager": [1, 3, 2, 0.5], "stout": [2, 2, 0.5, 3], "cider": [0.3, 1, 4, 3]}


@pytest.fixture(scope="session")
def campaign():
    """Make first-order responses of four resistances, and a thermometer that is no sensor."""

    def make(labels=("ale", "lager", "stout"), repeats=8, rate=2.0, seed=0, onset=10.0, noise=0.002):
        rng, runs = np.random.default_rng(seed), []
        time = np.arange(round((onset + 50) * rate)) / rate - onset
        for number, label in enumerate(rng.permutation(np.repeat(labels, repeats))):
            size = np.multiply(PATTERNS[label], rng.lognormal(0, 0.05, 4))[:, None]
            rise = 1 - np.exp(-np.maximum(time, 0) / np.array([[4], [6], [9], [12]]))
            resistance = rng.lognormal(3, 0.03, (4, 1)) / (1 + size * rise)
            resistance *= np.random.default_rng([seed, number]).lognormal(0, noise, resistance.shape)
            signal = np.vstack([resistance, np.full(len(time), 22.0)])
            runs.append(Run(signal, str(label), start=100.0 * number, exposure=(onset, onset + 50)))
        channels = [*(Channel(name, "kohm") for name in "ABCD"), Channel("air", "degC", "ambient")]
        return from_runs(Layout(channels, rate, "synthetic"), runs)

    return make
