"""Sorting a table's columns into labels, properties of runs, counters and channels."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from enose.physics.spelling import option
from enose.recordings import InputError
from enose.recordings.dataset import Role
from enose.recordings.importers import behaviour
from enose.recordings.importers.headings import COUNTER, GROUP, LABEL, PHASE, RUN, SUBSTANCE, role_of
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import Column, Properties, Table

_CLIMATE = re.compile(r"(?i)(.*[ _.])?(?:[thp]|rh|temp(?:erature)?|hum(?:idity)?)")
_POSITIONS = {"on", "off", "open", "closed", "true", "false"}


def set_roles(table: Table, options: Options) -> None:
    """Roles that the user gave. A column that has one is a channel, however it behaves."""
    given: dict[Role, Sequence[str]] = {"sensor": options.sensors, "input": options.inputs, "ambient": options.ambient}
    for role, names in given.items():
        for name in names:
            for column in table.matching([table.column(name, f"{role} role").name]):
                column.role = role


def take_labels(table: Table, options: Options, is_only_file: bool) -> np.ndarray | None:
    """Each row's label as typed, if a column holds it."""
    found = table.matching([options.label]) if options.label else _label_columns(table, options, is_only_file)
    if not found:
        if not options.label:
            _refuse_decimal_labels(table)
        return None
    column = found[0]
    table.take([column], "the label")
    table.notes.append(f"labels from column {column.name}")
    firsts = np.append(0, np.flatnonzero(column.values[1:] != column.values[:-1]) + 1)
    lengths = np.diff(firsts, append=len(column.values))
    texts = [text if column.is_text else f"{text:.15g}".replace("nan", "") for text in column.values[firsts]]
    texts = [re.sub("^'(?=[-=+@])", "", text) for text in texts]  # as `enose export` guards them
    labels = np.array(unify(texts, table.notes, lengths), object)
    if labels[0] and not labels[1::2].any() and (lengths[::2] == 1).all():  # typed once, at the top of each block
        labels[1::2] = labels[:-1:2]
    return np.repeat(labels, lengths)


def unify(labels: list[str], notes: list[str], weights: Iterable[int] | None = None) -> list[str]:
    """Labels that differ only in letter case, accents' encoding or a full stop take their commonest spelling."""
    counts = Counter[str]()
    for label, weight in zip(labels, [1] * len(labels) if weights is None else weights, strict=True):
        counts[label] += weight
    usual: dict[str, str] = {}
    spelling = {}
    for label, _ in counts.most_common():
        key = unicodedata.normalize("NFKC", label).casefold().strip().rstrip(".")
        spelling[label] = usual.setdefault(key, unicodedata.normalize("NFC", label))
        if spelling[label] != unicodedata.normalize("NFC", label):
            notes.append(f"read the label {label!r} as {spelling[label]!r}")
    return [spelling[label] for label in labels]


def _label_columns(table: Table, options: Options, is_only_file: bool) -> list[Column]:
    """The likeliest first."""
    texts = [column for column in table.columns if column.is_text and column.values.any()]
    texts = [c for c in texts if (c.name, c.values[0]) != ("LABEL", "DATA")]  # the commands that PLX-DAQ reads
    found = [column for column in texts if LABEL.fullmatch(column.name)]
    found += [column for column in texts if SUBSTANCE.fullmatch(column.name)]
    found += [c for c in table.numbers if SUBSTANCE.fullmatch(c.name) and _codes_classes(c, table)]
    if not table.named and len(texts) == 1 and (options.features or not hides_numbers(texts[0].values)):
        found += texts
    # A lone file's name labels nothing, so a column that sorts its rows into classes does.
    if is_only_file and not (found or options.join):
        free = [c for c in table.columns if not any(form.fullmatch(c.name) for form in (GROUP, RUN, PHASE))]
        free = [column for column in free if not column.role and role_of(column.name, "") == "sensor"]
        others = [column for column in texts if column in free and _holds_classes(column.values)]
        found += others if len(others) == 1 else []
        ends = [c for c in (table.columns[-1], table.columns[0]) if options.features and c in free and not c.is_text]
        found += [column for column in ends if _is_code(column, table) and np.nanmin(column.values) in (0, 1)]
    return found + [column for column in texts if column.name.lower() == "sample"]


def hides_numbers(cells: np.ndarray) -> bool:
    """Text with another number in it on row after row holds readings that were not understood."""
    cells = cells[:200]
    return cells.dtype == object and len({cell for cell in cells if re.search(r"\b\d+\b", cell)}) > 5 + len(cells) / 4


def _refuse_decimal_labels(table: Table) -> None:
    """Read as numbers, the labels 1.1 and 1.10 are one already, so the column cannot be taken as it is."""
    for column in table.numbers:
        if column.role or column.unit or not SUBSTANCE.fullmatch(column.name):
            continue
        values = column.values
        stretches = np.diff([0, *behaviour.changes(values), len(values)])
        if 1 < len(stretches) <= len(values) / 20 and stretches.min() >= 5 and (values % 1 > 0).any():
            raise InputError(
                f"{column.name} may be the label or a sensor; give it as {option('label')} or {option('sensors')}"
            )


def _holds_classes(texts: np.ndarray) -> bool:
    """A few names that are no switch's positions. One odd cell is not a class."""
    counts = Counter(map(str.casefold, texts))
    classes = {text for text, count in counts.items() if count > 1} - _POSITIONS
    return "" not in counts and len(classes) > 1 and 3 * len(counts) <= len(texts)


def _codes_classes(column: Column, table: Table) -> bool:
    """A column named `gas` is as often a reading. Class codes are small numbers, or each holds for a while."""
    values = column.values
    is_small = np.fmin.reduce(values) <= 2 and np.fmax.reduce(values) <= 30
    return _is_code(column, table) and (is_small or not behaviour.wanders(values))


def _is_code(column: Column, table: Table) -> bool:
    """Whole numbers, close together and often repeated, that no sensor's name explains."""
    values = behaviour.thinned(column.values)
    if values[0] % 1 or (values % 1 > 0).any() or behaviour.is_constant(values):
        return False
    count = len(behaviour.codes_of(values)[1])
    is_compact = np.nanmax(values) - np.nanmin(values) < 2 * count and 2 * count <= len(values)
    return is_compact and not behaviour.names_a_sensor(column, table)


def take_counters(table: Table) -> np.ndarray | None:
    """Remove the columns that count rows, and return the first one's counts."""
    counters = [column for column in table.numbers if not column.role and behaviour.counts_up(column.values)]
    named = [column for column in counters if COUNTER.fullmatch(column.name) or RUN.fullmatch(column.name)]
    # Others must count from the start, and leave a sensor behind.
    others = [c for c in counters if c.values[0] in (0, 1) or c is table.columns[0]]
    others = [column for column in others if not behaviour.names_a_sensor(column, table) and not column.unit]
    counters = named or (others[:1] if len(table.numbers) > len(counters) else [])
    table.take(counters, "counts the rows")
    return counters[0].values.astype(float) if counters else None


def take_properties(table: Table, labels: np.ndarray | None, wanted: Collection[str], is_log: bool) -> Properties:
    """Remove the columns that describe runs, and return their values by name. `wanted` names some outright."""
    named = {name.casefold(): name for name in wanted}
    free = [column for column in table.numbers if not column.role]
    taken = [column for column in table.columns if column.is_text]
    taken += [column for column in free if column.name.casefold() in named or _numbers_runs(column, table, is_log)]
    sensors = [column for column in free if column not in taken and role_of(column.name, column.unit) == "sensor"]
    taken += [] if labels is None else _tied_to_labels(sensors, labels, table, is_log)
    table.take(taken, "a property of the run")
    properties = {} if labels is None else {"label": labels}
    for column in taken:
        name = column.name.lower() if GROUP.fullmatch(column.name) else column.name
        name = named.get(name.casefold(), name)
        properties[f"{name}_column" if name in ("label", "date") else name] = column.values
    return properties


def _tied_to_labels(sensors: list[Column], labels: np.ndarray, table: Table, is_log: bool) -> list[Column]:
    """Those that restate the label, and those that number subjects which each have one label."""
    codes, names = behaviour.codes_of(behaviour.thinned(labels))
    if not 1 < len(names) < len(codes) / 3:
        return []
    restating, subjects = [], []
    for column in sensors:
        values = behaviour.thinned(column.values)
        if behaviour.decides(codes, values) and not behaviour.is_constant(values):
            restating.append(column)
        elif _is_code(column, table) and behaviour.decides(behaviour.codes_of(values)[0], codes):
            subjects += [] if is_log and behaviour.wanders(column.values) else [column]
    restating = restating if len(restating) < len(sensors) else []
    table.notes += [f"column {column.name} restates the label, so it is no sensor" for column in restating]
    return restating + (subjects if 2 * len(subjects) < len(sensors) else [])


def _numbers_runs(column: Column, table: Table, is_log: bool) -> bool:
    """It is named like a run or group and repeats itself; or it counts 1, 2, 3 with a stretch of rows for each."""
    values = column.values
    if RUN.fullmatch(column.name) or GROUP.fullmatch(column.name):
        is_reading = is_log and not GROUP.fullmatch(column.name) and behaviour.wanders(values)  # such as `measurement`
        return 2 * len(behaviour.codes_of(values)[1]) <= len(values) and not is_reading
    if values[0] not in (0, 1) or column.unit or behaviour.names_a_sensor(column, table):
        return False
    rows = behaviour.changes(values)
    is_counting = 1 < len(rows) < len(values) / 5 and (np.diff(values[[0, *rows]]) == 1).all()
    return bool(is_counting) and role_of(column.name, "") == "sensor"


def choose_roles(table: Table, options: Options) -> None:
    """Give each column that is left a role."""
    roles = {column: column.role or role_of(column.name, column.unit) for column in table.columns}
    roles |= dict.fromkeys(_climate_initials(table), "ambient")
    sensors = [column for column in table.columns if roles[column] == "sensor"]
    doubts = {column: reason for column in sensors if (reason := _why_no_sensor(column, table))}
    if options.sensors:
        roles |= dict.fromkeys(set(sensors) - set(table.matching(options.sensors)), "ambient")
    elif not sensors:
        roles |= {column: "sensor" for column in table.columns if roles[column] == "input" and not column.role}
    elif len(doubts) < len(sensors) and 2 * list(doubts.values()).count("only rises") <= len(sensors):
        roles |= dict.fromkeys(doubts, "ambient")
        table.notes += [
            f"column {c.name} {reason}, so it is no sensor (see {option('sensors')})" for c, reason in doubts.items()
        ]
    for column, role in roles.items():
        column.role = role


def _climate_initials(table: Table) -> list[Column]:
    """T, H and P are climate where two stand together, also after the same prefix: `node_t`, `node_h`."""
    families = defaultdict(list)
    for column in table.columns:
        if parts := _CLIMATE.fullmatch(column.name):
            families[parts[1]].append(column)
    found = [column for family in families.values() if len(family) > 1 for column in family]
    is_alphabet = len(table.matching(["f", "g"])) == 2  # sensors named A, B, C and so on
    return [] if is_alphabet else [c for c in found if not c.role and c.unit in ("", "%")]


def _why_no_sensor(column: Column, table: Table) -> str:
    values = column.values
    if len(values) < 20 or column.unit:
        return ""
    reason = ""
    if behaviour.is_setting(values):
        reason = "only switches between a few settings"
    elif behaviour.counts_up(-values[:200]):
        reason = "counts down"
    elif values[0] < values[1] < values[2] and behaviour.rising_share(values) > 0.95:
        is_rising = behaviour.is_steady(values) or (len(values) >= 100 and (np.diff(values) > 0).all())
        reason = "only rises" if is_rising else ""
    if np.isnan(values[-1]) and np.isnan(values[len(values) // 5 :]).all():  # such as maxima typed beside the readings
        reason = "fills only the first rows" if all(np.isfinite(c.values[0]) for c in table.columns) else ""
    return "" if reason and behaviour.names_a_sensor(column, table) else reason


def numbered(names: list[str]) -> list[str]:
    """Repeated names become MQ3_1, MQ3_2."""
    total, seen = Counter(name.casefold() for name in names), Counter[str]()
    result = []
    for name in names:
        key = name.casefold()
        seen[key] += 1
        while total[key] > 1 and f"{key}_{seen[key]}" in total:
            seen[key] += 1
        result.append(f"{name}_{seen[key]}" if total[key] > 1 else name)
    return result
