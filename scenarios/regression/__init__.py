"""Regression tests of classifiers on synthetic drift. Scenario files need only `matrix`, so names load on first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # the names are in __init__.pyi
