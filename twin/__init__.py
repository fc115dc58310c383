"""The virtual rig on its SimPy timeline, its calibration, and its emulator. Reading a rig file does not load Numba."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # the names are in __init__.pyi
