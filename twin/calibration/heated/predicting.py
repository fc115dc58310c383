"""What a rig with changing heaters would have read in a recording, under the heater that it logged."""

from typing import TYPE_CHECKING

import numpy as np

from enose.physics.compounds import WATER
from enose.physics.errors import InputError
from enose.physics.readouts import Readout
from enose.twin.calibration.heated.logged import LoggedHeater
from enose.twin.calibration.heated.model import SKEW, Chambers, Curves
from enose.twin.calibration.heated.recording import Heaters, Recording, unseen_heater
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.resolving import resolved
from enose.twin.rig import Rig
from enose.twin.sampling import Sampler

if TYPE_CHECKING:
    import xarray as xr


def predict_heated(rig: Rig, data: "xr.Dataset", heaters: Heaters | None, stimulus: Stimulus) -> np.ndarray:
    """The readings as (run, channel, sample). Every sensor of `rig` must have a changing heater."""
    is_logged = bool(heaters and heaters.logged)
    if not heaters or any(s.heating and s.heating.is_scanned == is_logged for s in rig.sensors):
        raise unseen_heater(rig.sensors[0].name)
    if logged := heaters.logged:
        _check_units(rig, logged)
    rig = resolved(rig, [WATER, *stimulus.gases])
    fitted = (rig.calibration and rig.calibration.skews) or {}
    skews = np.array([fitted.get(s.name, logged.skew) if logged else 0.0 for s in rig.sensors])
    recording = Recording.of(data, rig, heaters, stimulus.is_steady)
    points = Curves(recording, Chambers(recording, stimulus, rig)).levels({}, {SKEW: skews[None, :, None]})
    curves = zip(rig.sensors, recording.at_samples(points), strict=True)
    return np.concatenate([_read(rig.readout(s), np.exp(x) if s.is_logarithmic else x) for s, x in curves], 1)


def _check_units(rig: Rig, logged: LoggedHeater) -> None:
    words = {"V": "a voltage", "K": "a temperature"}
    for sensor in rig.sensors:
        if sensor.heating and sensor.heating.unit != logged.scale.unit:
            raise InputError(
                f"the rig sets the heater of {sensor.name} by {words[sensor.heating.unit]}, "
                f"but {logged.name} gives {words[logged.scale.unit]}"
            )


def _read(readout: Readout, responses: np.ndarray) -> np.ndarray:
    """What an ideal instrument shows of each."""
    return Sampler(readout.ideal(), 1.0, 0, "").of_responses(responses.ravel()).reshape(responses.shape)
