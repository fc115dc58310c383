"""Channels that look dead, clipped or glitching. Their values are kept as they are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from enose.recordings.dataset import Channel

_RAILS = (255, 1023, 4095, 8191, 16383, 32767, 65535, 2**23 - 1, 2**24 - 1, 3.3, 5.0)
_POSITIVE = ("ohm", "kohm", "Mohm", "uS", "mS", "nS", "S")
_MEANINGS = {
    "missing": "has no values",
    "dead": "never changes",
    "clipped": "stays at a limit",
    "glitching": "has spikes or impossible values",
}


@dataclass(frozen=True)
class Flag:
    channel: str
    problem: str
    """missing, dead, clipped or glitching."""
    runs: list[int]

    @property
    def meaning(self) -> str:
        return _MEANINGS[self.problem]


def problems(signal: np.ndarray, channels: Sequence[Channel], full_scale: float | None) -> Iterator[tuple[int, str]]:
    """(channel index, problem) for one run."""
    low, high = np.fmin.reduce(signal, axis=1), np.fmax.reduce(signal, axis=1)
    for index, channel in enumerate(channels):
        if np.isnan(low[index]):
            yield index, "missing"
        elif channel.role == "sensor":
            values = signal[index]
            values = values[~np.isnan(values)] if np.isnan(values.sum()) else values
            if len(values) >= 10:
                yield from (
                    (index, found) for found in _judge(values, low[index], high[index], channel.unit, full_scale)
                )


def _judge(values: np.ndarray, low: float, high: float, unit: str, full_scale: float | None) -> Iterator[str]:
    is_reading = unit in ("", "count", "V")
    if low == high:
        yield "clipped" if is_reading and high in (*_RAILS, full_scale) else "dead"
        return
    steps = values[1:] - values[:-1]
    sizes = np.abs(steps)
    sample = np.sort(sizes[:: max(len(sizes) // 200, 1)])
    for limit, is_rail in ((high, high in _RAILS or high == full_scale), (low, low == 0 and unit != "Hz")):
        if (count := np.count_nonzero(values == limit)) >= max(5, len(values) // 200):
            at_limit = values == limit
            held = np.count_nonzero(at_limit[1:] & at_limit[:-1])
            repeats_elsewhere = (np.count_nonzero(sizes == 0) - held) / max(len(values) - count, 1)
            is_flat_top = (
                held >= 9 and 2 * held > count and repeats_elsewhere < 0.1 and not (at_limit[0] or at_limit[-1])
            )
            if is_flat_top or (is_rail and is_reading and held >= 3 and not (limit == 0 and at_limit[0])):
                yield "clipped"
                break
    if unit in _POSITIVE and low <= 0 and np.count_nonzero(values <= 0) < len(values) / 10:
        yield "glitching"
    elif len(jumps := np.flatnonzero(sizes > max(10 * sample[len(sample) * 3 // 4], 0.1 * (high - low)))) > 1:
        out, back = steps[jumps[:-1]], steps[jumps[1:]]
        is_spike = (np.diff(jumps) <= 3) & (np.abs(out + back) < 0.3 * np.abs(out))
        resolution = sizes[sizes > 0].min()
        # A quiet channel flickers by a few steps of its converter; a steady one's only step may be the spike itself.
        if (is_spike & ((np.abs(out) > 8 * resolution) | (np.abs(out) > max(0.2 * abs(values[0]), 8)))).any():
            yield "glitching"
