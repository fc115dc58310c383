"""Bringing runs from different files onto one set of channels and one rate."""

from collections import Counter
from dataclasses import replace

import numpy as np

from enose.physics.divider import sensor_resistance
from enose.physics.errors import InputError, unknown_name
from enose.physics.units import conversion
from enose.recordings.dataset import Channel
from enose.recordings.importers.cutting import Piece
from enose.recordings.importers.grid import onto_grid, round_rate
from enose.recordings.importers.options import Options
from enose.recordings.importers.table import check_size
from enose.recordings.messages import some


def choose_array(pieces: list[Piece], options: Options, notes: list[str]) -> list[Piece]:
    """Number the distinct sets of sensors, commonest first, and keep the one that --array asks for."""
    layouts = {id(piece.channels): piece.channels for piece in pieces}  # by identity: thousands of rows share one
    keys = {key: frozenset(c.name.casefold() for c in layout if c.role == "sensor") for key, layout in layouts.items()}
    counts = Counter(keys[id(piece.channels)] for piece in pieces)
    numbers = {key: number for number, (key, _) in enumerate(counts.most_common(), 1)}
    examples = {keys[id(piece.channels)]: piece for piece in reversed(pieces)}
    listing = "; ".join(
        f"{number}: {counts[key]} runs of {some(c.name for c in examples[key].channels if c.role == 'sensor')}, "
        f"as in {examples[key].meta['file']}"
        for key, number in list(numbers.items())[:6]
    )
    if options.array:
        if options.array > len(numbers):
            raise InputError(f"--array {options.array}: the sets of sensors are {listing}")
        return [piece for piece in pieces if numbers[keys[id(piece.channels)]] == options.array]
    if len(numbers) > 1:
        if any(all(name.startswith("ch") and name[2:].isdigit() for name in key) for key in numbers):
            raise InputError(f"the files differ in columns and have no headings ({listing}); pick a set with --array N")
        notes.append(f"different sets of sensors, NaN where a run lacks one; --array N keeps one set ({listing})")
        for piece in pieces:
            piece.meta["array"] = numbers[keys[id(piece.channels)]]
    return pieces


def share_channels(pieces: list[Piece]) -> list[Channel]:
    """Give every piece the same channels, matched by name and converted to the first unit seen."""
    layouts = {id(piece.channels): piece.channels for piece in pieces}
    shared: dict[str, Channel] = {}
    for layout in dict.fromkeys(layouts.values()):
        for channel in layout:
            shared.setdefault(channel.name.casefold(), channel)
    channels = tuple(shared.values())
    check_size(len(pieces) * len(channels) * max(piece.signal.shape[1] for piece in pieces))
    rows = {key: row for row, key in enumerate(shared)}
    differing = {identity for identity, layout in layouts.items() if layout != channels}
    for piece in pieces:
        if id(piece.channels) in differing:
            signal = np.full((len(channels), piece.signal.shape[1]), np.nan)
            for channel, values in zip(piece.channels, piece.signal, strict=True):
                row = rows[channel.name.casefold()]
                try:
                    if bool(channel.unit) != bool(channels[row].unit):
                        raise InputError
                    scale, offset = conversion(channel.unit, channels[row].unit)
                except InputError:
                    raise InputError(
                        f"{piece.meta['file']}: {channel.name} is in {channel.unit or 'no unit'} here and in "
                        f"{channels[row].unit or 'no unit'} in other files; set the units with --unit or --columns"
                    ) from None
                signal[row] = values * scale + offset
            piece.signal = signal
    return list(channels)


def share_rate(pieces: list[Piece], options: Options, notes: list[str]) -> float:
    timed = sorted((piece for piece in pieces if np.isfinite(piece.step)), key=lambda piece: piece.step)
    longest = max(piece.signal.shape[1] for piece in pieces)
    if options.hertz:
        rate = options.hertz
    elif not timed:
        raise InputError("no run has two samples to tell the rate; give --rate, or --features 1 if each row is a run")
    else:
        rate = round_rate(1 / timed[len(timed) // 2].step, longest)
    sizable = [piece for piece in timed if piece.signal.shape[1] >= min(10, longest)]
    if sizable and not options.hertz and sizable[-1].step > 1.25 * sizable[0].step:
        fast, slow = (f"{piece.meta['file']} at {1 / piece.step:.4g} Hz" for piece in (sizable[0], sizable[-1]))
        raise InputError(f"the rates differ: {fast} but {slow}; import them apart, or give the lower --rate")
    if sizable and sizable[-1].step * rate > 1.3:
        slow = f"{sizable[-1].meta['file']} was sampled at {1 / sizable[-1].step:.4g} Hz"
        raise InputError(f"{slow}, below --rate; lower it, or give --time none if the file's times are wrong")
    times = [piece.time for piece in pieces if piece.time is not None]
    check_size(len(pieces) * len(pieces[0].signal) * max((time[-1] - time[0]) * rate + 1 for time in times))
    gaps = unused = 0
    for piece, time in zip(pieces, times, strict=True):
        try:
            piece.signal, missed, dropped = onto_grid(time, piece.signal, rate, piece.step)
        except InputError as error:
            raise InputError(f"{piece.meta['file']}: {error}") from None
        gaps, unused = gaps + missed, unused + dropped
    if gaps:
        notes.append(f"{gaps} points of the {rate:.6g} Hz grid fall in gaps and are NaN")
    if unused:
        notes.append(f"each point of the {rate:.6g} Hz grid takes the nearest sample, which leaves {unused} unused")
    return rate


def apply_divider(pieces: list[Piece], channels: list[Channel], options: Options, notes: list[str]) -> list[Channel]:
    """Readings across a load resistor become the sensor's resistance."""
    rows = {channel.name.casefold(): row for row, channel in enumerate(channels)}
    full_scale, unit = options.supply
    readable = ("", "count") if unit == "count" else ("", "V", "mV")
    loads = {
        row: options.loads[""]
        for row, c in enumerate(channels)
        if "" in options.loads and c.role == "sensor" and c.unit in readable
    }
    for name in options.loads.keys() - {""}:
        if name.casefold() not in rows:
            raise InputError(f"--load: {unknown_name('channel', name, [channel.name for channel in channels])}")
        loads[rows[name.casefold()]] = options.loads[name]
    if not loads or any(channels[row].unit not in readable for row in loads):
        units = [channel.unit or "no unit" for channel in channels if channel.role == "sensor"]
        raise InputError(f"--full-scale is in {unit}, but the sensors are in {some(dict.fromkeys(units))}")
    converted, lost = list(channels), 0
    for row, load in loads.items():
        top = full_scale * (1e3 if channels[row].unit == "mV" else 1)
        for piece in pieces:
            values = piece.signal[row]
            if np.count_nonzero(values > top) > len(values) // 100:
                raise InputError(
                    f"{piece.meta['file']}: {channels[row].name} reaches {np.nanmax(values):g}, above --full-scale"
                )
            lost += int(np.count_nonzero((values <= 0) | (values > top)))
            piece.signal = piece.signal if piece.signal.flags.owndata else piece.signal.copy()
            piece.signal[row] = sensor_resistance(values / top, load)
        converted[row] = replace(channels[row], unit="kohm")
    notes.append(f"converted to resistance: {some(channels[row].name for row in sorted(loads))}")
    if lost:
        notes.append(f"{lost} readings at zero or above full scale give no resistance and became gaps")
    return converted
