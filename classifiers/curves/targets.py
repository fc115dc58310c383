"""The amounts that a dataset records, wherever it keeps them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from enose.recordings import InputError, conversion, export, option, some, to_unit, unit_in, unknown_name

Names = str | Sequence[str] | None
LAYOUT = {"run", "label", "samples", "start", "exposure_start", "exposure_end"}
"""Variables over the runs that are no properties of theirs."""
NO_VALUE = ("", "nan", "nat", "none", "na", "n/a", "-")
MOST_LEVELS = 25
BANDS = 6
"""Amounts that do not repeat are cut into about this many bands, where classes are needed."""
SMALLEST_BAND = 4
DOSE_SCATTER = 0.08
"""Amounts that are nearer than this share to the next may be one level."""


@dataclass(frozen=True)
class Targets:
    names: list[str]
    units: list[str]
    values: np.ndarray
    """(run, target), NaN where it is not known."""

    def in_units(self, units: Sequence[str]) -> np.ndarray:
        columns = []
        for name, unit, wanted, column in zip(self.names, self.units, units, self.values.T, strict=True):
            try:
                if bool(unit) != bool(wanted):  # a bare number is no fraction
                    raise InputError(unit)
                scale, offset = conversion(unit, wanted)
            except InputError:
                raise InputError(f"{name} is given in {unit!r}, but the model learnt it in {wanted!r}") from None
            columns.append(column * scale + offset)
        return np.transpose(columns)


def read_targets(data: Any, target: Names) -> Targets:
    """A name is that of an amount, of a channel with one value a run, or of a property. None is the only amount."""
    names = _names_in(data, target)
    units, columns = zip(*(_column(data, name) for name in names), strict=True)
    return Targets(names, list(units), np.where(np.isfinite(columns), columns, np.nan).T)


def matched_names(target: str | Sequence[str], candidates: list[str], offered: list[str]) -> list[str]:
    """As the candidates spell them, whatever the case or the commas between them."""
    spelling = {name.casefold(): name for name in reversed(candidates)} | {name: name for name in candidates}

    def found(name: str) -> str | None:
        forms = (name, name.strip().casefold())
        return next((spelling[form] for form in forms if form in spelling), None)

    names = []
    for text in [target] if isinstance(target, str) else map(str, target):
        for part in [text] if found(text) else text.split(","):  # 1,2-propanediol is one name
            if (name := found(part)) is None:
                raise unknown_name("target", part, offered)
            names.append(name)
    return list(dict.fromkeys(names))


def known_runs(data: Any, target: Names) -> tuple[Any, Targets]:
    """The runs whose targets are all known, without any channel that holds one, and those targets."""
    targets = read_targets(data, target)
    is_known = np.isfinite(targets.values).all(axis=1)
    if not is_known.any():
        raise InputError(f"no run has a value for {' and '.join(targets.names)}; {_how_to_give()}")
    if not is_known.all():
        data = data.isel(run=np.flatnonzero(is_known))
    if giveaways := [name for name in targets.names if name in data["channel"].values]:
        data = data.drop_sel(channel=giveaways)
    return data, Targets(targets.names, targets.units, targets.values[is_known])


def check_varies(names: list[str], amounts: np.ndarray) -> None:
    for name, column in zip(names, amounts.T, strict=True):
        if not np.ptp(column):
            raise InputError(
                f"{name} is {column[0]:g} in every run, so there is nothing to learn; measure other amounts"
            )


def recorded_amounts(data: Any) -> list[str]:
    """The names of the amounts that differ between runs, and of the input channels that stand for such."""
    names = data["component"].values.tolist() if "amount" in data else []
    inputs = data["channel"].values[data["role"].values == "input"].tolist()
    names += [name for name in inputs if _steady_values(data, name) is not None]
    return [name for name in names if len(set(np.nan_to_num(_column(data, name)[1]))) > 1]


def target_hint(data: Any, besides: str = "") -> str:
    """The end of a message, for a dataset in which amounts could be estimated."""
    if data is None or "run" not in data.dims or not (recorded := recorded_amounts(data)):
        return ""
    return f"; to estimate {some(recorded, 6)}, use {option('target', recorded[0])}{besides}"


def level_codes(amounts: np.ndarray) -> np.ndarray:
    """Classes for (run, target) amounts: their levels if those repeat, or else bands of equal size."""
    for levels in (amounts, np.transpose([_nominal_levels(column) for column in amounts.T])):
        codes = _row_codes(levels)
        if codes.max() < min(MOST_LEVELS, len(codes) / 2):
            return codes
    leading = amounts[:, :3]
    count = max(round(min(BANDS, len(codes) / SMALLEST_BAND) ** (1 / leading.shape[1])), 2)
    return _row_codes(np.transpose([_bands(column, count) for column in leading.T]))


def _nominal_levels(amounts: np.ndarray) -> np.ndarray:
    """One value for doses that scatter a little about the same level, if all of them fall into such clusters."""
    values, place = np.unique(amounts, return_inverse=True)
    is_first = np.r_[True, np.diff(values) > DOSE_SCATTER * np.abs(values[1:])]
    lowest = values[is_first][is_first.cumsum() - 1]
    are_tight = (values - lowest <= 2 * DOSE_SCATTER * np.abs(values)).all()
    return lowest[place] if are_tight and is_first.sum() > 2 else amounts


def _bands(amounts: np.ndarray, count: int) -> np.ndarray:
    """Blanks are a band of their own."""
    given = amounts[amounts != 0] if amounts.any() else amounts
    edges = np.quantile(given, np.arange(1, count) / count)
    return np.where(amounts == 0, -1, np.searchsorted(edges, amounts))


def _row_codes(rows: np.ndarray) -> np.ndarray:
    return np.unique(rows, axis=0, return_inverse=True)[1].ravel()


def _how_to_give() -> str:
    return f"give amounts when importing the runs, with {option('amount')}"


def _names_in(data: Any, target: Names) -> list[str]:
    if target is None or not len(target):
        recorded = recorded_amounts(data)
        if len(recorded) > 1:
            raise InputError(f"the runs have several amounts, {some(recorded, 12)}; choose with {option('target')}")
        if not recorded:
            raise InputError(f"no amount differs between the runs; {_how_to_give()}")
        return recorded
    try:
        return matched_names(target, _candidates(data), [])
    except InputError:
        if recorded := recorded_amounts(data):  # only now, since finding them may read the signals
            return matched_names(target, _candidates(data), recorded)
        asked = target if isinstance(target, str) else ", ".join(map(str, target))
        raise InputError(f"the runs have no amount or property {asked!r}; {_how_to_give()}") from None


def _candidates(data: Any) -> list[str]:
    components = data["component"].values.tolist() if "amount" in data else []
    per_run = [str(name) for name, variable in data.variables.items() if variable.dims == ("run",)]
    return [*components, *(name for name in per_run if name not in LAYOUT), "label", *data["channel"].values.tolist()]


def _column(data: Any, name: str) -> tuple[str, np.ndarray]:
    if "amount" in data and name in data["component"].values:
        chosen = data.sel(component=name)
        return str(chosen["amount_unit"].item()), chosen["amount"].values.astype(float)
    if name not in data["channel"].values:
        return _numbers(name, data[name].values)
    values = _steady_values(data, name)
    if values is None:
        raise InputError(
            f"{name} changes during a run, so it is no amount of the run; a log's concentrations are learnt by "
            f"training with {option('model', 'reservoir-concentration')} and no target"
        )
    return str(data["unit"].sel(channel=name).item()), values


def _steady_values(data: Any, channel: str) -> np.ndarray | None:
    """Each run's one value, apart from the zeros of a set-point before and after the exposure."""
    signal = data["signal"].sel(channel=channel).values.astype(float)
    is_on = np.nan_to_num(signal) != 0
    highest = signal.max(axis=1, where=is_on, initial=-np.inf)
    if (highest > signal.min(axis=1, where=is_on, initial=np.inf)).any():
        return None
    return np.select([is_on.any(axis=1), np.isfinite(signal).any(axis=1)], [highest, 0.0], np.nan)


def _numbers(name: str, values: np.ndarray) -> tuple[str, np.ndarray]:
    """From numbers, or from texts such as "10 ppm", in the first unit among them."""
    if values.dtype.kind in "iuf":
        return "", values.astype(float)
    texts = [text if text.strip().casefold() not in NO_VALUE else "" for text in values.astype(str).tolist()]
    unit = next(filter(None, map(unit_in, texts)), "")
    try:
        return unit, np.array([to_unit(text, unit) if text else np.nan for text in texts])
    except InputError as error:
        raise InputError(f"{name} is no amount: {error}; {_how_to_give()}") from None


def one_or_each(by_target: dict[str, Any]) -> Any:
    """The value itself if there is one target."""
    return next(iter(by_target.values())) if len(by_target) == 1 else by_target


def heading(name: str, unit: str) -> str:
    """A compound that a dataset records in two units has the unit in its name already."""
    return name if name.endswith(f"[{unit}]") else export.heading(name, unit)


def rounded(amount: float, unit: str = "") -> str:
    """To three digits, without an exponent below a million."""
    return f"{float(f'{amount:.3g}'):g} {unit}".strip()
