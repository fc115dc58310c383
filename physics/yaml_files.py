"""YAML in and out, as plain data."""

from pathlib import Path
from typing import Any

import yaml

from enose.physics.errors import InputError
from enose.physics.job import note_input

MAX_FILE_BYTES = 5_000_000
MAX_NODES = 500_000


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    """For people to read: one line only for what fits on one."""

    def represent_dict(self, data: dict[str, Any]) -> yaml.Node:
        return self.represent_mapping("tag:yaml.org,2002:map", data, False if len(str(data)) > 100 else None)


_Dumper.add_representer(dict, _Dumper.represent_dict)


def as_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)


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

    def construct_truth(self, node: yaml.ScalarNode) -> bool | str:
        """NO is a gas in a list too. A field that wants true or false still reads it as false."""
        return node.value if node.value == "NO" else self.construct_yaml_bool(node)


_Loader.add_constructor("tag:yaml.org,2002:bool", _Loader.construct_truth)


def read_yaml(path: str | Path) -> Any:
    """The plain data in a YAML file. Runs no code."""
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than {MAX_FILE_BYTES // 10**6} MB, so it is not a settings file")
        text = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    note_input(path)
    return parse_yaml(text, path)


def parse_yaml(text: bytes, path: str | Path) -> Any:
    """The same from a file's content. `path` names it in messages."""
    try:
        _check_depth(text, path)
        data = yaml.load(text, _Loader)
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
