"""Synthetic drift against the real batches 6 to 10. Nothing here may be tuned: it is the scoring split."""

import numpy as np
import pytest

from enose.recordings.importers import import_files
from enose.scenarios.regression.study import Study
from enose.scenarios.regression.study_pipelines import PIPELINES

TARGETS = {"rank correlation of pipelines": ">= 0.8", "inside the 90 % band": ">= 0.8"}


@pytest.fixture(scope="module")
def study(real_data):
    return Study(import_files(sorted((real_data / "uci-drift").glob("batch*.dat"))).dataset)


@pytest.mark.parametrize("start", ["from_day_0", "from_latest_runs"])
def test_synthetic_drift_forecasts_real_accuracy(study, figure, start):
    forecast = getattr(study, start)()
    for name, value in (figures := forecast.figures()).items():
        figure(f"drift forecast {start}: {name}", value, TARGETS.get(name, ""))
    low, high = np.quantile(forecast.synthetic, [0.05, 0.95], axis=2).mean(axis=2)
    for name, *values in zip(PIPELINES, forecast.real.mean(1), forecast.synthetic.mean((1, 2)), low, high, strict=True):
        figure(f"  {name}", "real {:.3f}, synthetic {:.3f} ({:.3f} to {:.3f})".format(*values))
    assert figures["rank correlation of pipeline-batch pairs"] > 0


def test_training_on_synthetic_drift(study, figure):
    gain = (study.trained_on_drift() - study.real).mean(axis=1)
    figure("training on synthetic drift: mean gain on batches 6 to 10", float(gain.mean()))
    figure("training on synthetic drift: pipelines helped", f"{(gain > 0).sum()} of {len(gain)}")
    for name, value in zip(PIPELINES, gain, strict=True):
        figure(f"  {name}", float(value))
    assert np.abs(gain).max() > 0
