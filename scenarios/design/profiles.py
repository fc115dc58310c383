"""The heater profiles that a Bosch board can run within a budget, and small changes to them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from enose.controllers.protocol import Phase
from enose.physics.heater import BOSCH_COUNT, Heater, bosch_steps, stock_profiles
from enose.physics.transducer import Transducer
from enose.physics.units import ZERO_CELSIUS
from enose.recordings.bosch_config import STEPS
from enose.recordings.steps import LONGEST_SLEEP
from enose.scenarios.design.budget import SLACK
from enose.scenarios.scenario import Scenario, scan_rate
from enose.twin.rig import board_sockets

TESTED_CELSIUS, TESTED_COUNTS, TESTED_SLEEP = (100, 320), (2, 43), 108.0
"""What the real recordings span that the BME688's law was held against. The sleep is in seconds."""
USUAL_CELSIUS = range(TESTED_CELSIUS[0], TESTED_CELSIUS[1] + 1, 20)
SCANS = (1, 2, 3, 5)
"""In a row, before a sleep."""
FEWEST_SCANS = 12
"""Of a designed profile in a run, asleep or awake. Models take fewer samples for a table, and not for a curve."""


class Shape(NamedTuple):
    """A profile as the search changes it. It sleeps no longer than the budget demands."""

    celsius: tuple[int, ...]
    counts: tuple[int, ...]
    scans: int

    @classmethod
    def of(cls, heater: Heater) -> "Shape":
        celsius = tuple(round(step.level - ZERO_CELSIUS) for step in heater.cycle)
        return cls(celsius, tuple(round(step.duration / BOSCH_COUNT) for step in heater.cycle), heater.scans)


@dataclass(frozen=True)
class Space:
    sensors: Sequence[Transducer]
    """They all get the same heater."""
    power: float
    """The most that they may draw together."""
    recorded: float
    """The seconds of a run."""
    celsius: Sequence[int]

    def power_of(self, heater: Heater) -> float:
        return sum(sensor.with_heater(heater).power for sensor in self.sensors)

    def scans_enough(self, heater: Heater) -> bool:
        """Otherwise a run could miss the exposure."""
        return (heater.sleeps + 1) * heater.scan_time <= LONGEST_SLEEP * self.recorded

    def stock(self) -> Iterator[Heater]:
        """Each of Bosch's profiles under each duty cycle that comes as near to the budget as it can, or to half."""
        for name in stock_profiles():
            for scans in SCANS:
                for share in (1.0, 0.5):
                    if heater := self._within(Heater.parse({"profile": name, "scans": scans}), share * self.power):
                        yield heater

    def heater(self, shape: Shape) -> Heater | None:
        """None if its runs would have too few scans."""
        awake = Heater(steps=bosch_steps(zip(shape.celsius, shape.counts, strict=True)), scans=shape.scans)
        heater = self._within(awake, self.power) if awake.scan_time * FEWEST_SCANS <= self.recorded else None
        return heater if heater and heater.sleeps * heater.scan_time <= TESTED_SLEEP else None

    def drawn(self, rng: np.random.Generator) -> Shape:
        """A few plateaus, each read early and late, in a scan of any length that a run has room for."""
        plateaus = rng.choice(self.celsius, rng.integers(2, 7))
        plateaus[:2] = min(self.celsius), max(self.celsius)
        celsius = rng.permutation(plateaus)[np.sort(np.arange(STEPS) % len(plateaus))]
        weights = np.exp(rng.normal(0, 1, STEPS)) / celsius ** rng.uniform(0, 2)  # cold steps cost little
        total = self.recorded / FEWEST_SCANS / BOSCH_COUNT * math.exp(-rng.uniform(0, 1.5))
        return self._shape(celsius, weights * total / weights.sum(), rng.choice(SCANS))

    def changed(self, shape: Shape, rng: np.random.Generator) -> Shape:
        celsius, counts, scans = np.array(shape.celsius, float), np.array(shape.counts, float), shape.scans
        for change in rng.integers(6, size=rng.integers(1, 4)):
            step, other = rng.integers(STEPS, size=2)
            if change == 0:
                celsius[step] = rng.choice(self.celsius)
            elif change == 1:
                celsius[celsius == celsius[step]] += rng.normal(0, 50)
            elif change == 2:
                counts *= np.exp(rng.normal(0, 0.6, STEPS))
            elif change == 3:
                counts *= np.exp(rng.normal(0, 0.5))
            elif change == 4:
                celsius, counts = (np.insert(np.delete(x, step), other, x[step]) for x in (celsius, counts))
            else:
                scans = rng.choice(SCANS)
        return self._shape(celsius, counts, scans)

    def _shape(self, celsius: np.ndarray, counts: np.ndarray, scans: int) -> Shape:
        nearest = np.array(self.celsius)[np.abs(celsius[:, None] - self.celsius).argmin(axis=1)]
        whole = np.rint(counts).clip(*TESTED_COUNTS).astype(int)
        return Shape(tuple(nearest.tolist()), tuple(whole.tolist()), int(scans))

    def _within(self, awake: Heater, power: float) -> Heater | None:
        """With the fewest sleeps that keep it within `power`. None if it then scans too seldom."""
        sleeps = math.ceil(awake.scans * (self.power_of(awake) / (power * SLACK) - 1))
        heater = awake.replace(sleeps=sleeps) if sleeps > 0 else awake.replace(scans=1)
        return heater if self.scans_enough(heater) else None


def with_heater(scenario: Scenario, heater: Heater) -> Scenario:
    """On all its scanned sensors. If it has no others, there is a sample for each scan, as the board gives."""
    scanned = board_sockets(scenario.rig.sensors)
    sensors = [sensor.with_heater(heater) if sensor.name in scanned else sensor for sensor in scenario.rig.sensors]
    rig = scenario.rig.replace(sensors=sensors)
    return scenario.replace(rig=rig, rate=scan_rate(rig) or scenario.rate)


def out_of_step(scenario: Scenario) -> Scenario:
    """With a pause, if runs would else begin at only a few places in the duty cycle. No real sample is so timed."""
    heater = next(own.heater for sensor in scenario.rig.sensors if (own := sensor.heating) and own.is_scanned)
    scans = math.ceil(scenario.protocol.timed_length() / heater.scan_time)
    more = next(more for more in count() if math.gcd(scans + more, heater.scans + heater.sleeps) == 1)
    if more:
        pause = Phase.parse({"name": "heater pause", "duration": f"{more * heater.scan_time} s"})
        recorded = scenario.protocol.recorded_phases()
        phases = [phase.replace(record=phase in recorded) for phase in scenario.protocol.phases]
        scenario = scenario.replace(protocol=scenario.protocol.replace(phases=[*phases, pause]))
    return scenario


def beyond_the_data(heater: Heater) -> list[str]:
    """Each way in which a heater lies outside what the law was held against."""
    celsius, counts, _ = Shape.of(heater)
    reasons = [
        f"steps of {' and '.join(map(str, outside))} {unit}, where real ones had {low} to {high}"
        for values, (low, high), unit in ((celsius, TESTED_CELSIUS, "°C"), (counts, TESTED_COUNTS, "counts"))
        if (outside := sorted({value for value in values if not low <= value <= high}))
    ]
    if (sleep := heater.sleeps * heater.scan_time) > TESTED_SLEEP:
        reasons.append(f"a sleep of {sleep:.0f} s, where real ones lasted {TESTED_SLEEP:.0f} s")
    return reasons
