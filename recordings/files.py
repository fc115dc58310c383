"""Output files that are replaced whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from enose.physics.errors import InputError


@contextmanager
def replacing(path: str | Path, inputs: tuple[str | Path, ...] = ()) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds.

    Enter it before the work starts: an unwritable path, or one of the job's own `inputs`, is refused on entry.
    """
    refuse_input(path, *inputs)
    target = Path(path).resolve()
    scratch = target.with_name(f".{target.stem[:80]}.{token_hex(4)}.part{target.suffix}") if target.name else target
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {path}: it is a folder or a device; give a file name")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        scratch.touch()
    except FileNotFoundError:
        raise InputError(f"cannot write {path}: its folder does not exist or takes no files") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def refuse_input(output: str | Path, *inputs: str | Path | None) -> None:
    if Path(output).is_file() and any(x and Path(x).is_file() and Path(output).samefile(x) for x in inputs):
        raise InputError(f"cannot write {output}: it is also an input; choose another name")


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def as_cell(text: object) -> str:
    """Text for a CSV cell that a spreadsheet will not run as a formula."""
    cell = str(text)
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
