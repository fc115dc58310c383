"""The host against `enose emulate`, which runs in a process of its own."""

import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
import tracemalloc
from contextlib import contextmanager, suppress

import pytest

from enose.controllers.bench import Bench
from enose.scenarios import load_scenario
from enose.scenarios.bench import Observer, run_campaign

ENOSE = [sys.executable, "-c", "from enose.cli.main import main; main()"]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def emulator(scenario, folder, *options):
    scenario.save(folder / "scenario.yaml")
    command = [*ENOSE, "emulate", folder / "scenario.yaml", "-o", folder / "rig.yaml", "--json", *options]
    with running(command, stdout=subprocess.PIPE, text=True) as process:
        yield json.loads("".join(process.stdout.readline() for _ in range(4)))["device_file"]


def recording(seconds, repeats=1, **changes):
    phase = {"name": "sniff", "duration": f"{seconds} s", "temperature": "65 degC", "set": {"pump": 1, "valve": 1}}
    samples = {"liquor": {"liquid": {"ethanol": "40 %"}}}
    return load_scenario("liquor").changed(samples=samples, repeats=repeats, protocol={"phases": [phase]}, **changes)


def median_time(call, repeats):
    times = []
    for step in range(repeats):
        start = time.perf_counter()
        call(step)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def round_trip(folder, *options):
    """Of a write, with its check, acknowledgement and read-back."""
    with emulator(recording(10), folder, *options) as file, Bench(file) as bench:
        return median_time(lambda step: bench.write("pump", step % 2), 2000)


@pytest.mark.parametrize("link", ["pty", "TCP"])
def test_round_trip(link, tmp_path, figure):
    figure(
        f"round trip through the emulator, {link} (ms)", 1e3 * round_trip(tmp_path, *["--tcp", "0"] * (link == "TCP"))
    )


def test_round_trip_against_lewis(tmp_path, figure):
    lewis = os.environ.get("LEWIS") or shutil.which("lewis")
    if not lewis:
        pytest.skip("needs lewis, on the PATH or named by $LEWIS")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [lewis, "julabo", "-o", "none", "-p", f"julabo-version-1: {{bind_address: 127.0.0.1, port: {port}}}"]
    with running(command), socket.socket() as link:
        for _ in range(200):
            if not link.connect_ex(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        replies = link.makefile("rb")
        theirs = median_time(lambda step: (link.sendall(b"IN_PV_00\r"), float(replies.readline())), 100)
    ratio = theirs / round_trip(tmp_path, "--tcp", "0")
    figure("round trip through lewis (ms)", 1e3 * theirs)
    figure("lewis / emulator", ratio, ">= 20")
    assert ratio >= 20


def test_an_accelerated_hour(tmp_path, figure):
    class Memory(Observer):
        def ended(self, verdict):
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.reset_peak()

    scenario, peaks = recording(300, repeats=12), []
    with emulator(scenario, tmp_path, "--speed", "max") as file:
        start = time.perf_counter()
        dataset = run_campaign(scenario, file, tmp_path / "timed.nc")
        figure("an hour of 10 channels at 100 Hz through the pty (s)", time.perf_counter() - start)
        tracemalloc.start()
        try:
            run_campaign(scenario, file, tmp_path / "traced.nc", observer=Memory())
        finally:
            tracemalloc.stop()
    growth = max(peaks[8:]) / max(peaks[:4])
    figure("samples lost in that hour", int(dataset["lost_samples"].sum()), "0")
    figure("peak memory, last 20 min / first 20 min", growth, "flat")
    assert (dataset["samples"].sum(), dataset["signal"].isnull().sum()) == (360_000, 0)
    assert growth < 1.1


@pytest.mark.parametrize(("channels", "rate", "most"), [(10, 100, 0.1), (16, 1000, 1.0)])
def test_real_time(channels, rate, most, tmp_path, figure):
    """The whole of `enose run`, with its journal and its live view on a terminal."""
    psutil = pytest.importorskip("psutil")
    from enose.recordings import load

    scenario = recording(30, rate=f"{rate} Hz", rig={"sensors": ["TGS2600"] * channels})
    terminal, theirs = os.openpty()
    os.set_blocking(terminal, False)
    with emulator(scenario, tmp_path) as file:
        command = [*ENOSE, "run", "scenario.yaml", "--device", file]
        with running(command, cwd=tmp_path, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as run:
            screen, used = b"", []
            while run.poll() is None:
                time.sleep(0.1)
                with suppress(BlockingIOError):
                    screen += os.read(terminal, 2**16)
                if len(used) < 2 and (b"sniff 2 s", b"sniff 27 s")[len(used)] in screen:
                    used.append((time.perf_counter(), sum(psutil.Process(run.pid).cpu_times()[:2])))
    os.close(terminal)
    os.close(theirs)
    share, dataset = (used[1][1] - used[0][1]) / (used[1][0] - used[0][0]), load(tmp_path / "runs.nc")
    figure(f"{channels} channels at {rate} Hz in real time (% of a core)", 100 * share, f"< {100 * most:g}")
    figure(f"{channels} channels at {rate} Hz, samples lost", int(dataset["lost_samples"].sum()), "0")
    assert dataset["signal"].shape[1:] == (channels, 30 * rate)
    assert dataset["lost_samples"].sum() == 0
    assert share < most
