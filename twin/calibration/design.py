"""Which label and which groups each run of a recording belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from enose.physics.errors import InputError, unknown_name
from enose.physics.scatter import AND, LABEL, NO_GROUP, RUN
from enose.recordings import group_names

if TYPE_CHECKING:
    import xarray as xr

_NO_GROUPS = {RUN, LABEL, "repeat", "runs", "samples", "start", "exposure_start", "exposure_end", "predicted", "reason"}


@dataclass(frozen=True)
class Design:
    labels: np.ndarray
    groups: dict[str, np.ndarray]
    """Each as text for every run."""

    @classmethod
    def of(cls, data: "xr.Dataset", names: Sequence[str] | None = None) -> Self:
        """By default with the dataset's own groups, or else the first property that divides the runs of each label."""
        labels = data["label"].values.astype(str)
        properties = {str(name): x.values for name, x in data.variables.items() if x.dims == ("run",)}
        properties = {name: x for name, x in properties.items() if name not in _NO_GROUPS and AND not in name}
        if names is None:
            stated = [name for name in group_names(data) if name in properties]
            names = stated or [name for name, values in properties.items() if _divides(values, labels)][:1]
        if unknown := [name for name in names if name not in properties]:
            raise InputError(f"groups: {unknown_name('property of the runs', unknown[0], properties)}")
        return cls(labels, {name: properties[name].astype(str) for name in names})

    def cells_of(self, label: str) -> list[tuple[str, ...]]:
        """For each run of this label, its value of each group."""
        runs = np.flatnonzero(self.labels == label)
        return [tuple(str(values[run]) for values in self.groups.values()) for run in runs]

    def group_codes(self) -> dict[str, np.ndarray]:
        """A run with no value shares its group with no other."""
        codes = {}
        for name, values in self.groups.items():
            known = np.unique(values, return_inverse=True)[1]
            alone = np.where(np.isin(values, NO_GROUP), -1 - np.arange(len(values)), known)
            codes[name] = np.unique(alone, return_inverse=True)[1]
        return codes


def _divides(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether each value belongs to one label, as a subject does, and most have several runs."""
    if values.dtype.kind not in "OUiu":
        return False
    text = values.astype(str)
    count = len(set(text))
    return len(set(labels)) < count <= len(text) / 2 and len(set(zip(text, labels, strict=True))) == count
