"""Amperometric gas cells, such as Alphasense's. All laws take and return SI values."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from enose.physics.air import Air
from enose.physics.compounds import CO2, WATER
from enose.physics.constants import REFERENCE_HUMIDITY
from enose.physics.errors import InputError
from enose.physics.rated import Rated
from enose.physics.readouts import Electronics, Meter
from enose.physics.scatter import Changeable, Changes
from enose.physics.schema import Spec, Temperature, TimeConstant, Unit, lower_keys
from enose.physics.transducer import Compounds, Parameters, Pools, Spread, Transducer
from enose.physics.units import conversion, is_convertible
from enose.physics.unknowns import Clues, FirstLook, Unknown
from enose.physics.vapour import Real

Current = Annotated[float, Unit("A", "nA", -1e12, 1e12)]
CurrentSize = Annotated[float, Unit("A", "nA", high=1e12)]
CurrentPerKelvin = Annotated[float, Unit("A/K", "nA/K", -1e12, 1e12)]
CurrentPerHumidity = Annotated[float, Unit("A", "nA/%", -1e12, 1e12)]
PerKelvin = Annotated[float, Unit("1/K", "%/K", -30, 30)]
NANOAMPERE = 1e-9
USUAL_GAIN = 8e5
"""Assumed, in V/A: 0.8 mV/nA."""
COUNT = "count"
"""A converter of unknown scale, whose every count is taken as a millivolt."""
STEEPEST_GROWTH = 0.12
"""Of a fitted zero, per K. A log of one season would otherwise predict absurd currents for another."""
CREDIBLE = 10.0
"""A known current this many times beyond what the readings show comes of a wrong unit, and is not used."""
LONG_LOG = 86400.0
"""Seconds of one continuous recording that can tell a settling zero from the day's climate."""
CLIMATE_SPREAD = 0.3
"""Assumed: the standard deviation between units of the logarithm of each climate term."""
_OF_THE_CLIMATE = ("zero_per_kelvin", "zero_per_humidity", "thermal_transient", "humidity_transient", "humidity_spike")

_ELECTRODES = {"working": "we|op1|w|wrk|work|working", "auxiliary": "ae|op2|aux|auxiliary"}
_GAS_WORDS = "no2|so2|h2s|nh3|co|no|ox|o3"
_GAP = "[^a-z0-9]*"
_PART = re.compile(rf"(?:(?<![a-z])|(?<=sense))({_GAS_WORDS}){_GAP}([ab]{_GAP}(?:4|f(?![a-z]))|b1)\d*f?")
"""Other digits are left alone, since CO_A0 is more often a MOS sensor on the pin A0."""
_GAS = re.compile(rf"(?<![a-z])(?:{_GAS_WORDS})(?![a-z0-9])")
_BARE_ELECTRODE = re.compile(r"(?<![a-z])(?:we|ae|op1|op2)(?![a-z])")


def sensitivity_factor(warming: Real, coefficient: Real, curvature: Real) -> Real:
    """The sensitivity over that at the stated temperature: exp(a dT + b dT²). It levels off in the heat."""
    return np.exp(coefficient * warming + curvature * warming**2)


def zero_shift(warming: Real, slope: Real, growth: Real) -> Real:
    """The zero current's change with temperature: slope (exp(growth dT) - 1) / growth, flat in the cold."""
    return slope * np.expm1(growth * warming) / growth


class CrossSensitivity(Spec):
    sensitivity: Annotated[float, Unit("A", "nA/ppm", -1e15, 1e15)]
    """Positive for a gas that the cell oxidises, such as CO, and negative for one that it reduces, such as NO2."""


class Electrochemical(Rated):
    """One electrode of a cell, read as a current or through a board. Values hold at `stated_at` and 50 %RH."""

    kind: Literal["electrochemical"] = "electrochemical"
    spread: Spread = Spread.model_construct(baseline=0.0, sensitivity=0.1)
    gases: dict[str, CrossSensitivity] = {}  # noqa: RUF012
    """The first is the gas that it is sold for."""
    electrode: Literal["working", "auxiliary"] = "working"
    """The auxiliary one sees no gas. Named as the working one with _AE, it is in the same manufactured cell."""
    auxiliary_factor: float = Field(1.0, ge=-100, le=100)
    """The working electrode's zero current over the auxiliary's. Alphasense calls it nT."""
    stated_at: Temperature = 293.15
    temperature_coefficient: PerKelvin = 0.006
    """Of the sensitivity."""
    temperature_curvature: Annotated[float, Unit("1/K^2", "%/K^2", -0.2, 0.2)] = 0.0
    baseline: Current = 0.0
    """The zero current."""
    baseline_spread: CurrentSize = 0.0
    """Its standard deviation between units."""
    baseline_drift: Annotated[float, Unit("A/s", "nA/year")] = 0.0
    """The standard deviation between units of its steady change."""
    zero_per_kelvin: CurrentPerKelvin = 0.0
    zero_growth: Annotated[float, Unit("1/K", "%/K", 0.01, 30)] = 0.05
    """How `zero_per_kelvin` itself grows with temperature."""
    zero_per_humidity: CurrentPerHumidity = 0.0
    thermal_transient: CurrentPerKelvin = 0.0
    """The further current just after a step in temperature, which then dies away."""
    thermal_time: TimeConstant = 1200.0
    humidity_transient: CurrentPerHumidity = 0.0
    """The same after a step in relative humidity, while the electrolyte takes up water or loses it."""
    humidity_time: TimeConstant = 9000.0
    humidity_spike: CurrentPerHumidity = 0.0
    """A quicker part of that, from the electrode's surface."""
    humidity_spike_time: TimeConstant = 300.0
    warm_up: Current = 0.0
    """The zero current above its settled value at switch-on."""
    warm_up_time: TimeConstant = 2e5
    white_noise: CurrentSize = 1e-9
    flicker_noise: CurrentSize = 0.0
    """The standard deviation of 1/f noise between 1 s and an hour."""
    reads_in: str = "nA"
    """The channel's unit: a current, or the board's voltage."""
    gain: Annotated[float, Unit("V/A", "mV/nA", -1e12, 1e12)] | None = None
    """Of the board. The default is 0.8 mV/nA, with the sign at which the cell's own gas raises the voltage."""
    offset: Annotated[float, Unit("V", "mV", -1e12, 1e12)] = 0.25
    """The board's voltage with no current."""

    inert: ClassVar = CrossSensitivity.model_construct(sensitivity=0.0)
    strength: ClassVar = "sensitivity"
    uncertain: ClassVar = ("white_noise", "flicker_noise", "zero_per_kelvin", "humidity_transient", "humidity_spike")
    may_lower: ClassVar = True

    @model_validator(mode="before")
    @classmethod
    def _named_for_its_electrode(cls, given: Any) -> Any:
        data = lower_keys(given) if isinstance(given, Mapping) else {}
        if str(data.get("electrode")).casefold() == "auxiliary" and data.get("name") == data.get("part") is not None:
            return data | {"name": f"{data['name']}_AE"}
        return given

    @field_validator("reads_in")
    @classmethod
    def _known_output(cls, unit: str) -> str:
        if not _is_output(unit):
            raise InputError(f"{unit!r} is not a current, a voltage or 'count'")
        return unit

    @field_validator("gain", "auxiliary_factor")
    @classmethod
    def _not_zero(cls, value: float | None) -> float | None:
        if value == 0:
            raise InputError("cannot be 0")
        return value

    @property
    def is_working(self) -> bool:
        return self.electrode == "working"

    @property
    def zero_share(self) -> float:
        return 1.0 if self.is_working else 1 / self.auxiliary_factor

    @property
    def has_board(self) -> bool:
        return not is_convertible(self.reads_in, "A")

    @property
    def board_gain(self) -> float:
        own = next((entry.sensitivity for gas, entry in self.gases.items() if gas != WATER), 0.0)
        return self.gain or math.copysign(USUAL_GAIN, own)

    @property
    def body(self) -> str:
        words = "|".join(_ELECTRODES.values())
        return re.sub(rf"(?i)[-_ .](?:{words})(?![a-z0-9])", "", self.name)

    @classmethod
    def respond(cls, p: Parameters, air: Air, pools: Pools) -> np.ndarray:
        """The current in A."""
        warming, dampness = air.temperature - p.stated_at, air.humidity - REFERENCE_HUMIDITY

        def transient(name: str, cause: np.ndarray, time: np.ndarray) -> np.ndarray:
            return cause - pools.relax(name, cause, time)

        zero = p.baseline + zero_shift(warming, p.zero_per_kelvin, p.zero_growth) + p.zero_per_humidity * dampness
        zero = zero + p.thermal_transient * transient("temperature", air.temperature, p.thermal_time)
        zero += p.humidity_transient * transient("electrolyte", air.humidity, p.humidity_time)
        zero += p.humidity_spike * transient("surface", air.humidity, p.humidity_spike_time)
        if p.warm_up.any():
            zero += p.warm_up * np.exp(-air.powered_for / p.warm_up_time)
        current = pools.relax("current", (p["gases.sensitivity"] * p.is_working) @ air.fractions, p.lag)
        current = current * sensitivity_factor(warming, p.temperature_coefficient, p.temperature_curvature)
        return current + zero * p.zero_share

    def readout(self, electronics: Electronics) -> Meter:
        noise = self.white_noise, self.flicker_noise
        if not self.has_board:
            return Meter(self.reads_in, conversion("A", self.reads_in)[0], *noise)
        return Meter(self.reads_in, self.board_gain * self._per_volt, *noise, offset=self.offset * self._per_volt)

    @property
    def _per_volt(self) -> float:
        return conversion("V", "mV" if self.reads_in == COUNT else self.reads_in)[0]

    def reading_in(self, unit: str) -> Self:
        return self.replace(reads_in=unit) if _is_output(unit) and unit != COUNT else self

    def missing_response(self, compound: str, compounds: Compounds) -> str:
        """CO2 and the alkanes do not react at a cell's electrodes."""
        if not self.is_working or compound == CO2 or compounds(compound).family == "alkane":
            return ""
        remedy = super().missing_response(compound, compounds)
        return remedy and f"{remedy}.sensitivity, which may be 0 nA/ppm"

    @classmethod
    def changeable(cls) -> Mapping[str, Changeable]:
        others = {name: each for name, each in super().changeable().items() if name != "baseline"}
        return {"zero": Changeable("nA", 3.0), **others}

    @classmethod
    def changed(cls, p: Parameters, changes: Changes) -> dict[str, np.ndarray]:
        values = super().changed(p, {name: x for name, x in changes.items() if name != "zero"})
        return values | {"baseline": p.baseline + NANOAMPERE * changes.get("zero", np.zeros(1))}

    @classmethod
    def resting_level(cls, p: Parameters) -> Real:
        return p.baseline * p.zero_share

    def as_unit(self, luck: Callable[[str], float]) -> Self:
        """Units also differ in how far their zeros follow the climate."""
        factors = {name: math.exp(CLIMATE_SPREAD * luck(name)) for name in _OF_THE_CLIMATE}
        return self.multiplied(factors).replace(baseline=self.baseline + self.baseline_spread * luck("zero"))

    def broken(self, is_open: bool) -> Self:
        dead = self.scaled(0.0).replace(gain=self.board_gain)
        return dead.multiplied(dict.fromkeys(("baseline", "warm_up", *_OF_THE_CLIMATE), 0.0)) if is_open else dead

    def wiring(self) -> dict[str, str]:
        if not self.has_board:
            return {}
        return {"gain": f"{self.board_gain / 1e6:.4g} mV/nA", "offset": f"{1e3 * self.offset:.4g} mV"}

    # Calibration.

    @classmethod
    def blank(cls, unit: str) -> Transducer | None:
        return cls.model_construct() if unit and is_convertible(unit, "A") else None

    @classmethod
    def suggested_by(cls, channel: str, unit: str, parts: Sequence[str]) -> dict[str, Any] | None:
        """By a name like NO2B43F_WE, `CO-B4 OP2` or no2_we. A type that `parts` lacks starts from no values."""
        series, electrodes = _read_name(channel.casefold())
        if not (_is_output(unit or "mV") and (series or electrodes)):
            return None
        part = next((part for part in parts if series and _read_name(part.casefold())[0] == series), None)
        electrode = "auxiliary" if electrodes == ["auxiliary"] else "working"
        return {"electrode": electrode} | ({"part": part} if part else {"kind": "electrochemical"})

    def as_recorded(self, unit: str, rises: bool) -> Self:
        """A channel with no unit is taken as mV. An auxiliary electrode is fitted on its own."""
        sensor = self.replace(reads_in=unit or "mV") if _is_output(unit or "mV") else self
        zero = dict.fromkeys(("baseline", *_OF_THE_CLIMATE), self.zero_share)
        sensor = sensor.multiplied(zero).replace(warm_up=0.0)
        return sensor if self.is_working else sensor.replace(auxiliary_factor=1.0)

    def after_first_look(self, look: FirstLook) -> Self:
        """Stated at the recording's temperature, and with a board that gives about its part's sensitivity."""
        sensor = self.restated(round(look.temperature - self.stated_at) + self.stated_at)
        if self.gain or not self.has_board:
            return sensor
        largest = max((abs(entry.sensitivity) for entry in sensor.gases.values()), default=0.0)
        own = {gas: x.sensitivity for gas, x in sensor.gases.items() if abs(x.sensitivity) > largest / 2}
        gains = [look.slope(gas) / self._per_volt / sensitivity for gas, sensitivity in own.items() if self.is_working]
        gain = next(filter(math.isfinite, gains), self.board_gain)
        offset = look.in_clean_air() / self._per_volt - gain * sensor.baseline
        return sensor.replace(gain=float(f"{gain:.3g}"), offset=float(f"{offset:.5g}"))

    def restated(self, temperature: float) -> Self:
        """The same cell, with its values as they are at another temperature."""
        warming = temperature - self.stated_at
        factor = sensitivity_factor(warming, self.temperature_coefficient, self.temperature_curvature)
        return self.scaled(float(factor)).replace(
            stated_at=temperature,
            temperature_coefficient=self.temperature_coefficient + 2 * self.temperature_curvature * warming,
            baseline=self.baseline + float(zero_shift(warming, self.zero_per_kelvin, self.zero_growth)),
            zero_per_kelvin=self.zero_per_kelvin * math.exp(self.zero_growth * warming),
        )

    @classmethod
    def unknowns(cls, clues: Clues) -> Mapping[str, Unknown]:
        """The currents' priors go by how far the channel moves, since a board may have any gain."""
        known, is_warmed, is_damped = clues.known, clues.temperature_varies, clues.humidity_varies
        is_working, shows_start = known.is_working > 0, clues.is_one_run and clues.duration > LONG_LOG

        def current(name: str, cause: float, is_free: bool) -> Unknown:
            """A `cause` of this size might explain the channel's whole spread."""
            size = clues.spreads / cause
            centre = np.where(is_free & (np.abs(known[name]) > CREDIBLE * size), 0.0, known[name])
            return Unknown(centre, np.abs(centre) + size, is_free)

        def time(name: str, is_free: Any) -> Unknown:
            return Unknown(np.log(known[name]), 1.0, is_free)

        # A strength is the steady response to the gas's highest concentration, which the data show directly.
        strengths = known["gases.sensitivity"] * clues.peaks
        largest = np.abs(strengths).max(axis=-1, keepdims=True)
        is_credible = largest < CREDIBLE * (clues.strengths.max(axis=-1, keepdims=True) + clues.spreads)
        is_blank = ~is_credible | (largest < clues.spreads)  # then any gas may be the cell's own
        strengths = strengths * is_credible
        doubt = clues.strengths + np.abs(strengths) + 4 * clues.spreads * is_blank
        growth = np.minimum(known.zero_growth / STEEPEST_GROWTH, 0.9)
        return {
            "gases.strength": Unknown(strengths, doubt, clues.is_supplied & is_working),
            "lag": Unknown(np.log(known.lag), 1.5, clues.shows_kinetics & is_working),
            "temperature_coefficient": Unknown(known.temperature_coefficient, 0.004, is_warmed & is_working),
            "zero_per_kelvin": current("zero_per_kelvin", 2.5, is_warmed),
            "zero_growth": Unknown(np.log(growth / (1 - growth)), 0.8, is_warmed),
            "thermal_transient": current("thermal_transient", 0.5, is_warmed),
            "thermal_time": time("thermal_time", is_warmed),
            "zero_per_humidity": current("zero_per_humidity", 1.5, is_damped),
            "humidity_transient": current("humidity_transient", 0.15, is_damped),
            "humidity_time": time("humidity_time", is_damped),
            "humidity_spike": current("humidity_spike", 0.07, is_damped and clues.shows_kinetics),
            "humidity_spike_time": time("humidity_spike_time", is_damped and clues.shows_kinetics),
            "warm_up": current("warm_up", 2.0, shows_start),
            "warm_up_time": time("warm_up_time", shows_start),
        }

    @classmethod
    def from_unknowns(cls, values: Mapping[str, np.ndarray], clues: Clues) -> dict[str, np.ndarray]:
        positive = ("lag", "thermal_time", "humidity_time", "humidity_spike_time", "warm_up_time")
        trial = {name: np.exp(value) if name in positive else value for name, value in values.items()}
        trial["zero_growth"] = STEEPEST_GROWTH / (1 + np.exp(-values["zero_growth"]))
        return {"gases.sensitivity": trial.pop("gases.strength") / clues.peaks, **trial}


def _is_output(unit: str) -> bool:
    return unit == COUNT or (bool(unit) and (is_convertible(unit, "A") or is_convertible(unit, "V")))


def _read_name(name: str) -> tuple[str, list[str]]:
    """The gas and series of a channel's part, such as "no2b4", and the electrodes that it names."""
    part, rest = _PART.search(name), _PART.sub(" ", name)
    series = re.sub(_GAP, "", part[1].replace("o3", "ox") + part[2]) if part else ""
    if not (part or _GAS.search(name) or _BARE_ELECTRODE.search(name)):
        return series, []
    return series, [key for key, words in _ELECTRODES.items() if re.search(rf"(?<![a-z])(?:{words})(?![a-z])", rest)]
