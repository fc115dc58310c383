"""The limits on an array's parts, and which of them binds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from enose.physics.errors import InputError

SLACK = 1 + 1e-9
_LIMITS = (("max_cost", "cheapest", "cost", ""), ("max_power", "coolest", "draw", " W"))


@dataclass(frozen=True)
class Budget:
    usage: np.ndarray
    """(candidate, 2): the price, which is infinite if none is given, and the heater's power."""
    limits: np.ndarray
    keep: tuple[int, ...] = ()

    @classmethod
    def unlimited(cls, count: int) -> "Budget":
        return cls(np.zeros((count, 2)), np.full(2, np.inf))

    @property
    def free(self) -> np.ndarray:
        return np.setdiff1d(np.arange(len(self.usage)), self.keep)

    def used(self, arrays: np.ndarray) -> np.ndarray:
        return self.usage[arrays].sum(axis=-2)

    def allows(self, arrays: np.ndarray, size: int) -> np.ndarray:
        """False for the arrays that cannot grow to `size` within the limits."""
        if np.isinf(self.limits).all():
            return np.ones(len(arrays), bool)
        least = np.sort(self.usage[self.free], axis=0)[: size - arrays.shape[1]].sum(axis=0)
        return (self.used(arrays) + least <= self.limits * SLACK).all(axis=1)

    def among(self, candidates: Sequence[int]) -> "Budget":
        return Budget(self.usage[list(candidates)], self.limits, tuple(list(candidates).index(k) for k in self.keep))

    def permits(self, size: int) -> bool:
        with suppress(InputError):
            return len(self.feasible(size)) == size
        return False

    def feasible(self, size: int) -> np.ndarray:
        """An array within the limits, or an error that names the limit that binds."""
        keep, free, wanted = list(self.keep), self.free, size - len(self.keep)
        if wanted < 0:
            raise InputError(f"size binds: 'keep' alone lists {len(keep)} sensors, and the size is {size}")
        if np.isfinite(self.limits[0]) and np.isinf(self.usage[keep, 0]).any():
            raise InputError("max_cost needs a price for every part in 'keep'; add it under design.prices")
        if wanted > len(free):
            if not len(self.usage) and np.isfinite(self.limits[0]):
                raise InputError("max_cost binds: no candidate has a price; give them under design.prices")
            priced = " with a price" if np.isfinite(self.limits[0]) else ""
            raise InputError(
                f"size binds: {size} sensors are wanted from {len(self.usage)} candidates{priced}; "
                f"add {'prices, ' if priced else ''}candidates or copies, or avoid fewer"
            )
        thrifty = [
            np.r_[keep, free[np.argsort(column, kind="stable")[:wanted]]].astype(int) for column in self.usage[free].T
        ]
        for column, (array, (name, word, verb, unit)) in enumerate(zip(thrifty, _LIMITS, strict=True)):
            if (least := self.used(array)[column]) > self.limits[column] * SLACK:
                raise InputError(
                    f"{name} binds: the {word} {size} sensors{', with those to keep,' if keep else ''} "
                    f"{verb} {least:.4g}{unit}, and the limit is {self.limits[column]:.4g}{unit}"
                )
        allowed = [array for array in thrifty if self.allows(array[None], size)[0]]
        return allowed[0] if allowed else self._cheapest_within_power(wanted)

    def _cheapest_within_power(self, wanted: int) -> np.ndarray:
        from scipy.optimize import LinearConstraint, milp

        cost, power = self.usage[self.free].T
        spare = self.limits[1] * SLACK - self.usage[list(self.keep), 1].sum()
        rules = LinearConstraint([np.ones(len(cost)), power], [wanted, 0], [wanted, spare])
        chosen = milp(cost, constraints=rules, integrality=1, bounds=(0, 1), options={"mip_rel_gap": 0}).x > 0.5
        array = np.r_[self.keep, self.free[chosen]].astype(int)
        if (least := self.used(array)[0]) > self.limits[0] * SLACK:
            raise InputError(
                f"max_cost and max_power bind together: the cheapest {len(array)} sensors within "
                f"{self.limits[1]:.4g} W cost {least:.4g}, and the limit is {self.limits[0]:.4g}"
            )
        return array
