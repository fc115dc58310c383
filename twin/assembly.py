"""Packing a rig's gas path into the arrays that kernels read."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from enose.physics.air import PERMANENT_GAS
from enose.physics.compounds import Compound, unifac_tables
from enose.twin import arrays as a
from enose.twin.rig import Feed, Rig

USUAL_FINEST = 3e-7
"""The mole fraction below which a gas's error counts in absolute terms, unless less of it is supplied."""
_AIR_DENSITY = 40.0
_THERMAL_SCALES = {"block": 10.0, "thermometer": 10.0, "thermostat integral": 1.0, "liquid temperature": 100.0}
_THERMAL_SCALES |= {"burst": 1.0, "waning": 1.0}


def build_model(rig: Rig, gases: Sequence[str]) -> a.Model:
    """With every actuator off, and the climate and the source still to be set. Water is the first gas."""
    compounds = [rig.compound(name) for name in gases]
    evaporator, path = rig.evaporator, rig.gas_path
    settings = {**vars(evaporator), **vars(evaporator.pid), **vars(path)}
    settings["cell_volume"] = path.line_volume / a.LINE_CELLS
    sizes, areas, interactions = unifac_tables(compounds)
    rows = len(a.ROWS) if any(feed.holdup for feed in rig.feeds.values()) else a.DEAD_LEG
    return a.Model(
        rig=a.records([settings], a.RIG),
        gases=a.records([_gas(rig.compound(name), rig.feeds.get(name) or Feed()) for name in gases], a.GAS),
        inputs=np.zeros(1, a.INPUTS),
        gas_inputs=np.zeros(len(gases), a.GAS_INPUTS),
        sizes=sizes,
        areas=areas,
        interactions=interactions,
        group_scratch=np.zeros((len(interactions) + 2, len(interactions))),
        gas_scratch=np.zeros((2, len(gases))),
        rates=np.zeros((3, a.THERMAL_STATES + rows * len(gases))),
    )


def error_scales(model: a.Model, finest: np.ndarray) -> np.ndarray:
    """For each state, the size below which its error counts in absolute terms. `finest` is each gas's fraction."""
    scales = np.empty(model.rates.shape[1])
    scales[: a.THERMAL_STATES] = [_THERMAL_SCALES[name] for name in a.THERMAL]
    rows = a.rows_of(scales, len(finest))
    rows[:] = finest * _AIR_DENSITY * model.rig[0]["chamber_volume"]
    rows[a.LIQUID] += 1e-7  # what is left of a droplet at this size has no effect on when it dries
    rows[a.EXHAUST] = 1e6
    rows[a.FEED] = finest
    rows[a.DEAD_LEG :] = 0.01
    return scales


def _gas(compound: Compound, feed: Feed) -> dict[str, Any]:
    antoine = dict(zip("abc", compound.antoine_constants or PERMANENT_GAS, strict=True))
    volume = compound.molar_mass / compound.density
    return {**vars(compound), **antoine, **vars(feed), "molar_volume": volume, "feed_lag": feed.lag}
