"""Logs, workbooks and instrument files into the standard dataset. docs/importing.md lists the formats."""

from enose.recordings.importers.assembly import Imported, import_files
from enose.recordings.importers.health import Flag
from enose.recordings.importers.options import Options

__all__ = ["Flag", "Imported", "Options", "import_files"]
