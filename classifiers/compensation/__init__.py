"""Classifiers that compensate for drift and for the differences between units. See docs/compensation.md."""

from enose.classifiers.compensation.adaptive import Adaptive
from enose.classifiers.compensation.classical import BatchStandardised, ComponentCorrection, UnitTransfer

__all__ = ["Adaptive", "BatchStandardised", "ComponentCorrection", "UnitTransfer"]
