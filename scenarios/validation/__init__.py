"""How far a calibrated twin can be trusted, measured on runs that it was not fitted to."""

from enose.scenarios.validation.result import Validation
from enose.scenarios.validation.study import validate

__all__ = ["Validation", "validate"]
