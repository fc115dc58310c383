import shutil
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    needs = ["/usr/include/simavr/sim_avr.h", "/usr/share/arduino/hardware/arduino/avr", shutil.which("avr-gcc") or "-"]
    if sys.platform != "linux" or not all(Path(need).exists() for need in needs):
        pytest.skip("needs simavr, avr-gcc and the Arduino core: run .ci/firmware-tools")
    from .mega import build

    folder = tmp_path_factory.mktemp("firmware")
    build(folder)
    return folder


@pytest.fixture
def mega(built):
    """The shipped firmware, under simavr."""
    from .mega import Mega

    board = Mega(built, built / "enose.hex")
    yield board
    board.close()


@pytest.fixture
def firmata(built):
    """An unmodified StandardFirmata, under simavr."""
    from .mega import FIRMATA, Mega

    if not FIRMATA.is_file():
        pytest.skip("needs the StandardFirmata build that .ci/firmware-tools fetches")
    board = Mega(built, FIRMATA)
    yield board
    board.close()


@pytest.fixture(scope="session")
def short():
    from enose.scenarios import load_scenario

    return load_scenario(Path(__file__).with_name("short.yaml"))
