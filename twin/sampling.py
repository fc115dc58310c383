"""From the solver's curves to the numbers an instrument reports, at the device's own rate."""

from typing import Any

import numpy as np

from enose.physics import noise
from enose.physics.readout import adc_count, divider_fraction, gated_frequency, sensor_over_load
from enose.twin import arrays as a
from enose.twin.arrays import Progress
from enose.twin.compiled import inner, kernel

TICKS_PER_SECOND = 1e5
"""Noise is keyed by time, not by index, so a slow recording is exactly a thinned fast one."""


@kernel
def fill_samples(
    progress: Progress, readouts: np.ndarray, output: int, first: int, stride: int, rate: float, result: np.ndarray
) -> None:
    """Fill `result` with samples `first`, `first + stride`, ... of one output."""
    readout = readouts[output]
    if readout.kind == a.CRYSTAL:
        for position in range(len(result)):
            result[position] = _count_cycles(progress, readout, output, (first + position * stride) / rate)
        return
    _fill_ideal(progress, readout, output, first, stride, rate, result)
    if readout.kind == a.PLAIN:
        _read_plain(readout, first, stride, rate, result)
    else:
        _read_divider(readout, first, stride, rate, result)


@inner
def _fill_ideal(
    progress: Progress, readout: Any, output: int, first: int, stride: int, rate: float, result: np.ndarray
) -> None:
    """The solver's curve, with 1/f noise. Each stretch lies within one step and one second."""
    spans, rows, period = progress.spans, progress.clock[0].rows, 1 / rate
    done, second, flicker_from, flicker_to = 0, -2, 0.0, 0.0
    row = _row_at(spans, rows, first / rate)
    while done < len(result):
        time = (first + done * stride) / rate
        while row + 1 < rows and spans[row + 1, 0] <= time:
            row += 1
        until = spans[row + 1, 0] if row + 1 < rows else 1e12
        if readout.flicker > 0:
            if int(time) != second:
                is_next, second = int(time) == second + 1, int(time)
                flicker_from = flicker_to if is_next else readout.flicker * noise.flicker(readout.flicker_key, second)
                flicker_to = readout.flicker * noise.flicker(readout.flicker_key, second + 1)
            until = min(until, second + 1)
        stop = min(max(int(np.ceil((until * rate - first) / stride - 1e-6)), done + 1), len(result))
        start, inverse_length, curve = spans[row, 0], 1 / spans[row, 1], progress.curves[row, output]
        c0, c1, c2, c3, stretch = curve[0], curve[1], curve[2], curve[3], result[done:stop]
        for position in range(len(stretch)):
            time = (first + (done + position) * stride) * period
            flicker = flicker_from + (time - second) * (flicker_to - flicker_from)
            stretch[position] = _cubic(c0, c1, c2, c3, (time - start) * inverse_length) * (1 + flicker)
        done = stop


@inner
def _read_plain(readout: Any, first: int, stride: int, rate: float, values: np.ndarray) -> None:
    for position in range(len(values)):
        value = float(values[position])
        if readout.white > 0:
            value += readout.white * noise.normal(readout.white_key, _tick((first + position * stride) / rate))
        if readout.resolution > 0:
            value = np.floor(value / readout.resolution + 0.5) * readout.resolution
        values[position] = value * readout.scale


@inner
def _read_divider(readout: Any, first: int, stride: int, rate: float, values: np.ndarray) -> None:
    # Held in locals, these cannot change as `values` is written, so the loop vectorises.
    white, adc_noise, top, full, scale = (
        readout.white,
        readout.adc_noise,
        readout.top,
        readout.full_count,
        readout.scale,
    )
    key, kind, is_quantised, period = readout.white_key, readout.kind, readout.resolution > 0, 1 / rate
    is_lower = readout.is_lower_leg == 1
    margin = 0.5 * is_quantised / full  # half a count from either rail, a clipped resistance is still finite
    for position in range(len(values)):
        fraction = divider_fraction(max(float(values[position]), 0.0))
        fraction = 1 - fraction if is_lower else fraction
        # The sensor's and the ADC's white noise add in quadrature, so one draw serves both.
        own = white * fraction * (1 - fraction)
        draw = noise.normal(key, _tick((first + position * stride) * period))
        count = (fraction + draw * np.sqrt(own * own + adc_noise * adc_noise)) * full
        count = adc_count(count, top) if is_quantised else count
        fraction = min(max(count * (1 / full), margin), 1 - margin)
        ratio = sensor_over_load(fraction if (kind == a.RESISTANCE) != is_lower else 1 - fraction)
        values[position] = (count if kind == a.COUNTS else ratio) * scale


@inner
def _count_cycles(progress: Progress, readout: Any, output: int, time: float) -> float:
    time = np.floor(time / readout.gate + 1e-9) * readout.gate  # a counter holds its last count
    row, tick = _row_at(progress.spans, progress.clock[0].rows, time), _tick(time)
    curve, second = progress.curves[row, output], int(time)
    value = _cubic(curve[0], curve[1], curve[2], curve[3], (time - progress.spans[row, 0]) / progress.spans[row, 1])
    if readout.resolution > 0:
        flicker = noise.flicker(readout.flicker_key, second)
        if time > second:
            flicker += (time - second) * (noise.flicker(readout.flicker_key, second + 1) - flicker)
        value += readout.white * noise.normal(readout.white_key, tick) + readout.flicker * flicker
        value += noise.spike(readout.extra_key, tick, readout.spike_chance, readout.spike_size, readout.spike_tail)
        value = gated_frequency(value, 1 / readout.resolution, noise.uniform(readout.extra_key, -1 - tick))
    return value * readout.scale + readout.offset


@inner
def _cubic(c0: float, c1: float, c2: float, c3: float, theta: float) -> float:
    return c0 + theta * (c1 + theta * (c2 + theta * c3))


@inner
def _tick(time: float) -> int:
    return int(time * TICKS_PER_SECOND + 0.5)


@inner
def _row_at(spans: np.ndarray, rows: int, time: float) -> int:
    low, high = 0, rows - 1
    if spans[high, 0] <= time:
        return high
    while high - low > 1:
        middle = (low + high) // 2
        if spans[middle, 0] <= time:
            low = middle
        else:
            high = middle
    return low
