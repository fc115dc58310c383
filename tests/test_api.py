"""`import enose` is enough, and loads nothing before it is needed."""

import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import enose
from enose.cli.main import app

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text("utf-8")
LOADING = """
import sys, enose

def loaded(*packages):
    print([name for name in sys.modules if name.startswith(packages)])

loaded("enose.", "numpy")
scenario = enose.load_scenario("gas-steps")
repr(scenario), enose.simulate(scenario)
loaded("torch", "sklearn", "matplotlib", "enose.reports")
scenario._repr_html_(), enose.plot(scenario.rig)
loaded("torch", "sklearn", "matplotlib.pyplot")
"""


def test_nothing_is_loaded_before_it_is_needed(tmp_path):
    assert subprocess.check_output([sys.executable, "-c", LOADING], cwd=tmp_path, text=True).split() == ["[]"] * 3


def test_every_command_has_its_call():
    rows = [re.findall("`(.+?)`", row) for row in re.findall(r"^\| `[a-z].* \| `enose\..*", PAGE, re.M)]
    names = [name for row in rows for name in row]
    assert set(typer.main.get_command(app).commands) <= set(names)
    for full in (name for name in names if name.count(".") > 1 and name != "enose.reports.curves.curves_figure"):
        assert getattr(enose, full.rpartition(".")[2]) is pkgutil.resolve_name(full)


def test_every_name_exists_and_is_in_the_manual():
    assert {"physics", "twin", "simulate"} <= set(dir(enose))
    for name in dir(enose):
        assert getattr(enose, name) and f"`enose.{name}`" in PAGE, name


def test_a_wrong_object_is_named(tmp_path):
    (tmp_path / "log.csv").write_text("time [s],a\n0,1\n1,3\n2,2\n")
    with pytest.raises(enose.InputError, match=r"give its \.dataset"):
        enose.evaluate(enose.import_files(tmp_path / "log.csv"))
    with pytest.raises(enose.InputError, match="list is not a scenario"):
        enose.simulate(["liquor"])
