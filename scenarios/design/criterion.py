"""The fast criterion: the error of a linear readout on new runs, from the covariance of all candidates' features.

Whatever varies between the simulated runs is in that covariance, so a sensor that smells nothing can still earn its
place by cancelling a nuisance in the others.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import ndtri_exp

from enose.twin.code_cache import cached_njit

Arrays = np.ndarray | Sequence[Sequence[int]]
RIDGE = 2e-4
"""Added to each feature's variance, as a share of it: no model cancels a nuisance exactly."""
FEWEST_SPARE = 0.1
"""The share of the runs that counts as left over, however many features a readout has to learn."""


@dataclass(frozen=True)
class Criterion:
    """Both jobs need only c^T S^-1 c for an array's block of S, and each contrast c between two columns of `signals`.

    For classes that is a squared Mahalanobis distance. For a target it is the share of its variance that the best
    linear estimate explains. Both flatter, as they come from few runs, and are corrected to what new runs would give.

    The error is the mean over the units with values as written, or over those with drawn values if that is worse.
    Draws also make like sensors differ at random, and an array must get no credit for that.
    """

    covariance: np.ndarray
    """(unit, feature, feature), with `width` features for each candidate in turn."""
    signals: np.ndarray
    """(unit, feature, column)."""
    contrasts: np.ndarray
    width: int
    is_classes: bool
    runs: int
    """Of each unit. The model is taken to learn from as many."""
    drawn: int = 0
    """So many of the units, the last, have drawn values."""

    @classmethod
    def of_classes(cls, features: np.ndarray, samples: np.ndarray, answers: np.ndarray) -> "Criterion":
        """For one unit's (run, candidate, width) features. Samples with the same answer need not be told apart."""
        values = _standardised(features)
        _, first, codes = np.unique(samples, return_index=True, return_inverse=True)
        means = np.array([values[codes == code].mean(axis=0) for code in range(len(first))])
        values -= means[codes]
        pairs = [(a, b) for a, b in combinations(range(len(first)), 2) if answers[first[a]] != answers[first[b]]]
        scatter = _ridged(values.T @ values / (len(values) - len(means)), RIDGE)
        signals = np.ascontiguousarray(means.T[None])
        return cls(scatter, signals, np.array(pairs), features.shape[2], True, len(values))

    @classmethod
    def of_targets(cls, features: np.ndarray, targets: np.ndarray, ridge: float = RIDGE) -> "Criterion":
        values, wanted = _standardised(features), _standardised(targets)
        signals = np.column_stack([values.T @ wanted / len(values), np.zeros(values.shape[1])])
        pairs = [(target, wanted.shape[1]) for target in range(wanted.shape[1])]
        scatter = _ridged(values.T @ values / len(values), ridge)
        return cls(scatter, signals[None], np.array(pairs), features.shape[2], False, len(values))

    @classmethod
    def over_units(cls, units: Sequence["Criterion"], drawn: int = 0) -> "Criterion":
        covariance = np.concatenate([unit.covariance for unit in units])
        signals = np.concatenate([unit.signals for unit in units])
        return replace(units[0], covariance=covariance, signals=signals, drawn=drawn)

    @property
    def as_written(self) -> int:
        """The number of units with values as written."""
        return len(self.covariance) - self.drawn

    @property
    def guessing(self) -> float:
        """The error of an array that smells nothing."""
        return 1 - self.is_classes / self.signals.shape[2]

    def of_units(self, first: int, count: int) -> "Criterion":
        """For these units alone, whatever their values."""
        units = slice(first, first + count)
        return replace(self, covariance=self.covariance[units], signals=self.signals[units], drawn=0)

    def by_unit(self, arrays: Arrays) -> np.ndarray:
        """(unit, array) log errors. An array that begins like the one before it costs only its last sensors."""
        arrays = np.ascontiguousarray(arrays, np.int64)
        job = self.contrasts, self.width, self.is_classes, self.runs
        return np.array([_log_errors(*unit, *job, arrays) for unit in zip(self.covariance, self.signals, strict=True)])

    def log_errors(self, arrays: Arrays) -> np.ndarray:
        """For (array, sensor) indices."""
        sides = [side for side in np.split(self.by_unit(arrays), [self.as_written]) if len(side)]
        return np.max([np.logaddexp.reduce(side) - math.log(len(side)) for side in sides], axis=0)

    def errors(self, arrays: Arrays) -> np.ndarray:
        return self.as_errors(self.log_errors(arrays))

    def as_errors(self, log_errors: np.ndarray) -> np.ndarray:
        return np.minimum(np.exp(log_errors), self.guessing)

    def likeness(self, array: np.ndarray) -> np.ndarray:
        """(sensor, sensor): the correlation between the answers that each would give alone."""
        blocks, shared = [slice(first, first + self.width) for first in array * self.width], np.zeros(1)
        for covariance, signals in zip(self.covariance, self.signals, strict=True):
            weights = [np.linalg.solve(covariance[own, own], signals[own]) for own in blocks]
            total = covariance + signals @ signals.T / signals.shape[1] * self.is_classes
            readouts = list(zip(blocks, weights, strict=True))
            shared = shared + np.array([[np.sum(a * (total[i, j] @ b)) for j, b in readouts] for i, a in readouts])
        sizes = np.sqrt(np.maximum(np.diag(shared), 1e-300))
        return shared / sizes / sizes[:, None]


def as_margin(log_error: float) -> float:
    """The distance between two classes, in standard deviations of their scatter, that would give this error."""
    return max(-2 * float(ndtri_exp(min(log_error, 0.0))), 0.0)


def _standardised(values: np.ndarray) -> np.ndarray:
    centred = values.reshape(len(values), -1) - values.reshape(len(values), -1).mean(axis=0, dtype=float)
    spread = centred.std(axis=0)
    return centred / np.where(spread > 1e-9, spread, np.inf)


def _ridged(covariance: np.ndarray, ridge: float) -> np.ndarray:
    covariance[np.diag_indices_from(covariance)] += ridge
    return covariance[None].astype(np.float32)


@cached_njit(nogil=True, error_model="numpy")
def _log_target_error(explained: np.ndarray, features: int, runs: int) -> float:
    """Least squares fits its own runs too well by the share of runs that are spare, and new runs worse by as much."""
    spare = max(1 - features / runs, FEWEST_SPARE)
    total = 0.0
    for share in explained:
        total += math.sqrt(max(1 - share, 1e-12)) / spare
    return math.log(total / len(explained))


@cached_njit(nogil=True, error_model="numpy")
def _log_class_error(squares: np.ndarray, pairs: np.ndarray, features: int, runs: int, wrong: np.ndarray) -> float:
    """From the squared distances that the runs show between pairs of classes. `wrong` has room for each class.

    Chance adds to every distance, and a covariance from few runs stretches it. Both are taken off. A readout that
    learns from as few runs then points a little askew, which loses about as much again.
    """
    spare = max(1 - features / (runs - len(wrong)), FEWEST_SPARE)
    chance = 2 * features * len(wrong) / runs
    wrong[:], nearest = 0.0, np.inf
    for pair in range(len(pairs)):
        true = max(squares[pair] * spare - chance, 1e-12)
        reached = true * true / (true + chance) * spare
        nearest = min(nearest, reached)
        if reached < nearest + 100:  # a pair that lies much further apart adds nothing
            mistaken = math.erfc(math.sqrt(reached / 8)) / 2
            for side in pairs[pair]:
                wrong[side] += (1 - wrong[side]) * mistaken
    error = wrong.sum() / len(wrong)
    return math.log(error) if error > 1e-250 else -nearest / 8 - 10


@cached_njit(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _log_errors(
    covariance: np.ndarray,
    signals: np.ndarray,
    contrasts: np.ndarray,
    width: int,
    is_classes: bool,
    runs: int,
    arrays: np.ndarray,
) -> np.ndarray:
    """A Cholesky factor, row by row, that keeps the rows which an array shares with the one before it."""
    count, size = arrays.shape
    rows, columns = size * width, signals.shape[1]
    factor, inverse_diagonal = np.zeros((rows, rows)), np.zeros(rows)
    whitened, features = np.zeros((columns, rows)), np.zeros(rows, np.int64)
    squares, result = np.zeros((size + 1, len(contrasts))), np.zeros(count)
    wrong = np.zeros(columns)
    for index in range(count):
        shared = 0
        while index and shared < size and arrays[index, shared] == arrays[index - 1, shared]:
            shared += 1
        for place in range(shared, size):
            first, last = place * width, (place + 1) * width
            for row in range(first, last):
                features[row] = arrays[index, place] * width + row - first
            for column in range(last):  # a sensor's rows together, as they do not wait for each other
                for row in range(max(first, column), last):
                    rest = np.float64(covariance[features[column], features[row]])
                    for earlier in range(column):
                        rest -= factor[row, earlier] * factor[column, earlier]
                    if row == column:
                        inverse_diagonal[row] = 1 / math.sqrt(rest)
                    factor[row, column] = rest * inverse_diagonal[column]
            for row in range(first, last):
                for column in range(columns):
                    rest = signals[features[row], column]
                    for earlier in range(row):
                        rest -= factor[row, earlier] * whitened[column, earlier]
                    whitened[column, row] = rest * inverse_diagonal[row]
            for pair in range(len(contrasts)):
                total = squares[place, pair]
                for row in range(first, last):
                    total += (whitened[contrasts[pair, 0], row] - whitened[contrasts[pair, 1], row]) ** 2
                squares[place + 1, pair] = total
        if is_classes:
            result[index] = _log_class_error(squares[size], contrasts, rows, runs, wrong)
        else:
            result[index] = _log_target_error(squares[size], rows, runs)
    return result
