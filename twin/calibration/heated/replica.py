"""The fitted sensors under the changes that scatter makes, to first order. The whole law would be too slow for that."""

from collections.abc import Mapping

import numpy as np

from enose.physics.parameters import Parameters
from enose.twin.calibration.heated.model import Curves
from enose.twin.calibration.heated.recording import Recording
from enose.twin.calibration.least_squares import Values
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.calibration.transport import Slots

SCATTERING = ("baseline", "sensitivity", "vacancy")
LEAST_SCATTER = 0.005
"""In ln G."""


class LinearReplica:
    """`enose.twin.calibration.replica.RunsOnTheRig`."""

    def __init__(
        self,
        curves: Curves,
        path: Mapping[str, float],
        fitted: Mapping[str, np.ndarray],
        recording: Recording,
        stimulus: Stimulus,
        slots: Slots,
    ) -> None:
        self.sensors, self.stimulus, self.seen = recording.sensors, stimulus, recording.points()
        kind, self.floors = type(self.sensors[0]), np.full(len(self.sensors), LEAST_SCATTER)
        parameters, changeable = Parameters(self.sensors, slots.names).trying(fitted), kind.changeable()

        def slopes(name: str) -> np.ndarray:
            step = changeable[name].usual / 2
            changes = (kind.changed(parameters, {name: np.full((1, 1, 1), sign * step)}) for sign in (1, -1))
            higher, lower = (curves.levels(path, {**fitted, **changed}) for changed in changes)
            return np.nan_to_num(higher - lower) / (2 * step)

        self._fitted = curves.levels(path, fitted)
        self._slopes = {name: x for name in SCATTERING if name in changeable and (x := slopes(name)).any()}
        self.delivery_names: list[str] = []
        self.sensor_names = list(self._slopes)
        self.usual = np.tile([changeable[name].usual for name in self._slopes], (len(self.sensors), 1))
        self.start = np.zeros((len(self.seen), *self.usual.shape))

    def air(self, delivery: Values, climate: Values | None = None) -> None:
        """Each run keeps the air that it had."""

    def levels(self, air: None, changes: Values) -> np.ndarray:
        return self._fitted + sum(slopes * changes[name][..., None] for name, slopes in self._slopes.items())
