"""What a kind of sensor must say about itself. Simulation, ageing, calibration and design ask nothing else."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from pydantic import Field, model_validator

from enose.physics.air import Air
from enose.physics.compounds import WATER, Compound
from enose.physics.display import Shown
from enose.physics.heater import Heater
from enose.physics.parameters import PER_GAS, Parameters
from enose.physics.provenance import Kind, Traced, merged
from enose.physics.readouts import Adc, Electronics, Readout
from enose.physics.scatter import Changeable, Changes, Scatter
from enose.physics.schema import Spec, Unit
from enose.physics.unknowns import Clues, FirstLook, Unknown
from enose.physics.vapour import Real

Deviation = Annotated[float, Unit("", "%", high=300)]
Compounds = Callable[[str], Compound]
"""A rig's compounds by name."""
OPEN_CIRCUIT = 1e12
"""In ohm."""


class Spread(Spec):
    """How units of one part differ: standard deviations of the logarithm."""

    baseline: Deviation = 0.3
    sensitivity: Deviation = 0.25
    """Shared by all gases."""
    selectivity: Deviation = 0.1
    """Drawn for each gas."""
    kinetics: Deviation = 0.15


class Heating(NamedTuple):
    """How a sensor's heater changes. The law gets its level over `nominal` as `air.heater`."""

    heater: Heater
    unit: str
    """Of its level: "V" or "K"."""
    nominal: float
    lag: float
    """The seconds in which the sensor follows a change."""
    is_scanned: bool
    """Whether it is read as each step ends, with a channel for each."""


class Pools(Protocol):
    """A law's states, by name. Each starts at rest, and carries over from one call of the law to the next."""

    def relax(self, name: str, steady: np.ndarray, rise: Real, recovery: Real | None = None) -> np.ndarray:
        """Solve dx/dt = (steady - x) / tau, where tau is `rise` on the way up and `recovery` on the way down.

        `steady` and the result are (sensor, time). The time constants are (sensor, 1), or (sensor, time).
        """

    def first(self, name: str, values: np.ndarray) -> np.ndarray:
        """What `values` were when the sensors started, as (sensor, 1)."""


class Life(Protocol):
    """One sensor's past, for `Transducer.aged`."""

    @property
    def age(self) -> float: ...

    @property
    def profile(self) -> Any: ...

    def change(self, cause: str, aspect: object = "") -> float:
        """Of the logarithm that the profile's `cause` moves."""

    def burn_in(self, parameter: str) -> float:
        """What is left of a new sensor's departure from its settled "baseline" or "sensitivity"."""

    def trait(self, name: str) -> float:
        """A standard normal value that the sensor keeps for life."""

    def at_switch_on(self) -> "Life": ...


class Transducer(Shown, Traced):
    """A kind gives its fields, the three class values without a default, `respond` and `readout`."""

    kind: str
    name: str = Field("", max_length=200)
    """The channel's name. The default is the part's."""
    part: str | None = None
    """The catalogue entry that supplies every value not given here."""
    note: str | None = None
    unit: int | None = Field(None, ge=0)
    """Which manufactured unit this is, if not the rig's."""
    spread: Spread = Field(default_factory=Spread)
    scatter: Scatter | None = None
    """How it differs between runs, days and other groups of runs."""
    gases: dict[str, Any] = {}  # noqa: RUF012

    inert: ClassVar[Spec]
    """The entry in `gases` of a compound that has no effect."""
    strength: ClassVar[str]
    """The field of such an entry that sets how strong the response is."""
    time_constants: ClassVar[tuple[str, ...]]
    """The fields that a slower unit, or an older one, has larger."""
    uncertain: ClassVar[tuple[str, ...]] = ()
    """Further fields that a design draws anew, as far as their source leaves them in doubt."""
    ages_by: ClassVar[tuple[str, ...]] = ("baseline", "sensitivity", "burn_in")
    """The causes in a drift profile that `aged` takes up. Kinetics, selectivity and poisons act on every kind."""
    is_logarithmic: ClassVar[bool] = False
    """Whether responses are compared by their ratio, as a conductance is, and not by their difference."""
    may_lower: ClassVar[bool] = False
    """Whether a gas can lower the response. Calibration then gives each gas's `strength` a sign."""
    to_fit: ClassVar[Mapping[str, Unknown]] = {}
    """Positive parameters that calibration fits, as `about(typical, factor)`. The baseline is always fitted."""

    @model_validator(mode="after")
    def _known_scatter(self) -> Self:
        if self.scatter:
            self.scatter.check(self.changeable())
        return self

    def __repr__(self) -> str:
        return self._one_line(self.name, ", ".join(self.gases))

    @classmethod
    def as_written(cls, entry: dict[str, Any]) -> dict[str, Any]:
        """A rig file's entry before it is read. One of its fields may call for another `kind`."""
        return entry

    # The law and the readout.

    @classmethod
    @abstractmethod
    def respond(cls, p: Parameters, air: Air, pools: Pools) -> np.ndarray:
        """What an ideal instrument would see of each sensor, as (sensor, time)."""

    @abstractmethod
    def readout(self, electronics: Electronics) -> Readout: ...

    @property
    def heating(self) -> Heating | None:
        """None for a constant heater, or none at all."""
        return None

    @property
    def channels(self) -> list[str]:
        """The names of its channels. Those of steps are as in an imported Bosch file."""
        if not (heating := self.heating) or not heating.is_scanned:
            return [self.name]
        return [f"{self.name}_step{number}_{step.label}" for number, step in enumerate(heating.heater.cycle)]

    def with_heater(self, heater: Heater) -> Self:
        """For a sensor that has `heating`."""
        origins = merged({"sourced": self.sourced, "fitted": self.fitted}, {"heater": heater})
        return self.replace(**origins)

    def reading_in(self, unit: str) -> Self:
        """With its channel in `unit`, if the sensor can be read so; else as it is."""
        return self

    @classmethod
    def level(cls, response: np.ndarray) -> np.ndarray:
        """A response on the scale where it is fitted and scored."""
        return np.log(response) if cls.is_logarithmic else response

    # Compounds.

    def missing_response(self, compound: str, compounds: Compounds) -> str:
        """What the user would have to give for the response to a compound to be known; "" if it is."""
        return "" if compound in self.gases or compound == WATER else f"give the sensor's gases.{compound}"

    def explicit(self, names: Sequence[str], compounds: Compounds) -> Self:
        """With an entry for each of these compounds, and no value left to a default that follows from others."""
        return self.replace(gases=self.gases | {name: self.inert for name in names if name not in self.gases})

    def origin_of_response(self, compound: str) -> Kind:
        return self.origin_of(f"gases.{compound}.{self.strength}")[0] if compound in self.gases else "assumed"

    @property
    def forgetting(self) -> tuple[str, ...]:
        """The time constants with which it forgets a gas."""
        return self.time_constants

    # What varies from run to run.

    @classmethod
    def changeable(cls) -> Mapping[str, Changeable]:
        """The parameters that may scatter. `kinetics` stands for all time constants together."""
        names = ["baseline"] * cls.has("baseline") + ["sensitivity", *cls.time_constants]
        return dict.fromkeys(names, Changeable()) | {"kinetics": Changeable(usual=0.0)}

    @classmethod
    def changed(cls, p: Parameters, changes: Changes) -> dict[str, np.ndarray]:
        """The law's parameters under these changes, which are (sensor, 1) and may have an axis of runs in front."""
        exponents = {name: change for name, change in changes.items() if name not in ("sensitivity", "kinetics")}
        for name in cls.time_constants if "kinetics" in changes else ():
            exponents[name] = exponents.get(name, 0.0) + changes["kinetics"]
        if "sensitivity" in changes:
            exponents[PER_GAS + cls.strength] = changes["sensitivity"]
        return {name: p[name] * np.exp(exponent) for name, exponent in exponents.items()}

    @classmethod
    def resting_level(cls, p: Parameters) -> Real:
        """The part of the `level` in clean air that scatter can move, as (sensor, 1)."""
        if not cls.has("baseline"):
            return 0.0
        return cls.level(1 / p.baseline if cls._has_resistance() else p.baseline)

    # What varies between units and with age.

    def scaled(self, sensitivity: float = 1.0, gains: Mapping[str, float] | None = None, baseline: float = 1.0) -> Self:
        """With factors on the response to all gases, on that to single ones, and on the field `baseline`, if any."""
        gases = {}
        for name, entry in self.gases.items():
            gain = sensitivity * (gains or {}).get(name, 1.0)
            gases[name] = entry.replace(**{self.strength: getattr(entry, self.strength) * gain})
        return self.replace(gases=gases).multiplied({"baseline": baseline} if self.has("baseline") else {})

    @property
    def body(self) -> str:
        """Channels with the same body are one manufactured sensor: they share its departures and its ageing."""
        return self.name

    def as_unit(self, luck: Callable[[str], float]) -> Self:
        """With what differs between units beyond `spread`. `luck(name)` is a standard normal value of the unit's."""
        return self

    def aged(self, life: Life) -> Self:
        sensitivity, baseline = (life.change(name) + life.burn_in(name) for name in ("sensitivity", "baseline"))
        return self.scaled(math.exp(sensitivity), baseline=math.exp(baseline))

    def broken(self, is_open: bool) -> Self:
        """A dead sensor keeps its baseline and smells nothing. An open one reads as a broken wire."""
        dead = self.scaled(0.0)
        if not (is_open and self.has("baseline")):
            return dead
        return dead.replace(baseline=OPEN_CIRCUIT if self._has_resistance() else 0.0)

    def doubted(self, factor: Callable[[str], float]) -> Self:
        """With `factor(parameter)` on each value that might be otherwise. The strengths are drawn apart."""
        return self.multiplied({name: factor(name) for name in (*self.time_constants, *self.uncertain)})

    def multiplied(self, factors: Mapping[str, float]) -> Self:
        return self.replace(**{name: getattr(self, name) * factor for name, factor in factors.items()})

    @classmethod
    def has(cls, field: str) -> bool:
        return field in cls.model_fields

    @classmethod
    def _has_resistance(cls) -> bool:
        """Whether `baseline` is a resistance, and so the inverse of the response in clean air."""
        return any(isinstance(rule, Unit) and rule.si == "ohm" for rule in cls.model_fields["baseline"].metadata)

    # Calibration.

    @classmethod
    def blank(cls, unit: str) -> "Transducer | None":
        """A sensor to start from, if a channel's unit alone shows that it is of this kind."""
        return None

    @classmethod
    def suggested_by(cls, channel: str, unit: str, parts: Sequence[str]) -> dict[str, Any] | None:
        """A rig file's entry, if a channel's name shows that it is of this kind. `parts` are the catalogue's."""
        return None

    @classmethod
    def usual_sign(cls, compound: Compound) -> float:
        """Which way the compound moves the response, unless a recording clearly shows otherwise."""
        return 1.0

    def as_recorded(self, unit: str, rises: bool) -> Self:
        """Ready to be fitted to a channel in `unit`, which exposure raises or lowers."""
        return self.reading_in(unit)

    def after_first_look(self, look: FirstLook) -> Self:
        """With what must be taken from the readings before they can be fitted, such as an amplifier's gain."""
        return self

    @classmethod
    def unknowns(cls, clues: Clues) -> Mapping[str, Unknown]:
        return {
            name: replace(unknown, is_free=clues.is_supplied) if name.startswith(PER_GAS) else unknown
            for name, unknown in cls.to_fit.items()
        }

    @classmethod
    def from_unknowns(cls, values: Mapping[str, np.ndarray], clues: Clues) -> dict[str, np.ndarray]:
        """Trial parameters by their names in a rig file."""
        trial = {name: np.exp(value) for name, value in values.items()}
        if (strength := PER_GAS + cls.strength) in trial:
            trial[strength] = trial[strength] * clues.signs
        per_gas = (name for name in trial if name.startswith(PER_GAS))
        return trial | {name: np.where(clues.is_supplied, trial[name], clues.known[name]) for name in per_gas}

    def baseline_at(self, shift: np.ndarray) -> dict[str, np.ndarray]:
        """The field that moves the sensor's level by `shift`, with the value that does so."""
        if not self.has("baseline"):
            return {}
        baseline = getattr(self, "baseline")  # noqa: B009
        is_inverse = self._has_resistance()
        response = 1 / baseline if is_inverse else baseline
        moved = response * np.exp(shift) if self.is_logarithmic else response + shift
        return {"baseline": 1 / moved if is_inverse else moved}

    # Design.

    @property
    def power(self) -> float:
        """What it draws, in W."""
        return 0.0

    def heated(self, shares: Sequence[float]) -> list[Self]:
        """The candidates that it gives at these shares of its nominal heater voltage."""
        return [self]

    def tuned(self, lowest: float, highest: float, adc: Adc) -> Self:
        """With the readout that best resolves responses from `lowest` to `highest`."""
        return self

    def wiring(self) -> dict[str, str]:
        """What a builder must set, as text with units."""
        return {}

    def guesses(self) -> list[str]:
        """The assumed effects that its settings bring into play."""
        return []
