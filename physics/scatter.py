"""What differs from one run, bottle or day to the next, as distributions over named parameters."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from enose.physics import noise
from enose.physics.errors import InputError, unknown_name
from enose.physics.schema import Spec, Unit
from enose.physics.units import to_unit
from enose.physics.vapour import Real

RUN, LABEL, DAY = "run", "label", "day"
AND = " and "
"""Joins the properties of a level that has several, as in "day and label"."""
NO_GROUP = ("", "nan")
"""The values, as text, of a run whose group is not known."""
MOST_CAUSES = 32
FARTHEST = 2.5
"""In standard deviations: a cause with a shape stops there, at about the most extreme run in a hundred."""
LARGEST_SHARE = 20.0
"""Of a change in %, as a natural logarithm."""

Changes = Mapping[str, np.ndarray]
"""By name: the change of a logarithm for a parameter in %, and otherwise a difference in its unit."""
_Correlations = Annotated[list[Annotated[float, Field(ge=-1, le=1)]], Field(max_length=MOST_CAUSES)]


class Changeable(NamedTuple):
    """A parameter that may scatter."""

    unit: str = "%"
    usual: float = 0.3
    """About how far it scatters on a bench. Calibration starts from that, and does not fit it if it is 0."""

    def read(self, text: str, where: str = "") -> float:
        if self.unit != "%":
            return to_unit(text, self.unit, where)
        if abs(share := to_unit(text, "%", where) / 100) > LARGEST_SHARE:
            raise InputError(f"{where}: {text} is too large; the most is {100 * LARGEST_SHARE:g} %")
        return share

    def write(self, value: float) -> str:
        shown = "K" if self.unit == "delta_degC" else self.unit
        return f"{100 * value if self.unit == '%' else value:.4g} {shown}"


CLIMATE_CHANGES = {"temperature": Changeable("delta_degC", 0.0), "humidity": Changeable("%RH", 0.0)}


class Scatter(Spec):
    """A level is `run`, `day`, `label` or a group such as `bottle`. Runs that share a level share its draw."""

    between: dict[str, dict[str, str]] = {}  # noqa: RUF012
    """For each level, standard deviations by parameter, such as {run: {baseline: 5 %}}."""
    always: dict[str, str] = {}  # noqa: RUF012
    """A fixed change in every run. Calibration puts here how the typical run differs from the mean curve."""
    by_label: dict[str, dict[str, str]] = {}  # noqa: RUF012
    """For each label, a further one in all its runs."""
    shared: dict[str, dict[str, _Correlations]] = {}  # noqa: RUF012
    """For each level and parameter, its correlations with the first, second and further causes that all parts share."""
    own: dict[str, dict[str, _Correlations]] = {}  # noqa: RUF012
    """The same with causes that act on this part alone. What both leave over is independent."""

    @model_validator(mode="after")
    def _possible_correlations(self) -> Self:
        for level in {*self.shared, *self.own}:
            for name in {*self.shared.get(level, {}), *self.own.get(level, {})}:
                if (self.loadings(level, name) ** 2).sum() > 1.02:  # some room for rounding
                    raise InputError(f"the squares of the correlations of {name} between {level}s add up to over 1")
        return self

    @property
    def names(self) -> list[str]:
        """Of the parameters that it changes."""
        tables = [*self.between.values(), self.always, *self.by_label.values()]
        return list(dict.fromkeys(name for table in tables for name in table))

    def check(self, changeable: Mapping[str, Changeable]) -> None:
        """Refuse a parameter that its owner lacks, or a wrong unit."""
        tables: dict[str, Mapping[str, object]] = {"scatter.always": self.always}
        for table in ("between", "by_label", "shared", "own"):
            tables |= {f"scatter.{table}.{key}": entries for key, entries in getattr(self, table).items()}
        for where, entries in tables.items():
            for name, entry in entries.items():
                if name not in changeable:
                    raise InputError(f"{where}: {unknown_name('parameter', name, changeable)}")
                value = changeable[name].read(entry, f"{where}.{name}") if isinstance(entry, str) else 0.0
                if value < 0 and where.startswith("scatter.between."):
                    raise InputError(f"{where}.{name}: a standard deviation cannot be negative")

    def overall(self, name: str) -> float:
        """The standard deviation over all levels of a parameter in %."""
        return math.hypot(*(Changeable().read(entries[name]) for entries in self.between.values() if name in entries))

    def less(self, level: str, deviations: Mapping[str, float]) -> Self:
        """Without the variance that something else already gives these parameters, which must be in %."""
        entries, in_percent = dict(self.between.get(level, {})), Changeable()
        for name, deviation in deviations.items():
            if deviation and name in entries:
                variance = in_percent.read(entries[name]) ** 2 - deviation**2
                entries[name] = in_percent.write(max(variance, 0) ** 0.5)
        return self.replace(between=self.between | {level: entries}) if entries else self

    def loadings(self, level: str, name: str) -> np.ndarray:
        """(shared or own, cause)."""
        result = np.zeros((2, MOST_CAUSES))
        for row, table in zip(result, (self.shared, self.own), strict=True):
            given = table.get(level, {}).get(name, [])
            row[: len(given)] = given
        return result


class Cause(Spec):
    """How one of the shared causes is distributed between runs. It keeps a mean of 0 and a standard deviation of 1."""

    skew: float = Field(0.0, ge=-3, le=3)
    tails: float = Field(1.0, ge=0.2, le=5)
    """1 is normal. Above, most runs are closer together and a few stand out."""
    by_label: dict[str, Annotated[float, Unit("", "%", high=1000)]] = {}  # noqa: RUF012
    """A factor on it in the runs of a label."""


def shaped(normal: Real, skew: float, tails: float) -> Real:
    """Jones and Pewsey's sinh-arcsinh transform of standard normal values, scaled back to a standard deviation of 1."""
    mean, deviation = _moments(skew, tails)
    return (_stretched(normal, skew, tails) - mean) / deviation


def _stretched(normal: Real, skew: float, tails: float) -> Real:
    return np.sinh((np.arcsinh(np.clip(normal, -FARTHEST, FARTHEST)) + skew) * tails)


@cache
def _moments(skew: float, tails: float) -> tuple[float, float]:
    normal = np.linspace(-6, 6, 601)
    weights, values = np.exp(-(normal**2) / 2), _stretched(normal, skew, tails)
    mean = np.average(values, weights=weights)
    return float(mean), float(np.sqrt(np.average((values - mean) ** 2, weights=weights)))


@dataclass(frozen=True)
class Occasion:
    """What decides a run's draws."""

    seed: int
    label: str
    run: object
    """Tells it from the label's other runs."""
    groups: Mapping[str, object] = field(default_factory=dict)
    sizes: Mapping[str, float] = field(default_factory=dict)
    """Factors on the scatter of single levels."""
    size: float = 1.0
    """A factor on all scatter."""
    causes: Sequence[Cause] = ()
    smells_of: str | None = None
    """The label whose fixed changes it gets, if that is another."""
    truth: int = 0
    """The seed of the level `label`, which stands for what is not known of each label."""

    @property
    def counts_as(self) -> str:
        return self.label if self.smells_of is None else self.smells_of

    def key(self, level: str) -> int:
        """A level of which the run has no value is drawn for that run alone, so that its scatter is not lost."""
        if level == LABEL:
            return noise.stream_key("scatter", self.truth, level, self.counts_as)
        known = {LABEL: self.label} | {name: value for name, value in self.groups.items() if value not in NO_GROUP}
        values = [known.get(name, (self.label, self.run)) for name in level.split(AND)]
        return noise.stream_key("scatter", self.seed, level, *values)


class Owner(NamedTuple):
    """Something that scatters: a sensor, the delivery of the sample, or the climate."""

    name: str
    scatter: Scatter | None
    changeable: Mapping[str, Changeable]


class Draws:
    """The scatter of several owners as arrays, from which each run's changes are drawn at once."""

    def __init__(self, owners: Sequence[Owner]) -> None:
        self.names = list(dict.fromkeys(name for owner in owners if owner.scatter for name in owner.scatter.names))
        self._owners = owners
        levels = dict.fromkeys(level for owner in owners if owner.scatter for level in owner.scatter.between)
        self._levels = {level: self._level(level) for level in levels}
        self._of_labels: dict[str, np.ndarray] = {}

    def changes(self, occasion: Occasion) -> dict[str, np.ndarray]:
        """Each as (owner). The draws of one owner do not depend on which others there are."""
        if not self.names:
            return {}
        label = occasion.counts_as
        if label not in self._of_labels:
            of_label = self._table(lambda scatter: scatter.by_label.get(label, {}))
            self._of_labels[label] = of_label + self._table(lambda scatter: scatter.always)
        total = self._of_labels[label].copy()
        for level, (keys, weights, shared) in self._levels.items():
            if size := occasion.size * occasion.sizes.get(level, 1.0):
                luck = np.asarray(noise.normal(keys, np.array([occasion.key(level)])))  # type: ignore[arg-type]
                if level == RUN:
                    _shape_causes(luck, shared, occasion)
                total += size * (weights * luck).sum(axis=2)
        return dict(zip(self.names, total.T, strict=True))

    def _table(self, entries_of: Callable[[Scatter], Mapping[str, str]]) -> np.ndarray:
        """(owner, name)."""
        table = np.zeros((len(self._owners), len(self.names)))
        for row, owner in zip(table, self._owners, strict=True):
            for name, text in entries_of(owner.scatter).items() if owner.scatter else ():
                row[self.names.index(name)] = owner.changeable[name].read(text)
        return table

    def _level(self, level: str) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """The noise streams that each (owner, name) follows, their weights, and the shared causes that come first."""
        deviations = self._table(lambda scatter: scatter.between.get(level, {}))
        loadings = np.zeros((*deviations.shape, 2, MOST_CAUSES))
        for row, column in np.argwhere(deviations):
            if scatter := self._owners[row].scatter:
                loadings[row, column] = scatter.loadings(level, self.names[column])
        shared, own = (np.flatnonzero(loadings[:, :, side].any(axis=(0, 1))) for side in range(2))
        correlated = np.concatenate([loadings[:, :, 0, shared], loadings[:, :, 1, own]], axis=2)
        independent = np.sqrt(np.maximum(1 - (correlated**2).sum(axis=2, keepdims=True), 0))
        keys = np.empty((*deviations.shape, len(shared) + len(own) + 1), np.int64)
        keys[..., : len(shared)] = [noise.stream_key("cause", cause) for cause in shared]
        for row, owner in zip(keys, self._owners, strict=True):
            row[:, len(shared) : -1] = [noise.stream_key("own cause", owner.name, cause) for cause in own]
            row[:, -1] = [noise.stream_key("alone", owner.name, name) for name in self.names]
        return keys, deviations[..., None] * np.concatenate([correlated, independent], axis=2), shared.tolist()


def _shape_causes(luck: np.ndarray, shared: Sequence[int], occasion: Occasion) -> None:
    """`luck` is (owner, name, stream). Its first streams are these shared causes, the same for all owners."""
    for place, number in enumerate(shared):
        if number < len(occasion.causes):
            cause = occasion.causes[number]
            value = shaped(luck[0, 0, place], cause.skew, cause.tails)
            luck[..., place] = value * cause.by_label.get(occasion.counts_as, 1.0)


def changed_odds(share: Real, change: Real) -> Real:
    """A share with its odds multiplied by exp(change), so that it stays between 0 and 1."""
    raised = share * np.exp(change)
    return raised / (raised + 1 - share)
