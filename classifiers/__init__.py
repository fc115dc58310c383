"""Features, estimators and their evaluation. scikit-learn and PyTorch load only when a name that needs them is used."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # the names are in __init__.pyi
