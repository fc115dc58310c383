"""From a job and a power budget to the heater profile of a rig's scanned sensors."""

from collections.abc import Mapping, Sequence
from itertools import count

from enose.physics.errors import InputError
from enose.physics.heater import Heater, stock_profiles
from enose.physics.transducer import Transducer
from enose.physics.units import ZERO_CELSIUS
from enose.recordings import Progress
from enose.scenarios.design.budget import SLACK
from enose.scenarios.design.candidates import only
from enose.scenarios.design.confirming import SCORE, Entry, confirm
from enose.scenarios.design.heater_result import HeaterDesign, Scored, Tried
from enose.scenarios.design.heater_search import ROUNDS, Screening, search_profiles
from enose.scenarios.design.job import Job
from enose.scenarios.design.profiles import USUAL_CELSIUS, Space, out_of_step, with_heater
from enose.scenarios.design.screening import read_job
from enose.scenarios.design.uncertainty import specimens_for
from enose.scenarios.parallel import Workers
from enose.scenarios.scenario import Scenario, scan_rate
from enose.scenarios.sections.design import DesignSpec
from enose.twin.rig import Rig, board_sockets

FINALISTS = 4
"""Of the designed profiles, and as many of the stock ones."""
TRIAL_SENSORS, TRIAL_UNITS = 2, 4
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
            progress(next(steps), ROUNDS + 2)

    screening = Screening(_with_first(reference, 1, others=False), job, workers)
    if not (predicted := search_profiles(screening, space, spec.profiles, done)):
        raise InputError(_what_binds(space))
    ranked = sorted(predicted, key=predicted.__getitem__)
    best_duties = {heater.profile: heater for heater in reversed(ranked) if heater.profile}
    finalists = [heater for heater in ranked if not heater.profile][:FINALISTS]
    finalists += [heater for heater in ranked if heater in best_duties.values()][:FINALISTS]
    if own := [heater for heater in _own_heater(reference.rig, space) if heater not in finalists]:
        finalists, predicted = finalists + own, predicted | screening.errors(own)
    tried = _try(_with_first(reference, TRIAL_SENSORS), job, finalists, predicted, space, workers)
    done()

    chosen, best_stock = tried[0].heater, next((one.heater for one in tried if one.heater.profile), None)
    rivals = {heater: with_heater(reference, heater) for heater in (chosen, best_stock) if heater}
    as_written = [reference] if all(map(space.scans_enough, _heaters(reference.rig))) else []
    scores = _score([*rivals.values(), *as_written], job, spec.units, workers)
    scored = dict(zip(rivals, scores, strict=False))
    done()
    return HeaterDesign(
        scenario=with_heater(written, chosen).replace(design=None),
        job=job,
        heater=chosen,
        max_power=spec.max_power or _power(reference.rig),
        chosen=scored[chosen],
        stock=scored[best_stock] if best_stock else None,
        written=scores[-1] if as_written else None,
        finalists=tried,
        left_out=[name for name in stock_profiles() if name not in best_duties],
        screened=len(predicted),
    )


def entry_of(scenario: Scenario, every_stage: bool = False) -> Entry:
    return Entry(out_of_step(scenario), [tuple(sensor.name for sensor in scenario.rig.sensors)], every_stage)


def _scanned(rig: Rig) -> list[Transducer]:
    return only(rig, list(board_sockets(rig.sensors))).sensors


def _heaters(rig: Rig) -> list[Heater]:
    """Of the scanned sensors, each once."""
    return list(dict.fromkeys(sensor.heating.heater for sensor in _scanned(rig) if sensor.heating))


def _own_heater(rig: Rig, space: Space) -> list[Heater]:
    """The one that the rig's sensors share as written, if it could be the answer."""
    heaters = _heaters(rig)
    is_allowed = len(heaters) == 1 and rig.board_heaters and space.power_of(heaters[0]) <= space.power * SLACK
    return heaters if is_allowed and space.scans_enough(heaters[0]) else []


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


def _score(scenarios: Sequence[Scenario], job: Job, units: int, workers: Workers) -> list[Scored]:
    entries = [entry_of(scenario, every_stage=True) for scenario in scenarios]
    scores = confirm(entries, job, SCORE, specimens_for("heater score", units), workers)
    return [
        Scored("; ".join(map(str, _heaters(scenario.rig))), _power(scenario.rig), score)
        for scenario, (score,) in zip(scenarios, scores, strict=True)
    ]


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
