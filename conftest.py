"""What must be set up before any library loads."""

import os
import sys
from importlib.util import find_spec

import pytest


class SkipTraining:
    """Where PyTorch is not installed, as on an Intel Mac, a test is skipped as soon as it would train a network."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "enose.classifiers.learning.training":
            pytest.skip("needs PyTorch", allow_module_level=True)


if "PYTEST_XDIST_WORKER" in os.environ:  # each worker has one core, and idle BLAS threads would spin on the other's
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if find_spec("torch") is None:
    sys.meta_path.insert(0, SkipTraining)
