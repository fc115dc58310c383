"""A rig at a later date: a pure function of its profile, its unit, calendar time and exposure."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from enose.physics import drift as laws
from enose.physics.errors import InputError, unknown_name
from enose.physics.noise import stream, stream_key
from enose.physics.scatter import DAY
from enose.physics.transducer import Transducer
from enose.physics.units import ZERO_CELSIUS, Quantity
from enose.twin.drift.profile import AGE, Profile, ProfileSource, Wander, load_profile
from enose.twin.resolving import resolved
from enose.twin.rig import Conditions, Rig

LARGEST_CHANGE = 5.0
"""Of a logarithm. A sensor that has come this far is useless, and the solver need not follow it further."""


@dataclass(frozen=True)
class Life:
    """One sensor in one array, from when it was fitted until now."""

    profile: Profile
    array: object
    part: str
    sensor: str
    now: float
    fitted: float = 0.0
    switched_on: float = 0.0

    @property
    def age(self) -> float:
        return self.now - self.fitted

    def change(self, cause: str, aspect: object = "") -> float:
        """Of the logarithm that the profile's `cause` moves. Each `aspect`, such as a gas, has paths of its own."""
        if not self.age:
            return 0.0
        wander: Wander = getattr(self.profile, cause)
        total, rest = wander.trend * laws.root_time(self.age), 1 - wander.shared
        owners = (), (self.part,), (self.part, self.sensor, self.fitted)
        shares = wander.shared, rest * wander.by_part, rest * (1 - wander.by_part)
        for owner, share in zip(owners, shares, strict=True):
            if share and (wander.spread or wander.scatter):
                names = (self.array, cause, aspect, *owner)
                total += share**0.5 * laws.wander(names, self.fitted, self.now, wander.spread, wander.scatter)
        return min(max(total, -LARGEST_CHANGE), LARGEST_CHANGE)

    def trait(self, name: str) -> float:
        """A standard normal value that the sensor keeps for life."""
        return stream("drift", self.array, name, self.sensor, self.fitted).standard_normal()

    def burn_in(self, parameter: str) -> float:
        return laws.burn_in(self.age, self.profile.burn_in.time) * getattr(self.profile.burn_in, parameter)

    def at_switch_on(self) -> "Life":
        return replace(self, now=max(self.switched_on, self.fitted))

    def has_died(self) -> bool:
        if (life := self.profile.mean_life) is None:
            return False
        return 0.5 * math.erfc(self.trait("life") / 2**0.5) > math.exp(-self.age / life)

    def poisoned(self, exposure: Mapping[str, float]) -> float:
        poisoning = self.profile.poisoning
        doses = [(name, fraction * self.age) for name, fraction in poisoning.air.items()]
        doses += [(name, dose * (self.age / self.now if self.now else 1.0)) for name, dose in exposure.items()]
        halving = {name.casefold(): dose for name, dose in poisoning.halved_by.items()}
        total = sum(dose / halving.get(name.casefold(), math.inf) for name, dose in doses)
        change = total and laws.poisoning(total * math.exp(poisoning.spread * self.trait("poisoning")))
        return max(change, -LARGEST_CHANGE)


def aged(
    rig: Rig,
    compounds: str | Iterable[str],
    profile: ProfileSource,
    age: "Quantity | float",
    unit: int | None = None,
    *,
    exposure: Mapping[str, float] | None = None,
    seed: int = 0,
    switched_on: float | None = None,
) -> Rig:
    """`rig`, resolved for `compounds`, at an `age` such as "12 months", or in seconds.

    `unit` is the manufactured copy, by default the rig's own. Each ages in its own way, and in another for each `seed`.
    `exposure` is mole fraction times seconds for each compound so far; a replaced sensor has had its share by time.
    A crystal that reads its shift, not its frequency, was zeroed at the age `switched_on`, by default just now.
    """
    profile, now = load_profile(profile), age_in_seconds(age)
    rig = rig if unit is None else rig.replace(unit=unit)
    fitted, broken = _history(profile, [sensor.name for sensor in rig.sensors], now)
    copies = [
        s.replace(unit=1 + stream_key(rig.unit, seed, "spare", fitted[s.name])) if s.name in fitted else s
        for s in rig.sensors
    ]
    rig, sensors = resolved(rig.replace(sensors=copies), compounds), []
    for sensor in rig.sensors:
        times = now, fitted.get(sensor.name, 0.0), now if switched_on is None else switched_on
        life = Life(profile, (rig.unit, seed), sensor.part or sensor.body, sensor.body, *times)
        older = _aged(sensor, life, exposure or {})
        failure = broken.get(sensor.name) or ("dead" if life.has_died() else "")
        sensors.append(older.broken(is_open=failure == "open") if failure else older)
    return rig.replace(sensors=sensors)


def conditions_at(conditions: Conditions, profile: Profile, time: float) -> Conditions:
    """`conditions` with the hour's and the season's swing, `time` seconds after day 0."""
    climate = profile.climate
    warmer = laws.climate_swing(time, climate.daily_temperature, climate.seasonal_temperature)
    damper = laws.climate_swing(time, climate.daily_humidity, climate.seasonal_humidity)
    return conditions.replace(
        temperature=min(max(conditions.temperature + warmer, ZERO_CELSIUS - 20), ZERO_CELSIUS + 80),
        humidity=min(max(conditions.humidity + damper, 0.0), 1.0),
    )


def age_in_seconds(age: "Quantity | float") -> float:
    if not isinstance(age, int | float):
        return AGE.parse(age)
    if not 0 <= age <= 1.5 * laws.LONGEST_AGE:
        raise InputError(f"an age of {age:g} s is not between 0 and 30 years")
    return float(age)


def _history(profile: Profile, names: list[str], now: float) -> tuple[dict[str, float], dict[str, str]]:
    """When sensors were last replaced, and how they have broken since."""
    for event in profile.events:
        if event.sensor is not None and event.sensor not in names:
            raise unknown_name("sensor in a drift event", event.sensor, names)
    fitted, broken = dict[str, float](), dict[str, str]()
    for event in sorted((event for event in profile.events if event.at <= now), key=lambda event: event.at):
        for name in names if event.sensor is None else [event.sensor]:
            broken[name] = "" if event.kind == "replaced" else event.kind
            fitted |= {name: event.at} if event.kind == "replaced" else {}
    return fitted, broken


def _aged(sensor: Transducer, life: Life, exposure: Mapping[str, float]) -> Transducer:
    """By what acts on every kind, and then by the kind's own causes."""
    poisoned = life.poisoned(exposure)
    slower = life.change("kinetics") - life.profile.poisoning.slowing * poisoned
    times = {name: math.exp(slower + life.change("shape", name)) for name in sensor.time_constants}
    gains = {name: math.exp(poisoned + life.change("selectivity", name)) for name in sensor.gases}
    older = sensor.scaled(gains=gains).multiplied(times).aged(life)
    return older.replace(scatter=sensor.scatter and sensor.scatter.less(DAY, _daily_scatter(sensor, life.profile)))


def _daily_scatter(sensor: Transducer, profile: Profile) -> dict[str, float]:
    """What the profile itself changes from day to day, which the sensor's own scatter must not add again."""

    def of(cause: str) -> float:
        return getattr(profile, cause).scatter if cause in profile.taken_up(sensor.ages_by) else 0.0

    return {
        "baseline": of("baseline"),
        "sensitivity": math.hypot(of("sensitivity"), of("coating"), profile.selectivity.scatter),
        "kinetics": profile.kinetics.scatter,
        **dict.fromkeys(sensor.time_constants, profile.shape.scatter),
    }
