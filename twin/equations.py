"""The gas path as one system of differential equations, assembled from the laws in `enose.physics`."""

from typing import Any

import numpy as np

from enose.controllers.pid import pid
from enose.physics import dead_leg, evaporation
from enose.physics.activity import log_activity_coefficients
from enose.physics.constants import ATMOSPHERE
from enose.physics.units import ZERO_CELSIUS
from enose.physics.vapour import molar_density, vapour_pressure, wall_release_rate
from enose.twin import arrays as a
from enose.twin.arrays import BACK, LOST, ONWARD, Model, slot
from enose.twin.compiled import inner, merged


@merged
def derivatives(model: Model, state: np.ndarray, slope: np.ndarray) -> None:
    """Fill `slope` with d(state)/dt, and `model.rates` with the first-order rates behind it."""
    drawn = _liquid(model, state, slope)
    _heater(model, state, slope, drawn)
    _gas_path(model, state, slope)


@inner
def outputs(model: Model, state: np.ndarray, result: np.ndarray) -> None:
    """Temperatures are in °C."""
    rig, inputs, count = model.rig[0], model.inputs[0], len(model.gases)
    water = inputs.water_density + state[slot(a.CHAMBER, a.WATER, count)] / rig.chamber_volume
    result[a.EVAPORATOR_OUT] = state[a.THERMOMETER] - ZERO_CELSIUS
    result[a.DUTY_OUT] = _thermostat(rig, inputs, state)[0]
    result[a.TEMPERATURE_OUT] = inputs.temperature - ZERO_CELSIUS
    result[a.SATURATION_OUT] = water / inputs.saturated_water
    result[a.LIQUID_OUT] = _liquid_volume(model, state)
    per_mole = 1 / (rig.chamber_volume * inputs.air_density)
    for gas in range(count):
        result[a.FIRST_GAS_OUT + gas] = state[slot(a.CHAMBER, gas, count)] * per_mole


@inner
def follow_climate(model: Model) -> None:
    """Set the inputs that follow from the temperature and the humidity."""
    inputs, volume = model.inputs[0], model.rig[0].chamber_volume
    for gas in range(len(model.gases)):
        compound = model.gases[gas]
        pressure = vapour_pressure(inputs.temperature, compound.a, compound.b, compound.c)
        model.gas_inputs[gas].saturated_amount = molar_density(pressure, inputs.temperature) * volume
    water = model.gas_inputs[a.WATER]
    inputs.air_density = molar_density(ATMOSPHERE, inputs.temperature)
    inputs.saturated_water = water.saturated_amount / volume
    inputs.water_density = inputs.saturated_water * inputs.humidity
    water.saturated_amount *= max(1 - inputs.humidity, 1e-3)


@inner
def _liquid_volume(model: Model, state: np.ndarray) -> float:
    volume, count = 0.0, len(model.gases)
    for gas in range(count):
        volume += max(state[slot(a.LIQUID, gas, count)], 0.0) * model.gases[gas].molar_volume
    return volume


@inner
def _liquid(model: Model, state: np.ndarray, slope: np.ndarray) -> float:
    """Set the exchange between the liquid and the gas above it. Returns the heat drawn from the block."""
    inputs, count, rates = model.inputs[0], len(model.gases), model.rates
    fractions, log_activities = model.gas_scratch[0], model.gas_scratch[1]
    temperature, volume = state[a.LIQUID_TEMPERATURE], _liquid_volume(model, state)
    moles = 0.0
    for gas in range(count):
        fractions[gas] = max(state[slot(a.LIQUID, gas, count)], 0.0)
        moles += fractions[gas]
        log_activities[gas] = rates[ONWARD, slot(a.LIQUID, gas, count)] = rates[BACK, slot(a.SOURCE, gas, count)] = 0.0
    liquid_water = slot(a.LIQUID, a.WATER, count)
    slope[liquid_water] = 0.0
    depth = evaporation.liquid_depth(volume, model.rig[0].spreading, inputs.surface)
    area, latent_flux = volume / depth, 0.0
    if volume > 1e-24:
        for gas in range(count):
            fractions[gas] /= moles
        bulk = min(max(volume / evaporation.RESIDUE_VOLUME - 1, 0.0), 1.0)
        if bulk > 0:
            log_activity_coefficients(
                fractions,
                temperature,
                model.sizes,
                model.areas,
                model.interactions,
                model.group_scratch,
                log_activities,
            )
        for gas in range(count):
            compound = model.gases[gas]
            if model.gas_inputs[gas].saturated_amount > 0:
                pressure = vapour_pressure(temperature, compound.a + bulk * log_activities[gas], compound.b, compound.c)
                pure = molar_density(pressure, temperature)
                above = state[slot(a.SOURCE, gas, count)] / inputs.source_volume
                above += inputs.water_density if gas == a.WATER else 0.0
                flux = evaporation.evaporation_flux(inputs.mass_transfer, fractions[gas] * pure, above)
                latent_flux += bulk * flux * compound.latent_heat
                # The flux is linear in both densities, so each direction is a first-order rate.
                leaving = evaporation.evaporation_flux(inputs.mass_transfer, pure / moles, 0.0)
                rates[ONWARD, slot(a.LIQUID, gas, count)] = area * leaving
                rates[BACK, slot(a.SOURCE, gas, count)] = area * inputs.mass_transfer / inputs.source_volume
        # States count only water beyond the carrier air's own, but that too meets the liquid.
        slope[liquid_water] = area * inputs.mass_transfer * inputs.water_density
    is_droplet = inputs.surface == 0
    bath = inputs.bath_setting if inputs.bath_setting > 0 else inputs.temperature
    lag = (state[a.BLOCK] if is_droplet else bath) - temperature
    slope[a.LIQUID_TEMPERATURE] = evaporation.liquid_warming(inputs.heat_transfer, lag, latent_flux, depth)
    rates[LOST, a.LIQUID_TEMPERATURE] = evaporation.liquid_warming(inputs.heat_transfer, 1.0, 0.0, depth)
    return inputs.heat_transfer * area * lag if is_droplet else 0.0


@inner
def _thermometer_slope(rig: Any, inputs: Any, state: np.ndarray) -> float:
    """A thermometer that has come loose misses a share of the block's rise above the room."""
    touching = state[a.BLOCK] - inputs.hidden_rise * (state[a.BLOCK] - inputs.temperature)
    return (touching - state[a.THERMOMETER]) / rig.thermometer_lag


@inner
def _thermostat(rig: Any, inputs: Any, state: np.ndarray) -> tuple[float, float]:
    """The heater's duty and the rate of the PID's integral."""
    if inputs.setpoint == 0:
        return inputs.heater, 0.0
    seen, rising = state[a.THERMOMETER], _thermometer_slope(rig, inputs, state)
    if inputs.false_temperature > 0:
        seen, rising = inputs.false_temperature, 0.0
    return pid(inputs.setpoint - seen, rising, state[a.INTEGRAL], rig.gain, rig.integral_time, rig.derivative_time, 1.0)


@inner
def _heater(model: Model, state: np.ndarray, slope: np.ndarray, drawn: float) -> None:
    rig, inputs = model.rig[0], model.inputs[0]
    duty, slope[a.INTEGRAL] = _thermostat(rig, inputs, state)
    air = inputs.flow * inputs.valve * inputs.air_density if inputs.surface == 0 else 0.0
    excess, power = state[a.BLOCK] - inputs.temperature, duty * inputs.power
    slope[a.BLOCK] = evaporation.block_warming(power, excess, rig.heat_loss, air, drawn, rig.heat_capacity)
    slope[a.THERMOMETER] = _thermometer_slope(rig, inputs, state)
    model.rates[LOST, a.BLOCK] = rig.heat_loss / rig.heat_capacity
    model.rates[LOST, a.THERMOMETER] = 1 / rig.thermometer_lag


@inner
def _gas_path(model: Model, state: np.ndarray, slope: np.ndarray) -> None:
    """Every mole that leaves one compartment enters another, so the total changes only by what is fed."""
    rig, inputs, count, rates = model.rig[0], model.inputs[0], len(model.gases), model.rates
    through, swept = inputs.flow * (1 - inputs.vent), inputs.flow * inputs.valve / inputs.source_volume
    to_line, to_vent = swept * (1 - inputs.vent), swept * inputs.vent
    along_line, flushed, to_walls = through / rig.cell_volume, through / rig.chamber_volume, 1 / rig.wall_time
    rates[LOST, a.BURST], slope[a.BURST] = inputs.burst_rate, -inputs.burst_rate * state[a.BURST]
    rates[LOST, a.WANING], slope[a.WANING] = inputs.waning_rate, -inputs.waning_rate * state[a.WANING]
    for gas in range(count):
        liquid, source = slot(a.LIQUID, gas, count), slot(a.SOURCE, gas, count)
        chamber, wall = slot(a.CHAMBER, gas, count), slot(a.WALL, gas, count)
        evaporating = rates[ONWARD, liquid] * state[liquid] - rates[BACK, source] * state[source]
        if gas == a.WATER:
            evaporating -= slope[liquid]
        slope[liquid] = -evaporating

        rates[ONWARD, source], rates[LOST, source] = to_line, to_vent
        slope[source] = evaporating - swept * state[source]

        fed = _feed(model, gas, state, slope)
        arriving = to_line * state[source] + fed * (1 - inputs.vent)
        for row in range(a.LINE, a.CHAMBER):
            cell = slot(row, gas, count)
            leaving = along_line * state[cell]
            rates[ONWARD, cell], slope[cell] = along_line, arriving - leaving
            arriving = leaving

        sticking, saturated = 0.0, model.gas_inputs[gas].saturated_amount
        if saturated > 0:
            released = wall_release_rate(state[wall], saturated, rig.wall_capacity, rig.wall_time)
            rates[ONWARD, chamber], rates[BACK, wall] = to_walls, released
            sticking = to_walls * state[chamber] - released * state[wall]
        rates[LOST, chamber] = flushed
        slope[chamber], slope[wall] = arriving - sticking - flushed * state[chamber], sticking
        slope[slot(a.EXHAUST, gas, count)] = to_vent * state[source] + flushed * state[chamber] + fed * inputs.vent


@inner
def _feed(model: Model, gas: int, state: np.ndarray, slope: np.ndarray) -> float:
    """Returns the moles a second that the gas's supply line gives."""
    inputs, asked, feed = model.inputs[0], model.gas_inputs[gas], slot(a.FEED, gas, len(model.gases))
    supplied = _dead_leg(model, gas, state, slope) if model.gases[gas].holdup > 0 else asked.setpoint
    supplied *= 1 - inputs.run_down + state[a.WANING] + state[a.BURST]
    if gas == a.WATER and inputs.has_sample_humidity and inputs.feed_flow > 0:
        wetter = (inputs.sample_humidity - inputs.humidity) * inputs.saturated_water / inputs.air_density
        supplied += wetter * inputs.flow / inputs.feed_flow  # it comes with the air, also where tubes give fixed moles
    model.rates[LOST, feed] = 1 / model.gases[gas].feed_lag
    slope[feed] = (supplied * asked.gate - state[feed]) * model.rates[LOST, feed]
    return inputs.feed_flow * inputs.air_density * state[feed]


@inner
def _dead_leg(model: Model, gas: int, state: np.ndarray, slope: np.ndarray) -> float:
    """Returns the mole fraction that the leg gives to the main stream."""
    leg, cells, count = model.gases[gas], dead_leg.CELLS, len(model.gases)
    flux = setpoint = model.gas_inputs[gas].setpoint
    for cell in range(cells):
        here, arriving = slot(a.DEAD_LEG + cell, gas, count), flux
        beyond, gap = 0.0, 0.5 / cells
        if cell + 1 < cells:
            beyond, gap = state[slot(a.DEAD_LEG + cell + 1, gas, count)], 1 / cells
        flux = dead_leg.leg_flux(state[here], beyond, setpoint, leg.holdup, leg.diffusion_time, gap)
        slope[here] = (arriving - flux) * cells / leg.holdup
        model.rates[LOST, here] = cells * (setpoint / leg.holdup + 3 * cells / leg.diffusion_time)
    return flux
