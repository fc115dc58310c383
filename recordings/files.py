"""Output files, which are replaced whole or not at all, and the one rule for what they may replace.

Unless the job may overwrite, an output never replaces a file that the job read, measured runs from other sources, or
a file of another kind.
"""

import errno
import filecmp
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from enose.physics.errors import InputError, RunError
from enose.physics.job import is_same_file, job, note_input, way_out
from enose.recordings.durable import flush_saved
from enose.recordings.kinds import Kind, kind_of
from enose.recordings.messages import some
from enose.recordings.signals import interruptible, shielded
from enose.recordings.sources import lost_sources, stored_sources

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_PAGES = (".pdf", ".svg", ".png", ".jpg", ".docx", ".xlsx")


def check_writable(
    path: str | Path | None, *inputs: str | Path | None, kind: Kind | None = None, sources: str = ""
) -> None:
    """Refuse now, before the work, an output that would be refused after it.

    `path` may be None, for an output that was left out. `inputs` are files that the job reads, beyond those that
    their readers note. `kind` is what will be written, and `sources` where its measured runs come from.
    """
    with job() as current:
        note_input(*inputs)
        if path is None:
            return
        _check_place(path)
        if kind == Kind.PAGE and Path(path).suffix.lower() in _NO_PAGES:
            raise InputError(f"cannot write {path}: the report is HTML, so its name should end in .html")
        target = Path(path).resolve()
        planned = current.planned.get(target)
        if kind and planned and kind != planned:
            raise InputError(f"cannot write {path}: it would be both {planned} and {kind}; give each its own name")
        if target.exists() and not current.overwrite:
            if any(is_same_file(target, read) for read in current.inputs):
                raise InputError(f"cannot write {path}: it is also an input; {way_out()}")
            if kind:
                _check_old_content(path, kind, sources)
        current.planned[target] = kind or planned


@contextmanager
def replacing(
    path: str | Path, inputs: Iterable[str | Path | None] = (), kind: Kind | None = None, sources: str = ""
) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds. The parameters are those of `check_writable`.

    Without a `kind`, it is told from what the block wrote, so a refusal comes only then.
    """
    with job() as current, interruptible() as check_for_stop:
        check_writable(path, *inputs, kind=kind, sources=sources)
        target, scratch = Path(path).resolve(), _scratch_path(path)
        is_finished = False
        try:
            scratch.touch()
            yield scratch
            if not kind and target.exists() and not current.overwrite and not _is_copy(scratch, target):
                _check_old_content(path, kind_of(scratch), stored_sources(scratch))
            # A power cut must not take measurements, or both the old file and the new.
            if is_precious := bool(sources) or target.exists():
                flush_saved(scratch)
            with shielded():
                check_for_stop()
                is_finished = True
                _move(scratch, target, None if current.overwrite else kind, sources)
        except OSError as error:
            if error.errno in _NO_ROOM:
                raise OSError(error.errno, error.strerror, str(path)) from None
            raise
        finally:
            if not is_finished:
                scratch.unlink(missing_ok=True)
        if is_precious:
            with suppress(OSError):  # its content is safe already; this is for its name
                flush_saved(target)
        current.planned.pop(target, None)
        current.written.add(target)


def _check_place(path: str | Path) -> None:
    try:
        target = Path(path).resolve()
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {path}: it is a folder or a device; give a file name")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        probe = _scratch_path(path)
        probe.touch()
        probe.unlink()
    except FileNotFoundError:
        raise InputError(f"cannot write {path}: its folder does not exist or takes no files") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    except RuntimeError:
        raise InputError(f"cannot write {path}: its links lead in a circle") from None


def _check_old_content(path: str | Path, kind: Kind | None, sources: str) -> None:
    target = Path(path).resolve()
    if target.stat().st_size == 0:
        return
    old = kind_of(target)
    if old is None:
        raise InputError(f"cannot write {path}: it exists, and is not a file as enose wrote it; {way_out()}")
    if lost := lost_sources(stored_sources(target), sources):
        raise InputError(f"cannot write {path}: it holds measured runs from {some(lost, 3)}; {way_out()}")
    if old != kind:
        raise InputError(f"cannot write {path}: it is {old}{f', not {kind}' if kind else ''}; {way_out()}")


def _is_copy(one: Path, other: Path) -> bool:
    """Then nothing is lost, whatever its kind. `init` writes the same commented file a second time."""
    return filecmp.cmp(one, other, shallow=False)


def _scratch_path(path: str | Path) -> Path:
    """Beside the file that `path` leads to, and with its suffix, from which some writers take the format."""
    return Path(path).resolve().with_name(f".{Path(path).stem[:40]}.{token_hex(4)}.part{Path(path).suffix}")


def _move(scratch: Path, target: Path, kind: Kind | None, sources: str) -> None:
    """A finished result is never deleted: if it cannot take its name, it keeps another."""
    try:
        if kind and target.exists():  # another program may have put something there during the work
            _check_old_content(target, kind, sources)
        _rename(scratch, target)
    except (OSError, InputError) as error:
        kept = scratch
        with suppress(OSError):
            kept = scratch.rename(target.with_name(f"{target.stem}.new-{token_hex(2)}{target.suffix}"))
        cause = f"{error.strerror}; is it open?" if isinstance(error, OSError) else "it has changed meanwhile."
        raise RunError(f"cannot replace {target}: {cause} The result is in {kept}") from None


def _rename(scratch: Path, target: Path) -> None:
    with suppress(OSError):  # there may be no older file, and some file systems have no modes
        shutil.copymode(target, scratch)
    try:
        scratch.replace(target)
    except PermissionError:
        from enose.recordings.handles import release

        release(target)
        scratch.replace(target)


def make_folder(path: str | Path) -> Path:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to the folder {path}: {error.strerror}") from None
    return Path(path)


def write_text(path: str | Path, text: str, kind: Kind | None = None) -> None:
    with replacing(path, kind=kind) as scratch:
        scratch.write_text(text, encoding="utf-8")


def as_cell(text: object) -> str:
    """Text for a CSV cell that a spreadsheet will not run as a formula."""
    cell = str(text)
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
