"""Which runs are not independent: the dataset's groups, the groups that its properties betray, and copies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from enose.classifiers.leaks.checks import Check
from enose.classifiers.leaks.class_codes import holds_table
from enose.classifiers.leaks.copies import FEWEST_PEERS, find_copies
from enose.classifiers.leaks.likeness import names_subjects
from enose.classifiers.leaks.ties import (
    Columns,
    Properties,
    as_groups,
    is_divided,
    name_parts,
    restates_label,
    ties_runs,
)
from enose.classifiers.learning.folds import group_columns, is_crossed, is_pure, joint, linked
from enose.recordings import sensors


@dataclass
class Dependence:
    members: np.ndarray
    """A code per run, equal for runs that are held out together."""
    groups: list[str]
    """The properties behind `members`."""
    copies: np.ndarray
    """A code per run, equal for copies, if any lie in different groups."""
    doses: np.ndarray
    """A code per run, equal for runs with one dose."""
    notes: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    """The properties that tie runs to a label and are not held out."""


def find_dependence(data: Any, codes: np.ndarray, groups: str | Sequence[str] | None, rng: Any) -> Dependence:
    """With `groups` given, only those are held out, and any other property that ties runs is a leak."""
    count = len(codes)
    properties = Properties.of(data)
    copies = _copies(data, codes, properties.doses)
    held = declared = group_columns(data, groups)
    if groups is None:
        held = _with_ties(declared, properties.sources, codes, copies, rng)
        if not held or is_crossed(codes, linked(count, list(held.values()))):
            held = _with_hidden_subjects(held, data, properties, codes, copies, rng)
    notes = [f"{name} ties several runs to one label, so it was held out" for name in held if name not in declared]
    notes += [f"{name} cannot be held out as well as {' and '.join(held)}" for name in declared if name not in held]

    members = linked(count, list(held.values()))
    checks = [
        _unheld_check(name, values, codes, is_chosen=groups is not None)
        for name, values in properties.sources.items()
        if _is_loose_tie(values, codes, members, copies, rng) or (name in held and _is_one_a_label(values, codes, rng))
    ]
    checks += [
        Check.untested(name, "it ties runs to a label, but is taken for a dose; if it is none, name it as a group")
        for name, values in properties.supposed_doses.items()
        if _is_loose_tie(values, codes, members, copies, rng) and not restates_label(values, codes)
    ]
    merged = linked(count, [members, copies])
    if merged.max() == members.max():
        copies = np.arange(count)  # the groups hold them together already
    else:
        # One file saved under two days must not make one group of both days.
        is_merged = not held or is_divided(codes, merged).sum() >= is_divided(codes, members).sum()
        members = merged if is_merged else members
        fate = "held out with them" if is_merged else "never trained on to test them"
        notes.append(f"runs that are copies or near copies of others, and were {fate}: {count - len(set(copies))}")
    return Dependence(members, list(held), copies, properties.doses, notes, checks)


def _with_ties(held: Columns, properties: Columns, codes: np.ndarray, copies: np.ndarray, rng: Any) -> Columns:
    """The finest first: once patients are held out, their age or ward ties nothing unless it ties patients."""
    for name in sorted(properties, key=lambda name: -as_groups(properties[name]).max()):
        values, members = properties[name], linked(len(codes), list(held.values()))
        if _is_loose_tie(values, codes, members, copies, rng) and not restates_label(values, codes):
            held = _with_group(held, name, as_groups(values), codes, rng) or held
    return held


def _is_loose_tie(values: np.ndarray, codes: np.ndarray, members: np.ndarray, copies: np.ndarray, rng: Any) -> bool:
    # Copies share every property. That alone makes no group of one that spans labels, such as a temperature.
    if not is_pure(codes, as_groups(values)).all():
        members = linked(len(codes), [members, copies])
    return ties_runs(values, codes, members, rng)


def _is_one_a_label(values: np.ndarray, codes: np.ndarray, rng: Any) -> bool:
    """Such a group cannot be held out, since its label would go with it."""
    return restates_label(values, codes) and ties_runs(values, codes, np.arange(len(codes)), rng)


def _with_hidden_subjects(
    held: Columns, data: Any, properties: Properties, codes: np.ndarray, copies: np.ndarray, rng: Any
) -> Columns:
    """Adds the first property, or part of one, in which only the sensors can show a subject.

    Bottles may be counted anew for each label, and a patient's number may stand inside a file's name.
    """
    is_repeated = np.bincount(properties.doses).min() > 1
    strata = joint(codes, properties.doses) if is_repeated else codes
    free = {name: values for name, values in properties.sources.items() if name not in held}
    members = linked(len(codes), list(held.values()))
    for name, values in [*free.items(), *name_parts(data, free)]:
        column = as_groups(values)
        is_cut = ~is_pure(members, joint(column, codes))
        if is_cut.mean() < 0.5 or not is_divided(codes, column).all():
            continue
        is_subject = names_subjects(data, column, strata, copies, rng)
        if is_subject and (widened := _with_group(held, name, column, codes, rng)):
            return widened
    return held


def _copies(data: Any, codes: np.ndarray, doses: np.ndarray) -> np.ndarray:
    signal = sensors(data)["signal"].values
    if not signal.size:
        return np.arange(len(codes))
    # Repeats of one dose lie far closer together than a label's runs do, and are no copies for that.
    repeats = joint(codes, doses)
    alike = np.where(np.bincount(repeats)[repeats] >= FEWEST_PEERS, repeats, -1)
    return find_copies(signal, joint(codes, alike + 1), holds_table(data))


def _with_group(held: Columns, name: str, column: np.ndarray, codes: np.ndarray, rng: Any) -> Columns | None:
    """The groups with one more, or None if that leaves too little to score.

    Patients who come on several days join all days into one. The days then give way, since they tie no label.
    """
    singly = np.arange(len(codes))
    tying = {other: values for other, values in held.items() if ties_runs(values, codes, singly, rng)}
    for kept in (held, tying):
        is_scored = is_divided(codes, linked(len(codes), [*kept.values(), column]))
        if is_scored.sum() >= 2 and is_scored[codes].mean() >= 0.5:
            return {**kept, name: column}
    return None


def _unheld_check(name: str, values: np.ndarray, codes: np.ndarray, is_chosen: bool) -> Check:
    if restates_label(values, codes):
        reason = (
            "each label has one value of it, so it cannot be held out: "
            "harmless if it is a class code, a leak if it is a subject or a board"
        )
        return Check(name, note=reason, tested=False, follows_label=True)
    note = "it ties several runs to one label, and is not held out"
    advice = "name it as a group" if is_chosen else f"measure each label with more than one {name}"
    return Check(name, leaks=True, note=note, advice=advice)
