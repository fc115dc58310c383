import math
import os
import signal
import subprocess
import sys

import pytest

from enose.physics.errors import InputError, RunError
from enose.scenarios import load_scenario, parallel
from enose.scenarios.design import rank_arrays
from enose.scenarios.fleet import simulate_fleet
from enose.scenarios.parallel import Workers, task_key
from enose.scenarios.sweep import sweep

calls = []


def noted(value):
    calls.append(value)
    return value * 2


def stop_at_three(done, total):
    if done == 3:
        raise KeyboardInterrupt


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    calls.clear()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "enose-twin" / "studies"


def studies(progress=None, **where):
    scenario = load_scenario("gas-steps")
    table = sweep(scenario, {"rig.unit": "1..12"}, points=12, model=None, workers=Workers(**where), progress=progress)
    ranked = rank_arrays(scenario, 2, candidates="rig", workers=Workers(**where))
    return table.to_csv(), ranked, simulate_fleet(scenario, 3, workers=Workers(**where))["signal"].values.tobytes()


@pytest.fixture(scope="module")
def expected():
    return studies(jobs=1, cache=False)


def test_an_interrupted_study_resumes_and_then_tidies_up(folder):
    with pytest.raises(KeyboardInterrupt), Workers(1) as workers:
        workers.map(noted, range(5), stop_at_three)
    with Workers(1) as workers:
        assert workers.map(noted, range(5)) == [0, 2, 4, 6, 8]
    assert (calls, workers.reused, list(folder.iterdir())) == ([0, 1, 2, 3, 4], 3, [])


def test_a_named_cache_is_kept_until_the_code_changes_or_a_file_is_damaged(tmp_path, monkeypatch):
    def run():
        with Workers(1, cache=tmp_path / "kept") as workers:
            return workers.map(noted, [1, 2])

    assert run() == run() == [2, 4] and calls == [1, 2]
    (tmp_path / "kept" / f"{task_key(noted, 2)}.result").write_bytes(b"")
    assert run() == [2, 4] and calls == [1, 2, 2]
    monkeypatch.setattr(parallel, "fingerprint", lambda *_: "other physics")
    assert run() == [2, 4] and calls == [1, 2, 2, 1, 2]


def test_a_key_follows_content_in_any_process():
    code = "import math, enose.scenarios.parallel as p; print(p.task_key(math.sqrt, [set('abcdef'), 'xy', 'xy']))"
    other = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip()
    assert other == task_key(math.sqrt, [set("fedcba"), "xy", "".join("xy")])
    liquor = load_scenario("liquor")
    assert (
        task_key(noted, liquor) == task_key(noted, load_scenario("liquor")) != task_key(noted, liquor.replace(seed=1))
    )


def test_all_cores_give_the_same_results(expected):
    assert studies(jobs=2) == expected
    with pytest.raises(InputError, match="unknown scenario"):
        Workers(2).map(load_scenario, ["gas-steps", "nonesuch"])


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_results(expected):
    distributed = pytest.importorskip("distributed")
    local = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "silence_logs": 50,
    }
    with distributed.LocalCluster(**local) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        victim = min(client.run(os.getpid).values())

        def kill_midway(done, total):
            if done == 2:
                os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))

        assert studies(kill_midway, scheduler=cluster.scheduler_address) == expected
        assert victim not in client.run(os.getpid, on_error="ignore").values()


def test_a_worker_with_other_physics_is_refused():
    with pytest.raises(RunError, match="another release"):
        parallel._run(noted, 0, 1, None, physics="another")
