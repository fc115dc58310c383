"""Where each parameter comes from."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from pydantic import SerializerFunctionWrapHandler, model_serializer

from enose.physics.schema import Spec

Kind = Literal["sourced", "fitted", "assumed"]
_NOT_PHYSICAL = {
    "kind",
    "name",
    "part",
    "unit",
    "note",
    "aliases",
    "family",
    "reads_in",
    "sourced",
    "fitted",
    "intervals",
}


class Parameter(NamedTuple):
    name: str
    value: str
    kind: Kind
    source: str


class Traced(Spec):
    """Parameters that say where they come from. Any that is not listed is assumed."""

    sourced: dict[str, list[str]] = {}  # noqa: RUF012
    """Each source, with the parameters taken from it."""
    fitted: dict[str, list[str]] = {}  # noqa: RUF012
    """Each data set, with the parameters fitted to it."""
    intervals: dict[str, str] | None = None
    """The 95 % interval of each calibrated parameter, for the reader."""

    @model_serializer(mode="wrap")
    def _values_first(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        values = serialise(self)
        sources = {name: values.pop(name, None) for name in Traced.model_fields}
        return values | {name: entries for name, entries in sources.items() if entries}

    def parameters(self) -> list[Parameter]:
        values = {name: value for name, value in self.to_data().items() if name not in _NOT_PHYSICAL}
        return [Parameter(name, str(value), *self.origin_of(name)) for name, value in leaves(values)]

    def origin_of(self, parameter: str) -> tuple[Kind, str]:
        origins: dict[Kind, dict[str, list[str]]] = {"fitted": self.fitted, "sourced": self.sourced}
        for kind, sources in origins.items():
            for source, names in sources.items():
                if any(_covers(name, parameter) for name in names):
                    return kind, source
        return "assumed", ""


def leaves(data: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested entries as ("gases.ethanol.knee", value)."""
    for name, value in data.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, level by level. A changed value loses the source of the old one."""
    result = dict(base)
    spelling = {name.casefold(): name for name in base}
    changed = [name.casefold() for name, _ in leaves(changes)]
    for kind in {"sourced", "fitted"} & set(base):
        result[kind] = {
            source: [name for name in names if not any(_covers(name.casefold(), change) for change in changed)]
            for source, names in base[kind].items()
        }
    for given, value in changes.items():
        name = spelling.get(str(given).casefold(), given)
        is_nested = isinstance(value, Mapping) and isinstance(result.get(name), Mapping)
        result[name] = merged(result[name], value) if is_nested else value
    return result


def _covers(name: str, parameter: str) -> bool:
    return parameter == name or parameter.startswith(f"{name}.")
