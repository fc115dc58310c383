"""The virtual rig on its SimPy timeline, its calibration, and its emulator."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from enose.twin.faults import Fault
from enose.twin.rig import Conditions, Rig

if TYPE_CHECKING:
    from enose.twin.device import Options, Twin

__all__ = ["Conditions", "Fault", "Options", "Rig", "Twin"]


def __getattr__(name: str) -> Any:
    # Reading a rig file should not wait for Numba.
    if name in __all__:
        return getattr(import_module("enose.twin.device"), name)
    raise AttributeError(name)
