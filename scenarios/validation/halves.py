"""Dividing a recording into two halves that share no group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from enose.classifiers.leaks.dependence import Dependence
from enose.classifiers.learning.folds import assign_folds, is_crossed
from enose.physics.errors import InputError
from enose.physics.spelling import option
from enose.twin.calibration.model import FEWEST_RUNS

if TYPE_CHECKING:
    import xarray as xr


@dataclass(frozen=True)
class Halves:
    is_first: np.ndarray
    members: np.ndarray
    """A code for each run, equal for runs that are not independent."""
    description: str

    @classmethod
    def of(cls, data: "xr.Dataset", dependence: Dependence, seed: int, left_out: Sequence[str]) -> Self:
        """`left_out` says which runs the recording had beside these, in case too few remain."""
        codes, members = np.unique(data["label"].values.astype(str), return_inverse=True)[1], dependence.members
        if dependence.groups and is_crossed(codes, members):
            is_first = _balanced(members)
        else:
            is_first = assign_folds(codes, members, 2, seed) == 0
        unit = " and ".join(dependence.groups)
        shared = set(codes[is_first]) & set(codes[~is_first])
        if min(is_first.sum(), (~is_first).sum()) < FEWEST_RUNS or len(shared) < min(codes.max() + 1, 2):
            advice = "".join(f"; {note}" for note in left_out) + _advice(dependence.groups)
            raise InputError(f"cannot validate: each half needs {FEWEST_RUNS} runs or more, of the same labels{advice}")
        return cls(is_first, members, f"halves by {unit}" if unit else "random halves of each label")


def _advice(groups: Sequence[str]) -> str:
    if len(groups) > 1:
        return f"; {' and '.join(groups)} tie too many runs together, so name one, as in {option('groups', groups[0])}"
    return f"; {option('groups', ())} ignores the {groups[0]}, which may flatter the twin" if groups else ""


def _balanced(members: np.ndarray) -> np.ndarray:
    """The largest group first, each to the half that has fewer runs."""
    counts, is_first, sizes = np.bincount(members), np.zeros(len(members), bool), [0, 0]
    for group in np.argsort(-counts, kind="stable"):
        half = int(sizes[1] < sizes[0])
        is_first[members == group] = half == 0
        sizes[half] += counts[group]
    return is_first
