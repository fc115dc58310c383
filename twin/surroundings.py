"""The air around the rig, and all that follows from it."""

import numpy as np

from enose.physics.constants import ATMOSPHERE, REFERENCE_TEMPERATURE
from enose.physics.qcm import sorbed_density
from enose.physics.vapour import molar_density, vapour_pressure
from enose.twin import arrays as a
from enose.twin.engine import Engine
from enose.twin.rig import Conditions
from enose.twin.solver import outputs_of


def saturation_densities(model: a.Model, temperature: float) -> np.ndarray:
    """Of each gas over its pure liquid, in mol/m³; 0 for a permanent gas."""
    return molar_density(
        vapour_pressure(temperature, model.gases["a"], model.gases["b"], model.gases["c"]), temperature
    )


def apply_conditions(model: a.Model, conditions: Conditions, partitions: np.ndarray) -> None:
    """`partitions` are the crystals' at 25 °C."""
    rig, saturated = model.rig[0], saturation_densities(model, conditions.temperature)
    rig["temperature"], rig["humidity"] = conditions.temperature, conditions.humidity
    rig["air_density"] = molar_density(ATMOSPHERE, conditions.temperature)
    rig["saturated_water"], rig["water_density"] = saturated[a.WATER], saturated[a.WATER] * conditions.humidity
    model.gases["saturated_amount"] = saturated * rig["chamber_volume"]
    model.gases["saturated_amount"][a.WATER] *= max(1 - conditions.humidity, 1e-3)
    if len(model.qcm):  # sorption releases about the latent heat, so K falls as the vapour pressure rises
        reference = saturation_densities(model, REFERENCE_TEMPERATURE)
        warming = np.divide(reference, saturated, out=np.ones_like(saturated), where=saturated > 0)
        model.qcm_gases["partition"] = partitions * warming


def start_at_rest(engine: Engine) -> None:
    """A rig that has stood in clean air, with its crystals zeroed."""
    model = engine.model
    engine.state[[a.BLOCK, a.THERMOMETER, a.LIQUID_TEMPERATURE]] = model.rig[0]["temperature"]
    if len(model.qcm):
        water = model.qcm_gases["partition"][:, a.WATER] * model.rig[0]["water_density"]
        engine.sorbed[:, a.WATER] = sorbed_density(water, water, model.qcm["capacity"])[:, None]
        readings = np.empty(len(engine.readouts))
        outputs_of(model, 0.0, engine.state, readings)
        model.qcm["zero"] = readings[len(model.mos) :][: len(model.qcm)]
