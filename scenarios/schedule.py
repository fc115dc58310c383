"""Gas set-points and the climate over time, from a scenario's rows or from a log."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from enose.controllers.sample import Climate, Schedule
from enose.physics.analysers import air_co2_in, fraction_by_mass, is_by_mass
from enose.physics.catalog import load_catalog
from enose.physics.compounds import CO2
from enose.physics.errors import InputError
from enose.physics.job import note_input
from enose.physics.units import ZERO_CELSIUS, conversion, to_unit
from enose.recordings.climate_names import (
    CLIMATE_LIMITS,
    CLIMATE_UNITS,
    climate_quantity,
    climate_values,
    is_unit_in_doubt,
)

_Columns = dict[str, np.ndarray]
"""By gas in ppm, and by the names in `CLIMATE_UNITS` in theirs. NaN changes nothing."""
_GAS_LIMITS = (0, 1_000_000)
MOST_CLIMATE_ROWS = 20_000
"""Every dataset holds its scenario, whose rows must fit in a YAML file."""


def parse_schedule(given: Any, folder: Path) -> Schedule:
    if isinstance(given, Schedule):
        return given
    if isinstance(given, str | Path):
        note_input(folder / given)
        try:
            return _checked(*_from_log(folder / given))
        except (InputError, OSError) as error:
            raise InputError(f"{given}: {getattr(error, 'strerror', error)}") from None
    if not (isinstance(given, list) and given and all(isinstance(row, Mapping) and "at" in row for row in given)):
        raise InputError("give a file name, or rows such as {at: 60 s, CO: 100 ppm}")
    columns: _Columns = {}
    for place, row in enumerate(given):
        for name, value in row.items():
            name = str(name).casefold() if str(name).casefold() in CLIMATE_UNITS else name
            if name != "at":
                columns.setdefault(name, np.full(len(given), np.nan))[place] = to_unit(value, _unit(name), name)
    return _checked(np.array([to_unit(row["at"], "s", "at") for row in given]), columns)


def schedule_rows(schedule: Schedule) -> list[dict[str, str]]:
    """The rows that `parse_schedule` reads back."""
    by_time = {
        time: {gas: f"{1e6 * x:.10g} ppm" for gas, x in zip(schedule.gases, row, strict=True)}
        for time, row in zip(schedule.times, schedule.fractions, strict=True)
    }
    if climate := schedule.climate:
        for time, kelvin, share in zip(climate.times, climate.temperatures, climate.humidities, strict=True):
            values = {"temperature": kelvin - ZERO_CELSIUS, "humidity": 100 * share}
            texts = {name: f"{x:.10g} {_unit(name)}" for name, x in values.items() if np.isfinite(x)}
            by_time.setdefault(time, {}).update(texts)
    return [{"at": f"{time:.12g} s", **by_time[time]} for time in sorted(by_time)]


def _unit(name: str) -> str:
    return CLIMATE_UNITS.get(name, "ppm")


def _checked(times: np.ndarray, columns: _Columns) -> Schedule:
    if not columns:
        raise InputError("it names no gas; in a log, head each gas's column like 'CO [ppm]'")
    if (wrong := np.flatnonzero(~(np.diff(times, prepend=0.0) >= 0))).size:
        raise InputError(f"times must start at 0 or later and rise, but row {wrong[0] + 1} has {times[wrong[0]]:g} s")
    for name, values in columns.items():
        low, high = CLIMATE_LIMITS.get(name, _GAS_LIMITS)
        if (outside := np.flatnonzero((values < low) | (values > high))).size:
            row = outside[0]
            raise InputError(f"{name} is {values[row]:g} {_unit(name)} at {times[row]:g} s, outside {low} to {high:,}")
    gases = [name for name in columns if name not in CLIMATE_UNITS]
    ppm = np.array([columns[gas] for gas in gases]).reshape(len(gases), len(times)).T
    return Schedule.held(gases, times, 1e-6 * ppm, _climate(times, columns))


def _climate(times: np.ndarray, columns: _Columns) -> Climate | None:
    celsius, percent = (_changes(columns.get(name, times * np.nan)) for name in ("temperature", "humidity"))
    given = np.isfinite(celsius) | np.isfinite(percent)
    return Climate(times[given], celsius[given] + ZERO_CELSIUS, percent[given] / 100) if given.any() else None


def _changes(values: np.ndarray) -> np.ndarray:
    """With NaN in place of each value that repeats the one in force."""
    rows, changes = np.flatnonzero(np.isfinite(values)), values.copy()
    changes[rows[1:][np.diff(values[rows]) == 0]] = np.nan
    return changes


def _from_log(path: Path) -> tuple[np.ndarray, _Columns]:
    from enose.recordings.importers.clock import take_time
    from enose.recordings.importers.headings import BY_MASS, role_of
    from enose.recordings.importers.options import Options
    from enose.recordings.importers.readers import read_file

    table = read_file(path, Options())[0]
    times = take_time(table, Options())
    if times is None:
        raise InputError("it needs a time column, headed like 'time [s]'")
    units, is_compound = ("ppm", "ppb", *BY_MASS), load_catalog().compound_name
    columns = [
        x for x in table.columns if is_compound(x.name) or (x.unit in units and role_of(x.name, x.unit) == "input")
    ]
    columns = [column for column in columns if column.unit or column.name not in ("No", "no")]  # it numbers the rows
    if unitless := [column.name for column in columns if column.unit not in (*units, "%")]:
        raise InputError(f"head column {unitless[0]} with its unit, as in '{unitless[0]} [ppm]'")
    if (untimed := np.flatnonzero(~np.isfinite(times))).size:
        raise InputError(f"row {untimed[0] + 1} has no time")
    if text := [column.name for column in columns if column.is_text]:
        raise InputError(f"column {text[0]} holds text, not numbers")
    values = dict(_logged_gas(column.name, column.unit, column.values) for column in columns)
    for column in table.columns:
        if not column.is_text and (quantity := climate_quantity(column.name, column.unit)):
            values.setdefault(quantity, _thinned(_logged_climate(quantity, column.name, column.unit, column.values)))
    # A calendar date marks only the start; plain seconds count from when the sample is presented.
    return times - (times[0] if table.date is not None else 0), values


def _logged_gas(heading: str, unit: str, logged: np.ndarray) -> tuple[str, np.ndarray]:
    """Its name, and the ppm that it adds to clean air."""
    catalog = load_catalog()
    gas = catalog.compound_in(heading)
    if is_by_mass(unit):
        ppm = 1e6 * logged * fraction_by_mass(unit, catalog.compound(gas or heading).molar_mass)
    else:
        ppm = logged * conversion(unit, "ppm")[0]
    if gas == CO2 and (air_co2 := air_co2_in(1e-6 * ppm)):
        ppm = np.maximum(ppm - 1e6 * air_co2, 0.0)
    # A name that is a compound's stays as typed, since the rig may define it itself.
    return heading if catalog.compound_name(heading) else gas or heading, ppm


def _logged_climate(quantity: str, heading: str, unit: str, logged: np.ndarray) -> np.ndarray:
    if is_unit_in_doubt(quantity, unit, logged):
        example = f"{heading} [{CLIMATE_UNITS[quantity]}]"
        raise InputError(f"the unit of column {heading} is in doubt; head it with one, as in '{example}'")
    return climate_values(quantity, unit, logged)


def _thinned(values: np.ndarray) -> np.ndarray:
    """A long log's first row of each stretch holds the stretch's mean, and its other rows change nothing."""
    if (stretch := math.ceil(len(values) / MOST_CLIMATE_ROWS)) <= 1:
        return values
    firsts = np.arange(0, len(values), stretch)
    sums, counts = (np.add.reduceat(x, firsts, dtype=float) for x in (np.nan_to_num(values), np.isfinite(values)))
    means = np.full(len(values), np.nan)
    means[firsts] = sums / np.where(counts > 0, counts, np.nan)
    return means
