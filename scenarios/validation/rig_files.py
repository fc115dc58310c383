"""Finding the rig files that a validation belongs in."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from enose.physics.errors import InputError
from enose.physics.yaml_files import MAX_FILE_BYTES, parse_yaml
from enose.recordings import Kind
from enose.recordings.kinds import kind_of
from enose.twin.calibration.coverage import fingerprint
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr


def rigs_calibrated_on(data: "xr.Dataset", folders: Sequence[Path]) -> list[Path]:
    """Those in these folders that are as calibration wrote them. One with a comment is someone's work."""
    mark = fingerprint(data).encode()
    files = {path.resolve(): path for folder in reversed(folders) for path in folder.glob("*.y*ml") if path.is_file()}
    small = (path for path in sorted(files.values()) if path.stat().st_size <= MAX_FILE_BYTES)
    return [path for path in small if mark in path.read_bytes() and kind_of(path) == Kind.RIG]


def stored_rig(path: Path) -> Rig:
    """Read without counting as an input, since it is about to be written again."""
    if not path.is_file() or kind_of(path) != Kind.RIG:
        raise InputError(f"{path} is not a rig file as calibration wrote it, so the result cannot be stored in it")
    return Rig.parse(parse_yaml(path.read_bytes(), path), str(path))


def fitted_alike(rigs: Mapping[Path, Rig], inputs: Sequence[str], exposure: Sequence[str] | None) -> dict[Path, Rig]:
    """The first that was calibrated with these options, and all that were calibrated as it was.

    The figures of one way to fit say nothing of a rig that was fitted in another.
    """
    options = {path: rig.calibration.options if rig.calibration else {} for path, rig in rigs.items()}
    asked = {name: list(value) for name, value in (("inputs", inputs), ("exposure", exposure)) if value}
    first = next((own for own in options.values() if own | asked == own), None)
    return {path: rig for path, rig in rigs.items() if options[path] == first}
