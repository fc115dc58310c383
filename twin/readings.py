"""The twin's channels: their names and units, and the samples that each gives."""

from collections.abc import Sequence

import numpy as np

from enose.controllers.device import EVAPORATOR, HEATER_DUTY
from enose.physics.errors import InputError, unknown_name
from enose.physics.readouts import Counter, Meter, Readout
from enose.physics.scatter import Draws, Occasion, Owner, Scatter
from enose.physics.threads import for_each, thread_limit
from enose.recordings.dataset import Channel
from enose.twin import arrays as a
from enose.twin.commanded import Commanded
from enose.twin.engine import Engine
from enose.twin.faults import ActiveFaults
from enose.twin.heated import HeatedTrace
from enose.twin.heater_channels import Scans, logged_heaters
from enose.twin.options import Options
from enose.twin.rig import Rig
from enose.twin.sampling import Sampler
from enose.twin.sensing import Sensing

_RIG_CHANNELS = {
    EVAPORATOR: (a.EVAPORATOR_OUT, Meter("degC")),
    HEATER_DUTY: (a.DUTY_OUT, Meter("")),
    "temperature": (a.TEMPERATURE_OUT, Meter("degC")),
    "humidity": (a.SATURATION_OUT, Meter("%", 100.0, low=0.0, high=1.0)),
}
"""Each with the gas path's output that it shows."""
_TRUE_LIQUID = "true liquid"
_WORTH_THREADS = 100_000
"""Samples in a block."""


class Readings:
    """It solves the gas path and the sensors as far as a sample needs. Rigs must be resolved for `gases`."""

    def __init__(
        self, engine: Engine, rig: Rig, gases: Sequence[str], rate: float, seed: int, options: Options
    ) -> None:
        self._engine, self._rate, self._seed, self._options = engine, rate, seed, options
        self.commanded, self.faults = Commanded(), ActiveFaults()
        self._rig_channels = _RIG_CHANNELS | (_true_channels(gases) if options.truth else {})
        self.sensors = {sensor.name: sensor.channels for sensor in rig.sensors}
        """Each one's channels."""
        self.heaters = logged_heaters(rig.sensors)
        own = [*self._rig_channels, _TRUE_LIQUID, *options.inputs]
        if clash := set(self.sensors) & {*own, *self.heaters} | set(self.heaters) & set(own):
            raise InputError(f"the twin has its own channel named {min(clash)!r}; rename that sensor or actuator")
        self._plain = {sensor.name: place for place, sensor in enumerate(rig.sensors) if not sensor.heating}
        self._heated = {
            channel: (place, step)
            for place, sensor in enumerate(rig.sensors)
            for step, channel in enumerate(sensor.channels)
            if sensor.heating
        }
        self._rows = self._plain | {name: output for name, (output, _) in self._rig_channels.items()}
        self._run: tuple[Occasion, float] | None = None
        self._scatters: list[Scatter | None] | None = None
        self._sensing = Sensing(rig, gases, options.conditions)
        self._wire(rig)
        channels = [Channel(name, self.readout(name).unit) for name in rig.channels]
        channels += [Channel(name, "ppm", "input") for name in options.inputs]
        channels += [Channel(name, heater.unit, "input") for name, heater in self.heaters.items()]
        channels += [Channel(name, meter.unit, "ambient") for name, (_, meter) in self._rig_channels.items()]
        self.channels = {channel.name: channel for channel in channels}

    def readout(self, channel: str) -> Readout:
        return self._samplers[channel].readout

    def sensing(self) -> Sensing:
        """The sensors, brought up to the gas path's time."""
        self._sensing.catch_up(self._engine)
        return self._sensing

    def set_heater(self, actuator: str, now: float, value: float) -> None:
        self._sensing.switched[actuator].set(now, self.heaters[actuator].in_si(value))

    def retune(self, rig: Rig, gases: Sequence[str]) -> None:
        """Once the engine has stopped, and before it takes the new model."""
        self.sensing().retune(rig, gases)
        self._wire(rig)
        if self._run and self._draws.names:
            occasion, since = self._run
            self._sensing.vary(self._draws.changes(occasion), since)

    def vary(self, occasion: Occasion, since: float) -> None:
        """Once the engine has stopped."""
        self._run = occasion, since
        if self._draws.names:
            self.sensing().vary_smoothly(self._draws.changes(occasion), since)

    def one(self, channel: str, index: int) -> float:
        if channel not in self._rows or channel in self.faults.false_readings:
            return float(self.block([channel], range(index, index + 1))[0, 0])
        self._engine.cover(index / self._rate)
        return self._samplers[channel].one(self._engine.progress, self._nodes_of(channel), self._rows[channel], index)

    def block(self, channels: Sequence[str], indices: range) -> np.ndarray:
        if unknown := [name for name in channels if name not in self.channels]:
            raise unknown_name("channel", unknown[0], self.channels)
        block = np.empty((len(channels), len(indices)), np.float64 if self._needs_doubles else np.float32)
        if not indices:
            return block
        self._engine.cover(indices[-1] / self._rate)
        if self._heated and not self._heated.keys().isdisjoint(channels):
            self._sensing.catch_up(self._engine, indices[-1] / self._rate)
        scans: dict[HeatedTrace, Scans] = {}
        if block.size < _WORTH_THREADS:
            for channel, row in zip(channels, block, strict=True):
                self._fill(channel, indices, row, scans)
            return block
        self.sensing()  # before any thread asks
        with thread_limit(self._options.jobs):
            for_each(lambda row: self._fill(channels[row], indices, block[row], scans), range(len(channels)))
        return block

    def release(self, before: float) -> None:
        kept = before - 1 / self._rate
        if count := self._engine.rows_before(kept - self._longest_gate):
            self.sensing().drop(count)
            self._engine.drop(count)
        self._sensing.release(kept)
        self.commanded.release(kept)

    def _wire(self, rig: Rig) -> None:
        options, block = self._options, rig.evaporator
        readouts: dict[str, Readout] = {name: meter for name, (_, meter) in self._rig_channels.items()}
        readouts[EVAPORATOR] = Meter("degC", white=block.thermometer_noise, resolution=block.thermometer_resolution)
        readouts |= {sensor.name: rig.readout(sensor) for sensor in rig.sensors}
        heatings = {sensor.name: sensor.heating for sensor in rig.sensors}
        self._samplers = {}
        for name, readout in readouts.items():
            noise_name, heating = options.noise_names.get(name, name), heatings.get(name)
            shown = readout if options.noisy else readout.ideal()
            rate = 1 / heating.heater.scan_time if heating and heating.is_scanned else self._rate
            for step, channel in enumerate(self.sensors.get(name, [name])):
                self._samplers[channel] = Sampler(shown, rate, self._seed, noise_name, step)
        # Ageing changes the rig before every run, but not its scatter.
        if self._scatters != (scatters := [sensor.scatter for sensor in rig.sensors]):
            names = [options.noise_names.get(sensor.name, sensor.body) for sensor in rig.sensors]
            owners = [Owner(name, s.scatter, s.changeable()) for name, s in zip(names, rig.sensors, strict=True)]
            self._scatters, self._draws = scatters, Draws(owners)
        self._needs_doubles = not options.noisy or any(readout.needs_doubles for readout in readouts.values())
        # A counter shows what it counted up to one gate ago.
        gates = [x.gate for x in readouts.values() if isinstance(x, Counter)]
        self._longest_gate = max(gates + [x.hold for x in readouts.values() if isinstance(x, Meter)])

    def _nodes_of(self, channel: str) -> np.ndarray:
        return self.sensing().nodes if channel in self._plain else self._engine.progress.nodes

    def _fill(self, channel: str, indices: range, result: np.ndarray, scans: dict[HeatedTrace, Scans]) -> None:
        """`scans` is shared by the channels of one block."""

        def times() -> np.ndarray:
            return np.arange(indices.start, indices.stop, indices.step) / self._rate + 1e-9

        if channel in self._rows:
            nodes, row = self._nodes_of(channel), self._rows[channel]
            self._samplers[channel].fill(self._engine.progress, nodes, row, indices, result)
        elif channel in self._heated:
            place, step = self._heated[channel]
            trace, row = self._sensing.heated(place)
            if trace.is_scanned:
                if trace not in scans:
                    scans[trace] = Scans(trace, times())
                result[:] = scans[trace].read(self._samplers[channel], row, step)
            else:
                self._samplers[channel].fill(a.Trace(trace.clock, trace.spans), trace.nodes, row, indices, result)
        elif heater := self.heaters.get(channel):
            result[:] = heater.levels(self._sensing.heated(heater.place)[0], times())
        else:
            result[:] = self.commanded.ppm(channel, times())
        if channel in self.faults.false_readings:
            self.faults.spoil(channel, times(), result)


def _true_channels(gases: Sequence[str]) -> dict[str, tuple[int, Meter]]:
    in_chamber = {f"true {gas}": (a.FIRST_GAS_OUT + place, Meter("ppm", 1e6)) for place, gas in enumerate(gases)}
    return {_TRUE_LIQUID: (a.LIQUID_OUT, Meter("uL", 1e9))} | in_chamber
