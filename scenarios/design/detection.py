"""Detection limits: the vapour that moves a sensor by three times its noise."""

import numpy as np

from enose.controllers import Sample, Schedule
from enose.controllers.device import PUMP, VALVE
from enose.physics.compounds import WATER
from enose.scenarios.scenario import Scenario
from enose.twin import Options, Twin
from enose.twin.rig import Rig

LADDER = np.geomspace(1e-4, 1e4, 17)
"""In ppm."""
STEP_SECONDS, BLANK_SECONDS = 300, 600


def detection_limits(scenario: Scenario) -> dict[str, np.ndarray]:
    """In ppm at the inlet, for each compound alone and each sensor; infinite if the ladder's top goes unseen.

    The noise is the standard deviation of single readings over ten minutes of steady, clean air. A sensor that is
    read at its steps has the limit of its best step. A heater that an actuator drives is at its nominal level.
    """
    rig = scenario.rig.reading_in("count")
    seconds = STEP_SECONDS * len(LADDER)
    blank = _readings(rig, Sample(""), seconds, 0, noisy=False)  # it moves, if a heater does
    noisy = _readings(rig, Sample(""), BLANK_SECONDS, scenario.seed, noisy=True)
    noise = np.ma.masked_invalid(noisy - blank[:, :BLANK_SECONDS]).std(axis=1).filled(np.inf)
    # A coarse converter hides the noise, and then its step sets the limit.
    steps = np.array([rig.readout(sensor).step for sensor in rig.sensors for _ in sensor.channels])
    firsts = np.cumsum([0, *(len(sensor.channels) for sensor in rig.sensors[:-1])])
    noise, limits = np.maximum(noise, steps / 12**0.5), {}
    for compound in (name for name in scenario.compounds if name != WATER):
        schedule = Schedule((compound,), STEP_SECONDS * np.arange(len(LADDER), dtype=float), 1e-6 * LADDER[:, None])
        levels = _readings(rig, Sample("", schedule=schedule), seconds, 0, noisy=False)
        by_rung = np.abs(levels - blank).reshape(len(levels), len(LADDER), STEP_SECONDS)
        shifts = np.nan_to_num(np.fmax.reduce(by_rung[..., STEP_SECONDS // 2 :], axis=2))
        rising = np.log(np.maximum.accumulate(np.maximum(shifts, 1e-300), axis=1))
        by_channel = np.exp(
            [
                np.interp(np.log(3 * sd), row, np.log(LADDER), right=np.inf)
                for sd, row in zip(noise, rising, strict=True)
            ]
        )
        limits[compound] = np.minimum.reduceat(by_channel, firsts)
    return limits


def _readings(rig: Rig, sample: Sample, seconds: int, seed: int, noisy: bool) -> np.ndarray:
    twin = Twin(rig, "1 Hz", seed, Options(noisy=noisy))
    twin.present(sample)
    twin.write(PUMP, 1)
    twin.write(VALVE, 1)
    for heating in filter(None, (sensor.heating for sensor in rig.sensors)):
        if heating.heater.actuator:
            twin.write(heating.heater.actuator, f"{heating.nominal} {heating.unit}")
    twin.env.run(seconds)
    return twin.samples(rig.channels, range(seconds)).astype(float)
