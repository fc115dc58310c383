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
    scratch = check_writable(path, *inputs)
    try:
        scratch.touch()
        yield scratch
        scratch.replace(Path(path).resolve())
    finally:
        scratch.unlink(missing_ok=True)


def check_writable(path: str | Path, *inputs: str | Path | None) -> Path:
    """Refuse an output that cannot be written or that is one of `inputs`. Returns a free scratch path beside it."""
    target = Path(path).resolve()
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {path}: it is a folder or a device; give a file name")
        if target.exists() and any(x and Path(x).is_file() and target.samefile(x) for x in inputs):
            raise InputError(f"cannot write {path}: it is also an input; choose another name")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        scratch = target.with_name(f".{target.stem[:80]}.{token_hex(4)}.part{target.suffix}")
        scratch.touch()
    except FileNotFoundError:
        raise InputError(f"cannot write {path}: its folder does not exist or takes no files") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    scratch.unlink()
    return scratch


def make_folder(path: str | Path) -> Path:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to the folder {path}: {error.strerror}") from None
    return Path(path)


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def as_cell(text: object) -> str:
    """Text for a CSV cell that a spreadsheet will not run as a formula."""
    cell = str(text)
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
