"""The curves that trial values give: the twin's gas path, and then the sensors' own laws."""

from functools import lru_cache

import numpy as np

from enose.physics.air import Air, Vapours
from enose.physics.constants import ATMOSPHERE
from enose.physics.errors import InputError
from enose.physics.kinds import by_kind
from enose.physics.spelling import option
from enose.physics.transducer import Parameters, Pools
from enose.physics.unknowns import Clues
from enose.physics.vapour import molar_density
from enose.twin.arrays import NODES, WATER
from enose.twin.calibration.exposure import overshoots
from enose.twin.calibration.least_squares import Term, Values
from enose.twin.calibration.observations import Observations
from enose.twin.calibration.starting import first_delay, first_guess
from enose.twin.calibration.stimulus import SLOW_LOG, Stimulus
from enose.twin.calibration.terms import KindTerms, path_terms, shape_terms, with_path
from enose.twin.calibration.transport import transport_of
from enose.twin.pools import Grid, HeldPools, SolvedPools
from enose.twin.rig import Rig

SETTLED = Rig.model_fields["powered_for"].default
FEWEST_RUNS = 4
"""That can show scatter."""


class Model:
    def __init__(self, seen: Observations, stimulus: Stimulus, rig: Rig) -> None:
        self.seen, self.stimulus, self.rig, self.times = seen, stimulus, rig, seen.times
        self.sensors = seen.sensors
        self.transport = transport_of(stimulus, rig, self.times, seen.rate)
        self.slots, self.is_one_run = self.transport.slots, len(stimulus.samples) == 1
        self.powered_for = 0.0 if self.is_one_run else SETTLED
        """Nothing is known of the time before a lone run, so it may show the sensors settling."""
        spacing, steps = self.transport.spacing, len(self.times) // (NODES - 1)
        pauses = stimulus.pauses(self.times[-1])
        self.is_chained = bool(np.isfinite(pauses).any())
        self.grid = Grid(np.full(steps, (NODES - 1) * spacing), np.ones(steps), NODES - 1, pauses)
        self._climate = stimulus.climate.at(self.times)
        self._vapours = _vapours(rig, self.slots.gases)
        # One solved gas path serves every trial of the sensors' values.
        self._shapes = lru_cache(16)(lambda path: self.transport.shapes(with_path(rig, stimulus.gases, dict(path))))

        self.floors = 1e-3 * seen.spreads
        """The least scatter to believe of each channel."""
        doses = {dose for sample in stimulus.samples for dose in sample.gas.values()}
        self._amounts_vary = stimulus.kind != "odours" or len(doses) > 1
        self.has_odours_alike = not self._amounts_vary and len(stimulus.samples) >= FEWEST_RUNS
        """Whether the odours differ only in strength here. One dose of each could not show more than scatter does."""
        is_dosed_gas = stimulus.kind in ("gas", "tubes", "odours")
        self.overshoots = is_dosed_gas and overshoots(seen.values, self.times, stimulus.windows)

        self.terms = path_terms(stimulus, rig, spacing) | (shape_terms(self._exposure) if self.overshoots else {})
        self.path_names = list(self.terms)
        self.terms |= self.transport.run_terms()
        if not self._first_fractions().max() > 1e-15:
            raise InputError(
                "no gas reaches the sensors in the part to be fitted; "
                f"check {option('inputs')}, {option('exposure')} and {option('until')}"
            )
        if not (stimulus.is_liquid or stimulus.is_slow):
            self.terms |= path_terms(stimulus, rig, first_delay(seen, self._first_fractions()))
        self._add_sensor_terms(self._first_fractions())

    def differences(self, values: Values) -> np.ndarray:
        return self.curves(values) - self.seen.values

    def curves(self, values: Values) -> np.ndarray:
        """Levels, as (run, channel, point)."""
        air, result = self.air(self._fractions(values), *self._climate), np.empty(self.seen.values.shape)
        with np.errstate(all="ignore"):
            for group in self.groups:
                parameters = group.clues.known.trying(group.trial(values))
                result[:, group.places] = group.levels(parameters, air, self._pools())
        result += values["level"][..., None]
        return result

    def _pools(self) -> Pools:
        if self.stimulus.is_slow:
            return HeldPools(self.transport.spacing, len(self.times), self.grid.pauses)
        return SolvedPools(self.grid)

    def path(self, values: Values) -> dict[str, float]:
        """The logarithms of the gas path's values."""
        return {name: np.asarray(values[name]).item() for name in self.path_names}

    @property
    def _exposure(self) -> float:
        windows = self.stimulus.windows
        return float(np.median(np.minimum(windows[:, 1], self.times[-1]) - windows[:, 0]))

    def _until_falling_back(self) -> np.ndarray:
        """(run, point)."""
        return self.times < self.stimulus.windows[:, :1] + (self._exposure / 4 if self.overshoots else np.inf)

    def _centres(self) -> dict[str, np.ndarray]:
        return {name: term.centre for name, term in self.terms.items()}

    def _first_fractions(self) -> np.ndarray:
        return self._fractions(self._centres())

    def _fractions(self, values: Values) -> np.ndarray:
        return self.transport.fractions(self._shapes(tuple(self.path(values).items())), values)

    def air(self, fractions: np.ndarray, temperature: np.ndarray, humidity: np.ndarray) -> Air:
        saturation = humidity
        if (water := fractions[:, WATER, None]).any():
            saturated = self._vapours.saturation(temperature)[:, WATER, None]
            saturation = saturation + water * molar_density(ATMOSPHERE, temperature) / saturated
        return Air(
            gases=self.slots.names,
            vapours=self._vapours,
            fractions=np.maximum(fractions, 0.0),
            temperature=temperature,
            saturation=saturation,
            heater=np.ones((1, 1)),
            powered_for=self.powered_for + self.stimulus.lead + self.times[None],
            run_time=self.stimulus.lead + self.times[None],
        )

    def _add_sensor_terms(self, fractions: np.ndarray) -> None:
        seen, stimulus, slots, channels = self.seen, self.stimulus, self.slots, len(self.seen.sensors)
        peaks = highest_fractions(fractions, slots.gases)
        # Separate runs start from their own baselines, which the samples before the exposure show.
        arrived = np.maximum.accumulate((fractions > 1e-3 * peaks[..., None]).any(axis=1), axis=1)
        is_early = stimulus.kind == "schedule" or self.times < stimulus.windows[:, :1]
        before = ~arrived & is_early & (not self.is_one_run)
        self.before = before[:, None] & np.isfinite(seen.values)

        air = self.air(fractions, *self._climate)
        shares, is_early = fractions / peaks[..., None], self._until_falling_back()
        guess = first_guess(seen, shares, air, slots, before, is_early, self.rig)
        self.groups = []
        for kind, places in by_kind(seen.sensors).items():
            clues = Clues(
                known=Parameters([seen.sensors[place] for place in places], slots.names),
                peaks=self._water_peaks(peaks, air)[:, None],
                strengths=guess.strengths[:, places],
                signs=guess.signs[:, places],
                molar_masses=self._vapours.molar_mass.swapaxes(1, 2),
                is_supplied=slots.is_supplied,
                amounts_vary=self._amounts_vary,
                humidity_varies=stimulus.is_liquid or stimulus.climate.varies("humidity"),
                temperature_varies=stimulus.climate.varies("temperature"),
                shows_kinetics=not stimulus.is_slow or round(stimulus.interval) < SLOW_LOG,
                is_one_run=self.is_one_run,
                duration=float(self.times[-1]),
                overshoots=self.overshoots,
                spreads=seen.spreads[places, None],
                gases=() if stimulus.kind == "odours" else slots.names,
            )
            self.groups.append(KindTerms(kind, places, clues, slots, channels, self.has_odours_alike))
            self.terms |= self.groups[-1].terms

        at_rest = self.curves(self._centres() | {"level": np.zeros((1, channels))})[..., 0]
        is_logarithmic = np.array([sensor.is_logarithmic for sensor in seen.sensors])
        widths = np.where(is_logarithmic, 0.5, guess.strengths.max(axis=(0, 2)) + seen.spreads)
        shifts = np.median(guess.baselines - at_rest, axis=0)[None]
        self.terms["level"] = Term(np.arange(channels)[None], shifts, widths)

    def _water_peaks(self, peaks: np.ndarray, air: Air) -> np.ndarray:
        """Unless it is supplied, water's peak is how far the humidity ranges, as a mole fraction."""
        if self.slots.is_supplied[WATER]:
            return peaks
        water = air.densities[:, WATER] / molar_density(ATMOSPHERE, air.temperature[:, 0])
        return np.column_stack([np.full(len(peaks), max(np.ptp(water), 1e-12)), peaks[:, WATER + 1 :]])


def highest_fractions(fractions: np.ndarray, slot_gases: np.ndarray) -> np.ndarray:
    """(run, slot): the highest fraction of the slot's gas in any run."""
    in_runs, peaks = fractions.max(axis=2), np.empty(slot_gases.shape)
    for gas in set(slot_gases.ravel()):
        peaks[slot_gases == gas] = max(in_runs[slot_gases == gas].max(), 1e-12)
    return peaks


def _vapours(rig: Rig, slot_gases: np.ndarray) -> Vapours:
    """With an axis of runs, as an odour's slot holds another gas in each."""
    each = [Vapours.of([rig.compound(gas) for gas in gases]) for gases in slot_gases]
    return Vapours(
        np.stack([vapours.molar_mass for vapours in each]),
        np.stack([vapours.oxidation_temperature for vapours in each]),
        np.stack([vapours.antoine for vapours in each], axis=1),
    )
