"""The fit's terms: which parameters it varies, and what is believed of each beforehand. Most are logarithms."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from enose.physics.air import Air
from enose.physics.parameters import PER_GAS, Parameters
from enose.physics.transducer import Pools, Transducer
from enose.physics.unknowns import Clues, Unknown
from enose.twin.calibration.least_squares import SHARED, Term, Values
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.calibration.transport import Slots
from enose.twin.rig import Feed, Rig


def path_terms(stimulus: Stimulus, rig: Rig, delay: float) -> dict[str, Term]:
    """Named as in a rig file. A * stands for every gas."""

    def term(centre: float, width: float) -> Term:  # the solver's own error forbids a finer step
        return Term(SHARED, np.log(centre), width, step=0.01)

    terms: dict[str, Term] = {}
    if stimulus.is_slow:
        return terms
    if stimulus.is_liquid:
        source = "vial" if stimulus.kind == "vial" else "evaporator"
        terms["gas_path.line_volume"] = term(rig.gas_path.line_volume, 1.2)
        terms[f"{source}.volume"] = term(getattr(rig, source).volume, 1.0)
        if stimulus.kind == "vial":
            terms["vial.mass_transfer"] = term(rig.vial.mass_transfer, 1.0)
    else:
        for gas in stimulus.gases if stimulus.kind == "schedule" else ["*"]:
            terms |= {f"feeds.{gas}.delay": term(delay, 1.0), f"feeds.{gas}.lag": term(2.0, 1.3)}
        schedules = [sample.schedule.fractions for sample in stimulus.samples if sample.schedule]
        if stimulus.is_wandering:  # no feed is shut off, so none shows its dead leg
            schedules = []
        for gas, peak in zip(stimulus.gases, np.vstack(schedules).max(axis=0) if schedules else (), strict=False):
            terms[f"feeds.{gas}.holdup"] = term(3 * max(peak, 1e-9), 1.5)
            terms[f"feeds.{gas}.diffusion_time"] = term(300.0, 1.0)
    return terms | {"gas_path.chamber_volume": term(rig.gas_path.chamber_volume, 1.2)}


def shape_terms(exposure: float) -> dict[str, Term]:
    """For a stimulus that is no step, over an exposure of so many seconds."""
    typical = {"overshoot": 1.0, "overshoot_time": exposure / 20, "run_down": 0.2, "run_down_time": exposure / 2}
    widths = {"overshoot": 1.5, "overshoot_time": 1.0, "run_down": 0.8, "run_down_time": 0.7}
    return {f"delivery.{name}": Term(SHARED, np.log(typical[name]), widths[name], step=0.01) for name in typical}


def with_path(rig: Rig, gases: Sequence[str], logarithms: Mapping[str, float]) -> Rig:
    """The rig with the values of `path_terms` put in."""
    for name, logarithm in logarithms.items():
        value, (part, *_, field) = float(np.exp(logarithm)), name.split(".")
        if part == "feeds":
            gas = name[len("feeds.") : -len(field) - 1]
            changed = {x: rig.feeds.get(x, Feed()).replace(**{field: value}) for x in (gases if gas == "*" else [gas])}
            rig = rig.replace(feeds=rig.feeds | changed)
        else:
            rig = rig.replace(**{part: getattr(rig, part).clipped(field, value)})
    return rig


class KindTerms:
    """One kind's unknowns as terms, and the way back to its trial parameters."""

    def __init__(
        self, kind: type[Transducer], places: list[int], clues: Clues, slots: Slots, channels: int, odours_alike: bool
    ) -> None:
        """With `odours_alike`, all odours share each value but their strength."""
        self.kind, self.places, self.clues = kind, places, clues
        self._channels, self._slots = channels, slots
        self.terms: dict[str, Term] = {}
        self._names: dict[str, list[str]] = {}
        unknowns = kind.unknowns(clues)
        self.fixed = {name for name, unknown in unknowns.items() if not np.any(unknown.is_free)}
        """Those that are not fitted, and so do not go into the rig file."""
        for name, unknown in unknowns.items():
            own_slots = range(len(slots.names)) if name.startswith(PER_GAS) else [None]
            is_shared = odours_alike and name not in (PER_GAS + "strength", PER_GAS + kind.strength)
            terms = {f"{kind.__name__} {name} {slot}": self._term(unknown, slot, is_shared) for slot in own_slots}
            self.terms |= terms
            self._names[name] = list(terms)

    def trial(self, values: Values) -> dict[str, np.ndarray]:
        """By their names in a rig file, as (run, sensor, 1) or (run, sensor, gas). One run may stand for all."""
        unknowns = {}
        for name, terms in self._names.items():
            slots = [values[term][:, self.places, None] for term in terms]
            unknowns[name] = slots[0] if len(slots) == 1 else np.concatenate(np.broadcast_arrays(*slots), axis=2)
        return self.kind.from_unknowns(unknowns, self.clues)

    def levels(self, parameters: Parameters, air: Air, pools: Pools) -> np.ndarray:
        """(run, sensor, point)."""
        with np.errstate(all="ignore"):
            return self.kind.level(self.kind.respond(parameters, air, pools))

    def _term(self, unknown: Unknown, slot: int | None, is_shared: bool) -> Term:
        is_free = self._by_channel(unknown.is_free, slot).all(axis=0, keepdims=True)
        # Runs with the same gas in a slot share a copy of its unknown.
        copies = SHARED if slot is None or is_shared else self._slots.numbers(slot)[:, None]
        copies = copies - (unknown.is_relative and slot == self._slots.first)
        owners = np.where(is_free & (copies >= 0), np.cumsum(is_free) - 1 + copies * is_free.sum(), -1)
        return Term(owners, self._by_channel(unknown.centre, slot), self._by_channel(unknown.width, slot))

    def _by_channel(self, value: Any, slot: int | None) -> np.ndarray:
        """As (run, channel), with zeros for the other kinds' channels."""
        gases = 1 if slot is None else len(self._slots.names)
        full = np.broadcast_to(value, np.broadcast_shapes(np.shape(value), (1, len(self.places), gases)))
        result = np.zeros((len(full), self._channels), full.dtype)
        result[:, self.places] = full[..., slot or 0]
        return result
