"""Failed measurements among the training runs. A model that learnt from them would take such runs for sound."""

from dataclasses import fields, replace

import numpy as np

from enose.classifiers.faults.findings import Findings
from enose.classifiers.faults.liveness import Liveness, is_noise
from enose.classifiers.faults.outlines import Outlines

MOST_FAILED = 0.4
"""Of a class. What happens more often than this is part of the class."""
FAINT = 0.02
"""Of its class's median response: a run below this is flat, even if its sensors wander."""


def screen(runs: Outlines, codes: np.ndarray, is_signed: np.ndarray) -> tuple[Findings, np.ndarray]:
    """The findings for training runs of the classes `codes`, and which of the runs to leave out.

    Suspects stand out from the median runs of the classes. They fail if they also stand out from all other runs.
    """
    medians = _class_medians(runs, codes)
    typical = Liveness.fit(medians, is_signed)
    response = typical.swings(runs)[:, typical.responds].max(axis=1)
    expected = typical.swings(medians)[:, typical.responds].max(axis=1)[codes]
    only_noise = is_noise(runs).all(axis=1) & ~is_noise(medians)[codes].all(axis=1)
    is_flat = response < np.where(only_noise, 0.25, FAINT) * expected
    findings = typical.examine(runs)
    is_suspect = is_flat | findings.is_broken.any(axis=1)
    is_suspect &= (np.bincount(codes, is_suspect) / np.bincount(codes) <= MOST_FAILED)[codes]
    if not is_suspect.any():
        return findings, is_suspect
    findings = Liveness.fit(runs[~is_suspect], is_signed).examine(runs)
    findings = replace(findings, is_flat=findings.is_flat & is_flat)
    return findings, is_suspect & findings.has_failed


def _class_medians(runs: Outlines, codes: np.ndarray) -> Outlines:
    classes = [runs[codes == code] for code in range(codes.max() + 1)]
    return Outlines(*(np.array([_middle(getattr(each, field.name)) for each in classes]) for field in fields(runs)))


def _middle(values: np.ndarray) -> np.ndarray:
    return np.sort(values, axis=0)[len(values) // 2]
