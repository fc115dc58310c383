"""Splits that keep dependent runs together, and intervals that count groups rather than runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from enose.recordings import InputError, as_names, group_names, unknown_name

MOST_GROUPS_LEFT_OUT_SINGLY = 25
FEW_GROUPS = 8
BLANKS = ("", "nan", "NaT", "<NA>")
MOST_INFLATION = 2.5
"""Of a cross-validated accuracy's variance. Chosen on synthetic data with no odour, where 2 leaves no margin."""


def dependent_runs(dataset: Any, names: str | Sequence[str] | None = None) -> tuple[np.ndarray, list[str]]:
    """A code per run, equal for runs that share any group, and the names of the groups that vary."""
    columns = group_columns(dataset, names)
    return linked(dataset.sizes["run"], list(columns.values())), list(columns)


def group_columns(dataset: Any, names: str | Sequence[str] | None = None) -> dict[str, np.ndarray]:
    """A code per run for each of the named groups that varies; by default for the dataset's own."""
    per_run = [str(name) for name, variable in dataset.variables.items() if variable.dims == ("run",)]
    columns = {}
    for name in group_names(dataset) if names is None else as_names(names):
        if name not in per_run:
            raise unknown_name("group", name, per_run)
        column = dataset[name].values.astype(str)
        if len(np.unique(column)) > 1:
            columns[name] = _codes(column)
    return columns


def checked_groups(groups: Any, runs: int) -> np.ndarray:
    """The groups that a caller gave, in a form that can be sorted."""
    values = np.asarray(groups)
    if values.shape != (runs,):
        raise InputError(f"groups must give one value for each of the {runs} runs, not the shape {values.shape}")
    # A spreadsheet's column may mix names, numbers and blanks.
    column = np.array(["" if value is None else str(value) for value in values])
    return _codes(column) if values.dtype == object or np.isin(column, BLANKS).any() else values


def _codes(column: np.ndarray) -> np.ndarray:
    """A run with no value in the column shares its code with no other."""
    values, codes = np.unique(column, return_inverse=True)
    return np.where(np.isin(column, BLANKS), len(values) + np.arange(len(codes)), codes)


def linked(count: int, columns: Sequence[np.ndarray]) -> np.ndarray:
    """Codes that join runs which agree in any column, directly or through other runs."""
    runs = np.arange(count)
    leaders = [runs]
    for column in columns:
        _, first, codes = np.unique(column, return_index=True, return_inverse=True)
        leaders.append(first[codes])
    return joined(count, np.tile(runs, len(leaders)), np.concatenate(leaders))


def joined(count: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Codes that join each run in `left` to its partner in `right`."""
    graph = sparse.csr_array((np.ones(len(left)), (left, right)), (count, count))
    return connected_components(graph, directed=False)[1]


def joint(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Codes that are equal for runs which agree in both codes."""
    return np.unique(left.astype(np.int64) * (right.max() + 1) + right, return_inverse=True)[1]


def is_pure(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each run, whether its whole group has one label."""
    _, first, codes = np.unique(groups, return_index=True, return_inverse=True)
    return np.bincount(codes, labels != labels[first][codes])[codes] == 0


def is_crossed(labels: np.ndarray, groups: np.ndarray) -> bool:
    """Whether most runs are in groups that hold several labels, as days do."""
    return bool(is_pure(labels, groups).mean() < 0.5)


def assign_folds(labels: np.ndarray, groups: np.ndarray, folds: int | None, seed: int) -> np.ndarray:
    """The fold of each run. Whole groups are dealt out class by class, so each class spreads over the folds."""
    _, first, codes = np.unique(groups, return_index=True, return_inverse=True)
    if folds is None:
        folds = len(first) if 1 < len(first) <= min(MOST_GROUPS_LEFT_OUT_SINGLY, len(labels) - 1) else 10
    shuffled = np.random.default_rng(seed).permutation(len(first))
    dealt = shuffled[np.argsort(labels[first][shuffled], kind="stable")]
    return (np.argsort(dealt) % folds)[codes]


def inner_folds(codes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Five folds for a model's own validation: of whole groups, unless that would take a class out of training."""
    fold = assign_folds(codes, groups, 5, 0)
    is_spread = all(len(set(fold[codes == code])) > 1 for code in set(codes))
    return fold if is_spread else assign_folds(codes, np.arange(len(codes)), 5, 0)


def group_folds(codes: np.ndarray, groups: np.ndarray) -> np.ndarray | None:
    """Two folds of whole groups. A class that lies in one fold is never left out, and its runs get -1.

    None if no runs share a group, or if most runs could not be left out.
    """
    if len(np.unique(groups)) in (1, len(groups)):
        return None
    fold = assign_folds(codes, groups, 2, 0)
    fold[is_pure(fold, codes)] = -1
    return fold if (fold >= 0).mean() > 0.5 else None


def cross_validated_interval(correct: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """The 95 % interval of an accuracy whose runs were also each other's training runs.

    Two runs that happen to be alike vouch for each other, so one accident counts twice. That can double the variance
    near chance and among few groups, with heavy tails besides. It matters less as the errors vanish.
    """
    room = 1 - chance_accuracy(labels)
    is_fragile = len(np.unique(groups)) < FEW_GROUPS or not room
    overlap = 1.0 if is_fragile else min((1 - correct.mean()) / room * 2, 1.0)
    return accuracy_interval(correct, groups, inflation=1 + (MOST_INFLATION - 1) * overlap)


def chance_accuracy(labels: np.ndarray) -> float:
    """What always answering with the commonest class scores."""
    return float(np.bincount(labels).max() / len(labels))


def accuracy_interval(
    correct: np.ndarray, groups: np.ndarray | None = None, inflation: float = 1.0
) -> tuple[float, float]:
    """The 95 % Wilson interval, on the sample size that is left when errors cluster in groups.

    `inflation` multiplies the variance.
    """
    count, share = len(correct), float(np.mean(correct))
    codes = np.arange(count) if groups is None else np.unique(groups, return_inverse=True)[1]
    clusters = codes.max() + 1
    size, z = float(count), 1.959964
    if 1 < clusters < count:
        variance = (np.bincount(codes, correct - share) ** 2).sum() / count**2 * clusters / (clusters - 1)
        # Without errors, nothing shows that the runs of a group are independent.
        size = share * (1 - share) / max(variance, 1e-12) if 0 < share < 1 else clusters
        size = max(min(size, count) * (z / special.stdtrit(clusters - 1, 0.975)) ** 2, clusters)
    size = max(size / inflation, min(size, 2))
    centre = share + z**2 / (2 * size)
    half = z * np.sqrt(share * (1 - share) / size + z**2 / (4 * size**2))
    low, high = np.clip(np.array([centre - half, centre + half]) / (1 + z**2 / size), 0, 1)
    return min(float(low), share), max(float(high), share)
