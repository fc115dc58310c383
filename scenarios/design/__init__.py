"""Choosing sensors and a protocol for a job. Scenario files need only `DesignSpec`, so the rest loads on first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # the names are in __init__.pyi
