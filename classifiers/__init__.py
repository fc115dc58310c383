"""Features, estimators and their evaluation. scikit-learn and PyTorch load only when a name that needs them is used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from enose.classifiers.registry import create, model_names

if TYPE_CHECKING:
    from enose.classifiers.evaluation import Evaluation, evaluate
    from enose.classifiers.saving import load_model, save_model

__all__ = ["Evaluation", "create", "evaluate", "load_model", "model_names", "save_model"]
_MODULES = {
    "Evaluation": "evaluation",
    "evaluate": "evaluation",
    "load_model": "saving",
    "save_model": "saving",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
