"""Which bottle, subject or day each run of a sample belongs to."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from enose.physics.errors import InputError
from enose.physics.scatter import LABEL, NO_GROUP, RUN

COUNT = "runs"


def _checked(entry: Any) -> dict[str, str | int]:
    if not isinstance(entry, dict) or COUNT not in entry or len(entry) < 2:
        raise InputError("give each group with its number of runs, as in {bottle: A, runs: 10}")
    if not isinstance(entry[COUNT], int) or not 1 <= entry[COUNT] <= 1e6:
        raise InputError(f"runs: give a whole number from 1 on, not {entry[COUNT]!r}")
    if taken := {RUN, LABEL, "repeat"} & set(entry):
        raise InputError(f"{min(taken)!r} cannot name a group")
    return {str(name): value if name == COUNT else str(value) for name, value in entry.items()}


Group = Annotated[dict[str, str | int], BeforeValidator(_checked)]


def runs_in(groups: Sequence[Group]) -> int:
    return sum(int(group[COUNT]) for group in groups)


def place_among(groups: Sequence[Group], repeat: int, repeats: int) -> int:
    """Which of the groups' runs this one stands for. Fewer runs than the groups hold thin them evenly."""
    held = runs_in(groups)
    return int((repeat + 0.5) * held / repeats) if repeats < held else repeat


def group_of(groups: Sequence[Group], repeat: int, repeats: int) -> dict[str, str]:
    """More runs than the groups hold go into further groups of the same sizes."""
    if not groups:
        return {}
    round_, place = divmod(place_among(groups, repeat, repeats), runs_in(groups))
    ends = np.cumsum([group[COUNT] for group in groups])
    group = groups[int(np.searchsorted(ends, place, "right"))]
    values = {name: str(value) for name, value in group.items() if name != COUNT}
    if not round_:
        return values
    return {name: value if value in NO_GROUP else f"{value} ({round_ + 1})" for name, value in values.items()}
