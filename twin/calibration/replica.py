"""The calibrated rig under the changes that scatter makes, for all runs of a recording at once."""

from typing import Any, Protocol

import numpy as np

from enose.physics.air import Air
from enose.physics.parameters import PER_GAS, Parameters
from enose.physics.transducer import Transducer
from enose.twin.calibration.least_squares import Values
from enose.twin.calibration.model import Model
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.calibration.terms import KindTerms, with_path
from enose.twin.pools import SolvedPools

SENSITIVITY = "sensitivity"


class RunsOnTheRig(Protocol):
    """What the fit of scatter needs of a calibrated rig. `Replica` describes each."""

    sensors: list[Transducer]
    stimulus: Stimulus
    seen: np.ndarray
    floors: np.ndarray
    delivery_names: list[str]
    sensor_names: list[str]
    usual: np.ndarray
    start: np.ndarray

    def air(self, delivery: Values, climate: Values | None = None) -> Any: ...

    def levels(self, air: Any, changes: Values) -> np.ndarray: ...


class Replica:
    """Each run starts at rest and has its mean climate throughout, as the runs of the rig's scenario will."""

    def __init__(self, model: Model, best: Values) -> None:
        self._model, self.seen, self.floors = model, model.seen.values, model.floors
        self.sensors, self.stimulus = model.seen.sensors, model.stimulus
        rig = with_path(model.rig, model.stimulus.gases, model.path(best))
        self._arrivals = model.transport.arrivals(rig)
        self.delivery_names = self._arrivals.names
        self._climate = [values.mean(axis=2, keepdims=True) for values in model.stimulus.climate.at(model.times)]
        self._grid = model.grid._replace(pauses=np.full(len(self.seen), np.inf))
        self._shifts = best["level"][0].copy()
        self._parameters = [self._fitted(group, best) for group in model.groups]
        self._zeros = [self._at_switch_on(*pair) for pair in zip(model.groups, self._parameters, strict=True)]

        fitted = [self._to_fit(group, p) for group, p in zip(model.groups, self._parameters, strict=True)]
        self.sensor_names = list(dict.fromkeys(name for usual in fitted for name in usual))
        self.usual = np.zeros((self.seen.shape[1], len(self.sensor_names)))
        """(channel, parameter): the usual scatter, and 0 where a sensor lacks the parameter."""
        for group, usual in zip(model.groups, fitted, strict=True):
            self.usual[group.places] = [usual.get(name, 0.0) for name in self.sensor_names]
        self.start = np.zeros((len(self.seen), *self.usual.shape))
        """(run, channel, parameter): the changes that stand for the rig as it was fitted."""
        if model.has_odours_alike:
            self.start[..., self.sensor_names.index(SENSITIVITY)] = self._odour_strengths()

    def air(self, delivery: Values, climate: Values | None = None) -> Air:
        """`climate` may hold another temperature and humidity for each run, in SI units."""
        given = {name: values[:, None, None] for name, values in (climate or {}).items()}
        temperature, humidity = given.get("temperature", self._climate[0]), given.get("humidity", self._climate[1])
        fractions = self._arrivals.fractions(delivery, temperature[:, 0, 0])
        return self._model.air(fractions, temperature, np.clip(humidity, 0.0, 1.0))

    def levels(self, air: Air, changes: Values) -> np.ndarray:
        """(run, channel, point), for changes that are each (run, channel)."""
        result = np.empty(self.seen.shape)
        for group, fitted, zeros in zip(self._model.groups, self._parameters, self._zeros, strict=True):
            own = {
                name: (changes[name] - self.start[..., place])[:, group.places, None]
                for place, name in enumerate(self.sensor_names)
                if self.usual[group.places[0], place]
            }
            changed = fitted.trying(group.kind.changed(fitted, own))
            result[:, group.places] = group.levels(changed, air, SolvedPools(self._grid, zeros))
        return result + self._shifts[:, None]

    def _at_switch_on(self, group: KindTerms, fitted: Parameters) -> dict[str, np.ndarray]:
        """What the sensors count from, as a crystal does. The twin switches on in the mean climate."""
        usual, pools = self.stimulus.climate.mean(), SolvedPools(self._grid)
        climate = {name: np.full(len(self.seen), value) for name, value in vars(usual).items()}
        group.levels(fitted, self.air({}, climate), pools)
        return pools.kept

    def _fitted(self, group: KindTerms, best: Values) -> Parameters:
        """With the values that the rig file will hold."""
        example = self.sensors[group.places[0]]
        kept = {name for name in group.fixed if getattr(example, name, None) is not None}
        trial = {name: value for name, value in group.trial(best).items() if name not in kept}
        if group.kind.has("baseline"):
            fields = [self.sensors[place].baseline_at(self._shifts[place : place + 1]) for place in group.places]
            trial |= {name: np.array([each[name] for each in fields]) for name in fields[0]}
            self._shifts[group.places] = 0.0
        return group.clues.known.trying(trial)

    def _to_fit(self, group: KindTerms, fitted: Parameters) -> dict[str, float]:
        """Those parameters that move the curves at all."""
        air = self.air({})
        before, usual = group.levels(fitted, air, SolvedPools(self._grid)), {}
        for name, changeable in group.kind.changeable().items():
            changed = group.kind.changed(fitted, {name: np.full((1, 1), changeable.usual)})
            moved = group.levels(fitted.trying(changed), air, SolvedPools(self._grid)) - before
            if name == SENSITIVITY or np.nanmax(np.abs(moved) / self.floors[group.places, None]) > 1:
                usual[name] = changeable.usual
        return usual

    def _odour_strengths(self) -> np.ndarray:
        """(run, channel): each run's odour against the mean one, as a change of sensitivity."""
        strengths, slot = np.zeros(self.seen.shape[:2]), self._model.slots.first
        for group, fitted in zip(self._model.groups, self._parameters, strict=True):
            name = PER_GAS + group.kind.strength
            raised = group.kind.changed(fitted, {SENSITIVITY: np.ones((1, 1))}).get(name, np.exp(1) * fitted[name])
            with np.errstate(all="ignore"):
                logarithms = np.log(np.abs(fitted[name][..., slot]))
                changes = (logarithms - logarithms.mean(axis=0)) / np.log(raised / fitted[name])[..., slot]
            strengths[:, group.places] = np.where(np.isfinite(changes), changes, 0.0)
        return strengths
