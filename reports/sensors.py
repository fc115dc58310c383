"""Figures of a scenario, of sensors' response curves, and of how a drift profile ages them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from enose.physics.compounds import WATER
from enose.physics.drift import MONTH
from enose.physics.errors import InputError
from enose.physics.names import as_names
from enose.physics.transducer import Transducer
from enose.reports.curves import MOST_PANELS, curves_figure, line_style
from enose.reports.page import new_figure
from enose.twin.drift import Life, Profile
from enose.twin.drift.profile import CAUSES, Wander
from enose.twin.resolving import missing_response
from enose.twin.rig import Rig
from enose.twin.steady import steady_response

if TYPE_CHECKING:
    from enose.scenarios import Scenario

PPM = np.geomspace(1, 1e4, 81)
USUAL_GASES = ["ethanol", "acetone", "ethyl acetate", "toluene"]
"""For a sensor that lists no gas of its own, such as a coating."""
MOST_SENSORS = 24
MONTHS = np.arange(37)
EXAMPLES = 12
"""Sensors drawn from a drift profile."""


def scenario_figure(scenario: "Scenario", channels: str | Sequence[str] = ()) -> Figure:
    """Simulate one run of each sample, at the first age."""
    from enose.scenarios import simulate

    samples = dict(list(scenario.samples.items())[:MOST_PANELS])
    short = scenario.replace(samples=samples, repeats=1, order="cycled", age=[min(scenario.age)])
    return curves_figure(simulate(short), range(len(samples)), channels)


def rig_figure(rig: Rig, gases: str | Sequence[str] = ()) -> Figure:
    """Each sensor's settled response to each gas alone: those named, or those for which it has its own values."""
    sensors, named = rig.sensors[:MOST_SENSORS], [rig.names.known_compound(gas) for gas in as_names(gases)]
    if WATER in named:
        raise InputError("gases: water acts as humidity, and has no curve against ppm")
    columns = min(len(sensors), 4)
    rows = -(-len(sensors) // columns)
    figure = new_figure(max(2.8 * columns, 5) + 1.6, max(2.4 * rows, 3.6))
    lines: dict[str, Line2D] = {}
    for place, sensor in enumerate(sensors, 1):
        axes = figure.add_subplot(rows, columns, place)
        for gas in named or _own_gases(rig, sensor):
            style = line_style([*lines, gas].index(gas))
            (lines[gas],) = axes.plot(PPM, steady_response(rig, sensor, gas, 1e-6 * PPM), **style)
        axes.set(xscale="log", xlabel="ppm", yscale="log" if sensor.is_logarithmic else "linear")
        axes.set_ylabel(_response_name(rig, sensor))
        axes.set_title(f"{sensor.name}, at nominal heating" if sensor.heating else sensor.name, size=10)
    figure.legend(lines.values(), lines.keys(), loc="outside right center", frameon=False, fontsize=8)
    which = f", the first {len(sensors)} of {len(rig.sensors)} sensors" if len(rig.sensors) > len(sensors) else ""
    figure.suptitle(f"The model's settled response to each gas alone{which}", size=11)
    return figure


def sensor_figure(sensor: Transducer, gases: str | Sequence[str] = ()) -> Figure:
    rig = Rig.parse({"sensors": [sensor]})
    if foreign := [gas for gas in sensor.gases if not rig.names.compound_name(gas)]:
        raise InputError(f"only its rig knows what {foreign[0]} is; plot the rig")
    return rig_figure(rig, gases)


def _response_name(rig: Rig, sensor: Transducer) -> str:
    if sensor.is_logarithmic:
        return "ratio to clean air"
    readout = rig.readout(sensor)
    one_reading = np.diff(readout.inverse(np.array([1.0, 2.0])))[0]
    is_in_its_unit = np.isclose(abs(one_reading), 1)  # a kind may compute in another unit than it reads
    return f"response [{readout.unit}]" if is_in_its_unit else "response"


def _own_gases(rig: Rig, sensor: Transducer) -> list[str]:
    own = [gas for gas in sensor.gases if gas != WATER]
    return own or [gas for gas in USUAL_GASES if not missing_response(rig, sensor, gas)]


def profile_figure(profile: Profile) -> Figure:
    """How far each parameter that wanders has moved, for sensors of different arrays."""
    causes = [name for name in CAUSES if isinstance(wander := getattr(profile, name), Wander) and wander != Wander()]
    if not causes:
        raise InputError("no parameter wanders in this profile, so there is nothing to plot; see its parameters()")
    columns = min(len(causes), 3)
    rows = -(-len(causes) // columns)
    figure = new_figure(max(3.2 * columns, 6), max(2.6 * rows, 3.6))
    for place, cause in enumerate(causes, 1):
        axes = figure.add_subplot(rows, columns, place)
        for array in range(EXAMPLES):
            changes = [Life(profile, array, "", "", month * MONTH).change(cause) for month in MONTHS.tolist()]
            axes.plot(MONTHS, np.exp(changes), color="C0", lw=0.8, alpha=0.6)
        axes.axhline(1, color="black", lw=0.6)
        axes.set(xlabel="age [months]", ylabel="ratio to day 0", xlim=(0, MONTHS[-1]))
        axes.set_title(cause, size=10)
    figure.suptitle(f"{EXAMPLES} synthetic sensors under the drift profile {profile.name}".strip(), size=11)
    return figure
