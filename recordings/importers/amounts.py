"""What each sample held, from --amount rules."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from enose.physics.errors import InputError, unknown_name
from enose.recordings.importers.cutting import Piece
from enose.recordings.importers.headings import split_heading
from enose.recordings.importers.options import Options, listed
from enose.recordings.messages import some

_FORMS = "write it like 'ethanol [%] = strength' (a field or column) or 'ethanol [%] = weak: 1, strong: 2.5' (labels)"


@dataclass(frozen=True)
class Rule:
    component: str
    """`{label}` stands for each run's label."""
    unit: str
    source: str | Mapping[str, object]


def amount_rules(options: Options) -> list[Rule]:
    given = options.amount
    pairs = list(given.items()) if isinstance(given, Mapping) else [text.partition("=")[::2] for text in listed(given)]
    rules = []
    for heading, source in pairs:
        component, unit = split_heading(heading)
        if not (component and unit and source):
            raise InputError(f"--amount needs a component, its unit and a source; {_FORMS}")
        if isinstance(source, str) and ":" in source:
            entries = [entry.rpartition(":") for entry in re.split(r",(?!\d+\s*(?:,|$))", source)]
            rules.append(Rule(component, unit, {label.strip(): value for label, _, value in entries}))
        else:
            rules.append(Rule(component, unit, source.strip() if isinstance(source, str) else source))
    return rules


def add_amounts(pieces: list[Piece], rules: list[Rule], notes: list[str]) -> None:
    labels = dict.fromkeys(piece.meta["label"] for piece in pieces)
    for rule in rules:
        if isinstance(rule.source, str):
            if not any(rule.source in piece.meta for piece in pieces):
                raise InputError(f"--amount: {unknown_name('field or column', rule.source, pieces[0].meta)}")
        else:
            for label in rule.source.keys() - labels:
                raise InputError(f"--amount: {unknown_name('label', label, labels)}")
            if unknown := [label for label in labels if label not in rule.source]:
                notes.append(f"the amount of {rule.component} is unknown for {some(unknown)}")
        for piece in pieces:
            label = piece.meta["label"]
            value = piece.meta.get(rule.source) if isinstance(rule.source, str) else rule.source.get(label)
            piece.amounts[rule.component.replace("{label}", label)] = _number(value), rule.unit


def _number(value: object) -> float:
    """File names spell 2.5 as 2p5, 2_5 or 2,5 too."""
    try:
        return np.nan if value in (None, "") else float(re.sub(r"(?<=\d)[p_,](?=\d)", ".", str(value)))
    except ValueError:
        raise InputError(f"--amount: {value!r} is not a number; {_FORMS}") from None
