"""From a trace to the numbers that an instrument reports, at the device's own rate."""

import math
from typing import Any

import numpy as np

from enose.physics import noise
from enose.physics.readout import adc_count, divider_fraction, gated_frequency, sensor_over_load
from enose.physics.readouts import Counter, Divider, Meter, Readout
from enose.twin.arrays import CLOCK, NODES, Progress, Trace, record_type, records
from enose.twin.compiled import bound, inlined, inner, kernel
from enose.twin.pools import between_nodes, cubic_through

TICKS_PER_SECOND = 1e5
"""Noise is keyed by time, not by index, so a slow recording is exactly a thinned fast one."""
_FEW_A_SECOND = 3
"""Up to this many samples, it is quicker to take them one by one than in stretches."""
_KEYS = "white_key flicker_key extra_key"
_METER = record_type("rate white flicker scale resolution low high offset hold", _KEYS)
_DIVIDER = record_type(
    "rate white flicker scale load adc_noise top full_count",
    f"{_KEYS} is_lower_leg is_quantised is_count is_resistance",
)
_COUNTER = record_type("rate white flicker sign offset gate resolution spike_chance spike_size spike_tail", _KEYS)


class Sampler:
    """One channel's readout, with the noise that belongs to a seed and a name."""

    def __init__(self, readout: Readout, rate: float, seed: int, name: str, step: int = 0) -> None:
        """The steps of a scanned sensor share its 1/f noise, and each has white noise of its own."""
        self.readout, self.rate = readout, rate
        keys = {f"{kind}_key": noise.stream_key(seed, name, kind) for kind in ("white", "flicker", "extra")}
        if step:
            keys["white_key"] = noise.stream_key(seed, name, "white", step)
        self._kernel, dtype, derived = _PLANS[type(readout)]
        self._settings = records([vars(readout) | derived(readout) | keys | {"rate": rate}], dtype)
        self._memory = noise.flicker_memory()
        self._one = np.empty(1)
        self._fill_one: Any = None

    def fill(self, trace: Progress | Trace, nodes: np.ndarray, row: int, indices: range, result: np.ndarray) -> None:
        """`nodes[row]` holds the response in each of the trace's steps, which must cover `indices`."""
        arguments = trace.clock, trace.spans, nodes, row, self._settings
        self._kernel(
            *arguments, self._memory.copy(), indices.start, indices.step, result
        )  # threads may share a channel

    def of_responses(self, responses: np.ndarray, first: int = 0) -> np.ndarray:
        """The readings of samples that have these responses, from the sample `first` on. NaN stays NaN."""
        indices, clock = range(first, first + len(responses)), np.zeros(1, CLOCK)
        clock["rows"] = len(responses)
        spans = np.column_stack([np.array(indices) - 0.5, np.ones(len(responses))]) / self.rate
        flat_steps, readings = np.repeat(np.nan_to_num(responses)[None, :, None], NODES, axis=2), np.empty(len(spans))
        self.fill(Trace(clock, spans), flat_steps, 0, indices, readings)
        return np.where(np.isnan(responses), np.nan, readings)

    def one(self, trace: Progress, nodes: np.ndarray, row: int, index: int) -> float:
        arguments = trace.clock, trace.spans, nodes, row, self._settings, self._memory, index, 1, self._one
        self._fill_one = self._fill_one or bound(self._kernel, *arguments)
        self._fill_one(*arguments)
        return self._one.item()


@kernel
def _read_meter(
    clock: np.ndarray,
    spans: np.ndarray,
    nodes: np.ndarray,
    row: int,
    settings: np.ndarray,
    memory: np.ndarray,
    first: int,
    stride: int,
    result: np.ndarray,
) -> None:
    meter, step = settings[0], -1
    for position in range(len(result)):
        time = (first + position * stride) / meter.rate
        if meter.hold > 0:
            time = np.floor(time / meter.hold + 1e-9) * meter.hold
        step = _step_at(spans, clock[0].rows, time, step)
        value = _value_at(spans, nodes[row], step, time) + _noise_at(meter, memory, time)
        if meter.resolution > 0:
            value = np.floor(value / meter.resolution + 0.5) * meter.resolution
        result[position] = min(max(value, meter.low), meter.high) * meter.scale + meter.offset


@kernel
def _read_counter(
    clock: np.ndarray,
    spans: np.ndarray,
    nodes: np.ndarray,
    row: int,
    settings: np.ndarray,
    memory: np.ndarray,
    first: int,
    stride: int,
    result: np.ndarray,
) -> None:
    counter, step = settings[0], -1
    for position in range(len(result)):
        time = (first + position * stride) / counter.rate
        time = np.floor(time / counter.gate + 1e-9) * counter.gate  # a counter holds its last count
        step = _step_at(spans, clock[0].rows, time, step)
        shift = _noise_at(counter, memory, time) - _value_at(spans, nodes[row], step, time)
        if counter.resolution > 0:
            key, tick = counter.extra_key, _tick(time)
            shift += noise.spike(key, tick, counter.spike_chance, counter.spike_size, counter.spike_tail)
            shift = gated_frequency(shift, 1 / counter.resolution, noise.uniform(key, -1 - tick))
        result[position] = counter.offset - counter.sign * shift


@kernel
def _read_divider(
    clock: np.ndarray,
    spans: np.ndarray,
    nodes: np.ndarray,
    row: int,
    settings: np.ndarray,
    memory: np.ndarray,
    first: int,
    stride: int,
    result: np.ndarray,
) -> None:
    """In two passes whose inner loops vectorise, as this is where a fast recording spends its time."""
    divider, step = settings[0], -1
    if divider.rate > _FEW_A_SECOND * stride:
        _fill_ratios(spans, clock[0].rows, nodes[row], divider, memory, first, stride, result)
    else:
        for position in range(len(result)):
            time = (first + position * stride) / divider.rate
            step = _step_at(spans, clock[0].rows, time, step)
            ratio = _value_at(spans, nodes[row], step, time) * divider.load
            result[position] = ratio * (1 + _flicker_at(divider, memory, time))
    _convert(divider, first, stride, result)


@inner
def _fill_ratios(
    spans: np.ndarray,
    steps: int,
    nodes: np.ndarray,
    divider: Any,
    memory: np.ndarray,
    first: int,
    stride: int,
    result: np.ndarray,
) -> None:
    """The load over the sensor's resistance, with 1/f noise. Each stretch lies within one step and one second."""
    rate, period, load, key = divider.rate, 1 / divider.rate, divider.load, divider.flicker_key
    done, step, flicker_from, flicker_to, per_stride = 0, -1, 0.0, 0.0, 1 / stride
    while done < len(result):
        time = (first + done * stride) / rate
        step, second = _step_at(spans, steps, time, step), int(time)
        until = spans[step + 1, 0] if step + 1 < steps else 1e12
        if divider.flicker > 0:
            flicker_from = divider.flicker * noise.flicker(key, second, memory)
            flicker_to = divider.flicker * noise.flicker(key, second + 1, memory)
            until = min(until, second + 1)
        stop = min(max(int(np.ceil((until * rate - first) * per_stride - 1e-6)), done + 1), len(result))
        start, per_second, c0, stretch = spans[step, 0], 3 / spans[step, 1], nodes[step, 0], result[done:stop]
        c1, c2, c3 = cubic_through(c0, nodes[step, 1], nodes[step, 2], nodes[step, 3])
        for position in range(len(stretch)):
            time = (first + (done + position) * stride) * period
            flicker, x = flicker_from + (time - second) * (flicker_to - flicker_from), (time - start) * per_second
            stretch[position] = (c0 + x * (c1 + x * (c2 + x * c3))) * load * (1 + flicker)
        done = stop


@inner
def _convert(divider: Any, first: int, stride: int, values: np.ndarray) -> None:
    # Held in locals, these cannot change as `values` is written, so the loop vectorises.
    white, adc_noise, top, full = divider.white, divider.adc_noise, divider.top, divider.full_count
    key, scale, period = divider.white_key, divider.scale, 1 / divider.rate
    is_lower, is_quantised = divider.is_lower_leg == 1, divider.is_quantised == 1
    is_count, is_resistance = divider.is_count == 1, divider.is_resistance == 1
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
        ratio = sensor_over_load(fraction if is_resistance != is_lower else 1 - fraction)
        values[position] = (count if is_count else ratio) * scale


@inner
def _noise_at(readout: Any, memory: np.ndarray, time: float) -> float:
    white = readout.white * noise.normal(readout.white_key, _tick(time)) if readout.white > 0 else 0.0
    return white + _flicker_at(readout, memory, time)


@inner
def _flicker_at(readout: Any, memory: np.ndarray, time: float) -> float:
    if readout.flicker == 0:
        return 0.0
    second = int(time)
    flicker = noise.flicker(readout.flicker_key, second, memory)
    if time > second:
        flicker += (time - second) * (noise.flicker(readout.flicker_key, second + 1, memory) - flicker)
    return readout.flicker * flicker


@inlined
def _value_at(spans: np.ndarray, nodes: np.ndarray, step: int, time: float) -> float:
    share = (time - spans[step, 0]) / spans[step, 1]
    return between_nodes(nodes[step, 0], nodes[step, 1], nodes[step, 2], nodes[step, 3], share)


@inlined
def _tick(time: float) -> int:
    return int(time * TICKS_PER_SECOND + 0.5)


@inlined
def _step_at(spans: np.ndarray, steps: int, time: float, earlier: int) -> int:
    """The last step that starts by `time`. `earlier` is that of an earlier time, or -1."""
    if earlier >= 0:
        while earlier + 1 < steps and spans[earlier + 1, 0] <= time:
            earlier += 1
        return earlier
    low, high = 0, steps - 1
    if spans[high, 0] <= time:
        return high
    while high - low > 1:
        middle = (low + high) // 2
        if spans[middle, 0] <= time:
            low = middle
        else:
            high = middle
    return low


def _of_divider(divider: Divider) -> dict[str, Any]:
    adc = divider.adc
    return {
        "scale": divider.scale,
        "adc_noise": adc.noise / adc.supply,
        "top": adc.top,
        "full_count": adc.full_count,
        "is_count": divider.output in ("V", "count"),
        "is_resistance": divider.output == "ohm",
    }


def _of_counter(counter: Counter) -> dict[str, Any]:
    return {"spike_chance": -math.expm1(-counter.spike_rate * counter.gate)}


_PLANS: dict[type, tuple[Any, np.dtype[Any], Any]] = {
    Meter: (_read_meter, _METER, vars),
    Divider: (_read_divider, _DIVIDER, _of_divider),
    Counter: (_read_counter, _COUNTER, _of_counter),
}
"""Each readout's kernel, the record that it reads, and what that holds beside the readout's own fields."""
