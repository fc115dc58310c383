"""From a job and a power budget to the heater profile of a rig's scanned sensors."""

import math
from collections.abc import Mapping, Sequence
from itertools import count

from enose.controllers.protocol import Phase
from enose.physics.errors import InputError
from enose.physics.heater import Heater, stock_profiles
from enose.physics.transducer import Transducer
from enose.physics.units import ZERO_CELSIUS
from enose.recordings import Progress
from enose.scenarios.design.candidates import only
from enose.scenarios.design.confirming import SCORE, Entry, confirm
from enose.scenarios.design.heater_result import HeaterDesign, Scored, Tried
from enose.scenarios.design.heater_search import ROUNDS, Screening, search_profiles
from enose.scenarios.design.job import Job
from enose.scenarios.design.profiles import USUAL_CELSIUS, Space
from enose.scenarios.design.screening import read_job
from enose.scenarios.design.uncertainty import specimens_for
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import Scenario, scan_rate
from enose.scenarios.sections.design import DesignSpec
from enose.twin.rig import Rig, board_sockets

FINALISTS = 4
"""Of the designed profiles, and as many of the stock ones."""
TRIAL_SENSORS, TRIAL_UNITS = 2, 2
_FOR_ARRAYS = ("candidates", "keep", "avoid", "max_cost", "max_cycle", "measured_only")


def is_heater_job(rig: Rig, spec: DesignSpec) -> bool:
    if spec.heater is not None:
        return spec.heater
    return spec.tune and scan_rate(rig) is not None and not any(getattr(spec, name) for name in _FOR_ARRAYS)


def design_heater(
    written: Scenario, spec: DesignSpec, workers: Workers, progress: Progress | None = None
) -> HeaterDesign:
    if given := [name for name in _FOR_ARRAYS if getattr(spec, name)]:
        raise InputError(f"design.{given[0]} is for choosing an array, and design.heater keeps the rig's; give either")
    written = _with_size(written, spec.size)
    reference, job = read_job(written, spec)
    if not spec.own_unit:
        sensors = [sensor.replace(unit=None) for sensor in reference.rig.sensors]
        reference = reference.replace(rig=reference.rig.replace(sensors=sensors))
    space, steps = _space(reference, spec), count(1)

    def done() -> None:
        if progress:
            progress(next(steps), ROUNDS + 3)

    screening = Screening(_with_first(reference, 1, others=False), job, workers)
    designed = search_profiles(screening, space, spec.profiles, done)
    stock = screening.errors(space.stock())
    done()
    if not (designed or stock):
        raise InputError(_what_binds(space))
    best_duties = {heater.profile: heater for heater in reversed(_best_first(stock))}
    finalists = (
        _best_first(designed)[:FINALISTS] + [x for x in _best_first(stock) if x in best_duties.values()][:FINALISTS]
    )
    tried = _try(_with_first(reference, TRIAL_SENSORS), job, finalists, designed | stock, space, workers)
    done()

    chosen, best_stock = tried[0].heater, next((one.heater for one in tried if one.heater.profile), None)
    rivals = {heater: with_heater(reference, heater) for heater in (chosen, best_stock) if heater}
    entries = [entry_of(one, every_stage=True) for one in [*rivals.values(), reference]]
    *scores, own = (own[0] for own in confirm(entries, job, SCORE, specimens_for("heater score", spec.units), workers))
    done()
    scored = {
        heater: Scored(str(heater), _power(rivals[heater].rig), score)
        for heater, score in zip(rivals, scores, strict=True)
    }
    heaters = dict.fromkeys(str(sensor.heating.heater) for sensor in space.sensors if sensor.heating)
    return HeaterDesign(
        scenario=with_heater(written, chosen).replace(design=None),
        job=job,
        heater=chosen,
        max_power=spec.max_power or _power(reference.rig),
        chosen=scored[chosen],
        stock=best_stock and scored[best_stock],
        written=Scored("; ".join(heaters), _power(reference.rig), own),
        finalists=tried,
        left_out=[name for name in stock_profiles() if name not in best_duties],
        screened=len(designed) + len(stock),
    )


def with_heater(scenario: Scenario, heater: Heater) -> Scenario:
    """On all its scanned sensors. If it has no others, there is a sample for each scan, as the board gives."""
    scanned = board_sockets(scenario.rig.sensors)
    sensors = [sensor.with_heater(heater) if sensor.name in scanned else sensor for sensor in scenario.rig.sensors]
    rig = scenario.rig.replace(sensors=sensors)
    return scenario.replace(rig=rig, rate=scan_rate(rig) or scenario.rate)


def entry_of(scenario: Scenario, every_stage: bool = False) -> Entry:
    """With a pause, if runs would else begin at only a few places in the duty cycle. No real sample is so timed."""
    heater = next(sensor.heating.heater for sensor in _scanned(scenario.rig) if sensor.heating)
    scans = math.ceil(scenario.protocol.timed_length() / heater.scan_time)
    more = next(more for more in count() if math.gcd(scans + more, heater.scans + heater.sleeps) == 1)
    if more:
        pause = Phase.parse({"name": "heater pause", "duration": f"{more * heater.scan_time} s"})
        recorded = scenario.protocol.recorded_phases()
        phases = [phase.replace(record=phase in recorded) for phase in scenario.protocol.phases]
        scenario = scenario.replace(protocol=scenario.protocol.replace(phases=[*phases, pause]))
    return Entry(scenario, [tuple(sensor.name for sensor in scenario.rig.sensors)], every_stage)


def _scanned(rig: Rig) -> list[Transducer]:
    return only(rig, list(board_sockets(rig.sensors))).sensors


def _power(rig: Rig) -> float:
    return sum(sensor.power for sensor in rig.sensors)


def _with_first(scenario: Scenario, size: int, others: bool = True) -> Scenario:
    """With that many of its scanned sensors."""
    scanned = list(board_sockets(scenario.rig.sensors))
    names = [
        each.name
        for each in scenario.rig.sensors
        if (others and each.name not in scanned) or each.name in scanned[:size]
    ]
    return scenario.replace(rig=only(scenario.rig, names))


def _with_size(scenario: Scenario, size: int | None) -> Scenario:
    scanned = _scanned(scenario.rig)
    if not scanned or any(sensor.heating and sensor.heating.unit != "K" for sensor in scanned):
        raise InputError("design.heater: profiles are designed for sensors that step through temperatures, as a BME688")
    if size is None:
        return scenario
    if size > len(scanned):
        raise InputError(f"size binds: {size} sensors are wanted, and the rig has {len(scanned)} with a heater profile")
    dropped = {sensor.name for sensor in scanned[size:]}
    faults = [fault for fault in scenario.faults if fault.channel not in dropped]
    return _with_first(scenario, size).replace(faults=faults)


def _space(scenario: Scenario, spec: DesignSpec) -> Space:
    scanned, total = _scanned(scenario.rig), _power(scenario.rig)
    others = total - sum(sensor.power for sensor in scanned)
    if (limit := total if spec.max_power is None else spec.max_power) <= others + 1e-12:
        raise InputError(f"max_power binds: the limit of {limit:.4g} W leaves nothing for the heater profile")
    celsius = sorted({round(kelvin - ZERO_CELSIUS) for kelvin in spec.step_temperatures}) or list(USUAL_CELSIUS)
    return Space(scanned, limit - others, scenario.protocol.longest(recorded_only=True), celsius)


def _what_binds(space: Space) -> str:
    return (
        f"max_power binds: within {space.power:.4g} W, no profile scans often enough in a run of "
        f"{space.recorded:.4g} s; allow more power, use fewer sensors or record for longer"
    )


def _best_first(errors: Mapping[Heater, float]) -> list[Heater]:
    return sorted(errors, key=errors.__getitem__)


def _try(
    scenario: Scenario,
    job: Job,
    heaters: Sequence[Heater],
    predicted: Mapping[Heater, float],
    space: Space,
    workers: Workers,
) -> list[Tried]:
    """By the model's error on other runs than the search had. Where that is the same, the search decides."""
    entries = [entry_of(with_heater(scenario, heater)) for heater in heaters]
    scores = confirm(entries, job, "heater trial", specimens_for("heater trial", TRIAL_UNITS), workers)
    tried = [
        Tried(heater, space.power_of(heater), predicted[heater], score.error)
        for heater, (score,) in zip(heaters, scores, strict=True)
    ]
    return sorted(tried, key=lambda one: (one.trial_error, one.predicted))
