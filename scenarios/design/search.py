"""Searching arrays: all of them if they are few, or else a beam that grows sensor by sensor and then swaps."""

import math
from dataclasses import dataclass, field
from itertools import chain, combinations

import numpy as np

from enose.scenarios.design.budget import Budget
from enose.scenarios.design.criterion import Criterion

MOST_ENUMERATED = 50_000


@dataclass
class Found:
    """By size, best first: the leading arrays and those on the fronts of error against cost and against power."""

    merit: np.ndarray
    """For each candidate, the log error of the best array of full size that holds it."""
    arrays: dict[int, np.ndarray] = field(default_factory=dict)
    log_errors: dict[int, np.ndarray] = field(default_factory=dict)
    scored: int = 0


def search(criterion: Criterion, budget: Budget, size: int, beam: int = 64, enumerated: int = MOST_ENUMERATED) -> Found:
    fallback, free, keep = budget.feasible(size), budget.free, np.array(budget.keep, int)
    found = Found(np.full(len(budget.usage), np.inf))

    def score(arrays: np.ndarray) -> None:
        arrays, count = arrays[budget.allows(arrays, size)], arrays.shape[1]
        scores = criterion.log_errors(arrays)
        found.scored += len(arrays)
        if count == size:
            np.minimum.at(found.merit, arrays.ravel(), scores.repeat(size))
        if count in found.arrays:
            arrays, scores = np.r_[found.arrays[count], arrays], np.r_[found.log_errors[count], scores]
        found.arrays[count], found.log_errors[count] = _leaders(arrays, scores, budget, beam)

    for count in range(max(len(keep), 1), size + 1):
        if is_complete := count == 1 or math.comb(len(free), count - len(keep)) <= max(enumerated, 1):
            score(every_array(budget, count))
        else:
            score(_grown(found.arrays[count - 1], free))
        score(fallback[None, :count])
    tried: set[tuple[int, ...]] = set()
    while not is_complete:
        leaders = map(tuple, found.arrays[size].tolist())
        rests = {
            array[:at] + array[at + 1 :] for array in leaders for at in range(size) if array[at] not in budget.keep
        }
        if not (untried := sorted(rests - tried)):
            break
        tried |= rests
        score(_grown(np.array(untried), free))
    return found


def every_array(budget: Budget, size: int) -> np.ndarray:
    free, wanted = budget.free.tolist(), size - len(budget.keep)
    rest = np.fromiter(chain.from_iterable(combinations(free, wanted)), int).reshape(
        math.comb(len(free), wanted), wanted
    )
    return np.column_stack([np.tile(np.array(budget.keep, int), (len(rest), 1)), rest])


def on_front(amounts: np.ndarray) -> np.ndarray:
    """Of arrays listed best first, those that need less than every better one."""
    return amounts * (1 + 1e-9) < np.minimum.accumulate(np.r_[np.inf, amounts[:-1]])


def _grown(parents: np.ndarray, free: np.ndarray) -> np.ndarray:
    rows, added = np.nonzero((parents[:, :, None] != free).all(axis=1))
    return np.column_stack([parents[rows], free[added]])


def _leaders(arrays: np.ndarray, scores: np.ndarray, budget: Budget, beam: int) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(scores, kind="stable")
    cost, power = budget.used(arrays)[order].T
    is_front = on_front(cost) | on_front(power)
    # An array can be reached once by each of its sensors.
    near = np.flatnonzero(is_front | (np.arange(len(order)) < beam * (arrays.shape[1] + 1)))
    distinct = near[np.sort(np.unique(np.sort(arrays[order[near]], axis=1), axis=0, return_index=True)[1])]
    kept = order[distinct[is_front[distinct] | (np.arange(len(distinct)) < beam)]]
    return np.sort(arrays[kept], axis=1), scores[kept]
