"""Typed settings files: fields with units, YAML in and out, and errors that name the field."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self, get_args

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    ValidationError,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import core_schema

from enose.physics.errors import InputError, unknown_name
from enose.physics.units import conversion, to_unit

MAX_FILE_BYTES = 5_000_000
MAX_NODES = 500_000


class Unit:
    """Marks a float field as a quantity: read with a unit, held in `si`, written in `shown`.

    `low` and `high` are in `shown`.
    """

    def __init__(self, si: str, shown: str | None = None, low: float = 0.0, high: float = 1e30) -> None:
        self.si, self.shown, self.low, self.high = si, si if shown is None else shown, low, high

    def parse(self, value: object) -> float:
        shown = to_unit(value, self.shown)
        if not self.low - 1e-9 * abs(self.low) <= shown <= self.high + 1e-9 * abs(self.high):
            if shown > self.high:
                raise InputError(f"{value} is too large; the most is {self._text(self.high)}")
            if self.low >= 0 and shown < 0:
                raise InputError(f"{value} cannot be negative")
            raise InputError(f"{value} is too small; the least is {self._text(self.low)}")
        scale, offset = conversion(self.shown, self.si)
        return shown * scale + offset

    def format(self, value: float) -> str:
        scale, offset = conversion(self.shown, self.si)
        return self._text((value - offset) / scale)

    def _text(self, shown: float) -> str:
        return f"{shown:.10g} {'K' if self.shown == 'delta_degC' else self.shown}".rstrip()

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        text = WithJsonSchema({"type": "string", "examples": [self._text(max(self.low, 1))]})
        marked = Annotated[float, BeforeValidator(self.parse), PlainSerializer(self.format, return_type=str), text]
        return handler.generate_schema(marked)


Duration = Annotated[float, Unit("s", high=1e9)]
TimeConstant = Annotated[float, Unit("s", low=1e-3, high=1e9)]
Rate = Annotated[float, Unit("Hz", low=1e-4, high=1e4)]
Temperature = Annotated[float, Unit("K", "degC", low=-50, high=500)]
TemperatureDifference = Annotated[float, Unit("delta_degC", high=500)]
Percent = Annotated[float, Unit("", "%", high=100)]
Concentration = Annotated[float, Unit("", "ppm", high=1e6)]
Volume = Annotated[float, Unit("m^3", "mL", low=1e-3, high=1e9)]
Flow = Annotated[float, Unit("m^3/s", "mL/min", high=1e8)]
Resistance = Annotated[float, Unit("ohm", "kohm", low=1e-6, high=1e9)]
Voltage = Annotated[float, Unit("V", high=100)]
Power = Annotated[float, Unit("W", high=1e4)]


def _readable_version(version: int) -> int:
    if version != 1:
        raise InputError(f"this release reads version 1, not {version}; upgrade enose-twin")
    return version


Version = Annotated[int, AfterValidator(_readable_version)]


def lower_keys(data: Mapping[Any, Any]) -> dict[str, Any]:
    """Field names as people type them, "Flow" or "line-volume", in the spelling of the code."""
    lowered = {str(key).strip().casefold().replace("-", "_").replace(" ", "_"): value for key, value in data.items()}
    if len(lowered) < len(data):
        raise InputError(f"a field is given twice, in different spellings, among {', '.join(map(str, data))}")
    return lowered


class Spec(BaseModel):
    """Settings from a file or a call. Attributes hold SI floats, and so does `replace`."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        matched = {}
        fields = cls.model_fields
        for name, value in lower_keys(data).items():
            if name not in fields:
                raise unknown_name("field", name, fields)
            field = fields[name]
            if isinstance(value, str) and value.casefold() in get_args(field.annotation):  # one of its choices
                value = value.casefold()
            # A heading with nothing under it means "the defaults".
            if value is not None or field.is_required() or type(None) in get_args(field.annotation):
                matched[name] = value
        return matched

    @classmethod
    def parse(cls, data: object, where: str = "", context: dict[str, Any] | None = None) -> Self:
        """Validate plain data, raising `InputError` with the field's path."""
        try:
            return cls.model_validate(data, context=context)
        except ValidationError as error:
            raise InputError(f"{where}: {_explain(error)}" if where else _explain(error)) from None

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a YAML file. Validators find its folder in their context, for paths inside it."""
        return cls.parse(read_yaml(path), str(path), {"folder": Path(path).resolve().parent})

    def replace(self, **changes: Any) -> Self:
        """A copy with SI values swapped in, unchecked."""
        return self.model_copy(update=changes)

    def clipped(self, name: str, value: float) -> Self:
        """A copy with one SI value swapped in, moved into the field's range."""
        field = type(self).model_fields[name]
        for rule in field.metadata:
            if isinstance(rule, Unit):
                scale, offset = conversion(rule.shown, rule.si)
                value = min(max(value, rule.low * scale + offset), rule.high * scale + offset)
            value = min(max(value, getattr(rule, "ge", -math.inf)), getattr(rule, "le", math.inf))
        return self.replace(**{name: float(value)})

    def to_data(self) -> dict[str, Any]:
        """Plain data with units that `parse` reads back. Defaults are written out, so the meaning cannot shift."""
        return self.model_dump(mode="json", exclude_none=True)

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.to_data(), sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
    if first["type"] == "value_error":
        message = str(first["ctx"]["error"])
    elif first["type"] == "missing":
        message = "this field is required"
    elif first["type"] in ("model_type", "dict_type", "model_attributes_type"):
        message = f"expected 'name: value' entries, not {str(first['input'])[:60]!r}"
    else:
        message = f"{first['msg'].replace('Input should', 'should')}, not {str(first['input'])[:60]!r}"
    return f"{path}: {message}" if path else message


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != "tag:yaml.org,2002:merge":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"  # keys are names: NO is a gas, and 010 a label
        return dict(super().construct_mapping(node, deep))


def read_yaml(path: str | Path) -> Any:
    """The plain data in a YAML file. Runs no code."""
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than {MAX_FILE_BYTES // 10**6} MB, so it is not a settings file")
        text = Path(path).read_bytes()
        _check_depth(text, path)
        data = yaml.load(text, _Loader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: broken YAML: {error.problem}; check indentation, colons and quotes") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: not a YAML text file; save it as UTF-8") from None
    except InputError:
        raise
    except ValueError as error:  # such as a date that does not exist
        raise InputError(f"{path}: broken YAML: {error}; put text in quotes") from None
    _check_size(data, path)
    return data


def _check_depth(text: bytes, path: str | Path) -> None:
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > 50:
            raise InputError(f"{path}: nested more than 50 levels deep")


def _check_size(data: Any, path: str | Path) -> None:
    """Aliases can make a small file expand without bound."""
    pending = [data]
    for _ in range(MAX_NODES):
        if not pending:
            return
        node = pending.pop()
        pending.extend(node.values() if isinstance(node, dict) else node if isinstance(node, list) else ())
        if len(pending) > MAX_NODES:
            break
    raise InputError(f"{path}: expands to more than {MAX_NODES} entries")
