"""Properties of the runs that tie several of them to one label, found by what they do and not by their names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from enose.classifiers.curves.targets import LAYOUT, NO_VALUE
from enose.classifiers.leaks.permutation import shuffled_units, shuffles
from enose.classifiers.learning.folds import is_pure, joint

OUTCOMES = {"predicted", "reason", "dead", "departing", "complete", "lost_samples"}
"""What a bench campaign writes down about a run. These follow from the odour."""
DOSE_WORDS = {
    *("amount", "conc", "concentration", "dilution", "dose", "strength", "volume"),
    *("ppm", "ppmv", "ppb", "ul", "µl", "μl", "ml"),
}
WEAKEST_TIE = 0.1
"""How far runs that share a value agree on the label, from 0 by chance to 1 always."""
NEARLY_ALL = 0.9
MOST_FIELDS = 24
_FIELD = re.compile(r"[^\W\d_]+|\d+")
_AMOUNT = re.compile(r"[\d.,]+\s*(pp[mb]v?|%|[mµμu]l)", re.IGNORECASE)
Columns = dict[str, np.ndarray]
"""A code per run for each property."""


@dataclass(frozen=True)
class Properties:
    """What is recorded about each run. Each column holds `value_codes`."""

    sources: Columns
    """Those that may name a source of runs, such as a subject."""
    supposed_doses: Columns
    """Those that only their name marks as a dose."""
    doses: np.ndarray
    """A code for each run's dose. The experimenter sets that, so runs that share one are still independent."""

    @classmethod
    def of(cls, data: Any) -> "Properties":
        labels = data["label"].values.astype(str)
        amounts = np.nan_to_num(data["amount"].values) if "amount" in data else np.zeros((len(labels), 1))
        amounts = amounts.reshape(len(labels), -1)
        sources, supposed_doses, doses = {}, {}, [amounts]
        for name, variable in data.variables.items():
            if variable.dims != ("run",) or name in LAYOUT | OUTCOMES:
                continue
            column = value_codes(variable.values, labels)
            if _is_amount(variable.values, amounts):
                doses.append(column)
            elif _is_named_as_dose(str(name), variable.values):
                doses.append(column)
                supposed_doses[str(name)] = column
            else:
                sources[str(name)] = column
        return cls(sources, supposed_doses, np.unique(np.column_stack(doses), axis=0, return_inverse=True)[1].ravel())


def name_parts(data: Any, names: Iterable[str]) -> list[tuple[str, np.ndarray]]:
    """Each word or number in these text properties, and each beginning, coarsest first. `sick_P3_1.csv` has P3."""
    parts: dict[bytes, tuple[str, np.ndarray]] = {}
    for name in (name for name in names if data[name].dtype.kind in "OU"):
        texts, text_of_run = np.unique(data[name].values.astype(str), return_inverse=True)
        fields = [list(_FIELD.finditer(text)) for text in texts]
        for place in range(min(max(map(len, fields)), MOST_FIELDS)):
            found = [each[place] if place < len(each) else None for each in fields]
            beginnings = [field.string[: field.end()] if field else "" for field in found]
            alone = [field[0] if field else "" for field in found]
            for cut in (beginnings, alone):
                _, first, codes = np.unique(cut, return_index=True, return_inverse=True)
                same_split = first[codes].tobytes() + name.encode()
                column = np.where(np.array(cut) == "", -1, codes)[text_of_run]
                parts.setdefault(same_split, (f"part of {name} (such as {max(cut)})", column))
    return sorted(parts.values(), key=lambda part: part[1].max())


def value_codes(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A code for each value, and -1 where a run has none or only repeats its label."""
    text = np.char.lower(np.char.strip(values.astype(str)))
    is_blank = np.isin(text, NO_VALUE)
    if values.dtype.kind in "OU":  # patient 1 may well have the label 1
        is_blank |= (text == np.char.lower(labels)) & ~np.char.isdigit(text)
    return np.where(is_blank, -1, np.unique(text, return_inverse=True)[1])


def as_groups(values: np.ndarray) -> np.ndarray:
    """From `value_codes`. A run with no value shares it with no other."""
    return np.unique(np.where(values < 0, -1 - np.arange(len(values)), values), return_inverse=True)[1]


def ties_runs(values: np.ndarray, codes: np.ndarray, members: np.ndarray, rng: Any) -> bool:
    """Whether runs that share a value, and are not yet in one group, share their label beyond chance."""
    groups = as_groups(values)
    cells = joint(groups, members)
    pairs = _pairs(groups) - _pairs(cells)
    if not pairs:
        return False

    def agreement(labels: np.ndarray) -> float:
        width = labels.max() + 1
        return (_pairs(groups * width + labels) - _pairs(cells * width + labels)) / pairs

    observed = agreement(codes)
    is_shared = np.bincount(groups)[groups] > np.bincount(cells)[cells]
    if observed == 1 and is_shared.mean() >= 0.5:
        return True
    by_chance = _pairs(codes) / _pairs(0 * codes)
    if observed < by_chance + WEAKEST_TIE * (1 - by_chance):
        return False
    units = shuffled_units(codes, members)
    shuffled = np.array([agreement(labels) for _ in range(3) for labels in shuffles(codes, units, rng)])
    if is_pure(codes, groups).all():
        return bool((shuffled >= observed).mean() <= 0.05)
    return bool(observed > max(shuffled.max(), shuffled.mean() + 4 * shuffled.std()))


def restates_label(values: np.ndarray, codes: np.ndarray) -> bool:
    """Whether each label has one value, or none, as with a class code or with one board for each class."""
    has_values = np.bincount(codes, values >= 0) > 0
    return not is_divided(codes, as_groups(values))[has_values].any()


def is_divided(codes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each class, whether enough of it is left to train on when its largest group is held out."""
    cells = joint(codes, groups)
    largest = np.zeros(codes.max() + 1)
    np.maximum.at(largest, codes, np.bincount(cells)[cells])
    return largest < NEARLY_ALL * np.bincount(codes)


def _is_named_as_dose(name: str, values: np.ndarray) -> bool:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower())
    is_numeric = np.mean([text[:1].isdigit() for text in set(values.astype(str))]) >= 0.5
    return bool(DOSE_WORDS.intersection(words)) and "id" not in words and bool(is_numeric)


def _is_amount(values: np.ndarray, amounts: np.ndarray) -> bool:
    """By its values' unit, or because it is a recorded amount in some unit."""
    if values.dtype.kind in "OU":
        return bool(np.mean([bool(_AMOUNT.fullmatch(text)) for text in set(values.astype(str))]) > 0.5)
    if values.dtype.kind not in "iuf":
        return False
    given = np.nan_to_num(values.astype(float))
    candidates = [amount for amount in (amounts.sum(axis=1), *amounts.T) if amount.any()]
    return any(np.allclose(given * amount.sum(), amount * given.sum(), rtol=1e-3) for amount in candidates)


def _pairs(codes: np.ndarray) -> int:
    """The number of pairs of runs with one code."""
    counts = np.bincount(codes)
    return int(counts @ (counts - 1)) // 2
