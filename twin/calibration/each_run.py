"""How each run departs from the calibrated rig, as changes to its sensors and to the delivery of its sample.

The prior is the same for all runs, whatever their label. So the changes of two labels differ only as their curves do.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from enose.physics.delivery import Delivery
from enose.physics.threads import for_each
from enose.recordings import Progress
from enose.twin.calibration.least_squares import Values
from enose.twin.calibration.replica import RunsOnTheRig
from enose.twin.calibration.weights import Weights

POINTS_A_CURVE = 20
"""A curve is worth at least this many. Otherwise its misfit looks like slow noise, and all scatter is lost."""
ROUNDS = 16
NUDGE = 1e-3
"""For derivatives, as a share of a parameter's usual scatter."""
LONGEST_STEP = 2.0
CENTRE_STEP = 0.7
CENTRE_WIDTH = 3.0
WIDEST = 2.0
NARROWEST = 1e-3
"""These five are in multiples of the usual scatter too."""


@dataclass(frozen=True)
class RunChanges:
    delivery: Values
    """Each as (run)."""
    sensors: Values
    """Each as (run, channel), and NaN for a sensor that lacks the parameter."""
    in_rig: Values
    """The part of each that the rig's own values hold, as they do an odour's strength."""
    curves: np.ndarray
    """(run, channel, point): the levels that they give."""


class _Unknowns(NamedTuple):
    """In multiples of the usual scatter. Runs are the first axis."""

    delivery: np.ndarray
    """(run, parameter)."""
    sensors: np.ndarray
    """(run, channel, parameter)."""


def fit_each_run(replica: RunsOnTheRig, progress: Progress | None = None) -> RunChanges:
    fit = _Fit(replica)
    for done in range(ROUNDS):
        fit.improve(learns_prior=done >= 2)
        if progress:
            progress(done + 1, ROUNDS)
    delivery, sensors = fit.changes(fit.unknowns)
    is_lacking = np.where(replica.usual > 0, 0.0, np.nan)
    sensors = {name: sensors[name] + is_lacking[:, place] for place, name in enumerate(replica.sensor_names)}
    in_rig = dict(zip(replica.sensor_names, np.moveaxis(replica.start, 2, 0), strict=True))
    return RunChanges(delivery, sensors, in_rig, fit.left + replica.seen)


class _Fit:
    """Levenberg-Marquardt for all runs at once. The width of each parameter's prior is learnt on the way."""

    def __init__(self, replica: RunsOnTheRig) -> None:
        self._replica, runs = replica, len(replica.seen)
        self._usual = _Unknowns(
            np.array([Delivery.changeable[name].usual for name in replica.delivery_names]), replica.usual
        )
        start = replica.start / np.where(replica.usual > 0, replica.usual, np.inf)
        self.unknowns = _Unknowns(np.zeros((runs, len(replica.delivery_names))), start)
        self._centres = _Unknowns(*(values.mean(axis=0) for values in self.unknowns))
        self._widths = _Unknowns(*(np.hypot(values.std(axis=0), 1.0) for values in self.unknowns))
        is_linear = np.isin(replica.sensor_names, ("baseline", "zero", "sensitivity"))
        self._widest = _Unknowns(3.0 * self._widths.delivery, np.where(is_linear, 5.0, WIDEST) * self._widths.sensors)
        self._damping = np.ones(runs)
        self.left = self._left(self.unknowns)

    def changes(self, unknowns: _Unknowns) -> tuple[Values, Values]:
        replica = self._replica
        delivery = dict(zip(replica.delivery_names, (unknowns.delivery * self._usual.delivery).T, strict=True))
        by_name = np.moveaxis(unknowns.sensors * self._usual.sensors, 2, 0)
        return delivery, dict(zip(replica.sensor_names, by_name, strict=True))

    def improve(self, learns_prior: bool) -> None:
        weights = Weights.of(_with_no_baseline(self.left), self._replica.floors, POINTS_A_CURVE * len(self.left))
        roots = weights.roots[..., 1:]
        slopes = self._slopes() * roots[:, :, None]
        blocks = slopes @ slopes.swapaxes(2, 3)
        pulls = (slopes @ (np.nan_to_num(self.left) * roots)[..., None])[..., 0]
        if learns_prior:
            self._learn_widths(self._step(blocks, pulls, 0 * self._damping)[1])
        self._learn_centres(*self._step(blocks, pulls, 0 * self._damping))
        costs, is_open = self._costs(weights, self.left, self.unknowns), np.ones(len(self.left), bool)
        start = self.unknowns
        for _ in range(4):
            step = self._step(blocks, pulls, self._damping)[0]
            trial = _Unknowns(*(x + np.clip(s, -LONGEST_STEP, LONGEST_STEP) for x, s in zip(start, step, strict=True)))
            left = self._left(trial)
            is_better = is_open & (self._costs(weights, left, trial) < costs)
            self.unknowns = _Unknowns(
                *(np.where(is_better, new.T, old.T).T for new, old in zip(trial, self.unknowns, strict=True))
            )
            self._damping[is_open] *= np.where(is_better[is_open], 0.25, 8.0)
            is_open &= ~is_better
            if is_open.mean() < 0.05:
                break
        self._damping = np.clip(self._damping, 1e-3, 1e5)
        self.left = self._left(self.unknowns)

    def _left(self, unknowns: _Unknowns) -> np.ndarray:
        delivery, sensors = self.changes(unknowns)
        return self._replica.levels(self._replica.air(delivery), sensors) - self._replica.seen

    def _slopes(self) -> np.ndarray:
        """(run, channel, parameter, point), the delivery's first. All runs and sensors are nudged at once."""
        replica, (delivery, sensors) = self._replica, self.changes(self.unknowns)
        air, shared = replica.air(delivery), len(delivery)
        slopes = np.empty((*self.left.shape[:2], shared + len(sensors), self.left.shape[2]))

        def fill(column: int) -> None:
            if column < shared:
                name = replica.delivery_names[column]
                nudged = {**delivery, name: delivery[name] + NUDGE * self._usual.delivery[column]}
                levels = replica.levels(replica.air(nudged), sensors)
            else:
                name = replica.sensor_names[column - shared]
                nudged = {**sensors, name: sensors[name] + NUDGE * self._usual.sensors[:, column - shared]}
                levels = replica.levels(air, nudged)
            change = levels - replica.seen - self.left
            slopes[:, :, column] = np.where(np.isfinite(change), change, 0.0) / NUDGE

        for_each(fill, range(slopes.shape[2]))
        return slopes

    def _costs(self, weights: Weights, left: np.ndarray, unknowns: _Unknowns) -> np.ndarray:
        costs = weights.run_costs(_with_no_baseline(left))
        for values, centre, width in zip(unknowns, self._centres, self._widths, strict=True):
            costs += (((values - centre) / width) ** 2).reshape(len(costs), -1).sum(axis=1)
        return costs

    def _step(self, blocks: np.ndarray, pulls: np.ndarray, damping: np.ndarray) -> tuple[_Unknowns, _Unknowns]:
        """The step and the covariances. Sensors are tied only by the delivery, so they are eliminated one by one."""
        shared = self.unknowns.delivery.shape[1]
        precisions = _Unknowns(*(1 / width**2 for width in self._widths))
        own = blocks[..., shared:, shared:] + _diagonal(precisions.sensors + damping[:, None, None])
        own_pull = pulls[..., shared:] + precisions.sensors * (self.unknowns.sensors - self._centres.sensors)
        inverse, ties = np.linalg.inv(own), blocks[..., shared:, :shared]
        following = inverse @ ties

        common = (blocks[..., :shared, :shared] - ties.swapaxes(2, 3) @ following).sum(axis=1)
        common += _diagonal(precisions.delivery + damping[:, None])
        common_pull = (pulls[..., :shared] - np.einsum("rcps,rcp->rcs", following, own_pull)).sum(axis=1)
        common_pull += precisions.delivery * (self.unknowns.delivery - self._centres.delivery)
        common_inverse = np.linalg.inv(common)

        delivery = -np.einsum("rst,rt->rs", common_inverse, common_pull)
        sensors = -np.einsum("rcpq,rcq->rcp", inverse, own_pull) - np.einsum("rcps,rs->rcp", following, delivery)
        through_delivery = following @ common_inverse[:, None] @ following.swapaxes(2, 3)
        return _Unknowns(delivery, sensors), _Unknowns(common_inverse, inverse + through_delivery)

    def _learn_centres(self, steps: _Unknowns, covariances: _Unknowns) -> None:
        """A Newton step. Taking the runs' mean alone would crawl wherever the prior holds them back."""
        centres = []
        for values, step, covariance, centre, width in zip(
            self.unknowns, steps, covariances, self._centres, self._widths, strict=True
        ):
            anchor = (width / CENTRE_WIDTH) ** 2 / len(values)
            resistance = _diagonal(1 + anchor) - covariance.mean(axis=0) / width[..., None, :] ** 2
            pull = (values + step).mean(axis=0) - centre - anchor * centre
            move = np.linalg.solve(resistance, pull[..., None])[..., 0]
            centres.append(
                centre + move / np.maximum(np.abs(move).max(axis=-1, keepdims=True, initial=0) / CENTRE_STEP, 1)
            )
        self._centres = _Unknowns(*centres)

    def _learn_widths(self, covariances: _Unknowns) -> None:
        """MacKay's update: the squared departures over the number of runs that determine them."""
        widths = []
        for values, covariance, width, widest in zip(
            self.unknowns, covariances, self._widths, self._widest, strict=True
        ):
            variance = np.diagonal(covariance, axis1=-2, axis2=-1)
            determined = np.maximum(1 - variance / width**2, 1e-6).sum(axis=0)
            learnt = np.sqrt(len(values) * values.var(axis=0) / determined)
            widths.append(np.clip(learnt, np.maximum(width / 2, NARROWEST), np.minimum(2 * width, widest)))
        self._widths = _Unknowns(*widths)


def _diagonal(values: np.ndarray) -> np.ndarray:
    return values[..., None] * np.eye(values.shape[-1])


def _with_no_baseline(left: np.ndarray) -> np.ndarray:
    """`Weights` keeps its first point for a run's baseline, which here is a parameter like any other."""
    return np.pad(left, ((0, 0), (0, 0), (1, 0)), constant_values=np.nan)
