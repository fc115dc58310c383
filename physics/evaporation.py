"""The heated block and the liquid on it. All laws take and return SI values."""

from enose.physics.constants import AIR_HEAT_CAPACITY
from enose.physics.vapour import Real

FILM_VOLUME = 5e-11
"""Assumed: below about 0.05 µL a droplet is a film, whose area shrinks in proportion to its volume."""
RESIDUE_VOLUME = 1e-11
"""Assumed: a residue below 0.01 µL is too thin to be a bulk liquid, and mixes ideally."""
LIQUID_HEAT_CAPACITY = 3.6e6
"""Assumed, in J/(m³ K): between water and ethanol."""


def block_warming(power: Real, excess: Real, loss: Real, air_flow: Real, drawn: Real, heat_capacity: Real) -> Real:
    """The block's heat balance in K/s: C dT/dt = P - (loss + n_air c_p) (T - T_ambient) - heat drawn by the liquid.

    `excess` is T - T_ambient, `loss` is in W/K and `air_flow` in mol/s.
    """
    return (power - (loss + air_flow * AIR_HEAT_CAPACITY) * excess - drawn) / heat_capacity


def liquid_depth(volume: Real, spreading: Real, surface: Real) -> Real:
    """Volume over free surface, in m.

    A droplet keeps its shape, so A = spreading V^(2/3); a vial has the fixed `surface` (0 for a droplet).
    """
    if surface > 0:
        return (volume + FILM_VOLUME) / surface
    return (volume + FILM_VOLUME) ** (1 / 3) / spreading


def evaporation_flux(mass_transfer: Real, surface_density: Real, gas_density: Real) -> Real:
    """Film theory, in mol/(m² s): j = k (c_surface - c_gas), with c_surface = gamma x P_sat(T) / (R T) by Raoult."""
    return mass_transfer * (surface_density - gas_density)


def liquid_warming(heat_transfer: Real, lag: Real, latent_flux: Real, depth: Real) -> Real:
    """The liquid's heat balance in K/s: rho c depth dT/dt = h (T_block - T) - sum(j L), where `lag` is T_block - T."""
    return (heat_transfer * lag - latent_flux) / (LIQUID_HEAT_CAPACITY * depth)
