"""An append-only record of a campaign at the bench, which can be read whenever it was cut off.

A record is two lengths, a CRC-32, JSON and an array's bytes. Reading stops at the first that is not whole.
"""

import json
import os
import struct
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self
from zlib import crc32

import numpy as np

from enose.physics.errors import InputError
from enose.recordings.dataset import Channel, Layout, Run, from_runs
from enose.recordings.storage import save_runs

if TYPE_CHECKING:
    import xarray as xr

MAGIC = b"enose journal 1\n"
_HEAD = struct.Struct("<IQI")


def journal_path(output: str | Path) -> Path:
    return Path(output) if str(output).endswith(".journal") else Path(f"{output}.journal")


class Journal:
    """Opens a journal for writing, after its last whole record. Only one process can hold it."""

    def __init__(self, path: str | Path) -> None:
        self.header: dict[str, Any] = {}
        self.finished, self.has_samples = 0, False
        self.ends_at = 0.0
        """Of the last finished run, in seconds from the start of the campaign."""
        try:
            self._file = Path(path).open("a+b")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
        try:
            _lock(self._file, path)
            end = 0
            for record, _, end in _records(self._file, path):  # noqa: B007
                self._count(record)
            self._file.truncate(end)
        except BaseException:
            self._file.close()
            raise

    def describe(self, layout: Layout, campaign: Mapping[str, Any]) -> None:
        """Start afresh. `campaign` is whatever a later process needs in order to go on."""
        self.finished, self.has_samples, self.ends_at = 0, False, 0.0
        self._file.truncate(0)
        self._file.write(MAGIC)
        self._write({"kind": "layout", "layout": asdict(layout), "campaign": campaign})

    def outline(self, run: Run, is_new: bool) -> None:
        """The current run's label and phases, as far as they are known."""
        self._write({"kind": "outline", "run": _summary(run), "is_new": is_new})

    def extend(self, block: np.ndarray) -> None:
        """Add (channel, time) samples to the current run."""
        self._write({"kind": "samples"}, block)

    def finish(self, run: Run) -> None:
        """End the current run, whose signal is what `extend` was given."""
        self._write({"kind": "run", "run": _summary(run)}, run.monitor)

    def annotate(self, index: int, meta: Mapping[str, Any]) -> None:
        """Add to a finished run's `meta`, and make all so far safe from a power cut. Another thread may call it."""
        self._write({"kind": "meta", "index": index, "meta": meta})
        os.fsync(self._file.fileno())

    def _write(self, record: dict[str, Any], block: np.ndarray | None = None) -> None:
        form = {} if block is None else {"shape": block.shape, "dtype": block.dtype.str}
        text = json.dumps(record | form, default=_encode).encode()
        values = b"" if block is None else block.tobytes()
        self._file.write(_HEAD.pack(len(text), len(values), crc32(values, crc32(text))) + text + values)
        self._file.flush()
        self._count(record)

    def _count(self, record: dict[str, Any]) -> None:
        if record["kind"] == "layout":
            self.header = record
        elif record["kind"] == "samples":
            self.has_samples = True
        elif record["kind"] == "run":
            self.finished += 1
            self.ends_at = record["run"]["start"] + max((end for _, end in record["run"]["phases"].values()), default=0)

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def read_journal(path: str | Path, unfinished: bool = True) -> tuple[Layout, Iterator[Run]]:
    """The layout, and the runs one at a time. With `unfinished`, each has a `meta["complete"]` of 1 or 0."""
    path = journal_path(path)
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    with path.open("rb") as file:
        kinds: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for record, _, _ in _records(file, path):
            kinds[record["kind"]] += [record] if record["kind"] in ("layout", "meta") else []
    if "samples" not in kinds:
        raise InputError(f"{path} holds no samples")
    written = kinds["layout"][0]["layout"]
    layout = Layout(**written | {key: [Channel(**x) for x in written[key]] for key in ("channels", "monitors")})
    return layout, _runs(path, layout, {record["index"]: record["meta"] for record in kinds["meta"]}, unfinished)


def load_journal(path: str | Path) -> "xr.Dataset":
    """Every finished run, and what there is of the one that was cut off."""
    return from_runs(*read_journal(path))


def recover(path: str | Path, output: str | Path) -> None:
    """Write the same as a dataset file. The journal stays as it is."""
    if Path(output).suffix == ".journal":
        raise InputError(f"{output} would be a journal; give the dataset a name that ends in .nc")
    save_runs(*read_journal(path), output)


def _runs(path: Path, layout: Layout, annotations: Mapping[int, Any], unfinished: bool) -> Iterator[Run]:
    outline, count = None, 0
    blocks: list[np.ndarray] = []
    with path.open("rb") as file:
        for record, block, _ in _records(file, path):
            if record["kind"] == "outline":  # a new one drops a run that was cut off and is being measured again
                outline, blocks = record["run"], [] if record["is_new"] else blocks
            elif record["kind"] == "samples":
                blocks.append(block)
            elif record["kind"] == "run":
                run = Run(np.concatenate(blocks, axis=1), monitor=block, **record["run"])
                yield replace(run, meta={**run.meta, **annotations.get(count, {})} | _mark(1, unfinished))
                blocks, count = [], count + 1
    if unfinished and blocks and outline:
        run = Run(np.concatenate(blocks, axis=1), monitor=np.full((len(layout.monitors), 1), np.nan), **outline)
        yield replace(run, meta={**run.meta, **_mark(0, unfinished)})


def _mark(complete: int, is_wanted: bool) -> dict[str, int]:
    return {"complete": complete} if is_wanted else {}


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
        record = json.loads(text, object_hook=lambda x: np.datetime64(x["$date"]) if "$date" in x else x)
        block = np.frombuffer(values, record["dtype"]).reshape(record["shape"]) if "shape" in record else None
        yield record, block, file.tell()


def _encode(value: Any) -> Any:
    return {"$date": str(value)} if isinstance(value, np.datetime64) else value.tolist()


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
