"""Choosing sensors and a protocol, or a heater profile, for a job."""

from enose.scenarios.design.heater_result import HeaterDesign
from enose.scenarios.design.matching import match
from enose.scenarios.design.result import Design
from enose.scenarios.design.study import design, rank_arrays
from enose.scenarios.sections.design import DesignSpec

__all__ = ["Design", "DesignSpec", "HeaterDesign", "design", "match", "rank_arrays"]
