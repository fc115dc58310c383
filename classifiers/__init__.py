"""Features, estimators and their evaluation. scikit-learn and PyTorch load only when a name that needs them is used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from enose.classifiers.registry import create, model_names

if TYPE_CHECKING:
    from enose.classifiers.evaluation import Evaluation, evaluate
    from enose.classifiers.leaks import Audit, audit
    from enose.classifiers.prediction import Predictions, predict, select, train
    from enose.classifiers.saving import load_model, save_model

__all__ = [
    "Audit",
    "Evaluation",
    "Predictions",
    "audit",
    "create",
    "evaluate",
    "load_model",
    "model_names",
    "predict",
    "save_model",
    "select",
    "train",
]
_NAMES = {
    "evaluation": ("Evaluation", "evaluate"),
    "leaks": ("Audit", "audit"),
    "prediction": ("Predictions", "predict", "select", "train"),
    "saving": ("load_model", "save_model"),
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
