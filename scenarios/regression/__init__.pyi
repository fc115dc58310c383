from .gate import Gate
from .result import Regression
from .suite import regress

__all__ = ["Gate", "Regression", "regress"]
