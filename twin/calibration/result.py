"""From a solved fit to a rig file, with an interval for each of its parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from enose.physics.provenance import leaves, merged
from enose.physics.sensors import GasCurve, Mos, Qcm, Sorption
from enose.twin.calibration.least_squares import Values
from enose.twin.calibration.model import Model
from enose.twin.rig import Rig

Interval = tuple[float, float, float]
"""Value, low and high."""
GRID_ERROR = 1.025
"""The fit's time grid biases values by a per cent or two, so no interval is narrower than this factor."""
_SIGNED = ("memory", "warm_up", "humidity_coefficient", "offset")


class Estimate(NamedTuple):
    sensor: str
    """Empty for the gas path, which all share."""
    parameter: str
    value: float
    """In SI units, like `low` and `high`, which bound the 95 % interval."""
    low: float
    high: float
    determined: bool
    """Whether the data pin it down, rather than the prior."""
    text: str
    """The value and its interval, with their unit."""


@dataclass(frozen=True)
class Calibration:
    rig: Rig
    estimates: list[Estimate]
    residuals: dict[str, float]
    """RMS over the fitted points of each channel: of ln G for a MOS, in Hz for a crystal."""
    noise: dict[str, float]
    """The sample-to-sample noise, on the same scale."""
    notes: list[str]

    @property
    def undetermined(self) -> list[str]:
        return [f"{e.sensor}.{e.parameter}".lstrip(".") for e in self.estimates if not e.determined]

    def save(self, path: str | Path) -> None:
        self.rig.save(path)

    def as_dict(self) -> dict[str, Any]:
        estimates = [estimate._asdict() for estimate in self.estimates]
        return {"estimates": estimates, "residuals": self.residuals, "noise": self.noise, "notes": self.notes}


def named_values(model: Model, values: Values) -> dict[tuple[str, str], float]:
    """Every fitted parameter by (sensor, its name in a rig file), apart from baselines and noise."""
    p, named = model.physical(values), {}
    for name in model.path_names:
        for gas in model.stimulus.gases if "*" in name else [""]:
            named["", name.replace("*", gas)] = float(np.exp(values[name]).item())
    first_runs = [
        (slot, dict(reversed([(g, r) for r, g in enumerate(gases)]))) for slot, gases in enumerate(model.slot_gases.T)
    ]
    shape = model.seen.values.shape[:2]
    p = {name: np.broadcast_to(value, shape) for name, value in p.items()}
    free = {name: np.ravel((term.owners >= 0).any(axis=0)) for name, term in model.terms.items()}
    for channel, sensor in enumerate(model.seen.sensors):
        named |= {
            (sensor.name, name): p[name][0, channel]
            for name in free
            if name in p and " " not in name and free[name][channel]
        }
        for slot, runs in first_runs:
            for name in ("knee", "exponent") if isinstance(sensor, Mos) else ("partition", "slowing"):
                if free[f"{name if name in ('exponent', 'slowing') else 'strength'} {slot}"][channel]:
                    named |= {
                        (sensor.name, f"gases.{g}.{name}"): p[f"{name} {slot}"][r, channel] for g, r in runs.items()
                    }
    return named


def intervals(
    best: Mapping[Any, float], draws: list[dict[Any, float]], priors: list[dict[Any, float]]
) -> dict[Any, Any]:
    """For each parameter its interval, and whether that is both narrow and much narrower than the prior's."""
    after, before = (
        np.quantile([list(x.values()) for x in sets], [0.025, 0.975], axis=0).T for sets in (draws, priors)
    )
    result = {}
    for (key, value), (low, high), (prior_low, prior_high) in zip(best.items(), after, before, strict=True):
        if prior_low == prior_high:  # fixed by definition
            continue
        if key[1] in _SIGNED:
            is_determined = high - low < 0.5 * (prior_high - prior_low)
        else:
            low, high = min(low, value / GRID_ERROR), max(high, value * GRID_ERROR)
            is_determined = np.log(high / low) < min(0.6 * np.log(prior_high / prior_low), np.log(4))
        result[key] = (value, min(low, value), max(high, value)), bool(is_determined)
    return result


def level_interval(sensor: Mos | Qcm, sign: float, level: float, margin: float) -> Interval:
    """A baseline on the fitted scale, as the resistance or the reading at rest that a rig file holds."""
    ends = np.array([level, level - margin, level + margin])
    value, *bounds = np.exp(-ends) if isinstance(sensor, Mos) else sign * ends
    return value, min(bounds), max(bounds)


def with_values(spec: Any, values: Mapping[str, float]) -> Any:
    """A sensor or a rig with SI values put in under their dotted names."""
    for name, value in values.items():
        field, value = name.rsplit(".", 1)[-1], float(f"{value:.{12 if name == 'offset' else 5}g}")
        if name.startswith(("gases.", "feeds.")):
            table, gas = name[:5], name[6 : -len(field) - 1]
            blank = GasCurve.model_construct(knee=1.0) if isinstance(spec, Mos) else Sorption(partition=0, slowing=1)
            entry = getattr(spec, table).get(gas, blank).clipped(field, value)
            spec = spec.replace(**{table: getattr(spec, table) | {gas: entry}})
        elif "." in name:
            part = name.split(".")[0]
            spec = spec.replace(**{part: getattr(spec, part).clipped(field, value)})
        else:
            spec = spec.clipped(name, value)
    return spec


def annotated(
    spec: Any, owner: str, found: Mapping[str, tuple[Interval, bool]], source: str
) -> tuple[Any, list[Estimate]]:
    """The spec with its fitted values, their source and their intervals. An undetermined value stays assumed."""
    ends = [with_values(spec, {name: interval[end] for name, (interval, _) in found.items()}) for end in range(3)]
    texts = [dict(leaves({key: x for key, x in end.to_data().items() if key != "sensors"})) for end in ends]
    estimates, spans = [], {}
    for name, (interval, is_determined) in found.items():
        value, low, high = (_short(text[name]) for text in texts)
        spans[name] = f"{low.split()[0]} to {high}" + ("" if is_determined else ", not determined by the data")
        text = f"{value} ({low.split()[0]} to {high.split()[0]})"
        estimates.append(
            Estimate(owner, name, float(interval[0]), float(interval[1]), float(interval[2]), is_determined, text)
        )
    sources = merged({"sourced": spec.sourced, "fitted": spec.fitted}, dict.fromkeys(found))
    kept = {kind: {s: names for s, names in sources[kind].items() if names} for kind in ("sourced", "fitted")}
    kept["fitted"][source] = [name for name, (_, is_determined) in found.items() if is_determined]
    return ends[0].replace(intervals=spans, **kept), estimates


def _short(value: object) -> str:
    number, *unit = str(value).split(" ", 1)
    digits = 10 if abs(float(number)) > 1e5 and unit == ["Hz"] else 4
    return " ".join([f"{float(number):.{digits}g}", *unit])
