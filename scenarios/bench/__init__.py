"""Campaigns on real, emulated and recorded rigs. See docs/hardware.md."""

from enose.scenarios.bench.checks import Checks, Verdict
from enose.scenarios.bench.devices import emulate, open_device
from enose.scenarios.bench.recorder import Status
from enose.scenarios.bench.running import Observer, run_campaign

__all__ = ["Checks", "Observer", "Status", "Verdict", "emulate", "open_device", "run_campaign"]
