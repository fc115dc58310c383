"""The manual's examples run, and its links and names exist.

`sh` and `python` blocks run in order, in one folder for each page. A block whose first line is `# NAME.yaml` or
`# NAME.py` is saved under that name instead, and the entry points in a `toml` block are installed.
"""

import pkgutil
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The other pages' examples are full-size studies, or need public data or a board.
RUN = [
    "tutorial-design",
    "tutorial-wine",
    "tutorial-controller",
    "scenarios",
    "scatter",
    "controllers",
    "calibration",
    "formats",
    "api",
    "classifiers",
    "amounts",
    "compensation",
    "drift",
    "extending",
    "gas-instruments",
    "hardware",
    "heater-cycles",
    "physics",
    "safety",
    "studies",
]
ENTRY_POINT_GROUPS = ["enose.drivers", "enose.sensors"]


@pytest.mark.slow
@pytest.mark.parametrize("name", RUN)
def test_examples(name, enose, install_entry_points, request, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    if name == "tutorial-wine":
        Path("wine-spoilage").symlink_to(request.getfixturevalue("real_data") / "wine-spoilage")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / f"{name}.md").read_text("utf-8"), re.M | re.S)
    assert blocks
    namespace = {}
    for language, code in blocks:
        if file := re.match(r"# (\S+\.(?:yaml|py))\n", code):
            Path(file[1]).write_text(code, "utf-8")
        elif language == "toml" and (groups := tomllib.loads(code).get("project", {}).get("entry-points")):
            install_entry_points(groups)
        elif language == "python":
            exec(code, namespace)
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                program, *arguments = shlex.split(line, comments=True)
                if program == "enose":
                    status, _, printed = enose(*arguments)
                else:
                    done = subprocess.run([sys.executable, "-m", program, *arguments], capture_output=True, text=True)
                    status, printed = done.returncode, done.stdout
                assert status == ("# exits with 1" in line), f"{line}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_names(page):
    text = page.read_text("utf-8")
    assert text.startswith("# ")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    for name in re.findall(r"`(enose\.[\w.]+)", text):
        assert name in ENTRY_POINT_GROUPS or pkgutil.resolve_name(name)
