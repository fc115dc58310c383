"""Fitting the twin to recordings, and measuring how well it predicts them."""

from enose.twin.calibration.calibrating import calibrate
from enose.twin.calibration.comparing import Comparison, compare
from enose.twin.calibration.result import Calibration, Estimate

__all__ = ["Calibration", "Comparison", "Estimate", "calibrate", "compare"]
