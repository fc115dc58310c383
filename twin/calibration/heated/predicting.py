"""What a rig with changing heaters would have read in a recording, under the heater that it logged."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from enose.physics.compounds import WATER
from enose.physics.errors import InputError
from enose.physics.readouts import Readout
from enose.physics.spelling import option
from enose.physics.units import Quantity
from enose.twin.arrays import CLOCK, NODES, Trace
from enose.twin.calibration.heated.model import Chambers, Curves
from enose.twin.calibration.heated.recording import Heaters, Recording, in_clean_air, stimulus_of
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.resolving import resolved
from enose.twin.rig import Rig
from enose.twin.sampling import Sampler

if TYPE_CHECKING:
    import xarray as xr


def predict_heated(
    rig: Rig, data: "xr.Dataset", heaters: Heaters | None, inputs: Sequence[str], exposure: "Sequence[Quantity] | None"
) -> tuple[Stimulus, np.ndarray]:
    """The readings as (run, channel, sample). Every sensor of `rig` must have a changing heater."""
    is_logged = bool(heaters and heaters.logged)
    if not heaters or any(s.heating and s.heating.is_scanned == is_logged for s in rig.sensors):
        raise InputError(
            f"the heater of {rig.sensors[0].name} changes, but no channel shows how; name it in {option('inputs')}"
        )
    stimulus, is_steady = stimulus_of(data, rig, inputs, exposure)
    record = rig.calibration
    if stimulus.kind == "odours" and "amount" not in data and record and not record.gas:
        stimulus = in_clean_air(stimulus)
    if unknown := [gas for gas in stimulus.gases if gas not in rig.names.compounds]:
        raise InputError(f"the rig knows nothing of {unknown[0]!r}; calibrate it on runs with that")
    rig = resolved(rig, [WATER, *stimulus.gases])
    recording = Recording.of(data, rig, heaters, is_steady)
    points = Curves(recording, Chambers(recording, stimulus, rig, is_steady)).levels({}, {})
    curves = zip(rig.sensors, recording.at_samples(points), strict=True)
    return stimulus, np.concatenate([_read(rig.readout(s), np.exp(x) if s.is_logarithmic else x) for s, x in curves], 1)


def _read(readout: Readout, responses: np.ndarray) -> np.ndarray:
    """What an ideal instrument shows of each."""
    flat = np.nan_to_num(responses).ravel()
    clock, readings = np.zeros(1, CLOCK), np.empty(len(flat))
    clock["rows"] = len(flat)
    spans = np.column_stack([np.arange(len(flat)) - 0.5, np.ones(len(flat))])
    nodes = np.repeat(flat[None, :, None], NODES, axis=2)
    Sampler(readout.ideal(), 1.0, 0, "").fill(Trace(clock, spans), nodes, 0, range(len(flat)), readings)
    return np.where(np.isnan(responses), np.nan, readings.reshape(responses.shape))
