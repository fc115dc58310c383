"""Putting a sample into the virtual rig: a droplet, a vial, diffusion tubes or metered gas."""

from collections.abc import Sequence

import numpy as np

from enose.controllers.sample import Sample, Schedule
from enose.physics.activity import log_activity_coefficients
from enose.physics.air import Vapours
from enose.physics.compounds import unifac_tables
from enose.physics.constants import ATMOSPHERE
from enose.physics.errors import InputError
from enose.physics.vapour import tube_emission, vapour_pressure
from enose.twin import arrays as a
from enose.twin.engine import Engine
from enose.twin.resolving import check_responses
from enose.twin.rig import Rig


def compounds_in(sample: Sample) -> list[str]:
    scheduled = sample.schedule.gases if sample.schedule else ()
    return list(dict.fromkeys([*sample.liquid, *sample.gas, *sample.tubes, *scheduled]))


def check_sample(rig: Rig, sample: Sample) -> None:
    """Refuse a sample that this rig cannot bring to its sensors, or whose effect on them is unknown."""
    check_responses(rig, compounds_in(sample))
    check_source(rig, sample)


def check_source(rig: Rig, sample: Sample) -> None:
    if compounds_in(sample) and not rig.gas_path.flow:
        raise InputError("rig.gas_path.flow is 0, so no sample would reach the sensors; give the pump's flow")
    for name in [*sample.liquid, *sample.tubes]:
        constants = rig.compound(name).antoine_constants
        if constants is None:
            raise InputError(f"{name} has no vapour pressure, so it cannot be a liquid; supply it under 'gas'")
        if name in sample.tubes and vapour_pressure(rig.tubes.temperature, *constants) >= ATMOSPHERE:
            raise InputError(f"{name} boils in its diffusion tube; lower rig.tubes.temperature")


def load_liquid(engine: Engine, rig: Rig, gases: Sequence[str], sample: Sample, dose: float = 1.0) -> None:
    """A droplet joins whatever the last one left. A vial takes the place of the source and all that was in it.

    `dose` multiplies all but the water.
    """
    model, amounts = engine.model, engine.amounts
    moles = np.array([sample.liquid.get(name, 0.0) for name in gases]) * sample.volume / model.gases["molar_mass"]
    moles[a.WATER + 1 :] *= dose
    if sample.in_vial or engine.inputs["surface"] > 0:
        amounts[a.EXHAUST] += amounts[a.LIQUID] + amounts[a.SOURCE]
        amounts[[a.LIQUID, a.SOURCE]] = 0.0
    select_source(engine, rig, sample)
    if not moles.any():
        return
    amounts[a.LIQUID] += moles
    temperature = (sample.in_vial and rig.vial.temperature) or engine.inputs["temperature"]
    engine.state[a.LIQUID_TEMPERATURE] = temperature
    if sample.in_vial:
        vapour = headspace_densities(rig, gases, moles, temperature) * rig.vial.volume
        vapour = moles * vapour / np.maximum(moles + vapour, 1e-300)  # a small sample is depleted by its headspace
        vapour[a.WATER] -= engine.inputs["water_density"] * rig.vial.volume * (moles[a.WATER] > 0)
        amounts[a.SOURCE] += vapour
        amounts[a.LIQUID] -= vapour


def headspace_densities(rig: Rig, gases: Sequence[str], moles: np.ndarray, temperature: float) -> np.ndarray:
    """In mol/m³, over a liquid at equilibrium."""
    compounds = [rig.compound(name) for name in gases]
    fractions, log_activities = moles / moles.sum(), np.empty(len(moles))
    sizes, areas, interactions = unifac_tables(compounds)
    scratch = np.zeros((len(interactions) + 2, len(interactions)))
    log_activity_coefficients(fractions, temperature, sizes, areas, interactions, scratch, log_activities)
    return np.exp(log_activities) * fractions * Vapours.of(compounds).saturation(temperature)[:, 0]


def select_source(engine: Engine, rig: Rig, sample: Sample) -> None:
    inputs, source = engine.inputs, rig.vial if sample.in_vial else rig.evaporator
    inputs["source_volume"], inputs["surface"] = source.volume, rig.vial.surface if sample.in_vial else 0.0
    inputs["mass_transfer"], inputs["heat_transfer"] = source.mass_transfer, source.heat_transfer
    inputs["bath_setting"] = rig.vial.temperature or 0.0
    inputs["has_sample_humidity"], inputs["sample_humidity"] = sample.humidity is not None, sample.humidity or 0.0


def setpoints(rig: Rig, gases: Sequence[str], sample: Sample, air_density: float) -> Schedule:
    """The mole fraction asked of every gas's feed. For tubes it holds at the pump's full flow."""
    steady = np.array([sample.gas.get(name, 0.0) for name in gases])
    for name, count in sample.tubes.items():
        compound, tube = rig.compound(name), rig.tubes
        pressure = vapour_pressure(tube.temperature, *compound.antoine_constants or ())
        emission = tube_emission(pressure, tube.temperature, compound.diffusivity, tube.bore, tube.length)
        steady[gases.index(name)] += count * emission / (rig.gas_path.flow * air_density)
    if sample.schedule is None:
        return Schedule(tuple(gases), np.zeros(1), steady[None])
    fractions = np.tile(steady, (len(sample.schedule.times) + 1, 1))
    fractions[1:, np.array([gases.index(name) for name in sample.schedule.gases], int)] += sample.schedule.fractions
    return Schedule(tuple(gases), np.append(0.0, sample.schedule.times), fractions)


def send_setpoints(engine: Engine, schedule: Schedule, arrivals: np.ndarray) -> None:
    """Replace the set-points that would reach each gas's feed from its time in `arrivals` on."""
    pending = engine.pending_events()
    kept = pending[(pending["target"] != a.SETPOINT) | (pending["time"] < arrivals[pending["gas"]])]
    changed = np.diff(schedule.fractions, axis=0, prepend=np.nan) != 0
    rows, gases = np.nonzero(changed)
    times = schedule.times[rows] + arrivals[gases]
    engine.set_events([kept, a.events(a.SETPOINT, times, schedule.fractions[changed], gases)])
    engine.resolve(schedule.fractions.max(axis=0))
