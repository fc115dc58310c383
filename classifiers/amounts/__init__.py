"""Estimating amounts from whole runs: the models, their intervals and their figures of merit."""
