"""Model files. They hold no training runs, and no code: opening one only builds known estimator classes."""

import copy
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from enose.classifiers.bases.checked import CheckedEstimator
from enose.classifiers.bases.classifier import CurveClassifier
from enose.classifiers.files import format_1
from enose.classifiers.files.archive import pack, unpack
from enose.classifiers.files.names import PLUGIN, stored_name
from enose.classifiers.files.nested import parts_of
from enose.classifiers.registry import CLASSIFIERS
from enose.recordings import InputError, Kind, note_input, replacing

FORMAT_VERSION = 2
_STORED_RUNS = ("support_vectors_", "_fit_X", "X_train_", "X_fit_", "X_", "component_indices_")
"""The attributes by which scikit-learn's estimators show that they keep training rows."""
_PLS_SCORES = ("x_scores_", "y_scores_", "_x_scores", "_y_scores")


def save_model(model: Any, path: str | Path) -> None:
    """Write a fitted model with its preprocessing, channels, units and rate, and without its training runs.

    A model that depends on the sample rate is first fitted for a few slower rates, while it still has those runs.
    """
    check_is_fitted(model)
    with replacing(path, kind=Kind.MODEL) as scratch:
        model = _without_runs(model)
        # Packed twice, so that an installation which lacks the model's classes can still read what it lacks.
        content = {"enose_model_version": FORMAT_VERSION, "packages": _packages(model), "model": pack(model)}
        scratch.write_bytes(pack(content))


def load_model(path: str | Path) -> Any:
    """The fitted model in a file from `save_model`, of this release or an earlier one."""
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file")
    note_input(path)
    try:
        content = unpack(Path(path).read_bytes(), str(path))
        version, model = int(content["enose_model_version"]), content["model"]
        if version > FORMAT_VERSION:
            raise InputError(f"{path} has model format {version}; upgrade enose-twin")
        if version > 1:
            _check_installed(content["packages"], path)
            return unpack(model, str(path))
        format_1.upgrade(model)
        return model
    except (InputError, PermissionError):
        raise
    except Exception:  # a damaged archive can fail in any layer of the reader
        raise InputError(f"{path} is damaged or not a model; make one with 'enose train'") from None


def _packages(model: Any) -> dict[str, str]:
    """The classifiers in a model that come from other packages, each with its package."""
    names = {stored_name(type(part)) for part in parts_of(model) if isinstance(part, CurveClassifier)}
    return {name: CLASSIFIERS.package_of(name) for source, name in filter(None, names) if source == PLUGIN}


def _check_installed(packages: dict[str, str], path: str | Path) -> None:
    for name, package in packages.items():
        if name not in CLASSIFIERS.names():
            raise InputError(
                f"{path} holds the classifier {name!r}, which is not installed; it comes from the package {package!r}"
            )


def _without_runs(model: Any) -> Any:
    """A copy in which no part holds a single run."""
    model = copy.deepcopy(model)
    for part in parts_of(model):
        if isinstance(part, CurveClassifier) and hasattr(part, "classes_") and part._is_of_format_1:
            part._is_of_format_1 = False
            part._replace_runs()
        if isinstance(part, CheckedEstimator) and (slower := getattr(part, "slower_", None)):
            part.slower_ = slower.without_runs(part._refit)
        if isinstance(part, CurveClassifier) and hasattr(part, "classes_"):
            part._forget_runs()
        elif hasattr(part, "x_rotations_"):  # scikit-learn's PLS keeps each run's scores, and never uses them
            for name in _PLS_SCORES:
                part.__dict__.pop(name, None)
        elif any(name in getattr(part, "__dict__", ()) for name in _STORED_RUNS):
            raise InputError(
                f"{type(part).__name__} keeps its training runs, which a model file may not hold; "
                "use an estimator that does not, such as LogisticRegression or LinearSVC, or Ridge for amounts"
            )
    return model
