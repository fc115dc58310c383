"""Calibration and comparison for sensors whose heater changes."""
