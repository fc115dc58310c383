"""The sensors that a fit starts from: the user's, the catalogue's, or blank ones scaled to what the curves show."""

from typing import TYPE_CHECKING, Any

import numpy as np

from enose.physics.catalog import load_catalog
from enose.physics.constants import GAS_CONSTANT, REFERENCE_TEMPERATURE
from enose.physics.cycled_mos import plate_target
from enose.physics.errors import InputError
from enose.physics.heater import Heater
from enose.physics.readouts import divider_output
from enose.physics.spelling import option
from enose.physics.transducer import Transducer
from enose.physics.units import ZERO_CELSIUS
from enose.recordings import some
from enose.recordings.steps import with_steps
from enose.twin.calibration.channels import named_part
from enose.twin.calibration.heated.logged import LoggedHeater
from enose.twin.calibration.heated.recording import Heaters, unit_of
from enose.twin.calibration.observations import levels, quiet_median
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr

SCANNED_PART = "BME688"
_ASSUMED_CURVE = {"ethanol": {"knee": "10 ppm"}}


def starting_sensors(data: "xr.Dataset", heaters: Heaters, rig: Rig, notes: list[str]) -> list[Transducer]:
    given = {sensor.name: sensor.to_data() for sensor in rig.sensors}
    channels = data["channel"].values[data["role"].values == "sensor"].astype(str).tolist()
    dead = [name for name in heaters.scanned if _is_dead(data, with_steps([name], channels))]
    if dead and len(dead) == len(heaters.scanned):
        raise InputError("no sensor has readings that change")
    if dead:
        notes.append(f"These are dead, and are left out: {some(dead)}.")
    if heaters.logged:
        sensors = _on_a_logged_heater(data, heaters.logged, rig, given)
    else:
        sensors = [
            _with_heater(given.get(name, {"part": SCANNED_PART, "name": name}) | {"reads": "steps"}, heater)
            for name, heater in heaters.scanned.items()
            if name not in dead
        ]
        sensors = [sensor.as_recorded(unit_of(data, sensor.channels), False) for sensor in sensors]
    fitted = {channel for sensor in sensors for channel in sensor.channels}
    if others := [name for name in channels if name not in {*fitted, *with_steps(dead, channels)}]:
        notes.append(f"These do not follow the heater, and are left out: {some(others)}. Calibrate them apart.")
    return sensors


def _is_dead(data: "xr.Dataset", steps: list[str]) -> bool:
    """It has no reading, or the same one at every step."""
    readings = data["signal"].sel(channel=steps).values
    return not np.fmax.reduce(readings, None) > np.fmin.reduce(readings, None)


def _with_heater(entry: dict[str, Any], heater: Heater) -> Transducer:
    catalog = load_catalog()
    data = entry if "kind" in entry else catalog.sensor_data(entry)
    gases = data.pop("gases")  # the rig's own compounds are unknown to the catalogue
    sensor = catalog.sensor(data | {"gases": _ASSUMED_CURVE, "heater": heater.to_data(), "unit": None})
    return type(sensor).parse(sensor.to_data() | {"gases": gases})


def _on_a_logged_heater(
    data: "xr.Dataset", logged: LoggedHeater, rig: Rig, given: dict[str, dict[str, Any]]
) -> list[Transducer]:
    heater, sensors = logged.heater(), []
    for name, jump in logged.jumps.items():
        unit, part = unit_of(data, [name]), named_part(name)
        if unit and not divider_output(unit):
            raise InputError(f"{name} follows the heater, but {unit} is no resistance, conductance, voltage or count")
        if not unit and np.nanmax(data["signal"].sel(channel=name).values) <= rig.adc.supply and jump > 0:
            raise InputError(f"{name} has no unit, and could be a voltage; import it again with {option('unit')}")
        entry = given.get(name) or ({"part": part, "name": name} if part else _blank(name, logged))
        sensor = _with_heater(entry | {"reads": "always"}, heater).as_recorded(unit, jump > 0)
        if sensor.origin_of("plate_time")[0] == "assumed":
            curves = levels(sensor, rig.readout(sensor), data["signal"].sel(channel=name).values, unit)
            sensor = _scaled_to(sensor, curves, logged)
        sensors.append(sensor)
    return sensors


def _blank(name: str, logged: LoggedHeater) -> dict[str, Any]:
    """The highest level counts as nominal."""
    nominal: dict[str, Any] = {"nominal_voltage": f"{logged.highest} V"}
    if logged.is_temperature:
        nominal = {"surface_temperature": f"{logged.highest - ZERO_CELSIUS:.4g} degC", "is_regulated": True}
    return {"kind": "cycled-mos", "name": name, "gases": _ASSUMED_CURVE, **nominal}


def _scaled_to(sensor: Any, curves: np.ndarray, logged: LoggedHeater) -> Transducer:
    """With times and an energy of the size that its largest steps show. `curves` are its levels, as (run, sample)."""
    law = sensor.is_set_by_temperature, sensor.surface_temperature, sensor.heating_exponent, REFERENCE_TEMPERATURE
    half_times, energies, hot_times = [], [], []
    for curve, (rows, heat) in zip(curves, logged.runs, strict=True):
        plates = np.asarray(plate_target(heat / sensor.heating.nominal, *law))
        falls, ends = np.diff(1 / plates), np.append(rows[2:], len(curve))
        hot_times += list(np.diff(rows)[heat[:-1] >= heat.mean()] * logged.interval)
        for change in np.flatnonzero(falls > falls.max(initial=0.0) / 2)[:200]:
            drop = curve[rows[change + 1] - 1] - curve[rows[change + 1] : ends[change]]
            if (deepest := np.fmax.reduce(drop, initial=0.0)) > 0:
                half_times.append((np.argmax(drop > deepest / 2) + 0.6) * logged.interval + logged.skew)
                energies.append(GAS_CONSTANT * deepest / falls[change])
    if not half_times:
        return sensor
    hot = float(quiet_median(np.array(hot_times or [10.0]), 0))
    values = {"plate_time": np.median(half_times), "conduction_energy": 1.1 * np.median(energies)}
    if not sensor.part:
        values |= {"recovery": hot / 4, "slow_recovery": hot, "lasting_recovery": 5 * hot, "slow_share": 0.4}
    for name, value in values.items():
        sensor = sensor.clipped(name, value)
    return sensor
