"""Which bottle, subject or day each run of a sample belongs to."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from enose.physics.errors import InputError
from enose.physics.scatter import LABEL, RUN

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


def group_of(groups: Sequence[Group], repeat: int, repeats: int) -> dict[str, str]:
    """Fewer runs than the groups hold thin them evenly. More go into further groups of the same sizes."""
    if not groups:
        return {}
    ends = np.cumsum([group[COUNT] for group in groups])
    place = int((repeat + 0.5) * ends[-1] / repeats) if repeats < ends[-1] else repeat
    round_, place = divmod(place, int(ends[-1]))
    group = groups[int(np.searchsorted(ends, place, "right"))]
    suffix = f" ({round_ + 1})" if round_ else ""
    return {name: f"{value}{suffix}" for name, value in group.items() if name != COUNT}
