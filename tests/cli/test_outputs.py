"""Every command that writes a file keeps the one rule for outputs."""

import os
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

from enose.classifiers import create, save_model
from enose.cli.main import app
from enose.recordings import Channel, Layout, Run, from_runs, load, save
from enose.reports.page import write_page
from enose.scenarios import load_scenario, simulate
from enose.twin.drift.profile import load_profile

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
SCENARIO = """
rig: {sensors: [TGS2600, TGS2602]}
samples: {spirit: {gas: {ethanol: 50 ppm}}, fumes: {gas: {CO: 100 ppm}}}
protocol:
- {name: baseline, duration: 10 s, record: true, set: {pump: 1, valve: 0}}
- {name: exposure, duration: 20 s, record: true, set: {valve: 1}}
- {name: purge, duration: 300 s, set: {valve: 0}}
repeats: 4
"""
LOG = "time [s],CO [ppm],MQ3 [kohm]\n0,0,10.5\n1,5,9.1\n2,5,8.7\n"
SMALL = "--jobs 1 --cache cache"
# Each command line, with every file that it writes.
COMMANDS = {
    "demo -o demo": ["demo/liquor.nc", "demo/qcm-mixtures.nc", "demo/report.html"],
    "init liquor out.yaml": ["out.yaml"],
    "schema -o out.json": ["out.json"],
    "schema --markdown -o out.md": ["out.md"],
    "simulate job.yaml -o out.nc": ["out.nc"],
    "simulate job.yaml --units 1 --jobs 1 -o out.nc": ["out.nc"],
    "plot runs.nc --run 0": ["runs.png"],
    "plot runs.nc --run 0 -o out.pdf": ["out.pdf"],
    "export runs.nc": ["runs.csv.enose.json", "runs.csv"],
    "export runs.nc --table monitor -o out.csv": ["out.csv"],
    "export runs.nc --table runs -o out.csv": ["out.csv"],
    "export runs.nc --table features -o out.csv": ["out.csv"],
    "import log.csv -o out.nc": ["out.nc"],
    "calibrate runs.nc -o out.yaml": ["out.yaml"],
    "calibrate runs.nc --drift -o out.yaml": ["out.yaml"],
    "compare rig.yaml runs.nc -o out.nc --plot out.svg": ["out.nc", "out.svg"],
    "validate runs.nc --plot out.png": ["out.png"],
    "evaluate runs.nc -o out.html": ["out.html"],
    "analyse runs.nc -o out.html": ["out.html", "out-figures/lda.svg", "out-figures/lda.csv"],
    "train runs.nc --model pca-svm -o out.model": ["out.model"],
    "predict nose.model theirs.nc -o out.csv": ["out.csv"],
    "deploy compact.model -o nose": ["nose/enose_model.c"],
    "reproduce qcm --quick -o out.html": ["out.html"],
    "run job.yaml --device twin -o out.nc": ["out.nc"],
    "recover cut.nc.journal -o out.nc": ["out.nc"],
    "emulate job.yaml --tcp 0 -o out.yaml": ["out.yaml"],
    "firmware -o board": ["board/board.ino", "board/device.yaml"],
    f"regress job.yaml -o gate --save-baseline out.json {SMALL}": [
        "gate/report.html",
        "gate/junit.xml",
        "gate/result.json",
        "out.json",
    ],
    f"design job.yaml --size 1 -o out.yaml --report out.html {SMALL}": ["out.yaml", "out.scenario.yaml", "out.html"],
    f"sweep job.yaml --vary repeats=1,2 --model none -o out.csv {SMALL}": ["out.csv", "out.png"],
}
# These take seconds, so their files are made by the calls that they use, or are stored examples.
STAND_INS = {
    "demo": ["runs.nc", "runs.nc", "page.html"],
    "calibrate runs.nc -o": ["rig.yaml"],
    "calibrate runs.nc --drift": [RELEASED / "profile.yaml"],
    "evaluate": ["page.html"],
    "analyse": ["page.html", "figure.svg", "figure.csv"],
    "reproduce": ["page.html"],
    "regress": ["page.html", "junit.xml", RELEASED / "baseline.json", RELEASED / "baseline.json"],
    "design": ["rig.yaml", RELEASED / "interrupted.scenario.yaml", "page.html"],
}
# The first step of each command's work.
WORK = [
    "enose.recordings.handles.open_dataset",
    "enose.twin.Twin.__init__",
    "enose.scenarios.parallel.Workers.__enter__",
    "enose.scenarios.reproduce.reproduce",
]


class WorkBegan(BaseException):
    pass


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "job.yaml").write_text(SCENARIO)
    (folder / "log.csv").write_text(LOG)
    (folder / "junit.xml").touch()
    (folder / "figure.svg").write_text("<svg>Matplotlib</svg>")
    (folder / "figure.csv").write_text("figure,origin,run,class,LD1\nlda,synthetic,0,fumes,1.5\n")
    simulate(folder / "job.yaml", folder / "runs.nc").close()
    load_scenario(folder / "job.yaml").rig.save(folder / "rig.yaml")
    write_page(folder / "page.html", "A report", [])
    save(from_runs(Layout([Channel("a", "V")], 1.0, "measured"), [Run(np.ones((1, 5)))]), folder / "measured.nc")
    save_model(create("compact", trees=1).fit([[1.0], [2.0]], ["a", "b"]), folder / "compact.model")
    shutil.copy(RELEASED / "models" / "pca-svm.model", folder / "nose.model")
    shutil.copy(RELEASED / "models" / "runs.nc", folder / "theirs.nc")
    shutil.copy(RELEASED / "interrupted.nc.journal", folder / "cut.nc.journal")
    return folder


@pytest.fixture
def command(enose, inputs, monkeypatch):
    shutil.copytree(inputs, Path(), dirs_exist_ok=True)
    monkeypatch.setattr("enose.twin.emulator.EmulatorServer.serve", lambda server: server._endpoint.close())
    return lambda line: enose(*shlex.split(line))


def stop_before_the_work(monkeypatch):
    def stop(*arguments, **options):
        raise WorkBegan

    for name in WORK:
        monkeypatch.setattr(name, stop)


def is_allowed(command, line):
    try:
        outcome = command(line)
    except WorkBegan:
        return True
    assert outcome.status == 0 or (outcome.status == 2 and "--overwrite" in outcome.err), outcome.err
    return outcome.status == 0


def test_the_walk_is_complete():
    commands = get_command(app).commands
    writing = {name for name, command in commands.items() if any("--overwrite" in p.opts for p in command.params)}
    assert writing == {line.split()[0] for line in COMMANDS}
    assert set(commands) - writing == {"catalog", "info", "audit", "check-device", "measure-heater"}


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_replaces_its_own_files_and_no_others(command, line, monkeypatch):
    outputs = [Path(name) for name in COMMANDS[line]]
    if stand_ins := [files for start, files in STAND_INS.items() if line.startswith(start)]:
        for source, output in zip(stand_ins[0], outputs, strict=True):
            output.parent.mkdir(exist_ok=True)
            shutil.copy(source, output)
    else:
        assert command(line).status == 0
    if not line.startswith("export"):  # which needs the dataset's headings to know its own table
        stop_before_the_work(monkeypatch)
    assert is_allowed(command, line) != line.startswith("run ")  # a second campaign is another measurement
    for output in outputs:
        own = output.read_bytes()
        for other in ("measured.nc", "log.csv", "job.yaml", "rig.yaml" if line.startswith("train") else "nose.model"):
            shutil.copy(other, output)
            before = set(Path().rglob("*"))
            assert not is_allowed(command, line), f"{output} held {other}"
            assert output.read_bytes() == Path(other).read_bytes() and set(Path().rglob("*")) == before
        assert is_allowed(command, f"{line} --overwrite")
        output.write_bytes(own)


@pytest.mark.parametrize(
    "line",
    [
        "design outer.yaml --size 1 -o rig.yaml",
        "design outer.yaml --size 1 -o linked.yaml",
        "design outer.yaml --size 1 -o base.yaml",
        "design job.yaml --size 1 --candidates rig.yaml -o rig.yaml",
        "design outer.yaml --size 1 --report parts.yaml",
        "calibrate runs.nc --rig rig.yaml -o ./sub/../rig.yaml",
        "sweep outer.yaml --vary repeats=1,2 -o log.csv",
        "emulate outer.yaml --tcp 0 -o drift.yaml",
        "compare rig.yaml runs.nc -o runs.nc",
        "run job.yaml --device runs.nc -o runs.nc",
        "run job.yaml --device twin --model nose.model -o nose.model",
        "regress job.yaml --baseline gate.json --save-baseline gate.json",
    ],
)
def test_no_command_replaces_what_it_reads(command, line):
    Path("sub").mkdir()
    Path("parts.yaml").write_text("compounds: {}")
    Path("with-parts.yaml").write_text("{sensors: [TGS2600], catalog: parts.yaml}")
    os.link("rig.yaml", "linked.yaml")
    shutil.copy(RELEASED / "baseline.json", "gate.json")
    load_profile("mild").save("drift.yaml")
    load_scenario("job.yaml").save("base.scenario.yaml")
    Path("middle.yaml").write_text("{extends: base.scenario.yaml, rig: with-parts.yaml, drift: drift.yaml}")
    Path("outer.yaml").write_text("{extends: middle.yaml, rig: rig.yaml, samples: {steps: {schedule: log.csv}}}")
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    status, _, error = command(line)
    assert status == 2 and "choose another name" in error
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_a_log_that_is_headed_like_an_export_is_kept(command):
    log = "run,label,time [s],MQ3 [kohm]\n0,tea,0,10.5\n0,tea,1,9.1\n0,tea,2,8.7\n"
    Path("tea.csv").write_text(log)
    assert command("import tea.csv -o tea.nc").status == 0
    assert command("export tea.nc").status == 2 and Path("tea.csv").read_text() == log


def test_overwrite_lets_a_command_replace_its_input(command):
    before = Path("runs.nc").read_bytes()
    assert command("compare rig.yaml runs.nc -o runs.nc --overwrite").status == 0
    assert Path("runs.nc").read_bytes() != before and load("runs.nc").sizes["run"] == 8


def test_two_outputs_cannot_share_a_name(command):
    assert "its own name" in command("design job.yaml --size 1 -o a.yaml --report a.scenario.yaml --overwrite").err
