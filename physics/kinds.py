"""Kinds of sensor by name. Other packages add theirs to the entry-point group `enose.sensors`."""

from collections.abc import Sequence
from contextlib import suppress
from inspect import ismethod

from enose.physics.errors import InputError, unknown_name
from enose.physics.parameters import PER_GAS
from enose.physics.plugins import Registry
from enose.physics.schema import Spec
from enose.physics.transducer import Transducer

_BUNDLED = {
    "mos": "enose.physics.mos:Mos",
    "cycled-mos": "enose.physics.cycled_mos:CycledMos",
    "digital-mos": "enose.physics.digital_mos:DigitalMos",
    "qcm": "enose.physics.qcm:Qcm",
    "empirical": "enose.physics.empirical:Empirical",
    "electrochemical": "enose.physics.electrochemical:Electrochemical",
    "photoionisation": "enose.physics.photoionisation:Photoionisation",
    "ndir": "enose.physics.ndir:Ndir",
}
_SHORT_NAMES = {"pid": "photoionisation", "photoionization": "photoionisation"}
KINDS = Registry("kind of sensor", "enose.sensors", _BUNDLED)


def kind_name(word: object) -> str:
    """The registered name that a word stands for. A package may take a short name for a kind of its own."""
    name = str(word).strip().casefold()
    return _SHORT_NAMES[name] if name in _SHORT_NAMES and name not in KINDS.names() else name


def find_kind(name: str) -> type[Transducer]:
    kind = KINDS.load(name)
    if not (isinstance(kind, type) and issubclass(kind, Transducer)):
        raise InputError(f"the kind of sensor {name!r} must be a subclass of Transducer, not {kind!r}")
    if fault := _fault_of(kind, name.strip().casefold()):
        raise InputError(f"the kind of sensor {name!r} {fault}")
    return kind


def usable_kinds() -> list[type[Transducer]]:
    """A broken package fails only those who ask for its kind by name."""
    kinds = []
    for name in KINDS.names():
        with suppress(InputError):
            kinds.append(find_kind(name))
    return kinds


def _fault_of(kind: type[Transducer], name: str) -> str:
    """The first mistake in how a kind describes itself, or ""."""
    missing = [value for value in ("inert", "strength", "time_constants") if not hasattr(kind, value)]
    if missing := missing + sorted(kind.__abstractmethods__):
        return f"must define {', '.join(missing)}"
    if kind.model_fields["kind"].default != name:
        return f'must have its registered name as a field: kind: Literal["{name}"] = "{name}"'
    entry = type(kind.inert)
    if not issubclass(entry, Spec) or kind.model_fields["gases"].annotation != dict[str, entry]:  # type: ignore[valid-type]
        return "must declare gases: dict[str, Entry], where Entry is the Spec that `inert` is an instance of"
    if not ismethod(kind.respond):
        return "must make `respond` a classmethod"
    if isinstance(kind.time_constants, str):
        return f'must give time_constants as a tuple, such as ("{kind.time_constants}",)'
    fields = [*kind.model_fields, *(PER_GAS + field for field in entry.model_fields)]
    named = {
        "strength": [PER_GAS + kind.strength],
        "time_constants": kind.time_constants,
        "uncertain": kind.uncertain,
        "to_fit": list(kind.to_fit),
    }
    for setting, names in named.items():
        if unknown := [each for each in names if each not in fields]:
            return f"has an {unknown_name(f'field in {setting}', unknown[0], fields)}"
    return ""


def by_kind(sensors: Sequence[Transducer]) -> dict[type[Transducer], list[int]]:
    """The places of each kind's sensors."""
    places: dict[type[Transducer], list[int]] = {}
    for place, sensor in enumerate(sensors):
        places.setdefault(type(sensor), []).append(place)
    return places
