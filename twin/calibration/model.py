"""From the fit's terms to the rig's parameters, and the curves that they give."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from enose.physics import mos, qcm
from enose.physics.compounds import WATER
from enose.physics.constants import ATMOSPHERE, REFERENCE_TEMPERATURE
from enose.physics.errors import InputError
from enose.physics.vapour import molar_density
from enose.twin.assembly import build_model
from enose.twin.calibration import priors
from enose.twin.calibration.least_squares import Values
from enose.twin.calibration.observations import Observations, quiet_median
from enose.twin.calibration.response import mos_curves, qcm_curves
from enose.twin.calibration.starting import first_delay
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.calibration.transport import Transport
from enose.twin.rig import Feed, Rig
from enose.twin.surroundings import saturation_densities


class Model:
    def __init__(self, seen: Observations, stimulus: Stimulus, rig: Rig) -> None:
        self.seen, self.stimulus, self.rig, self.times = seen, stimulus, rig, seen.times
        self.transport = Transport(stimulus, rig, self.times, seen.rate)
        self.is_crystal, runs = seen.is_crystal, len(seen.values)
        self.slot_gases = np.tile(self.transport.slots, (runs, 1)).astype(object)
        if stimulus.kind == "odours":
            self.slot_gases[:, 0] = [next(iter(sample.gas)) for sample in stimulus.samples]
        self._gas_constants()
        self._shapes = lru_cache(32)(lambda path: self.transport.shapes(self.rig_with(dict(path))))
        self.terms = priors.path_terms(self, self.times[1] - self.times[0])
        self.path_names = list(self.terms)
        fractions = self._fractions({name: term.centre for name, term in self.terms.items()})
        if not fractions.max() > 1e-15:
            raise InputError(
                "no gas reaches the sensors in the part to be fitted; check --inputs, --exposure and --until"
            )
        if self.path_names[0].endswith("delay"):
            self.terms = priors.path_terms(self, first_delay(seen, fractions))
            fractions = self._fractions({name: term.centre for name, term in self.terms.items()})
        self._peaks(fractions)
        # Separate runs start from their own baselines, which the samples before the exposure show.
        arrived = np.maximum.accumulate((fractions > 1e-3 * self.references[..., None]).any(axis=1), axis=1)
        is_early = stimulus.kind == "schedule" or self.times < stimulus.windows[:, :1]
        self.before = (~arrived & is_early & (runs > 1))[:, None]
        self.terms |= priors.sensor_terms(self, fractions) | priors.run_terms(self)

    def residuals(self, values: Values) -> np.ndarray:
        left = self.curves(values) - self.seen.values
        return left - self.offsets(left)

    def offsets(self, left: np.ndarray) -> np.ndarray:
        """How far each run's own baseline is from the model's, apart from what all runs share."""
        if not (count := self.before.any(axis=(0, 1)).sum()):
            return np.zeros((*left.shape[:2], 1))
        early = np.where(self.before[..., :count], left[..., :count], np.nan)
        counts = np.isfinite(early).sum(axis=2, keepdims=True)
        return np.nansum(early, axis=2, keepdims=True) / np.maximum(counts, 1)

    def curves(self, values: Values) -> np.ndarray:
        p, fractions, room = self.physical(values), self._fractions(values), self.stimulus.conditions
        result = np.empty(self.seen.values.shape)
        air = molar_density(ATMOSPHERE, room.temperature)
        with np.errstate(all="ignore"):
            if (chosen := ~self.is_crystal).any():
                own = {name: _columns(value, chosen) for name, value in p.items()}
                humidity = room.humidity
                if self.transport.is_liquid:
                    humidity = np.clip(humidity + fractions[:, -1:] * air / self._saturated_water, 0, 1)
                coefficients = own["temperature_coefficient"], own["humidity_coefficient"]
                shift = mos.ambient_shift(room.temperature, humidity, *coefficients)
                smelt = fractions[:, :-1] if self.transport.is_liquid else fractions
                result[:, chosen] = mos_curves(own, smelt, shift, self.times)
            if (chosen := self.is_crystal).any():
                densities = np.pad(fractions * air, ((0, 0), (0, 0), (1, 0))) + self._carried[..., None]
                own = {name: _columns(value, chosen) for name, value in p.items()}
                result[:, chosen] = qcm_curves(own, densities * self._warming[..., None], self._masses, self.times)
        return result + values["level"][..., None]

    def physical(self, values: Values) -> dict[str, np.ndarray]:
        """The sensors' parameters as (run, channel), from terms chosen to be nearly independent."""
        v, rise = values, np.exp(values["rise"])
        slow_rise = rise * (1 + np.exp(v["slow_rise"]))
        p = {name: np.exp(v[name]) for name in ("memory_time", "warm_up_time", "mixing", "capacity")} | self._given
        p |= {name: v[name] for name in ("memory", "warm_up", "humidity_coefficient")}
        p |= {"rise": rise, "recovery": rise * np.exp(v["recovery"]), "slow_rise": slow_rise}
        p |= {"slow_recovery": slow_rise * np.exp(v["slow_recovery"]), "slow_share": 1 / (1 + np.exp(-v["slow_share"]))}
        for slot, reference in enumerate(self.references.T[..., None]):
            # A strength is the steady response to the gas's highest concentration, which the data show directly.
            strength, exponent = np.exp(v[f"strength {slot}"]), np.exp(v[f"exponent {slot}"])
            p[f"exponent {slot}"], p[f"knee {slot}"] = (
                exponent,
                reference / np.expm1(np.minimum(strength / exponent, 25)),
            )
            density = reference * molar_density(ATMOSPHERE, REFERENCE_TEMPERATURE) * self._masses[:, slot, None]
            p[f"partition {slot}"] = strength / -qcm.sauerbrey_shift(density * p["thickness"], p["frequency"])
            p[f"slowing {slot}"] = np.exp(v[f"slowing {slot}"])
        if self.slot_gases.shape[1] - self.transport.is_liquid == 1:
            p["mixing"] = p["exponent 0"]
        return p

    def rig_with(self, path: Mapping[str, Any]) -> Rig:
        """The rig with the logarithms of its gas path's parameters, named as in a rig file, put in."""
        rig = self.rig
        for name in self.path_names:
            value, (part, *_, field) = float(np.exp(path[name]).item()), name.split(".")
            if part == "feeds":
                gas = name[len("feeds.") : -len(field) - 1]
                gases = self.stimulus.gases if gas == "*" else [gas]
                changed = {gas: rig.feeds.get(gas, Feed()).replace(**{field: value}) for gas in gases}
                rig = rig.replace(feeds=rig.feeds | changed)
            else:
                rig = rig.replace(**{part: getattr(rig, part).replace(**{field: value})})
        return rig

    def _fractions(self, values: Mapping[str, Any]) -> np.ndarray:
        shapes = self._shapes(tuple((name, np.asarray(values[name]).item()) for name in self.path_names))
        fractions = self.transport.fractions(shapes, np.ravel(values.get("onset", 0.0)))
        doses = np.exp(np.reshape(values.get("dose", 0.0), (-1, 1, 1)))
        return fractions * np.where((self.slot_gases == WATER)[..., None] & self.transport.is_liquid, 1.0, doses)

    def _gas_constants(self) -> None:
        gases, room = list(dict.fromkeys([WATER, *self.slot_gases.ravel()])), self.stimulus.conditions
        model, index = build_model(self.rig.replace(sensors=[]), gases), np.vectorize(gases.index)(self.slot_gases)
        now, reference = (saturation_densities(model, t) for t in (room.temperature, REFERENCE_TEMPERATURE))
        self._saturated_water, self._carried = now[0], (index == 0) * now[0] * room.humidity
        self._warming = np.divide(reference, now, out=np.ones_like(now), where=now > 0)[index]
        self._masses = model.gases["molar_mass"][index]
        self._given = {
            name: self.seen.known(name, 1.0) for name in ("thickness", "frequency", "temperature_coefficient")
        }

    def _peaks(self, fractions: np.ndarray) -> None:
        peaks = fractions.max(axis=2)
        self.references = np.empty(peaks.shape)
        for gas in set(self.slot_gases.ravel()):
            self.references[self.slot_gases == gas] = max(peaks[self.slot_gases == gas].max(), 1e-12)

    def level(self, values: Values) -> np.ndarray:
        """Each channel's baseline on the fitted scale, and with separate runs the standard error of their median."""
        own = values["level"] - self.offsets(self.curves(values) - self.seen.values)[..., 0]
        middle = quiet_median(own, 0)
        return np.array([middle, 1.25 * 1.48 * quiet_median(np.abs(own - middle), 0) / np.sqrt(len(own))])


def _columns(value: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return np.broadcast_to(value, (len(value), len(chosen)))[:, chosen, None]
