"""Units that stand apart from their readings: in the next column, or in a field named `unit`."""

import re

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError
from enose.recordings.importers.behaviour import counts_up
from enose.recordings.importers.cells import PREFIXES, read_numbers, typed_unit
from enose.recordings.importers.headings import COUNTER, GROUP, RESISTIVE, RUN, ending_unit, role_of
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import Column, Table

_SIGNALS = (*RESISTIVE, "V", "mV", "Hz", "nA", "uA", "count")
_STATES_UNIT = re.compile(r"(?i)(.*?)(?:_u|[ _.]?units?)(?:_of_measurement)?(?:[ _.](?:\d|(.+)))?|ch\d+")
"""`unit`, `mq2_unit`, `TempUnit`, `units_mq2`, or a column with no heading."""


def take_units(table: Table, options: Options) -> None:
    """Text that is a unit on every line belongs to the readings that it names, or else to those before it."""
    beside = [Column(name, "", np.array([text], object)) for name, text in table.meta.items() if isinstance(text, str)]
    texts = [column for column in (*table.columns, *beside) if column.values.dtype == object]
    wanted = {name.casefold() for name in (options.label or "", *options.group)}
    stating = {c: parts for c in texts if (parts := _STATES_UNIT.fullmatch(c.name)) and c.name.casefold() not in wanted}
    for column, parts in stating.items():
        units = set(column.values) - {""}
        if not units or not all(map(typed_unit, units)):
            continue
        before = table.columns[: table.columns.index(column)][-1:] if column in table.columns else []
        if stem := (parts[1] or parts[2] or "").casefold():
            owners = table.matching([stem]) or [c for c in table.numbers if stem in c.name.casefold()]
        elif before and not before[0].is_text and (len(stating) > 1 or parts[1] is None):
            owners = [] if parts[1] is None and units <= {"K", "M"} else before
        else:
            owners = [c for c in table.numbers if not any(form.fullmatch(c.name) for form in (COUNTER, GROUP, RUN))]
            owners = [column for column in owners if not counts_up(column.values)]
            # Among several readings, ppm or °C is the unit of just one, and nothing says which.
            is_signal = all(unit in PREFIXES or typed_unit(unit) in _SIGNALS for unit in units)
            owners = [c for c in owners if len(owners) == 1 or (is_signal and role_of(c.name, c.unit) == "sensor")]
        # A lone C or S may as well name a board or a class.
        owners = [
            c for c in owners if all(unit in PREFIXES or len(unit) > 3 or ending_unit(c.name, unit) for unit in units)
        ]
        stated = {typed_unit(unit) or unit for unit in units} - set(PREFIXES)
        if len(owners) == 1 and owners[0].unit and (other := stated - {owners[0].unit}):
            raise InputError(
                f"the heading of {owners[0].name} says {owners[0].unit}, and column {column.name} says {other.pop()}; "
                f"correct the heading, or {option('skip')} that column"
            )
        if owners := [owner for owner in owners if not (owner.is_text or owner.unit)]:
            for owner in owners:
                give_unit(owner, column.values, options, table.notes)
            table.take([column], "")
            table.meta.pop(column.name, None)
            table.fates[column.name] = f"the unit of {', '.join(owner.name for owner in owners)}"


def give_unit(column: Column, units: np.ndarray, options: Options, notes: list[str]) -> None:
    """`units` has one unit for all rows, or one for each."""
    distinct = set(units) - {""}
    if column.unit or not distinct or not all(map(typed_unit, distinct)):
        return
    if len(distinct) == 1 and not distinct & PREFIXES.keys():
        column.unit = typed_unit(distinct.pop()) or ""
        return
    pairs = zip(column.values.tolist(), np.broadcast_to(units, len(column.values)), strict=True)
    cells = [f"{value} {unit}" if np.isfinite(value) else "" for value, unit in pairs]
    column.values, column.unit = read_numbers(cells, column.name, "", ".", options, notes)
