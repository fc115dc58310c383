"""Regression tests of classifiers on synthetic drift. Nothing loads until it is used: pytest imports this package."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from enose.scenarios.regression.gate import Gate
    from enose.scenarios.regression.result import Regression
    from enose.scenarios.regression.suite import regress

__all__ = ["Gate", "Regression", "regress"]
_MODULES = {"Gate": "gate", "Regression": "result", "regress": "suite"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
