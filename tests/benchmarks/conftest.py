import time

import numpy as np
import pytest

_figures = []


@pytest.fixture(scope="session")
def best_time():
    """The shortest wall time of a call, in seconds."""

    def measure(call, repeats=3):
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
        return min(times)

    return measure


@pytest.fixture(scope="session")
def noise_floor(best_time):
    """Seconds that NumPy takes to draw the liquor campaign's 76.4 M float32 normals, a run at a time."""
    rng = np.random.default_rng(0)

    def draw():
        for _ in range(210):
            rng.standard_normal((10, 36400), dtype=np.float32)

    return best_time(draw)


@pytest.fixture
def figure():
    """Record a measured figure for the closing table."""
    return lambda name, value, target="": _figures.append((name, value, target))


def pytest_terminal_summary(terminalreporter):
    if _figures:
        terminalreporter.section("figures")
    for name, value, target in _figures:
        shown = f"{value:.4g}" if isinstance(value, float) else value
        terminalreporter.line(f"{name}: {shown}" + (f"  (target {target})" if target else ""))
