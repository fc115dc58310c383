"""The public contract suite: what every `Device` has to do, whatever is behind it."""

import math
from collections.abc import Callable
from typing import NamedTuple, get_args

import numpy as np

from enose.controllers.device import Actuator, Device
from enose.physics.errors import InputError, RunError
from enose.recordings.dataset import Origin

_MOST_LOST = 0.1


class Check(NamedTuple):
    name: str
    passed: bool
    detail: str


def check_device(device: Device, move: bool = False) -> list[Check]:
    """Run every check on an open device. No actuator is written unless `move`: then each is on for half a second."""
    checks: dict[str, Callable[[Device], str]] = {
        "describes itself": _description,
        "clock and samples advance": _stream,
        "read gives the newest sample": _newest,
        "the past stays as it was": _history,
        "bad requests are refused": _refusals,
        "settings can be read": _settings,
    }
    if move:
        checks |= {"writes are read back": _writes, "make_safe switches all off": _safe_state}
    results = []
    try:
        for name, check in checks.items():
            try:
                results.append(Check(name, True, check(device)))
            except Exception as error:  # a driver under test can fail in any way
                is_ours = isinstance(error, RunError | InputError)
                results.append(Check(name, False, str(error) if is_ours else repr(error)))
    finally:
        if move and len(results) < len(checks):
            device.make_safe()
    return results


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise RunError(complaint)


def _advance(device: Device, seconds: float) -> range:
    """Wait, and return the samples taken meanwhile."""
    start = device.env.now
    device.env.run(until=device.env.timeout(seconds))
    _require(device.env.now >= start + seconds - 1e-9, "the clock stopped early")
    return range(math.ceil(start * device.rate), math.floor(device.env.now * device.rate) + 1)


def _description(device: Device) -> str:
    _require(0 < device.rate < math.inf, f"the rate is {device.rate}")
    _require(device.origin in get_args(Origin), f"the origin is {device.origin!r}")
    _require(device.channels, "there are no channels")
    for name, channel in device.channels.items():
        _require(channel.name == name, f"{name} calls itself {channel.name}")
    for name, spec in device.actuators.items():
        _require(spec.name == name, f"{name} calls itself {spec.name}")
        _require(spec.low <= spec.safe <= spec.high, f"the safe value of {name} is outside its limits")
    return f"{len(device.channels)} channels at {device.rate:g} Hz, {len(device.actuators)} actuators, {device.origin}"


def _stream(device: Device) -> str:
    indices = _advance(device, max(2.0, 5 / device.rate))
    block = device.samples(list(device.channels), indices)
    _require(block.shape == (len(device.channels), len(indices)), f"samples() gave the shape {block.shape}")
    _require(not np.isinf(block).any(), "a sample is infinite; a gap must be NaN")
    lost = np.isnan(block).sum(axis=1)
    bad = [name for name, count in zip(device.channels, lost, strict=True) if count > max(_MOST_LOST * len(indices), 1)]
    _require(not bad, f"too many gaps in {', '.join(bad)}; check the wiring, the limits and the rate")
    return f"{len(indices)} samples, {lost.max()} lost"


def _newest(device: Device) -> str:
    _advance(device, 1.5 / device.rate)
    shown = []
    for name, channel in device.channels.items():
        time, value = device.read(name)
        index = round(time * device.rate)
        _require(abs(index - time * device.rate) < 1e-3, f"{name} was read at {time} s, between samples")
        _require(-1e-3 < (device.env.now - time) * device.rate < 1 + 1e-3, f"{name} was read at {time} s")
        stored = device.samples([name], range(index, index + 1))[0, 0]
        _require(np.isclose(value, stored, 1e-6, equal_nan=True), f"{name} read {value}, but its sample is {stored}")
        shown.append(f"{name} {value:.{10 if channel.unit == 'Hz' else 5}g} {channel.unit}".strip())
    return ", ".join(shown)


def _history(device: Device) -> str:
    names, indices = list(device.channels), _advance(device, max(0.2, 3 / device.rate))
    before = device.samples(names, indices).copy()
    _advance(device, max(0.1, 1 / device.rate))
    device.release(indices[1] / device.rate)
    after = device.samples(names[::-1], indices[1:])[::-1]
    _require(np.array_equal(before[:, 1:], after, equal_nan=True), "the same samples, asked for twice, differ")
    return ""


def _refusals(device: Device) -> str:
    _require(_is_refused(device.read, "no such channel"), "an unknown channel was read")
    _require(_is_refused(device.checked, "no such actuator", 0), "an unknown actuator was accepted")
    for name, spec in device.actuators.items():
        for value in (spec.low - 1, spec.high + 1, math.nan):
            _require(_is_refused(device.checked, name, _with_unit(spec, value)), f"{name} accepted {value}")
    return ""


def _is_refused(call: Callable[..., object], *arguments: object) -> bool:
    try:
        call(*arguments)
    except InputError:
        return True
    return False


def _settings(device: Device) -> str:
    settings = {name: device.setting(name) for name in device.actuators}
    for name, spec in device.actuators.items():
        _require(spec.low <= settings[name] <= spec.high, f"{name} is at {settings[name]}, outside its limits")
    return ", ".join(f"{name} {value:g}" for name, value in settings.items())


def _with_unit(spec: Actuator, value: float) -> float | str:
    return f"{value} {spec.unit}" if spec.unit else value


def _gentle(spec: Actuator) -> float:
    """A value that shows the actuator works, and heats little."""
    if spec.is_switch:
        return spec.high if spec.safe == spec.low else spec.low
    return min(30.0, spec.high) if spec.unit == "degC" else spec.low + 0.2 * (spec.high - spec.low)


def _writes(device: Device) -> str:
    for name, spec in device.actuators.items():
        for value, seconds in ((_gentle(spec), 0.5), (spec.safe, 0.05)):
            device.write(name, _with_unit(spec, value))
            _advance(device, seconds)
            taken = device.setting(name)
            _require(abs(taken - value) <= 0.005 * (spec.high - spec.low), f"{name} is at {taken:g}, not {value:g}")
    return ", ".join(device.actuators)


def _safe_state(device: Device) -> str:
    try:
        for name, spec in device.actuators.items():
            device.write(name, _with_unit(spec, _gentle(spec)))
    finally:
        device.make_safe()
    _advance(device, 0.2)  # a thermostat that was left on would have switched the heater on again by now
    left_on = [name for name, spec in device.actuators.items() if device.setting(name) != spec.safe]
    _require(not left_on, f"{', '.join(left_on)} stayed on")
    return ""
