"""What a study on a calibrated rig must say of it: how it was validated, and where the question goes beyond it."""

from collections.abc import Iterator

from enose.controllers.device import VALVE, VENT
from enose.physics.compounds import WATER
from enose.physics.constants import REFERENCE_HUMIDITY, REFERENCE_TEMPERATURE
from enose.physics.units import ZERO_CELSIUS
from enose.recordings import some
from enose.scenarios.samples import mass_concentration
from enose.scenarios.scenario import Scenario
from enose.twin.record import Record, Trust

NEAR = 1.25
"""An amount or a time within this factor of what was recorded is no extrapolation."""
NEAR_KELVIN, NEAR_HUMIDITY = 3.0, 0.05
MOST_REASONS = 6


def trust_lines(*scenarios: Scenario) -> list[str]:
    """For the scenarios of one study. Nothing for a rig that was not calibrated."""
    record = scenarios[0].rig.calibration
    lines = [_validation_line(record, {scenario.rig.digest() for scenario in scenarios})] if record else []
    beyond = list(dict.fromkeys(reason for scenario in scenarios for reason in extrapolations(scenario)))
    if len(beyond) > MOST_REASONS:
        beyond[MOST_REASONS:] = [f"and {len(beyond) - MOST_REASONS} more"]
    return lines + ([f"Extrapolation: {'; '.join(beyond)}."] if beyond else [])


def extrapolations(scenario: Scenario) -> list[str]:
    """Each way in which the scenario lies outside what its rig was calibrated on."""
    if (record := scenario.rig.calibration) is None:
        return []
    reasons = [*_in_climate(scenario, record), *_in_amounts(scenario, record), *_in_timing(scenario, record)]
    sensors = scenario.rig.sensors
    if others := [s.name for s in sensors if not any(source.startswith(record.recording) for source in s.fitted)]:
        reasons.append(f"{some(others)}, which the recording did not have")
    for guess in dict.fromkeys(guess for sensor in sensors for guess in sensor.guesses()):
        reasons.append(f"the {guess} on {some([sensor.name for sensor in sensors if guess in sensor.guesses()])}")
    for heater in (each for each in scenario.rig.heaters_in_words if each not in (record.heaters or ())):
        reasons.append(f"a heater that the recording did not have ({heater})")
    if scenario.rig.unit:
        reasons.append("another unit than the one that was recorded")
    return reasons


def in_words(trust: Trust) -> str:
    if trust.errors:
        return f"it predicts the second half of the log to {some([f'{k} {v}' for k, v in trust.errors.items()])}"
    parts = []
    if trust.real_interval:
        low, high = trust.real_interval
        parts.append(
            f"it forecast {trust.forecast:.0%} where real runs gave {trust.real:.0%} ({low:.0%} to {high:.0%})"
        )
        parts.append(f"a model trained on it got {trust.transfer:.0%} of real runs right")
    if trust.told_apart is not None:
        parts.append(f"its runs were told from real ones {trust.told_apart:.0%} of the time")
    return ", ".join(parts).replace("%", " %")


def _validation_line(record: Record, digests: set[str]) -> str:
    if record.validation is None:
        return f"This twin was calibrated on {record.recording}, and has not been validated."
    line = f"This twin was validated on held-out runs of {record.recording}: {in_words(record.validation)}."
    return line if digests == {record.values} else f"{line} The rig has changed since, so that may no longer hold."


def _in_climate(scenario: Scenario, record: Record) -> Iterator[str]:
    climates = [recipe.schedule.climate for recipe in scenario.recipes if recipe.schedule and recipe.schedule.climate]
    temperatures = [*scenario.ambient.temperature, *(x for each in climates for x in each.temperatures)]
    humidities = [*scenario.ambient.humidity, *(x for each in climates for x in each.humidities)]
    humidities += [recipe.humidity for recipe in scenario.recipes if recipe.humidity is not None]
    for asked, logged, usual, near, scale, zero, unit in (
        (temperatures, record.temperature, REFERENCE_TEMPERATURE, NEAR_KELVIN, 1, ZERO_CELSIUS, "°C"),
        (humidities, record.humidity, REFERENCE_HUMIDITY, NEAR_HUMIDITY, 100, 0.0, "%RH"),
    ):
        low, high = logged or (usual, usual)
        if outside := [value for value in asked if value < low - near or value > high + near]:
            farthest, *ends = (scale * (x - zero) for x in (max(outside, key=lambda x: abs(x - low)), low, high))
            seen = (
                f"was logged at {_span(*ends)} {unit}"
                if logged
                else f"had no log of its {unit}, so its response to that is assumed or absent"
            )
            yield f"{farthest:.3g} {unit}, where the rig {seen}"


def _in_amounts(scenario: Scenario, record: Record) -> Iterator[str]:
    asked: dict[tuple[str, str], list[float]] = {}
    for recipe in scenario.recipes:
        spans: list[tuple[str, str, tuple[float, ...]]] = [("gas", name, ends) for name, ends in recipe.gas.items()]
        spans += [("tubes", name, ends) for name, ends in recipe.tubes.items()]
        for name, texts in recipe.liquid.items():
            spans.append(("liquid", name, tuple(mass_concentration(scenario.rig, name, text) for text in texts)))
        if schedule := recipe.schedule:
            spans += [
                ("gas", name, (levels.max(),))
                for name, levels in zip(schedule.gases, schedule.fractions.T, strict=True)
            ]
        for source, name, ends in spans:
            asked.setdefault((source, name), []).extend(end for end in ends if end and name != WATER)
    units = {"gas": (1e6, "ppm"), "liquid": (1, "g/L"), "tubes": (1, "tubes")}
    for (source, name), amounts in asked.items():
        scale, unit = units[source]
        low, high = getattr(record, source).get(name, (0.0, 0.0))
        if outside := [amount for amount in amounts if not low / NEAR <= amount <= high * NEAR]:
            seen = f"{_span(scale * low, scale * high)} {unit}" if high else "none"
            yield f"{scale * max(outside):.3g} {unit} of {name}, where the recording had {seen}"


def _in_timing(scenario: Scenario, record: Record) -> Iterator[str]:
    settings: dict[str, float | str] = {}
    exposure = recovery = 0.0
    for phase in scenario.protocol.phases:
        settings |= phase.set
        seconds = phase.timeout if phase.duration is None else phase.duration
        if settings.get(VALVE) and not settings.get(VENT):
            exposure += seconds
        else:
            recovery += seconds
    if record.exposure and exposure > record.exposure * NEAR:
        yield f"an exposure of {exposure:.4g} s, where the recording's lasted {record.exposure:.4g} s"
    if scenario.run_count > 1 and record.recovery and recovery < record.recovery / NEAR:
        known = "takes the runs to have had" if record.shows_recovery else "saw no recovery, and only assumes one of"
        yield f"{recovery:.4g} s between exposures, where the calibration {known} {record.recovery:.4g} s"


def _span(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys(f"{end:.3g}" for end in (low, high)))
