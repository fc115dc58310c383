"""An append-only record of a campaign at the bench, which can be read whenever it was cut off.

A record is two lengths, a CRC-32, JSON and float64 values. Reading stops at the first that is not whole.
"""

import json
import os
import struct
import sys
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self
from zlib import crc32

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.dataset import Channel, Layout, Run, from_runs

if TYPE_CHECKING:
    import xarray as xr

MAGIC = b"enose journal 1\n"
_HEAD = struct.Struct("<IQI")


def journal_path(output: str | Path) -> Path:
    return Path(output) if str(output).endswith(".journal") else Path(f"{output}.journal")


class Journal:
    """Opens a journal for writing, after its last whole record. Only one process can hold it."""

    def __init__(self, path: str | Path) -> None:
        try:
            self._file = Path(path).open("a+b")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
        try:
            _lock(self._file, path)
            self.header: dict[str, Any] | None = None
            self.finished = end = 0
            for record, _, end in _records(self._file, path):  # noqa: B007
                self.header = self.header or record
                self.finished += record["kind"] == "run"
            self._file.truncate(end)
        except BaseException:
            self._file.close()
            raise

    def describe(self, layout: Layout, campaign: Mapping[str, Any]) -> None:
        """Start the file. `campaign` is whatever has to match for a later session to go on with it."""
        self.header = {"kind": "layout", "layout": asdict(layout), "campaign": campaign}
        self._file.write(MAGIC)
        self._write(self.header)

    def begin(self, run: Run) -> None:
        """Start a run of which only the label and so on are known yet."""
        self._write({"kind": "begin", "run": _summary(run)})

    def extend(self, block: np.ndarray) -> None:
        """Add (channel, time) samples to the current run."""
        self._write({"kind": "samples"}, block)

    def finish(self, run: Run) -> None:
        """End the current run, whose signal is what `extend` was given, cut to `run.signal`'s length."""
        self._write({"kind": "run", "run": _summary(run), "samples": run.signal.shape[1]}, run.monitor)
        os.fsync(self._file.fileno())
        self.finished += 1

    def _write(self, record: dict[str, Any], block: np.ndarray | None = None) -> None:
        shape = {} if block is None else {"shape": block.shape}
        text = json.dumps(record | shape, default=lambda value: value.tolist()).encode()
        values = b"" if block is None else np.asarray(block, "<f8").tobytes()
        self._file.write(_HEAD.pack(len(text), len(values), crc32(values, crc32(text))) + text + values)
        self._file.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()


def read_journal(path: str | Path, unfinished: bool = True) -> tuple[Layout, Iterator[Run]]:
    """The layout, and the runs one at a time. With `unfinished`, each has a `meta["complete"]` of 1 or 0."""
    runs = _read(journal_path(path), unfinished)
    layout = next(runs, None)
    if layout is None:
        raise InputError(f"{journal_path(path)} holds no samples")
    return layout, runs


def load_journal(path: str | Path) -> "xr.Dataset":
    """Every finished run, and what there is of the one that was cut off."""
    return from_runs(*read_journal(path))


def _read(path: Path, unfinished: bool) -> Iterator[Any]:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    current, blocks, monitors = None, [], 0
    with path.open("rb") as file:
        for record, block, _ in _records(file, path):
            if record["kind"] == "layout":
                named = {key: [Channel(**x) for x in record["layout"][key]] for key in ("channels", "monitors")}
                monitors = len(named["monitors"])
                yield Layout(**record["layout"] | named)
            elif record["kind"] == "begin":  # this also drops a cut-off run that was then measured again
                current, blocks = record["run"], []
            elif record["kind"] == "samples":
                blocks.append(block)
            else:
                run = Run(np.concatenate(blocks, axis=1)[:, : record["samples"]], monitor=block, **record["run"])
                yield replace(run, meta={**run.meta, "complete": 1}) if unfinished else run
                blocks = []
    if unfinished and blocks and current:
        run = Run(np.concatenate(blocks, axis=1), monitor=np.full((monitors, 1), np.nan), **current)
        yield replace(run, meta={**run.meta, "complete": 0})


def _records(file: BinaryIO, path: str | Path) -> Iterator[tuple[dict[str, Any], Any, int]]:
    """Each whole record with its values and the offset of its end."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if not MAGIC.startswith(file.read(len(MAGIC))):
        raise InputError(f"{path} is not a journal, or is from a later enose-twin")
    while len(head := file.read(_HEAD.size)) == _HEAD.size:
        text_size, values_size, checksum = _HEAD.unpack(head)
        if not text_size or text_size + values_size > size - file.tell():
            return
        text, values = file.read(text_size), file.read(values_size)
        if crc32(values, crc32(text)) != checksum:
            if file.read(4096).strip(b"\0"):  # a kill or a power cut only ever spoils the end
                raise InputError(f"{path} is damaged before byte {file.tell()}")
            return
        record = json.loads(text)
        yield record, np.frombuffer(values, "<f8").reshape(record["shape"]) if "shape" in record else None, file.tell()


def _summary(run: Run) -> dict[str, Any]:
    return {field.name: getattr(run, field.name) for field in fields(run) if field.name not in ("signal", "monitor")}


def _lock(file: BinaryIO, path: str | Path) -> None:
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(file.fileno(), 2**31 - 2, os.SEEK_SET)  # past the data: Windows locks keep readers out too
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise InputError(f"{path} is in use by another enose run") from None
