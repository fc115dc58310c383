"""The dataset, its file and its importers."""

from enose.physics.display import Shown
from enose.physics.errors import InputError, RunError, unknown_name
from enose.physics.job import job, note_input, overwriting
from enose.physics.names import as_names
from enose.physics.plugins import Registry
from enose.physics.spelling import option
from enose.physics.units import conversion, is_convertible, to_unit, unit_in
from enose.recordings.dataset import (
    Channel,
    Layout,
    Run,
    from_runs,
    group_names,
    sample_rate,
    sensors,
    without_long_tails,
)
from enose.recordings.files import as_cell, check_writable, replacing, write_text
from enose.recordings.kinds import Kind
from enose.recordings.messages import Progress, some
from enose.recordings.storage import Source, load, save, save_runs

__all__ = [
    "Channel",
    "InputError",
    "Kind",
    "Layout",
    "Progress",
    "Registry",
    "Run",
    "RunError",
    "Shown",
    "Source",
    "as_cell",
    "as_names",
    "check_writable",
    "conversion",
    "from_runs",
    "group_names",
    "is_convertible",
    "job",
    "load",
    "note_input",
    "option",
    "overwriting",
    "replacing",
    "sample_rate",
    "save",
    "save_runs",
    "sensors",
    "some",
    "to_unit",
    "unit_in",
    "unknown_name",
    "without_long_tails",
    "write_text",
]
