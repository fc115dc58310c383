"""A user's own Python, named as `module:name` or `path/file.py:name`."""

import sys
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from enose.physics.errors import InputError


def imported(reference: str, what: str, folder: Path = Path()) -> Any:
    where, colon, name = reference.rpartition(":")
    if not colon:
        raise InputError(f"name the {what} as module:name, not {reference!r}")
    if where.endswith(".py"):
        folder, where = (folder / where).parent, Path(where).stem
    if str(folder.resolve()) not in sys.path:
        sys.path.insert(0, str(folder.resolve()))
    try:
        return reduce(getattr, name.split("."), import_module(where))
    except Exception as error:  # the user's code may raise anything
        raise InputError(f"cannot load the {what} {reference}: {error!r:.300}") from None
