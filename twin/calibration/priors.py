"""Which of the rig's parameters are fitted, and what is believed of each beforehand. Most terms are logarithms."""

from typing import TYPE_CHECKING, Any

import numpy as np

from enose.physics.compounds import WATER
from enose.twin.calibration.least_squares import Term
from enose.twin.calibration.starting import first_strengths

if TYPE_CHECKING:
    from enose.twin.calibration.model import Model

LONG_RUN = 1500.0
"""Seconds of one continuous recording that can show warm-up and memory."""
SHARED = np.zeros((1, 1), int)


def path_terms(model: "Model", delay: float) -> dict[str, Term]:
    def term(centre: float, width: float) -> Term:  # the solver's own error forbids a finer step
        return Term(SHARED, np.log(centre), width, step=0.01)

    rig, kind = model.rig, model.stimulus.kind
    terms = {}
    if model.transport.is_liquid:
        source = "vial" if kind == "vial" else "evaporator"
        terms["gas_path.line_volume"] = term(rig.gas_path.line_volume, 1.2)
        terms[f"{source}.volume"] = term(getattr(rig, source).volume, 1.0)
        if kind == "vial":
            terms["vial.mass_transfer"] = term(rig.vial.mass_transfer, 1.0)
    else:
        for gas in model.stimulus.gases if kind == "schedule" else ["*"]:
            terms |= {f"feeds.{gas}.delay": term(delay, 1.0), f"feeds.{gas}.lag": term(2.0, 1.3)}
        schedules = [sample.schedule.fractions for sample in model.stimulus.samples if sample.schedule]
        for gas, peak in zip(model.stimulus.gases, np.vstack(schedules).max(axis=0) if schedules else (), strict=False):
            terms[f"feeds.{gas}.holdup"] = term(3 * max(peak, 1e-9), 1.5)
            terms[f"feeds.{gas}.diffusion_time"] = term(300.0, 1.0)
    return terms | {"gas_path.chamber_volume": term(rig.gas_path.chamber_volume, 1.2)}


def sensor_terms(model: "Model", fractions: np.ndarray) -> dict[str, Term]:
    seen, crystal, runs = model.seen, model.is_crystal[None], len(fractions)
    is_long = runs == 1 and model.times[-1] > LONG_RUN and model.stimulus.kind == "schedule"
    knows_amounts = (
        model.stimulus.kind != "odours" or len({x for s in model.stimulus.samples for x in s.gas.values()}) > 1
    )

    def term(centre: Any, width: Any, where: Any = True, copies: Any = 0) -> Term:
        mask = np.broadcast_to(where, crystal.shape)
        owners = np.where(mask & (np.asarray(copies) >= 0), np.cumsum(mask) - 1 + copies * mask.sum(), -1)
        return Term(owners, centre, width)

    level, strengths = first_strengths(seen, fractions / model.references[..., None], model.slot_gases, model.before)
    span = np.exp(np.max(strengths, axis=(0, 1)))[None]
    terms = {
        "level": term(level, np.where(crystal, span + 1, 0.5), not model.before.any()),
        "rise": term(np.log(np.where(crystal, 5.0, 3.0)), 1.2),
        "recovery": term(0.6, 0.4),
        "slow_rise": term(1.8, 0.6),
        "slow_recovery": term(0.6, 0.4),
        "slow_share": term(-0.8, 1.2),
        "mixing": term(np.log(0.45), 0.6, ~crystal & (fractions.shape[1] - model.transport.is_liquid > 1)),
        "memory": term(0.0, 0.16, ~crystal & is_long),
        "memory_time": term(np.log(1000.0), 0.4, ~crystal & is_long),
        "warm_up": term(0.0, 0.5, ~crystal & is_long),
        "warm_up_time": term(np.log(400.0), 0.5, ~crystal & is_long),
        "humidity_coefficient": term(
            model.seen.known("humidity_coefficient", 0), 0.3, ~crystal & model.transport.is_liquid
        ),
        "capacity": term(np.log(model.seen.known("capacity", 1.0)), 2.0, crystal & knows_amounts),
    }
    for slot, gases in enumerate(model.slot_gases.T):
        copies = np.unique(gases, return_inverse=True)[1][:, None]
        is_smelt = crystal | (not (model.transport.is_liquid and gases[0] == WATER))
        terms[f"strength {slot}"] = term(strengths[:, slot], 1.2, is_smelt, copies)
        terms[f"exponent {slot}"] = term(np.log(0.5), 0.45 if knows_amounts else 0.3, is_smelt & ~crystal, copies)
        terms[f"slowing {slot}"] = term(0.0, 0.6, crystal, copies - (slot == 0))  # relative to the first gas
    return terms


def run_terms(model: "Model") -> dict[str, Term]:
    """No two doses, and no two turns of a valve by hand, are quite the same."""
    varies = len(model.slot_gases) > 1 and model.stimulus.kind != "schedule"
    owners = np.arange(len(model.slot_gases))[:, None] if varies else SHARED - 1
    stated = model.transport.stated_doses(model.slot_gases[:, 0]) if varies else None
    return {
        "dose": Term(owners, 0.0, 0.4, beside=stated),
        "onset": Term(owners, 0.0, 1.0, step=0.01, beside=np.ones(owners.shape)),
    }
