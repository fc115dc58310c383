"""What a recording says was put in front of its sensors, and playing that to a twin."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from enose.controllers import Sample, Schedule
from enose.controllers.device import PUMP, SETPOINT, VALVE
from enose.controllers.sample import VIAL_FILL
from enose.physics.analysers import air_co2_in, fraction_by_mass, is_by_mass
from enose.physics.compounds import CO2, WATER, odour_name
from enose.physics.errors import InputError, unknown_name
from enose.physics.spelling import option
from enose.physics.units import Quantity, conversion, is_convertible, to_unit
from enose.recordings import sample_rate, sensors
from enose.twin.calibration.climate import LoggedClimate, read_climate
from enose.twin.calibration.exposure import find_exposure
from enose.twin.device import Options, Twin
from enose.twin.rig import Conditions, Rig
from enose.twin.sources import compounds_in
from enose.twin.state import State

if TYPE_CHECKING:
    import xarray as xr

Kind = Literal["schedule", "gas", "tubes", "vial", "droplet", "odours"]
_Given = tuple[Kind, list[str], list[Sample]]
NOMINAL = 1e-4
"""An odour of unknown strength counts as 100 ppm."""
EVAPORATING = 300.0
"""Seconds that a droplet spends at 65 °C before the run starts."""
MOST_GASES = 8
LONG_REST = 1e6
"""Seconds after which any sensor has settled."""
SLOW_LOG = 120.0
"""Seconds between rows from which a log of concentrations shows neither the gas path nor the kinetics."""
ANALYSER_LOG = 5.0
"""Seconds between rows from which measured concentrations, as opposed to set-points, do not show the gas path."""
MOST_STEPS = 2000
"""Concentrations that change more often than this in a run are measured ones, which wander and do not switch."""


@dataclass(frozen=True)
class Stimulus:
    kind: Kind
    """With odours, each run holds the one gas that its label names."""
    gases: list[str]
    samples: list[Sample]
    windows: np.ndarray
    """(run, 2): when the valve opens and closes."""
    climate: LoggedClimate
    starts: np.ndarray
    """Each run's time in seconds; NaN where it is unknown."""
    interval: float
    """Seconds between samples."""
    gaps: Mapping[str, np.ndarray]
    """For each input of a slow log, (run, sample): where it has no value. In other logs a gap keeps the set-point."""
    is_timing_found: bool = False
    """Whether nothing stated the windows."""
    is_steady: bool = False
    """Whether each run's gas has been there since long before it, so that only a changing heater moves the sensors."""
    air_co2: float = 0.0
    """What was taken off a column of CO2, since a sample holds only what it adds to the air."""

    @property
    def is_slow(self) -> bool:
        """If so, a row's concentration is what that row's reading saw, so the twin gets it a row early."""
        return bool(self.gaps)

    @property
    def is_wandering(self) -> bool:
        return any(sample.schedule and len(sample.schedule.times) > MOST_STEPS for sample in self.samples)

    @property
    def is_liquid(self) -> bool:
        return self.kind in ("vial", "droplet")

    @property
    def window(self) -> np.ndarray:
        """When the valve opens and closes in a scenario: as in the earliest runs, since it can only act late."""
        return np.quantile(self.windows, 0.05, axis=0, method="lower")

    @property
    def lead(self) -> float:
        """The twin's time at the first sample."""
        return EVAPORATING if self.kind == "droplet" else self.interval if self.is_slow else 0.0

    def lead_samples(self, rate: float) -> int:
        return math.ceil(self.lead * rate - 1e-9)

    def asked(self, schedule: Schedule, times: np.ndarray) -> np.ndarray:
        """(time, gas): the set-points that the log gives at these times."""
        return schedule.fractions[np.searchsorted(schedule.times, times + self.interval / 2) - 1]

    def without_gaps(self, curves: np.ndarray) -> np.ndarray:
        """(run, channel, sample), with NaN where the stimulus is unknown."""
        if not self.gaps:
            return curves
        return np.where(np.any(list(self.gaps.values()), axis=0)[:, None], np.nan, curves)

    def notes_on_gaps(self) -> list[str]:
        shares = [f"{name} in {np.ceil(100 * gaps.mean()):.0f} %" for name, gaps in self.gaps.items() if gaps.any()]
        return [f"Rows that lack a concentration are left out: {', '.join(shares)}."] if shares else []

    def pauses(self, length: float) -> np.ndarray:
        """The seconds between each run and the one before, which lasted `length`. Infinite where it is unknown."""
        apart = np.diff(self.starts, prepend=np.nan)
        return np.where(apart > 0, np.maximum(apart - length, 0.0), np.inf)

    def play(
        self,
        rig: Rig,
        room: Conditions,
        sample: Sample,
        window: Sequence[float],
        until: float,
        rate: float,
        state: State | None = None,
    ) -> Twin:
        """A noise-free twin, run to `until` seconds after the first sample. It shows the true gases."""
        options = Options(compounds=compounds_in(sample), truth=True, noisy=False, conditions=room, tolerance=2e-4)
        twin, lead = Twin(rig, f"{rate!r} Hz", options=options), self.lead_samples(rate) / rate
        if state:
            twin.restore(state)
        twin.present(sample)
        twin.write(PUMP, 1)
        if self.kind == "droplet":
            twin.write(SETPOINT, "65 degC")
        if self.kind == "schedule":
            twin.write(VALVE, 1)
        for time, opening in ((min(window[0], until), 1), (min(window[1], until), 0), (until + 1 / rate, 0)):
            if lead + time > twin.env.now:
                twin.env.run(lead + time)
            if time < until:
                twin.write(VALVE, opening)
        return twin


def read_stimulus(
    data: "xr.Dataset", rig: Rig, inputs: Sequence[str] = (), exposure: "Sequence[Quantity] | None" = None
) -> Stimulus:
    """From input channels if there are any, else from the runs' amounts, else from their labels.

    `inputs` chooses among channels or components; ["label"] asks for the labels.
    """
    channels = [str(name) for name in data["channel"].values]
    components = [str(name) for name in data["component"].values] if "amount" in data else []
    by_folded = {name.casefold(): name for name in ["label", *components, *channels]}
    if unknown := [name for name in inputs if name.casefold() not in by_folded]:
        raise unknown_name("input", unknown[0], by_folded.values())
    named = list(dict.fromkeys(by_folded[name.casefold()] for name in inputs))
    chosen = named or [name for name, role in zip(channels, data["role"].values, strict=True) if role == "input"]
    interval, gaps = 1 / sample_rate(data), {}
    is_found, air_co2 = False, 0.0
    if chosen and set(chosen) <= set(channels):
        (kind, gases, samples), air_co2 = _scheduled(data, rig, chosen)
        if is_slow_log(data) or _is_from_analysers(data, chosen):
            gaps = {name: np.isnan(data["signal"].sel(channel=name).values) for name in chosen}
        windows = np.tile([0.0, np.inf], (len(samples), 1))
    elif set(chosen) <= set(components) or chosen == ["label"]:
        windows = _windows(data, exposure)
        is_found = not exposure and bool(np.isnan(data["exposure_start"].values).any())
        if chosen == ["label"] or not components:
            kind, gases, samples = _labelled([odour_name(label) for label in data["label"].values], NOMINAL)
        else:
            kind, gases, samples = _dosed(data, rig, chosen)
    else:
        raise InputError("the inputs must be all channels, all components, or just 'label'")
    climate = read_climate(data, rig.ambient or Conditions())
    if any(WATER in compounds_in(sample) for sample in samples):
        climate = climate.with_first_humidity()
    starts = data["start"].values
    return Stimulus(kind, gases, samples, windows, climate, starts, interval, gaps, is_found, air_co2=air_co2)


def is_slow_log(data: "xr.Dataset") -> bool:
    return round(1 / sample_rate(data)) >= SLOW_LOG


def _is_from_analysers(data: "xr.Dataset", channels: list[str]) -> bool:
    """A set-point holds for many rows, and a measurement seldom does."""
    if round(1 / sample_rate(data)) < ANALYSER_LOG:
        return False
    moves = np.abs(np.diff(data["signal"].sel(channel=channels).values))
    return bool(((moves > 0).sum(axis=(0, 2)) > 0.5 * np.isfinite(moves).sum(axis=(0, 2))).any())


def gas_name(rig: Rig, name: str) -> str:
    """The compound in a column such as `Ref.NO2` or `CO(GT)`, or else the column's own name."""
    return rig.names.compound_in(name) or name


def _fraction(rig: Rig, unit: str, name: str) -> float:
    if is_by_mass(unit):
        if not (gas := rig.names.compound_in(name)):
            raise InputError(f"input {name} is in {unit}, and its molar mass is unknown; name it after its compound")
        return fraction_by_mass(unit, rig.compound(gas).molar_mass)
    if unit and (unit == "count" or not is_convertible(unit, "ppm")):
        raise InputError(f"input {name} is in {unit}, which is not a concentration")
    return 1e-6 * conversion(unit or "ppm", "ppm")[0]


def _few(gases: list[str]) -> list[str]:
    if len(gases) > MOST_GASES:
        raise InputError(
            f"at most {MOST_GASES} gases can be told apart in mixtures; choose them with {option('inputs')}"
        )
    return gases


def _scheduled(data: "xr.Dataset", rig: Rig, channels: list[str]) -> tuple[_Given, float]:
    """And the CO2 that the air itself gives of a column."""
    asked, gases = data.sel(channel=channels), _few([gas_name(rig, name) for name in channels])
    scales = [_fraction(rig, str(unit), name) for unit, name in zip(asked["unit"].values, channels, strict=True)]
    fractions, air_co2 = asked["signal"].values.transpose(0, 2, 1) * np.array(scales), 0.0
    if CO2 in gases and (air_co2 := air_co2_in(fractions[..., gases.index(CO2)])):
        air_co2 = (rig.calibration and rig.calibration.air_co2) or air_co2
        fractions[..., gases.index(CO2)] -= air_co2
    time = data["time"].values - data["time"].values[0]
    schedules = [Schedule.held(gases, time, np.clip(run, 0, 1)) for run in fractions]
    return ("schedule", gases, [Sample("", schedule=schedule) for schedule in schedules]), air_co2


def _windows(data: "xr.Dataset", exposure: "Sequence[Quantity] | None") -> np.ndarray:
    windows = np.column_stack([data["exposure_start"].values, data["exposure_end"].values])
    if exposure is not None and (isinstance(exposure, str) or len(exposure) not in (0, 2)):
        raise InputError(f'exposure: give its start and its end, such as ("10 s", "90 s"), not {exposure!r}')
    if exposure:
        windows[:] = [to_unit(time, "s", option("exposure")) for time in exposure]
    windows -= data["time"].values[0]
    windows[np.isnan(windows[:, 1]), 1] = np.inf
    is_unknown = np.isnan(windows[:, 0])
    if is_unknown.any():
        found = find_exposure(sensors(data)["signal"].values[is_unknown], sample_rate(data))
        if found is None:
            raise InputError(
                "nothing says when the sensors were exposed, and none clearly responds; name the ppm columns with "
                f"{option('inputs')}, or give the timing, as in {option('exposure', ('10 s', '90 s'))}"
            )
        windows[is_unknown] = found
    if not ((windows[:, 0] >= 0) & (windows[:, 0] < windows[:, 1])).all():
        raise InputError(f"{option('exposure')}: give its start and then its end, in time from the first sample")
    return windows


def _labelled(names: list[str], amounts: np.ndarray | float) -> _Given:
    doses = np.broadcast_to(amounts, len(names)).tolist()
    samples = [Sample("", gas={name: dose}) for name, dose in zip(names, doses, strict=True)]
    return "odours", list(dict.fromkeys(names)), samples


def _dosed(data: "xr.Dataset", rig: Rig, chosen: list[str]) -> _Given:
    table = data["amount"].sel(component=chosen) if chosen else data["amount"].sortby("component")
    names, units = [str(name) for name in table["component"].values], [str(u) for u in table["amount_unit"].values]
    amounts, gases = table.values, [gas_name(rig, name) for name in names]
    if not (amounts >= 0).all():
        run = np.flatnonzero(~(amounts >= 0).all(axis=1))[0]
        raise InputError(
            f"run {run} has no amount; import only runs that have one, or fit by {option('inputs', 'label')}"
        )
    liquids = [gas in rig.names.compounds and rig.compound(gas).antoine_constants is not None for gas in gases]
    is_metered = "scenario" in data.attrs and "volume" not in data  # the twin records a liquid's volume
    if all(liquids) and not is_metered and all(unit == "%" or is_convertible(unit, "g/L") for unit in units):
        return _liquids(data, rig, gases, amounts, units, bool(chosen))
    if all(liquids) and not any(units) and data.attrs.get("origin") == "synthetic":
        tubes = [Sample("", tubes=dict(zip(gases, row, strict=True))) for row in amounts.tolist()]
        return "tubes", _few(gases), tubes
    is_gas = all(unit in ("ppm", "ppb") or gas in rig.names.compounds for unit, gas in zip(units, gases, strict=True))
    if is_gas:
        amounts = amounts * [_fraction(rig, unit, name) for unit, name in zip(units, names, strict=True)]
    else:  # in a unit of the user's own, 1 counts as 1 ppm
        amounts = amounts * 1e-6
    if len(gases) == 1 and gases[0].casefold() in ("concentration", "amount", "ppm"):  # of what the label names
        labels = [rig.names.compound_name(label) or odour_name(label) for label in data["label"].values]
        return _labelled(labels, amounts[:, 0])
    samples = [Sample("", gas=dict(zip(gases, row, strict=True))) for row in amounts.tolist()]
    return "gas", _few(gases), samples


def _liquids(
    data: "xr.Dataset", rig: Rig, gases: list[str], amounts: np.ndarray, units: list[str], keep_traces: bool
) -> _Given:
    densities = np.array([rig.compound(gas).density for gas in gases])
    scales = [d / 100 if unit == "%" else conversion(unit, "g/L")[0] for d, unit in zip(densities, units, strict=True)]
    masses = np.where([gas == WATER for gas in gases], 0.0, amounts * scales)
    # Beside a main ingredient, the data cannot show the response to a trace.
    kept = np.flatnonzero(masses.mean(axis=0) > (0 if keep_traces else 0.05 * masses.mean(axis=0).max()))
    if not len(kept):
        raise InputError("the liquids hold nothing but water")
    is_droplet = "volume" in data and data["volume"].dtype.kind == "f" and bool((data["volume"] <= 1000).all())
    volumes = data["volume"].values * 1e-9 if is_droplet else np.full(len(masses), VIAL_FILL)
    samples = []
    for row, volume in zip(masses, volumes.tolist(), strict=True):
        water = max(1 - (row / densities).sum(), 0.0) * rig.compound(WATER).density
        liquid = {gases[index]: float(row[index]) for index in kept} | {WATER: water}
        samples.append(Sample("", liquid, volume, in_vial=not is_droplet))
    kind: Kind = "droplet" if is_droplet else "vial"
    return kind, _few([gases[index] for index in kept]), samples
