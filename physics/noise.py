"""Noise as a pure function of a stream's key and a counter.

Nothing is drawn in sequence, so a sample's noise does not depend on what else was read, or when, or by which worker.
"""

from hashlib import blake2b
from statistics import NormalDist

import numpy as np

FLICKER_OCTAVES = 12
"""1/f noise spans 1 s to 2048 s."""
_FLICKER_SCALE = (1 + (FLICKER_OCTAVES - 1) * 2 / 3) ** -0.5
_BLOCK_OCTAVES = 6
_BLOCK = 1 << _BLOCK_OCTAVES
_BINS = 2048
# Tabulated over the square root of the tail probability, which reaches 5.4 sigma on few entries.
_QUANTILES = np.array([-NormalDist().inv_cdf((max(edge, 0.5) / _BINS) ** 2 / 2) for edge in range(_BINS + 2)])


def stream_key(*names: object) -> int:
    """A 63-bit key for the stream with these names, the same on every platform."""
    return int.from_bytes(blake2b("\0".join(map(str, names)).encode(), digest_size=8).digest(), "little") >> 1


def stream(*names: object) -> np.random.Generator:
    return np.random.default_rng(stream_key(*names))


def uniform(key: int, counter: int) -> float:
    """Uniform on (0, 1), from the SplitMix64 generator at position `counter`."""
    bits = np.uint64(key) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(12)) + 0.5) * 2.0**-52


def normal(key: int, counter: int) -> float:
    """Standard normal, by tabulated quantiles. It has no branch, so that loops over it vectorise."""
    signed = 2 * uniform(key, counter) - 1
    position = np.sqrt(abs(signed)) * _BINS
    edge = np.uint64(np.int32(position))
    lower = _QUANTILES[edge]
    return np.copysign(lower + (position - np.floor(position)) * (_QUANTILES[edge + np.uint64(1)] - lower), signed)


def flicker_memory() -> np.ndarray:
    """The values of one block of seconds, both ends included, and last the second that it starts at."""
    return np.full(_BLOCK + 2, -2.0 * _BLOCK)


def flicker(key: int, second: int, memory: np.ndarray) -> float:
    """1/f noise of unit variance at a whole `second`: equal power from each octave, each linear between its knots.

    `memory` spares drawing the slow octaves again. It belongs to one key, and has no effect on the result.
    """
    first = int(memory[_BLOCK + 1])
    if not first <= second <= first + _BLOCK:
        memory[_BLOCK + 1] = first = second - second % _BLOCK
        _fill_block(key, first, memory)
    return memory[second - first] * _FLICKER_SCALE


def _fill_block(key: int, first: int, values: np.ndarray) -> None:
    """From the slowest octave to the fastest. The sum so far is linear between the knots of the last one."""
    for end in (0, _BLOCK):
        values[end] = 0.0
        for octave in range(_BLOCK_OCTAVES + 1, FLICKER_OCTAVES):
            knot, position = ((first + end) >> octave) + (octave << 48), (first + end) % (1 << octave) / (1 << octave)
            values[end] += (1 - position) * normal(key, knot) + position * normal(key, knot + 1)
    for octave in range(_BLOCK_OCTAVES, 0, -1):
        gap, knot = 1 << octave, (first >> octave) + (octave << 48)
        for index in range((_BLOCK >> octave) + 1):
            values[index * gap] += normal(key, knot + index)
        for middle in range(gap // 2, _BLOCK, gap):
            values[middle] = (values[middle - gap // 2] + values[middle + gap // 2]) * 0.5
    for index in range(_BLOCK + 1):
        values[index] += normal(key, first + index)


def spike(key: int, counter: int, chance: float, size: float, tail: float) -> float:
    """Impulsive noise: zero, or with `chance` a Pareto size (at least `size`, tail index `tail`) of either sign."""
    draw = uniform(key, counter) / chance if chance > 0 else 1.0
    if draw >= 1:
        return 0.0
    return size * (2 * draw) ** (-1 / tail) if draw < 0.5 else -size * (2 - 2 * draw) ** (-1 / tail)
