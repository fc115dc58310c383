"""The C code gives Python's answers, and `deploy` loses nobody's work."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from enose.classifiers import create, deploy, load_model, save_model
from enose.recordings import InputError, overwriting, save, sensors

from .deployed import ANSWERED, BROKEN_WIRE, c_answers, check, compiled, differences, python_statuses, with_faults

needs_gcc = pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
HOSTILE = ['"); exit(9); //', "*/ ??/", "a\\", "two\nlines %s %n", "茶é1", "{{ 7 * 7 }}"]


def readings(data):
    return sensors(data)["signal"].values


@pytest.fixture(scope="module")
def model(campaign):
    return create("compact", trees=8).fit(campaign(rate=1))


@pytest.fixture(scope="module")
def built(model, tmp_path_factory):
    return compiled(model, tmp_path_factory.mktemp("nose"))


@needs_gcc
def test_c_agrees_on_sound_and_failed_runs(model, built, campaign):
    new = campaign(seed=1, rate=1, repeats=4)
    runs = np.concatenate([readings(new), with_faults(np.tile(readings(new), (20, 1, 1)), 0)])
    differs, gaps = differences(model, built, runs)
    assert not differs.any()
    assert gaps.max() < 1e-3
    assert set(python_statuses(model, runs)) == {0, 2, 3, 4}
    assert [answer.partition(",")[0] for answer, *_ in c_answers(model, built, runs[:12])] == list(new["label"].values)


@needs_gcc
def test_a_short_gap_is_bridged_and_a_long_one_names_its_channel(model, built, campaign):
    runs = readings(campaign(seed=1, rate=1, repeats=2))[:4].copy()
    runs[0, 1, :2] = runs[1, 1, -2:] = runs[2, 1, 12:14] = runs[3, 2, 12:15] = np.nan
    assert [found[1:] for found in c_answers(model, built, runs)] == [(ANSWERED, -1)] * 3 + [(BROKEN_WIRE, 2)]
    assert differences(model, built, runs)[1].max() < 1e-3


@needs_gcc
def test_a_sleep_is_bridged_as_in_a_dataset(campaign, tmp_path):
    def scanned(**how):
        data = sensors(campaign(rate=1, repeats=3, **how))
        for number, run in enumerate(data["signal"].values):
            run[2:, (np.arange(60) + number) % 15 < 10] = np.nan  # as RDC-5-10
        return data.assign_coords(channel=["S0_step0_320C", "S0_step1_100C", "S1_step0_320C", "S1_step1_100C"])

    model, new = create("compact", trees=2).fit(scanned()), scanned(seed=1)
    np.testing.assert_allclose(model.predict_proba(readings(new)), model.predict_proba(new), equal_nan=False)
    differs, gaps = differences(model, compiled(model, tmp_path), readings(new))
    assert not differs.any()
    assert gaps.max() < 1e-3
    assert (tmp_path / "test" / "vectors.txt").read_text().count("nan nan nan nan") == 10
    assert check(tmp_path).returncode == 0
    silent = readings(new)[:1].copy()
    silent[0, 2, 10:] = np.nan
    assert python_statuses(model, silent) == [BROKEN_WIRE]
    assert not differences(model, tmp_path, silent)[0].any()


@needs_gcc
def test_the_vectors_pass_and_a_wrong_one_fails(built):
    done = check(built)
    assert done.returncode == 0
    assert re.findall(r"^(\w+), confidence", done.stdout, re.M)[:3] == ["ale", "lager", "stout"]
    assert "no answer" in done.stdout
    vectors = (built / "test" / "vectors.txt").read_text()
    (built / "wrong.txt").write_text(re.sub(r"^0 (\S+)$", r"1 \1", vectors, count=1, flags=re.M))
    assert check(built, "wrong.txt").returncode == 1


@needs_gcc
def test_it_needs_no_heap_and_no_other_library(built):
    subprocess.run(["gcc", "-c", "-fno-stack-protector", "enose_model.c"], cwd=built, check=True)
    needed = subprocess.run(["nm", "-u", "enose_model.o"], cwd=built, capture_output=True, text=True).stdout
    assert {line.split()[-1].lstrip("_") for line in needed.splitlines()} <= {
        "expf",
        "logf",
        "sqrtf",
        "memcpy",
        "memset",
    }


@needs_gcc
def test_amounts_of_crystals_at_10_mhz(tmp_path):
    rng = np.random.default_rng(0)
    amounts, rise = rng.uniform(10, 50, (60, 2)), 1 - np.exp(-np.arange(600) / 90)
    runs = 1e7 - ((amounts @ rng.uniform(1, 9, (2, 3)))[..., None] * rise + rng.normal(0, 2, (60, 3, 600))).round()
    model = create("compact", target=None, trees=2).fit(runs[:40], amounts[:40])
    assert np.abs(model.predict(runs[40:]) - amounts[40:]).mean() < 1
    differs, gaps = differences(model, compiled(model, tmp_path), with_faults(runs[40:], 0)[:8])
    assert not differs.any()
    assert max(gaps.max(), differences(model, tmp_path, runs[40:48])[1].max()) < 1e-3
    assert check(tmp_path).returncode == 0


@needs_gcc
def test_names_stay_text(campaign, tmp_path):
    """On a table, which has checks of its own."""
    data = sensors(campaign(rate=1, repeats=4)).isel(time=slice(None, None, 8))
    data = data.assign_coords(channel=HOSTILE[:4], unit=("channel", HOSTILE[2:]))
    data["label"] = ("run", np.array(HOSTILE)[2 * np.unique(data["label"], return_inverse=True)[1] + np.arange(12) % 2])
    model = create("compact", trees=8).fit(data)
    deploy(model, compiled(model, tmp_path), data)
    done = check(tmp_path)
    assert done.returncode == 0
    assert done.stdout.startswith(f"{model.predict(data)[0]}, confidence")
    assert all(f"{label}, confidence" in done.stdout for label in HOSTILE)
    assert "no answer" in done.stdout
    sketch = next(tmp_path.glob("*.ino")).read_text("ascii")
    assert len(re.findall(r'^  readings\[\d\] = NAN;  // FILL IN [\w ]+: "[^"]*" in "[^"]*"$', sketch, re.M)) == 4


def test_other_models_are_refused_and_compact_is_named(campaign, tmp_path):
    data = campaign(rate=0.5, repeats=4)
    for other in (create("unmix").fit(data), create("compact", unknown=True, trees=1).fit(data), object()):
        with pytest.raises(InputError, match=r"cannot be deployed.*model='compact'"):
            deploy(other, tmp_path / "nose")
    with pytest.raises(InputError, match="has not been fitted"):
        deploy(create("compact"), tmp_path / "nose")
    assert not (tmp_path / "nose").exists()


def test_edited_files_are_not_lost(model, tmp_path):
    header, code, sketch, *_ = deploy(model, tmp_path / "nose").files
    assert "ohms(A0, NAN) * 0.001f" in sketch.read_text()
    assert sketch in deploy(model, tmp_path / "nose").files
    sketch.write_text(edited := sketch.read_text().replace("NAN)", "4700)"))
    assert "was kept" in deploy(model, tmp_path / "nose").notes[0]
    assert sketch.read_text() == edited
    code.write_text(code.read_text() + "// mine\n")
    header.unlink()
    with pytest.raises(InputError, match="not a file as enose wrote it"):
        deploy(model, tmp_path / "nose")
    assert not header.exists()
    with overwriting():
        deploy(model, tmp_path / "nose")
    assert "// mine" not in code.read_text()


def test_the_command(enose, campaign, tmp_path):
    save(data := campaign(rate=0.25, repeats=3), "runs.nc")
    save_model(create("compact", trees=2).fit(data), "nose.model")
    assert enose("deploy", "nose.model", "-o", "nose", "--runs", "runs.nc", "--json").json["vectors"] == 9 + 5
    assert "fill in the load resistor" in enose("deploy", "nose.model", "-o", "nose").out
    deploy(load_model("nose.model"), "again")
    assert (tmp_path / "again/enose_model.c").read_bytes() == (tmp_path / "nose/enose_model.c").read_bytes()
    save_model(create("unmix").fit(data), "other.model")
    status, _, error = enose("deploy", "other.model", "-o", "nose")
    assert (status, "--model compact" in error) == (2, True)
