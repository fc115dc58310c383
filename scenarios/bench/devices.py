"""Opening a device by its name or file, and putting a scenario's twin behind the emulator."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from enose.controllers import Device
from enose.controllers.bench import Bench, Operator
from enose.controllers.device_file import DeviceFile
from enose.controllers.drivers.wire import ANALOG_INPUTS
from enose.controllers.plant import Plant
from enose.controllers.playback import Playback
from enose.controllers.prompt import ask_on_terminal
from enose.physics.errors import InputError
from enose.physics.readouts import Divider
from enose.physics.units import ZERO_CELSIUS
from enose.scenarios.campaign import make_twin
from enose.scenarios.feasibility import check_feasible
from enose.scenarios.samples import DROPLET
from enose.scenarios.scenario import Scenario, ScenarioSource, load_scenario
from enose.twin.emulator import Cable, EmulatedHost, Emulator, EmulatorServer
from enose.twin.plant import plant_of
from enose.twin.rig import Rig

if TYPE_CHECKING:
    from enose.twin import Twin

DeviceSource = str | Path | DeviceFile
_MOST_BITS = 16


def open_device(
    source: DeviceSource,
    scenario: ScenarioSource | None = None,
    operator: Operator | None = ask_on_terminal,
    hands_off: bool = False,
) -> Device:
    """A device file, a recording (.nc), or "twin": the scenario's, through the emulator if it has `link_faults`."""
    if str(source).casefold() == "twin":
        scenario = load_scenario(scenario or "liquor")
        if scenario.link_faults is None:
            return make_twin(scenario)
        return _LinkedTwin(scenario)
    if not isinstance(source, DeviceFile):
        if not Path(source).is_file():
            raise InputError(f"{source}: no such file; a device is 'twin', a device file (.yaml) or a recording (.nc)")
        if Path(source).suffix.casefold() == ".nc":
            return Playback(source)
    return Bench(source, operator, hands_off)


def emulate(
    scenario: ScenarioSource, speed: float = 1.0, tcp: int | None = None, bind: str = "127.0.0.1"
) -> tuple[EmulatorServer, DeviceFile]:
    """A server that is yet to be started, and the device file that drives it. `speed` may be `math.inf`."""
    scenario = load_scenario(scenario)
    check_feasible(scenario, follows_protocol=False)  # the host may bring another protocol
    cable = _cable(scenario)
    _device_file(scenario, cable.emulator, "unopened")  # any complaint comes before a port is taken
    twin = cable.emulator.device  # the first use compiles, which a connected host would take for silence
    twin.env.run(until=2 / twin.rate)
    twin.samples(list(twin.channels), range(2))
    twin.read(next(iter(twin.channels)))
    server = EmulatorServer(cable, speed, tcp, bind)
    return server, _device_file(scenario, cable.emulator, server.port)


class _LinkedTwin(Bench):
    """The twin behind the real driver and a faulty cable, all in this process and on simulated time."""

    def __init__(self, scenario: Scenario) -> None:
        # The board's analog inputs would round a finer converter's readings, so those travel as numbers.
        is_analog = scenario.rig.adc.bits <= _MOST_BITS
        rig = _on_analog_inputs(scenario.rig) if is_analog else scenario.rig
        emulator = Emulator(lambda rate, bits: make_twin(scenario.replace(rig=rig)), scenario.rate, True)
        cable = Cable(emulator, scenario.link_faults, scenario.seed)
        super().__init__(_device_file(scenario, emulator, "twin"), host=EmulatedHost(cable))
        self.simulation = emulator.device.simulation
        self.is_thermometer_smoothed = emulator.device.is_thermometer_smoothed


def _on_analog_inputs(rig: Rig) -> Rig:
    dividers = [(sensor, readout) for sensor in rig.sensors if isinstance(readout := rig.readout(sensor), Divider)]
    # A sensor with a converter of its own, or with a channel for each step, sends numbers.
    analog = [sensor for sensor, divider in dividers if divider.adc == rig.adc and sensor.channels == [sensor.name]]
    wired = [sensor.name for sensor in analog][:ANALOG_INPUTS]
    sensors = [sensor.reading_in("count") if sensor.name in wired else sensor for sensor in rig.sensors]
    return rig.replace(sensors=sensors)


def _cable(scenario: Scenario) -> Cable:
    rig = _on_analog_inputs(scenario.rig)

    def build(rate: float, bits: int) -> Device:
        return make_twin(scenario.replace(rate=rate, rig=rig.replace(adc=rig.adc.replace(bits=bits))))

    return Cable(Emulator(build, scenario.rate), scenario.link_faults, scenario.seed)


def _device_file(scenario: Scenario, emulator: Emulator, port: str) -> DeviceFile:
    rig, interlock = scenario.rig, scenario.protocol.interlock
    readouts = {name: rig.readout(sensor) for sensor in rig.sensors for name in sensor.channels}
    channels = {}
    for name, terminal in emulator.inputs.items():
        channel, readout = emulator.device.channels[name], readouts.get(name)
        entry: dict[str, Any] = {"input": terminal, "unit": channel.unit, "role": channel.role}
        if isinstance(readout, Divider) and terminal.startswith("A"):
            entry["unit"] = readout.unit
            if readout.output in ("ohm", "S"):
                entry |= {"load_resistor": f"{readout.load} ohm", "supply": f"{rig.adc.supply} V"}
                entry["leg"] = "lower" if readout.is_lower_leg else "upper"
        channels[name] = entry
    board = {
        "driver": "enose",
        "port": port,
        "adc_bits": min(rig.adc.bits, _MOST_BITS),
        "reference": f"{rig.adc.reference} V",
        "limit": f"{min(max(interlock.limit - ZERO_CELSIUS + 10, 100), 120)} degC",
        "stall_time": f"{min(max(interlock.stuck_after, 10), 600)} s",
        "pid": rig.evaporator.pid,
    }
    actuators = {name: output for output, name in emulator.outputs.items()}
    wiring: dict[str, Any] = {"instruments": {"emulator": board}, "channels": channels, "actuators": actuators}
    wiring["plant"] = _plant(scenario, cast("Twin", emulator.device)).to_data()
    return DeviceFile.parse({"rate": f"{scenario.rate!r} Hz", "origin": "emulated", **wiring})


def _plant(scenario: Scenario, twin: "Twin") -> Plant:
    droplets = [x.volume or DROPLET for x in scenario.samples.values() if x.liquid and not x.headspace]
    largest_dose = max(droplets, default=0.0) * math.exp(4 * scenario.variation.dose)
    plant = plant_of(twin.rig, twin.conditions, largest_dose)
    for name, value in vars(plant).items():
        plant = plant.clipped(name, value)
    coldest, warmest = scenario.ambient.temperature
    if coldest != warmest or scenario.drift:
        plant = plant.replace(room=None)
    # A cold spell may begin before the thermometer has shown so low a room.
    climates = [sample.schedule.climate for sample in scenario.samples.values() if sample.schedule]
    scheduled = [climate.coldest(coldest) for climate in climates if climate]
    return plant.replace(room=min(scheduled) - ZERO_CELSIUS) if min(scheduled, default=coldest) < coldest else plant
