"""How sure a study is, as numbers and as text.

Intervals count virtual units, since the runs of a unit share its drift and its training.
"""

import math

import numpy as np
from scipy.special import ndtri, stdtrit

from enose.classifiers.learning.folds import accuracy_interval


def accuracy_range(correct: np.ndarray) -> tuple[float, float]:
    """95 %, for (unit, run) answers: Student's over the units, and no narrower than Wilson's over the runs."""
    (low, high), mean, margin = (
        accuracy_interval(correct.ravel()),
        correct.mean(),
        student_margin(correct.mean(1), 0.025),
    )
    return float(max(min(low, mean - margin), 0)), float(min(max(high, mean + margin), 1))


def paired_margin(losses: np.ndarray, tail: float) -> float:
    """How far the mean of (unit, sample) losses may be from the truth, on one side, with chance `tail`.

    Two imagined disagreements keep a few samples that all agree from passing for certainty.
    """
    over_samples = math.sqrt(((losses - losses.mean()) ** 2).sum() + 2) / losses.size
    return max(student_margin(losses.mean(axis=1), tail), float(ndtri(1 - tail)) * over_samples)


def first_below(months: np.ndarray, values: np.ndarray, threshold: float) -> float | None:
    """Linear between the months, or None if the values never fall so low."""
    if not (below := np.flatnonzero(values < threshold)).size:
        return None
    around = [below[0], max(below[0] - 1, 0)]
    return float(np.interp(threshold, values[around], months[around]))


def student_margin(means: np.ndarray, tail: float) -> float:
    """How far the mean over the units may be from the truth, on one side, with chance `tail`."""
    units = len(means)
    return float(stdtrit(units - 1, 1 - tail) * means.std(ddof=1) / math.sqrt(units)) if units > 1 else math.inf


def told_apart(*values: float) -> list[str]:
    """With one decimal, or as many more as it takes for the last two to differ. Those are an interval's ends."""
    low, high = values[-2:]
    decimals = next((count for count in range(1, 7) if f"{low:.{count}f}" != f"{high:.{count}f}"), 1)
    return [f"{value:.{decimals}f}" for value in values]


def in_percent(*shares: float, sign: str = " %") -> list[str]:
    """As `told_apart`."""
    return [text + sign for text in told_apart(*(100 * share for share in shares))]


def in_points(change: float, margin: float) -> tuple[str, str]:
    """A change of a share and its margin, which never rounds to zero."""
    change_text, _, margin_text = told_apart(100 * change, 0.0, 100 * margin)
    return change_text, margin_text


def not_separated(options: str) -> str:
    return (
        f"{options} score 100 %, so this job does not separate them. They are ranked by margin: the distance between "
        "the nearest classes, in standard deviations of their scatter."
    )
