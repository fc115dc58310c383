import pytest

from enose.recordings.importers import import_files


@pytest.fixture
def write(tmp_path):
    """Write {relative path: text} into a folder of logs, and return the folder."""

    def files(contents, encoding="utf-8"):
        for name, text in (contents if isinstance(contents, dict) else {"log.csv": contents}).items():
            path = tmp_path / "logs" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return tmp_path / "logs"

    return files


@pytest.fixture
def read(write):
    """Import a text, or {relative path: text}."""
    return lambda contents, **options: import_files(write(contents), **options)


@pytest.fixture(scope="session")
def log():
    """Lines from a template or function of the row `i`, its time `t` at 2 Hz, and two readings `a` and `b`."""

    def lines(row, header="", count=30):
        make = row if callable(row) else row.format
        rows = [make(i=i, t=i / 2, a=1300 + i * i % 17, b=-50.25 + i * 7 % 13) for i in range(count)]
        return "\n".join([header] * bool(header) + rows) + "\n"

    return lines
