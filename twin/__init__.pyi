from .device import Options, Twin
from .faults import Fault
from .rig import Conditions, Rig

__all__ = ["Conditions", "Fault", "Options", "Rig", "Twin"]
