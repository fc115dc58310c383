"""Can the label be told from something that is not the odour?"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from enose.classifiers.base import labelled
from enose.classifiers.folds import dependent_runs
from enose.recordings import InputError, Source, load, sample_rate, sensors

PERMUTATIONS = 1999
SIGNIFICANCE = 0.01 / 3
"""For each of the three checks, so that at most 1 % of sound campaigns are flagged."""
MOST_RUNS = 1500
Score = Callable[[np.ndarray], tuple[float, float]]
"""From labels to how well the clue gives them, and the statistic that is tested."""
_ADVICE = {
    "baseline": "interleave the classes, and purge for longer",
    "run order": "measure the classes in random order, or drift will pass for odour",
    "missing values": "record every class with the same channels and length",
}


@dataclass(frozen=True)
class Check:
    name: str
    accuracy: float | None = None
    """Mean recall over the classes from this clue alone; None if the check could not be made."""
    chance: float | None = None
    p_value: float | None = None
    leaks: bool = False
    note: str = ""

    @property
    def finding(self) -> str:
        if self.accuracy is None:
            return f"{self.name}: {self.note}"
        scores = f"{self.accuracy:.0%} of labels against {self.chance:.0%} by chance (p = {self.p_value:.2g})"
        verdict = f"LEAK, it gives {scores}; {_ADVICE[self.name]}" if self.leaks else f"no leak found, {scores}"
        return f"{self.name}: {verdict}" + (f" [{self.note}]" if self.note else "")


@dataclass(frozen=True)
class Audit:
    checks: tuple[Check, ...]

    @property
    def leaks(self) -> list[str]:
        return [check.name for check in self.checks if check.leaks]

    def as_dict(self) -> dict[str, Any]:
        return {"leaks": self.leaks, "checks": [{**asdict(check), "finding": check.finding} for check in self.checks]}


def audit(dataset: Source, groups: Sequence[str] | None = None, seed: int = 0) -> Audit:
    """Test whether the pre-exposure baseline, the run order or the missing values give the label away."""
    data = labelled(load(dataset))
    rng = np.random.default_rng(seed)
    if data.sizes["run"] > MOST_RUNS:
        data = data.isel(run=np.sort(rng.choice(data.sizes["run"], MOST_RUNS, replace=False)))
    classes, codes = np.unique(data["label"].values.astype(str), return_inverse=True)
    if len(classes) < 2 or len(classes) == len(codes):
        raise InputError("an audit needs two or more labels, and repeated runs of at least one")
    data = data.assign(signal=data["signal"].compute())
    members = dependent_runs(data, groups)[0]
    checks = []
    for name, find in (("baseline", _baseline), ("run order", _order), ("missing values", _missing)):
        clues, note = find(data)
        checks.append(Check(name, note=note) if clues is None else _test(name, clues, codes, members, rng, note))
    return Audit(tuple(checks))


def _baseline(data: Any) -> tuple[np.ndarray | None, str]:
    signal = sensors(data)["signal"].values
    if data.attrs.get("axis") == "feature" or not signal.size:
        return None, "not tested, the dataset holds no sensor curves"
    onsets, note = (data["exposure_start"].values - data["time"].values[0]) * sample_rate(data), ""
    if np.isfinite(onsets).all():
        count = int(onsets.min())
    else:
        count = _quiet_samples(signal)
        note = f"exposure start not recorded; took the first {count / sample_rate(data):.3g} s, before any response"
    if count < 1:
        return None, "not tested, there are no samples before the response"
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


def _order(data: Any) -> tuple[np.ndarray | None, str]:
    start = data["start"].values
    if not np.isfinite(start).all() or np.ptp(start) == 0:
        return None, "not tested, the runs have no start times"
    return np.searchsorted(np.sort(start), start)[:, None].astype(float), ""


def _missing(data: Any) -> tuple[np.ndarray | None, str]:
    absent = np.array([np.isnan(run).mean(axis=1) for run in data["signal"].values])
    varies = np.ptp(absent, axis=0) > 0
    if not varies.any():
        return None, "no leak, all runs are equally complete"
    names = data["channel"].values[varies]
    return absent[:, varies], "gaps or run length in all channels" if varies.all() else f"in {', '.join(names)}"


def _test(name: str, clues: np.ndarray, codes: np.ndarray, members: np.ndarray, rng: Any, note: str) -> Check:
    """A permutation test.

    Where every group holds one label and each label has several groups, `evaluate` holds whole groups out, and
    whole groups are shuffled. Otherwise single runs are.
    """
    _, first, members = np.unique(members, return_index=True, return_inverse=True)
    if not ((codes[first][members] == codes).all() and np.bincount(codes[first]).min() > 1):
        first = members = np.arange(len(codes))
    scaled = (clues - clues.mean(axis=0)) / np.maximum(clues.std(axis=0), 1e-30)
    # Most runs miss the same values, and among so many ties no neighbour is nearer than another.
    score = _by_class_means(scaled) if name == "missing values" else _by_neighbours(scaled, members, rng)
    accuracy, evidence = score(codes)
    shuffled = np.array([score(rng.permutation(codes[first])[members]) for _ in range(PERMUTATIONS)])
    p_value = (1 + int((shuffled[:, 1] >= evidence - 1e-9).sum())) / (1 + PERMUTATIONS)
    return Check(name, accuracy, float(shuffled[:, 0].mean()), p_value, p_value <= SIGNIFICANCE, note)


def _by_neighbours(points: np.ndarray, members: np.ndarray, rng: Any) -> Score:
    """A vote of the five nearest runs of other groups."""
    points = points + rng.normal(0, 1e-6, points.shape)  # or ties would follow the file order, and so the labels
    reach = min(np.bincount(members).max() + 5, len(points))
    near = NearestNeighbors(n_neighbors=reach).fit(points).kneighbors(points, return_distance=False)
    is_outside = members[near] != members[:, None]
    rank = is_outside.cumsum(axis=1)
    run, place = np.nonzero(is_outside & (rank <= 5))
    votes = sparse.csr_array((rank[run, place] ** -0.5, (run, near[run, place])), (len(points),) * 2)

    def score(labels: np.ndarray) -> tuple[float, float]:
        recall = _recall((votes @ np.eye(labels.max() + 1)[labels]).argmax(axis=1), labels)
        return recall, recall

    return score


def _by_class_means(points: np.ndarray) -> Score:
    """The nearest class mean, with the sum of squares between classes as the evidence."""

    def score(labels: np.ndarray) -> tuple[float, float]:
        counts = np.bincount(labels)
        means = np.eye(len(counts))[labels].T @ points / counts[:, None]
        sizes = (means**2).sum(axis=1)
        return _recall((2 * points @ means.T - sizes).argmax(axis=1), labels), float(counts @ sizes)

    return score


def _recall(guesses: np.ndarray, labels: np.ndarray) -> float:
    return float((np.bincount(labels, guesses == labels) / np.bincount(labels)).mean())
