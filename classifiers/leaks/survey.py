"""Can the label be told from something that is not the odour?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from enose.classifiers.bases.classifier import labelled
from enose.classifiers.curves.targets import Names, Targets, check_varies, known_runs, level_codes, target_hint
from enose.classifiers.leaks.checks import Audit, Check
from enose.classifiers.leaks.class_codes import without_class_codes
from enose.classifiers.leaks.dependence import Dependence, find_dependence
from enose.classifiers.leaks.permutation import check_clue
from enose.classifiers.leaks.run_order import RunOrder, find_order
from enose.recordings import InputError, Source, load, sample_rate, sensors, without_long_tails

FEWEST_AMOUNTS = 8


@dataclass(frozen=True)
class Survey:
    """What a split must respect, which `audit` and `evaluate` both start from."""

    data: Any
    """In memory, and without the channels that restate the label."""
    codes: np.ndarray
    dependence: Dependence
    order: RunOrder
    class_codes: list[Check]
    seed: int

    @classmethod
    def of(cls, data: Any, codes: np.ndarray, groups: str | Sequence[str] | None, seed: int) -> "Survey":
        rng = np.random.default_rng(seed)
        data = without_long_tails(data)
        data = data.assign(signal=data["signal"].transpose("run", "channel", "time").compute())
        data, class_codes = without_class_codes(data, codes, rng)
        dependence = find_dependence(data, codes, groups, rng)
        return cls(data, codes, dependence, find_order(data, codes, dependence, rng), class_codes, seed)

    def audit(self) -> Audit:
        rng = np.random.default_rng([self.seed, 1])
        baseline = _check_baseline(self.data, self.codes, self.dependence.members, rng)
        missing = _check_missing(self.data, self.codes, self.dependence.members, rng)
        return Audit((baseline, self.order.check, missing, *self.class_codes, *self.dependence.checks))


def audit(dataset: Source, groups: str | Sequence[str] | None = None, seed: int = 0, target: Names = None) -> Audit:
    """Test whether the baseline, the run order, missing values, a class code or a property gives the label away.

    `groups`, `seed` and `target` are as in `evaluate`. The result has a check for each clue, and names the `leaks`
    and the clues that are `untested`.
    """
    if target:
        return survey_amounts(load(dataset), target, groups, seed)[0].audit()
    data = labelled(load(dataset))
    classes, codes = np.unique(data["label"].values.astype(str), return_inverse=True)
    if len(classes) < 2 or len(classes) == len(codes):
        raise InputError("an audit needs two or more labels, and repeated runs of at least one" + target_hint(data))
    return Survey.of(data, codes, groups, seed).audit()


def survey_amounts(
    dataset: Any, target: Names, groups: str | Sequence[str] | None, seed: int
) -> tuple[Survey, Targets]:
    """Of the runs whose amounts are known."""
    data, targets = known_runs(dataset, target)
    check_varies(targets.names, targets.values)
    if len(targets.values) < FEWEST_AMOUNTS:
        raise InputError(f"judging amounts takes {FEWEST_AMOUNTS} runs or more, not {len(targets.values)}")
    data = data.drop_vars([name for name in targets.names if name != "label"], errors="ignore")
    survey = Survey.of(data, level_codes(targets.values), groups, seed)
    # Unlike a class, a level can be held out whole: the model then has to find it from the others.
    checks = [check for check in survey.dependence.checks if check.name not in survey.dependence.groups]
    return replace(survey, dependence=replace(survey.dependence, checks=checks)), targets


def _check_baseline(data: Any, codes: np.ndarray, members: np.ndarray, rng: Any) -> Check:
    levels, note = _baseline(data)
    if levels is None:
        return Check.untested("baseline", note)
    check = check_clue("baseline", levels, codes, members, rng)
    return replace(check, note=check.note or note, advice="interleave the classes, and purge for longer")


def _check_missing(data: Any, codes: np.ndarray, members: np.ndarray, rng: Any) -> Check:
    absent = np.array([np.isnan(run).mean(axis=1) for run in data["signal"].values])
    varies = np.ptp(absent, axis=0) > 0
    if not varies.any():
        return Check("missing values", note="all runs are equally complete")
    note = "gaps or run length in all channels" if varies.all() else f"in {', '.join(data['channel'].values[varies])}"
    # Most runs miss the same values, and among so many ties no neighbour is nearer than another.
    check = check_clue("missing values", absent[:, varies], codes, members, rng, by_neighbours=False)
    return replace(check, note=check.note or note, advice="record every class with the same channels and length")


def _baseline(data: Any) -> tuple[np.ndarray | None, str]:
    signal = sensors(data)["signal"].values
    if data.attrs.get("axis") == "feature" or not signal.size:
        return None, "the dataset holds no sensor curves"
    onsets, note = (data["exposure_start"].values - data["time"].values[0]) * sample_rate(data), ""
    if np.isfinite(onsets).all():
        count = int(onsets.min())
    else:
        count = _quiet_samples(signal)
        note = f"exposure start not recorded; took the first {count / sample_rate(data):.3g} s, before any response"
    if count < 1:
        return None, "there are no samples before the response"
    before = signal[:, :, :count]
    known = np.isfinite(before)
    level = np.where(known, before, 0).sum(axis=2, dtype=float) / np.maximum(known.sum(axis=2), 1)
    seen = known.any(axis=2)
    return np.where(seen, level, level.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)), note


def _quiet_samples(signal: np.ndarray) -> int:
    """Half of the time that the mean curves take to cover a tenth of their travel, and at most a tenth of the run."""
    mean = np.nan_to_num(signal[:200] - signal[:200, :, :1]).mean(axis=0)
    travel = np.abs(mean) / np.maximum(np.abs(mean).max(axis=1, keepdims=True), 1e-30)
    return min(int((travel.mean(axis=0) > 0.1 * travel.mean(axis=0).max()).argmax()) // 2, signal.shape[2] // 10)
