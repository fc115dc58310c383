"""From each run's changes to the `scatter` of the sensors, the delivery and the climate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from enose.physics.delivery import Delivery
from enose.physics.scatter import CLIMATE_CHANGES, LABEL, Cause, Changeable, Scatter
from enose.physics.transducer import Transducer
from enose.twin.calibration.design import Design
from enose.twin.calibration.each_run import RunChanges
from enose.twin.calibration.factors import Factors
from enose.twin.calibration.matching import matched
from enose.twin.calibration.population import fit_population
from enose.twin.calibration.replica import RunsOnTheRig
from enose.twin.calibration.stimulus import Stimulus

DELIVERY, CLIMATE = -1, -2
"""Parts that are no sensor. A sensor's part is its place in the rig."""
NEGLIGIBLE = 0.005
"""Of a parameter's usual scatter."""


@dataclass(frozen=True)
class FittedScatter:
    sensors: list[Scatter | None]
    delivery: Scatter | None
    climate: Scatter | None
    sizes: dict[str, float]
    """Each label's factor on the scatter between runs."""
    causes: list[Cause]
    kept: float
    """The share of the differences between the labels' means that the data support."""


class _Column(NamedTuple):
    part: int
    name: str
    changeable: Changeable
    values: np.ndarray
    """(run)."""
    in_rig: np.ndarray | float = 0.0
    """The part of each that the rig's own values already hold."""
    offset: np.ndarray | float = 0.0
    """What the replica takes, less what the files hold."""

    @property
    def scatters(self) -> bool:
        return bool(self.values.std() > NEGLIGIBLE * (self.changeable.usual or 1.0))


def fit_scatter(changes: RunChanges, replica: RunsOnTheRig, design: Design) -> FittedScatter | None:
    """None if the labels have too few runs to tell their scatter from their differences."""
    sensors = replica.sensors
    columns = _columns(_filled_in(changes, design.labels), sensors, replica.stimulus)
    varying = [column for column in columns if column.scatters]
    labels, codes = np.unique(design.labels, return_inverse=True)
    if not varying:
        return None
    values = np.column_stack([column.values for column in varying])
    population = fit_population(values, [column.part for column in varying], codes, design.group_codes())
    if population is None:
        return None
    population = matched(population, codes, changes.curves, partial(_curves, replica, columns))
    shrunk, doubt = population.means.shrunk(), population.means.doubt()
    levels = population.levels | ({LABEL: doubt} if doubt else {})

    def scatter_of(part: int) -> Scatter | None:
        own = {place: column for place, column in enumerate(varying) if column.part == part}
        means = {column.name: shrunk.means[:, place] for place, column in own.items()}
        always: dict[str, str] = {}
        by_label: dict[str, dict[str, str]] = {str(label): {} for label in labels}
        for column in (column for column in columns if column.part == part):
            in_rig = np.bincount(codes, np.broadcast_to(column.in_rig, codes.shape)) / np.bincount(codes)
            fixed = means.get(column.name, column.values.mean()) - in_rig
            tables, changes = [always, *by_label.values()], [fixed.mean(), *(fixed - fixed.mean())]
            for entries, change in zip(tables, changes, strict=True):
                if abs(change) > NEGLIGIBLE * (column.changeable.usual or 1.0):
                    entries[column.name] = column.changeable.write(change)
        by_label = {label: entries for label, entries in by_label.items() if entries}
        return Scatter(always=always, by_label=by_label, **_levels(levels, own)) if own or always or by_label else None

    return FittedScatter(
        sensors=[scatter_of(place) for place in range(len(sensors))],
        delivery=scatter_of(DELIVERY),
        climate=scatter_of(CLIMATE),
        sizes=dict(zip(map(str, labels), population.sizes.tolist(), strict=True)),
        causes=[
            cause.replace(by_label={str(labels[int(code)]): size for code, size in cause.by_label.items()})
            for cause in population.causes
        ],
        kept=shrunk.kept,
    )


def _filled_in(changes: RunChanges, labels: np.ndarray) -> RunChanges:
    """Where a run lacks a channel, the changes are those of another run of its label.

    The fit leaves them at the mean of all labels, which would draw the labels together and widen their scatter.
    """
    is_seen = np.isfinite(changes.curves).any(axis=2)
    donors = np.indices(is_seen.shape)[0]
    for turn, (run, channel) in enumerate(np.argwhere(~is_seen)):
        others = np.flatnonzero(is_seen[:, channel] & (labels == labels[run]))
        if len(others):
            donors[run, channel] = others[turn % len(others)]
    return replace(changes, sensors={name: np.take_along_axis(x, donors, 0) for name, x in changes.sensors.items()})


def _columns(changes: RunChanges, sensors: Sequence[Transducer], stimulus: Stimulus) -> list[_Column]:
    # The scenario has one timing, so a run whose valve moved later counts as late.
    windows = stimulus.windows
    is_timed = np.isfinite(windows) & np.isfinite(stimulus.window)
    later = np.subtract(windows, stimulus.window, out=np.zeros(windows.shape), where=is_timed)
    timing = {"onset": later[:, 0], "closing": later[:, 1]}
    columns = []
    for name, values in changes.delivery.items():
        late = timing.get(name, 0.0)
        columns.append(_Column(DELIVERY, name, Delivery.changeable[name], values + late, offset=-late))
    for name, scale in (("temperature", 1.0), ("humidity", 100.0)):
        means = scale * getattr(stimulus.climate, name).mean(axis=1)
        if np.ptp(means) > 1e-6:
            columns.append(_Column(CLIMATE, name, CLIMATE_CHANGES[name], means - means.mean(), offset=means.mean()))
    for place, sensor in enumerate(sensors):
        for name, values in changes.sensors.items():
            if np.isfinite(values[:, place]).all():
                in_rig = changes.in_rig[name][:, place]
                columns.append(_Column(place, name, sensor.changeable()[name], values[:, place], in_rig))
    return columns


def _curves(replica: RunsOnTheRig, columns: Sequence[_Column], drawn: np.ndarray) -> np.ndarray:
    """From (run, column) for those columns that scatter."""
    sensors = {name: np.zeros(replica.seen.shape[:2]) for name in replica.sensor_names}
    shared: dict[int, dict[str, np.ndarray]] = {DELIVERY: {}, CLIMATE: {}}
    scattering = iter(drawn.T)
    for column in columns:
        values = (next(scattering) if column.scatters else column.values) + column.offset
        if column.part in shared:
            shared[column.part][column.name] = values / 100 if column.name == "humidity" else values
        else:
            sensors[column.name][:, column.part] = values
    return replica.levels(replica.air(shared[DELIVERY], shared[CLIMATE]), sensors)


def _levels(levels: Mapping[str, Factors], columns: Mapping[int, _Column]) -> dict[str, dict]:
    """The fields `between`, `shared` and `own` of one part, whose columns these are."""
    fields: dict[str, dict] = {"between": {}, "shared": {}, "own": {}}
    places = list(columns)
    for level, factors in levels.items() if columns else ():
        shared, own = factors.shared[places], np.linalg.cholesky(factors.own[np.ix_(places, places)])
        sizes = np.sqrt((shared**2).sum(axis=1) + (own**2).sum(axis=1))
        for row, column in enumerate(columns.values()):
            if sizes[row] > NEGLIGIBLE * column.changeable.usual:
                fields["between"].setdefault(level, {})[column.name] = column.changeable.write(sizes[row])
                for field, loadings in (("shared", shared[row]), ("own", own[row, : row + 1])):
                    fields[field].setdefault(level, {})[column.name] = (loadings / sizes[row]).round(3).tolist()
    return fields
