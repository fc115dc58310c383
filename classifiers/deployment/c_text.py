"""Python values as C source, and the templates that use them."""

import string
import textwrap
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

# Not "?", which could begin a trigraph, nor "*", which could end a comment.
_PLAIN = frozenset((string.ascii_letters + string.digits + " !#%&'()+,-./:;<=>[]^_{|}~").encode())
_SINGLE = np.finfo(np.float32)


def text(value: str) -> str:
    """A string literal on one line, which is as safe in a comment. An octal escape ends after its three digits."""
    return '"' + "".join(chr(byte) if byte in _PLAIN else f"\\{byte:03o}" for byte in _utf_8(value)) + '"'


def text_size(values: Iterable[str]) -> int:
    """Bytes that hold any of them."""
    return max(len(_utf_8(value)) for value in values) + 1


def number(value: float) -> str:
    """The nearest finite float, in the fewest digits that name it."""
    single = np.float32(np.clip(value, _SINGLE.min, _SINGLE.max) if abs(value) >= _SINGLE.tiny else 0)
    return f"{single!s}f"


def literal(value: Any) -> str:
    if isinstance(value, tuple | list | np.ndarray):
        return "{" + ",".join(map(literal, value)) + "}"
    return number(float(value)) if isinstance(value, float | np.floating) else str(int(value))


def rows(values: Iterable[Any]) -> str:
    """The inside of an array's braces."""
    entries = " ".join(f"{literal(value)}," for value in values)
    return textwrap.indent(textwrap.fill(entries, 116, break_long_words=False, break_on_hyphens=False), "    ")


def render(template: str, context: dict[str, Any]) -> str:
    return _environment().get_template(template).render(context)


def _utf_8(value: str) -> bytes:
    return value.encode(errors="replace")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters.update(text=text, text_size=text_size, number=number, rows=rows)
    environment.filters["constant"] = lambda name: name.upper().replace(" ", "_")
    return environment
