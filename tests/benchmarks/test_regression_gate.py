"""How often the baseline gate is wrong, on the default liquor matrix.

Each trial draws its units from a pool, and for each unit two of its trainings: one is the baseline.
"""

from collections import Counter

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from enose.scenarios.parallel import Workers
from enose.scenarios.regression import Gate, regress

POOL, TRAININGS, TRIALS = 20, 3, 1000


def forest(seed):
    ratios = FunctionTransformer(lambda x: np.log(x[..., 30::30] / x[..., :1]).reshape(len(x), -1))
    return make_pipeline(ratios, RandomForestClassifier(random_state=seed))


RETRAININGS = {
    "default, same runs": lambda seed: {"model": "default"},
    "forest, same runs, new seed": lambda seed: {"model": forest(seed)},
    "default, new runs": lambda seed: {"model": "default", "training_seed": seed},
}


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    return Workers(1, cache=tmp_path_factory.mktemp("runs"))


def verdicts(pool, units, loss, rng):
    cases = list(pool)
    accuracy = np.concatenate([pool[case] for case in cases], axis=2).mean()
    counts = Counter()
    for _ in range(TRIALS):
        unit, old = rng.integers(POOL, size=units), rng.integers(TRAININGS, size=units)
        new = (old + rng.integers(1, TRAININGS, size=units)) % TRAININGS
        after = {case: pool[case][new, unit] for case in cases}
        after = {case: right & (rng.random(right.shape) >= loss / accuracy) for case, right in after.items()}
        found = {check.verdict for check in Gate().against_baseline(after, {c: pool[c][old, unit] for c in cases})}
        counts[min(found)] += 1  # fail, inconclusive, pass
    return {verdict: counts[verdict] / TRIALS for verdict in ("pass", "inconclusive", "fail")}


@pytest.mark.parametrize("retraining", RETRAININGS)
def test_false_alarms_and_detection(retraining, workers, figure):
    options = {"units": POOL, "explain": False, "workers": workers}
    results = [regress("liquor", **RETRAININGS[retraining](seed), **options).correct for seed in range(TRAININGS)]
    pool, rng = {case: np.array([each[case] for each in results]) for case in results[0]}, np.random.default_rng(0)
    for units in (10, 40):
        unchanged, worse = verdicts(pool, units, 0.0, rng), verdicts(pool, units, 0.03, rng)
        figure(f"gate, {retraining}, {units} units, unchanged", str(unchanged), "fail <= 0.01")
        figure(f"gate, {retraining}, {units} units, 3 points worse", str(worse), "pass <= 0.05")
        assert unchanged["fail"] <= 0.01
        assert worse["pass"] <= 0.05
