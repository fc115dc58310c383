"""The virtual rig, as a `Device`."""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace

import numpy as np
import simpy

from enose.controllers.device import EVAPORATOR, HEATER, PUMP, SETPOINT, VALVE, VENT, Actuator, Device, Reading
from enose.controllers.sample import Sample
from enose.physics.compounds import WATER
from enose.physics.delivery import Arrival
from enose.physics.errors import InputError, unknown_name
from enose.physics.names import as_names
from enose.physics.scatter import Draws, Occasion, Owner
from enose.physics.units import ZERO_CELSIUS, Quantity, to_unit
from enose.twin import arrays as a
from enose.twin import sources
from enose.twin.assembly import build_model
from enose.twin.engine import Engine
from enose.twin.faults import Fault
from enose.twin.options import Options
from enose.twin.plant import plant_of
from enose.twin.readings import Readings
from enose.twin.resolving import check_responses, resolved
from enose.twin.rig import Conditions, Rig
from enose.twin.room import Room
from enose.twin.sensing import Sensing
from enose.twin.state import State, check_fits, gas_path_state, restore_gas_path
from enose.twin.valve import Supply, Valve

_ACTUATORS = (
    Actuator(SETPOINT, "degC", high=200.0),
    Actuator(HEATER),
    Actuator(PUMP),
    Actuator(VALVE, is_switch=True),
    Actuator(VENT, is_switch=True),
)


class Twin(Device):
    """Physics runs only when something reads or writes, so waiting costs nothing."""

    origin = "synthetic"

    def __init__(self, rig: Rig, rate: "Quantity" = "10 Hz", seed: int = 0, options: Options | None = None) -> None:
        self.env = simpy.Environment()
        self.rate, self.seed, self.options = to_unit(rate, "Hz", "rate"), seed, options or Options()
        if not 0 < self.rate <= 1e4:
            raise InputError(f"rate: {rate} is not between 0 and 10 kHz")
        self.actuators = {actuator.name: actuator for actuator in _ACTUATORS}
        self.is_thermometer_smoothed = not (self.options.noisy and rig.evaporator.thermometer_noise)
        self.gases = list(dict.fromkeys([WATER, *self.options.compounds, *self.options.inputs]))
        self.simulation, self.new_rig = self, rig
        self._sample, self._has_flowed = Sample(""), False
        self._largest_dose = 0.0
        self._delivery_changes: dict[str, float] = {}
        self._adopt(rig)
        self.engine = Engine(build_model(rig, self.gases), self.options.tolerance)
        self.engine.state[[a.BLOCK, a.THERMOMETER, a.LIQUID_TEMPERATURE]] = self.options.conditions.temperature
        self._room = Room(self.engine, self.options.conditions)
        self._valve = Valve(self.engine)
        self._readings = Readings(self.engine, self.rig, self.gases, self.rate, seed, self.options)
        self.channels = self._readings.channels
        for name in self._readings.sensing().switched:
            if name in self.actuators:
                raise InputError(f"the twin has its own actuator named {name!r}; give heater.actuator another name")
            self.actuators[name] = self._readings.heaters[name].actuator(name)
        self._settings = dict.fromkeys(self.actuators, 0.0)
        self._refresh()
        for fault in self.options.faults:
            if fault.channel is not None and fault.channel not in self._readings.sensors:
                raise unknown_name("sensor in a fault", fault.channel, self._readings.sensors)
            self.env.process(self._inject(fault))

    @property
    def conditions(self) -> Conditions:
        """Of the room, where the sample's schedule does not say otherwise."""
        return self._room.conditions

    def read(self, channel: str) -> Reading:
        index = self.newest_sample()
        return Reading(index / self.rate, self._readings.one(channel, index))

    def samples(self, channels: Sequence[str], indices: range) -> np.ndarray:
        if indices and not (
            self.released * self.rate - 1 <= indices[0] <= indices[-1] <= self.env.now * self.rate + 1e-6
        ):
            raise InputError(f"samples {indices[0]} to {indices[-1]} lie in the future, or have been released")
        return self._readings.block(as_names(channels), indices)

    def release(self, before: float) -> None:
        self.released = max(self.released, min(before, self.env.now))
        self._readings.release(self.released)

    def apply(self, actuator: str, value: float) -> None:
        settings = self._settings
        if settings[actuator] == value and not (actuator == HEATER and settings[SETPOINT]):
            return
        if actuator in self._readings.heaters:  # the gas path does not feel it
            settings[actuator] = value
            self._readings.set_heater(actuator, float(self.env.now), value)
            return
        self._stop()
        if actuator == HEATER and not settings[SETPOINT]:  # the hot path of a host-side loop
            self._inputs["heater"] = settings[HEATER] = value
            return
        if actuator in (HEATER, SETPOINT):
            if actuator == HEATER or value == 0:  # the thermostat goes off, and starts afresh next time
                self.engine.state[a.INTEGRAL] = 0.0
            settings[HEATER] = settings[SETPOINT] = 0.0
        settings[actuator] = value
        if actuator == VALVE:
            self._readings.commanded.set_valve(self.env.now, value)
        self._actuate()

    def setting(self, actuator: str) -> float:
        return self._settings[actuator]

    def present(self, sample: Sample) -> simpy.Event:
        sources.check_source(self.rig, sample)
        self._stop()
        self._meet(sources.compounds_in(sample))
        self._sample, self._has_flowed = sample, False
        self._largest_dose = max(self._largest_dose, 0.0 if sample.in_vial else sample.volume)
        self._room.follow(sample.climate, self.env.now)
        self._declare_plant()
        dose = float(self._arrival().dose)
        sources.load_liquid(self.engine, self.rig, self.gases, sample, dose)
        schedule = sources.setpoints(self.rig, self.gases, sample, self.engine.inputs["air_density"])
        delivered = replace(schedule, fractions=dose * schedule.fractions)
        sources.send_setpoints(self.engine, delivered, self.env.now + np.maximum(self._delays + self._earliness(), 0))
        self._readings.commanded.present(self.env.now, schedule)
        self._actuate(is_new_sample=True)
        return self.env.event().succeed()

    def has_sampled(self, sample: Sample) -> bool:
        """Whether the controller has done its part to bring this sample to the sensors, faults apart."""
        is_blank = not (
            (sample.schedule and sample.schedule.gases) or any({**sample.liquid, **sample.gas, **sample.tubes}.values())
        )
        return is_blank or (self._sample.label == sample.label and self._has_flowed)

    def set_conditions(self, conditions: Conditions, keep_schedule: bool = False) -> None:
        """They hold from now on. With `keep_schedule`, only where the sample's schedule does not set the climate."""
        self._stop()
        if not keep_schedule:
            self._room.follow(None, self.env.now)
        self._room.set(conditions, self.env.now)
        self._declare_plant()

    def vary(self, occasion: Occasion) -> None:
        """Draw the scatter of the sensors and of the delivery for a run. It holds until the next call."""
        self._stop()
        self._readings.vary(occasion, float(self.env.now))
        drawn = self._delivery_draws.changes(occasion)
        self._delivery_changes = {name: float(change[0]) for name, change in drawn.items()}

    def retune(self, rig: Rig) -> None:
        """Go on with other values for the same sensors, as they age or are swapped. The gas stays where it is."""
        if _outline(rig) != _outline(self.rig):
            raise InputError("a running twin keeps its sensors' names, kinds, heaters and order")
        self._stop()
        self._adopt(rig)
        self._readings.retune(self.rig, self.gases)
        self.engine.swap(build_model(rig, self.gases))
        self.engine.start_small()
        self._refresh()

    def state(self) -> State:
        """The heat, the gases and the sensors' states as they are now. Hidden from controllers."""
        self._stop()
        now, sensing = float(self.env.now), self._readings.sensing()
        return gas_path_state(self.engine, self.gases).replace(
            in_vial=self._sample.in_vial,
            sensors=sensing.states_at(now),
            powered_for=sensing.chamber.powered_at_start + now,
        )

    def restore(self, state: State) -> None:
        """Go on from a state of this rig, or of one with the same sensors. The clock and the actuators stay."""
        gases = list(dict.fromkeys([*self.gases, *state.gases]))
        at_rest = Sensing(resolved(self._written_rig, gases), gases, self.conditions).states_at(0.0)
        check_fits(state, self.engine, at_rest)
        self._stop()
        self._meet(gases)
        restore_gas_path(self.engine, self.gases, state)
        sensing = self._readings.sensing()
        sensing.set_states(state.sensors)
        if state.powered_for is not None:
            sensing.chamber.powered_at_start = state.powered_for - float(self.env.now)
        self._sample = replace(self._sample, in_vial=state.in_vial)
        self._refresh()
        self.engine.start_small()
        self.heat_watch = None  # its account was of another block

    def moles(self) -> dict[str, float]:
        """All of each compound in the rig or exhausted from it. Hidden from controllers; for checking the balance."""
        self._stop()
        return dict(zip(self.gases, self.engine.amounts[: a.FEED].sum(axis=0).tolist(), strict=True))

    def _stop(self) -> None:
        self.engine.stop_at(float(self.env.now))

    def _meet(self, compounds: Sequence[str]) -> None:
        if added := [name for name in compounds if name not in self.gases]:
            check_responses(self._written_rig, added)
            self.gases += added
            self.retune(self._written_rig)

    def _adopt(self, rig: Rig) -> None:
        self._written_rig, self.rig = rig, resolved(rig, self.gases)
        self._delays = np.array([rig.feeds[name].delay if name in rig.feeds else 0.0 for name in self.gases])
        self._delivery_draws = Draws([Owner("delivery", rig.delivery.scatter, rig.delivery.changeable)])

    def _arrival(self) -> Arrival:
        return self.rig.delivery.arrival(self._delivery_changes)

    def _earliness(self) -> float:
        """Negative if the valve acts early, which the set-points must then do too."""
        return min(self._delivery_changes.get("onset", 0.0), 0.0)

    def _declare_plant(self) -> None:
        self.plant = plant_of(self.rig, self._room.coldest(), self._largest_dose)

    def _refresh(self) -> None:
        self._inputs = self.engine.inputs  # kept at hand for a host-side loop
        self._declare_plant()
        sources.select_source(self.engine, self.rig, self._sample)
        self._actuate()

    def _actuate(self, is_new_sample: bool = False) -> None:
        """Turn the settings into what the hardware really does, faults included."""
        inputs, settings, faults = self._inputs, self._settings, self._readings.faults
        faulty = faults.of_kind
        inputs["heater"], inputs["false_temperature"] = settings[HEATER], faults.false_temperature
        inputs["setpoint"] = settings[SETPOINT] and settings[SETPOINT] + ZERO_CELSIUS
        inputs["hidden_rise"] = 1 - loose.strength if (loose := faulty("detached-thermometer")) else 0.0
        inputs["power"] = 0.0 if faulty("dead-heater") else self.rig.evaporator.power
        self._has_flowed |= bool(settings[PUMP] and settings[VALVE] and not settings[VENT])
        pumping = settings[PUMP] * (weak.strength if (weak := faulty("weak-pump")) else 1.0)
        inputs["flow"] = pumping * self.rig.gas_path.flow
        # Tubes give off the same moles at any flow; metered gas keeps its fraction.
        feeding = (pumping > 0) if self._sample.tubes else pumping
        inputs["feed_flow"] = feeding * self.rig.gas_path.flow
        if not faulty("stuck-vent"):
            inputs["vent"] = settings[VENT]
        opening = self._valve.opening if faulty("stuck-valve") else settings[VALVE]
        if is_new_sample or opening != self._valve.opening:
            fed = [self.gases.index(name) for name in sources.compounds_in(self._sample)]
            self._valve.move(opening, float(self.env.now), Supply(self._arrival(), self._delays, fed), is_new_sample)

    def _inject(self, fault: Fault) -> Generator[simpy.Event, None, None]:
        yield self.env.timeout(fault.at)
        reading = self.read(EVAPORATOR).value if fault.kind == "stuck-thermometer" else math.nan
        channels = [fault.false_channel] if fault.false_channel else []
        if fault.channel:
            channels = self._readings.sensors[fault.channel]
            reading = self._readings.readout(channels[0]).open_circuit
        self._stop()
        self._readings.faults.begin(fault, self.env.now, reading, channels)
        self._actuate()
        if fault.duration is not None:
            yield self.env.timeout(fault.duration)
            self._stop()
            self._readings.faults.end(fault, self.env.now)
            self._actuate()


def _outline(rig: Rig) -> list[tuple[object, ...]]:
    return [(s.name, s.kind, s.heating and (s.heating.heater, s.heating.is_scanned)) for s in rig.sensors]
