"""Scoring a model over a scenario's matrix of ages, conditions, faults and virtual units."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from enose.classifiers.curves.targets import Names
from enose.physics.errors import InputError, unknown_name
from enose.physics.spelling import option
from enose.recordings import Progress
from enose.scenarios.feasibility import check_feasible
from enose.scenarios.parallel import Workers
from enose.scenarios.regression.amounts import Amounts
from enose.scenarios.regression.baseline import Baseline
from enose.scenarios.regression.cells import CACHE_BYTES, default_cache
from enose.scenarios.regression.gate import Gate
from enose.scenarios.regression.models import check_gives_amounts, is_trained, open_model
from enose.scenarios.regression.result import Regression
from enose.scenarios.regression.scoring import Job, fill_cache, score_unit
from enose.scenarios.scenario import Scenario, ScenarioSource, load_scenario
from enose.scenarios.sections.regression import DEFAULT_PROFILE, Case, Matrix
from enose.scenarios.trust import trust_lines
from enose.twin.drift import aged
from enose.twin.drift.profile import ProfileSource, load_profile

DEFAULT_THRESHOLD = 0.8
MAX_RUNS, MAX_CELL_BYTES = 5_000_000, 4e9
FEWEST_SAMPLES = 200


def regress(
    scenario: ScenarioSource,
    model: Any = "default",
    *,
    target: Names = None,
    within: Any = None,
    max_rmse: Any = None,
    drift: ProfileSource | None = None,
    baseline: str | Path | None = None,
    seed: int | None = None,
    retrain: bool = False,
    training_seed: int = 0,
    adapt: bool = True,
    workers: Workers | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Regression:
    """`settings` are the fields of `Gate` and `Matrix`, such as `min_accuracy="90 %"` and `units=20`.

    `model` is a name, a model file, `module:name`, an estimator or a PyTorch module. One that is not trained yet, or
    any with `retrain`, is trained on day 0 of each unit; `training_seed` draws other runs and weights for that.
    With `adapt`, a model that has such a method sees each set of runs, without labels, before it answers.

    With `target`, or a model that has learnt amounts, a run is correct if each estimate lies `within` that amount of
    the truth, by default a tenth of the scenario's range. `max_rmse` gates each age. Both take one quantity, or one
    for each target.
    """
    settings = {name: value for name, value in settings.items() if value is not None}
    gate = Gate.parse({name: settings.pop(name) for name in Gate.model_fields if name in settings})
    for name in settings.keys() - Matrix.model_fields:
        raise unknown_name("setting", name, [*Gate.model_fields, *Matrix.model_fields])
    scenario, stored = load_scenario(scenario, seed), Baseline.load(baseline) if baseline else None
    check_feasible(scenario)
    opened, workers = open_model(model, Path.cwd(), target), workers or Workers()
    if amounts := Amounts.of(scenario, opened, target, within, max_rmse):
        check_gives_amounts(opened)
    elif len(scenario.samples) < 2:
        raise InputError(
            f"the scenario has one sample, and a classifier needs two or more; for amounts, use {option('target')}"
        )
    train = retrain or not is_trained(opened)
    matrix = _matrix(scenario, settings, gate, opened, train)
    profile = load_profile(drift or scenario.drift or DEFAULT_PROFILE)
    scenario = scenario.replace(rate=matrix.rate, drift=profile, regression=matrix, age=[0.0])
    cases, units, size = _cases(scenario, train)
    if stored:
        stored.check_settings(scenario)
        stored.check_amounts(amounts)

    cache = workers.cache
    if cache is True:
        cache = size < CACHE_BYTES and default_cache()
    is_named, pool = isinstance(model, str | Path), replace(workers, cache=False)
    job = Job(scenario, cases, 0, model if is_named else None, Path.cwd(), train, adapt, training_seed, cache, amounts)
    jobs, found = [replace(job, unit=unit) for unit in range(units)], None
    if not is_named:  # an object may not survive the way to another process, so only the twin works there
        found = sum(pool.map(fill_cache, jobs, progress)) if cache and pool.jobs != 1 else None
        jobs, pool = [replace(job, model=opened) for job in jobs], Workers(1, cache=False)
    scores = pool.map(score_unit, jobs, progress)

    correct = {case: np.array([unit.correct[case] for unit in scores]) for case in cases}
    signatures = {case: np.mean([unit.signatures[case] for unit in scores], axis=0) for case in cases if case.is_gated}
    answers = stored.answers_to(correct, signatures) if stored else None
    checks = gate.against_thresholds(correct) + (gate.against_baseline(correct, answers) if answers else [])
    misses = {case: np.array([unit.misses[case] for unit in scores]) for case in cases if amounts}
    if amounts:
        checks += amounts.against_threshold(misses, gate)
        checks += amounts.against_baseline(misses, stored.misses_in(signatures)) if stored else []
    errors = {case: error for unit in scores for case, error in unit.errors.items()}
    notes = [f"The model raised {error} ({case.title}); those runs count as wrong." for case, error in errors.items()]
    if not (train or amounts) and correct[cases[0]].mean() < 1.2 / len(scenario.samples):
        notes.insert(0, "The model only guesses on day 0. If it has not learnt this rig yet, have it retrained.")
    name = str(model) if is_named else getattr(model, "__name__", type(model).__name__)
    threshold = gate.min_accuracy or DEFAULT_THRESHOLD
    reused = sum(unit.reused for unit in scores) if found is None else found
    refusals = {case: [reason for unit in scores for reason in unit.refusals.get(case, ())] for case in cases}
    return Regression(
        scenario,
        name,
        train,
        correct,
        signatures,
        threshold,
        checks,
        notes[:3] + _trust(scenario, matrix),
        reused,
        answers,
        refusals,
        amounts,
        misses,
    )


def _trust(scenario: Scenario, matrix: Matrix) -> list[str]:
    """Of a calibrated rig, in every climate that the matrix asks for."""
    ambient, shifted = scenario.ambient, []
    for stress in matrix.conditions.values():
        temperature = tuple(value + stress.temperature_change for value in ambient.temperature)
        humidity = tuple(min(max(value + stress.humidity_change, 0.0), 1.0) for value in ambient.humidity)
        shifted.append(scenario.replace(ambient=ambient.replace(temperature=temperature, humidity=humidity)))
    return trust_lines(scenario, *shifted)


def _matrix(scenario: Scenario, settings: Mapping[str, Any], gate: Gate, model: Any, train: bool) -> Matrix:
    matrix = Matrix.parse((scenario.regression or Matrix()).to_data() | dict(settings))
    if gate.min_stressed is not None and not (matrix.conditions or matrix.faults):
        raise InputError("min_stressed: the matrix has no condition or fault to hold it to")
    # Few samples keep the suite quick, but a trained model must meet the noise and timing that it knows.
    enough = max(1.0, FEWEST_SAMPLES / scenario.protocol.longest(recorded_only=True))
    known = getattr(getattr(model, "inputs_", None), "rate", None) or scenario.rate
    rate = matrix.rate or (min(scenario.rate, float(np.ceil(enough))) if train else known)
    ages = {round(age): age for age in (gate.until or 0.0, *matrix.ages)}
    manufactured = train if matrix.manufactured is None else matrix.manufactured
    return matrix.replace(rate=rate, manufactured=manufactured, ages=sorted(ages.values()))


def _cases(scenario: Scenario, train: bool) -> tuple[list[Case], int, float]:
    """With the number of units and the bytes of all runs, once it is clear that the suite can run."""
    matrix, profile, sensors = scenario.regression, scenario.drift, scenario.rig.sensors
    assert matrix is not None and profile is not None
    stresses = [*matrix.conditions.values(), *matrix.faults.values()]
    aged(scenario.rig, (), profile.replace(events=profile.events + [e for s in stresses for e in s.events]), 0.0)
    cases = matrix.cases(profile.causes({sensor.kind for sensor in sensors}), [sensor.name for sensor in sensors])
    repeats = [case.repeats for case in cases if case.kind != "sensor"] + [scenario.repeats] * train
    runs = matrix.units * len(scenario.samples) * sum(repeats)
    run_bytes = 4 * scenario.protocol.longest(recorded_only=True) * scenario.rate * len(scenario.rig.channels)
    if runs > MAX_RUNS:
        raise InputError(f"the suite would make {runs:,} runs; the limit is {MAX_RUNS:,}")
    if (largest := max(repeats) * len(scenario.samples) * run_bytes) > MAX_CELL_BYTES:
        raise InputError(f"one set of runs would take {largest / 1e9:.0f} GB of memory; lower the rate or the repeats")
    return cases, matrix.units, runs * run_bytes
