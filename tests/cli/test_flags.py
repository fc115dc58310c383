"""A message names a parameter to a Python user, and a flag to a user of the command."""

import ast
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest
from typer.main import get_command

import enose as library
from enose.classifiers import select
from enose.cli.flags import as_flag
from enose.cli.main import app
from enose.physics.spelling import option, spelled_by
from enose.recordings.importers import Options
from enose.scenarios.parallel import Workers

ROOT = Path(__file__).parents[2]
FLAG = re.compile(r"(?<![\w-])--[a-z]")
USERS = {
    "physics": ([library.save], ["simulate"]),
    "recordings": ([Options], ["import"]),
    "controllers": ([library.run_campaign], ["run"]),
    "twin": ([library.calibrate, Options], ["calibrate", "import"]),
    "classifiers": ([library.evaluate, library.create, select, Options], ["evaluate", "import"]),
    "scenarios": (
        [library.load_scenario, library.run_campaign, library.regress, library.design, library.sweep, library.validate],
        ["simulate", "run", "regress", "design", "sweep", "validate"],
    ),
    "reports": ([], []),
}
"""For each folder of the library, the calls and the commands whose options its messages may name."""
NO_MESSAGES = {"scenarios/reference.py", "recordings/kinds.py"}
"""One writes into the manual how its page is made, and the other knows the page by that line."""


def nodes(folder):
    for path in sorted((ROOT / folder).rglob("*.py")):
        if (name := path.relative_to(ROOT).as_posix()) not in NO_MESSAGES:
            yield from ((name, node) for node in ast.walk(ast.parse(path.read_text("utf-8"))))


def options(folder):
    """(name, value, words in Python) of each call of `option` that writes its name out."""
    for _, node in nodes(folder):
        is_option = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "option"
        if is_option and isinstance(node.args[0], ast.Constant):
            name, value, *_ = [getattr(argument, "value", None) for argument in node.args] + [None]
            yield name, value, node.keywords[0].value.value if node.keywords else ""


@pytest.mark.parametrize("folder", USERS)
def test_the_library_names_no_flag(folder):
    texts = [(path, node) for path, node in nodes(folder) if isinstance(getattr(node, "value", None), str)]
    assert [f"{path}:{node.lineno}" for path, node in texts if FLAG.search(node.value)] == []


@pytest.mark.parametrize("folder", USERS)
def test_each_option_in_a_message_is_a_parameter_and_a_flag(folder):
    calls, commands = USERS[folder]
    parameters = {name for call in calls for name in inspect.signature(call).parameters}
    group = get_command(app)
    flags = {
        flag for name in commands for each in group.commands[name].params for flag in each.opts + each.secondary_opts
    }
    for name, value, in_python in options(folder):
        assert as_flag(name, value).split()[0] in flags
        if call := re.search(r"enose\.[\w.]+", in_python):
            assert callable(resolve_name(call[0]))
        else:
            assert (in_python.partition("=")[0] or name) in parameters


@pytest.mark.parametrize(
    ("name", "value", "in_python", "typed"),
    [
        ("split_on", None, "`split_on`", "--split-on"),
        ("header", True, "`header=True`", "--header"),
        ("header", False, "`header=False`", "--no-header"),
        ("exposure", ("1 s", "9 s"), "`exposure=('1 s', '9 s')`", "--exposure '1 s' '9 s'"),
        ("groups", (), "`groups=()`", "--group none"),
        ("fields", {"repeats": "1..5"}, "`fields={'repeats': '1..5'}`", "--vary repeats=1..5"),
    ],
)
def test_both_spellings(name, value, in_python, typed):
    with spelled_by(as_flag):
        assert option(name, value) == typed
    assert option(name, value) == in_python


def test_one_fault_is_worded_for_each_user(enose, tmp_path):
    (tmp_path / "log.csv").write_text("A,B\n" + "".join(f"{100 + k % 7},{200 - k % 5}\n" for k in range(40)))
    assert "such as --rate '10 Hz'" in enose("import", "log.csv").err
    with pytest.raises(library.InputError, match="such as `rate='10 Hz'`"):
        library.import_files("log.csv")


def test_a_setting_that_was_typed_is_named_by_its_flag(enose):
    assert enose("regress", "liquor", "--min-accuracy=much").err.startswith("error: --min-accuracy: 'much'")
    with pytest.raises(library.InputError, match=r"^min_accuracy: 'much'"):
        library.regress("liquor", min_accuracy="much")


def test_workers_spell_as_their_caller_does():
    workers, names = Workers(2, cache=False), ["split_on", "rate"]
    with spelled_by(as_flag):
        assert workers.map(option, names) == ["--split-on", "--rate"]
    assert workers.map(option, names) == ["`split_on`", "`rate`"]
