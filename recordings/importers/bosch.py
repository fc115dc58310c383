"""Bosch BME688 and BME690 development kit files (.bmerawdata).

Each sensor steps through a heater profile. One pass is a scan, and becomes one sample of one channel per step.
"""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from enose.recordings import InputError
from enose.recordings.bosch_config import heaters_in
from enose.recordings.dataset import HEATERS
from enose.recordings.importers.table import MAX_COLUMNS, Column, NoTable, Table, check_size

_AMBIENT = {
    "temperature": ("temperature", "degC"),
    "relative_humidity": ("humidity", "%"),
    "pressure": ("pressure", "hPa"),
}
_STOCK_LABEL = re.compile(r"initial|button[ \d+]*|specimen[ \d]*|", re.I)


def read_bosch(document: dict[str, Any], path: Path) -> Table:
    config, body = document["configBody"], document["rawDataBody"]
    if not body["dataBlock"]:
        raise NoTable("it holds no readings")
    data = dict(zip([c["key"] for c in body["dataColumns"]], np.array(body["dataBlock"], float).T, strict=True))
    # A failed read has a negative code, and may lack its step. A positive code is only a warning.
    is_placed = np.isfinite(data["heater_profile_step_index"])
    failed = np.count_nonzero((data["error_code"] < 0) | ~is_placed)
    data = {key: values[is_placed] for key, values in data.items()}
    profiles = {profile["id"]: profile for profile in config["heaterProfiles"]}
    used = {int(sensor["sensorIndex"]): profiles[sensor["heaterProfile"]] for sensor in config["sensorConfigurations"]}
    ends = {i: np.cumsum([n for _, n in p["temperatureTimeVectors"]]) * p["timeBase"] / 1e3 for i, p in used.items()}
    period = float(min(times[-1] for times in ends.values()))
    time, steps = data["timestamp_since_poweron"] / 1e3, data["heater_profile_step_index"]
    if not np.isfinite(time + steps + data["sensor_index"] + data["label_tag"]).all() or not period > 0:
        raise ValueError("a time, step, sensor or label is missing")
    slots, began = np.zeros(len(time), int), np.zeros(len(time))
    rows = {sensor: np.flatnonzero(data["sensor_index"] == sensor) for sensor in sorted(used)}
    if sum(map(len, rows.values())) != len(time) or steps.min() < 0:
        raise ValueError("a reading names a sensor or step that is not configured")
    for sensor, own in rows.items():
        if (np.diff(time[own]) < 0).any():
            raise ValueError("its clock runs backwards")
        began[own] = time[own] - ends[sensor][steps[own].astype(int)]
    for sensor, own in rows.items():
        is_new = (np.diff(steps[own], prepend=np.inf) <= 0) | (np.diff(began[own], prepend=0) > ends[sensor][-1] / 2)
        scans = np.rint((began[own][is_new] - began.min()) / period).astype(int)
        count = np.arange(len(scans))
        slots[own] = (np.maximum.accumulate(scans - count) + count)[np.cumsum(is_new) - 1]
    length = int(slots.max()) + 1
    check_size(length * min(sum(map(len, ends.values())), MAX_COLUMNS))
    is_good = data["error_code"] >= 0
    columns = []
    for sensor, own in rows.items():
        own = own[is_good[own]]
        block = np.full((len(ends[sensor]), length), np.nan)
        block[steps[own].astype(int), slots[own]] = data["resistance_gassensor"][own] / 1e3
        for step, (heat, _) in enumerate(used[sensor]["temperatureTimeVectors"]):
            columns.append(Column(f"S{sensor}_step{step}_{heat:g}C", "kohm", block[step], "sensor"))
    counts = np.bincount(slots[is_good], minlength=length)
    for key, (name, unit) in _AMBIENT.items():
        mean = np.bincount(slots[is_good], data[key][is_good], length) / np.where(counts, counts, np.nan)
        columns.append(Column(name, unit, mean, "ambient"))
    last_row = np.zeros(length, int)
    np.maximum.at(last_row, slots, np.arange(len(slots)))
    names = _label_names(path)
    tags = [names.get(int(tag), str(int(tag))) for tag in data["label_tag"][np.maximum.accumulate(last_row)]]
    is_named = not all(_STOCK_LABEL.fullmatch(tag) or tag.isdigit() for tag in set(tags))
    columns.append(Column("label" if is_named else "tag", "", np.array(tags, object)))
    notes = ["Bosch raw data: a channel per sensor and heater step, a sample per scan, gaps while sensors sleep"]
    if failed:
        notes.append(f"{failed} failed reads became gaps")
    clock = data["real_time_clock"][0]
    date = np.datetime64(int(clock), "s") if 1e9 < clock < 4e9 else None
    return Table(columns, notes, rate=1 / period, date=date, meta=_heaters(config))


def _heaters(config: dict[str, Any]) -> dict[str, str]:
    """Only calibration needs them, so readings under settings that the twin cannot take are still imported."""
    try:
        heaters = heaters_in(config)
    except (InputError, KeyError):
        return {}
    return {HEATERS: json.dumps({f"S{index}": heater.to_data() for index, heater in heaters.items()})}


def _label_names(path: Path) -> dict[int, str]:
    companion = path.with_suffix(".bmelabelinfo")
    if not companion.is_file():
        return {}
    try:
        labels = json.loads(companion.read_bytes())["labelInformation"]
        return {int(label["labelTag"]): str(label["labelName"]).strip() for label in labels}
    except (KeyError, TypeError, ValueError):
        raise InputError(f"its label file {companion.name} is damaged; repair or remove it") from None
