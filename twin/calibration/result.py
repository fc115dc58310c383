"""From a solved fit to a rig file, with an interval for each of its parameters."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from enose.physics.display import Shown
from enose.physics.errors import InputError
from enose.physics.parameters import PER_GAS
from enose.physics.provenance import leaves, merged
from enose.physics.transducer import Transducer
from enose.physics.yaml_files import as_yaml
from enose.recordings import Kind, check_writable, some
from enose.recordings.files import write_text
from enose.twin.calibration.least_squares import Values
from enose.twin.calibration.stimulus import Stimulus
from enose.twin.calibration.terms import KindTerms
from enose.twin.calibration.transport import Slots
from enose.twin.rig import Rig, scenario_path

Interval = tuple[float, float, float]
"""Value, low and high."""
NO_SCENARIO = "There is no scenario for this recording"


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
class Calibration(Shown):
    rig: Rig
    estimates: list[Estimate]
    residuals: dict[str, float]
    """RMS over the fitted points of each channel: on its level: ln G for a MOS, Hz for a crystal."""
    noise: dict[str, float]
    """The sample-to-sample noise, on the same scale."""
    notes: list[str]
    own_residuals: dict[str, float] = field(default_factory=dict)
    """For a campaign, the same as `residuals` when each run has its own scatter."""
    supported: float | None = None
    """The share of the differences between the labels that is more than sampling error."""
    campaign: dict[str, Any] | None = None
    """The entries of the scenario that repeats the recording, but for its rig. None if no scenario could."""

    @property
    def scenario(self) -> dict[str, Any]:
        """The recorded campaign on the twin, for `enose.simulate` or any study."""
        if self.campaign is None:
            raise InputError(next(note for note in self.notes if note.startswith(NO_SCENARIO)))
        return {"rig": self.rig, **self.campaign}

    def __repr__(self) -> str:
        determined = f"{len(self.estimates) - len(self.undetermined)} of {len(self.estimates)} parameters determined"
        return self._one_line(f"of {some(list(self.residuals))}", determined)

    @property
    def undetermined(self) -> list[str]:
        return [f"{e.sensor}.{e.parameter}".lstrip(".") for e in self.estimates if not e.determined]

    def save(self, path: str | Path) -> None:
        """Write the rig file, and its scenario beside it."""
        if self.campaign is not None:
            check_writable(scenario_path(path), kind=Kind.SCENARIO)  # before the rig changes
        self.rig.save(path)
        if self.campaign is not None:
            write_text(scenario_path(path), as_yaml({"format_version": 1, "rig": Path(path).name, **self.campaign}))

    def as_dict(self) -> dict[str, Any]:
        estimates = [estimate._asdict() for estimate in self.estimates]
        fields = ("residuals", "own_residuals", "noise", "supported", "notes")
        return {"estimates": estimates} | {name: getattr(self, name) for name in fields}


class Terms(Protocol):
    """What a fit's values stand for."""

    sensors: list[Transducer]
    stimulus: Stimulus
    slots: Slots
    path_names: list[str]
    groups: list[KindTerms]


def _named_values(model: Terms, trials: Sequence[Values]) -> dict[tuple[str, str], np.ndarray]:
    """Every parameter but baselines and noise, by (sensor, its name in a rig file), with its value in each trial."""
    named = {}
    for name in model.path_names:
        for gas in model.stimulus.gases if "*" in name else [""]:
            named["", name.replace("*", gas)] = np.exp([values[name].item() for values in trials])
    slot_gases = model.slots.gases
    first_places = {gas: place for place, gas in reversed(list(np.ndenumerate(slot_gases)))}
    runs, slots = np.transpose(list(first_places.values()))
    for group in model.groups:
        sensors = [model.sensors[place].name for place in group.places]
        shape, tables = (len(slot_gases), len(sensors), slot_gases.shape[1]), defaultdict(list)
        for values in trials:
            for name, value in group.trial(values).items():
                tables[name].append(np.broadcast_to(value, shape)[runs, :, slots])
        for name, table in tables.items():
            if name in group.fixed:
                continue
            gases = list(first_places) if name.startswith(PER_GAS) else [""]
            for gas, by_sensor in zip(gases, np.stack(table, axis=2), strict=False):
                parameter = name.replace(PER_GAS, f"{PER_GAS}{gas}.", 1)
                named |= {(sensor, parameter): x for sensor, x in zip(sensors, by_sensor, strict=True)}
    return named


def intervals(
    model: Terms, best: Values, draws: Sequence[Values], priors: Sequence[Values]
) -> dict[tuple[str, str], tuple[Interval, bool]]:
    """For each parameter its interval, and whether that is both narrow and much narrower than the prior's."""
    named = _named_values(model, [best, *draws, *priors])
    values, *samples = np.split(np.array(list(named.values())), [1, 1 + len(draws)], axis=1)
    after, before = (np.quantile(sample, [0.025, 0.975], axis=1).T for sample in samples)
    result = {}
    for key, (value,), (low, high), (prior_low, prior_high) in zip(named, values, after, before, strict=True):
        if prior_low == prior_high:  # fixed by definition
            continue
        if prior_low * prior_high <= 0:  # it may have either sign
            is_determined = high - low < 0.5 * (prior_high - prior_low)
        else:
            is_determined = _log_range(low, high) < min(0.6 * _log_range(prior_low, prior_high), np.log(4))
        result[key] = (value, min(low, value), max(high, value)), bool(is_determined)
    return result


def _log_range(low: float, high: float) -> float:
    return abs(np.log(high / low)) if low * high > 0 else np.inf


def with_values(spec: Any, values: Mapping[str, float]) -> Any:
    """A sensor or a rig with SI values put in under their dotted names."""
    for name, value in values.items():
        leaf, value = name.rsplit(".", 1)[-1], float(f"{value:.{12 if name == 'offset' else 5}g}")
        if name.startswith(("gases.", "feeds.")):
            table, gas = name[:5], name[6 : -len(leaf) - 1]
            entry = (getattr(spec, table).get(gas) or spec.inert).clipped(leaf, value)
            spec = spec.replace(**{table: getattr(spec, table) | {gas: entry}})
        elif "." in name:
            part = name.split(".")[0]
            spec = spec.replace(**{part: getattr(spec, part).clipped(leaf, value)})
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
