"""Choosing sensors and a protocol for a job. Scenario files need only `DesignSpec`, so the rest loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from enose.scenarios.design.spec import DesignSpec

if TYPE_CHECKING:
    from enose.scenarios.design.matching import match
    from enose.scenarios.design.result import Design
    from enose.scenarios.design.study import design, rank_arrays

__all__ = ["Design", "DesignSpec", "design", "match", "rank_arrays"]
_MODULES = {"Design": "result", "design": "study", "rank_arrays": "study", "match": "matching"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
