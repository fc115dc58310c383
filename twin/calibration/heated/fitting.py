"""Fitting sensors whose heater changes: the values that all runs share, then how each run departs from them."""

from dataclasses import replace

import numpy as np

from enose.physics.compounds import label_of
from enose.physics.errors import InputError
from enose.physics.parameters import PER_GAS, Parameters
from enose.physics.spelling import option
from enose.physics.units import to_unit
from enose.physics.unknowns import Clues
from enose.twin.calibration import result
from enose.twin.calibration.each_run import fit_each_run
from enose.twin.calibration.fitted_rig import DRAWS, Found, baseline_found, credited
from enose.twin.calibration.heated.logged import LoggedHeater
from enose.twin.calibration.heated.model import SKEW, Chambers, Curves
from enose.twin.calibration.heated.recording import Heaters, Recording, in_clean_air, stimulus_of
from enose.twin.calibration.heated.replica import LinearReplica
from enose.twin.calibration.heated.starting import starting_sensors
from enose.twin.calibration.least_squares import SHARED, Problem, Term, Values
from enose.twin.calibration.model import FEWEST_RUNS, SETTLED, highest_fractions
from enose.twin.calibration.observations import guess_adc, quiet_median
from enose.twin.calibration.result import Calibration, Estimate
from enose.twin.calibration.scatter import FittedScatter, fit_scatter
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.calibration.task import Outcome, Task, with_compounds_of
from enose.twin.calibration.terms import KindTerms, path_terms, with_path
from enose.twin.calibration.uncertainty import plausible_unknowns
from enose.twin.rig import Rig

STEPS = 30_000
"""About this many steps of one sensor are simulated for each trial, over all sensors and runs."""
MOST_RUNS = 24
"""That set the shared values, unless there are many labels. All show the scatter."""
USUAL_STRENGTH = 0.7
USUAL_DELAY = 2.0
LEAST_MISFIT = {True: 0.03, False: 0.005}
"""In ln G, for scans and for whole curves. A scan has so few readings that it would fit too well."""
POOR = 0.2
"""A usual misfit in ln G from which a sensor is named."""


class HeatedModel:
    """The terms to fit, and the readings that their values give."""

    def __init__(
        self, recording: Recording, stimulus: Stimulus, rig: Rig, runs: set[int], logged: LoggedHeater | None
    ) -> None:
        self.recording, self.stimulus, self.sensors, self._runs = recording, stimulus, recording.sensors, runs
        chambers = Chambers(recording, stimulus, rig)
        self.slots, self.curves, self.seen = chambers.slots, Curves(recording, chambers), recording.points()
        self.is_scanned = bool(self.sensors[0].heating and self.sensors[0].heating.is_scanned)
        self.terms = {} if stimulus.is_steady else path_terms(stimulus, rig, USUAL_DELAY)
        self.path_names = list(self.terms)
        clues = self._clues(rig, chambers.fractions(tuple(self.path(self._centres()).items())))
        places = list(range(len(self.sensors)))
        self.groups = [KindTerms(type(self.sensors[0]), places, clues, self.slots, len(places), False)]
        self.terms |= {name: self._shared(name, term) for name, term in self.groups[0].terms.items()}
        skew, owners = np.full((1, len(places)), logged.skew if logged else 0.0), np.array([places])
        self.terms[SKEW] = Term(owners, skew, logged.interval / 2, step=0.01) if logged else Term(SHARED - 1, skew, 1.0)
        misses = self.differences(self._centres() | {"level": np.zeros((1, len(places)))})
        self.terms["level"] = Term(owners, -np.nan_to_num(quiet_median(misses, (0, 2)))[None], 1.0)

    def path(self, values: Values) -> dict[str, float]:
        return {name: np.asarray(values[name]).item() for name in self.path_names}

    def trial(self, values: Values) -> dict[str, np.ndarray]:
        baselines = [s.baseline_at(x[None])["baseline"] for s, x in zip(self.sensors, values["level"][0], strict=True)]
        return self.groups[0].trial(values) | {"baseline": np.array([baselines]), SKEW: values[SKEW][..., None]}

    def differences(self, values: Values) -> np.ndarray:
        return self.curves.levels(self.path(values), self.trial(values), self._runs) - self.seen

    def _centres(self) -> dict[str, np.ndarray]:
        return {name: term.centre for name, term in self.terms.items()}

    def _shared(self, name: str, term: Term) -> Term:
        """The scanned sensors of a board are one part. Each has only its own baseline and strength of response."""
        if not self.is_scanned or f"{PER_GAS}strength" in name or len({s.part for s in self.sensors}) > 1:
            return term
        owners = np.where(term.owners < 0, -1, term.owners // len(self.sensors))
        centre = np.broadcast_to(np.mean(term.centre, axis=1, keepdims=True), term.centre.shape)
        return replace(term, owners=owners, centre=centre)

    def _clues(self, rig: Rig, fractions: np.ndarray) -> Clues:
        names, stimulus = self.slots.names, self.stimulus
        shape = len(fractions), len(self.sensors), len(names)
        signs = [[self.sensors[0].usual_sign(rig.compound(gas)) for gas in gases] for gases in self.slots.gases]
        doses = {dose for sample in stimulus.samples for dose in sample.gas.values() if dose}
        return Clues(
            known=Parameters(self.sensors, names),
            peaks=highest_fractions(fractions, self.slots.gases)[:, None],
            strengths=np.full(shape, USUAL_STRENGTH),
            signs=np.broadcast_to(np.array(signs)[:, None], shape),
            molar_masses=np.array([[[rig.compound(gas).molar_mass for gas in names]]]),
            is_supplied=self.slots.is_supplied,
            amounts_vary=stimulus.kind == "schedule" or stimulus.is_liquid or len(doses) > 1,
            humidity_varies=stimulus.climate.varies("humidity"),
            temperature_varies=stimulus.climate.varies("temperature"),
            shows_kinetics=not self.is_scanned,
            is_one_run=len(fractions) == 1,
            duration=self.recording.full[0].shape[2] * stimulus.interval,
        )


def fit_heated(task: Task, heaters: Heaters, notes: list[str]) -> Outcome:
    data, since, design = task.data, task.since, task.design
    units = data["unit"].values.astype(str).tolist()
    is_sensor = data["role"].values == "sensor"
    adc = guess_adc(data["signal"].values[:, is_sensor], list(np.compress(is_sensor, units)))
    rig = task.rig or Rig.model_construct(sensors=[], adc=adc)
    stimulus = stimulus_of(data, rig, task.inputs, task.exposure)
    rig = with_compounds_of(stimulus, rig).replace(sensors=starting_sensors(data, heaters, rig, notes))
    if len({type(sensor) for sensor in rig.sensors}) > 1:
        raise InputError("the heated sensors are of several kinds; calibrate each kind apart")
    first = 0 if since is None else int(np.searchsorted(data["time"].values, to_unit(since, "s", option("since"))))
    runs = _spread_over_labels(design.labels)
    recording = Recording.of(data, rig, heaters, stimulus.is_steady, first, STEPS / len(runs) / len(rig.sensors))
    if stimulus.is_steady and stimulus.kind == "odours" and "amount" not in data:
        stimulus = _against_the_weakest(stimulus, recording, design.labels, notes)
    notes += _about(stimulus, heaters)

    model = HeatedModel(recording, stimulus, rig, runs, heaters.logged)
    floors = np.full(len(rig.sensors), LEAST_MISFIT[model.is_scanned])
    problem = Problem(model.terms, model.differences, np.zeros(model.seen.shape, bool), floors, False)
    problem.solve(task.progress)
    best = problem.values(problem.unknowns)
    curves = model.curves.levels(model.path(best), model.trial(best))
    scatter = None
    if len(design.labels) >= FEWEST_RUNS:
        replica = LinearReplica(model.curves, model.path(best), model.trial(best), recording, stimulus, model.slots)
        scatter = fit_scatter(fit_each_run(replica), replica, design)
    calibration = _calibration(model, problem, curves, scatter, rig, task.credit, notes)
    skews = {s.name: float(f"{skew:.3g}") for s, skew in zip(rig.sensors, best[SKEW][0], strict=True) if heaters.logged}
    return Outcome(calibration, stimulus, scatter, skews)


def _spread_over_labels(labels: np.ndarray) -> set[int]:
    each = max(MOST_RUNS // len(set(labels)), 2)
    own = (np.flatnonzero(labels == label) for label in set(labels))
    return {int(run) for runs in own for run in runs[np.linspace(0, len(runs) - 1, each).astype(int)]}


def _against_the_weakest(stimulus: Stimulus, recording: Recording, labels: np.ndarray, notes: list[str]) -> Stimulus:
    """No run shows clean air before its odour, so the label with the least conductance stands for that."""
    if len(set(labels)) == 1:
        return in_clean_air(stimulus)
    points = recording.points()
    departures = quiet_median(points - quiet_median(points, 0), (1, 2))
    weakest = min(
        sorted(set(labels)), key=lambda label: np.nan_to_num(quiet_median(departures[labels == label], 0), nan=np.inf)
    )
    notes.append(f"No run shows clean air before its odour, so {weakest}, which has the least effect, counts as that.")
    samples = [
        replace(sample, gas=dict.fromkeys(sample.gas, 0.0)) if label == weakest else sample
        for sample, label in zip(stimulus.samples, labels, strict=True)
    ]
    return replace(stimulus, samples=samples)


def _about(stimulus: Stimulus, heaters: Heaters) -> list[str]:
    notes = []
    if logged := heaters.logged:
        notes.append(f"The sensors' heater is taken from the channel {logged.name}: {logged.heater()}.")
    if not stimulus.gases:
        notes.append("The recording counts as clean air, so the responses to gases are not fitted.")
    elif stimulus.is_steady:
        notes.append(f"Each run's air is taken as steady throughout; {option('exposure')} can say otherwise.")
    return notes + stimulus.climate.notes


def _calibration(
    model: HeatedModel,
    problem: Problem,
    curves: np.ndarray,
    scatter: FittedScatter | None,
    rig: Rig,
    source: str,
    notes: list[str],
) -> Calibration:
    best, rng = problem.values(problem.unknowns), np.random.default_rng(0)
    draws = [problem.values(draw) for draw in plausible_unknowns(problem, DRAWS, rng)]
    priors = [problem.values(draw) for draw in rng.standard_normal((DRAWS // 3, problem.size))]
    found = result.intervals(model, best, draws, priors)
    level_errors = np.std([draw["level"][0] for draw in draws], axis=0)
    absent = [
        gas for gas, peak in zip(model.slots.gases.flat, model.groups[0].clues.peaks.flat, strict=True) if peak <= 1e-12
    ]
    unseen = tuple(f"{PER_GAS}{gas}." for gas in absent)
    sensors, estimates, residuals, noise = [], list[Estimate](), {}, {}
    predicted = model.recording.at_samples(curves)
    for place, sensor in enumerate(model.sensors):
        left = predicted[place] - model.recording.full[place]
        residuals[sensor.name], noise[sensor.name] = float(np.sqrt(np.nanmean(left**2))), _white_noise(left)
        own: Found = baseline_found(sensor, best["level"][0, place], 2 * level_errors[place])
        own |= {name: entry for (owner, name), entry in found.items() if owner == sensor.name}
        own = {name: entry for name, entry in own.items() if not name.startswith(unseen)}
        inert = {gas: sensor.inert for gas in absent if label_of(gas) is not None}
        sensor, described = result.annotated(sensor.replace(gases=sensor.gases | inert), sensor.name, own, source)
        if noise[sensor.name] > 0:
            sensor = sensor.clipped("white_noise", float(f"{noise[sensor.name]:.3g}"))
            sensor = sensor.replace(fitted=credited(sensor, "white_noise", source))
        if scatter:
            sensor = sensor.replace(scatter=scatter.sensors[place], fitted=credited(sensor, "scatter", source))
        if np.nanmedian(np.abs(left)) > POOR:
            notes.append(f"{sensor.name} is poorly explained: it is faulty, wanders, or responds to something else.")
        sensors.append(sensor)
        estimates += described
    usual = np.nanmedian(np.abs(curves - model.seen))
    notes.append(f"Half of the readings are within {100 * usual:.1f} % of the fit.")
    rig = with_path(rig, model.stimulus.gases, model.path(best)).replace(sensors=[])
    rig, described = result.annotated(rig, "", {name: x for (owner, name), x in found.items() if not owner}, source)
    rig = rig.replace(sensors=sensors, unit=0, powered_for=SETTLED, ambient=model.stimulus.climate.ambient())
    rig = Rig.parse(rig.replace(note=f"Calibrated on {source}.").to_data())
    return Calibration(rig, described + estimates, residuals, noise, notes)


def _white_noise(left: np.ndarray) -> float:
    """From second differences of each channel's residuals, which a slow misfit barely touches."""
    bends = [np.diff(curve[np.isfinite(curve)], 2) for curve in left.reshape(-1, left.shape[-1])]
    sizes = np.abs(np.concatenate(bends))
    return float(1.48 * np.median(sizes) / np.sqrt(6)) if len(sizes) else 0.0
