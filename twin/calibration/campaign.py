"""The scenario that repeats a recording on its calibrated rig, as the entries of a scenario file."""

import math
from collections import Counter
from itertools import cycle, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from enose.controllers import Sample
from enose.controllers.protocol import MAX_CYCLE
from enose.physics.analysers import is_by_mass
from enose.physics.compounds import WATER
from enose.physics.scatter import Scatter
from enose.physics.transducer import Transducer
from enose.physics.units import ZERO_CELSIUS
from enose.recordings import sample_rate
from enose.recordings.climate_names import climate_quantity
from enose.twin.calibration.design import Design
from enose.twin.calibration.observations import quiet_median
from enose.twin.calibration.scatter import FittedScatter
from enose.twin.calibration.stimulus import EVAPORATING, Stimulus, gas_name
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr

RECOVERED = 8
"""Time constants after which nothing of the strongest response is left, even in a run that scatter has slowed."""
CYCLED_SLOWING = 4.0
"""A sensor whose heater is cycled recovers only while it is hot."""
LONGEST_REST = 2 * 3600.0
FEWEST_SAMPLES = 8
"""A shorter run is a stub, such as a logger leaves when it is switched on or given a label."""
MOST_ROWS = 20_000
"""Of set-points, in all runs together."""
Entries = dict[str, Any]
Cell = tuple[str, ...]
"""A run's value of each group."""


def run_length(data: "xr.Dataset") -> float:
    """The usual one, in seconds."""
    lengths = data["samples"].values
    is_stub = lengths < min(FEWEST_SAMPLES, lengths.max())
    samples = min(int(np.median(lengths[~is_stub])), data.sizes["time"])
    return math.floor(1e5 * samples / sample_rate(data) + 1e-6) / 1e5  # rounded up, it would gain a sample


def why_no_scenario(stimulus: Stimulus, data: "xr.Dataset", rig: Rig) -> str:
    if driven := [s.heating.heater.actuator for s in rig.sensors if s.heating and s.heating.heater.actuator]:
        return f"its heater repeats no cycle; set the actuator {driven[0]!r} in a protocol of your own"
    if data.sizes["time"] / sample_rate(data) > MAX_CYCLE - LONGEST_REST:
        return "a scenario's run cannot last this long"
    if sum(len(sample.schedule.times) for sample in stimulus.samples if sample.schedule) > MOST_ROWS:
        return f"the set-points change over {MOST_ROWS:,} times; name their log as a sample's 'schedule'"
    return ""


def campaign_entries(
    data: "xr.Dataset",
    design: Design,
    fitted: Design,
    stimulus: Stimulus,
    rig: Rig,
    scatter: FittedScatter | None,
    heater: str | None,
) -> dict[str, Any]:
    """All but the rig. `data` and `design` hold every run; `stimulus` and `fitted` those that were fitted.

    `heater` names the channel that logged the sensors' heater in V or degC.
    """
    rate, counts = sample_rate(data), Counter(design.labels.tolist())
    in_percent = _given_in_percent(data, rig)
    samples: dict[str, dict[str, Any]] = {}
    for label, count in counts.items():
        own = [sample for sample, name in zip(stimulus.samples, fitted.labels, strict=True) if name == label]
        if not own:  # so rare that none of its runs was fitted
            continue
        recipes = [_recipe(sample, rig, in_percent) for sample in own]
        entry = recipes[0]
        if any(recipe != recipes[0] for recipe in recipes):
            entry = {"series": _series(recipes, fitted.cells_of(label), design.cells_of(label))}
        samples[label] = entry
        if count < max(counts.values()):
            entry["share"] = f"{100 * count / max(counts.values()):.8g} %"
        if design.groups:
            entry["groups"] = _groups(design, label)
        if scatter and abs(scatter.sizes[label] - 1) > 0.01:
            entry["scatter"] = f"{100 * min(scatter.sizes[label], 10):.3g} %"
    variation: dict[str, Any] = {"dose": "0 %"}
    if scatter and scatter.causes:
        variation["causes"] = [cause.to_data() for cause in scatter.causes]
    is_blocked = np.isfinite(stimulus.starts).all() and np.sum(design.labels[1:] != design.labels[:-1]) < len(counts)
    return {
        "description": f"The campaign that the rig was calibrated on: {len(design.labels)} runs.",
        "seed": 0,
        "rate": f"{rate:.12g} Hz",
        "repeats": max(counts.values()),
        "order": "blocked" if is_blocked and len(counts) > 1 else "random",
        "protocol": _phases(stimulus, run_length(data), rig),
        "samples": samples,
        "variation": variation,
        "ambient": _ambient(stimulus, scatter),
        "channels": _channels(data, rig, stimulus, heater),
    }


def _given_in_percent(data: "xr.Dataset", rig: Rig) -> set[str | None]:
    if "amount" not in data:
        return set()
    names = data["component"].values[data["amount_unit"].values == "%"]
    return {rig.names.compound_name(str(name)) for name in names}


def _series(recipes: list[Entries], fitted_cells: list[Cell], all_cells: list[Cell]) -> list[Entries]:
    """A recipe for each run, in the order of the sample's groups, so that each bottle keeps what it held."""
    series: list[Entries] = []
    for cell, count in Counter(all_cells).items():
        own = [recipe for recipe, its_cell in zip(recipes, fitted_cells, strict=True) if its_cell == cell]
        series += islice(cycle(_in_rounds(own or recipes)), count)
    return series


def _in_rounds(recipes: list[Entries]) -> list[Entries]:
    """Each once before any is repeated, so that a campaign of fewer repeats still has them all."""
    rounds = [recipes[:place].count(recipe) for place, recipe in enumerate(recipes)]
    return [recipes[place] for place in np.argsort(rounds, kind="stable")]


def _recipe(sample: Sample, rig: Rig, in_percent: set[str | None]) -> Entries:
    if schedule := sample.schedule:
        rows = []
        for time, fractions in zip(schedule.times, schedule.fractions, strict=True):
            levels = {gas: f"{1e6 * fraction:.6g} ppm" for gas, fraction in zip(schedule.gases, fractions, strict=True)}
            rows.append({"at": f"{time:.10g} s", **levels})
        return {"schedule": rows}
    if sample.tubes:
        return {"tubes": {name: float(f"{count:.6g}") for name, count in sample.tubes.items()}}
    if not sample.liquid:
        return {"gas": {name: f"{1e6 * fraction:.6g} ppm" for name, fraction in sample.gas.items()}}
    liquid = {
        name: f"{100 * mass / rig.compound(name).density:.6g} %" if name in in_percent else f"{mass:.6g} g/L"
        for name, mass in sample.liquid.items()
        if name != WATER
    }
    return {"liquid": liquid} | ({"headspace": True} if sample.in_vial else {"volume": f"{1e9 * sample.volume:.6g} uL"})


def _groups(design: Design, label: str) -> list[dict[str, Any]]:
    cells = Counter(design.cells_of(label))
    return [{**dict(zip(design.groups, cell, strict=True)), "runs": count} for cell, count in cells.items()]


def _phases(stimulus: Stimulus, length: float, rig: Rig) -> list[dict[str, Any]]:
    def phase(name: str, seconds: float, record: bool, **settings: int) -> dict[str, Any]:
        return {"name": name, "duration": f"{seconds:.12g} s", "set": {"pump": 1, **settings}, "record": record}

    opens, closes = np.minimum(stimulus.window, length).tolist()
    closes = length if closes > 0.995 * length else closes
    spans = {"baseline": (opens, 0), "exposure": (closes - opens, 1), "purge": (length - closes, 0)}
    phases = [phase(name, seconds, True, valve=valve) for name, (seconds, valve) in spans.items() if seconds > 1e-6]
    rest = time_to_recover(rig)
    if stimulus.is_steady:
        return [phase("soak", rest, False, valve=1), *phases]
    if stimulus.kind != "droplet":
        return [*phases, phase("rest", rest, False, valve=0)] if len(stimulus.samples) > 1 else phases
    evaporate = phase("evaporate", EVAPORATING, False, valve=0, vent=0) | {"temperature": "65 degC"}
    return [evaporate, *phases, phase("clean", max(rest - EVAPORATING, 60.0), False, valve=1, vent=1)]


def time_to_recover(rig: Rig) -> float:
    """The seconds that the sensors need between runs, since each run was fitted as starting at rest."""
    slowest = max((_in_a_slow_run(sensor, name) for sensor in rig.sensors for name in sensor.forgetting), default=0.0)
    return float(f"{np.clip(RECOVERED * slowest, 60.0, LONGEST_REST):.2g}")


def _in_a_slow_run(sensor: Transducer, name: str) -> float:
    """A time constant for its slowest label, two standard deviations up."""
    scatter, read = sensor.scatter or Scatter(), sensor.changeable()[name].read
    usual = max((read(entries.get(name, "0 %")) for entries in scatter.by_label.values()), default=0.0)
    usual += read(scatter.always.get(name, "0 %"))
    spread = np.linalg.norm([read(entries.get(name, "0 %")) for entries in scatter.between.values()])
    slowing = CYCLED_SLOWING if sensor.heating else 1.0
    return slowing * getattr(sensor, name) * float(np.exp(usual + 2 * spread))


def _ambient(stimulus: Stimulus, scatter: FittedScatter | None) -> dict[str, Any]:
    if not stimulus.climate.is_logged:
        return {}
    mean = stimulus.climate.mean()
    entries = {"temperature": f"{mean.temperature - ZERO_CELSIUS:.2f} degC", "humidity": f"{100 * mean.humidity:.2f} %"}
    return entries | ({"scatter": scatter.climate.to_data()} if scatter and scatter.climate else {})


def _channels(data: "xr.Dataset", rig: Rig, stimulus: Stimulus, heater: str | None) -> list[str | dict[str, Any]]:
    simulated = {name: rig.readout(sensor).unit for sensor in rig.sensors for name in sensor.channels}
    entries: list[str | dict[str, Any]] = []
    names, units, roles = (data[key].values.astype(str).tolist() for key in ("channel", "unit", "role"))
    for name, unit, role in zip(names, units, roles, strict=True):
        gas = gas_name(rig, name)
        if name in simulated:
            entries.append(name if unit == simulated[name] else {"name": name, "unit": unit, "role": role})
        elif name == heater:
            entries.append({"name": name, "unit": unit, "role": role, "shows": "heater"})
        elif stimulus.kind == "schedule" and gas in stimulus.gases:
            entries.append({"name": name, "unit": "ppm" if is_by_mass(unit) else unit, "role": "input", "gas": gas})
        elif role == "ambient" and (quantity := climate_quantity(name, unit)):
            entries.append({"name": name, "unit": unit, "shows": quantity})
        else:
            usual = float(quiet_median(data["signal"].sel(channel=name).values.ravel(), 0))
            entries.append(
                {"name": name, "unit": unit, "role": role} | ({"reads": usual} if np.isfinite(usual) else {})
            )
    return entries
