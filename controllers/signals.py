"""Turn every signal that would end the process into an exception, and keep them away from the clean-up."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

# Ctrl-Z is among them: a suspended host would leave the outputs as they are.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGTSTP", "SIGBREAK")
_GRACE = 5.0  # seconds after a stop in which another is the same stop


class Stopped(KeyboardInterrupt):
    """The process was told to end. The argument is the signal's name."""


class _State:
    shields = 0
    pending: int | None = None
    quiet_until = 0.0


def _handle(number: int, frame: FrameType | None = None) -> None:
    if time.monotonic() < _State.quiet_until:
        return
    if _State.shields:
        _State.pending = number
        return
    _State.quiet_until = time.monotonic() + _GRACE
    raise Stopped(signal.Signals(number).name)


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Raise `Stopped` once for a burst of signals. One that is ignored, as under nohup, or handled stays so."""
    previous: dict[int, Any] = {}
    if threading.current_thread() is threading.main_thread():
        for number in (getattr(signal, name) for name in _NAMES if hasattr(signal, name)):
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                previous[number] = signal.signal(number, _handle)
    if previous:
        _State.quiet_until = 0.0
    try:
        yield
    finally:
        if time.monotonic() < _State.quiet_until:  # Ctrl-C may still be held down; later it interrupts as usual
            previous.pop(signal.SIGINT, None)
        for number, handler in previous.items():
            if threading.current_thread() is threading.main_thread():
                signal.signal(number, handler)


@contextmanager
def shielded() -> Iterator[None]:
    """Hold signals back until the block is done. If it fails, its error matters more than they do."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    _State.shields += 1
    try:
        yield
    finally:
        _State.shields -= 1
        pending, _State.pending = (None, _State.pending) if _State.shields else (_State.pending, None)
    if pending is not None:
        _handle(pending)
