"""Labels of a batch in which only some runs have one."""

from typing import Any

import numpy as np

from enose.recordings import InputError

_MISSING = {"", "-1", "none", "nan", "<na>"}


def read_labels(y: Any, runs: int, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The labels that are given, in the type of `classes`, and which runs have one.

    Marking gaps turns 3 into 3.0 or "3", so labels are compared as text. A class named like a mark stays a class.
    """
    if y is None:
        return classes[:0], np.zeros(runs, bool)
    values = np.asarray(y, object).ravel()
    if len(values) != runs:
        raise InputError(f"there are {runs} runs but {len(values)} labels; mark a run that has none with None")
    by_text = {_text(label): label for label in classes}
    known = np.array([_text(value) in by_text or _text(value).casefold() not in _MISSING for value in values])
    labels = [by_text.get(_text(value), _text(value)) for value in values[known]]
    try:
        return np.array(labels, str if classes.dtype.kind == "U" else classes.dtype), known
    except ValueError:
        stranger = next(label for label in labels if _text(label) not in by_text)
        raise InputError(f"label {stranger!r} is not a number like the classes {classes.tolist()}") from None


def _text(label: Any) -> str:
    return str(label).strip().removesuffix(".0")
