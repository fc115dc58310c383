"""The protocol's four settings, and load resistors that suit them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from enose.controllers.protocol import Phase
from enose.physics.errors import InputError
from enose.physics.transducer import Transducer
from enose.physics.units import ZERO_CELSIUS, to_unit
from enose.scenarios.campaign import campaign_runs, make_twin
from enose.scenarios.design.job import with_recipes
from enose.scenarios.planning import plan
from enose.scenarios.samples import DROPLET, Recipe
from enose.scenarios.scenario import Scenario
from enose.scenarios.sections.design import DesignSpec
from enose.twin.rig import Conditions

SHORTEST_PHASES = 5.0
_OPTIONS = {"dose": "doses", "temperature": "temperatures", "exposure": "exposures", "cleaning": "cleanings"}


class Setting(NamedTuple):
    """In SI units, and None where the scenario has no such thing."""

    dose: float | None
    temperature: float | None
    exposure: float | None
    cleaning: float | None


@dataclass(frozen=True)
class Tuned:
    """A scenario with what a few noise-free runs show of it."""

    scenario: Scenario
    cycle: float
    carry_over: np.ndarray
    """For each sensor, the most that is left of earlier samples as a run begins, as a share of its response.

    NaN for one whose runs begin at different places in its heater's cycle."""
    responses: np.ndarray
    """(sensor, 2): the lowest and the highest."""

    @property
    def setting(self) -> Setting:
        return setting_of(self.scenario)

    def clips(self, index: int) -> bool:
        rig = self.scenario.rig
        return any(rig.readout(rig.sensors[index]).clips(response) for response in self.responses[index])


def setting_of(scenario: Scenario) -> Setting:
    phases, samples = scenario.protocol.phases, scenario.recipes
    doses = [sample.volume or DROPLET for sample in samples if sample.liquid and not sample.headspace]
    hottest = max(phase.temperature or 0 for phase in phases)
    roles = list(zip(_roles(scenario), phases, strict=True))
    times = [sum(phase.duration or 0 for role, phase in roles if role == name) for name in ("exposure", "cleaning")]
    if any(sample.schedule for sample in samples):
        times = [0, 0]
    temperature = hottest if doses and hottest > ZERO_CELSIUS else None
    return Setting(max(doses, default=None), temperature, times[0] or None, times[1] or None)


def options(scenario: Scenario, spec: DesignSpec) -> dict[str, list[float]]:
    """The values to try for each setting that the scenario has."""
    now, ceiling, result = setting_of(scenario)._asdict(), scenario.protocol.interlock.limit, {}
    for name, field in _OPTIONS.items():
        value, given = now[name], getattr(spec, field)
        if given and (value is None or not spec.tune):
            raise InputError(f"design.{field}: {'the scenario has no such setting' if spec.tune else 'tuning is off'}")
        if name == "temperature" and given and max(given) >= ceiling:
            raise InputError(f"design.temperatures: stay below the interlock's {ceiling - ZERO_CELSIUS:g} °C")
        if value is not None and spec.tune:
            usual = {
                "dose": [value / 4, value, min(value * 4, 1e-6)],
                "temperature": [value - 15, value, max(min(value + 15, ceiling - 10), value)],
            }.get(name) or [value, *(round(max(value * share, SHORTEST_PHASES)) for share in (0.2, 0.5, 1.5))]
            if name == "temperature" and usual[0] < scenario.ambient.temperature[1] + 10:
                usual = usual[1:]  # the block has no cooling
            result[name] = sorted({*(given or usual)})
    return result


def with_setting(scenario: Scenario, setting: Setting) -> Scenario:
    now = setting_of(scenario)
    scales = {name: new / old for name, new, old in zip(Setting._fields, setting, now, strict=True) if new and old}

    def dosed(recipe: Recipe) -> Recipe:
        is_droplet = recipe.liquid and not recipe.headspace
        return recipe.replace(volume=(recipe.volume or DROPLET) * scales["dose"]) if is_droplet else recipe

    if scales.get("dose", 1) != 1:
        scenario = with_recipes(scenario, dosed)
    phases, warmer = [], (setting.temperature or 0) - (now.temperature or 0)
    for role, phase in zip(_roles(scenario), scenario.protocol.phases, strict=True):
        if phase.duration and scales.get(role, 1) != 1:
            phase = phase.replace(duration=max(math.floor(phase.duration * scales[role] + 1e-6), 1.0))
        phases.append(_warmed(phase, now.temperature or 0, warmer) if warmer else phase)
    return scenario.replace(protocol=scenario.protocol.replace(phases=phases))


def tuned(scenario: Scenario, spec: DesignSpec, setting: Setting, may_shorten: tuple[str, ...] = ()) -> Tuned:
    """The scenario with `setting` and loads for it. The times in `may_shorten` give way to the limit on the cycle."""
    result = _pilot(with_setting(scenario, setting))
    times = {name: time for name in may_shorten if (time := getattr(setting, name))}
    if times and (excess := result.cycle - (spec.max_cycle or math.inf)) > 0:
        spare = sum(max(time - SHORTEST_PHASES, 0) for time in times.values())
        share = max(1 - excess / max(spare, 1e-9), 0)
        shorter = {n: min(t, math.floor(SHORTEST_PHASES + share * (t - SHORTEST_PHASES))) for n, t in times.items()}
        result = _pilot(with_setting(scenario, setting._replace(**shorter)))
    if not spec.tune:
        return result
    rig = result.scenario.rig
    sensors = [
        sensor.tuned(low, high, rig.adc)
        for sensor, (low, high) in zip(rig.sensors, result.responses.tolist(), strict=True)
    ]
    return replace(result, scenario=result.scenario.replace(rig=rig.replace(sensors=sensors)))


def _roles(scenario: Scenario) -> Iterator[str]:
    recorded, held = scenario.protocol.recorded_phases(), {"pump": 0.0, "valve": 0.0, "vent": 0.0}
    has_exposed = is_heated = False
    for phase in scenario.protocol.phases:
        held |= {name: to_unit(value, "") for name, value in phase.set.items() if name in held}
        is_heated = is_heated if phase.temperature is None else phase.temperature > ZERO_CELSIUS
        is_recorded = any(phase is other for other in recorded)
        is_exposing = bool(is_recorded and held["valve"] and not held["vent"])
        is_purging = held["pump"] and not (is_recorded or is_heated or held["valve"])
        has_exposed |= is_exposing
        yield "exposure" if is_exposing else "cleaning" if has_exposed or is_purging else ""


def _warmed(phase: Phase, hottest: float, warmer: float) -> Phase:
    if phase.temperature == hottest:
        phase = phase.replace(temperature=hottest + warmer)
    if phase.until and phase.until.channel == "evaporator":
        marks = {name: to_unit(mark, "K") for name in ("at", "above") if (mark := getattr(phase.until, name))}
        moved = {n: f"{mark + warmer - ZERO_CELSIUS:.6g} degC" for n, mark in marks.items() if mark > hottest - 10}
        phase = phase.replace(until=phase.until.replace(**moved))
    return phase


def _starts_alike(sensor: Transducer) -> bool:
    heating = sensor.heating
    return not heating or bool(heating.heater.actuator) or (heating.is_scanned and not heating.heater.sleeps)


def _pilot(scenario: Scenario) -> Tuned:
    """Each sample in turn, in the coldest room, where heating takes longest, and with nothing to clip."""
    rig = scenario.rig.reading_in("ohm").replace(adc=scenario.rig.adc.replace(reference=scenario.rig.adc.supply))
    room = Conditions().replace(
        temperature=scenario.ambient.temperature[0], humidity=np.mean(scenario.ambient.humidity)
    )
    # A noise-free thermometer looks frozen.
    protocol = scenario.protocol.replace(interlock=scenario.protocol.interlock.replace(frozen_after=math.inf))
    repeats = max(math.ceil(4 / len(scenario.samples)), *(len(sample.series) for sample in scenario.samples.values()))
    steady = scenario.variation.replace(scatter=0.0)  # a baseline that scatters would pass for carry-over
    pilot = scenario.replace(rig=rig, protocol=protocol, repeats=repeats, order="cycled", variation=steady)
    planned = [replace(item, conditions=room) for item in plan(pilot)]
    twin = make_twin(pilot, noisy=False, conditions=room)
    runs = list(campaign_runs(pilot, twin, planned))
    readouts = [twin.rig.readout(sensor) for sensor in twin.rig.sensors for _ in sensor.channels]
    responses = [np.array([x.inverse(row) for x, row in zip(readouts, run.signal, strict=False)]) for run in runs]
    whole = np.hstack(responses)
    spans = np.column_stack([np.fmin.reduce(whole, axis=1), np.fmax.reduce(whole, axis=1)])
    starts = np.column_stack([response[:, 0] for response in responses])
    carry_over = np.abs(starts - starts[:, :1]).max(axis=1) / np.maximum(np.ptp(spans, axis=1), 1e-30)
    firsts = np.cumsum([0, *(len(sensor.channels) for sensor in rig.sensors[:-1])])
    spans = np.column_stack([np.fmin.reduceat(spans[:, 0], firsts), np.fmax.reduceat(spans[:, 1], firsts)])
    carry_over = np.where(list(map(_starts_alike, rig.sensors)), np.maximum.reduceat(carry_over, firsts), np.nan)
    return Tuned(scenario, max(float(np.ptp(list(run.phases.values()))) for run in runs), carry_over, spans)
