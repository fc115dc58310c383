"""Which files to read, and what their paths say about them."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from enose.physics.spelling import option
from enose.recordings import InputError
from enose.recordings.importers.dates import without_date
from enose.recordings.importers.table import MAX_FILES

_SUFFIXES = {"", ".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".log", ".asc", ".prn", ".lvm", ".bmerawdata"}
_SUFFIXES |= {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".svm", ".libsvm"}
_SUFFIXES |= {".parquet", ".npy", ".npz", ".mat", ".tdms"}
_PROSE = re.compile(r"(?i)(?<![a-z])(?:read_?me|licen[cs]e|copying|notes(?! of)|changelog|citation|metadata)(?![a-z])")
EXCLUDED = "excluded"
_OTHER = (".bmelabelinfo", ".md", ".nc", ".pdf", ".png", ".jpg")
_SESSION = re.compile(
    r"(?:day|week|month|batch|session|bottle|board|unit|run|rep(?:eat)?|trial)[-_ ]?\d*"
    r"|(?:o(?:n|ff)line[-_ ])?(?:train(?:ing)?|test(?:ing)?|val(?:id(?:ation)?)?)[-_ ]?(?:\d*|set|data)"
    r"|\d+[-_.]\d+[-_.]\d+.*|\d{6,8}",
    re.I,
)
_REPEAT = re.compile(r"(?:[-_ .]+(?i:r|rep|repeat|run|trial|test|sample|no|#)?[-_ ]?|(?<=[a-z]{3})| ?\()\d+\)?$")


def find_files(sources: Iterable[str | Path], exclude: Iterable[str], skipped: dict[str, str]) -> list[Path]:
    """Files in natural order within each source. Those passed over go into `skipped`, with the reason."""
    files: dict[str, Path] = {}
    sources = list(sources)
    for source in sources:
        given = Path(source)
        matches = [given] if os.path.exists(given) else map(Path, glob.glob(str(source), recursive=True))  # noqa: PTH110, PTH207
        found = sorted((path for match in matches for path in _walk(match)), key=_natural)
        if not found:
            raise InputError(f"{source}: " + ("the folder is empty" if os.path.isdir(given) else "no such file"))  # noqa: PTH112
        for path in found:
            if any(fnmatch(f"/{path.as_posix()}/", f"*/{rule}/*") for rule in exclude):
                skipped[str(path)] = EXCLUDED
            elif (path == given and len(sources) == 1) or not (reason := _why_not(path, str(source))):
                files.setdefault(os.path.realpath(path), path)
            elif not path.name.endswith((".bmelabelinfo", ".enose.json")):
                skipped[str(path)] = reason
    return list(files.values())


def _walk(top: Path) -> Iterator[Path]:
    if not top.is_dir():
        if not top.is_file():
            raise InputError(f"{top} is not a regular file")
        yield top
    count = 0
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        if (count := count + len(names)) > MAX_FILES:
            raise InputError(f"{top} holds more than the limit of {MAX_FILES:,} files")
        yield from filter(Path.is_file, (Path(folder, name) for name in names if not name.startswith((".", "~$"))))


def _why_not(path: Path, source: str) -> str:
    if _PROSE.search(path.stem) or path.name.endswith(".enose.json"):
        return "its name marks it as notes"
    if path.suffix.lower() in _OTHER:
        return "not a data format"
    is_data = path.suffix.lower() in _SUFFIXES or path.suffix[1:].isdigit() or source.endswith(path.suffix)
    return "" if is_data else f"not a data format, unless asked for as in FOLDER/*{path.suffix}"


def _natural(path: Path) -> list[tuple[str, int]]:
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", path.as_posix().casefold())]


def describe_paths(paths: list[Path], pattern: str | None) -> tuple[list[dict[str, str]], list[str], str]:
    """Each file's properties, the names of those that are groups, and where the labels came from."""
    full = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (a link's own name is the label)
    try:
        depth = len(Path(os.path.commonpath([path.parent for path in full])).parts)
    except ValueError:  # different drives
        depth = 0
    folders = [path.parts[depth:-1] for path in full]
    classes = list(map(_class_folder, folders))
    by_folder = len(set(classes)) > 1
    fields, levels, series = [], [], []
    for path, names, folder in zip(full, folders, classes, strict=True):
        name = _series(path)
        label = (by_folder and folder) or name or path.parent.name
        fields.append({"file": "/".join(path.parts[depth:]), "label": label})
        levels.append("/".join(other for other in names if not by_folder or other != folder))
        series.append(f"{folder}/{name}")
        if batch := re.fullmatch(r"batch[-_ ]?(\d+)", path.stem, re.I):
            fields[-1]["batch"] = batch[1]
    groups = {}
    if not pattern and len(set(levels)) > 1:
        groups["folder"] = levels
    if not pattern and by_folder and len(set(classes)) < len(set(series)) <= len(paths) / 2:
        groups["series"] = series
    for index, field in enumerate(fields):
        field |= {name: values[index] for name, values in groups.items()}
    source = "folder names" if by_folder else "file names"
    if pattern:
        expression = _compile(pattern)
        for field, path in zip(fields, full, strict=True):
            if not (found := expression.search(path.with_suffix("").as_posix()) or expression.search(path.as_posix())):
                raise InputError(
                    f"{field['file']} does not fit {option('pattern')} {pattern!r}; "
                    f"change it, or {option('exclude')} it"
                )
            field |= found.groupdict()
        source = "the pattern" if "label" in expression.groupindex else source
    return fields, list(groups), source


def _class_folder(names: tuple[str, ...]) -> str:
    """The deepest folder that is no session, preferring a word to a code such as L1."""
    others = [name for name in reversed(names) if not _SESSION.fullmatch(name)]
    return min(others, key=lambda name: bool(re.fullmatch(r"[LPlp]\d+", name)), default="")


def _series(path: Path) -> str:
    stem = re.sub(r"(?<!\d)\..*", "", path.stem) if path.suffix == ".json" else path.stem  # as Edge Impulse names
    return series_of(stem)


def series_of(stem: str) -> str:
    """A name without its date, id or repeat number. CO2, 1-propanol and dose_0.5 keep their numbers."""
    name = without_date(re.sub(r"\.(?:[0-9a-f]{12,}|csv|s\d+$)\b", "", stem)).strip("-_ .")
    name = name if re.search(r"\d[.,]\d+$", name) else _REPEAT.sub("", name)
    return "" if name.isdigit() else re.sub(r"^0\d+[-_ ]+", "", name)


def _compile(pattern: str) -> re.Pattern[str]:
    parts = re.split(r"(\{[^{}]*\}|\*)", pattern.replace("\\", "/"))
    names = [part[1:-1] for part in parts[1::2] if part != "*"]
    if not names or len(parts) > 25 or len(set(names)) < len(names) or not all(name.isidentifier() for name in names):
        raise InputError(
            f"{option('pattern')} needs up to 12 distinct fields in braces, such as '{{label}}_{{bottle}}_R{{repeat}}'"
        )
    pieces = [
        re.escape(part) if not index % 2 else "[^/]*" if part == "*" else f"(?P<{part[1:-1]}>[^/]+?)"
        for index, part in enumerate(parts)
    ]
    return re.compile(f"/{''.join(pieces)}$", re.I)
