"""Scenario files, and the studies that run them."""

from enose.scenarios.campaign import make_twin, simulate
from enose.scenarios.planning import plan
from enose.scenarios.scenario import Scenario, bundled_scenarios, load_scenario

__all__ = ["Scenario", "bundled_scenarios", "load_scenario", "make_twin", "plan", "simulate"]
