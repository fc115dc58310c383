"""What a calibration is asked, and what either way of fitting hands back."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from enose.physics.compounds import Compound
from enose.physics.units import Quantity
from enose.recordings import Progress
from enose.twin.calibration.design import Design
from enose.twin.calibration.result import Calibration
from enose.twin.calibration.scatter import FittedScatter
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr


class Task(NamedTuple):
    """As the arguments of `calibrate`, for the runs that are fitted."""

    data: "xr.Dataset"
    rig: Rig | None
    inputs: Sequence[str]
    exposure: "Sequence[Quantity] | None"
    since: "Quantity | None"
    design: Design
    credit: str
    """What the rig file names as the source of its fitted values."""
    progress: Progress | None


class Outcome(NamedTuple):
    calibration: Calibration
    stimulus: Stimulus
    scatter: FittedScatter | None
    skews: dict[str, float]
    """As in a rig's record."""


def with_compounds_of(stimulus: Stimulus, rig: Rig) -> Rig:
    """A gas that the rig does not know becomes a compound of its own."""
    known = rig.names.compounds
    return rig.replace(compounds=rig.compounds | {gas: Compound() for gas in stimulus.gases if gas not in known})
