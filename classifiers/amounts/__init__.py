"""Estimating amounts from whole runs: the models, their cross-validation and its figures of merit."""
