"""Run this project from a clone, in an environment of its own: python dev.py demo | test | setup."""

import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
COMMANDS = {"demo": ["enose", "demo"], "test": ["pytest", "-n", "2", "-m", "not slow"], "setup": ["enose", "--help"]}


def set_up() -> None:
    wanted, installed = (ROOT / "pyproject.toml").read_bytes(), ENVIRONMENT / "installed.toml"
    if installed.exists() and installed.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}; this takes a few minutes.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    # On an older system, an older wheel is better than a newer release that must be compiled.
    install = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--prefer-binary", "--editable", ".[dev]"]
    if subprocess.call(install, cwd=ROOT):
        sys.exit("The installation failed; pip says why above.")
    installed.write_bytes(wanted)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("enose-twin needs Python 3.11 or later.")
    if sys.version_info >= (3, 14) and (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        sys.exit("On an Intel Mac, enose-twin needs Python 3.11 to 3.13: Numba has no build for later ones.")
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        sys.exit(__doc__)
    set_up()
    program, *arguments = COMMANDS[sys.argv[1]]
    sys.exit(subprocess.call([PROGRAMS / program, *arguments, *sys.argv[2:]], cwd=ROOT))
