"""The heater settings of a Bosch development kit: a .bmeconfig file, which also heads every .bmerawdata file."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from enose.physics.errors import InputError
from enose.physics.heater import BOSCH_COUNT, Heater, bosch_steps
from enose.physics.job import note_input
from enose.physics.units import ZERO_CELSIUS
from enose.recordings.files import replacing
from enose.recordings.kinds import Kind

SOCKETS, STEPS = 8, 10
HOTTEST = 400
"""In °C. Bosch's BME68x driver heats no further."""
MOST_COUNTS = 255
"""That driver holds a step's counts in one byte, and the kit's firmware so holds the scans in a row."""


def read_heaters(path: str | Path) -> dict[int, Heater]:
    """By the sensor's index on the board. One that is switched off is left out."""
    note_input(path)
    try:
        body = json.loads(Path(path).read_bytes())["configBody"]
        profiles = {profile["id"]: profile for profile in body["heaterProfiles"]}
        duties = {duty["id"]: duty for duty in body["dutyCycleProfiles"]}
        sensors = [sensor for sensor in body["sensorConfigurations"] if sensor.get("active", True)]
        heaters = {
            int(sensor["sensorIndex"]): _heater(profiles[sensor["heaterProfile"]], duties[sensor["dutyCycleProfile"]])
            for sensor in sensors
        }
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except KeyError as error:
        raise InputError(f"{path} is no whole Bosch board configuration: it lacks {error}") from None
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is no Bosch board configuration: {error}") from None
    if len(heaters) < len(sensors):
        raise InputError(f"{path} sets one sensor twice")
    return heaters


def write_heaters(heaters: Mapping[int, Heater], path: str | Path) -> None:
    """A .bmeconfig file for the sensors at these indices. The board's other sensors are not listed."""
    text = json.dumps(board_config(heaters), indent=2) + "\n"
    with replacing(path, kind=Kind.BOARD_CONFIG) as scratch:
        scratch.write_text(text, "utf-8")


def board_config(heaters: Mapping[int, Heater]) -> dict[str, Any]:
    """Refuses what the board could not run."""
    if not heaters or not set(heaters) <= set(range(SOCKETS)):
        raise InputError(f"a Bosch board has the sensors 0 to {SOCKETS - 1}")
    own = list(dict.fromkeys(heater.cycle for heater in heaters.values() if not heater.profile))
    profiles = {
        index: _profile(
            heater, heater.profile[3:].lstrip("0") if heater.profile else f"enose_{own.index(heater.cycle)}"
        )
        for index, heater in heaters.items()
    }
    duties = {index: _duty(heater) for index, heater in heaters.items()}
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    has_many_duties = len(_distinct(duties.values())) > 1
    header = {
        "createdBy": "enose-twin",
        "dateCreated": now,  # version 2 of Bosch's tools has this name for it, and version 3 the next
        "dateCreated_ISO": now,
        "appVersion": "3.0.2",
        "boardType": "board_8",
        "boardMode": "duty_cycle_profile_exploration" if has_many_duties else "heater_profile_exploration",
        "boardLayout": "grouped",
    }
    body = {
        "heaterProfiles": _distinct(profiles.values()),
        "dutyCycleProfiles": _distinct(duties.values()),
        "sensorConfigurations": [
            {"sensorIndex": index, "heaterProfile": profiles[index]["id"], "dutyCycleProfile": duties[index]["id"]}
            for index in sorted(heaters)
        ],
    }
    return {"configHeader": header, "configBody": body}


def _heater(profile: Mapping[str, Any], duty: Mapping[str, Any]) -> Heater:
    """A stock profile is known by its steps, since its name may stay on a changed one."""
    pairs = profile["temperatureTimeVectors"]
    if any(float(counts) % 1 for _, counts in pairs):
        raise InputError(f"the steps of {profile['id']} must last whole numbers of counts")
    steps = bosch_steps([(celsius, float(counts)) for celsius, counts in pairs], float(profile["timeBase"]) / 1e3)
    scans, sleeps = duty["numberScanningCycles"], duty["numberSleepingCycles"]
    return Heater.parse({"steps": steps, "scans": scans, "sleeps": sleeps}).named()


def _profile(heater: Heater, name: str) -> dict[str, Any]:
    if len(heater.cycle) != STEPS or heater.cycle[0].temperature is None:
        raise InputError(f"a Bosch board runs profiles of {STEPS} temperatures, and not this heater: {heater}")
    pairs = []
    for step in heater.cycle:
        celsius, counts = step.level - ZERO_CELSIUS, step.duration / BOSCH_COUNT
        is_whole = abs(celsius - round(celsius)) < 1e-6 and abs(counts - round(counts)) < 1e-6
        if not (heater.profile or (is_whole and 0 <= round(celsius) <= HOTTEST and round(counts) <= MOST_COUNTS)):
            raise InputError(
                f"a Bosch board cannot hold {celsius:g} °C for {step.duration:g} s; it takes whole degrees up to "
                f"{HOTTEST}, for 1 to {MOST_COUNTS} counts of {BOSCH_COUNT} s"
            )
        pairs.append([round(celsius), round(counts)])
    return {"id": f"heater_{name}", "timeBase": round(1e3 * BOSCH_COUNT), "temperatureTimeVectors": pairs}


def _duty(heater: Heater) -> dict[str, Any]:
    scans, sleeps = (heater.scans, heater.sleeps) if heater.sleeps else (1, 0)
    if scans > MOST_COUNTS:
        raise InputError(f"a Bosch board makes at most {MOST_COUNTS} scans in a row, not {scans}")
    name = f"duty_{scans}_{sleeps}" if sleeps else "duty_1"
    return {"id": name, "numberScanningCycles": scans, "numberSleepingCycles": sleeps}


def _distinct(entries: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return list({entry["id"]: entry for entry in entries}.values())
